"""`--backend opencl` against the interpreter, on whichever device is first: in CI, PoCL."""
import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, PROGRAM, ROOT, assert_near, codes, floats, load, loads_into_other_programs, noise, python
from conftest import raw, save, shdc, write

OPENCL = "--backend=opencl"
DEVICES = subprocess.run([PROGRAM, "devices"], capture_output=True, text=True).stdout
needs_device = pytest.mark.skipif(not DEVICES, reason="OpenCL has no device")
needs_pocl = pytest.mark.skipif("Portable Computing" not in DEVICES.partition("\n")[0], reason="the device is not PoCL")

# More than two tiles each way, and odd.
WIDTH, HEIGHT = 151, 71
SIZE = f"{WIDTH}x{HEIGHT}"


def frames_in(layout, count=1):
    return raw(
        noise(count, HEIGHT, WIDTH, 4).astype(np.uint8).tobytes(), "rgba", SIZE, "identity", "--out-format", layout
    )


def both(data, layout, *arguments):
    return [raw(data, layout, SIZE, *arguments, backend) for backend in [OPENCL, "--backend=interp"]]


@needs_device
@pytest.mark.parametrize("shader", sorted(path.stem for path in (ROOT / "shaders").glob("*.fx")))
def test_the_library_agrees_with_the_interpreter(shader):
    layout = {"v210_decode": "v210", "ypbpr_repair": "yuv420p"}.get(shader, "rgba")
    texture = {"overlay": "top", "lut": "table", "compare": "other", "stack": "other"}.get(shader)
    more = ["-t", f"{texture}={save('more.png', noise(64, 8, 4))}"] if texture else []
    got, wanted = both(frames_in(layout), layout, shader, *more)
    assert len(got) == len(wanted)
    assert_near(codes(got), codes(wanted), 0 if shader in ["identity", "transpose", "v210_decode"] else 1)


@needs_device
@pytest.mark.parametrize(
    "layout, mode", [("rgb24", "cw"), ("yuv420p", "ccw"), ("nv12", "anti"), ("v210", "transpose"), ("rgbaf32", "cw")]
)
def test_transposition_is_exact(layout, mode):
    got, wanted = both(frames_in(layout), layout, "transpose", "-p", "mode=" + mode)
    assert got == wanted


@needs_device
@pytest.mark.parametrize("layout, dtype", [("gray", "u1"), ("gray16le", "u2")])
@pytest.mark.parametrize("mode, turns", [("cw", -1), ("ccw", 1)])
@pytest.mark.parametrize("width", [152, 150])
def test_narrow_pixels_turn_in_words_or_alone(layout, dtype, mode, turns, width):
    plane = np.random.default_rng(1).integers(0, 65536, (HEIGHT, width)).astype(dtype)
    got = raw(plane.tobytes(), layout, f"{width}x{HEIGHT}", "transpose", "-p", "mode=" + mode, OPENCL)
    assert got == np.rot90(plane, turns).tobytes()


@needs_device
def test_turned_words_and_a_packer_share_their_tile():
    plane = noise(HEIGHT, 152).astype(np.uint8).tobytes()
    arguments = plane, "gray", f"152x{HEIGHT}", "transpose", "--precise", "--out-format=nv12"
    assert raw(*arguments, OPENCL) == raw(*arguments, "--backend=interp")


@needs_device
@pytest.mark.parametrize("start, way", [(0, 1), (4, 1), (5, 1), (151, -1), (147, -1), (146, -1)])
def test_a_turned_read_may_start_and_end_inside_a_word(start, way):
    plane = noise(HEIGHT, 152).astype(np.uint8)
    code = f"""Texture2D t;
        float main(float4 p : SV_Position) : SV_Target {{ return t[int2({start} + {way} * (int)p.y, p.x)].r; }}"""
    got = raw(
        plane.tobytes(),
        "gray",
        f"152x{HEIGHT}",
        write("a.fx", code),
        f"--size={HEIGHT}x131",
        "--out-format=gray",
        OPENCL,
    )
    assert got == plane.T[start::way][:131].tobytes()


