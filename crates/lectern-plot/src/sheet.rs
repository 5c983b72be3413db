//! A figure made ready to draw: which panels are shown, and the range of each axis.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::model::axes::{Axes, Axis, Scale};
use crate::model::figure::{Figure, Share};
use crate::model::layer::{Point, Shape};

/// Values are held within this, so that their differences stay finite.
const HUGE: f64 = 1e306;
const MARGIN: f64 = 0.05;

/// A range wide enough to divide by and to put ticks on.
pub fn widened(range: [f64; 2]) -> [f64; 2] {
    let [low, high] = range.map(|end| end.clamp(-HUGE, HUGE));
    let size = low.abs().max(high.abs());
    if high - low > (size * 1e-13).max(1e-290) {
        return [low, high];
    }
    let reach = if size < 1e-280 { MARGIN } else { size * MARGIN };
    [low - reach, high + reach]
}

impl Scale {
    /// The value in the units that are evenly spaced on the page. Not finite if it has no place there.
    pub(crate) fn forward(self, value: f64) -> f64 {
        match self {
            Self::Log => value.log10(),
            _ if value.is_finite() => value.clamp(-HUGE, HUGE),
            _ => value,
        }
    }

    pub(crate) fn back(self, even: f64) -> f64 {
        if self == Self::Log { 10f64.powf(even) } else { even }
    }
}

/// What an axis shows, from its left or bottom end, in evenly spaced units.
#[derive(Debug, Clone, Copy)]
pub struct View {
    pub scale: Scale,
    pub start: f64,
    pub end: f64,
}

impl View {
    /// How far along the axis `value` lies, from 0 to 1 when it is in view.
    pub fn share(&self, value: f64) -> f64 {
        (self.scale.forward(value) - self.start) / (self.end - self.start)
    }

    pub fn value(&self, share: f64) -> f64 {
        self.scale.back(self.start + share * (self.end - self.start))
    }

    /// The lower end and the higher.
    pub fn range(&self) -> [f64; 2] {
        [self.start.min(self.end), self.start.max(self.end)]
    }

    pub fn shows(&self, value: f64) -> bool {
        (-1e-9..=1.0 + 1e-9).contains(&self.share(value))
    }

    /// The one view that suits all of `group`.
    fn of(group: &[&Axes], direction: usize) -> Self {
        let axes = || group.iter().map(|axes| axes.both()[direction]);
        let scale = axes().map(|axis| axis.scale).find(|&scale| scale != Scale::Linear).unwrap_or_default();
        let mut data = [f64::INFINITY, f64::NEG_INFINITY];
        // A margin never passes the edge of an image or the base of a bar.
        let mut stops = Vec::new();
        for layer in group.iter().flat_map(|axes| &axes.layers) {
            let mut own = [f64::INFINITY, f64::NEG_INFINITY];
            layer.visit(&mut |point: Point| {
                let value = point[direction];
                if value.is_finite() && (scale != Scale::Log || value > 0.0) {
                    own = [own[0].min(value), own[1].max(value)];
                }
            });
            data = [data[0].min(own[0]), data[1].max(own[1])];
            match &layer.shape {
                Shape::Bars { corners, along } if *along == direction => {
                    stops.extend(corners.iter().map(|bar| bar[0][direction]));
                }
                _ if layer.tight => stops.extend(own),
                _ => {}
            }
        }
        let mut range = [0.0, 1.0];
        if data[0] <= data[1] {
            let [low, high] = widened(data.map(|end| scale.forward(end)));
            let margin = |end: usize| if stops.contains(&data[end]) { 0.0 } else { (high - low) * MARGIN };
            range = [low - margin(0), high + margin(1)];
        }
        let limit = |axis: &Axis, end: usize| Some(scale.forward(axis.limits[end]?)).filter(|limit| limit.is_finite());
        let span = range[1] - range[0];
        let [low, high] = widened(match [0, 1].map(|end| axes().find_map(|axis| limit(axis, end))) {
            [Some(low), Some(high)] if low <= high => [low, high],
            [Some(low), _] => [low, if range[1] > low { range[1] } else { low + span }],
            [None, Some(high)] => [if range[0] < high { range[0] } else { high - span }, high],
            [None, None] => range,
        });
        let [start, end] = if axes().any(|axis| axis.inverted) { [high, low] } else { [low, high] };
        Self { scale, start, end }
    }
}

