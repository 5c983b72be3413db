//! One laid-out sheet as a plotly layout. It is plain JSON, since the crate's typed one stops at eight axes.

use serde_json::{Value, json};

use super::{coordinate, merge, numbered, plain, space, traces};
use crate::draw::Rect;
use crate::draw::font::Words;
use crate::draw::layout::{COLORBAR_GAP, COLORBAR_WIDTH, FONT_FAMILY, GAP, PADDING, Page, TICK_LENGTH};
use crate::model::axes::{Axes, Scale};
use crate::model::color::Color;
use crate::model::layer::{POINT, Point, Shape};
use crate::model::style::Align;
use crate::sheet::{Sheet, View};
use crate::ticks::{self, Tick};

const LETTERS: [&str; 2] = ["x", "y"];
/// Marks a trace or a note that the viewer must not adapt to a dark theme.
pub const FIXED_COLORS: &str = "fixed colours";

fn anchors(align: [Align; 2]) -> Value {
    let [across, down] = align.map(|align| align as usize);
    let (xanchor, yanchor) = (["left", "center", "right"][across], ["top", "middle", "bottom"][down]);
    json!({"xanchor": xanchor, "yanchor": yanchor})
}

/// A position as annotations want it: on a log axis, the exponent.
fn position(value: f64, view: &View) -> Value {
    coordinate(view.scale.forward(value), view.scale)
}

fn words(words: &Words) -> Value {
    json!({"text": plain(&words.text), "font": {"size": words.size}})
}

pub fn tick_lists(ticks: &[Tick], scale: Scale) -> Value {
    let (values, labels): (Vec<_>, Vec<_>) =
        ticks.iter().map(|tick| (coordinate(tick.0, scale), plain(&tick.1))).unzip();
    json!({"tickvals": values, "ticktext": labels})
}

/// Whether the panel has a coloured ground of its own, on which marks look the same in a dark theme.
pub fn has_ground(axes: &Axes) -> bool {
    axes.layers.iter().any(|layer| layer.is_ground())
}

pub struct Scene<'a> {
    sheet: &'a Sheet<'a>,
    page: &'a Page,
    /// The box around all frames, which plotly calls the paper. Margins keep their size when the page widens.
    paper: Rect,
}

impl<'a> Scene<'a> {
    pub fn new(sheet: &'a Sheet<'a>, page: &'a Page) -> Self {
        let paper = page.panels.iter().map(|placed| placed.rect).fold(page.panels[0].rect, |all, rect| Rect {
            min: [0, 1].map(|i| all.min[i].min(rect.min[i])),
            max: [0, 1].map(|i| all.max[i].max(rect.max[i])),
        });
        Self { sheet, page, paper }
    }

    fn on_paper(&self, point: Point) -> Point {
        let [x, y] = [0, 1].map(|i| (point[i] - self.paper.min[i]) / self.paper.size()[i]);
        [x, 1.0 - y].map(|share| (share * 1e5).round() / 1e5)
    }

    fn domain(&self, index: usize, direction: usize) -> [f64; 2] {
        let rect = self.page.panels[index].rect;
        [[0.0, 1.0], [1.0, 0.0]].map(|corner| self.on_paper(rect.at(corner))[direction].clamp(0.0, 1.0))
    }

