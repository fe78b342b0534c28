"""The pixels of each type of picture, and its pages or frames."""
import os
import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_near, codes, ffmpeg, floats, load, needs_codecs, needs_module, noise, planar, save, shdc
from peers import identity, make, pages, pixels, probe, save_pages, set_tags, tags, times, tool, write_exr
from PIL import Image

pytestmark = [needs_codecs, needs_module]

RAMP = np.dstack(np.broadcast_arrays(np.arange(48)[None] * 5, np.arange(32)[:, None] * 7, 90))


def exr_planes(name):
    """Red, green, blue and alpha as they are stored."""
    height = probe(name)[0]["height"]
    return np.frombuffer(pixels(name), "<f4").reshape(4, height, -1)[[2, 0, 1, 3]]


@pytest.mark.parametrize("channel", ["Y", "Z"])
def test_an_exr_of_one_channel_is_gray(channel):
    write_exr("in.exr", {channel: np.full((3, 5), 0.5)})
    identity("in.exr", "out.png")
    assert (load("out.png") == [128, 128, 128, 255]).all()


def test_exr_is_premultiplied_both_ways():
    stored = dict(zip("RGBA", np.array([[[0.25, 3, 0.5]], [[0.125, -1, 0]], [[0, 0.5, 0]], [[0.5, 1, 0]]])))
    write_exr("in.exr", stored)
    assert floats("identity", "-i", "in.exr", width=3)[0, :2].tolist() == [[0.5, 0.25, 0, 0.5], [3, -1, 0.5, 1]]
    assert identity("in.exr", "out.exr") == "" and tags("out.exr")["OpenEXR:Owner"] == "A studio"
    assert (exr_planes("out.exr") == list(stored.values())).all()  # with the glow, which has no alpha
    identity(save("in.png", np.array([[[255, 51, 0, 51]]])), "out.exr")
    assert_near(exr_planes("out.exr").ravel(), [0.2, 0.04, 0, 0.2], 1e-6)


def test_an_exr_is_not_robbed_in_place():
    plane = np.ones((4, 4))
    write_exr("depth.exr", {name: plane for name in "RGBZ"})
    write_exr("margin.exr", {name: plane for name in "RGB"}, window=(1, 1, 2, 2))
    for name, lost in [("depth.exr", '"Z"'), ("margin.exr", "outside the display window")]:
        assert lost in identity(name, "out.exr") and lost in identity(name, name, status=2)


@pytest.mark.parametrize("kind", ["webp", "avif", "tif", "tga", "bmp"])
def test_alpha_and_the_colour_under_it_are_kept(picture, kind):
    picture[:4, :, 3] = 0
    identity(save("in.png", picture), "a." + kind)
    identity("a." + kind, "out.png")
    assert (load("out.png") == picture).all()
    if kind == "avif":
        tool("avifdec", "a.avif", "a.png")
    assert (load("a.png" if kind == "avif" else "a." + kind) == picture).all()


def test_avif_from_its_own_encoder_has_alpha_and_is_turned():
    picture = np.dstack([RAMP, RAMP[..., 0]])
    tool("avifenc", "--lossless", "--irot", "1", save("in.png", picture), "in.avif")
    identity("in.avif", "out.png")
    assert (load("out.png") == np.rot90(picture)).all()


@pytest.mark.parametrize(
    "mode, compression",
    [("RGB", "jpeg"), ("YCbCr", "jpeg"), ("L", "jpeg"), ("RGB", "tiff_lzw"), ("RGB", "packbits"), ("1", "group4")]
    + [(mode, "raw") for mode in ["P", "LA", "CMYK"]],
)
def test_tiff_in_any_layout(mode, compression):
    Image.fromarray(RAMP.astype(np.uint8)).convert(mode).save("in.tif", compression=compression)
    identity("in.tif", "out.png")
    assert_near(load("out.png"), load("in.tif"), 2 if compression == "jpeg" else 0)


def test_tiff_with_premultiplied_alpha_or_unknown_tags():
    Image.new("RGBA", (2, 2), (100, 50, 0, 128)).save("in.tif", tiffinfo={65000: "private"})
    data = Path("in.tif").read_bytes()
    Path("in.tif").write_bytes(data.replace(struct.pack("<HHIH", 338, 3, 1, 2), struct.pack("<HHIH", 338, 3, 1, 1)))
    identity("in.tif", "out.png")
    assert_near(load("out.png"), [199, 100, 0, 128], 1)


