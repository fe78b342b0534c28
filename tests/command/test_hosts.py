import json
import os

import numpy as np
import pytest
from conftest import ROOT, apply, assert_near, floats, noise, save, shdc, shifted, to_light, to_srgb, write

BODY = " float4 main(float2 uv : TEXCOORD) : COLOR { return 0; }"


def parameters(source):
    return json.loads(shdc("info", write("a.fx", source), "--json").stdout)["parameters"]


@pytest.mark.parametrize(
    "source, host",
    [
        ("// $MinimumShaderProfile: ps_2_0\n" + BODY, "mpc"),
        ("sampler s0 : register(s0);" + BODY, "mpc"),
        ("/// <summary>Strength</summary>\nfloat amount : register(C0);" + BODY, "wpf"),
        ("sampler2D input : register(s0); float4 size : register(c0);" + BODY, "wpf"),
        ("float a : register(c0); float b : register(c2);" + BODY, "wpf"),
        ("sampler s0 : register(s0); float4 ddxDdy : register(c0);" + BODY, "wpf"),
        ("texture vd_srctexture;" + BODY, "virtualdub"),
        ("float4 mainImage(VertData v) : TARGET { return 0; }", "obs"),
    ],
)
def test_auto_says_what_it_chose(source, host):
    assert f"--host {host}, because" in shdc("check", write("a.fx", source)).stderr
    assert shdc("check", "a.fx", "--host", host).stderr == ""


def test_split_evidence_names_the_other_host():
    assert "give --host wpf" in shdc("check", write("a.fx", "float4 v : register(c0);" + BODY)).stderr


def test_mpc_binds_registers_and_ignores_sampler_state_and_alpha(picture):
    source = """sampler s0 : register(s0) = sampler_state { MagFilter = Linear; AddressU = Wrap; };
        float4 frame : register(c0); float2 step : register(c1);
        float4 main(float2 uv : TEXCOORD0) : COLOR {
            return float4(tex2D(s0, uv + step * float2(1.3, -1)).rg, (frame.x + frame.y) / 255, 0);
        }"""
    got = apply(source)
    assert (got[..., :2] == shifted(picture, 1, -1)[..., :2]).all()
    assert (got[..., 2] == 48).all() and (got[..., 3] == picture[..., 3]).all()


def test_mpc_binds_a_cbuffer_by_offset():
    source = """cbuffer PS_CONSTANTS : register(b0) { float a, b; float2 both; uint count; float time; };
        float4 main() : SV_Target { return float4(1 / a + 1 / b, both.x * both.y, count + time, 1); }"""
    np.zeros((2, 2, 4, 4), np.uint8).tofile("in.raw")
    got = floats(write("a.fx", source), "-i", "in.raw", "--in-size", "4x2", width=4)
    assert_near(got[::2, 0, :3], [[6, 8, 0], [6, 8, 1.04]], 1e-6)


def test_other_hosts_see_their_input_clamped():
    np.float32([-1, 0.5, 3, 1]).tofile("in.raw")
    write("a.fx", "sampler s0 : register(s0); float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(s0, uv); }")
    got = floats("a.fx", "-i", "in.raw", "--in-size", "1x1", "--in-format", "rgbaf32", width=1)
    assert (got == [0, 0.5, 1, 1]).all()


def mpc(name, colour):
    head = "sampler s0 : register(s0); float4 main(float2 uv : TEXCOORD) : COLOR { float4 c = tex2D(s0, uv);"
    return write(name, f"{head} return {colour}; }}")


@pytest.mark.parametrize(
    "before, after, options",
    [([], [], []), (["identity"], ["identity"], []), ([], [], ["--alpha=source"]), ([], [], ["--alpha=opaque"])],
)
def test_mpc_shaders_hand_on_any_alpha_and_the_picture_keeps_its_own(picture, any_engine, before, after, options):
    passes = [
        mpc("a.hlsl", "float4(c.rgb, 8 * c.r - 2)"),
        mpc("b.hlsl", "float4(c.rgb, c.a + 2)"),
        mpc("c.hlsl", "float4(c.b, c.a / 8, c.g, 0.5)"),
    ]
    wanted = picture[..., [2, 0, 1, 3]] / 255
    if "--alpha=opaque" in options:
        wanted[..., 3] = 1
    assert_near(floats(*before, *passes, *after, *options, "-i", "in.png", any_engine, width=37), wanted, 1e-6)


