"""The package, and other projects that use shd, all outside the checkout. These need the folder `build`."""
import os
import re
import shlex
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
TINTED = ["200", "100", "50", "200"]


def run(*command, **environment):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, env={**os.environ, **environment})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "samples", "samples")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", ROOT / "build/CPackConfig.cmake", "-B", folder)
    return next(folder.glob("shd_*_amd64.deb"))


@pytest.fixture(scope="module")
def usr(package):
    run("dpkg-deb", "-x", package, package.parent / "unpacked")
    return package.parent / "unpacked/usr"


def build(source, *options):
    run("cmake", "-S", source, "-B", "built", *options)
    run("cmake", "--build", "built", "--parallel", os.cpu_count())


def test_the_package_names_what_it_needs(package, usr):
    needed = re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "-f", package, "Depends"))
    owned = run("dpkg-query", "-L", *needed)
    for binary in usr / "bin/shdc", usr / "lib/libshd.so", *usr.glob("lib/shd/*.so"):
        dynamic = run("readelf", "-d", binary)
        assert str(ROOT) not in dynamic
        for library in re.findall(r"NEEDED.*\[(.*)\]", dynamic):
            assert f"/{library}\n" in owned
    for path in "lib/libshd.a", "share/man/man1/shdc.1", "share/bash-completion/completions/shdc":
        assert (usr / path).stat().st_size > 0


def test_its_command_filters_pictures_and_video_and_makes_plugins(usr):
    Image.new("RGB", (16, 16), (0, 255, 0)).save("green.png")
    run(usr / "bin/shdc", "run", "colorkey", "-i", "green.png", "-o", "keyed.png")
    assert Image.open("keyed.png").getpixel((3, 3)) == (0, 255, 0, 0)
    run(usr / "bin/shdc", "run", "identity", "-i", "green.png", "-o", "green.mkv", "--codec", "png")
    run(usr / "bin/shdc", "frei0r", "-e", "pixel.grba", "-o", ".")
    run("ffmpeg", "-nostdin", "-i", "green.mkv", "-vf", "frei0r=shd_snippet", "red.png", FREI0R_PATH=os.getcwd())
    assert (np.asarray(Image.open("red.png"))[..., :3] == (255, 0, 0)).all()


def test_its_editor(package, usr):
    assert "libjs-codemirror" in run("dpkg-deb", "-f", package, "Depends")
    with subprocess.Popen([usr / "bin/shdc", "edit", "--no-browser"], stdout=subprocess.PIPE, text=True) as editor:
        try:
            address = editor.stdout.readline().strip()
            fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            for file in (ROOT / "tools/editor/page").iterdir():
                assert fetch(address + file.name.replace("index.html", "")).read() == file.read_bytes()
            assert b"defineMode" in fetch(address + "codemirror.js").read()
        finally:
            editor.terminate()


def test_its_python_module(usr):
    lines = run(
        sys.executable, "samples/numpy_filter.py", PYTHONPATH=str(usr / "lib/python3/dist-packages")
    ).splitlines()
    assert lines[1] == "255 0"


def test_find_package(usr):
    build("samples", f"-DCMAKE_PREFIX_PATH={usr}")
    assert run("built/filter").split() == run("built/filter_in_c").split() == TINTED


def test_the_static_library_goes_into_programs_and_shared_objects():
    run("cmake", "--install", ROOT / "build", "--prefix", "with space")
    Path("CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.21)
        project(host CXX)
        find_package(shd REQUIRED COMPONENTS static)
        add_executable(host samples/filter.cpp)
        add_library(plugin MODULE samples/filter.cpp)
        target_link_libraries(host shd::static)
        target_link_libraries(plugin shd::static)"""
    )
    build(".", f"-DCMAKE_PREFIX_PATH={Path('with space').resolve()}")
    shutil.rmtree("with space")
    assert run("built/host").split() == TINTED
    assert run(sys.executable, "-c", "import ctypes; ctypes.CDLL('built/libplugin.so').main()").split() == TINTED


def test_a_project_in_c_alone_links_the_static_library(usr):
    Path("CMakeLists.txt").write_text(
        """cmake_minimum_required(VERSION 3.21)
        project(host C)
        find_package(shd REQUIRED COMPONENTS static)
        add_executable(host samples/filter_in_c.c)
        target_link_libraries(host shd::static)"""
    )
    build(".", f"-DCMAKE_PREFIX_PATH={usr}")
    assert run("built/host").split() == TINTED


@pytest.mark.parametrize(
    "compiler", ["cc -std=c99 -pedantic-errors samples/filter_in_c.c", "c++ -std=c++20 samples/filter.cpp"]
)
def test_pkg_config(usr, compiler):
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "shd", PKG_CONFIG_PATH=str(usr / "lib/pkgconfig")))
    run(*compiler.split(), *flags, "-o", "shared")
    assert run("./shared", LD_LIBRARY_PATH=str(usr / "lib")).split() == TINTED
    flags = shlex.split(
        run("pkg-config", "--static", "--cflags", "--libs", "shd", PKG_CONFIG_PATH=str(usr / "lib/pkgconfig"))
    )
    run(*compiler.split(), *["-l:libshd.a" if flag == "-lshd" else flag for flag in flags], "-o", "static")
    assert run("./static").split() == TINTED


def test_fetch_content_builds_only_the_library():
    files = run("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    for name in filter(lambda name: (ROOT / name).is_file(), files):
        Path("origin", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, Path("origin", name))
    for command in "init -b main", "add .", "-c user.name=shd -c user.email= commit -m Copy":
        run("git", "-C", "origin", *command.split())
    Path("CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.21)
        project(host C CXX)
        include(FetchContent)
        FetchContent_Declare(shd GIT_REPOSITORY {Path("origin").resolve().as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(shd)
        add_executable(host samples/filter.cpp)
        target_link_libraries(host shd::shd)"""
    )
    build(".")
    assert run("built/host").split() == TINTED
    folders = {path.name for path in Path("built/_deps/shd-build").iterdir() if path.is_dir()}
    assert folders == {"CMakeFiles", "compiler", "jit", "runtime", "shaders"}
