"""Writes a file of one KIND, then becomes the SIDE (lectern or pandas) that loads it and times itself."""

import os
import random
import sys
from collections.abc import Callable

from .harness import LECTERN, PYTHON

BLOCK = 20_000
SIZE = 100_000_000
WORDS = ["north", "south", "east", "west", '"Mill, Old"', "quay"]
KINDS: dict[str, Callable[[random.Random], list[str]]] = {
    "100 MB of full-precision floats": lambda r: [repr(r.gauss(0, 1)) for _ in range(10)],
    "100 MB of short decimals": lambda r: [f"{r.gauss(50, 20):.2f}" for _ in range(10)],
    "100 MB of numbers, text and dates": lambda r: [
        f"{r.gauss(50, 20):.3f}",
        f"20{r.randrange(10, 25)}-{r.randrange(1, 13):02}-{r.randrange(1, 29):02}",
        r.choice(WORDS),
        f"id{r.randrange(10**6)}",
        str(r.randrange(1000)),
        "NA" if r.random() < 0.05 else f"{r.random():.5f}",
    ],
    "600,000×9 of six digits": lambda r: [f"{r.gauss(0, 1):.6g}" for _ in range(9)],
    "600,000×9 as NumPy saves them": lambda r: [f"{r.gauss(0, 1):.18e}" for _ in range(9)],
}

RHAI = """let best = inf; let answer = ();
for run in 0..3 {
    let start = timestamp(); let t = read_csv("t.csv"); best = min(best, start.elapsed);
    answer = [t.shape, mean(t["c0"])];
}
print(to_json([best, answer]));"""

PANDAS = """import json, time, pandas
times = []
for run in range(3):
    start = time.perf_counter(); t = pandas.read_csv("t.csv"); times.append(time.perf_counter() - start)
    answer = [t.shape, t["c0"].mean()]
    del t
print(json.dumps([min(times), answer]))"""


def write(kind: str) -> None:
    """Repeats a block of rows, so that writing adds nothing to the peak memory that is measured."""
    generator = random.Random(0)
    width = len(KINDS[kind](generator))
    block = "".join(",".join(KINDS[kind](generator)) + "\n" for _ in range(BLOCK))
    copies = 600_000 // BLOCK if kind.startswith("600,000") else round(SIZE / len(block))
    with open("t.csv", "w", encoding="utf-8") as file:
        file.write(",".join(f"c{column}" for column in range(width)) + "\n")
        file.writelines(block for _ in range(copies))


if __name__ == "__main__":
    write(sys.argv[1])
    command = [LECTERN, "-e", RHAI] if sys.argv[2] == "lectern" else [PYTHON, "-c", PANDAS]
    os.execv(command[0], command)
