"""The language, in a plain fragment shader. Mesa gives the values, and glslang the verdicts."""
import re
import shutil
import subprocess

import mesa
import numpy as np
import pytest
from conftest import ROOT, apply, assert_near, floats, load, noise, save, shdc, write

SHADER = """#version 450 compatibility
uniform sampler2D s;
vec2 p = gl_FragCoord.xy;
vec4 r = vec4(0);
%svoid main() {
%sgl_FragColor = r; }
"""


def cases(name):
    for case in re.split("^=== ", (ROOT / "tests/glsl" / name).read_text(), flags=re.M)[1:]:
        title, _, text = case.partition("\n")
        yield pytest.param(title, SHADER % text.rpartition("--\n")[::2], id=title)


@pytest.mark.parametrize("title, source", cases("valid.glsl"))
def test_values_are_those_of_mesa(title, source):
    pixels = noise(3, 4, 4)
    wanted = mesa.draw(source, pixels[::-1] / 255, (4, 3))[::-1]
    within = 0.003 if re.search(r"texture\w*\(s, (p|vec2)", source) else 1e-4  # Mesa filters in 8 bits
    for backend in "interp", "auto":
        got = floats(write("a.frag", source), "-i", save("in.png", pixels), "--backend", backend, width=4)
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=within)


@pytest.mark.parametrize("message, source", cases("invalid.glsl"))
def test_what_glslang_refuses_is_refused_on_its_line(message, source):
    first = re.search(r"a\.frag:(\d+):\d+: error: (.*)", shdc("check", write("a.frag", source), status=1).stderr)
    assert message in first[2] and int(first[1]) == source.count("\n") - 1
    if not shutil.which("glslangValidator"):
        pytest.skip("there is no glslang to compare with")
    verdict = subprocess.run(["glslangValidator", "a.frag"], capture_output=True, text=True).stdout
    assert f"ERROR: 0:{first[1]}:" in verdict


def test_a_plain_shader_has_its_input_its_parameters_and_the_usual_uniforms(picture):
    source = """uniform sampler2D image; uniform vec2 u_resolution; uniform float gain = 1; in vec2 uv; out vec4 colour;
        void main() { colour = gain * (texture(image, uv) + texture(image, gl_FragCoord.xy / u_resolution)) / 2; }"""
    assert (apply(source) == picture).all()
    assert_near(apply(source, "-p", "gain=0.4"), 0.4 * picture)
    assert "--host glsl, because" in shdc("check", "shader.fx").stderr


def test_glsl_chains_with_hlsl_on_every_engine(picture, any_engine):
    write(
        "up.frag", "uniform sampler2D s; in vec2 uv; void main() { gl_FragColor = textureOffset(s, uv, ivec2(0, 1)); }"
    )
    shdc("run", "-e", "pixel.bgra", "up.frag", "-e", "1 - pixel", "-i", "in.png", "-o", "out.png", any_engine)
    assert (load("out.png")[1:] == 255 - picture[:-1, :, [2, 1, 0, 3]]).all()


TRANSITION = """uniform vec2 direction; // = vec2(0.0, 1.0)
uniform float low /* = 0.25 */, gain; // = 1
vec4 transition(vec2 uv) { return dot(uv, direction) < progress ? gain * getToColor(uv) : getFromColor(uv) + low * 0; }
"""


def test_a_transition_has_defaults_from_its_comments_and_runs_over_the_output():
    first, second = noise(4, 4, 3), noise(4, 4, 3, seed=2)
    job = write("a.glsl", TRANSITION), "-i", save("a.png", first), "-t", "to=" + save("b.png", second)
    frames = floats(*job, "--frames", "0:3", width=4).reshape(3, 4, 4, 4)[..., :3] * 255
    assert_near(frames, [first, np.vstack([first[:2], second[2:]]), second], 0.01)
    sideways = floats(*job, "-p", "progress=0.25", "-p", "direction=1,0", width=4)[..., :3] * 255
    assert_near(sideways, np.hstack([second[:, :1], first[:, 1:]]), 0.01)


def test_a_picture_of_another_shape_covers_a_transition():
    wide = noise(4, 8, 3)
    job = write("a.glsl", TRANSITION), "-i", save("a.png", noise(4, 4, 3)), "-t", "to=" + save("b.png", wide)
    assert_near(floats(*job, "-p", "progress=1", width=4)[..., :3] * 255, wide[:, 2:6], 0.01)


@pytest.mark.parametrize(
    "source",
    [
        "layout(location = 1) out vec4 b; layout(location = 0) out vec4 a; void main() { b = vec4(0); a = vec4(1); }",
        "in vec4 vColor; void main() { gl_FragColor = vColor * gl_Color; }",
        "void layout(out vec4 c) { c = vec4(1); } void main() { vec4 c; layout(c); gl_FragColor = c; }",
        "void mainImage(out vec4 c, vec2 xy) { c = vec4(0); } void main() { gl_FragColor = vec4(1); }",
        "#define mainImage(o, u) o = vec4(1)",
        "uniform vec2 c = vec2(1, 1); // = vec2(0)\nvec4 transition(vec2 uv) { return c.xyxy; }",
        "uniform float a; uniform float b; // = 1\nvec4 transition(vec2 uv) { return vec4(b - a); }",
        "float uniformity; vec4 transition(vec2 uv) {\nuniformity = 1.;\nreturn vec4(uniformity); }",
        '/* {"INPUTS": [{"NAME": "a", "TYPE": "bool"}]} */ void main() { gl_FragColor = vec4(!a); } // float4',
        "// from mpv: //!HOOK MAIN, vec4 hook()\nfloat4 main() : COLOR { return 1; }",
    ],
)
def test_each_of_these_is_white(picture, source):
    assert (apply(source) == 255)[..., :3].all()


def test_defaults_that_would_swell_a_transition_are_refused():
    source = (
        " uniform float " + "a," * 40000 + "b; // = " + "1" * 100000 + "\nvec4 transition(vec2 uv) { return vec4(1); }"
    )
    assert "limit" in shdc("check", write("a.glsl", source), "--host=transition", status=1).stderr
