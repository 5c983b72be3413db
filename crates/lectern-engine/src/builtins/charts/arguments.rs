//! Reads what charts are given: positions along an axis, and pyplot's style options.

use std::str::FromStr;

use lectern_math::Array;
use lectern_plot::{Axis, Color, Scale, Style};

use crate::builtins::{self, Call};
use crate::error::Blame;
use crate::value::{self, FromValue, Number, Value, as_object, expected};
use crate::{Error, Result, suggest};

/// A text that names one of a few choices.
pub(super) struct Named<T>(pub T);

impl<T: FromStr<Err = lectern_host::Error>> FromValue for Named<T> {
    fn from_value(value: Value) -> Result<Self> {
        Ok(Self(String::from_value(value)?.parse()?))
    }
}

/// A number, a vector, or a single row or column.
#[derive(Default)]
pub(super) struct Numbers(pub Vec<f64>);

impl FromValue for Numbers {
    fn from_value(value: Value) -> Result<Self> {
        match Number::of(&value) {
            Some(number) => Ok(Self(vec![number.float()])),
            None => Ok(Self(Array::from_value(value)?.into_numbers()?.as_vector()?.to_vec())),
        }
    }
}

/// Exactly `N` numbers, such as a size or a point.
pub(super) struct Exactly<const N: usize>(pub [f64; N]);

impl<const N: usize> FromValue for Exactly<N> {
    fn from_value(value: Value) -> Result<Self> {
        let numbers = Numbers::from_value(value.clone())?.0;
        numbers.try_into().map(Self).map_err(|_| expected(&format!("a list of {N} numbers"), &value))
    }
}

/// Any value as `print` writes it, with its TeX as Unicode.
pub(super) struct Label(pub String);

impl FromValue for Label {
    fn from_value(value: Value) -> Result<Self> {
        let text = if value.is_unit() { String::new() } else { value::text(&value) };
        Ok(Self(if text.contains('$') { lectern_syntax::tex::label(&text) } else { text }))
    }
}

fn names(value: Value) -> Result<Vec<String>> {
    Vec::from_value(value).map(texts)
}

pub(super) fn texts(labels: Vec<Label>) -> Vec<String> {
    labels.into_iter().map(|label| label.0).collect()
}

/// Whether a value is a list or a table's column of texts.
fn holds_text(value: &Value) -> bool {
    let is_list = value.as_array_ref().is_ok_and(|list| list.first().is_some_and(Value::is_string));
    is_list || as_object(value).is_some_and(|object| object.kind() == "text column")
}

/// Places along an axis.
pub(super) enum Positions {
    Numbers(Vec<f64>),
    /// Days since 1970.
    Dates(Vec<f64>),
    Names(Vec<String>),
}

impl FromValue for Positions {
    fn from_value(value: Value) -> Result<Self> {
        if let Some(days) = as_object(&value).and_then(|object| object.property("days").ok().flatten()) {
            return Ok(Self::Dates(Numbers::from_value(days)?.0));
        }
        Ok(match value {
            _ if value.is_string() => Self::Names(vec![Label::from_value(value)?.0]),
            _ if holds_text(&value) => Self::Names(names(value)?),
            _ => Self::Numbers(Numbers::from_value(value)?.0),
        })
    }
}

impl Positions {
    /// 0, 1, 2, …
    pub fn counting(count: usize) -> Self {
        Self::Numbers((0..count).map(|index| index as f64).collect())
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Dates(values) => values.len(),
            Self::Names(names) => names.len(),
        }
    }

    /// The positions as numbers, after telling `axis` of any dates or names.
    pub fn on(&self, axis: &mut Axis) -> lectern_host::Result<Vec<f64>> {
        match self {
            Self::Numbers(values) => Ok(values.clone()),
            Self::Dates(days) => {
                axis.scale = Scale::Date;
                Ok(days.clone())
            }
            Self::Names(names) => axis.place_categories(names),
        }
    }
}

/// One place along an axis.
pub(super) struct Position(Positions);

impl FromValue for Position {
    fn from_value(value: Value) -> Result<Self> {
        let positions = Positions::from_value(value.clone())?;
        if positions.len() == 1 { Ok(Self(positions)) } else { Err(expected("one number, date or name", &value)) }
    }
}

impl Position {
    pub fn on(&self, axis: &mut Axis) -> lectern_host::Result<f64> {
        Ok(self.0.on(axis)?[0])
    }
}

