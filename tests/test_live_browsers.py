"""A live page in Firefox and in WebKit, opened as a file with no network."""

import shutil

import pytest
from live import IS_IDLE, cells, export
from webdrivers import firefox, until, webkit

SHIFT, CONTROL, ENTER = "\ue008", "\ue009", "\ue007"
NO_WEBKIT = pytest.mark.skipif(not shutil.which("WebKitWebDriver"), reason="only Debian's setup installs WebKitGTK")
LESSON = cells(
    "# A line $y = wx$",
    "let w = 2;",
    'plot([0, w]);\nprint(`${lstsq([[1, 0], [0, 1], [1, 1]], [w, 1, w + 1])[0]:.9f} ${len(read_csv("a.csv"))}`);',
)


@pytest.mark.parametrize("start", [firefox, pytest.param(webkit, marks=NO_WEBKIT)])
def test_edit_run_stop_and_reload(lectern, tmp_path_factory, start):
    (lectern.folder / "a.csv").write_text("x\n1\n2\n")
    page = export(lectern, LESSON)
    with start(tmp_path_factory.mktemp("home")) as command:

        def value(expression):
            return command("ExecuteScript", script=f"return {expression}", args=[])

        def press(*chords):
            steps = [
                {"type": kind, "value": key}
                for chord in chords
                for kind, keys in [("keyDown", chord), ("keyUp", chord[::-1])]
                for key in keys
            ]
            command("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": steps}])

        def enter(code):
            value("document.querySelector('.cm-content').focus()")
            press(CONTROL + "a")
            value(f"document.execCommand('insertText', false, {code!r})")
            until(lambda: value("document.querySelector('.cell.edited .cm-content')?.textContent") == code)
            press(SHIFT + ENTER)

        def printed():
            until(lambda: value(f"({IS_IDLE})()"))
            return value("[...document.querySelectorAll('.results > pre')].map((pre) => pre.textContent).join('')")

        command("Navigate", url=page.as_uri())
        assert printed() == "2.000000000 2\n"
        enter('print("begun"); loop {}')
        until(lambda: "begun" in value("document.querySelector('.results').textContent"))
        press(CONTROL + ".")
        assert "Stopped" in printed()
        enter("fn f(n) { f(n + 1) } f(0)")
        assert "error" in printed()
        enter("let w = 5;")
        assert printed() == "5.000000000 2\n"
        until(lambda: value("document.querySelectorAll('.scatterlayer .js-line, .math svg').length") >= 2)
        command("Navigate", url=page.as_uri() + "?again")
        assert printed() == "5.000000000 2\n"
        corrected = LESSON.replace(".9f", ".1f")
        command("Navigate", url=export(lectern, corrected).as_uri())
        assert printed() == "5.0 2\n"
        # Firefox gives each file a storage of its own.
        command("Navigate", url=export(lectern, corrected, to="lesson (1).html").as_uri())
        assert printed() == ("2.0 2\n" if start is firefox else "5.0 2\n")
