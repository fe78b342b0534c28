import json
from pathlib import Path

import numpy as np
import pytest
from conftest import apply, assert_near, floats, load, noise, python, save, shdc, shifted, to_light, write
from conftest import loads_into_other_programs

EFFECT = """#include "ReShade.fxh"
    %s
    float4 Main(float4 xy : SV_Position, float2 uv : TEXCOORD) : SV_Target {
        float4 pixel = tex2D(ReShade::BackBuffer, uv);
        %s;
    }
    technique Test { %s pass { VertexShader = PostProcessVS; PixelShader = Main; } }"""


def effect(body, declarations="", passes=""):
    return EFFECT % (declarations, body if "return" in body else "return " + body, passes)


def a_pass(shader, states=""):
    return "pass { VertexShader = PostProcessVS; PixelShader = %s; %s }" % (shader, states)


def values(source, *options, width=1):
    return floats(write("a.fx", source), *options, width=width)[..., :3]


def test_auto_finds_it_with_or_without_the_header(picture):
    assert "--host reshade, because it includes" in shdc("check", write("a.fx", effect("pixel"))).stderr
    alone = """texture frame : COLOR; sampler s { Texture = frame; };
        void Place(uint id : SV_VertexID, out float4 xy : SV_Position) {
            xy = float4(id == uint2(1, 2) ? 3 : -1, 0, 1);
        }
        float3 Main(float4 xy : VPOS) : COLOR { return tex2D(s, xy.xy / float2(BUFFER_WIDTH, BUFFER_HEIGHT)).bgr; }
        technique T { pass { VertexShader = Place; PixelShader = Main; } }"""
    assert (apply(alone) == picture[..., [2, 1, 0, 3]]).all()
    ported = '// #include "ReShade.fxh"\nsampler s0 : register(s0); float4 main() : COLOR { return 0; }'
    assert "--host mpc" in shdc("check", write("a.fx", ported)).stderr


def test_the_macros_follow_the_frame_and_the_users_win():
    source = effect(
        """#if BUFFER_WIDTH > 5
        return float4(BUFFER_HEIGHT, BUFFER_COLOR_BIT_DEPTH, BUFFER_COLOR_SPACE + __VENDOR__, 0);
        #else
        return float4(ReShade::AspectRatio, 1 / BUFFER_PIXEL_SIZE, 0);
        #endif
        """.replace(
            "#if", "\n#if", 1
        )
    )
    save("in.png", noise(2, 6, 3))
    assert values(source, "-i", "in.png", width=6)[0, 0].tolist() == [2, 10, 1]
    assert values(source, "-i", "in.png", "--transfer=pq", "-D__VENDOR__=4", width=6)[0, 0].tolist() == [2, 10, 7]
    assert_near(values(source, "-i", "in.png", "--size=4x8", width=4), [0.5, 4, 8], 1e-5)
    assert_near(floats("resize:width=3", "a.fx", "-i", "in.png", width=3)[..., :3], [3, 3, 1], 1e-5)


@loads_into_other_programs
def test_one_shader_serves_frames_of_several_sizes_with_its_parameters():
    source = effect("float4(BUFFER_WIDTH, gain, middle, 1) / 255", "uniform float gain, middle = BUFFER_WIDTH / 2;")
    program = f"""import numpy as np, shd
stream = shd.Stream(shd.Shader({source!r}))
stream.run(np.zeros((1, 1, 3), np.uint8), parameters=dict(gain=9))
for size in (2, 8), (1080, 1920), (2, 20), (2, 8): print(*stream.run(np.zeros((*size, 3), np.uint8))[0, 0])"""
    assert python(program).split("\n")[:4] == ["8 9 4", "255 9 255", "20 9 10", "8 9 4"]


def test_a_header_for_some_frames_only_is_named(picture):
    write("small.fxh", "")
    write("a.fx", effect("pixel", '\n#if BUFFER_WIDTH < 100\n#include "small.fxh"\n#endif'))
    assert "only for some frames" in shdc("run", "a.fx", "-i", "in.png", "-o", "out.png", status=1).stderr


def test_random_numbers_fill_their_range_and_can_be_repeated():
    source = effect("v", 'uniform int v < source = "random"; min = 4; max = 6; >;')
    save("in.png", noise(1, 1, 3))
    first, again = (values(source, "-i", "in.png", "--frames=:40")[:, 0, 0].tolist() for _ in range(2))
    assert first == again and set(first) == {4, 5, 6}


