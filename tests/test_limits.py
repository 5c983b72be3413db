"""The limits of docs/limits.md: refusals, Ctrl-C, and files that outlive a failed write."""

import os
import resource
import signal
import subprocess

import hostile
import pytest
from conftest import BINARY

# A list that costs little, since its items share one string, until something copies each.
SHARED = 'let s = ""; s.pad(1000000, "x"); let a = []; a.pad(100000, s);'
TOO_MUCH = [
    "zeros(100000, 100000)",
    "let v = ones(10); loop { v = concatenate([v, v]) }",
    "PolynomialFeatures(5).fit_transform(rand(1000, 30))",
    'get_dummies(table(["a"], [arange(20000).tolist().map(|x| `k${x}`)]))',
    "let a = []; loop { a.push([1, 2]) }",
    "let a = [1]; loop { a += a }",
    "let a = [1]; loop { a = [a, a] }",
    "let m = #{}; for i in 0..1e9 { m[`k${i}`] = m }",
    'let s = "ab"; loop { s = s + s }',
    'let s = "ab"; loop { s = `${s}${s}` }',
    "let b = blob(1); loop { b += b }",
    'let f = Fn("abs"); loop { f = f.curry(f) }',
    'format(ones(1000000), "1000.3f")',
    "to_json(blob(20000000))",
    "blob(30000000).to_array()",
    "let a = []; a.pad(100000, 1); let b = a; b[:] = #{a: a}; zip(b)",
    'let s = ""; s.pad(10000000, "1;"); eval(s)',
    *(SHARED + f"{use}" for use in ["to_string(a)", "print(a)", "`${a}`", '"" + a', "to_json(a)", 'format(a, ">3")']),
    *(SHARED + use for use in ['table(["a"], [a])', "Ridge(alpha = a)", "a.map(|x| x.to_upper())"]),
    SHARED + "loop { a.push(s.to_blob()) }",
]


def limited(kind, size):
    def prepare():
        resource.setrlimit(kind, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return prepare


@pytest.mark.parametrize(
    ("setting", "ulimit", "named"), [("100M", 4 << 30, "LECTERN_MEMORY"), ("", 800 << 20, "ulimit")]
)
def test_too_much_memory_is_refused_and_the_variables_stay(tmp_path, setting, ulimit, named):
    attempts = [
        f'try {{ {code}; print("allowed"); }} catch (e) {{ print(e.message, "|", e.hint); }}' for code in TOO_MUCH
    ]
    result = subprocess.run(
        [BINARY, "-e", "let kept = arange(5);\n" + "\n".join(attempts) + "\nsum(kept)"],
        cwd=tmp_path,
        env={**os.environ, "LECTERN_MEMORY": setting, "LECTERN_THREADS": "1"},
        preexec_fn=limited(resource.RLIMIT_AS, ulimit),
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
    )
    *refusals, kept = result.stdout.splitlines()
    assert (result.returncode, kept) == (0, "10.0"), (TOO_MUCH[len(refusals) :][:2], result.stderr[:500])
    for code, refusal in zip(TOO_MUCH, refusals, strict=True):
        cause, _, way_out = refusal.partition("|")
        assert " of memory" in cause and named in cause and way_out.strip(), (code, refusal)


def test_a_kernel_matrix_that_is_too_large_points_to_nystroem(lectern):
    error = lectern.error('KernelRidge(kernel = "rbf").fit(rand(1000000), rand(1000000))')
    assert "7.28 TiB" in error and "Nystroem" in error


def test_a_huge_value_is_shown_or_thrown_in_brief(lectern):
    for ending in ("a", "throw a", "assert(false, a)"):
        result = lectern.command("-e", SHARED + ending, env={"LECTERN_MEMORY": "100M"})
        assert "xxx…" in result.stdout + result.stderr
        assert len(result.stdout + result.stderr) < 200_000


@pytest.mark.parametrize("use", ["to_string(a)", "to_json(a)", 'format(a, "d")'])
def test_a_list_too_deep_to_write_is_refused(lectern, use):
    assert "nested more than 1000 deep" in lectern.error(f"let a = []; for i in 0..5000 {{ a = [take(a)]; }} {use}")


def test_json_is_read_as_data_to_a_bounded_depth(lectern):
    assert lectern.value('parse_json(`[1, 2.5, null, {"a": "é"}]`)') == [1, 2.5, None, {"a": "é"}]
    assert "recursion limit" in lectern.error('let s = ""; s.pad(1000000, "["); parse_json(s)')
    assert "not JSON" in lectern.error('parse_json(`{"a": 1 + 1}`)')


def test_ctrl_c_stops_long_work(tmp_path):
    cases = [
        "0.5 in range(0, 1e18, 1.0)",
        "sgd(HX, Hy, epochs = 1e15)",
        "gradient_descent(HX, Hy, iterations = 1e15)",
        "polyval(rand(100000), rand(1000000))",
        "diff(rand(1000000), 900000)",
        "searchsorted(arange(1e6), rand(15000000) * 1e6)",
        "laplacian_kernel(rand(2000, 3000))",
    ]
    assert list(hostile.run(BINARY, tmp_path, cases)) == [(case, "interrupted") for case in cases]


WRITERS = {
    "old.ipynb": ["export", "lesson.rhai", "-o", "old.ipynb", "--force"],
    "old.html": ["export", "lesson.rhai", "-o", "old.html"],
    "old.png": ["-e", 'plot(rand(500)); savefig("old.png");'],
    "old.csv": ["-e", 'table(["a"], [rand(5000)]).to_csv("old.csv");'],
    "old.npy": ["-e", 'save_npy("old.npy", rand(5000));'],
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("killed", [False, True], ids=["full", "killed"])
def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path, name, killed):
    (tmp_path / "lesson.rhai").write_text("plot(rand(500));")
    (tmp_path / name).write_text("old")

    def prepare():
        # Past the limit the system kills the process in mid-write, or with the signal ignored fails the write.
        limited(resource.RLIMIT_FSIZE, 4096)()
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)

    result = subprocess.run(
        [BINARY, *WRITERS[name]], cwd=tmp_path, preexec_fn=prepare, capture_output=True, text=True, check=False
    )
    assert (tmp_path / name).read_text() == "old"
    assert result.returncode == (-signal.SIGXFSZ if killed else 1), result.stderr
    if not killed:
        assert name in result.stderr and "too large" in result.stderr
        assert sorted(path.name for path in tmp_path.iterdir()) == ["lesson.rhai", name]
