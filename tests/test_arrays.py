"""Evaluates each expression in Lectern and in NumPy, on arrays of every layout, and compares the results."""

import json
import random
import warnings

import numpy as np
import pytest

# A result as [shape, is boolean, values], with infinities made finite so that JSON keeps them apart from NaN.
PRELUDE = """
fn encode(v) {
    if type_of(v) == "array" { return #{list: v.map(|item| encode(item))}; }
    [shape(v), type_of(v) == "mask" || type_of(v) == "bool", clip(ravel(v), -1e308, 1e308)]
}
"""


def refusing_nan(position):
    def checked(a, **options):
        if np.isnan(a).any():
            raise ValueError("NaN has no place in the order")
        return position(a, **options)

    return checked


NUMPY = {
    **vars(np),
    **{name: getattr(np.random, name) for name in dir(np.random)},
    "true": True,
    "false": False,
    "ln": np.log,
    "div": np.floor_divide,
    "argmin": refusing_nan(np.argmin),
    "argmax": refusing_nan(np.argmax),
    "flatten": np.ravel,
    "zeros": lambda *shape: np.zeros(np.hstack(shape)),
    "ones": lambda *shape: np.ones(np.hstack(shape)),
    "power": np.power,
    "argsort": lambda a, axis=-1: np.argsort(a, axis, kind="stable"),
    "histogram": lambda *a, **options: list(np.histogram(*a, **options)),
    "int": int,
    "float": float,
}

VECTORS = ["randn(9)", "randn(40)[::3]", "randn(9)[::-1]", "randn(1)", "randn(0)", "round(2 * randn(300))"]
MATRICES = [
    "randn(4, 5)",
    "randn(5, 4).T",
    "randn(9, 11)[::-2, 1::3]",
    "randn(6, 7)[1:, 2:]",
    "randn(1, 1)",
    "randn(1, 4)",
    "randn(4, 1)",
    "randn(0, 3)",
    "randn(3, 0)",
    "round(randn(40, 33))",
]
AWKWARD = [
    "array([1.5, nan, -2.5, 0.0, -0.0, 2.5])",
    "array([[inf, 1, -3], [0.5, -inf, 1e-310], [1e200, nan, -1e-200], [4, 2, 4]])",
]
# Large enough for blocks and threads.
LARGE = ["randn(300001)", "randn(100003, 3)", "randn(3, 100003).T", "randn(601, 1003)[::-1, ::2]"]
SMALL = VECTORS + MATRICES + AWKWARD


def in_numpy(code, names):
    """The value of the last statement, or the exception that NumPy raises."""
    *statements, last = code.replace("let ", "").replace("!(", "~(").split("; ")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            exec("\n".join(statements), names)  # noqa: S102
            return eval(last, names)
    except (ValueError, IndexError, ZeroDivisionError) as error:
        return error


def assert_same(ours, theirs, where, rtol):
    if isinstance(theirs, Exception):
        assert "error" in ours, f"{where}: NumPy says {theirs!r}"
    elif isinstance(theirs, list | tuple):
        assert "list" in ours, f"{where}: {ours}"
        for one, other in zip(ours["list"], theirs, strict=True):
            assert_same(one, other, where, rtol)
    else:
        assert isinstance(ours, list), f"{where}: {ours}"
        theirs = np.asarray(theirs)
        assert ours[:2] == [list(theirs.shape), theirs.dtype == bool], where
        expected = np.clip(theirs.astype(float).ravel(), -1e308, 1e308)
        np.testing.assert_allclose(np.array(ours[2], float), expected, rtol, rtol / 100, err_msg=where)


def compare(lectern, expressions, inputs=("0",), rtol=1e-12, env=None):
    """`a` is each input in turn, and `b` is other values in its shape."""
    script, expected = [PRELUDE], []
    for number, source in enumerate(inputs):
        setup = f"seed({number}); let a = {source}; let b = flip(a) * 0.5 + 1"
        names = dict(NUMPY)
        assert in_numpy(setup + "; 0", names) == 0
        script.append(setup + ";")
        for code in expressions:
            failed = "print(to_json(#{error: `${e}`}));"
            script.append(f"try {{ print(to_json(encode({{ {code} }}))); }} catch (e) {{ {failed} }}")
            expected.append((f"{code} where a = {source}", in_numpy(code, dict(names))))
    (lectern.folder / "script.rhai").write_text("\n".join(script))
    result = lectern.command("run", "--quiet", "script.rhai", env=env)
    assert result.returncode == 0, result.stderr[-2000:]
    for line, (where, theirs) in zip(result.stdout.splitlines(), expected, strict=True):
        assert_same(json.loads(line), theirs, where, rtol)


