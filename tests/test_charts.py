"""Charts as a script draws them: their data, their files, and how they behave in a browser."""

import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from browser import offline_page, within
from matplotlib import colormaps, colors, image
from matplotlib.figure import Figure

EVERY_KIND = """
seed(1);
let x = linspace(0, 6, 40);
let y = sin(x) + 0.2 * randn(40);
let [X, Y] = meshgrid(x, x);
let Z = sin(X) * cos(Y);
let axes = subplots(2, 5, figsize = [12, 6]);
suptitle("Every kind");
axes[0].scatter(x, y, label = "data");
axes[0].plot(x, sin(x), "r--", label = "truth");
axes[0].axhline(c = "k");
axes[0].legend();
axes[1].bar(["one", "two", "three"], [3, -1, 2], yerr = 0.3);
axes[2].hist(randn(500), bins = 15);
axes[3].errorbar([0.1, 1, 10], [1, 3, 2], yerr = [0.2, 0.4, 0.1], fmt = "o-", capsize = 3);
axes[3].xscale("log");
axes[4].fill_between(x, y - 1, y + 1, alpha = 0.3);
axes[4].annotate("peak", [1.6, 1], xytext = [3, 1.8], arrowprops = #{});
axes[5].imshow(Z, cmap = "RdBu");
axes[5].colorbar(label = "height");
axes[6].contour(X, Y, Z);
axes[7].contourf(x, x, Z, levels = 5);
axes[8].scatter(x, y, c = y, s = 10 * x, marker = "^");
axes[9].barh(["low", "high"], [1, 2], color = ["C2", "C3"]);
for i in 0..10 { axes[i].title(`panel ${i}`); }
"""
SLIDER = """
let x = linspace(0, 1, 30);
scatter(x, x);
explore(|power| { plot(x, power * x ** power); title(`top ${power}`); }, power = [1, 2, 3, 4]);
xlabel("after");
"""
MARKUP = '</script><img src=x onerror="window.ran=1"><b>b</b> & <a href="https://example.invalid">$x'


def chart(lectern, code):
    result = lectern.run(f'{code}\nsavefig("chart.json");')
    assert result.returncode == 0, result.stderr
    return json.loads((lectern.folder / "chart.json").read_text())


def drawn_by(lectern, code):
    """The y values of each trace of each figure that is shown."""
    assert lectern.run(code, "--figures", "out").returncode == 0
    files = sorted((lectern.folder / "out").glob("*.json"))
    return [[trace["y"] for trace in json.loads(file.read_text())["data"]] for file in files]


@pytest.fixture
def show(lectern, browser):
    """Opens the chart that some code draws, and checks afterwards that it needed no network."""
    with offline_page(browser) as page:

        def open_chart(code):
            result = lectern.run(f'{code}\nsavefig("chart.html");')
            assert result.returncode == 0, result.stderr
            page.goto((lectern.folder / "chart.html").as_uri())
            page.wait_for_selector(".lectern-chart:not(:has(> img)) .xtick", state="attached")
            return page

        yield open_chart
        assert (page.blocked, page.errors) == ([], [])


def test_a_row_a_column_and_a_list_are_vectors(lectern):
    data = chart(lectern, "scatter(array([[1, 2, 3]]), array([[4], [5], [6]])); plot([7, 8]);")["data"]
    assert [(trace["x"], trace["y"]) for trace in data] == [([1, 2, 3], [4, 5, 6]), ([0, 1], [7, 8])]


def test_plot_takes_columns_formats_and_several_pairs(lectern):
    data = chart(lectern, 'plot([0, 1, 2], [[1, 2], [3, 4], [5, 6]]); plot([0, 1], [1, 0], "r--", [2], [2], "gs");')
    first, second, dashed, square = data["data"][1:] + data["data"][:1]
    assert (first["y"], second["y"]) == ([1, 3, 5], [2, 4, 6])
    assert [trace["line"]["color"] for trace in (first, second)] == [colors.to_hex("C0"), colors.to_hex("C1")]
    assert (dashed["line"]["color"], dashed["line"]["dash"]) == ("#ff0000", "dash")
    assert (square["mode"], square["marker"]["symbol"]) == ("markers", "square")


