"""An export loses nothing of its source, and replaces no work in its target."""

import base64
import copy
import json
import shutil

import nbformat
import pytest
from browser import chromium, offline_page
from conftest import ROOT
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

PICTURE = base64.b64encode((ROOT / "docs/images/kernel-ridge.png").read_bytes()).decode()
SCRIPT = '// %% Set-up tags=["a"]\nlet a = 1;\n\n// %%\na + 1\n'
# Each header is what jupytext 1.19 writes for the metadata beside it.
HEADERS = {
    '// %% exercise="loss" points=2': {"exercise": "loss", "points": 2},
    '// %% A title tags=["a", "b c"]': {"title": "A title", "tags": ["a", "b c"]},
    '// %% Words [markdown] slideshow={"slide_type": "slide"}': {
        "title": "Words",
        "slideshow": {"slide_type": "slide"},
    },
    '// %% editable=false note="x = \\"y\\" {"': {"editable": False, "note": 'x = "y" {'},
}
# And these it reads so.
OTHER_HEADERS = {
    '// %% {"two words": 1}': {"two words": 1},
    "// %% tags=['a', 'it\\'s \"True\"'] b=True c": {"tags": ["a", 'it\'s "True"'], "b": True, "c": None},
    '// %% Title {"tags": ["a"]}': {"title": "Title", "tags": ["a"]},
}


class Desk:
    def __init__(self, lectern):
        self.lectern, self.folder = lectern, lectern.folder

    def attempt(self, source, target, *options):
        state = {"XDG_STATE_HOME": str(self.folder / "state")}
        return self.lectern.command("export", source, "-o", target, *options, env=state)

    def export(self, source, target, *options):
        result = self.attempt(source, target, *options)
        assert result.returncode == 0, result.stderr
        return self.read(target) if target.endswith(".ipynb") else (self.folder / target).read_text()

    def refuses(self, source, target):
        before = (self.folder / target).read_bytes()
        result = self.attempt(source, target)
        return result.returncode == 1 and "--force" in result.stderr and (self.folder / target).read_bytes() == before

    def read(self, name):
        notebook = nbformat.read(self.folder / name, 4)
        nbformat.validate(notebook)
        return notebook

    def write(self, name, contents):
        (self.folder / name).write_text(contents if isinstance(contents, str) else nbformat.writes(contents))

    def edit(self, name, change):
        notebook = self.read(name)
        change(notebook.cells)
        self.write(name, notebook)


@pytest.fixture
def desk(lectern):
    return Desk(lectern)


def authored(cell):
    return {key: value for key, value in cell.metadata.items() if key != "lectern"}


def awkward_cells():
    return [
        new_markdown_cell("%% one\n  %%\n\\%% two\n%%time", metadata={"slideshow": {"slide_type": "slide"}}),
        new_code_cell("let a = 6;\na\n// %%\na * 7\n// %% [markdown]\n// \\%% words", metadata={"tags": ["[raw]"]}),
        new_raw_cell("%% raw", metadata={"raw_mimetype": "text/latex"}),
        new_code_cell("let s = `\n// %%\n`;", metadata={"nbgrader": {"grade": True, "points": 1.5}}),
    ]


def with_pictures():
    names = ["a b.png", "wide.png"]
    prose = '![](attachment:a%20b.png) <img src="attachment:wide.png" width="9">'
    return new_markdown_cell(prose, attachments={name: {"image/png": PICTURE} for name in names})


@pytest.mark.parametrize("target", ["a.ipynb", "b.ipynb"])
def test_a_notebook_keeps_all_but_its_outputs(desk, target):
    cells = [*awkward_cells(), with_pictures(), new_code_cell("\n1\n\n", metadata={"scrolled": True})]
    before = new_notebook(cells=cells, metadata={"authors": [{"name": "A"}], "rise": {"theme": "sky"}})
    desk.write("a.ipynb", before)
    after = desk.export("a.ipynb", target)
    assert [output.data["text/plain"] for output in after.cells[1].outputs] == ["6", "42"]
    for cell in after.cells:
        cell.update({"outputs": [], "execution_count": None} if cell.cell_type == "code" else {})
    assert after.cells == before.cells
    assert (after.metadata.authors, after.metadata.rise) == (before.metadata.authors, before.metadata.rise)


