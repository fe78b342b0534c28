import json
import os
from pathlib import Path

import numpy as np
import pytest
from conftest import BASELINE, ROOT, apply, assert_near, floats, load, noise, save, shdc, shifted, write
from PIL import Image

TUNABLE = """sampler source;
float gain < string label = "Gain"; float min = 0; float max = 4; float step = 0.1; > = 1;
float3 tint < string widget = "color"; > = 1;
int mode < string choices = "keep, invert"; >;
bool swap;
float4 main(float2 uv : TEXCOORD) : COLOR {
    float4 c = tex2D(source, uv);
    if (mode == 1) c.rgb = 1 - c.rgb;
    return float4((swap ? c.bgr : c.rgb) * gain * tint, c.a);
}"""


def test_grayscale_weighs_by_bt709_and_keeps_alpha(picture, backend):
    shdc("run", "grayscale", "-i", "in.png", "-o", "out.png", backend)
    assert_near(load("out.png")[..., :3], picture[..., :3] @ [[0.2126], [0.7152], [0.0722]])
    assert (load("out.png")[..., 3] == picture[..., 3]).all()


def test_a_sharpener_matches_its_formula(picture, backend):
    taps = "+".join(f"tex2D(src, uv + float2({x}, {y}) / shd_size.xy)" for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)])
    shdc("run", "-e", f"5 * pixel - ({taps})", "-i", "in.png", "-o", "out.png", backend)
    around = sum(shifted(picture, x, y) for x, y in [(1, 0), (-1, 0), (0, 1), (0, -1)])
    assert (load("out.png") == np.clip(5 * picture - around, 0, 255)).all()


def test_scaling_up_is_bilinear(picture, backend):
    shdc("run", "identity", "-i", "in.png", "--size", "100x29", "-o", "out.png", backend)
    wanted = Image.fromarray(picture[..., 0].astype(np.float32)).resize((100, 29), Image.BILINEAR)
    assert_near(load("out.png")[..., 0], np.asarray(wanted), 1.5)


@pytest.mark.parametrize(
    "code, formula",
    [
        ("pixel.g *= 0.8", lambda p: p * [1, 0.8, 1, 1]),
        ("pixel.bgra", lambda p: p[..., [2, 1, 0, 3]]),
        ("float y = pixel.g; y", lambda p: p[..., [1, 1, 1, 3]]),
        ("1 - pixel.rgb", lambda p: p * [-1, -1, -1, 1] + [255, 255, 255, 0]),
        ("if (xy.x < 5) discard;", lambda p: p * (np.arange(37) >= 5)[:, None]),
        ("clip(uv.y - 0.5); pixel.rgb", lambda p: p * (np.arange(11) >= 5)[:, None, None]),
        ("float4(sqrt(-1 - pixel.r), 1 / (pixel.g * 0), -3, 1)", lambda p: p * 0 + [0, 255, 0, 255]),
    ],
)
def test_code_on_the_command_line(picture, code, formula):
    shdc("run", "-e", code, "-i", "in.png", "-o", "out.png")
    assert_near(load("out.png"), formula(picture))


@pytest.mark.parametrize(
    "code, wanted",
    [
        ("0.5", [0.5, 0.5, 0.5, 1]),
        ("pixel.rgb = 0.5", [0.5, 0.5, 0.5, 1]),
        ("pixel.a = 0.25", [0, 0, 0, 0.25]),
        ("1 - tex2D(src, uv).rgb", [1, 1, 1, 1]),
        ("float4(1, 1, 1, 0.5)", [1, 1, 1, 0.5]),
        ("clip(uv.x - 2); 0.5", [0, 0, 0, 0]),
    ],
)
def test_code_with_no_input_starts_from_opaque_black(code, wanted):
    assert (floats("-e", code, "--size", "4x4", width=4) == wanted).all()


def test_a_file_with_no_input_has_the_alpha_that_it_declares():
    source = write("a.fx", "float4 main() : COLOR { return 0.5; }")
    assert (floats(source, "--size", "4x4", width=4) == 0.5).all()
    write("a.fx", "float main() : COLOR { return 0.5; }")
    assert (floats(source, "--size", "4x4", width=4) == [0.5, 0.5, 0.5, 1]).all()
    refusal = shdc("run", "identity", "--size", "4x4", "-o", "out.png", status=2).stderr
    assert "no input" in refusal and "src" not in refusal


@pytest.mark.parametrize("exponent", [2, 3, -1, 0, 17, 2.5])
def test_pow_takes_a_parameter_as_it_takes_a_constant(exponent, any_engine):
    source = write("a.fx", f"float p; float3 main() : COLOR {{ return pow(-0.5, float3(p, p, {exponent})); }}")
    got = floats(source, "-p", f"p={exponent}", "--size", "1x1", any_engine, width=1)
    assert (got[..., :3] == (0 if exponent % 1 else (-0.5) ** exponent)).all()


def test_parameters_in_every_spelling(picture):
    got = apply(TUNABLE, "-p", "gain=0.5", "-p", "tint=#FF8000", "-p", "mode=Invert", "-p", "shader.swap=true")
    assert_near(got[..., :3], (255 - picture[..., 2::-1]) * 0.5 * [1, 128 / 255, 0])


@pytest.mark.parametrize(
    "assignment, message",
    [
        ("gian=2", "did you mean 'gain'"),
        ("gain=0,8", "write decimals with a point"),
        ("gain=much", "takes a number"),
        ("tint=1,2", "takes 3 numbers, not 2"),
        ("mode=flip", "one of keep, invert"),
        ("gain", "NAME=VALUE"),
    ],
)
def test_a_wrong_parameter_is_named(picture, assignment, message):
    done = shdc("run", write("a.fx", TUNABLE), "-p", assignment, "-i", "in.png", "-o", "out.png", status=2)
    assert message in done.stderr and not os.path.exists("out.png")


