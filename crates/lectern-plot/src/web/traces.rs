//! Turns layers into plotly traces.

use plotly::common::{self, ColorScaleElement, ErrorData, ErrorType, Fill, HoverInfo, Line, Mode, Orientation};
use plotly::{Bar, HeatMap, Scatter};
use serde_json::{Value, json};

use super::{coordinate, hover, merge, plain, space};
use crate::model::axes::Scale;
use crate::model::color::{Color, ColorScale};
use crate::model::color_key::ColorKey;
use crate::model::layer::{Layer, POINT, Pen, Point, Shape, oriented};
use crate::model::series::{Errors, nth};
use crate::model::style::Marker;
use crate::sheet::{Panel, View};
use crate::ticks::SECONDS_A_DAY;

/// A point that has no place on the axes, such as 0 on a log one, is a gap.
fn columns(points: &[Point], views: &[View; 2]) -> [Vec<Value>; 2] {
    let place = |i: usize, value: f64| match views[i].scale.forward(value).is_finite() {
        true => coordinate(value, views[i].scale),
        false => Value::Null,
    };
    [0, 1].map(|i| points.iter().map(|point| place(i, point[i])).collect())
}

/// Puts zero and below on a log axis far past its low end, where the base of a bar or a band belongs.
fn reaching(point: Point, views: &[View; 2]) -> Point {
    [0, 1].map(|i| if views[i].scale == Scale::Log && point[i] <= 0.0 { 1e-300 } else { point[i] })
}

/// A distance along an axis. Plotly measures dates in milliseconds.
fn distance(value: f64, view: &View) -> f64 {
    if view.scale == Scale::Date { value * SECONDS_A_DAY * 1000.0 } else { value }
}

pub fn line(pen: Pen) -> Value {
    let dash = match pen.dash {
        crate::Dash::Dashed => common::DashType::Dash,
        crate::Dash::Dotted => common::DashType::Dot,
        crate::Dash::DashDot => common::DashType::DashDot,
        crate::Dash::Solid | crate::Dash::None => common::DashType::Solid,
    };
    json!(Line::new().color(pen.color.to_string()).width(pen.width).dash(dash))
}

pub fn stops(key: &ColorKey) -> common::ColorScale {
    let stop = |(share, color): (f64, Color)| ColorScaleElement(share, color.to_string());
    common::ColorScale::Vector(key.stops().into_iter().map(stop).collect())
}

pub fn opaque_stops(scale: &ColorScale) -> common::ColorScale {
    stops(&ColorKey::Smooth { scale: *scale, alpha: 1.0 })
}

fn rim(pen: Pen) -> Value {
    json!({"color": pen.color.to_string(), "width": pen.width})
}

/// The colours and edge of `count` markers or bars.
fn marker(layer: &Layer, count: usize) -> Value {
    let mut marker = json!(match &layer.mapped {
        Some((values, scale)) => common::Marker::new()
            .color_scale(opaque_stops(scale))
            .cmin(scale.low)
            .cmax(scale.high)
            // JSON has no infinity.
            .color_array(values.iter().map(|value| value.clamp(-1e308, 1e308)).collect())
            .opacity(layer.alpha),
        None if layer.colors.len() == 1 => common::Marker::new().color(layer.color(0).to_string()).opacity(1.0),
        None =>
            common::Marker::new().color_array((0..count).map(|i| layer.color(i).to_string()).collect()).opacity(1.0),
    });
    marker["line"] = layer.edge.map_or(json!({"width": 0}), rim);
    marker
}

fn symbol(marker: Marker) -> common::MarkerSymbol {
    use common::MarkerSymbol as Symbol;
    match marker {
        Marker::Circle | Marker::Point => Symbol::Circle,
        Marker::Square => Symbol::Square,
        Marker::Diamond => Symbol::Diamond,
        Marker::Up => Symbol::TriangleUp,
        Marker::Down => Symbol::TriangleDown,
        Marker::Left => Symbol::TriangleLeft,
        Marker::Right => Symbol::TriangleRight,
        Marker::Plus => Symbol::Cross,
        Marker::Cross => Symbol::X,
        Marker::Star => Symbol::Star,
    }
}

