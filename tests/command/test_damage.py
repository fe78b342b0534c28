"""Damage is an error, and nothing else is."""
import os
from pathlib import Path

import pytest
from conftest import ffmpeg, needs_codecs, needs_module, noise, save
from peers import frames, identity, make, probe
from PIL import Image

pytestmark = [needs_codecs, needs_module]

NOISY = "testsrc2=96x64,noise=alls=30:allf=t"


def refused(name, data, target="out.mkv"):
    Path(name).write_bytes(data)
    before = os.listdir()
    said = identity(name, target, status=1)
    assert os.listdir() == before and name in said.splitlines()[-1]
    return said


def zeroed(name, at, count):
    data = Path(name).read_bytes()
    return data[:at] + bytes(count) + data[at + count :]


def flipped(name, at):
    data = Path(name).read_bytes()
    return data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]


@pytest.mark.parametrize("kind", ["hdr", "exr", "gif"])
def test_half_a_picture(kind):
    identity(save("in.png", noise(64, 64, 3)), "a." + kind)
    data = Path("a." + kind).read_bytes()
    assert "cut off" in refused("a." + kind, data[: len(data) // 2], "out.png")


@pytest.mark.parametrize("kind", ["gif", "mxf", "wmv", "mkv", "avi", "flv"])
def test_a_video_that_ends_between_two_frames(kind):
    make("in." + kind, "-ar", "48000" if kind == "mxf" else "44100", picture=NOISY)
    starts = [int(packet["pos"]) for packet in probe("in." + kind, "packets") if "pos" in packet]
    assert "cut off" in refused("in." + kind, Path("in." + kind).read_bytes()[: starts[len(starts) // 2] + 3])


@pytest.mark.parametrize("kind", ["mkv", "mp4", "ts", "avi"])
@pytest.mark.parametrize("frame", [20, 50, 70])
def test_a_hole_in_a_video(kind, frame):
    make("in." + kind, "-an", "-c:v", "libx264", "-g", "25", picture="testsrc2=96x64", seconds=4)
    at = int(probe("in." + kind, "packets")[frame]["pos"])
    refused("in." + kind, zeroed("in." + kind, at - 100, 512))


@pytest.mark.parametrize("kind, options", [("mkv", "-c:v ffv1 -level 3"), ("mov", "-c:v png"), ("apng", "-an")])
def test_a_frame_with_a_wrong_checksum(kind, options):
    make("in." + kind, *options.split(), "-an", picture=NOISY, seconds=0.4)
    packet = probe("in." + kind, "packets")[5]
    refused(
        "in." + kind,
        flipped(
            "in." + kind, len(Path("in." + kind).read_bytes()) // 2 if "pos" not in packet else int(packet["pos"]) + 900
        ),
    )


def test_a_png_with_a_wrong_checksum():
    save("in.png", noise(16, 16))
    assert "checksum" in refused("in.png", flipped("in.png", 100), "out.png")


@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
def test_joined_segments_are_whole(codec):
    make("whole.ts", "-c:v", codec, "-g", "10", picture=NOISY, seconds=2)
    ffmpeg("-i", "whole.ts", "-c", "copy", "-f", "segment", "-segment_time", "0.4", "part%d.ts")
    Path("in.ts").write_bytes(b"".join(part.read_bytes() for part in sorted(Path().glob("part*"))))
    assert "warning" not in identity("in.ts", "out.mp4") and len(frames("out.mp4")) == 50


def test_a_recording_that_starts_between_key_frames_is_whole():
    data = Path(make("whole.ts", "-c:v", "libx264", "-g", "10", picture=NOISY, seconds=2)).read_bytes()
    Path("in.ts").write_bytes(data[188 * (len(data) // 188 // 10) :])
    identity("in.ts", "out.mp4")
    assert len(frames("out.mp4")) == 40


@pytest.mark.parametrize(
    "name, options",
    [
        ("a.mkv", "-f matroska"),
        ("a.mp4", "-f mp4 -movflags frag_keyframe+empty_moov"),
        ("a.avi", "-f avi"),
        ("a.flv", "-f flv"),
        ("a.wmv", "-f asf"),
        ("a.mxf", "-f mxf -ar 48000"),
    ],
)
def test_a_file_that_was_written_to_a_pipe_is_whole(name, options):
    Path(name).write_bytes(ffmpeg("-i", make("in.mkv", picture=NOISY), *options.split(), "-"))
    identity(name, "out.mkv")
    assert len(frames("out.mkv")) == len(frames(name))


@pytest.mark.parametrize("kind", ["png", "jpg", "gif", "webp", "tif", "mp4", "mkv", "avi", "ts"])
def test_padding_after_the_end_is_no_damage(kind):
    identity(make("in.mkv"), "a." + kind, "--frames", "0:1" if kind in ("png", "jpg", "tif") else ":")
    Path("a." + kind).write_bytes(Path("a." + kind).read_bytes() + bytes(300))
    identity("a." + kind, "b." + kind)


@pytest.mark.parametrize("compression", ["tiff_lzw", "tiff_adobe_deflate"])
def test_a_hole_in_a_tiff(compression):
    Image.fromarray(noise(64, 64, 3, top=9).astype("u1")).save("in.tif", compression=compression)
    refused("in.tif", zeroed("in.tif", 1000, 512), "out.png")


def test_an_id3_tag_after_an_mp4_is_no_damage():
    Path("in.mp4").write_bytes(Path(make("a.mp4")).read_bytes() + b"TAGMyTitle".ljust(128, b"\0"))
    identity("in.mp4", "out.mkv")
    assert len(frames("out.mkv")) == len(frames("a.mp4"))


def test_dv_that_ends_within_a_frame():
    make("in.dv", "-pix_fmt", "yuv420p", "-ar", "48000", "-ac", "2", picture="testsrc2=720x576", seconds=0.2)
    identity("in.dv", "whole.mov")
    assert "cut off" in refused("in.dv", Path("in.dv").read_bytes()[:-50000])


def test_hevc_that_has_lost_a_frame():
    make("in.hevc", "-x265-params", "log-level=none:bframes=0", picture=NOISY)
    packet = probe("in.hevc", "packets")[10]
    assert "damaged" in refused("in.hevc", zeroed("in.hevc", int(packet["pos"]), int(packet["size"])))


def test_hevc_that_starts_between_key_frames_is_whole():
    make("whole.ts", "-c:v", "libx265", "-x265-params", "log-level=none:keyint=10:scenecut=0", picture=NOISY, seconds=2)
    start = int([packet for packet in probe("whole.ts", "packets") if packet["codec_type"] == "video"][3]["pos"])
    Path("in.ts").write_bytes(Path("whole.ts").read_bytes()[start:])
    identity("in.ts", "out.mkv", "--codec", "ffv1")
    assert len(frames("out.mkv")) == 40
    identity("whole.ts", "part.mkv", "--codec", "ffv1", "--frames", "23:")
    assert len(frames("part.mkv")) == 27


@pytest.mark.parametrize("kind", ["mp4", "mkv"])
def test_one_packet_of_sound_that_cannot_be_decoded(kind):
    data = Path(make("in." + kind, "-c:a", "aac")).read_bytes()
    track = ffmpeg("-i", "in." + kind, "-map", "0:a", "-c", "copy", "-f", "data", "-")
    sizes = [int(packet["size"]) for packet in probe("in." + kind, "packets") if packet["codec_type"] == "audio"]
    Path("in." + kind).write_bytes(data.replace(track[sum(sizes[:20]) : sum(sizes[:21])], b"\x55" * sizes[20]))
    assert "sound, which is damaged" in identity("in." + kind, "out.webm", status=1)
