"""Every limit gives its error, and long flat input compiles, within 2 GiB of memory and 512 KiB of stack."""
import os
import resource
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, png, write

MAIN = "float4 main(float2 uv : TEXCOORD) : COLOR {{ float x = uv.x; {}; return x; }}\n"
EMPTY = MAIN.format("")


def confine():
    if "SHDC_IS_SANITIZED" in os.environ:  # which needs far more of both
        return
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_STACK, (512 << 10, 512 << 10))


def confined(*arguments, stdin=b""):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, input=stdin, timeout=300, preexec_fn=confine)


def draw(shader, *options):
    """Its one pixel has x = 0.5."""
    one_float = ["-i", "-", "--in-size", "1x1", "--in-format", "rgbaf32", "-o", "-"]
    return confined("run", write("shader.fx", shader), *one_float, *options, stdin=np.ones(4, np.float32).tobytes())


def each(count, pattern, first=0):
    """The pattern for each number, in which @ is the number and $ the one before."""
    return "".join(pattern.replace("@", str(n)).replace("$", str(n - 1)) for n in range(first, count))


def nested(count, opening, inner, closing):
    return opening * count + inner + closing * count


def doubling(first, step, levels=40):
    return first + each(levels + 1, step, 1)


def calls(count, body="return f$(x) + 1;"):
    return doubling("float f0(float x) { return x; }\n", f"float f@(float x) {{ {body} }}\n", count) + MAIN.format(
        f"x = f{count}(x)"
    )


def passes(count, texture, body="return 1;"):
    return (
        each(count, f"texture t@ < {texture} >;\n")
        + f"float4 P(float2 uv : TEXCOORD) : COLOR {{ {body} }} technique {{"
        + each(count, 'pass < string target = "t@"; > { PixelShader = compile ps_3_0 P(); }\n')
        + "pass { PixelShader = compile ps_3_0 P(); } }"
    )


NESTING, DEPTH, STEPS, SOURCE = "limit of 256", "limit of 8192", "limit of 16000000 steps", "limit of 8 MiB"
INSTRUCTIONS, COMPONENTS, ITERATIONS = "limit of 1000000", "limit of 65536", "limit of 1000000 iterations"
EVERY_OPERATOR = "x || x && 1 | 2 ^ 3 & x == x < 1 << 1 + (int)x * (int)("

