"""Times the numeric loops beside numba: its first call, which compiles, and its later ones."""

import dataclasses
import os
import sys

from .__main__ import duration
from .harness import Code, agree, measure
from .loops import NUMERIC
from .rows_loops import PRELUDE, python_function, rows


def main() -> int:
    threads, failures = os.cpu_count() or 1, 0
    print("| Loop in a function | Lectern | numba's first call | numba's later calls |\n|---|--:|--:|--:|")
    for loop in NUMERIC:
        code = Code(f"{PRELUDE}from numba import njit as jit\n{python_function(loop)}", "r = work()", "r")
        row = dataclasses.replace(rows(loop)[1], python=code)
        ours, later = measure(row, False, threads), measure(row, True, threads)
        first = measure(dataclasses.replace(row, repeats=1), True, threads)
        if not agree(ours.answer, later.answer, 1e-8):
            print(f"{loop.name}: the answers differ: {ours.answer!s:.200} and {later.answer!s:.200}", file=sys.stderr)
            failures += 1
            continue
        print(f"| {loop.name} | {' | '.join(duration(side.seconds) for side in (ours, first, later))} |", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
