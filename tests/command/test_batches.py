"""A folder or a pattern of files in one run, and --quality."""
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, load, needs_codecs, noise, save, shdc, write
from PIL import Image

INVERT = ["run", "-e", "1 - pixel.rgb"]


@pytest.fixture
def photos():
    Path("in [1]/inner").mkdir(parents=True)
    names = ["a.png", "b.c.bmp", "50%d.png", "Ü $&.PNG", *[f"{n}.tga" for n in range(6)]]
    return {name: load(save(f"in [1]/{name}", noise(3 + n, 20 - n, 3, seed=n))) for n, name in enumerate(names)}


def is_inverse(path, pixels):
    return (load(path)[..., :3] == 255 - pixels[..., :3]).all()


def names_in(folder):
    return {path.name for path in Path(folder).iterdir()}


@pytest.mark.parametrize("threads", [1, 4])
def test_a_folder_keeps_its_names_and_types(photos, threads):
    write("in [1]/notes.txt", "no picture")
    write("in [1]/._a.png", "a Mac's leavings")
    said = shdc(*INVERT, "-i", "in [1]", "-o", "new/out/", "--threads", threads).stderr
    assert names_in("new/out") == set(photos) and "notes.txt is no picture" in said
    assert all(is_inverse(f"new/out/{name}", pixels) for name, pixels in photos.items())
    assert Image.open("new/out/b.c.bmp").format == "BMP"


def test_a_star_in_the_output_is_the_stem(photos):
    shdc(*INVERT, "-i", "in [1]/*.bmp", "-o", "out/small-*.png")
    assert names_in("out") == {"small-b.c.png"} and is_inverse("out/small-b.c.png", photos["b.c.bmp"])


def test_a_folder_can_be_filtered_in_place(photos):
    shdc(*INVERT, "-i", "in [1]/", "-o", "in [1]")
    assert all(is_inverse(f"in [1]/{name}", pixels) for name, pixels in photos.items())


def test_a_bad_file_is_named_and_the_rest_go_on(photos):
    write("in [1]/0bad.png", "damaged")
    said = shdc(*INVERT, "-i", "in [1]", "-o", "out/", status=1).stderr
    assert "0bad.png" in said and "1 of 11 files failed" in said and names_in("out") == set(photos)


def test_no_file_sees_the_one_before(photos):
    shader = """sampler now; texture old < string previous = "input"; >;
        sampler before = sampler_state { Texture = <old>; };
        float4 main(float2 uv : TEXCOORD0) : COLOR { return float4(1 - tex2D(before, uv).rgb, tex2D(now, uv).a); }"""
    shdc("run", write("past.fx", shader), "-i", "in [1]", "-o", "out/", "--threads", 1)
    assert all(is_inverse(f"out/{name}", pixels) for name, pixels in photos.items())


@pytest.mark.parametrize(
    "extra, options, status, message",
    [
        ("a.bmp", ["-o", "out/*.png"], 2, "would both become out/a.png"),
        ("a2.png", ["-o", "in [1]/*2.png"], 2, "which this run also reads"),
        ("logo.png", ["overlay", "-o", "in [1]", "-t", "top=in [1]/logo.png"], 2, "which this run also reads"),
        (None, ["-o", "out.png"], 2, "-o is a folder"),
        (None, ["-o", "out/", "-p", "2.gain=1"], 2, "2.gain"),
        (None, ["-o", "out/", "-i", "in [1]/*.gif"], 1, "has no pictures"),
    ],
)
def test_nothing_is_written_if_the_plan_is_bad(photos, extra, options, status, message):
    if extra:
        save(f"in [1]/{extra}", noise(2, 2, 3))
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    assert message in shdc(*INVERT, *([] if "-i" in options else ["-i", "in [1]"]), *options, status=status).stderr
    assert before == {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_jpeg_has_the_usual_tables_for_a_quality():
    save("in.png", noise(16, 16, 3))
    shdc("run", "identity", "-i", "in.png", "-o", "ours.jpg", "--quality", 40)
    Image.open("in.png").save("theirs.jpg", quality=40)
    assert Image.open("ours.jpg").quantization == Image.open("theirs.jpg").quantization


@needs_codecs
def test_webp_with_a_quality_is_smaller_and_keeps_alpha():
    pixels = load(ROOT / "samples/balloons.png")[:200, :300]
    pixels[..., 3] = np.arange(300) // 2 + 100
    save("in.png", pixels)
    sizes = []
    for options in [["--quality", 20], ["--quality", 80], []]:
        shdc("run", "identity", "-i", "in.png", "-o", "out.webp", *options)
        sizes.append(Path("out.webp").stat().st_size)
        assert np.abs(load("out.webp") - pixels).mean() < 4 and (load("out.webp")[..., 3] == pixels[..., 3]).all()
    assert sizes[0] < sizes[1] < sizes[2]


def test_quality_says_where_it_does_nothing(picture):
    assert "does nothing for .png" in shdc("run", "identity", "-i", "in.png", "-o", "out.png", "--quality", 5).stderr
