"""Exported pages in a reader's hands: on a phone, in the dark and on paper."""

import base64

import pytest
from browser import FITS, offline_page, overlaps
from playwright.sync_api import expect
from prose import EXPECTED, FORMULAS, MATHEMATICS

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
LONG_SUM = " + ".join(f"x_{{{i}}}" for i in range(40))
PROSE = f"""# Title
See <https://example.org/{"a" * 300}>, `{"b" * 200}` and ${LONG_SUM}$.
$${LONG_SUM}$$
## The $x^2$ part
[Onwards](#Last-words)
### Detail
#### Too deep
## The $x^2$ part

|{" heading |" * 7}
|{"---|" * 7}
|{" 1234.5678 |" * 7}
"""
CODE = f"""// %%
let numbers = [{", ".join(["12345"] * 60)}]; // A comment
print("{"c" * 300}");
read_csv(sample_path("bike_hire.csv")).head()
"""
CHARTS = "// %%\nplot([1, 3, 2]);\n" * 5


def commented(prose):
    return "// %% [markdown]\n" + "".join(f"// {line}\n" for line in prose.splitlines())


LESSON = commented(PROSE) + CODE + CHARTS + commented("## Last words\nThe end.")


@pytest.fixture
def show(lectern, browser):
    """Exports a script, and gives its page once that is typeset and drawn."""
    with offline_page(browser) as page:

        def show(script, width=900):
            (lectern.folder / "a.rhai").write_bytes(script.encode())
            result = lectern.command("export", "a.rhai", "-o", "a.html")
            assert result.returncode == 0, result.stderr
            page.set_viewport_size({"width": width, "height": 800})
            page.goto((lectern.folder / "a.html").as_uri())
            page.evaluate("async () => { await window.MathJax?.startup.promise; }")
            page.wait_for_function(FITS)
            return page

        yield show
        assert (page.blocked, page.errors) == ([], [])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_mathematics_is_typeset(show, line_end):
    page = show(commented(MATHEMATICS).replace("\n", line_end))
    assert page.locator("main").evaluate(FORMULAS) == EXPECTED
    assert page.locator("td").count() == 2
    assert page.locator("code").all_inner_texts() == ["$code$"]
    assert "//" not in page.inner_text("main")


def test_a_formula_runs_no_script(show):
    page = show(
        commented(r'$\href{javascript:alert(1)}{a} \mmlToken{mi}[href="javascript:alert(1)"]{b}$ $\href{#c}{c}$')
    )
    assert page.locator("mjx-container a").evaluate_all("links => links.map((a) => a.getAttribute('href'))") == ["#c"]


def test_pictures_are_embedded_however_their_names_are_written(show, lectern):
    for name in ["my plot.png", "100%20.png", "$a$.png"]:
        (lectern.folder / name).write_bytes(base64.b64decode(PIXEL))
    page = show(commented("![](my%20plot.png) ![](<my plot.png>) ![](100%20.png) ![]($a$.png)"))
    sources = page.locator("img").evaluate_all("images => images.map((image) => image.src)")
    assert sources == [f"data:image/png;base64,{PIXEL}"] * 4


def test_the_contents_lead_to_each_section(show):
    page = show(LESSON)
    links = page.get_by_role("navigation", name="Contents").get_by_role("link").all()
    headings = page.locator("h2, h3").all()
    assert len(links) == 4
    for link, heading in zip(links, headings, strict=True):
        assert link.inner_text() == heading.inner_text()
        link.click()
        assert heading.evaluate("heading => heading.matches(':target')")
    page.get_by_role("link", name="Onwards").click()
    expect(page.get_by_text("The end.")).to_be_in_viewport()
    assert show(commented("# Title\n## One")).locator("nav").count() == 0


LINES_IN_CELLS = """cells => cells.map((cell) => {
    const range = new Range();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
})"""


def test_nothing_widens_a_phones_page_or_breaks_a_number(show):
    page = show(LESSON, width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert set(page.locator("td").evaluate_all(LINES_IN_CELLS)) == {1}


@pytest.mark.parametrize("shape", ["", ".reshape(1, -1)", ".reshape(5, -1)"])
def test_a_long_array_is_folded_and_whole(show, shape):
    page = show(f"arange(995){shape}")
    assert max(page.locator("table").evaluate_all("tables => tables.map((table) => table.offsetWidth)")) < 900
    cells = page.locator("td").evaluate_all("""cells => cells.map((cell) => [
        cell.parentElement.cells[0], cell.closest("table").rows[0].cells[cell.cellIndex], cell,
    ].map((part) => Number(part.textContent)))""")
    assert sorted(value for *_, value in cells) == list(range(995))
    assert all(value == row * (199 if "5" in shape else 1) + column for row, column, value in cells)


# The least contrast, as WCAG reckons it, between any text and what is behind it; and the lightness of the page.
CONTRAST = """() => {
    const luminance = (color) => color.match(/[\\d.]+/g).slice(0, 3).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
    const ground = (box) => {
        const color = getComputedStyle(box).backgroundColor;
        return color.startsWith("rgba") ? ground(box.parentElement) : luminance(color);
    };
    const ratios = [...document.querySelectorAll("main :is(p, a, pre, pre span, td, g.xtick text)")].map((box) => {
        const ratio = luminance(getComputedStyle(box)[box.tagName === "text" ? "fill" : "color"]) / ground(box);
        return Math.max(ratio, 1 / ratio);
    });
    return [Math.min(...ratios), ground(document.body)];
}"""


def test_a_page_follows_the_readers_setting_and_prints_light(show):
    page = show(LESSON)
    for media, scheme, is_dark in [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)]:
        page.emulate_media(media=media, color_scheme=scheme)
        page.wait_for_function(f"({CONTRAST})()[0] > 4.5", timeout=10_000)
        assert (page.evaluate(CONTRAST)[1] < 0.2) == is_dark


def test_printing_cuts_no_line_and_splits_no_chart(show):
    page = show(LESSON, width=700)
    page.emulate_media(media="print")
    page.wait_for_function(FITS)
    too_wide = "boxes => boxes.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.outerHTML)"
    assert page.locator("html, pre, .table, .output > div, .math-display").evaluate_all(too_wide) == []
    # Columns are broken by the same rules as sheets of paper, and can be measured.
    for height in (600, 750, 900):
        page.add_style_tag(content=f"main {{ columns: 1; column-fill: auto; height: {height}px; }}")
        pieces = page.locator(".lectern-chart").evaluate_all(
            "charts => charts.map((chart) => [...chart.getClientRects()])"
        )
        assert [len(chart) for chart in pieces] == [1] * 5
        assert len({chart[0]["x"] for chart in pieces}) > 2


@pytest.mark.parametrize("width", [390, 900])
def test_the_rows_that_sway_a_fit_are_named_apart(show, width):
    script = """let x = concatenate([linspace(0, 1, 30), [3, 3, 3.01]]);
    for outliers in [[9, 9, 9], [-9, -9.1, -9], [-9, 9, 9]] {
        let y = concatenate([sin(40 * x[:30]), outliers]);
        plot_diagnostics(LinearRegression().fit(x, y), x, y);
    }"""
    page = show(script, width)
    assert overlaps(page) == []
    names = page.locator(".annotation-text").all_text_contents()
    assert sum(name.startswith("row ") for name in names) == 9
