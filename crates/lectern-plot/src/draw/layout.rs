//! Places panels, ticks and legends on the page. Plotly is given the same places, so all formats look alike.

use super::font::{LEADING, line_width, measure};
use super::geometry::Rect;
use super::marks::Projection;
use crate::model::axes::{Location, Scale};
use crate::model::layer::{POINT, Point, Shape};
use crate::model::style::Align;
use crate::sheet::{Panel, Sheet, View};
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
/// The width of a legend's sample of a line.
pub const SWATCH: f64 = 28.0;

/// Font sizes, which shrink with the panels.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub tick: f64,
    pub label: f64,
    pub title: f64,
}

pub struct Placed {
    pub sizes: Sizes,
    pub rect: Rect,
    /// The width of the frame before equal units narrow it.
    pub room: f64,
    pub ticks: [Vec<Tick>; 2],
    /// Of the x tick labels, in degrees anticlockwise.
    pub rotation: f64,
    /// How far the tick labels reach below, and to the left of, the frame.
    pub reach: [f64; 2],
    pub color_ticks: Vec<Tick>,
    pub legend: Option<(Rect, [Align; 2])>,
}

pub fn widest(ticks: &[Tick], size: f64) -> f64 {
    ticks.iter().map(|tick| line_width(&tick.1, size)).fold(0.0, f64::max)
}

/// The height of a label with its gap, or nothing for no label.
fn band(text: &str, size: f64) -> f64 {
    if text.is_empty() { 0.0 } else { measure(text, size)[1] + GAP }
}

/// `size`, or less if `text` would be wider than `room`.
fn size_to_fit(text: &str, size: f64, room: f64) -> f64 {
    (size * room / measure(text, size)[0]).min(size).max(size * 0.6)
}

pub fn suptitle_size(sheet: &Sheet<'_>) -> f64 {
    size_to_fit(sheet.title, SUPTITLE_SIZE, sheet.size[0] - 2.0 * PADDING)
}

impl Placed {
    pub fn title_size(&self, panel: &Panel<'_>) -> f64 {
        size_to_fit(&panel.title, self.sizes.title, self.room + 2.0 * PADDING)
    }

    /// Chooses the ticks for a frame of about `size`.
    fn new(panel: &Panel<'_>, size: [f64; 2], sizes: Sizes) -> Self {
        let own = |points: Option<f64>, usual| points.map_or(usual, |points| points * POINT);
        let sizes = Sizes {
            title: own(panel.axes.title_size, sizes.title),
            label: own(panel.axes.label_size, sizes.label),
            ..sizes
        };
        let line = sizes.tick * LEADING;
        let fitting = |direction: usize, room: &dyn Fn(&str) -> f64| {
            ticks::fitting(
                panel.axes,
                direction,
                &panel.views[direction],
                [size[direction], [65.0, 42.0][direction]],
                room,
            )
        };
        let upright = |label: &str| line_width(label, sizes.tick) + 8.0;
        let named = ticks::chosen(panel.axes, 0, &panel.views[0]).filter(|ticks| widest(ticks, 1.0) > 2.0);
        let is_crowded = named.is_some_and(|named| fitting(0, &upright).len() < named.len());
        let rotation = panel.axes.x.rotation.unwrap_or(if is_crowded { 45.0 } else { 0.0 });
        let (sin, cos) = rotation.abs().to_radians().sin_cos();
        let ticks = [fitting(0, &|label| upright(label).min(sizes.tick / sin)), fitting(1, &|_| sizes.tick)];
        let labels = [widest(&ticks[0], sizes.tick) * sin + line * cos, widest(&ticks[1], sizes.tick)];
        let reach = [0, 1].map(|i| TICK_LENGTH + if panel.numbered[i] { labels[i] + GAP } else { 0.0 });
        let color_ticks = panel.axes.shown_scale().map_or(Vec::new(), |(scale, _)| {
            let view = View { scale: Scale::Linear, start: scale.low, end: scale.high };
            ticks::automatic(&view, ((size[1] / 45.0) as usize).clamp(4, 8))
        });
        Self {
            sizes,
            rect: Rect::new([0.0; 2], size),
            room: size[0],
            ticks,
            rotation,
            reach,
            color_ticks,
            legend: None,
        }
    }

