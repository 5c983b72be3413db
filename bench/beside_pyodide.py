"""Times a live page beside Pyodide from npm, in one run of Chromium, and prints a Markdown table.

Both come from one local server, and each start has a new profile. Pyodide's package has no NumPy, so the loops that
need it are left out.
"""

import functools
import json
import re
import subprocess
import sys
import tempfile
import textwrap
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page

from tests.browser import chromium

from .__main__ import duration
from .harness import LECTERN, RHAI, ROOT, agree
from .loops import NUMERIC, OTHERS, Loop
from .rows_loops import PRELUDE, python_function

REPEATS = 5
LARGEST_PAGE, SOONER, LONGEST_REDRAW, FASTER = 8e6, 3, 0.3, 5

# Types at the end of the first cell, presses Shift-Enter, and waits for `mark` among that cell's results. It runs in
# the page, so that no time passes between the browser and its driver.
EDIT = """async ({ code, mark, replaces, redraws }) => {
    const until = (find) => new Promise((resolve) => {
        const look = () => find() && (observer.disconnect(), resolve(find()));
        const observer = new MutationObserver(look);
        observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
        look();
    });
    const editor = await until(() => document.querySelector(".cm-content"));
    const press = (key, held) => editor.dispatchEvent(new KeyboardEvent("keydown", { key, ...held }));
    const cell = editor.closest(".cell");
    editor.focus();
    press(replaces ? "a" : "End", { ctrlKey: true });
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", code);
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    const pressed = performance.now();
    press("Enter", { shiftKey: true });
    const printed = () => [...cell.querySelectorAll(".results pre")].map((text) => text.textContent).join("");
    await until(() => printed().includes(mark) || cell.querySelector(".results .error"));
    if (redraws) {
        await until(() => document.querySelector(".status").textContent === "Ready" && cell.querySelector(".main-svg"));
    }
    return { pressed: pressed / 1000, shown: performance.now() / 1000, printed: printed() };
}"""
PYODIDE = """<!DOCTYPE html><script type="module">
import { loadPyodide } from "./pyodide/pyodide.mjs";
window.python = await loadPyodide();
python.runPython("1 + 1");
window.started = performance.now() / 1000;
</script>"""
PYTHON = """{prelude}import json, time
def jit(f): return f
{function}
def timed():
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer
json.dumps(min(timed() for _ in range({repeats})))
"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def edit(page: Page, code: str, mark: str, replaces: bool = False, redraws: bool = False) -> dict[str, Any]:
    outcome: dict[str, Any] = page.evaluate(
        EDIT, {"code": code, "mark": mark, "replaces": replaces, "redraws": redraws}
    )
    if mark not in outcome["printed"]:
        raise RuntimeError(outcome["printed"])
    return outcome


def first_result(browser: Browser, address: str) -> float:
    with browser.new_page() as page:
        page.goto(f"{address}/lesson.html", wait_until="commit")
        return float(edit(page, "\nprint(6 * 7);", "42")["shown"])


def start_pyodide(page: Page, address: str) -> float:
    page.goto(f"{address}/pyodide.html")
    return float(page.wait_for_function("window.started", timeout=120_000).json_value())


def pyodide_start(browser: Browser, address: str) -> float:
    with browser.new_page() as page:
        return start_pyodide(page, address)


def redraws(browser: Browser, address: str) -> list[float]:
    """Each edit changes the data in the first cell, so that all of the lesson runs again."""
    with browser.new_page() as page:
        page.goto(f"{address}/lesson.html")
        times = []
        for turn in range(REPEATS + 1):
            outcome = edit(page, f'\ny += 0.01; scatter(x, y); print("turn {turn}");', f"turn {turn}", redraws=True)
            times.append(outcome["shown"] - outcome["pressed"])
            page.wait_for_timeout(1000)
        return times[1:]


def needs_numpy(loop: Loop) -> bool:
    return bool(re.search(r"\b(rand|randn|zeros)\(", loop.python_setup + loop.python))


def time_loop(ours: Page, theirs: Page, loop: Loop, turn: int) -> tuple[float, float]:
    setup, mark = f"{loop.rhai_setup}\nfn work() {{ {textwrap.dedent(loop.rhai)} r }}", f"end of loop {turn}"
    rhai = RHAI.format(setup=setup, work="let r = work()", answer="r", repeats=REPEATS, loops=1)
    printed = edit(ours, f'{rhai}print("{mark}");', mark, replaces=True)["printed"]
    seconds, answer = json.loads(printed.splitlines()[-2])
    python = PYTHON.format(prelude=PRELUDE, function=python_function(loop), repeats=REPEATS)
    peer_seconds, peer_answer = json.loads(theirs.evaluate("(code) => python.runPython(code)", python))
    if not agree(answer, peer_answer, 1e-8):
        raise RuntimeError(f"{loop.name}: the answers differ: {answer} and {peer_answer}")
    return seconds, peer_seconds


def row(name: str, ours: str, theirs: str, ratio: str, target: str, is_met: bool) -> None:
    print(f"| {name} | {ours} | {theirs} | {ratio} | {target}{'' if is_met else ', **missed**'} |", flush=True)


def race(name: str, ours: float, theirs: float, target: float) -> None:
    row(name, duration(ours), duration(theirs), f"{theirs / ours:.1f}×", f"{target}×", theirs / ours >= target)


def fill(folder: Path) -> None:
    (folder / "blank.rhai").write_text("0\n")
    for name, script in [("lesson", ROOT / "scripts/02_linear_regression.rhai"), ("blank", folder / "blank.rhai")]:
        command = [LECTERN, "export", str(script), "--live", "-o", f"{name}.html"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    (folder / "pyodide").symlink_to(ROOT / "bench/node_modules/pyodide")
    (folder / "pyodide.html").write_text(PYODIDE)


def compare(browser: Browser, folder: Path, address: str) -> None:
    version = json.loads((folder / "pyodide/package.json").read_text())["version"]
    print(f"- Chromium {browser.version}, Pyodide {version}; the best of {REPEATS}\n")
    print("| Work | Lectern | Pyodide | Ratio | Target |\n|---|--:|--:|--:|---|")
    size = (folder / "lesson.html").stat().st_size
    row("Lesson 2's page", f"{size / 1e6:.2f} MB", "", "", f"{LARGEST_PAGE / 1e6:g} MB", size <= LARGEST_PAGE)
    starts = [(first_result(browser, address), pyodide_start(browser, address)) for _ in range(REPEATS)]
    race(
        "From opening to the first edited result",
        min(pair[0] for pair in starts),
        min(pair[1] for pair in starts),
        SOONER,
    )
    redraw = min(redraws(browser, address))
    row(
        "Lesson 2 after an edit at its top",
        duration(redraw),
        "",
        "",
        duration(LONGEST_REDRAW),
        redraw <= LONGEST_REDRAW,
    )
    with browser.new_page() as ours, browser.new_page() as theirs:
        ours.goto(f"{address}/blank.html")
        start_pyodide(theirs, address)
        for turn, loop in enumerate(loop for loop in NUMERIC + OTHERS if not needs_numpy(loop)):
            race(f"Loop: {loop.name}", *time_loop(ours, theirs, loop, turn), FASTER)


def main() -> int:
    with tempfile.TemporaryDirectory() as name, chromium() as browser, served(Path(name)) as address:
        fill(Path(name))
        compare(browser, Path(name), address)
    return 0


if __name__ == "__main__":
    sys.exit(main())
