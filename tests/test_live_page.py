"""A live page, opened as a file with no network: editing, running, stopping, files and exercises."""

import re

import numpy as np
import pytest
from conftest import ROOT
from live import cells, export, reading
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


@pytest.fixture
def reader(browser):
    with reading(browser) as reader:
        yield reader


def test_a_lesson_shows_without_scripts_and_gives_the_same_results_again(lectern, browser, reader):
    # Its timings would differ from run to run.
    script = (ROOT / "scripts/02_linear_regression.rhai").read_text().replace("start.elapsed", "0.001")
    page = export(lectern, script)
    with reading(browser, java_script_enabled=False) as plain:
        plain.page.goto(page.as_uri())
        charts = plain.page.locator(".results img").count()
        saved = plain.page.locator(".results").all_inner_texts()
    reader.visit(page).press("Run all")
    assert reader.wait() == "Ready" and set(reader.states) == {"current"}
    assert charts >= 6 and reader.page.locator(".results .lectern-chart").count() == charts
    again = reader.each("[...cell.querySelectorAll('.results > :not(:has(.lectern-chart))')].map((n) => n.innerText)")
    before, after = (re.findall(r"-?\d+\.\d+(?:e[-+]\d+)?", str(texts)) for texts in (saved, again))
    assert len(before) > 10
    np.testing.assert_allclose(np.array(after, float), np.array(before, float), rtol=1e-6, atol=1e-9)
    reader.cell(0).locator(".results").scroll_into_view_if_needed()
    expect(reader.cell(0).locator(".scatterlayer .point")).to_have_count(100)
    expect(reader.page.locator(".math svg").first).to_be_visible()


def test_there_is_no_hidden_state(lectern, reader):
    reader.visit(export(lectern, cells("let a = 1;\nlet r = rand();\nprint(r);", "a += 1;\nprint(a);", "print(r);")))
    drawn = reader.results[0]
    for _ in range(2):
        reader.press("Run (Shift-Enter)", 1)
        assert (reader.wait(), reader.results) == ("Ready", [drawn, "2", drawn])

    reader.write(1, "let b = 5;")
    assert reader.states == ["current", "stale", "stale"]
    expect(reader.cell(2).locator(".results pre")).to_have_css("opacity", "0.4")
    assert reader.run(2, "print(a + b);") == "6" and reader.results[1] == ""

    reader.press("Remove this cell", 1)
    assert reader.wait() == "Error"
    assert lectern.run(cells(*reader.code[::2])).stderr.replace("script.", "lesson.").strip() == reader.results[2]
    reader.press("Put it back", 1)
    assert (reader.wait(), reader.results[2]) == ("Ready", "6")
    reader.press("Put back as it was", 1)
    assert (reader.wait(), reader.results[1]) == ("Error", "2")

    reader.press("Add code below", 1)
    reader.page.keyboard.type("let b = 10;")
    reader.page.keyboard.press("Shift+Enter")
    assert (reader.wait(), reader.results) == ("Ready", [drawn, "2", "", "12"])

    # Cells above an edit run again, and must not go on showing other numbers than those below them use.
    reader.run(0, "let a = 1;\nseed();\nlet r = rand();\nprint(r);")
    expect(reader.cell(0).locator(".results")).to_have_text(reader.run(3, "print(r);"))


def test_errors_are_underlined_and_the_engine_completes_and_helps(lectern, reader):
    reader.visit(export(lectern, cells("let weights = [1, 2];", "print(1);", "print(2);")))
    keyboard, underlined = reader.page.keyboard, reader.page.locator(".cm-lintRange-error")
    reader.write(1, "weig")
    for _ in range(60):  # Variables are known before any run, after a moment.
        keyboard.press("Control+Space")
        reader.page.wait_for_timeout(250)
        if "weights" in reader.page.get_by_role("option").all_inner_texts():
            break
    else:
        pytest.fail("`weights` is never offered")
    assert "wieghts" in reader.run(1, '\n\nlet face = "😀é";  wieghts + 1')
    assert underlined.all_inner_texts() == ["wieghts"] and reader.states[2] == "stale"
    reader.write(0, "let weights = [1, 2];\nfn f(x) {\n    x + missing\n}")
    reader.run(1, "f(1)")
    assert underlined.first.inner_text() == "missing" and reader.cell(1).locator(".cm-lintRange").count() == 1
    assert reader.cell(0).locator(".keyword").all_inner_texts() == ["let", "fn"]

    reader.write(1, "")
    keyboard.press("Backspace")
    assert underlined.count() == 0
    keyboard.type("weig")
    expect(reader.page.get_by_role("option").first).to_have_text("weights")
    reader.page.wait_for_timeout(100)  # The list takes no key in its first moments.
    keyboard.press("Tab")
    assert reader.code[1] == "weights"
    reader.write(1, "linspace(0, 1)")
    keyboard.press("Home")
    keyboard.press("F1")
    expect(reader.page.locator(".help")).to_contain_text("evenly spaced")


