"""Y4M, headerless frames, sequences and pictures."""
import os
import pty
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, assert_near, codes, ffmpeg, floats, load, needs_module, noise, planar, save, shdc
from PIL import Image, ImageOps

FRAME = planar(noise(27))  # 5x3 in 4:2:0


def y4m(tags=b"W5 H3", frames=2, frame=FRAME):
    return b"YUV4MPEG2 " + tags + b"\n" + frames * (b"FRAME\n" + frame)


def piped(data, *arguments, status=0):
    return shdc("run", *(arguments or ["identity"]), "-i", "-", "-o", "-", stdin=data, status=status)


def test_y4m_keeps_its_tags():
    video = y4m(b"W5 H3 F30000:1001 Ib A10:11 C420paldv XCOLORRANGE=FULL")
    assert piped(video).stdout == video


def test_y4m_may_omit_tags_or_have_long_lines():
    video = b"YUV4MPEG2 H3 W5 F0:0 A0:0 I? X" + b"x" * 300 + b"\n" + 2 * (b"FRAME Xnote\n" + FRAME)
    assert piped(video).stdout == y4m(b"W5 H3 F25:1 Ip A1:1 C420jpeg XCOLORRANGE=LIMITED")


@pytest.mark.parametrize("layout", ["yuv420p", "yuv422p10le", "yuv444p16le", "yuva444p", "gray", "gray16le"])
def test_y4m_goes_to_and_from_ffmpeg(layout):
    video = ffmpeg(
        "-f", "lavfi", "-i", "testsrc2=64x32:d=0.2", "-pix_fmt", layout, "-strict", "-1", "-f", "yuv4mpegpipe", "-"
    )
    decode = ["-i", "-", "-f", "rawvideo", "-"]
    assert ffmpeg(*decode, stdin=piped(video).stdout) == ffmpeg(*decode, stdin=video)


def test_a_turn_inverts_the_pixel_aspect():
    assert piped(y4m(b"W5 H3 A10:11 It"), "transpose").stdout.startswith(b"YUV4MPEG2 W3 H5 F25:1 Ip A11:10")


def test_only_a_shader_that_makes_transparency_adds_alpha():
    assert b" C444alpha " in piped(y4m(), "colorkey", "-p", "color=#123456", "-p", "similarity=0.05").stdout
    assert b" C420jpeg " in piped(y4m(), "gaussian_blur").stdout
    assert "no place for alpha" in piped(y4m(), "colorkey", "--out-format", "yuv420p").stderr


def test_a_matrix_that_y4m_cannot_say_is_mentioned():
    assert "--out-matrix" in piped(y4m(), "identity", "--size", "1280x2").stderr


@pytest.mark.parametrize(
    "video, message",
    [
        (y4m()[:-7], "frame 1 of standard input has 20 bytes, but a 5x3 yuv420p frame has 27"),
        (y4m(b"W4 H3"), "frame 1 of standard input does not start with FRAME"),
        (y4m(b"W5 H3x"), '"H3x"'),
        (y4m(b"W5 H3 C411"), '"C411"'),
        (y4m(b"W5 H3 Im"), '"Im"'),
        (y4m(b"W5 H3 F25"), '"F25"'),
        (y4m(b"W5"), "5x0"),
        (y4m(b"W60000 H60000"), "32768"),
        (y4m(frames=0), "no frame"),
        (b"YUV4", "header"),
    ],
)
def test_damaged_y4m_is_named_and_leaves_the_output(video, message):
    Path("out.y4m").write_text("precious")
    assert message in shdc("run", "identity", "-i", "-", "-o", "out.y4m", stdin=video, status=1).stderr
    assert os.listdir() == ["out.y4m"] and Path("out.y4m").read_text() == "precious"


def test_a_wrong_size_is_named():
    Path("in.yuv").write_bytes(2 * FRAME)
    errors = shdc("run", "identity", "-i", "in.yuv", "--in-size", "6x4", "-o", "out.yuv", status=1).stderr
    assert "frame 1 of in.yuv has 18 bytes, but a 6x4 yuv420p frame has 36; check --in-size" in errors


@pytest.mark.parametrize("source", ["-", "in.y4m"])
def test_frames_gives_those_of_a_whole_run(source):
    video = y4m(b"W5 H3 F24:1", 9)
    Path("in.y4m").write_bytes(video)
    arguments = [
        "run",
        "-e",
        "pixel.rgb * shd_time + shd_frame / 20.0",
        "-i",
        source,
        "-o",
        "-",
        "--out-format",
        "rgb24",
    ]
    whole = shdc(*arguments, stdin=video).stdout
    parts = [shdc(*arguments, "--frames", span, stdin=video).stdout for span in (":2", "2:7", "7:")]
    assert b"".join(parts) == whole and len(parts[1]) == 5 * 45 and whole[:45] != whole[45:90]
    assert "ends before frame 9" in shdc(*arguments, "--frames", "9:12", stdin=video, status=1).stderr


def test_time_comes_from_the_frame_number_even_after_days():
    got = floats(
        "-e",
        "float4(shd_frame, shd_time, 0, 1)",
        "--size",
        "1x1",
        "--rate",
        "30000/1001",
        "--frames",
        "9000000:9000002",
        width=1,
    )
    assert got[:, 0, :2].tolist() == [[9000000, 300300], [9000001, np.float32(9000001 * 1001 / 30000)]]


