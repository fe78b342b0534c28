"""Tests of shdc as users run it. SHDC names the program."""
import os
import shutil
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("SHDC", str(ROOT / "build/bin/shdc"))
BUILD = Path(PROGRAM).parents[1]
IS_ARM = (BUILD / "bin/shdc").read_bytes()[18] == 183  # ELF's number for AArch64
#: The back end that every processor of its kind has.
BASELINE = "neon" if IS_ARM else "sse2"


def shdc(*arguments, status=0, stdin=None):
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, input=stdin, timeout=120)
    done.stderr = done.stderr.decode(errors="replace")
    assert done.returncode == status, done.stderr
    return done


def load(path):
    return np.asarray(Image.open(path).convert("RGBA")).astype(int)


def save(path, pixels):
    Image.fromarray(pixels.astype(np.uint8)).save(path)
    return path


def png(header, data):
    chunks = [b"IHDR" + header, b"IDAT" + data, b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def write(path, text):
    Path(path).write_text(text)
    return path


def noise(*shape, top=256, seed=1):
    return np.random.default_rng(seed).integers(0, top, shape)


def apply(shader, *options):
    """The codes that a shader's text makes of in.png."""
    shdc("run", write("shader.fx", shader), "-i", "in.png", "-o", "out.png", *options)
    return load("out.png")


def floats(*arguments, width):
    """The rows that a run gives as floats, frame after frame."""
    output = shdc("run", *arguments, "--out-format", "rgbaf32", "-o", "-").stdout
    return np.frombuffer(output, np.float32).reshape(-1, width, 4)


def shifted(pixels, right, down):
    """What each pixel sees that far away, with clamping."""
    height, width = pixels.shape[:2]
    return pixels[np.clip(np.arange(height) + down, 0, height - 1)][:, np.clip(np.arange(width) + right, 0, width - 1)]


def assert_near(got, wanted, within=0.51):
    """By default, `got` is `wanted` rounded."""
    assert np.abs(np.asarray(got, float) - wanted).max() <= within


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def picture():
    """The codes of in.png, which is 37x11."""
    pixels = noise(11, 37, 4)
    save("in.png", pixels)
    return pixels


@pytest.fixture(scope="module")
def shd():
    sys.path.insert(0, str(BUILD / "lib/python3/dist-packages"))
    return __import__("shd")


@pytest.fixture(params=["interp", "neon"] if IS_ARM else ["interp", "sse2", "avx2", "avx512"])
def backend(request):
    flag = {"avx2": "avx2", "avx512": "avx512bw"}.get(request.param)
    if flag and flag not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor has no {flag}")
    return "--backend=" + request.param


@pytest.fixture(params=["interp", "auto", BASELINE, "opencl"])
def any_engine(request):
    if request.param == "opencl" and not subprocess.run([PROGRAM, "devices"], capture_output=True).stdout:
        pytest.skip("OpenCL has no device")
    return "--backend=" + request.param


def to_light(code):
    """IEC 61966-2-1's curve, from 0 to 1."""
    return np.where(code <= 0.04045, code / 12.92, ((np.maximum(code, 0) + 0.055) / 1.055) ** 2.4)


def to_srgb(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * np.maximum(light, 0) ** (1 / 2.4) - 0.055)


def ffmpeg(*arguments, stdin=None):
    """What FFmpeg writes to standard output."""
    if not shutil.which("ffmpeg"):
        pytest.skip("there is no ffmpeg to compare with")
    done = subprocess.run(
        ["ffmpeg", "-v", "error", "-y", *map(str, arguments)], capture_output=True, input=stdin or b""
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def ffmpeg_raw(data, layout, size, *options):
    """Headerless frames through FFmpeg."""
    return ffmpeg(
        "-f", "rawvideo", "-pix_fmt", layout, "-s", size, "-i", "-", *options, "-f", "rawvideo", "-", stdin=data
    )


def raw(data, layout, size, *arguments):
    """Headerless frames through shdc."""
    return shdc("run", *arguments, "-i", "-", "--in-format", layout, "--in-size", size, "-o", "-", stdin=data).stdout


def planar(*planes, depth=8):
    return b"".join(np.asarray(plane).astype("<u2" if depth > 8 else np.uint8).tobytes() for plane in planes)


def codes(data, depth=8):
    return np.frombuffer(data, "<u2" if depth > 8 else np.uint8).astype(int)


def output_of(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python(program, environment={}):
    """What a program prints that embeds the library, in a process of its own."""
    paths = os.pathsep.join([str(BUILD / "lib/python3/dist-packages"), str(Path(__file__).parent)])
    return output_of(
        sys.executable, "-B", "-c", program, env={**os.environ, "PYTHONPATH": paths, **environment}, timeout=120
    )


needs_module = pytest.mark.skipif(not (BUILD / "lib/shd/ffmpeg.so").exists(), reason="shdc was built without FFmpeg")
needs_codecs = pytest.mark.skipif(
    not (BUILD / "lib/shd/codecs.so").exists(), reason="shdc was built without libvips and the picture libraries"
)
needs_editor = pytest.mark.skipif(
    not (BUILD / "lib/shd/editor.so").exists(), reason="shdc was built without its editor"
)
loads_into_other_programs = pytest.mark.skipif(
    "SHDC_IS_SANITIZED" in os.environ, reason="a sanitized library loads only into sanitized programs"
)
