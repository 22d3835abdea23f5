"""Label Studio's brush strokes: an RGBA image as a bit stream of runs and literal stretches."""

import numpy as np

from tongueseg.geometry import Mask, Size

CHANNELS = 4


def paint_brush(packed: bytes, size: Size) -> Mask:
    """bool (H, W): where the strokes are more opaque than not."""
    bits, position = f"{int.from_bytes(packed):0{8 * len(packed)}b}", 0

    def take(count: int) -> int:
        nonlocal position
        position += count
        if position > len(bits):
            raise ValueError("a brush mask is cut off")
        return int(bits[position - count : position], 2)

    total, value_bits = take(32), take(5) + 1
    length_bits = [take(4) + 1 for _ in range(4)]
    if total != CHANNELS * size[0] * size[1]:
        raise ValueError(f"a brush mask's size is not its image's, {size[0]}x{size[1]}")
    values, ends, end = [], [], 0
    while end < total:
        repeated, length = take(1), take(length_bits[take(2)]) + 1
        for stretch in [length] if repeated else [1] * length:
            end += stretch
            values.append(take(value_bits))
            ends.append(min(end, total))
    # Alpha is each pixel's last channel, so a run holds as many alphas as pixels end in it.
    alphas = np.diff(np.array(ends) // CHANNELS, prepend=0)
    opacity = np.array(values)
    painted = opacity > opacity[alphas > 0].max() / 2
    return np.repeat(painted, alphas).reshape(size[::-1])
