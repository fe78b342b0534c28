"""What the editor shows and hands over is true, and is current."""
import io
import os
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, assert_near, ffmpeg, load, needs_codecs, needs_module, noise, save, shdc, write
from editor import Page, chromium, serving, until
from editor_page import GAIN, Keys, needs_page, ramp_video
from PIL import Image

pytest_plugins = ["editor_page"]
pytestmark = needs_page


MPC = """sampler s0 : register(s0); float4 p0 : register(c0);
float4 main(float2 uv : TEXCOORD0) : COLOR { return float4(tex2D(s0, uv).bgr * p0.x / 20, 0); }"""
# Each swaps red and blue.
PASTED = {
    "mpc": MPC,
    "obs": "float4 mainImage(VertData v_in) : TARGET { return image.Sample(textureSampler, v_in.uv).bgra; }",
    "reshade": """#include "ReShade.fxh"
        float4 P(float4 at : SV_Position, float2 uv : TEXCOORD) : SV_Target {
            return tex2D(ReShade::BackBuffer, uv).bgra; }
        technique T { pass { VertexShader = PostProcessVS; PixelShader = P; } }""",
    "wpf": """/// <summary>Swaps.</summary>
        /// <defaultValue>1</defaultValue>
        float Gain : register(C0); sampler2D implicitInput : register(S0);
        float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(implicitInput, uv).bgra * Gain; }""",
    "virtualdub": """texture vd_srctexture; sampler s = sampler_state { Texture = <vd_srctexture>; };
        float4 P(float2 uv : TEXCOORD0) : COLOR0 { return tex2D(s, uv).bgra; }
        technique { pass { PixelShader = compile ps_2_0 P(); } }""",
    "shadertoy": "void mainImage(out vec4 c, vec2 xy) { c = texture(iChannel0, xy / iResolution.xy).bgra; }",
    "mpv": "//!HOOK MAIN\n//!BIND HOOKED\nvec4 hook() { return HOOKED_tex(HOOKED_pos).bgra; }",
    "isf": """/*{ "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}] }*/
        void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage).bgra; }""",
    "transition": "vec4 transition(vec2 uv) { return getFromColor(uv).bgra; }",
}


@pytest.mark.parametrize("start", [[], ["histeq"]])
def test_a_shader_of_any_host_can_be_pasted(edit, rgb, start):
    page = edit(None, *start)
    for host, text in PASTED.items():
        page.paste(text)
        until(lambda: f"--host {host}" in page.says("#problems"))
        assert not page.all_say("#problems .error"), host
        assert_near(page.pixels(), np.dstack([rgb[..., ::-1], np.full(rgb.shape[:2], 255)]))


def test_a_named_host_holds_for_a_pasted_shader(edit, rgb):
    page = edit(None, "--host", "mpc")
    page.paste(MPC)
    page.shows(rgb[..., ::-1])
    assert not page.says("#problems")  # which would tell of a guess
    page.paste(PASTED["obs"])
    until(lambda: "started with --host mpc" in page.says("#problems"))


@needs_module
def test_the_command_keeps_the_transparency_of_a_video(edit):
    ffmpeg("-f", "lavfi", "-i", "color=0x00ff00:64x32:d=0.1,drawbox=0:0:32:32:red:fill", "take.mp4")
    page = edit(None, "colorkey", input="take.mp4")
    assert page.run_copied_command().endswith("take-filtered.mov")
    shdc("run", "identity", "-i", "take-filtered.mov", "--frames", ":1", "-o", "first.png")
    assert list(load("first.png")[16, [8, 56], 3]) == list(page.pixels()[16, [8, 56], 3]) == [255, 0]
    assert edit(GAIN, input="take.mp4").run_copied_command().endswith("take-filtered.mp4")


def test_the_command_after_a_drop(edit, rgb):
    Path("in.raw").write_bytes(bytes(16))
    page = edit(GAIN, "--in-size", "4x4", "--in-format", "gray", "-p", "gain=0.5", input="in.raw")
    os.mkdir("far")
    page.drop(save("far/b.png", rgb))
    page.shows(rgb / 2)
    page.run_copied_command(folder="far/")
    assert (load("b-filtered.png") == page.pixels()).all()


def test_the_command_for_a_still_at_a_later_frame(edit):
    page = edit("float3 main() : COLOR { return float3(shd_frame / 255.0, shd_time / 5, 0); }")
    page.find("#frame").send_keys(Keys.RIGHT * 100)
    page.shows(np.tile([100, 204, 0], (12, 20, 1)))
    page.run_copied_command()
    assert (load("in-filtered.png") == page.pixels()).all()


def test_the_command_has_the_size_of_the_preview(edit):
    Path("one.y4m").write_bytes(b"YUV4MPEG2 W32 H18 F20:1 C420\nFRAME\n" + bytes(32 * 27))
    for options in [[], ["-p", "shd_alignment=4"]]:
        page = edit(None, "resize:width=12", *options, input="one.y4m")
        page.run_copied_command()
        assert load("one-filtered.png").shape == page.pixels().shape


