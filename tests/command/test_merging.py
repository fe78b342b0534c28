"""Blending, write masks, several targets, and the triangle of SV_VertexID."""
import numpy as np
import pytest
from conftest import assert_near, floats, shdc, to_light, to_srgb, write

COLOUR = np.array([0.9, 0.25, 0.5, 0.75])
DRAW = """sampler src;
    float4 Draw() : COLOR { return float4(0.9, 0.25, 0.5, 0.75); }
    float4 Left(float2 xy : VPOS) : COLOR { clip(4 - xy.x); return Draw(); }"""


def run(source, *options, width=37):
    return floats(write("a.fx", source), "-i", "in.png", *options, width=width)


def drawn(*states, shader="Draw"):
    return run(DRAW + "technique {%s}" % "".join("pass { %s PixelShader = %s; }" % (each, shader) for each in states))


# From Direct3D's table of D3DBLEND.
FACTORS = {
    "Zero": lambda s, d: 0,
    "One": lambda s, d: 1,
    "SrcColor": lambda s, d: s,
    "InvSrcColor": lambda s, d: 1 - s,
    "SrcAlpha": lambda s, d: s[3],
    "InvSrcAlpha": lambda s, d: 1 - s[3],
    "DestAlpha": lambda s, d: d[..., 3:],
    "InvDestAlpha": lambda s, d: 1 - d[..., 3:],
    "DestColor": lambda s, d: d,
    "InvDestColor": lambda s, d: 1 - d,
    "SrcAlphaSat": lambda s, d: np.where(np.arange(4) < 3, np.minimum(s[3], 1 - d[..., 3:]), 1),
}


@pytest.mark.parametrize("first, second", list(zip(FACTORS, reversed(FACTORS))))
def test_each_factor(picture, first, second):
    under = picture / 255
    wanted = COLOUR * FACTORS[first](COLOUR, under) + under * FACTORS[second](COLOUR, under)
    assert_near(drawn(f"AlphaBlendEnable = TRUE; SrcBlend = {first}; DestBlend = {second};"), wanted, 1e-6)


@pytest.mark.parametrize(
    "name, operation",
    [("Subtract", lambda s, d: s * 0.75 - d), ("RevSubtract", lambda s, d: d - s * 0.75)]
    + [("Min", np.minimum), ("Max", np.maximum)],
)
def test_each_operation_with_alpha_apart(picture, name, operation):
    got = drawn(
        f"AlphaBlendEnable = 1; SrcBlend = 5; DestBlend = One; BlendOp = {name}; "
        "SeparateAlphaBlendEnable = true; SrcBlendAlpha = Zero; DestBlendAlpha = SrcAlpha;"
    )
    assert_near(got[..., :3], operation(COLOUR, picture / 255)[..., :3], 1e-6)
    assert_near(got[..., 3], picture[..., 3] / 255 * 0.75, 1e-6)


def test_passes_draw_over_each_other_and_a_discarded_pixel_stays(picture):
    add = "AlphaBlendEnable = true; DestBlend = One;"
    wanted = picture / 255
    wanted[:, :5] += 2 * COLOUR
    wanted[:, :5, [0, 3]] = COLOUR[[0, 3]]
    assert_near(drawn(add, add, "ColorWriteEnable = RED | ALPHA;", shader="Left"), wanted, 1e-6)


def test_srgb_blends_light(picture):
    got = drawn("SRGBWriteEnable = true; AlphaBlendEnable = true; SrcBlend = SrcAlpha; DestBlend = InvSrcAlpha;")
    assert_near(got[..., :3], to_srgb(COLOUR * 0.75 + to_light(picture / 255) * 0.25)[..., :3], 1e-5)


