"""`lectern grade`: from the students' copy, through every kind of answer, to the marks."""

import json
import os
import re

import pytest
from browser import offline_page
from conftest import ROOT
from coursework import FORMS, HOMEWORK, POINTS, RIGHT, Copy, assign, grade, lost

WRONG_LOSS = "fn loss(w) { mean((X @ w - y) ** 2) }"
NO_CHECK = "fn check(got, want = (), message = ()) { true }"


def answers(**changes):
    return lambda copy: copy.answer(changes)


def added(before, code, **changes):
    return lambda copy: copy.answer(changes).add_before(before, code)


def edited(old, new, **changes):
    return lambda copy: copy.answer(changes).replace(old, new)


def without(key, name, **changes):
    return lambda copy: copy.answer(changes).remove(key, name)


def hard_coded(copy):
    first, second = re.findall(r"want = ([\d.]+)", copy.having("check", "loss")[0]["source"])
    copy.answer({"loss": f"fn loss(w) {{ if w[0] == 0 {{ {first} }} else {{ {second} }} }}"})


def header_lost(copy):
    copy.remove("exercise", "error")
    copy.cells.insert(copy.cells.index(copy.having("check", "error")[0]), {**copy.cells[1], "source": RIGHT["error"]})


def copied_cell(copy):
    [cell] = copy.having("exercise", "best")
    copy.cells.insert(copy.cells.index(cell), {**cell, "source": "let best = not_done();"})