def test_info_describes_parameters():
    gain, tint, mode, _ = json.loads(shdc("info", write("a.fx", TUNABLE), "--json").stdout)["parameters"]
    assert gain == {"name": "gain", "type": "float", "label": "Gain", "default": [1], "min": 0, "max": 4, "step": 0.1}
    assert tint["widget"] == "color" and [choice["name"] for choice in mode["choices"]] == ["keep", "invert"]
    assert b"Gain; float from 0 to 4 in steps of 0.1" in shdc("info", "a.fx").stdout


def test_a_chain_keeps_floats_between_shaders(picture):
    shdc(
        "run",
        write("up.fx", TUNABLE),
        write("down.fx", TUNABLE),
        "-p",
        "up.gain=8",
        "-p",
        "down.gain=0.125",
        "-i",
        "in.png",
        "-o",
        "out.png",
    )
    assert (load("out.png") == picture).all()


def test_defines_win_over_the_file_and_includes_are_found(picture):
    os.mkdir("my headers")
    write("my headers/level.hlsli", "#pragma once\nstatic const float half_level = LEVEL / 2.0;")
    source = '#define LEVEL 1\n#include "level.hlsli"\n#include <level.hlsli>\nfloat F() : COLOR { return half_level; }'
    assert (apply(source, "-D", "LEVEL=0.4", "-I", "my headers", "--entry", "F")[..., :3] == 51).all()


@pytest.mark.parametrize("extension, within", [("png", 0), ("bmp", 0), ("tga", 0), ("jpg", 3), ("hdr", 2)])
def test_each_type_of_picture_is_written_and_read(extension, within):
    ramp = np.dstack([*np.mgrid[100:132, 50:90], np.full((32, 40), 200), np.full((32, 40), 255)])
    shdc("run", "identity", "-i", save("in.png", ramp), "-o", "middle." + extension)
    if extension != "hdr":
        assert_near(load("middle." + extension), ramp, within)
    shdc("run", "identity", "-i", "middle." + extension, "-o", "out.png")
    assert_near(load("out.png"), ramp, within)


def test_raw_floats_pass_unclamped():
    frames = (noise(6, 5, 4) / 16 - 8).astype(np.float32)
    frames.tofile("in.raw")
    assert (floats("identity", "-i", "in.raw", "--in-size", "5x3", "--in-format", "rgbaf32", width=5) == frames).all()


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["-e", "pixle", "-i", "in.png"], 1, "-e:1:1: error: unknown name 'pixle'"),
        (["absent.fx", "-i", "in.png"], 1, "neither a file nor a library shader"),
        (["identity", "-i", "absent.png"], 1, "No such file"),
        (["identity", "-i", "cut.png"], 1, "cut off"),
        (["identity", "-i", "text.png"], 1, "text.png"),
        (["identity", "-i", "in.png", "--size", "0x1"], 2, "1 to 32768"),
        (["-e", "while (pixel.r >= 0) pixel.r += 1;", "-i", "in.png", "--max-iterations", "9"], 1, "limit of 9"),
        (["identity"], 2, "--size"),
        (["identity", "-i", "in.png", "--backend", "mmx"], 2, "one of auto"),
    ],
)
def test_a_failure_is_one_message_and_leaves_the_output(picture, arguments, status, message):
    Path("cut.png").write_bytes(Path("in.png").read_bytes()[:900])
    write("text.png", "no picture")
    write("out.png", "precious")
    before = sorted(os.listdir())
    errors = shdc("run", *arguments, "-o", "out.png", status=status).stderr
    assert message in errors and errors.count("error:") == 1
    assert Path("out.png").read_text() == "precious" and sorted(os.listdir()) == before


def test_input_and_output_may_be_one_file(picture):
    shdc("run", "-e", "pixel.abgr", "-i", "in.png", "-o", "in.png")
    assert (load("in.png") == picture[..., ::-1]).all()


@pytest.mark.parametrize(
    "stage, present, absent",
    [
        ("vector", "f32x3", "vmul"),
        ("vector-opt", "f32x3", "vmul"),
        ("scalar", "fmul", "f32x"),
        ("scalar-opt", "fmul", "compose"),
        ("asm", "vfmadd", "f32x"),
    ],
)
def test_dump_shows_each_stage(stage, present, absent):
    code = shdc("dump", "grayscale", "--stage", stage, "--backend", "avx2").stdout.decode()
    assert present in code and absent not in code


def test_bench_reports_its_figures():
    report = json.loads(shdc("bench", "grayscale", "--size", "64x64", "--backend", BASELINE, "--json").stdout)
    assert report["backend"] == BASELINE and report["compile_ms"] > 0
    assert 0 < report["frame_ms_min"] <= report["frame_ms_median"]


def test_dump_says_how_each_texture_is_read():
    code = shdc("dump", "-e", "tex2D(src, pixel.xy)", "--stage", "asm", "--backend", "avx2").stdout.decode()
    assert "1 load of input: plain\n" in code and "4 loads of input: gathered, because the row" in code


def test_every_library_shader_is_listed_and_compiles_without_a_word():
    names = [line.split()[0] for line in shdc("list").stdout.decode().splitlines()]
    assert names == sorted(path.stem for path in (ROOT / "shaders").glob("*.fx"))
    assert shdc("check", *names).stderr == ""


def test_the_sample_picture_is_what_its_shader_draws():
    shdc("run", ROOT / "samples/balloons.fx", "--size", "960x540", "--precise", "-o", "out.png")
    assert (load("out.png") == load(ROOT / "samples/balloons.png")).all()
