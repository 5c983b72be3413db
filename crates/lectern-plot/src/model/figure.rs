//! A grid of panels, or one such grid for each step of a slider.

use std::collections::HashSet;
use std::str::FromStr;
use std::sync::Arc;

use super::axes::Axes;
use super::style::within;
use crate::error::{Error, Result, choose};

pub const MAX_POINTS: usize = 2_500_000;
pub const MAX_PANELS: usize = 400;
pub const MAX_STEPS: usize = 200;

pub(crate) fn check_points(points: usize) -> Result<()> {
    if points <= MAX_POINTS {
        return Ok(());
    }
    Err(Error::new(format!("the figure would hold {points} points, and the limit is {MAX_POINTS}"))
        .hint("draw a sample such as x[::10], or a histogram; each call counts as at least 100 points"))
}

/// Which panels have one axis in common.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Share {
    #[default]
    None,
    All,
    Row,
    Column,
}

impl FromStr for Share {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = [("none", Self::None), ("all", Self::All), ("row", Self::Row), ("col", Self::Column)];
        choose("way to share an axis", name, &names)
    }
}

/// What one step of a slider shows. A figure without a slider has one.
#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub value: String,
    pub title: String,
    pub axes: Vec<Axes>,
}

#[derive(Debug, Clone)]
pub struct Figure {
    /// For x, then y.
    pub share: [Share; 2],
    /// Whether the rows and columns of panels have a meaning, and so stay as they are on a narrow page.
    pub keeps_grid: bool,
    pub(crate) columns: usize,
    pub(crate) inches: Option<[f64; 2]>,
    /// The name of the slider's parameter.
    pub(crate) slider: Option<String>,
    pub(crate) steps: Vec<Step>,
    /// The step that the slider opens on.
    pub(crate) start: usize,
}

impl Default for Figure {
    fn default() -> Self {
        let step = Step { value: String::new(), title: String::new(), axes: vec![Axes::default()] };
        Self {
            share: [Share::None; 2],
            keeps_grid: false,
            columns: 1,
            inches: None,
            slider: None,
            steps: vec![step],
            start: 0,
        }
    }
}

impl Figure {
    pub fn subplots(rows: usize, columns: usize) -> Result<Self> {
        within("the number of panels", rows as f64 * columns as f64, 1.0, MAX_PANELS as f64)?;
        let mut figure = Self { columns, ..Self::default() };
        let mut axes = Axes::default();
        axes.is_small = rows * columns > 4;
        figure.steps[0].axes = vec![axes; rows * columns];
        Ok(figure)
    }

    /// Makes this figure the first step of a slider called `name`, where it has `value`.
    pub fn into_slider(mut self, name: &str, value: &str) -> Result<Self> {
        self.check_no_slider()?;
        (self.slider, self.steps[0].value) = (Some(name.into()), value.into());
        Ok(self)
    }

    /// Adds what the slider shows at `value`. All steps get the same axes.
    pub fn add_step(&mut self, value: &str, mut figure: Figure) -> Result<()> {
        let name =
            self.slider.as_ref().ok_or_else(|| Error::new("this figure has no slider").hint("call into_slider"))?;
        figure.check_no_slider()?;
        within("the number of values on a slider", self.steps.len() as f64 + 1.0, 1.0, MAX_STEPS as f64)?;
        if figure.shape() != self.shape() {
            return Err(Error::new(format!("the panels for {name} = {value} differ from those for the first value"))
                .hint("make the same subplots for every value"));
        }
        let mut step = Step { value: value.into(), ..figure.steps.remove(0) };
        let mut points = self.points();
        for (axes, before) in step.axes.iter_mut().zip(&self.steps[self.steps.len() - 1].axes) {
            for (rank, layer) in axes.layers.iter_mut().enumerate() {
                // Data that every step draws is kept, and sent to a browser, once.
                match before.layers.get(rank).filter(|same| Arc::ptr_eq(same, layer) || *same == layer) {
                    Some(same) => *layer = same.clone(),
                    None => points += layer.weight(),
                }
            }
        }
        check_points(points)?;
        self.steps.push(step);
        Ok(())
    }

    /// Opens the slider on the step at `index`.
    pub fn start_at(&mut self, index: usize) -> Result<()> {
        within("the step to start on", index as f64, 0.0, (self.steps.len() - 1) as f64)?;
        self.start = index;
        Ok(())
    }

    fn check_no_slider(&self) -> Result<()> {
        if self.has_slider() {
            return Err(Error::new("a figure can have only one slider").hint("start another with figure()"));
        }
        Ok(())
    }

    /// The panel at `index`, counted along the rows. With a slider, that of the first step.
    ///
    /// # Panics
    /// If there is no such panel.
    pub fn axes(&mut self, index: usize) -> &mut Axes {
        &mut self.steps[0].axes[index]
    }

    /// Changes the panel at `index` on every step of the slider.
    pub fn draw(&mut self, index: usize, change: &mut dyn FnMut(&mut Axes) -> Result<()>) -> Result<()> {
        let count = self.steps[0].axes.len();
        if index >= count {
            return Err(Error::new(format!("there is no panel {index} in a figure of {count}")));
        }
        if let [step] = &mut self.steps[..] {
            // The other panels' points count against this one's room.
            let others = step.axes.iter().map(|axes| axes.weight).sum::<usize>() - step.axes[index].weight;
            let axes = &mut step.axes[index];
            axes.weight += others;
            let outcome = change(axes);
            axes.weight -= others;
            return outcome;
        }
        let mut changed = self.clone();
        let mut points = self.points();
        for step in &mut changed.steps {
            let before = step.axes[index].weight;
            change(&mut step.axes[index])?;
            points += step.axes[index].weight.saturating_sub(before);
            check_points(points)?;
        }
        *self = changed;
        Ok(())
    }

    pub fn suptitle(&mut self, title: &str) -> &mut Self {
        self.steps.iter_mut().for_each(|step| step.title = title.into());
        self
    }

    /// Sets the width and height in inches, at 100 pixels to the inch on a screen.
    pub fn set_size(&mut self, width: f64, height: f64) -> Result<()> {
        [width, height].into_iter().try_for_each(|side| within("a side of figsize, in inches,", side, 1.0, 50.0))?;
        self.inches = Some([width, height]);
        Ok(())
    }

    /// The width and height in inches, if they were set.
    pub fn size(&self) -> Option<[f64; 2]> {
        self.inches
    }

    /// Rows and columns of panels.
    pub fn shape(&self) -> [usize; 2] {
        [self.steps[0].axes.len() / self.columns, self.columns]
    }

    fn has_slider(&self) -> bool {
        self.slider.is_some()
    }

    /// Whether nothing is drawn. Titles and labels alone do not count.
    pub fn is_empty(&self) -> bool {
        self.steps.iter().flat_map(|step| &step.axes).all(|axes| axes.layers.is_empty())
    }

    /// What the figure counts for against [`MAX_POINTS`]. A layer that steps have in common counts once.
    pub fn points(&self) -> usize {
        let mut seen = HashSet::new();
        let layers = self.steps.iter().flat_map(|step| &step.axes).flat_map(|axes| &axes.layers);
        layers.filter(|layer| seen.insert(Arc::as_ptr(layer))).map(|layer| layer.weight()).sum()
    }
}
