"""The Python module."""
import gc
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from conftest import assert_near, loads_into_other_programs, noise
from PIL import Image

pytestmark = loads_into_other_programs


def copies(run):
    """Whether it takes more memory than a small fraction of a picture of 500 by 500."""
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak > 50_000


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "f2", "f4", ">f4", "f8"])
@pytest.mark.parametrize("channels", [(), (1,), (3,), (4,)])
def test_each_kind_of_array(shd, dtype, channels):
    picture = noise(9, 7, *channels).astype(dtype)
    result = shd.Shader.from_library("identity").run(picture)
    assert result.dtype.name == picture.dtype.name and np.array_equal(result, picture)
    halved = shd.Shader("pixel / 2", snippet=True).run(picture)
    assert_near(halved, picture / 2, 1e-4 if "f" in dtype else 0.5)


def test_a_gray_of_floats_is_the_luma(shd):
    colours, gray = np.eye(3, dtype="f4")[None], np.empty((1, 3), "f4")
    assert_near(shd.Shader.from_library("identity").run(colours, gray), [0.2126, 0.7152, 0.0722], 1e-6)
    blurred = shd.Shader.from_library("gaussian_blur").run(np.full((20, 20), -3, "f4"))
    assert_near(blurred, -3, 1e-5)


VIEWS = {
    "plain": lambda a: a,
    "reversed channels": lambda a: np.ascontiguousarray(a[..., ::-1])[..., ::-1],
    "channels first": lambda a: np.ascontiguousarray(a.transpose(2, 0, 1)).transpose(1, 2, 0),
    "mirrored": lambda a: np.ascontiguousarray(a[:, ::-1])[:, ::-1],
    "by columns": np.asfortranarray,
    "every other column": lambda a: a.repeat(2, 1)[:, ::2],
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("order", ["rgb", "bgr"])
@pytest.mark.parametrize("dtype, channels", [("u1", 3), ("u1", 4), ("u2", 3), ("f4", 3), ("f4", 4), ("f8", 3)])
def test_every_layout_is_read_and_written(shd, view, order, dtype, channels):
    picture = noise(5, 6, channels).astype(dtype)
    wanted, red = picture.copy(), order.index("r")
    wanted[..., red] = picture[..., 1]
    shader = shd.Shader("pixel.ggba", snippet=True)
    assert np.array_equal(shader.run(VIEWS[view](picture), order=order), wanted)
    out = VIEWS[view](np.zeros_like(picture))
    assert shader.run(picture, out, order=order) is out and np.array_equal(out, wanted)


def test_a_copy_is_made_only_where_no_format_fits(shd):
    shader = shd.Shader("1 - pixel.rgb", snippet=True)
    for view, dtype, channels, order, is_needed in [
        ("plain", "f4", 1, "rgb", False),
        ("plain", "f4", 3, "rgb", False),
        ("plain", "u1", 3, "bgr", False),
        ("plain", "u1", 4, "bgr", False),
        ("reversed channels", "u1", 3, "rgb", False),
        ("reversed channels", "f4", 3, "bgr", False),
        ("channels first", "u1", 3, "rgb", False),
        ("plain", "f8", 3, "rgb", True),
    ]:
        picture = VIEWS[view](np.zeros((500, 500, channels), dtype))
        assert copies(lambda: shader.run(picture, picture, order=order)) == is_needed


def test_opencv_agrees_on_its_order(shd):
    frame = noise(9, 7, 3).astype("u1")
    gray = shd.Shader("dot(pixel.rgb, float3(0.299, 0.587, 0.114))", snippet=True).run(frame, order="bgr")
    assert_near(gray[..., 0], cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), 1)


