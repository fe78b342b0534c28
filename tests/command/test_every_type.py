"""Random files of every type, made by other programs, go through `identity`: whole, and cut at random places.

SHD_FILE_SEEDS says how many of each there are.
"""
import os
import random
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_near, codes, ffmpeg, load, needs_codecs, needs_module, noise, save, shdc
from peers import identity, make, pages, pixels, probe, save_pages, set_tags, sound, tags, times, tool
from PIL import Image

pytestmark = [
    needs_codecs,
    needs_module,
    pytest.mark.parametrize("seed", range(int(os.environ.get("SHD_FILE_SEEDS", 1)))),
]


def assert_cuts_are_errors(name, dice, may_end=lambda at: False):
    """`may_end` says where a whole file of this type could end too."""
    data = Path(name).read_bytes()
    for at in dice.sample(range(1, len(data)), 4):
        if not may_end(at):
            cut = Path(f"cut{at}{Path(name).suffix}")
            cut.write_bytes(data[:at])
            assert cut.name in identity(cut, "/dev/null", status=1)


def smooth(dice, count, channels):
    width, height = dice.randint(9, 70), dice.randint(9, 50)
    corners = noise(count, 2, 2, channels, seed=dice.getrandbits(32)).astype(np.uint8)
    return [np.asarray(Image.fromarray(each.squeeze()).resize((width, height), Image.BILINEAR)) for each in corners]


# With the numbers of channels that each holds.
STILLS = {
    "png": [1, 3, 4],
    "jpg": [1, 3],
    "bmp": [3],
    "tga": [1, 3, 4],
    "tif": [1, 3, 4],
    "webp": [3, 4],
    "gif": [1],
    "ppm": [3],
    "pgm": [1],
}


@pytest.mark.parametrize("kind", STILLS)
def test_a_picture(kind, seed):
    dice = random.Random(f"{kind} {seed}")
    source, target = "in." + kind, "out." + kind
    options = {
        "jpg": {"progressive": dice.random() < 0.5, "subsampling": 0},
        "tif": {"compression": dice.choice(["raw", "tiff_lzw"])},
    }
    Image.fromarray(smooth(dice, 1, dice.choice(STILLS[kind]))[0]).save(source, lossless=True, **options.get(kind, {}))
    records = {"EXIF:Artist": f"Number {dice.random()}", "XMP:Rating": dice.randint(1, 5)}
    if kind not in ("png", "jpg", "tif", "webp"):
        records = {}
    if records:
        set_tags(source, *[f"-{key}={value}" for key, value in records.items()])
    assert identity(source, target) == ""
    assert_near(pages(target)[0], pages(source)[0], 6 if kind == "jpg" else 0)
    assert not records or records.items() <= tags(target).items()
    footer = 26 if kind == "tga" else 0  # which the first version of TGA lacks
    assert_cuts_are_errors(source, dice, lambda at: at >= os.path.getsize(source) - footer)


@pytest.mark.parametrize(
    "kind, layout",
    [("png", "rgba64be"), ("tiff", "rgb48le"), ("dpx", "rgb48le"), ("exr", "gbrpf32le"), ("hdr", None), ("avif", None)],
)
def test_a_deep_picture(kind, layout, seed):
    dice = random.Random(f"{kind} {seed}")
    source, target = "in." + kind, "out." + kind
    save("plain.png", smooth(dice, 1, 3)[0])
    if layout:
        ffmpeg("-i", "plain.png", "-vf", f"format=gbrp16,gblur,format={layout}", source)
    elif kind == "avif":
        tool("avifenc", "--lossless", "--depth", "10", "plain.png", source)
    else:
        cv2 = pytest.importorskip("cv2")
        cv2.imwrite(source, cv2.imread("plain.png").astype(np.float32) / 50)
    assert identity(source, target) == ""
    assert (
        pixels(target) == pixels(source) if kind != "hdr" else (cv2.imread(target, -1) == cv2.imread(source, -1)).all()
    )
    assert_cuts_are_errors(source, dice)


