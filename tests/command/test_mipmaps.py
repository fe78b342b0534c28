"""Mipmaps, cubes and 1D textures."""
import mesa
import numpy as np
import pytest
from conftest import apply, assert_near, floats, noise, save, shdc, to_light, write

SHADER = """Texture2D t < int levels = %s; >; sampler s = sampler_state { Texture = <t>; %s }; float lod;
    float4 main(float2 uv : TEXCOORD, float2 xy : VPOS) : COLOR { %s; }"""


def run(body, size, *options, levels=0, states="MipFilter = Linear;"):
    shader = write("a.fx", SHADER % (levels, states, body if "return" in body else "return " + body))
    return floats(shader, "-i", "in.png", "--size=%dx%d" % size, *options, width=size[0])


def given(width, height):
    pixels = noise(height, width, 4)
    save("in.png", pixels)
    return pixels / 255


def halved(pixels):
    return (pixels[::2, ::2] + pixels[1::2, ::2] + pixels[::2, 1::2] + pixels[1::2, 1::2]) / 4


@pytest.mark.parametrize("width, height", [(64, 32), (37, 21), (5, 90), (19, 1)])
def test_each_level_is_mesas(width, height, any_engine):
    pixels = given(width, height)
    for level in range(1, max(width, height).bit_length()):
        size = max(width >> level, 1), max(height >> level, 1)
        wanted = mesa.render(f"texelFetch(s, ivec2(gl_FragCoord.xy), {level})", pixels, size)
        assert_near(run("t.Load(int3(xy, lod))", size, f"-plod={level}", any_engine), wanted, 1 / 255)


@pytest.mark.parametrize("address", ["Clamp", "Wrap", "Mirror"])
@pytest.mark.parametrize(
    "filters", [("Linear", "Linear", "Linear"), ("Linear", "Linear", "Point"), ("Linear", "Point", "Linear")]
)
def test_filtering_between_levels_is_mesas(filters, address):
    pixels = given(48, 20)
    states = (
        "MagFilter = %s; MinFilter = %s; MipFilter = %s;" % filters + f"AddressU = {address}; AddressV = {address};"
    )
    got = run("tex2Dlod(s, float4(uv * 1.4 - 0.2013, 0, uv.x * 7.3 - 0.9))", (61, 23), states=states)
    wanted = mesa.render("textureLod(s, uv * 1.4 - 0.2013, uv.x * 7.3 - 0.9)", pixels, (61, 23), filters, address)
    assert (np.abs(got - wanted).max(axis=2) > 2 / 255).mean() < 0.02  # where a point lies on the edge of a texel


@pytest.mark.parametrize(
    "ours, theirs",
    [
        ("tex2D(s, uv * 2.5)", "textureLod(s, uv * 2.5, log2(5.0))"),
        ("tex2D(s, uv * float2(4, 1))", "texture(s, uv * vec2(4, 1))"),
        ("tex2D(s, uv.yx * 2)", "texture(s, uv.yx * 2.0)"),
        ("tex2D(s, (uv + float2(uv.y, -uv.x)) * 2)", "textureLod(s, (uv + vec2(uv.y, -uv.x)) * 2.0, 2.5)"),
        ("tex2Dbias(s, float4(uv, 0, 1))", "texture(s, uv, 1.0)"),
        ("t.SampleBias(s, uv * 4, -2)", "texture(s, uv * 4.0, -2.0)"),
        ("tex2Dgrad(s, uv, float2(0.125, 0), 0)", "textureGrad(s, uv, vec2(0.125, 0), vec2(0))"),
        ("t.SampleGrad(s, uv, 0.01, float2(0, 0.0625))", "textureGrad(s, uv, vec2(0.01), vec2(0, 0.0625))"),
        ("t.SampleLevel(s, uv, 1.5, int2(2, -1))", "textureLodOffset(s, uv, 1.5, ivec2(2, -1))"),
    ],
)
def test_the_level_comes_from_derivatives_as_in_mesa(ours, theirs, backend):
    """llvmpipe only estimates a logarithm that is not whole, so there it is given the formula's."""
    wanted = mesa.render(theirs, given(64, 64), (32, 32))
    assert_near(run(ours, (32, 32), backend), wanted, 1 / 255)


def test_only_what_is_declared_has_levels():
    pixels = given(8, 8)
    assert_near(run("tex2Dlod(s, float4(uv, 0, 2))", (8, 8), levels=1), pixels, 1e-6)
    assert_near(run("t.Load(int3(xy, 2))", (8, 8), levels=1), pixels, 1e-6)
    assert_near(run("tex2Dlod(s, float4(uv, 0, 9))", (4, 4), levels=2), halved(pixels), 1e-6)
    assert_near(run("tex2Dlod(s, float4(uv, 0, 9))", (1, 1)), pixels.mean(axis=(0, 1)), 1e-6)
    assert not run("t.Load(int3(0, 0, xy.x * 3 - 1))", (2, 1), levels=2).any()
    body = "float w, h, n; t.GetDimensions(2, w, h, n); return float4(w, h, n, 1)"
    assert run(body, (1, 1)).tolist() == [[[2, 2, 4, 1]]]


