//! How a series looks.

use std::str::FromStr;

use super::color::{Color, Colormap};
use crate::error::{Error, Result, choose};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dash {
    None,
    Solid,
    Dashed,
    Dotted,
    DashDot,
}

const DASHES: &[(&str, Dash)] = &[
    ("--", Dash::Dashed),
    ("-.", Dash::DashDot),
    ("-", Dash::Solid),
    (":", Dash::Dotted),
    ("solid", Dash::Solid),
    ("dashed", Dash::Dashed),
    ("dashdot", Dash::DashDot),
    ("dotted", Dash::Dotted),
    ("none", Dash::None),
    ("", Dash::None),
];

impl FromStr for Dash {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("line style", &name.trim().to_lowercase(), DASHES)
    }
}

impl Dash {
    /// Lengths of ink and gap, in line widths.
    pub(crate) fn pattern(self) -> &'static [f64] {
        match self {
            Self::None | Self::Solid => &[],
            Self::Dashed => &[3.7, 1.6],
            Self::Dotted => &[1.0, 1.65],
            Self::DashDot => &[6.4, 1.6, 1.0, 1.6],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    Circle,
    Point,
    Square,
    Diamond,
    Up,
    Down,
    Left,
    Right,
    Plus,
    Cross,
    Star,
}

const MARKERS: &[(&str, Marker)] = &[
    ("o", Marker::Circle),
    (".", Marker::Point),
    ("s", Marker::Square),
    ("D", Marker::Diamond),
    ("d", Marker::Diamond),
    ("^", Marker::Up),
    ("v", Marker::Down),
    ("<", Marker::Left),
    (">", Marker::Right),
    ("+", Marker::Plus),
    ("P", Marker::Plus),
    ("x", Marker::Cross),
    ("X", Marker::Cross),
    ("*", Marker::Star),
];

impl FromStr for Marker {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("marker", name, MARKERS)
    }
}

/// Which part of a text lies at its position: the left or top, the middle, or the right or bottom.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Start,
    Middle,
    End,
}

impl FromStr for Align {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use Align::{End, Middle, Start};
        let names =
            [("left", Start), ("center", Middle), ("right", End), ("top", Start), ("bottom", End), ("baseline", End)];
        choose("text alignment", name, &names)
    }
}

impl Align {
    /// How much of the text lies before its position.
    pub(crate) fn share(self) -> f64 {
        self as u8 as f64 / 2.0
    }
}

/// pyplot's drawing options. Whatever is left out takes the default of the kind of chart.
#[derive(Debug, Clone, Default)]
pub struct Style {
    pub color: Option<Color>,
    /// A colour for each point or bar, repeated if there are too few.
    pub colors: Vec<Color>,
    /// A number for each point, shown through `cmap`.
    pub values: Vec<f64>,
    /// A group's name for each point of a scatter plot. Each group gets a colour and a line in the legend.
    pub groups: Vec<String>,
    pub edgecolor: Option<Color>,
    pub label: Option<String>,
    pub alpha: Option<f64>,
    pub linestyle: Option<Dash>,
    /// In points.
    pub linewidth: Option<f64>,
    pub marker: Option<Marker>,
    /// Diameters in points: one for all markers, or one each.
    pub sizes: Vec<f64>,
    /// What has a higher one lies on top. Fills and markers usually have 1, and lines 2. Text lies over all.
    pub zorder: Option<f64>,
    pub cmap: Option<Colormap>,
    pub vmin: Option<f64>,
    pub vmax: Option<f64>,
}

impl Style {
    pub fn labelled(label: impl Into<String>) -> Self {
        Self::default().label(label)
    }

    /// Reads a format such as `"r--"`, `"o-"` or `"C1."`, or the name of a colour.
    pub fn parse(format: &str) -> Result<Self> {
        if let Ok(color) = format.parse() {
            return Ok(Self::default().color(color));
        }
        let mut style = Self::default();
        let mut rest = format;
        while let Some(first) = rest.chars().next() {
            let dash = DASHES[..4].iter().find(|dash| rest.starts_with(dash.0));
            let marker = MARKERS.iter().find(|marker| rest.starts_with(marker.0));
            let numbered = rest.get(..2).filter(|_| first == 'C').and_then(|name| name.parse().ok());
            let (length, is_new) = match (dash, marker, numbered.or(Color::letter(first))) {
                (Some(dash), ..) => (dash.0.len(), style.linestyle.replace(dash.1).is_none()),
                (_, Some(marker), _) => (1, style.marker.replace(marker.1).is_none()),
                (.., Some(color)) => (1 + usize::from(first == 'C'), style.color.replace(color).is_none()),
                _ => (0, false),
            };
            if !is_new {
                return Err(Error::new(format!("{format:?} is not a line format")).hint(
                    "join at most one colour of bgrcmykw, one marker of o.sD^v<>+x* and one line of - -- -. :, as in \"ro--\"",
                ));
            }
            rest = &rest[length..];
        }
        if style.marker.is_some() {
            style.linestyle.get_or_insert(Dash::None);
        }
        Ok(style)
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn color(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }

    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha: Some(alpha), ..self }
    }

    pub fn marker(self, marker: Marker) -> Self {
        Self { marker: Some(marker), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.alpha.iter().try_for_each(|&alpha| within("alpha", alpha, 0.0, 1.0))?;
        self.linewidth.iter().try_for_each(|&width| within("linewidth", width, 0.0, 100.0))?;
        let mut sizes = self.sizes.iter().filter(|size| !size.is_nan());
        sizes.try_for_each(|&size| within("a marker's diameter in points", size, 0.0, 300.0))
    }
}

pub(crate) fn within(what: &str, value: f64, low: f64, high: f64) -> Result<()> {
    if (low..=high).contains(&value) {
        return Ok(());
    }
    Err(Error::new(format!("{what} must be from {low} to {high}, but is {value:?}")))
}
