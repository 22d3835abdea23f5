import csv
import struct
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import BytesIO, StringIO
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from PIL import Image, ImageCms

from tongueseg.cli import main

BLANK = np.full((240, 320, 3), 120, np.uint8)


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def difference(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).mean()


def encoded(image, format, **options):
    buffer = BytesIO()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(buffer, format, **options)
    return buffer.getvalue()


def display_p3():
    """An ICC profile: sRGB's, with Apple's published colorants."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, xyz in {
        b"rXYZ": (0.51512, 0.24120, -0.00105),
        b"gXYZ": (0.29198, 0.69225, 0.04189),
        b"bXYZ": (0.15710, 0.06657, 0.78407),
    }.items():
        (start,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, start + 8, *(round(65536 * value) for value in xyz))
    return bytes(profile)


def exif_with(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def opened(path):
    with Image.open(path) as image:
        return np.array(image)


def run(*arguments):
    """The command, in this process."""
    out, err = StringIO(), StringIO()
    with (
        mock.patch.object(sys, "argv", ["tongueseg", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as exit,
    ):
        main()
    return SimpleNamespace(code=exit.value.code, out=out.getvalue(), err=err.getvalue())


def command(*arguments, first=""):
    """The command line for a process of its own, which runs `first` before it."""
    program = f"{first}\nfrom tongueseg.cli import main\nmain()"
    return [sys.executable, "-c", program, *map(str, arguments)]


def run_apart(*arguments, first=""):
    done = subprocess.run(command(*arguments, first=first), capture_output=True, text=True)
    return SimpleNamespace(code=done.returncode, out=done.stdout, err=done.stderr)


def rows(results, table="results.csv"):
    with (results / table).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(results, name, table="results.csv"):
    return {row["file"]: row[name] for row in rows(results, table)}