def test_a_pass_reads_the_frame_that_the_one_before_drew_in_its_own_depth(picture):
    dim = "float3 Dim(float2 uv : TEXCOORD) : SV_Target { return tex2D(ReShade::BackBuffer, uv).rgb / 15; }"
    source = effect("15 * tex2D(ReShade::BackBuffer, uv, int2(1, 0))", dim, a_pass("Dim"))
    got = apply(source)
    assert (got[..., :3] == np.round(shifted(picture, 1, 0) / 15)[..., :3] * 15).all()
    assert (got[..., 3] == picture[..., 3]).all()
    assert_near(values(source, "-i", "in.png", width=37) * 255, shifted(picture, 1, 0)[..., :3], 0.04)


def test_targets_last_and_a_pass_may_follow_the_one_that_is_seen():
    source = """#include "ReShade.fxh"
        namespace trail {
            texture Last { Width = BUFFER_WIDTH; Height = BUFFER_HEIGHT; Format = R16F; };
            sampler Before { Texture = Last; };
            float4 Add(float2 uv : TEXCOORD) : SV_Target { return tex2D(Before, uv) * 0.5 + 0.25; }
            float4 Keep(float2 uv : TEXCOORD) : SV_Target { return tex2D(ReShade::BackBuffer, uv); }
        }
        technique T { %s %s }""" % (
        a_pass("trail::Add"),
        a_pass("trail::Keep", "RenderTarget = trail::Last;"),
    )
    save("in.png", noise(1, 1, 3))
    got = values(source, "-i", "in.png", "--frames=:3")[:, 0]
    assert_near(got, [[0.25, 0.25, 0.25], [0.375, 0.25, 0.25], [0.4375, 0.25, 0.25]], 1e-4)
    assert_near(values(source, "-i", "in.png"), [0.5, 0.25, 0.25], 1e-4)  # a still has settled


def test_formats_several_targets_blending_and_discard(picture):
    declarations = """texture A { Format = RG8; }; texture B { Format = RGBA32F; };
        sampler a { Texture = A; }; sampler2D<float2> b { Texture = B; };
        void Two(out float4 x : SV_Target0, out float4 y : SV_Target1) { x = y = float4(-3, 0.5, 0.5, 0.5); }"""
    two = a_pass("Two", "RenderTarget0 = A; RenderTarget1 = B; BlendEnable1 = true; DestBlend = ONE;")
    source = effect(
        "if (xy.x > 3) discard; return float4(dot(tex2D(a, uv), 1), tex2D(b, uv), 0)", declarations, 2 * two
    )
    got = values(source, "-i", "in.png", "--frames=:2", width=37)[:11]
    assert_near(got[:, :3], [1 + 128 / 255, -6, 1], 1e-6)
    assert_near(got[:, 3:], picture[:, 3:, :3] / 255, 1e-6)
    cleared = source.replace("BlendEnable1", "ClearRenderTargets = true; BlendEnable1")
    assert_near(values(cleared, "-i", "in.png", width=37)[0, 0, 1], -3, 1e-6)


def test_its_texture_functions(picture):
    light = "sampler light { Texture = ReShade::BackBufferTex; SRGBTexture = true; };"
    right = shifted(picture, 1, 0) / 255
    for body, wanted in [
        ("tex2Dfetch(light, xy.xy)", to_light(picture / 255)),
        ("tex2Dfetch(ReShade::BackBuffer, int4(xy.xy, 0, 0))", picture / 255),
        ("tex2Dlod(ReShade::BackBuffer, float4(uv, 0, 0), int2(1, 0))", right),
        ("tex2Doffset(ReShade::BackBuffer, uv, int2(1, 0))", right),
        ("tex2DgatherG(ReShade::BackBuffer, uv + 0.25 * BUFFER_PIXEL_SIZE).zzzz", right[..., [1, 1, 1]]),
        ("tex2Dgather(ReShade::BackBuffer, uv + 0.25 * BUFFER_PIXEL_SIZE, 2).zzzz", right[..., [2, 2, 2]]),
        ("tex2Dsize(light).xyxx", np.array([37, 11, 37])),
    ]:
        assert_near(values(effect(body, light), "-i", "in.png", width=37), wanted[..., :3], 1e-5)


