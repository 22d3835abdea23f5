"""The rows of the paper's tables, and the protocols to train them under."""

from pathlib import Path
from typing import NamedTuple

from tongueseg.training.recipe import Recipe, read_recipe

PAPER_RECIPE = Path(__file__).parents[1] / "recipes" / "bghnet.toml"
CHECKPOINTS = 15
LOSS_ROWS = ("bce", "no-bf1", "no-ssim", "bghnet")
TRUNK = "no-bf1"  # the loss that the checkpoint under Table II's branches was trained with


class Row(NamedTuple):
    title: str
    network: str
    loss: dict  # changes to the recipe's


class Protocol(NamedTuple):
    size: int
    steps: int
    precision: str
    varied_steps: int = 0  # a second phase, on rotated and mirrored photos


BCE = {"final": ["bce"], "side": ["bce"]}
ROWS = {
    "bghnet": Row("BGHNet", "bghnet", {}),
    "bce": Row("BCE alone", "bghnet", BCE),
    "no-ssim": Row("BCE + F1 + BF1", "bghnet", {"final": ["bce", "f1", "bf1"]}),
    "no-bf1": Row("BCE + F1", "bghnet", {"final": ["bce", "f1"], "side": ["bce", "f1"]}),
    "no-grb": Row("without GRB", "bghnet-no-grb", {}),
    "no-cgm": Row("without CGM", "bghnet-no-cgm", {}),
    "no-ffab": Row("without FFAB", "bghnet-no-ffab", {}),
    "enet": Row("ENet", "enet", BCE),
    "lednet": Row("LEDNet", "lednet", BCE),
    "segnet": Row("SegNet", "segnet", BCE),
    "unet": Row("U-Net", "unet", BCE),
    "dfn": Row("DFN", "dfn", BCE),
}
TABLES = {
    "Table I: architecture": ("bghnet", "no-grb", "no-cgm", "no-ffab"),
    "Table II: loss": LOSS_ROWS,
    "Table III: other networks": ("unet", "segnet", "dfn", "enet", "lednet", "bghnet"),
}
PROTOCOLS = {
    "paper": Protocol(512, 6000, "32-true"),
    "reduced": Protocol(128, 1500, "bf16-mixed"),
    "small": Protocol(64, 1500, "bf16-mixed"),
    "longer": Protocol(160, 2500, "bf16-mixed", varied_steps=1500),
}


def recipe_for(row: Row, protocol: Protocol) -> Recipe:
    settings = read_recipe(PAPER_RECIPE).model_dump()
    settings |= {
        "network": row.network,
        "precision": protocol.precision,
        "checkpoint_every": max(protocol.steps // CHECKPOINTS, 1),
    }
    settings["inference"]["locate_size"] = protocol.size
    settings["phases"][0] |= {"size": protocol.size, "steps": protocol.steps}
    settings["phases"][0]["loss"] |= row.loss
    if protocol.varied_steps:
        varied = {"steps": protocol.varied_steps, "random_crop": {"rotation": 12, "mirrored": True}}
        settings["phases"].append(settings["phases"][0] | varied)
    return Recipe.model_validate(settings)