@pytest.mark.parametrize(
    "states, level",
    [("", 0), ("MipFilter = None;", 0), ("Filter = MIN_MAG_MIP_POINT; MipLODBias = -1;", 1)]
    + [("MipFilter = Point; MaxLOD = 1;", 1), ("MinLOD = 1 + 1;", 2)],
)
def test_the_sampler_has_a_say(states, level):
    wanted = [pixels := given(8, 8), halved(pixels), halved(halved(pixels))][level]
    side = 8 >> level
    got = run(f"tex2D(s, (xy * 4 + 0.5 * {1 << level}) / 8)", (2, 2), states=states)
    assert_near(got, wanted[:: side // 2, :: side // 2], 1e-6)


def test_levels_are_made_only_when_they_are_read():
    given(16, 16)
    write("a.fx", SHADER % (0, "", "return tex2Dlod(s, float4(uv, 0, lod))"))
    graph = ["dump", "a.fx", "--stage=graph", "-i", "in.png"]
    assert b"level" not in shdc(*graph).stdout
    assert b"level 4" in shdc(*graph, "-plod=0.5").stdout


def test_a_target_has_the_levels_of_its_latest_pass_and_video_those_of_its_colours():
    source = """sampler src; texture t < int levels = 0; >; sampler s = sampler_state { Texture = <t>; };
        float4 Copy(float2 uv : TEXCOORD) : COLOR { return tex2D(src, uv); }
        float4 Mean(uniform float by) : COLOR { return by * tex2Dlod(s, float4(0, 0, 0, 99)); }
        technique { pass < string target = "t"; > { PixelShader = Copy; }
                    pass < string target = "t"; > { PixelShader = Mean(2); } pass { PixelShader = Mean(3); } }"""
    pixels = given(32, 16)
    assert_near(floats(write("b.fx", source), "-i", "in.png", width=32), 6 * pixels.mean(axis=(0, 1)), 1e-5)
    shdc("run", "identity", "--alpha=opaque", "-i", "in.png", "--out-format=yuv444p", "-o", "in.y4m")
    decoded = floats("identity", "-i", "in.y4m", width=32)
    write("a.fx", SHADER % (0, "", "return t.Load(int3(xy, 2))"))
    assert_near(floats("a.fx", "-i", "in.y4m", "--size=8x4", width=8), halved(halved(decoded)), 1e-5)


def test_srgb_is_decoded_from_each_level():
    level = halved(given(4, 4))
    got = run("tex2Dlod(s, float4(uv, 0, 1))", (2, 2), states="SRGBTexture = true;")
    assert_near(got[..., :3], to_light(level[..., :3]), 1e-5)


@pytest.mark.parametrize("filter", ["Point", "Linear"])
@pytest.mark.parametrize("spelling", ["texCUBE(s, to)", "sky.Sample(s, to)"])
def test_cubes_are_mesas(filter, spelling, any_engine):
    faces = noise(6, 8, 8, 4)
    save("sky.png", faces.reshape(48, 8, 4))
    direction = "(sin(uv.x * 6.3) * sin(uv.y * 3.1), cos(uv.y * 3.1), cos(uv.x * 6.3) * sin(uv.y * 3.1))"
    source = f"""TextureCube sky; samplerCUBE s = sampler_state {{ Texture = <sky>; Filter = {filter}; }};
        float4 main(float2 uv : TEXCOORD) : COLOR {{ float3 to = 3 * float3{direction}; return {spelling}; }}"""
    got = floats(write("a.fx", source), "-tsky=sky.png", "--size=96x48", any_engine, width=96)
    wanted = mesa.render(f"texture(s, vec3{direction})", faces / 255, (96, 48), [filter] * 3)
    # At a corner of the cube there is no fourth texel, and Mesa takes the mean of the three.
    assert (np.abs(got - wanted).max(axis=2) > 1 / 255).mean() < 0.01


def test_the_sign_of_a_nan_does_not_choose_a_face(backend):
    save("sky.png", noise(48, 8, 4))
    source = """samplerCUBE s; float4 main(float2 xy : VPOS) : COLOR {
                    return texCUBE(s, asfloat(0x7FC00000 | (uint)xy.x << 31)); }"""
    got = floats(write("a.fx", source), "-ts=sky.png", "--size=2x1", "--precise", backend, width=2)
    assert (got[0, 0] == got[0, 1]).all()


def test_a_cube_needs_six_square_faces(picture):
    write("a.fx", "samplerCUBE s; float4 main(float2 uv : TEXCOORD) : COLOR { return texCUBE(s, uv.xyy); }")
    assert "six square faces" in shdc("run", "a.fx", "-ts=in.png", "--size=2x2", "-o", "out.png", status=2).stderr


def test_a_1d_texture_is_a_row():
    row = given(8, 1)[0]
    source = """Texture1D t < int levels = 2; >; sampler s;
        float4 main(float2 uv : TEXCOORD, float2 xy : VPOS) : COLOR {
            uint width; t.GetDimensions(width);
            return float4(t.Sample(s, uv.x, 1).r, t[xy.x].g, t.Load(int2(xy.x / 2, 1)).b, width);
        }"""
    got = floats(write("a.fx", source), "-i", "in.png", width=8)[0]
    pairs = (row[::2, 2] + row[1::2, 2]) / 2
    assert_near(got, np.stack([row[[1, 2, 3, 4, 5, 6, 7, 7], 0], row[:, 1], pairs.repeat(2), np.full(8, 8)], 1), 1e-6)


def test_a_read_that_has_no_derivatives_takes_the_first_level(picture):
    source = """texture t < int levels = 0; >; sampler s = sampler_state { Texture = <t>; MipFilter = Linear; };
        float4 main(float2 uv : TEXCOORD) : COLOR {
            float4 c = 0;
            [loop] for (float2 at = uv; at.x < 2; at.x += 2) c += tex2D(s, at);
            return c;
        }"""
    assert (apply(source) == picture).all()
