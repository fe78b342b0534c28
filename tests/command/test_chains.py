"""Several shaders as one: their order, their names, their sizes, their alpha and their memory."""
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import (
    PROGRAM,
    assert_near,
    codes,
    ffmpeg,
    floats,
    load,
    needs_module,
    noise,
    planar,
    raw,
    save,
    shdc,
    shifted,
    to_light,
    to_srgb,
    write,
)
from peers import probe
from PIL import Image

GAIN = "sampler s; float gain = 1; float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(s, uv) * gain; }"


@pytest.fixture
def opaque():
    """in.png from 0 to 1."""
    pixels = noise(11, 37, 3)
    save("in.png", pixels)
    return pixels / 255


def run(*arguments):
    return floats(*arguments, "-i", "in.png", width=37)[..., :3]


def sharpened(rgb, amount):
    return rgb + amount * (4 * rgb - sum(shifted(rgb, *way) for way in [(1, 0), (-1, 0), (0, 1), (0, -1)]))


def test_names_and_code_run_in_the_order_given(opaque, any_engine):
    got = run(
        "-e", "pixel.rgb * 2", "sharpen", "--eval=pixel.rgb * pixel.rgb", "sharpen", "-e1 - pixel.rgb", any_engine
    )
    assert_near(got, 1 - sharpened(sharpened(opaque * 2, 0.5) ** 2, 0.5), 1e-3)


@pytest.mark.parametrize(
    "words",
    [
        "sharpen:amount=.2 identity sharpen:amount=2",
        "sharpen identity sharpen -p 1.amount=.2 -p 3.amount=2",
        "sharpen:amount=.2 identity sharpen -p amount=2",
        "sharpen identity sharpen -p sharpen.amount=2 -p 1.amount=.2",
        "sharpen identity sharpen -p 1.amount=.2 -p sharpen.amount=2 -p amount=7",
    ],
)
def test_each_link_has_its_own_parameters(opaque, words):
    assert_near(run(*words.split()), sharpened(sharpened(opaque, 0.2), 2), 1e-4)


@pytest.mark.parametrize(
    "words, form",
    [
        ("sharpen -p amount=.2 gaussian_blur sharpen -p amount=2", "sharpen:amount=.2 ... sharpen:amount=2"),
        ("-e pixel*k -p k=1 -e pixel+k -p k=2", "-p 1.k=1 ... -p 2.k=2"),
        ("overlay -t top=a.png overlay -t top=b.png", "overlay:top=a.png ... overlay:top=b.png"),
    ],
)
def test_two_values_for_one_name_are_an_error_that_shows_the_way(opaque, words, form):
    assert form in shdc("run", *words.split(), "-i", "in.png", "-o", "out.png", status=2).stderr


def test_the_later_value_wins_where_only_one_link_has_the_name(opaque):
    assert_near(run("sharpen", "identity", "-p", "amount=1", "-p", "amount=2"), sharpened(opaque, 2), 1e-4)


@pytest.mark.parametrize(
    "words, complaint",
    [
        ("sharpen:amont=1 levels", "did you mean 'amount'"),
        ("sharpen:amount=x levels", "takes a number"),
        ("sharpen:2 levels", "NAME=VALUE"),
        ("sharpen levels -p 2.amount=1", "levels has no parameter 'amount'"),
        ("sharpen levels -p 3.amount=1", "the links are 1 to 2"),
        ("-e pixel -p k=1", "no parameter 'k'"),
    ],
)
def test_a_wrong_setting_is_named(opaque, words, complaint):
    assert complaint in shdc("run", *words.split(), "-i", "in.png", "-o", "out.png", status=2).stderr
    assert complaint in shdc("check", *words.split(), status=2).stderr


def test_settings_take_textures_and_a_file_of_the_whole_name_wins(opaque):
    save("a:b.png", np.full((11, 37, 3), 51))
    assert_near(run("overlay:top=a:b.png:opacity=0.5"), opaque / 2 + 0.1, 1e-5)
    write("g.fx", GAIN)
    write("g.fx:gain=2", GAIN.replace("= 1", "= 3"))
    assert_near(run("g.fx:gain=2", "g.fx:gain=5", "g.fx:gain=2:gain=7"), opaque * 3 * 5 * 7, 1e-3)


