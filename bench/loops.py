"""Loops as students write them, in both languages. Each leaves its answer in `r`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Loop:
    """`rhai` and `python` are timed. Each may use the functions and data of its setup."""

    name: str
    target: float
    rhai: str
    python: str
    rhai_setup: str = ""
    python_setup: str = ""


DATA = {
    "rhai_setup": "let X = randn(200, 30); let y = X @ arange(30);",
    "python_setup": "X = randn(200, 30); y = X @ arange(30)",
}

NUMERIC = [
    Loop(
        "scalar arithmetic with `range`, `if` and `continue`",
        5,
        """let r = 0;
        for i in range(3000000) {
            if i % 5 == 0 { continue; }
            let x = i / 7;
            if i % 3 == 0 { r += x * x - 1; } else { r -= x; }
        }""",
        """r = 0
for i in range(3000000):
    if i % 5 == 0: continue
    x = i / 7
    if i % 3 == 0: r += x * x - 1
    else: r -= x""",
    ),
    Loop(
        "nested loops over `X[i, k]`",
        20,
        """let [n, d] = X.shape; let D = zeros(n, n);
        for i in range(n) {
            for j in range(n) {
                let s = 0;
                for k in range(d) { s += (X[i, k] - X[j, k]) ** 2; }
                D[i, j] = sqrt(s);
            }
        }
        let r = sum(D);""",
        """n, d = X.shape; D = zeros((n, n))
for i in range(n):
    for j in range(n):
        s = 0
        for k in range(d): s += (X[i, k] - X[j, k]) ** 2
        D[i, j] = math.sqrt(s)
r = sum(D)""",
        **DATA,
    ),
    Loop(
        "scalar descent that pushes a history and sometimes prints",
        10,
        """let w = 0; let b = 0; let history = [];
        for step in range(1000000) {
            let e = w * 1.5 + b - 4;
            w -= 1e-6 * 2 * e * 1.5;
            b -= 1e-6 * 2 * e;
            history.push(e ** 2);
            if step % 100000 == 0 { print(`step ${step}: ${e:.3f}`); }
        }
        let r = history[-1];""",
        """w = 0; b = 0; history = []
for step in range(1000000):
    e = w * 1.5 + b - 4
    w -= 1e-6 * 2 * e * 1.5
    b -= 1e-6 * 2 * e
    history.append(e ** 2)
    if step % 100000 == 0: print("step", step, e)
r = history[-1]""",
    ),
    Loop(
        "recursion",
        2,
        "let r = fibonacci(29);",
        "r = fibonacci(29)",
        "fn fibonacci(n) { if n < 2 { return n; } fibonacci(n - 1) + fibonacci(n - 2) }",
        "@jit\ndef fibonacci(n):\n    if n < 2: return n\n    return fibonacci(n - 1) + fibonacci(n - 2)",
    ),
    Loop(
        "calls of a numeric closure",
        2,
        "let k = 3; let f = |x| k * x * x + 1; let r = 0; for i in range(1000000) { r += f(i / 1000000); }",
        "k = 3; f = lambda x: k * x * x + 1; r = 0\nfor i in range(1000000): r += f(i / 1000000)",
    ),
    Loop(
        "coordinate descent",
        2,
        """let w = zeros(30); let e = y.copy();
        for sweep in range(300) {
            for j in range(30) {
                let column = X[:, j];
                let z = w[j] + column @ e / (column @ column);
                let new = sign(z) * max(abs(z) - 0.1, 0);
                e -= (new - w[j]) * column;
                w[j] = new;
            }
        }
        let r = w;""",
        """w = zeros(30); e = y.copy()
for sweep in range(300):
    for j in range(30):
        column = X[:, j]
        z = w[j] + column @ e / (column @ column)
        new = sign(z) * max(abs(z) - 0.1, 0)
        e -= (new - w[j]) * column
        w[j] = new
r = w""",
        **DATA,
    ),
    Loop(
        "a Metropolis sampler",
        2,
        """seed(0); let x = 0; let samples = zeros(200000);
        for i in range(200000) {
            let proposal = x + 0.8 * randn();
            if rand() < exp(log_p(proposal) - log_p(x)) { x = proposal; }
            samples[i] = x;
        }
        let r = mean(samples);""",
        """seed(0); x = 0; samples = zeros(200000)
for i in range(200000):
    proposal = x + 0.8 * randn()
    if rand() < math.exp(log_p(proposal) - log_p(x)): x = proposal
    samples[i] = x
r = mean(samples)""",
        "fn log_p(x) { -(x - 1) ** 2 / 2 }",
        "@jit\ndef log_p(x): return -(x - 1) ** 2 / 2",
    ),
    Loop(
        "steps of `w = w - a * (P @ w - q)`, 10 × 10",
        2,
        "let r = zeros(10); for i in range(200000) { r = r - 0.001 * (P @ r - q); }",
        "r = zeros(10)\nfor i in range(200000): r = r - 0.001 * (P @ r - q)",
        "let X = rand(50, 10); let P = X.T @ X; let q = rand(10);",
        "X = rand(50, 10); P = X.T @ X; q = rand(10)",
    ),
]

OTHERS = [
    Loop(
        "a map's field",
        1,
        "let m = #{k: 0}; let r = 0; for i in range(1000000) { m.k += 1; r = m.k; }",
        "m = {'k': 0}\nfor i in range(1000000): m['k'] += 1; r = m['k']",
    ),
    Loop(
        "counting words",
        1,
        "let counts = #{}; for word in words { counts[word] = (counts[word] ?? 0) + 1; } let r = counts.w7;",
        "counts = {}\nfor word in words: counts[word] = counts.get(word, 0) + 1\nr = counts['w7']",
        "let words = range(300000).map(|i| `w${i * i % 101 + i % 7}`);",
        "words = [f'w{i * i % 101 + i % 7}' for i in range(300000)]",
    ),
    Loop(
        "building text",
        1,
        "let s = ``; for i in range(1000000) { s += `${i},`; } let r = len(s);",
        "s = ''\nfor i in range(1000000): s += f'{i},'\nr = len(s)",
    ),
    Loop(
        "nested lists passed to a function",
        1,
        "let r = 0; for i in range(200) { for j in range(200) { r += dist(A, i, j); } }",
        "r = 0\nfor i in range(200):\n    for j in range(200): r += dist(A, i, j)",
        """let A = rand(200, 8).tolist();
        fn dist(A, i, j) { let s = 0; for k in range(len(A[i])) { s += (A[i][k] - A[j][k]) ** 2; } s }""",
        """A = rand(200, 8).tolist()
def dist(A, i, j):
    s = 0
    for k in range(len(A[i])): s += (A[i][k] - A[j][k]) ** 2
    return s""",
    ),
    Loop(
        "an object's method",
        1,
        """let o = object(#{total: 0, add: |x| { this.total += x; }});
        for i in range(500000) { o.add(i); } let r = o.total;""",
        "o = Total()\nfor i in range(500000): o.add(i)\nr = o.total",
        python_setup="class Total:\n    def __init__(self): self.total = 0\n    def add(self, x): self.total += x",
    ),
    Loop(
        "`map` over a range", 1, "let r = range(500000).map(|i| i * i)[-1];", "r = [i * i for i in range(500000)][-1]"
    ),
]
