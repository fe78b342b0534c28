"""Where the output goes, and what becomes of the file that was there."""
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import PROGRAM, load, needs_codecs, needs_module, noise, save, shdc
from peers import identity, make, pages, probe, save_pages

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's file")


@needs_module
def test_a_file_under_dev_is_a_file():
    if not os.access("/dev/shm", os.W_OK):
        pytest.skip("there is no /dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        identity(make("in.mp4"), folder + "/a.mp4")
        identity(folder + "/a.mp4", folder + "/a.mp4")
        assert [stream["codec_name"] for stream in probe(folder + "/a.mp4")] == ["h264", "aac"]


def test_standard_output_by_its_path_is_appended_to(picture):
    Path("log").write_bytes(b"before")
    with open("log", "ab") as log:
        subprocess.run([PROGRAM, "run", "identity", "-i", "in.png", "-o", "/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_bytes().startswith(b"beforeYUV4MPEG2")


def test_a_named_pipe_gets_the_type_of_its_name(picture):
    os.mkfifo("pipe.png")
    running = subprocess.Popen([PROGRAM, "run", "identity", "-i", "in.png", "-o", "pipe.png"])
    Path("out.png").write_bytes(Path("pipe.png").read_bytes())
    assert running.wait() == 0 and (load("out.png") == picture).all() and Path("pipe.png").is_fifo()


@pytest.mark.parametrize("name", ["100%done.png", "50%.png", "a%20dog.png", "%d/a.png", "10%discount.png"])
def test_a_percent_sign_may_be_just_that(picture, name):
    Path("%d").mkdir()
    identity("in.png", name)
    identity(name, "out.png")
    assert Path(name).exists() and (load("out.png") == picture).all()


def numbered(count):
    return [Path(save(f"{n}.png", noise(4, 4, 3, seed=n))) for n in range(1, count + 1)]


def test_no_file_of_a_sequence_is_replaced_until_all_are_whole():
    files = numbered(6)
    files[4].write_bytes(files[4].read_bytes()[:50])
    before = [file.read_bytes() for file in files]
    shdc("run", "grayscale", "-i", "%d.png", "-o", "%d.png", status=1)
    assert [file.read_bytes() for file in files] == before and len(os.listdir()) == 6


@needs_codecs
@pytest.mark.parametrize("source, target", [("s%d.tif", "s%01d.tif"), ("s%d.tif", "s1.tif")])
def test_the_input_is_known_by_any_name(source, target):
    save_pages("s1.tif", noise(2, 4, 4))
    assert "is the input" in identity(source, target, status=2) and len(pages("s1.tif")[0]) == 2


@needs_module
def test_a_video_is_not_replaced_by_its_first_frame():
    assert "is the input" in identity(make("v1.mp4"), "v%d.mp4", status=2) and len(probe("v1.mp4")) == 2


def test_a_number_may_have_ten_digits(picture):
    identity("in.png", "%010d.png")
    assert Path("0000000001.png").exists()


def test_a_long_sequence_needs_few_descriptors():
    command = [PROGRAM, "run", "-e", "uv.x", "--size", "2x2", "--frames", "0:200", "-o", "%d.png"]
    subprocess.run(command, check=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert len(os.listdir()) == 200


def test_stale_files_of_a_sequence_are_named():
    numbered(6)
    assert identity("%d.png", "out%d.png") == "" and identity("%d.png", "%d.png", "--frames", "0:2") == ""
    assert "out4.png to out6.png" in identity("%d.png", "out%d.png", "--frames", "0:3")


@as_root
def test_a_replaced_file_keeps_its_owner_and_mode(picture):
    os.chown("in.png", 1234, 5678)
    os.chmod("in.png", 0o640)
    identity("in.png", "in.png")
    status = os.stat("in.png")
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 5678, 0o640)


@as_root
def test_a_user_who_may_write_anothers_file_leaves_it_theirs(picture):
    os.chown("in.png", 1234, 5678)
    os.chmod("in.png", 0o666)
    without_the_right = ["setpriv", "--bounding-set", "-chown", "--inh-caps", "-chown"]
    subprocess.run([*without_the_right, PROGRAM, "run", "transpose", "-i", "in.png", "-o", "in.png"], check=True)
    assert os.stat("in.png").st_uid == 1234 and os.listdir() == ["in.png"]
    assert (load("in.png") == picture.transpose(1, 0, 2)).all()
