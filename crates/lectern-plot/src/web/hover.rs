//! What the pointer reads off a mark. Left to itself, plotly would give the nearest tick's label, or a position.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::plain;
use crate::model::axes::Scale;
use crate::model::layer::{Layer, Point, Shape};
use crate::model::series::{Errors, nth};
use crate::sheet::{Panel, View};
use crate::ticks;

const LETTERS: [&str; 2] = ["x", "y"];

/// Turns the positions on one axis into words.
struct Reader<'a> {
    view: View,
    names: HashMap<i64, &'a str>,
}

impl<'a> Reader<'a> {
    fn new(panel: &Panel<'a>, direction: usize) -> Self {
        let mut reader = Self { view: panel.views[direction], names: HashMap::new() };
        let names = panel.axes.both()[direction].names().filter(|name| !name.1.is_empty());
        reader.names = names.filter_map(|(at, name)| Some((reader.key(at)?, name))).collect();
        reader
    }

    /// The same for positions that differ only by rounding.
    fn key(&self, value: f64) -> Option<i64> {
        Some(self.view.share(value) * 2f64.powi(30)).filter(|key| key.abs() < 1e18).map(|key| key.round() as i64)
    }

    fn name(&self, value: f64) -> Option<&'a str> {
        self.names.get(&self.key(value)?).copied()
    }

    fn read(&self, value: f64) -> String {
        self.name(value).map_or_else(|| ticks::name(value, self.view.scale), plain)
    }

    /// As `read`, but a bar that stands with others around a word has that word.
    fn read_bar(&self, middle: f64) -> String {
        let is_word = |name: &&str| name.replace('−', "-").parse::<f64>().is_err() && self.view.scale == Scale::Linear;
        let is_in_row = [-1.0, 1.0].iter().any(|step| self.name(middle.round() + step).is_some());
        let around = self.name(middle.round()).filter(is_word).filter(|_| is_in_row && self.name(middle).is_none());
        around.map_or_else(|| self.read(middle), plain)
    }

    /// The part of a template that writes plotly's `variable` as a number or date.
    fn template(&self, variable: &str, mut values: impl Iterator<Item = f64>) -> String {
        match self.view.scale {
            Scale::Date if values.any(|day| day.fract().abs() > 0.0) => format!("%{{{variable}|%Y-%m-%d %H:%M:%S}}"),
            Scale::Date => format!("%{{{variable}|%Y-%m-%d}}"),
            scale => number(variable, self.view.range().map(|end| scale.back(end))),
        }
    }
}

/// With all the whole digits, and enough others to tell apart the values between `low` and `high`.
fn number(variable: &str, [low, high]: [f64; 2]) -> String {
    let size = low.abs().max(high.abs());
    let digits = ((size / (high - low)).log10() + 5.0).max(size.log10() + 1.0);
    format!("%{{{variable}:.{}~g}}", (digits as usize).clamp(6, 15))
}

/// Users' words reach the template only as variables, so none can be read as one.
fn template(lines: Vec<String>) -> String {
    format!("{}<extra>%{{fullData.name}}</extra>", lines.join("<br>"))
}

fn series(layer: &Layer, points: &[Point], errors: &Errors, readers: &[Reader<'_>; 2]) -> Value {
    let mut fields = json!({});
    let mut lines = Vec::new();
    for (i, reader) in readers.iter().enumerate() {
        let values = || points.iter().map(|point| point[i]);
        let is_word = |value: f64| reader.name(value).is_some_and(|name| name != ticks::name(value, reader.view.scale));
        let mut line = if !reader.names.is_empty() && values().any(is_word) {
            let field = ["customdata", "text"][i];
            fields[field] = values().map(|value| reader.read(value)).collect();
            format!("{}: %{{{field}}}", LETTERS[i])
        } else {
            format!("{}: {}", LETTERS[i], reader.template(LETTERS[i], values()))
        };
        if i == 1 && errors.reach(1).is_some() {
            fields["hovertext"] = (0..points.len()).map(|index| spread(errors, index)).collect();
            line += "%{hovertext}";
        }
        lines.push(line);
    }
    let colors = layer.mapped.iter().map(|(_, scale)| number("marker.color", [scale.low, scale.high]));
    lines.extend(colors.map(|value| format!("colour: {value}")));
    fields["hovertemplate"] = template(lines).into();
    fields
}

/// How far the y error bar at `index` reaches.
fn spread(errors: &Errors, index: usize) -> String {
    match errors.y.each_ref().map(|side| ticks::name(nth(side, index), Scale::Linear)) {
        [below, above] if below == above => format!(" ± {below}"),
        [below, above] => format!(" +{above} −{below}"),
    }
}

/// A bar reads as its own length, wherever it starts.
fn bars(corners: &[[Point; 2]], along: usize, readers: &[Reader<'_>; 2]) -> Value {
    let read = |[from, to]: &[Point; 2]| {
        let part = |i: usize| match i == along {
            true => ticks::name(to[i] - from[i], Scale::Linear),
            false => readers[i].read_bar(from[i].midpoint(to[i])),
        };
        format!("x: {}<br>y: {}", part(0), part(1))
    };
    let texts: Value = corners.iter().map(read).collect();
    json!({"hovertext": texts, "hovertemplate": template(vec!["%{hovertext}".into()])})
}

fn image(layer: &Layer, cells: [usize; 2], [first, last]: [Point; 2], readers: &[Reader<'_>; 2]) -> Value {
    let middles =
        |i: usize| (0..cells[i]).map(move |k| first[i] + (last[i] - first[i]) * (k as f64 + 0.5) / cells[i] as f64);
    let mut fields = json!({"hoverongaps": false});
    let mut lines = if (0..2).any(|i| middles(i).any(|middle| readers[i].name(middle).is_some())) {
        let [xs, ys] = [0, 1].map(|i| middles(i).map(|middle| readers[i].read(middle)).collect::<Vec<_>>());
        let row = |y: &String| xs.iter().map(|x| format!("x: {x}<br>y: {y}")).collect::<Value>();
        fields["text"] = ys.iter().map(row).collect();
        vec!["%{text}".into()]
    } else {
        (0..2).map(|i| format!("{}: {}", LETTERS[i], readers[i].template(LETTERS[i], middles(i)))).collect()
    };
    lines.extend(layer.mapped.iter().map(|(_, scale)| format!("value: {}", number("z", [scale.low, scale.high]))));
    fields["hovertemplate"] = template(lines).into();
    fields
}

/// The fields of a layer's trace that say what hovering shows.
pub fn fields(layer: &Layer, panel: &Panel<'_>) -> Value {
    let readers = || [0, 1].map(|direction| Reader::new(panel, direction));
    match &layer.shape {
        // What is not drawn, such as the line that spans a contour plot, has nothing to read.
        Shape::Series { .. } if layer.line.is_none() && layer.marker.is_none() && layer.tight => {
            json!({"hoverinfo": "skip"})
        }
        Shape::Series { points, errors } => series(layer, points, errors, &readers()),
        Shape::Bars { corners, along } => bars(corners, *along, &readers()),
        Shape::Image { cells, corners } => image(layer, *cells, *corners, &readers()),
        Shape::Area(_) | Shape::Rule { .. } | Shape::Note(_) | Shape::Surface { .. } | Shape::Path(_) => json!({}),
    }
}