def test_a_texture_that_was_copied_still_follows_its_array(shd):
    stream = shd.Stream(shd.Shader("sampler a, b; float4 main() : COLOR { return tex2D(b, 0.5) + 0 * tex2D(a, 0); }"))
    texture = np.ones((1, 1, 4))
    stream.run(texture.copy(), textures={"b": texture})
    texture[:] = 2
    assert stream.run(texture * 0).tolist() == [[[2] * 4]]


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "YCbCr"])
def test_images_of_pillow(shd, mode):
    image = Image.fromarray(noise(9, 7, 4).astype("u1")).convert("RGBA" if "A" in mode else "RGB").convert(mode)
    image.info["dpi"] = (300, 300)
    result = shd.Shader("1 - pixel.rgb", snippet=True).run(image, order="bgr")
    assert result.mode == ("RGBA" if "A" in mode else "L" if mode in "1L" else "RGB")
    assert result.info["dpi"] == (300, 300)
    assert np.array_equal(np.asarray(result.convert("RGBA")), np.asarray(image.convert("RGBA")) ^ [255, 255, 255, 0])


def test_an_image_keeps_its_depth_and_gains_alpha(shd):
    deep = noise(3, 3, top=65536).astype("u2")
    for image in Image.fromarray(deep), Image.fromarray(deep.astype("i4")), Image.fromarray(deep.astype("f4")):
        assert np.array_equal(shd.Shader.from_library("identity").run(image), deep)
    keyed = shd.Shader.from_library("colorkey").run(Image.new("RGB", (2, 2), "#00ff00"))
    assert keyed.getpixel((0, 0)) == (0, 255, 0, 0)


def test_a_gray_image_takes_on_colour(shd):
    assert shd.Shader("float3(1, 0, 0)", snippet=True).run(Image.new("L", (2, 2))).getpixel((0, 0)) == (255, 0, 0)


def test_gray_floats_have_as_many_levels_as_others(shd):
    ramp = np.linspace(0.2, 0.6, 4096).reshape(64, 64)
    assert_near(shd.Shader.from_library("histeq").run(ramp), (ramp - 0.2) / 0.4, 0.02)
    stream = shd.Stream(shd.Shader.from_library("compare"))
    stream.run(ramp, textures={"other": ramp + 0.02})
    assert_near(stream.reductions["psnr"][0], -20 * np.log10(0.02), 0.02)


def test_planes_may_be_one_array_and_big_endian(shd):
    identity, picture = shd.Shader.from_library("identity"), noise(3, 4, 3).astype("u1")
    assert np.array_equal(identity.run(shd.Picture(picture, "bgr24"), np.empty_like(picture)), picture[..., ::-1])
    codes = noise(3, 4, top=1024).astype(">u2")
    gray = identity.run(shd.Picture([codes], "gray10le"), np.empty((3, 4), "f4"))
    assert_near(gray, codes / 1023, 1e-6)
    out = np.empty_like(codes)
    identity.run(gray, shd.Picture(out, "gray10le"))
    assert np.array_equal(out, codes)


def test_views_are_used_where_they_lie(shd):
    picture = noise(1000, 1000, 3).astype("u1")
    canvas = np.zeros((1200, 1200, 3), "u1")
    shader, window = shd.Shader("1 - pixel.rgb", snippet=True), canvas[100:600, 7:1000]
    assert not copies(lambda: shader.run(picture[::-2, 3:996], window))
    assert np.array_equal(window, 255 - picture[::-2, 3:996])
    assert canvas.sum() == window.sum()


def test_the_shader_chooses_the_size(shd):
    picture = noise(4, 6, 4).astype("u1")
    assert np.array_equal(shd.Shader.from_library("transpose").run(picture), picture.swapaxes(0, 1))
    planes = [noise(4, 6).astype("u1"), noise(2, 3).astype("u1"), noise(2, 3, seed=2).astype("u1")]
    turned = shd.Shader.from_library("transpose").run(shd.Picture(planes, "yuv420p"))
    assert all(np.array_equal(got, plane.T) for got, plane in zip(turned.planes, planes))


def test_formats_by_name(shd):
    red = shd.Picture([np.full((2, 2), 81, "u1"), np.full((1, 1, 2), (90, 240), "u1")], "nv12", matrix="601")
    out = np.empty((2, 2, 3), "u1")
    shd.Shader.from_library("identity").run(red, shd.Picture([out], "bgr24"))
    assert_near(out, [0, 0, 255], 1)


