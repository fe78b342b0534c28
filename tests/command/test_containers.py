import os
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, assert_near, codes, load, needs_module, noise, save, shdc
from peers import make, pixels, probe, restated, sound, times

pytestmark = needs_module

TAGS = ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"]


def test_a_keyed_take_keeps_its_colours_sound_and_timing():
    screen = "color=0x00ff00:96x64:r=30000/1001,format=gbrp,geq=r=255*lt(X\\,32):g=255*gte(X\\,32):b=0"
    screen += ",scale=out_color_matrix=bt709,format=yuv420p"
    make("take.mov", "-pix_fmt", "yuv420p", *TAGS, "-metadata", "title=Take 1", picture=screen)
    save("beach.jpg", np.full((50, 50, 3), (200, 180, 90)))
    done = shdc(
        "run", "colorkey", "-p", "color=#00ff00", "-t", "background=beach.jpg", "-i", "take.mov", "-o", "out.mov"
    )
    assert done.stderr == ""
    for key in [
        "codec_name",
        "pix_fmt",
        "color_space",
        "color_primaries",
        "color_transfer",
        "color_range",
        "nb_frames",
        "r_frame_rate",
        "start_time",
        "duration",
    ]:
        assert [stream.get(key) for stream in probe("out.mov")] == [
            stream.get(key) for stream in probe("take.mov")
        ], key
    assert (sound("out.mov") == sound("take.mov")).all() and times("out.mov") == times("take.mov")
    assert probe("out.mov", "format")["tags"]["title"] == "Take 1"
    rgb = codes(pixels("out.mov", "-vf", "zscale,format=gbrp")).reshape(-1, 3, 64, 96)[:, [2, 0, 1]]
    assert_near(rgb[:, :, 32, 8], [255, 0, 0], 3)
    assert_near(rgb[:, :, 32, 80], [200, 180, 90], 3)


@pytest.mark.parametrize(
    "name, codec", [("out.mov", "prores"), ("out.mkv", "ffv1"), ("out.webm", "vp9"), ("out.mp4", None)]
)
def test_transparency_gets_a_codec_that_holds_it(name, codec):
    errors = shdc("run", "-e", "pixel.a = uv.x > 0.5", "-i", make("in.mp4"), "-o", name).stderr
    assert ("no place for alpha" in errors) == (codec is None)
    if codec:
        shdc("run", "identity", "-i", name, "--frames", "0:1", "--out-format", "rgba", "-o", "back.png")
        assert probe(name)[0]["codec_name"] == codec and load("back.png")[5, [5, 90], 3].tolist() == [0, 255]


@pytest.mark.parametrize("extension", ["mp4", "mkv", "mov"])
def test_variable_rate_and_a_late_start_are_kept(extension):
    make("in." + extension, "-vf", "select='gt(mod(n,7),2)'", "-fps_mode", "vfr", "-c:a", "aac")
    shdc("run", "grayscale", "-i", "in." + extension, "-o", "out." + extension)
    assert len(set(np.diff(times("in." + extension)).round(2))) > 1
    assert_near(times("out." + extension), times("in." + extension), 0.0011)


@pytest.mark.parametrize("name", ["out.mp4", "out.webm"])
def test_sound_that_does_not_fit_is_encoded_again(name):
    assert "which becomes" in shdc("run", "identity", "-i", make("in.mov", "-c:a", "pcm_mulaw"), "-o", name).stderr
    before, after = sound("in.mov"), sound(name)
    assert abs(len(after) - len(before)) < 1100 and np.corrcoef(before[:40000], after[:40000])[0, 1] > 0.99


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotation_is_applied_once(degrees):
    flat = Path(make("flat.mp4", "-vf", "setsar=4/3")).read_bytes()
    cosine, sine = {90: (0, 1), 180: (-1, 0), 270: (0, -1)}[degrees]
    matrix = flat.index(b"tkhd") + 44
    turn = struct.pack(">5i", cosine << 16, sine << 16, 0, -sine << 16, cosine << 16)
    Path("in.mp4").write_bytes(flat[:matrix] + turn + flat[matrix + 20 :])
    shdc("run", "identity", "-i", "in.mp4", "--codec", "ffv1", "-o", "out.mkv")
    video = probe("out.mkv")[0]
    assert "side_data_list" not in video and video["sample_aspect_ratio"] == ("4:3" if degrees == 180 else "3:4")
    assert pixels("out.mkv") == pixels("in.mp4")