fn series(layer: &Layer, points: &[Point], errors: &Errors, views: &[View; 2], webgl: bool) -> Value {
    let [x, mut y] = columns(points, views);
    if layer.marker.is_some() && layer.line.is_none() {
        y.iter_mut().enumerate().filter(|point| !layer.is_marked(point.0)).for_each(|point| *point.1 = Value::Null);
    }
    let mode = match (layer.line.is_some(), layer.marker.is_some()) {
        (true, true) => Mode::LinesMarkers,
        (true, false) => Mode::Lines,
        (false, true) => Mode::Markers,
        (false, false) => Mode::None,
    };
    let mut trace = Scatter::new(x, y).mode(mode).web_gl_mode(webgl);
    for direction in (0..2).filter(|&i| views[i].scale != Scale::Date) {
        let Some(sides) = errors.reach(direction) else { continue };
        let [below, above] = sides.each_ref().map(|side| (0..points.len()).map(|i| nth(side, i)));
        let pen = layer.error_pen();
        let bars = ErrorData::new(ErrorType::Data).symmetric(false).array(above.collect()).array_minus(below.collect());
        let bars =
            bars.color(pen.color.to_string()).thickness(pen.width).width((errors.capsize * POINT).round() as usize);
        trace = if direction == 0 { trace.error_x(bars) } else { trace.error_y(bars) };
    }
    let mut trace = json!(trace);
    if let Some(pen) = layer.line {
        trace["line"] = line(pen);
    }
    if let Some(shape) = layer.marker {
        let size = if let [size] = layer.sizes[..] { json!(size) } else { json!(layer.sizes) };
        trace["marker"] = marker(layer, points.len());
        merge(&mut trace["marker"], json!({"symbol": symbol(shape), "size": size}));
    }
    trace
}

/// Plotly draws no error bars along a date axis, so there they are lines, with markers for caps.
fn date_errors(layer: &Layer, views: &[View; 2], webgl: bool) -> Vec<Value> {
    let Shape::Series { points, errors } = &layer.shape else { return Vec::new() };
    let trace = |direction: usize| {
        let ends: Vec<_> =
            errors.bars(points, direction).flat_map(|(_, [from, to])| [from, to, [f64::NAN; 2]]).collect();
        let ([x, y], pen) = (columns(&ends, views), layer.error_pen());
        let mode = if errors.capsize > 0.0 { Mode::LinesMarkers } else { Mode::Lines };
        let mut trace = json!(Scatter::new(x, y).mode(mode).web_gl_mode(webgl).hover_info(HoverInfo::Skip));
        let cap = ["line-ns", "line-ew"][direction];
        let marker = json!({"symbol": cap, "size": errors.capsize * POINT * 2f64.sqrt(), "line": rim(pen)});
        merge(&mut trace, json!({"line": line(pen), "marker": marker}));
        trace
    };
    (0..2).filter(|&i| views[i].scale == Scale::Date && errors.reach(i).is_some()).map(trace).collect()
}

fn bars(layer: &Layer, corners: &[[Point; 2]], along: usize, views: &[View; 2]) -> Value {
    let across = 1 - along;
    let is_drawn = |bar: &[Point; 2]| bar.as_flattened().iter().all(|value| value.is_finite());
    let place =
        |bar: &[Point; 2]| bar.map(|corner| if is_drawn(bar) { reaching(corner, views) } else { [f64::NAN; 2] });
    let corners: Vec<_> = corners.iter().map(place).collect();
    let each =
        |value: &dyn Fn(Point, Point) -> Value| corners.iter().map(|bar| value(bar[0], bar[1])).collect::<Vec<_>>();
    let middles = each(&|from, to| coordinate(from[across].midpoint(to[across]), views[across].scale));
    let lengths = each(&|from, to| distance(to[along] - from[along], &views[along]).into());
    let mut trace = json!(match along {
        0 => Bar::new(lengths, middles).orientation(Orientation::Horizontal),
        _ => Bar::new(middles, lengths),
    });
    trace["width"] = each(&|from, to| distance((to[across] - from[across]).abs(), &views[across]).into()).into();
    if corners.iter().any(|bar| bar[0][along] != 0.0) {
        trace["base"] = each(&|from, _| coordinate(from[along], views[along].scale)).into();
    }
    trace["marker"] = marker(layer, corners.len());
    trace
}