def test_float_tiff_keeps_its_values():
    values = (noise(5, 7) / 9 - 4).astype(np.float32)
    Image.fromarray(values).save("in.tif")
    identity("in.tif", "out.tif")
    assert (np.asarray(Image.open("out.tif")) == values).all()


def test_a_cmyk_jpeg_has_its_colours():
    Image.fromarray(RAMP.astype(np.uint8)).convert("CMYK").save("in.jpg", quality=100)
    assert "CMYK" in identity("in.jpg", "out.png")
    assert_near(load("out.png"), load("in.jpg"), 3)


def test_bmp_with_runs():
    runs = bytes([3, 1, 1, 0, 0, 0, 4, 0, 0, 1])
    header = struct.pack("<IiiHHIIiiII", 40, 4, 2, 1, 8, 1, len(runs), 0, 0, 2, 0) + bytes([1, 2, 3, 0, 30, 60, 200, 0])
    start = 14 + len(header)
    Path("in.bmp").write_bytes(b"BM" + struct.pack("<III", start + len(runs), 0, start) + header + runs)
    identity("in.bmp", "out.png")
    assert load("out.png")[..., 0].tolist() == [[3, 3, 3, 3], [200, 200, 200, 3]]


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.mp4", "a", "-"])
@pytest.mark.parametrize("kind", ["webp", "png", "tiff", "gif", "bmp", "ppm"])
def test_the_content_picks_the_reader(kind, name):
    Image.fromarray(RAMP.astype(np.uint8)).save("true." + kind, lossless=True)
    data = Path(shutil.copy("true." + kind, "./" + name)).read_bytes()
    shdc("run", "identity", "-i", name, "-o", "out.png", stdin=data)
    assert (load("out.png") == load("true." + kind)).all()


def few_colours(count=3):
    pictures = noise(count, 12, 16, 1, top=50) * [5, 3, 1, 0] + [1, 60, 30, 255]
    for n, picture in enumerate(pictures):
        picture[:, 4 * n : 4 * n + 4] = 0
    return pictures


@pytest.mark.parametrize("target", ["png", "gif", "webp"])
@pytest.mark.parametrize("source", ["png", "gif", "webp"])
def test_an_animation_keeps_its_frames_timing_and_plays(source, target):
    repeats = {"gif": 2}  # GIF counts those after the first
    disposal = {"disposal": 2} if source == "gif" else {}
    save_pages(
        "in." + source, few_colours(), duration=[30, 500, 120], loop=repeats.get(source, 3), lossless=True, **disposal
    )
    assert identity("in." + source, "out." + target) == ""
    identity("out." + target, "%d.png")
    wanted = np.array(pages("in." + source)[0])
    for got in (np.array(pages("out." + target)[0]), np.array([load(f"{n}.png") for n in (1, 2, 3)])):
        assert (got[..., 3] == few_colours()[..., 3]).all() and (got == wanted)[wanted[..., 3] > 0].all()
    assert pages("out." + target)[1] == [30, 500, 120]
    assert Image.open("out." + target).info["loop"] == repeats.get(target, 3)


@pytest.mark.parametrize("kind", ["png", "gif", "webp", "avif"])
def test_an_animation_may_replace_itself(kind):
    identity(save_pages("in.png", few_colours(), duration=[40, 80, 200]), "a." + kind)
    shdc("run", "transpose", "-i", "a." + kind, "-o", "a." + kind)
    identity("a." + kind, "out.png")
    got, durations = pages("out.png")
    assert durations == [40, 80, 200] and (np.array(got) == few_colours().transpose(0, 2, 1, 3)).all()


def test_a_gif_that_plays_once_still_does():
    identity(save_pages("in.gif", few_colours()[..., :3], duration=50), "out.gif")
    assert "loop" not in Image.open("in.gif").info and "loop" not in Image.open("out.gif").info


def test_a_gif_gets_a_palette_for_its_picture():
    identity(save("flat.png", np.full((8, 8, 3), (200, 60, 30))), "flat.gif")
    assert (load("flat.gif") == [200, 60, 30, 255]).all()
    identity(save("ramp.png", RAMP), "ramp.gif")
    assert np.abs(load("ramp.gif")[..., :3] - RAMP).mean() < 4


def test_video_becomes_a_gif_of_its_length():
    assert "sound" in identity(make("in.mp4"), "out.gif")
    assert len(pages("out.gif")[1]) == 30 and sum(pages("out.gif")[1]) == 1000