def test_code_sees_the_names_of_parameters_and_textures(opaque):
    save("other.png", noise(11, 37, 3, seed=2))
    code = "(flip ? pixel.bgr : pixel.rgb) * tint * gain + tex2D(other, uv).rgb * at.y + max(list[4], 0)"
    values = "flip=true", "tint=#ff8000", "gain=2", "at=0,0.5", "list=1,2,3,4,5"
    got = run("-e", code, *(f"-p{value}" for value in values), "-t", "other=other.png")
    assert_near(got, opaque[..., ::-1] * [2, 256 / 255, 0] + load("other.png")[..., :3] / 510 + 5, 1e-5)


def test_an_entry_is_for_the_links_that_are_files(opaque):
    write("g.fx", GAIN.replace("main", "Other"))
    assert_near(run("g.fx:gain=2", "identity", "-e", "pixel + 1", "--entry=Other"), opaque * 2 + 1, 1e-5)


def test_a_variable_of_the_code_is_no_parameter(opaque):
    got = run("transpose", "-e", "float mode = 2; pixel * mode", "-p", "mode=vflip")
    assert_near(got, opaque[::-1] * 2, 1e-5)


def test_a_name_for_another_link_does_not_disturb_code(opaque):
    write("m.fx", GAIN.replace("gain", "max"))
    assert_near(run("m.fx", "-e", "max(pixel, 1)", "-p", "max=2"), np.maximum(opaque * 2, 1), 1e-5)


