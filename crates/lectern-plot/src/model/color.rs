//! Colours and colour maps, by matplotlib's names.

use std::fmt;
use std::str::FromStr;

use super::finite_range;
use super::style::Style;
use crate::error::{Error, Result, choose};

/// Red, green, blue and opacity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

const CYCLE: [(&str, u32); 10] = [
    ("blue", 0x1f77b4),
    ("orange", 0xff7f0e),
    ("green", 0x2ca02c),
    ("red", 0xd62728),
    ("purple", 0x9467bd),
    ("brown", 0x8c564b),
    ("pink", 0xe377c2),
    ("gray", 0x7f7f7f),
    ("olive", 0xbcbd22),
    ("cyan", 0x17becf),
];

impl Color {
    pub const WHITE: Self = Self::hex(0xffffff);
    pub const CLEAR: Self = Self([0; 4]);
    pub(crate) const INK: Self = Self::hex(0x262626);
    /// Behind words that lie on data.
    pub(crate) const BACKING: Self = Self([255, 255, 255, 217]);
    pub(crate) const FRAME: Self = Self::hex(0x555555);
    pub(crate) const GRID: Self = Self::hex(0xdddddd);

    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8, 255])
    }

    /// The colour that the `index`-th series gets when it names none.
    pub fn cycle(index: usize) -> Self {
        Self::hex(CYCLE[index % CYCLE.len()].1)
    }

    pub(crate) fn letter(letter: char) -> Option<Self> {
        let rgb = [0x0000ff, 0x008000, 0xff0000, 0x00bfbf, 0xbf00bf, 0xbfbf00, 0x000000, 0xffffff];
        "bgrcmykw".find(letter).map(|index| Self::hex(rgb[index]))
    }

    pub(crate) fn faded(self, alpha: f64) -> Self {
        let [r, g, b, a] = self.0;
        Self([r, g, b, (f64::from(a) * alpha).round() as u8])
    }

    pub(crate) fn opacity(self) -> f64 {
        f64::from(self.0[3]) / 255.0
    }

    pub(crate) fn opaque(self) -> Self {
        Self([self.0[0], self.0[1], self.0[2], 255])
    }
}

impl FromStr for Color {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let letter = || name.parse().ok().and_then(Self::letter);
        let numbered = || name.strip_prefix('C')?.parse().ok().map(Self::cycle);
        let tableau = || {
            let name = name.strip_prefix("tab:")?.replace("grey", "gray");
            CYCLE.iter().position(|entry| entry.0 == name).map(Self::cycle)
        };
        let grey = || {
            let level = name.parse().ok().filter(|level: &f64| (0.0..=1.0).contains(level))?;
            Some(Self::hex((level * 255.0).round() as u32 * 0x010101))
        };
        let css = || svgtypes::Color::from_str(name).ok().map(|c| Self([c.red, c.green, c.blue, c.alpha]));
        // The CSS parser knows neither of these.
        let extra =
            || choose("", &name.to_lowercase(), &[("none", Self::CLEAR), ("rebeccapurple", Self::hex(0x663399))]).ok();
        letter().or_else(numbered).or_else(tableau).or_else(grey).or_else(extra).or_else(css).ok_or_else(|| {
            Error::new(format!("{name:?} is not a colour"))
                .hint("use a name such as \"red\", a letter of \"bgrcmykw\", \"C0\" to \"C9\", or \"#1f77b4\"")
        })
    }
}

/// As CSS writes it.
impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [r, g, b, 255] => write!(f, "#{r:02x}{g:02x}{b:02x}"),
            [r, g, b, _] => write!(f, "rgba({r},{g},{b},{:.3})", self.opacity()),
        }
    }
}

