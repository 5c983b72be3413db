//! Paints a whole page: frames, ticks, labels, legends and colour bars around the data.

use super::geometry::Rect;
use super::layout::{self, COLORBAR_GAP, COLORBAR_WIDTH, GAP, PADDING, Placed, TICK_LENGTH};
use super::legend::{INSET, Legend, SWATCH, entry_height};
use super::space::{self, Medium};
use super::{Canvas, Dot, Lettering};
use crate::model::color::Color;
use crate::model::layer::{Layer, Pen, Point, Shape, oriented};
use crate::model::style::Align::{self, End, Middle, Start};
use crate::sheet::{Panel, Sheet};

const FRAME: Pen = Pen { color: Color::FRAME, width: 1.0, dash: crate::Dash::Solid };

fn ink(size: f64, align: [Align; 2], angle: f64) -> Lettering {
    Lettering { size, color: Color::INK, align, angle }
}

pub(super) fn paint(canvas: &mut dyn Canvas, sheet: &Sheet<'_>) {
    let page = layout::place(std::slice::from_ref(sheet)).remove(0);
    canvas.text(&page.title.text, [page.size[0] / 2.0, PADDING + GAP], ink(page.title.size, [Middle, Start], 0.0));
    for (panel, placed) in sheet.panels.iter().zip(&page.panels) {
        let projection = placed.projection(panel);
        let layers = panel.axes.layers_bottom_up();
        let (backdrop, data) =
            layers.split_at(layers.iter().rposition(|layer| layer.is_ground()).map_or(0, |at| at + 1));
        projection.paint(canvas, backdrop);
        grid(canvas, panel, placed);
        projection.paint(canvas, data);
        if let Some(camera) = panel.axes.camera {
            space::paint(canvas, panel, camera, placed.rect, Medium::Picture(placed.tick_size));
        }
        if !panel.axes.is_frameless() {
            frame(canvas, panel, placed);
        }
        let [x, y] = placed.rect.at([0.5, 0.0]);
        canvas.text(&placed.title.text, [x, y - GAP], ink(placed.title.size, [Middle, End], 0.0));
        colorbar(canvas, panel, placed);
        legend(canvas, panel, placed);
    }
}

fn grid(canvas: &mut dyn Canvas, panel: &Panel<'_>, placed: &Placed) {
    for direction in (0..2).filter(|&i| panel.axes.both()[i].grid && !panel.axes.is_frameless()) {
        let lines = placed.ticks[direction].iter().map(|tick| {
            let at = placed.projection(panel).along(direction, tick.0);
            [placed.rect.min, placed.rect.max].map(|end| oriented(direction, at, end[1 - direction])).to_vec()
        });
        canvas.stroke(&lines.collect::<Vec<_>>(), Pen::solid(Color::GRID, 1.0));
    }
}

fn frame(canvas: &mut dyn Canvas, panel: &Panel<'_>, placed: &Placed) {
    let rect = placed.rect;
    let mut lines = vec![rect.outline()];
    let turned = match placed.rotation {
        0.0 => [Middle, Start],
        ..0.0 => [Start, Middle],
        _ => [End, Middle],
    };
    let letterings = [ink(placed.tick_size, turned, placed.rotation), ink(placed.tick_size, [End, Middle], 0.0)];
    for (direction, (edge, outwards)) in [(rect.max[1], 1.0), (rect.min[0], -1.0)].into_iter().enumerate() {
        let out = |at: f64, by: f64| oriented(direction, at, edge + outwards * by);
        for (value, label) in &placed.ticks[direction] {
            let at = placed.projection(panel).along(direction, *value);
            lines.push(vec![out(at, 0.0), out(at, TICK_LENGTH)]);
            if panel.numbered[direction] {
                let gap = if letterings[direction].align[1] == Start { GAP / 2.0 } else { GAP };
                canvas.text(label, out(at, TICK_LENGTH + gap), letterings[direction]);
            }
        }
        let label = &placed.labels[direction];
        let lettering = [ink(label.size, [Middle, Start], 0.0), ink(label.size, [Middle, End], 90.0)][direction];
        let at = out(rect.at([0.5, 0.5])[direction], placed.reach[direction] + GAP * direction as f64);
        canvas.text(&label.text, at, lettering);
    }
    canvas.stroke(&lines, FRAME);
}

