"""Headless Chromium that can reach only this machine."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlparse

from playwright.sync_api import sync_playwright

FLAGS = ["--disable-background-networking", "--disable-component-update", "--enable-unsafe-swiftshader"]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        # With none on the PATH, Playwright uses its own or says how to install it.
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


def is_remote(url):
    return urlparse(url).hostname not in (None, "127.0.0.1")


@contextmanager
def offline_page(browser, **settings):
    """A page whose `blocked` lists what it asked the network for, and whose `errors` lists its scripts' failures."""
    with browser.new_context(**{"viewport": {"width": 1300, "height": 1000}, **settings}) as context:
        page = context.new_page()
        page.blocked, page.errors = [], []

        def block(route):
            page.blocked.append(route.request.url)
            route.abort()

        context.route(is_remote, block)
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        yield page


# Each text is a box that may be turned; two overlap unless a side of one separates them.
OVERLAPS = """(chart) => {
    const boxes = [...chart.querySelectorAll(".main-svg text")].filter((text) => text.textContent.trim()).map((text) => {
        const { x, y, width, height } = text.getBBox();
        const inset = parseFloat(getComputedStyle(text).fontSize) * 0.2;
        const [top, bottom] = [y + inset, y + height - inset];
        const corners = [[x, top], [x + width, top], [x + width, bottom], [x, bottom]];
        return { text, corners: corners.map(([x, y]) => new DOMPoint(x, y).matrixTransform(text.getScreenCTM())) };
    });
    const separates = (one, other) => one.corners.some((from, i) => {
        const to = one.corners[(i + 1) % 4];
        return other.corners.every((p) => (to.x - from.x) * (p.y - from.y) - (to.y - from.y) * (p.x - from.x) <= 0);
    });
    const edge = chart.querySelector(".main-svg").getBoundingClientRect();
    const isCut = (p) => p.x < edge.left - 1 || p.x > edge.right + 1 || p.y < edge.top - 1 || p.y > edge.bottom + 1;
    return boxes.flatMap((one, i) => [
        ...(one.corners.some(isCut) ? [[one.text.textContent, "the edge"]] : []),
        ...boxes.slice(0, i).filter((other) => !separates(one, other) && !separates(other, one))
            .map((other) => [one.text.textContent, other.text.textContent]),
    ]);
}"""
IS_FITTED = """(chart) => chart.querySelector(".main-svg")?.getAttribute("width") == chart.clientWidth"""
FITS = f"() => [...document.querySelectorAll('.lectern-chart')].every({IS_FITTED})"


def overlaps(page, selector=".lectern-chart"):
    """The pairs of words in the page's charts that are printed over each other, and those that an edge cuts."""
    charts = page.locator(selector).element_handles()
    assert charts
    for chart in charts:
        page.wait_for_function(IS_FITTED, arg=chart)
    return [pair for chart in charts for pair in chart.evaluate(OVERLAPS)]


def swipe(page, start, end):
    """Drags a finger between two points of the viewport."""
    session = page.context.new_cdp_session(page)
    for step in range(9):
        x, y = (a + (b - a) * step / 8 for a, b in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def within(locator, across, down):
    """The point at these shares of an element's width and height."""
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]
