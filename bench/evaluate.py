"""Times shd.evaluate against numexpr and NumPy, on a million 32-bit floats and one thread."""
import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numexpr
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "build/lib/python3/dist-packages"))
import shd  # noqa: E402

# Whole constants, since numexpr would compute in doubles beside any other.
EXPRESSIONS = [
    "a + b",
    "2 * a + 3 * b",
    "a * b + sin(c)",
    "sqrt(a * a + b * b)",
    "where(a > b, a - b, c)",
    "exp(-a * a) * log(b + 1)",
    "a ** 3 + b ** c",
    "a * b > c",
]


def best_times(entrants: list[Callable[[], object]], rounds: int) -> list[float]:
    """In milliseconds. They take turns, so that all meet the same machine."""
    times = np.empty((rounds, len(entrants)))
    for turn in times:
        for n, run in enumerate(entrants):
            start = time.perf_counter()
            run()
            turn[n] = time.perf_counter() - start
    return list(1000 * times.min(0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--rounds", type=int, default=50)
    arguments = parser.parse_args()
    numexpr.set_num_threads(1)
    options = shd.Options(threads=1, backend=arguments.backend)
    arrays = dict(zip("abc", np.random.default_rng(1).uniform(0.1, 3, (3, 1_000_000)).astype(np.float32)))
    print("| Expression | shd, ms | numexpr, ms | Ratio | NumPy, ms |\n|---|---|---|---|---|")
    for expression in EXPRESSIONS:
        entrants: list[Callable[[], object]] = [
            lambda: shd.evaluate(expression, arrays, options=options),
            lambda: numexpr.evaluate(expression, arrays),
            lambda: eval(expression, vars(np).copy(), arrays),
        ]
        ours, theirs = (np.asarray(run()) for run in entrants[:2])
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)
        assert ours.dtype == theirs.dtype
        own, peer, plain = best_times(entrants, arguments.rounds)
        print(f"| `{expression}` | {own:.2f} | {peer:.2f} | {own / peer:.2f} | {plain:.2f} |")


if __name__ == "__main__":
    main()