def test_an_mpc_chain_is_opaque_on_video_and_with_no_input():
    first = write("a.hlsl", "sampler s0 : register(s0); float4 main() : COLOR { return float4(0, 0, 0, ALPHA); }")
    np.zeros(6, np.uint8).tofile("in.yuv")
    for alpha in [0.5, 3]:
        for source in [["--size", "2x2"], ["-i", "in.yuv", "--in-size", "2x2"]]:
            got = floats(first, mpc("b.hlsl", "c.aaaa / 4"), f"-DALPHA={alpha}", *source, width=2)
            assert (got == [alpha / 4] * 3 + [1]).all()


@pytest.mark.parametrize("host", ["native", "mpc", "wpf", "virtualdub", "obs"])
@pytest.mark.parametrize(
    "declarations, code",
    [
        ("sampler other : register(s1); sampler a : register(s0);", "tex2D(a, uv) - tex2D(other, uv)"),
        ("sampler other; sampler a : register(ps, S0);", "tex2D(a, uv) - tex2D(other, uv)"),
        ("sampler other; sampler a[2] : register(s0);", "tex2D(a[0], uv) - tex2D(other, uv)"),
        ("sampler other : register(s1); sampler unread : register(s0);", "150 / 255.0 - tex2D(other, uv)"),
        (
            "texture other, t; sampler b = sampler_state { Texture = <other>; };"
            "sampler a : register(s0) = sampler_state { Texture = <t>; };",
            "tex2D(a, uv) - tex2D(b, uv)",
        ),
        (
            "SamplerState s : register(s0); Texture2D other : register(t1); Texture2D t : register(t0);",
            "t.Sample(s, uv) - other.Sample(s, uv)",
        ),
    ],
)
def test_the_input_goes_to_register_zero(host, declarations, code):
    save("in.png", np.full((2, 2), 150))
    source = f"{declarations} float3 main(float2 uv : TEXCOORD) : COLOR {{ return ({code}).rgb; }}"
    got = apply(source, "--host", host, "--entry", "main", "-t", "other=" + save("other.png", np.full((2, 2), 50)))
    assert (got == [100, 100, 100, 255]).all()


@pytest.mark.parametrize(
    "source",
    [
        "SamplerState s : register(s0); Texture2D t;"
        "float4 main(float2 uv : TEXCOORD) : COLOR { return t.Sample(s, uv); }",
        "texture lut, vd_srctexture; sampler a : register(s0) = sampler_state { Texture = <lut>; };"
        "sampler b = sampler_state { Texture = <vd_srctexture>; };"
        "float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(a, uv) + tex2D(b, uv); }",
        'texture old < string previous = "output"; >; sampler a : register(s0) = sampler_state { Texture = <old>; };'
        "sampler b; float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(a, uv) + tex2D(b, uv); }",
    ],
)
def test_register_zero_yields_where_it_cannot_be_the_input(picture, source):
    assert (apply(source) == picture).all()


def test_a_sampler_without_a_register_lands_in_register_zero(picture):
    source = """sampler mask : register(s1); sampler scene;
        float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(mask, uv) + tex2D(scene, uv) / 2; }"""
    assert_near(apply(source, "-t", "mask=" + save("mask.png", 0 * picture)), picture / 2)


@pytest.mark.parametrize("name", ["ddx_ddy", "DdxUvDdyUv"])
def test_wpf_supplies_the_step_of_a_pixel(picture, name):
    source = f"""sampler2D input : register(s0); float4 {name} : register(c6);
        float4 main() : COLOR {{ return float4({name}.xw, {name}.y + {name}.z, 1); }}"""
    assert parameters(source) == []
    assert_near(floats("a.fx", "-i", "in.png", width=37), [1 / 37, 1 / 11, 0, 1], 1e-7)


def test_wpf_reads_its_comments():
    amount, centre, tint, named, plain = parameters(
        """
        /// <summary>How much.</summary>
        /// <minValue>-1</minValue> <maxValue>5</maxValue> <defaultValue>2.5</defaultValue>
        float amount : register(C0);
        /// <defaultValue>0.5, .25</defaultValue>
        float2 centre : register(C1);
        /// <defaultValue>#00FF0000</defaultValue>
        float4 tint : register(C2);
        /// <defaultValue>CornflowerBlue</defaultValue>
        float4 named : register(C3);
        float4 plain : register(C4);"""
        + BODY
    )
    assert (amount["label"], amount["min"], amount["max"], amount["default"]) == ("How much.", -1, 5, [2.5])
    assert [p["default"] for p in (centre, tint, named, plain)] == [
        [0.5, 0.25],
        [1, 0, 0, 0],
        pytest.approx([100 / 255, 149 / 255, 237 / 255, 1]),
        [0, 0, 0, 1],
    ]


