"""The states SRGBTexture and SRGBWriteEnable, against sRGB's formula."""
import numpy as np
import pytest
from conftest import apply, assert_near, floats, noise, planar, shdc, shifted, to_light, to_srgb, write

BETWEEN = "tex2D(s, uv + float2(0.25, 0.5) * shd_size.zw)"


def reader(states, code="tex2D(s, uv)"):
    return f"sampler s = sampler_state {{ {states} }}; float4 main(float2 uv : TEXCOORD) : COLOR {{ return {code}; }}"


def between(pixels):
    return sum(w * shifted(pixels, x, y) for x, y, w in [(0, 0, 3), (1, 0, 1), (0, 1, 3), (1, 1, 1)]) / 8


def light_of(pixels):
    return np.dstack([to_light(pixels[..., :3]), pixels[..., 3]])


def test_texels_are_decoded_before_they_are_blended_and_alpha_is_not(picture, any_engine):
    got = floats(write("a.fx", reader("SRGBTexture = TRUE;", BETWEEN)), "-i", "in.png", any_engine, width=37)
    assert_near(got, between(light_of(picture / 255)), 2e-6)


def test_video_is_decoded_as_rgb(any_engine):
    open("in.raw", "wb").write(planar(noise(8 * 6 * 3 // 2)))
    video = ["-i", "in.raw", "--in-size", "8x6", "--in-format", "yuv420p", any_engine]
    got = floats(write("a.fx", reader("SRGBTexture = 1;", BETWEEN)), *video, width=8)
    assert_near(got, between(light_of(floats("identity", *video, width=8))), 3e-5)


def test_a_border_is_light_already_and_each_sampler_has_its_own_state(picture):
    source = """Texture2D t; SamplerState plain;
        SamplerState decoding { SRGBTexture = true; AddressU = Border; BorderColor = {0.5, 0.5, 0.5, 1}; };
        float4 main(float2 uv : TEXCOORD) : COLOR {
            float2 left = uv - float2(0.5 * shd_size.z, 0);
            return float4(t.Sample(decoding, left).r, t.Sample(plain, uv).r, t.Gather(decoding, uv).w, 1);
        }"""
    got = floats(write("a.fx", source), "-i", "in.png", width=37)
    red = picture[..., 0] / 255
    assert_near(got[:, 0, 0], (0.5 + to_light(red[:, 0])) / 2, 2e-6)
    assert_near(got[..., 1:3], np.dstack([red, to_light(red)]), 2e-6)


@pytest.mark.parametrize("target", ["", 'string format = "rgba";'])
def test_a_target_holds_srgb_and_only_the_pass_that_asks_encodes(picture, any_engine, target):
    source = f"""sampler source; texture middle < {target} >;
        sampler again = sampler_state {{ Texture = <middle>; SRGBTexture = DECODE; }};
        float4 Copy(float2 uv : TEXCOORD, uniform sampler from) : COLOR {{ return tex2D(from, uv); }}
        technique {{
            pass < string target = "middle"; > {{ SRGBWriteEnable = true; PixelShader = compile ps_3_0 Copy(source); }}
            pass {{ PixelShader = compile ps_3_0 Copy(again); }}
        }}"""
    stored = to_srgb(picture[..., :3] / 255) * 255
    got = apply(source, "-DDECODE=false", any_engine)
    assert_near(got[..., :3], stored)
    assert (got[..., 3] == picture[..., 3]).all()
    held = np.rint(stored) if target else stored
    assert_near(apply(source, "-DDECODE=true", any_engine)[..., :3], to_light(held / 255) * 255)


def test_the_states_may_follow_a_parameter_or_a_constant(picture):
    source = """bool writes = true; static const bool reads = true;
        sampler s = sampler_state { SRGBTexture = (reads); };
        float4 Draw(float2 uv : TEXCOORD) : COLOR { return tex2D(s, uv); }
        technique { pass { SRGBWriteEnable = <writes>; PixelShader = compile ps_3_0 Draw(); } }"""
    assert (apply(source) == picture).all()
    assert_near(apply(source, "-p", "writes=false"), light_of(picture / 255) * 255)


def test_decoding_that_a_pass_asks_for_is_refused():
    source = reader("") + "technique { pass { SRGBTexture[0] = ON; PixelShader = compile ps_3_0 main(); } }"
    assert "not supported" in shdc("check", write("a.fx", source), "-DON=true", status=1).stderr
    shdc("check", "a.fx", "-DON=false")
