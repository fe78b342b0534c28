"""Reductions, and the file that --report writes."""
import csv
import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import assert_near, ffmpeg, floats, load, loads_into_other_programs, noise, python, save, shdc, write


def report(*arguments):
    shdc("run", *arguments, "--report", "report.json")
    return json.loads(Path("report.json").read_text())


def reducer(kind, value, output="0"):
    return write(
        "a.fx",
        f"""sampler src; Texture2D<float2> total < string reduce = "{kind}"; >;
        float4 Value(float2 uv : TEXCOORD, float2 xy : VPOS) : COLOR {{ float4 c = tex2D(src, uv); return {value}; }}
        float4 Show(float2 uv : TEXCOORD) : COLOR {{ return {output}; }}
        technique {{ pass < string target = "total"; > {{ PixelShader = compile ps_3_0 Value(); }}
                    pass {{ PixelShader = compile ps_3_0 Show(); }} }}""",
    )


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (40, 1), (16, 16), (17, 33), (300, 270)])
def test_measure(size, any_engine):
    pixels = noise(*size, 4)
    (row,) = report("measure", "-i", save("in.png", pixels), "-o", "out.png", any_engine)
    for name, wanted in ("mean", np.mean), ("minimum", np.min), ("maximum", np.max):
        assert_near(row[name], wanted(pixels, (0, 1)) / 255, 2e-7)
    assert np.array_equal(load("out.png"), pixels)


def test_sums_are_exact_with_any_number_of_threads():
    shader = reducer("sum", "float4(xy.x * 4001 + xy.y, (2 + sin(xy.x * xy.y)) * 1e37, 0, 0)")
    save("in.png", np.zeros((2001, 4001)))
    rows = [report(shader, "-i", "in.png", "--threads", threads) for threads in (1, 2, 7)]
    assert rows[0] == rows[1] == rows[2] and math.isfinite(rows[0][0]["total"][1])
    assert rows[0][0]["total"][0] == 4001 * 2001 * sum(range(4001)) + 4001 * sum(range(2001))


def test_a_later_pass_reads_the_result(picture, any_engine):
    shader = reducer("mean", "c", "tex2D(src, uv).r - total[int2(0, 0)].x")
    got = floats(shader, "-i", "in.png", any_engine, width=37)
    assert_near(255 * got[..., 0], picture[..., 0] - picture[..., 0].mean(), 1e-4)


def test_numbers_that_are_none(picture):
    value = "float4(xy.x == 3 ? sqrt(-1 - c.r) : 2, 1 / (xy.x * (1 + c.r)), 0, 0)"
    assert report(reducer("sum", value), "-i", "in.png")[0]["total"] == ["nan", "inf"]
    assert report(reducer("max", value), "-i", "in.png")[0]["total"] == [2, "inf"]


@pytest.mark.parametrize("layout", ["yuv420p", "yuv422p10le", "yuv444p", "gray"])
def test_compare_is_ffmpegs_psnr(layout):
    for name, filters in ("a.y4m", "null"), ("b.y4m", "noise=alls=12:allf=t,gblur"):
        ffmpeg("-f", "lavfi", "-i", "testsrc2=96x64:d=0.2", "-vf", filters, "-pix_fmt", layout, "-strict", "-1", name)
    ffmpeg("-i", "a.y4m", "-i", "b.y4m", "-lavfi", "psnr=peer.txt", "-f", "null", "-")
    rows = report("compare:other=b.y4m", "-i", "a.y4m")
    lines = [dict(re.findall(r"(\w+):(\S+)", line)) for line in open("peer.txt")]
    assert len(rows) == len(lines) == 5
    for row, line in zip(rows, lines):
        assert_near(row["psnr"], float(line["psnr_avg"]), 0.006)
        for n, channel in enumerate("y" if layout == "gray" else "yuv"):
            assert_near(
                [row["channel_psnr"][n], row["mse"][n]], [float(line[f"{x}_{channel}"]) for x in ("psnr", "mse")], 0.006
            )
    assert {row["psnr"] for row in report("compare:other=a.y4m", "-i", "a.y4m", "--matrix=709")} == {"inf"}


def test_compare_sees_what_a_file_would_hold():
    ffmpeg("-f", "lavfi", "-i", "testsrc2=96x64:d=0.04", "a.y4m")
    shdc("run", "gaussian_blur", "-i", "a.y4m", "-o", "b.y4m")
    assert report("gaussian_blur", "compare:other=b.y4m", "-i", "a.y4m")[0]["compare.psnr"] == "inf"


def test_csv_has_a_row_for_each_frame_of_each_file():
    Path("in").mkdir()
    for name, level in ('a,"b.png', 51), ("c.png", 102):
        save("in/" + name, np.full((3, 3), level))
    shdc("run", "measure", "-i", "in", "--frames=:2", "--report", "all.csv")
    rows = [(row["file"], row["frame"], row["time"], row["maximum.y"]) for row in csv.DictReader(open("all.csv"))]
    assert [(*row[:3], round(float(row[3]), 6)) for row in rows] == [
        (name, *when, level)
        for name, level in (('in/a,"b.png', 0.2), ("in/c.png", 0.4))
        for when in (("0", "0"), ("1", "0.04"))
    ]


def test_misuse(picture):
    for arguments, message in [
        (["sharpen", "--report", "r.csv", "-o", "out.png"], "says 'reduce'"),
        (["measure", "--report", "r.png"], ".csv or a .json"),
        (["measure", "--report", "-", "-o", "-"], "cannot both be"),
        (["measure"], "-o"),
    ]:
        assert message in shdc("run", *arguments, "-i", "in.png", status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["in.png"]


@loads_into_other_programs
def test_the_library_has_the_same():
    program = """
import numpy as np, shd
gray = np.array([[0, 255]], np.uint8)
stream = shd.Stream(shd.Shader.from_library("measure"))
stream.run(gray)
print(stream.reductions["mean"])
out = shd.Picture([gray.copy()], "gray", transfer="pq")
stream = shd.Stream(shd.Shader.from_library("fade"))
stream.duration = 2
stream.run(shd.Picture([gray], "gray", transfer="linear"), out, parameters={"fade_out": "shd_duration"}, time=0)
print(out.planes[0][0, 1])
ahead = 'Texture2D a, b < string next = "input"; >; float3 main() : COLOR { return b[int2(1, 0)].r * shd_field; }'
print(shd.Stream(shd.Shader(ahead)).run(gray * 0, next=gray, field=1)[0, 0])
print(shd.Shader.from_library("tonemap").run(out).transfer)
"""
    assert python(program).splitlines() == ["(0.5, 0.5, 0.5, 1.0)", "148", "255", "bt709"]
