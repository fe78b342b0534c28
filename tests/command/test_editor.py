"""The server of `shdc edit`: whom it answers, what it reads and writes, and what it draws."""
import contextlib
import json
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, assert_near, load, needs_editor, noise, planar, save, shdc, write
from editor import Server, serving, until

pytestmark = needs_editor

COPY = "sampler s; float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(s, uv); }"
ENDLESS = "float4 main(float2 uv : TEXCOORD) : COLOR {\nwhile (uv.x < 2) uv.y += 1;\nreturn uv.y; }"


@pytest.fixture
def edit(picture):
    with contextlib.ExitStack() as stack:
        yield lambda *arguments, input="in.png": stack.enter_context(serving(PROGRAM, "-i", input, *arguments))


def messages(server, text):
    return " ".join(problem["message"] for problem in server.preview(text)[0]["problems"])


def test_only_its_own_page_is_answered(edit):
    server = edit(write("a.fx", COPY))
    port = server.host.split(":")[1]
    wrong_token = server.token[:-2] + ("0/" if server.token[-2] != "0" else "1/")
    assert len(server.token) == 34 and server.token != edit().token
    for path in ["/", "/file", wrong_token, wrong_token + "file", server.token[:-1]]:
        assert server.ask(path)[0] == 403
    save_it = "file?revision=" + json.loads(server.ask("revisions")[1])["file"]
    assert server.ask("/" + save_it, b"lost")[0] == 403
    for headers in [
        {"Host": "example.org:" + port},
        {"Host": "localhost.example.org:" + port},
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ]:
        assert server.ask("file", headers=headers)[0] == 403
        assert server.ask(save_it, b"lost", headers)[0] == 403
    assert Path("a.fx").read_text() == COPY
    assert server.ask("file", headers={"Host": "localhost:" + port})[0] == 200
    assert server.ask(save_it, b"kept", {"Origin": "http://" + server.host})[0] == 200
    assert Path("a.fx").read_text() == "kept"