@needs_device
@pytest.mark.parametrize("layout", ["v210", "uyvy422", "nv12", "p010le", "yuva420p", "sand128", "rgb48le"])
def test_packing_is_exact_across_tiles(layout):
    got, wanted = both(frames_in("rgba"), "rgba", "identity", "--precise", "--out-format", layout)
    assert got == wanted


@needs_device
@pytest.mark.parametrize("bins, layout", [(256, "yuv444p"), (5000, "yuv444p"), (256, "yuv420p")])
def test_each_pixel_counts_once(bins, layout):
    """Tiles overlap where chroma is filtered. The counts are shown by the next frame."""
    source = f"""RWBuffer<uint> counts < int size = {bins}; >;
        Texture2D kept < float2 size = float2({bins}, 1); >;
        float4 Draw(float4 at : SV_Position) : COLOR {{
            InterlockedAdd(counts[(int)at.x * (int)at.y % {bins}], 3);
            return kept[int2((int)at.x + (int)at.y * {WIDTH}, 0)].r % 251 / 255; }}
        float4 Keep(float4 at : SV_Position) : COLOR {{ return counts[at.x]; }}
        technique {{ pass {{ PixelShader = compile ps_5_0 Draw(); }}
                     pass < string target = "kept"; > {{ PixelShader = compile ps_5_0 Keep(); }} }}"""
    arguments = write("a.fx", source), "--chroma=linear", "--out-range=full", "--out-format", layout
    output = codes(raw(frames_in("yuv444p", 3), "yuv444p", SIZE, *arguments, OPENCL)).reshape(3, -1)
    wanted = 3 * np.bincount(np.outer(range(HEIGHT), range(WIDTH)).ravel() % bins, minlength=bins)
    assert (output[1:, :bins] == wanted % 251).all()


@needs_device
def test_a_chain_over_video_remembers_as_on_the_cpu():
    echo = """sampler now; texture old < string previous = "input"; >;
        sampler then = sampler_state { Texture = <old>; };
        float4 main(float2 uv : TEXCOORD) : COLOR {
            return (tex2D(now, uv) + tex2D(then, uv) + frac(shd_time * 7)) / 3; }"""
    shdc("run", "-e", "float3(uv, shd_frame / 9.0)", "--size", "40x30", "--frames", "0:5", "-o", "behind.y4m")
    chain = write("echo.fx", echo), "histeq", "colorkey", "-p", "similarity=0.45", "-t", "background=behind.y4m"
    got, wanted = both(frames_in("yuv420p", 5), "yuv420p", *chain, "--precise")
    assert got == wanted


@needs_device
def test_a_read_that_moves_from_frame_to_frame():
    code = "tex2D(src, uv + float2(shd_frame % 2, shd_frame / 2 % 2) / shd_size.xy)"
    got, wanted = both(frames_in("rgba", 6), "rgba", "-e", code, "--filter=point")
    assert got == wanted


@needs_device
def test_large_arrays_and_long_chains():
    chain = " else ".join(f"if (k == {n}) sum += table[{n} + k];" for n in range(300))
    code = f"""float table[1000]; int k = xy.x; float sum = 0;
        [loop] for (int n = 0; n < 1000; ++n) table[n] = n + k;
        {chain}
        sum"""
    assert (floats("-e", code, "--size", "300x2", OPENCL, width=300)[..., 0] == 3 * np.arange(300)).all()


@needs_device
def test_an_endless_loop_is_an_error():
    code = "while (uv.x < 2) uv.y += 1; uv.y"
    assert "limit of 1000000" in shdc("run", "-e", code, "--size=640x360", "-o", "a.png", OPENCL, status=1).stderr
    assert not Path("a.png").exists()


@needs_device
def test_devices_are_listed_and_chosen(picture):
    count = len(DEVICES.splitlines())
    assert [line.split()[0] for line in DEVICES.splitlines()] == [str(n) for n in range(count)]
    command = "run", "identity", "-i", "in.png", "-o", "out.png"
    assert ("no GPU" in shdc(*command, OPENCL).stderr) == ("a CPU" in DEVICES.splitlines()[0])
    assert shdc(*command, OPENCL, "--device", count - 1).stderr == "" and (load("out.png") == picture).all()
    assert f"no OpenCL device {count}" in shdc(*command, OPENCL, "--device", count, status=2).stderr
    assert "needs --backend opencl" in shdc(*command, "--device", 0, status=2).stderr


