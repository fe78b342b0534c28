"""Files as other programs make them, and what those programs find in ours."""
import json
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from conftest import ffmpeg, output_of, shdc
from PIL import Image, ImageSequence


def identity(source, target, *options, status=0):
    """What shdc says."""
    return shdc("run", "identity", "-i", source, "-o", target, *options, status=status).stderr


HDR10 = "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc"


def tool(name, *arguments):
    if not shutil.which(name):
        pytest.skip(f"there is no {name} to compare with")
    return output_of(name, *arguments)


def make(name, *options, picture="testsrc2=96x64:r=30000/1001", sound="sine=r=44100", seconds=1):
    ffmpeg("-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", sound, "-t", seconds, *options, name)
    return name


def restated(name, *options):
    """With other words in the container. Newer FFmpeg heeds these options only while it copies."""
    ffmpeg("-i", name, "-c", "copy", *options, "restated-" + name)
    shutil.move("restated-" + name, name)
    return name


def probe(name, what="streams"):
    return json.loads(tool("ffprobe", "-v", "error", f"-show_{what}", "-of", "json", name))[what]


def frames(name, kind="video"):
    return [frame for frame in probe(name, "frames") if frame["media_type"] == kind]


def times(name, kind="video"):
    return [
        float(frame.get("pts_time", frame.get("best_effort_timestamp_time", "nan"))) for frame in frames(name, kind)
    ]


def pixels(name, *options):
    return ffmpeg("-i", name, "-fps_mode", "passthrough", *options, "-f", "rawvideo", "-")


def sound(name, *options):
    return np.frombuffer(ffmpeg("-i", name, *options, "-ar", "44100", "-f", "s16le", "-"), np.int16).astype(float)


def tags(name):
    return json.loads(tool("exiftool", "-json", "-n", "-G0", name))[0]


def set_tags(name, *assignments):
    tool("exiftool", "-overwrite_original", "-n", *assignments, name)
    return name


def profile(name):
    return subprocess.check_output(["exiftool", "-b", "-ICC_Profile", name])


def pages(name):
    """The codes of each frame as RGBA, and its milliseconds."""
    found = [
        (np.array(page.convert("RGBA")), page.info.get("duration")) for page in ImageSequence.Iterator(Image.open(name))
    ]
    return [page.astype(int) for page, _ in found], [duration for _, duration in found]


def save_pages(name, pictures, **options):
    first, *rest = [Image.fromarray(picture.astype(np.uint8)) for picture in pictures]
    first.save(name, save_all=True, append_images=rest, **options)
    return name


def png_chunks(name):
    data, chunks = Path(name).read_bytes()[8:], {}
    while data:
        size = int.from_bytes(data[:4], "big")
        assert zlib.crc32(data[4 : 8 + size]) == int.from_bytes(data[8 + size : 12 + size], "big")
        chunks[data[4:8].decode()], data = data[8 : 8 + size], data[12 + size :]
    return chunks


def write_exr(name, channels, window=None):
    """Uncompressed floats, as "The OpenEXR File Layout" has them. `window` is the part of the picture that is shown."""
    height, width = next(iter(channels.values())).shape
    whole = (0, 0, width - 1, height - 1)
    names = sorted(channels)
    attributes = [
        ("channels", "chlist", b"".join(n.encode() + struct.pack("<x4i", 2, 0, 1, 1) for n in names) + b"\0"),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", struct.pack("<4i", *whole)),
        ("displayWindow", "box2i", struct.pack("<4i", *(window or whole))),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
        ("owner", "string", b"A studio"),
    ]
    head = b"v/1\x01\x02\0\0\0"
    head += b"".join(
        f"{key}\0{kind}\0".encode() + struct.pack("<i", len(data)) + data for key, kind, data in attributes
    )
    size = 4 * width * len(names)
    rows = [
        struct.pack("<2i", y, size) + b"".join(channels[n][y].astype("<f4").tobytes() for n in names)
        for y in range(height)
    ]
    offsets = [len(head) + 1 + 8 * height + y * (8 + size) for y in range(height)]
    Path(name).write_bytes(head + b"\0" + struct.pack(f"<{height}Q", *offsets) + b"".join(rows))
    return name