def test_it_listens_on_loopback_alone(edit):
    port = int(edit().host.split(":")[1])
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    assert [row[1] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"] == [f"0100007F:{port:04X}"]
    assert f"cannot listen on port {port}" in shdc("edit", "--no-browser", "--port", port, status=1).stderr


def test_the_browser_gets_an_address_that_works_once():
    opener = Path(write("xdg-open", '#!/bin/sh\necho "$1" > asking; mv asking asked\n'))
    opener.chmod(0o755)
    environment = {**os.environ, "PATH": f"{Path.cwd()}:{os.environ['PATH']}"}
    with subprocess.Popen([PROGRAM, "edit"], stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            server = Server(process.stdout.readline().strip())
            until(Path("asked").exists)
            invitation = Server(Path("asked").read_text().strip())
            assert invitation.token != server.token
            assert [invitation.ask("")[0] for _ in range(2)] == [302, 403]
        finally:
            process.terminate()


def test_uploads_are_bounded(edit):
    server = edit()
    assert server.ask("picture?name=a&texture=", b"", {"Content-Length": str(2**26 + 1)})[0] == 413
    assert server.ask("preview", b"0\r\n\r\n", {"Transfer-Encoding": "chunked"})[0] == 400
    assert server.ask("preview", b"x", {"Content-Encoding": "gzip"})[0] == 400
    with socket.create_connection(server.host.split(":")) as connection:
        connection.sendall(f"POST {server.token}preview HTTP/1.1\r\nHost: {server.host}\r\n\r\n".encode())
        assert b" 411 " in connection.recv(100)


def test_bad_requests_get_messages(edit, picture):
    server = edit()
    assert server.ask("preview", b"{")[0] == 400
    assert server.post("preview", COPY, frame=-1) == (422, b"there is no frame -1")
    status, message = server.ask("picture?name=notes.txt&texture=", b"no picture")
    assert status == 422 and b"notes.txt" in message
    assert server.ask("file?revision=", b"text") == (422, b"the editor was started without a file")
    assert server.ask("../../../../etc/passwd")[0] == 404
    assert (server.preview(COPY)[1] == picture).all()


def test_the_page_reads_what_the_command_would(edit):
    for folder in ["work", "headers", "private"]:
        os.mkdir(folder)
    for path in ["common.h", "private/key.h", "work/near.h", "work/notes.txt", "headers/given.h"]:
        write(path, "static const float k = 1;")
    os.symlink("../private/key.h", "work/link.h")
    server = edit(write("work/a.fx", '#include "../private/key.h"\n' + COPY), "-I", "headers")
    for name in ["../common.h", "near.h", "given.h"]:
        assert messages(server, f'#include "{name}"\n{COPY}') == ""
    for name in ["../private/key.h", os.path.abspath("private/key.h"), "link.h", "notes.txt"]:
        assert f"may not read '{name}'" in messages(server, f'#include "{name}"\n{COPY}')
    save("private/me.png", np.zeros((1, 1, 3)))
    text = 'Texture2D a, m = "../private/me.png"; float4 main() : COLOR { return m.Load(0); }'
    assert "may not read '../private/me.png'" in messages(server, text)


def test_a_changed_include_is_read_again(edit):
    text = '#include "k.h"\nfloat3 main() : COLOR { return k; }'
    write("k.h", "static const float k = 0.2;")
    server = edit(write("a.fx", text))
    before = server.ask("revisions")
    assert_near(server.preview(text)[1][..., :3], 51)
    write("k.h", "static const float k = 0.4;")
    os.utime("k.h", (1, 1))
    assert server.ask("revisions") != before
    assert_near(server.preview(text)[1][..., :3], 102)


def test_a_picture_or_a_header_that_changes_or_appears_is_seen(edit):
    text = '#include "k.h"\ntexture2d m = "m.png"; float3 main() : COLOR { return m.Load(int3(0, 0, 0)).rgb; }'
    save("m.png", np.full((1, 1, 3), 10))
    server = edit(write("a.fx", text), "--host", "obs", "--entry", "main")
    os.utime(".", (1, 1))
    before = server.ask("revisions")
    write("k.h", "")
    assert server.ask("revisions") != before
    for code in [10, 20]:
        os.utime(save("m.png", np.full((1, 1, 3), code)), (code, code))
        assert_near(server.preview(text)[1][..., :3], code)


def test_a_save_follows_a_link_to_a_new_file(edit):
    os.symlink("real.fx", "link.fx")
    edit("link.fx", "-p", "later=1").ask("file?revision=", b"text")
    assert Path("link.fx").is_symlink() and Path("real.fx").read_text() == "text"


def test_an_entry_is_for_the_new_file_alone(edit):
    assert edit("new.fx", "histeq", "--entry", "P").preview(COPY.replace("main", "P"))[1] is not None


def test_a_video_that_is_cut_short_shows_what_it_has(edit):
    frames = b"".join(b"FRAME\n" + planar(np.full((4, 4), n)) for n in range(5))
    Path("in.y4m").write_bytes(b"YUV4MPEG2 W4 H4 F20:1 Cmono XCOLORRANGE=FULL\n" + frames + b"FRAMX\n" + frames)
    facts, pixels = edit(input="in.y4m").preview(COPY, frame=8)
    assert pixels[0, 0, 0] == 4 and "in.y4m" in facts["problems"][0]["message"]


def test_a_save_never_replaces_what_it_has_not_seen(edit):
    server = edit("new.fx")
    assert not Path("new.fx").exists()
    first = json.loads(server.ask("file?revision=", b"one")[1])["revision"]
    write("new.fx", "theirs")
    for revision in ["", first]:
        assert json.loads(server.ask("file?revision=" + revision, b"two")[1]) == {"revision": None}
    assert Path("new.fx").read_text() == "theirs" and sorted(os.listdir()) == ["in.png", "new.fx"]


def test_previews_of_the_library_are_what_run_makes(edit):
    server = edit()
    library = json.loads(server.ask("start")[1])["library"]
    assert len(library) == len(shdc("list").stdout.splitlines())
    for shader in library:
        facts, pixels = server.preview(shader["text"])
        command = [PROGRAM, "run", shader["name"], "-i", "in.png", "--out-format", "rgba", "-o", "-"]
        run = subprocess.run(command, capture_output=True)
        if run.returncode == 0:
            assert pixels is not None and pixels.astype(np.uint8).tobytes() == run.stdout, shader["name"]
        else:
            assert facts["problems"][0]["message"], shader["name"]


def test_options_reach_the_preview(edit):
    other = noise(11, 37, 4, seed=2)
    text = "Texture2D a, b; float4 main(float4 at : SV_Position) : SV_Target { return b.Load(int3(at.xy, 0)) * K; }"
    server = edit(write("a.fx", text), "-D", "K=0.5", "-t", f"b={save('b.png', other)}", "--size", "5x3")
    assert_near(server.preview(text)[1], other[:3, :5] / 2)
    assert [each["file"]["name"] for each in server.preview(text)[0]["shader"]["links"][0]["textures"]] == ["b.png"]
    assert sorted(json.loads(server.ask("start")[1])["options"]) == [["--define", "K=0.5"], ["--size", "5x3"]]


def test_frames_come_in_any_order(edit):
    frames = b"".join(b"FRAME\n" + planar(np.full((4, 4), n)) for n in range(60))
    Path("in.y4m").write_bytes(b"YUV4MPEG2 W4 H4 F20:1 Cmono XCOLORRANGE=FULL\n" + frames)
    text = """sampler now; texture old < string previous = "input"; >;
              sampler then = sampler_state { Texture = <old>; };
              float4 main(float2 uv : TEXCOORD) : COLOR {
                  return float4(tex2D(now, uv).r, tex2D(then, uv).r, shd_frame / 255.0, shd_time * 20 / 255); }"""
    server = edit(input="in.y4m")
    for asked in [0, 40, 41, 7, 59, 1000, 3]:
        facts, pixels = server.preview(text, frame=asked)
        frame = min(asked, 59)
        assert facts["input"]["frames"] == 60 and list(pixels[0, 0]) == [frame, max(frame - 1, 0), frame, frame]


def test_an_endless_loop_is_an_error(edit):
    assert "limit of 1000000 iterations" in messages(edit(), ENDLESS)


def test_a_newer_preview_cancels_an_older(edit, picture):
    server = edit("--max-iterations", 2**31 - 1, "--backend", "interp")
    with ThreadPoolExecutor() as pool:
        idle = Path(f"/proc/{server.process.pid}/stat").read_text().split()[13]
        older = pool.submit(server.post, "preview", ENDLESS, serial=1)
        until(lambda: int(Path(f"/proc/{server.process.pid}/stat").read_text().split()[13]) > int(idle) + 10)
        assert (server.preview(COPY, serial=2)[1] == picture).all()
        assert older.result()[0] == 410
    assert server.post("preview", COPY, serial=1)[0] == 410


def test_an_export_is_what_run_makes(edit):
    status, png = edit("-e", "").post("export", "pixel.bgra * 0.7")
    Path("exported.png").write_bytes(png)
    shdc("run", "-e", "pixel.bgra * 0.7", "-i", "in.png", "-o", "out.png")
    assert status == 200 and (load("exported.png") == load("out.png")).all()


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["grayscale", "-p", "weight=1"], 2, "weight"),
        (["greyscale"], 1, "greyscale"),
        (["no/folder.fx"], 1, "no such folder"),
        (["-i", "missing.png"], 1, "missing.png"),
        (["-i", "-"], 2, "needs a file"),
        (["-"], 2, "regular file"),
    ],
)
def test_mistakes_stop_it_from_starting(arguments, status, message):
    assert message in shdc("edit", "--no-browser", *arguments, status=status).stderr