def test_wpf_works_on_premultiplied_colour(picture):
    source = """sampler2D other : register(s1); sampler2D input : register(s0);
        float4 main(float2 uv : TEXCOORD) : COLOR { float4 c = tex2D(input, uv); return float4(c.a - c.rgb, c.a); }"""
    visible = picture[..., 3] > 0
    assert_near(apply(source)[visible], (picture * [-1, -1, -1, 1] + [255, 255, 255, 0])[visible])


def test_a_virtualdub_bloom_matches_its_formula(picture, backend):
    got = apply((ROOT / "samples/bloom.fx").read_text(), "-p", "threshold=0.4", "-p", "strength=1.5", backend)

    def blurred(codes, x, y):  # each pass rounds to 8 bits
        return np.rint(sum(w / 16 * shifted(codes, n * x, n * y) for n, w in zip(range(-2, 3), [1, 4, 6, 4, 1])))

    glow = blurred(blurred(np.maximum(picture - 102, 0), 1, 0), 0, 1)
    assert_near(got[..., :3], np.minimum(picture + 1.5 * glow, 255)[..., :3], 2.01)
    assert (got[..., 3] == picture[..., 3]).all()
    strength = parameters((ROOT / "samples/bloom.fx").read_text())[1]
    assert (strength["min"], strength["max"], strength["step"]) == (0, 4, 0.05)


def test_virtualdub_remembers_two_frames_and_wraps():
    source = """texture vd_srctexture, vd_prevsrctexture, vd_prevsrc2texture;
        sampler a = sampler_state { Texture = (vd_srctexture); }, b = sampler_state { Texture = <vd_prevsrctexture>; },
                c = sampler_state { Texture = <vd_prevsrc2texture>; };
        float4 main(float2 uv : TEXCOORD) : COLOR {
            return float4(tex2D(a, uv + 1.4).r, tex2D(b, uv).r, tex2D(c, uv).r, 1);
        }"""
    np.repeat(np.uint8([10, 11, 20, 21, 30, 31]), 4).tofile("in.raw")
    got = floats(write("a.fx", source), "-i", "in.raw", "--in-size", "2x1", width=2)
    assert_near(got[:, 0, :3] * 255, [[11, 10, 10], [21, 10, 10], [31, 20, 10]], 0.01)


def test_an_obs_fragment_gets_its_frame(picture):
    source = """uniform string notes = 'no semicolon'
        uniform float2 uv_size;
        float never_called() { return broken; }
        float4 mainImage(VertData v) : TARGET {
            float4 c = image.Sample(textureSampler, v.uv + uv_pixel_interval * float2(1, 0));
            return float4(c.rg, mod(-v.pos.y - 0.5, uv_size.x) / 255, c.a);
        }"""
    got = apply(source)
    assert (got[:, :-1, [0, 1, 3]] == picture[:, 1:, [0, 1, 3]]).all() and (got[:, -1, 3] == 0).all()
    assert (got[:, 0, 2] == 36 - np.arange(11)).all()


def test_an_obs_effect_draws_through_its_projection(picture):
    source = """uniform float4x4 ViewProj; uniform texture2d image;
        sampler_state edge { Filter = Bilinear; AddressU = Border; BorderColor = FF00FF00; };
        struct V { float4 pos : POSITION; float2 uv : TEXCOORD0; };
        V Place(V v) { v.pos = mul(float4(v.pos.xyz, 1), ViewProj); v.uv.x += 2.0 / 37; return v; }
        float4 Draw(V v) : TARGET { return image.Sample(edge, v.uv); }
        technique Other { pass { vertex_shader = Place(v); pixel_shader = Missing(v); } }
        technique Draw { pass { vertex_shader = Place(v); pixel_shader = Draw(v); } }"""
    got = apply(source)
    assert (got[:, :-2] == picture[:, 2:]).all() and (got[:, -2:] == [0, 255, 0, 255]).all()


def test_obs_parameters():
    size, kind, colour = parameters(
        """
        uniform float size<string label = "Size"; float minimum = 1; float maximum = 9; float step = 2;>= 3;
        uniform int kind<string widget_type = "select"; int option_0_value = 5; string option_0_label = "Five";> = 5;
        uniform float4 colour;
        float4 mainImage(VertData v) : TARGET { return 0; }"""
    )
    assert (size["label"], size["min"], size["max"], size["step"], size["default"]) == ("Size", 1, 9, 2, [3])
    assert kind["choices"] == [{"name": "Five", "value": 5}] and colour["default"] == [1, 1, 1, 1]


def test_an_obs_texture_may_name_its_file(picture):
    source = """uniform texture2d paper = "paper.png";
        float4 mainImage(VertData v) : TARGET { return paper.Sample(textureSampler, v.uv); }"""
    assert "-t paper=FILE" in shdc("run", write("a.fx", source), "-i", "in.png", "-o", "out.png").stderr
    paper = noise(11, 37, 4, seed=2)
    assert os.path.exists(save("paper.png", paper)) and (apply(source) == paper).all()
    assert (apply(source, "-t", "paper=in.png") == picture).all()


