"""What `export --live` and `site` put in a page, what they refuse, and `slider` outside a page."""

import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from live import cells, export, reading


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    "code",
    ['read_csv("private/marks.csv");', 'read_csv("course/link.csv");', 'import "../private/key" as key;'],
)
def test_a_file_from_outside_the_folder_must_be_named(lectern, code):
    write(lectern.folder, {"course/a.rhai": code, "private/marks.csv": "x\n1\n", "private/key.rhai": ""})
    (lectern.folder / "course/link.csv").symlink_to("../private/marks.csv")
    command = ["export", "course/a.rhai", "--live", "-o", "a.html"]
    refused = lectern.command(*command)
    assert refused.returncode == 1 and "outside its folder" in refused.stderr
    assert not (lectern.folder / "a.html").exists()
    allowed = lectern.command(*command, "--include", refused.stderr.split("--include ")[1].strip())
    assert allowed.returncode == 0 and "the page holds" in allowed.stdout


def test_the_export_lists_what_travels_and_nothing_else_does(lectern):
    code = 'read_csv(sample_path("bike_hire.csv"));\nread_csv("a.csv").to_csv("b.csv");\nread_csv("b.csv");'
    write(lectern.folder, {"a.rhai": code, "a.csv": "x\n1\n", "unread.csv": "y\n2\n"})
    result = lectern.command("export", lectern.folder / "a.rhai", "--live", "-o", "a.html")
    assert result.stdout == "the page holds a.csv (4 bytes)\n"
    assert str(lectern.folder) not in (lectern.folder / "a.html").read_text()
    assert not (lectern.folder / "b.csv").exists()


def test_refusals(lectern):
    page = export(lectern, "1")
    write(lectern.folder, {"bad.rhai": "nothing", "newer.html": page.read_text().replace('"format":1', '"format":2')})
    for arguments, env, message in [
        (["lesson.rhai", "--live", "-o", "x.html"], {"LECTERN_WEB": "nowhere"}, "make web"),
        (["lesson.rhai", "--live", "-o", "x.ipynb"], {}, "end the name in .html"),
        (["bad.rhai", "--live", "-o", "x.html"], {}, "nothing"),
        (["newer.html", "-o", "x.rhai"], {}, "format 2"),
    ]:
        result = lectern.command("export", *arguments, env=env)
        assert result.returncode != 0 and message in result.stderr
    assert list(lectern.folder.glob("x.*")) == []


def test_a_site_works_under_a_prefix_with_one_engine(lectern, browser):
    first = cells("# First <lesson>", 'import "tools" as tools;\nprint(tools::ten());')
    files = {"1 a#b.rhai": first, "tools.rhai": "fn ten() { 10 }", "more/x.csv": "x\n7\n"}
    write(lectern.folder / "course", {**files, "more/b.rhai": cells("# Second", 'print(len(read_csv("x.csv")));')})
    result = lectern.command("site", "course", "-o", "www/~me/stats")
    assert result.returncode == 0, result.stderr
    assert max(page.stat().st_size for page in lectern.folder.glob("www/**/*.html")) < 20_000

    handler = functools.partial(SimpleHTTPRequestHandler, directory=lectern.folder / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, reading(browser) as reader:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        reader.page.goto(f"http://127.0.0.1:{server.server_port}/~me/stats/")
        titles = ["First <lesson>", "Second", "Playground"]
        assert reader.page.get_by_role("link").all_inner_texts() == titles
        for title, printed in zip(titles, ["10", "1", ""], strict=True):
            reader.page.get_by_role("link", name=title).click()
            reader.press("Run all")
            assert (reader.wait(), reader.results) == ("Ready", [printed])
            assert reader.run(0, "print(6 * 7);") == "42"
            copy = reader.download("Live page", lectern.folder / "copy.html")
            reader.page.get_by_role("link", name="All lessons").click()
        server.shutdown()
        assert reader.visit(copy).run(0, "print(6 * 8);") == "48"


def test_a_site_refuses_two_lessons_for_one_page(lectern):
    write(lectern.folder, {"one/index.rhai": "1", "two/a.rhai": "1", "two/b.rhai": "2", "three/a.csv": ""})
    lectern.command("export", "two/b.rhai", "-o", "two/a.ipynb")
    for folder, message in [("one", "another name"), ("two", "differ"), ("three", "holds no")]:
        assert message in lectern.command("site", folder, "-o", "out").stderr
    assert not (lectern.folder / "out").exists()


def test_outside_a_page_a_slider_is_its_first_argument(lectern):
    code = "let n = slider(3, 1, 10);\nlet list = range(n);\nprint(n);"
    assert [lectern.run(code, *options).stdout for options in ([], ["--set", "n=50"])] == ["3\n", "50\n"]
    assert "not a value like 3" in lectern.run(code, "--set", "n=many").stderr
    swept = lectern.command("sweep", "script.rhai", "--set", "n=linspace(2, 4, 2)", "--report", "n", "--csv", "n.csv")
    assert swept.returncode == 0 and "4" in (lectern.folder / "n.csv").read_text().splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("0, 1, 5", "is not on a slider"),
        ("1, 5, 0", "cannot run from"),
        ("1, 0, inf", "cannot run from"),
        ("1, 0, 5, log = true", "above 0"),
        ("1, 1, 5, 1, true", "no even step"),
        ("1, 0, 5, 0", "cannot step"),
    ],
)
def test_a_slider_that_cannot_be(lectern, arguments, message):
    assert message in lectern.error(f"slider({arguments})")
