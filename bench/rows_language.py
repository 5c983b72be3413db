"""Whole lessons, sweeps, the Rust library, and loops in the script itself."""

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


def loop(
    name: str, setups: tuple[str, str], bodies: tuple[str, str], count: int, target: float, main: bool = False
) -> Row:
    """`count` rounds of a body, inside a function, where CPython is fastest. The setup declares the answer, `r`."""
    ours = f"fn work() {{ {setups[0]}; for i in 0..{count} {{ {bodies[0]} }} r }}"
    theirs = f"def work():\n    {setups[1]}\n    for i in range({count}):\n        {bodies[1]}\n    return r"
    sides = Code(ours, "seed(0); let r = work()", "r"), Code(theirs, "seed(0); r = work()", "r")
    return Row(name, *sides, target=target, repeats=3, main=main)


def simple(name: str, setups: tuple[str, str], bodies: tuple[str, str]) -> Row:
    return loop(f"Loop: {name}, 1,000,000 times", setups, bodies, 1_000_000, 0.25)


MANY = [f"v{number} = {number}" for number in range(1000)]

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
    loop(
        "200,000 steps of `w = w - a * (P @ w - q)`, 10 × 10",
        (
            "let X = rand(50, 10); let P = X.T @ X; let q = rand(10); let a = 0.001; let r = zeros(10)",
            "X = rand(50, 10); P = X.T @ X; q = rand(10); a = 0.001; r = zeros(10)",
        ),
        ("r = r - a * (P @ r - q);", "r = r - a * (P @ r - q)"),
        200_000,
        target=2,
        main=True,
    ),
    loop(
        "Scalar arithmetic, 5,000,000 rounds",
        ("let r = 0.0", "r = 0.0"),
        (
            "let x = i / 7; if i % 3 == 0 { r += x * x - 1; } else { r -= x; }",
            "x = i / 7\n        if i % 3 == 0: r += x * x - 1\n        else: r -= x",
        ),
        5_000_000,
        target=0.25,
        main=True,
    ),
    simple("a closure", ("let r = 0; let f = |x| x + 1", "r = 0; f = lambda x: x + 1"), ("r = f(r);", "r = f(r)")),
    simple("`sin`", ("let r = 0.0", "r = 0.0"), ("r += sin(i);", "r += sin(i)")),
    simple("`push`", ("let r = 0; let a = []", "a = []"), ("a.push(i); r = a.len();", "a.append(i); r = len(a)")),
    simple("`a[i]`", ("let r = 0; let a = [1, 2]", "r = 0; a = [1, 2]"), ("r += a[i % 2];", "r += a[i % 2]")),
    simple("a map", ("let r = 0; let m = #{k: 0}", "m = {'k': 0}"), ("m.k += 1; r = m.k;", "m['k'] += 1; r = m['k']")),
    simple("text", ("let r = 0; let s = ``", "s = ''"), ("s += `${i},`; r = i;", "s += f'{i},'; r = i")),
    simple(
        "`X[i, j] = v`",
        ("let r = 0; let X = zeros(1000, 1000)", "r = 0; X = zeros((1000, 1000))"),
        ("X[i % 1000, 7] = i; r += X[5, 7];", "X[i % 1000, 7] = i; r += X[5, 7]"),
    ),
    Row(
        "Loop: recursion, fibonacci(27)",
        Code("fn f(n) { if n < 2 { n } else { f(n - 1) + f(n - 2) } }", "let r = f(27)", "r"),
        Code("def f(n): return n if n < 2 else f(n - 1) + f(n - 2)", "r = f(27)", "r"),
        target=0.25,
        main=False,
    ),
    Row(
        "Loop: among 1,000 top-level variables",
        Code("".join(f"let {line};" for line in MANY), "let r = 0; for i in 0..1000000 { r += v0 + v1; }", "r"),
        Code("\n".join(MANY), "r = 0\nfor i in range(1000000): r += v0 + v1", "r"),
        target=0.25,
        main=False,
    ),
]
