//! One panel: its two axes, its labels and the layers drawn on it.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::Arc;

use super::color::Color;
use super::color_key::ColorKey;
use super::figure::check_points;
use super::layer::{Layer, POINT, Pen, Shape};
use super::style::{Align, Dash, Marker, Style, within};
use super::surface::Camera;
use crate::error::{Error, Result, choose};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Scale {
    #[default]
    Linear,
    Log,
    /// Values are days since 1970-01-01.
    Date,
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("scale", name, &[("linear", Self::Linear), ("log", Self::Log), ("date", Self::Date)])
    }
}

/// Where a legend goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Location {
    /// Where it hides least.
    Best,
    /// Across, then down.
    At([Align; 2]),
}

impl Location {
    /// In order of preference.
    pub(crate) const PLACES: [(&str, Self); 9] = [
        ("upper right", Self::At([Align::End, Align::Start])),
        ("upper left", Self::At([Align::Start, Align::Start])),
        ("lower left", Self::At([Align::Start, Align::End])),
        ("lower right", Self::At([Align::End, Align::End])),
        ("center right", Self::At([Align::End, Align::Middle])),
        ("center left", Self::At([Align::Start, Align::Middle])),
        ("lower center", Self::At([Align::Middle, Align::End])),
        ("upper center", Self::At([Align::Middle, Align::Start])),
        ("center", Self::At([Align::Middle, Align::Middle])),
    ];
}

impl FromStr for Location {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let others = [("best", Self::Best), ("right", Self::PLACES[4].1)];
        choose("place for a legend", name, &[&others[..], &Self::PLACES].concat())
    }
}

const MAX_TICKS: usize = 10_000;

#[derive(Debug, Clone, Default)]
pub struct Axis {
    pub label: String,
    pub scale: Scale,
    pub grid: bool,
    pub inverted: bool,
    pub(crate) limits: [Option<f64>; 2],
    pub(crate) ticks: Option<Vec<(f64, String)>>,
    pub(crate) categories: Vec<String>,
    pub(crate) rotation: Option<f64>,
}

impl Axis {
    /// Fixes either end, or both. Ends given in falling order turn the axis round.
    pub fn limit(&mut self, start: Option<f64>, end: Option<f64>) -> Result<()> {
        if let Some(bad) = [start, end].into_iter().flatten().find(|limit| !limit.is_finite()) {
            return Err(Error::new(format!("an axis cannot end at {bad}")).hint("give a finite limit"));
        }
        if let Some(bad) = [start, end].into_iter().flatten().find(|&limit| self.scale == Scale::Log && limit <= 0.0) {
            return Err(Error::new(format!("a log axis cannot end at {bad}")).hint("give a limit above 0"));
        }
        match (start, end) {
            (Some(start), Some(end)) => {
                self.inverted = start > end;
                self.limits = [Some(start.min(end)), Some(start.max(end))];
            }
            _ => {
                let [low, high] = if self.inverted { [end, start] } else { [start, end] };
                self.limits = [low.or(self.limits[0]), high.or(self.limits[1])];
            }
        }
        Ok(())
    }

    /// Puts ticks at `positions` only, named by `labels` or else by their values.
    pub fn set_ticks(&mut self, positions: &[f64], labels: Option<&[String]>) -> Result<()> {
        within("the number of ticks", positions.len() as f64, 0.0, MAX_TICKS as f64)?;
        let labels = match labels {
            Some(labels) => labels.to_vec(),
            None => crate::ticks::names(positions, self.scale),
        };
        if labels.len() != positions.len() {
            return Err(Error::new(format!("there are {} ticks but {} labels", positions.len(), labels.len())));
        }
        self.ticks = Some(positions.iter().copied().zip(labels).collect());
        Ok(())
    }

    /// Names the positions 0, 1, 2, …: the rows or columns of a heat map, or a row of bars.
    pub fn set_labels(&mut self, labels: &[String]) -> Result<()> {
        let positions: Vec<_> = (0..labels.len()).map(|index| index as f64).collect();
        self.set_ticks(&positions, Some(labels))
    }

