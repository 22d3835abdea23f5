"""Runs each command of the plain install, and `video`, on drawing.jpg in the current folder."""

import json
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pillow_heif
from PIL import Image


def tongueseg(*arguments):
    command = Path(sys.executable).with_name("tongueseg")
    return subprocess.run([command, *arguments], check=True, stdout=subprocess.PIPE).stdout


drawing = Image.open("drawing.jpg")
Path("in").mkdir()
drawing.save("in/舌.jpg")
pillow_heif.from_pillow(drawing.rotate(10)).save("in/b.heic", enc_params={"preset": "ultrafast"})
tongueseg("segment", "in", "-o", "out", "--save", "mask,cutout,overlay,labelme,yolo,coco")
tongueseg("measure", "in", "-o", "out")
assert Path("out/measurements.csv").read_text("utf-8-sig").count('"ok"') == 2
for format in ("coco", "labelme", "yolo", "cvat", "voc", "label-studio"):
    tongueseg("convert", "out", "--to", format, "-o", format)
    assert json.loads(tongueseg("evaluate", format, "--json"))["iou"] > 0.99
Path("patients.csv").write_text("file,patient\n舌.jpg,张三\nb.heic,李四\n", "gbk")
tongueseg("check", "coco", "--patient-table", "patients.csv")

# Full-range colours, which PyAV got wrong before 17.
with av.open("clip.webm", "w") as container:
    stream = container.add_stream("libvpx-vp9", 25, {"lossless": "1", "deadline": "realtime"})
    codec = stream.codec_context
    codec.width, codec.height, codec.pix_fmt = *drawing.size, "yuv444p"
    codec.color_range, codec.colorspace = 2, 5
    planes = np.asarray(drawing.convert("YCbCr")).transpose(2, 0, 1).copy()
    frame = av.VideoFrame.from_ndarray(planes, "yuv444p")
    frame.color_range, frame.colorspace = 2, 5
    container.mux([*stream.encode(frame), *stream.encode()])
tongueseg("video", "clip.webm", "-o", "video")
assert np.abs(np.asarray(Image.open("video/clip-best.png"), int) - drawing).mean() < 2
