//! Box plots.

use super::axes::Axes;
use super::color::Color;
use super::layer::{Point, Shape, oriented};
use super::style::{Dash, Marker, Style};
use crate::error::{Error, Result};
use crate::{Scale, ticks};

/// What a box shows of one sample.
#[derive(Debug, Clone)]
pub struct Spread {
    pub name: String,
    pub position: f64,
    /// The end of a whisker, the three quartiles, and the end of the other. NaN for a sample with no values.
    pub marks: [f64; 5],
    pub outliers: Vec<f64>,
}

impl Axes {
    /// A box of `width` for each sample. They stand upright unless `horizontal`.
    pub fn boxplot(&mut self, samples: &[Spread], width: f64, horizontal: bool, style: &Style) -> Result<()> {
        if !(width > 0.0 && width.is_finite() && samples.iter().all(|sample| sample.position.is_finite())) {
            return Err(Error::new("boxes need finite positions, and a width above 0"));
        }
        // The panel changes only if every box fits.
        let (mut axes, along) = (self.clone(), usize::from(!horizontal));
        let (mut whiskers, mut medians, mut outliers) = (Vec::new(), Vec::new(), Vec::new());
        for (index, sample) in samples.iter().enumerate().filter(|(_, sample)| !sample.marks[2].is_nan()) {
            let [low, first, median, third, high] = sample.marks;
            let at = |value: f64, side: f64| oriented(along, value, sample.position + side * width / 2.0);
            let gap = [f64::NAN; 2];
            for (from, to) in [(first, low), (third, high)] {
                whiskers.extend([at(from, 0.0), at(to, 0.0), gap, at(to, -0.5), at(to, 0.5), gap]);
            }
            medians.extend([at(median, -1.0), at(median, 0.0), at(median, 1.0), gap]);
            outliers.extend(sample.outliers.iter().map(|&value| at(value, 0.0)));
            let color = style.colors.iter().cycle().nth(index).copied().or(style.color).unwrap_or(Color::cycle(0));
            let own = Style {
                colors: vec![color.faded(style.alpha.unwrap_or(0.45))],
                alpha: None,
                edgecolor: style.edgecolor.or(Some(Color::INK)),
                label: style.label.clone().filter(|_| medians.len() == 4),
                ..style.clone()
            };
            let outline = vec![at(first, -1.0), at(first, 1.0), at(third, 1.0), at(third, -1.0)];
            let mut layer = axes.styled(Shape::Area(vec![outline]), &own, Dash::None)?;
            let [low, first, median, third, high] = sample.marks.map(|mark| ticks::name(mark, Scale::Linear));
            let (name, count) = (&sample.name, sample.outliers.len());
            layer.words = Some(format!(
                "a box for {name}: median {median}, quartiles {first} and {third}, whiskers to {low} and {high}, {count} beyond"
            ));
            axes.push(layer)?;
        }
        let ink = Style::default().color(style.edgecolor.unwrap_or(Color::INK));
        let line = |width: f64| Style { linewidth: Some(width * style.linewidth.unwrap_or(1.0)), ..ink.clone() };
        let dots = Style { sizes: vec![4.0], ..ink.clone() }.alpha(0.6).marker(style.marker.unwrap_or(Marker::Circle));
        let parts: [(Vec<Point>, _, _); 3] =
            [(whiskers, line(0.8), Dash::Solid), (medians, line(1.8), Dash::Solid), (outliers, dots, Dash::None)];
        for (points, style, dash) in parts {
            let mut layer = axes.styled(Shape::Series { points, errors: Box::default() }, &style, dash)?;
            layer.words = Some(String::new());
            axes.push(layer)?;
        }
        let axis = axes.axis(1 - along);
        let added = samples.iter().map(|sample| (sample.position, sample.name.clone()));
        let (positions, names): (Vec<_>, Vec<_>) = axis.ticks.take().into_iter().flatten().chain(added).unzip();
        axis.set_ticks(&positions, Some(&names))?;
        if let Some([first, last]) = super::finite_range(positions) {
            axis.limit(Some(first - width.max(0.5)), Some(last + width.max(0.5)))?;
        }
        *self = axes;
        Ok(())
    }
}