    /// Every position that has a name, as a category or as a tick. A later one replaces an earlier.
    pub(crate) fn names(&self) -> impl Iterator<Item = (f64, &str)> {
        let categories = self.categories.iter().enumerate().map(|(index, name)| (index as f64, &**name));
        categories.chain(self.ticks.iter().flatten().map(|tick| (tick.0, &*tick.1)))
    }

    /// Turns the tick labels of an x axis anticlockwise.
    pub fn rotate_labels(&mut self, degrees: f64) -> Result<()> {
        within("rotation", degrees, -90.0, 90.0)?;
        self.rotation = Some(degrees);
        Ok(())
    }

    /// The position of each name. A new name takes the next whole number; on a date axis, names are dates.
    pub fn place_categories(&mut self, names: &[String]) -> Result<Vec<f64>> {
        if self.scale == Scale::Date {
            let days = |name: &String| match name.parse::<chrono::NaiveDate>() {
                Ok(date) => Ok(f64::from(date.to_epoch_days())),
                Err(_) => Err(Error::new(format!("{name:?} is not a date")).hint("write it as \"2024-01-31\"")),
            };
            return names.iter().map(days).collect();
        }
        let mut all: Vec<&String> = self.categories.iter().collect();
        let mut known: HashMap<_, _> = all.iter().copied().zip(0..).collect();
        let place = |name| {
            *known.entry(name).or_insert_with(|| {
                all.push(name);
                all.len() - 1
            }) as f64
        };
        let positions = names.iter().map(place).collect();
        within("the number of categories on an axis", all.len() as f64, 0.0, MAX_TICKS as f64)?;
        self.categories = all.into_iter().cloned().collect();
        Ok(positions)
    }
}

/// One panel of a figure. Its drawing methods have pyplot's names.
#[derive(Debug, Clone, Default)]
pub struct Axes {
    pub x: Axis,
    pub y: Axis,
    pub title: String,
    pub legend: Option<Location>,
    /// Whether a unit is as long on one axis as on the other.
    pub equal: bool,
    /// Whether the frame, ticks and axis labels are left out.
    pub bare: bool,
    /// Set if the panel has three dimensions.
    pub(crate) camera: Option<Camera>,
    pub(crate) zlabel: String,
    pub(crate) title_size: Option<f64>,
    pub(crate) label_size: Option<f64>,
    pub(crate) colorbar: Option<String>,
    pub(crate) color_key: Option<ColorKey>,
    /// The groups that scatter plots have named, so that each keeps its colour.
    pub(crate) groups: Axis,
    pub(crate) layers: Vec<Arc<Layer>>,
    pub(crate) weight: usize,
    /// Whether this is one of many panels, which suit smaller markers.
    pub(crate) is_small: bool,
    /// As in pyplot, lines and fills each go through the colours on their own.
    colors_used: [usize; 2],
}

impl Axes {
    pub fn title(&mut self, title: impl Into<String>) -> &mut Self {
        self.title = title.into();
        self
    }

    pub fn xlabel(&mut self, label: impl Into<String>) -> &mut Self {
        self.x.label = label.into();
        self
    }

    pub fn ylabel(&mut self, label: impl Into<String>) -> &mut Self {
        self.y.label = label.into();
        self
    }

    pub fn grid(&mut self) -> &mut Self {
        (self.x.grid, self.y.grid) = (true, true);
        self
    }

    /// Lists the labelled layers where that hides least.
    pub fn legend(&mut self) -> &mut Self {
        self.legend = Some(Location::Best);
        self
    }

    /// Labels the layers in the order they were drawn.
    pub fn label_layers(&mut self, labels: &[String]) {
        let listed = self.layers.iter_mut().filter(|layer| {
            !layer.tight && layer.words.as_deref() != Some("") && !matches!(layer.shape, Shape::Note(_))
        });
        for (layer, label) in listed.zip(labels) {
            Arc::make_mut(layer).label = Some(label.clone());
        }
    }

    /// Sets the size in points of the title and of the axis labels. `None` leaves one as it is.
    pub fn set_font_sizes(&mut self, title: Option<f64>, labels: Option<f64>) -> Result<()> {
        title.iter().chain(&labels).try_for_each(|&size| within("fontsize", size, 1.0, 200.0))?;
        (self.title_size, self.label_size) = (title.or(self.title_size), labels.or(self.label_size));
        Ok(())
    }

