"""The networks to compare with, as ONNX files. Untrained weights take as long as trained ones."""

import os
import sys
from importlib.util import find_spec

import numpy as np
import torch

from benchmarks.resnet_unet import ResNetUNet
from tongueseg.inference.runtime import PROVIDERS, open_session
from tongueseg.nn import build


def yolo(name):
    os.environ["YOLO_OFFLINE"] = "true"  # or it calls out on import
    from ultralytics import YOLO

    network = YOLO(f"{name}.yaml", verbose=False).model.eval().fuse(verbose=False)
    network.model[-1].export, network.model[-1].format = True, "onnx"
    return network


PEERS = {
    "YOLO26n-sem": (lambda: yolo("yolo26n-sem"), 640),
    "YOLO26n-seg": (lambda: yolo("yolo26n-seg"), 640),
    "ENet": (lambda: build("enet"), 512),
    "LEDNet": (lambda: build("lednet"), 512),
    "bghnet": (lambda: build("bghnet"), 512),
    "ResNet-34 U-Net": (ResNetUNet, 384),
}


def exported(folder):
    """Each peer's file and input, by its title."""
    peers = {}
    for name, (make, side) in PEERS.items():
        path, square = folder / f"{name}.onnx", torch.rand(1, 3, side, side)
        if not path.exists():
            if name.startswith("YOLO") and not find_spec("ultralytics"):
                print(f"{name} is left out: it needs ultralytics", file=sys.stderr)
                continue
            network = make().eval()
            network(square)  # YOLO works out its anchors on a first call
            torch.onnx.export(network, (square,), path, input_names=["photo"], verbose=False)
        peers[f"{name} at {side}"] = path, np.asarray(square)
    return peers


def on_onnx_runtime(path, square, threads):
    session = open_session(path, threads, PROVIDERS["cpu"])
    return lambda: session.run(None, {"photo": square})


def bghnet_in_pytorch(threads):
    torch.set_num_threads(threads)
    network, square = build("bghnet").eval(), torch.rand(1, 3, 512, 512)
    return torch.inference_mode()(lambda: network(square))
