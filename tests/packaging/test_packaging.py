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
def packages(tmp_path_factory):
    """By name."""
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", ROOT / "build/CPackConfig.cmake", "-B", folder)
    return {path.name.split("_")[0]: path for path in folder.glob("*.deb")}


@pytest.fixture(scope="module")
def usr(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    for package in packages.values():
        run("dpkg-deb", "-x", package, folder)
    return folder / "usr"


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """The address of a repository that has the checkout's files."""
    folder = tmp_path_factory.mktemp("origin")
    files = run("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    for name in filter(lambda name: (ROOT / name).is_file(), files):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for command in "init -b main", "add .", "-c user.name=shd -c user.email= commit -m Copy":
        run("git", "-C", folder, *command.split())
    return folder.as_uri()


def needs_of(package):
    return re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "-f", package, "Depends"))


def build(source, *options):
    run("cmake", "-S", source, "-B", "built", *options)
    run("cmake", "--build", "built", "--parallel", os.cpu_count())


def test_the_packages_name_what_they_need(packages, usr):
    assert set(packages) == {"shd", "libshd0", "libshd-dev", "python3-shd"}
    assert not any(name.startswith("libav") for name in needs_of(packages["libshd0"]))
    assert needs_of(packages["python3-shd"]) == ["libshd0", "python3-numpy"]
    binaries = {"libshd0": [usr / "lib/libshd.so"], "shd": [usr / "bin/shdc", *usr.glob("lib/shd/*.so")]}
    for name, own in binaries.items():
        owned = run("dpkg-query", "-L", *needs_of(packages[name]))
        dynamic = run("readelf", "-d", *own)
        assert not re.search("R(UN)?PATH.*" + re.escape(str(ROOT)), dynamic)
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


def test_its_editor(packages, usr):
    assert "libjs-codemirror" in needs_of(packages["shd"])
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


def test_a_static_host_keeps_its_own_asmjit(usr):
    Path("own.cpp").write_text(
        """#include <asmjit/core.h>
        #include <cstdio>
        static const int said = std::puts(asmjit::DebugUtils::errorAsString(asmjit::kErrorOutOfMemory));"""
    )
    sources = "own.cpp", "samples/filter.cpp", usr / "lib/libshd.a"
    run("c++", "-std=c++20", f"-I{usr}/include", *sources, "-lasmjit", "-lfmt", "-ltbb", "-o", "host")
    assert run("./host").split() == ["OutOfMemory", *TINTED]
    assert "asmjit::" not in run("nm", "--demangle", "--extern-only", usr / "lib/libshd.a")


USES_THE_WHEEL = """
import sys, numpy, shd
picture = numpy.full((8, 8, 3), (200, 100, 50), numpy.uint8)
half = shd.Shader("pixel.rgb / 2", snippet=True)
print(*half.run(picture)[0, 0], *shd.Shader.chain(shd.Shader.from_library("gaussian_blur"), half).run(picture)[0, 0])
names = "libshd", "libtbb.", "libfmt"
loaded = {line.split(None, 5)[5] for line in open("/proc/self/maps") if any(name in line for name in names)}
assert len(loaded) == 3 and all(path.startswith(sys.prefix) for path in loaded), loaded
"""


def test_pip_installs_a_wheel_and_a_repository(origin):
    if not shutil.which("micromamba"):
        pytest.skip("the tools that build a wheel come from micromamba")
    tools = Path("tools").resolve()
    channel = "--override-channels", "--channel", "conda-forge"
    run(
        "micromamba", "create", "--yes", "--prefix", tools, *channel, "python=3.12", "pip", "numpy", "scikit-build-core"
    )
    offline = "--no-build-isolation", "--no-index", "--no-cache-dir"
    run(tools / "bin/pip", "wheel", *offline, "--no-deps", "git+" + origin)
    (wheel,) = Path().glob("shd-*-py3-none-linux_*.whl")
    for folder, source in ("from wheel", wheel), ("from git", "git+" + origin):
        run(tools / "bin/python", "-m", "venv", "--system-site-packages", folder)
        python = Path(folder, "bin/python").absolute()
        run(python, "-m", "pip", "install", *offline, source)
        assert run(python, "-c", USES_THE_WHEEL).split() == ["100", "50", "25"] * 2


def test_fetch_content_builds_only_the_library(origin):
    Path("CMakeLists.txt").write_text(
        f"""cmake_minimum_required(VERSION 3.21)
        project(host C CXX)
        include(FetchContent)
        FetchContent_Declare(shd GIT_REPOSITORY {origin} GIT_TAG main)
        FetchContent_MakeAvailable(shd)
        add_executable(host samples/filter.cpp)
        target_link_libraries(host shd::shd)"""
    )
    build(".")
    assert run("built/host").split() == TINTED
    folders = {path.name for path in Path("built/_deps/shd-build").iterdir() if path.is_dir()}
    assert folders == {"CMakeFiles", "compiler", "jit", "runtime", "shaders"}
