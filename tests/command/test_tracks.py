"""What a container holds beside the video: sound, subtitles, chapters, attachments and tags."""
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_near, ffmpeg, needs_module, noise, save, write
from peers import frames, identity, make, probe, set_tags, sound, tags, times

pytestmark = needs_module

FLASH = "color=black:96x64,geq=lum='16+219*between(T,{0}-0.01,{0}+0.2)':cb=128:cr=128"
BEEP = "aevalsrc='between(t,{0},{0}+0.2)*sin(t*3000)/2':s=48000"


def lag(name):
    """From the flash to the beep, in seconds."""
    light = np.frombuffer(
        ffmpeg("-i", name, "-fps_mode", "passthrough", *"-s 2x2 -pix_fmt gray -f rawvideo -".split()), np.uint8
    )
    shown = times(name)[np.argmax(light > 128) // 4]
    played = np.frombuffer(
        ffmpeg(
            "-copyts",
            "-i",
            name,
            *"-af aresample=48000:async=1:min_hard_comp=0.01:first_pts=0 -ac 1 -f s16le -".split(),
        ),
        np.int16,
    )
    return np.argmax(played > 4000) / 48000 - shown


def test_mxf_lasts_as_long_as_the_video():
    make("in.mkv", "-c:a", "flac", picture="testsrc2=96x64", sound="sine=d=1", seconds=2)
    identity("in.mkv", "out.mxf")
    assert len(frames("out.mxf")) == 50
    heard = np.abs(sound("out.mxf"))
    assert heard[40000:44000].max() > 3000 and heard[45000:].max() == 0 and len(heard) >= 88000


@pytest.mark.parametrize("codec", ["pcm_s16le", "ac3"])
@pytest.mark.parametrize("target", ["avi", "mxf", "mp4", "mov", "ts", "webm", "mpg", "wmv", "ogv"])
@pytest.mark.parametrize("late", ["sound", "video"])
def test_a_track_that_starts_late_still_does(late, target, codec):
    picture = FLASH.format(1.4) + (",trim=0.6" if late == "video" else "")
    beep = BEEP.format(1.4) + (",atrim=1" if late == "sound" else "")
    ffmpeg(
        "-copyts",
        *["-f", "lavfi", "-t", "2", "-i", picture],
        *["-f", "lavfi", "-t", "2", "-i", beep],
        "-c:a",
        codec,
        "in.mkv",
    )
    assert abs(lag("in.mkv")) < 0.01 and float(probe("in.mkv")[late == "sound"]["start_time"]) > 0.5
    identity("in.mkv", "out." + target)
    assert abs(lag("out." + target)) < 0.045


@pytest.mark.parametrize("target", ["mp4", "mkv", "ts", "webm", "avi"])
def test_sound_that_an_edit_list_hides_stays_hidden(target):
    hidden_then_heard = "aevalsrc='(lt(t,0.9)+between(t,1.4,1.6))*sin(t*3000)/2':s=48000"
    make("whole.mp4", picture=FLASH.format(1.4), sound=hidden_then_heard, seconds=2)
    ffmpeg("-ss", "1", "-i", "whole.mp4", "-c", "copy", "in.mp4")
    identity("in.mp4", "out." + target)
    assert len(frames("out." + target)) == 25 and len(sound("out." + target)) < 47000
    assert abs(lag("out." + target)) < 0.03


@pytest.mark.parametrize("target", ["mp4", "mkv", "webm", "avi"])
def test_a_part_has_its_own_sound(target):
    identity(
        make("in.mp4", picture=FLASH.format(1.4), sound=BEEP.format(1.4), seconds=3),
        "out." + target,
        "--frames",
        "26:51",
    )
    assert abs(lag("out." + target)) < 0.03 and abs(len(sound("out." + target)) - 44100) < 2500


def tones(*pitches, layout):
    return "aevalsrc='" + "|".join(f"sin(2*PI*{pitch}*t)/4" for pitch in pitches) + f"':c={layout}:s=48000"


def pitches(name, start, stop):
    """That of each channel, or 0 for silence."""
    count = probe(name)[1]["channels"]
    samples = sound(name).reshape(-1, count)[int(start * 44100) : int(stop * 44100)]
    spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples))[:, None], axis=0)) / len(samples)
    return [sorted({round(n / (stop - start), -2) for n in np.flatnonzero(each > 500)}) for each in spectrum.T]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_sound_that_changes_its_layout_keeps_every_channel(order):
    make("0.ac3", "-vn", sound=tones(400, 600, 800, 100, 1200, 1400, layout="5.1(side)"))
    make("1.ac3", "-vn", sound=tones(400, 600, layout="stereo"))
    Path("both.ac3").write_bytes(b"".join(Path(f"{n}.ac3").read_bytes() for n in order))
    ffmpeg("-f", "lavfi", "-i", "testsrc2=32x32:d=2", "-i", "both.ac3", "-c:a", "copy", "in.mkv")
    identity("in.mkv", "out.webm")
    heard = [pitches("out.webm", start, start + 0.5) for start in (0.3, 1.3)]
    assert heard[order[0]] == [[400], [600], [800], [100], [1200], [1400]]
    assert heard[order[1]] == [[400], [600], [], [], [], []]


