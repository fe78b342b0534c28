"""Parameters that follow the time, parts of a clip, and stills as clips."""
import numpy as np
import pytest
from conftest import assert_near, ffmpeg, floats, load, needs_module, save, shdc, write
from peers import make, probe, times


def firsts(*arguments):
    """The one pixel of each frame."""
    return floats(*arguments, "--size=1x1", width=1)[:, 0]


def test_expressions(any_engine):
    t = np.arange(8) / 4
    given = (
        "a=saturate(shd_time / 1.5)",
        "b=shd_frame % 3, clamp(shd_duration - shd_time, 0, 1)",
        "c=float3(0, shd_time, 1)",
    )
    got = firsts("-e", "float4(a, b, c.y)", *(f"-p{each}" for each in given), "--rate=4", "--time=:2", any_engine)
    assert_near(got, np.column_stack([np.minimum(t / 1.5, 1), np.arange(8) % 3, np.minimum(2 - t, 1), t]), 1e-6)


def test_an_expression_may_decide_a_loop():
    shader = "int count; float3 main() : COLOR { float x = 1; for (int n = 0; n < count; ++n) x *= 2; return x; }"
    assert firsts(write("a.fx", shader) + ":count=shd_time * 2", "--rate=4", "--frames=:6")[:, 0].tolist() == [
        1,
        1,
        2,
        2,
        4,
        4,
    ]


def test_a_pan(picture):
    got = floats("crop:x=shd_frame * 2:width=5", "-i", "in.png", "--frames=:3", width=5)
    assert_near(255 * got, np.concatenate([picture[:, x : x + 5] for x in (0, 2, 4)]), 1e-3)


@pytest.mark.parametrize(
    "link, message",
    [
        ("resize:width=20 + shd_frame", "'width' decides the size of the output"),
        ("crop:x=shd_frame", "'x' decides the size of the output"),
        ("transpose:mode=shd_frame", "'mode' decides"),
        ("sharpen:amount=shd_tim", "shd_tim"),
        ("sharpen:amount=shd_time +", "'amount' cannot be 'shd_time +'"),
        ("sharpen:amount=shd_size.x", "but not shd_size"),
        ("sharpen:amount=shd_time, 1", "must be 1 number"),
        ("sharpen:amount=shd_time }; >; int b < int c = { 1", "more than an expression"),
    ],
)
def test_bad_expressions(picture, link, message):
    assert message in shdc("run", link, "-i", "in.png", "-o", "out.png", status=2).stderr


def test_alpha_that_comes_later_gets_its_place():
    header = shdc("run", "-e", "float4(1, 1, 1, a)", "-pa=1 - shd_time", "--size=2x2", "--frames=:2", "-o", "out.apng")
    assert "alpha" not in header.stderr
    assert (
        b"444alpha"
        in shdc("run", "-e", "float4(1, 1, 1, a)", "-pa=1 - shd_time", "--size=2x2", "--frames=:2", "-o", "-").stdout
    )


def test_fade():
    save("white.png", np.full((1, 1), 255))
    got = firsts("fade:fade_in=0.5:fade_out=1:color=#ff0000", "-i", "white.png", "--rate=4", "--time=:2")
    assert_near(got, [[1, level, level, 1] for level in (0, 0.5, 1, 1, 1, 0.75, 0.5, 0.25)], 1e-6)


@needs_module
@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.flv", "in.nut", "in.y4m"])
def test_the_duration_is_that_of_the_whole_video(name):
    sound = ["-f", "lavfi", "-i", "sine=d=3"] if name != "in.y4m" else []
    ffmpeg("-f", "lavfi", "-i", "testsrc2=32x32:r=10:d=2", *sound, name)
    got = firsts("-e", "float3(shd_time, shd_frame, shd_duration)", "-i", name, "--time=0.45:0.8")
    assert_near(got[:, :3], [[n / 10, n, 2] for n in (5, 6, 7)], 0.002)


def test_a_pipe_has_no_duration():
    clip = b"YUV4MPEG2 W1 H1 F2:1 Cmono\n" + 4 * b"FRAME\n\xf0"
    assert "does not say its length" in shdc("run", "fade:fade_out=1", "-i", "-", "-o", "-", stdin=clip).stderr
    assert shdc("run", "fade:fade_out=1", "--time=:2", "-i", "-", "-o", "-", stdin=clip).stdout.endswith(b"\n\x78")


@needs_module
@pytest.mark.parametrize("start, end", [(0.3, 0.9), (1.5, 2.5), (2.9, 9)])
def test_time_goes_by_the_stamps(start, end):
    ffmpeg(
        "-f",
        "lavfi",
        "-i",
        "testsrc2=32x32:r=25:d=4",
        "-vf",
        r"select=lt(n\,25)+not(mod(n\,5))",
        "-fps_mode",
        "vfr",
        "-g",
        4,
        "in.mp4",
    )
    got = firsts("-e", "shd_time", "-i", "in.mp4", f"--time={start}:{end}")[:, 0]
    assert_near(got, [t for t in times("in.mp4") if start <= t < end], 1e-4)


@needs_module
def test_sound_ends_with_the_part():
    shdc("run", "identity", "-i", make("in.mp4", seconds=3), "--time=1:2", "-o", "out.mp4")
    assert_near([float(track["duration"]) for track in probe("out.mp4")], 1, 0.06)


@needs_module
def test_a_still_becomes_a_clip(picture):
    save("in.png", picture[:10, :36, :3])
    shdc("run", "identity", "-i", "in.png", "--time=:2", "-o", "out.mp4")
    assert len(times("out.mp4")) == 50
    shdc("run", "-e", "shd_frame / 255.0", "-i", "in.png", "--frames=7:8", "-o", "one.png")
    assert load("one.png")[0, 0, 0] == 7
    assert (
        "holds one picture" in shdc("run", "identity", "-i", "in.png", "--frames=:3", "-o", "out.png", status=2).stderr
    )


@pytest.mark.parametrize(
    "options", [["--time=3"], ["--time=2:1"], ["--time=0:01:30"], ["--time=nan:"], ["--time=:1", "--frames=:1"]]
)
def test_bad_times(picture, options):
    assert "--time" in shdc("run", "identity", "-i", "in.png", "-o", "out.png", *options, status=2).stderr
