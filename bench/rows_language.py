"""Whole lessons, sweeps and the Rust library."""

from pathlib import Path

from .harness import LECTERN, PYTHON, ROOT, Code, Command, Row

LESSON = (LECTERN, "run", "--quiet", str(ROOT / "scripts/02_linear_regression.rhai"))
PEER_LESSON = (PYTHON, str(ROOT / "bench/second_lesson.py"))

# The script's fits and scores. Python is spared its chart.
SWEEP = """from sklearn.kernel_ridge import KernelRidge
def sample(n):
    x = 2 * pi * rand(n)
    return x[:, newaxis], sin(x) + 0.3 * randn(n)
def run(gamma, n):
    seed(0)
    (x_val, y_val), (x, y) = sample(500), sample(n)
    model = KernelRidge(kernel="rbf", gamma=gamma, alpha=0.1).fit(x, y)
    model.score(x, y), model.predict(linspace(0, 2 * pi, 200)[:, newaxis])
    return model.score(x_val, y_val)
"""

ROWS = [
    Row("Second lesson, whole process", Command(LESSON), Command(PEER_LESSON), target=20, repeats=3),
    Row(
        "Second lesson, with figures",
        Command((*LESSON, "--figures", ".")),
        Command((*PEER_LESSON, "save")),
        target=5,
        repeats=3,
    ),
    Row(
        "Sweep of 100 combinations, beside a warm process",
        Command(("env", f"PYTHONPATH={ROOT}", PYTHON, "-m", "bench.sweep"), times_itself=True),
        Code(SWEEP, "r = [run(gamma, n) for gamma in logspace(-2, 2, 20) for n in (25, 50, 100, 150, 200)]", "r"),
    ),
    Row(
        "Rust library: KernelRidge fit, 4,000 points",
        Command((str(Path(LECTERN).parent / "examples/timed_fit"),), times_itself=True),
        Code(
            "from sklearn.kernel_ridge import KernelRidge\nX = rand(4000, 10); y = sin(6 * X[:, 0])",
            'model = KernelRidge(kernel="rbf", gamma=0.5).fit(X, y)',
            "model.predict(X[:2])",
        ),
        repeats=3,
    ),
]