@pytest.mark.parametrize("target", ["mp4", "webm", "ts", "mov", "avi"])
def test_four_channels_stay_four(target):
    make("in.mkv", "-c:a", "flac", sound=tones(400, 600, 1200, 1400, layout="quad"))
    assert "warning" not in identity("in.mkv", "out." + target)
    assert [each for each in pitches("out." + target, 0.2, 0.7) if each] == [[400], [600], [1200], [1400]]


@pytest.mark.parametrize("target", ["mkv", "mp4", "webm"])
@pytest.mark.parametrize("kind", ["vob", "ts", "mpg"])
def test_files_that_were_joined_end_to_end(kind, target):
    make("a." + kind, "-c:a", "ac3" if kind == "vob" else "mp2", picture=FLASH.format(0.4), sound=BEEP.format(0.4))
    Path("in." + kind).write_bytes(3 * Path("a." + kind).read_bytes())
    identity("in." + kind, "out." + target)
    assert_near(np.diff(times("out." + target)), np.full(74, 0.04), 0.0011)
    ffmpeg("-i", "out." + target, "-ss", "2", "-c:a", "pcm_s16le", "last.mkv")
    assert abs(lag("last.mkv")) < 0.04


def rich(name):
    write("text.srt", "1\n00:00:00,200 --> 00:00:00,600\nHello ✓\n\n2\n00:00:01,200 --> 00:00:01,800\nGoodbye\n")
    chapters = "".join(f"[CHAPTER]\nTIMEBASE=1/10\nSTART={n * 8}\nEND={n * 8 + 8}\ntitle=Part {n}\n" for n in range(3))
    write("tags.txt", ";FFMETADATA1\ntitle=A film\nlocation=+48.8+002.3/\n" + chapters)
    make("plain.mkv", "-c:a", "aac", picture="testsrc2=96x64", seconds=2.4)
    save("cover.png", noise(8, 8, 3))
    write("font.ttf", "glyphs")
    extras = "-attach font.ttf -metadata:s:3 mimetype=font/ttf -attach cover.png -metadata:s:4 mimetype=image/png"
    if name.endswith("mp4"):
        extras = "-i cover.png -map 3 -disposition:3 attached_pic -c:s mov_text"
    inputs = "-i plain.mkv -i text.srt -i tags.txt".split()
    options = "-map 0 -map 1 -map_metadata 2 -c:v copy -c:a copy -metadata:s:a language=fra".split()
    ffmpeg(
        *inputs,
        *extras.split()[: 2 * name.endswith("mp4")],
        *options,
        *extras.split()[2 * name.endswith("mp4") :],
        name,
    )
    return name


def chapters(name):
    return [(round(float(each["start_time"]), 1), each["tags"]["title"]) for each in probe(name, "chapters")]


def kinds(name):
    return sorted(
        stream["codec_type"] + "*" * stream["disposition"]["attached_pic"]
        for stream in probe(name)
        if stream["codec_type"] != "data"
    )


def subtitles(name):
    return ffmpeg("-i", name, "-f", "srt", "-").decode()


@pytest.mark.parametrize("source, target", [("mkv", "mkv"), ("mp4", "mp4"), ("mp4", "mkv")])
def test_chapters_attachments_subtitles_and_tags_are_kept(source, target):
    assert "warning" not in identity(rich("in." + source), "out." + target)
    assert chapters("out." + target) == [(0, "Part 0"), (0.8, "Part 1"), (1.6, "Part 2")]
    assert kinds("out." + target) == kinds("in." + source) and "Hello ✓" in subtitles("out." + target)
    assert probe("out." + target, "format")["tags"]["title"] == "A film"
    assert probe("out." + target)[1]["tags"]["language"] == "fra"
    assert Path("cover.png").read_bytes() in Path("out." + target).read_bytes()


