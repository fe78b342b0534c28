import numpy as np
import pytest
from conftest import apply, assert_near, codes, floats, load, noise, planar, raw, save, shdc, shifted, write


def hook(stage, body, *commands):
    head = "".join(f"//!{command}\n" for command in ["HOOK " + stage, "BIND HOOKED", *commands])
    return head + "vec4 hook() { return %s; }\n" % body


DOUBLE = "WIDTH HOOKED.w 2 *", "HEIGHT HOOKED.h 2 *", "WHEN OUTPUT.w HOOKED.w >"
NEAREST = "texelFetch(HOOKED_raw, ivec2(HOOKED_pos * HOOKED_size), 0)"


def test_y_is_down_and_alpha_is_kept(picture):
    source = """//!HOOK MAIN\n//!BIND HOOKED\nvec4 hook() { return vec4(HOOKED_texOff(vec2(1, 2)).rgb, 0); }"""
    got = apply(source)
    assert (got[..., :3] == shifted(picture, 1, 2)[..., :3]).all() and (got[..., 3] == picture[..., 3]).all()
    assert "--host mpv, because" in shdc("check", "shader.fx").stderr


def test_neighbouring_files_run_by_stage_and_share_what_they_save():
    late = write("late.glsl", hook("OUTPUT", "HOOKED_texOff(0) + KEPT_texOff(0)", "BIND KEPT"))
    early = write(
        "early.glsl",
        hook("MAIN", "vec4(7, 8, 9, 1)", "SAVE KEPT", "COMPONENTS 2") + hook("MAIN", "2 * HOOKED_texOff(0)"),
    )
    pixels = noise(2, 2, 3)
    assert_near(floats(late, early, "-i", save("in.png", pixels), width=2)[..., :3], 2 * pixels / 255 + [7, 8, 0], 1e-5)


def test_an_upscaler_picks_its_size_and_a_pass_that_never_runs_is_named():
    pixels = noise(3, 5, 3)
    job = (
        "run",
        write("a.glsl", hook("MAIN", NEAREST, "DESC Twice", *DOUBLE)),
        "-i",
        save("in.png", pixels),
        "-o",
        "out.png",
    )
    assert "never runs" not in shdc(*job).stderr
    assert (load("out.png")[..., :3] == pixels.repeat(2, 0).repeat(2, 1)).all()
    assert "'Twice' never runs, since its WHEN is false" in shdc(*job, "--size=5x3").stderr
    assert (load("out.png")[..., :3] == pixels).all()


def test_planes_are_hooked_as_they_are_stored(picture):
    planes = noise(3, 4, 4, top=200) + 16
    source = hook("LUMA", "HOOKED_texOff(0) + 3.0 / 255") + hook("CHROMA", "HOOKED_texOff(0).yxzw")
    got = raw(planar(*planes), "yuv444p", "4x4", write("a.hook", source))
    assert (codes(got).reshape(3, 4, 4) == [planes[0] + 3, planes[2], planes[1]]).all()
    assert "this input has no stage LUMA" in shdc("run", "a.hook", "-i", "in.png", "-o", "out.png").stderr


def test_the_scaler_undoes_an_offset(picture):
    got = apply(hook("MAIN", "HOOKED_texOff(vec2(-2, 0))", "OFFSET 2 0"))
    assert (got[:, :-2] == picture[:, :-2]).all()


def test_an_offset_is_rounded_where_nothing_is_scaled(picture):
    assert (
        apply(hook("MAIN", "HOOKED_texOff(0)", "OFFSET -0.5 0.25"))[..., :3] == shifted(picture, -1, 0)[..., :3]
    ).all()


def test_tables_and_parameters():
    table = (
        "//!TEXTURE T\n//!SIZE 2 1\n//!FORMAT rgba16f\n//!FILTER LINEAR\n" + np.arange(8, dtype="<f4").tobytes().hex()
    )
    gain = "//!PARAM gain\n//!TYPE float\n2.0\n\n//!PARAM mode\n//!TYPE ENUM DEFINE\noff\non\n\n"
    source = (
        gain
        + hook("MAIN", "gain * texture(T, vec2(0.5))", "BIND T")
        + hook("MAIN", "-HOOKED_texOff(0)", "WHEN mode on =")
        + table
    )
    job = write("a.glsl", source), "-i", save("in.png", noise(1, 1, 3))
    assert floats(*job, width=1)[0, 0, :3].tolist() == [4, 6, 8]
    assert floats(*job, "-p", "gain=1", "-p", "mode=on", width=1)[0, 0, :3].tolist() == [-2, -3, -4]


@pytest.mark.parametrize(
    "source, message",
    [
        (hook("MAIN", "vec4(1)", "COMPUTE 8 8"), "a.glsl:3:1: error: COMPUTE is not supported"),
        (hook("MAIN", "vec4(1)", "WIDTH 1 +"), "too few numbers"),
        (hook("MAIN", "vec4(1)") + hook("MAIN", "vec3(1)"), "a.glsl:6:"),
        (hook("MAIN", "vec4(1)") + "//!TEXTURE T\n//!SIZE 9 9\n//!FORMAT r8\n00", "162 hexadecimal digits"),
    ],
)
def test_a_bad_block_gets_an_error(source, message):
    assert message in shdc("check", write("a.glsl", source), status=1).stderr


def test_a_pass_may_save_under_any_name(picture):
    assert (apply(hook("MAIN", "vec4(1)", "SAVE input") + hook("MAIN", "vec4(1)", "SAVE scaled")) == picture).all()


def test_a_pass_that_adapts_to_the_output_picks_no_size(picture):
    source = hook("MAIN", "vec4(1)", "WIDTH OUTPUT.w 2 /", "HEIGHT OUTPUT.h 2 /", "WHEN OUTPUT.w HOOKED.w 2 * >")
    assert (apply(source) == picture).all()


def test_an_error_that_only_the_real_passes_show_is_printed(picture):
    write("a.glsl", "//!HOOK MAIN\nvec4 hook() { return HOOKED_texOff(0); }")
    assert "a.glsl:2:22: " in shdc("run", "a.glsl", "-i", "in.png", "-o", "out.png", status=1).stderr
