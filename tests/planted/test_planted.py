"""Each fault here is planted in a copy of its file, and the random shaders or graphs must find it."""
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-planted"
PROGRAMS = 6000

FAULTS = {
    "a join keeps what the jump did not load": (
        "jit/cpu/allocator.cpp",
        "live_.definition(v) < region.start)",
        "false)",
    ),
    "a slot is used again too soon": (
        "jit/cpu/allocator.cpp",
        "std::max(live_.last_use(v), values_[v].slot_end)",
        "live_.last_use(v)",
    ),
    "a loop does not reload masks": (
        "jit/cpu/allocator.cpp",
        "if ((loop.needed_at_head & only(r)) != 0)",
        "if ((loop.needed_at_head & only(r)) != 0 && r < first_mask)",
    ),
    "a cycle of moves loses a value": (
        "jit/cpu/moves.cpp",
        "move.from == saved ? temporary : move.from",
        "(move.from == saved ? move : move).from",
    ),
    "a window passes the end of its row": (
        "jit/cpu/windows.cpp",
        "std::min(all.first, plane.width - size)",
        "std::min(all.first, plane.width - size + 1)",
    ),
    "a shuffle reaches past its quarter": (
        "jit/cpu/windows.cpp",
        "(place.words[n] + quarter_lanes) * word",
        "(place.words[n] + quarter_lanes + 1) * word",
    ),
    "rows share loads that differ at an edge": (
        "jit/cpu/row_jam.cpp",
        "std::ranges::equal((*job.rows)[n].subspan(1), (*job.rows)[other].first(job.height - 1))",
        "job.height > 1 && (*job.rows)[n][1] == (*job.rows)[other][0]",
    ),
    "a scale misses a term": ("compiler/passes/scales.cpp", "scales_[a] = scales_[b] =", "scales_[a] ="),
    "a weight overflows its 16 bits": ("compiler/passes/pair_taps.cpp", "weight = 32000", "weight = 33000"),
    "a narrow sum has the wrong bias": ("compiler/passes/narrow.cpp", "}), fixed.bias);", "}), fixed.bias + 2);"),
    "a merged factor loses its division": ("compiler/passes/factors.cpp", "out.emit(in[v].op,", "out.emit(Op::FMul,"),
    "idle lanes store to arrays": (
        "jit/cpu/predicate.cpp",
        "if (all_active()) break;",
        "if (all_active() || open_.size() > 1) break;",
    ),
    "x + 0 is x, even for -0": ("compiler/ir/algebra.cpp", "float_sum(Op::FSub, -0.0F)", "float_sum(Op::FSub, 0.0F)"),
    "ranges forget NaN": ("compiler/passes/exploit_ranges.cpp", "lower.maybe_nan || upper.maybe_nan || ", ""),
    "a fused difference has the wrong sign": (
        "compiler/passes/multiply_adds.cpp",
        "adds ? Op::FMulAdd : Op::FMulSub",
        "adds ? Op::FMulAdd : Op::FNegMulAdd",
    ),
    "a root keeps its denominator": (
        "compiler/passes/divisions.cpp",
        "->numerator), root}",
        "->numerator), root * root}",
    ),
    "sums are tidied too coarsely": (
        "compiler/passes/reassociate.cpp",
        "negligible = 1.0 / 1024",
        "negligible = 1.0 / 4",
    ),
    "pairs of bytes overflow": (
        "compiler/passes/pair_bytes.cpp",
        "largest_total_weight = 128",
        "largest_total_weight = 256",
    ),
    "a clamp is dropped that saturation does not replace": (
        "compiler/passes/shuffle_bytes.cpp",
        "limit.high <= 0",
        "limit.high <= 64",
    ),
    "a table serves two bytes": (
        "compiler/passes/tabulate.cpp",
        " && (!origin.byte || !part.byte || origin.byte == part.byte)",
        "",
    ),
    "unrolling takes the wrong side of a choice": (
        "compiler/passes/specialise.cpp",
        "!= 0 ? 1 : 2]",
        "!= 0 || inst.op == Op::Select ? 1 : 2]",
    ),
    "strips overlap where they disagree": (
        "jit/cpu/segments.cpp",
        " && open_strip_[at + agreed] == wanted[agreed]",
        "",
    ),
    "a folded load outlives its address": ("jit/x86/load_folding.cpp", " || changed == address.base", ""),
    "a pixel may skip an inner counted loop": (
        "compiler/passes/counted_loops.cpp",
        "!is_in_loop[v] || rates[v] == PerFrame",
        "true",
    ),
}

