//! Places panels, words, ticks and legends on the page. Plotly is given the same places, so all formats look alike.

use super::font::{Words, measure, wrapped};
use super::geometry::Rect;
use super::legend::{self, Legend};
use super::marks::Projection;
use crate::model::layer::POINT;
use crate::sheet::{Panel, Sheet};
use crate::ticks::{self, Tick};

pub const FONT_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";
const SUPTITLE_SIZE: f64 = 18.0;
pub const TICK_LENGTH: f64 = 4.0;
/// Between a label and what it labels.
pub const GAP: f64 = 4.0;
/// Around the page and around each panel.
pub const PADDING: f64 = 7.0;
pub const COLORBAR_WIDTH: f64 = 14.0;
pub const COLORBAR_GAP: f64 = 12.0;
/// The share of a panel's room that the names on an axis may take before they wrap.
const NAME_SHARE: f64 = 0.45;

/// A sheet, laid out.
pub struct Page {
    pub size: [f64; 2],
    pub title: Words,
    pub panels: Vec<Placed>,
}

pub struct Placed {
    pub rect: Rect,
    pub title: Words,
    /// Of the x and the y axis.
    pub labels: [Words; 2],
    pub ticks: [Vec<Tick>; 2],
    /// The font size of ticks and legends, which shrinks with the panel.
    pub tick_size: f64,
    /// Of the x tick labels, in degrees anticlockwise.
    pub rotation: f64,
    /// How far the tick labels reach below, and to the left of, the frame.
    pub reach: [f64; 2],
    pub color_ticks: Vec<Tick>,
    pub color_label: Words,
    pub legend: Option<Legend>,
}

/// The greatest width and height of the ticks' labels.
pub fn extent(ticks: &[Tick], size: f64) -> [f64; 2] {
    ticks.iter().map(|tick| measure(&tick.1, size)).fold([0.0; 2], |most, own| [0, 1].map(|i| most[i].max(own[i])))
}

/// The height of a label with its gap, or nothing for no label.
fn band(words: &Words) -> f64 {
    if words.text.is_empty() { 0.0 } else { measure(&words.text, words.size)[1] + GAP }
}

/// How close the middles of two labels may come when they are stacked.
fn thickness(label: &str, size: f64) -> f64 {
    measure(label, size)[1].max(size) - 0.15 * size
}

fn wrap_names(names: &[Tick], size: f64, room: f64) -> Vec<Tick> {
    names.iter().map(|(at, name)| (*at, wrapped(name, size, room))).collect()
}

/// The x ticks and their rotation. Crowded names are wrapped, else turned, and only then thinned.
fn x_ticks(panel: &Panel<'_>, length: f64, cell: [f64; 2], size: f64) -> (Vec<Tick>, f64) {
    let fitting = |names: Option<Vec<Tick>>, rotation: f64| {
        let sin = rotation.abs().to_radians().sin();
        let gap = if names.is_some() { 8.0 } else { size.max(8.0) };
        let room = |label: &str| (measure(label, size)[0] + gap).min(thickness(label, size) / sin);
        (ticks::fitting(names, &panel.views[0], [length, 65.0], &room), rotation)
    };
    let asked = panel.axes.x.rotation;
    let Some(names) = ticks::chosen(panel.axes, 0, &panel.views[0]).map(ticks::at_most_legible) else {
        return fitting(None, asked.unwrap_or(0.0));
    };
    let longest_word = names.iter().flat_map(|name| name.1.split(' ')).map(|word| measure(word, size)[0]);
    let slot = (length * 0.9 / names.len() as f64 - 8.0).max(longest_word.fold(0.0, f64::max).min(length));
    let upright = fitting(Some(wrap_names(&names, size, slot)), 0.0);
    let is_clear = upright.0.len() == names.len() && extent(&upright.0, size)[1] <= cell[1] * NAME_SHARE / 2.0;
    match asked.unwrap_or(if is_clear || extent(&names, 1.0)[0] <= 2.0 { 0.0 } else { 45.0 }) {
        0.0 => upright,
        rotation => {
            let (sin, cos) = rotation.abs().to_radians().sin_cos();
            fitting(Some(wrap_names(&names, size, NAME_SHARE * (cell[0] / cos).min(cell[1] / sin))), rotation)
        }
    }
}

