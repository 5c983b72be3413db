"""Scripts, notebooks and pages as forms of one lesson."""

import json

import nbformat
import pytest
from browser import chromium, offline_page
from conftest import ROOT
from kernels import private_jupyter
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

SCRIPTS = sorted(path.relative_to(ROOT / "scripts") for path in (ROOT / "scripts").rglob("*.rhai"))
LESSON = """// %% [markdown]
// # A <b>small</b> lesson
// With $a_1 < b_1$, for \\$5:
// $$\\boldsymbol{w} = \\frac{1}{2}$$
// <script>window.ran = 1</script> [a link](javascript:window.ran=1)

// %%
print("<i>text</i>");
eye(2)

// %%
explore(|a| plot([0, a]), a = [1, 2]);
"""


def export(lectern, source, target, *options):
    result = lectern.command("export", source, "-o", target, *options)
    assert result.returncode == 0, result.stderr
    return lectern.folder / target


def notebook_of(script):
    return ROOT / "notebooks" / script.with_suffix(".ipynb")


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    with private_jupyter(tmp_path_factory.mktemp("jupyter")):
        yield


@pytest.fixture
def lesson(lectern):
    (lectern.folder / "lesson.rhai").write_text(LESSON)
    return "lesson.rhai"


def test_every_script_has_a_notebook_and_every_notebook_a_script():
    notebooks = {path for path in (ROOT / "notebooks").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts}
    expected = {*map(notebook_of, SCRIPTS), ROOT / "notebooks/rust_api.ipynb"}
    assert notebooks == expected, "run `make notebooks`"


@pytest.mark.parametrize("script", SCRIPTS, ids=str)
def test_a_notebook_holds_its_script(lectern, script):
    restored = export(lectern, notebook_of(script), "restored.rhai")
    assert restored.read_bytes() == (ROOT / "scripts" / script).read_bytes(), "run `make notebooks`"


@pytest.mark.parametrize("script", SCRIPTS, ids=str)
def test_a_notebook_runs_in_jupyter_with_the_outputs_it_holds(jupyter, tmp_path, script):
    def shown(notebook):
        outputs = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
        return [[sorted(output.data) for output in cell if "data" in output] for cell in outputs]

    notebook = nbformat.read(notebook_of(script), 4)
    nbformat.validate(notebook)
    stored = shown(notebook)
    NotebookClient(notebook, timeout=60, resources={"metadata": {"path": tmp_path}}).execute()
    assert shown(notebook) == stored


def test_an_export_is_a_valid_notebook_that_jupyter_would_save_unchanged(lectern, lesson):
    path = export(lectern, lesson, "lesson.ipynb")
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert nbformat.writes(notebook) + "\n" == path.read_text()
    assert notebook.cells[0].source.startswith("# A <b>small</b> lesson\n")
    printed, matrix = notebook.cells[1].outputs
    assert (printed.text, matrix.execution_count) == ("<i>text</i>\n", 1)
    assert "<table" in matrix.data["text/html"]


def test_cell_ids_outlive_a_new_cell(lectern, lesson):
    before = [cell.id for cell in nbformat.read(export(lectern, lesson, "a.ipynb"), 4).cells]
    (lectern.folder / lesson).write_text("// %%\n1\n\n// %%\n1\n\n" + LESSON)
    after = [cell["id"] for cell in json.loads(export(lectern, lesson, "a.ipynb").read_text())["cells"]]
    assert after[2:] == before
    assert after[0] != after[1]


@pytest.mark.parametrize(
    "script",
    [
        "1 + 1",
        "",
        "\ufeff// %% Title\r\nlet a = 1;  \r\n\r\n\r\n//%% [md]\r\n//text\r\n",
        "let s = `\n// %%\n`;\n// %%",
    ],
)
def test_any_script_comes_back_byte_for_byte(lectern, script):
    (lectern.folder / "a.rhai").write_bytes(script.encode())
    path = export(lectern, "a.rhai", "a.ipynb")
    nbformat.write(nbformat.read(path, 4), path)
    assert export(lectern, "a.ipynb", "b.rhai").read_bytes() == script.encode()


@pytest.mark.parametrize("metadata", [{}, {"language_info": {"name": "plaintext"}}])
def test_notebooks_from_other_editors_run_and_convert(lectern, metadata):
    cells = [
        new_markdown_cell("# Title\r\n\r\n%% not a cell"),
        new_code_cell("let a = 6;", metadata={"vscode": {"languageId": "rust"}}),
        new_raw_cell("not code"),
        new_code_cell(""),
        new_code_cell("a * 7"),
    ]
    text = json.dumps(new_notebook(cells=cells, metadata=metadata), indent=2)
    (lectern.folder / "a.ipynb").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert lectern.command("run", "--quiet", "a.ipynb").stdout == "42\n"
    script = export(lectern, "a.ipynb", "a.rhai").read_text()
    assert script.startswith("// %% [markdown]\n// # Title\n//\n// \\%% not a cell\n\n")
    assert '\n// %% vscode={"languageId": "rust"}\nlet a = 6;\n\n' in script


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"cells": [', "not valid JSON"),
        ("[1]", "format 4"),
        ('{"nbformat": 4, "cells": [{"cell_type": "code"}]}', "cell 1"),
        ('{"nbformat": 4, "cells": [], "metadata": {"kernelspec": {"language": "python"}}}', "python"),
    ],
)
def test_a_file_that_is_no_lectern_notebook_is_explained(lectern, text, words):
    (lectern.folder / "a.ipynb").write_text(text)
    result = lectern.command("run", "a.ipynb")
    assert result.returncode != 0
    assert words in result.stderr
    assert "a.ipynb" in result.stderr


def test_a_failing_script_leaves_the_old_export_unless_errors_are_allowed(lectern):
    (lectern.folder / "a.rhai").write_text("// %%\n1\n\n// %%\nmissing\n\n// %%\n2\n")
    (lectern.folder / "a.ipynb").write_text("old")
    result = lectern.command("export", "a.rhai", "-o", "a.ipynb", "--force")
    assert (result.returncode, (lectern.folder / "a.ipynb").read_text()) == (1, "old")
    assert "a.rhai:5" in result.stderr
    cells = nbformat.read(export(lectern, "a.rhai", "a.ipynb", "--allow-errors", "--force"), 4).cells
    assert [cell.outputs[0].output_type for cell in cells] == ["execute_result", "error", "execute_result"]


def test_pages_work_offline(lectern, lesson):
    export(lectern, lesson, "lesson.html")
    converted, _ = HTMLExporter().from_filename(str(export(lectern, lesson, "lesson.ipynb")))
    (lectern.folder / "converted.html").write_text(converted)
    with chromium() as browser, offline_page(browser) as page:
        page.goto((lectern.folder / "lesson.html").as_uri())
        page.wait_for_selector(".lectern-slider input")
        page.wait_for_selector("mjx-container[display] svg")
        assert page.locator("mjx-container").count() == 2
        assert page.locator("[data-mml-node=merror], [fill=red], a[href^=javascript]").count() == 0
        assert page.title() == page.locator("h1").text_content() == "A <b>small</b> lesson"
        assert all(text in page.inner_text("main") for text in ("for $5", "<i>text</i>", "eye(2)"))
        assert page.locator("table").count() == 1
        assert (page.blocked, page.errors, page.evaluate("window.ran")) == ([], [], None)

        page.goto((lectern.folder / "converted.html").as_uri())
        assert page.locator(".lectern-chart img").evaluate("image => image.naturalWidth") > 500
