"""Marks the sample homework beside nbgrader, which gets the same exercises and mistakes in Python.

The argument is the environment that holds nbgrader. It marks one notebook at a time, so each core gets a course.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .harness import LECTERN, ROOT

HOMEWORK = ROOT / "scripts/homework_gradient_descent.rhai"
CLASS_SIZE, TARGET_SECONDS, TARGET_RATIO = 300, 10, 20


@dataclass(frozen=True)
class Student:
    """A change to the solutions that is the same in both languages, and the points that each side then gives."""

    old: str
    new: str
    ours: float
    theirs: float


STUDENTS = [
    Student("", "", 10, 10),
    Student("", "", 10, 10),
    Student("mean((X @ w - y) ** 2)", "sum((X @ w - y) ** 2)", 8, 8),
    Student("mean((X @ w - y) ** 2)", "mean((X @ w - y ** 2)", 8, 8),
    # nbgrader also charges these mistakes to the later answers that call them.
    Student("2 * X.T @", "X.T @", 8, 3),
    Student("w -= rate", "w += rate", 8, 5),
]

GIVEN = """from numpy import allclose, array, column_stack, eye, mean, ones, std, sum, zeros
from numpy.linalg import lstsq
from numpy.random import rand, randn, seed
seed(7)
n = 80
flats = column_stack([40 + 80 * rand(n), 60 * rand(n), 12 * rand(n)])
prices = 90 + flats @ [3.1, -0.8, -7.5] + 15 * randn(n)"""

# Each exercise's name, points, solution and tests.
EXERCISES = [
    (
        "design",
        1,
        "def design(A):\n    return column_stack([ones(len(A)), (A - mean(A, axis=0)) / std(A, axis=0)])",
        """assert allclose(design(array([[1, 10], [3, 30]])), [[1, -1, -1], [1, 1, 1]])
assert allclose(design(flats)[0], [1, -1.60535757, -1.09312243, -1.70352463])
assert allclose(design(5 + 3 * randn(6, 4)).std(axis=0), [0, 1, 1, 1, 1])""",
    ),
    (
        "loss",
        2,
        "def loss(X, y, w):\n    return mean((X @ w - y) ** 2)",
        """assert loss(eye(2), array([1, 2]), array([1, 2])) == 0
assert allclose(loss(flats, prices, array([3, -1, -5])), 8240.61207)""",
    ),
    (
        "gradient",
        2,
        "def gradient(X, y, w):\n    return 2 * X.T @ (X @ w - y) / len(y)",
        """assert allclose(gradient(flats, prices, array([3, -1, -5])), [-14243.0523, -5580.47878, -994.653385])
assert allclose(gradient(flats, prices, lstsq(flats, prices)[0]), 0, atol=1e-6)""",
    ),
    (
        "descend",
        2,
        """def descend(X, y, rate, steps):
    w = zeros(X.shape[1])
    for step in range(steps):
        w -= rate * gradient(X, y, w)
    return w""",
        """assert allclose(descend(design(flats), prices, 0.1, 1), [53.8397896, 13.5563485, -4.17345854, -5.9513587])
assert allclose(descend(design(flats), prices, 0.1, 200), lstsq(design(flats), prices)[0])""",
    ),
    (
        "regressor",
        3,
        """class Descent:
    def __init__(self, rate=0.1, steps=200):
        self.rate, self.steps = rate, steps
    def fit(self, A, y):
        self.mean_, self.scale_ = A.mean(axis=0), A.std(axis=0)
        self.w_ = descend(design(A), y, self.rate, self.steps)
        return self
    def predict(self, A):
        return self.w_[0] + ((A - self.mean_) / self.scale_) @ self.w_[1:]""",
        """assert allclose(Descent().fit(flats, prices).predict(array([[75, 20, 3]])), 283.036042)