def test_mipmaps_of_a_target():
    pixels = noise(16, 16, 3)
    save("in.png", pixels)
    declarations = """texture T { Width = 16; Height = 16; MipLevels = 5; }; sampler s { Texture = T; };
        float4 Copy(float2 uv : TEXCOORD) : SV_Target { return tex2D(ReShade::BackBuffer, uv); }"""
    source = effect("tex2D(s, uv * 16) + tex2Dsize(s, 3).x", declarations, a_pass("Copy", "RenderTarget = T;"))
    assert_near(values(source, "-i", "in.png", width=16), pixels.mean(axis=(0, 1)) / 255 + 2, 1e-5)


def test_a_loops_variable_ends_with_it(picture):
    assert (apply(effect("int n = 51; for (int n = 0; n < 3; ++n) pixel += 1; return n / 255.0"))[..., :3] == 51).all()


def test_assignments_swizzles_and_conditions_are_its_own(picture):
    body = """int n = 6; n *= 1.5; pixel = float2(n, 2).st; pixel.rg *= 2;
        #if exists "ReShadeUI.fxh" && !exists("none.fxh")
        return pixel;
        #endif
        """
    assert (values(effect(body), "-i", "in.png", width=37) == [12, 4, 2]).all()


def test_parameters_have_their_controls_and_lose_their_namespace_unless_they_need_it(picture):
    declarations = """#include "reshadeui.fxh"
        namespace a { uniform float gain < __UNIFORM_SLIDER_FLOAT1 ui_min = -1; ui_max = 2; ui_label = "Ga" "in"; > = 1;
                      uniform float3 same < ui_type = "color"; >; }
        namespace b { uniform int mode < ui_type = "combo"; ui_items = "Off\\0" "Soft light\\0"; >, same; }
        uniform float timer < source = "timer"; >;"""
    write("a.fx", effect("float4(a::gain, b::mode, b::same, 0)", declarations))
    found = {each["name"]: each for each in json.loads(shdc("info", "a.fx", "--json").stdout)["parameters"]}
    assert list(found) == ["gain", "a::same", "mode", "b::same"]
    assert [found["gain"][key] for key in ("label", "min", "max")] == ["Gain", -1, 2]
    got = floats("a.fx", "-i", "in.png", "-pgain=shd_frame + 3", "-pmode=Soft light", "-pb::same=7", width=37)
    assert got[0, 0, :3].tolist() == [3, 1, 7]


@pytest.mark.parametrize(
    "declaration, wanted",
    [
        ('float2 v < source = "timer"; >', [0, 250, 500, 750]),
        ('float2 v < source = "frametime"; >', [1000 / 60, 250, 250, 250]),
        ('int2 v < source = "framecount"; >', [0, 1, 2, 3]),
        ('float2 v < source = "pingpong"; min = 1; max = 2; step = 3; >', [1, 1.75, 1.5, 1.25]),
        ('bool2 v < source = "key"; keycode = 0x20; >', [0] * 4),
        ('float2 v < source = "mousewheel"; > = 2', [2] * 4),
    ],
)
def test_what_the_game_would_supply(declaration, wanted):
    save("in.png", noise(1, 1, 3))
    got = values(effect("v.x", f"uniform {declaration};"), "-i", "in.png", "--rate=4", "--frames=:4")
    assert_near(got[:, 0, 0], wanted, 1e-4)


def test_depth_is_far_unless_it_is_given(picture):
    source = effect("ReShade::GetLinearizedDepth(uv) + known", 'uniform bool known < source = "bufready_depth"; >;')
    assert "which is flat" in shdc("run", write("a.fx", source), "-i", "in.png", "-o", "out.png").stderr
    assert (values(source, "-i", "in.png", width=37) == 1).all()
    save("depth.png", depth := noise(11, 37))
    z = 1 - depth[..., None] / 255
    assert_near(values(source, "-i", "in.png", "-tdepth=depth.png", width=37), 1 + z / (1000 - 999 * z), 2e-4)
    assert "depth" not in shdc("run", write("a.fx", effect("pixel")), "-i", "in.png", "-o", "out.png").stderr


