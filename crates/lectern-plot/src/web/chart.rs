//! A whole figure as plotly data. The layout is plain JSON, since the crate's typed one stops at eight axes.

use std::sync::Arc;

use plotly::Configuration;
use serde_json::{Value, json};

use super::{coordinate, merge, numbered, plain, traces};
use crate::draw::Rect;
use crate::draw::layout::{self, COLORBAR_GAP, COLORBAR_WIDTH, FONT_FAMILY, GAP, PADDING, Placed, TICK_LENGTH};
use crate::model::axes::Scale;
use crate::model::color::Color;
use crate::model::figure::Figure;
use crate::model::layer::{Layer, POINT, Point, Shape};
use crate::model::style::Align;
use crate::sheet::{Sheet, View};

/// Past this many points in a panel, a browser needs WebGL to stay responsive.
const MAX_SVG_POINTS: usize = 10_000;
const SLIDER_HEIGHT: f64 = 80.0;
const LETTERS: [&str; 2] = ["x", "y"];

fn anchors(align: [Align; 2]) -> Value {
    let [across, down] = align.map(|align| align as usize);
    let (xanchor, yanchor) = (["left", "center", "right"][across], ["top", "middle", "bottom"][down]);
    json!({"xanchor": xanchor, "yanchor": yanchor})
}

/// A position as ranges and annotations want it: on a log axis, the exponent.
fn position(value: f64, view: &View) -> Value {
    coordinate(view.scale.forward(value), view.scale)
}

struct Chart<'a> {
    sheets: Vec<Sheet<'a>>,
    placed: Vec<Placed>,
    /// The box around all frames, which plotly calls the paper. Margins keep their size when the page narrows.
    paper: Rect,
}