@pytest.mark.parametrize("kind", ["mkv", "mp4"])
def test_a_part_has_its_own_chapters_and_subtitles(kind):
    assert "warning" not in identity(rich("in." + kind), "out." + kind, "--frames", "25:50")
    assert chapters("out." + kind) == [(0, "Part 1"), (0.6, "Part 2")] and kinds("out." + kind) == kinds("in." + kind)
    assert "Goodbye" in subtitles("out." + kind) and "Hello" not in subtitles("out." + kind)


def test_a_part_has_its_own_timecode():
    identity(
        make("in.mov", "-timecode", "01:00:00:00", picture="testsrc2=96x64", seconds=2), "out.mov", "--frames", "30:"
    )
    assert probe("out.mov")[0]["tags"]["timecode"] == "01:00:01:05"


@pytest.mark.parametrize(
    "target, lost",
    [
        ("mp4", ["font.ttf"]),
        ("webm", ["font.ttf", "cover"]),
        ("avi", ["font.ttf", "cover", "subtitles", "chapters", "location"]),
        ("y4m", ["font.ttf", "cover", "subtitles", "chapters", "sound", "title"]),
    ],
)
def test_what_a_container_cannot_hold_is_named(target, lost):
    warnings = "".join(line for line in identity(rich("in.mkv"), "out." + target).splitlines() if "warning" in line)
    assert [name for name in lost if name.lower() in warnings.lower()] == lost
    assert ("sound" in warnings) == ("sound" in lost)


def test_strip_keeps_the_tracks_and_their_fonts():
    assert "warning" not in identity(rich("in.mkv"), "out.mkv", "--strip")
    assert kinds("out.mkv") == ["attachment", "audio", "subtitle", "video"]
    assert b"+48.8" not in Path("out.mkv").read_bytes() and b"A film" not in Path("out.mkv").read_bytes()


def test_another_video_is_copied():
    make("a.mkv", "-map", "0", "-map", "0")
    second = ["-map", "0:1", "-f", "rawvideo", "-"]
    before = ffmpeg("-i", "a.mkv", *second)
    assert "another video" in identity("a.mkv", "a.mkv") and ffmpeg("-i", "a.mkv", *second) == before


def test_tracks_are_not_lost_in_place():
    before = Path(rich("a.mkv")).rename("a.avi").read_bytes()
    assert "subtitles" in identity("a.avi", "a.avi", status=2) and Path("a.avi").read_bytes() == before
    Path("link.avi").symlink_to("a.avi")
    assert "subtitles" in identity("a.avi", "link.avi", status=2)


@pytest.mark.parametrize("target", ["avi", "mxf", "mpg"])
def test_a_rate_that_rises_keeps_time_with_the_sound(target):
    picture = FLASH.format(5.4).replace("96x64", "96x64:r=50") + ",select='gte(t,5)+not(mod(n,5))'"
    make("in.mkv", "-fps_mode", "vfr", "-c:a", "flac", picture=picture, sound=BEEP.format(5.4), seconds=6)
    assert "warning" not in identity("in.mkv", "out." + target)
    assert abs(lag("out." + target)) < 0.03 and len(frames("out." + target)) == 300


@pytest.mark.parametrize("rate", [7, 15])
@pytest.mark.parametrize("target", ["mpg", "vob", "mxf"])
def test_a_rate_that_the_file_lacks_keeps_time(target, rate):
    picture = FLASH.format(1).replace("96x64", f"96x64:r={rate}")
    identity(make("in.mkv", "-c:a", "flac", picture=picture, sound=BEEP.format(1), seconds=2), "out." + target)
    shown = len(frames("out." + target)) / Fraction(probe("out." + target)[0]["avg_frame_rate"])
    assert abs(lag("out." + target)) < 0.03 and abs(shown - 2) < 0.03


def test_frames_beyond_the_highest_rate_are_named():
    assert "frames beyond 60" in identity(make("in.mkv", picture="testsrc2=96x64:r=120"), "out.mpg")
    assert abs(len(frames("out.mpg")) - 60) <= 3


@pytest.mark.parametrize("options", [["-an"], ["-af", "asetpts='PTS+gte(T,1)*15/TB'"]])
def test_a_long_pause_in_a_broadcast_is_kept(options):
    picture = "testsrc2=96x64:d=2,setpts='PTS+gte(T,1)*15/TB'"
    make("in.ts", *"-c:v libx264 -bf 0 -fps_mode vfr".split(), *options, picture=picture, sound="sine=d=2", seconds=20)
    identity("in.ts", "out.mkv")
    assert_near(np.diff(times("out.mkv")), [0.04] * 24 + [15.04] + [0.04] * 24, 0.002)