    /// The room needed before and after the frame: across, then down.
    fn margins(&self, panel: &Panel<'_>) -> [[f64; 2]; 2] {
        let sizes = self.sizes;
        let labels = panel.axes.both().map(|axis| if panel.axes.bare { 0.0 } else { band(&axis.label, sizes.label) });
        let colorbar = panel.axes.shown_scale().map_or(0.0, |(_, label)| {
            let numbers = TICK_LENGTH + GAP + widest(&self.color_ticks, sizes.tick);
            COLORBAR_GAP + COLORBAR_WIDTH + numbers + band(label, sizes.label) + GAP
        });
        // The outer x tick labels may stick out past the ends of the frame.
        let before = if self.rotation == 0.0 { 0.5 } else { f64::from(u8::from(self.rotation > 0.0)) };
        let [left, right] = self.ticks[0].iter().filter(|_| panel.numbered[0]).fold([0.0f64; 2], |out, tick| {
            let width = line_width(&tick.1, sizes.tick) * self.rotation.to_radians().cos();
            let (share, length) = (panel.views[0].share(tick.0), self.rect.size()[0]);
            [out[0].max(width * before - share * length), out[1].max(width * (1.0 - before) - (1.0 - share) * length)]
        });
        let top = band(&panel.title, sizes.title).max(GAP);
        [[(self.reach[1] + labels[1]).max(left), colorbar.max(right)], [top, self.reach[0] + labels[0]]]
            .map(|sides| sides.map(|side| side + PADDING))
    }

    pub(super) fn projection(&self, panel: &Panel<'_>) -> Projection {
        Projection { rect: self.rect, views: panel.views, zoom: 1.0 }
    }

    fn place_legend(&mut self, panel: &Panel<'_>) {
        let entries = panel.axes.legend_entries();
        if entries.is_empty() {
            return;
        }
        let size =
            entries.iter().map(|entry| measure(entry.1, self.sizes.tick)).fold([0.0, 2.0 * GAP], |size: Point, own| {
                [size[0].max(own[0] + SWATCH + 2.0 * PADDING + GAP), size[1] + own[1] + GAP]
            });
        let inner = self.rect.grown(-PADDING);
        let size = [size[0], size[1].min(inner.size()[1])];
        let boxed = |location: Location| {
            let Location::At(align) = location else { return None };
            let anchor = inner.at(align.map(Align::share));
            Some((Rect::new([0, 1].map(|i| anchor[i] - size[i] * align[i].share()), size), align))
        };
        self.legend = panel.axes.legend.and_then(boxed).or_else(|| {
            let ink = self.ink(panel);
            let hidden = |rect: &Rect| ink.iter().filter(|&&point| rect.grown(GAP).contains(point)).count();
            Location::PLACES.into_iter().filter_map(|place| boxed(place.1)).min_by_key(|place| hidden(&place.0))
        });
    }