def test_a_stream_remembers(shd):
    shader = shd.Shader(
        """Texture2D now, more, before < string previous = "input"; >; float lift;
        float4 main(float4 at : SV_Position) : COLOR {
            return float4(now[at.xy].r - before[at.xy].r, more[at.xy].r + lift, shd_frame, shd_time); }"""
    )
    assert shader.textures == ["more"]
    stream = shd.Stream(shader)
    stream.run(np.full((1, 1, 4), 1, "f4"), parameters={"lift": 10}, textures={"more": np.full((1, 1, 4), 3, "f4")})
    gc.collect()
    assert stream.run(np.full((1, 1, 4), 6, "f4"), time=0.5).tolist() == [[[5, 13, 1, 0.5]]]


def test_reflection_and_options(shd):
    text = b'// \xe9t\xe9\nfloat3 tint < string label = "Tint"; float max = TOP; > = 0.5;'
    files = {("<shader>", "a.h"): ("parts/a.h", '#include "b.h"'), ("parts/a.h", "b.h"): text}
    shader = shd.Shader(
        '#include "a.h"\nfloat3 go() : COLOR { return tint; }',
        include=lambda name, includer: files.get((includer, name)),
        defines={"TOP": 2},
        entry="go",
    )
    assert shader.parameters == {"tint": shd.Parameter("tint", "float3", "Tint", (0.5,) * 3, None, 2, None, {}, False)}
    assert shader.run(None, np.empty((1, 1, 3), "u1"), parameters={"tint": "#010203"}).tolist() == [[[1, 2, 3]]]
    assert "colorkey" in shd.library()
    with pytest.raises(KeyError, match="a.h"):
        shd.Shader('#include "a.h"', include=lambda name, _: {}[name])


def test_errors_carry_the_diagnostics(shd):
    with pytest.raises(shd.Error, match=r"my.fx:2:10: error: unknown.*\n.*return gian") as caught:
        shd.Shader("float gain; float4 main() : COLOR {\n  return gian; }", name="my.fx")
    (fault,) = caught.value.diagnostics
    assert (caught.value.cause, fault.is_error, fault.file, fault.line, fault.column) == (
        "shader",
        True,
        "my.fx",
        2,
        10,
    )


def test_unsuitable_pictures_are_refused(shd):
    shader, picture = shd.Shader.from_library("identity"), np.zeros((4, 4, 3), "u1")
    frozen = np.frombuffer(bytes(48), "u1").reshape(picture.shape)
    for cause, arguments in {
        "of int64": [picture.astype("i8")],
        r"not \(4, 4, 2\)": [picture[..., :2]],
        "not list": [[1]],
        "the output is a NumPy array": [picture, Image.new("RGB", (4, 4))],
        "read-only": [picture, frozen],
        "1 to 32768": [picture[:0]],
        r"need \(rows, bytes\)": [shd.Picture([picture], "rgba")],
        "rgbf32 holds floats, not int32": [shd.Picture(picture.astype("i4"), "rgbf32")],
        "each plane": [shd.Picture(Image.new("RGB", (4, 4)), "rgb24")],
        "no pixel format": [shd.Picture([picture], "rgb")],
        "needs a size": [None],
    }.items():
        with pytest.raises(shd.Error, match=cause):
            shader.run(*arguments)


def test_threads_share_and_stop(shd):
    shader = shd.Shader("float k; float4 main() : COLOR { float x = k; while (x < 0) x -= 1; return x / 255; }")
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda k: shader.run(None, np.empty((99, 99), "u1"), parameters={"k": k}), range(20))
        assert [result[50, 50] for result in results] == list(range(20))
    slow = shd.Script("float f(float x) { for (int n = 0; n < 900000; ++n) x = sin(x); return x; }")["f"]
    stop = shd.Stop()
    threading.Timer(0.05, stop.request).start()
    for cause, option in ("cancelled", {"stop": stop}), ("deadline", {"timeout": 0.01}):
        with pytest.raises(shd.Error) as caught:
            slow(np.ones(100_000, "f4"), options=shd.Options(**option))
        assert caught.value.cause == cause


