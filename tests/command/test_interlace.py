"""Fields, and the frame after."""
import numpy as np
import pytest
from conftest import ROOT, assert_near, codes, ffmpeg, ffmpeg_raw, needs_module, noise, planar, raw, shdc, write
from peers import make, probe, times

PHOTO = f"movie={ROOT}/samples/balloons.png:loop=0,setpts=N/25/TB,scale=480:-2"
CLIPS = {
    "pan": PHOTO + ",crop=256:192:3*n:n",
    "turn": PHOTO + ",rotate=n/80,crop=256:192",
    "graphics": "testsrc2=256x192",
    "zoom": "mandelbrot=256x192",
}


@pytest.mark.parametrize("clip", CLIPS)
@pytest.mark.parametrize("scan", ["tff", "bff"])
def test_deinterlace_is_as_good_as_bwdif(clip, scan):
    truth = ffmpeg("-f", "lavfi", "-i", CLIPS[clip], "-frames", 24, "-pix_fmt", "yuv420p", "-f", "rawvideo", "-")
    fields = ffmpeg_raw(truth, "yuv420p", "256x192", "-vf", f"interlace={scan}:lowpass=0")
    theirs = ffmpeg_raw(fields, "yuv420p", "256x192", "-vf", f"bwdif=send_field:{scan}")
    ours = raw(fields, "yuv420p", "256x192", "deinterlace:rate=field", "--scan", scan)

    def psnr(frames):
        return 10 * np.log10(255**2 / np.mean((codes(frames) - codes(truth)) ** 2))

    assert psnr(ours) > psnr(theirs) - 0.5
    single = raw(fields, "yuv420p", "256x192", "deinterlace", "--scan", scan)
    assert np.array_equal(codes(single).reshape(12, -1), codes(ours).reshape(24, -1)[::2])


@pytest.mark.parametrize(
    "layout, size", [("yuv420p", 384), ("nv12", 384), ("uyvy422", 512), ("yuva444p", 1024), ("rgba", 1024)]
)
def test_what_stands_still_stays_whole(layout, size, any_engine):
    frame = planar(noise(size))
    assert raw(3 * frame, layout, "16x16", "deinterlace:rate=field", "--scan=tff", any_engine) == 6 * frame


FRAMES = """Texture2D now; Texture2D before < string previous = "input"; >; Texture2D after < string next = "input"; >;
    float4 Show(float2 xy : VPOS) : COLOR {
        return float4(before[xy].r, now[xy].r, after[xy].r, (shd_field + 10 * shd_scan) / 255.0); }
    technique { pass < bool per_field = true; > { PixelShader = compile ps_3_0 Show(); } }"""


@pytest.mark.parametrize("earlier, more", [((), 0), (("-e", "pixel + 7 / 255.0"), 7)])
def test_both_fields_see_the_same_frames(earlier, more, any_engine):
    clip = planar(np.repeat([1, 2, 3], 4))
    got = codes(raw(clip, "rgba", "1x1", *earlier, write("a.fx", FRAMES), "--scan=bff", any_engine)).reshape(6, 4)
    assert (got[:, :3] - more).tolist() == [[1, 1, 2]] * 2 + [[1, 2, 3]] * 2 + [[2, 3, 3]] * 2
    assert got[:, 3].tolist() == [20, 21] * 3


def test_later_links_go_by_fields():
    later = """Texture2D now; Texture2D before < string previous = "input"; >;
        float4 main() : COLOR { return float4(before[int2(0, 0)].a, shd_frame / 255.0, shd_time * 100 / 255, 1); }"""
    got = codes(raw(bytes(8), "rgba", "1x1", write("a.fx", FRAMES), write("b.fx", later))).reshape(4, 4)
    assert got[:, :3].tolist() == [[0, 0, 0], [0, 1, 2], [1, 2, 4], [0, 3, 6]]


def test_what_cannot_run_ahead_is_refused(picture):
    message = shdc("run", "denoise", "deinterlace", "-i", "in.png", "-o", "out.png", status=2).stderr
    assert "deinterlace reads the next frame, so it must come before denoise" in message


@needs_module
@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.y4m"])
def test_double_rate_keeps_time(name):
    make("in.mov", "-vf", "setfield=tff", "-flags", "+ildct")
    shdc("run", "deinterlace:rate=field", "-i", "in.mov", "-o", name)
    assert probe(name)[0]["field_order"] == "progressive"
    assert_near(np.array(times(name)) - times(name)[0], np.arange(60) * 1001 / 60000, 0.001)


@pytest.mark.parametrize("layout, columns", [("gray", 16), ("yuv420p", 24), ("rgb24", 48)])
@pytest.mark.parametrize("height", [12, 20, 72])
def test_resize_keeps_fields_apart(layout, columns, height):
    def striped(rows):
        if layout != "yuv420p":
            return planar(np.repeat([60, 200] * (rows // 2), columns))
        return planar(np.repeat([60, 200] * (rows // 2), 16), np.repeat([90, 160] * (rows // 2), 8))

    arguments = "resize", "--size", f"16x{height}", "--scan=tff", "-i", "-", "--in-size=16x32", "--in-format", layout
    done = shdc("run", *arguments, "-o", "-", stdin=striped(32))
    assert done.stdout == striped(height) and "interlaced" not in done.stderr


def test_resize_keeps_each_field_in_its_place():
    got = codes(
        raw(planar(np.arange(64) * 1000, depth=16), "gray16le", "1x64", "resize", "--size=1x96", "--scan=bff"), 16
    )
    assert_near(got[8:-8], (((np.arange(96) + 0.5) * 64 / 96 - 0.5) * 1000)[8:-8], 1)


@pytest.mark.parametrize(
    "part, first, end",
    [("--frames=2:3", 4, 6), ("--frames=0:2", 0, 4), ("--time=0.1:0.15", 6, 8), ("--frames=4:", 8, 10)],
)
def test_a_part_sees_its_neighbours(part, first, end):
    def run(*options):
        return codes(raw(planar(noise(5, 64)), "gray", "8x8", "deinterlace:rate=field", *options)).reshape(-1, 64)

    assert np.array_equal(run(part), run()[first:end])


def test_a_frame_alone_is_interpolated():
    assert set(raw(planar(np.repeat([60, 200] * 4, 8)), "gray", "8x8", "deinterlace")) == {60}


def test_a_link_that_mixes_fields_is_warned_of(picture):
    assert (
        "mixes its fields"
        in shdc("run", "crop:x=2", "identity", "--size=9x20", "--scan=tff", "-i", "in.png", "-o", "out.raw").stderr
    )


@needs_module
@pytest.mark.parametrize("part, timecode", [([], "01:00:00:40"), (["--time=0.4:0.8"], "01:00:01:10")])
def test_double_rate_keeps_the_timecode_and_adds_no_alpha(part, timecode):
    make("in.mov", "-vf", "setfield=tff", "-timecode", "01:00:00:20", picture="testsrc2=96x64")
    shdc("run", "grade", "deinterlace:rate=field", "-i", "in.mov", *part, "-o", "out.mov")
    assert (probe("out.mov")[0]["tags"]["timecode"], probe("out.mov")[0]["pix_fmt"]) == (timecode, "yuv420p")
