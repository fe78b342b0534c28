"""crop, pad, stack, and resize to a box."""
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_near, codes, ffmpeg_raw, load, noise, planar, raw, save, shdc

LAYOUTS = [
    ("yuv420p", 8, 1.5),
    ("yuv422p10le", 10, 2),
    ("nv12", 8, 1.5),
    ("yuva420p", 8, 2.5),
    ("rgba", 8, 4),
    ("gray", 8, 1),
]


def clip(depth, samples, seed=1):
    return planar(noise(int(32 * 24 * samples), top=1 << depth, seed=seed), depth=depth)


@pytest.mark.parametrize("layout, depth, samples", LAYOUTS)
@pytest.mark.parametrize("scan", ["progressive", "tff"])
def test_crop_and_pad_move_samples(layout, depth, samples, scan):
    data = clip(depth, samples)

    def run(*chain):
        return raw(data, layout, "32x24", *chain, "--scan", scan)

    cut = ffmpeg_raw(data, layout, "32x24", "-vf", "crop=20:12:6:4")
    assert run("crop:x=6:y=4:width=20:height=12") == cut == run("crop:x=2", "crop:x=4:y=4:width=20:height=12")
    assert run("pad:width=44:height=32", "crop:x=6:y=4:width=32:height=24") == data
    padded = run("pad:width=44:height=32")
    assert ffmpeg_raw(padded, layout, "44x32", "-vf", "crop=32:24:6:4") == data


def test_moves_in_a_chain_lose_nothing():
    data = clip(8, 1.5)
    for chain, peer in [
        (["crop:x=4:width=20", "transpose:mode=hflip"], "crop=20:24:4:0,hflip"),
        (["transpose:mode=hflip", "pad:width=40"], "hflip,pad=40:24:4:0"),
        (["crop:x=30:y=4:width=10:height=99"], "crop=10:24:22:0"),
        (["crop:width=16", "pad:width=24:height=28"], "crop=16:24:0:0,pad=24:28:4:2"),
    ]:
        assert raw(data, "yuv420p", "32x24", *chain) == ffmpeg_raw(data, "yuv420p", "32x24", "-vf", peer)


def test_an_odd_edge_keeps_chroma_in_its_place():
    luma, chroma = noise(4, 16), np.tile(np.arange(8) * 20, (4, 1))
    got = codes(raw(planar(luma, chroma), "yuv420p", "16x4", "crop:x=3:width=8"))
    assert np.array_equal(got[:32], luma[:, 3:11].flat) and got[32:36].tolist() == [30, 50, 70, 90]


def test_an_odd_row_turns_the_fields():
    Path("in.y4m").write_bytes(b"YUV4MPEG2 W2 H6 F25:1 It Cmono\nFRAME\n" + bytes(12))
    assert b" Ib " in shdc("run", "crop:y=1", "-i", "in.y4m", "-o", "-").stdout


def test_edges(picture):
    def run(link):
        shdc("run", link, "-i", "in.png", "-o", "out.png")
        return load("out.png")

    assert np.array_equal(run("crop:x=30:y=2"), picture[2:, 30:])
    assert np.array_equal(run("crop:x=30:width=10:height=99"), picture[:, 27:])
    wanted = np.full((11, 42, 4), [255, 128, 0, 64])
    wanted[:, 2:39] = picture
    assert np.array_equal(run("pad:width=42:height=3:color=#ff800040"), wanted)
    assert "0x11" in shdc("run", "crop:x=37", "-i", "in.png", "-o", "out.png", status=1).stderr


@pytest.mark.parametrize("side, peer", [("right", "hstack"), ("below", "vstack")])
def test_stack_moves_samples(side, peer):
    data, other = clip(8, 1.5), clip(8, 1.5, seed=2)
    Path("other.y4m").write_bytes(b"YUV4MPEG2 W32 H24 F25:1 C420mpeg2\nFRAME\n" + other)
    wanted = ffmpeg_raw(data, "yuv420p", "32x24", "-i", "other.y4m", "-lavfi", peer)
    assert raw(data, "yuv420p", "32x24", f"stack:other=other.y4m:side={side}") == wanted


def test_stack_fills_with_black(picture):
    shdc("run", "stack", "-t", "other=" + save("other.png", picture[:4, :5]), "-i", "in.png", "-o", "out.png")
    wanted = np.full((11, 42, 4), [0, 0, 0, 255])
    wanted[:, :37], wanted[:4, 37:] = picture, picture[:4, :5]
    assert np.array_equal(load("out.png"), wanted)


@pytest.mark.parametrize(
    "settings, name, size",
    [
        ("height=25", "out.png", (45, 25)),
        ("height=24", "out.y4m", (44, 24)),
        ("width=44", "out.y4m", (44, 24)),
        ("width=40:height=40:fit=contain", "out.png", (40, 22)),
        ("width=43:height=24:fit=contain", "out.y4m", (43, 24)),
        ("width=400:height=100:fit=contain", "out.y4m", (180, 100)),
        ("width=40:height=40:fit=cover", "out.y4m", (40, 40)),
    ],
)
def test_sizes(settings, name, size):
    Path("in.y4m").write_bytes(b"YUV4MPEG2 W90 H50 F25:1 A1:1 C420mpeg2\nFRAME\n" + bytes(6750))
    shdc("run", "resize:" + settings, "-i", "in.y4m", "-o", name)
    if name == "out.png":
        assert load(name).shape[1::-1] == size
    else:
        assert Path(name).read_bytes().startswith(b"YUV4MPEG2 W%d H%d F25:1 Ip A1:1" % size)


@pytest.mark.parametrize("box", [["resize:width=32:height=32:fit=cover"], ["resize:fit=cover", "--size=32x32"]])
def test_cover_is_the_middle_of_a_plain_resize(box):
    data = planar(noise(96 * 48 * 3 // 2))
    wanted = raw(raw(data, "yuv420p", "96x48", "resize", "--size=64x32"), "yuv420p", "64x32", "crop:x=16:width=32")
    assert_near(codes(raw(data, "yuv420p", "96x48", *box)), codes(wanted), 1)
    wanted = raw(raw(data, "rgb24", "48x48", "resize", "--size=32x32"), "rgb24", "32x32", "crop:y=8:height=16")
    assert_near(codes(raw(data, "rgb24", "48x48", "resize:width=32:height=16:fit=cover")), codes(wanted), 1)


def test_444_needs_no_even_side():
    Path("in.y4m").write_bytes(b"YUV4MPEG2 W90 H50 F25:1 C444\nFRAME\n" + bytes(13500))
    shdc("run", "resize:height=25", "-i", "in.y4m", "-o", "out.y4m")
    assert b" W45 H25 " in Path("out.y4m").read_bytes()