fn colorbar(canvas: &mut dyn Canvas, panel: &Panel<'_>, placed: &Placed) {
    let Some((key, _)) = panel.axes.shown_key() else { return };
    let height = placed.rect.size()[1];
    let bar = Rect::new([placed.rect.max[0] + COLORBAR_GAP, placed.rect.min[1]], [COLORBAR_WIDTH, height]);
    canvas.image(bar, &|xs, ys| {
        ys.iter().flat_map(|y| std::iter::repeat_n(key.at((bar.max[1] - y) / height), xs.len())).collect()
    });
    let mut lines = vec![bar.outline()];
    for (share, text) in &placed.color_ticks {
        let [x, y] = bar.at([1.0, 1.0 - share]);
        lines.push(vec![[x, y], [x + TICK_LENGTH, y]]);
        canvas.text(text, [x + TICK_LENGTH + GAP, y], ink(placed.tick_size, [Start, Middle], 0.0));
    }
    canvas.stroke(&lines, FRAME);
    let [x, y] = bar.at([1.0, 0.5]);
    let x = x + TICK_LENGTH + 2.0 * GAP + layout::extent(&placed.color_ticks, placed.tick_size)[0];
    canvas.text(&placed.color_label.text, [x, y], ink(placed.color_label.size, [Middle, Start], 90.0));
}

fn legend(canvas: &mut dyn Canvas, panel: &Panel<'_>, placed: &Placed) {
    let Some(Legend { rect, labels, .. }) = &placed.legend else { return };
    canvas.bar(*rect, Color::BACKING, Some(Pen::solid(Color::GRID, 1.0)));
    let entries = panel.axes.legend_entries();
    let (left, mut top) = (rect.min[0] + PADDING, rect.min[1] + INSET);
    for (index, ((layer, _), label)) in entries.iter().zip(labels).enumerate() {
        let height = entry_height(label, placed.tick_size);
        let (middle, lettering) = (top + height / 2.0, ink(placed.tick_size, [Start, Middle], 0.0));
        if index + 1 < entries.len() && top + height + entry_height("", placed.tick_size) > rect.max[1] {
            return canvas.text(&format!("+ {} more", entries.len() - index), [left, middle], lettering);
        }
        swatch(canvas, layer, [left + SWATCH / 2.0, middle], [SWATCH - GAP, 10.0]);
        canvas.text(label, [left + SWATCH + GAP, middle], lettering);
        top += height;
    }
}

/// A sample of a layer, for its line of the legend.
pub(super) fn swatch(canvas: &mut dyn Canvas, layer: &Layer, at: Point, size: [f64; 2]) {
    let rect = Rect::new([0, 1].map(|i| at[i] - size[i] / 2.0), size);
    match layer.shape {
        Shape::Bars { .. } => return canvas.bar(rect, layer.color(0), layer.edge),
        Shape::Area(_) => return canvas.fill(&[rect.outline()], layer.color(0)),
        _ => {}
    }
    if let Some(pen) = layer.line.or(layer.marker.is_none().then(|| layer.error_pen())) {
        canvas.stroke(&[vec![rect.at([0.0, 0.5]), rect.at([1.0, 0.5])]], pen);
    }
    if let Some(marker) = layer.marker {
        let dot = Dot { at, size: layer.size(0).clamp(4.0, 12.0), color: layer.color(0) };
        canvas.dots(&[dot], marker, layer.edge, rect.grown(SWATCH));
    }
}
