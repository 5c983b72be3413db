"""The engine that `make web` builds, run by Node: the command's values, and its own limits."""

import json
import os
import re
import subprocess

import numpy as np
import pytest
from conftest import BINARY, ROOT, Lectern

WEB = os.environ.get("LECTERN_WEB", str(BINARY.parent.parent / "share/lectern/web"))
LESSONS = sorted((ROOT / "scripts").rglob("*.rhai"))
NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")


class InBrowser(Lectern):
    def run(self, code):
        (self.folder / "script.rhai").write_text(code, encoding="utf-8")
        command, environment = [ROOT / "tools/lectern-web", "run", "script.rhai"], {**os.environ, "LECTERN_WEB": WEB}
        return subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, encoding="utf-8", timeout=120, check=False
        )


@pytest.fixture
def web(tmp_path):
    return InBrowser(tmp_path)


def words_and_numbers(printed):
    text = re.sub(r"[\d.]+ ms", "", printed)
    return re.findall(r"[^\W\d]+", NUMBER.sub("", text)), [float(number) for number in NUMBER.findall(text)]


def exported(lectern):
    """The command's results for script.rhai. They come from a notebook, where a chart too is told in words."""
    assert lectern.command("export", "script.rhai", "-o", "script.ipynb").returncode == 0
    cells = json.loads((lectern.folder / "script.ipynb").read_text())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", []) if output.get("name") != "stderr"]
    return "\n".join("".join(output.get("text") or output.get("data", {}).get("text/plain", "")) for output in outputs)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_a_lesson_prints_what_the_command_does(lectern, web, lesson):
    run = web.run("seed(0);\n" + lesson.read_text())
    assert run.returncode == 0, run.stderr
    (words, numbers), (right_words, right_numbers) = map(words_and_numbers, [run.stdout, exported(lectern)])
    assert right_numbers and words == right_words
    np.testing.assert_allclose(numbers, right_numbers, rtol=1e-6, atol=1e-8)


def test_files_are_read_and_imported_and_what_is_written_stays_in_memory(web):
    (web.folder / "data.csv").write_text("x\n1\n2\n")
    (web.folder / "helper.rhai").write_text("fn double(x) { 2 * x }")
    setup = (
        'import "helper" as helper; read_csv("data.csv").to_csv("copy.csv"); plot([1, 2]); savefig("a.png"); show();'
    )
    assert web.value('helper::double(sum(read_csv("./copy.csv")["x"]))', setup) == 6
    assert sorted(path.name for path in web.folder.iterdir()) == ["data.csv", "helper.rhai", "script.rhai"]
    assert "add it to the page, which has a.png, copy.csv, data.csv" in web.error(setup + 'read_csv("other.csv")')


def test_numbers_without_a_seed_differ_from_run_to_run(web):
    assert web.value("rand()") != web.value("rand()")


def test_the_clock_runs(web):
    assert web.value("start.elapsed", "let start = timestamp(); sleep(0.05);") >= 0.05


RECURSIONS = {
    "plain": "fn f(n) { if n == 0 { 0 } else { 1 + f(n - 1) } }",
    "map": "fn f(n) { if n == 0 { 0 } else { [n].map(|k| 1 + f(k - 1))[0] } }",
    "blocks": "fn f(n) { for i in [1] { try { switch n { 0 => return 0, _ => { while true { return 1 + f(n - 1); } } } } catch { } } }",
    "eval": 'fn f(n) { if n == 0 { 0 } else { 1 + eval("f(n - 1)") } }',
    "sorting": "fn f(n) { let r = 0; if n > 0 { let a = [1, 2]; a.sort(|a, b| { r = 1 + f(n - 1); 0 }); } r }",
}


@pytest.mark.parametrize("function", RECURSIONS.values(), ids=RECURSIONS)
def test_recursion_works_and_is_stopped_before_the_browsers_stack_ends(web, function):
    assert web.value("f(20)", function) == 20
    assert "the recursion is too deep" in web.error(function + "f(1000000)")


def test_recursion_on_numbers_goes_deep(web):
    assert web.value("f(5000)", RECURSIONS["plain"]) == 5000


@pytest.mark.parametrize("use", ["print(a)", "to_json(a)", "a == a.clone()", "a.clone()"])
def test_deeply_nested_lists_are_refused(web, use):
    assert "nested more than" in web.error(f"let a = []; for i in range(50000) {{ a = [a]; }} {use}")


@pytest.mark.parametrize(
    "code",
    [
        "zeros(20000, 20000)",
        "let kept = []; loop { kept.push(zeros(1000, 1000)); }",
        'let s = "ab"; loop { s += s; }',
        "let a = [1]; loop { a += a; }",
    ],
)
def test_too_much_memory_is_refused(web, code):
    assert "of the 1.00 GiB that the browser allows" in web.error(code)


# Each would be a small number if it were cut to the 32 bits of a browser's sizes.
@pytest.mark.parametrize(
    "code",
    [
        "zeros(N)",
        "zeros(65536, 65536)",
        "eye(N)",
        "arange(N)",
        "arange(N * 1.0)",
        "linspace(0, 1, N)",
        "rand(N)",
        "arange(3)[N]",
        "arange(3)[-N]",
        "arange(3)[[N]]",
        "let a = arange(3); a[N] = 1;",
        "eye(3)[N, 0]",
        "eye(3)[0, N]",
        "[1, 2, 3][N]",
        '"abc"[N]',
        "let a = arange(3); for i in range(200) { a[if i < 199 { 0 } else { N }]; }",
        "let a = [1, 2]; let s = 0; for i in range(200) { s += a[if i < 199 { 0 } else { N }]; }",
        "arange(4).reshape(N + 1, 2)",
        "sum(eye(2), axis = N)",
        "tile([1], N)",
        "repeat([1], N)",
        '"a" * N',
        "range(N).map(|i| zeros(100000))",
    ],
)
def test_a_size_or_index_beyond_32_bits_is_refused(web, code):
    web.error(f"let N = 2 ** 32 + 1; {code}")


def test_counts_beyond_32_bits_keep_their_values(lectern, web):
    setup = "let N = 2 ** 32 + 1; seed(0); let turns = 0; for i in range(N) { turns += 1; if turns == 100 { break; } }"
    values = """[turns, len(range(N)), arange(5)[:N], arange(5)[N:], arange(5)[::N], arange(5)[-N:], [1, 2, 3][:N],
        range(N, N + 2).map(|i| i), randint(N * 8), randint(0, N * 8, 3)]"""
    assert web.value(values, setup) == lectern.value(values, setup)