BOMBS = {
    "brackets": (lambda: MAIN.format("x = " + nested(10**5, "(", "x", ")")), NESTING),
    "braces": (lambda: MAIN.format(nested(10**5, "{", "", "}")), NESTING),
    "lists": (lambda: MAIN.format("float y = " + nested(10**5, "{", "1", "}")), NESTING),
    "statements": (lambda: MAIN.format("if (x) " * 10**5), NESTING),
    "calls": (lambda: calls(300), NESTING),
    "calls in a loop": (lambda: calls(20000, "while (x < 0) x = f$(x); return x;"), DEPTH),
    "all nesting together": (lambda: calls(200, nested(100, "if (x > 0) ", "x = f$(x);", "") + "return x;"), DEPTH),
    "prefixes": (lambda: MAIN.format("x = " + "!" * 10**5 + "x"), DEPTH),
    "casts": (lambda: MAIN.format("x = " + "(float)" * 10**5 + "x"), DEPTH),
    "swizzles": (lambda: MAIN.format("x = x" + ".x" * 10**5), DEPTH),
    "assignments": (lambda: MAIN.format("x = " * 10**5 + "1"), DEPTH),
    "types": (lambda: nested(10**5, "struct { ", "float a;", "} a;") + EMPTY, DEPTH),
    "named types": (
        lambda: doubling("struct S0 { float a; };", "struct S@ { S$ a; };", 9000) + "S9000 u;" + EMPTY,
        STEPS,
    ),
    "annotations": (lambda: nested(10**5, "float a < ", "", ">;") + EMPTY, DEPTH),
    "constants": (
        lambda: doubling("static const int a0 = 1;", "static const int a@ = a$;", 9000) + "int b[a9000];",
        DEPTH,
    ),
    "conditions": (lambda: "#if " + nested(10**5, "1 || 1 && 1 | 1 + 1 * (", "1", ")"), NESTING),
    "casts that are tried twice": (lambda: MAIN.format("x = " + nested(60, "(vector<float, ", "1", ">(1))")), STEPS),
    "macros in a chain": (lambda: each(10**4, "#define M@ M$ x\n") + "M9999", NESTING),
    "macros in arguments": (lambda: "#define M(a) a\n" + nested(1000, "M(", "1", ")"), NESTING),
    "macros that double": (lambda: doubling("#define M0 x\n", "#define M@ M$ M$\n") + "M40", SOURCE),
    "macros that paste": (lambda: "#define P(a) a##a\n#define M(a) P(a)\n" + nested(40, "M(", "x", ")"), SOURCE),
    "macros of nothing": (lambda: f"#define E\n#define M(a) {'a ' * 10**5}\nM({'E ' * 10**5})", STEPS),
    "line numbers out of order": (
        lambda: "#define M(a, b) " + "b a " * 10**5 + "\nM(__LINE__," + "\n" * 4 * 10**6 + "__LINE__)",
        STEPS,
    ),
    "an include cycle": (lambda: '#include "shader.fx"\n', NESTING),
    "an include cycle with nesting at its end": (
        lambda: "#ifndef M\n#define M(a) a\n#endif\n#if "
        + nested(250, "M(", nested(250, "(", "1", ")"), ")")
        + '\n#include "shader.fx"\n#endif',
        SOURCE,
    ),
    "includes that do nothing": (lambda: "#pragma once\n" + '#include "shader.fx"\n' * 10**5, STEPS),
    "a long source": (lambda: " " * (9 << 20) + EMPTY, SOURCE),
    "a long name": (lambda: "float " + "a" * 10**6 + ";", "limit of 1024"),
    "errors on one long line": (lambda: "/*" + " " * (7 << 20) + "*/" + each(100, "float a@ = b@;"), "unknown name"),
    "inlining": (lambda: calls(40, "return f$(sin(x)) + f$(x);"), INSTRUCTIONS),
    "inlining of nothing": (lambda: calls(40, "f$(x); f$(x); return x;"), STEPS),
    "inlining in constants": (
        lambda: calls(16, "f$(x); f$(x); return x;") + each(10**4, "float u@ = f16(1);"),
        STEPS,
    ),
    "unrolling": (
        lambda: MAIN.format(
            each(40, "[unroll] for (int i@ = 0; i@ < 1; ++i@) ")
            + "x += 1;" * 1000
            + "x = "
            + "sin(x) + " * 10**5
            + "1"
        ),
        INSTRUCTIONS,
    ),
    "vectors": (
        lambda: MAIN.format(
            "float4 v = uv.xyxy * float4(1, 2, 3, 4); v = " + "sin(v += 1) + " * 15000 + "1; x = dot(v, v)"
        ),
        INSTRUCTIONS,
    ),
    "reads": (lambda: "sampler s;" + MAIN.format(each(20000, "x += tex2D(s, x + @).r;")), INSTRUCTIONS),
    "derivatives": (lambda: MAIN.format(each(20000, "x += ddx(x * @);")), "derivatives"),
    "derivatives of derivatives": (lambda: MAIN.format("x = ddx(x * x) + ddy(x + uv.y);" * 400), "derivatives"),
    "branches that each set a variable": (
        lambda: MAIN.format(each(20000, "float v@ = 0;") + each(20000, "if (x < @) v@ = x; else ")),
        INSTRUCTIONS,
    ),
    "recursion": (lambda: "float f(float x) { return f(x); }" + EMPTY, "no recursion"),
    "mutual recursion": (
        lambda: "float g(); float f() { return g(); } float g() { return f(); }" + MAIN.format("x = f()"),
        "no recursion",
    ),
    "an array": (lambda: MAIN.format("float4 a[2000000000]"), COMPONENTS),
    "arrays of arrays": (lambda: "float a[65536][65536][65536];", COMPONENTS),
    "structs that double": (lambda: doubling("struct S0 { float a; };", "struct S@ { S$ a, b; };"), COMPONENTS),
    "arrays of many lengths": (lambda: each(60000, "typedef float A@[@];", 1), STEPS),
    "many large variables": (lambda: "typedef float A[65536];" + MAIN.format(each(10**5, "A a@;")), STEPS),
    "many large uniforms": (lambda: each(100, "float a@[65536];"), "limit of 1000000 components"),
    "uniforms of nothing": (lambda: "struct E {}; E e[65536][65536][65536];", STEPS),
    "inputs of nothing": (
        lambda: doubling("struct S0 {};", "struct S@ { S$ a, b; };") + "float4 main(S40 s) : COLOR { return 0; }",
        STEPS,
    ),
    "overloads": (lambda: each(30000, "struct S@ { int a; }; void f(S@ s) {}"), STEPS),
    "comments of many uniforms": (lambda: "/// <summary>\n" * 10**5 + each(10**4, "float u@;") + EMPTY, STEPS),
    "textures": (lambda: each(300, "texture t@;"), "limit of 255"),
    "passes": (
        lambda: passes(1, "").replace("technique {", "technique {" + "pass { PixelShader = P(); }" * 300),
        "limit of 255",
    ),
    "large passes": (lambda: passes(200, "", "float x = uv.x;" + "x = sin(x);" * 10**4 + "return x;"), STEPS),
    "a target": (lambda: passes(1, "int size = 60000;"), "32768 pixels a side"),
    "a target of many pixels": (lambda: passes(1, "int size = 16384;"), "limit of 67108864 pixels"),
    "many targets": (lambda: passes(200, "int size = 2048;"), "limit of 67108864 pixels"),
    "targets of a shader that sizes its output": (
        lambda: passes(30, "int size = 8192;").replace("pass {", 'pass < int size = 8192; string format = "gray"; > {'),
        "limit of 67108864 pixels",
    ),
    "a target that reads itself": (lambda: passes(1, "int size = 8192;", "return t0[uv];"), "limit of 67108864 pixels"),
    "passes of many components": (
        lambda: passes(8, "", "float4 v = uv.xyxy * float4(1, 2, 3, 4);" + "v = sin(v);" * 2000 + "return v;"),
        STEPS,
    ),
    "passes of many reads": (
        lambda: "sampler s;" + passes(12, "", "uv = tex2D(s, uv).xy;" * 4000 + "return uv.x;"),
        STEPS,
    ),
    "a buffer as a picture": (
        lambda: 'RWBuffer<uint> b < int size = 4; string previous = "input"; >;'
        + MAIN.format("InterlockedAdd(b[3], 1)"),
        "cannot stand for a picture",
    ),
    "a buffer": (lambda: "RWBuffer<uint> b < int size = 1 << 30; >;" + MAIN.format("x = b[0]"), "32768 pixels a side"),
    "a loop of each pixel": (lambda: "sampler s;" + MAIN.format("while (x > 0) x += tex2D(s, uv).r"), ITERATIONS),
    "a loop of each column": (lambda: MAIN.format("while (x > 0) x += 1"), ITERATIONS),
    "an empty loop": (lambda: MAIN.format("do x += 1; while (true)"), ITERATIONS),
    "loops within loops": (lambda: MAIN.format(each(20, "for (int i@ = 0; i@ < 50; ++i@) ") + "x += 1"), ITERATIONS),
    "a loop in a size": (
        lambda: "float u; float f() { float n = 1; while (u == 0) n += 1; return n; }" + passes(1, "float size = f();"),
        ITERATIONS,
    ),
}

