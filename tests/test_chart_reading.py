"""Charts in a reader's hands: on a phone, zoomed, hovered, by keyboard, in the dark and on paper."""

import io
import re

import numpy as np
import pytest
from browser import FITS, offline_page, overlaps, swipe, within
from chart_gestures import LOG_AXES, SIXTY_BARS, check_log_zoom, check_thinned_names, hovered, ticks, zoom
from matplotlib import image
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
GRID = """
let x = linspace(-1, 1, 30);
for [i, panel] in enumerate(subplots(2, 5, sharey = true)) {
    panel.plot(x, x ** (i + 1));
    panel.title(`degree = ${i + 1}, R² = 0.987`);
}
"""
PEAK = """
let x = linspace(0, 1, 200);
plot(x, 1 / (0.01 + abs(x - 0.5)), label = "Error on rows that were held out");
plot(x, 30 * x, label = "Error on the training rows");
legend();
"""
CROWDED = [
    GRID,
    PEAK,
    'for panel in subplots(1, 2) { panel.plot(15000 + arange(730), arange(730)); panel.xscale("date"); }',
    """seed(1); let X = rand(80, 2); let price = 4e5 + X @ [9e5, 3e5] + 5e4 * randn(80);
    for panel in subplots(1, 3) { panel.scatter(price, price - 8e5); panel.xlabel("Prediction"); }""",
    """let names = []; for i in 0..8 { names.push(`The share of households with a car, in district ${i}`); }
    barh(names, arange(8)); suptitle("A title that is a good deal too long to stand on one line of a telephone");
    figure(); bar(names, arange(8)); ylabel("A label that is longer than the side of its panel is, by a fair way");""",
    'for panel in subplots(1, 2) { panel.imshow(1e6 * eye(20)); panel.colorbar(label = "weight"); }',
    'explore(|k| { barh([`${10 ** k} of them`], [k]); if k > 1 { title("Later"); } }, k = [1, 9], start = 9);',
]
SLIDER = """
scatter([0, 1], [0, 1], label = "data");
explore(|k| { plot([0, 1], [0, k], label = `slope ${k}`); if k == 3 { title("Steep"); } }, k = [1, 2, 3], start = 2);
legend();
"""


@pytest.fixture
def read(lectern, browser, request):
    """Opens an exported lesson of these cells or, for one cell, the chart's own page."""
    with offline_page(browser, **getattr(request, "param", {})) as page:

        def open_cells(*cells, is_ready=FITS):
            if len(cells) == 1:
                result = lectern.run(f'{cells[0]}\nsavefig("page.html");')
            else:
                (lectern.folder / "lesson.rhai").write_text("".join(f"// %%\n{cell}\n" for cell in cells))
                result = lectern.command("export", "lesson.rhai", "-o", "page.html")
            assert result.returncode == 0, result.stderr
            page.goto((lectern.folder / "page.html").as_uri())
            page.wait_for_function(is_ready)
            return page

        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        yield open_cells
        assert (page.blocked, page.errors) == ([], [])


def columns(page):
    frames = page.locator(".lectern-chart").first.locator(".nsewdrag").all()
    return len({round(frame.bounding_box()["x"]) for frame in frames})


def test_no_words_overlap_at_any_width(read):
    page = read(*CROWDED)
    for width, across in [(1280, 5), (900, 5), (600, 3), (390, 2)]:
        page.set_viewport_size({"width": width, "height": 800})
        assert overlaps(page) == [], width
        assert columns(page) == across
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("read", [PHONE], indirect=True)
def test_a_legend_that_would_hide_data_goes_below(read):
    page = read(PEAK)
    assert within(page.locator(".legend"), 0, 0)[1] > within(page.locator("g.xtick").first, 0, 1)[1]
    assert within(page.locator(".legend"), 0, 1)[1] < within(page.locator(".main-svg").first, 0, 1)[1]


@pytest.mark.parametrize("read", [PHONE], indirect=True)
def test_a_swipe_scrolls_unless_a_tool_was_tapped(read):
    page = read(GRID)
    frame, before = page.locator(".nsewdrag").first, ticks(page, "x")
    page.touchscreen.tap(*within(frame, 0.5, 0.5))
    page.wait_for_selector(".hovertext")
    page.locator(".modebar-btn[data-val=zoom]").tap()
    swipe(page, within(frame, 0.7, 0.9), within(frame, 0.4, 0.2))
    expect(page.locator("g.xtick")).not_to_have_text(before)
    assert page.evaluate("scrollY") == 0

    zoomed = page.evaluate("document.querySelector('.js-plotly-plot').layout.xaxis.range")
    swipe(page, within(frame, 0.7, 0.9), within(frame, 0.6, 0.1))
    page.wait_for_function("scrollY > 30")
    assert page.evaluate("document.querySelector('.js-plotly-plot').layout.xaxis.range") == zoomed


def test_a_zoomed_log_axis_has_numbers_and_comes_back(read):
    check_log_zoom(read(LOG_AXES))


def test_thinned_names_are_hovered_and_return_in_a_zoom(read):
    check_thinned_names(read(SIXTY_BARS))