def lines(text):
    return [part.strip() for line in text.strip().splitlines() for part in line.split("  ") if part.strip()]


FUNCTIONS = lines("""
    abs  sign  sqrt  square  exp  expm1  log  ln  log10  log2  log1p  sin  cos  tan  arcsin  arccos  arctan  sinh  cosh
    tanh  floor  ceil  trunc  round  isnan  isinf  isfinite
""")
OPERATORS = lines("+  -  *  /  %  **  ==  !=  <  <=  >  >=")
ELEMENTWISE = [
    *(f"{name}(a)" for name in FUNCTIONS),
    *(f"{x} {op} {y}" for op in OPERATORS for x, y in [("a", "b"), ("a", "2"), ("1.5", "a"), ("(a + 0)", "(b + 0)")]),
    *(
        f"{name}(a, b)"
        for name in lines("div  power  hypot  arctan2  maximum  minimum  isclose  allclose  array_equal")
    ),
    *lines("""
        -a  exp(-a**2)  a ** 3  abs(a) ** 0.5  a ** -1  2 ** a  a % -0.75  div(a, 0.1)  a / 0  a % 0  1 - (a + 0)
        round(a, 2)  round(1000 * a, -2)  clip(a, -0.5, 1)  clip(a, b - 1, b)  maximum(a, 0)  log(abs(a))
        where(a > 0, a, b)  where(a > 0, 1, -1)  where(a > 0, a > 1, b > 1)  where(a > 0)  (a > 0) * b
        (a > 0) & (b < 1)  (a > 0) | (b < 1)  !(a > 0)  (a > 0) == (b > 1)  (a > 0) != (b > 1)
        logical_and(a > 0, b > 1)  logical_or(a > 0, false)  logical_not(a > 0)
        isclose(a, a + 1e-7)  isclose(a, a, equal_nan = true)  allclose(a, a * 1.01, rtol = 0.1)  array_equal(a, a + 0)
        (a > 0).astype(float)  a.astype("bool")  let c = a.copy(); c -= b; c *= 2; [a, c]
    """),
]
REDUCTIONS = [
    f"{name}({x}{options})"
    for name in lines("sum  prod  mean  var  std  median  min  max  ptp  argmin  argmax  all  any  count_nonzero")
    for x in ["a"] + ["a > 0"] * (name in ("sum", "mean", "max", "argmax", "all", "any"))
    for options in ["", ", axis = 0", ", axis = -1", ", axis = 1, keepdims = true", ", keepdims = true"]
]
ALONG_AXES = [
    f"{call}{axis})"
    for call in lines("""
        cumsum(a  cumprod(a  cumsum(a > 0  diff(a  diff(a, 2  sort(a  sort(a > 0  argsort(a  flip(a  roll(a, 2  roll(a, -7
        repeat(a, 2  append(a, b  concatenate([a, b, a]  concatenate([a > 0, b > 1]  delete(a, 0  delete(a, [-1, 0]
        var(a, ddof = 1  nansum(a  nanmean(a  nanstd(a  nanmedian(a  nanargmin(a  nanargmax(a
    """)
    for axis in ["", ", axis = 0", ", axis = 1"]
]
SHAPES = lines("""
    a.T  transpose(a)  ravel(a)  flatten(a)  squeeze(a)  a.reshape(-1, 1)  a.reshape([1, -1])  a.reshape(2, -1)
    a.T.reshape(-1)  shape(a)  a.size  vstack([a, b])  hstack([a, b > 0])  column_stack([a, b, a])  tile(a, 2)
    tile(a, [2, 3])  diag(a)  diag(a, 1)  diag(a > 0, -2)  zeros_like(a)  ones_like(a > 0)  full_like(a, 2.5)
    unique(a)  unique(a > 0)  unique(round(a), return_index = true, return_inverse = true, return_counts = true)
    nonzero(a > 0)  isin(round(a), [1, -1, nan])  searchsorted([-1, 0, 0, 2], a)
    searchsorted([-1, 0, 0, 2], round(a), side = "right")  interp(a, [-1, 0, 2], [5, 3, 4], right = 9)
""")
INDEXING = lines("""
    a[0]  a[-1]  a[99999]  a[1:]  a[:-1]  a[::2]  a[::-1]  a[5:1:-2]  a[-99:99]  a[3:1]  ravel(a)[:, newaxis]  a[a > 0]
    a[[0, -1, 0]]  a[:, 0]  a[0, 0]  a[-1, ::-1]  a[1:3, ::2]  a[:, [0, -1]]  a[[0, -1], [-1, 0]]  a[[0, -1], 1:]
    a[[0, -1], 0]  a[0, [0, -1]]  a[a[:, 0] > 0]  a[:, a[0, :] > 0]  a[a[:, 0] > 0, -1]  a[0, newaxis, [0, -1]]
    a[array([[0], [-1]]), [0, -1]]  ravel(a)[newaxis, :]  ravel(a)[array([[0, -1], [-1, 0]])]  a[:, 0, newaxis]
""")
ASSIGNMENTS = [
    f"let c = a.copy(); {statement}; [c, a]"
    for statement in lines("""
        c[0] = 7  c[-1] += 2  c[::2] = 7  c[::-1] = a  c[1:] = c[:-1]  c[c > 0] = 0  c[c > 0] = b[c > 0]  c[c > 0] *= 2
        c[[0, -1]] = 7  c[0, 0] = 7  c[:, 0] = a[:, -1]  c[0, :] = a[-1:, :]  c[:, [-1, 0]] = a[:, [0, -1]]
        c[[0, -1], [-1, 0]] = [7, 8]  c[[-1, 0]] = c[[0, -1]]  c[1:, 1:] = a[0, 1:]  c[:, 0] = ones(77)  c[99999] = 1
    """)
]


