"""Models the cycles for a pixel on ARM processors, without one at hand.

QEMU runs each entrant on a whole frame and logs the blocks of code that it passes, which counts every instruction.
llvm-mca then says how many cycles some stretches of that trace would take, if all memory were in the first cache.
"""
import argparse
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np

BUILD = Path(__file__).resolve().parents[1] / "build-arm64"
WORK = ["gray", "matrix", "key", "five taps", "yuv420p to rgba", "v210 to rgba", "transpose yuv420p", "transpose rgba"]
PROCESSORS = ["cortex-a72", "neoverse-n1"]
PIXELS = 1920 * 1080
STRETCHES, STRETCH_LENGTH = 4, 20_000  # in instructions

Block = list[bytes]  #: the instructions, in hexadecimal


def traces_of(log: Iterator[bytes]) -> Iterator[list[Block]]:
    """The blocks that ran between each two marks."""
    blocks: dict[int, Block] = {}
    trace: list[Block] = []
    is_on = False
    for line in log:
        if line.startswith(b"Trace"):
            if line.endswith(b" shd_trace_mark\n"):
                if is_on:
                    yield trace
                is_on, trace = not is_on, []
            elif is_on:
                trace.append(blocks[int(line.split(b"/")[1], 16)])
        elif line.startswith(b"IN:"):
            rows = [row.split() for row in iter(log.__next__, b"\n")]
            blocks[int(rows[0][0][:-1], 16)] = [row[1] for row in rows]


def cycles_per_instruction(words: list[bytes]) -> list[float]:
    """For each processor."""

    def run(*command: str, text: str) -> str:
        return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout

    code = " ".join(f"{byte:#x}" for word in words for byte in bytes.fromhex(word.decode())[::-1])
    listing = run("llvm-mc-19", "--disassemble", "-triple=aarch64", "-mattr=+all", text=code)
    options = "-mtriple=aarch64", "-iterations=1", "-call-latency=1", "-all-views=false", "-summary-view"
    reports = [run("llvm-mca-19", f"-mcpu={processor}", *options, text=listing) for processor in PROCESSORS]
    return [int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / len(words) for report in reports]


def model(trace: list[Block]) -> list[float]:
    """The instructions for a pixel, and its cycles on each processor."""
    ends = np.cumsum(np.fromiter(map(len, trace), int))
    words: list[bytes] = []
    for n in range(STRETCHES):
        start = ends[-1] * (2 * n + 1) // (2 * STRETCHES)
        first, last = np.searchsorted(ends, [start, start + STRETCH_LENGTH])
        words += [word for block in trace[first:last] for word in block]
    return [ends[-1] / PIXELS * rate for rate in (1, *cycles_per_instruction(words))]


def measure(work: str) -> dict[str, list[float]]:
    """By entrant."""
    reading, writing = os.pipe()
    command = ["qemu-aarch64", "-cpu", "cortex-a72", "-L", str(BUILD / "root"), "-d", "in_asm,exec,nochain"]
    command += ["-D", f"/dev/fd/{writing}", str(BUILD / "bin/shd_bench_trace"), work]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, pass_fds=[writing]) as qemu:
        os.close(writing)
        with open(reading, "rb") as log:
            figures = [model(trace) for trace in traces_of(log)]
        names = qemu.communicate()[0].splitlines()
    if qemu.returncode != 0 or not names:
        raise SystemExit(f"there is no trace of '{work}'")
    return dict(zip(names, figures))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", nargs="*", default=WORK, help="names of rows in the benchmark")
    print("| Work | Entrant | Instructions | Cortex-A72, cycles | Ratio | Neoverse N1, cycles | Ratio |")
    print("|---" * 7 + "|")
    for work in parser.parse_args().work:
        figures = measure(work)
        for name, own in figures.items():
            ratios = [f"{ours / theirs:.2f} " * (name != "shd") for ours, theirs in zip(figures["shd"], own)]
            title = f"{work} " * (name == "shd")
            print(
                f"| {title}| {name} | {own[0]:.2f} | {own[1]:.2f} | {ratios[1]}| {own[2]:.2f} | {ratios[2]}|",
                flush=True,
            )


if __name__ == "__main__":
    main()
