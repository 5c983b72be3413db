//! A whole figure as plotly data: on its own, or with a layout for each width and step, for the viewer to choose from.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use plotly::Configuration;
use serde_json::{Map, Value, json};

use super::scene::{FIXED_COLORS, Scene, has_ground, tick_lists};
use super::{merge, numbered, plain, traces};
use crate::draw::layout::{self, PADDING, Page, TICK_LENGTH};
use crate::model::figure::Figure;
use crate::model::layer::{Layer, Shape};
use crate::sheet::{Panel, Sheet};
use crate::ticks;

/// Past this many points in a panel, a browser needs WebGL to stay responsive.
const MAX_SVG_POINTS: usize = 10_000;
const SLIDER_HEIGHT: f64 = 80.0;
/// The widths below its own that a figure is laid out for. The viewer stretches the widest that fits.
const WIDTHS: [f64; 10] = [240.0, 290.0, 340.0, 420.0, 520.0, 640.0, 800.0, 1000.0, 1400.0, 2000.0];

struct Trace {
    json: Value,
    /// The steps of the slider that show it.
    steps: Range<usize>,
    /// Its panel, and its place in that panel's legend.
    entry: Option<[usize; 2]>,
}

pub struct Chart<'a> {
    figure: &'a Figure,
    sheets: Vec<Sheet<'a>>,
    traces: Vec<Trace>,
}

fn needs_webgl(layers: &[Arc<Layer>]) -> bool {
    let count = |layer: &Layer| match &layer.shape {
        Shape::Series { points, .. } if !layer.tight => points.len(),
        _ => 0,
    };
    layers.iter().map(|layer| count(layer)).sum::<usize>() > MAX_SVG_POINTS
}

/// The place in the legend of the panel's `rank`-th layer.
fn entry(panel: &Panel<'_>, rank: usize) -> Option<usize> {
    let layers = &panel.axes.layers;
    panel.axes.legend.and(layers.get(rank)?.label.as_ref())?;
    Some(layers[..rank].iter().filter(|layer| layer.label.is_some()).count())
}

/// Whether a layer has the same trace in both panels.
fn is_same(rank: usize, one: &Panel<'_>, other: &Panel<'_>) -> bool {
    one.axes.layers.get(rank).zip(other.axes.layers.get(rank)).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
        && entry(one, rank) == entry(other, rank)
        && (0..2).all(|i| one.axes.both()[i].names().eq(other.axes.both()[i].names()))
}

