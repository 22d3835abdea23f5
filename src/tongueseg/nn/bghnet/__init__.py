"""BGHNet: Zeng et al., Boundary Guidance Hierarchical Network for Real-Time Tongue Segmentation."""

from torch import Tensor, nn

from tongueseg.nn.bghnet.context import ContextGuidance, GlobalRefinement
from tongueseg.nn.bghnet.fusion import FusionAmplifier, PlainFusion
from tongueseg.nn.network import Network, Outputs
from tongueseg.nn.split_shuffle import stage

WIDTHS = (32, 64, 128, 256)  # at strides 2, 4, 8, 16
# A stage's first SS-nbt and its downsampler make up the DSS-nbt of Fig. 5(d).
DILATIONS = ((1, 1, 1, 1), (1, 1, 1), (1, 2, 5, 9), (1, 2, 5, 9))


class BGHNet(Network):
    """Fig. 4. The switches are the columns of Table I."""

    stride = 16

    def __init__(self, grb: bool = True, cgm: bool = True, ffab: bool = True) -> None:
        super().__init__()
        self.backbone = nn.ModuleList(map(stage, (3, *WIDTHS), WIDTHS, DILATIONS, strict=False))
        self.refinements = nn.ModuleList(map(GlobalRefinement if grb else nn.Identity, WIDTHS))
        widths = WIDTHS[::-1]
        self.context = ContextGuidance(widths) if cgm else None
        self.fusions = nn.ModuleList(
            (FusionAmplifier if ffab else PlainFusion)(coarser // 4 + width * (1 + cgm), width)
            for coarser, width in zip((0, *widths), widths, strict=False)
        )
        self.heads = nn.ModuleList(nn.Conv2d(width // 4, 1, 3, padding=1) for width in widths)

    def outputs(self, photos: Tensor) -> Outputs:
        maps = photos
        levels: list[list[Tensor]] = []  # what each FFAB takes in, coarsest first
        for encode, refine in zip(self.backbone, self.refinements, strict=True):
            maps = encode(maps)
            levels.insert(0, [refine(maps)])
        if self.context:
            for level, guidance in zip(levels, self.context(levels[0][0]), strict=True):
                level.append(guidance)

        coarser: list[Tensor] = []
        logits = []
        for level, fuse, head in zip(levels, self.fusions, self.heads, strict=True):
            coarser = [fuse(coarser + level)]
            logits.append(head(*coarser))
        return Outputs(logits[-1], tuple(logits[:-1]))