def test_a_pack_has_its_own_headers_and_pictures_in_any_case(picture):
    for folder in "pack/Shaders/Maker", "pack/Textures/Maker":
        Path(folder).mkdir(parents=True)
    write("pack/Shaders/Common.fxh", "#define GAIN 2")
    save("pack/Textures/Maker/Dirt.PNG", noise(4, 6, 3))
    declarations = """#include "common.FXH"
        texture Dirt < source = "dirt.png"; > { Width = 37; Height = 11; Format = RG8; };
        sampler s { Texture = Dirt; };"""
    write("pack/Shaders/Maker/a.fx", effect("tex2Dfetch(s, xy.xy) / GAIN", declarations))
    shdc("run", "pack/Shaders/Maker/a.fx", "-i", "in.png", "-o", "out.png")
    shdc("run", "resize", "--size=37x11", "-i", "pack/Textures/Maker/Dirt.PNG", "-o", "wanted.png")
    assert_near(load("out.png")[..., :3], load("wanted.png")[..., :3] * [0.5, 0.5, 0], 1)
    write("pack/Shaders/ReShade.fxh", "#error the pack's own")
    assert "the pack's own" in shdc("check", "pack/Shaders/Maker/a.fx", status=1).stderr


def test_techniques(picture):
    source = """#include "ReShade.fxh"
        texture T; sampler s { Texture = T; };
        float4 Fill() : SV_Target { return 0.2; }
        float4 Show() : SV_Target { return tex2D(s, 0.5); }
        float4 Twice(float2 uv : TEXCOORD) : SV_Target { return 2 * tex2D(ReShade::BackBuffer, uv); }
        technique Before { %s } technique First { %s } technique Second %%s { %s }"""
    source %= a_pass("Fill", "RenderTarget = T;"), a_pass("Show"), a_pass("Twice")
    assert (apply(source % "")[..., :3] == 51).all()
    assert (apply(source % "", "--technique=Before,First,Second")[..., :3] == 102).all()
    assert (apply(source % "< enabled = true; >")[..., :3] == np.minimum(2 * picture[..., :3], 255)).all()
    assert (apply(source % "", "--technique=Before") == picture).all()


@pytest.mark.parametrize(
    "declarations, states, reason",
    [
        ("", "StencilEnable = true;", "stencil test is not supported"),
        ("", "VertexCount = 6;", "other than one triangle is not supported"),
        ("", "PrimitiveTopology = POINTLIST;", "other than one triangle is not supported"),
        ("void C() {}", "ComputeShader = C<8, 8>;", "compute shaders are not supported"),
        ("texture T; storage2D out_t { Texture = T; };", "", "not supported: it serves compute"),
        ("texture T { Format = R32I; };", "", "'R32I' is not supported"),
    ],
)
def test_what_is_not_supported(declarations, states, reason):
    write("a.fx", effect("pixel", declarations, a_pass("Main", states)))
    assert reason in shdc("check", "a.fx", status=1).stderr


def test_each_link_can_have_its_technique_and_those_that_are_off_are_listed():
    source = effect("pixel + 0.2", "float4 Half(float4 xy : SV_Position) : SV_Target { return 0.4; }")
    write("a.fx", source + "technique Other { %s }" % a_pass("Half"))
    assert "'Other' is off; --technique chooses from Test, Other" in shdc("check", "a.fx").stderr
    assert "the file has Test, Other" in shdc("check", "a.fx", "--technique=None", status=1).stderr
    assert_near(floats("a.fx:technique=Other", "a.fx:technique=Test", "--size=1x1", width=1)[..., :3], 0.6, 1e-4)


def test_a_setting_may_have_a_namespace():
    write("a.fx", effect("A::B::k + k", "namespace A { namespace B { uniform float k; } } uniform float k;"))
    assert_near(floats("a.fx:A::B::k=0.25:k=0.5", "--size=1x1", width=1)[..., :3], 0.75, 1e-4)


def test_a_misspelt_state_is_named():
    source = effect(
        "pixel", passes=a_pass("Main", "BlendEnable = true; SrcBlnd = Zero; StencilRef = 1; ZEnable = false;")
    )
    said = shdc("check", write("a.fx", source)).stderr
    assert "'SrcBlnd' is ignored; did you mean 'srcblend'" in said and said.count("warning") == 1


def test_a_picture_is_found_beside_an_included_folder_and_a_cube_cannot_replace_it(picture):
    for folder in "Shaders", "Textures":
        Path("pack", folder).mkdir(parents=True)
    save("pack/Textures/strip.png", np.full((1, 1, 3), 51))
    source = effect("tex2D(s, uv)", 'texture strip < source = "strip.png"; >; sampler s { Texture = strip; };')
    assert (apply(source, "-I", "pack/Shaders")[..., :3] == 51).all()
    shdc("run", "identity", "-o", "a.cube")
    refusal = shdc("run", "shader.fx", "-t", "strip=a.cube", "-i", "in.png", "-o", "out.png", status=2).stderr
    assert "lut applies a .cube" in refusal