    /// Whether anything here is coloured by value.
    pub fn has_color_scale(&self) -> bool {
        self.color_key.is_some()
    }

    /// Shows the scale of the last thing here that was coloured by value.
    pub fn colorbar(&mut self, label: impl Into<String>) -> Result<()> {
        if self.color_key.is_none() {
            return Err(Error::new("nothing here is coloured by value")
                .hint("call colorbar after imshow, contour, contourf or scatter(x, y, c = values)"));
        }
        self.colorbar = Some(label.into());
        Ok(())
    }

    /// x for 0, y for 1.
    pub fn axis(&mut self, direction: usize) -> &mut Axis {
        if direction == 0 { &mut self.x } else { &mut self.y }
    }

    /// Whether it has no flat frame with ticks and labels.
    pub(crate) fn is_frameless(&self) -> bool {
        self.bare || self.camera.is_some()
    }

    pub(crate) fn both(&self) -> [&Axis; 2] {
        [&self.x, &self.y]
    }

    pub(crate) fn legend_entries(&self) -> Vec<(&Layer, &str)> {
        let shown = self.layers.iter().filter(|_| self.legend.is_some());
        shown.filter_map(|layer| Some((&**layer, layer.label.as_deref()?))).collect()
    }

    pub(crate) fn shown_key(&self) -> Option<(&ColorKey, &str)> {
        self.color_key.as_ref().zip(self.colorbar.as_deref())
    }

    pub(crate) fn layers_bottom_up(&self) -> Vec<&Layer> {
        let mut layers: Vec<_> = self.layers.iter().map(|layer| &**layer).collect();
        layers.sort_by_key(|layer| layer.depth());
        layers
    }

    /// Fails unless `points` more would fit.
    pub fn check_room(&self, points: usize) -> Result<()> {
        check_points(self.weight.saturating_add(points))
    }

    /// A layer of `shape` in `style`, with a line if `dash` or the style asks for one.
    pub(crate) fn styled(&mut self, shape: Shape, style: &Style, dash: Dash) -> Result<Layer> {
        style.check()?;
        let alpha = style.alpha.unwrap_or(1.0);
        let mut colors = style.colors.clone();
        if colors.is_empty() {
            let used = &mut self.colors_used[usize::from(dash == Dash::None)];
            colors.push(style.color.unwrap_or(Color::cycle(*used)));
            *used += usize::from(style.color.is_none());
        }
        colors.iter_mut().for_each(|color| *color = color.faded(alpha));
        let width = |default: f64| style.linewidth.unwrap_or(default) * POINT;
        let line = Pen { color: colors[0], width: width(1.5), dash: style.linestyle.unwrap_or(dash) };
        let shrink = if style.marker == Some(Marker::Point) { 0.5 } else { 1.0 };
        let usual = [if self.is_small { 4.0 } else { 6.0 }];
        let sizes = if style.sizes.is_empty() { &usual[..] } else { &style.sizes };
        Ok(Layer {
            shape,
            label: style.label.clone().filter(|label| !label.is_empty() && !label.starts_with('_')),
            mapped: None,
            alpha,
            line: Some(line).filter(|line| dash != Dash::None && line.dash != Dash::None && line.width > 0.0),
            edge: style.edgecolor.map(|color| Pen::solid(color.faded(alpha), width(0.8))).filter(|pen| pen.width > 0.0),
            marker: style.marker,
            sizes: sizes.iter().map(|size| size * POINT * shrink).collect(),
            colors,
            tight: false,
            zorder: style.zorder,
            level: None,
            is_backed: false,
            words: None,
        })
    }

    pub(crate) fn push(&mut self, layer: Layer) -> Result<()> {
        if self.layers.first().is_some_and(|first| first.spots().is_some() != layer.spots().is_some()) {
            return Err(Error::new("a surface and a flat chart cannot share a panel").hint(
                "start another with figure() or subplots(1, 2); for a line on the surface, write plot_surface(X, Y, Z, path = points)",
            ));
        }
        self.check_room(layer.weight())?;
        self.weight += layer.weight();
        if let Some((_, scale)) = layer.mapped {
            self.color_key = Some(ColorKey::Smooth { scale, alpha: layer.alpha });
        }
        self.layers.push(Arc::new(layer));
        Ok(())
    }
}
