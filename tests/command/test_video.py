"""A video's codec, rate, shape and colours, and all that rides with its frames."""
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_near, codes, ffmpeg, load, needs_module, noise, save, shdc
from peers import HDR10, frames, identity, make, pixels, png_chunks, probe, restated, times
from PIL import Image

pytestmark = needs_module


def test_each_frame_has_its_own_matrix_and_range():
    for name, matrix, space, extent in [("a", "bt601", "smpte170m", "tv"), ("b", "bt709", "bt709", "pc")]:
        flat = f"color=0xC02021:64x64,format=rgb24,scale=out_color_matrix={matrix}:out_range={extent},format=yuv420p"
        make(name + ".h264", "-colorspace", space, "-color_range", extent, "-qp", "0", picture=flat, seconds=0.2)
    Path("in.h264").write_bytes(Path("a.h264").read_bytes() + Path("b.h264").read_bytes())
    identity("in.h264", "%d.png")
    assert_near([load(f"{n}.png")[9, 9, :3] for n in range(1, 11)], [192, 32, 33], 2)
    identity("in.h264", "out.mp4")
    assert_near(codes(pixels("out.mp4", "-pix_fmt", "rgb24")).reshape(10, -1, 3), [192, 32, 33], 3)


@pytest.mark.parametrize("order", ["tt", "bb"])
@pytest.mark.parametrize("codec", ["huffyuv", "utvideo", "ffv1"])
def test_a_field_order_that_only_the_container_states(codec, order):
    marking = ["-vf", f"setfield={order[0]}ff"] if codec == "ffv1" else []
    make("in.mkv", "-an", "-c:v", codec, "-pix_fmt", "yuv422p", *marking, seconds=0.2)
    restated("in.mkv", "-field_order", order)
    stated = probe("in.mkv")[0]["field_order"]
    assert "field" not in identity("in.mkv", "out.mkv") + identity("in.mkv", "out.mp4")
    assert probe("out.mkv")[0]["field_order"] == stated and pixels("out.mkv") == pixels("in.mkv")
    assert [(f["interlaced_frame"], f["top_field_first"]) for f in frames("out.mp4")] == 6 * [(1, int(order == "tt"))]


def hdr10(name):
    display = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
    colours = ["-vf", HDR10, "-pix_fmt", "yuv420p10le"]
    parameters = display + ":max-cll=900,300:keyint=10:log-level=none"
    return make(name, "-an", "-c:v", "libx265", "-x265-params", parameters, *colours)


def hdr_data(name):
    found = {}
    for entry in probe(name)[0].get("side_data_list", []) + frames(name)[0].get("side_data_list", []):
        found.update(entry)
    keys = ["red_x", "green_y", "white_point_x", "max_luminance", "min_luminance", "max_content", "max_average"]
    return [float(Fraction(found.get(key, -1))) for key in keys]


@pytest.mark.parametrize("part", [":", "13:17"])
@pytest.mark.parametrize(
    "name, options",
    [("out.mp4", []), ("out.ts", []), ("out.webm", []), ("out.mkv", ["--codec=ffv1"]), ("out.mov", ["--codec=h264"])],
)
def test_hdr10_data_is_kept(name, options, part):
    assert "warning" not in identity(hdr10("in.mkv"), name, "--frames", part, *options)
    assert_near(hdr_data(name), [0.68, 0.69, 0.3127, 1000, 0.005, 900, 300], 1e-4)
    assert probe(name)[0]["color_transfer"] == "smpte2084"


def test_hdr10_data_goes_into_png_or_is_named():
    identity(hdr10("in.mkv"), "out.png", "--frames", "13:14")
    assert png_chunks("out.png")["cLLI"] == (9000000).to_bytes(4, "big") + (3000000).to_bytes(4, "big")
    assert png_chunks("out.png")["mDCV"][:2] == (34000).to_bytes(2, "big")
    assert "HDR mastering data" in identity("in.mkv", "out.y4m")
    assert "HDR mastering data" in identity("in.mkv", "out.avi", "--codec=ffv1")


def test_closed_captions_ride_with_their_frames():
    units = (
        Path(make("plain.h264", "-bf", "0", "-x264-params", "aud=1", seconds=0.2)).read_bytes().split(b"\0\0\0\1\x09")
    )
    for n in range(1, len(units)):
        caption = b"\xb5\x001GA94\x03\x41\xff\xfc" + bytes([0x40 + n, 0x80]) + b"\xff"
        units[n] = units[n][:1] + b"\0\0\0\1\x06\x04" + bytes([len(caption)]) + caption + b"\x80" + units[n][1:]
    Path("in.h264").write_bytes(b"\0\0\0\1\x09".join(units))
    assert "captions" not in identity("in.h264", "out.mp4") and "captions" in identity("in.h264", "out.webm")
    assert all(
        b"GA94\x03\x41" in part and b"\xfc" + bytes([0x40 + n, 0x80]) in part
        for n in range(1, 7)
        for part in [Path("out.mp4").read_bytes()]
    )


