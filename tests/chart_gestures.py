"""Zooming and hovering a page's only chart, which must work alike in an exported page and in Jupyter."""

import json

import numpy as np
from browser import overlaps, within
from playwright.sync_api import expect

LOG_AXES = "loglog(logspace(0, 8, 50), logspace(-6, 6, 50));"
NAMES = json.dumps([f"name {index}" for index in range(60)])
LABEL = "A series whose name is long, %{x}"
SIXTY_BARS = f'bar({NAMES}, ones(60)); bar({NAMES}, 2, bottom = 1, label = "{LABEL}");'


def zoom(page, start, end):
    frame = page.locator(".nsewdrag").first
    page.mouse.move(*within(frame, *start))
    page.mouse.down()
    page.mouse.move(*within(frame, *end), steps=4)
    page.mouse.up()
    page.wait_for_function("document.querySelector('.js-plotly-plot').layout.margin.autoexpand")


def ticks(page, axis):
    return page.locator(f"g.{axis}tick").all_text_contents()


def hovered(page, point):
    """The lines that hovering there shows."""
    page.mouse.move(0, 0)
    expect(page.locator(".hovertext")).to_have_count(0)
    page.mouse.move(*point)
    page.wait_for_selector(".hovertext")
    return page.locator(".hovertext .line, .hovertext .name").all_text_contents()


def check_log_zoom(page):
    before = ticks(page, "y")
    for _ in range(2):
        zoom(page, (0.53, 0.40), (0.6, 0.47))
        for axis in "xy":
            expect(page.locator(f"g.{axis}tick").nth(1)).to_be_attached()
            shown = np.array([float(tick.replace("−", "-")) for tick in ticks(page, axis)])
            low, high = page.evaluate(f"document.querySelector('.js-plotly-plot').layout.{axis}axis.range")
            assert ((10**low <= shown) & (shown <= 10**high)).all()
        assert overlaps(page) == []
    page.locator(".modebar-btn[data-title='Reset axes']").click()
    expect(page.locator("g.ytick")).to_have_text(before)


def check_thinned_names(page):
    assert "name 31" not in ticks(page, "x")
    bar = page.locator(".trace.bars").nth(1).locator(".point").nth(31)
    assert sorted(hovered(page, within(bar, 0.5, 0.5))) == [LABEL, "x: name 31", "y: 2"]
    zoom(page, (0.45, 0.1), (0.6, 0.9))
    expect(page.locator("g.xtick").filter(has_text="name 31")).to_have_count(1)
