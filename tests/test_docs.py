"""The manual's examples run, its links lead somewhere, and the lessons print what they say."""

import os
import re
import subprocess

import numpy as np
import pytest
from conftest import BINARY, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LESSONS = sorted((ROOT / "scripts").rglob("*.rhai"))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "rhai")], ids=lambda page: page.name)
def test_rhai_examples(lectern, page):
    results = [(code, lectern.run(code)) for code in blocks(page, "rhai")]
    assert [(code, result.stderr) for code, result in results if result.returncode != 0] == []
    for code in blocks(page, "rhai,error"):
        lectern.error(code)


def test_shell_examples_of_what_ifs(lectern):
    (lectern.folder / "scripts").symlink_to(ROOT / "scripts")
    commands = [block for page in PAGES for block in blocks(page, "sh") if "scripts/what_if" in block]
    for script in (ROOT / "scripts/what_if").iterdir():
        commands += [f"cd scripts/what_if; {line}" for line in re.findall("lectern sweep .*", script.read_text())]
    assert len(commands) >= 6
    env = {**os.environ, "PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    for command in commands:
        result = subprocess.run(["sh", "-ec", command], cwd=lectern.folder, env=env, capture_output=True, check=False)
        assert result.returncode == 0, (command, result.stderr)


def test_the_reference_is_current(lectern):
    assert (ROOT / "docs/reference.md").read_text() == lectern.command("reference").stdout, "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = [target for target in re.findall(r"\]\(([^)#]+)", prose) if "://" not in target]
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_a_lesson_runs_and_its_mathematics_is_readable(lectern, lesson):
    result = lectern.command("run", lesson)
    assert result.returncode == 0, result.stderr
    prose = [line for line in result.stdout.splitlines() if not line.startswith("│")]
    assert [line for line in prose if "\\" in line or "$" in line] == []
    names = re.findall(r"^(?:let|const) (\w+)", lesson.read_text(), re.MULTILINE)
    assert len(names) == len(set(names)), "--set needs each name to be declared once"


def test_the_first_lesson_prints_its_sources_numbers(lectern):
    result = lectern.command("run", "--quiet", LESSONS[0], "--figures", "out")
    for printed in [
        np.array([[0], [2.02]]),
        np.array([[9.0, 16, 1, 0], [16, 36, 0, 4], [1, 0, 9, 16], [0, 4, 16, 36]]),
        "its rank is 3",
        np.array([[-0.18130556], [0.17072222], [-0.17980556], [0.17372222]]),
        np.array([[0.92], [3.94], [0.98], [4.06]]),
    ]:
        assert str(printed) in result.stdout
    assert result.stderr == "" and len(list(lectern.folder.glob("out/*.png"))) == 4


def test_the_second_lesson_agrees_with_numpy(lectern):
    result = lectern.command("run", "--quiet", LESSONS[1], "--figures", "out")
    random = np.random.RandomState(1)
    x = random.rand(100, 1)
    y = 0.7 * x - 0.5 + 0.1 * random.randn(100, 1)
    w_hat = np.linalg.lstsq(np.hstack([x, np.ones((100, 1))]), y)[0]
    assert str(w_hat) in result.stdout and str(np.hstack([w_hat] * 3)) in result.stdout
    assert result.stderr == "" and len(list(lectern.folder.glob("out/*.png"))) >= 6