def test_any_cell_can_be_stopped_and_the_next_run_works(lectern, reader):
    reader.visit(export(lectern, cells("let a = 2;", "print(a);", "print(a * 3);")))
    reader.start(1, 'print("begun");\nloop {}')
    expect(reader.cell(1).locator(".results")).to_have_text("begun")
    assert "loop {}" in reader.download("Script", lectern.folder / "busy.rhai").read_text()
    reader.press("Stop")
    assert (reader.wait(), reader.states) == ("Stopped", ["current", "current", "stale"])
    assert "begun" in reader.results[1] and "loop {}" in reader.code[1]

    reader.press("Run all")
    expect(reader.cell(1).locator(".results")).to_have_text("begun")
    assert reader.run(1, "a = 5;") == "" and reader.results[2] == "15"
    for code, message in [
        ("fn f(n) { f(n + 1) }\nf(0)", "nested|recursion"),
        ("zeros(100000, 100000)", "memory"),
    ]:
        assert re.search(message, reader.run(1, code))
        assert reader.run(1, "print(a);") == "2"


def test_a_slider_rewrites_its_number(lectern, reader):
    script = cells(
        "let gamma = slider(1, 0.01, 100, log = true);\nlet n = slider(-2, -5, 5);\nlet x = slider(0.9, 0, 2 * pi);",
        "print([gamma, n, x]);\nplot([0, gamma]);",
    )
    reader.visit(export(lectern, script))
    for name, keys in [("gamma", ["End", "Home"]), ("n", ["ArrowRight"] * 5), ("x", ["ArrowRight"] * 10)]:
        reader.page.get_by_role("slider", name=name, exact=True).focus()
        for key in keys:
            reader.page.keyboard.press(key)
    assert reader.wait() == "Ready" and reader.cell(1).locator("pre").inner_text().strip() == "[0.01, 3, 1.0]"
    assert re.findall(r"slider\((.*?),", reader.code[0]) == ["0.01", "3", "1.0"]
    reader.write(0, "let gamma = 1;")
    expect(reader.page.get_by_role("slider").first).to_be_disabled()


def test_files_travel_come_in_and_go_out(lectern, reader):
    (lectern.folder / "data").mkdir()
    (lectern.folder / "data/a.csv").write_text("x\n1\n2\n")
    (lectern.folder / "tools.rhai").write_text("fn twice(x) { 2 * x }")
    page = export(lectern, cells('import "tools" as tools;\nprint(tools::twice(sum(read_csv("data/a.csv").x)));', "1"))
    (lectern.folder / "data/a.csv").unlink()
    reader.visit(page)
    sample = 'print(len(read_csv(sample_path("bike_hire.csv"))));'
    assert reader.run(1, sample) == lectern.run(sample).stdout.strip() and float(reader.results[0]) == 6

    (lectern.folder / "a.csv").write_text("x\n10\n")
    reader.give("Add a data file", lectern.folder / "a.csv")
    assert float(reader.results[0]) == 20
    hostile = "<img src=x onerror=window.hacked=1></script><b>"
    dropped = reader.page.evaluate_handle(
        "(text) => { const data = new DataTransfer(); data.items.add(new File([text], 'own.csv')); return data; }",
        f"name,y\n{hostile},1\n",
    )
    reader.cell(1).locator(".cm-content").dispatch_event("drop", {"dataTransfer": dropped})
    expect(reader.page.locator(".notices")).to_contain_text('read_csv("own.csv")')
    code = 'let t = read_csv("own.csv");\nt.to_csv("out/t.csv", index = false);\nprint(t.name[0]);\n'
    reader.run(1, code + 'plot([1, 2]);\ntitle(t.name[0]);\nsavefig("f.png");\nsavefig("f.html");\nt')
    assert hostile in reader.results[1] and reader.page.locator(".results b, .results img[src=x]").count() == 0
    for name, check in [
        ("out/t.csv", lambda data: data.decode() == f"name,y\n{hostile},1\n"),
        ("f.png", lambda data: data.startswith(b"\x89PNG")),
        ("f.html", lambda data: b"plotly.js v" in data),
    ]:
        with reader.page.expect_download() as download:
            reader.press(f"Download {name}", 1)
        assert check(download.value.path().read_bytes()), name

    copy = reader.download("Live page", lectern.folder / "copy.html")
    assert "does not exist" in reader.run(1, 'read_csv("out/t.csv")')
    assert float(reader.visit(page).results[0]) == 20
    reader.visit(copy).press("Run all")
    assert reader.wait() == "Ready" and hostile in reader.results[1]
    assert reader.page.evaluate("window.hacked") is None


