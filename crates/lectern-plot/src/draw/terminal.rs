//! Lays a figure out in characters.

use super::cells::{Cells, DOTS, text_width};
use super::furniture::swatch;
use super::geometry::Rect;
use super::marks::Projection;
use super::space::{self, Medium};
use super::{Canvas, Lettering};
use crate::model::color::Color;
use crate::model::style::Align;
use crate::sheet::{Panel, Sheet};
use crate::text::{lines, one_line, shortened};
use crate::ticks;

const MAX_WIDTH: usize = 160;
const MAX_PANEL_WIDTH: usize = 84;
/// Panels that would be narrower than this move to the next row.
const MIN_PANEL_WIDTH: usize = 20;
const MAX_LEGEND_ENTRIES: usize = 20;
const FRAME: Color = Color::hex(0x8a8a8a);

pub fn render(sheet: &Sheet<'_>, width: usize, colour: bool) -> String {
    let width = width.clamp(MIN_PANEL_WIDTH, MAX_WIDTH);
    let wraps = sheet.columns.div_ceil(width / MIN_PANEL_WIDTH);
    let across = sheet.columns.div_ceil(wraps);
    let each = (width / across).min(MAX_PANEL_WIDTH);
    let height = if across == 1 && sheet.panels.len() > 1 { 9 } else { (each / 5 + 2).clamp(7, 16) };
    let mut rows = centred(sheet.title, 0, each * across, colour);
    for panels in sheet.panels.chunks(across) {
        let blocks: Vec<_> = panels.iter().map(|panel| Block::new(panel, each, height, colour)).collect();
        let above = blocks.iter().map(|block| block.above).max().unwrap_or(0);
        let total = blocks.iter().map(|block| above - block.above + block.rows.len()).max().unwrap_or(0);
        let blank = " ".repeat(each);
        rows.extend((0..total).map(|row| {
            let own = |block: &Block| block.rows.get((row + block.above).checked_sub(above)?).cloned();
            blocks.iter().map(|block| own(block).unwrap_or_else(|| blank.clone())).collect::<String>()
        }));
    }
    rows.iter().map(|row| format!("{}\n", row.trim_end())).collect()
}

/// The lines of `text`, centred in what is left of `width` after `indent`.
fn centred(text: &str, indent: usize, width: usize, colour: bool) -> Vec<String> {
    let lines: Vec<_> = lines(text).iter().map(|line| one_line(line, width - 1)).collect();
    let mut cells = Cells::new(width, lines.len(), colour);
    let lettering = Lettering { size: 0.0, color: Color::INK, align: [Align::Middle; 2], angle: 0.0 };
    cells.text(&lines.join("\n"), [(indent + width) as f64 / 2.0 * DOTS[0], 0.0], lettering);
    cells.rows()
}

/// The rows of one panel, of which `above` come before its data.
struct Block {
    rows: Vec<String>,
    above: usize,
}

impl Block {
    fn new(panel: &Panel<'_>, width: usize, height: usize, colour: bool) -> Self {
        let axes = panel.axes;
        let named = ticks::chosen(axes, 1, &panel.views[1]).map_or(0, |ticks| ticks.len());
        // Every named row gets a line, and the same number of them.
        let mut height = if (1..=40).contains(&named) { named * (height / named).max(1) } else { height };
        if axes.camera.is_some() {
            height += height / 2;
        }
        let mut views = panel.views;
        if named == axes.y.categories.len() && (1..=40).contains(&named) {
            // Categories read best as a list.
            let (first, last) = (-0.5, named as f64 - 0.5);
            (views[1].start, views[1].end) = if views[1].start < views[1].end { (first, last) } else { (last, first) };
            height = named;
        }
        let y = ticks::fitting(ticks::chosen(axes, 1, &views[1]), &views[1], [height as f64, 3.0], &|_| {
            if named > 0 { 0.8 } else { 1.5 }
        });
        let labels = shortened(y.iter().map(|tick| &*tick.1), width / 2 - 2);
        let left = labels.iter().map(|label| text_width(label)).max().unwrap_or(0).clamp(3, width / 2) + 1;
        let mut length = width - left - 1;
        if axes.equal {
            let spans = panel.views.map(|view| (view.end - view.start).abs());
            length = ((2.0 * height as f64 * spans[0] / spans[1]).round() as usize).max(8).min(length);
        }
        let rect = Rect::new([left as f64 * DOTS[0], 0.0], [length as f64 * DOTS[0], height as f64 * DOTS[1]]);
        let projection = Projection { rect: rect.grown(-0.01), views, zoom: 0.25 };
        let mut cells = Cells::new(width, height + if axes.is_frameless() { 0 } else { 2 }, colour);
        match axes.camera {
            Some(camera) => space::paint(&mut cells, panel, camera, rect, Medium::Terminal),
            None => projection.paint(&mut cells, &axes.layers_bottom_up()),
        }
        if !axes.is_frameless() {
            (0..height).for_each(|row| cells.write(left - 1, row, "│", FRAME));
            cells.write(left - 1, height, &format!("└{}", "─".repeat(length)), FRAME);
            for (tick, label) in y.iter().zip(&labels) {
                let row = (projection.along(1, tick.0) / DOTS[1]) as usize;
                cells.write((left - 1).saturating_sub(text_width(label)), row, label, Color::INK);
                cells.write(left - 1, row, "┤", FRAME);
            }
            for (value, label) in x_ticks(panel, length) {
                let column = (projection.along(0, value) / DOTS[0]) as usize;
                let start = column.saturating_sub(text_width(&label) / 2).min(width.saturating_sub(text_width(&label)));
                cells.write(column, height, "┬", FRAME);
                cells.write(start, height + 1, &label, Color::INK);
            }
        }
        let [xlabel, ylabel] = axes.both().map(|axis| if axes.is_frameless() { "" } else { &axis.label });
        let under = |text| centred(text, (2 * left + length).saturating_sub(width), width, colour);
        let mut rows = if length + left + 1 < width { flush(&panel.title, left, width) } else { under(&panel.title) };
        rows.extend(flush(ylabel, 0, width));
        let above = rows.len();
        rows.extend(cells.rows());
        rows.extend(if length + left + 1 < width { flush(xlabel, left, width) } else { under(xlabel) });
        rows.extend(colorbar(panel, left, width, colour));
        rows.extend(legend(panel, left, width, colour));
        Self { rows, above }
    }
}