@needs_device
def test_bench_times_frames_that_stay_on_the_device():
    report = json.loads(shdc("bench", "grayscale", "--size", "64x64", OPENCL, "--json").stdout)
    assert report["backend"] == "opencl" and 0 < report["device_ms_min"] <= report["device_ms_median"]


@needs_device
@loads_into_other_programs
def test_python_reaches_the_device():
    program = """import numpy, shd
options = shd.Options(backend="opencl", device=0)
print(shd.Shader("1 - pixel", snippet=True).run(numpy.full((2, 2, 4), 5, "uint8"), options=options)[1, 1])"""
    assert python(program) == "[250 250 250 250]\n"


@needs_pocl
@pytest.mark.parametrize(
    "name, value, size, message",
    [
        ("POCL_MEMORY_LIMIT", "1", "16384x16384", "too little memory"),
        ("POCL_EXTRA_BUILD_FLAGS", "-Dget_local_id=@", "4x4", "cannot build the shader"),
        ("POCL_DEVICES", "none", "4x4", "no device"),
    ],
)
def test_a_device_that_fails_is_an_error(monkeypatch, name, value, size, message):
    monkeypatch.setenv(name, value)
    assert message in shdc("run", "-e", "uv.x", "--size", size, "-o", "a.raw", OPENCL, status=1).stderr
    assert not Path("a.raw").exists()


LARGE_ARRAY = "float t[60000]; [loop] for (int n = 0; n < 60000; ++n) t[n] = n; t[xy.x * 800]"


@needs_pocl
def test_large_arrays_make_smaller_groups():
    assert (floats("-e", LARGE_ARRAY, "--size=70x2", OPENCL, width=70)[..., 0] == 800 * (np.arange(70) + 0.5)).all()


@needs_pocl
def test_arrays_that_would_overflow_the_drivers_stack_are_refused():
    command = ["prlimit", "--stack=409600", PROGRAM, "run", "-e", LARGE_ARRAY, "--size=4x4", "-o", "a.raw", OPENCL]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "local arrays pass the limit of 51200" in done.stderr


def groups_of_each_kind_of_kernel():
    """Checks kernels that count, turn and pack, and that loop. Returns the sizes of group that the layer saw."""
    groups = set()
    for layout, *arguments in [
        ("yuv420p", "histeq", "--chroma=linear"),
        ("gray", "transpose", "-p", "mode=cw"),
        ("rgba", "transpose", "--out-format=v210"),
        ("rgba", "-e", "[loop] for (int n = 0; n < xy.x % 5; ++n) pixel *= 0.9; pixel"),
    ]:
        data = noise(HEIGHT, 152, 4).astype(np.uint8).tobytes()
        frame = raw(data, "rgba", f"152x{HEIGHT}", "identity", "--out-format", layout)
        command = "run", *arguments, "--precise", "-i", "-", f"--in-format={layout}", f"--in-size=152x{HEIGHT}", "-o-"
        done = shdc(*command, OPENCL, stdin=frame)
        assert done.stdout == shdc(*command, "--backend=interp", stdin=frame).stdout, arguments
        groups.update(map(int, re.findall(r"^group of (\d+)", done.stderr, re.MULTILINE)))
    return groups


@needs_pocl
@pytest.mark.parametrize("items", [1, 7, 48, 100, 128])
def test_any_limit_on_groups_gives_the_same_pixels(monkeypatch, items):
    monkeypatch.setenv("POCL_MAX_WORK_GROUP_SIZE", str(items))
    groups_of_each_kind_of_kernel()


@pytest.fixture
def layer(monkeypatch):
    """Sets the variables of tests/opencl/layer.cpp."""
    path = BUILD / "lib/libshd_opencl_layer.so"
    monkeypatch.setenv("OPENCL_LAYERS", str(path))
    if "group of" not in shdc("run", "-e", "uv.x", "--size=4x4", "-o", "a.raw", OPENCL).stderr:
        pytest.skip(f"OpenCL's loader does not load {path}")
    return lambda **values: [monkeypatch.setenv("LAYER_" + name, str(value)) for name, value in values.items()]