    fn axis(&self, index: usize, direction: usize) -> Value {
        let (panel, placed) = (&self.sheet.panels[index], &self.page.panels[index]);
        let (axis, view, ticks) = (panel.axes.both()[direction], &panel.views[direction], &placed.ticks[direction]);
        let kind = ["linear", "log", "date"][view.scale as usize];
        // Where plotly chooses ticks, as it does after a zoom, they are about as many as ours.
        let steps = ticks.get(..2).map_or(1.0, |pair| 1.0 / (view.share(pair[1].0) - view.share(pair[0].0)).abs());
        let mut json = json!({
            "type": kind,
            "domain": self.domain(index, direction),
            "anchor": numbered(LETTERS[1 - direction], index),
            "range": [coordinate(view.start, view.scale), coordinate(view.end, view.scale)],
            "visible": !panel.axes.is_frameless(),
            "title": words(&placed.labels[direction]),
            "showgrid": axis.grid, "gridcolor": Color::GRID.to_string(), "zeroline": false,
            "ticks": "outside", "ticklen": TICK_LENGTH, "tickcolor": Color::FRAME.to_string(),
            "showticklabels": panel.numbered[direction], "ticklabeloverflow": "allow",
            "tickangle": if direction == 0 { 0.0 - placed.rotation } else { 0.0 },
            "tickmode": if ticks::chosen(panel.axes, direction, view).is_some() { "array" } else { "auto" },
            "nticks": (steps + 1e-6).clamp(2.0, 100.0) as usize + 1, "exponentformat": "e", "minexponent": 7,
        });
        json["title"]["standoff"] = (GAP + 2.0).into();
        merge(&mut json, tick_lists(ticks, view.scale));
        if view.scale == Scale::Log {
            // Otherwise plotly writes 20 as a small 2.
            json["tickformat"] = ".7~g".into();
        }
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

    /// The panel's title and notes.
    fn annotations(&self, index: usize) -> Vec<Value> {
        let (panel, placed) = (&self.sheet.panels[index], &self.page.panels[index]);
        let names = LETTERS.map(|letter| numbered(letter, index));
        let mut annotations = Vec::new();
        if !panel.title.is_empty() {
            let mut title = json!({
                "xref": format!("{} domain", names[0]), "yref": format!("{} domain", names[1]),
                "x": 0.5, "y": 1, "xanchor": "center", "yanchor": "bottom", "yshift": GAP / 2.0, "showarrow": false,
            });
            if panel.axes.camera.is_some() {
                let [x, y] = self.on_paper(placed.rect.at([0.5, 0.0]));
                merge(&mut title, json!({"xref": "paper", "yref": "paper", "x": x, "y": y}));
            }
            merge(&mut title, words(&placed.title));
            annotations.push(title);
        }
        for layer in &panel.axes.layers {
            let is_shown = |point: &Point| (0..2).all(|i| panel.views[i].shows(point[i]));
            let Shape::Note(note) = &layer.shape else { continue };
            if !(0..2).all(|i| panel.views[i].share(note.at[i]).is_finite()) {
                continue;
            }
            let tip = note.arrow_to.filter(|tip| is_shown(tip) && is_shown(&note.at));
            let place = |point: Point| [0, 1].map(|i| position(point[i], &panel.views[i]));
            let ([x, y], [ax, ay]) = (place(tip.unwrap_or(note.at)), place(note.at));
            let (color, align) = (layer.color(0).to_string(), anchors(note.align));
            let mut annotation = json!({
                "text": plain(&note.text), "font": {"size": note.size * POINT, "color": color},
                "xref": names[0], "yref": names[1], "axref": names[0], "ayref": names[1],
                "x": x, "y": y, "ax": ax, "ay": ay, "borderpad": 0, "align": align["xanchor"],
                "showarrow": tip.is_some(), "arrowhead": 2, "arrowwidth": 1.2, "arrowcolor": color,
                "name": if has_ground(panel.axes) { FIXED_COLORS } else { "note" },
            });
            if layer.is_backed {
                annotation["bgcolor"] = Color::BACKING.to_string().into();
            }
            merge(&mut annotation, align);
            annotations.push(annotation);
        }
        annotations
    }

    /// A shape, since plotly loses the lines of its axes when a trace has a `zorder`.
    fn frame(&self, index: usize) -> Option<Value> {
        let [xref, yref] = LETTERS.map(|letter| format!("{} domain", numbered(letter, index)));
        let line = json!({"color": Color::FRAME.to_string(), "width": 1});
        let frame =
            json!({"type": "rect", "xref": xref, "yref": yref, "x0": 0, "x1": 1, "y0": 0, "y1": 1, "line": line});
        (!self.sheet.panels[index].axes.is_frameless()).then_some(frame)
    }

    /// The grid once more, where an image or filled contours would hide plotly's own.
    fn grid_over_ground(&self, index: usize) -> Vec<Value> {
        let panel = &self.sheet.panels[index];
        let is_hidden = |&i: &usize| panel.axes.both()[i].grid && !panel.axes.is_frameless() && has_ground(panel.axes);
        let lines = |direction: usize| {
            let (along, across) = (LETTERS[direction], LETTERS[1 - direction]);
            self.page.panels[index].ticks[direction].iter().map(move |tick| {
                let at = coordinate(tick.0, panel.views[direction].scale);
                json!({
                    "type": "line", "line": {"color": Color::GRID.to_string(), "width": 1},
                    format!("{along}ref"): numbered(along, index), format!("{along}0"): at, format!("{along}1"): at,
                    format!("{across}ref"): format!("{} domain", numbered(across, index)),
                    format!("{across}0"): 0, format!("{across}1"): 1,
                })
            })
        };
        (0..2).filter(is_hidden).flat_map(lines).collect()
    }

    fn colorbar(&self, index: usize) -> Option<Value> {
        let (key, _) = self.sheet.panels[index].axes.shown_key()?;
        let placed = &self.page.panels[index];
        let [x, y] = self.on_paper(placed.rect.at([1.0, 0.5]));
        let mut bar = json!({
            "x": x, "y": y, "xpad": COLORBAR_GAP, "ypad": 0, "thickness": COLORBAR_WIDTH,
            "len": placed.rect.size()[1] / self.paper.size()[1], "outlinecolor": Color::FRAME.to_string(),
            "ticks": "outside", "ticklen": TICK_LENGTH, "tickcolor": Color::FRAME.to_string(),
            "ticklabeloverflow": "allow", "title": words(&placed.color_label),
        });
        bar["title"]["side"] = "right".into();
        merge(&mut bar, tick_lists(&placed.color_ticks, Scale::Linear));
        Some(json!({"cmin": 0, "cmax": 1, "colorscale": traces::stops(key), "colorbar": bar}))
    }

    fn legend(&self, index: usize) -> Option<Value> {
        let legend = self.page.panels[index].legend.as_ref()?;
        let [x, y] = self.on_paper(legend.rect.at(legend.anchor.map(Align::share)));
        let mut json = json!({
            "x": x, "y": y, "traceorder": "normal", "borderwidth": 1, "bordercolor": Color::GRID.to_string(),
            "bgcolor": Color::BACKING.to_string(),
        });
        merge(&mut json, anchors(legend.anchor));
        Some(json)
    }

    pub fn layout(&self) -> Value {
        let ([width, height], paper) = (self.page.size, self.paper);
        let panels = 0..self.page.panels.len();
        let shapes = |index| self.grid_over_ground(index).into_iter().chain(self.frame(index));
        let mut layout = json!({
            "width": width, "height": height,
            "margin": {
                "l": paper.min[0], "t": paper.min[1], "r": width - paper.max[0], "b": height - paper.max[1],
                "autoexpand": false,
            },
            "font": {"family": FONT_FAMILY, "size": self.page.panels[0].tick_size, "color": Color::INK.to_string()},
            "paper_bgcolor": "#ffffff", "plot_bgcolor": "#ffffff", "barmode": "overlay", "hovermode": "closest",
            "hoverlabel": {"namelength": -1}, "showlegend": true, "modebar": {"orientation": "v"},
            // A decimal point, and nothing between thousands.
            "separators": ".",
            "title": {"x": 0.5, "y": 1.0 - (PADDING + GAP + self.page.title.size) / height, "yanchor": "bottom"},
            "shapes": panels.clone().flat_map(shapes).collect::<Value>(),
            "annotations": panels.clone().flat_map(|index| self.annotations(index)).collect::<Value>(),
        });
        merge(&mut layout["title"], words(&self.page.title));
        for index in panels {
            let (panel, size) = (&self.sheet.panels[index], self.page.panels[index].rect.size());
            let (camera, domain) = (panel.axes.camera, [0, 1].map(|direction| self.domain(index, direction)));
            let parts = [
                ("scene", camera.map(|camera| space::scene(panel, camera, domain, size))),
                ("xaxis", camera.is_none().then(|| self.axis(index, 0))),
                ("yaxis", camera.is_none().then(|| self.axis(index, 1))),
                ("coloraxis", self.colorbar(index)),
                ("legend", self.legend(index)),
            ];
            for (name, part) in parts {
                part.into_iter().for_each(|part| layout[numbered(name, index)] = part);
            }
        }
        layout
    }
}
