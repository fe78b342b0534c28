"""Which files a shader's text may name. The home folder here is a made-up one."""
import os
from pathlib import Path

import numpy as np
import pytest
from conftest import load, save, shdc, write

PACK = "Downloads/pack/shaders/crt/a.fx"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


def place(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return path


def including(shader, name, *options, status):
    write(place(shader), f'#include "{name}"\nfloat4 main() : COLOR {{ return level; }}')
    return shdc("check", shader, *options, status=status).stderr


def header(shader, name):
    path = os.path.normpath(Path(shader).parent / name.replace("\\", "/"))
    return write(place(path), "static const float level = 1; // the secret")


@pytest.mark.parametrize(
    "shader, name",
    [
        (PACK, "near.h"),
        (PACK, "any/depth/at/all.inc"),
        (PACK, "../common.h"),
        (PACK, "..\\Include\\deep\\common.h"),
        (PACK, "../../any/where.hlsli"),
        (".config/obs/shaders/a.shader", "../util/common.effect"),
        ("shaders/a.fx", "../common.fxh"),
        ("a.fx", "near.h"),
        ("a.fx", "mine/noise.hlsli"),
    ],
)
def test_a_shader_reads_what_came_with_it(shader, name):
    header(shader, name)
    including(shader, name, status=0)


@pytest.mark.parametrize(
    "shader, name, cause",
    [
        (PACK, "notes.txt", "not named as a shader"),
        (PACK, ".git/hooks.h", "hidden"),
        (PACK, "../program/keys.h", "outside"),
        (PACK, "../../../keys.h", "outside"),
        (PACK, "../../../../work/own.hlsl", "outside"),
        ("Downloads/a.fx", "../.ssh/id_rsa", "not named as a shader"),
        ("Downloads/a.fx", "../include/keys.h", "outside"),
        ("a.fx", "program/keys.h", "outside"),
    ],
)
@pytest.mark.parametrize("spelling", ["relative", "absolute", "link", "nested"])
def test_other_files_are_refused_unread_until_the_user_names_their_folder(shader, name, cause, spelling):
    real = Path(header(shader, name)).resolve()
    if spelling == "absolute":
        name = real
    elif spelling == "link":
        os.symlink(real, place(Path(shader).parent / (name := "link.hlsli")))
    elif spelling == "nested":
        write(place(Path(shader).parent / "first.hlsli"), f'#include "{name}"')
        name = "first.hlsli"
    refusal = including(shader, name, status=1)
    assert ":1:10: error: the shader may not read '" in refusal and cause in refusal and "secret" not in refusal
    assert f"give -I {real.parent}\n" in refusal
    including(shader, name, "-I", real.parent, status=0)


def test_a_given_folder_keeps_its_hidden_files():
    header("a.fx", ".ssh/id_rsa")
    assert "may not read" in including("a.fx", ".ssh/id_rsa", "-I", ".", status=1)


def test_a_folder_that_everyone_shares_is_no_pack():
    header("tmp/pack/a.fx", "../keys.h")
    including("tmp/pack/a.fx", "../keys.h", status=0)
    os.chmod("tmp", 0o1777)
    assert "may not read" in including("tmp/pack/a.fx", "../keys.h", status=1)


def test_a_refused_file_does_not_hide_one_in_a_given_folder():
    os.symlink(Path(header("a.fx", "notes.txt")).resolve(), place("work/level.h"))
    header("a.fx", "given/level.h")
    including("work/a.fx", "level.h", "-I", "given", status=0)


def test_textures_follow_the_same_rule(picture):
    def run(name, *options, status=0):
        code = "float4 mainImage(VertData v) : TARGET { return paper.Sample(textureSampler, v.uv); }"
        write(place("pack/examples/a.shader"), f'uniform texture2d paper = "{name}"; {code}')
        return shdc("run", "pack/examples/a.shader", "-i", "in.png", "-o", "out.png", *options, status=status).stderr

    save(place("pack/textures/paper.png"), np.full((11, 37, 3), 77))
    for name in ["paper.png", "../textures/paper.png"]:
        run(name)
        assert (load("out.png")[..., :3] == 77).all()
    photo = os.path.abspath(save(place("Pictures/me.png"), np.full((11, 37, 3), 99)))
    for name in ["../../Pictures/me.png", photo]:
        refusal = run(name, status=1)
        assert "may not read" in refusal and "-t paper=FILE" in refusal
    run(photo, "-t", "paper=in.png")
    assert (load("out.png") == picture).all()
    run(photo, "-I", "Pictures")
    assert (load("out.png")[..., :3] == 99).all()