@pytest.mark.parametrize(
    "expressions",
    [ELEMENTWISE, REDUCTIONS, ALONG_AXES, SHAPES, INDEXING, ASSIGNMENTS],
    ids=["elementwise", "reductions", "along axes", "shapes", "indexing", "assignments"],
)
def test_every_layout(lectern, expressions):
    compare(lectern, expressions, SMALL)


@pytest.mark.parametrize("simd", ["avx2", "off"])
def test_with_narrower_vector_instructions(lectern, simd):
    inputs = ["randn(300)", "randn(40, 33).T", *AWKWARD]
    compare(lectern, ELEMENTWISE + REDUCTIONS, inputs, env={"LECTERN_SIMD": simd})


def test_large_arrays(lectern):
    """Each result is sampled and summed, so that little is printed but every block counts."""
    expressions = lines("""
        a * b - a  exp(a)  a ** 3  a - mean(a, axis = 0)  a / abs(a).max(axis = -1, keepdims = true)  where(a > 0, a, b)
        sum(a)  sum(a > 0)  var(a)  std(a, axis = 0)  sum(a, axis = -1)  min(a, axis = 0)  argmax(a)  argmin(a, axis = 0)
        median(a)  quantile(a, [0.1, 0.5], axis = 0)  sort(a, axis = 0)  argsort(ravel(a))  argsort(round(ravel(a), 1))
        argsort(1 + 1e-12 * ravel(a))  unique(round(a, 2))  cumsum(abs(a), axis = 0)  a[a > 0]  a[arange(len(a)) % 3 > 0]
        argmax(where(a > 2, nan, round(a)), axis = 0)  argmin(where(a > 2, nan, round(a)), axis = -1)  sort(round(ravel(a)))
        argmax(round(a), axis = 0)  nanargmax(where(a > 2, nan, round(a)))  nanargmin(where(a > 4, nan, a), axis = -1)
        column_stack([a, b])  concatenate([a, b])  tile(a, 2)  histogram(a, 37)[0]  a.T.ravel()
        exp(-a**2 / 2) * b + 3 * a - sqrt(abs(b))  1 - (a - mean(a, axis = 0)) / (2 * roll(a, 1) + 99)
        let c = a.copy(); c[c < 0] = 0; c -= b; c
    """)
    digest = "let r = ravel({}); [r[::9973], sum(abs(r) * (1 + arange(len(r)) % 7))]"
    digested = ["; ".join([*code.split("; ")[:-1], digest.format(code.split("; ")[-1])]) for code in expressions]
    compare(lectern, digested, LARGE, rtol=1e-10)


def test_results_do_not_depend_on_threads(lectern):
    code = "seed(1); let a = randn(300001, 3); to_json([sum(a), var(a, axis = 0), sum(exp(a)), sum(argsort(a[:, 0])[::9])])"
    one, all_of_them = (lectern.command("-e", code, env={"LECTERN_THREADS": count}) for count in ("1", ""))
    assert one.returncode == 0
    assert one.stdout == all_of_them.stdout