def test_an_opaque_gif_is_opaque_video():
    make("in.gif", picture="testsrc2=96x64:r=10")
    assert "alpha" not in identity("in.gif", "out.mov")
    assert probe("out.mov")[0]["codec_name"] == "h264" and times("out.mov") == times("in.gif")


def test_an_animation_keeps_its_timing_in_video():
    identity(save_pages("in.gif", few_colours()[..., :3], duration=[30, 500, 120]), "out.mp4")
    assert times("out.mp4") == [0, 0.03, 0.53] and float(probe("out.mp4")[0]["duration"]) == 0.65


def test_the_pages_of_a_tiff_have_their_own_shapes():
    pictures = [noise(4, 6, 3), noise(9, 5), noise(3, 3, 4), *noise(12, 2, 2)]
    set_tags(save_pages("a.tif", pictures), "-Artist=Someone", "-ExposureTime=0.5")
    before = pages("a.tif")[0]
    shdc("run", "transpose", "-i", "a.tif", "-o", "a.tif")
    assert [page.transpose(1, 0, 2).tolist() for page in pages("a.tif")[0]] == [page.tolist() for page in before]
    assert tags("a.tif")["EXIF:ExposureTime"] == 0.5
    assert "%04d" in identity("a.tif", "one.png", status=2)
    identity("a.tif", "%d.png")
    assert load("2.png").shape == (5, 9, 4) and len(os.listdir()) == 1 + len(pictures)


def test_a_sequence_of_animations_is_not_flattened_in_place():
    save_pages("1.png", few_colours())
    assert "frames after the first" in identity("%d.png", "%d.png", status=2) and len(pages("1.png")[0]) == 3


def test_each_file_of_a_sequence_has_its_own_orientation():
    upright = np.kron(noise(2, 3), np.ones((8, 8)))
    for n, (orientation, turns) in enumerate([(1, 0), (6, 1), (3, 2)]):
        set_tags(save(f"{n}.jpg", np.rot90(upright, turns)), f"-Orientation={orientation}", f"-Artist=Number {n}")
    identity("%d.jpg", "%d.png")
    assert_near([load(f"{n}.png")[..., 0] for n in range(3)], upright, 2)
    assert tags("2.png")["EXIF:Artist"] == "Number 2"


def test_each_file_of_a_sequence_has_its_own_depth_and_alpha():
    deep = noise(4, 4, 3, top=65536)
    save("1.png", noise(4, 4, 3))
    ffmpeg("-f", "rawvideo", "-pix_fmt", "rgb48le", "-s", "4x4", "-i", "-", "2.png", stdin=planar(deep, depth=16))
    save("3.png", noise(4, 4, 4))
    identity("%d.png", "out%d.png")
    assert [probe(f"out{n}.png")[0]["pix_fmt"] for n in (1, 2, 3)] == ["rgb24", "rgb48be", "rgba"]
    assert (codes(pixels("out2.png", "-pix_fmt", "rgb48le"), 16) == deep.ravel()).all()
    identity("%d.png", "out.mkv")
    assert "a" in probe("out.mkv")[0]["pix_fmt"]


def test_dpx_keeps_its_word_on_the_values():
    ffmpeg("-i", save("in.png", RAMP), "-pix_fmt", "gbrp10le", "in.dpx")
    data = bytearray(Path("in.dpx").read_bytes())
    data[260:265], data[768], data[801:803] = b"Title", 2, [1, 1]  # bottom to top, and printing density
    Path("in.dpx").write_bytes(data)
    assert identity("in.dpx", "out.dpx") == "" and "logarithmic" in identity("out.dpx", "out.png", "--out-format=rgb24")
    found = tags("out.dpx")
    assert [found["File:" + key] for key in ("Project", "Orientation", "TransferCharacteristic")] == ["Title", 0, 1]
    assert_near(load("out.png")[..., :3], RAMP[::-1], 1)


@pytest.mark.parametrize("kind", ["gif", "webp", "bmp"])
def test_gray_may_be_asked_of_a_type_that_stores_rgb(kind):
    identity(save("in.png", noise(5, 7)), "out." + kind, "--out-format", "gray")
    assert (load("out." + kind) == load("in.png")).all()


def test_a_pgm_names_the_colour_that_it_loses():
    assert "cannot hold colour" in identity(save("in.png", RAMP), "out.pgm")
    assert identity(save("in.png", RAMP[..., [0, 0, 0]]), "out.pgm") == ""