def test_hovering_a_sweep_reads_its_settings(lectern, browser):
    (lectern.folder / "sum.rhai").write_text("let gain = 0.0; let offset = 0.0; let total = 100 * gain + offset;")
    options = ["--set", "offset=linspace(0, 20, 41)", "--set", "gain=linspace(0, 2, 21)", "--report", "total"]
    assert lectern.command("sweep", "sum.rhai", *options, "--html", "sweep.html").returncode == 0
    with offline_page(browser) as page:
        page.goto((lectern.folder / "sweep.html").as_uri())
        cell = within(page.locator(".nsewdrag"), 5.5 / 21, 1 - 13.5 / 41)
        assert "6.5" not in ticks(page, "y")
        assert hovered(page, cell) == ["x: 0.5", "y: 6.5", "value: 56.5"]


def test_hovering_a_point_reads_all_its_digits_and_its_colour(read):
    page = read("scatter([2019.5, 2021], [1262345, 7], c = [0.25, 3]);")
    assert hovered(page, within(page.locator(".point").first, 0.5, 0.5)) == ["x: 2019.5", "y: 1262345", "colour: 0.25"]


def test_the_keyboard_works_the_slider_and_the_legend(read):
    page = read(SLIDER)
    slider = page.get_by_role("slider", name="k")
    expect(slider).to_have_attribute("aria-valuetext", "2")
    expect(page.get_by_role("img", name=re.compile("slope 2: a line through 2 points"))).to_be_visible()
    for key in ["Tab", "Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="slope 2", pressed=False)).to_be_focused()
    expect(page.locator(".scatterlayer .js-line")).to_have_count(0)
    for key in ["Shift+Tab", "Shift+Tab", "ArrowRight"]:
        page.keyboard.press(key)
    expect(page.locator(".legendtext")).to_have_text(["data", "slope 3"])
    expect(page.locator(".scatterlayer .js-line")).to_have_count(0)
    assert overlaps(page) == []


def test_a_slider_keeps_the_zoom_and_what_was_hidden(read):
    page = read(SLIDER)
    page.locator(".legendtoggle").first.click()
    expect(page.locator(".scatterlayer .point")).to_have_count(0)
    home = ticks(page, "x")
    zoom(page, (0.5, 0.5), (0.7, 0.8))
    zoomed = ticks(page, "x")
    page.get_by_role("slider").fill("2")
    expect(page.locator(".annotation-text")).to_have_text("Steep")
    assert ticks(page, "x") == zoomed != home
    assert page.locator(".scatterlayer .point").count() == 0
    # plotly counts the clicks within 300 ms, which a busy machine would miss.
    page.clock.set_fixed_time("2100-01-01")
    page.mouse.dblclick(*within(page.locator(".nsewdrag"), 0.8, 0.8), delay=30)
    expect(page.locator("g.xtick")).to_have_text(home)


def test_a_dozen_webgl_charts_all_show(read):
    page = read(*['scatter(rand(10001), rand(10001), c = "r", s = 4);'] * 12, is_ready="window.lecternAwake?.size")
    for index in [*range(12), 0]:
        chart = page.locator(".lectern-chart").nth(index)
        chart.scroll_into_view_if_needed()
        chart.locator("canvas").first.wait_for(timeout=60_000)
    red, green = image.imread(io.BytesIO(chart.screenshot()))[:, :, :2].transpose(2, 0, 1)
    assert (red - green > 0.5).mean() > 0.1
    is_shown = "c => c.querySelector('img') || !c.querySelector('canvas').getContext('webgl').isContextLost()"
    assert page.locator(".lectern-chart").evaluate_all(f"all => all.every({is_shown})")


def test_a_chart_follows_dark_and_light_and_prints_light(read):
    page = read('plot([1, 2], "k"); plot([2, 1], "C1");')
    black, orange = page.locator(".js-line").all()
    page.emulate_media(color_scheme="dark")
    expect(black).to_have_css("stroke", "rgb(245, 245, 245)")
    expect(orange).to_have_css("stroke", "rgb(255, 127, 14)")
    assert np.median(image.imread(io.BytesIO(page.locator(".js-plotly-plot").screenshot()))[:, :, :3]) < 0.1
    page.evaluate("addEventListener('beforeprint', () => window.ink = document.querySelector('.js-line').style.stroke)")
    page.pdf()
    assert page.evaluate("ink") == "rgb(0, 0, 0)"
    expect(black).to_have_css("stroke", "rgb(245, 245, 245)")
    page.emulate_media(color_scheme="light")
    expect(black).to_have_css("stroke", "rgb(0, 0, 0)")


def test_printing_neither_splits_nor_cuts_a_chart(read):
    page = read(*["figure(figsize = [10, 6]); plot([1, 2]);"] * 6)
    page.add_style_tag(content="pre { display: none }")
    page.evaluate(
        "addEventListener('beforeprint', () => window.wide = document.querySelector('.main-svg').clientWidth)"
    )
    # Each is a little over half of these pages' height, so split charts would need only four.
    pdf = page.pdf(width="8in", height="9in")
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 6
    assert page.evaluate("wide") <= 640
