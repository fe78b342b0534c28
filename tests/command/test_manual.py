"""The commands of the README and the tutorial, as they stand there."""
import os
import re
import subprocess
from pathlib import Path

import numpy as np
from conftest import BUILD, ROOT, assert_near, load, needs_editor, needs_module, output_of, save, shdc, shifted, write
from editor import Server
from peers import make, probe

pytestmark = [needs_module, needs_editor]


def follow(page):
    """In a stand-in for a checkout that has been built. An editor is started, asked for its page, and ended."""
    text = (ROOT / page).read_text()
    for folder in ["scripts", "tools"]:
        os.mkdir(folder)
    for name, real in [("samples", ROOT / "samples"), ("build", BUILD), ("scripts/shdc", BUILD / "bin/shdc")]:
        os.symlink(real, name)
    for name in ["scripts/test", "tools/xdg-open"]:  # the first is running, and the second would open a window
        Path(write(name, "#!/bin/sh\n")).chmod(0o755)
    for shader, name in re.findall(r"```hlsl\n(// (\S+)\n.*?)```", text, re.S):
        write(name, shader)
    environment = {**os.environ, "PATH": f"{Path.cwd()}/tools:{os.environ['PATH']}"}
    exports = ""
    for block in re.findall(r"```sh\n(.*?)```", text, re.S):
        if block.startswith("export"):
            exports += block
        elif "shdc edit" not in block:
            output_of("bash", "-ec", exports + block, env=environment)
        else:
            command = ["bash", "-ec", f"{exports}exec {block}"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as editor:
                try:
                    assert Server(editor.stdout.readline().strip()).ask("")[0] == 200
                finally:
                    editor.terminate()
    return load("samples/balloons.png")[..., :3]


def frame(name, number):
    shdc("run", "identity", "-i", name, "--frames", f"{number}:{number + 1}", "-o", "frame.png")
    return load("frame.png")[..., :3]


def test_the_readme():
    make("take.mov", picture="color=0x00ff00:96x64", seconds=0.2)
    save("beach.jpg", np.tile([0, 0, 255], (64, 96, 1)))
    rgb = follow("README.md")
    assert_near(load("gray.png")[..., 0], rgb @ [0.2126, 0.7152, 0.0722])
    assert_near(load("pink.png")[..., :3], rgb * [1, 0.8, 1])
    assert_near(frame("out.mov", 0), [0, 0, 255], 8)


def test_the_tutorial():
    rgb = follow("docs/tutorial.md")
    assert (load("negative.png")[..., :3] == 255 - rgb).all() and (load("mirrored.png")[..., :3] == rgb[:, ::-1]).all()
    v, u = ((np.arange(side) + 0.5) / side - 0.5 for side in rgb.shape[:2])
    distance = np.add.outer(v**2, u**2)[..., None]
    assert_near(load("vignette.png")[..., :3], rgb * (1 - 2 * distance))
    assert np.abs(frame("darkening.mp4", 25) - rgb * (1 - distance)).mean() < 3

    rows = sum(shifted(np.maximum(rgb - 0.6 * 255, 0), n, 0) * (9 - abs(n)) for n in range(-8, 9)) / 81
    glow = sum(shifted(rows, 0, n) * (9 - abs(n)) for n in range(-8, 9)) / 81
    assert np.abs(frame("glow.mp4", 0) - np.minimum(rgb + 3 * glow, 255)).mean() < 4 < 3 * glow.mean()
    assert probe("small.mp4")[0]["height"] == 360


def test_every_link_of_the_manual_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], page.name
