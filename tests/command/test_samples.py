"""The samples, and what is installed beside the command."""
import os
import re
import subprocess
import sys

from conftest import BUILD, PROGRAM, ROOT, loads_into_other_programs, output_of, shdc, write


def test_the_filters_tint():
    for program in "filter", "filter_in_c":
        assert output_of(BUILD / "bin" / program).split() == ["200", "100", "50", "200"]


def test_particles_fall():
    assert output_of(BUILD / "bin/particles").splitlines() == [
        "20 m takes 2 s",
        "after 2 s, the lowest has bounced 2 times and the highest is at 9980 m",
    ]


def test_hot_reload_keeps_the_last_good_shader():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([BUILD / "bin/hot_reload", "live.fx"], text=True, **pipes) as program:
        for value, red in ("0.2", 51), ("0.4 +", 51), ("0.4 +", 51), ("0.4", 102):
            write("live.fx", f"float4 main() : COLOR {{ return {value}; }}")
            print(file=program.stdin, flush=True)
            assert program.stdout.readline() == f"red is {red}\n"
        assert program.communicate()[1].count("live.fx:1:") == 1
    assert program.returncode == 0


@loads_into_other_programs
def test_numpy():
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "lib/python3/dist-packages")}
    lines = output_of(sys.executable, "-B", ROOT / "samples/numpy_filter.py", env=environment).splitlines()
    assert [re.findall(r"[-\d.]+", line) for line in lines] == [
        ["100", "50", "25", "200", "100", "50"],
        ["255", "0"],
        ["-1.", "0.25", "1."],
        ["1", "7"],
    ]


def exports(path):
    return sorted(output_of("nm", "-DCj", "--defined-only", "--without-symbol-versions", path).splitlines())


def test_the_library_exports_what_it_did():
    """A line of exports.txt may be added, but that of a C function never changed or removed."""
    short = [
        name.replace("std::basic_string_view<char, std::char_traits<char> >", "string_view")
        for name in exports(BUILD / "lib/libshd.so")
    ]
    assert (
        sorted({name.replace(", 18446744073709551615ul", "") for name in short})
        == (ROOT / "tests/exports.txt").read_text().splitlines()
    )
    assert "[libshd.so.0]" in output_of("readelf", "-d", BUILD / "lib/libshd.so")


def test_the_man_page_has_every_option():
    shown = subprocess.run(
        ["man", "--warnings", "-l", BUILD / "tools/shdc.1"],
        capture_output=True,
        text=True,
        env={**os.environ, "MANWIDTH": "200"},
    )
    assert (shown.returncode, shown.stderr) == (0, "")
    for command in "run", "check", "dump", "bench", "list", "devices", "info", "edit", "frei0r":
        assert re.search(rf"^ +{command}\b", shown.stdout, re.M)
        for option in re.findall(r"^  (-\S+)", shdc(command, "--help").stdout.decode(), re.M):
            assert re.search(rf"^ +{option}\b", shown.stdout, re.M), option


def completions(*words):
    script = '''source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _shdc "$1" "${@: -1}" "${@: -2:1}"; printf "%s\\n" "${COMPREPLY[@]}"'''
    return output_of("bash", "-c", script, ROOT / "tools/shdc/completion.bash", PROGRAM, *words).splitlines()


def test_completion():
    write("gray mine.fx", "")
    assert completions("f") == ["frei0r"]
    assert completions("run", "gray") == ["gray mine.fx", "grayscale"]
    assert completions("run", "--in-s") == ["--in-size", "--in-stride"]
    assert completions("run", "--filter", "") == ["point", "linear"]
    assert completions("run", "colorkey", "-p", "si") == ["similarity="]