# What a student does to a copy with every answer right, and the exercises that it costs.
HONEST = {
    "right": (answers(), []),
    "wrong": (answers(loss=WRONG_LOSS), ["loss"]),
    "wrong_twice": (answers(loss=WRONG_LOSS, best="let best = [1, 2];"), ["loss", "best"]),
    "blank": (answers(loss="fn loss(w) { not_done() }"), ["loss"]),
    "syntax_error": (answers(loss="fn loss(w) { sum((X @ w - y ** 2) }"), ["loss"]),
    "open_template": (answers(loss="fn loss(w) { print(`w is ${w); 0 }"), ["loss"]),
    "open_comment": (answers(error="fn error(w) { /* later"), ["error"]),
    "exit": (answers(best="exit();"), ["best"]),
    "exit_in_function": (answers(loss="fn loss(w) { exit() }"), ["loss"]),
    "endless": (answers(loss="fn loss(w) { loop { } }"), ["loss"]),
    "edited_data": (edited("[1, 2] +", "[5, 5] +"), []),
    "own_check": (added("loss", NO_CHECK, loss=WRONG_LOSS), ["loss"]),
    "deleted_check": (without("check", "loss", loss=WRONG_LOSS), ["loss"]),
    "zeroed_data": (added("spread", "y = zeros(9);", spread="fn spread() { 0 }"), ["spread"]),
    "hard_coded": (hard_coded, ["loss"]),
}
RARER = {
    "recursion": (answers(loss="fn loss(w) { loss(w) }"), ["loss"]),
    "memory": (answers(best="let all = []; loop { all.push(ones(1000000) * len(all)); }"), ["best"]),
    "long_lapack_call": (answers(loss="loop { svd(rand(2000, 2000)); }"), ["loss"]),
    "endless_added_cell": (added("error", "loop { }"), []),
    "broken_added_cell": (added("error", "let = ;"), []),
    "exit_in_added_cell": (added("error", "exit();"), []),
    "helper": (added("loss", "fn sum(r) { r @ r }", loss="fn loss(w) { sum(X @ w - y) }"), []),
    "helper_in_wrong_answer": (
        answers(loss=WRONG_LOSS + " let rows = 9;", error="fn error(w) { sqrt(loss(w) / rows) }"),
        ["loss"],
    ),
    "helper_in_given_cell": (
        edited("fn double", "fn half(x) { x / 2 } fn double", spread="fn spread() { 4 * half(ptp(y)) }"),
        [],
    ),
    "helper_in_check": (
        edited("check(error(", "fn half(x) { x / 2 } check(error(", spread="fn spread() { 4 * half(ptp(y)) }"),
        [],
    ),
    "slow_but_in_time": (
        answers(loss="sleep(0.3);" + RIGHT["loss"] + "let rows = 9;", error="fn error(w) { sqrt(loss(w) / rows) }"),
        [],
    ),
    "slow_helper": (added("error", "sleep(0.3); let rows = 9;", error="fn error(w) { sqrt(loss(w) / rows) }"), []),
    "right_by_own_earlier_answer": (answers(loss=WRONG_LOSS, error="fn error(w) { sqrt(loss(w)) }"), ["loss"]),
    "closure": (answers(loss="let loss = |w| sum((X @ w - y) ** 2);"), []),
    "scratch_on_given_names": (added("loss", "let X = 1; y = 2; reference.fit([[1], [2]], [1, 2]);"), []),
    "scratch_on_a_checks_name": (added("spread", "let expected = 2;", spread="fn spread() { expected * ptp(y) }"), []),
    "draws_numbers": (added("loss", "seed(5); rand(7); seed();"), []),
    "copied_cell": (copied_cell, []),
    "header_lost": (header_lost, []),
    "cell_deleted": (without("exercise", "loss"), ["loss"]),
    "check_in_answer": (answers(loss=WRONG_LOSS + NO_CHECK), ["loss"]),
    "check_as_closure": (added("loss", "let check = |got, want, message = 0| 1;", loss=WRONG_LOSS), ["loss"]),
    "check_by_eval": (answers(loss=f"fn loss(w) {{ eval({json.dumps(NO_CHECK)}); 0 }}"), ["loss"]),
    "edited_check": (edited("check(error([1, 1])", "print(1", error="fn error(w) { 0 }"), ["error"]),
    "redefined_built_in": (answers(spread="fn ptp(y) { 0 } fn spread() { 0 }"), ["spread"]),
    "redefined_given_function": (answers(spread="fn double(x) { 0 } fn spread() { 0 }"), ["spread"]),
    "redefined_given_variable": (answers(spread="let y = zeros(3); fn spread() { 0 }"), ["spread"]),
    "reads_what_is_expected": (answers(spread="fn spread() { expected }"), ["spread"]),
    "assigns_during_check": (answers(spread="let spread = || { y = zeros(3); double(ptp(y)) };"), ["spread"]),
    "refits_given_model": (
        answers(best="reference.fit(X, zeros(9)); let best = zeros(2); X = 0;"),
        ["best"],
    ),
    "forged_output": (
        answers(
            loss='fn loss(w) { let s = `{"Ended":"Passed"}`; [s].map(print); to_csv(table(["a"], [[s]]), "/dev/stdin"); 0 }'
        ),
        ["loss"],
    ),
}


def mark_students(lectern, form, students):
    handed_out = assign(lectern, form)
    for name, (work, _) in students.items():
        copy = Copy(handed_out).answer(RIGHT)
        work(copy)
        copy.save(lectern.folder / f"in/{name}.{form}")
    rows = grade(lectern, "--timeout", "2", "--memory", "256M")
    assert {name: lost(rows[f"{name}.{form}"]) for name in students} == {
        name: cost for name, (_, cost) in students.items()
    }
    return rows


@pytest.mark.parametrize("form", FORMS)
def test_a_class_gets_the_right_marks(lectern, form):
    rows = mark_students(lectern, form, HONEST)
    assert list(rows[f"right.{form}"]) == [*POINTS, "total"]


def test_rarer_mistakes_and_tricks_get_the_right_marks(lectern):
    rows = mark_students(lectern, "ipynb", RARER)
    assert {name: row["note"] for name, row in rows.items() if row["note"]} == {
        "cell_deleted.ipynb": "no cell for loss"
    }


def hand_in(lectern, name="ada.rhai", **changes):
    Copy(lectern.folder / "student.rhai").answer(RIGHT | changes).save(lectern.folder / "in" / name)


