"""A real JupyterLab and Notebook in a browser with no network, under a URL prefix as on JupyterHub."""

import json
import os
import re
import secrets
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import nbformat
import pytest
from browser import offline_page, overlaps, swipe, within
from chart_gestures import LOG_AXES, SIXTY_BARS, check_log_zoom, check_thinned_names
from conftest import ROOT
from kernels import private_jupyter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect
from prose import EXPECTED, FORMULAS, MATHEMATICS

LESSON = ROOT / "notebooks/02_linear_regression.ipynb"
TEN_PANELS = ".js-plotly-plot:has(.subplot.x10y10)"
HAS_RUN = """() => [...jupyterapp.shell.currentWidget.model.cells].every(
    (cell) => cell.type !== "code" || cell.executionCount)"""
SHOW_CELL = """async (code) => {
    const panel = jupyterapp.shell.currentWidget;
    await panel.revealed;
    await panel.content.scrollToItem([...panel.model.cells].findIndex((cell) => cell.sharedModel.source.includes(code)));
}"""
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lessons")


def wheels_python(site):
    """Lays out the wheel's Python and its entry points as pip would, without the minutes that a wheel takes."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for source, name in settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"].items():
        (site / name).write_bytes((ROOT / source).read_bytes())
    (site / "lectern-0.dist-info").mkdir()
    with (site / "lectern-0.dist-info/entry_points.txt").open("w") as file:
        for group, entries in settings["project"]["entry-points"].items():
            print(f"[{group}]", *(f"{name} = {target}" for name, target in entries.items()), sep="\n", file=file)
    return str(site)


@pytest.fixture(scope="module")
def address(tmp_path_factory, folder):
    """Turns a path on a running server into its URL."""
    home, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex()
    with private_jupyter(home):
        options = [
            *("--no-browser", "--ip=127.0.0.1", "--port=0", "--ServerApp.base_url=/user/student/"),
            *("--expose-app-in-browser", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
            "--JupyterNotebookApp.expose_app_in_browser=True",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            *(["--allow-root"] if os.geteuid() == 0 else []),
        ]
        environment = {
            **os.environ,
            "JUPYTER_TOKEN": token,
            "PYTHONPATH": wheels_python(tmp_path_factory.mktemp("site")),
        }
        with subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment) as server:
            try:
                record = Path(os.environ["JUPYTER_RUNTIME_DIR"], f"jpserver-{server.pid}.json")
                while not (record.exists() and record.stat().st_size):
                    assert server.poll() is None, "JupyterLab did not start"
                    time.sleep(0.1)
                url = json.loads(record.read_text())["url"]
                yield lambda path: f"{url}{path}?token={token}"
            finally:
                server.terminate()


def scroll_to(page, selector):
    """Finds `selector` in the ten-panel cell. Jupyter lays out only the cells near the view."""
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.model?.cells.length > 1")
    found = page.locator(selector).first
    page.evaluate(SHOW_CELL, "subplots(2, 5)")
    expect(found).to_be_visible(timeout=PATIENCE_MS)
    for _ in range(2):
        # The cells above grow as they are laid out.
        found.evaluate("element => element.scrollIntoView({block: 'center'})")
        page.wait_for_timeout(200)
    return found


def open_and_run(page, url):
    page.set_default_timeout(PATIENCE_MS)
    page.goto(url)
    # Until it has its kernel, a notebook ignores "Run All Cells".
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    page.wait_for_function(HAS_RUN)


def run_afresh(page, url, path):
    """Opens the lesson without its outputs, runs it, and finds the ten-panel chart alive."""
    notebook = nbformat.read(LESSON, 4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    nbformat.write(notebook, path)
    open_and_run(page, url)
    scroll_to(page, TEN_PANELS)
    page.locator(f"{TEN_PANELS} .point").nth(5).hover(force=True)
    page.wait_for_selector(f"{TEN_PANELS} .hovertext")
    assert page.locator(".jp-OutputArea [data-mime-type='application/vnd.jupyter.error']").count() == 0
    assert not [url for url in page.blocked if "plot" in url]


def test_a_lesson_is_interactive_in_jupyterlab_and_visible_when_untrusted(address, folder, browser):
    with offline_page(browser, has_touch=True) as page:
        run_afresh(page, address("lab/tree/lab.ipynb"), folder / "lab.ipynb")
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        page.reload()
        scroll_to(page, TEN_PANELS)
        check_in_a_readers_hands(page)

    # A change made outside Jupyter breaks the signature that marks a notebook as trusted.
    notebook = nbformat.read(folder / "lab.ipynb", 4)
    notebook.cells[0].source += "\n"
    nbformat.write(notebook, folder / "untrusted.ipynb")
    with offline_page(browser) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.goto(address("lab/workspaces/other/tree/untrusted.ipynb"))
        picture = scroll_to(page, ".jp-OutputArea img[alt^='Chart of 10 panels']")
        assert picture.evaluate("image => image.naturalWidth") > 500
        assert picture.bounding_box()["height"] > 200
        assert page.locator(".js-plotly-plot").count() == 0


def check_in_a_readers_hands(page):
    """The toolbar, the keyboard, the dark theme, a narrow window and a finger, in the lesson that is open."""
    chart = page.locator(TEN_PANELS).first
    icon = chart.locator(".modebar-btn svg").first.bounding_box()
    assert min(icon["width"], icon["height"]) > 10

    page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(chart.locator("g.xtick text").first).to_have_css("fill", re.compile(r"rgb\(2\d\d,"), timeout=PATIENCE_MS)
    page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Light'})")
    expect(chart.locator("g.xtick text").first).to_have_css("fill", "rgb(38, 38, 38)", timeout=PATIENCE_MS)
    expect(page.locator("#jupyterlab-splash")).to_have_count(0, timeout=PATIENCE_MS)

    page.evaluate(SHOW_CELL, "explore(")
    slider = page.get_by_role("slider", name="gamma").first
    before = int(slider.input_value())
    slider.press("ArrowRight")
    slider.press("ArrowUp")
    expect(slider).to_have_value(str(before + 2))

    if page.evaluate("jupyterapp.name") == "JupyterLab":
        page.evaluate("jupyterapp.shell.collapseLeft()")
    for width in (900, 390):
        page.set_viewport_size({"width": width, "height": 800})
        scroll_to(page, TEN_PANELS)
        assert overlaps(page, f".lectern-chart:has({TEN_PANELS})") == []
    frame = chart.locator(".nsewdrag").nth(4)
    frame.evaluate("element => element.scrollIntoView({block: 'center'})")
    x, y = within(frame, 0.5, 0.5)
    swipe(page, (x, y), (x, y - 200))
    page.wait_for_function("([e, y]) => e.getBoundingClientRect().bottom < y", arg=[frame.element_handle(), y])


def test_a_lesson_is_interactive_in_notebook_7(address, folder, browser):
    with offline_page(browser, has_touch=True) as page:
        run_afresh(page, address("notebooks/classic.ipynb"), folder / "classic.ipynb")
        check_in_a_readers_hands(page)


@pytest.mark.parametrize("front_end", ["lab/workspaces/{name}/tree", "notebooks"], ids=["lab", "notebook"])
@pytest.mark.parametrize(
    "code, check", [(LOG_AXES, check_log_zoom), (SIXTY_BARS, check_thinned_names)], ids=["log", "names"]
)
def test_zoom_and_hover_work_as_in_a_page(address, folder, browser, front_end, code, check):
    name = secrets.token_hex(4)
    notebook = new_notebook(
        cells=[new_code_cell(code)], metadata={"kernelspec": nbformat.read(LESSON, 4).metadata.kernelspec}
    )
    nbformat.write(notebook, folder / f"{name}.ipynb")
    with offline_page(browser) as page:
        open_and_run(page, address(f"{front_end.format(name=name)}/{name}.ipynb"))
        page.wait_for_selector(".nsewdrag")
        assert overlaps(page) == []
        check(page)


def test_jupyterlab_shows_the_formulas_that_a_page_does(address, folder, browser):
    nbformat.write(new_notebook(cells=[new_markdown_cell(MATHEMATICS)]), folder / "prose.ipynb")
    with offline_page(browser) as page:
        page.goto(address("lab/workspaces/prose/tree/prose.ipynb"))
        prose = page.locator(".jp-MarkdownOutput")
        expect(prose.locator("mjx-container")).to_have_count(len(EXPECTED), timeout=PATIENCE_MS)
        assert prose.evaluate(FORMULAS) == EXPECTED


def test_jupyters_own_export_gives_the_script_with_its_cells(address, folder, browser):
    (folder / "export.ipynb").write_bytes(LESSON.read_bytes())
    with offline_page(browser) as page:
        response = page.request.get(address("nbconvert/script/export.ipynb") + "&download=true")
        assert "export.rhai" in response.headers["content-disposition"]
        markers = re.findall(r"(?m)^// %%", response.text())
        assert len(markers) == len(nbformat.read(LESSON, 4).cells)


def test_the_editor_highlights_a_script_as_the_docs_say(address, folder, browser):
    (folder / "script.rhai").write_text("let a = 1;")
    with offline_page(browser) as page:
        page.set_default_timeout(PATIENCE_MS)
        page.goto(address("lab/workspaces/editor/tree/script.rhai"))
        line = page.locator(".jp-FileEditor .cm-line", has_text="let a")
        line.click()
        page.get_by_role("menuitem", name="View", exact=True).click()
        for item in ("Text Editor Syntax Highlighting", "Rust"):
            page.locator(".lm-Menu").get_by_text(item, exact=True).click()
        expect(line.locator("span").first).to_have_text("let", timeout=PATIENCE_MS)
