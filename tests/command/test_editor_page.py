"""The page of `shdc edit`, used in headless Chromium."""
import io
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, load, noise, save, shdc, write
from editor import Page, firefox, serving, until
from editor_page import GAIN, Keys, needs_page, ramp_video, webdriver

pytest_plugins = ["editor_page"]
pytestmark = needs_page


def test_it_starts_with_grayscale_and_the_sample(edit):
    page = edit(None, input=None)
    sample = load(ROOT / "samples/balloons.png")
    assert page.text == (ROOT / "shaders/grayscale.fx").read_text()
    assert "sampler" in page.all_say(".cm-type") and "tex2D" in page.all_say(".cm-builtin")
    assert (page.pixels("before") == sample).all()
    page.shows(np.dstack([sample[..., :3] @ [0.2126, 0.7152, 0.0722]] * 3))


def test_a_typed_shader_changes_the_pixels(edit, rgb):
    page = edit(GAIN)
    page.shows(rgb)
    page.control("a")
    page.type("sampler s;\nfloat3 main(float2 uv : TEXCOORD) : COLOR { return 1 - tex2D(s, uv).bgr; }")
    page.shows(255 - rgb[..., ::-1])
    page.shows(rgb, "before")


def test_glsl_runs_and_is_highlighted_in_its_own_words(edit, rgb):
    page = edit(
        "void mainImage(out vec4 c, vec2 xy) { c = fract(texture(iChannel0, xy / iResolution.xy).bgra / 2.) * 2.; }"
    )
    page.shows(rgb[..., ::-1])
    assert "vec4" in page.all_say(".cm-type") and "fract" in page.all_say(".cm-builtin")


def test_an_error_shows_on_its_line_and_the_picture_stays(edit, rgb):
    page = edit(GAIN.replace("return", "/* é😀 */ return"))
    page.go_to_end_of(4)
    page.type(Keys.LEFT, "s")
    until(lambda: page.all_say(".underlined.error") == ["gains"])
    assert page.says(".CodeMirror-code > div:has(.underlined) .CodeMirror-linenumber") == "4"
    assert page.says("#problems").startswith("4:40 error") and page.says("#progress") == "Last good picture"
    page.shows(rgb)
    page.control("z")
    until(lambda: not page.says("#problems") and not page.all_say(".underlined"))


def test_a_warning_is_underlined_and_drawn(edit, rgb):
    page = edit(GAIN.replace(".rgb", ""))
    assert page.says(".CodeMirror-code > div:has(.underlined.warning) .CodeMirror-linenumber") == "4"
    page.shows(rgb)


def test_an_endless_loop_is_an_error_in_the_page(edit, rgb):
    page = edit(GAIN)
    page.go_to_end_of(3)
    page.type("while (uv.x < 2) uv.y += 1;")
    until(lambda: "limit of 1000000 iterations" in page.says("#problems"))
    assert page.says("#problems").startswith("3:") and page.all_say(".underlined") == ["while"]
    page.shows(rgb)


def test_a_slider_moves_the_picture(edit, rgb):
    page = edit(GAIN)
    slider = page.find("input[type=range][aria-label=gain]")
    slider.send_keys(Keys.LEFT)
    page.shows(rgb * 0.75)
    webdriver.ActionChains(page.browser).click(slider).perform()
    page.shows(rgb * 0.5)
    page.find(".reset").click()
    page.shows(rgb)


def test_a_typed_default_wins_over_an_earlier_value(edit, rgb):
    page = edit(GAIN, "-p", "gain=0.5")
    page.shows(rgb * 0.5)
    page.go_to_end_of(2)
    page.type(Keys.LEFT, "e-1")
    page.shows(rgb * 0.1)
    assert page.find("input[type=number]").get_property("value") == "0.1"


def test_each_kind_of_parameter_has_its_control(edit):
    page = edit(
        """bool flip; int part < string choices = "none, half, all"; > = 2; float2x3 m = {1, 1, 1, 1, 1, 1};
           float3 tint < string widget = "color"; > = 1; float2 scale = 1;
           float3 main() : COLOR { return (flip ? tint.bgr : tint) * part / 2 * m[1][2] * scale.y; }"""
    )

    def colour_is(*codes):
        page.shows(np.tile(codes, (12, 20, 1)))

    page.run("arguments[0].value = '#c86414'; arguments[0].oninput()", page.find("[type=color]"))
    colour_is(200, 100, 20)
    page.find("[role=switch]").send_keys(" ")
    colour_is(20, 100, 200)
    page.find("select").send_keys("h")
    colour_is(10, 50, 100)
    page.find("[aria-label=m]").send_keys("e-1")
    colour_is(1, 5, 10)
    page.find("[type=number][aria-label='scale.y']").send_keys("2")
    colour_is(12, 60, 120)


def test_ctrl_s_saves(edit):
    page = edit(GAIN)
    page.type("// mine\n")
    assert page.says("#state") == "Edited" and Path("a.fx").read_text() == GAIN
    page.control("s")
    until(lambda: page.says("#state") == "Saved")
    assert Path("a.fx").read_text() == "// mine\n" + GAIN