impl Placed {
    /// Chooses the ticks and wraps the words for a frame of `size`, in a `cell` of the page.
    fn new(panel: &Panel<'_>, size: [f64; 2], cell: [f64; 2]) -> Self {
        let axes = panel.axes;
        let tick_size = (cell[0].min(cell[1] * 1.3) / 50.0 + 7.0).clamp(8.0, 13.0).round();
        let font = |points: Option<f64>, larger: f64| points.map_or(tick_size + larger, |points| points * POINT);
        // Equal units may leave a narrow frame, but its words still have most of the cell.
        let room = [0, 1].map(|i| if axes.equal { size[i].max(cell[i] * 0.6) } else { size[i] } + 2.0 * PADDING);
        let label = |text: &str, room: f64| Words::fitted(text, font(axes.label_size, 1.0), room);

        let (across, rotation) = x_ticks(panel, size[0], cell, tick_size);
        let names = ticks::chosen(axes, 1, &panel.views[1]).map(ticks::at_most_legible);
        let names = names.map(|names| wrap_names(&names, tick_size, cell[0] * NAME_SHARE));
        let up = ticks::fitting(names, &panel.views[1], [size[1], 42.0], &|label| thickness(label, tick_size));
        let (sin, cos) = rotation.abs().to_radians().sin_cos();
        let [width, height] = extent(&across, tick_size);
        let depths = [width * sin + height * cos, extent(&up, tick_size)[0]];

        let key = axes.shown_key();
        Self {
            rect: Rect::new([0.0; 2], size),
            title: Words::fitted(&panel.title, font(axes.title_size, 3.0), room[0]),
            labels: [0, 1].map(|i| label(if axes.is_frameless() { "" } else { &axes.both()[i].label }, room[i])),
            ticks: [across, up],
            tick_size,
            rotation,
            reach: [0, 1].map(|i| TICK_LENGTH + if panel.numbered[i] { depths[i] + GAP } else { 0.0 }),
            color_ticks: key.map_or(Vec::new(), |key| key.0.ticks(((size[1] / 30.0) as usize).clamp(2, 8))),
            color_label: label(key.map_or("", |key| key.1), room[1]),
            legend: Legend::of(panel, tick_size, (cell[0] - 2.0 * PADDING).min(size[0].max(cell[0] * 0.75) - PADDING)),
        }
    }

    /// How far the x axis and its words reach below the frame.
    fn underside(&self) -> f64 {
        self.reach[0] + band(&self.labels[0])
    }

    /// The room needed before and after the frame: across, then down.
    fn margins(&self, panel: &Panel<'_>) -> [[f64; 2]; 2] {
        let colorbar = panel.axes.shown_key().map_or(0.0, |_| {
            let numbers = TICK_LENGTH + GAP + extent(&self.color_ticks, self.tick_size)[0];
            COLORBAR_GAP + COLORBAR_WIDTH + numbers + band(&self.color_label) + GAP
        });
        // The outer x tick labels may stick out past the ends of the frame.
        let before = if self.rotation == 0.0 { 0.5 } else { f64::from(u8::from(self.rotation > 0.0)) };
        let [left, right] = self.ticks[0].iter().filter(|_| panel.numbered[0]).fold([0.0f64; 2], |out, tick| {
            let width = measure(&tick.1, self.tick_size)[0] * self.rotation.to_radians().cos();
            let (share, length) = (panel.views[0].share(tick.0), self.rect.size()[0]);
            [out[0].max(width * before - share * length), out[1].max(width * (1.0 - before) - (1.0 - share) * length)]
        });
        let across = [(self.reach[1] + band(&self.labels[1])).max(left), colorbar.max(right)];
        [across, [band(&self.title).max(GAP), self.underside()]].map(|sides| sides.map(|side| side + PADDING))
    }

    pub(super) fn projection(&self, panel: &Panel<'_>) -> Projection {
        Projection { rect: self.rect, views: panel.views, zoom: 1.0 }
    }
}

