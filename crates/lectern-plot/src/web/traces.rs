//! Turns layers into plotly traces.

use plotly::common::{self, ColorScaleElement, ErrorData, ErrorType, Fill, HoverInfo, Line, Mode, Orientation};
use plotly::{Bar, HeatMap, Scatter};
use serde_json::{Value, json};

use super::{coordinate, merge, plain};
use crate::model::axes::Scale;
use crate::model::color::{Color, ColorScale};
use crate::model::layer::{Layer, POINT, Pen, Point, Shape};
use crate::model::series::{Errors, nth};
use crate::model::style::Marker;
use crate::sheet::View;
use crate::ticks::SECONDS_A_DAY;

fn columns(points: &[Point], views: &[View; 2]) -> [Vec<Value>; 2] {
    [0, 1].map(|i| points.iter().map(|point| coordinate(point[i], views[i].scale)).collect())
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

fn stops(scale: &ColorScale) -> common::ColorScale {
    let stop = |i: u8| ColorScaleElement(f64::from(i) / 32.0, scale.map.at(f64::from(i) / 32.0).to_string());
    common::ColorScale::Vector((0..=32).map(stop).collect())
}

pub fn scaled_marker(scale: &ColorScale) -> common::Marker {
    common::Marker::new().color_scale(stops(scale)).cmin(scale.low).cmax(scale.high)
}

/// The colours and edge of `count` markers or bars.
fn marker(layer: &Layer, count: usize) -> Value {
    let mut marker = json!(match &layer.mapped {
        Some((values, scale)) => scaled_marker(scale).color_array(values.clone()).opacity(layer.alpha),
        None if layer.colors.len() == 1 => common::Marker::new().color(layer.color(0).to_string()).opacity(1.0),
        None =>
            common::Marker::new().color_array((0..count).map(|i| layer.color(i).to_string()).collect()).opacity(1.0),
    });
    marker["line"] =
        layer.edge.map_or(json!({"width": 0}), |pen| json!({"color": pen.color.to_string(), "width": pen.width}));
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
    let [x, y] = columns(points, views);
    let mode = match (layer.line.is_some(), layer.marker.is_some()) {
        (true, true) => Mode::LinesMarkers,
        (true, false) => Mode::Lines,
        (false, true) => Mode::Markers,
        (false, false) => Mode::None,
    };
    let mut trace = Scatter::new(x, y).mode(mode).web_gl_mode(webgl);
    for (direction, view) in views.iter().enumerate() {
        let Some(sides) = errors.reach(direction) else { continue };
        let [below, above] = sides.each_ref().map(|side| (0..points.len()).map(|i| distance(nth(side, i), view)));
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

fn bars(layer: &Layer, corners: &[[Point; 2]], along: usize, views: &[View; 2]) -> Value {
    let across = 1 - along;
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
    for (i, view) in views.iter().enumerate().filter(|(_, view)| view.scale == Scale::Log) {
        let floor = view.scale.back(view.start.min(view.end) - 1.0);
        points.iter_mut().filter(|point| point[i] <= 0.0).for_each(|point| point[i] = floor);
    }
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
    Some(json!(trace.color_scale(stops(scale)).zmin(scale.low).zmax(scale.high).show_scale(false).opacity(layer.alpha)))
}

/// The trace of a layer. Rules and notes have none: they belong to plotly's layout.
pub fn trace(layer: &Layer, views: &[View; 2], webgl: bool) -> Option<Value> {
    let mut trace = match &layer.shape {
        Shape::Series { points, errors } => series(layer, points, errors, views, webgl),
        Shape::Bars { corners, along } => bars(layer, corners, *along, views),
        Shape::Area(outlines) => area(layer, outlines, views),
        Shape::Image { cells, corners } => image(layer, *cells, *corners, views)?,
        Shape::Rule { .. } | Shape::Note(_) => return None,
    };
    trace["name"] = plain(layer.label.as_deref().unwrap_or_default()).into();
    Some(trace)
}