def test_colours_are_matplotlibs(lectern):
    names = [*"bgrcmykw", *colors.TABLEAU_COLORS, *colors.CSS4_COLORS, "C3", "0.25", "#abc", "#12ab9F"]
    data = chart(lectern, f"for name in {json.dumps(names)} {{ plot([0, 1], color = name); }}")["data"]
    assert [trace["line"]["color"] for trace in data] == [colors.to_hex(name) for name in names]


def test_colour_maps_are_close_to_matplotlibs(lectern):
    names = ["viridis", "plasma", "magma_r", "gray", "Blues", "RdBu", "coolwarm", "bwr", "Spectral"]
    data = chart(lectern, f"for name in {json.dumps(names)} {{ imshow(eye(2), cmap = name); }}")["data"]
    for name, trace in zip(names, data, strict=True):
        for share, colour in trace["colorscale"]:
            assert np.allclose(colors.to_rgb(colour), colormaps[name](float(share))[:3], atol=0.07), (name, share)


@pytest.mark.parametrize(
    "calls",
    [
        [("plot", [1, 2, 4], [-3, 0.5, 9])],
        [("bar", [0, 1], [2, 5])],
        [("barh", [0, 1], [2, -5])],
        [("scatter", [1, 2], [3, 5]), ("axhline", 0)],
        [("plot", [1, 100], [1, 2]), ("xscale", "log"), ("ylim", 5, 0)],
        [("imshow", [[1, 2, 3], [4, 5, 6]])],
        [("errorbar", [0, 1], [1, 2], [0.5, 1])],
        [("hist", [1, 2, 2, 7])],
        [("contour", [[1, 2, 3], [4, 5, 7]])],
    ],
)
def test_axes_span_what_matplotlibs_do(lectern, calls):
    axes = Figure().subplots()
    for name, *arguments in calls:
        (getattr(axes, name, None) or getattr(axes, f"set_{name}"))(*arguments)
    layout = chart(lectern, "".join(f"{name}({json.dumps(arguments)[1:-1]});" for name, *arguments in calls))["layout"]
    x = np.log10(axes.get_xlim()) if axes.get_xscale() == "log" else axes.get_xlim()
    np.testing.assert_allclose([layout["xaxis"]["range"], layout["yaxis"]["range"]], [x, axes.get_ylim()], atol=1e-12)


@pytest.mark.parametrize("options", [{}, {"bins": 7, "density": True}, {"bins": [-1, 0, 2], "cumulative": True}])
def test_hist_counts_as_matplotlib_does(lectern, options):
    heights, edges, _ = Figure().subplots().hist(np.random.RandomState(3).randn(300), **options)
    named = "".join(f", {name} = {json.dumps(value)}" for name, value in options.items())
    ours = lectern.value("counted", f"seed(3); let counted = hist(append(randn(300), [nan]){named}); show();")
    np.testing.assert_allclose(ours[0], heights)
    np.testing.assert_allclose(ours[1], edges)


def test_tex_in_labels_becomes_unicode_but_money_stays(lectern):
    layout = chart(lectern, r'plot([1]); xlabel("width $\\gamma^2$"); ylabel("$5 to $10, or $x$");')["layout"]
    assert [layout[axis]["title"]["text"] for axis in ("xaxis", "yaxis")] == ["width γ²", "$5 to $10, or x"]