@pytest.mark.parametrize(
    "size, aspect, arguments, wanted",
    [
        ("144x108", "4/3", ["resize", "--size", "192x108"], "1:1"),
        ("144x108", "4/3", ["resize", "--size", "72x54"], "4:3"),
        ("144x108", "4/3", ["sharpen", "--size", "192x108"], "1:1"),
        ("144x108", "4/3", ["resize", "transpose", "-p", "width=192", "-p", "height=108"], "1:1"),
        ("720x480", "32/27", ["resize", "--size", "854x480"], "1:1"),
        ("192x108", "1", ["resize", "--size", "144x108"], "4:3"),
        ("192x108", "1", ["resize", "--size", "144x108", "--out-aspect", "1:1"], "1:1"),
    ],
)
def test_scaling_keeps_the_shape_on_screen(size, aspect, arguments, wanted):
    make("in.mp4", "-an", picture=f"testsrc2={size},setsar={aspect}", seconds=0.1)
    shdc("run", *arguments, "-i", "in.mp4", "-o", "out.mp4")
    assert probe("out.mp4")[0]["sample_aspect_ratio"] == wanted


def test_a_picture_that_is_scaled_keeps_square_pixels():
    assert shdc("run", "resize", "--size", "8x8", "-i", save("in.png", noise(4, 16)), "-o", "out.png").stderr == ""
    assert Image.open("out.png").info == {}


CONTAINERS = ["mp4", "mkv", "mov", "webm", "ts", "avi", "flv", "nut", "h264", "y4m"]


@pytest.mark.parametrize("rate", ["25", "24000/1001", "60000/1001"])
@pytest.mark.parametrize("source", CONTAINERS)
def test_a_constant_rate_stays_constant(source, rate):
    make("in." + source, "-an", "-pix_fmt", "yuv420p", picture=f"testsrc2=32x32:r={rate}", seconds=1.5)
    count = len(frames("in." + source))
    for target in ["mp4", "mkv", "avi", "y4m"]:
        assert "warning" not in identity("in." + source, "out." + target)
        assert_near(times("out." + target), np.arange(count) / float(Fraction(rate)), 6e-4 if target == "mkv" else 1e-5)
    assert [Fraction(probe("out.mp4")[0][key]) for key in ("r_frame_rate", "avg_frame_rate")] == 2 * [Fraction(rate)]


@pytest.mark.parametrize("codec", ["h264", "hevc"])
def test_the_stream_itself_says_the_rate(codec):
    identity(make("in.mp4", picture="testsrc2=96x64:r=24"), "out.mp4", "--codec", codec)
    ffmpeg("-i", "out.mp4", "-an", "-c", "copy", "bare." + codec)
    assert_near(
        [float(frame.get("duration_time") or frame["pkt_duration_time"]) for frame in frames("bare." + codec)],
        [1 / 24] * 24,
        1e-5,
    )


@pytest.mark.parametrize(
    "source, target, options",
    [
        *[("mov", "mov", f"-c:v prores_ks -profile:v {profile}") for profile in range(6)],
        ("mov", "mxf", "-c:v prores_ks -profile:v 1"),
        *[("mov", "mov", f"-c:v dnxhd -profile:v dnxhr_{profile} -pix_fmt yuv422p") for profile in ("lb", "sq", "hq")],
        ("mov", "mxf", "-c:v dnxhd -profile:v dnxhr_hqx -pix_fmt yuv422p10le"),
        ("mxf", "mov", "-c:v dnxhd -profile:v dnxhr_444 -pix_fmt yuv444p10le"),
        ("mxf", "mxf", "-c:v dnxhd -s 1920x1080 -b:v 36M -pix_fmt yuv422p"),
        ("mov", "mov", "-c:v dnxhd -s 1280x720 -b:v 90M -pix_fmt yuv422p10le"),
        ("mov", "mov", "-c:v cfhd -pix_fmt yuv422p10le"),
        ("avi", "avi", "-c:v dvvideo -s 720x576 -pix_fmt yuv420p"),
    ],
)
def test_an_editing_codec_is_kept_with_its_profile(source, target, options):
    make("in." + source, "-an", *options.split(), picture="smptebars=256x128", seconds=0.08)
    assert "becomes" not in identity("in." + source, "out." + target)
    before, after = probe("in." + source)[0], probe("out." + target)[0]
    keys = ["codec_name", "profile", "pix_fmt"] + (["bit_rate"] if source == target and "dnx" in options else [])
    assert [after.get(key) for key in keys] == [before.get(key) for key in keys]
    luma = [codes(pixels(name, "-pix_fmt", "gray")) for name in ("in." + source, "out." + target)]
    assert np.abs(luma[0] - luma[1]).mean() < 1


