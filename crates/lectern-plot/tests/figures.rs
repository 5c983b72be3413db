//! Figures through the public interface: what they show, and that no numbers can break a renderer.

use lectern_plot::{Bars, Color, Dash, Errors, Figure, Grid, Levels, Marker, Note, Origin, Scale, Style};
use proptest::prelude::*;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

fn line(x: &[f64], y: &[f64]) -> Figure {
    let mut figure = Figure::default();
    figure.axes(0).plot(x, y, &Style::default()).unwrap();
    figure
}

fn points(trace: &Value) -> Vec<[f64; 2]> {
    let [x, y] = ["x", "y"].map(|key| trace[key].as_array().unwrap().iter().map(|v| v.as_f64().unwrap_or(f64::NAN)));
    x.zip(y).map(|(x, y)| [x, y]).collect()
}

/// x² + y² on a square grid from -2 to 2.
fn bowl() -> (Vec<f64>, Vec<f64>) {
    let side: Vec<_> = (0..81).map(|i| f64::from(i) / 20.0 - 2.0).collect();
    let z = side.iter().flat_map(|y| side.iter().map(move |x| x * x + y * y)).collect();
    (side, z)
}

#[test]
fn formats_read_as_in_pyplot() {
    let parts = |format| Style::parse(format).map(|style| (style.color, style.marker, style.linestyle));
    assert_eq!(parts("r--"), Ok((Some(Color::hex(0xff0000)), None, Some(Dash::Dashed))));
    assert_eq!(parts("o"), Ok((None, Some(Marker::Circle), Some(Dash::None))));
    assert_eq!(parts(".-C1"), Ok((Some(Color::cycle(1)), Some(Marker::Point), Some(Dash::Solid))));
    assert_eq!(parts("-.k"), Ok((Some(Color::hex(0)), None, Some(Dash::DashDot))));
    assert_eq!(parts("teal"), Ok((Some(Color::hex(0x008080)), None, None)));
    for bad in ["rg", "oo", "q", "é", "Cé"] {
        assert!(parts(bad).unwrap_err().message().contains("not a line format"), "{bad}");
    }
}

#[test]
fn level_curves_of_a_bowl_are_circles() {
    let (side, z) = bowl();
    let mut figure = Figure::default();
    let levels = Levels::At(vec![1.0, 5.0]);
    figure.axes(0).contour(&side, &side, Grid::new(&z, 81, 81).unwrap(), &levels, &Style::default()).unwrap();
    let chart = figure.to_plotly();
    for (trace, level, is_whole) in [(1, 1.0, true), (2, 5.0, false)] {
        let curve = points(&chart["data"][trace]);
        assert!(curve.len() > 100);
        assert_eq!(curve.iter().all(|p| p[0].is_finite()), is_whole);
        assert!(curve.iter().filter(|p| p[0].is_finite()).all(|[x, y]| (x * x + y * y - level).abs() < 1e-3));
    }
}

#[test]
fn filled_bands_have_their_areas() {
    let (side, z) = bowl();
    let mut figure = Figure::default();
    let levels = Levels::At(vec![0.0, 1.0, 3.0, 8.0]);
    figure.axes(0).contourf(&side, &side, Grid::new(&z, 81, 81).unwrap(), &levels, &Style::default()).unwrap();
    let chart = figure.to_plotly();
    let pi = std::f64::consts::PI;
    for (band, expected) in [pi, 2.0 * pi, 16.0 - 3.0 * pi].into_iter().enumerate() {
        let outline = points(&chart["data"][band]);
        let area: f64 = outline.windows(2).map(|p| p[0][0] * p[1][1] - p[1][0] * p[0][1]).sum::<f64>().abs() / 2.0;
        assert!((area - expected).abs() < 0.01, "band {band} has area {area}");
    }
}

#[test]
fn a_slider_sends_common_data_once_and_keeps_its_axes() {
    let step = |top: f64| {
        let mut figure = line(&[0.0, 1.0], &[0.0, 1.0]);
        figure.axes(0).plot(&[0.0, 1.0], &[0.0, top], &Style::default()).unwrap();
        figure
    };
    let mut figure = step(2.0).into_slider("top", "2").unwrap();
    figure.add_step("20", step(20.0)).unwrap();
    let chart = figure.to_plotly();
    assert_eq!(chart["layout"]["yaxis"]["range"], json!([-1.0, 21.0]));
    let arguments = &chart["layout"]["sliders"][0]["steps"][1]["args"];
    assert_eq!((&arguments[0]["visible"], &arguments[2]), (&json!([false, true]), &json!([1, 2])));
    assert!(figure.to_svg().contains(">top = 20<"));
    assert!(figure.add_step("3", Figure::subplots(1, 2).unwrap()).is_err());
}

#[test]
fn ticks_suit_their_scale() {
    let shown = |scale, x: [f64; 2], labels: &[&str]| {
        let mut figure = line(&x, &[7.0, 8.0]);
        figure.axes(0).x.scale = scale;
        let svg = figure.to_svg();
        labels.iter().for_each(|label| assert!(svg.contains(&format!(">{label}<")), "{label} is not in {svg}"));
    };
    shown(Scale::Linear, [-0.3, 0.3], &["−0.3", "0.0", "0.1"]);
    shown(Scale::Linear, [0.0, 3e-9], &["0", "1.5e−9"]);
    shown(Scale::Log, [1e-6, 1.0], &["10⁻⁶", "10⁰"]);
    shown(Scale::Log, [1.0, 20.0], &["1", "2", "5", "10"]);
    shown(Scale::Date, [14975.0, 15340.0], &["Jan 2011", "Jul 2011", "Jan 2012"]);
    shown(Scale::Date, [-3650.0, 3650.0], &["1965", "1975"]);
}

