"""The kernel beside ipykernel, through jupyter_client: `python -m bench.kernel`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psutil
from jupyter_client.manager import KernelManager

from .harness import LECTERN

KERNELS = ("lectern", "python3")
TIMEOUT = 120
FIT = {
    "lectern": (
        "seed(0); let X = rand(4000, 10); let y = rand(4000);",
        'KernelRidge(kernel = "rbf").fit(X, y);',
    ),
    "python3": (
        "from numpy.random import *; from sklearn.kernel_ridge import *; seed(0); X = rand(4000, 10); y = rand(4000)",
        'KernelRidge(kernel="rbf").fit(X, y);',
    ),
}


@contextmanager
def started(name: str) -> Iterator[tuple[Any, Any, float]]:
    """A kernel's manager and client, and the seconds from launching it to its first reply."""
    manager = KernelManager(kernel_name=name)
    start = time.perf_counter()
    manager.start_kernel(stderr=subprocess.DEVNULL)
    client = manager.client()
    try:
        client.start_channels()
        client.kernel_info(reply=True, timeout=TIMEOUT)
        seconds = time.perf_counter() - start
        client.wait_for_ready(TIMEOUT)
        yield manager, client, seconds
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def run_cell(client: Any, code: str) -> float:
    """The seconds until a cell's outputs, idle status and reply have all arrived."""
    start = time.perf_counter()
    reply = client.execute_interactive(code, output_hook=lambda _: None, timeout=TIMEOUT)
    if reply["content"]["status"] != "ok":
        raise RuntimeError(reply["content"])
    return time.perf_counter() - start


def first_reply(name: str) -> float:
    def once() -> float:
        with started(name) as (_, _, seconds):
            return seconds

    return statistics.median(once() for _ in range(9))


def round_trip(name: str) -> float:
    with started(name) as (_, client, _):
        return statistics.median(run_cell(client, "1 + 1") for _ in range(500))


def fit(name: str) -> float:
    setup, work = FIT[name]
    with started(name) as (_, client, _):
        run_cell(client, setup)
        return min(run_cell(client, work) for _ in range(3))


def idle_memory(name: str) -> float:
    with started(name) as (manager, client, _):
        run_cell(client, "1 + 1")
        return float(psutil.Process(manager.provisioner.pid).memory_info().rss)


MEASURES: dict[str, tuple[Callable[[str], float], str, float]] = {
    "first reply": (first_reply, "ms", 1e3),
    "round trip of a cell": (round_trip, "ms", 1e3),
    "KernelRidge fit, 4,000 points": (fit, "ms", 1e3),
    "idle memory": (idle_memory, "MB", 1e-6),
}


def main() -> None:
    """With a measure and a kernel as arguments, prints that one figure for the benchmark's harness."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(JUPYTER_DATA_DIR=folder, IPYTHONDIR=folder)
        subprocess.run([LECTERN, "kernel", "install"], check=True, stdout=subprocess.DEVNULL)
        if len(sys.argv) == 3:
            print(json.dumps([MEASURES[sys.argv[1]][0](sys.argv[2]), None]))
            return
        print("| Measure | Lectern | ipykernel | Ratio |\n|---|--:|--:|--:|")
        for title, (measure, unit, factor) in MEASURES.items():
            ours, theirs = (measure(name) * factor for name in KERNELS)
            print(f"| {title} | {ours:.3g} {unit} | {theirs:.3g} {unit} | {theirs / ours:.1f}× |")


if __name__ == "__main__":
    main()
