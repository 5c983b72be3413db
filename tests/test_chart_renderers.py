"""The interactive chart, as Chromium draws it, against the PNG and the SVG of the same generated figure."""

import io
import json
import random
import xml.etree.ElementTree as ET
from collections import Counter

import numpy as np
import pytest
from browser import FITS, chromium, offline_page
from conftest import Lectern
from matplotlib import image
from scipy import ndimage

COLOURS = ["#ff0000", "#00c000", "#0000ff"]
KINDS = ["line", "points", "mapped", "errors", "bars", "band", "rule"]
# The faults that a generator would seldom meet.
WRITTEN = [
    'errorbar([19720, 19730, 19745], [1, 3, 2], xerr = [2, 4, 1], fmt = "o", c = "r", capsize = 8); xscale("date");',
    'errorbar([1, 2, 3], [-1, 3, 20], yerr = 4, fmt = "o-", c = "r", capsize = 5); yscale("log");',
    'bar([1, 2, 3], [10, -5, 300], bottom = [0, 20, -100], color = "r"); yscale("log");',
    'scatter([1, 2, 3, 4], [1, 2, 3, 4], c = [0, nan, 1, inf], s = 400, cmap = "jet", edgecolor = "r"); colorbar();',
    'plot([0, 3], [1, 1], "r", lw = 9, zorder = 0.5); bar([1, 2], [2, 3]); axhline(2, lw = 9, zorder = -1); grid();',
    'plot([2019, 2020], [1250000, 1270000], "r"); title("Revenue ($), cost ($)"); xlabel("US$/kg vs CA$/kg");',
    'plot([1e8, 1e8 + 0.001], [1e-9, 3e-9], "b"); suptitle("Over all"); text(1e8, 2e-9, "a note");',
    'contourf(outer(arange(9), arange(9)), levels = [0, 5, 20, 64], alpha = 0.6); colorbar(label = "height");',
    'imshow([[0, 1, nan], [5, 7, 9]], cmap = "tab10"); colorbar(); grid();',
    'scatter([1, 2, 3], [3, 1, 2], c = ["cat", "dog", "cat"], s = 200);',
]


def generated(seed):
    """Three marks in any order of depth, on axes of any scale, with values that some scales have no place for."""
    chance = random.Random(seed)
    scales = chance.choice(["linear", "log", "date"]), chance.choice(["linear", "log"])
    offset = {"linear": chance.choice([0, 2019, 1e6]), "log": 0, "date": 19700}[scales[0]]
    size = chance.choice([1e-4, 1, 1e6])

    def heights():
        return json.dumps([size * chance.choice([0, -1, *range(1, 12)]) for _ in range(6)])

    code = f"let x = {offset} + array([1, 3, 5, 8, 12, 20]); let reach = [1.2, 0.6, 1, 1, 2, 3];"
    for colour, kind in zip(COLOURS, chance.sample(KINDS, 3), strict=True):
        zorder = chance.choice(["()", 0.5, 1.5, 3])
        code += {
            "line": f"plot(x, {heights()}, lw = 4",
            "points": f"scatter(x, {heights()}, s = 200",
            "mapped": f'scatter(x, {heights()}, s = 200, c = [0, 1, nan, 0, nan, 1], cmap = "bwr"',
            "errors": f'errorbar(x, {heights()}, xerr = reach, yerr = {2 * size}, fmt = "s"',
            "bars": f"bar(x, {heights()}, bottom = {chance.choice([0, size])}",
            "band": f"fill_between(x + 0.6, {heights()}, {heights()}",
            "rule": f"axhline({4 * size}, lw = 5",
        }[kind] + f', color = "{colour}", zorder = {zorder});'
    return f'{code} xscale("{scales[0]}"); yscale("{scales[1]}"); xlabel("across"); title("Figure {seed}");'


FIGURES = WRITTEN + [generated(seed) for seed in range(30)]


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """A page with all the figures, and the folder of their pictures."""
    lectern = Lectern(tmp_path_factory.mktemp("figures"))
    cells = [f'// %%\n{code} savefig("{i}.png", dpi = 100); savefig("{i}.svg");\n' for i, code in enumerate(FIGURES)]
    (lectern.folder / "all.rhai").write_text("".join(cells))
    result = lectern.command("export", "all.rhai", "-o", "all.html")
    assert result.returncode == 0, result.stderr
    with chromium() as browser, offline_page(browser) as page:
        page.goto((lectern.folder / "all.html").as_uri())
        page.wait_for_function(FITS)
        yield page, lectern.folder
        assert page.errors == []


def unmatched(one, other):
    """How many coloured pixels of `one` have none like them nearby in `other`."""
    # Thin lines are blended with the paper in different ways, so both are blurred first.
    one, other = (ndimage.uniform_filter(pixels, size=(3, 3, 1)) for pixels in (one, other))
    low, high = (spread(other, size=(5, 5, 1)) for spread in (ndimage.minimum_filter, ndimage.maximum_filter))
    is_unlike = ((one < low - 0.25) | (one > high + 0.25)).any(axis=2)
    return int((is_unlike & (np.ptp(one, axis=2) > 0.2)).sum())


@pytest.mark.parametrize("index", range(len(FIGURES)))
def test_both_show_the_same_marks_and_words(drawn, index):
    page, folder = drawn
    chart = page.locator(".js-plotly-plot").nth(index)
    shown = chart.locator(".main-svg text").evaluate_all(
        "all => all.flatMap(text => text.querySelector('.line') ? [...text.children] : [text]).map(t => t.textContent)"
    )
    written = [text.text for text in ET.parse(folder / f"{index}.svg").iter("{http://www.w3.org/2000/svg}text")]
    assert Counter(filter(None, shown)) == Counter(written), FIGURES[index]

    picture = image.imread(folder / f"{index}.png")[:, :, :3]
    screen = image.imread(io.BytesIO(chart.screenshot(path=folder / f"{index}-screen.png")))[:480, :640, :3]
    assert (np.ptp(picture, axis=2) > 0.2).sum() > 100
    misses = unmatched(picture, screen) + unmatched(screen, picture)
    assert misses < 25, FIGURES[index]