@needs_pocl
@pytest.mark.parametrize(
    "limits, groups",
    [
        ({}, {256}),
        ({"ROW_ITEMS": 128}, {128}),
        ({"KERNEL_ITEMS": 192}, {128}),
        ({"KERNEL_ITEMS": 48}, {48}),
        # A transposing tile has 4 * 64 * (rows + 1) bytes, and 64 items draw 16 rows of gray or 8 of RGBA.
        ({"LOCAL_BYTES": 16640}, {256}),
        ({"LOCAL_BYTES": 6144}, {64, 128, 256}),
        ({"LOCAL_BYTES": 16640, "ADDED_BYTES": 4}, {128, 256}),
    ],
    ids=str,
)
def test_groups_shrink_only_as_far_as_the_device_and_the_kernel_need(layer, limits, groups):
    if "ADDED_BYTES" in limits:
        layer()
        said = shdc("run", "transpose", "-i", save("a.png", noise(64, 64, 4)), "-o", "b.png", OPENCL).stderr
        if "with 0 bytes" in said:
            pytest.skip("this PoCL does not say how much local memory a kernel takes")
    layer(**limits)
    assert groups_of_each_kind_of_kernel() == groups


@needs_pocl
def test_every_kernel_can_do_without_local_memory(layer, picture):
    layer(LOCAL_BYTES=0)
    command = "run", "histeq", "transpose", "--precise", "-i", "in.png", "-o", "-"
    for layout in "--out-format=rgba", "--out-format=nv12":
        assert shdc(*command, layout, OPENCL).stdout == shdc(*command, layout).stdout


@needs_pocl
@pytest.mark.parametrize("fault", ["platform", "device", "old", "unavailable", "no-compiler"])
def test_a_faulty_platform_or_device_hides_no_other(layer, picture, fault):
    layer(FAULT=fault)
    assert shdc("devices").stdout.decode() == DEVICES
    shdc("run", "identity", "-i", "in.png", "-o", "out.png", OPENCL)
    assert (load("out.png") == picture).all()


@needs_pocl
@pytest.mark.parametrize("fault, cause", [("platform", "OpenCL error -6"), ("device", "OpenCL error -33")])
def test_the_fault_is_named_if_no_device_is_left(layer, monkeypatch, fault, cause):
    layer(FAULT=fault)
    monkeypatch.setenv("POCL_DEVICES", "none")
    complaint = shdc("devices", status=1).stderr
    assert "no device" in complaint and cause in complaint


@pytest.mark.parametrize("lack", ["driver", "library"])
def test_without_opencl_only_that_back_end_fails(picture, monkeypatch, lack):
    os.mkdir("empty")
    monkeypatch.setenv("OCL_ICD_VENDORS", "empty")
    if lack == "library":
        write("libOpenCL.so.1", "")
        monkeypatch.setenv("LD_LIBRARY_PATH", os.getcwd(), prepend=os.pathsep)
    command = "run", "transpose", "-i", "in.png", "-o", "out.png"
    for arguments in [["devices"], [*command, OPENCL]]:
        complaint = shdc(*arguments, status=1).stderr
        assert "OpenCL is not installed" in complaint or (lack == "driver" and "OpenCL has no driver" in complaint)
    assert not Path("out.png").exists()
    shdc(*command)
    assert (
        "kernel __attribute__" in shdc("dump", "overlay", "-t", "top=in.png", "--stage=opencl", OPENCL).stdout.decode()
    )


@pytest.mark.parametrize(
    "shader, sign", [("transpose", "*)tile)[column"), ("histeq", "atomic_add(&local_counters"), ("colorkey", "ahead")]
)
def test_kernels_use_local_memory_and_load_ahead(shader, sign):
    assert sign in shdc("dump", shader, "--stage", "opencl").stdout.decode()


def test_a_kernel_does_not_grow_with_its_arrays():
    code = "float t[60000]; t[xy.y] = 1; t[xy.x]"
    assert len(shdc("dump", "-e", code, "--stage", "opencl").stdout.splitlines()) < 100