def test_tags_say_what_the_pixels_are():
    restated(make("in.mkv", "-c:v", "ffv1", *TAGS, "-vf", "setfield=tff"), "-chroma_sample_location", "topleft")
    shdc("run", "identity", "-i", "in.mkv", "--out-matrix", "601", "--out-range", "full", "-o", "out.mkv")
    video = probe("out.mkv")[0]
    assert [video[key] for key in ("codec_name", "color_space", "color_range", "chroma_location", "field_order")] == [
        "ffv1",
        "smpte170m",
        "pc",
        "topleft",
        "tb",
    ]
    assert_near(
        codes(pixels("out.mkv", "-vf", "zscale=f=point,format=gbrp")).reshape(30, 3, -1).mean(2),
        codes(pixels("in.mkv", "-vf", "zscale=f=point,format=gbrp")).reshape(30, 3, -1).mean(2),
        1.5,
    )


def test_pictures_become_video_that_plays_anywhere():
    for n in range(3):
        save(f"{n}.png", np.dstack([noise(16, 16, 3), np.full((16, 16), 255)]))
    shdc("run", "identity", "-i", "%d.png", "--rate", "12", "-o", "out.mov")
    video = probe("out.mov")[0]
    assert [video[key] for key in ("codec_name", "pix_fmt", "r_frame_rate", "nb_frames")] == [
        "h264",
        "yuv420p",
        "12/1",
        "3",
    ]
    assert "4:4:4" in shdc("run", "identity", "-i", "%d.png", "--size", "15x15", "-o", "odd.mp4").stderr


def test_a_codec_and_its_options_can_be_chosen():
    shdc("run", "identity", "-i", make("in.mp4"), "--codec", "h264", "--codec-option", "qp=0", "-o", "in2.mp4")
    assert pixels("in2.mp4") == pixels("in.mp4")
    for options, message in [
        (["--codec", "h26"], "no video encoder"),
        (["--codec-option", "crff=1"], "no option 'crff'"),
        (["--out-format", "rgba"], "cannot hold rgba"),
    ]:
        assert message in shdc("run", "identity", "-i", "in.mp4", *options, "-o", "out.mp4", status=2).stderr
    assert sorted(os.listdir()) == ["in.mp4", "in2.mp4"]


def test_a_video_may_replace_itself():
    before = sound(make("a.mp4"))
    shdc("run", "transpose", "-i", "a.mp4", "-o", "a.mp4")
    assert probe("a.mp4")[0]["width"] == 64 and (sound("a.mp4") == before).all()