def test_cells_and_their_metadata_come_back_from_a_script(desk, lectern):
    desk.write("a.ipynb", new_notebook(cells=awkward_cells()))
    desk.export("a.ipynb", "a.rhai")
    assert [(cell.cell_type, cell.source, cell.metadata) for cell in desk.export("a.rhai", "b.ipynb").cells] == [
        (cell.cell_type, cell.source, cell.metadata) for cell in awkward_cells()
    ]
    assert [lectern.command("run", "-q", name).stdout for name in ("a.rhai", "a.ipynb")] == ["6\n42\n"] * 2


def test_metadata_is_read_and_written_as_jupytext_does(desk):
    headers = HEADERS | OTHER_HEADERS
    desk.write("a.rhai", "".join(f"{header}\n// text\n\n" for header in headers))
    notebook = desk.export("a.rhai", "a.ipynb")
    assert list(map(authored, notebook.cells)) == list(headers.values())
    for cell in notebook.cells:
        cell.metadata = authored(cell) | {"scrolled": True}
    desk.write("a.ipynb", notebook)
    assert desk.export("a.ipynb", "b.rhai").splitlines()[::3][: len(HEADERS)] == list(HEADERS)


def test_a_tag_removed_in_jupyter_stays_removed(desk):
    desk.write("a.rhai", "//%%  tags=['a'] b=1\n1\n")
    desk.export("a.rhai", "a.ipynb")
    desk.edit("a.ipynb", lambda cells: cells[0].metadata.pop("tags"))
    assert desk.export("a.ipynb", "a.rhai") == "// %% b=1\n1\n"


@pytest.mark.parametrize(("cell", "words"), [(with_pictures(), "a b.png"), (new_code_cell("/* open"), "cell 1")])
def test_what_a_script_cannot_hold_is_refused(desk, cell, words):
    desk.write("a.ipynb", new_notebook(cells=[cell, new_code_cell("1")]))
    result = desk.attempt("a.ipynb", "a.rhai")
    assert result.returncode == 1 and words in result.stderr and not (desk.folder / "a.rhai").exists()
    forced = desk.attempt("a.ipynb", "a.rhai", "--force")
    assert forced.returncode == 0 and words in forced.stderr


def test_a_page_shows_attachments_and_pictures_with_spaces_in_their_names(desk):
    shutil.copy(ROOT / "docs/images/kernel-ridge.png", desk.folder / "my fit.png")
    desk.write("a.ipynb", new_notebook(cells=[with_pictures(), new_markdown_cell("![](my%20fit.png)")]))
    desk.export("a.ipynb", "a.html")
    (desk.folder / "my fit.png").unlink()
    with chromium() as browser, offline_page(browser) as page:
        page.goto((desk.folder / "a.html").as_uri())
        assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 3


def test_a_cell_tagged_raises_exception_stops_nothing(desk, lectern):
    tagged = '// %% tags=["raises-exception"]\n'
    desk.write("a.rhai", f"// %%\nlet a = 1;\n{tagged}let b = a + 1; oops\n{tagged}let (\n// %%\nb\n")
    cells = desk.export("a.rhai", "a.ipynb").cells
    assert [cell.outputs[0].output_type for cell in cells[1:]] == ["error", "error", "execute_result"]
    assert "oops" in desk.export("a.ipynb", "a.html")
    for name in ["a.rhai", "a.ipynb"]:
        result = lectern.command("run", "-q", name, "--set", "a=5")
        assert (result.returncode, result.stdout) == (0, "6\n") and "oops" in result.stderr
    result = lectern.command("sweep", "a.rhai", "--set", "a=7", "--report", "b")
    assert (result.returncode, result.stdout.split()[:4]) == (0, ["a", "b", "7", "8"])


WORK = {
    "an edit": lambda cells: cells[1].update(source="a + 2"),
    "a new cell": lambda cells: cells.append(new_markdown_cell("My notes")),
    "a deleted cell": lambda cells: cells.pop(),
    "a tag": lambda cells: cells[1].metadata.update(tags=["mine"]),
}