/// A name, or red, green, blue and perhaps opacity from 0 to 1.
fn color(value: Value) -> Result<Color> {
    if value.is_string() || value.is_char() {
        return Ok(Named::from_value(value)?.0);
    }
    match Numbers::from_value(value.clone()).unwrap_or_default().0[..] {
        ref parts @ ([_, _, _] | [_, _, _, _]) if parts.iter().all(|part| (0.0..=1.0).contains(part)) => {
            Ok(Color(std::array::from_fn(|i| (parts.get(i).unwrap_or(&1.0) * 255.0).round() as u8)))
        }
        _ => Err(expected("a colour such as \"red\"", &value)
            .hint("to colour points by value, use scatter(x, y, c = values)")),
    }
}

/// None, one colour, or a list of their names.
pub(super) fn colors(value: Value) -> Result<Vec<Color>> {
    if holds_text(&value) { Vec::from_value(value)? } else { Vec::from_iter(Option::from_value(value)?) }
        .into_iter()
        .map(color)
        .collect()
}

/// Numbers as they are, and texts as the names of groups unless all are colours.
fn color_each(style: &mut Style, value: Value) -> Result<()> {
    if !holds_text(&value) {
        style.values = Numbers::from_value(value)?.0;
        return Ok(());
    }
    let names = names(value)?;
    match names.iter().map(|name| name.parse()).collect() {
        Ok(colors) => style.colors = colors,
        Err(_) => style.groups = names,
    }
    Ok(())
}

/// Sets one of the options that every drawing function takes. False if `name` is none of them.
fn set_option(style: &mut Style, function: &str, name: &str, value: Value) -> Result<bool> {
    match name {
        "c" if function == "scatter" && !value.is_string() && !value.is_char() => color_each(style, value)?,
        "color" | "c" | "colors" | "facecolor" | "facecolors" => match holds_text(&value) {
            true => style.colors = colors(value)?,
            false => style.color = Some(color(value)?),
        },
        "edgecolor" | "edgecolors" => style.edgecolor = Some(color(value)?),
        "label" => style.label = Some(Label::from_value(value)?.0),
        "alpha" => style.alpha = Some(f64::from_value(value)?),
        "linestyle" | "linestyles" | "ls" => style.linestyle = Some(Named::from_value(value)?.0),
        "linewidth" | "linewidths" | "lw" => style.linewidth = Some(f64::from_value(value)?),
        "marker" => style.marker = Some(Named::from_value(value)?.0),
        "markersize" | "ms" => style.sizes = vec![f64::from_value(value)?],
        // An area, so that a marker looks as large as its value. A negative one keeps its sign, to be refused.
        "s" => {
            style.sizes = Numbers::from_value(value)?.0.iter().map(|area| area.abs().sqrt() * area.signum()).collect()
        }
        "zorder" => style.zorder = Some(f64::from_value(value)?),
        "cmap" => style.cmap = Some(Named::from_value(value)?.0),
        "vmin" => style.vmin = Some(f64::from_value(value)?),
        "vmax" => style.vmax = Some(f64::from_value(value)?),
        _ => return Ok(false),
    }
    Ok(true)
}

const COMMON_OPTIONS: [&str; 10] =
    ["color", "edgecolor", "label", "alpha", "linestyle", "linewidth", "marker", "markersize", "zorder", "cmap"];

/// `base` with the call's style options, whether its signature names them or they came as `**style`.
pub(super) fn styled(call: &Call, base: Style) -> Result<Style> {
    styled_except(call, base, "")
}

/// Like [`styled`], for a function to which the parameter `own` means something else.
pub(super) fn styled_except(call: &Call, mut base: Style, own: &str) -> Result<Style> {
    let declared = builtins::parameter_names(call.name());
    for name in declared.iter().filter(|name| *name != own) {
        if let Some(value) = call.given(name).filter(|value| !value.is_unit()) {
            set_option(&mut base, call.name(), name, value.clone()).map_err(|error| call.blame(name, error))?;
        }
    }
    for (name, value) in call.options().into_iter().filter(|option| !option.1.is_unit()) {
        if !set_option(&mut base, call.name(), name, value).map_err(|error| call.blame(name, error))? {
            let known = declared.iter().map(String::as_str).chain(COMMON_OPTIONS);
            let error = Error::new(format!("`{}` has no argument called `{name}`", call.name()));
            let error = error.hint(format!("see help({})", call.name())).maybe_hint(suggest::did_you_mean(name, known));
            return Err(error.blame(Blame::Name(name.to_owned())));
        }
    }
    Ok(base)
}

pub(super) fn style(call: &Call) -> Result<Style> {
    styled(call, Style::default())
}