@pytest.mark.parametrize(
    "kind, codec, layout",
    [
        ("avi", "utvideo", "yuv420p"),
        ("mkv", "utvideo", "gbrap"),
        ("avi", "huffyuv", "yuv422p"),
        ("avi", "huffyuv", "rgb24"),
        ("mkv", "ffvhuff", "yuv444p10le"),
        ("mkv", "ffv1", "gbrp10le"),
        ("mkv", "ffv1", "bgr0"),
        ("mkv", "ffv1", "yuv411p"),
        ("avi", "magicyuv", "yuv422p"),
        ("mov", "qtrle", "argb"),
        ("mov", "png", "rgb24"),
        ("mov", "rawvideo", "uyvy422"),
        ("avi", "rawvideo", "bgr24"),
    ],
)
def test_a_lossless_codec_stays_lossless(kind, codec, layout):
    make("in." + kind, "-an", "-c:v", codec, "-pix_fmt", layout, seconds=0.1)
    assert "becomes" not in identity("in." + kind, "out." + kind)
    assert probe("out." + kind)[0]["codec_name"] == codec and pixels("out." + kind) == pixels("in." + kind)


@pytest.mark.parametrize("lossless", ["libx264 -qp 0", "libx264rgb -qp 0", "libx265 -x265-params lossless=1"])
def test_the_end_of_lossless_h264_or_hevc_is_named(lossless):
    codec, *options = lossless.split()
    assert "with loss" in identity(make("in.mkv", "-an", "-c:v", codec, *options, seconds=0.1), "out.mkv")
    assert "with loss" not in identity("out.mkv", "again.mkv")


def test_any_other_change_of_codec_is_named():
    assert "mpeg4 video becomes h264" in identity(make("in.avi", "-c:v", "mpeg4"), "out.avi")
    assert "prores video becomes h264" in identity(make("in.mov", "-c:v", "prores"), "out.mp4")
    make("hd.mov", *"-an -c:v dnxhd -b:v 120M -pix_fmt yuv422p".split(), picture="smptebars=1920x1080", seconds=0.04)
    shdc("run", "resize", "--size", "640x360", "-i", "hd.mov", "-o", "small.mov")
    assert probe("small.mov")[0]["profile"] == "DNXHR SQ"


@pytest.mark.parametrize(
    "kind, layout",
    [("mov", each) for each in "rgb24 bgr24 argb pal8 gray monow rgb48be uyvy422 yuyv422".split()]
    + [("avi", each) for each in "pal8 bgr24 bgra gray yuv420p uyvy422".split()]
    + [("mkv", "yuv420p"), ("nut", "rgb24"), ("nut", "pal8")],
)
def test_uncompressed_video_keeps_its_pixels(kind, layout):
    name = make("a." + kind, "-an", "-c:v", "rawvideo", "-pix_fmt", layout, seconds=0.1)
    before = pixels(name, "-pix_fmt", "rgb24")
    identity(name, name)
    assert probe(name)[0]["codec_name"] == "rawvideo" and pixels(name, "-pix_fmt", "rgb24") == before


@pytest.mark.parametrize("kind, layout", [("mov", "uyvy422"), ("mov", "rgb565le"), ("avi", "rgb555le")])
def test_uncompressed_video_that_gains_transparency(kind, layout):
    make("in." + kind, "-an", "-c:v", "rawvideo", "-pix_fmt", layout, picture="color=0xC04020:96x64", seconds=0.1)
    shdc("run", "-e", "float4(pixel.rgb, 0.6)", "-i", "in." + kind, "-o", "out." + kind)
    assert_near(codes(pixels("out." + kind, "-pix_fmt", "rgba")).reshape(-1, 4), [192, 64, 32, 153], 8)


def test_video_that_would_not_read_back_replaces_nothing():
    before = Path(make("a.ts")).read_bytes()
    assert "does not read back" in identity("a.ts", "a.ts", "--codec", "ffv1", status=1)
    assert Path("a.ts").read_bytes() == before


@pytest.mark.parametrize("kind", "ts m2ts mpg vob mxf ogv flv wmv nut 3gp h264".split())
def test_one_small_frame_reads_back(kind):
    identity(save("in.png", np.zeros((32, 32, 3))), "out." + kind)


def test_each_jpeg_frame_has_its_own_orientation():
    half = np.repeat([[0], [255]], 16, axis=0).repeat(32, axis=1).astype(np.uint8)
    exif = Image.Exif()
    exif[0x112] = 3
    Image.fromarray(half).save("a.jpg", exif=exif)
    Image.fromarray(half).save("b.jpg")
    Path("in.mjpeg").write_bytes(Path("a.jpg").read_bytes() + 2 * Path("b.jpg").read_bytes())
    identity("in.mjpeg", "out.mkv", "--codec", "ffv1")
    assert_near(codes(pixels("out.mkv", "-pix_fmt", "gray")).reshape(3, -1)[:, 0], [255, 0, 0], 2)


@pytest.mark.parametrize("source", ["mpg", "mkv"])
def test_interlaced_video_in_a_program_stream(source):
    make(
        "in." + source,
        *"-an -vf setfield=tff -flags +ildct+ilme -top 1".split(),
        *["-c:v", "mpeg2video"] * (source == "mpg"),
    )
    assert "warning" not in identity("in." + source, "out.mpg")
    assert {(f["interlaced_frame"], f["top_field_first"]) for f in frames("out.mpg")} == {(1, 1)}
