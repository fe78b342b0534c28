"""The fixtures of the tests of the editor's page. PYTEST_DONT_REWRITE"""
import contextlib
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, load, needs_editor, noise, planar, save
from editor import Page, chromium, resize, serving

webdriver = pytest.importorskip("selenium.webdriver")
Keys = webdriver.Keys
needs_page = [needs_editor, pytest.mark.skipif(not shutil.which("chromedriver"), reason="there is no Chromium")]

GAIN = """sampler s;
float gain < float min = 0; float max = 1; float step = 0.25; > = 1;
float3 main(float2 uv : TEXCOORD) : COLOR {
    return tex2D(s, uv).rgb * gain;
}
"""


@pytest.fixture(scope="session")
def browser():
    with chromium() as one:
        yield one


@pytest.fixture
def rgb():
    """The codes of in.png. It is opaque, since a canvas keeps colours multiplied by alpha."""
    return load(save("in.png", noise(12, 20, 3)))[..., :3]


@pytest.fixture
def edit(browser, rgb, tmp_path):
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    with contextlib.ExitStack() as stack:

        def start(text, *arguments, name="a.fx", input="in.png"):
            if text is not None:
                Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
            named = [] if text is None else ["./" + name]
            inputs = ["-i", input] if input else []
            return Page(browser, stack.enter_context(serving(PROGRAM, *named, *inputs, *arguments)))

        yield start
        browser.get("about:blank")
        resize(browser, 1366, 768)
    assert [line for line in browser.get_log("browser") if line["source"] in ("javascript", "security")] == []


def ramp_video(header=b""):
    """Twenty frames, each ten codes lighter than the last."""
    frames = b"".join(b"FRAME\n" + planar(np.full((4, 4), 10 * n)) for n in range(20))
    Path("in.y4m").write_bytes(b"YUV4MPEG2 W4 H4 F20:1 Cmono XCOLORRANGE=FULL" + header + b"\n" + frames)
    return "in.y4m"