def test_functions(shd):
    script = shd.Script(
        """float gain = 1; struct Tally { float sum; int count; };
        float mix(float3 c, float3 weights) { return dot(c, weights) * gain; }
        uint split(uint n, out bool odd) { odd = n & 1; return n / 2; }
        void add(inout Tally t, float x) { t.sum += x; ++t.count; }"""
    )
    assert list(script) == ["mix", "split", "add"]
    assert script["mix"]([1, 2, 3], [1, 10, 100], parameters={"gain": 2}) == 642
    colours = noise(5, 7, 4).astype("f4")[..., :3]
    assert np.array_equal(script["mix"](colours, [1, 2, 4]), colours @ [1, 2, 4])
    assert np.array_equal(
        script["mix"](colours[::-1, ::2], colours[0, ::2]), (colours[::-1, ::2] * colours[0, ::2]).sum(-1)
    )
    assert [part.tolist() for part in script["split"]([4, 2**32 - 1])] == [[2, 2**31 - 1], [0, 1]]
    assert script["split"](np.zeros(0, "u4"))[0].shape == (0,)
    tallies = np.zeros(3, [("sum", "f4"), ("count", "i4")])
    script["add"](tallies, [1, 2, 3], out=tallies)
    assert script["add"](tallies, 0.5).tolist() == [(1.5, 2), (2.5, 2), (3.5, 2)]
    for cause, wrong in {
        "cannot hold": lambda: script["split"](-1),
        "must end with": lambda: script["mix"]([1, 2], [1, 2, 3]),
        "do not broadcast": lambda: script["mix"](colours, colours[:2]),
        "of float32": lambda: script["mix"](colours, colours, out=np.zeros((5, 7))),
        "evenly spaced": lambda: script["mix"](colours, colours, out=np.zeros((5, 9), "f4")[:, :7]),
        "structured": lambda: script["add"]([1.0, 2.0], 1),
        r"of \(f4, i4\)": lambda: script["add"](np.zeros(3, "i4,f4"), 1),
        "real numbers": lambda: script["split"](None),
        "did you mean": lambda: script["spilt"],
    }.items():
        with pytest.raises(shd.Error, match=cause):
            wrong()


def test_shapes_and_types_of_values(shd):
    script = shd.Script(
        """struct Both { float x; int n; }; float gain : register(c0) = 2;
        float3x2 turn(float2x3 m) { return transpose(m) * gain + shd_time; }
        float3 last(float3 all[2]) { return all[1]; }
        bool is_big(float x) { return x > 1; }
        Both both(float x) { Both b = {x, x}; return b; }"""
    )
    numbers = noise(4, 2, 3)
    assert np.array_equal(script["turn"](numbers, time=1), 2 * numbers.swapaxes(1, 2) + 1)
    assert np.array_equal(script["last"](numbers), numbers[:, 1])
    assert np.arange(4)[script["is_big"](np.arange(4))].tolist() == [2, 3]
    assert script["both"]([1.5]).tolist() == [(1.5, 1)]


def test_options_reach_the_run(shd):
    picture = noise(1, 4).astype("u1")
    shader = shd.Shader("tex2D(src, uv + float2(0.25, 0))", snippet=True)
    assert np.array_equal(shader.run(picture, options=shd.Options(address="wrap")), np.roll(picture, -1))
    with pytest.raises(shd.Error, match="one of 'point', 'linear'"):
        shader.run(picture, options=shd.Options(filter="cubic"))


def test_a_chain_is_a_shader(shd):
    levels = shd.Shader.from_library("levels")
    chain = shd.Shader.chain(levels, shd.Shader("1 - pixel.rgb", snippet=True), levels)
    assert {"1.white", "3.white"} <= set(chain.parameters)
    picture = noise(9, 7, 3).astype("u1")
    assert_near(chain.run(picture, parameters={"1.white": 2, "3.out_white": 0.5}), (255 - picture / 2) / 2)
    with pytest.raises(shd.Error, match="made of Shaders"):
        shd.Shader.chain("levels")


def test_a_stream_keeps_the_order_of_the_source_that_it_keeps(shd):
    stream, frame = shd.Stream(shd.Shader.from_library("identity")), noise(4, 5, 3).astype(np.uint8)
    assert np.array_equal(stream.run(frame, order="bgr"), frame)
    assert np.array_equal(stream.run(None), frame)