LAYOUTS = {"gray": "gray16be", "ya8": "ya16be", "rgb24": "rgb48be", "rgba": "rgba64be"}
# With the bits that each keeps, and whether it has alpha.
TARGETS = {
    **{kind: (16, True) for kind in ["png", "tif", "dpx"]},
    **{kind: (8, True) for kind in ["webp", "gif", "tga", "bmp"]},
    "avif": (12, True),
    "ppm": (16, False),
    "jpg": (5, False),
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_channels_go_to_any_type(layout, depth, target, seed):
    dice = random.Random(f"{layout} {depth} {target} {seed}")
    count, top = list(LAYOUTS).index(layout) + 1, 2**depth - 1
    bits, holds_alpha = TARGETS[target]
    stored = noise(8, 12, count, top=top + 1, seed=dice.getrandbits(32))
    if target == "gif" and count % 2 == 0:
        stored[..., -1] = top * (stored[..., -1] > top // 4)
    source, name = dice.choice(["in.png", "in.tif"]), layout if depth == 8 else LAYOUTS[layout]
    data = stored.astype("u1" if depth == 8 else ">u2").tobytes()
    if source == "in.tif" and depth == 16:
        name, data = name.replace("be", "le"), stored.astype("<u2").tobytes()
    ffmpeg("-f", "rawvideo", "-pix_fmt", name, "-s", "12x8", "-i", "-", source, stdin=data)
    wanted = np.dstack([stored[..., [0, 0, 0] if count < 3 else [0, 1, 2]], stored[..., -1]]) / top
    if count % 2 == 1 or not holds_alpha:
        wanted[..., 3] = 1

    result = "out." + target
    assert ("transparency" in identity(source, result)) == (count % 2 == 0 and not holds_alpha)
    if target == "avif":
        tool("avifdec", result, result := "decoded.png")
    if bits > 8 and depth > 8:
        got = codes(pixels(result, "-pix_fmt", "rgba64le"), 16).reshape(8, 12, 4) / 65535
    else:
        got = (
            load(result) / 255 if target != "dpx" else codes(pixels(result, "-pix_fmt", "rgba")).reshape(8, 12, 4) / 255
        )
    shown = wanted[..., 3] > 0
    assert_near(got[..., 3], wanted[..., 3], 2 ** -min(bits, depth))
    assert_near(got[shown], wanted[shown], 0.1 if target == "jpg" else 2 ** -min(bits, depth))
    if target in ("png", "tif"):
        assert probe(result)[0]["pix_fmt"][:3] == layout[:3].replace("ya8", f"ya{depth}"[:3])


@pytest.mark.parametrize("kind", ["png", "gif", "webp", "tif"])
def test_several_pictures_in_a_file(kind, seed):
    dice = random.Random(f"{kind} {seed}")
    source, target = "in." + kind, "out." + kind
    count = dice.randint(2, 6)
    timing = {"duration": [10 * dice.randint(2, 90) for _ in range(count)], "loop": dice.randint(0, 5)}
    save_pages(source, smooth(dice, count, 1 if kind == "gif" else 3), lossless=True, **timing)
    assert identity(source, target) == ""
    assert_near(pages(target)[0], pages(source)[0], 0)
    assert pages(target)[1] == pages(source)[1] and Image.open(target).info.get("loop") == Image.open(source).info.get(
        "loop"
    )
    padding = 16 if kind == "tif" else 0  # which Pillow leaves after the last page
    assert_cuts_are_errors(source, dice, lambda at: at >= os.path.getsize(source) - padding)


VIDEOS = {
    "mp4": ["-c:v libx264 -c:a aac", "-c:v mpeg4 -c:a aac -movflags faststart"],
    "mov": ["-c:v prores -c:a pcm_s16le -movflags faststart", "-c:v libx264 -c:a aac"],
    "mkv": ["-c:v ffv1 -c:a flac", "-c:v libx264 -c:a ac3"],
    "webm": ["-c:v libvpx -c:a libvorbis", "-c:v libvpx-vp9 -c:a libopus"],
    "avi": ["-c:v huffyuv -c:a pcm_s16le", "-c:v mpeg4 -c:a ac3"],
    "ts": ["-c:v libx264 -c:a aac", "-c:v mpeg2video -c:a mp2"],
    "mpg": ["-c:v mpeg2video -c:a mp2"],
    "mxf": ["-c:v mpeg2video -c:a pcm_s16le"],
    "wmv": ["-c:v wmv2 -c:a wmav2"],
    "flv": ["-c:v libx264 -c:a aac"],
    "ogv": ["-c:v libtheora -c:a libvorbis"],
    "nut": ["-c:v ffv1 -c:a pcm_s16le"],
    "ivf": ["-c:v libvpx -an"],
    "y4m": ["-an"],
}


@pytest.mark.parametrize("kind", VIDEOS)
def test_a_video(kind, seed):
    dice = random.Random(f"{kind} {seed}")
    source, target = "in." + kind, "out." + kind
    size = f"{16 * dice.randint(2, 6)}x{16 * dice.randint(2, 6)}"
    picture = f"testsrc2={size}:r={dice.choice(['24', '25', '30000/1001', '50'])},noise=alls=9:allf=t,gblur"
    options = dice.choice(VIDEOS[kind]).split() + ["-g", dice.randint(1, 12), "-metadata", f"title=Take {seed}"]
    make(
        source,
        *options,
        picture=picture,
        sound=f"sine={dice.randint(200, 900)}:r=48000",
        seconds=dice.uniform(0.7, 1.5),
    )
    assert "warning" not in identity(source, target)

    before, after = probe(source), probe(target)
    assert [stream["codec_type"] for stream in after] == [stream["codec_type"] for stream in before]
    assert probe(target, "format").get("tags", {}).get("title") == probe(source, "format").get("tags", {}).get("title")
    exact = shdc("run", "identity", "-i", source, "-o", "exact.yuv") and Path("exact.yuv").read_bytes()
    assert exact == pixels(source)
    assert np.abs(codes(pixels(target, "-pix_fmt", "gray")) - codes(pixels(source, "-pix_fmt", "gray"))).mean() < 4
    steps = [np.diff(times(name)) for name in (source, target)]
    errors = np.nan_to_num(steps[1] - steps[0])
    assert_near(errors.sum() if kind == "mpg" else errors, 0, 0.0011)  # there only some frames have a time
    if len(before) > 1:
        heard = [sound(name) for name in (source, target)]
        assert abs(len(heard[1]) - len(heard[0])) < 2100
        assert np.abs(heard[1][:25000] - heard[0][:25000]).max() <= 1

    # These have no mark for their end, and so may end with any packet.
    packets = {int(packet["pos"]): int(packet["size"]) for packet in probe(source, "packets") if "pos" in packet}
    may_end = {
        "ts": lambda at: at % 188 == 0,
        "mpg": lambda at: at % 2048 == 0,
        "y4m": lambda at: at + len("FRAME\n") in packets,
        "nut": lambda at: not any(start < at < start + size for start, size in packets.items()),
    }
    assert_cuts_are_errors(source, dice, may_end.get(kind, lambda at: kind in ("flv", "ivf") and at in packets))
