//! What a colour bar shows.

use super::axes::Scale;
use super::color::{Color, ColorScale};
use crate::sheet::View;
use crate::ticks::{self, Tick};

#[derive(Debug, Clone)]
pub enum ColorKey {
    Smooth {
        scale: ColorScale,
        alpha: f64,
    },
    /// A colour between each two levels. As in pyplot, all are equally long on the bar.
    Bands {
        levels: Vec<f64>,
        colors: Vec<Color>,
    },
}

impl ColorKey {
    /// The colour at `share` of the way up the bar.
    pub fn at(&self, share: f64) -> Color {
        match self {
            Self::Smooth { scale, alpha } => scale.map.at(share).faded(*alpha),
            Self::Bands { colors, .. } => colors[((share * colors.len() as f64) as usize).min(colors.len() - 1)],
        }
    }

    /// Shares and their colours, between which blending gives the same as `at`.
    pub fn stops(&self) -> Vec<(f64, Color)> {
        let bands = match self {
            Self::Smooth { scale, .. } => scale.map.bands(),
            Self::Bands { colors, .. } => Some(colors.len()),
        };
        let Some(count) = bands else {
            return (0..=32).map(|i| f64::from(i) / 32.0).map(|share| (share, self.at(share))).collect();
        };
        let share = |band: usize, part: f64| (band as f64 + part) / count as f64;
        (0..count).flat_map(|band| [0.0, 1.0].map(|end| (share(band, end), self.at(share(band, 0.5))))).collect()
    }

    /// The values at the bottom and the top.
    pub fn ends(&self) -> [f64; 2] {
        match self {
            Self::Smooth { scale, .. } => [scale.low, scale.high],
            Self::Bands { levels, .. } => [levels[0], levels[levels.len() - 1]],
        }
    }

    /// About `most` ticks, placed by their share of the bar.
    pub fn ticks(&self, most: usize) -> Vec<Tick> {
        match self {
            Self::Smooth { scale, .. } => {
                let view = View { scale: Scale::Linear, start: scale.low, end: scale.high };
                ticks::automatic(&view, most).into_iter().map(|(value, text)| (view.share(value), text)).collect()
            }
            Self::Bands { levels, colors } => {
                let named = ticks::names(levels, Scale::Linear).into_iter().enumerate();
                let ticks = named.map(|(index, text)| (index as f64 / colors.len() as f64, text));
                ticks.step_by(colors.len().div_ceil(most)).collect()
            }
        }
    }
}
