"""Boxes, resampling and regions, in a graph. A box is float32: x0, y0, x1, y1."""

from typing import Any

import numpy as np

from tongueseg.standalone.graph import BOOL, FLOAT, INDEX, Value

OUTWARDS = [-1, -1, 1, 1]
TWICE = [0, 1, 0, 1]
CELL = 4  # pixels: regions are followed on a grid this much coarser
MAX_SWEEPS = 8


def size_of(box: Value) -> Value:
    """Width and height."""
    return box[[2, 3]] - box[[0, 1]]


def area_of(box: Value) -> Value:
    """0 if it is empty."""
    return size_of(box).op("Relu").reduced("Prod")


def clipped(box: Value, within: Value) -> Value:
    """As `Box.clipped`."""
    return (box * OUTWARDS).op("Min", within * OUTWARDS) * OUTWARDS


def grown(box: Value, margin: float, within: Value) -> Value:
    """As `Box.grown`."""
    return clipped(box + (size_of(box) * margin).op("Ceil")[TWICE] * OUTWARDS, within)


def frame_of(maps: Value, rows_axis: int = 0) -> Value:
    """The box of an array's rows and columns."""
    sides = maps.op("Shape", start=rows_axis, end=rows_axis + 2).to(FLOAT)
    return sides[[1, 0, 1, 0]] * [0, 0, 1, 1]


def moved_into(box: Value, source: Value, target: Value) -> Value:
    """From the pixels of the box `source` to those of `target`, rounded outwards."""
    scale = (size_of(target) / size_of(source))[TWICE]
    placed = ((box - source[TWICE]) * scale * OUTWARDS - 1e-3).op("Ceil") * OUTWARDS
    return clipped(placed + target[TWICE], target)


def cut(maps: Value, window: Value, rows_axis: int = 0) -> Value:
    """A window of an array."""
    starts, ends = (window[corner].to(INDEX) for corner in ([1, 0], [3, 2]))
    return maps.op("Slice", starts, ends, np.array([rows_axis, rows_axis + 1]))


def resized(maps: Value, shape: Value, rank: int) -> Value:
    """Bilinearly."""
    sizes = shape.to(INDEX).op("Reshape", np.array([rank]))  # in a loop, its length is not inferred
    return maps.op("Resize", None, None, sizes, mode="linear")


def view(photo: Value, window: Value, size: Any) -> Value:
    """uint8 (1, H, W, 3): a window stretched to a width and height.

    Where that shrinks it by over a half, each pixel is the mean of four samples. A runtime takes
    as long to average all of them as to run the network.
    """
    graph, size = photo.graph, photo.graph.value(size)
    ratios = size_of(window) / size

    def sampled() -> list[Value]:
        pixels = photo
        for axis, side in ((1, 1), (2, 0)):
            places = graph.op("Range", 0.25, size[side], 0.5) * ratios[side] + window[side]
            pixels = pixels.op("Gather", places.to(INDEX), axis=axis)
        return [pixels]

    (pixels,) = graph.branch(
        ratios.reduced("Max") > 2, sampled, lambda: [cut(photo, window, rows_axis=1)]
    )
    return resized(pixels, graph.op("Concat", [1], size[[1, 0]], [3], axis=0), rank=4)


def box_around(mask: Value) -> Value:
    """Of a float32 array (H, W) of 0 and 1 that is not all 0."""
    lines = [mask.reduced("Max", axis) for axis in (0, 1)]
    ends = [line.op("ArgMax", select_last_index=last) for last in (0, 1) for line in lines]
    return mask.graph.op("Concat", *ends, axis=0).to(FLOAT) + np.array([0, 0, 1, 1], np.float32)


def pooled(maps: Value, operator: str = "MaxPool", **attributes: Any) -> Value:
    """A pooling operator on an array (H, W)."""
    two = np.array([0, 1])
    return maps.op("Unsqueeze", two).op(operator, **attributes).op("Squeeze", two)


def coarse(maps: Value) -> Value:
    """The maximum of each cell."""
    return pooled(maps, kernel_shape=[CELL] * 2, strides=[CELL] * 2, ceil_mode=1)


def fine(cells: Value, like: Value) -> Value:
    """Each cell's value in all of its pixels."""
    enlarged = cells.op(
        "Resize",
        None,
        [CELL] * 2,
        coordinate_transformation_mode="asymmetric",
        nearest_mode="floor",
    )
    return cut(enlarged, frame_of(like))


def flooded(seeds: Value, allowed: Value) -> Value:
    """The cells of `allowed` that are connected to a seed. All are float32 (H, W), of 0 and 1.

    Each sweep fills every run along a row that has a seed in it, and then every run down a column.
    """
    walls = allowed * -1 + 1
    runs = [walls.op("CumSum", np.array(axis), exclusive=1).to(INDEX) for axis in (0, 1)]

    def sweep(_turn: Value, reached: Value) -> tuple[Value, Value]:
        before = reached.reduced("Sum")
        for axis, run in enumerate(runs):
            touched = (walls * 0).op("ScatterElements", run, reached, axis=axis, reduction="max")
            reached = touched.op("GatherElements", run, axis=axis) * allowed
        return reached.reduced("Sum") > before, reached

    return seeds.graph.loop(MAX_SWEEPS, True, [seeds * allowed], sweep)[0]


def without_holes(region: Value) -> Value:
    """A region (H, W) of 0 and 1, with the cells that it encloses."""
    border = np.ones(4, np.int64)
    outside = (coarse(region) * -1 + 1).op("Pad", border, 1)
    rim = (coarse(region) * 0).op("Pad", border, 1)
    near_outside = pooled(flooded(rim, outside), kernel_shape=[3, 3])
    return region.op("Max", fine((~near_outside.to(BOOL)).to(FLOAT), region))