def test_the_size_goes_to_the_link_that_scales(any_engine):
    save("in.png", np.indices((512, 512)).sum(0) % 3 // 2 * 255)
    chain = "srgb_to_linear", "resize", "linear_to_srgb"
    shdc("run", *chain, "--size", "64x64", "-i", "in.png", "-o", "out.png", any_engine)
    assert_near(load("out.png")[4:-4, 4:-4, :3], 255 * to_srgb(np.array(1 / 3)), 1.5)


def test_the_size_is_not_handed_back_across_a_link_that_changes_it(picture):
    def graph(last):
        return shdc("dump", "resize", last, "--size=20x30", "-i", "in.png", "--stage=graph").stdout.decode()

    write("half.fx", GAIN + "technique { pass < float scale = 0.5; > { PixelShader = compile ps_3_0 main(); } }")
    assert "resize.second, over 37x11" in graph("half.fx")
    assert "resize.second, over 30x20" in graph("transpose")


def test_a_link_that_has_been_given_a_size_keeps_it(picture):
    graph = shdc("dump", "resize:width=8", "identity", "--size=37x11", "-i", "in.png", "--stage=graph").stdout.decode()
    assert "resize.second, over 8x2" in graph


@pytest.mark.parametrize("place", ["uv.x, 0.1 + shd_frame * 0.3", "0.1 + shd_frame * 0.3, uv.y"])
def test_a_window_follows_a_place_that_moves_with_time(place, any_engine):
    frames = planar(noise(3, 48, 64, 3))
    chain = "sharpen", "-e", f"tex2D(src, float2({place}))", "--precise"
    sharp = raw(frames, "rgb24", "64x48", "sharpen", "--precise", "--out-format=gbrapf32le")
    apart = raw(sharp, "gbrapf32le", "64x48", *chain[1:], "--out-format=rgb24", "--dither=none")
    assert raw(frames, "rgb24", "64x48", *chain, any_engine) == apart


def test_light_from_a_table_is_exact(picture, backend):
    save("in.png", np.arange(256 * 4).reshape(4, 64, 4) * 7 % 256)
    got = floats("srgb_to_linear", "-i", "in.png", backend, width=64)[..., :3]
    assert_near(got, to_light(load("in.png")[..., :3] / 255), 5e-6)


@pytest.mark.parametrize(
    "siting, weights",
    [("left", [1, 3, 3, 1]), ("center", [1, 3, 3, 1]), ("topleft", [2, 4, 2, 0]), ("top", [2, 4, 2, 0])],
)
def test_chroma_is_reduced_at_its_siting(siting, weights, any_engine):
    rows = noise(16, 1, 1).repeat(8, 1)
    frame = planar(np.full((16, 8), 100), rows, 255 - rows)
    got = codes(raw(frame, "yuv444p", "8x16", "identity", "--siting", siting, "--out-format=yuv420p", any_engine))
    wanted = sum(weight * shifted(rows, 0, n - 1) for n, weight in enumerate(weights))[::2, :4, 0] / 8
    assert_near(got[128:160].reshape(8, 4), wanted)


def has_alpha(*arguments):
    """Whether the output of in.y4m, which has no alpha, gets some."""
    done = shdc("run", *arguments, "-i", "in.y4m", "-o", "out.nut")
    assert "no place for alpha" not in done.stderr
    return any(sign in probe("out.nut")[0]["pix_fmt"] for sign in ("yuva", "bgra", "gbrap"))


@pytest.fixture
def video():
    ffmpeg("-f", "lavfi", "-i", "testsrc2=64x48:r=5", "-t", 4, "-pix_fmt", "yuv420p", "in.y4m")


@needs_module
def test_a_late_fade_gets_alpha(video):
    shdc("run", "-e", "float4(pixel.rgb, 1 - saturate(shd_time - 2))", "-i", "in.y4m", "-o", "out.mov")
    alpha = codes(ffmpeg("-i", "out.mov", "-vf", "alphaextract,format=gray", "-f", "rawvideo", "-")).reshape(20, -1)
    assert_near(alpha, 255 * (1 - np.clip(np.arange(20) / 5 - 2, 0, 1))[:, None], 1.5)


@needs_module
@pytest.mark.parametrize("precise", [[], ["--precise"]])
@pytest.mark.parametrize(
    "words, is_opaque",
    [
        ("gaussian_blur resize sharpen --size=40x30", True),
        ("gaussian_blur:sigma=40", True),
        ("resize:kernel=lanczos:width=4", True),
        ("overlay:top=logo.png", True),
        ("colorkey:background=photo.png", True),
        ("-e pixel*(uv.x+(1-uv.x))", True),
        ("-e float4(pixel.rgb,k) -p k=1", True),
        ("-e float4(pixel.rgb,k) -p k=0.9", False),
        ("-e float4(pixel.rgb,1-pixel.g)", False),
        ("-e pixel*(shd_frame!=1000)", False),
        ("-e pixel*(1-saturate(shd_time/1e9))", False),
        ("-e pixel*(xy.x!=63.5||xy.y!=47.5)", False),
        ("colorkey", False),
        ("colorkey:background=logo.png", False),
        ("colorkey -e pixel.a=1", True),
    ],
)
def test_the_graph_decides_on_alpha(video, words, is_opaque, precise):
    save("logo.png", noise(9, 9, 4))
    save("photo.png", noise(9, 9, 3))
    assert has_alpha(*words.split(), *precise, "--frames=:2") != is_opaque


LIBRARY = [line.split()[0] for line in shdc("list").stdout.decode().splitlines()]


@needs_module
@pytest.mark.parametrize("name", sorted(set(LIBRARY) - {"colorkey", "chromakey"}))
def test_the_library_leaves_video_opaque(video, name):
    save("logo.png", noise(9, 9, 4))
    save("cube.png", noise(9, 3, 4))
    textures = {
        "overlay": ":top=logo.png",
        "lut": ":table=cube.png",
        "compare": ":other=logo.png",
        "stack": ":other=in.y4m",
    }
    assert not has_alpha(name + textures.get(name, ""), "--frames=:2")


@needs_module
@pytest.mark.parametrize(
    "host, text",
    [
        ("mpc", "sampler s0; float4 main(float2 t : TEXCOORD0) : COLOR { return tex2D(s0, t) - tex2D(s0, t + 0.1); }"),
        (
            "wpf",
            "sampler2D input : register(s0); float4 main(float2 uv : TEXCOORD) : COLOR { float4 c = 0;"
            "for (int n = 0; n < 15; n++) c += tex2D(input, uv * (1 - n * 0.01)); return c / 15; }",
        ),
        (
            "obs",
            "float4 mainImage(VertData v) : TARGET { float4 c = image.Sample(textureSampler, v.uv);"
            "return lerp(c, float4(1, 0, 0, 1), 0.5 + 0.5 * sin(elapsed_time)); }",
        ),
        (
            "native",
            'sampler s; texture old < string previous = "input"; >; sampler o = sampler_state { Texture = <old>; };'
            "float4 main(float2 uv : TEXCOORD) : COLOR { return (tex2D(s, uv) + tex2D(o, uv)) / 2; }",
        ),
    ],
)
def test_ordinary_shaders_leave_video_opaque(video, host, text):
    assert not has_alpha(write("a.fx", text), "a.fx", "--host", host, "--frames=:2")


@needs_module
def test_transparency_is_named_whenever_it_comes(video):
    fade = "run", "-e", "float4(pixel.rgb, 1 - saturate(shd_time - 2))", "-i", "in.y4m"
    assert "transparency from frame 11 on is lost" in shdc(*fade, "-o", "out.mp4").stderr
    assert "transparency from frame 11 on is lost" in shdc(*fade, "-o", "a.y4m", "--out-format=yuv420p").stderr
    assert "transparency" not in shdc(*fade, "-o", "out.mp4", "--frames=:11").stderr
    assert "transparency" not in shdc(*fade, "-o", "out.mp4", "--alpha=opaque").stderr


@needs_module
def test_the_later_picture_of_a_cut_counts_for_alpha(video):
    write(
        "cut.shader",
        "uniform texture2d image_a; uniform texture2d image_b; uniform float transition_time;"
        "uniform bool convert_linear;"
        "float4 mainImage(VertData v) : TARGET { return image.Sample(textureSampler, v.uv); }",
    )
    for channels, is_clear in (3, False), (4, True):
        save("b.png", noise(48, 64, channels))
        assert has_alpha("cut.shader:image_b=b.png", "--host=obs") == is_clear


def test_a_nan_in_alpha_is_named(opaque):
    code = "float w = step(0.5, pixel.r); pixel * w / w"
    assert "transparency is lost" in shdc("run", "-e", code, "-i", "in.png", "-o", "out.jpg").stderr


def test_the_question_of_alpha_has_the_limits_of_the_run():
    code = "float a = 0; [loop] for (int n = 0; n < 1100000 + uv.x; ++n) a = max(a, n % 2); float4(pixel.rgb, a)"
    assert shdc("run", "-e", code, "--size=1x1", "--max-iterations=2000000", "-o", "out.jpg").stderr == ""


def test_a_very_wide_picture_needs_no_trial():
    Image.new("RGB", (20000, 1000), (10, 20, 30)).save("in.jpg")
    assert shdc("run", "resize", "-p", "width=18000", "-i", "in.jpg", "-o", "out.jpg").stderr == ""
    assert Image.open("out.jpg").size == (18000, 900)


def peak_megabytes(*arguments):
    command = "/usr/bin/time", "-f", "%M", PROGRAM, "run", *arguments, "-o", "out.raw"
    return int(subprocess.run(command, capture_output=True, check=True).stderr.split()[-1]) / 1024


@pytest.mark.skipif("SHDC_IS_SANITIZED" in os.environ, reason="the sanitizers take memory of their own")
def test_a_long_chain_keeps_rows_and_not_frames():
    Path("in.raw").write_bytes(planar(noise(1080, 1920, 4)))
    source = "-i", "in.raw", "--in-size=1920x1080", "--in-format=rgba", "--threads=2"
    assert peak_megabytes(*["sharpen"] * 30, *source) < 100
    assert peak_megabytes(*["sharpen:amount=0"] * 300, *source) < 200
    assert Path("out.raw").read_bytes() == Path("in.raw").read_bytes()


def test_limits_apply_to_each_link(opaque):
    code = "[loop] for (int n = 0; n < 60 + pixel.a; ++n) pixel.rgb += 1; pixel"
    assert_near(run("-e", code, "-e", code, "--max-iterations=100"), opaque + 122, 1e-3)


def test_the_graph_its_code_and_its_times_can_be_seen(picture):
    chain = "levels", "grayscale", "sharpen", "-i", "in.png"
    assert "stage 1: levels + grayscale, over 37x11" in shdc("dump", *chain, "--stage=graph").stdout.decode()
    lowered = shdc("dump", *chain, "--stage=lowered").stdout.decode()
    assert "; stage 2: sharpen" in lowered and "load" in lowered and "sample" not in lowered
    stages = json.loads(shdc("bench", *chain, "--json").stdout)["stages"]
    assert [stage["name"] for stage in stages] == ["levels + grayscale", "sharpen"]
    assert all(stage["ms_min"] > 0 for stage in stages)
    names = [
        each["name"]
        for each in json.loads(shdc("info", "sharpen", "gaussian_blur", "sharpen", "--json").stdout)["parameters"]
    ]
    assert names == ["1.amount", "gaussian_blur.sigma", "3.amount"]
