"""Training and export, in PyTorch. Needs the `train` extra."""
