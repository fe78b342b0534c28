"""Shaders and pictures as people save them give what clean ones do, or a message that names the cause."""
import os
import shutil
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_near, floats, load, loads_into_other_programs, noise, png, python, shdc
from PIL import Image

HEADER = "#define HALF(x) \\\n    ((x) * 0.5)\n"
SHADER = """#include "dossier é/en tête.hlsli"
sampler s;
float gain < string label = "NOTE."; > = 1.5; /* NOTE */
float4 main(float2 uv : TEXCOORD) : COLOR {
    float4 c = tex2D(s, uv); // NOTE
    c = HALF(c);
    return c * gain;
}
"""

SAVED = {
    "clean": lambda text: text.encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "two files joined": lambda text: b"".join(part.encode("utf-8-sig") for part in ["// NOTE\n", text]),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "tabs": lambda text: text.replace("    ", "\t").replace(" = ", "\t=\t").replace("#define ", "#\tdefine\t").encode(),
    "spaces at the ends of lines": lambda text: text.replace("\n", " \n").encode(),
    "Latin-1": lambda text: text.encode().replace(b"NOTE", "déjà vu".encode("latin-1")),
    "CJK": lambda text: text.replace("NOTE", "明るさ 亮度 밝기").encode(),
    # The last byte of each is that of a backslash.
    "Shift JIS": lambda text: text.encode().replace(b"NOTE", "変更可能".encode("shift_jis")),
    "Big5": lambda text: text.encode().replace(b"NOTE", "成功".encode("big5")),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_shader_gives_the_same_picture(picture, way):
    os.makedirs("mes filtres/dossier é")
    Path("mes filtres/dossier é/en tête.hlsli").write_bytes(SAVED[way](HEADER))
    Path("mes filtres/été 1.fx").write_bytes(SAVED[way](SHADER))
    done = shdc("run", "mes filtres/été 1.fx", "-i", shutil.copy("in.png", "写真 1.png"), "-o", "ü 2.png")
    assert_near(load("ü 2.png"), picture * 0.75)
    assert done.stderr == ""


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    """An environment whose numbers have a decimal comma."""
    folder = tmp_path_factory.mktemp("locales")
    if not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("the sources of locales are not installed")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de_DE"], check=True)
    return {"LOCPATH": str(folder), "LC_ALL": "de_DE"}


def test_the_command_ignores_the_locale(picture, german, monkeypatch):
    for name, value in german.items():
        monkeypatch.setenv(name, value)
    Path("é.fx").write_text(HEADER + SHADER.partition("\n")[2])
    shdc("run", "é.fx", "-p", "gain=0.8", "-i", "in.png", "-o", "out.png")
    assert_near(load("out.png"), picture * 0.4)


@loads_into_other_programs
def test_the_library_ignores_the_locale_of_its_host(german):
    host = """import locale, shd
locale.setlocale(locale.LC_ALL, "")
print(locale.str(float(shd.Script("float f(float x) { return x * 2.5 + 1.25e-1; }")["f"](1))))"""
    assert python(host, german) == "2,625\n"


@pytest.mark.parametrize(
    "text, cause",
    [
        ("float\u00a0a;", "no-break space"),
        ("#define\u00a0A 1", "no-break space"),
        ("#define A(x,\u00a0y) 1", "no-break space"),
        ("#\u00a0define A 1", "no-break space"),
        ("#if A\u00a0> 1\n#endif", "no-break space"),
        ('#include\u00a0"a.h"', "no-break space"),
        ("sampler s :\u00a0register(s0);", "no-break space"),
        ("sampler s : register(\u00a0s0);", "no-break space"),
        ("sampler s = sampler_state { Filter =\u00a0Point; };", "no-break space"),
        (b"float\xa0a;", "no-break space"),
        ("\u3000float a;", "wide or invisible space"),
        ("float a;\u200b", "wide or invisible space"),
        ("float a\uff1b", "full-width"),
        ("float a = \u22121;", "typographic dash"),
        ("float a < string label = \u201cGain\u201d; >;", "typographic quote"),
        ("float a < string label = \u201eGain\u201c; >;", "typographic quote"),
        ('float a < string label = "Gain\u201d; >;', "typographic quote"),
        (b"float a < string label = \x93Gain\x94; >;", "typographic quote"),
        ("#include \u201ca.h\u201d", "typographic quote"),
        *[(SHADER.encode(encoding), "UTF-16") for encoding in ["utf-16", "utf-16-le", "utf-16-be"]],
        ("#version 330\n", "GLSL"),
        ("#extension GL_OES_standard_derivatives : enable\n", "GLSL"),
        ("precision mediump float;\nvarying vec2 uv;\nvoid main() { gl_FragColor = vec4(uv, 0, 1); }", "GLSL"),
        ("layout(location = 0) out vec4 c;\nvoid main() { c = vec4(1); }", "GLSL"),
        ("void mainImage(out vec4 colour, in vec2 at) { colour = vec4(1); }", "GLSL"),
    ],
)
def test_the_cause_is_named(text, cause):
    Path("a.fx").write_bytes(text if isinstance(text, bytes) else text.encode())
    assert cause in shdc("check", "a.fx", "--host", "native" if cause == "GLSL" else "auto", status=1).stderr


def test_glsl_is_not_blamed_for_a_name_that_the_shader_declares():
    Path("a.fx").write_text("typedef float3 vec3;\nvec3 a = ;")
    assert "GLSL" not in shdc("check", "a.fx", status=1).stderr


def smooth(width=24, height=16):
    y, x = np.mgrid[:height, :width]
    return Image.fromarray(np.dstack([60 + 4 * x, 200 - 5 * y, 90 + x + y, 255 - 9 * x]).astype(np.uint8))


@pytest.mark.parametrize(
    "name, mode, options, within",
    [
        ("a.png", "1", {}, 0),
        ("a.png", "L", {}, 0),
        ("a.png", "LA", {}, 0),
        ("a.png", "P", {}, 0),
        ("a.png", "RGB", {"transparency": (60, 200, 90)}, 0),
        ("a.bmp", "P", {}, 0),
        ("a.tga", "L", {"compression": "tga_rle"}, 0),
        ("a.jpg", "L", {}, 1),
        ("a.jpg", "RGB", {"progressive": True}, 3),
        ("a.jpg", "CMYK", {}, 2),
        ("a.JPG", "RGB", {}, 3),
        ("a.png", "RGB", {"format": "JPEG"}, 3),
        ("a.jpg", "RGBA", {"format": "PNG"}, 0),
        ("a", "RGBA", {"format": "PNG"}, 0),
    ],
)
@pytest.mark.parametrize("size", [(24, 16), (1, 1)])
def test_a_picture_loads_as_it_does_in_pillow(name, mode, options, within, size):
    image = smooth(*size)
    (image if "A" in mode or (name, mode) == ("a.png", "P") else image.convert("RGB")).convert(mode).save(
        name, **options
    )
    shdc("run", "identity", "-i", name, "-o", "out.PNG")
    assert_near(load("out.PNG"), load(name), within)


@pytest.mark.parametrize("channels, colour_type", [(1, 0), (2, 4), (3, 2), (4, 6)])
@pytest.mark.parametrize("interlaced", [0, 1])
def test_a_16_bit_png_keeps_its_low_bits(channels, colour_type, interlaced):
    codes = noise(11, 9, channels, top=65536)
    adam7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]
    passes = [codes[y::down, x::across] for y, x, down, across in adam7] if interlaced else [codes]
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for rows in passes for row in rows)
    header = struct.pack(">2I5B", 9, 11, 16, colour_type, 0, 0, interlaced)
    Path("deep.png").write_bytes(png(header, zlib.compress(rows)))
    picks = [[0, 0, 0], [0, 0, 0, 1], [0, 1, 2], [0, 1, 2, 3]][channels - 1]
    assert_near(floats("identity", "-i", "deep.png", width=9)[..., : len(picks)] * 65535, codes[..., picks], 0.01)