/// The lines of `text`, starting at `indent`.
fn flush(text: &str, indent: usize, width: usize) -> Vec<String> {
    let lines = lines(text);
    let mut cells = Cells::new(width, lines.len(), false);
    for (row, line) in lines.iter().enumerate() {
        cells.write(indent, row, &one_line(line, width - indent - 1), Color::INK);
    }
    cells.rows()
}

/// Names are shortened before any is left out.
fn x_ticks(panel: &Panel<'_>, length: usize) -> Vec<ticks::Tick> {
    let names = ticks::chosen(panel.axes, 0, &panel.views[0]);
    let most = names.as_ref().map_or(usize::MAX, |all| (length * 9 / 10 / all.len().max(1)).saturating_sub(1).max(4));
    let gap = if names.is_some() { 1 } else { 2 };
    let room = |label: &str| (text_width(&one_line(label, most)) + gap) as f64;
    let ticks = ticks::fitting(names, &panel.views[0], [length as f64, 9.0], &room);
    ticks.iter().map(|tick| tick.0).zip(shortened(ticks.iter().map(|tick| &*tick.1), most)).collect()
}

fn colorbar(panel: &Panel<'_>, left: usize, width: usize, colour: bool) -> Vec<String> {
    let Some((key, label)) = panel.axes.shown_key() else { return Vec::new() };
    let short = |value: f64| ticks::name(format!("{value:.3e}").parse().unwrap_or(value), crate::Scale::Linear);
    let ([low, high], length) = (key.ends().map(short), width / 4);
    let start = left + text_width(&low) + 1;
    let bar = Rect::new([start as f64 * DOTS[0], 0.0], [length as f64 * DOTS[0], DOTS[1]]);
    let mut cells = Cells::new(width, 1, colour);
    cells.write(left, 0, &low, Color::INK);
    cells.image(bar, &|xs, ys| {
        ys.iter().flat_map(|_| xs.iter().map(|x| key.at((x - bar.min[0]) / bar.size()[0]))).collect()
    });
    cells.write(start + length + 1, 0, &format!("{high}  {}", one_line(label, width)), Color::INK);
    cells.rows()
}

fn legend(panel: &Panel<'_>, left: usize, width: usize, colour: bool) -> Vec<String> {
    let entries = panel.axes.legend_entries();
    let mut cells = Cells::new(width, MAX_LEGEND_ENTRIES, colour);
    let (mut column, mut rows) = (width, 0);
    for (layer, label) in entries.iter().take(MAX_LEGEND_ENTRIES) {
        let label = one_line(label, width - left - 5);
        if column + 4 + text_width(&label) > width {
            (column, rows) = (left, rows + 1);
        }
        let middle = [(column as f64 + 1.5) * DOTS[0], (rows as f64 - 0.5) * DOTS[1]];
        swatch(&mut cells, layer, middle, [2.9 * DOTS[0], 0.9 * DOTS[1]]);
        cells.write(column + 4, rows - 1, &label, Color::INK);
        column += text_width(&label) + 7;
    }
    let mut rows = cells.rows()[..rows].to_vec();
    if entries.len() > MAX_LEGEND_ENTRIES {
        rows.extend(flush(&format!("+ {} more", entries.len() - MAX_LEGEND_ENTRIES), left, width));
    }
    rows
}
