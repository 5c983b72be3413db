"""`lectern assign`, and `lectern check` on what it writes."""

import json

import nbformat
import numpy as np
import pexpect
import pytest
from conftest import BINARY, ROOT
from coursework import FORMS, HOMEWORK, RIGHT, Copy, assign
from kernels import private_jupyter, running_kernel

LESSONS = sorted((ROOT / "scripts").glob("*.rhai"))


def exercise(solution="1", checks="check(f());", header='exercise="f"', check_header='check="f"'):
    return (
        f"// %% {header}\nfn f() {{\n// begin solution\n{solution}\n// end solution\n}}\n"
        f"// %% {check_header}\n{checks}\n"
    )


@pytest.mark.parametrize("form", FORMS)
def test_the_copy_gives_nothing_away_and_passes_once_answered(lectern, form):
    path = assign(lectern, form)
    copy = Copy(path)
    text = json.dumps(copy.cells) if form == "html" else copy.text
    for secret in ["secret", "424242", "313131", "lstsq", "hidden", "begin solution", "predicted ["]:
        assert secret not in text
    assert "secret_residuals" not in copy.text and "Start from the residuals" in text
    result = lectern.command("check", path)
    assert result.returncode == 1 and result.stdout.count("not done yet") == 4
    copy.answer(RIGHT).save(path)
    result = lectern.command("check", path)
    assert result.returncode == 0 and "4 of 4" in result.stdout


def test_recorded_values_and_random_numbers_are_numpys(lectern):
    teachers = "// %%\nseed(3);\nrandn(3);\n// %%\nlet x = randn(2);\n" + exercise("x", "check(f() + rand());")
    copy = Copy(assign(lectern, teachers=teachers))
    random = np.random.RandomState(3)
    random.randn(3)
    want = random.randn(2) + random.rand()
    recorded = copy.having("check", "f")[0]["source"].split("want = ")[1].rstrip(");\n")
    np.testing.assert_allclose(json.loads(recorded), want, rtol=1e-8)
    copy.answer({"f": "rand(5); fn f() { x }"}).save(lectern.folder / "student.rhai")
    assert "✓ 1 check passed" in lectern.command("run", "student.rhai").stdout


@pytest.mark.parametrize(
    "value",
    [
        "[0.1, nan, inf, -inf, 1e-300, 1.5e300, -0.0]",
        "9007199254740993",
        "eye(2) > 0",
        "zeros(0, 3)",
        "[]",
        '"a \\"quoted\\"\\n// %%\\t\\x01 é ${x} \\\\"',
        '[1, true, "a", (), [1, 2], #{"a b": eye(2)}]',
        'table(["a", "b"], [[1, nan], ["x", "y"]])',
        "0..3",
        "object(#{a: 1, m: || 2})",
    ],
)
def test_any_value_is_recorded_as_code(lectern, value):
    checks = "check(f(), rtol = 0, atol = 0,);\nfor i in range(2) { [f(), i].check(/* twice */); }"
    path = assign(lectern, teachers=exercise(value, checks))
    Copy(path).answer({"f": f"fn f() {{ {value} }}"}).save(path)
    assert lectern.command("run", "-q", path).stdout == "✓ 3 checks passed\n"
    Copy(path).answer({"f": "fn f() { 9007199254740000.5 }"}).save(path)
    assert "check failed" in lectern.command("run", "-q", path).stderr


@pytest.mark.parametrize(
    ("teachers", "message"),
    [
        (exercise(checks="check(f(), 2);"), "check failed"),
        (exercise(checks="check(1); check(2, 2);"), "pass with its solution left blank"),
        (exercise("exit()"), "ends the script"),
        (exercise("let a = 1;"), "nothing to check"),
        (exercise("Ridge()"), "check what it gives"),
        (exercise("seed(); rand()"), "must not depend on"),
        ("// %%\nseed();\n" + exercise(), "unpredictable"),
        (exercise().replace("// end solution", ""), "does not end"),
        (exercise().replace("{\n// begin", "{ // begin"), "shares its line"),
        (exercise() + "// %%\n// begin solution\n1\n// end solution\n", "is no exercise"),
        (exercise() + "// %% [markdown]\n// BEGIN SOLUTION\n// 42\n// END SOLUTION\n", "is no exercise"),
        (exercise() + exercise(), "two exercises"),
        (exercise(check_header='check="g"'), "has no check"),
        (exercise() + '// %% check="g"\ncheck(1);\n', "no exercise called"),
        ('// %% check="f"\ncheck(1);\n' + exercise(), "before its exercise"),
        (exercise() + "// %%\ncheck(f());\n" + '// %% check="f"\n1', "cell of checks"),
        (exercise() + "// %% check=f hidden=true\ncheck(f());\n", "cannot be read"),
        (exercise() + "// %% hidden=true\ncheck(f(), 1);\n", "only a check can be hidden"),
        *(
            (exercise(check_header=f'check="f" {slip}'), "`hidden=true`")
            for slip in ["hiden=true", 'hidden="true"', "hidden", 'tags=["hidden"]']
        ),
        (exercise(header='exercise="f" points=-1'), "`points=2`"),
        (exercise(header='exercise="total"', check_header='check="total"'), "column"),
        *(
            (exercise(checks=f"check(f());\n// {comment}\ncheck(f() + 1);"), "hides nothing")
            for comment in ["### BEGIN HIDDEN TESTS", "HIDDEN", "begin soluton"]
        ),
        (exercise() + '// %% [markdown] solution="f"\n// It is 1.\n', "as it is"),
        (exercise() + '// %% checks="f"\ncheck(f(), 1);\n', "as it is"),
        ("1 + 1", "has no exercises"),
    ],
)
def test_a_faulty_teachers_file_is_refused(lectern, teachers, message):
    (lectern.folder / "hw.rhai").write_text(teachers)
    result = lectern.command("assign", "hw.rhai", "-o", "student.rhai")
    assert result.returncode != 0 and message in result.stderr, result.stderr
    assert not (lectern.folder / "student.rhai").exists()