HOMEWORK = """\
// %% exercise="double" points=2 reveal=true
fn double(x) {
    // begin solution
    2 * x
    // end solution
}

// %% [markdown] hint="double"
// First clue.

// %% [markdown] hint="double"
// Second clue.

// %% check="double"
check(double(4));

// %% exercise="summed"
let total =
    // begin solution
    sum(read_csv("seen.csv").x);
    // end solution

// %% check="summed"
check(total);

// %% check="summed" hidden=true
check(len(read_csv("secret.csv")) + 7654321);
"""


def test_exercises(lectern, reader):
    for name in ["seen", "secret"]:
        (lectern.folder / f"{name}.csv").write_text("x\n1\n2\n")
    assert "Teacher’s copy" in export(lectern, HOMEWORK).read_text()
    assert lectern.command("export", "lesson.rhai", "-o", "static.html").returncode == 0
    assert "Teacher’s copy" in (lectern.folder / "static.html").read_text()
    result = lectern.command("site", ".", "-o", "out")
    assert result.returncode == 0, result.stderr
    published = (lectern.folder / "out/lesson.html").read_text()
    assert [text for text in ["Teacher’s copy", "secret", "7654321", "sum(read_csv"] if text in published] == []

    page = reader.visit(lectern.folder / "out/lesson.html").page
    verdicts, progress = page.locator(".badge span"), page.locator(".toolbar .progress")
    assert verdicts.all_inner_texts() == ["Not done yet"] * 2 and progress.inner_text() == "0/2"
    assert set(reader.results) == {""}
    assert page.locator(".cell summary:visible").all_inner_texts() == ["Hint 1 of 2", "Show the solution"]
    for label, secret in [("Hint 1 of 2", "First clue"), ("Hint 2 of 2", "Second clue"), ("the solution", "2 * x")]:
        assert secret not in page.inner_text("main")
        page.locator("summary", has_text=label).click()
        assert secret in page.inner_text("main")

    reader.run(2, 'let total = sum(read_csv("seen.csv").x);')
    assert verdicts.all_inner_texts() == ["Not done yet", "✓ Passed"]
    reader.run(0, "fn double(x) { -2 * x }")
    assert verdicts.all_inner_texts() == ["Not right yet", "✓ Passed"] and "sign" in reader.results[1]
    reader.run(0, "fn double(x) { x + x }")
    assert progress.inner_text() == "2/2"
    reader.download("Live page", lectern.folder / "ada.html")
    assert lectern.command("grade", "lesson.rhai", "ada.html", "--csv", "marks.csv").returncode == 0
    assert re.search(r"ada[^,]*,2(\.0)?,1(\.0)?,3", (lectern.folder / "marks.csv").read_text())


def test_the_keyboard_alone_reaches_everything_on_a_narrow_screen(lectern, browser):
    script = cells("# Title", "let wide = " + " + ".join(["1"] * 60) + ";\nplot([1, wide]);\nprint(wide);")
    with reading(browser, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True) as reader:
        page = reader.visit(export(lectern, script)).page

        def tab_to(name):
            for _ in range(20):
                page.keyboard.press("Tab")
                if page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent") == name:
                    return
            pytest.fail(f"Tab does not reach {name}")

        tab_to("Cell 1")
        page.keyboard.press("Enter")
        page.keyboard.press("End")
        page.keyboard.type(" <i>two</i>")
        page.keyboard.press("Shift+Enter")
        expect(page.locator("h1")).to_have_text("Title <i>two</i>")
        tab_to("Code")
        tab_to("Add code below")
        page.keyboard.press("Enter")
        page.keyboard.type("loop {}")
        page.keyboard.press("Shift+Enter")
        page.keyboard.press("Control+.")
        assert reader.wait() == "Stopped"
        tab_to("Remove this cell")
        page.keyboard.press("Enter")
        tab_to("Put it back")

        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for control in page.locator(".toolbar :is(button, summary):visible, .tools button.run:visible").all():
            box = control.bounding_box()
            assert box["x"] + box["width"] <= 360 and min(box["width"], box["height"]) >= 40
        reader.cell(0).locator(".tools button.run").tap()
        assert reader.wait() == "Ready"