def test_matrix_functions(lectern):
    expressions = lines("""
        a - a[0]  a / b[:, :1]  a[:1] * b[:, :1]  a @ b.T  a[0] @ b.T  a @ b[0]  a[0] @ b[0]  a @ b.T.T.T @ a
        triu(a)  tril(a, -1)  triu(a > 0, 2)  repeat(a[:2], [2, 0], axis = 0)  average(a, 0, abs(b[:, 0]))
        average(a, weights = b)  cov(a)  cov(a, rowvar = false, bias = true)  cov(a[0], a[1], ddof = 0)  cov(a[0])
        corrcoef(a)  corrcoef(a[:, 0], b[:, 1])  corrcoef(a, b, rowvar = false)  nanmin(a, axis = 0)  nanmax(a)
        quantile(a, 0.3)  quantile(a, [0, 0.5, 1])  quantile(a, 0.9, axis = 0)  percentile(a, [5, 95], axis = 1)
        quantile(a, 1.5)  histogram(a)  histogram(a, 4, [-1, 1], density = true)  histogram(round(a), [-1, 0, 0.5, 1])
        meshgrid(a[0], a[:, 0])  meshgrid(a[0], a[:, 0], indexing = "ij")  a.astype(int)
    """)
    compare(lectern, expressions, [*MATRICES[:4], MATRICES[-1]])


def test_making_arrays(lectern):
    expressions = lines("""
        zeros(3)  zeros(2, 3)  ones([2, 0])  full([2, 2], 7)  full(3, true)  eye(3)  eye(2, 4, 1)  eye(3, k = -9)  eye(0)
        arange(5)  arange(2, 9, 3)  arange(1, 0, -0.1)  arange(0.1, 0.8, 0.1)  arange(-3)  linspace(-2.5, 2.5)
        linspace(0, 1, 1)  linspace(0, 1, 0)  linspace(1, 0, 7, endpoint = false)  logspace(-3, 3, 7)
        logspace(0, 4, 5, base = 2)  array([[1, 2], [3, 4.5]])  array([true, false])  histogram([2, 2], 2)
        sum([0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1])  mean(arange(100) / 7)
    """)
    compare(lectern, expressions, rtol=0)


def test_random_numbers_are_numpys_to_the_bit(lectern):
    expressions = lines("""
        rand()  rand(3)  randn()  randn(3)  rand(2, 2)  randn(2, 3)  randn(0)  randn(70001)[-3:]  uniform(-1, 3, [2, 2])
        uniform()  normal(5, 2, 3)  normal([0, 10], [1, 2])  normal([0, 10], 1, [3, 2])  exponential(2, 3)  laplace(1, 2, 9)
        randint(10)  randint(-5, 5, [2, 3])  randint(3, 4, 2)  randint(0, 2**32, 3)  randint(0, 2**40, 3)  randint(3, 3)
        permutation(1)  permutation(70001)[:5]  permutation([1.5, 2, 3])  permutation(eye(4))  choice(7)  choice(7, [2, 2])
        choice([1.5, 2, 3], 5)  choice(9, 4, replace = false)  choice(3, 9, p = [0.2, 0, 0.8])  choice(2, p = [0.5, 0.4])
        choice(5, 4, replace = false, p = [0.9, 0.04, 0.03, 0.02, 0.01])  choice(2, 3, replace = false)  normal(0, -1)  rand()
    """)
    compare(lectern, ["seed(4294967295); rand()", *expressions], ["0", "1"], rtol=0)


def test_printing(lectern):
    scaled = [f"{source} * {scale}" for source in SMALL + LARGE[:2] for scale in ("1", "1e-5", "1e9", "1e120")]
    sources = scaled + lines("""
        arange(30)  arange(1001)  arange(1000).reshape(4, 250)  linspace(0, 1, 12)  array([0.1, 1000])  array([1, 1001])
        array([nan, inf])  array([1, -inf])  array([99999999.5, 1e7])  array([0.1 + 0.2, 1 / 3, 2])  zeros(2000, 2)
        randn(30) > 0  randn(50, 50) > 0  logspace(-2, 2, 5)  array([5e-324, 1])  round(randn(3, 40), 2)  zeros(0, 2)
    """)
    result = lectern.run("".join(f'seed(0); print({source}); print("--");\n' for source in sources))
    assert result.returncode == 0, result.stderr
    for printed, source in zip(result.stdout.split("\n--\n")[:-1], sources, strict=True):
        array = in_numpy(f"seed(0); {source}", dict(NUMPY))
        assert printed == str(array if array.dtype == bool else array.astype(float)).lower(), source