impl Chart<'_> {
    fn on_paper(&self, point: Point) -> Point {
        let [x, y] = [0, 1].map(|i| (point[i] - self.paper.min[i]) / self.paper.size()[i]);
        [x, 1.0 - y]
    }

    fn axis(&self, sheet: &Sheet<'_>, index: usize, direction: usize) -> Value {
        let (panel, placed) = (&sheet.panels[index], &self.placed[index]);
        let (axis, view, ticks) = (panel.axes.both()[direction], &panel.views[direction], &placed.ticks[direction]);
        let domain =
            [[0.0, 1.0], [1.0, 0.0]].map(|corner| self.on_paper(placed.rect.at(corner))[direction].clamp(0.0, 1.0));
        let kind = ["linear", "log", "date"][view.scale as usize];
        let mut json = json!({
            "type": kind,
            "domain": domain,
            "anchor": numbered(LETTERS[1 - direction], index),
            "range": [coordinate(view.start, view.scale), coordinate(view.end, view.scale)],
            "visible": !panel.axes.bare,
            "title": {"text": plain(&axis.label), "font": {"size": placed.sizes.label}, "standoff": GAP + 2.0},
            "showgrid": axis.grid, "gridcolor": Color::GRID.to_string(), "zeroline": false,
            "showline": true, "mirror": true, "linecolor": Color::FRAME.to_string(),
            "ticks": "outside", "ticklen": TICK_LENGTH, "tickcolor": Color::FRAME.to_string(),
            "showticklabels": panel.numbered[direction],
            "tickangle": if direction == 0 { 0.0 - placed.rotation } else { 0.0 },
            "exponentformat": "e", "minexponent": 5,
        });
        merge(&mut json, self.ticks(sheet, index, direction));
        // This many makes plotly choose the same step.
        let steps = ticks.get(..2).map_or(1.0, |pair| 1.0 / (view.share(pair[1].0) - view.share(pair[0].0)).abs());
        json["nticks"] = ((steps + 1e-6).min(100.0) as usize + 1).into();
        if panel.leaders[direction] != index {
            json["matches"] = numbered(LETTERS[direction], panel.leaders[direction]).into();
        }
        if panel.axes.equal {
            json["constrain"] = "domain".into();
            if direction == 1 && panel.leaders == [index; 2] {
                json["scaleanchor"] = numbered("x", index).into();
            }
        }
        json
    }

    /// Plotly chooses ordinary ticks itself, so that they follow a zoom.
    fn ticks(&self, sheet: &Sheet<'_>, index: usize, direction: usize) -> Value {
        let (panel, fitted) = (&sheet.panels[index], &self.placed[index].ticks[direction]);
        let view = &panel.views[direction];
        let ticks = match crate::ticks::chosen(panel.axes, direction, view) {
            // Another step of the slider may name other things; it gets as many names as the first.
            Some(all) => all.iter().step_by(all.len().div_ceil(fitted.len().max(1)).max(1)).cloned().collect(),
            None if view.scale == Scale::Log => fitted.clone(),
            None => return json!({"tickmode": "auto"}),
        };
        let (values, labels): (Vec<_>, Vec<_>) =
            ticks.iter().map(|tick| (coordinate(tick.0, view.scale), plain(&tick.1))).unzip();
        json!({"tickmode": "array", "tickvals": values, "ticktext": labels})
    }

    /// The parts of the layout that may differ between the steps of a slider.
    fn overlay(&self, sheet: &Sheet<'_>) -> Value {
        let (mut annotations, mut shapes) = (Vec::new(), Vec::new());
        for (index, (panel, placed)) in sheet.panels.iter().zip(&self.placed).enumerate() {
            let names = LETTERS.map(|letter| numbered(letter, index));
            if !panel.title.is_empty() {
                annotations.push(json!({
                    "text": plain(&panel.title), "font": {"size": placed.title_size(panel)},
                    "xref": format!("{} domain", names[0]), "yref": format!("{} domain", names[1]),
                    "x": 0.5, "y": 1, "xanchor": "center", "yanchor": "bottom", "yshift": GAP / 2.0, "showarrow": false,
                }));
            }
            for (rank, layer) in panel.axes.layers.iter().enumerate() {
                match (&layer.shape, layer.line) {
                    (&Shape::Rule { direction, at }, Some(pen)) if panel.views[direction].share(at).is_finite() => {
                        let (along, across) = (LETTERS[direction], LETTERS[1 - direction]);
                        let at = coordinate(at, panel.views[direction].scale);
                        let mut shape = json!({
                            "type": "line", "line": traces::line(pen), "name": plain(layer.label.as_deref().unwrap_or("")),
                            format!("{along}ref"): names[direction], format!("{along}0"): at, format!("{along}1"): at,
                            format!("{across}ref"): format!("{} domain", names[1 - direction]),
                            format!("{across}0"): 0, format!("{across}1"): 1,
                        });
                        merge(&mut shape, listing(sheet, index, rank));
                        shapes.push(shape);
                    }
                    (Shape::Note(note), _) if (0..2).all(|i| panel.views[i].share(note.at[i]).is_finite()) => {
                        let place = |point: Point| [0, 1].map(|i| position(point[i], &panel.views[i]));
                        let ([x, y], [ax, ay]) = (place(note.arrow_to.unwrap_or(note.at)), place(note.at));
                        let color = layer.color(0).to_string();
                        let mut annotation = json!({
                            "text": plain(&note.text), "font": {"size": note.size * POINT, "color": color},
                            "xref": names[0], "yref": names[1], "axref": names[0], "ayref": names[1],
                            "x": x, "y": y, "ax": ax, "ay": ay, "borderpad": 0,
                            "showarrow": note.arrow_to.is_some(), "arrowhead": 2, "arrowwidth": 1.2, "arrowcolor": color,
                        });
                        merge(&mut annotation, anchors(note.align));
                        annotations.push(annotation);
                    }
                    _ => {}
                }
            }
        }
        json!({"annotations": annotations, "shapes": shapes})
    }

    /// An empty trace that carries a panel's colour bar.
    fn colorbar(&self, sheet: &Sheet<'_>, index: usize) -> Option<Value> {
        let (scale, label) = sheet.panels[index].axes.shown_scale()?;
        let placed = &self.placed[index];
        let [x, y] = self.on_paper(placed.rect.at([1.0, 0.5]));
        let mut marker = json!(traces::scaled_marker(&scale).color_array(vec![scale.low]).show_scale(true));
        marker["colorbar"] = json!({
            "x": x, "y": y, "xpad": COLORBAR_GAP, "ypad": 0, "thickness": COLORBAR_WIDTH,
            "len": placed.rect.size()[1] / self.paper.size()[1], "outlinecolor": Color::FRAME.to_string(),
            "ticks": "outside", "ticklen": TICK_LENGTH, "nticks": placed.color_ticks.len() + 1, "exponentformat": "e",
            "title": {"text": plain(label), "side": "right", "font": {"size": placed.sizes.label}},
        });
        Some(
            json!({"type": "scatter", "mode": "markers", "x": [null], "y": [null], "showlegend": false, "marker": marker}),
        )
    }

    /// Each trace with the steps that show it. A layer that stays the same from step to step is sent once.
    fn traces(&self) -> Vec<(Value, std::ops::Range<usize>)> {
        let mut all: Vec<(Value, std::ops::Range<usize>)> = Vec::new();
        for index in 0..self.placed.len() {
            let first = all.len();
            let panels = || self.sheets.iter().map(|sheet| &sheet.panels[index]);
            // WebGL lies over everything else, so all of a panel's series use it or none does.
            let webgl = panels().any(|panel| needs_webgl(&panel.axes.layers));
            let mut ordered = Vec::new();
            for rank in 0..panels().map(|panel| panel.axes.layers.len()).max().unwrap_or(0) {
                let mut step = 0;
                let layers: Vec<_> = panels().map(|panel| panel.axes.layers.get(rank)).collect();
                for run in layers.chunk_by(|a, b| a.zip(*b).is_some_and(|(a, b)| Arc::ptr_eq(a, b))) {
                    let sheet = &self.sheets[step];
                    if let Some(layer) = run[0]
                        && let Some(mut trace) = traces::trace(layer, &sheet.panels[index].views, webgl)
                    {
                        merge(&mut trace, listing(sheet, index, rank));
                        ordered.push((layer.depth(), (trace, step..step + run.len())));
                    }
                    step += run.len();
                }
            }
            ordered.sort_by_key(|entry| entry.0);
            all.extend(ordered.into_iter().map(|entry| entry.1));
            let bars = self.sheets.iter().enumerate();
            all.extend(bars.filter_map(|(step, sheet)| Some((self.colorbar(sheet, index)?, step..step + 1))));
            if all.len() == first {
                // Plotly leaves out axes that no trace uses.
                all.push((json!({"type": "scatter", "x": [], "y": [], "showlegend": false}), 0..self.sheets.len()));
            }
            for (trace, _) in &mut all[first..] {
                merge(trace, json!({"xaxis": numbered("x", index), "yaxis": numbered("y", index)}));
            }
        }
        all
    }

    fn page(&self) -> Value {
        let sheet = &self.sheets[0];
        let mut page = json!({
            "width": sheet.size[0], "height": sheet.size[1],
            "margin": {
                "l": self.paper.min[0], "t": self.paper.min[1], "autoexpand": false,
                "r": sheet.size[0] - self.paper.max[0], "b": sheet.size[1] - self.paper.max[1],
            },
            "font": {"family": FONT_FAMILY, "size": self.placed[0].sizes.tick, "color": Color::INK.to_string()},
            "paper_bgcolor": "#ffffff", "plot_bgcolor": "#ffffff", "barmode": "overlay", "hovermode": "closest",
            "showlegend": true, "modebar": {"orientation": "v"},
            "title": {
                "text": plain(sheet.title), "font": {"size": layout::suptitle_size(sheet)},
                "x": 0.5, "y": 1, "yanchor": "top", "pad": {"t": PADDING + 2.0 * GAP},
            },
        });
        merge(&mut page, self.overlay(sheet));
        for (index, placed) in self.placed.iter().enumerate() {
            page[numbered("xaxis", index)] = self.axis(sheet, index, 0);
            page[numbered("yaxis", index)] = self.axis(sheet, index, 1);
            if let Some((rect, align)) = placed.legend {
                let [x, y] = self.on_paper(rect.at(align.map(Align::share)));
                let mut legend = json!({
                    "x": x, "y": y, "traceorder": "normal", "borderwidth": 1, "bordercolor": Color::GRID.to_string(),
                    "bgcolor": Color::WHITE.faded(0.85).to_string(),
                });
                merge(&mut legend, anchors(align));
                page[numbered("legend", index)] = legend;
            }
        }
        page
    }

    /// What moving the slider to a step changes in the layout.
    fn relayout(&self, sheet: &Sheet<'_>) -> Value {
        let mut changes = self.overlay(sheet);
        changes["title.text"] = plain(sheet.title).into();
        for (index, panel) in sheet.panels.iter().enumerate() {
            for (direction, axis) in panel.axes.both().into_iter().enumerate() {
                let name = numbered(["xaxis", "yaxis"][direction], index);
                changes[format!("{name}.title.text")] = plain(&axis.label).into();
                for (key, value) in self.ticks(sheet, index, direction).as_object().into_iter().flatten() {
                    changes[format!("{name}.{key}")] = value.clone();
                }
            }
        }
        changes
    }
}