#[derive(Clone)]
pub struct Panel<'a> {
    pub axes: &'a Axes,
    pub title: String,
    pub views: [View; 2],
    /// The third axis, of a panel that has one.
    pub heights: View,
    /// The first panel that has the same x axis, and the same y axis.
    pub leaders: [usize; 2],
    /// False where a neighbour shows the same tick labels.
    pub numbered: [bool; 2],
    /// Where the data lies, once a legend has asked. It is the same at every width.
    pub ink: Rc<OnceCell<Vec<Point>>>,
}

#[derive(Clone)]
pub struct Sheet<'a> {
    pub title: &'a str,
    pub columns: usize,
    /// In pixels.
    pub size: [f64; 2],
    /// Whether it has less width than the figure asks for, and so may take any height.
    pub is_narrowed: bool,
    pub keeps_grid: bool,
    pub panels: Vec<Panel<'a>>,
}

impl Sheet<'_> {
    pub fn rows(&self) -> usize {
        self.panels.len().div_ceil(self.columns)
    }

    /// Leaves out the tick labels that a neighbour shows.
    fn numbered(mut self) -> Self {
        let leaders: Vec<_> = self.panels.iter().map(|panel| panel.leaders).collect();
        for (index, panel) in self.panels.iter_mut().enumerate() {
            let below = leaders.get(index + self.columns).is_some_and(|other| other[0] == panel.leaders[0]);
            let beside = index % self.columns > 0 && leaders[index - 1][1] == panel.leaders[1];
            let axes = panel.axes;
            panel.numbered =
                [0, 1].map(|i| !(axes.is_frameless() || [below, beside][i] && axes.both()[i].categories.is_empty()));
        }
        self
    }

    /// The same in a smaller `width`. Panels that would be cramped move to the next row.
    pub fn narrowed(&self, width: f64) -> Self {
        if self.keeps_grid {
            return Self {
                size: [width, (self.size[1] * width / self.size[0]).max(90.0 * self.rows() as f64).round()],
                is_narrowed: true,
                ..self.clone()
            };
        }
        let cell = [self.size[0] / self.columns as f64, self.size[1] / self.rows() as f64];
        let least = (cell[0] * 0.7).clamp(150.0, 280.0).min(cell[0]);
        let (most, count) = (((width / least) as usize).clamp(1, self.columns), self.panels.len());
        // Cutting each row into equal parts keeps the grid's meaning.
        let even = (2..=most).rev().take(2).find(|&columns| self.columns.is_multiple_of(columns));
        let columns = even.unwrap_or(count.div_ceil(count.div_ceil(most)));
        // Names down the side wrap, and so need more height, not less.
        let has_names = self.panels.iter().any(|panel| panel.axes.y.names().next().is_some());
        let shrink = if has_names { 1.0 } else { (width / columns as f64 / cell[0]).sqrt().min(1.15) };
        let height = (cell[1] * shrink).max(cell[1].min(240.0)) * count.div_ceil(columns) as f64;
        Self { columns, size: [width, height.round()], is_narrowed: true, ..self.clone() }.numbered()
    }
}

/// The size in pixels at which a grid of panels reads well.
fn natural_size([rows, columns]: [usize; 2]) -> [f64; 2] {
    let [rows, columns] = [rows as f64, columns as f64];
    let width = (240.0 + 300.0 * columns).clamp(640.0, 1000.0).max(130.0 * columns);
    let height = if columns == 1.0 { 240.0 * rows.max(2.0) } else { (width / columns * 0.8 + 40.0).min(380.0) * rows };
    [width.min(5000.0), height.min(5000.0)]
}