    /// A sample of the places where something is drawn.
    fn ink(&self, panel: &Panel<'_>) -> Vec<Point> {
        let projection = self.projection(panel);
        let mut ink = Vec::new();
        for layer in panel.axes.layers.iter().filter(|layer| !layer.tight) {
            let mut points = Vec::new();
            layer.visit(&mut |point| points.push(point));
            match &layer.shape {
                Shape::Note(note) => points.push(note.at),
                Shape::Bars { corners, .. } if corners.len() <= 200 => {
                    let within = |&[min, max]: &[Point; 2]| {
                        (0..40).map(move |i| Rect { min, max }.at([i % 5 * 7, i / 5 * 4].map(|k| f64::from(k) / 28.0)))
                    };
                    points = corners.iter().flat_map(within).collect();
                }
                _ => {}
            }
            let stride = panel.axes.weight / 5000 + 1;
            let placed: Vec<_> = points.into_iter().step_by(stride).map(|point| projection.point(point)).collect();
            if placed.len() < 100 && layer.marker.is_none_or(|_| layer.line.is_some()) {
                let between = |pair: &[Point]| {
                    let span = Rect { min: pair[0], max: pair[1] };
                    (1..16).map(move |i| span.at([f64::from(i) / 16.0; 2]))
                };
                ink.extend(placed.windows(2).flat_map(between));
            }
            ink.extend(placed);
        }
        ink
    }
}

pub fn place(sheet: &Sheet<'_>) -> Vec<Placed> {
    let counts = [sheet.columns, sheet.rows()];
    let top = PADDING + band(sheet.title, SUPTITLE_SIZE);
    let page = Rect { min: [PADDING, top], max: sheet.size.map(|side| side - PADDING) };
    let cell = [0, 1].map(|i| (page.size()[i] / counts[i] as f64).max(1.0));
    let tick = (cell[0].min(cell[1] * 1.3) / 50.0 + 7.0).clamp(8.0, 13.0).round();
    let sizes = Sizes { tick, label: tick + 1.0, title: tick + 3.0 };
    let mut panels = Vec::new();
    let mut frames = vec![cell.map(|side| side * 0.8); sheet.panels.len()];
    // The ticks decide the margins and the margins the ticks; a second round settles both.
    for _ in 0..2 {
        panels = sheet.panels.iter().zip(frames).map(|(panel, size)| Placed::new(panel, size, sizes)).collect();
        arrange(sheet, page, &mut panels);
        frames = panels.iter().map(|placed| placed.rect.size()).collect();
    }
    panels.iter_mut().zip(&sheet.panels).for_each(|(placed, panel)| placed.place_legend(panel));
    panels
}

/// Gives all frames one size, lined up in rows and columns.
fn arrange(sheet: &Sheet<'_>, page: Rect, panels: &mut [Placed]) {
    let margins: Vec<_> = panels.iter().zip(&sheet.panels).map(|(placed, panel)| placed.margins(panel)).collect();
    for (direction, count) in [sheet.columns, sheet.rows()].into_iter().enumerate() {
        let track = |index: usize| [index % sheet.columns, index / sheet.columns][direction];
        let mut needs = vec![[0.0f64; 2]; count];
        for (index, margin) in margins.iter().enumerate() {
            needs[track(index)] = [0, 1].map(|side| needs[track(index)][side].max(margin[direction][side]));
        }
        // When labels would take nearly all the room, they overlap instead.
        let (room, needed) = (page.size()[direction].max(1.0), needs.as_flattened().iter().sum::<f64>());
        let squeeze = (room * 0.75 / needed).min(1.0);
        let length = (room - needed * squeeze) / count as f64;
        for (index, placed) in panels.iter_mut().enumerate() {
            let before: f64 = needs.as_flattened()[..=2 * track(index)].iter().sum();
            let start = page.min[direction] + before * squeeze + length * track(index) as f64;
            (placed.rect.min[direction], placed.rect.max[direction]) = (start, start + length);
            placed.room = placed.rect.size()[0];
        }
    }
    for (placed, panel) in panels.iter_mut().zip(&sheet.panels).filter(|(_, panel)| panel.axes.equal) {
        let (spans, room) = (panel.views.map(|view| (view.end - view.start).abs()), placed.rect.size());
        let unit = (room[0] / spans[0]).min(room[1] / spans[1]);
        let size = [0, 1].map(|i| (spans[i] * unit).max(4.0).min(room[i]));
        placed.rect = Rect::new([0, 1].map(|i| placed.rect.min[i] + (room[i] - size[i]) / 2.0), size);
    }
}