def test_a_leap_between_joined_segments_is_closed():
    for name, start in [("a.ts", 0), ("b.ts", 100)]:
        make(name, "-output_ts_offset", start, picture=FLASH.format(0.4), sound=BEEP.format(0.4))
    Path("in.ts").write_bytes(Path("a.ts").read_bytes() + Path("b.ts").read_bytes())
    assert "gap is closed" in identity("in.ts", "out.mkv")
    assert_near(np.diff(times("out.mkv")), 0.04, 0.002)
    assert times("out.mkv", "audio")[-1] < 2.1


@pytest.mark.parametrize("count", [9, 10])
@pytest.mark.parametrize("target", ["mxf", "mp4", "webm"])
def test_many_channels_without_names(target, count):
    samples = noise(48000, count, top=8000).astype("<i2").tobytes()
    inputs = f"-f lavfi -i testsrc2=96x64:d=1 -f s16le -ar 48000 -ac {count} -i -"
    ffmpeg(*inputs.split(), "-c:a", "copy", "in.mkv", stdin=samples)
    assert (f"{count} channels, which are mixed" in identity("in.mkv", "out." + target)) == (target != "mxf")
    assert target != "mxf" or ffmpeg("-i", "out.mxf", "-f", "s16le", "-")[: len(samples)] == samples


@pytest.mark.parametrize("codec", ["libopus", "flac"])
def test_opus_keeps_its_place_through_many_passes(codec):
    before = lag(make("0.mkv", "-c:a", codec, picture=FLASH.format(0.4), sound=BEEP.format(0.4)))
    for source in ["0.mkv", "a.webm", "a.webm"]:
        identity(source, "a.webm")
    assert abs(lag("a.webm") - before) < 0.002


def test_flv_takes_one_track_of_sound_as_it_is():
    make("in.mkv", *"-map 0 -map 1 -map 1 -c:a mp3 -ar 48000".split())
    assert "cannot hold the mp3 sound in track 2" in identity("in.mkv", "out.flv") and kinds("out.flv") == [
        "audio",
        "video",
    ]
    copied = ["-map", "0:a:0", "-c", "copy", "-f", "data", "-"]
    assert ffmpeg("-i", "out.flv", *copied) == ffmpeg("-i", "in.mkv", *copied)
    assert "becomes 44100 Hz" in identity(make("low.mkv", "-c:a", "mp3", "-ar", "32000"), "out.flv")


def test_dv_gets_two_channels():
    identity(make("in.mkv", picture="testsrc2=720x576", sound=tones(400, layout="mono")), "out.dv")
    assert pitches("out.dv", 0.2, 0.7) == [[400], [400]]


def test_3gp_gets_aac():
    identity(make("in.mov", "-c:a", "pcm_s16le", sound=tones(400, 600, layout="stereo")), "out.3gp")
    assert pitches("out.3gp", 0.2, 0.7) == [[400], [600]]


@pytest.mark.parametrize("source, target", [("mp4", "mp4"), ("mov", "mov"), ("mov", "mp4"), ("mp4", "mov")])
def test_xmp_and_windows_tags_are_kept_or_named(source, target):
    name = set_tags(make("in." + source), "-XMP:Rating=4", "-Microsoft:Category=Holiday")
    assert "warning" not in identity(name, "out." + target)
    assert tags("out." + target)["XMP:Rating"] == 4 and tags("out." + target)["QuickTime:Category"] == "Holiday"
    assert "the XMP data and the Windows tags" in identity(name, "out.mkv")
    assert "warning" not in identity(name, "bare.mp4", "--strip")
    assert not {"XMP:Rating", "QuickTime:Category"} & set(tags("bare.mp4"))


def test_any_tag_is_kept_beside_a_cover():
    set_tags(rich("a.mp4"), "-ItemList:Director=Varda", "-Keys:Description=Gleaners")
    assert "warning" not in identity("a.mp4", "a.mp4") and "video*" in kinds("a.mp4")
    found = tags("a.mp4")
    assert [found["QuickTime:" + key] for key in ("Title", "Director", "Description")] == [
        "A film",
        "Varda",
        "Gleaners",
    ]


@pytest.mark.parametrize("kind", ["mp4", "mov"])
def test_the_names_of_tracks_are_kept(kind):
    name = make("a." + kind, "-metadata:s:a", "title=Commentary")
    assert "warning" not in identity(name, name) + identity(name, "out.mkv")
    assert "Commentary" in tags(name).values() and probe("out.mkv")[1]["tags"]["title"] == "Commentary"
