"""The Python module."""
import gc
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import BUILD, assert_near, loads_into_other_programs, noise

pytestmark = loads_into_other_programs


@pytest.fixture(scope="module")
def shd():
    sys.path.insert(0, str(BUILD / "lib/python3/dist-packages"))
    return __import__("shd")


@pytest.mark.parametrize(
    "dtype, shape",
    [
        ("u1", (9, 7)),
        ("u1", (9, 7, 1)),
        ("u1", (9, 7, 3)),
        ("u1", (9, 7, 4)),
        ("u2", (9, 7)),
        ("u2", (9, 7, 3)),
        ("u2", (9, 7, 4)),
        ("f2", (9, 7, 4)),
        ("f4", (9, 7, 4)),
    ],
)
def test_each_kind_of_array(shd, dtype, shape):
    picture = noise(*shape).astype(dtype)
    result = shd.Shader.from_library("identity").run(picture)
    assert result.dtype == picture.dtype and np.array_equal(result, picture)


def test_views_are_used_where_they_lie(shd):
    picture = noise(1000, 1000, 3).astype("u1")
    canvas = np.zeros((1200, 1200, 3), "u1")
    shader, window = shd.Shader("1 - pixel.rgb", snippet=True), canvas[100:600, 7:1000]
    tracemalloc.start()
    assert shader.run(picture[::-2, 3:996], window) is window
    assert tracemalloc.get_traced_memory()[1] < picture.nbytes / 50
    tracemalloc.stop()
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
        "of float64": [picture.astype(float)],
        "of >u2": [picture.astype(">u2")],
        "not list": [[1]],
        "side by side": [picture[..., ::-1]],
        "read-only": [picture, frozen],
        "1 to 32768": [picture[:0]],
        r"need \(rows, bytes\)": [shd.Picture([picture], "rgba")],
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
    with pytest.raises(shd.Error, match="one of point, linear"):
        shader.run(picture, options=shd.Options(filter="cubic"))


def test_a_chain_is_a_shader(shd):
    levels = shd.Shader.from_library("levels")
    chain = shd.Shader.chain(levels, shd.Shader("1 - pixel.rgb", snippet=True), levels)
    assert {"1.white", "3.white"} <= set(chain.parameters)
    picture = noise(9, 7, 3).astype("u1")
    assert_near(chain.run(picture, parameters={"1.white": 2, "3.out_white": 0.5}), (255 - picture / 2) / 2)
    with pytest.raises(shd.Error, match="made of Shaders"):
        shd.Shader.chain("levels")