@pytest.mark.parametrize("mark, end", [(b"", b"\r\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"", b"\r")])
def test_a_save_keeps_the_spelling_of_the_file(edit, mark, end):
    lines = [b"// caf\xe9", b"// caf\xe8", *GAIN.encode().splitlines()]
    page = edit(mark + end.join(lines) + b"\n// last")
    page.go_to_end_of(3)
    page.type("\n// é")
    page.control("s")
    until(lambda: page.says("#state") == "Saved")
    assert Path("a.fx").read_bytes() == mark + end.join([*lines[:3], "// é".encode(), *lines[3:]]) + b"\n// last"


def test_bytes_that_are_not_utf8_are_never_lost(edit):
    page = edit(b"// caf\xe9\n" + GAIN.encode())
    page.go_to_end_of(1)
    page.type("!")
    page.control("s")
    until(lambda: "line 1 has bytes that are not UTF-8" in page.says("#toast"))
    assert Path("a.fx").read_bytes().startswith(b"// caf\xe9\n")


def test_another_editors_change_is_loaded_and_can_be_undone(edit, rgb):
    page = edit(GAIN)
    write("a.fx", GAIN.replace("= 1;\n", "= 0.25;\n"))
    page.shows(rgb / 4)
    assert page.says("#state") == "Saved"
    page.control("z")
    assert page.text == GAIN and page.says("#state") == "Edited"


@pytest.mark.parametrize("choice, winner", [("Load the file", "// theirs\n"), ("Overwrite it", "// mine\n" + GAIN)])
def test_a_conflict_waits_for_the_user(edit, choice, winner):
    page = edit(GAIN)
    page.type("// mine\n")
    write("a.fx", "// theirs\n")
    page.control("s")
    until(lambda: "Another program" in page.says("#alerts"))
    assert page.text == "// mine\n" + GAIN and Path("a.fx").read_text() == "// theirs\n"
    page.press(choice)
    until(lambda: page.says("#state") == "Saved")
    assert page.text == Path("a.fx").read_text() == winner and not page.says("#alerts")
    page.control("z")
    assert {page.text, winner} == {"// theirs\n", "// mine\n" + GAIN}


def test_the_text_outlives_its_file_and_its_server(edit):
    page = edit(GAIN)
    os.remove("a.fx")
    until(lambda: "moved or deleted" in page.says("#alerts"))
    assert not page.run("return dispatchEvent(new Event('beforeunload', { cancelable: true }))")
    page.server.process.terminate()
    until(lambda: "no longer running" in page.says("#alerts"))
    page.press("Download the text")
    until(lambda: Path("a.fx").exists() and Path("a.fx").read_text() == GAIN)


def test_names_are_completed_and_found(edit):
    page = edit(GAIN)
    page.go_to_end_of(3)
    page.type("\nsmo")
    until(lambda: page.all_say(".CodeMirror-hint") == ["smoothstep(low, high, x)"])
    page.type(Keys.DOWN, Keys.ENTER, "(ga")
    until(lambda: page.all_say(".CodeMirror-hint") == ["gain: float"])
    page.type(Keys.TAB)
    assert page.text.splitlines()[3] == "    smoothstep(gain)"
    page.control("f")
    page.type("TEXC", Keys.ENTER)
    assert page.run(f"return {page.EDITOR}.getSelection()") == "TEXC"


def test_enter_after_a_directive_only_ends_the_line(edit):
    page = edit(GAIN)
    page.type("#define ga\n#undef smo\n")
    assert page.text == "#define ga\n#undef smo\n" + GAIN


def test_text_stays_text(edit):
    markup = "<img id=planted src=x>"
    page = edit(f'int k < string label = "{markup}"; string choices = "{markup}, b"; >;\n{GAIN}', name=markup + ".fx")
    assert markup in page.says("#name") and markup in page.says("#controls small") and markup in page.says("option")
    page.type(f"#error {markup}\n")
    until(lambda: markup in page.says("#problems"))
    assert page.all_say("#planted") == []


def test_the_tabs_show_the_listings(edit):
    page = edit(GAIN)
    assert re.fullmatch(r"compile [\d.]+ ms · frame [\d.]+ ms · \w+", page.says("#times"))
    page.type(Keys.ESCAPE, Keys.RIGHT)
    for stage in ["vector-opt", "scalar-opt"]:
        page.type(Keys.RIGHT)
        wanted = shdc("dump", "a.fx", "--stage", stage).stdout.decode()
        until(lambda: page.says("#listing") == wanted)
    page.type(Keys.RIGHT)
    until(lambda: "mulps" in page.says("#listing"))


def test_the_readout_follows_zoom_and_is_not_clamped(edit, rgb):
    page = edit(GAIN, "-p", "gain=8")
    page.find("#view").send_keys("+")
    assert page.box("#after")["width"] > page.box("#view")["width"]
    page.point_at("#after", 13.5 / 20, 4.5 / 12)
    until(lambda: page.all_say("#output-values td")[:3] == [f"{code * 8 / 255:.3f}" for code in rgb[4, 13]])
    assert page.all_say(".position") == ["13,4", "13,4"]
    assert page.all_say("#input-values td") == [f"{code / 255:.3f}" for code in [*rgb[4, 13], 255]]


def test_the_split_and_the_checkerboard_are_on_screen(edit):
    save("red.png", np.tile([255, 0, 0], (12, 20, 1)))
    page = edit("float4 main() : COLOR { return 0; }", "--alpha", "shader", input="red.png")

    def colours(start, end):
        row = load(io.BytesIO(page.find("#view").screenshot_as_png))[150]
        return {tuple(pixel[:3]) for pixel in row[int(start * len(row)) : int(end * len(row))]}

    assert colours(0.1, 0.45) == {(255, 0, 0)} and {(255, 255, 255), (207, 210, 216)} <= colours(0.55, 0.9)
    page.find("#split").send_keys(Keys.RIGHT * 15)
    assert colours(0.1, 0.75) == {(255, 0, 0)} and (255, 0, 0) not in colours(0.85, 0.9)
    page.press("After")
    assert (255, 0, 0) not in colours(0, 1)


def test_the_histogram_counts_the_output(edit):
    page = edit("float3 main() : COLOR { return float3(10, 100, 200) / 255; }")
    until(lambda: page.pixels("histogram").any())  # it is drawn after the picture
    bottom = page.pixels("histogram")[-1, ::2]
    assert {code: bottom[code, :3].argmax() for code in np.flatnonzero(bottom[:, 3])} == {10: 0, 100: 1, 200: 2}


def test_the_frame_slider_and_play(edit):
    assert not edit(GAIN).find("#frame").is_displayed()
    page = edit(GAIN, "-p", "gain=0.5", input=ramp_video())
    page.find("#frame").send_keys(Keys.END, Keys.LEFT)
    page.shows(np.full((4, 4, 3), 90))
    page.shows(np.full((4, 4, 3), 180), "before")
    page.press("Play")
    until(lambda: 10 < page.pixels()[0, 0, 0] < 80)


def test_a_dropped_picture_is_used(edit):
    page = edit(GAIN, "-p", "gain=0.5")
    dropped = noise(7, 9, 3, seed=2)
    page.drop(write("notes.txt", "no picture"))
    until(lambda: "notes.txt is not a picture" in page.says("#toast"))
    page.drop(save("é &?.png", dropped))
    page.shows(dropped / 2)
    assert page.text == GAIN and page.says("#picture-facts") == "é &?.png · 9×7"


def test_a_library_shader_is_a_start(edit, rgb):
    page = edit(GAIN)
    page.press("Library…")
    page.press("transpose")
    page.shows(rgb.transpose(1, 0, 2))
    assert Path("a.fx").read_text() == GAIN
    page.control("z")
    page.shows(rgb)


def test_the_export_and_the_command_make_the_preview(edit, rgb):
    page = edit(GAIN.replace("* gain", "* gain * K"), "-D", "K=(1 - 0.5)", name="-it's $(a).fx")
    page.find("input[type=range][aria-label=gain]").send_keys(Keys.LEFT)
    page.shows(rgb * 0.375)
    page.press("Export PNG")
    until(lambda: Path("in-filtered.png").exists() and Path("in-filtered.png").stat().st_size)
    assert (load("in-filtered.png") == page.pixels()).all()

    os.remove("in-filtered.png")
    page.run_copied_command()
    assert (load("in-filtered.png") == page.pixels()).all()


def test_a_link_is_edited_within_its_chain(edit, rgb):
    page = edit(GAIN, "levels:out_white=0.5", "-p", "gain=0.5")
    page.shows(rgb * 0.25)
    assert page.text == GAIN and page.all_say("legend") == ["a", "levels"]
    assert "gamma" in page.all_say("fieldset:last-child .name")
    page.find("input[type=range][aria-label$=gain]").send_keys(Keys.RIGHT)
    page.shows(rgb * 0.375)
    page.run_copied_command()
    assert (load("in-filtered.png") == page.pixels()).all()


@pytest.mark.skipif(not shutil.which("firefox-esr"), reason="there is no Firefox")
def test_the_main_path_in_firefox(rgb, tmp_path):
    with serving(PROGRAM, write("a.fx", GAIN), "-i", "in.png") as server, firefox(tmp_path) as browser:
        page = Page(browser, server)
        page.shows(rgb)
        page.go_to_end_of(4)
        browser.act("SendKeys", ".CodeMirror textarea", text=Keys.LEFT + " / 2")
        page.shows(rgb / 2)
        browser.act("SendKeys", ".CodeMirror textarea", text=Keys.CONTROL + "s")
        until(lambda: Path("a.fx").read_text() == GAIN.replace("* gain", "* gain / 2"))
        browser.act("Click", "#export")
        until(lambda: Path("in-filtered.png").exists() and Path("in-filtered.png").stat().st_size)
        assert (load("in-filtered.png") == page.pixels()).all()