@pytest.mark.parametrize(
    "name, options", [("in.mkv", []), ("in.mp4", ["-movflags", "faststart"]), ("in.mov", []), ("in.avi", [])]
)
def test_a_cut_off_container_is_an_error(name, options):
    data = Path(make(name, *options)).read_bytes()
    Path(name).write_bytes(data[: len(data) * 3 // 4])
    assert name in shdc("run", "identity", "-i", name, "-o", "out.mkv", status=1).stderr
    assert os.listdir() == [name]


@pytest.mark.parametrize(
    "name, options", [("in.mp4", []), ("in.mkv", ["-x264-params", "open-gop=1"]), ("in.ts", []), ("in.avi", [])]
)
def test_frames_of_a_container_are_those_of_a_whole_run(name, options):
    arguments = [
        "run",
        "-e",
        "pixel.rgb * shd_time",
        "-i",
        make(name, "-g", "8", "-bf", "2", *options),
        "-o",
        "-",
        "--out-format",
        "nv12",
    ]
    parts = [shdc(*arguments, "--frames", span).stdout for span in ("0:7", "7:15", "15:16", "16:25", "25:")]
    assert b"".join(parts) == shdc(*arguments).stdout


def test_the_recipe_for_splitting_a_job():
    if not shutil.which("parallel"):
        pytest.skip("there is no GNU parallel")
    manual = (Path(__file__).parents[2] / "docs/video.md").read_text()
    recipe = manual[manual.index("## Splitting") :].split("```")[1].removeprefix("sh")
    make("in.mp4", "-g", "8")
    subprocess.run(
        ["bash", "-ec", recipe.replace("1000", "12").replace("shdc run", "shdc run --codec-option qp=0")],
        check=True,
        stdin=subprocess.DEVNULL,
        env={**os.environ, "HOME": ".", "PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"},
    )
    shdc("run", "sharpen", "--precise", "--codec-option", "qp=0", "-i", "in.mp4", "-o", "whole.mp4")
    assert pixels("out.mp4") == pixels("whole.mp4") and (sound("out.mp4") == sound("in.mp4")).all()
    assert_near(times("out.mp4"), times("whole.mp4"), 0.002)


@pytest.mark.parametrize(
    "name, options",
    [
        ("z.mpg", []),
        ("z.ogv", []),
        ("z.ts", []),
        ("z.avi", []),
        ("z.avi", ["--codec=mjpeg"]),
        ("z.mov", ["--codec=v210"]),
        ("z.mov", ["--codec=prores"]),
        ("z.mp4", ["--codec=mpeg4"]),
        ("z.mp4", ["--codec=hevc"]),
        ("z.mxf", []),
    ],
)
def test_colour_and_length_survive_any_container(name, options):
    flat = "color=0xBF2E21:96x64,format=rgb24,scale=out_color_matrix=bt709:out_range=pc,format=yuv420p"
    make("in.mkv", "-c:v", "ffv1", "-c:a", "flac", "-colorspace", "bt709", "-color_range", "pc", picture=flat)
    shdc("run", "identity", "-i", "in.mkv", *options, "-o", name)
    rgb = codes(pixels(name, "-vf", "scale=flags=accurate_rnd+full_chroma_int", "-pix_fmt", "rgb24")).reshape(
        -1, 64, 96, 3
    )
    assert_near(rgb, [191, 46, 33], 3)
    assert (
        len(rgb) == 25 or name == "z.ogv" and 0.9 < float(probe(name, "format")["duration"]) < 1.1
    )  # Theora drops repeats


def test_a_fixed_rate_keeps_time_or_says_that_it_cannot():
    make("in.mkv", "-vf", "select='lt(n,3)+gt(n,19)'", "-fps_mode", "vfr", "-an", picture="testsrc2=96x64")
    shdc("run", "identity", "-i", "in.mkv", "-o", "out.mpg")
    assert len(pixels("out.mpg")) == 25 * 96 * 64 * 3 // 2
    assert "rate varies" in shdc("run", "identity", "-i", "in.mkv", "-o", "out.y4m").stderr


@pytest.mark.parametrize("name", ["out.mp4", "out.mov", "out.avi"])
def test_a_gap_in_uncompressed_sound_survives(name):
    make("in.mkv", "-af", "aselect='not(between(t,0.2,0.6))'", "-c:a", "pcm_s16le")
    shdc("run", "identity", "-i", "in.mkv", "-o", name)
    after = np.abs(sound(name))
    assert after[13000:22000].max() < 50 and after[40000:43000].max() > 3000


def test_what_is_lost_is_mentioned():
    make("in.mkv", "-map", "0", "-map", "0", "-colorspace", "smpte240m", "-c:v", "ffv1", "-vf", "setfield=tff")
    errors = shdc("run", "identity", "--size", "48x32", "-i", "in.mkv", "-o", "out.mkv").stderr
    assert all(part in errors for part in ["smpte240m", "another video", "mixes its fields"])
