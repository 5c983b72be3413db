"""Box plots, scatter matrices, labelled contours, decision regions, surfaces and lowess."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from browser import FITS, offline_page, overlaps, within
from matplotlib import cbook, image
from matplotlib.path import Path
from statsmodels.nonparametric.smoothers_lowess import lowess

BOWL = "let [X, Y] = meshgrid(linspace(-2, 2, 41), linspace(-1, 3, 21)); let Z = X ** 2 + 3 * Y;"
# Each chart with a name that must stay text.
NAME = "<b>a&amp;</b>"
TABLE = f'seed(0); let t = table(["x", "{NAME}", "k"], [randn(30), randn(30), where(rand(30) > 0.5, "{NAME}", "_b")]);'
CHARTS = {
    "boxplot": TABLE + 'boxplot(t, "x", by = "k");',
    "scatter_matrix": TABLE + 'scatter_matrix(t, c = "k");',
    "regions": TABLE + f'plot_decision_regions(|P| where(P[:, 0] > 0, "{NAME}", "_b"), t.drop("k"), t.k);',
    "clabel": BOWL + f'clabel(contour(X, Y, Z), fmt = "{NAME}%d", levels = [4]);',
    "surface": BOWL + f'plot_surface(X, Y, Z, path = [[1, 2], [0, 0]], label = "{NAME}"); legend();',
}


def figure(lectern, code):
    result = lectern.run(f'{code} savefig("a.json");')
    assert result.returncode == 0, result.stderr
    return json.loads((lectern.folder / "a.json").read_text())


@pytest.mark.parametrize("chart", CHARTS)
def test_every_format_shows_it_and_text_stays_text(lectern, browser, chart):
    result = lectern.run(CHARTS[chart] + 'for end in ["png", "svg", "html"] { savefig(`a.${end}`); }')
    assert result.returncode == 0, result.stderr
    assert NAME in result.stdout
    assert NAME in "".join(ElementTree.parse(lectern.folder / "a.svg").getroot().itertext())
    assert np.ptp(image.imread(lectern.folder / "a.png")[..., :3], axis=2).mean() > 0.001
    with offline_page(browser) as page:
        page.goto((lectern.folder / "a.html").as_uri())
        assert overlaps(page) == []
        assert any(NAME in text for text in page.locator(".main-svg text").all_text_contents())
        assert (page.errors, page.blocked) == ([], [])


@pytest.mark.parametrize(("size", "whis"), [(1, 1.5), (4, 0), (50, 1.5), (301, 0.5)])
def test_a_box_has_matplotlibs_numbers(lectern, size, whis):
    x = np.random.default_rng(size).standard_t(2, size)
    [stats] = cbook.boxplot_stats(x, whis=whis)
    box, outliers, whiskers, median = figure(lectern, f"boxplot({[*x.tolist(), np.nan]}, whis = {whis});")["data"]
    drawn = [min(box["y"][:4]), max(box["y"][:4]), whiskers["y"][1], whiskers["y"][7], median["y"][0]]
    np.testing.assert_allclose(drawn, [stats[name] for name in ["q1", "q3", "whislo", "whishi", "med"]], rtol=1e-12)
    assert sorted(outliers["y"]) == sorted(stats["fliers"])


def test_a_scatter_matrix_pairs_the_columns(lectern):
    drawn = figure(lectern, 'scatter_matrix(table(["a", "k", "b"], [[1, 2, 3], ["p", "q", "p"], [9, 7, 8]]));')
    panels = {trace["xaxis"]: (trace["x"], trace["y"]) for trace in drawn["data"]}
    assert (panels["x2"], panels["x3"]) == (([9, 7, 8], [1, 2, 3]), ([1, 2, 3], [9, 7, 8]))
    assert [drawn["layout"][axis]["title"]["text"] for axis in ["yaxis", "yaxis3", "xaxis3", "xaxis4"]] == [*"abab"]


def test_labels_lie_on_their_own_curves(lectern):
    code = BOWL + "let first = contour(X, Y, Z, levels = [0, 2, 4, 6]); contour(X, Y, -Z); clabel(first);"
    notes = figure(lectern, code)["layout"]["annotations"]
    assert {note["text"] for note in notes} == {"0", "2", "4", "6"}
    assert all(abs(note["x"] ** 2 + 3 * note["y"] - float(note["text"])) < 0.01 for note in notes)


@pytest.mark.parametrize(
    "call",
    [
        "plot_decision_regions(rule, X, rule(X))",
        "plot_decision_regions(X, rule(X), object(#{predict: |P| P[:, 0] > this.slope * P[:, 1], slope: 2}))",
        'let t = table(["a", "b"], X); plot_decision_regions(LogisticRegression(C = 1e6).fit(t, rule(X)), t, rule(X))',
    ],
)
def test_regions_hold_the_points_that_are_predicted_so(lectern, call):
    setup = (
        "seed(0); let X = randn(80, 2); X = X[abs(X[:, 0] - 2 * X[:, 1]) > 0.3]; let rule = |P| P[:, 0] > 2 * P[:, 1];"
    )
    traces = figure(lectern, f"{setup} {call};")["data"]
    regions, points = (
        [Path(np.column_stack([trace["x"], trace["y"]])) for trace in part] for part in (traces[:2], traces[2:])
    )
    assert [trace["name"] for trace in traces[2:]] == ["false", "true"]
    assert [[region.contains_points(own.vertices).mean() for own in points] for region in regions] == [[1, 0], [0, 1]]


@pytest.mark.parametrize("grid", ["X, Y, Z", "X.T, Y.T, Z.T", "X[0, ::-1], Y[:, 0], Z[:, ::-1]"])
def test_a_path_is_laid_on_the_surface(lectern, grid):
    _, path = figure(lectern, BOWL + f"plot_surface({grid}, path = [[1, 2.1], [-2, -1], [5, 0]]);")["data"]
    assert path["z"] == [pytest.approx(7.3), pytest.approx(1), None]


def test_a_surface_turns_and_stays_turned(lectern, browser):
    code = BOWL + 'explore(|k| plot_surface(X, Y, k * Z), k = [1, 2]); savefig("a.html");'
    assert lectern.run(code).returncode == 0
    eye = "document.querySelector('.js-plotly-plot').layout.scene.camera.eye.x"
    with offline_page(browser) as page:
        page.goto((lectern.folder / "a.html").as_uri())
        page.wait_for_function(FITS)
        before, plot = page.evaluate(eye), page.locator(".js-plotly-plot")
        page.mouse.move(*within(plot, 0.5, 0.5))
        page.mouse.down()
        page.mouse.move(*within(plot, 0.8, 0.5), steps=5)
        page.mouse.up()
        page.wait_for_function(f"Math.abs({eye} - {before}) > 0.1")
        turned = page.evaluate(eye)
        page.get_by_role("slider").press("ArrowRight")
        page.wait_for_function("document.querySelector('.js-plotly-plot').data[0].z[0][0] == 2")
        assert page.evaluate(eye) == pytest.approx(turned)
        assert page.errors == []


@pytest.mark.parametrize("seed", range(6))
def test_lowess_has_statsmodels_numbers(lectern, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, 40 + 30 * seed).round(1 if seed % 2 else 8)
    y = np.sin(x) + 0.2 * random.standard_t(2, len(x))
    y[3] = np.nan
    options = [
        "",
        "frac=0.25",
        "frac=1, it=0",
        "frac=0.3, delta=0.7",
        "it=1, return_sorted=false",
        "xvals=[-1, 2.5, 9.0]",
    ]
    got = lectern.value(
        f"[{', '.join(f'lowess(y, x, {each})' for each in options)}]", f"let x = {x.tolist()}; let y = {y.tolist()};"
    )
    for each, result in zip(options, got, strict=True):
        expected = lowess(y, x, **eval(f"dict({each})", {"false": False}))
        np.testing.assert_allclose(np.array(result, float), expected, atol=1e-9, err_msg=each)


def test_lowess_does_not_depend_on_units_or_on_the_order_of_ties(lectern):
    setup = "seed(0); let x = rand(50); let y = x ** 2 + 0.1 * randn(50);"
    plain, tiny = lectern.value("[lowess(y, x)[:, 1], lowess(y, 1e-9 * x)[:, 1]]", setup)
    np.testing.assert_allclose(tiny, plain, atol=1e-12)
    assert lectern.value("lowess([1, 2, 6, 4, 5, 9], [0, 0, 0, 1, 1, 1], frac = 0.4, it = 0)[::3, 1]") == [3, 6]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("plot_surface(X, Y, Z); plot([1, 2]);", "path = points"),
        ("plot([1, 2]); plot_surface(X, Y, Z);", "figure()"),
        ("plot_surface(X, Y, Z, path = ones(2, 5));", "has 5 columns"),
        ("plot_surface(X + Y, Y, Z, path = ones(2, 2));", "third column"),
        ("contourf(X, Y, Z); clabel();", "call contour"),
        ('contour(X, Y, Z); clabel(fmt = "%q");', "fmt"),
        ("boxplot(X, by = X[:, 0]);", "choose one"),
        ("boxplot([1, 2, 3], by = [1, 2]);", "one for each value"),
        ("scatter_matrix(X[:, 0]);", "2 to 20"),
        ("plot_decision_regions(|P| P[:, 0], X);", "two features"),
        ("plot_decision_regions(Ridge().fit(X.T[:, :2], X[0]), Z[:, :2]);", "contourf"),
        ("plot_decision_regions(LogisticRegression(), Z[:, :2]);", "not been fitted"),
    ],
)
def test_mistakes_are_explained(lectern, code, message):
    assert message in lectern.error(BOWL + code)