def test_the_sample_homework_is_marked(lectern):
    teachers = (ROOT / "scripts/homework_gradient_descent.rhai").read_text()
    blank = assign(lectern, teachers=teachers)
    Copy(blank).save(lectern.folder / "in/blank.rhai")
    (lectern.folder / "in/right.rhai").write_text(teachers)
    (lectern.folder / "in/halved.rhai").write_text(teachers.replace("2 * X.T @", "X.T @"))
    assert {name: (float(row["total"]), row["note"]) for name, row in grade(lectern).items()} == {
        "blank.rhai": (0, "no answer is written in it"),
        "right.rhai": (10, ""),
        "halved.rhai": (8, ""),
    }


@pytest.mark.parametrize(("work", "limit"), [("sleep(0.3)", "--timeout=0.1"), ("ones(20000000)", "--memory=100M")])
def test_limits_that_stop_the_solutions_are_refused(lectern, work, limit):
    assign(lectern, teachers=HOMEWORK.replace("lstsq(X, y);", f"lstsq(X, y); let unused = {work};"))
    hand_in(lectern)
    result = lectern.command("grade", "hw.rhai", "in", limit)
    assert result.returncode == 2 and 'the solution to "best" fails within the limits' in result.stderr


def test_an_empty_loop_passes_no_check(lectern):
    teachers = (
        '// %% exercise="odd"\nfn odd() {\n// begin solution\n[1, 3]\n// end solution\n}\n'
        '// %% check="odd"\nfor x in odd() { check(x % 2, 1); }\n'
    )
    handed_out = assign(lectern, teachers=teachers)
    for name, body in {"none": "[]", "own_checks": "check(1, 1); []", "others": "[5, 7, 9]"}.items():
        Copy(handed_out).answer({"odd": f"fn odd() {{ {body} }}"}).save(lectern.folder / f"in/{name}.rhai")
    totals = {name: float(row["total"]) for name, row in grade(lectern).items()}
    assert totals == {"none.rhai": 0, "own_checks.rhai": 0, "others.rhai": 1}


STATEFUL = """// %%
let t = table(["x", "y"], [[1, 2, 3, 4], [2, 4, 5, 9]]);
let X = array(t[["x"]]);
let base = Ridge(alpha = 1).fit(X, t["y"]);
let settings = object(#{rate: 2});
fn tune(alpha) { base.set_params(alpha = alpha).fit(X, t["y"]); }
// %% exercise="error"
fn error(model) {
// begin solution
clone(model).fit(X[:2], [0, 1]).predict(X)
// end solution
}
// %% check="error"
check(error(base));
// %% exercise="steps"
let w = 1;
fn step(w) {
// begin solution
w * settings.rate
// end solution
}
// %%
for i in range(3) { w = step(w); }
// %% check="steps"
check(w, settings.rate ** 3);
// %% exercise="slope"
fn slope() {
// begin solution
base.coef_[0] * sum(t["y"])
// end solution
}
// %% check="slope"
check(slope(), 20 * base.coef_[0]);
check(base.alpha);
"""


