"""The REPL in a real pseudo-terminal, read through a terminal emulator."""

import os
import time

import pexpect
import pyte
import pytest
from conftest import BINARY

UP = "\x1b[A"


class Terminal:
    def __init__(self, folder, *arguments, **env):
        inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
        env = {**inherited, "TERM": "xterm-256color", "XDG_STATE_HOME": str(folder / "state"), **env}
        self.screen = pyte.Screen(100, 200)
        self.stream = pyte.Stream(self.screen)
        # The system's echo of a long paste can stop in the middle of a character.
        self.child = pexpect.spawn(
            str(BINARY),
            [*arguments],
            cwd=folder,
            env=env,
            dimensions=(200, 100),
            encoding="utf-8",
            codec_errors="replace",
        )
        self.child.delaybeforesend = None

    def lines(self):
        return [line.rstrip() for line in self.screen.display[: self.screen.cursor.y + 1]]

    def wait(self, is_ready):
        deadline = time.monotonic() + 30
        while not is_ready(self.lines()):
            assert time.monotonic() < deadline, "\n".join(self.lines())
            try:
                self.stream.feed(self.child.read_nonblocking(65536, timeout=0.1))
            except pexpect.TIMEOUT:
                pass

    def wait_for_prompt(self, below=-1):
        self.wait(lambda lines: len(lines) > below + 1 and lines[-1] == ">>")

    def enter(self, keys):
        """Types the keys and Enter, and gives the lines from that prompt to the next."""
        row = self.screen.cursor.y
        self.child.send(keys + "\r")
        self.wait_for_prompt(below=row)
        return self.lines()[row:-1]

    def colours(self):
        return {cell.fg for row in self.screen.buffer.values() for cell in row.values()} - {"default"}

    def status(self):
        self.child.expect(pexpect.EOF)
        return self.child.wait()


@pytest.fixture
def start(tmp_path):
    terminals = []

    def start(*arguments, **env):
        terminals.append(Terminal(tmp_path, *arguments, **env))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.child.close(force=True)


@pytest.fixture
def repl(start):
    terminal = start()
    terminal.wait_for_prompt()
    return terminal


def test_values_several_lines_and_errors(repl):
    assert repl.enter("let x = 2;") == [">> let x = 2;"]
    assert repl.enter("fn f(a) {\ra ** x\r}") == [">> fn f(a) {", "a ** x", "}"]
    error = "\n".join(repl.enter("x = 3; f(oops)"))
    assert "input 3:1:10" in error and "^^^^" in error
    assert repl.enter("f(2)")[1:] == ["8"]
    assert "never closed" in "\n".join(repl.enter("(1\r\r"))
    repl.child.sendeof()
    assert repl.status() == 0


def test_ctrl_c_stops_the_cell_and_keeps_every_variable(repl):
    repl.enter("let n = 0;")
    repl.child.send('print("go" + "ing"); loop { n = 7; }\r')
    repl.wait(lambda lines: "going" in lines)
    repl.child.sendintr()
    repl.wait(lambda lines: "error: interrupted" in "\n".join(lines) and lines[-1] == ">>")
    repl.child.send("half typed")
    repl.wait(lambda lines: lines[-1] == ">> half typed")
    repl.child.sendintr()
    repl.wait_for_prompt()
    assert repl.enter("n")[1:] == ["7"]


def test_tab_completes_names_options_and_variables(repl):
    repl.enter("let temperature = 3;")
    assert repl.enter("linsp\t(0, tempe\t, 3, endp\tfalse)") == [
        ">> linspace(0, temperature, 3, endpoint = false)",
        "[0. 1. 2.]",
    ]
    assert repl.enter(":va\t")[1:] == ["temperature  3"]


def test_tab_completes_columns_and_paths_inside_a_string(repl, tmp_path):
    (tmp_path / "bike hire.csv").write_text("wind speed,rain\n3,4\n")
    assert repl.enter('let t = read_csv("bik\t");') == ['>> let t = read_csv("bike hire.csv");']
    assert repl.enter('t["wi\t"][0]') == ['>> t["wind speed"][0]', "3.0"]


def test_tab_completes_an_objects_fields_and_its_functions_as_a_model(repl):
    repl.enter("let m = object(#{alpha: 2, fit: |X, y| this, predict: |X| X});")
    assert repl.enter("m.al\t") == [">> m.alpha", "2"]
    assert repl.enter("m.sc\t(m.pr\t([1, 2]), [1, 2])") == [">> m.score(m.predict([1, 2]), [1, 2])", "1.0"]
    assert repl.enter("m.get\t().alpha") == [">> m.get_params().alpha", "2"]


def test_history_outlasts_the_process(repl, start):
    repl.enter("40 + 2")
    assert repl.enter(UP) == [">> 40 + 2", "42"]
    later = start()
    later.wait_for_prompt()
    assert later.enter(UP) == [">> 40 + 2", "42"]


def test_colour_follows_no_color(start):
    for env, has_colour in [({}, True), ({"NO_COLOR": "1"}, False)]:
        terminal = start(**env)
        terminal.wait_for_prompt()
        terminal.enter('let x = "text";')
        assert bool(terminal.colours()) == has_colour
        terminal.enter("plot([1, 2]); show(); oops")
        assert ("brightred" in terminal.colours()) == has_colour == bool(terminal.colours())


def test_a_figure_lasts_until_it_is_shown(repl):
    repl.enter("plot([1, 2]);")
    assert any("Rising" in line for line in repl.enter('title("Ris" + "ing");'))
    assert repl.enter("1") == [">> 1", "1"]
    repl.enter("show();")
    assert not any("Rising" in line for line in repl.enter("plot([2, 1]);"))


