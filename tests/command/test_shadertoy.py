import json

import numpy as np
import pytest
from conftest import apply, assert_near, floats, noise, save, shdc, write


def tab(body):
    return "void mainImage(out vec4 colour, in vec2 xy) { vec2 uv = xy / iResolution.xy; colour = %s; }" % body


def channel(number, name, kind="buffer", **sampler):
    return {"channel": number, "id": name, "ctype": kind, "src": f"/media/a/{name}", "sampler": sampler}


def project(*tabs):
    passes = [
        {"name": name, "type": name.split()[0].lower(), "code": code, "inputs": inputs, "outputs": [{"id": name[-1]}]}
        for name, code, *inputs in tabs
    ]
    return write("a.json", json.dumps({"Shader": {"renderpass": passes}}))


def test_the_input_is_the_first_channel_and_alpha_is_ignored(picture):
    source = "void mainImage(out vec4 c, vec2 xy) { c = vec4(texture(iChannel0, xy / iResolution.xy).bgr, 0); }"
    assert (apply(source) == picture[..., [2, 1, 0, 3]]).all()
    assert "--host shadertoy, because" in shdc("check", "shader.fx").stderr


def test_a_tab_needs_no_input_and_has_the_clock():
    frames = floats(
        write("a.glsl", tab("vec4(xy.y, iTime, iFrame, 0)")), "--size=1x2", "--frames=0:2", "--rate=4", width=1
    )
    assert frames[:, 0].tolist() == [[1.5, 0, 0, 1], [0.5, 0, 0, 1], [1.5, 0.25, 1, 1], [0.5, 0.25, 1, 1]]


def test_other_channels_repeat_and_have_their_own_sizes(picture):
    tile = noise(1, 2, 3)
    got = apply(tab("texture(iChannel1, xy / iChannelResolution[1].xy)"), "-t", "iChannel1=" + save("tile.png", tile))
    assert (got[..., :3] == np.tile(tile, (11, 19, 1))[:, :37]).all()


def test_buffers_run_in_order_and_persist():
    file = project(
        ("Image", tab("vec4(at(iChannel0).x, at(iChannel1).x, at(iChannel0).w, 1)"), channel(0, "A"), channel(1, "B")),
        ("Buffer B", tab("10 * at(iChannel2)"), channel(2, "A")),
        ("Buffer A", tab("vec4(at(iChannel0).x + 1, 0, 0, at(iChannel1).x)"), channel(0, "A"), channel(1, "B")),
        ("Common", "#define at(channel) texelFetch(channel, ivec2(xy), 0)"),
    )
    frames = floats(file, "--size=1x1", "--frames=0:3", width=1)
    assert frames[:, 0, :3].tolist() == [[1, 10, 0], [2, 20, 10], [3, 30, 20]]


@pytest.mark.parametrize("vflip", ["true", "false"])
def test_a_channel_has_its_picture_and_its_settings(picture, vflip):
    tile = noise(2, 2, 3)
    save("tile.png", tile)
    inputs = channel(0, "v", "video"), channel(1, "tile.png", "texture", filter="nearest", wrap="repeat", vflip=vflip)
    got = floats(project(("Image", tab("texture(iChannel1, xy / 4.)"), *inputs)), "-i", "in.png", "--size=8x4", width=8)
    assert_near(got[::2, ::2, :3] * 255, np.tile(tile if vflip == "true" else tile[::-1], (1, 2, 1)), 0.01)


def test_an_error_names_its_tab_and_line():
    file = project(("Image", tab("vec4(1)")), ("Buffer A", "\n" + tab("vec3(1)")))
    assert "a.json (Buffer A):2:" in shdc("check", file, status=1).stderr
    assert "a.json:2:" in shdc("check", write("a.json", '{"renderpass":\n [}'), status=1).stderr


def test_a_channel_that_is_read_by_direction_is_a_cube():
    faces = save("faces.png", np.arange(6)[:, None, None] * np.full((1, 1, 3), 51))
    got = floats(
        write("a.glsl", tab("texture(iChannel0, vec3(0, 1, 0))")), "-t", "iChannel0=" + faces, "--size=1x1", width=1
    )
    assert_near(got[..., :3], 0.4, 1e-5)


def test_a_message_about_the_whole_pass_is_on_the_users_line():
    source = "\nvoid mainImage(out vec4 c, vec2 xy) { for (; xy.x < 9.; xy *= 2.) c += dFdx(xy.y); }"
    assert "a.glsl:2:6: error: derivatives" in shdc("check", write("a.glsl", source), status=1).stderr