GRAPH_FAULTS = {
    "bytes are counted once each": (
        "runtime/graph/count_bytes.cpp",
        "inst.args[1]) * pixels",
        "inst.args[1]) * min(pixels, 1)",
    ),
    "a region leaves out its readers' reach": (
        "jit/job.cpp",
        "return read.first < written.end;",
        "return read.end < written.end;",
    ),
    "a ring is a row too short": (
        "runtime/graph/schedule.cpp",
        "written - window.reach[1][y].first)",
        "written - window.reach[1][y].first - 1)",
    ),
    "a window forgets a row that comes back": (
        "runtime/graph/schedule.cpp",
        "reach[n].first = std::min(reach[n].first, reach[n + 1].first);",
        "continue;",
    ),
    "a row is computed after its reader": (
        "runtime/graph/schedule.cpp",
        "strips[window.reach[1][y].end - 1]",
        "strips[window.reach[1][y].first]",
    ),
    "a frame goes back to the pool too soon": (
        "runtime/graph/schedule.cpp",
        "return group < group_of_[stage];",
        "return group <= group_of_[stage];",
    ),
    "a thread leaves out the last row that it shares": (
        "jit/job.cpp",
        "reach[reader.end - 1].end};",
        "reach[reader.end - 1].end - 1};",
    ),
    "shared rows are counted twice": (
        "runtime/exec/strips.cpp",
        "copy.repeated.counters = discarded_counters;",
        "",
    ),
    "a schedule outlives its windows": (
        "runtime/exec/executor.cpp",
        "if (scheduled_revision_ == revision) return;",
        "if (scheduled_revision_) return;",
    ),
    "fusion overlooks a read of another row": (
        "runtime/graph/fusion.cpp",
        "is_pointwise_load(program, inst);",
        "program[inst.args[0]].op == Op::X;",
    ),
    "a fused producer takes its consumer's uniforms": (
        "runtime/graph/fusion.cpp",
        "inst.imm += consumer.uniform_count;",
        "inst.imm %= consumer.uniform_count;",
    ),
    "fusion stores for other readers over too few pixels": (
        "runtime/graph/fusion.cpp",
        "consumer->domain == producer.domain",
        "consumer->domain[0] == producer.domain[0]",
    ),
    "a shifted channel passes for a copy": (
        "runtime/graph/channels.cpp",
        "is_pointwise_load(program, value) &&",
        "value.loads_pixels() &&",
    ),
}


@pytest.mark.parametrize("name", FAULTS | GRAPH_FAULTS)
def test_the_random_tests_find(name):
    path, right, wrong = (FAULTS | GRAPH_FAULTS)[name]
    if "first_mask" in wrong and "avx512bw" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor has no mask registers")
    text = (ROOT / path).read_text()
    assert text.count(right) == 1
    (BUILD / "tests/planted.cpp").write_text(text.replace(right, wrong))
    subprocess.run(["cmake", "--build", BUILD, "--target", "shd_planted_tests"], check=True, capture_output=True)
    tests = "[random]" if name in FAULTS else "[graphs]"
    command = [BUILD / "bin/shd_planted_tests", tests, "--abort", "--programs", str(PROGRAMS)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0 and "seed " in done.stdout
    print(f"{name}: found by", done.stdout[done.stdout.index("seed ") :].split(",")[0])