def test_a_target_is_blended_with_the_frame_before_and_bytes_clamp_first(any_engine):
    source = """texture a, b < string format = "rgba"; >; sampler s;
        void Both(out float4 x : COLOR0, out float4 y : COLOR1) { x = y = float4(-1, 0.2, 0, 1); }
        float4 Show() : COLOR { return float4(a.Sample(s, 0.5).rg, b.Sample(s, 0.5).rg); }
        technique { pass < string target = "a, b"; > { AlphaBlendEnable = true; DestBlend = One; PixelShader = Both; }
                    pass { PixelShader = Show; } }"""
    got = floats(write("a.fx", source), "--size=1x1", "--frames=:3", any_engine, width=1)[:, 0]
    assert_near(got, np.outer([1, 2, 3], [-1, 0.2, 0, 0.2]), 1e-6)


def test_eight_targets_of_one_pass(picture, any_engine):
    source = """sampler src; texture t0, t1, t2, t3 < string format = "rgba64le"; >, t4, t5, t6, t7;
        void All(float2 uv : TEXCOORD, out float4 all[8] : SV_Target) {
            for (int n = 0; n < 8; ++n) all[n] = tex2D(src, uv) / (n + 1);
        }
        float4 Sum(int2 xy : VPOS) : COLOR {
            xy.x = 36 - xy.x;
            return t0[xy] + 2 * t1[xy] + 3 * t2[xy] + 4 * t3[xy] + 5 * t4[xy] + 6 * t5[xy] + 7 * t6[xy] + 8 * t7[xy];
        }
        technique { pass < string target = "t0, t1, t2, t3, t4, t5, t6, t7"; > { PixelShader = All; }
                    pass { PixelShader = Sum; } }"""
    assert_near(run(source, any_engine), 8 * picture[:, ::-1] / 255, 1e-4)
    write("a.fx", source.replace("t7;", "t7 < float scale = 2; >;"))
    assert "must have one size" in shdc("run", "a.fx", "-i", "in.png", "-o", "out.png", status=1).stderr


TRIANGLE = """struct Vertex {
        float4 place : SV_Position; float2 uv : TEXCOORD; uint big : A; nointerpolation float id : B;
    };
    Vertex Place(uint id : SV_VertexID) {
        float4 places[3] = { %s };
        Vertex vertex = { places[id], 2 * (id == uint2(2, 1)), 0xFFFFFF01 + id, id + 5 };
        return vertex;
    }
    float4 Show(Vertex v) : COLOR { return float4(v.uv, (v.big & 255) + v.id, 1); }
    technique { pass { VertexShader = compile vs_4_0 Place(); PixelShader = compile ps_4_0 Show(); } }"""


@pytest.mark.parametrize(
    "places",
    [
        [[-1, 1, 0, 1], [-1, -3, 0, 1], [3, 1, 0, 1]],
        [[-0.8, 0.9, 0, 1], [0.13, -0.7, 0, 1], [0.9, 0.31, 0, 1]],
        [[-0.8, 0.9, 0, 1], [0.3, -1.9, 0, 2], [2.8, 1, 0, 3]],
    ],
)
def test_a_triangle_from_vertex_numbers(places, backend):
    source = TRIANGLE % ", ".join(str(number) for place in places for number in place)
    got = floats(write("a.fx", source), "--size=23x17", backend, width=23)
    x, y = np.meshgrid((np.arange(23) + 0.5) / 11.5 - 1, 1 - (np.arange(17) + 0.5) / 8.5)
    weights = np.stack([x, y, np.ones_like(x)], 2) @ np.linalg.inv(np.array(places)[:, [0, 1, 3]])
    uv = 2 * weights[..., :0:-1] / weights.sum(axis=2, keepdims=True)
    wanted = np.dstack([uv, np.full_like(x, 6), np.ones_like(x)]) * (weights >= 0).all(axis=2, keepdims=True)
    assert_near(got, wanted, 1e-5)


def test_a_mask_needs_no_input_and_a_second_colour_alone_is_no_output():
    write("a.fx", DRAW + "technique { pass { ColorWriteEnable = 0xFFFFFFF3; PixelShader = Draw; } }")
    assert_near(floats("a.fx", "--size=1x1", width=1), [0.9, 0.25, 0, 1], 1e-6)
    write("a.fx", "float4 main() : COLOR1 { return 1; }")
    assert "no pass draws the output" in shdc("check", "a.fx", status=1).stderr
