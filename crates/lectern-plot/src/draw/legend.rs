//! How large a legend is, and where it hides least.

use super::font::wrapped;
use super::geometry::Rect;
use super::layout::{GAP, PADDING};
use crate::model::axes::Location;
use crate::model::layer::{Point, Shape};
use crate::model::style::Align;
use crate::sheet::Panel;

/// The width of a legend's sample of a line.
pub const SWATCH: f64 = 30.0;
/// The width of a legend apart from its words.
const BESIDE_WORDS: f64 = SWATCH + 2.0 * PADDING + GAP;
/// Above the first entry and below the last.
pub const INSET: f64 = 6.0;
/// A legend below its panel is cut short here.
const MAX_HEIGHT: f64 = 260.0;

#[derive(Clone)]
pub struct Legend {
    /// The entries' labels, wrapped.
    pub labels: Vec<String>,
    pub rect: Rect,
    /// The point of `rect` that stays put when a browser's font makes it another size.
    pub anchor: [Align; 2],
}

/// As plotly spaces its entries.
pub fn entry_height(label: &str, size: f64) -> f64 {
    (label.lines().count() as f64 * size * 1.3).max(16.0) + 3.0
}

impl Legend {
    /// The panel's legend in letters of `size`, at most `room` wide and not yet placed.
    pub(super) fn of(panel: &Panel<'_>, size: f64, room: f64) -> Option<Self> {
        let entries = panel.axes.legend_entries();
        let labels: Vec<_> = entries.iter().map(|entry| wrapped(entry.1, size, room - BESIDE_WORDS)).collect();
        let words = labels.iter().map(|label| super::font::measure(label, size)[0]).reduce(f64::max)?;
        let height = labels.iter().map(|label| entry_height(label, size)).sum::<f64>() + 2.0 * INSET;
        Some(Self { labels, rect: Rect::new([0.0; 2], [words + BESIDE_WORDS, height]), anchor: [Align::Start; 2] })
    }

    fn boxed(size: [f64; 2], at: Point, anchor: [Align; 2]) -> Rect {
        Rect::new([0, 1].map(|i| at[i] - size[i] * anchor[i].share()), size)
    }

    /// Where it would lie in that part of `frame`.
    fn within(&self, frame: Rect, anchor: [Align; 2]) -> Rect {
        let (inner, [width, height]) = (frame.grown(-PADDING), self.rect.size());
        Self::boxed([width, height.min(inner.size()[1])], inner.at(anchor.map(Align::share)), anchor)
    }

    pub(super) fn put_within(&mut self, frame: Rect, anchor: [Align; 2]) {
        (self.rect, self.anchor) = (self.within(frame, anchor), anchor);
    }

    pub(super) fn height_below(&self) -> f64 {
        self.rect.size()[1].min(MAX_HEIGHT)
    }

    /// Hangs it from the middle of its top.
    pub(super) fn put_below(&mut self, top: Point) {
        self.anchor = [Align::Middle, Align::Start];
        self.rect = Self::boxed([self.rect.size()[0], self.height_below()], top, self.anchor);
    }
}

/// The one part of `frame` for a panel's legend on every step of a slider. `None` sends it below the panel: where it is
/// too wide for the frame or, if `must_hide_nothing`, where it would cover data.
pub(super) fn choose_place(
    steps: &[(&Panel<'_>, &Legend)],
    frame: Rect,
    must_hide_nothing: bool,
) -> Option<[Align; 2]> {
    let hidden = |anchor: [Align; 2]| -> usize {
        let on_step = |(panel, legend): &(&Panel<'_>, &Legend)| {
            let rect = legend.within(frame, anchor).grown(GAP);
            panel.ink.get_or_init(|| ink(panel)).iter().filter(|&&shares| rect.contains(frame.at(shares))).count()
        };
        steps.iter().map(on_step).sum()
    };
    let anchor = |location: Location| if let Location::At(anchor) = location { Some(anchor) } else { None };
    let asked = steps.first()?.0.axes.legend.and_then(anchor);
    let best = || Location::PLACES.into_iter().filter_map(|place| anchor(place.1)).min_by_key(|&place| hidden(place));
    let place = asked.or_else(best)?;
    let exceeds = |i: usize| steps.iter().any(|step| step.1.rect.size()[i] > frame.size()[i] - PADDING);
    (!(exceeds(0) || must_hide_nothing && (exceeds(1) || hidden(place) > 0))).then_some(place)
}

/// A sample of the places where something is drawn, as shares of the frame from its top left corner.
fn ink(panel: &Panel<'_>) -> Vec<Point> {
    const SAMPLES: usize = 5000;
    let place = |point: Point| [panel.views[0].share(point[0]), 1.0 - panel.views[1].share(point[1])];
    if panel.axes.camera.is_some() {
        // The box leaves the upper corners free.
        return Vec::new();
    }
    let stride = panel.axes.weight / SAMPLES + 1;
    let mut ink = Vec::new();
    for layer in panel.axes.layers.iter().filter(|layer| !layer.tight) {
        let (mut placed, mut seen) = (Vec::new(), 0);
        layer.visit(&mut |point| {
            placed.extend((seen % stride == 0).then(|| place(point)));
            seen += 1;
        });
        match &layer.shape {
            Shape::Note(note) => placed.push(place(note.at)),
            Shape::Bars { corners, .. } if corners.len() <= 200 => {
                let within = |&[min, max]: &[Point; 2]| {
                    (0..40).map(move |i| Rect { min, max }.at([i % 5 * 7, i / 5 * 4].map(|k| f64::from(k) / 28.0)))
                };
                placed = corners.iter().flat_map(within).map(place).collect();
            }
            _ if layer.line.is_some() || layer.marker.is_none() => {
                // Long strokes, such as the sides of a peak, have no points of their own.
                let between = |pair: &[Point]| {
                    let span = Rect { min: pair[0], max: pair[1] };
                    let parts = ((span.size()[0].hypot(span.size()[1]) * 30.0) as u32).min(40);
                    (1..parts).map(move |i| span.at([f64::from(i) / f64::from(parts); 2]))
                };
                ink.extend(placed.windows(2).flat_map(between).take(SAMPLES / stride));
            }
            _ => {}
        }
        ink.extend(placed);
    }
    ink
}