def test_plain_numbers_and_lists(lectern):
    integers = lines("""
        abs(-3)  sign(-3)  max(1, 2)  min(4, 2, 3)  max([1, 5])  sum([1, 2])  sum(1..=100)  prod([2, 3])  div(-7, 2)
        round(1250, -2)  floor(3)  clip(9, 0, 5)  maximum(1, 2)  argmax([1, 5])  sum(arange(4) > 0)  sum([])
        max([9007199254740993, 1])  choice([4])  randint(7, 8)
    """)
    expected = [3, -1, 2, 2, 5, 3, 5050, 6, -4, 1200, 3, 5, 2, 1, 3, 0, 9007199254740993, 4, 7]
    assert repr(lectern.value(f"[{', '.join(integers)}]")) == repr(expected)
    floats = "[sqrt(4), max(1, 2.0), round(2.5), floor(-0.5), log(8, 2), div(7.5, 2), mean([1, 3]), sum([1, 0.5])]"
    assert repr(lectern.value(floats)) == repr([2.0, 2.0, 2.0, -1.0, 3.0, 3.0, 2.0, 1.5])
    words = 'let w = ["b", "a", "b"];'
    assert lectern.value('[sort(w), argsort(w), unique(w, return_counts = true), append(w, "c"), w]', words) == [
        ["a", "b", "b"],
        [1, 0, 2],
        [["a", "b"], [1, 2]],
        ["b", "a", "b", "c"],
        ["b", "a", "b"],
    ]
    np.random.seed(3)
    assert lectern.value("[permutation(w), choice(w), eye(2).tolist()[1]]", words + "seed(3);") == [
        list(np.random.permutation(["b", "a", "b"])),
        np.random.choice(["b", "a", "b"]),
        [0, 1],
    ]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("ones(3) - ones(3, 1)", ["[3]", "[3, 1]", "ravel()", "reshape(1, -1)"]),
        ("where(ones(3) > 0, ones(3, 1), 0)", ["ravel()"]),
        ("ones(4, 2) - ones(4)", ["[4, 2]", "[4]", "newaxis"]),
        ("ones(3) @ ones(2, 3)", ["[3]", "[2, 3]", ".T"]),
        ("max(ones(3), 0)", ["maximum", "axis ="]),
        ("ones(3)[[0.5]]", ["whole", "0.5"]),
        ("ones(3)[ones(3, 1) > 0]", ["mask", "ravel()"]),
        ("ones(2, 2)[:, newaxis]", ["two dimensions"]),
        ("hstack([ones(3, 1), ones(3)])", ["column_stack"]),
        ("ones(6).reshape(4, -1)", ["6 values"]),
        ("ones(3) & ones(3)", ["compare first"]),
        ("let m = ones(2) > 0; m[0] = 0.5;", ["mask", "0.5"]),
        ("interp(1, [2, 1], [0, 1])", ["ascending"]),
        ("zeros(1000000, 1000000)", ["7.28 TiB"]),
        ("ones(1000000, 1) + ones(1, 1000000)", ["7.28 TiB"]),
    ],
)
def test_errors_say_what_to_write(lectern, code, words):
    message = lectern.error(code)
    assert all(word in message for word in words), message


@pytest.mark.parametrize("size", [20_000_000, 20_000])
def test_the_memory_limit_counts_what_is_in_use(lectern, size):
    code = f"let kept = []; try {{ loop {{ kept.push(ones({size})); }} }} catch (e) {{ print(len(kept)); print(e); }}"
    result = lectern.command("-e", code, env={"LECTERN_MEMORY": "400M"})
    assert result.returncode == 0, result.stderr
    assert 300e6 < 8 * size * int(result.stdout.split()[0]) < 400 * 2**20
    assert "LECTERN_MEMORY" in result.stdout