def test_a_tiffs_unspecified_channel_is_not_alpha():
    Image.new("RGBX", (2, 2), (100, 50, 9, 0)).save("in.tif")
    assert "neither colour nor alpha" in identity("in.tif", "out.png") and (load("out.png") == [100, 50, 9, 255]).all()
    identity("in.tif", "in.tif", status=2)


def test_a_tiff_that_says_nothing_of_its_fourth_channel_has_alpha(picture):
    pytest.importorskip("cv2").imwrite("in.tif", picture[..., [2, 1, 0, 3]].astype(np.uint8))
    assert identity("in.tif", "out.png") == "" and (load("out.png") == picture).all()


@pytest.mark.parametrize("kind", ["avif", "heic"])
def test_a_second_picture_is_not_lost_in_place(kind):
    tool("heif-enc", save("a.png", RAMP), save("b.png", RAMP[::-1]), "-o", "in." + kind)
    assert "pictures after the first" in identity("in." + kind, "out.png")
    if kind == "avif":
        identity("in.avif", "in.avif", status=2)


def test_a_sequence_becomes_the_pages_of_a_tiff():
    pictures = [noise(4, 6, 3), noise(9, 5, 3)]
    for n, picture in enumerate(pictures):
        set_tags(save(f"{n}.png", picture), "-EXIF:Artist=Someone")
    assert "EXIF and IPTC data of the pages after the first" in identity("%d.png", "out.tif")
    assert [page[..., :3].tolist() for page in pages("out.tif")[0]] == [picture.tolist() for picture in pictures]


@pytest.mark.parametrize("kind", ["pam", "qoi"])
def test_pam_and_qoi_are_read_if_whole(picture, kind):
    ffmpeg("-i", "in.png", "in." + kind)
    assert identity("in." + kind, "out.png") == "" and (load("out.png") == picture).all()
    os.truncate("in." + kind, os.path.getsize("in." + kind) // 2)
    identity("in." + kind, "out.png", status=1)


@pytest.mark.parametrize("kind", ["jpg", "tif"])
@pytest.mark.parametrize("top", [12, 256])
def test_zeroed_jpeg_data_is_an_error(kind, top):
    """Zeros stand for fewer blocks than the data of a calm picture, and for more than that of a noisy one."""
    Image.fromarray(noise(160, 160, 3, top=top).astype(np.uint8)).save("in." + kind, compression="jpeg", quality=90)
    assert identity("in." + kind, "out.png") == ""
    data = Path("in." + kind).read_bytes()
    Path("in." + kind).write_bytes(data[: len(data) // 2] + bytes(512) + data[len(data) // 2 + 512 :])
    assert "in." + kind in identity("in." + kind, "out.png", status=1)


@pytest.mark.parametrize("restart", [0, 1, 5])
@pytest.mark.parametrize("top", [1, 3, 256])
def test_a_whole_jpeg_is_not_taken_for_damaged(top, restart):
    cv2 = pytest.importorskip("cv2")
    options = [cv2.IMWRITE_JPEG_OPTIMIZE, 1, cv2.IMWRITE_JPEG_RST_INTERVAL, restart]
    for shape in [(1, 1), (70, 133), (67, 41, 3)]:
        cv2.imwrite("in.jpg", (noise(*shape, top=top) + 128).astype(np.uint8), options)
        assert identity("in.jpg", "out.png") == ""
    Path("in.jpg").write_bytes(Path("in.jpg").read_bytes()[:-2] + bytes(40) + b"\xff\xd9")
    assert identity("in.jpg", "out.png") == ""


def test_an_apng_that_lacks_a_frame_is_an_error():
    data = Path(save_pages("in.png", few_colours())).read_bytes()
    Path("in.png").write_bytes(data[: data.rindex(b"fcTL") - 4] + data[-12:])
    assert "2 of its 3 frames" in identity("in.png", "out.png", status=1)


def test_an_apng_may_have_records_among_its_frames():
    assert identity(set_tags(save_pages("in.png", few_colours()), "-XMP:Rating=4"), "out.png") == ""
    assert (np.array(pages("out.png")[0]) == few_colours()).all() and tags("out.png")["XMP:Rating"] == 4


def test_a_gif_may_end_a_block_twice():
    data = Path(save_pages("in.gif", few_colours()[..., :3], duration=50)).read_bytes()
    Path("odd.gif").write_bytes(data[:-1] + b"\0;")
    assert identity("odd.gif", "out.gif") == ""
    assert_near(pages("out.gif")[0], pages("in.gif")[0], 0)
