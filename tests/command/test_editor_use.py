"""The editor loses no work, and can be used on half a screen and by keyboard."""
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from conftest import write
from editor import Page, resize, until
from editor_page import GAIN, Keys, needs_page

pytest_plugins = ["editor_page"]
pytestmark = needs_page


def warns_of_leaving(page):
    return not page.run("return dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def test_a_download_does_not_count_as_saved(edit, browser):
    page = edit(None)
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "deny"})
    page.paste(GAIN)
    page.control("s")
    until(lambda: "downloads" in page.says("#toast"))
    assert page.says("#state") == "Edited" and warns_of_leaving(page)
    page.reload()
    assert page.text == GAIN and page.says("#state") == "Edited"


def test_a_line_of_latin_1_does_not_stop_a_download(edit):
    page = edit(b"// caf\xe9\n// th\xe9\n" + GAIN.encode())
    page.go_to_end_of(1)
    page.type("!")
    page.server.process.terminate()
    os.remove("a.fx")
    until(lambda: "Not connected" in page.says("#alerts"))
    page.press("Download the text")
    until(lambda: Path("a.fx").exists() and Path("a.fx").read_bytes().startswith(b"// caf\xef\xbf\xbd!\n// th\xe9\n"))
    assert "Line 1" in page.says("#toast")


def test_a_deleted_files_last_text_comes_back(edit, browser):
    page = edit(GAIN)
    page.type("// saved\n")
    page.control("s")
    until(lambda: page.says("#state") == "Saved")
    os.remove("a.fx")
    until(lambda: "deleted" in page.says("#alerts"))
    page.reload()
    assert page.text == "// saved\n" + GAIN
    first = browser.current_window_handle
    browser.switch_to.new_window()
    assert Page(browser, page.server).text == "// saved\n" + GAIN
    browser.close()
    browser.switch_to.window(first)


def test_a_reload_keeps_the_controls_the_frame_and_the_theme(edit, rgb):
    page = edit(GAIN.replace("* gain", "* gain / (1 + shd_frame)"))
    page.find("[type=range][aria-label=gain]").send_keys(Keys.LEFT)
    page.find("#frame").send_keys(Keys.RIGHT * 2)
    page.find("#theme").click()
    page.reload()
    page.shows(rgb / 4)
    assert page.find("html").get_attribute("class") == "dark" and page.says("#frame-number") == "2"
    assert page.find("[type=number]").get_property("value") == "0.75"


def test_undo_outlasts_a_reload(edit):
    page = edit(GAIN)
    page.type("// mine\n")
    page.press("Library…")
    page.press("transpose")
    page.reload()
    page.control("z")
    assert page.text == "// mine\n" + GAIN


def test_a_value_waits_for_its_name_to_come_back(edit, rgb):
    page = edit(None, "-e", "pixel.rgb * k", "-p", "k=0.5")
    page.paste("pixel")
    page.shows(rgb)
    page.paste("pixel.rgb * k")
    page.shows(rgb / 2)


@pytest.mark.parametrize("key, wanted", [(Keys.DOWN, "uv.x\n"), (Keys.HOME, "Zuv.x"), (Keys.TAB, "uv.x    Z")])
def test_a_list_that_opened_by_itself_leaves_the_keys_alone(edit, key, wanted):
    page = edit(GAIN)
    page.go_to_end_of(3)
    page.type("\nuv.x")
    until(lambda: page.all_say(".CodeMirror-hint")[:1] == ["x: float"])
    page.type(key, "Z")
    assert wanted in page.text and "Z" in page.text


def test_a_change_during_a_reload_is_a_conflict(edit):
    page = edit(GAIN)
    page.type("// mine\n")
    write("a.fx", "// theirs\n")
    page.reload()
    until(lambda: "Another program" in page.says("#alerts"))
    assert page.text == "// mine\n" + GAIN


def test_a_suspended_server_is_told_of_and_saves_when_it_goes_on(edit):
    page = edit(GAIN)
    page.server.process.send_signal(signal.SIGSTOP)
    try:
        page.type("// mine\n")
        page.control("s")
        until(lambda: "does not answer" in page.says("#alerts"))
    finally:
        page.server.process.send_signal(signal.SIGCONT)
    until(lambda: page.says("#state") == "Saved" and not page.says("#alerts"))
    assert Path("a.fx").read_text() == "// mine\n" + GAIN


def test_a_file_that_comes_back_leaves_no_alert(edit):
    page = edit(GAIN)
    page.type("// mine\n")
    os.rename("a.fx", "away")
    until(lambda: "moved" in page.says("#alerts"))
    os.rename("away", "a.fx")
    until(lambda: not page.says("#alerts"))
    page.control("s")
    until(lambda: page.says("#state") == "Saved")


def test_undo_brings_back_the_name_with_the_text(edit):
    page = edit(None)
    page.type("// mine\n")
    page.press("Library…")
    page.press("transpose")
    assert page.says("#name") == "transpose.fx"
    page.control("z")
    assert page.says("#name") == "grayscale.fx" and page.text.startswith("// mine")


def test_replacing_heeds_case_and_the_bar_covers_nothing(edit):
    page = edit("float4 color;\nfloat4 main() : COLOR { return color; }")
    page.control("h")
    assert page.box("#finder")["bottom"] <= page.box(".CodeMirror-line")["top"]
    page.type("color", Keys.TAB)
    page.type("$&\\n")
    assert page.says("#matches") == "2 found"
    page.press("Replace all")
    assert page.text == "float4 $&\\n;\nfloat4 main() : COLOR { return $&\\n; }"
    page.control("z")
    page.type(Keys.ALT + "g")
    page.type("2", Keys.ENTER)
    page.type("/**/")
    assert page.text == "float4 color;\n/**/float4 main() : COLOR { return color; }"