LONG = {
    "a sum": (lambda: MAIN.format("x = " + "x + " * 10**5 + "0"), 50000),
    "a list of commas": (lambda: MAIN.format("x += 1, " * 10**5 + "0"), 100000.5),
    "statements": (lambda: MAIN.format("x += 1;" * 10**5), 100000.5),
    "variables": (lambda: MAIN.format("float v0 = x;" + each(50001, "float v@ = v$ + 1;", 1) + "x = v50000"), 50000.5),
    "else-if": (lambda: MAIN.format(each(500, "if (x * 900 < @) x = @; else ") + "x = -1"), 451),
    "else-if on a parameter": (
        lambda: "int u = 9000; sampler s;" + MAIN.format(each(10**4, "if (u == @) x = tex2D(s, uv).r * @; else ")),
        9000,
    ),
    "else-if on a pixel": (
        lambda: "sampler s;" + MAIN.format("x = tex2D(s, uv).r * 4500;" + each(5000, "if (x < @) x = @; else ")),
        4501,
    ),
    "choices": (lambda: MAIN.format("x = " + each(500, "x * 900 < @ ? @ : ") + "-1"), 451),
    "cases": (lambda: MAIN.format("switch (x * 900) {" + each(10**4, "case @: x = @; break;") + "}"), 450),
    "early returns": (lambda: MAIN.format(each(10**4, "if (x * 900 < @) return @;")), 451),
    "loops": (lambda: MAIN.format("for (int i = 0; i < uv.x * 4; ++i) x += 1;" * 5000), 10000.5),
    "a loop that shifts an array": (
        lambda: MAIN.format(
            "float a[20000]; [loop] for (int i = 0; i < 3; ++i) {"
            + each(20000, "a[$] = a[@];", 1)
            + "a[19999] = x; } x = a[19997] + a[0]"
        ),
        0.5,
    ),
    "derivatives": (lambda: MAIN.format(each(5000, "x += fwidth(uv.x + @);")), 5000.5),
    "line numbers": (lambda: MAIN.format("x = __LINE__;\n" * 50000), 50000),
    "a table": (
        lambda: "static const float t[] = {" + each(60000, "@,") + "};" + MAIN.format("x = t[x * 100000]"),
        50000,
    ),
    "uniforms": (lambda: each(30000, "float u@ = @;\n") + MAIN.format("x = u29999"), 29999),
    "types": (lambda: each(50000, "typedef float T@;") + MAIN.format(each(50000, "T@ v@ = @;") + "x = v49999"), 49999),
    "fields": (
        lambda: "struct S {" + each(60000, "float f@;") + "};" + MAIN.format("S s; s.f59999 = 7; x = s.f59999"),
        7,
    ),
    "functions": (lambda: each(30000, "float f@() { return @; }") + MAIN.format("x = f29999()"), 29999),
    "macros": (lambda: each(10**5, "#define M@ @\n") + MAIN.format("x = M99999"), 99999),
    "256 brackets": (lambda: MAIN.format("x = " + nested(256, "1 + 1 * (", "x", ")")), 256.5),
    "256 brackets with every operator": (lambda: MAIN.format("x = " + nested(256, EVERY_OPERATOR, "x", ")")), 1),
    "255 branches": (lambda: MAIN.format(nested(255, "if (x > 0) { ", "x += 1;", "}")), 1.5),
    "250 loops": (
        lambda: "int u = 1; sampler s;"
        + MAIN.format(each(250, "for (int i@ = 0; i@ < u; ++i@) ") + "x += tex2D(s, uv).r"),
        1.5,
    ),
    "255 calls": (lambda: calls(254), 254.5),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_limit_is_named(name):
    make, message = BOMBS[name]
    done = draw(make())
    assert done.returncode == 1 and message in done.stderr.decode(), done.stderr[:500]


@pytest.mark.parametrize("name", LONG)
def test_long_input_runs(name):
    make, value = LONG[name]
    done = draw(make())
    assert done.returncode == 0, done.stderr[:500]
    assert np.frombuffer(done.stdout, np.float32)[0] == value


HEADERS = {
    "png": png(struct.pack(">2I5B", 60000, 60000, 8, 6, 0, 0, 0), b""),
    "jpg": b"\xff\xd8\xff\xc0" + struct.pack(">HB2H4B", 11, 8, 60000, 60000, 1, 1, 0x11, 0),
    "bmp": b"BM" + struct.pack("<4I2i2H6I", 0, 0, 54, 40, 60000, 60000, 1, 24, *[0] * 6),
    "tga": struct.pack("<3B9x2H2B", 0, 0, 2, 60000, 60000, 24, 0),
    "hdr": b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 60000 +X 60000\n",
    "y4m": b"YUV4MPEG2 W60000 H60000\nFRAME\n",
}


@pytest.mark.parametrize("extension", HEADERS)
def test_a_header_that_claims_too_much_is_named(extension):
    Path("in." + extension).write_bytes(HEADERS[extension] + bytes(64))
    done = confined("run", "identity", "-i", "in." + extension, "-o", "out.png")
    assert done.returncode == 1 and b"32768" in done.stderr, done.stderr


def test_a_shader_cannot_include_what_has_no_end():
    os.mkfifo("pipe")
    for name in ["/dev/zero", "pipe"]:
        assert b"cannot find" in draw(f'#include "{name}"').stderr
    assert SOURCE.encode() in confined("check", "/dev/zero").stderr