def random_formula(rng, depth):
    """A formula, and the same with each step passed through a function, which makes it run alone."""
    if depth == 0 or rng.random() < 0.1:
        leaf = rng.choice(
            [
                "a",
                "b",
                "a",
                "b",
                "alone(a + 0)",
                "alone(b.T + 0).T",
                "b[::-1]",
                "(a > 0)",
                "a[:1]",
                "a[:, :1]",
                "2",
                "0.5",
            ]
        )
        return leaf, leaf
    if rng.random() < 0.3:
        name = rng.choice(["-", "abs", "exp", "log", "sin", "sqrt", "tanh", "floor"])
        together, alone = random_formula(rng, depth - 1)
        return f"({name}({together}))", f"alone({name}({alone}))"
    sign, (left, right) = rng.choice("+-*/%^").replace("^", "**"), (random_formula(rng, depth - 1) for _ in "lr")
    return f"({left[0]} {sign} ({right[0]} + 0.25))", f"alone({left[1]} {sign} alone({right[1]} + 0.25))"


@pytest.mark.parametrize("data", ["randn(300, 301)", "randn(70001, 2).T", "randn(400, 801)[::-1, ::2]"])
def test_steps_that_run_together_give_the_bits_of_single_steps(lectern, data):
    rng = random.Random(data)
    formulas = [random_formula(rng, depth) for depth in [1, 2, 3, 4, 6] * 20]
    checks = [f"check(a + {together} + 0 * b, a + alone({alone}) + 0 * b);" for together, alone in formulas]
    checks += [f"check({together}, {alone});" for together, alone in formulas]
    code = f"""fn alone(x) {{ x }}
        fn check(x, y) {{ print(shape(x) == shape(y) && all((x == y) | (isnan(x) & isnan(y)))); }}
        seed(1); let a = {data}; let b = a * a - 0.5; let before = [a + 0, b + 0];
        {" ".join(checks)} check(a, before[0]); check(b, before[1]);"""
    assert lectern.command("-e", code).stdout.split() == ["true"] * (len(checks) + 2)


def test_a_long_formula_holds_few_temporaries(lectern):
    code = f"let x = ones(2000000); mean({' + '.join(['2 * ones(2000000)', 'x * x'] * 200)})"
    assert lectern.command("-e", code, env={"LECTERN_MEMORY": "150M"}).stdout.strip() == "600.0"


def test_a_script_can_redefine_a_function_of_each_element(lectern):
    code = "let x = ones(100000); fn exp(v) { 7 } let sin = |v| 8; let log = 1; [exp(2 * x), sin(2 * x), sin(1.0), sum(log(x))]"
    assert lectern.command("-e", code).stdout.strip() == "[7, 8, 8, 0.0]"


@pytest.mark.parametrize("simd", ["", "avx2"])
def test_sorting_at_every_length_and_spread(lectern, simd):
    uses = lines("""
        sort(a)  argsort(a)  unique(a, return_counts = true)  sort(a > 1)  unique(a > 1)  median(a)  quantile(a, [0, 0.3])
    """)
    spreads = ["randn({})", "exp(9 * randn({}))", "1.0 * randint(0, 7, {})", "randint(-1, 7, {}) / 2"]
    inputs = [spread.format(length) for spread in spreads for length in (32, 33, 450, 1500)]
    odd = "concatenate([randn(700), [nan, inf, -inf, 1e300], zeros(90), [nan]])[permutation(795)]"
    compare(lectern, uses, [*inputs, odd], env={"LECTERN_SIMD": simd})
    compare(lectern, ["sort(a)[::97]", "argsort(a)[::97]"], ["randn(300001)"], env={"LECTERN_SIMD": simd})


def test_long_runs_and_short_rows(lectern):
    uses = lines("""
        delete(a, 0)  delete(a, [-1, 5, 5])  delete(a, [], axis = 0)  delete(a, [599, 0], axis = 0)  delete(a.T, 7, axis = -1)
        delete(a > 0, 1, axis = 0)  repeat(a, 3, axis = 0)  repeat(a, 2, axis = -1)  repeat(a > 0, 0, axis = 0)  tile(a, [1, 3])
        nonzero(a > 0)  a[a > 1]  ravel(a)[[[0, 5], [599, 5]]]  ravel(a)[[3, -1]]  ravel(a)[[a.size]]  count_nonzero(round(a))
        sum(a, axis = -1)  median(a, axis = -1)  argmax(a, axis = 0)  a.T[[2, 0]]  dot(ravel(a)[::2], ravel(b)[::-2])
    """)
    compare(lectern, uses, ["randn(803)", "randn(600, 5)", "randn(7, 601).T", "randn(1200, 9)[::-2, 1::2]"], rtol=1e-10)