/// Lays out the steps of a slider, or one sheet. Frames and legends stay put from step to step.
pub fn place(sheets: &[Sheet<'_>]) -> Vec<Page> {
    let first = &sheets[0];
    let title = |sheet: &Sheet<'_>| Words::fitted(sheet.title, SUPTITLE_SIZE, first.size[0] - 4.0 * PADDING);
    let mut pages: Vec<_> =
        sheets.iter().map(|sheet| Page { size: first.size, title: title(sheet), panels: Vec::new() }).collect();
    let top = PADDING + pages.iter().map(|page| band(&page.title)).fold(0.0, f64::max);
    let area = Rect { min: [PADDING, top], max: first.size.map(|side| side - PADDING) };
    let cell = [0, 1].map(|i| (area.size()[i] / [first.columns, first.rows()][i] as f64).max(1.0));

    let rough = settle(sheets, &mut pages, area, cell);

    // For each row of panels, the height of the legends below it.
    let mut below = vec![0.0f64; first.rows()];
    let mut places = Vec::new();
    for (index, &frame) in rough.iter().enumerate() {
        let legends = pages.iter().map(|page| page.panels[index].legend.as_ref());
        let steps = sheets.iter().zip(legends).filter_map(|(sheet, legend)| Some((&sheet.panels[index], legend?)));
        let steps: Vec<_> = steps.collect();
        let place = legend::choose_place(&steps, frame, first.is_narrowed || first.keeps_grid);
        let row = &mut below[index / first.columns];
        *row = steps.iter().filter(|_| place.is_none()).map(|step| step.1.height_below() + GAP).fold(*row, f64::max);
        places.push(place);
    }
    // A narrowed page grows to hold its legends. Any other has the size that was asked for.
    let growth = if first.is_narrowed { below.iter().sum() } else { 0.0 };
    let frames = frames(sheets, &pages, Rect { max: [area.max[0], area.max[1] + growth], ..area }, &below);
    for page in &mut pages {
        page.size[1] += growth;
        page.panels.iter_mut().zip(&frames).for_each(|(placed, frame)| placed.rect = *frame);
    }
    for (index, place) in places.into_iter().enumerate() {
        let underside = pages.iter().map(|page| page.panels[index].underside()).fold(0.0, f64::max);
        for page in &mut pages {
            let Placed { rect, legend: Some(legend), .. } = &mut page.panels[index] else { continue };
            let reach = legend.rect.size()[0] / 2.0;
            let cell_start = area.min[0] + cell[0] * (index % first.columns) as f64;
            let middle = rect.at([0.5; 2])[0].min(cell_start + cell[0] - reach).max(cell_start + reach);
            match place {
                Some(anchor) => legend.put_within(*rect, anchor),
                None => legend.put_below([middle, rect.max[1] + underside + GAP]),
            }
        }
    }
    pages
}

/// Fills the pages with their panels' ticks and words, and gives the frames that those leave.
fn settle(sheets: &[Sheet<'_>], pages: &mut [Page], area: Rect, cell: [f64; 2]) -> Vec<Rect> {
    let mut sizes = vec![cell.map(|side| side * 0.8); sheets[0].panels.len()];
    let mut rects = Vec::new();
    // The ticks decide the margins and the margins the ticks. After the first guess, sizes only shrink, so they settle.
    for round in 0..6 {
        for (page, sheet) in pages.iter_mut().zip(sheets) {
            page.panels =
                sheet.panels.iter().zip(&sizes).map(|(panel, &size)| Placed::new(panel, size, cell)).collect();
        }
        rects = frames(sheets, pages, area, &[]);
        if round > 0 && rects.iter().zip(&sizes).all(|(rect, size)| (0..2).all(|i| rect.size()[i] > size[i] - 1.0)) {
            break;
        }
        for (size, rect) in sizes.iter_mut().zip(&rects) {
            *size = [0, 1].map(|i| if round == 0 { rect.size()[i] } else { size[i].min(rect.size()[i]) });
        }
    }
    rects
}

/// Frames of one size, lined up in rows and columns, that leave room for the words of every step.
fn frames(sheets: &[Sheet<'_>], pages: &[Page], area: Rect, below: &[f64]) -> Vec<Rect> {
    let sheet = &sheets[0];
    let track = |index: usize| [index % sheet.columns, index / sheet.columns];
    let mut needs = [sheet.columns, sheet.rows()].map(|count| vec![[0.0f64; 2]; count]);
    for (sheet, page) in sheets.iter().zip(pages) {
        for (index, (placed, panel)) in page.panels.iter().zip(&sheet.panels).enumerate() {
            for (direction, margins) in placed.margins(panel).into_iter().enumerate() {
                let need = &mut needs[direction][track(index)[direction]];
                *need = [0, 1].map(|side| need[side].max(margins[side]));
            }
        }
    }
    needs[1].iter_mut().zip(below).for_each(|(need, legend)| need[1] += legend);
    let span = |direction: usize, track: usize| {
        let needs = needs[direction].as_flattened();
        // When labels would take nearly all the room, they overlap instead.
        let (room, needed) = (area.size()[direction].max(1.0), needs.iter().sum::<f64>());
        let squeeze = (room * 0.8 / needed).min(1.0);
        let length = (room - needed * squeeze) / (needs.len() / 2) as f64;
        (area.min[direction] + needs[..=2 * track].iter().sum::<f64>() * squeeze + length * track as f64, length)
    };
    let frame = |(index, panel): (usize, &Panel<'_>)| {
        let [(x, width), (y, height)] = [0, 1].map(|i| span(i, track(index)[i]));
        let (corner, room) = ([x, y], [width, height]);
        if !panel.axes.equal {
            return Rect::new(corner, room);
        }
        let spans = panel.views.map(|view| (view.end - view.start).abs());
        let unit = (room[0] / spans[0]).min(room[1] / spans[1]);
        let size = [0, 1].map(|i| (spans[i] * unit).max(4.0).min(room[i]));
        Rect::new([0, 1].map(|i| corner[i] + (room[i] - size[i]) / 2.0), size)
    };
    sheet.panels.iter().enumerate().map(frame).collect()
}
