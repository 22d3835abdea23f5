"""The whole search as one ONNX graph, for apps. Needs the `standalone` extra."""