/// Whether and where the `rank`-th layer of a panel is listed in a legend.
fn listing(sheet: &Sheet<'_>, index: usize, rank: usize) -> Value {
    let axes = sheet.panels[index].axes;
    match axes.legend.and(axes.layers[rank].label.as_ref()) {
        Some(_) => json!({"showlegend": true, "legend": numbered("legend", index), "legendrank": rank + 1}),
        None => json!({"showlegend": false}),
    }
}

fn needs_webgl(layers: &[Arc<Layer>]) -> bool {
    let count = |layer: &Layer| match &layer.shape {
        Shape::Series { points, .. } if !layer.tight => points.len(),
        _ => 0,
    };
    layers.iter().map(|layer| count(layer)).sum::<usize>() > MAX_SVG_POINTS
}

impl Figure {
    pub(super) fn needs_webgl(&self) -> bool {
        self.steps.iter().flat_map(|step| &step.axes).any(|axes| needs_webgl(&axes.layers))
    }

    /// Plotly's `data`, `layout` and `config`.
    pub fn to_plotly(&self) -> Value {
        let sheets = self.sheets();
        let placed = layout::place(&sheets[0]);
        let paper = placed.iter().map(|placed| placed.rect).fold(placed[0].rect, |all, rect| Rect {
            min: [0, 1].map(|i| all.min[i].min(rect.min[i])),
            max: [0, 1].map(|i| all.max[i].max(rect.max[i])),
        });
        let chart = Chart { sheets, placed, paper };
        let (mut traces, mut page) = (chart.traces(), chart.page());
        if let Some(name) = &self.slider {
            let steps = chart.sheets.iter().zip(&self.steps).enumerate().map(|(index, (sheet, step))| {
                let visible: Vec<_> = traces.iter().map(|trace| trace.1.contains(&index)).collect();
                json!({"label": plain(&step.value), "method": "update", "args": [{"visible": visible}, chart.relayout(sheet)]})
            });
            let (height, below) = (chart.sheets[0].size[1], chart.sheets[0].size[1] - paper.max[1]);
            merge(&mut page, json!({"height": height + SLIDER_HEIGHT, "margin": {"b": below + SLIDER_HEIGHT}}));
            page["sliders"] = json!([{
                "active": 0, "steps": steps.collect::<Vec<_>>(), "pad": {"t": below - 2.0 * PADDING},
                "currentvalue": {"prefix": plain(&format!("{name} = ")), "font": {"size": 14}},
                "transition": {"duration": 0}, "ticklen": TICK_LENGTH, "minorticklen": 2,
            }]);
            traces.iter_mut().for_each(|(trace, steps)| trace["visible"] = steps.contains(&0).into());
        }
        let config = Configuration::new().display_logo(false).typeset_math(false);
        let mut whole = json!({"config": config});
        (whole["data"], whole["layout"]) = (traces.into_iter().map(|trace| trace.0).collect(), page);
        whole
    }

    pub fn to_json(&self) -> String {
        self.to_plotly().to_string()
    }
}
