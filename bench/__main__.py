"""Times Lectern beside the Python stack, and prints a Markdown table. Rows are the ROWS of each bench/rows_*.py."""

import argparse
import importlib
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from .harness import LECTERN, PYTHON, Row, agree, environment, measure

PEER = """import numpy, sklearn, sys, threadpoolctl
blas = {f"OpenBLAS {pool['version']} ({pool['architecture']})"
        for pool in threadpoolctl.threadpool_info() if pool["internal_api"] == "openblas"}
print(f"Python {sys.version.split()[0]}, NumPy {numpy.__version__}, scikit-learn {sklearn.__version__}", *sorted(blas), sep=", ")
"""


def all_rows() -> list[Row]:
    modules = sorted(path.stem for path in Path(__file__).parent.glob("rows_*.py"))
    return [row for name in modules for row in importlib.import_module(f"bench.{name}").ROWS]


def describe_machine(threads: int) -> str:
    def output(*argv: str, is_peer: bool) -> str:
        env = environment(is_peer, threads)
        return subprocess.run(argv, env=env, stdout=subprocess.PIPE, text=True, check=False).stdout

    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    ours = [" ".join(line.split()) for line in output(LECTERN, "doctor", is_peer=False).splitlines() if "BLAS" in line]
    return (
        f"- Machine: {model[1] if model else platform.machine()}, {threads} threads on each side\n"
        f"- Lectern: {'; '.join(ours)}\n"
        f"- Peer: {output(PYTHON, '-c', PEER, is_peer=True)}"
    )


def duration(seconds: float) -> str:
    unit, scale = next(
        pair for pair in [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)] if seconds >= pair[1] or pair[0] == "µs"
    )
    return f"{float(f'{seconds / scale:.3g}'):g} {unit}"


def report(row: Row, threads: int) -> bool:
    """Prints the row's line, and says whether both sides ran and agreed."""
    try:
        ours, theirs = measure(row, False, threads), measure(row, True, threads)
    except RuntimeError as failure:
        print(f"{row.name}: {failure}", file=sys.stderr)
        return False
    if row.rtol is not None and not agree(ours.answer, theirs.answer, row.rtol):
        print(f"{row.name}: the answers differ: {ours.answer!s:.200} and {theirs.answer!s:.200}", file=sys.stderr)
        return False
    ratio = theirs.seconds / ours.seconds
    cells = [
        row.name,
        duration(ours.seconds),
        duration(theirs.seconds),
        f"{float(f'{ratio:.3g}'):g}×",
        f"{row.target:g}×" + ("" if ratio >= row.target else ", **missed**"),
        f"{ours.peak_bytes / 1e6:.0f} / {theirs.peak_bytes / 1e6:.0f}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="run the rows whose names match any of these regular expressions")
    parser.add_argument("--all", action="store_true", help="run the rows outside the main table too")
    parser.add_argument("--list", action="store_true", help="only print the rows' names")
    parser.add_argument("--threads", type=int, default=os.cpu_count() or 1, help="for each side")
    options = parser.parse_args()
    if options.patterns:
        rows = [row for row in all_rows() if any(re.search(pattern, row.name) for pattern in options.patterns)]
    else:
        rows = [row for row in all_rows() if row.main or options.all]
    if not rows:
        parser.error("no row has such a name; --list --all shows them")
    if options.list:
        print(*(row.name for row in rows), sep="\n")
        return 0
    print(describe_machine(options.threads))
    print("| Work | Lectern | Python | Ratio | Target | Peak MB, Lectern / Python |\n|---|--:|--:|--:|---|--:|")
    failures = [row for row in rows if not report(row, options.threads)]
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
