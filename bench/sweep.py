"""Times `lectern sweep` as a whole process, and prints the time with the scores that it saved."""

import csv
import json
import subprocess
import time

from .harness import LECTERN, ROOT

COMMAND = [LECTERN, "sweep", str(ROOT / "scripts/what_if/kernel_width.rhai"), "--report", "val", "--csv", "scores.csv"]
VALUES = ["--set", "gamma=logspace(-2, 2, 20)", "--set", "n=25,50,100,150,200"]


def seconds() -> float:
    start = time.perf_counter()
    subprocess.run(COMMAND + VALUES, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    best = min(seconds() for _ in range(5))
    with open("scores.csv", newline="") as saved:
        print(json.dumps([best, [float(row["val"]) for row in csv.DictReader(saved)]]))
