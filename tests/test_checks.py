"""`check`: what passes, and what a failure teaches."""

import numpy as np
import pytest

SETUP = "let A = array([[1, 2], [3, 5]]); let v = array([1.5, -2, 4]); fn nothing() { let x = 1; }\n"


@pytest.mark.parametrize(
    ("arguments", "slip"),
    [
        ("A.T, A", "it is the transpose"),
        ("ones(2, 3), ones(3, 2)", "shape of the transpose"),
        ("v[:, newaxis], v", "a column where a vector"),
        ("v, v[:, newaxis]", "a vector where a column"),
        ("v[:, newaxis] - v[newaxis, :], v", "broadcast"),
        ("v, sum(v)", "a `sum` is missing"),
        ("v, mean(v)", "a `mean` is missing"),
        ("[2], 2", "one element"),
        ("v[1:], v", "intercept"),
        ("-v, v", "the sign is wrong"),
        ("v / 2, v", "too small by a factor of 2"),
        ("-2 * v, v", "the sign is wrong, and it is too large by a factor of 2"),
        ("sum(v), mean(v)", "factor of 3: if that is n"),
        ("var(v, ddof = 1), var(v)", "3 / 2"),
        ("v @ v, norm(v)", "a square root is missing"),
        ("sqrt(v), v", "NaN"),
        ("v / 0, v", "infinity"),
        ("nothing(), v", "nothing was returned"),
        ("v[::-1], v", "reverse order"),
        ("3.1416, pi", "close, but not close enough"),
        ("v < 0, v > 0", "opposite"),
        ("#{w: -v, b: 1}, #{w: v, b: 1}", 'at ["w"]'),
        ("#{w: v}, #{w: v, b: 1}", '"b" is missing'),
        ("[v, 1], [v, 2]", "at [1]"),
        ('1, "it is one"', "message = "),
        ("1, true", "true or false is expected"),
        ("1000001, 1000000", "the value differs"),
        ('false, true, "never negative"', "never negative"),
    ],
)
def test_a_failure_names_the_slip(lectern, arguments, slip):
    error = lectern.error(f"{SETUP}check({arguments});")
    assert slip in error and "given: " in error and "expected: " in error


def test_unrelated_values_get_no_slip(lectern):
    random = np.random.default_rng(0)
    pairs = [random.normal(size=(2, *shape)).tolist() for shape in [(), (4,), (3, 3)] for _ in range(30)]
    cells = "".join(f'// %% tags=["raises-exception"]\ncheck({got}, {want});\n' for got, want in pairs)
    errors = lectern.run(cells).stderr
    assert errors.count("error: check failed") == len(pairs) and "help:" not in errors


def test_tolerances_are_numpys(lectern):
    random = np.random.default_rng(1)
    cases = []
    for rtol, atol in 10 ** random.uniform(-9, -2, (100, 2)):
        want = random.normal(size=3) * 10 ** random.uniform(-6, 3)
        cases.append((want + (atol + rtol * abs(want)) * random.uniform(-1.3, 1.3, 3), want, rtol, atol))
    cells = "".join(
        f'// %% tags=["raises-exception"]\ncheck({got.tolist()}, {want.tolist()}, rtol = {rtol}, atol = {atol});'
        f" print({index});\n"
        for index, (got, want, rtol, atol) in enumerate(cases)
    )
    passed = [int(line) for line in lectern.run(cells).stdout.splitlines() if line.isdigit()]
    assert passed == [index for index, case in enumerate(cases) if np.allclose(*case)] and 20 < len(passed) < 80


def test_lists_serve_as_arrays_and_a_cell_counts_its_checks(lectern):
    checks = "check([[1, 2], [3, 5.0]], A); check(nan, nan); check(v > 0, [1, 0, 1]); check((), ()); check(v);"
    assert (
        lectern.run(SETUP + checks).stdout == "✓ 4 checks passed; 1 check to be compared with the teacher's solution\n"
    )


def test_a_failure_is_short_and_cannot_be_caught(lectern):
    error = lectern.error("try { check(zeros(500, 500), ones(500, 500)); } catch { }")
    assert "250000 of 250000 values differ" in error and len(error) < 1500


def test_a_value_too_large_to_check_is_an_error(lectern):
    code = "let a = [1]; for i in 0..30 { a = [a, a]; } check(a, a);"
    assert "of memory" in lectern.command("-e", code, env={"LECTERN_MEMORY": "100M"}).stderr


def test_a_recorded_loop_must_run_as_often_as_the_teachers(lectern):
    assert "ran 1 of the 2 times" in lectern.error("for i in 0..1 { check(i, in_turn(1, [0, 1])); }")
    assert "more than the 2 times" in lectern.error("for i in 0..3 { check(i, in_turn(1, [0, 1])); }")


def test_a_scripts_own_check_comes_first(lectern):
    assert lectern.run('fn check(a, b) { print("mine", a + b); }\ncheck(1, 2);').stdout == "mine 3\n"
    assert lectern.run("let check = |x| x + 1;\ncheck(1)").stdout == "2\n"