def test_table_columns_give_dates_and_categories(lectern):
    (lectern.folder / "t.csv").write_text("day,kind,n\n2024-01-31,b,1\n2024-03-01,a,2\n2024-03-02,b,3\n")
    code = (
        """let t = read_csv("t.csv"); scatter(t["day"], t["kind"], c = t["kind"]); xlim("2024-01-01", "2025-01-01");"""
    )
    figure = chart(lectern, code)
    (b, a), layout = figure["data"], figure["layout"]
    assert [day[:10] for day in b["x"] + a["x"]] == ["2024-01-31", "2024-03-02", "2024-03-01"]
    assert [day[:10] for day in layout["xaxis"]["range"]] == ["2024-01-01", "2025-01-01"]
    assert (b["y"], a["y"], layout["yaxis"]["ticktext"]) == ([0, 0], [1], ["b", "a"])


def test_groups_get_a_legend_and_keep_their_colours(lectern):
    code = 'scatter([1, 2, 3], [4, 5, 6], c = ["cat", "dog", "cat"], s = [1, 4, 9]); scatter([7], [8], c = ["dog"]);'
    data = chart(lectern, code)["data"]
    assert [(trace["name"], trace["showlegend"]) for trace in data] == [("cat", True), ("dog", True), ("", False)]
    assert [trace["marker"]["color"] for trace in data] == [colors.to_hex(name) for name in ("C0", "C1", "C1")]
    np.testing.assert_allclose(data[0]["marker"]["size"], np.array([1, 3]) * 100 / 72)


def test_the_colour_bar_of_filled_contours_has_their_bands(lectern):
    figure = chart(lectern, "contourf([[0, 1], [5, 10]], levels = [0, 1, 2.5, 10], alpha = 0.5); colorbar();")
    fills, bar = [trace["fillcolor"] for trace in figure["data"] if "fill" in trace], figure["layout"]["coloraxis"]
    assert [colour for _, colour in bar["colorscale"]] == [fill for fill in fills for _ in range(2)]
    assert [fill.endswith(",0.502)") for fill in fills] == [True] * 3
    assert bar["colorbar"]["ticktext"] == ["0", "1", "2.5", "10"]


@pytest.mark.parametrize("values", ["0.3, 0.1 + 0.2", "1e17, 1e17", "-1e9, -1e9 + 1e-7"])
def test_values_that_differ_by_rounding_make_a_bar(lectern, values):
    figure = chart(lectern, f"hist([{values}]);")
    [bars], (low, high) = figure["data"], figure["layout"]["xaxis"]["range"]
    assert sum(bars["y"]) == 2
    assert min(bars["width"]) > (high - low) / 20


def test_a_week_in_a_small_panel_has_several_dates(lectern):
    code = 'let axes = subplots(2, 5); axes[0].plot(19720 + arange(7), arange(7)); axes[0].xscale("date");'
    assert chart(lectern, code)["layout"]["xaxis"]["ticktext"] == ["Dec 31<br>2023", "Jan 3<br>2024"]


def test_long_names_stay_apart_and_take_tex(lectern):
    names = [f"Average number of rooms in each dwelling, as counted in {year}" for year in (2019, 2020)]
    listed = json.dumps([*names, r"$\beta_1$"])
    code = f"barh({listed}, [1, 2, 3]);"
    shown = chart(lectern, code)["layout"]["yaxis"]["ticktext"]
    assert [name.replace("<br>", " ") for name in shown] == [*names, "β₁"]
    terminal = lectern.run(code).stdout
    assert "2019" in terminal
    assert "2020" in terminal


@pytest.mark.parametrize(("start", "step"), [("0.1", 2), ("0.0316", 1), ("1", 4)])
def test_a_slider_starts_where_it_is_told(lectern, start, step):
    figure = chart(lectern, f"explore(|a| plot([0, a]), a = logspace(-2, 0, 5), start = {start});")
    assert figure["layout"]["sliders"][0]["active"] == step
    assert [trace["visible"] for trace in figure["data"]] == [index == step for index in range(5)]