def test_numbered_pictures():
    frames = noise(3, 4, 6, 4)
    for n, frame in enumerate(frames):
        save(f"in {n + 9:03}.png", frame)
    shdc("run", "-e", "pixel.bgra", "-i", "in %03d.png", "--frames", "1:", "-o", "out%d.tga")
    assert not os.path.exists("out9.tga")
    assert (np.array([load("out10.tga"), load("out11.tga")]) == frames[1:, ..., [2, 1, 0, 3]]).all()
    assert "--frames 0:1" in shdc("run", "identity", "-i", "in %03d.png", "-o", "one.png", status=2).stderr
    os.remove("in 010.png")
    assert "in 010.png is missing" in shdc("run", "identity", "-i", "in %03d.png", "-o", "out.y4m", status=1).stderr


def test_a_video_texture_keeps_time_and_holds_its_last_frame():
    Path("top.y4m").write_bytes(b"YUV4MPEG2 W1 H1 F25:2 Cmono\n" + b"FRAME\n\x10FRAME\n\x20")
    got = shdc(
        "run",
        "overlay",
        "-t",
        "top=top.y4m",
        "-i",
        "-",
        "--in-format",
        "gray",
        "--in-size",
        "1x1",
        "-o",
        "-",
        stdin=bytes(5),
    ).stdout
    assert list(got) == [16, 16, 32, 32, 32]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_jpegs_are_turned_upright(orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    Image.fromarray(noise(8, 24).astype(np.uint8)).save("in.jpg", exif=exif, quality=100)
    shdc("run", "identity", "-i", "in.jpg", "-o", "out.png")
    assert_near(load("out.png")[..., 0], np.asarray(ImageOps.exif_transpose(Image.open("in.jpg"))), 1)


def test_a_picture_keeps_its_channels_unless_it_needs_more():
    for code, mode in [("pixel", "L"), ("pixel.g = 0", "RGB"), ("pixel.a = 0.5", "LA"), ("pixel.ga = 0.5", "RGBA")]:
        shdc("run", "-e", code, "-i", save("in.png", noise(4, 4)), "-o", "out.png")
        assert Image.open("out.png").mode == mode


@needs_module
@pytest.mark.parametrize(
    "extension, layout",
    [("png", "rgba64le"), ("tiff", "rgba64le"), ("webp", "rgba"), ("ppm", "rgb48le"), ("tif", "rgbaf32")],
)
def test_deep_pictures_are_lossless(extension, layout):
    values = noise(5, 9, 3 if layout == "rgb48le" else 4, top=255 if layout == "rgba" else 65535) + 1
    data = (
        (values / 99 - 9).astype(np.float32).tobytes()
        if "f32" in layout
        else planar(values, depth=8 + 8 * ("le" in layout))
    )
    shdc("run", "identity", "-i", "-", "--in-format", layout, "--in-size", "9x5", "-o", "a." + extension, stdin=data)
    assert shdc("run", "identity", "-i", "a." + extension, "--out-format", layout, "-o", "-").stdout == data
    if "le" in layout:
        assert (
            codes(ffmpeg("-i", "a." + extension, "-pix_fmt", layout, "-f", "rawvideo", "-"), 16) == values.ravel()
        ).all()


def test_ffmpeg_is_loaded_only_for_files_that_need_it(picture):
    done = subprocess.run(
        [PROGRAM, "run", "identity", "-i", "in.png", "-o", "out.y4m"],
        capture_output=True,
        env={**os.environ, "LD_DEBUG": "files"},
    )
    assert done.returncode == 0 and b"libtbb" in done.stderr and b"libav" not in done.stderr


def generate(frames, *options, **streams):
    return subprocess.Popen(
        [PROGRAM, "run", "-e", "uv.x", "--size", "640x360", "--frames", f"0:{frames}", *options], **streams
    )


def test_a_closed_pipe_is_an_error():
    running = generate(999, "-o", "-", stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    running.stdout.close()
    assert running.wait() == 1 and b"Broken pipe" in running.stderr.read()


def test_a_terminal_shows_progress():
    ours, theirs = pty.openpty()
    running = generate(10**9, "-o", "/dev/null", stderr=theirs)
    line = os.read(ours, 200)
    running.kill()
    assert b" of 1000000000, " in line and b" a second, " in line and b" left" in line


@pytest.mark.skipif("SHDC_IS_SANITIZED" in os.environ, reason="the sanitizer holds on to freed memory")
def test_ten_times_the_frames_take_no_more_memory():
    def peak(frames):
        source = generate(frames, "-o", "-", stdout=subprocess.PIPE)
        # A child of this process would count our memory as its own.
        subprocess.run(
            [
                "/usr/bin/time",
                "-f",
                "%M",
                "-o",
                "peak",
                PROGRAM,
                "run",
                "histeq",
                "sharpen",
                "-i",
                "-",
                "-o",
                "/dev/null",
            ],
            stdin=source.stdout,
            check=True,
        )
        return int(Path("peak").read_text())

    assert peak(600) <= peak(60) + 1024  # KiB; a frame is 340


def test_without_the_module_only_its_files_are_refused(picture):
    alone = shutil.copy(PROGRAM, Path.cwd())
    assert subprocess.run([alone, "run", "identity", "-i", "in.png", "-o", "out.y4m"]).returncode == 0
    done = subprocess.run([alone, "run", "identity", "-i", "in.png", "-o", "out.mp4"], capture_output=True)
    assert done.returncode == 1 and b"needs FFmpeg's libraries" in done.stderr
