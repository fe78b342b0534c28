"""Plug-ins from `shdc frei0r`, in real hosts."""
import ctypes
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import (
    BUILD,
    assert_near,
    ffmpeg,
    load,
    loads_into_other_programs,
    noise,
    output_of,
    save,
    shdc,
    shifted,
    write,
)

pytestmark = [
    loads_into_other_programs,
    pytest.mark.skipif(not (BUILD / "lib/shd/frei0r.so").exists(), reason="shdc was built without frei0r"),
]

SHADER = """#include "parts/knobs.h"
sampler picture;
float3 main(float2 uv : TEXCOORD0) : COLOR {
    float3 c = tex2D(picture, uv + shift * shd_size.zw).rgb * tint * gain;
    return order == 1 ? c.bgr : invert ? 1 - c : c;
}"""
KNOBS = """// caf\xe9
float gain < string label = "Gain"; float min = 1; float max = TOP; > = 1;
float3 tint < string widget = "color"; > = 1;
bool invert;
int order < string choices = "rgb, bgr"; >;
int2 shift;"""


@pytest.fixture(autouse=True)
def plugins(monkeypatch, tmp_path):
    monkeypatch.setenv("FREI0R_PATH", str(tmp_path / "plugins"))


def make(*options):
    """The sources are gone by the time that the plug-in runs."""
    os.makedirs("source/parts")
    Path("source/parts/knobs.h").write_text(KNOBS, "latin-1")
    done = shdc("frei0r", write("source/my look.v2.fx", SHADER), "-D", "TOP=3", "-o", "plugins", *options)
    shutil.rmtree("source")
    return done.stdout.decode()


def through_ffmpeg(pixels, graph):
    output = ffmpeg("-i", save("in.png", pixels), "-vf", graph, "-f", "rawvideo", "-pix_fmt", "rgba", "-")
    return np.frombuffer(output, np.uint8).reshape(pixels.shape).astype(int)


def through_melt(pixels, *arguments):
    if not shutil.which("melt"):
        pytest.skip("there is no melt to run it in")
    height, width = pixels.shape[:2]
    profile = dict(description="test", width=width, height=height, progressive=1, frame_rate_num=25, frame_rate_den=1)
    profile.update(sample_aspect_num=1, sample_aspect_den=1, display_aspect_num=width, display_aspect_den=height)
    write("profile", "".join(f"{name}={value}\n" for name, value in profile.items()))
    consumer = "avformat:out.png", "vcodec=png", "pix_fmt=rgba", "mlt_image_format=rgba", "update=1", "an=1"
    command = "melt", "-profile", "./profile", f"avformat:{save('in.png', pixels)}", "out=0", *arguments
    Path("out.png").unlink(missing_ok=True)
    # On a busy machine melt sometimes ends before it has written a clip of one frame, even with no filter.
    for _ in range(4):
        if not Path("out.png").exists():
            output_of(*command, "-consumer", *consumer, timeout=60)
    return load("out.png")


def opaque(width, height, seed=1):
    return np.dstack([noise(height, width, 3, top=120, seed=seed), np.full((height, width), 255)])


def test_the_parameters_are_listed():
    lines = [line.split(None, 1) for line in make().splitlines()[1:]]
    assert os.listdir("plugins") == ["shd_my_look_v2.so"]
    assert [line[0] for line in lines] == ["gain", "tint", "invert", "order", "shift.x", "shift.y"]
    assert (lines[0][1], lines[3][1]) == ("Gain: 0 is 1 and 1 is 3", "order: rgb, bgr")
    assert {name[:4] for name in output_of("nm", "-Dj", "--defined-only", "plugins/shd_my_look_v2.so").split()} == {
        "f0r_"
    }


def test_ffmpeg_sets_them_by_position():
    make()
    pixels = opaque(64, 10)
    assert_near(through_ffmpeg(pixels, "frei0r=shd_my_look_v2"), pixels)
    got = through_ffmpeg(pixels, "frei0r=shd_my_look_v2:0.5|1/0.5/0|n|bgr|2|-1")
    assert_near(got[..., :3], (shifted(pixels, 2, -1)[..., :3] * [2, 1, 0])[..., ::-1])


def test_a_width_that_ffmpeg_pads_works_as_the_manual_says():
    make("-p", "invert=true")
    pixels = opaque(854, 8)
    got = through_ffmpeg(pixels, "format=rgba,pad=ceil(iw/16)*16:ih,frei0r=shd_my_look_v2,crop=854:ih:0:0")
    assert_near(got[..., :3], 255 - pixels[..., :3])