#[derive(Clone, Copy)]
enum Ramp {
    Smooth(colorous::Gradient),
    Stops(&'static [u32]),
    Cycle,
}

const RAMPS: &[(&str, Ramp)] = &[
    ("viridis", Ramp::Smooth(colorous::VIRIDIS)),
    ("plasma", Ramp::Smooth(colorous::PLASMA)),
    ("inferno", Ramp::Smooth(colorous::INFERNO)),
    ("magma", Ramp::Smooth(colorous::MAGMA)),
    ("cividis", Ramp::Smooth(colorous::CIVIDIS)),
    ("turbo", Ramp::Smooth(colorous::TURBO)),
    ("Blues", Ramp::Smooth(colorous::BLUES)),
    ("Greens", Ramp::Smooth(colorous::GREENS)),
    ("Greys", Ramp::Smooth(colorous::GREYS)),
    ("Oranges", Ramp::Smooth(colorous::ORANGES)),
    ("Purples", Ramp::Smooth(colorous::PURPLES)),
    ("Reds", Ramp::Smooth(colorous::REDS)),
    ("YlGnBu", Ramp::Smooth(colorous::YELLOW_GREEN_BLUE)),
    ("YlOrRd", Ramp::Smooth(colorous::YELLOW_ORANGE_RED)),
    ("PiYG", Ramp::Smooth(colorous::PINK_GREEN)),
    ("RdBu", Ramp::Smooth(colorous::RED_BLUE)),
    ("RdYlBu", Ramp::Smooth(colorous::RED_YELLOW_BLUE)),
    ("RdYlGn", Ramp::Smooth(colorous::RED_YELLOW_GREEN)),
    ("Spectral", Ramp::Smooth(colorous::SPECTRAL)),
    (
        "coolwarm",
        Ramp::Stops(&[0x3b4cc0, 0x6282ea, 0x8db0fe, 0xb9d0f9, 0xdddcdc, 0xf5c4ac, 0xf4987a, 0xdd5f4b, 0xb40426]),
    ),
    ("bwr", Ramp::Stops(&[0x0000ff, 0xffffff, 0xff0000])),
    ("seismic", Ramp::Stops(&[0x00004c, 0x0000ff, 0xffffff, 0xff0000, 0x800000])),
    ("gray", Ramp::Stops(&[0x000000, 0xffffff])),
    ("binary", Ramp::Stops(&[0xffffff, 0x000000])),
    ("hot", Ramp::Stops(&[0x0b0000, 0xb30000, 0xff5c00, 0xffff07, 0xffffff])),
    ("jet", Ramp::Stops(&[0x000080, 0x0000ff, 0x0080ff, 0x16ffe1, 0x7dff7a, 0xe4ff13, 0xff9400, 0xff1e00, 0x800000])),
    ("tab10", Ramp::Cycle),
];

/// A colour for each number from 0 to 1. The default is viridis; a name that ends in `_r` is reversed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Colormap {
    index: usize,
    reversed: bool,
}

impl FromStr for Colormap {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names: Vec<_> = RAMPS.iter().map(|ramp| ramp.0).zip(0..).collect();
        let forward = name.strip_suffix("_r");
        Ok(Self { index: choose("colour map", forward.unwrap_or(name), &names)?, reversed: forward.is_some() })
    }
}

impl Colormap {
    /// How many colours it has, if they do not blend.
    pub(crate) fn bands(self) -> Option<usize> {
        matches!(RAMPS[self.index].1, Ramp::Cycle).then_some(CYCLE.len())
    }

    pub fn at(self, share: f64) -> Color {
        let share = if self.reversed { 1.0 - share } else { share }.clamp(0.0, 1.0);
        match RAMPS[self.index].1 {
            Ramp::Smooth(gradient) => {
                let color = gradient.eval_continuous(share);
                Color([color.r, color.g, color.b, 255])
            }
            Ramp::Stops(stops) => {
                let place = share * (stops.len() - 1) as f64;
                let index = (place as usize).min(stops.len() - 2);
                let [from, to] = [index, index + 1].map(|i| Color::hex(stops[i]).0.map(f64::from));
                Color(std::array::from_fn(|i| (from[i] + (to[i] - from[i]) * (place - index as f64)).round() as u8))
            }
            Ramp::Cycle => Color::cycle(((share * 10.0) as usize).min(9)),
        }
    }
}

/// A colour map stretched over a range of values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ColorScale {
    pub map: Colormap,
    pub low: f64,
    pub high: f64,
}

impl ColorScale {
    pub fn over(values: &[f64], style: &Style) -> Result<Self> {
        let [least, most] = finite_range(values.iter().copied()).unwrap_or([0.0, 1.0]);
        let low = style.vmin.unwrap_or(least.min(style.vmax.unwrap_or(least)));
        let high = style.vmax.unwrap_or(most.max(low));
        if !(low.is_finite() && high.is_finite() && low <= high) {
            return Err(Error::new(format!("vmin and vmax must be finite and in order, but are {low} and {high}")));
        }
        let [low, high] = crate::sheet::widened([low, high]);
        Ok(Self { map: style.cmap.unwrap_or_default(), low, high })
    }

    /// Where `value` lies, from 0 to 1 within the range.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    pub fn color(&self, value: f64) -> Color {
        if value.is_nan() { Color::CLEAR } else { self.map.at(self.share(value)) }
    }
}