@pytest.mark.parametrize("work", WORK)
def test_a_notebook_that_was_worked_in_is_not_replaced(desk, work):
    desk.write("a.rhai", SCRIPT)
    exported = desk.export("a.rhai", "a.ipynb")
    desk.edit("a.ipynb", WORK[work])
    assert desk.refuses("a.rhai", "a.ipynb")
    desk.export("a.ipynb", "a.ipynb")
    assert desk.refuses("a.rhai", "a.ipynb")
    assert desk.export("a.rhai", "a.ipynb", "--force") == exported


def test_a_notebook_that_was_only_run_is_replaced_and_keeps_its_metadata(desk):
    desk.write("a.rhai", SCRIPT)
    notebook = desk.export("a.rhai", "a.ipynb")
    notebook.cells[1].update(outputs=[], execution_count=9, metadata={"scrolled": True})
    notebook.cells.append(new_code_cell(""))
    notebook.cells[0].update(id="mine", metadata=notebook.cells[0].metadata | {"collapsed": True})
    notebook.metadata.title = "Mine"
    desk.write("a.ipynb", notebook)
    desk.write("a.rhai", SCRIPT.replace("+ 1", "+ 2"))
    notebook = desk.export("a.rhai", "a.ipynb")
    assert (notebook.cells[1].source, notebook.metadata.title) == ("a + 2", "Mine")
    assert (notebook.cells[0].id, notebook.cells[0].metadata.collapsed) == ("mine", True)


PYTHON = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}


@pytest.mark.parametrize(
    "other",
    [new_notebook(cells=[new_code_cell("1")], metadata=metadata) for metadata in (PYTHON, {})] + ['{"cells": [<<<<'],
    ids=["python", "by hand", "damaged"],
)
def test_a_notebook_that_is_no_export_is_not_replaced(desk, other):
    desk.write("a.rhai", SCRIPT)
    desk.write("a.ipynb", other)
    assert desk.refuses("a.rhai", "a.ipynb")
    assert desk.export("a.rhai", "a.ipynb", "--force").metadata.kernelspec.name == "lectern"


def test_work_goes_to_and_fro_until_both_sides_have_changed(desk):
    desk.write("a.rhai", SCRIPT)
    desk.export("a.rhai", "a.ipynb")
    for code in ["a + 2", "a + 3"]:
        desk.edit("a.ipynb", lambda cells, code=code: cells[1].update(source=code))
        assert desk.export("a.ipynb", "a.rhai") == SCRIPT.replace("a + 1", code)
    desk.write("a.rhai", SCRIPT.replace("a + 1", "a + 4"))
    assert desk.refuses("a.ipynb", "a.rhai")
    assert desk.export("a.rhai", "a.ipynb").cells[1].source == "a + 4"
    desk.write("a.rhai", SCRIPT.replace("a + 1", "a + 5"))
    desk.edit("a.ipynb", WORK["a new cell"])
    assert desk.refuses("a.ipynb", "a.rhai") and desk.refuses("a.rhai", "a.ipynb")
    assert "My notes" in desk.export("a.ipynb", "a.rhai", "--force")


# SCRIPT, as version 0.1.0 exported it: with no origin, and with the header's metadata only in its spelling.
FIRST_FORMAT = {
    "cells": [
        {
            "cell_type": "code",
            "id": "c58e9029",
            "metadata": {"lectern": {"spelling": '// %% Set-up tags=["a"]\nlet a = 1;\n\n'}},
            "source": ["let a = 1;"],
        },
        {"cell_type": "code", "id": "8867f6d4", "metadata": {}, "source": ["a + 1"]},
    ],
    "metadata": {},
    "nbformat": 4,
    "nbformat_minor": 5,
}


def test_a_notebook_from_the_first_version_opens_whole(desk):
    desk.write("a.ipynb", json.dumps(FIRST_FORMAT))
    assert desk.export("a.ipynb", "a.rhai") == SCRIPT
    assert authored(desk.export("a.ipynb", "b.ipynb").cells[0]) == {"title": "Set-up", "tags": ["a"]}
    desk.write("b.rhai", SCRIPT + "// more\n")
    desk.export("b.rhai", "a.ipynb")
    edited = copy.deepcopy(FIRST_FORMAT)
    edited["cells"][1]["source"] = "a + 2"
    desk.write("a.ipynb", json.dumps(edited))
    assert desk.refuses("b.rhai", "a.ipynb")