fn area(layer: &Layer, outlines: &[Vec<Point>], views: &[View; 2]) -> Value {
    let mut points = Vec::new();
    for outline in outlines {
        points.extend(outline.iter().chain(outline.first()));
        // Plotly fills separate outlines one by one. Joined by bridges of no width, they keep their holes.
        points.push(if layer.tight { outlines[0][0] } else { [f64::NAN; 2] });
    }
    points.iter_mut().for_each(|point| *point = reaching(*point, views));
    let [x, y] = columns(&points, views);
    let trace = Scatter::new(x, y).mode(Mode::Lines).fill(Fill::ToSelf).fill_color(layer.color(0).to_string());
    let mut trace = json!(trace.hover_info(HoverInfo::Skip));
    trace["line"] = line(layer.edge.unwrap_or(Pen::solid(Color::CLEAR, 0.0)));
    trace
}

fn image(layer: &Layer, cells: [usize; 2], [first, last]: [Point; 2], views: &[View; 2]) -> Option<Value> {
    let (values, scale) = layer.mapped.as_ref()?;
    let [x, y] = [0, 1].map(|i| {
        let edge = |k: usize| first[i] + (last[i] - first[i]) * k as f64 / cells[i] as f64;
        (0..=cells[i]).map(|k| coordinate(edge(k), views[i].scale)).collect()
    });
    let trace = HeatMap::new(x, y, values.chunks(cells[0]).map(<[f64]>::to_vec).collect());
    Some(json!(
        trace.color_scale(opaque_stops(scale)).zmin(scale.low).zmax(scale.high).show_scale(false).opacity(layer.alpha)
    ))
}

/// A line that runs far past both sides of the view. One of plotly's shapes could not lie between two traces.
fn rule(layer: &Layer, direction: usize, at: f64, views: &[View; 2], webgl: bool) -> Option<Value> {
    let view = &views[1 - direction];
    let end = |shares: [f64; 3]| {
        let is_valid = |value: &f64| view.share(*value).is_finite() && !coordinate(*value, view.scale).is_null();
        shares.into_iter().map(|share| view.value(share)).find(is_valid).map(|value| oriented(direction, at, value))
    };
    let [x, y] = columns(&[end([-15.0, -1.0, 0.0])?, end([16.0, 2.0, 1.0])?], views);
    let mut trace = json!(Scatter::new(x, y).mode(Mode::Lines).web_gl_mode(webgl).hover_info(HoverInfo::Skip));
    trace["line"] = line(layer.line?);
    Some(trace)
}

/// The traces of a layer, of which the last stands for it in a legend. A note has none: it belongs to plotly's layout.
pub fn traces(layer: &Layer, panel: &Panel<'_>, webgl: bool) -> Option<Vec<Value>> {
    let views = &panel.views;
    let mut trace = match &layer.shape {
        Shape::Series { points, errors } => series(layer, points, errors, views, webgl),
        Shape::Bars { corners, along } => bars(layer, corners, *along, views),
        Shape::Area(outlines) => area(layer, outlines, views),
        Shape::Image { cells, corners } => image(layer, *cells, *corners, views)?,
        Shape::Rule { direction, at } => rule(layer, *direction, *at, views, webgl)?,
        Shape::Surface { spots, columns } => {
            let has_path = panel.axes.layers.iter().any(|other| matches!(other.shape, Shape::Path(_)));
            space::surface(layer, spots, *columns, has_path)
        }
        Shape::Path(spots) => space::path(layer, spots),
        Shape::Note(_) => return None,
    };
    trace["name"] = plain(layer.label.as_deref().unwrap_or_default()).into();
    merge(&mut trace, hover::fields(layer, panel));
    Some(date_errors(layer, views, webgl).into_iter().chain([trace]).collect())
}