#[test]
fn a_png_has_the_curve_where_the_data_is() {
    let mut figure = Figure::default();
    figure.axes(0).plot(&[0.0, 1.0, 2.0], &[0.0, 1.0, 0.0], &Style::parse("r").unwrap()).unwrap();
    let picture = tiny_skia::Pixmap::decode_png(&figure.to_png()).unwrap();
    assert_eq!((picture.width(), picture.height()), (960, 720));
    let is_red = |x, y| picture.pixel(x, y).is_some_and(|pixel| pixel.red() > 250 && pixel.green() < 100);
    let top = |x| (0..720).find(|&y| is_red(x, y)).unwrap();
    assert!(top(500) < 90 && top(130) > 560 && top(870) > 560);
}

#[test]
fn a_band_covers_the_same_pixels_however_many_points_it_has() {
    let covered = |count: u32| {
        let x: Vec<_> = (0..=count).map(|i| f64::from(i) / f64::from(count)).collect();
        let mut figure = Figure::default();
        figure.set_size(20.0, 2.0).unwrap();
        figure.axes(0).fill_between(&x, &x, &[0.0], &Style::parse("r").unwrap()).unwrap();
        let picture = tiny_skia::Pixmap::decode_png(&figure.to_png()).unwrap();
        picture.pixels().iter().map(|pixel| pixel.red() == 255 && pixel.green() == 0).collect::<Vec<_>>()
    };
    let (few, many) = (covered(1), covered(20_000));
    assert!(few.iter().filter(|&&red| red).count() > 200_000);
    assert!(few.iter().zip(many).filter(|(a, b)| *a != b).count() < 1000);
}

#[test]
fn an_interrupted_drawing_says_so_and_is_not_saved() {
    let (figure, folder) = (line(&[0.0, 1.0], &[0.0, 1.0]), tempfile::tempdir().unwrap());
    lectern_host::interrupt::Interrupt(std::sync::Arc::new(true.into())).watch(|| {
        assert!(figure.to_terminal(80, false).contains("drawing interrupted"));
        assert!(figure.save(folder.path().join("a.png")).is_err());
    });
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    assert!(!figure.to_svg().contains("interrupted"));
}

fn awkward() -> impl Strategy<Value = f64> {
    let special =
        [0.0, -0.0, 1.0, f64::NAN, f64::INFINITY, -f64::INFINITY, f64::MAX, f64::MIN, 5e-324, 1e8 + 1e-7, 1e8];
    prop_oneof![3 => -10.0..10.0, 2 => proptest::sample::select(special.to_vec()), 1 => any::<f64>()]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_numbers_and_text_can_be_drawn(
        [x, y] in proptest::array::uniform2(proptest::collection::vec(awkward(), 4)),
        limits in proptest::option::weighted(0.3, (awkward(), awkward())),
        (kind, scales, width) in (0..9, [0..3usize, 0..3], 0..130usize),
        (inches, text) in (1.0..4.0, "[a-z<&\\n\\x1b 漢é]{0,40}"),
    ) {
        let mut figure = Figure::subplots(1, 1 + width % 2).unwrap();
        figure.set_size(inches, 5.0 - inches).unwrap();
        let axes = figure.suptitle(&text).axes(0).title(&text).xlabel(&text).ylabel(&text).legend().grid();
        let (style, grid) = (Style::parse("o--").unwrap().label(&text), Grid::new(&y, 2, 2).unwrap());
        // A refusal is as good as a drawing here.
        let _ = match kind {
            0 => axes.errorbar(&x, &y, Errors::vertical(&[y[0].abs()]), &style),
            1 => axes.scatter(&x, &y, &Style { values: y.clone(), ..style }),
            2 => axes.bar(&x, &y, &Bars::default(), &style),
            3 => axes.fill_between(&x, &y, &[0.0], &style),
            4 => axes.imshow(grid, Origin::Upper, Some([x[0], x[1], x[2], x[3]]), &style),
            5 => axes.contourf(&x[..2], &x[2..], grid, &Levels::Count(5), &style),
            6 => axes.hist(&x, &y[..3], &style),
            7 => axes.axhline(y[0], &style).and(axes.y.set_ticks(&y, Some(&vec![text.clone(); 4]))),
            _ => axes.text(Note { arrow_to: Some([x[1], y[1]]), ..Note::new(x[0], y[0], &text) }, &style),
        };
        let _ = axes.colorbar(&text);
        let _ = limits.map(|(start, end)| axes.y.limit(Some(start), Some(end)));
        [axes.x.scale, axes.y.scale] = scales.map(|i| [Scale::Linear, Scale::Log, Scale::Date][i]);

        prop_assert!(figure.to_png().starts_with(b"\x89PNG"));
        let svg = figure.to_svg();
        prop_assert!(!svg.contains("NaN ") && !svg.contains("\"NaN") && !svg.contains('\x1b'));
        prop_assert!(figure.to_plotly()["layout"]["yaxis"]["domain"][1].is_f64());
        prop_assert!(!figure.to_html_fragment().contains('\x1b'));
        for row in figure.to_terminal(width, false).lines() {
            prop_assert!(row.width() <= width.max(20) && !row.contains('\x1b'), "{row}");
        }
    }
}
