"""The commands of docs/cookbook.md, as they stand there."""
import csv
import os
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT, assert_near, ffmpeg, load, needs_codecs, needs_module, noise, output_of, save
from peers import HDR10, make, pixels, probe, times

RECIPES = dict(re.findall(r"^## (.*?)\n.*?```sh\n(.*?)```", (ROOT / "docs/cookbook.md").read_text(), re.M | re.S))


def cook(title):
    output_of("bash", "-ec", RECIPES[title], env={**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"})


def pictures(name):
    video = probe(name)[0]
    return np.frombuffer(pixels(name, "-pix_fmt", "rgb24"), np.uint8).reshape(-1, video["height"], video["width"], 3)


def grade():
    make("clip.mp4", seconds=3)
    Path("look.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 0\n")
    yield
    made = pictures("graded.mp4")
    assert made[0, ..., 2].mean() < 8 < made[0].mean() and made[-1].mean() < 5 and len(probe("graded.mp4")) == 2


def key():
    make("take.mov", picture="color=0x00ff00:96x64,drawbox=30:20:30:24:red:fill")
    make("beach.mp4", picture="color=blue:96x64")
    yield
    assert_near(pictures("keyed.mp4")[0, [4, 32], [4, 45]], [[0, 0, 255], [255, 0, 0]], 30)


def deinterlace():
    ffmpeg("-f", "lavfi", "-i", "testsrc2=1920x1080:d=0.12,interlace", "-c:v", "v210", "-f", "rawvideo", "capture.v210")
    yield
    video = probe("capture.mp4")[0]
    wanted = {"codec_name": "h264", "width": 1280, "height": 720, "pix_fmt": "yuv420p", "r_frame_rate": "50/1"}
    assert wanted.items() <= video.items() and video["field_order"] == "progressive"


def tonemap():
    make("hdr.mkv", "-vf", HDR10, "-pix_fmt", "yuv420p10le", seconds=0.2)
    yield
    assert {"color_transfer": "bt709", "pix_fmt": "yuv420p"}.items() <= probe("sdr.mp4")[0].items()


def clean():
    make("noisy.mp4", "-crf", 1, picture="color=gray:96x64,noise=alls=8:allf=t")
    yield
    assert pictures("clean.mp4").std() < pictures("noisy.mp4").std() / 2


def thumbnails():
    Path("photos").mkdir()
    save("photos/wide.jpg", noise(300, 800, 3))
    save("photos/tall.png", noise(900, 450, 3))
    save("logo.png", np.full((20, 20, 3), 255))
    yield
    assert [load(f"small/{name}.webp").shape[:2] for name in ("wide", "tall")] == [(150, 400), (400, 200)]
    assert load("small/wide.webp")[125:135, 375:385, :3].mean() > 180


def still():
    save("title.png", np.full((64, 96, 3), 200))
    yield
    assert len(times("title.mp4")) == 125 and pictures("title.mp4")[0].max() < 5


def bake():
    yield
    assert Path("warm.cube").read_text().startswith("LUT_3D_SIZE 33")


def psnr():
    make("master.mov", "-crf", 1)
    ffmpeg("-i", "master.mov", "encoded.mp4")
    yield
    assert [25 < float(row["psnr"]) < 60 for row in csv.DictReader(open("psnr.csv"))] == [True] * 30


@needs_module
@needs_codecs
@pytest.mark.parametrize(
    "title, trial", zip(RECIPES, [grade, key, deinterlace, tonemap, clean, thumbnails, still, bake, psnr], strict=True)
)
def test_recipe(title, trial):
    steps = trial()
    next(steps)
    cook(title)
    next(steps, None)