def test_save_writes_a_script_that_does_the_same(repl, lectern):
    for line in ["let x = [1, 2]", "oops", "plot(x) // drawn", 'title("t")', 'savefig("a.svg")', "figure()", "sum(x)"]:
        repl.enter(line)
    (lectern.folder / "work.rhai").write_text("precious")
    assert "exists" in repl.enter(":save work.rhai")[1]
    assert (lectern.folder / "work.rhai").read_text() == "precious"
    repl.enter(":save! work.rhai")
    drawn = (lectern.folder / "a.svg").read_text()
    (lectern.folder / "a.svg").unlink()
    result = lectern.command("run", "--quiet", "work.rhai")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "3")
    assert (lectern.folder / "a.svg").read_text() == drawn


def saved_and_run(repl, lectern):
    said = "\n".join(repl.enter(":save work.rhai"))
    return said, (lectern.folder / "work.rhai").read_text(), lectern.command("run", "--quiet", "work.rhai")


@pytest.mark.parametrize(
    "failing",
    [
        "x = 5; let y = 2; oops",
        "for i in 0..9 { x += [1, 2, 3][i]; }",
        "bump()",
        "let z = rand() + oops",
        "[1].map(bump_by)",
        "l[l.pop()]",
    ],
)
def test_save_keeps_what_a_failed_input_changed(repl, lectern, failing):
    repl.enter("let x = 1; let l = [7, 8]; fn bump() { rand(); oops } let bump_by = |n| { x += n; oops };")
    assert "error" in repl.enter(failing)[1]
    values = repl.enter("print(`${x} ${l} ${rand()}`)")[1]
    said, _, result = saved_and_run(repl, lectern)
    assert (result.returncode, result.stdout) == (0, values + "\n")
    assert "line 8 failed" in said


def test_save_leaves_out_slips_and_keeps_a_figure_across_a_failure(repl, lectern):
    slips = ["oops", "let a = oops(1);", "let 5", 'read_csv("oops.csv")']
    for line in ["plot([1, 2]);", *slips, 'xlabel("x"); missing', 'savefig("a.svg");']:
        repl.enter(line)
    drawn = (lectern.folder / "a.svg").read_text()
    (lectern.folder / "a.svg").unlink()
    _, script, result = saved_and_run(repl, lectern)
    assert [slip for slip in slips if slip in script] == [] and result.returncode == 0
    assert (lectern.folder / "a.svg").read_text() == drawn


def test_a_saved_script_stops_at_an_interrupted_input(repl, lectern):
    repl.enter("let n = 0;")
    repl.child.send('print("go" + "ing"); loop { n += 1; }\rprint("the rest " + "of a paste")\r')
    repl.wait(lambda lines: "going" in lines)
    repl.child.sendintr()
    repl.wait(lambda lines: "error: interrupted" in "\n".join(lines) and lines[-1] == ">>")
    repl.enter("n")
    said, script, result = saved_and_run(repl, lectern)
    assert "stops at line 8" in said and "loop { n += 1; }" in script and "paste" not in script
    assert (result.returncode, result.stdout) == (1, "") and "work.rhai:8" in result.stderr


def test_save_does_not_undo_edits_to_its_own_file(repl, tmp_path):
    assert [repl.enter(":save work.rhai")[1] for _ in range(2)] == ["Saved work.rhai."] * 2
    (tmp_path / "work.rhai").write_text("edited")
    assert "exists" in repl.enter(":save work.rhai")[1]


@pytest.mark.parametrize("ending", ["\r", "\n", "\r\n"])
def test_every_line_of_a_plain_paste_runs(repl, ending):
    lines = ["let n = 0;", "fn twice(a) {", "\t2 * a", "}", "", *["n += twice(1); // " + "é" * 30] * 70, "n + 1000"]
    repl.child.send(ending.join(lines) + ending)
    repl.wait(lambda lines: "1140" in lines)


def test_commands(repl, tmp_path):
    (tmp_path / "setup.rhai").write_text("let X = eye(2); fn f(a) { a }")
    assert any(":reset" in line for line in repl.enter(":help"))
    assert repl.enter(":help pinv")[1].startswith("pinv(")
    repl.enter(":run set\t")
    assert repl.enter(":vars")[1:] == ["X  a matrix of shape [2, 2]", "f  fn f(a)"]
    assert "no command" in repl.enter(":nope")[1]
    repl.enter(":reset")
    assert "no variable" in repl.enter("X")[1]
    repl.child.send(":quit\r")
    assert repl.status() == 0


def test_interactive_keeps_the_variables_of_a_failed_script(start, tmp_path):
    (tmp_path / "script.rhai").write_text("let a = 5; oops")
    terminal = start("run", "-i", "script.rhai")
    terminal.wait_for_prompt()
    assert terminal.enter("a")[1:] == ["5"]


def test_step_waits_before_each_cell(start, tmp_path):
    (tmp_path / "script.rhai").write_text("// %%\n20 + 1\n// %%\n30 + 1\n")
    terminal = start("run", "--step", "script.rhai")
    terminal.wait(lambda lines: "Enter" in lines[-1])
    assert "21" not in terminal.lines()
    terminal.child.send("\r")
    terminal.wait(lambda lines: "│ 30 + 1" in lines and "Enter" in lines[-1])
    assert "21" in terminal.lines()
    terminal.child.send("q\r")
    assert terminal.status() == 0 and "31" not in terminal.child.before


def test_a_sweep_shows_its_progress(start, tmp_path):
    (tmp_path / "script.rhai").write_text("let pause = 0; sleep(pause);")
    terminal = start("sweep", "script.rhai", "--set", "pause=0.2,100", "--report", "pause")
    terminal.wait(lambda lines: any("1/2" in line for line in lines))
    terminal.child.sendintr()
    assert terminal.status() == 130
