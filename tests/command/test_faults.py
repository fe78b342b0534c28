"""What the system may do to a run: refuse memory, fill the disk, kill it or fork it."""
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import (
    BASELINE,
    PROGRAM,
    assert_near,
    load,
    loads_into_other_programs,
    needs_module,
    noise,
    python,
    save,
    shdc,
)
from sandbox import refuse_executable_memory


def after(preparation, *arguments):
    return subprocess.run(
        [PROGRAM, "run", *arguments], capture_output=True, text=True, preexec_fn=preparation, timeout=120
    )


@pytest.mark.parametrize("shader", [["histeq"], ["transpose"], ["sharpen"], ["-e", "pow(pixel, 2.2)"]])
def test_without_executable_memory_the_interpreter_runs_and_says_so(picture, shader):
    shdc("run", *shader, "-i", "in.png", "-o", "jit.png")
    done = after(refuse_executable_memory, *shader, "-i", "in.png", "-o", "out.png")
    assert done.returncode == 0 and done.stderr.count("refuses executable memory") == 1 and "interpreter" in done.stderr
    assert_near(load("out.png"), load("jit.png"), 0)


def test_a_back_end_that_was_asked_for_is_not_replaced(picture):
    done = after(refuse_executable_memory, "identity", "-i", "in.png", "-o", "out.png", "--backend", BASELINE)
    assert done.returncode == 1 and "error: the system refuses executable memory" in done.stderr


@loads_into_other_programs
def test_a_host_may_enter_its_sandbox_between_runs():
    host = """import sandbox, shd
script = shd.Script("int twice(int n) { return 2 * n; } int square(int n) { return n * n; }")
twice = script["twice"]
print(twice(4), shd.best_backend() == "interp")
sandbox.refuse_executable_memory()
print(twice(5), script["square"](5), shd.best_backend())"""
    assert python(host) == "8 False\n10 25 interp\n"


@pytest.mark.skipif("SHDC_IS_SANITIZED" in os.environ, reason="the sanitizer needs more address space")
@pytest.mark.parametrize("megabytes", [24, 32, 48, 64, 96, 128, 192, 256, 384, 512])
def test_too_little_memory_is_an_error(picture, megabytes):
    Path("out.png").write_text("precious")
    done = after(
        lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2),
        *["gaussian_blur", "-i", "in.png", "--size", "4000x2000", "-o", "out.png"],
    )
    assert sorted(os.listdir()) == ["in.png", "out.png"]
    if done.returncode != 0:
        assert done.returncode == 1 and "memory" in done.stderr and Path("out.png").read_text() == "precious"
    assert done.returncode == 1 or megabytes > 128  # the floats between its passes take that much


@pytest.mark.parametrize(
    "name",
    ["out.png", "out.jpg", "out.y4m", "out.raw"]
    + [pytest.param(name, marks=needs_module) for name in ["out.tiff", "out.mp4", "out.mkv"]],
)
def test_a_disk_that_fills_leaves_the_output(name):
    save("in.png", noise(64, 64, 3))
    Path(name).write_text("precious")
    done = after(
        lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)), "identity", "-i", "in.png", "-o", name
    )
    assert done.returncode == 1 and "File too large" in done.stderr
    assert sorted(os.listdir()) == ["in.png", name] and Path(name).read_text() == "precious"


def test_a_full_device_is_an_error(picture):
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [PROGRAM, "run", "identity", "-i", "in.png", "-o", "-"], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 1 and b"No space left" in done.stderr


@pytest.mark.parametrize(
    "death, drafts_left", [(signal.SIGTERM, 0), (signal.SIGINT, 0), (signal.SIGQUIT, 0), (signal.SIGKILL, 1)]
)
def test_a_kill_in_mid_write_leaves_the_output(death, drafts_left):
    video = b"YUV4MPEG2 W128 H128 F25:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n" + 3 * (b"FRAME\n" + bytes(128 * 128))
    Path("out.y4m").write_text("precious")
    arguments = ["run", "identity", "-i", "-", "-o", "out.y4m"]

    def as_in_a_terminal():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for each in (signal.SIGINT, signal.SIGQUIT):
            signal.signal(each, signal.SIG_DFL)

    running = subprocess.Popen([PROGRAM, *arguments], stdin=subprocess.PIPE, preexec_fn=as_in_a_terminal)
    running.stdin.write(video)
    running.stdin.flush()
    while running.poll() is None and not any(draft.stat().st_size for draft in Path().glob(".shdc-*")):
        time.sleep(0.01)
    running.send_signal(death)
    assert running.wait() == -death
    assert len(os.listdir()) == 1 + drafts_left and Path("out.y4m").read_text() == "precious"
    shdc(*arguments, stdin=video)
    assert Path("out.y4m").read_bytes() == video