/// The traces of the panel at `index`, from the bottom up. A layer that stays the same from step to step is sent once.
fn panel_traces(sheets: &[Sheet<'_>], index: usize) -> Vec<Trace> {
    let panels: Vec<_> = sheets.iter().map(|sheet| &sheet.panels[index]).collect();
    // WebGL lies over everything else, so all of a panel's series use it or none does.
    let webgl = panels.iter().any(|panel| needs_webgl(&panel.axes.layers));
    let mut ordered = Vec::new();
    for rank in 0..panels.iter().map(|panel| panel.axes.layers.len()).max().unwrap_or(0) {
        let mut step = 0;
        for run in panels.chunk_by(|a, b| is_same(rank, a, b)) {
            let (panel, steps) = (run[0], step..step + run.len());
            step = steps.end;
            let Some(layer) = panel.axes.layers.get(rank) else { continue };
            let Some(parts) = traces::traces(layer, panel, webgl) else { continue };
            let (entry, count) = (entry(panel, rank), parts.len());
            // A series is known from step to step by its label or, if that changes, by its place in the legend.
            let has_it = |other: &&Panel<'_>| other.axes.layers.iter().any(|own| own.label == layer.label);
            let series = entry.map(|entry| match panels.len() > 1 && panels.iter().all(has_it) {
                true => format!("{index} {:?}", layer.label.as_deref().unwrap_or_default()),
                false => format!("{index} {entry}"),
            });
            for (part, mut json) in parts.into_iter().enumerate() {
                let entry = entry.filter(|_| part + 1 == count);
                json["showlegend"] = entry.is_some().into();
                if let Some(series) = &series {
                    merge(&mut json, json!({"legend": numbered("legend", index), "legendgroup": series}));
                }
                entry.into_iter().for_each(|entry| json["legendrank"] = (entry + 1).into());
                if has_ground(panel.axes) || layer.tight && panel.axes.shown_key().is_some() {
                    json["meta"] = FIXED_COLORS.into();
                }
                let trace = Trace { json, steps: steps.clone(), entry: entry.map(|entry| [index, entry]) };
                ordered.push((layer.depth(), trace));
            }
        }
    }
    ordered.sort_by_key(|trace| trace.0);
    let mut all: Vec<_> = ordered.into_iter().map(|trace| trace.1).collect();
    stack(&mut all);
    let in_space = panels.iter().any(|panel| panel.axes.camera.is_some());
    // Plotly leaves out the axes and colour bars that no trace uses.
    let mut step = 0;
    for run in panels.chunk_by(|a, b| a.axes.shown_key().is_some() == b.axes.shown_key().is_some()) {
        let steps = step..step + run.len();
        step = steps.end;
        let mut json = json!({"type": "scatter", "mode": "markers", "x": [null], "y": [null], "showlegend": false});
        if in_space {
            merge(&mut json, json!({"type": "scatter3d", "z": [null]}));
        }
        if run[0].axes.shown_key().is_some() {
            json["marker"] = json!({"color": [0], "coloraxis": numbered("coloraxis", index)});
        } else if steps.clone().all(|step| all.iter().any(|trace| trace.steps.contains(&step))) {
            continue;
        }
        all.push(Trace { json, steps, entry: None });
    }
    for trace in &mut all {
        let place = match trace.json["type"] == "surface" || trace.json["type"] == "scatter3d" {
            true => json!({"scene": numbered("scene", index)}),
            false => json!({"xaxis": numbered("x", index), "yaxis": numbered("y", index)}),
        };
        merge(&mut trace.json, place);
    }
    all
}

/// Keeps the traces in their order. Within one `zorder`, plotly draws heat maps, then bars, then the rest.
fn stack(traces: &mut [Trace]) {
    let (mut zorder, mut below) = (0, 0);
    for trace in traces {
        let Some(kind) = ["heatmap", "bar", "scatter"].iter().position(|kind| trace.json["type"] == *kind) else {
            continue;
        };
        zorder += usize::from(kind < below);
        below = kind;
        if zorder > 0 {
            trace.json["zorder"] = zorder.into();
        }
    }
}

/// What turns `from` into `to`. Null removes a field, and an object changes those fields or items that it names.
fn difference(from: &Value, to: &Value) -> Value {
    match (from, to) {
        (Value::Object(old), Value::Object(new)) => {
            let changed = old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter();
            let changed = changed.filter(|&key| from[key] != to[key]);
            changed.map(|key| (key.clone(), difference(&from[key], &to[key]))).collect()
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() && new.iter().all(Value::is_object) => {
            let changed = (0..new.len()).filter(|&i| old[i] != new[i]);
            changed.map(|i| (i.to_string(), difference(&old[i], &new[i]))).collect()
        }
        _ => to.clone(),
    }
}

/// For each layout, the attributes that are not the same in all of them, by plotly's dotted names.
fn relayouts(layouts: &[Value]) -> Vec<Value> {
    let mut paths = BTreeSet::new();
    for layout in layouts {
        for (key, change) in difference(&layouts[0], layout).as_object().into_iter().flatten() {
            match change.as_object().filter(|_| layouts.iter().all(|layout| layout[key].is_object())) {
                Some(fields) => paths.extend(fields.keys().map(|field| vec![key.clone(), field.clone()])),
                None => _ = paths.insert(vec![key.clone()]),
            }
        }
    }
    let value = |layout: &Value, path: &[String]| path.iter().fold(layout, |part, key| &part[key]).clone();
    layouts.iter().map(|layout| paths.iter().map(|path| (path.join("."), value(layout, path))).collect()).collect()
}

fn config() -> Value {
    let mut config = json!(Configuration::new().display_logo(false).typeset_math(false));
    // The view to come back to is the figure's own. Nothing comes of selecting points.
    config["doubleClick"] = "reset".into();
    config["modeBarButtonsToRemove"] =
        json!(["autoScale2d", "select2d", "lasso2d", "resetCameraDefault3d", "orbitRotation"]);
    // The wheel scrolls the page, even over a surface.
    config["scrollZoom"] = false.into();
    config
}

impl<'a> Chart<'a> {
    pub fn of(figure: &'a Figure) -> Self {
        let sheets = figure.sheets();
        let traces = (0..sheets[0].panels.len()).flat_map(|index| panel_traces(&sheets, index)).collect();
        Self { figure, sheets, traces }
    }

    /// One step at one width: `Scene` in viewer/types.d.ts.
    fn scene(&self, step: usize, sheet: &Sheet<'_>, page: &Page) -> Value {
        let shown = self.traces.iter().enumerate().filter(|(_, trace)| trace.steps.contains(&step));
        let wrapped = |(index, trace): (usize, &Trace)| {
            let [panel, entry] = trace.entry?;
            let label = plain(&page.panels[panel].legend.as_ref()?.labels[entry]);
            (trace.json["name"] != label).then(|| (index.to_string(), label.into()))
        };
        let mut scene = json!({"names": shown.filter_map(wrapped).collect::<Map<_, _>>()});
        scene["layout"] = Scene::new(sheet, page).layout();
        scene
    }

    /// What a step has at every width: `Step` in viewer/types.d.ts.
    fn step(&self, step: usize) -> Value {
        let sheet = &self.sheets[step];
        let mut named = Map::new();
        for (index, panel) in sheet.panels.iter().enumerate() {
            for (direction, view) in panel.views.iter().enumerate() {
                let names = ticks::chosen(panel.axes, direction, view);
                let axis = numbered(["xaxis", "yaxis"][direction], index);
                named.extend(names.map(|names| (axis, tick_lists(&names, view.scale))));
            }
        }
        let shown: Vec<_> = (0..self.traces.len()).filter(|&i| self.traces[i].steps.contains(&step)).collect();
        let (value, words) = (&self.figure.steps[step].value, self.figure.alternative(sheet));
        json!({"value": value, "words": words, "traces": shown, "named": named})
    }

    /// The text of a `Figure` in viewer/types.d.ts.
    pub fn for_viewer(&self) -> String {
        let (own, start) = (self.sheets[0].size[0], self.figure.start);
        let mut base = Value::Null;
        let mut arrangements = Vec::new();
        for width in [own].into_iter().chain(WIDTHS.into_iter().rev().filter(|&width| width < own)) {
            let narrowed = |sheet: &Sheet<'a>| if width < own { sheet.narrowed(width) } else { sheet.clone() };
            let sheets: Vec<_> = self.sheets.iter().map(narrowed).collect();
            let pages = layout::place(&sheets);
            let scene = |step: usize| self.scene(step, &sheets[step], &pages[step]);
            let first = scene(start);
            let change = |step| if step == start { json!({}) } else { difference(&first, &scene(step)) };
            let steps: Value = (0..sheets.len()).map(change).collect();
            if base.is_null() {
                base = first.clone();
            }
            arrangements.push(json!({"width": width, "change": difference(&base, &first), "steps": steps}));
        }
        let steps: Value = (0..self.sheets.len()).map(|step| self.step(step)).collect();
        let rest = json!({
            "config": config(), "scene": base, "arrangements": arrangements,
            "slider": self.figure.slider, "steps": steps, "start": start,
        });
        // The traces are most of it, and are written without being copied.
        let data: Vec<_> = self.traces.iter().map(|trace| &trace.json).collect();
        format!("{{\"data\":{},{}", serde_json::to_string(&data).expect("JSON can be written"), &rest.to_string()[1..])
    }

    /// Plotly's own slider, for a chart that is shown without the viewer.
    fn add_slider(&mut self, name: &str, layout: &mut Value, changes: Vec<Value>) {
        // The other traces are left alone, so one that the reader hid stays hidden.
        let varying = (0..self.traces.len()).filter(|&i| self.traces[i].steps.len() < self.sheets.len());
        let varying: Vec<_> = varying.collect();
        let steps = self.figure.steps.iter().zip(changes).enumerate().map(|(index, (step, change))| {
            let visible: Vec<_> = varying.iter().map(|&i| self.traces[i].steps.contains(&index)).collect();
            let restyle = if varying.is_empty() { json!({}) } else { json!({"visible": visible}) };
            json!({"label": plain(&step.value), "method": "update", "args": [restyle, change, varying]})
        });
        let [height, below] = [&layout["height"], &layout["margin"]["b"]].map(|side| side.as_f64().unwrap_or(0.0));
        merge(layout, json!({"height": height + SLIDER_HEIGHT, "margin": {"b": below + SLIDER_HEIGHT}}));
        layout["sliders"] = json!([{
            "active": self.figure.start, "steps": steps.collect::<Value>(), "pad": {"t": below - 2.0 * PADDING},
            "currentvalue": {"prefix": plain(&format!("{name} = ")), "font": {"size": 14}},
            "transition": {"duration": 0}, "ticklen": TICK_LENGTH, "minorticklen": 2,
        }]);
        for trace in &mut self.traces {
            trace.json["visible"] = trace.steps.contains(&self.figure.start).into();
        }
    }

    pub fn into_plotly(mut self) -> Value {
        let pages = layout::place(&self.sheets);
        let layouts = self.sheets.iter().zip(&pages).map(|(sheet, page)| Scene::new(sheet, page).layout());
        let layouts: Vec<_> = layouts.collect();
        let mut layout = layouts[self.figure.start].clone();
        if let Some(name) = &self.figure.slider {
            self.add_slider(name, &mut layout, relayouts(&layouts));
        }
        let mut whole = json!({"config": config()});
        (whole["data"], whole["layout"]) = (self.traces.into_iter().map(|trace| trace.json).collect(), layout);
        whole
    }
}

impl Figure {
    pub(super) fn needs_webgl(&self) -> bool {
        self.steps.iter().flat_map(|step| &step.axes).any(|axes| axes.camera.is_some() || needs_webgl(&axes.layers))
    }

    /// Plotly's `data`, `layout` and `config`, at the figure's own width.
    pub fn to_plotly(&self) -> Value {
        Chart::of(self).into_plotly()
    }

    pub fn to_json(&self) -> String {
        self.to_plotly().to_string()
    }
}