impl Figure {
    /// The values at the left and right, then the bottom and top, of the panel at `index`.
    pub fn limits(&self, index: usize) -> [[f64; 2]; 2] {
        self.sheets()[0].panels[index].views.map(|view| [view.start, view.end].map(|end| view.scale.back(end)))
    }

    /// A sheet for each step of the slider, all with the same views.
    pub(crate) fn sheets(&self) -> Vec<Sheet<'_>> {
        let [rows, columns] = self.shape();
        let leader = |index: usize, direction: usize| match self.share[direction] {
            Share::None => index,
            Share::All => 0,
            Share::Row => index - index % columns,
            Share::Column => index % columns,
        };
        let mut views: Vec<[View; 2]> = Vec::new();
        for index in 0..rows * columns {
            views.push([0, 1].map(|direction| {
                views.get(leader(index, direction)).map(|led| led[direction]).unwrap_or_else(|| {
                    let members = (index..rows * columns).filter(|&other| leader(other, direction) == index);
                    let group: Vec<_> =
                        members.flat_map(|i| self.steps.iter().map(move |step| &step.axes[i])).collect();
                    View::of(&group, direction)
                })
            }));
        }
        let panel = |(index, axes)| {
            let (axes, index): (&Axes, usize) = (axes, index);
            let leaders = [0, 1].map(|direction| leader(index, direction));
            let layers = self.steps.iter().flat_map(|step| &step.axes[index].layers).filter(|_| axes.camera.is_some());
            let heights = layers.filter_map(|layer| layer.spots()).flatten().map(|spot| spot[2]);
            let [start, end] = widened(crate::model::finite_range(heights).unwrap_or([0.0, 1.0]));
            Panel {
                heights: View { scale: Scale::Linear, start, end },
                axes,
                title: axes.title.clone(),
                views: views[index],
                leaders,
                numbered: [true; 2],
                ink: Rc::default(),
            }
        };
        let size = self.inches.map_or(natural_size([rows, columns]), |inches| inches.map(|side| side * 100.0));
        let sheets = self.steps.iter().map(|step| {
            let panels = step.axes.iter().enumerate().map(panel).collect();
            Sheet { title: &step.title, columns, size, is_narrowed: false, keeps_grid: self.keeps_grid, panels }
                .numbered()
        });
        sheets.collect()
    }

    /// The sheet for a format that cannot move: a slider becomes its first step, the one that it starts on or
    /// else the middle one, and its last.
    pub(crate) fn still(&self) -> Sheet<'_> {
        let mut sheets = self.sheets();
        let Some(name) = &self.slider else { return sheets.remove(0) };
        let last = sheets.len() - 1;
        let mut shown = vec![0, if (1..last).contains(&self.start) { self.start } else { sheets.len() / 2 }, last];
        shown.dedup();
        let is_one_title = sheets.iter().all(|sheet| sheet.title == sheets[0].title);
        let title = if is_one_title { sheets[0].title } else { "" };
        let mut panels = Vec::new();
        for &index in &shown {
            let (setting, sheet) = (format!("{name} = {}", self.steps[index].value), &mut sheets[index]);
            for mut panel in sheet.panels.drain(..) {
                let own = [if is_one_title { "" } else { sheet.title }, &panel.title];
                let setting = Some(&*setting).filter(|setting| !own.iter().any(|title| title.contains(setting)));
                let lines: Vec<_> = setting.into_iter().chain(own).filter(|line| !line.is_empty()).collect();
                panel.title = lines.join("\n");
                panels.push(panel);
            }
        }
        // Single panels go side by side; grids go one below the other.
        let columns = if panels.len() == shown.len() { shown.len() } else { self.columns };
        Sheet {
            title,
            columns,
            size: natural_size([panels.len() / columns, columns]),
            is_narrowed: false,
            keeps_grid: false,
            panels,
        }
    }
}
