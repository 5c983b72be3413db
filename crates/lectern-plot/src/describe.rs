//! A figure in words, for those who cannot see it.

use crate::Figure;
use crate::model::finite_range;
use crate::model::layer::{Layer, Shape};
use crate::sheet::{Panel, Sheet};
use crate::text::one_line;
use crate::ticks;

/// No more panels, layers or bars than this are spelled out.
const MAX_LISTED: usize = 12;

fn listed(items: impl ExactSizeIterator<Item = String>, between: &str) -> String {
    let more = items.len().checked_sub(MAX_LISTED).filter(|&more| more > 0).map(|more| format!("and {more} more"));
    items.take(MAX_LISTED).chain(more).collect::<Vec<_>>().join(between)
}

impl Panel<'_> {
    fn value_in_words(&self, direction: usize, value: f64) -> String {
        let name = self.axes.both()[direction].names().filter(|name| name.0 == value).last();
        name.map_or_else(|| ticks::name(value, self.views[direction].scale), |name| name.1.into())
    }

    fn layer_in_words(&self, layer: &Layer) -> String {
        let words = match &layer.shape {
            _ if layer.words.is_some() => layer.words.clone().unwrap_or_default(),
            Shape::Surface { spots, .. } => {
                let heights = finite_range(spots.iter().map(|spot| spot[2])).unwrap_or([f64::NAN; 2]);
                let [low, high] = heights.map(|end| ticks::name(end, crate::Scale::Linear));
                format!("a surface with heights from {low} to {high}")
            }
            Shape::Path(spots) => format!("a path of {} points", spots.len()),
            Shape::Series { points, .. } => {
                let span = |i: usize| {
                    let [low, high] = finite_range(points.iter().map(|point| point[i]))?;
                    let [low, high] = [low, high].map(|end| self.value_in_words(i, end));
                    Some(format!(", {} from {low} to {high}", ["x", "y"][i]))
                };
                let kind = if layer.line.is_some() { "a line through " } else { "" };
                format!("{kind}{} points{}", points.len(), (0..2).filter_map(span).collect::<String>())
            }
            Shape::Bars { corners, along } => {
                let bars = corners.iter().map(|[from, to]| {
                    let middle = from[1 - along].midpoint(to[1 - along]);
                    let middle = if (middle - middle.round()).abs() < 1e-9 { middle.round() } else { middle };
                    let length = ticks::name(to[*along] - from[*along], crate::Scale::Linear);
                    format!("{length} at {}", self.value_in_words(1 - along, middle))
                });
                format!("bars of {}", listed(bars, ", "))
            }
            Shape::Area(_) => "a shaded band".into(),
            Shape::Image { cells, .. } => format!("a heat map of {} rows and {} columns", cells[1], cells[0]),
            Shape::Rule { direction, at } => {
                format!("a line at {} = {}", ["x", "y"][*direction], self.value_in_words(*direction, *at))
            }
            Shape::Note(note) => format!("the note “{}”", note.text.trim()),
        };
        layer.label.iter().map(|label| format!("{label}: ")).chain([words]).collect()
    }

    fn in_words(&self) -> String {
        let is_contour = |layer: &Layer| {
            layer.tight && layer.words.is_none() && matches!(layer.shape, Shape::Series { .. } | Shape::Area(_))
        };
        let layers: Vec<_> =
            self.axes.layers.iter().filter(|layer| !is_contour(layer) && layer.words.as_deref() != Some("")).collect();
        let named = |what: &str, label: &str| if label.is_empty() { String::new() } else { format!("{what} {label}") };
        let colors = self.axes.shown_key().map(|(key, label)| {
            let [low, high] = key.ends().map(|end| ticks::name(end, crate::Scale::Linear));
            format!("Colours{} from {low} to {high}", named(" show", label))
        });
        let sentences = [
            self.title.clone(),
            named("x is", &self.axes.x.label),
            named("y is", &self.axes.y.label),
            named("z is", &self.axes.zlabel),
            if self.axes.layers.iter().any(|layer| is_contour(layer)) { "Level curves".into() } else { String::new() },
            listed(layers.iter().map(|layer| self.layer_in_words(layer)), "; "),
            colors.unwrap_or_default(),
        ];
        sentences.into_iter().filter(|sentence| !sentence.is_empty()).collect::<Vec<_>>().join(". ")
    }
}

impl Figure {
    /// A few words on what the figure shows.
    pub fn description(&self) -> String {
        let step = &self.steps[self.start];
        let title = if step.title.is_empty() && step.axes.len() == 1 { &step.axes[0].title } else { &step.title };
        one_line(&self.headed(title), 200)
    }

    fn headed(&self, title: &str) -> String {
        let count = self.steps[0].axes.len();
        let mut words = if count == 1 { "Chart".into() } else { format!("Chart of {count} panels") };
        words.extend(self.slider.iter().map(|name| format!(" with a slider for {name}")));
        words.extend((!title.is_empty()).then(|| format!(": {title}")));
        words
    }

    /// What a screen reader says in place of one of the figure's sheets.
    pub(crate) fn alternative(&self, sheet: &Sheet<'_>) -> String {
        let panels = listed(sheet.panels.iter().map(Panel::in_words), ". ");
        one_line(&format!("{}. {panels}.", self.headed(sheet.title)), 3000)
    }
}