@pytest.mark.parametrize("form", ["ipynb", "html"])
def test_what_the_solutions_left_on_the_disk_is_not_handed_out(lectern, form):
    teachers = exercise('(read_csv("data.csv") * 1111).to_csv("out.csv"); 1') + '// %%\nread_csv("out.csv")\n'
    (lectern.folder / "data.csv").write_text("a\n777\n")
    assert "863247" in lectern.run(teachers).stdout
    result = lectern.command("assign", "script.rhai", "-o", f"student.{form}")
    assert "data.csv" in result.stdout and "out.csv" not in result.stdout
    assert "863247" not in (lectern.folder / f"student.{form}").read_text()


def test_a_page_does_not_carry_another_homeworks_solutions(lectern):
    (lectern.folder / "first.rhai").write_text(exercise(checks="check(f(), 1);"))
    (lectern.folder / "second.rhai").write_text('import "first" as first;\n' + exercise("first::f()"))
    for command in [["assign", "second.rhai", "-o", "out.html"], ["site", ".", "-o", "out"]]:
        assert "first.rhai, which has solutions" in lectern.command(*command).stderr


def test_check_tells_a_blank_from_a_mistake_beside_one(lectern):
    teachers = exercise().replace("// %% check", "// %%\nlet a = 0;\na = f();\n// %% check").replace("(f())", "(a)")
    path = assign(lectern, teachers=teachers)
    assert lectern.command("check", path).stdout.startswith("· f  not done yet")
    Copy(path).answer({"f": "let b = misspelt; fn f() { not_done() }"}).save(path)
    assert "misspelt" in lectern.command("check", path).stdout


def test_a_teacher_may_write_a_notebook(lectern):
    from_script = assign(lectern).read_text()
    assert lectern.command("export", "hw.rhai", "-o", "hw.ipynb").returncode == 0
    assert "secret_residuals" in (lectern.folder / "hw.ipynb").read_text()
    for name in ["again.rhai", "again.ipynb"]:
        assert lectern.command("assign", "hw.ipynb", "-o", name).returncode == 0
    assert (lectern.folder / "again.rhai").read_text() == from_script
    assert "secret" not in (lectern.folder / "again.ipynb").read_text()


def test_blanks_fit_wherever_a_solution_stood(lectern):
    code = (
        "fn f() {\n    let total = 0;\n    // ### BEGIN SOLUTION\n    for i in 0..3 { total += i; }\n    // ### END SOLUTION\n"
        "    let sign =\n    // begin solution\n    if total > 0 { 1 } else { -1 }\n    // end solution\n    ;\n    sign * total\n}"
    )
    path = assign(lectern, teachers=f'// %% exercise="f"\n{code}\n// %% check="f"\ncheck(f());\n')
    assert "error: not done yet" in lectern.command("run", path).stderr


@pytest.mark.parametrize("form", FORMS)
def test_assign_never_replaces_work(lectern, form):
    def again(*options):
        state = {"XDG_STATE_HOME": str(lectern.folder / "state")}
        return lectern.command("assign", "hw.rhai", "-o", f"student.{form}", *options, env=state)

    path, teachers = lectern.folder / f"student.{form}", lectern.folder / "hw.rhai"
    for text in [HOMEWORK, HOMEWORK.replace("A line", "A better title")]:
        teachers.write_text(text)
        assert again().returncode == 0
    Copy(path).answer(RIGHT).save(path)
    assert "changes of its own" in again().stderr and "not_done" not in json.dumps(Copy(path).cells)
    assert again("--force").returncode == 0
    assert lectern.command("assign", "hw.rhai", "-o", "hw.rhai", "--force").returncode == 2


