"""A live page keeps its reader's work: in the browser, across versions of the lesson, and in downloads."""

import base64
import random

import nbformat
import pytest
from coursework import RIGHT, assign, grade, lost
from live import Reader, cells, export, reading
from playwright.sync_api import expect

LESSON = ["# Slopes of lines", "let slope = 1;", "let height = slope * 2;\nprint(height);", 'print("the end");']


@pytest.fixture
def reader(browser):
    with reading(browser) as reader:
        yield reader


def test_edits_outlast_the_tab_and_reach_no_other_lesson(lectern, reader):
    page = export(lectern, cells(*LESSON))
    reader.visit(page).run(0, "let slope = 21;")
    other_tab = Reader(reader.page.context.new_page()).visit(page)
    assert other_tab.results[1] == "42"
    other_tab.write(2, "loop {}")
    other_tab.page.close()
    expect(reader.cell(2)).to_contain_text("loop {}")
    # What has not run to its end does not run unasked.
    assert reader.visit(page).code[::2] == ["let slope = 21;", "loop {}"] and reader.wait() == "Out of date"

    twin = export(
        lectern, cells(*LESSON).replace("Slopes", "Heights"), name="week2/lesson.rhai", to="week2/lesson.html"
    )
    assert reader.visit(twin).code == LESSON[1:] and reader.notices == ""
    stranger = export(lectern, cells("# Kernels", "let gamma = 3;"))
    assert reader.visit(stranger).code == ["let gamma = 3;"] and reader.notices == ""


def test_a_corrected_lesson_neither_wipes_edits_nor_hides_behind_them(lectern, reader):
    reader.visit(export(lectern, cells(*LESSON)))
    reader.write(0, "let slope = 5;")
    reader.write(1, "let height = slope * 7;\nprint(height);")
    reader.press("Add code below", 1)
    reader.run(2, "print(height + 1);")
    copy = reader.download("Live page", lectern.folder / "copy.html")

    corrected = [LESSON[0], "let unit = 3;", LESSON[1], LESSON[2].replace("2", "unit"), 'print("the very end");']
    page = export(lectern, cells(*corrected), to="lesson (1).html")
    assert reader.visit(page).results == ["", "", "35", "36", "the very end"]
    assert reader.page.locator(".correction pre").all_inner_texts() == [corrected[3]]
    reader.choose("File", "Start the lesson again")
    assert (reader.wait(), reader.code) == ("Ready", corrected[1:])
    reader.give("Open your work", copy)
    assert reader.results == ["", "", "35", "36", "the very end"]
    reader.write(0, "let unit = 4;")
    reader.visit(page).press("Use the new version")
    assert (reader.wait(), reader.results[2:4]) == ("Ready", ["20", "21"])

    renamed = export(lectern, cells("# Slopes of straight lines", *corrected[1:]))
    assert reader.visit(renamed).code == corrected[1:]
    reader.press("Bring them in")
    assert (reader.wait(), reader.results[2:4]) == ("Ready", ["20", "21"])


def test_the_page_says_when_it_cannot_save_or_read(lectern, reader):
    page = export(lectern, cells(*LESSON))
    reader.visit(page).write(0, "let slope = 3;")
    later = """(key = Object.keys(localStorage).find((key) => key.includes("work"))) =>
        localStorage.setItem(key, JSON.stringify({ ...JSON.parse(localStorage.getItem(key)), format: 99 }))"""
    reader.page.evaluate(f"() => ({later})()")
    assert reader.visit(page).code == LESSON[1:] and "set aside" in reader.notices
    assert "slope = 3" in reader.page.evaluate("JSON.stringify(localStorage)")

    reader.page.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw new Error(); } })")
    assert "cannot save" in reader.visit(page).notices
    assert "Not saved" in reader.wait() and reader.run(1, "print(slope + 1);") == "2"


def test_a_lessons_pictures_take_no_storage(lectern, reader):
    picture = {"big.png": {"image/png": base64.b64encode(random.randbytes(2_400_000)).decode()}}
    prose = nbformat.v4.new_markdown_cell("![](attachment:big.png)", attachments=picture)
    notebook = nbformat.v4.new_notebook(cells=[prose, nbformat.v4.new_code_cell("1")])
    page = export(lectern, nbformat.writes(notebook), name="lesson.ipynb")
    reader.visit(page).run(0, "print(2);")
    assert (reader.visit(page).results, reader.notices) == (["2"], "")
    assert nbformat.read(reader.download("Notebook", lectern.folder / "work.ipynb"), 4).cells[0].attachments == picture


def test_work_is_marked_however_the_page_is_saved(lectern, reader):
    reader.visit(assign(lectern, "html"))
    for number, name in [(1, "loss"), (8, "spread")]:
        reader.run(number, RIGHT[name])
    code, folder = reader.code, lectern.folder / "in"
    for end, label in {"rhai": "Script", "ipynb": "Notebook", "html": "Live page"}.items():
        reader.download(label, folder / f"work.{end}")
    # The browser's own "Save page as" writes the document as it stands.
    (folder / "saved.html").write_text(reader.page.content())
    assert [lost(row) for row in grade(lectern).values()] == [["error", "best"]] * 4
    assert reader.visit(folder / "saved.html").code == code and reader.page.locator(".toolbar").count() == 1


def test_downloads_open_again(lectern, browser, reader):
    page = export(lectern, cells(*LESSON))
    edited = 'let slope = 4; // </script><!-- "é" $& \\\nplot([0, slope]);'
    reader.visit(page).run(0, edited)
    kinds = {"rhai": "Script", "ipynb": "Notebook", "html": "Live page"}
    files = [reader.download(label, lectern.folder / f"work.{end}") for end, label in kinds.items()]
    assert files[0].read_text() == cells(LESSON[0], edited, *LESSON[2:])
    nbformat.validate(nbformat.read(files[1], 4))
    for file in files[1:]:
        assert lectern.command("export", file, "-o", "back.rhai", "--force").returncode == 0
        assert (lectern.folder / "back.rhai").read_text() == files[0].read_text()
    assert "changes of its own" in lectern.command("export", "lesson.rhai", "--live", "-o", files[2]).stderr

    for file in files:
        reader.run(0, "let slope = 9;")
        reader.give("Open your work", file)
        assert (reader.code[0], reader.results[1]) == (edited, "8")
    reader.press("Undo")
    assert (reader.wait(), reader.results[1]) == ("Ready", "18")
    (lectern.folder / "cut.html").write_text(files[2].read_text().split('"notebook"')[0])
    reader.give("Open your work", lectern.folder / "cut.html")
    assert "cut short" in reader.notices and reader.results[1] == "18"

    with reading(browser, java_script_enabled=False) as plain:
        plain.page.goto(files[2].as_uri())
        assert plain.page.locator(".results img").count() == 1 and "\n8\n" in plain.page.inner_text("main")
    assert reader.visit(files[2]).code[0] == edited and set(reader.states) == {"current"}
    reader.press("Put back as it was", 0)
    assert (reader.wait(), reader.results[1]) == ("Ready", "2")
    assert reader.visit(page).results[1] == "18"
