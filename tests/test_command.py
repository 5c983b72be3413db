"""`lectern run`, `-e` and the small commands, as a shell sees them."""

import json
import signal
import subprocess

import pytest
from conftest import BINARY, ROOT

LESSON = r"""// %% [markdown]
// # Title
// With $K = (X^T X + 1)^2$, **weights** are $\alpha_i = \frac{a + b}{2}$.
//
// - one
// - two

// %%
let x = [1, 2];
print("printed");
plot(x, x);
x.len() + 40

// %%
"hidden";
"""


def test_a_lesson_shows_prose_code_results_and_charts_in_order(lectern):
    (lectern.folder / "lesson.rhai").write_text(LESSON)
    result = lectern.command("run", "lesson.rhai")
    parts = [
        "Title\n═════",
        "K = (Xᵀ X + 1)²",
        "αᵢ = (a + b)/2",
        "• one\n• two",
        "│ let x",
        "\nprinted\n42\n",
        "┤",
        '│ "hid',
    ]
    positions = [result.stdout.index(part) for part in parts]
    assert positions == sorted(positions)
    assert (result.returncode, result.stderr) == (0, "")
    assert "\x1b" not in result.stdout and "%%" not in result.stdout


def test_quiet_shows_results_only(lectern):
    shown = lectern.run(LESSON).stdout
    assert shown.startswith("printed\n42\n") and "┤" in shown
    assert "Title" not in shown and "hidden" not in shown


@pytest.mark.parametrize("saved", [LESSON.replace("\n", "\r\n"), "\ufeff" + LESSON, LESSON.rstrip()])
def test_a_script_reads_the_same_however_it_is_saved(lectern, saved):
    def shown(text):
        (lectern.folder / "lesson.rhai").write_bytes(text.encode())
        return lectern.command("run", "lesson.rhai").stdout

    assert shown(saved) == shown(LESSON)


def test_a_lesson_with_cr_line_ends_has_no_slashes_in_its_prose(lectern):
    (lectern.folder / "lesson.rhai").write_bytes(b"// %% [markdown]\r// One\r// two\r")
    assert lectern.command("run", "lesson.rhai").stdout == "One two\n"


def test_code_in_a_cell_of_prose_is_pointed_out(lectern):
    result = lectern.run("// %% [markdown]\n// Words.\nprint(1);")
    assert result.stdout == "" and "script.rhai:3:1" in result.stderr and "`// %%`" in result.stderr
    assert "script.rhai:3:1" in lectern.command("export", "script.rhai", "-o", "script.html").stderr


def test_figures_are_written(lectern):
    assert lectern.run("plot([1, 2]); show(); bar([1], [2]);", "--figures", "out/figures").returncode == 0
    folder = lectern.folder / "out/figures"
    names = [f"figure-0{number}.{kind}" for number in (1, 2) for kind in ("html", "json", "png")]
    assert sorted(path.name for path in folder.iterdir()) == names
    assert json.loads((folder / "figure-02.json").read_text())["data"][0]["type"] == "bar"


def test_a_figure_that_cannot_be_written_fails_the_run(lectern):
    (lectern.folder / "out/figure-01.html").mkdir(parents=True)
    result = lectern.run("plot([1, 2]);", "--figures", "out")
    assert result.returncode == 1 and "figure-01.html" in result.stderr


def test_an_error_names_the_line_of_the_file_and_stops_the_run(lectern):
    result = lectern.run("print(1);\n// %%\nprint(2);\nlet b = -1**2 + missing;\n// %%\nprint(3);")
    assert (result.returncode, result.stdout) == (1, "1\n2\n")
    assert "script.rhai:4:17" in result.stderr and "let b = -1**2 + missing;" in result.stderr


def test_code_comes_from_an_argument_or_a_pipe(lectern):
    assert lectern.command("-e", "-2**2").stdout == "-4\n"
    assert lectern.command(stdin="let x = [\n1];\nx\n").stdout == "[1]\n"
    assert lectern.command(stdin="x").returncode == 1


def test_wrong_usage_is_status_2(lectern):
    (lectern.folder / "latin.rhai").write_bytes('print("é")'.encode("latin-1"))
    for arguments, words in [
        (["run", "absent.rhai"], "absent.rhai"),
        (["run", "latin.rhai"], "UTF-8"),
        (["ru"], "run"),
    ]:
        result = lectern.command(*arguments)
        assert result.returncode == 2 and words in result.stderr


def start(code):
    return subprocess.Popen([BINARY, "-e", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_ctrl_c_is_status_130_and_output_is_not_held_back():
    with start('print("started"); loop { }') as process:
        assert process.stdout.readline() == "started\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert "interrupted" in process.stderr.read()


def test_a_closed_pipe_ends_quietly():
    with start("loop { print(1); }") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (0, "")


def test_lessons_are_written_but_never_over_a_students_work(lectern):
    assert lectern.command("lessons", "course", "--solutions").returncode == 0
    scripts = [path.relative_to(ROOT / "scripts") for path in (ROOT / "scripts").rglob("*.rhai")]
    listed = lectern.command("lessons").stdout
    for name in scripts:
        assert (lectern.folder / "course" / name).read_bytes() == (ROOT / "scripts" / name).read_bytes()
        cells = json.loads((lectern.folder / "course" / name).with_suffix(".ipynb").read_text())["cells"]
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert any("image/png" in output.get("data", {}) for output in outputs)
        assert all(output["output_type"] != "error" for output in outputs)
        assert str(name) in listed
    edited, deleted = (lectern.folder / "course" / name for name in scripts[:2])
    edited.write_text("mine")
    deleted.unlink()
    assert lectern.command("lessons", "course").stdout.count("wrote") == 1
    assert edited.read_text() == "mine" and deleted.exists()


def test_doctor(lectern):
    result = lectern.command("doctor", env={"LECTERN_THREADS": "1"})
    findings = dict(map(str.strip, line.split("  ", 1)) for line in result.stdout.splitlines())
    assert (result.returncode, findings["Threads"], findings["Self-test"]) == (0, "1", "passed")
    assert findings["BLAS"].startswith(("OpenBLAS", "faer"))


def test_bash_completes_an_option(lectern):
    script = lectern.command("completions", "bash").stdout
    ask = "COMP_WORDS=(lectern run --fig); COMP_CWORD=2; _lectern lectern --fig run; echo $COMPREPLY"
    assert subprocess.check_output(["bash", "-c", script + ask], text=True) == "--figures\n"
