"""The lessons in a student's hands: cells run again, out of order, and with the changes that the prose suggests."""

import re

import pytest
from conftest import ROOT
from kernels import private_jupyter, running_kernel

SCRIPTS = sorted((ROOT / "scripts").rglob("*.rhai"))
SUGGESTION = re.compile(r"\bSet (`\w+ = [^`]+`(?: and `\w+ = [^`]+`)*)")
each_lesson = pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)


@pytest.fixture(scope="module", autouse=True)
def jupyter(tmp_path_factory):
    with private_jupyter(tmp_path_factory.mktemp("jupyter")):
        yield


def parts(script):
    """The code cells, and the prose."""
    cells = re.findall(r"^// %%(.*)\n((?:(?!// %%).*\n)*)", script.read_text(), re.MULTILINE)
    prose = "".join(body for header, body in cells if "[markdown]" in header)
    return [body for header, body in cells if "[markdown]" not in header and "raises-exception" not in header], prose


def shown(kernel, code):
    """A cell's text, without its timings and progress, and the data of its charts."""
    reply, outputs = kernel.run(code)
    assert reply["status"] == "ok", (code, reply)
    printed = "".join(content["text"] for kind, content in outputs if kind == "stream")
    bundles = [content["data"] for _, content in outputs if "data" in content]
    values = [bundle.get("application/vnd.plotly.v1+json") or bundle["text/plain"] for bundle in bundles]
    return re.sub(r"[\d.]+ ms|\r[^\r\n]*: \d+ of \d+\n?", "", printed), values


@each_lesson
def test_a_lesson_gives_the_same_results_from_any_cell(script):
    cells, _ = parts(script)
    with running_kernel() as kernel:
        first = [shown(kernel, code) for code in cells]
        assert any(values for _, values in first)
        forwards = range(len(cells))
        each_alone = [index for index in reversed(forwards) for _ in range(2)]
        from_each = [index for start in forwards for index in forwards[start:]]
        for index in from_each + each_alone:
            assert shown(kernel, cells[index]) == first[index], cells[index]


@pytest.mark.parametrize(
    ("script", "suggestion"),
    [(script, suggestion) for script in SCRIPTS for suggestion in SUGGESTION.findall(parts(script)[1])],
    ids=lambda value: getattr(value, "stem", value),
)
def test_a_suggested_change_gives_what_a_fresh_run_would(script, suggestion):
    cells, _ = parts(script)
    edited = cells
    for name, value in re.findall(r"`(\w+) = ([^`]+)`", suggestion):
        edited = [re.sub(rf"(?m)^let {name} = .*;", f"let {name} = {value};", code) for code in edited]
    [start] = [index for index, code in enumerate(cells) if code != edited[index]]
    with running_kernel() as fresh, running_kernel() as used:
        before = [shown(used, code) for code in cells]
        after = [shown(used, code) for code in edited[start:]]
        assert after == [shown(fresh, code) for code in edited][start:]
        assert after != before[start:]
        assert [shown(used, code) for code in cells[start:]] == before[start:]


@each_lesson
def test_prose_holds_in_a_notebook_and_in_the_dark(script):
    _, prose = parts(script)
    without_commands = re.sub(r"(?m)^//     lectern .*", "", prose)
    assert not re.findall(r"--set|--seed|\b(?:black|white)\b", without_commands)