def test_a_notebook_folds_hints_and_revealed_solutions(lectern):
    path = assign(lectern, "ipynb", HOMEWORK.replace("points=2", "points=2 reveal=true"))
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    [hint], [solution] = (Copy(path).having(key, "loss") for key in ["hint", "solution"])
    assert hint["source"].startswith("<details><summary>Hint") and solution["source"].startswith("<details>")
    assert "secret_residuals" in solution["source"] and "begin solution" not in solution["source"]
    assert [output for cell in notebook.cells for output in cell.get("outputs", [])] == []


def test_checks_in_jupyter(lectern, tmp_path_factory):
    copy = Copy(assign(lectern, "ipynb"))
    given, blank, checks = [cell["source"] for cell in copy.cells if cell["cell_type"] == "code"][:3]
    with private_jupyter(tmp_path_factory.mktemp("jupyter")), running_kernel() as kernel:
        kernel.run(given)
        kernel.run(blank)
        assert kernel.run(checks)[0]["evalue"] == "not done yet"
        kernel.run("fn loss(w) { norm(X @ w - y) }")
        report = "\n".join(kernel.run(checks)[0]["traceback"])
        assert "given:" in report and "expected:" in report and "a root too many" in report
        kernel.run(RIGHT["loss"] + " rand(3);")
        assert [kernel.value(checks) for _ in range(2)] == ["✓ 2 checks passed"] * 2


def test_check_reports_each_exercise_and_explains_the_first_unfinished(lectern):
    path = assign(lectern)
    answers = {"loss": "fn loss(w) { -sum((X @ w - y) ** 2) }", "error": "exit();", "best": "loop { }"}
    Copy(path).answer(RIGHT | answers).save(path)
    result = lectern.command("check", path, "--timeout", "1", "--hints", "1")
    lines = result.stdout.splitlines()
    for line, start, cause in zip(
        lines, ["✗ loss", "✗ error", "✗ best", "✓ spread"], ["check failed", "ends the script", "timed out", "passed"]
    ):
        assert line.startswith(start) and cause in line
    assert result.returncode == 1 and "the sign is wrong" in result.stdout and "residuals" in result.stdout


def test_an_open_string_fails_only_its_own_exercise(lectern):
    path = assign(lectern)
    Copy(path).answer(RIGHT | {"error": "fn error(w) { `oops }"}).save(path)
    assert [line[0] for line in lectern.command("check", path).stdout.splitlines()[:4]] == ["✓", "✗", "✓", "✓"]


def test_watch_stays_on_the_first_unfinished_exercise(lectern):
    path = assign(lectern)
    with pexpect.spawn(str(BINARY), ["check", "--watch", str(path)], encoding="utf-8", env={"NO_COLOR": "1"}) as watch:
        for name in RIGHT:
            watch.expect_exact(f"Next: {name}")
            watch.expect_exact("Watching")
            Copy(path).answer({name: RIGHT[name]}).save(lectern.folder / "draft")
            (lectern.folder / "draft").rename(path)
        watch.expect_exact("4 of 4")
        watch.sendintr()
        watch.expect(pexpect.EOF)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_a_lesson_has_exercises_and_reveals_their_solutions(lectern, lesson):
    copy = Copy(assign(lectern, teachers=lesson.read_text()))
    names = [cell["metadata"]["exercise"] for cell in copy.cells if "exercise" in cell["metadata"]]
    assert names and "begin solution" not in copy.text
    assert all(bool(copy.having("solution", name)) != lesson.name.startswith("homework") for name in names)


@pytest.mark.parametrize("options", [[], ["--students"]])
def test_the_homework_is_written_for_students(lectern, options):
    course, homework = lectern.folder / "course", "homework_gradient_descent"
    course.mkdir()
    for lesson in LESSONS:
        for form in FORMS[:2] if lesson.stem != homework else []:
            (course / f"{lesson.stem}.{form}").write_text("kept")
    assert lectern.command("lessons", "course", *options).returncode == 0
    for form in FORMS[:2]:
        text = "".join(cell["source"] for cell in Copy(course / f"{homework}.{form}").cells)
        assert "not_done()" in text and "solution" not in text and "seed(101)" not in text
    assert (course / LESSONS[0].name).read_text() == "kept"


def test_a_site_takes_both_forms_of_a_copy_and_never_replaces_work(lectern):
    for form in FORMS[:2]:
        assign(lectern, form, HOMEWORK.replace("points=2", "points=2 reveal=true"))
    assert lectern.command("site", ".", "-o", "out").returncode == 0
    page = lectern.folder / "out/student.html"
    Copy(page).answer(RIGHT).save(page)
    assert "changes of its own" in lectern.command("site", ".", "-o", "out").stderr