@pytest.mark.parametrize("width", [640, 800, 960, 1101, 1920])
def test_everything_is_in_reach_at_any_width(edit, browser, width):
    resize(browser, width, 900)
    folder = "/".join(["a folder with a long name"] * 8)
    os.makedirs(folder)
    page = edit(GAIN, name=folder + "/mine.fx")
    for selector in ["#controls [type=range]", "#file-name", "#save", "#view", "#code", "#readout", "#zoom-fit"]:
        box = page.box(selector)
        assert box["left"] >= 0 and box["right"] <= width and box["bottom"] <= 900, selector
    assert page.box("#controls [type=range]")["width"] >= 120 and page.box("#view")["height"] >= 200
    assert page.box("#file-name")["right"] <= page.box("#name")["right"] + 0.5
    assert (page.box("#view")["top"] > page.box("#code")["bottom"]) == (width <= 1100)


def test_sliders_suit_their_values(edit):
    def slider(name):
        return [
            float(page.find(f"[type=range][aria-label='{name}']").get_property(key)) for key in ("max", "step", "value")
        ]

    page = edit(None, "resize")
    assert slider("width")[0] >= 3840
    page = edit(
        "float a = 0.0005, b < float max = 1; > = 0.0005; float3 v; float4 main() : COLOR { return a + b + v.x; }"
    )
    assert slider("a")[0] <= 0.01 and slider("a")[2] == slider("b")[2] == 0.0005
    assert page.all_say(".part") == ["x", "y", "z"]


def test_a_refused_value_is_shown_as_such(edit, rgb):
    page = edit(GAIN.replace("* gain", "/ n").replace("sampler s;", "sampler s; uint n = 2;"))
    box = page.find("[type=number][aria-label=n]")
    box.send_keys(Keys.HOME, "-")
    until(lambda: page.says(".refusal").startswith("Not used"))
    assert " -p " not in page.run_copied_command()
    box.send_keys(Keys.HOME, Keys.DELETE, "1")
    page.shows(rgb / 12)
    assert not page.says(".refusal").strip()


def test_a_value_that_is_too_large_can_be_put_right(edit):
    page = edit(None, "resize", "-p", "width=20000")
    assert "20000" in page.says("#problems") and not page.says("#toast")
    page.find("[type=number][aria-label=width]").send_keys(Keys.BACKSPACE * 3)
    until(lambda: not page.says("#problems"))


def test_the_compiler_says_whether_there_is_a_timeline(edit):
    clock = """sampler s0 : register(s0); float4 p0 : register(c0);
               float4 main() : COLOR { float time = p0[%d]; return time; }"""
    page = edit(clock % 3)
    assert page.find("#timeline").is_displayed()
    page.paste(clock % 0)
    until(lambda: not page.find("#timeline").is_displayed())


def test_completion_knows_the_program(edit):
    def offers(typed, check):
        page.type(typed)
        until(lambda: check(page.all_say(".CodeMirror-hint")))
        page.type(Keys.ESCAPE)

    page = edit(None, "-e", "")
    offers("pixel.", lambda names: "rgb: float3" in names and "return" not in names)
    write("mine.h", "float twice(float x) { return 2 * x; }")
    page = edit('#include "mine.h"\n' + GAIN)
    page.go_to_end_of(4)
    offers("\nfloat", lambda names: names[:1] == ["float"] and "float3" in names)
    offers(" a = tex2D", lambda names: names[:1] == ["tex2D(sampler, uv)"] and len(names) > 1)
    offers("(s, uv).r + twi", lambda names: names == ["twice(float x)"])


def test_the_keys_mark_a_pixel_and_skip_none(edit, rgb):
    page = edit(GAIN)
    page.mouse("Moved", 0, 0)
    page.find("#zoom-level").click()
    page.find("#view").send_keys(Keys.SHIFT, Keys.LEFT, Keys.UP)
    for column in range(3):
        until(lambda: page.reads("output")[0] == (column, 0))
        assert np.abs(page.reads("output")[1][:3] * 255 - rgb[0, column]).max() < 0.5
        marker, picture = page.box("#marker"), page.box("#after")
        assert abs(marker["x"] + marker["width"] / 2 - picture["x"] - column - 0.5) < 0.1
        page.type(Keys.RIGHT)


def test_ctrl_s_on_a_russian_layout(edit, browser):
    page = edit(GAIN)
    page.type("// mine\n")
    browser.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "keyDown", "modifiers": 2, "key": "ы", "code": "KeyS"})
    until(lambda: page.says("#state") == "Saved")


def test_a_dropped_shader_is_opened_and_a_folder_is_named(edit, rgb):
    page = edit(None)
    os.mkdir("photos")
    page.drop("photos")
    until(lambda: "photos is a folder" in page.says("#toast"))
    page.drop(write("mine.fx", GAIN))
    page.shows(rgb)
    assert page.text == GAIN and page.says("#name") == "mine.fx"


def test_a_misspelt_main_is_named(edit):
    assert "rename 'mian' to 'main'" in edit(GAIN.replace("main", "mian")).says("#problems")
