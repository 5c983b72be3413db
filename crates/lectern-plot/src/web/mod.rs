//! Interactive charts: plotly's JSON, and the HTML that shows it.

mod chart;
mod hover;
pub mod page;
mod scene;
mod space;
mod traces;

use serde_json::Value;

use crate::model::axes::Scale;
use crate::{text, ticks};

/// Text that plotly shows as it is. It would otherwise read tags and links in it.
fn plain(label: &str) -> String {
    // Plotly decodes no entity for a quote.
    let lines: Vec<_> = text::lines(label).iter().map(|line| text::escape_html(line).replace("&quot;", "\"")).collect();
    lines.join("<br>")
}

/// A coordinate as plotly wants it. Dates are text, since it would read numbers in the viewer's time zone.
fn coordinate(value: f64, scale: Scale) -> Value {
    match scale {
        Scale::Date => ticks::moment(value).map(|moment| moment.to_string()).into(),
        _ => value.into(),
    }
}

/// Plotly's name for the `index`-th of something: `x`, `x2`, `x3`, …
fn numbered(name: &str, index: usize) -> String {
    if index == 0 { name.into() } else { format!("{name}{}", index + 1) }
}

/// Adds the fields of `patch`, for what the plotly crate's types cannot say.
fn merge(target: &mut Value, patch: Value) {
    match patch {
        Value::Object(fields) => fields.into_iter().for_each(|(key, value)| merge(&mut target[key], value)),
        value => *target = value,
    }
}