def test_a_picture_of_a_slider_shows_its_start(lectern):
    text = lectern.run("explore(|a| plot([0, a]), a = [1, 2, 3, 4, 5], start = 2);").stdout
    assert [f"a = {value}" in text for value in (1, 2, 3, 4, 5)] == [True, True, False, False, True]


def test_a_parameter_may_be_called_start(lectern):
    [slider] = chart(lectern, "explore(|start| plot([0, start]), start = [1, 2]);")["layout"]["sliders"]
    assert (slider["currentvalue"]["prefix"], len(slider["steps"])) == ("start = ", 2)


def test_a_sweep_sorts_its_heat_map_and_says_what_it_shows(lectern):
    (lectern.folder / "sum.rhai").write_text("let a = 0; let b = 0; let total = 10 * a + b;")
    options = ["--set", "a=3,1,2", "--set", "b=5,4", "--report", "total", "--repeat", "2", "--html", "sweep.html"]
    assert lectern.command("sweep", "sum.rhai", *options).returncode == 0
    figure = json.loads((lectern.folder / "sweep.html").read_text().split('chart+json">')[1].split("</script>")[0])
    layout = figure["scene"]["layout"]
    assert figure["data"][0]["z"] == [[14, 15], [24, 25], [34, 35]]
    assert (layout["xaxis"]["ticktext"], layout["yaxis"]["ticktext"]) == (["4", "5"], ["1", "2", "3"])
    assert layout["coloraxis"]["colorbar"]["title"]["text"] == "total: mean of 2 runs"


def test_shared_axes_have_one_range(lectern):
    code = "let axes = subplots(2, 1, sharex = true); axes[0].plot([0, 1], [0, 1]); axes[1].plot([9, 10], [5, 6]);"
    layout = chart(lectern, code)["layout"]
    assert layout["xaxis"]["range"] == layout["xaxis2"]["range"] == [-0.5, 10.5]
    assert layout["yaxis"]["range"] != layout["yaxis2"]["range"]


def test_a_figure_ends_with_its_cell_or_at_show(lectern):
    code = "// %%\nplot([1, 2]);\nshow();\nplot([3, 4]);\nfigure();\nplot([5, 6]);\n// %%\nplot([7, 8]);\n"
    assert drawn_by(lectern, code) == [[[1, 2]], [[3, 4]], [[5, 6]], [[7, 8]]]


def test_axes_keep_their_figure(lectern):
    code = """let a = subplots(); let b = subplots(); a.plot([1, 2]); b.plot([3, 4]); a.plot([5, 6]);
// %%
explore(|k| b.plot([k, k]), k = [7, 8]);"""
    assert drawn_by(lectern, code) == [[[1, 2], [5, 6]], [[3, 4]], [[3, 4], [7, 7], [8, 8]]]


def test_every_kind_reaches_every_static_format(lectern):
    result = lectern.run(EVERY_KIND + 'savefig("a.png", dpi = 100); savefig("a.svg");')
    assert result.returncode == 0, result.stderr
    pixels = image.imread(lectern.folder / "a.png")[:, :, :3]
    assert pixels.shape == (600, 1200, 3)
    coloured = np.ptp(pixels, axis=2) > 0.1
    assert all(panel.sum() > 200 for row in np.vsplit(coloured, 2) for panel in np.hsplit(row, 5))
    words = {"Every kind", "truth", "three", "height", "peak", *(f"panel {i}" for i in range(10))}
    assert words <= set(ET.parse(lectern.folder / "a.svg").getroot().itertext())
    assert all(word in result.stdout for word in words - {"three", "height"})


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ('savefig("a.png")', "nothing is drawn"),
        ('plot([1, 2]); savefig("a.pdf")', ".svg"),
        ('plot([1, 2]); savefig("missing/a.png")', "cannot write"),
        ("plot([1, 2, 3], [1, 2])", "x has 3 values but y has 2"),
        ("scatter(eye(3), [1, 2, 3])", "vector"),
        ('plot([1, 2], color = "rde")', "not a colour"),
        ("plot([1, 2], alpha = 3)", "from 0 to 1"),
        ("plot([1, 2]); colorbar()", "coloured by value"),
        ("subplots(1000, 1000)", "400"),
        ("plot(zeros(3000000))", "limit is 2500000"),
        ("loop { plot([1, 2]); }", "limit is 2500000"),
        ("explore(|a| plot([a, 1]), a = [1], b = [2])", "one parameter"),
        ("explore(|a| plot([a, 1]), a = arange(5000))", "200"),
        ("explore(|a| plot([a, 1]), a = [1, 2], start = 3)", "use one of 1, 2"),
        ("explore(|a| a, a = [1, 2])", "drew nothing"),
        ("explore(|a| { plot([a, 1]); show(); }, a = [1, 2])", "inside explore"),
    ],
)
def test_mistakes_are_explained(lectern, code, words):
    assert words in lectern.error(code)