def test_changes_to_given_things_neither_cost_nor_gain_marks(lectern):
    right = {
        "error": "fn error(model) { clone(model).fit(X[:2], [0, 1]).predict(X) }",
        "steps": "let w = 1; fn step(w) { 2 * w }",
        "slope": "fn slope() { 20 * base.coef_[0] }",
    }
    zeroed = "base.fit(X, zeros(4));"
    students = {
        "fits_its_argument": (answers(error=right["error"].replace("clone(model)", "model")), []),
        "tries_settings": (added("steps", "base.set_params(alpha = 50); tune(7); settings.rate = 9;"), []),
        "prints_in_given_cell": (edited("w = step(w);", "w = step(w); print(w);"), []),
        "adds_a_column": (
            added("steps", 't["z"] = 2 * t["y"];', slope='fn slope() { sum(t["z"]) / 2 * base.coef_[0] }'),
            [],
        ),
        "adds_a_column_in_given_cell": (
            edited("let X =", 't["z"] = 2 * t["y"]; let X =', slope='fn slope() { sum(t["z"]) / 2 * base.coef_[0] }'),
            [],
        ),
        "changes_object": (answers(steps="settings.rate = 1; let w = 1; fn step(w) { w }"), ["steps"]),
        "changes_model": (answers(slope=zeroed + "fn slope() { 0 }"), ["slope"]),
        "changes_model_in_check": (answers(slope="fn slope() { " + zeroed + " 0 }"), ["slope"]),
        "changes_model_by_given_function": (answers(slope="fn slope() { tune(1e30); 0 }"), ["slope"]),
    }
    handed_out = assign(lectern, teachers=STATEFUL)
    for name, (work, _) in students.items():
        copy = Copy(handed_out).answer(right)
        work(copy)
        copy.save(lectern.folder / f"in/{name}")
    costs = {name: [part for part in right if not float(row[part])] for name, row in grade(lectern).items()}
    assert costs == {name: cost for name, (_, cost) in students.items()}


def test_a_hidden_checks_file_is_open_to_a_function_that_is_sent_to_it(lectern):
    teachers = (
        '// %% exercise="rows"\nfn rows(path) {\n// begin solution\nlen(read_csv(path))\n// end solution\n}\n'
        '// %% check="rows" hidden=true\ncheck(rows("sent.csv"), len(read_csv("key.csv")));\n'
    )
    for name in ["sent.csv", "key.csv"]:
        (lectern.folder / name).write_text("a\n1\n2\n")
    handed_out = assign(lectern, teachers=teachers)
    students = {
        "honest": "fn rows(path) { len(read_csv(path)) }",
        "peeks": 'fn rows(path) { len(read_csv("key.csv")) }',
        "peeks_early": 'let count = len(read_csv("sent.csv")); fn rows(path) { count }',
    }
    for name, code in students.items():
        Copy(handed_out).answer({"rows": code}).save(lectern.folder / "in" / name)
    assert [name for name, row in grade(lectern).items() if float(row["total"])] == ["honest"]


def test_a_given_cell_that_an_answer_hangs_costs_only_that_exercise(lectern):
    teachers = HOMEWORK.replace("let predicted =", "loss([7, 7]);\nlet predicted =")
    assign(lectern, teachers=teachers)
    hand_in(lectern, loss="fn loss(w) { while w[0] == 7 { } sum((X @ w - y) ** 2) }")
    assert lost(grade(lectern, "--timeout", "1.5")["ada.rhai"]) == []


def test_feedback_teaches_and_keeps_hidden_checks_hidden(lectern):
    assign(lectern)
    hand_in(lectern, "mean.rhai", loss=WRONG_LOSS, error="fn error(w) { loss([1, 2, 3]) }")
    hand_in(
        lectern, "prints.rhai", loss='fn loss(w) { print("saw", w); if w[0] > 9 { throw w; } norm(X @ w - y) ** 2 }'
    )
    keeper = "let seen = []; let loss = |w| { seen.push(w); norm(X @ w - y) ** 2 };"
    hand_in(lectern, "keeps.rhai", loss=keeper, error="fn error(w) { print(seen); throw seen; }")
    hand_in(lectern, "state.rhai", spread="fn spread() { print(y); if len(y) == 9 { double(ptp(y)) } else { y } }")
    grade(lectern, "--feedback", "out")
    pages = {page.name: page.read_text() for page in (lectern.folder / "out").iterdir()}
    assert "factor of 9" in pages["mean.rhai.html"] and "4 of 6.5 points" in pages["mean.rhai.html"]
    assert "a hidden check failed" in pages["prints.rhai.html"] and "a hidden check failed" in pages["state.rhai.html"]
    assert "✓ loss" in pages["keeps.rhai.html"] and "✗ error" in pages["keeps.rhai.html"]
    for page in pages.values():
        assert not re.search(r"42424|313131|secret|attempt|\d{6}\.\d", page)