assert allclose(Descent(0.01, 5).fit(flats, prices).predict(flats[:3]), [22.4435756, 30.0002769, 20.4095124])""",
    ),
]


def run(folder: Path, *command: str | Path, env: dict[str, str] | None = None) -> None:
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{command} failed:\n{result.stderr}")


def column(path: Path, name: str) -> list[float]:
    with open(path, encoding="utf-8-sig", newline="") as file:
        return [float(row[name]) for row in csv.DictReader(file)]


def lectern_seconds(folder: Path) -> float:
    """Half of the class hands in scripts, and half notebooks."""
    (folder / "in").mkdir()
    run(folder, LECTERN, "export", HOMEWORK, "-o", "solved.ipynb")
    solved = [HOMEWORK, folder / "solved.ipynb"]
    students = [STUDENTS[index % len(STUDENTS)] for index in range(CLASS_SIZE)]
    for index, student in enumerate(students):
        form = solved[index // len(STUDENTS) % 2]
        (folder / f"in/{index:03}{form.suffix}").write_text(form.read_text().replace(student.old, student.new))
    start = time.perf_counter()
    run(folder, LECTERN, "grade", HOMEWORK, "in", "--csv", "marks.csv")
    seconds = time.perf_counter() - start
    if column(folder / "marks.csv", "total") != [student.ours for student in students]:
        sys.exit("Lectern's marks are not the expected ones")
    return seconds


def python_notebook(student: Student) -> str:
    def cell(name: str, source: str, **roles: Any) -> Any:
        flags = {"grade": False, "solution": False, "locked": True, "task": False, **roles}
        metadata = {"nbgrader": {"grade_id": name, "schema_version": 3, **flags}}
        unrun: dict[str, Any] = {"execution_count": None, "outputs": []}
        return {"cell_type": "code", "id": name, "metadata": metadata, "source": source, **unrun}

    cells = [cell("given", GIVEN)]
    for name, points, solution, tests in EXERCISES:
        answer = solution.replace(student.old, student.new)
        cells.append(cell(name, f"### BEGIN SOLUTION\n{answer}\n### END SOLUTION", solution=True, locked=False))
        cells.append(cell(f"{name}_tests", tests, grade=True, points=points))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "cells": cells, "metadata": {"kernelspec": kernel}})


def nbgrader_seconds(folder: Path, environment: Path, cores: int) -> float:
    env = {**os.environ, "PATH": f"{environment / 'bin'}:{os.environ['PATH']}", "OPENBLAS_NUM_THREADS": "1"}
    courses = [folder / f"course{core}" for core in range(cores)]
    for course in courses:
        places = {"source": STUDENTS[0]} | {f"submitted/s{index}": student for index, student in enumerate(STUDENTS)}
        for place, student in places.items():
            (course / place / "hw").mkdir(parents=True)
            (course / place / "hw/hw.ipynb").write_text(python_notebook(student))
        run(course, "nbgrader", "generate_assignment", "hw", env=env)
    start = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda course: run(course, "nbgrader", "autograde", "hw", env=env), courses))
    seconds = time.perf_counter() - start
    run(courses[0], "nbgrader", "export", env=env)
    if column(courses[0] / "grades.csv", "score") != [student.theirs for student in STUDENTS]:
        sys.exit("nbgrader's marks are not the expected ones")
    return seconds


def main() -> int:
    cores = os.cpu_count() or 1
    with tempfile.TemporaryDirectory() as folder:
        ours = (CLASS_SIZE, lectern_seconds(Path(folder)))
        theirs = (cores * len(STUDENTS), nbgrader_seconds(Path(folder), Path(sys.argv[1]).absolute(), cores))
    print(f"| On {cores} cores | Submissions | Time | Each second |\n|---|--:|--:|--:|")
    for name, (count, seconds) in {"`lectern grade`": ours, "`nbgrader autograde`": theirs}.items():
        print(f"| {name} | {count} | {seconds:.1f} s | {count / seconds:.3g} |")
    ratio = (ours[0] / ours[1]) / (theirs[0] / theirs[1])
    print(
        f"\nLectern's rate is {ratio:.0f} times nbgrader's. The targets are {TARGET_RATIO} times and {TARGET_SECONDS} s."
    )
    return int(ratio < TARGET_RATIO or ours[1] > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