def test_an_obs_transition_starts_from_the_input(picture):
    source = """uniform texture2d image_a; uniform texture2d image_b;
        float4 mainImage(VertData v) : TARGET { return image_a.Sample(textureSampler, v.uv); }"""
    assert (apply(source) == picture).all()


TRANSITION = """uniform texture2d image_a; uniform texture2d image_b;
    uniform float transition_time = 0.5; uniform bool convert_linear;
    float4 mainImage(VertData v) : TARGET {
        float4 a = image_a.Sample(textureSampler, v.uv), b = image_b.Sample(textureSampler, v.uv), c = %s;
        if (convert_linear) c.rgb = srgb_nonlinear_to_linear(c.rgb) * %s;
        return c;
    }"""
FADE = TRANSITION % ("lerp(a, b, transition_time)", 1)


def transition(source, *options, frames=5):
    """The red codes of a run from gray 128 to 28."""
    np.full(frames, 128, np.uint8).tofile("in.raw")
    video = ["-i", "in.raw", "--in-size", "1x1", "--in-format", "gray", "--range", "full"]
    other = save("b.png", np.full((1, 1), 28))
    return floats(write("a.shader", source), *video, "-t", f"image_b={other}", *options, width=1)[:, 0, 0] * 255


def test_an_obs_transition_runs_over_the_output_and_keeps_its_brightness(any_engine):
    assert_near(transition(FADE, any_engine), [128, 103, 78, 53, 28], 0.01)
    assert_near(transition(FADE, any_engine, "--frames", "1:4"), [128, 78, 28], 0.01)
    assert_near(transition(FADE, any_engine, "-p", "convert_linear=false"), [128, 103, 78, 53, 28], 0.01)


def test_an_obs_transition_stands_still_if_told_to_or_in_one_picture():
    assert_near(transition(FADE, "-p", "a.transition_time=0.25"), [103] * 5, 0.01)
    assert_near(transition(FADE, frames=1), [78], 0.01)


def test_an_obs_transition_takes_a_second_of_a_pipe():
    options = ["-t", "image_b=" + save("b.png", np.zeros((1, 1))), "--in-size", "1x1", "--rate", "3", "-i", "-"]
    done = shdc("run", write("a.shader", FADE), *options, "-o", "-", stdin=bytes([200, 200, 200, 255] * 5))
    assert list(done.stdout[::4]) == [200, 100, 0, 0, 0] and "--frames" in done.stderr


def test_what_an_obs_transition_does_to_light_is_encoded():
    assert_near(transition(TRANSITION % ("a", 0.5)), 255 * to_srgb(to_light(np.array(128 / 255)) / 2), 0.01)


def test_the_image_of_an_obs_transition_changes_halfway():
    assert_near(transition(TRANSITION % ("image.Sample(textureSampler, v.uv)", 1)), [128, 128, 28, 28, 28], 0.01)


def test_an_obs_transition_that_knows_only_image_takes_one_scene_or_two(picture):
    source = """uniform float transition_time = 0.5; uniform bool convert_linear = true;
        float4 mainImage(VertData v) : TARGET {
            float4 c = image.Sample(textureSampler, v.uv);
            return float4(srgb_nonlinear_to_linear(c.rgb), c.a);
        }"""
    assert_near(transition(source), [128, 128, 28, 28, 28], 0.01)
    assert (apply(source) == picture).all()


def test_an_obs_filter_may_fade_its_image_into_another():
    source = """uniform texture2d image_b; uniform float transition_time;
        float4 mainImage(VertData v) : TARGET { return lerp(image.Load(0), image_b.Load(0), transition_time); }"""
    assert_near(transition(source), [128, 103, 78, 53, 28], 0.01)


def test_an_obs_filter_keeps_a_parameter_with_a_transitions_name():
    source = "uniform float transition_time = 0.25; float4 mainImage(VertData v) : TARGET { return transition_time; }"
    assert (floats(write("a.fx", source), "--size", "1x1", "--frames", "0:3", width=1)[..., 0] == 0.25).all()


def test_obs_takes_the_constructors_of_arrays(picture):
    source = """float4 mainImage(VertData v) : TARGET {
        float gains[2] = float[2](0.2, 0.4);
        float2 pairs[] = float2[](float2(0, 1), float2(0, 0.8));
        return float4(gains[0], (float[2](0, gains[1]))[1], pairs[1].y, 1);
    }"""
    assert (apply(source) == [51, 102, 204, 255]).all()