def test_a_failed_explore_leaves_the_figure_as_it_was(lectern):
    code = 'plot([1, 2]); try { explore(|a| { plot([a, 5]); if a == 2 { throw "no"; } }, a = [1, 2]); } catch {}'
    figure = chart(lectern, code)
    assert [trace["y"] for trace in figure["data"]] == [[1, 2]]
    assert "sliders" not in figure["layout"]


def test_a_slider_shows_three_values_in_the_terminal(lectern):
    text = lectern.run(SLIDER).stdout
    assert [f"power = {value}" in text for value in (1, 2, 3, 4)] == [True, False, True, True]


def test_all_ten_panels_are_drawn_in_a_browser(show):
    page = show(EVERY_KIND)
    assert page.locator(".cartesianlayer .subplot").count() == 10
    assert page.locator(".subplot.xy .point").count() == 40
    assert page.locator(".legendtext").all_text_contents() == ["data", "truth"]
    assert page.locator(".colorbar").count() == 1


def test_dragging_the_slider_changes_the_curve_but_not_the_axes(show):
    page = show(SLIDER)

    def seen():
        return page.locator(".js-line").get_attribute("d"), page.locator(".ytick").all_text_contents()

    curve, ticks = seen()
    rail = page.get_by_role("slider")
    page.mouse.move(*within(rail, 0.01, 0.5))
    page.mouse.down()
    page.mouse.move(*within(rail, 1, 0.5), steps=6)
    page.mouse.up()
    page.get_by_text("top 4").wait_for()
    assert seen()[0] != curve
    assert seen()[1] == ticks
    assert page.locator(".point").count() == 30
    assert page.locator(".xtitle").text_content() == "after"


def test_markup_in_labels_stays_text(lectern, show):
    text = json.dumps(MARKUP)
    labels = f"bar([{text}], [1], label = {text}); legend(); title({text}); xlabel({text});"
    page = show(f'figure(figsize = [12, 4]); {labels} savefig("a.svg");')
    for label in (".annotation-text", ".xtitle", ".legendtext", "g.xtick", ".lectern-legend button"):
        assert page.locator(label).text_content() == MARKUP
    assert page.evaluate("window.ran") is None
    assert page.locator(".main-svg a, img").count() == 0
    assert list(ET.parse(lectern.folder / "a.svg").getroot().itertext()).count(MARKUP) == 4


def test_a_hundred_thousand_points_use_webgl_and_a_small_svg(lectern, show):
    page = show('scatter(randn(100000), randn(100000), s = 2); savefig("a.svg");')
    drawn = page.evaluate("document.querySelector('.js-plotly-plot').data.map(t => [t.type, t.x.length])")
    assert drawn == [["scattergl", 100000]]
    assert page.locator("canvas.gl-canvas-context").is_visible()
    assert (lectern.folder / "a.svg").stat().st_size < 1_000_000