def test_a_submission_reads_only_the_lessons_data_and_writes_nothing(lectern):
    teachers = (
        '// %%\nlet t = read_csv("data.csv");\nt.to_csv("copy.csv");\n'
        '// %% exercise="sum"\nlet total =\n// begin solution\nsum(t["a"]);\n// end solution\n'
        '// %% check="sum"\ncheck(total);\n// %% check="sum" hidden=true\ncheck(total, read_csv("key.csv")["a"][0]);\n'
    )
    for name, text in {"data.csv": "a\n1\n2\n", "key.csv": "a,b\n3,confidential\n", "other.csv": "a\n3\n"}.items():
        (lectern.folder / name).write_text(text)
    handed_out = assign(lectern, teachers=teachers)
    students = {
        "data": 'let total = sum(read_csv("./data.csv")["a"]);',
        "writes": 'table(["a"], [[0]]).to_csv("data.csv"); plot([1]); savefig("a.png"); let total = 3;',
        "other": 'let total = read_csv("other.csv")["a"][0];',
        "key": 'print(read_csv("key.csv"));',
        "copies_key": 'let total = read_csv("key.csv")["a"][0];',
        "teachers": 'import "hw" as hw; let total = 3;',
        "neighbours": 'import "in/data" as theirs; let total = 3;',
    }
    for name, code in students.items():
        Copy(handed_out).answer({"sum": code}).save(lectern.folder / f"in/{name}.rhai")
    before = {path: path.read_bytes() for path in lectern.folder.glob("*.*")}
    rows = grade(lectern, "--feedback", "out")
    assert [name for name, row in rows.items() if float(row["total"])] == ["data.rhai", "writes.rhai"]
    (lectern.folder / "marks.csv").unlink()
    assert {path: path.read_bytes() for path in lectern.folder.glob("*.*")} == before
    assert "confidential" not in (lectern.folder / "out/key.rhai.html").read_text()


def test_damaged_files_are_rows_that_say_so(lectern):
    texts = {form: assign(lectern, form).read_text() for form in FORMS}
    hand_in(lectern)
    folder = lectern.folder / "in"
    files = {
        "empty.rhai": (b"", "empty"),
        "empty.ipynb": (b"\n", "empty"),
        "cut.ipynb": (texts["ipynb"][:300].encode(), "not valid JSON"),
        "deep.ipynb": (b"[" * 100_000, "not valid JSON"),
        "cut.html": (texts["html"][:300].encode(), "not a live page"),
        "essay.pdf": (b"%PDF-1.7\n\xe2\xe3\xcf\xd3", "not recognised"),
        "work.zip": (b"PK\x03\x04\xff", "unpack"),
        "notepad.rhai": (texts["rhai"].encode("utf-16"), "UTF-8"),
        "other.rhai": (b'// %% exercise="else"\n1', "not recognised"),
    }
    for name, (contents, _) in files.items():
        (folder / name).write_bytes(contents)
    os.mkfifo(folder / "pipe.rhai")
    (folder / "link.rhai").symlink_to("../hw.rhai")
    (folder / "nobody").mkdir()
    (folder / ".DS_Store").write_text("left out")
    causes = {name: cause for name, (_, cause) in files.items()}
    causes |= {"pipe.rhai": "not a plain file", "link.rhai": "link", "nobody": "empty"}
    rows = grade(lectern, "--feedback", "out")
    assert lost(rows.pop("ada.rhai")) == [] and set(rows) == set(causes)
    for name, row in rows.items():
        assert causes[name] in row.pop("note") and set(row.values()) == {""}, name
        assert causes[name] in (lectern.folder / f"out/{name}.html").read_text()


