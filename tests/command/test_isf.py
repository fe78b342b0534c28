import json

import numpy as np
import pytest
from conftest import apply, assert_near, floats, noise, save, shdc, shifted, write

IMAGE = {"NAME": "inputImage", "TYPE": "image"}


def isf(body, declarations="", **header):
    return "/*%s*/\n%s\nvoid main() { gl_FragColor = %s; }" % (json.dumps(header), declarations, body)


def test_a_filter_reads_by_pixels_with_y_up(picture):
    source = """/* { "INPUTS": [ { "NAME": "inputImage", "TYPE": "image" } ] } */
        void main() { gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy + vec2(2, 1)); }"""
    assert (apply(source) == shifted(picture, 2, -1)).all()
    assert "--host isf, because" in shdc("check", "shader.fx").stderr


def test_inputs_are_parameters():
    inputs = [
        {"NAME": "gain", "TYPE": "float", "MIN": 1, "MAX": 9, "DEFAULT": 2},
        {"NAME": "mode", "TYPE": "long", "VALUES": [3, 5], "LABELS": ["soft", "hard"]},
        {"NAME": "place", "TYPE": "point2D", "DEFAULT": [6, 7]},
        {"NAME": "on", "TYPE": "bool", "DEFAULT": True},
    ]
    job = write("a.fs", isf("vec4(gain, mode, place.y, on)", INPUTS=inputs)), "--size=1x1"
    assert floats(*job, width=1).ravel().tolist() == [2, 3, 7, 1]
    assert floats(*job, "-p", "mode=hard", "-p", "gain=4", width=1).ravel().tolist() == [4, 5, 7, 1]


def test_passes_have_sizes_and_buffers_that_last():
    passes = [{"TARGET": "sum", "PERSISTENT": True, "FLOAT": "true", "WIDTH": "floor($WIDTH / 3.0)", "HEIGHT": 2}, {}]
    body = (
        "PASSINDEX == 0 ? IMG_THIS_PIXEL(sum) + RENDERSIZE.x : vec4(IMG_THIS_PIXEL(sum).x, IMG_SIZE(sum), FRAMEINDEX)"
    )
    frames = floats(write("a.fs", isf(body, PASSES=passes)), "--size=10x1", "--frames=0:2", width=10)
    assert_near(frames[:, 0], [[3, 3, 2, 0], [6, 3, 2, 1]], 1e-5)


def test_the_last_pass_is_seen_although_it_has_a_target():
    source = isf("IMG_THIS_PIXEL(last) + 0.2", PASSES=[{"TARGET": "last", "PERSISTENT": 1}])
    assert_near(floats(write("a.fs", source), "--size=1x1", "--frames=0:2", width=1)[:, 0, 0], [0.2, 0.4], 1e-5)


def test_a_vertex_shader_and_a_picture_beside_it(picture):
    other = noise(11, 37, 4, seed=2)
    save("other.png", other)
    write(
        "shader.vs",
        "varying vec2 above;"
        "void main() { isf_vertShaderInit(); above = isf_FragNormCoord + vec2(0, 1 / RENDERSIZE.y); }",
    )
    source = isf(
        "IMG_NORM_PIXEL(other, above)", "varying vec2 above;", INPUTS=[IMAGE], IMPORTED={"other": {"PATH": "other.png"}}
    )
    assert (apply(source) == shifted(other, 0, -1)).all()


def test_a_transition_runs_over_the_output():
    inputs = [{"NAME": name, "TYPE": "image"} for name in ("endImage", "startImage")] + [
        {"NAME": "progress", "TYPE": "float"}
    ]
    source = isf("mix(IMG_THIS_PIXEL(startImage), IMG_THIS_PIXEL(endImage), progress)", INPUTS=inputs)
    black, white = save("a.png", np.zeros((1, 1, 3))), save("b.png", np.full((1, 1, 3), 255))
    frames = floats(write("a.fs", source), "-i", black, "-t", "endImage=" + white, "--frames=0:3", width=1)
    assert frames[:, 0, 0].tolist() == [0, 0.5, 1]


@pytest.mark.parametrize(
    "header, message",
    [
        ({"INPUTS": [{"NAME": "a; float b", "TYPE": "float"}]}, "cannot be a name"),
        ({"INPUTS": [{"NAME": "a", "TYPE": "text"}]}, "not supported"),
        ({"PASSES": [{"TARGET": "a", "WIDTH": "$WIDTH /"}, {}]}, "$WIDTH /"),
        ({"PASSES": [{}] * 300}, "more passes than the limit"),
    ],
)
def test_a_bad_header_gets_an_error(header, message):
    assert message in shdc("check", write("a.fs", isf("vec4(1)", **header)), status=1).stderr


def test_a_vertex_shader_draws_in_perspective():
    write("a.vs", "void main() { isf_vertShaderInit(); gl_Position.w = 2 + gl_Position.x; }")
    got = floats(write("a.fs", isf("vec4(isf_FragNormCoord, 0, 1)", INPUTS=[])), "--size=16x16", width=16)
    across, up = np.meshgrid(np.linspace(-15, 15, 16) / 16, np.linspace(15, -15, 16) / 16)
    x = 2 * across / (1 - across)
    y = up * (2 + x)
    is_inside = (abs(x) < 1) & (abs(y) < 1)
    assert_near(got, np.dstack([(x + 1) / 2, (y + 1) / 2, 0 * x, 1 + 0 * x]) * is_inside[..., None], 1e-5)