def test_two_delays_add_up(edit):
    page = edit(
        """sampler now; Texture2D old < string previous = "input"; >;
           float4 main(float4 at : SV_Position) : COLOR { return old[at.xy] + 0 * tex2D(now, 0); }""",
        "./a.fx",
        input=ramp_video(),
    )
    page.find("#frame").send_keys(Keys.END)
    page.shows(np.full((4, 4, 3), 170))
    assert page.all_say("legend") == ["a(1)", "a(2)"]


def test_a_picture_that_is_written_again_is_read_again(edit, rgb):
    page = edit(None, "lut", "-t", "table=" + write("a.cube", "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n"))
    write("a.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    page.shows(255 - rgb)
    save("in.png", rgb // 2)
    page.shows(255 - rgb // 2)


def test_an_expression_is_shown_as_it_was_given(edit, rgb):
    page = edit(GAIN, "-p", "gain=shd_frame / 4.0")
    page.find("#frame").send_keys(Keys.RIGHT)
    page.shows(rgb / 4)
    assert page.find("[aria-label=gain]").get_property("value") == "shd_frame / 4.0"


def test_a_transition_runs_over_the_video_as_in_the_command(edit):
    page = edit("vec4 transition(vec2 uv) { return vec4(vec3(progress), 1); }", input=ramp_video())
    page.find("#frame").send_keys(Keys.END)
    page.shows(np.full((4, 4, 3), 255))
    assert page.find("[type=number][aria-label=progress]").get_property("value") == "1"


@pytest.mark.parametrize("shader, place", [("transpose", (2, 6)), ("resize:width=10", (2, 3))])
def test_each_picture_has_its_own_coordinates_and_zoom(edit, rgb, shader, place):
    page = edit(None, shader)
    page.press("Before")
    page.point_at("#before", 17.5 / 20, 2.5 / 12)
    until(lambda: page.reads("input")[0] == (17, 2))
    assert_near(page.reads("input")[1][:3] * 255, rgb[2, 17])
    for mode, canvas in [("Before", "before"), ("After", "after")]:
        page.press(mode)
        page.find("#zoom-level").click()
        box = page.box("#" + canvas)
        assert page.says("#zoom-level") == "100%" and (box["height"], box["width"]) == page.pixels(canvas).shape[:2]
    page.press("Fit")
    height, width = page.pixels().shape[:2]
    page.point_at("#after", (place[0] + 0.5) / width, (place[1] + 0.5) / height)
    until(lambda: page.reads("output")[0] == place)


@pytest.mark.parametrize("size, scale", [((1366, 768), 1), ((1367, 769), 1), ((1365, 767), 2)])
def test_at_actual_size_the_readout_is_of_the_painted_pixel(size, scale):
    arguments = write("a.fx", GAIN), "-i", save("odd.png", noise(41, 43, 3))
    with chromium(size, scale) as browser, serving(PROGRAM, *arguments) as server:
        page = Page(browser, server)
        page.press("After")
        page.find("#zoom-level").click()
        screen, box = load(io.BytesIO(browser.get_screenshot_as_png())), page.box("#after")
        assert box["width"] * scale == 43
        for step in range(1, 20, 6):
            x, y = int(box["x"]) + step, int(box["y"]) + step
            page.mouse("Moved", x, y)
            painted = screen[y * scale, x * scale]
            until(lambda: (read := page.reads("output"))[0] and np.abs(read[1] * 255 - painted).max() < 0.5)


def test_the_readout_stays_with_the_pointer(edit):
    page = edit(GAIN)
    page.press("After")
    x, y = page.point_at("#after", 0.12, 0.2)

    def is_under_pointer():
        box = page.box("#after")
        wanted = int((int(x) + 0.5 - box["x"]) / box["width"] * 20), int((int(y) + 0.5 - box["y"]) / box["height"] * 12)
        return until(lambda: page.reads("output")[0] == wanted)

    left = {"button": "left", "buttons": 1}
    page.mouse("Pressed", x, y, clickCount=1, **left)
    x += 130
    page.mouse("Moved", x, y, **left)
    page.mouse("Released", x, y, clickCount=1, **left)
    assert is_under_pointer() and page.reads("output")[0] == (2, 2)
    page.type("++")
    assert is_under_pointer() and page.reads("output")[0] != (2, 2)
    page.mouse("Pressed", x, y, clickCount=2, **left)
    page.mouse("Released", x, y, clickCount=2, **left)
    assert page.box("#after")["width"] < page.box("#view")["width"] and is_under_pointer()


def test_while_it_plays_the_values_are_not_clamped(edit):
    page = edit(GAIN.replace("* gain", "+ 2"), input=ramp_video())
    page.press("Play")
    page.point_at("#after", 0.8, 0.5)
    seen = set()
    until(lambda: page.reads("output")[0] and (seen.add(page.reads("output")[1][0]) or len(seen) > 5))
    assert min(seen) >= 2


def test_the_frames_label_is_that_of_the_picture(edit):
    page = edit(GAIN, input=ramp_video())
    page.run(
        """window.pairs = [];
           const canvas = document.getElementById("after"), label = document.getElementById("frame-number");
           const red = () => canvas.getContext("2d").getImageData(0, 0, 1, 1).data[0];
           const look = () => pairs.push([parseInt(label.textContent), red()]);
           new MutationObserver(look).observe(label, { childList: true });
           const slider = document.getElementById("frame");
           for (let n = 1; n < 20; ++n) slider.value = n, slider.oninput();"""
    )
    until(lambda: page.says("#frame-number") == "19 / 19")
    pairs = page.run("return pairs")
    assert len(pairs) > 1 and all(code == 10 * label for label, code in pairs)


def test_pixels_that_are_not_square_keep_their_shape(edit):
    page = edit(None, "transpose", input=ramp_video(b" A2:1"))
    before, after = page.box("#before"), page.box("#after")
    assert_near(np.array([before["width"] / before["height"], after["height"] / after["width"]]), 2, 0.02)


@needs_codecs
def test_a_dropped_webp_keeps_its_faint_pixels(edit):
    faint = np.dstack([noise(12, 20, 3, seed=3), np.full((12, 20), 2)])
    Image.fromarray(faint.astype(np.uint8)).save("faint.webp", lossless=True, exact=True)
    page = edit(GAIN, "--alpha", "opaque")
    page.drop("faint.webp")
    page.shows(faint[..., :3])


def test_there_is_no_listing_of_a_text_with_an_error(edit):
    page = edit(GAIN)
    page.press("Scalar")
    until(lambda: "mul" in page.says("#listing"))
    page.paste("mistake")
    until(lambda: "no listing" in page.says("#listing"))
    assert not page.says("#times")
    page.press("Assembly")
    until(lambda: "no listing" in page.says("#listing"))


def test_the_picture_catches_up_when_the_connection_returns(edit, browser, rgb):
    page = edit(GAIN)
    browser.execute_cdp_cmd("Network.enable", {})
    browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*"]})
    page.paste(GAIN.replace("* gain", "/ 2"))
    until(lambda: "Not connected" in page.says("#alerts") and page.says("#progress") == "Last good picture")
    browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})
    page.shows(rgb / 2)
    assert not page.says("#alerts") + page.says("#progress")


def test_a_tab_follows_the_input_that_another_has_set(edit, browser, rgb):
    page, first = edit(GAIN), browser.current_window_handle
    browser.switch_to.new_window()
    other = Page(browser, page.server)
    other.drop(save("b.png", 255 - rgb))
    other.shows(255 - rgb)
    browser.close()
    browser.switch_to.window(first)
    page.shows(255 - rgb)


def test_a_dropped_lut_becomes_a_link_or_replaces_a_table(edit, rgb):
    page = edit(GAIN)
    page.drop(write("negative.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n"))
    page.shows(255 - rgb)
    corners = "".join(f"{n >> 2} {n >> 1 & 1} {n & 1}\n" for n in range(8))
    page.drop(write("swap.cube", "LUT_3D_SIZE 2\n" + corners))
    page.shows(rgb[..., ::-1])
    assert page.all_say("fieldset:last-child .name") == ["strength", "table"] and len(page.all_say("legend")) == 2
    page.run_copied_command(folder="./")
    assert (load("in-filtered.png") == page.pixels()).all()
    page.press("Remove")
    page.shows(rgb)


def test_the_graph_has_times_and_shows_any_target(edit, rgb):
    page = edit(
        """sampler s; texture dim; sampler drawn = sampler_state { Texture = <dim>; };
           float4 A(float2 uv : TEXCOORD) : COLOR { return float4(tex2D(s, uv).rgb / 4, 1); }
           float4 B(float2 uv : TEXCOORD) : COLOR { return float4(tex2D(drawn, uv).bgr * 2, 1); }
           technique { pass first < string target = "dim"; > { PixelShader = compile ps_3_0 A(); }
                       pass second { PixelShader = compile ps_3_0 B(); } }""",
        "histeq",
    )
    output = page.pixels()[..., :3]
    page.press("Graph")
    until(lambda: "histeq.apply" in page.says("#listing"))
    times = page.all_say("#stage-times tr")
    assert len(times) == page.says("#listing").count("  stage ") and all(" ms" in row for row in times)
    page.press("a.dim")
    page.shows(rgb / 4)
    page.press("a.output")
    page.shows(rgb[..., ::-1] / 2)
    page.find("#shown-target").click()
    page.shows(output)
