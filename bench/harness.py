"""Runs each side of a row in a process of its own, and compares their answers."""

import functools
import json
import math
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .warm import libraries

ROOT = Path(__file__).resolve().parent.parent
LECTERN = str(Path(os.environ.get("LECTERN", ROOT / "target/release/lectern")).resolve())
PYTHON = sys.executable

# Each side's OpenBLAS chooses its own routines, as on a user's machine.
CORE_PINS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


@dataclass(frozen=True)
class Code:
    """Statements in Rhai or Python. Only `work` is timed; the expression `answer` may use its variables.

    Both languages start from seed 0, and Python has NumPy's functions under Lectern's names.
    """

    setup: str
    work: str
    answer: str


@dataclass(frozen=True)
class Command:
    """A program, run in an empty folder. Its last line is its answer, as JSON if that can be read.

    The whole process is timed, unless it `times_itself` and so ends by printing `[seconds, answer]`.
    """

    argv: tuple[str, ...]
    times_itself: bool = False


@dataclass(frozen=True)
class Row:
    """`loops` runs of the work make one timing, and the best of `repeats` timings counts.

    Answers must agree within `rtol` of their largest number; `None` is for work that has no answer.
    Rows that are not in the `main` table run only when a pattern names them, or with `--all`.
    """

    name: str
    lectern: Code | Command
    python: Code | Command
    target: float = 2.0
    rtol: float | None = 1e-8
    repeats: int = 5
    loops: int = 1
    main: bool = True


@dataclass(frozen=True)
class Measure:
    seconds: float
    peak_bytes: int
    answer: Any


RHAI = """seed(0);
{setup}
let bench_best = inf;
let bench_answer = ();
for bench_repeat in 0..{repeats} {{
    let bench_start = timestamp();
    for bench_loop in 1..{loops} {{ {work}; }}
    {work};
    bench_best = min(bench_best, bench_start.elapsed / {loops});
    bench_answer = {answer};
}}
print(to_json([bench_best, bench_answer]));
"""

PYTHON_SCRIPT = """import json, time
import numpy as np
from numpy import *
from numpy.linalg import cholesky, cond, det, eigh, eigvalsh, inv, matrix_rank, norm, pinv, qr, solve, svd
from numpy.random import choice, exponential, laplace, normal, permutation, rand, randint, randn, seed, uniform
seed(0)
{setup}
bench_names, bench_times = {{*globals(), "bench_names", "bench_times", "bench_answer"}}, []
for _ in range({repeats}):
    bench_start = time.perf_counter()
    for _ in range({loops}):
{work}
    bench_times.append((time.perf_counter() - bench_start) / {loops})
    bench_answer = {answer}
    for _ in set(globals()) - bench_names - {{"_"}}:
        del globals()[_]
print(json.dumps([sorted(bench_times)[0], bench_answer], default=lambda value: value.tolist()))
"""


def environment(is_peer: bool, threads: int) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in CORE_PINS}
    counts = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS") if is_peer else ("LECTERN_THREADS",)
    return kept | dict.fromkeys(counts, str(threads))


def run_once(argv: tuple[str, ...], folder: str, env: dict[str, str]) -> Measure:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            raise RuntimeError(f"{Path(argv[0]).name} failed:\n{errors.read().decode()}")
        return measured(seconds, usage.ru_maxrss, output.read().decode())


@functools.cache
def warm_peer(_libraries: frozenset[str], threads: int) -> subprocess.Popen[str]:
    """One for each set of libraries, so that no row's memory counts one that it does not use."""
    argv, pipe = (PYTHON, "-m", "bench.warm"), subprocess.PIPE
    return subprocess.Popen(argv, cwd=ROOT, env=environment(True, threads), stdin=pipe, stdout=pipe, text=True)


def run_warm(script: Path, threads: int) -> Measure:
    """Spares the imports, which take longer than most of the rows outside the main table do."""
    peer = warm_peer(libraries(script), threads)
    assert peer.stdin and peer.stdout
    print(script, file=peer.stdin, flush=True)
    reply = peer.stdout.readline()
    if not reply:
        warm_peer.cache_clear()
        raise RuntimeError("Python failed to import the row's libraries")
    code, peak = json.loads(reply)
    if code != 0:
        raise RuntimeError(f"Python failed:\n{script.with_name('errors').read_text()}")
    return measured(0, peak, script.with_name("output").read_text())


def measured(seconds: float, peak: int, output: str) -> Measure:
    # A lesson ends by counting its checks.
    last_line = next((line for line in reversed(output.strip().split("\n")) if not line.startswith("✓")), "")
    try:
        answer = json.loads(last_line)
    except ValueError:
        answer = last_line
    return Measure(seconds, peak * (1 if sys.platform == "darwin" else 1024), answer)


def measure(row: Row, is_peer: bool, threads: int) -> Measure:
    side = row.python if is_peer else row.lectern
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(side, Code):
            work = textwrap.indent(side.work, " " * 8) if is_peer else side.work
            parts = {"setup": side.setup, "work": work, "answer": side.answer}
            script = Path(folder, "row.py" if is_peer else "row.rhai")
            script.write_text(
                (PYTHON_SCRIPT if is_peer else RHAI).format(repeats=row.repeats, loops=row.loops, **parts)
            )
            if is_peer and not row.main:
                return self_timed(run_warm(script, threads))
            program = (PYTHON,) if is_peer else (LECTERN, "run", "--quiet")
            side = Command((*program, str(script)), times_itself=True)
        count = 1 if side.times_itself else row.repeats
        runs = [run_once(side.argv, folder, environment(is_peer, threads)) for _ in range(count)]
    best = min(runs, key=lambda run: run.seconds)
    return self_timed(best) if side.times_itself else best


def self_timed(run: Measure) -> Measure:
    return Measure(run.answer[0], run.peak_bytes, run.answer[1])


def leaves(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, list) else [value]


def agree(ours: Any, theirs: Any, rtol: float) -> bool:
    a, b = leaves(ours), leaves(theirs)
    if len(a) != len(b) or not all(isinstance(leaf, int | float) for leaf in a + b):
        return a == b
    allowed = rtol * max(map(abs, b), default=0)
    return math.isfinite(allowed) and all(abs(x - y) <= allowed for x, y in zip(a, b, strict=True))
