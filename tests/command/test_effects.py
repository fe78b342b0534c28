import json
from pathlib import Path

import numpy as np
import pytest
from conftest import apply, assert_near, floats, load, noise, raw, save, shdc, write


def passes(*steps):
    """A technique of (function, annotations) pairs."""
    body = "".join(f"pass < {notes} > {{ PixelShader = compile ps_5_0 {name}(); }}" for name, notes in steps)
    return f"technique {{ {body} }}"


def test_a_technique_names_the_entry(picture):
    source = """float4 F(uniform float level) : COLOR { return level; }
        technique Dark { pass { PixelShader = compile ps_3_0 F(0.2); } }
        technique11 Light { pass { SetPixelShader(CompileShader(ps_5_0, F(0.8))); } }"""
    assert (apply(source)[..., 0] == 51).all()
    assert (apply(source, "--technique", "Light")[..., 0] == 204).all()


def test_targets_have_a_fixed_size_a_ratio_or_a_formula(picture):
    source = """int factor = 2;
        Texture2D fixed < int2 size = {7, 3}; >, ratio < float scale = 2; >,
                  formula < float2 size = shd_input_size.xy * factor + 1; >;
        float4 Size() : COLOR { return shd_size; }
        float4 Show() : COLOR { return float4(fixed[int2(0, 0)].xy, ratio[int2(0, 0)].x, formula[int2(0, 0)].y); }"""
    source += passes(*[("Size", f'string target = "{name}";') for name in ("fixed", "ratio", "formula")], ("Show", ""))
    assert (floats(write("a.fx", source), "-i", "in.png", "-p", "factor=3", width=37) == [7, 3, 74, 34]).all()


def test_a_target_rounds_and_clamps_only_if_it_has_a_format():
    source = """Texture2D plain, bytes < string format = "rgba"; >;
        float4 Fill() : COLOR { return float4(2, 0.301, 0, 0); }
        float4 Show() : COLOR { return float4(plain[int2(0, 0)].xy, bytes[int2(0, 0)].xy); }"""
    source += passes(("Fill", 'string target = "plain";'), ("Fill", 'string target = "bytes";'), ("Show", ""))
    assert_near(floats(write("a.fx", source), "--size", "1x1", width=1), [2, 0.301, 1, 77 / 255], 1e-6)


def test_the_last_pass_may_size_the_output(picture):
    source = "float4 F() : COLOR { return 1; }" + passes(("F", "float2 size = shd_input_size.yx;"))
    assert apply(source).shape == (37, 11, 4)


def test_an_extra_texture(picture):
    source = "sampler a, b; float4 main(float2 uv : TEXCOORD) : COLOR { return min(tex2D(a, uv), tex2D(b, uv)); }"
    other = noise(11, 37, 4, seed=2)
    assert (apply(source, "-t", "b=" + save("b.png", other)) == np.minimum(picture, other)).all()
    assert "'b'" in shdc("run", "shader.fx", "-i", "in.png", "-o", "out.png", status=2).stderr


def test_an_integer_texture_gives_the_codes(picture):
    source = "Texture2D<uint4> t; float4 main(float4 p : SV_Position) : SV_Target { return (t[p.xy] ^ 85) / 255.0; }"
    assert (apply(source) == picture ^ 85).all()


def test_previous_frames_and_the_clock():
    source = """Texture2D now, before < string previous = "input"; >, result < string previous = "output"; >;
        static const int2 at = 0;
        float4 main() : COLOR { return float4(before[at].r, result[at].g + now[at].r, shd_frame, shd_time * 25); }"""
    np.repeat(np.float32([1, 2, 4]), 4).tofile("in.raw")
    got = floats(write("a.fx", source), "-i", "in.raw", "--in-size", "1x1", "--in-format", "rgbaf32", width=1)
    assert_near(got[:, 0], [[1, 1, 0, 0], [1, 3, 1, 1], [2, 7, 2, 2]], 1e-6)


def test_a_histogram_counts_each_pixel_once_in_each_frame(backend):
    source = """Texture2D<uint4> picture; RWBuffer<uint> counts < int size = 200; >;
        void Count(float4 p : SV_Position) { InterlockedAdd(counts[picture[p.xy].g], 1); }
        float4 Show(float4 p : SV_Position) : COLOR { return counts[p.x]; }"""
    source += passes(("Count", ""), ("Show", "int2 size = {256, 1};"))
    frames = noise(2, 173, 301, 4)
    frames.astype(np.uint8).tofile("in.raw")
    got = floats(write("a.fx", source), "-i", "in.raw", "--in-size", "301x173", "--threads", "2", backend, width=256)
    for frame, counts in zip(frames, got[..., 0]):
        assert (counts == np.bincount(frame[..., 1].ravel()) * (np.arange(256) < 200)).all()
    described = json.loads(shdc("info", "a.fx", "--json").stdout)["passes"]
    assert [each["only_counts"] for each in described] == [True, False]


VERTEX = """sampler s;
    void V(inout float4 position : POSITION, inout float2 uv : TEXCOORD) { %s }
    float4 P(float2 uv : TEXCOORD) : COLOR { return tex2D(s, uv); }
    technique { pass { VertexShader = compile vs_3_0 V(); PixelShader = compile ps_3_0 P(); } }"""


def test_a_vertex_shader_runs_at_the_corners_only(picture):
    assert (apply(VERTEX % "uv = uv * uv;") == picture).all()


def test_a_vertex_shader_may_turn_and_move_the_quad():
    square = noise(8, 8, 4)
    save("in.png", square)
    assert (apply(VERTEX % "position.xy = float2(-position.y, position.x);") == np.rot90(square)).all()
    moved = apply(VERTEX % "position.x += 0.5;")
    assert (moved[:, 2:] == square[:, :6]).all() and (moved[:, :2] == 0).all()


def test_the_half_pixel_shift_of_direct3d_9_changes_nothing(picture):
    assert (apply(VERTEX % "position.xy += float2(-1, 1) * shd_size.zw;") == picture).all()


def test_alpha_can_be_chosen(picture):
    for choice, alpha in [("auto", 51), ("source", picture[..., 3]), ("opaque", 255)]:
        shdc("run", "-e", "pixel.a = 0.2", "--alpha", choice, "-i", "in.png", "-o", "out.png")
        assert (load("out.png")[..., 3] == alpha).all()
    assert "alpha" in shdc("run", "-e", "pixel.a = 0.2", "-i", "in.png", "-o", "out.jpg").stderr


def test_a_loop_may_start_near_the_largest_float(backend):
    code = "float m = 1e37; for (int n = 0; n < 900; ++n) m = m * 0.5 + tex2D(src, uv + n).r * 0.5; m"
    assert raw(bytes([77]), "gray", "1x1", "-e", code, backend) == bytes([77])


@pytest.mark.parametrize("alpha, layout", [(1, b"C420"), (0.5, b"C444alpha")])
def test_several_returns_add_alpha_only_if_one_gives_some(alpha, layout):
    save("in.png", noise(4, 4, 3))
    source = f"""sampler src; float4 main(float2 uv : TEXCOORD) : COLOR {{
        float4 c = tex2D(src, uv);
        if (c.r > 0.5) return 1;
        if (c.g > 0.5) return float4(c.bgr, {alpha});
        if (shd_frame == 2) return c.grba;
        return c;
    }}"""
    shdc("run", write("a.fx", source), "-i", "in.png", "-o", "out.y4m")
    assert layout in Path("out.y4m").read_bytes().partition(b"\n")[0]