@pytest.mark.parametrize("width", [64, 854])
def test_melt_sets_them_by_name_or_number(width):
    make("-p", "shift=1,0")
    pixels = opaque(width, 16)
    got = through_melt(pixels, "-filter", "frei0r.shd_my_look_v2", "0=0.5", "tint=#ff00ff", "invert=1", "shift.y=2")
    assert_near(got[..., :3], 255 - shifted(pixels, 1, 2)[..., :3] * [2, 0, 2])


def test_a_second_picture_is_built_in_or_makes_a_mixer():
    first, second = opaque(64, 16), opaque(64, 16, seed=2)
    write(
        "add.fx",
        """sampler a; texture other; sampler b = sampler_state { Texture = <other>; };
        float3 main(float2 uv : TEXCOORD0) : COLOR { return (tex2D(a, uv) + tex2D(b, uv)).rgb; }""",
    )
    shdc("frei0r", "add.fx", "-t", f"b={save('second.png', second)}", "-o", "plugins")
    assert_near(through_ffmpeg(first, "frei0r=shd_add")[..., :3], (first + second)[..., :3])
    assert "mixer" in shdc("frei0r", "add.fx", "-o", "plugins").stderr
    got = through_melt(first, "-track", "avformat:second.png", "out=0", "-transition", "frei0r.shd_add")
    assert_near(got[..., :3], (first + second)[..., :3])


def test_two_plugins_in_one_graph_keep_their_own_shaders():
    shdc("frei0r", "-e", "pixel.gbra", "-o", "plugins")
    shdc("frei0r", "sharpen", "-o", "plugins")
    pixels = opaque(64, 16)
    got = through_ffmpeg(pixels, "frei0r=shd_sharpen,frei0r=shd_snippet")
    shdc("run", "sharpen", "-i", "in.png", "-o", "sharp.png")
    assert np.array_equal(got, load("sharp.png")[..., [1, 2, 0, 3]])


def test_a_host_reads_the_defaults_and_survives_faults(capfd):
    write(
        "spin.fx",
        """float speed < float min = 2; float max = 10; > = 4; int way < string choices = "a, b"; > = 1;
        sampler s; float4 main() : COLOR { float x = tex2D(s, 0).r; while (x > 0) x += 1; return x; }""",
    )
    shdc("frei0r", "spin.fx", "-o", "plugins")
    plugin = ctypes.CDLL("plugins/shd_spin.so")
    plugin.f0r_construct.restype = ctypes.c_void_p
    assert plugin.f0r_init() == 1
    instance = ctypes.c_void_p(plugin.f0r_construct(3, 1))
    speed, way = ctypes.c_double(), ctypes.c_char_p()
    plugin.f0r_get_param_value(instance, ctypes.byref(speed), 0)
    plugin.f0r_get_param_value(instance, ctypes.byref(way), 1)
    assert (speed.value, way.value) == (0.25, b"b")
    out = ctypes.create_string_buffer(12)
    for _ in range(2):
        plugin.f0r_update(instance, ctypes.c_double(0), b"passed as is", out)
    plugin.f0r_destruct(instance)
    assert out.raw == b"passed as is"
    assert capfd.readouterr().err.count("limit of 1000000 iterations") == 1


def test_faults_leave_no_plugin():
    assert "unknown" in shdc("frei0r", "-e", "pixle", "-o", "plugins", status=1).stderr
    assert "no parameter" in shdc("frei0r", "grayscale", "-p", "nothing=1", "-o", "plugins", status=2).stderr
    assert not os.path.exists("plugins")
    assert "cannot write" in shdc("frei0r", "grayscale", "-o", write("file", ""), status=1).stderr
    assert "another size" in shdc("frei0r", "transpose", "-o", "plugins").stderr
    three = "sampler a, b, c; float4 main() : COLOR { return tex2D(a, 0) + tex2D(b, 0) + tex2D(c, 0); }"
    assert "two pictures at most" in shdc("frei0r", write("three.fx", three), "-o", "plugins", status=2).stderr


def test_a_chain_is_one_plugin():
    rgb = noise(16, 32, 3)
    save("in.png", rgb)
    save("logo.png", np.full((16, 32, 3), 100))
    listing = shdc("frei0r", "-e", "pixel.rgb * k", "overlay:top=logo.png:opacity=0.5", "-p", "k=1", "-o", "plugins")
    assert "overlay.opacity" in listing.stdout.decode()
    os.remove("logo.png")
    ffmpeg("-i", "in.png", "-vf", "frei0r=shd_snippet_overlay:0.5", "out.png")
    assert_near(load("out.png")[..., :3], rgb / 4 + 50)
