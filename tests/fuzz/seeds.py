"""Writes a fuzzer's first inputs, and a dictionary of the words that our source quotes: seeds.py TARGET FOLDER FILE"""
import ast
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def texts(*patterns):
    return [path.read_text(errors="replace") for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def cases(pattern):
    """Without the bombs, whose offspring would take all the time."""
    parts = [case.partition("\n") for text in texts(pattern) for case in re.split("^=== ", text, flags=re.M)]
    return [text for title, _, text in parts if "bomb" not in title]


def shaders():
    yield from texts("shaders/*.fx", "samples/*.fx")
    yield from cases("tests/golden/diagnostics/*.hlsl")
    for case in cases("tests/language/*.hlsl"):
        declarations, _, body = case.rpartition("--\n")
        yield (
            "sampler s; static float z; static float4 sum;\n#define is(a, b) sum += all((a) == (b))\n#define near is\n"
            f"{declarations}float4 main(float2 uv : TEXCOORD0, float4 position : SV_Position) : COLOR {{\n"
            f"z = tex2D(s, uv).r;\n{body}return sum; }}"
        )
    for test in texts(*(f"tests/command/test_{name}.py" for name in "effects hosts merging mipmaps reshade".split())):
        strings = (node.value for node in ast.walk(ast.parse(test)) if isinstance(node, ast.Constant))
        yield from (text for text in strings if isinstance(text, str) and "return" in text)
    header = "#pragma once\n#if 1 + 2 > 2\n#define A 1\n#endif"
    yield '#include "a"\n#include "a"\nfloat4 main() : COLOR { return A; }\f' + header


def glsl():
    for case in cases("tests/glsl/*.glsl"):
        declarations, _, body = case.rpartition("--\n")
        start = "uniform sampler2D s; vec2 p = gl_FragCoord.xy; vec4 r;\n"
        yield f"{start}{declarations}void main() {{\n{body}gl_FragColor = r; }}"


def hosts():
    yield from cases("tests/fuzz/hosts.txt")


def videos():
    for colour, size in [("420jpeg", 6), ("422p10", 16), ("444alpha", 16), ("mono", 4)]:
        yield f"YUV4MPEG2 W2 H2 F30:1 It A1:1 C{colour} XCOLORRANGE=FULL\n" + 3 * ("FRAME\n" + "x" * size)


def cubes():
    corners = "".join(f"{n & 1} {n >> 1 & 1}.0 {n >> 2}e0\n" for n in range(8))
    yield 'TITLE "plain"\nLUT_3D_SIZE 2\n' + corners
    yield "# a curve\r\nLUT_1D_SIZE 3\r\nDOMAIN_MIN -1 0 0\r\nDOMAIN_MAX 1 2 3\r\n0 0 0\r\n.2 .3 .4\r\n1 1 2"
    yield "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 4\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 2\n0 0 0\n2 2 2\n" + corners


TARGETS = {
    "compiler": (
        shaders,
        ["compiler/syntax/*.cpp", "compiler/semantics/*.cpp", "runtime/hosts/*.cpp", "runtime/image/formats.cpp"],
    ),
    "glsl": (glsl, ["compiler/syntax/*.cpp", "compiler/glsl/*.cpp"]),
    "hosts": (hosts, ["runtime/hosts/*.cpp"]),
    "cube": (cubes, ["tools/media/cube.cpp"]),
    "parameters": (
        lambda: ["1.5f", "1, -2e3, +4", "true", "#00ff80c0", "hard", "4294967295", "saturate(shd_time / 2), shd_frame"],
        ["runtime/base/parameters.cpp"],
    ),
    "y4m": (videos, ["tools/media/y4m.cpp"]),
}

if __name__ == "__main__":
    seeds, sources = TARGETS[sys.argv[1]]
    for n, seed in enumerate(seeds()):
        Path(sys.argv[2], f"seed-{n}").write_text(seed)
    words = {word for text in texts(*sources) for word in re.findall(r'"[\w#<>=/+-]+"', text, re.A)}
    Path(sys.argv[3]).write_text("\n".join(sorted(words)))