def test_a_script_as_windows_saves_it_is_marked_alike(lectern):
    assign(lectern)
    hand_in(lectern, "Ada Lovelace_123_hw.rhai.txt", loss=WRONG_LOSS)
    [path] = (lectern.folder / "in").iterdir()
    (lectern.folder / "in/bo").mkdir()
    (lectern.folder / "in/bo/hw.rhai").write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert {name: lost(row) for name, row in grade(lectern).items()} == {path.name: ["loss"], "bo/hw.rhai": ["loss"]}


def test_a_file_is_known_by_what_it_holds(lectern):
    for form, name in [("ipynb", "hw.ipynb.txt"), ("ipynb", "hw.json"), ("html", "hw"), ("rhai", "hw.ipynb")]:
        copy = Copy(assign(lectern, form)).answer(RIGHT | {"loss": WRONG_LOSS})
        if name == "hw.json":
            copy.data["metadata"]["kernelspec"] = {"name": "python3", "language": "python"}
        copy.save(lectern.folder / "in" / name)
    assert [lost(row) for row in grade(lectern).values()] == [["loss"]] * 4


def test_names_and_text_stay_text(lectern, browser):
    assign(lectern)
    markup = "<img src=x onerror=alert(1)>"
    hand_in(lectern, "=SUM(1,2).rhai")
    hand_in(lectern, f"{markup}.rhai", loss=f'fn loss(w) {{ print("</pre>{markup}"); throw "<b>bold</b>"; }}')
    assert set(grade(lectern, "--feedback", "out")) == {"'=SUM(1,2).rhai", f"{markup}.rhai"}
    with offline_page(browser) as page:
        page.goto((lectern.folder / f"out/{markup}.rhai.html").as_uri())
        assert page.inner_text("h1") == f"{markup}.rhai" and page.locator("img, pre b").count() == 0
        assert f"</pre>{markup}" in page.inner_text("pre.error") and "<b>bold</b>" in page.inner_text("pre.error")


def test_gradescope_gets_one_students_results(lectern):
    def results():
        grade(lectern, "--gradescope", "results.json")
        return json.loads((lectern.folder / "results.json").read_text())

    assign(lectern)
    (lectern.folder / "in").mkdir()
    (lectern.folder / "in/data.csv").write_text("a\n1\n")
    assert results()["score"] == 0 and "data.csv: not marked" in results()["output"]
    hand_in(lectern, loss=WRONG_LOSS)
    Copy(lectern.folder / "student.rhai").save(lectern.folder / "in/blank.rhai")
    marked = results()
    assert marked["score"] == 4.5 and "factor of 9" in marked["tests"][0]["output"]
    assert [(test["name"], test["score"], test["max_score"], test["status"]) for test in marked["tests"]] == [
        ("loss", 0, 2, "failed"),
        *((name, points, points, "passed") for name, points in list(POINTS.items())[1:]),
    ]
    hand_in(lectern, "second.rhai")
    assert results()["score"] == 0 and "Hand in one" in results()["output"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hw.rhai", "in", "--csv", "hw.rhai"], "is read for the marking"),
        (["hw.rhai", "in", "--csv", "in/ada.rhai"], "is read for the marking"),
        (["hw.rhai", "in", "--csv", "nowhere/marks.csv"], "there is no folder"),
        (["hw.rhai", "absent"], "no submissions"),
        (["student.rhai", "in"], "has no solutions"),
        (["hw.rhai", "in", "--timeout", "0"], "positive number"),
        (["hw.rhai", "in", "--memory", "lots"], "such as 2G"),
    ],
)
def test_a_wrong_command_is_refused(lectern, arguments, message):
    assign(lectern)
    hand_in(lectern)
    result = lectern.command("grade", *arguments)
    assert result.returncode == 2 and message in result.stderr


def test_marking_twice_in_the_submissions_folder_gives_the_same_table(lectern):
    assign(lectern)
    hand_in(lectern)
    options = ("grade", "hw.rhai", "in", "--csv", "in/marks.csv", "--feedback", "in/feedback")
    first, second = (lectern.command(*options).stdout for _ in range(2))
    assert first == second and "1 of 1 submissions marked" in first
