//! Where ticks go and what they say.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime};

use crate::model::axes::{Axes, Scale};
use crate::model::layer::Shape;
use crate::sheet::View;

pub type Tick = (f64, String);

pub const SECONDS_A_DAY: f64 = 86_400.0;

/// The least of 1, 2, 5, 10, 20, … that is at least `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&step| step >= rough * (1.0 - 1e-9))
        .unwrap_or(10.0 * power)
}

fn multiples(step: f64, [low, high]: [f64; 2]) -> impl Iterator<Item = f64> {
    ((low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64).map(move |i| i as f64 * step)
}

/// A value on its own, without the noise of rounding.
pub fn name(value: f64, scale: Scale) -> String {
    if let Some(moment) = moment(value).filter(|_| scale == Scale::Date) {
        return moment.format(if value.fract() == 0.0 { "%Y-%m-%d" } else { "%Y-%m-%d %H:%M" }).to_string();
    }
    // Every whole digit is kept, and six at least.
    rounded(value, if value.fract() == 0.0 { 11 } else { (value.abs().log10() as usize + 1).clamp(5, 11) })
}

/// With `digits` after the first.
fn rounded(value: f64, digits: usize) -> String {
    let rounded = format!("{value:.digits$e}").parse().unwrap_or(value);
    let plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
    if plain { format!("{rounded}") } else { format!("{rounded:e}") }.replace('-', "−")
}

/// The names of several values, with as many digits as tell neighbours apart.
pub fn names(values: &[f64], scale: Scale) -> Vec<String> {
    let short: Vec<_> = values.iter().map(|&value| name(value, scale)).collect();
    if scale == Scale::Date || short.windows(2).all(|pair| pair[0] != pair[1]) {
        return short;
    }
    values.iter().map(|&value| rounded(value, 13)).collect()
}

/// The time `days` after the start of 1970, within the years that have four digits.
pub fn moment(days: f64) -> Option<NaiveDateTime> {
    let millis = Some(days * SECONDS_A_DAY * 1000.0).filter(|millis| millis.is_finite())?.round() as i64;
    Some(DateTime::from_timestamp_millis(millis)?.naive_utc()).filter(|moment| (0..=9999).contains(&moment.year()))
}

fn linear(range: [f64; 2], step: f64) -> Vec<Tick> {
    let size = range[0].abs().max(range[1].abs());
    let last_place = (step.log10() + 1e-9).floor();
    // An exponent saves nothing when most of the digits matter.
    let is_plain = (1e-3..1e7).contains(&size) || (1.0..1e15).contains(&size) && size / step > 1e4;
    let label = |value: f64| match value {
        _ if is_plain => format!("{value:.*}", (-last_place).max(0.0) as usize),
        0.0 => "0".into(),
        _ => {
            let digits = ((value.abs().log10() + 1e-9).floor() - last_place).max(0.0) as usize;
            format!("{:e}", format!("{value:.digits$e}").parse().unwrap_or(value))
        }
    };
    multiples(step, range).map(|value| (value, label(value).replace('-', "−"))).collect()
}

fn logarithmic([low, high]: [f64; 2], most: usize) -> Vec<Tick> {
    let [low, high] = [low, high].map(|end| end.clamp(-307.0, 308.0));
    let within = |digits: &[f64]| -> Vec<Tick> {
        let powers = multiples(1.0, [low.floor(), high]).map(|power| 10f64.powf(power));
        let values = powers.flat_map(|power| digits.iter().map(move |digit| digit * power));
        let shown = values.filter(|value| (low - 1e-9..=high + 1e-9).contains(&value.log10()));
        shown.map(|value| (value, name(value, Scale::Log))).collect()
    };
    let finer = within(&[1.0, 2.0, 5.0]);
    if finer.len() < 3 {
        let range = crate::sheet::widened([low, high].map(|end| 10f64.powf(end)));
        return linear(range, round_step((range[1] - range[0]) / most as f64));
    }
    if high - low < 2.5 && (finer.len() <= most || within(&[1.0]).len() < 2) {
        return finer;
    }
    let raised = |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(c.to_digit(10).unwrap_or(10) as usize).unwrap_or('⁻');
    let label = |power: f64| match low > -3.5 && high < 4.5 {
        true => name(10f64.powf(power), Scale::Log),
        false => "10".chars().chain(power.to_string().chars().map(raised)).collect(),
    };
    let step = round_step((high - low) / most as f64).max(1.0);
    multiples(step, [low, high]).map(|power| (10f64.powf(power), label(power))).collect()
}

/// How the ticks of a date axis are written.
struct DateFormat {
    brief: &'static str,
    /// What `brief` leaves out.
    context: &'static str,
    whole: &'static str,
}

fn dates(range: [f64; 2], most: usize) -> Option<(Vec<f64>, DateFormat)> {
    let (first, last) = (moment(range[0])?, moment(range[1])?);
    let rough = (range[1] - range[0]) / most as f64;
    let format = |brief, context, whole| DateFormat { brief, context, whole };
    if rough <= 14.0 {
        let seconds =
            [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200].map(|s| f64::from(s) / SECONDS_A_DAY);
        let step = seconds.into_iter().chain([1.0, 2.0, 3.0, 7.0, 14.0]).find(|&step| step >= rough)?;
        let format = match step * SECONDS_A_DAY {
            ..59.0 => format("%M:%S", "%H h", "%H:%M:%S"),
            ..SECONDS_A_DAY => format("%H:%M", "%b %-d", "%b %-d %H:%M"),
            _ => format("%b %-d", "%Y", "%Y-%m-%d"),
        };
        return Some((multiples(step, range).collect(), format));
    }
    let months = [1.0, 2.0, 3.0, 6.0].into_iter().find(|months| months * 30.5 >= rough);
    let step = months.unwrap_or(12.0 * round_step(rough / 365.25).max(1.0));
    let starts = multiples(step, [first, last].map(|end| f64::from(end.year() * 12 + end.month0() as i32)));
    let ticks = starts.map(|month| {
        let date = NaiveDate::from_ymd_opt(month as i32 / 12, month as u32 % 12 + 1, 1)?;
        Some(f64::from(date.to_epoch_days()))
    });
    let format = if months.is_some() { format("%b", "%Y", "%b %Y") } else { format("%Y", "", "%Y") };
    Some((ticks.collect::<Option<_>>()?, format))
}

/// Round dates in view. A brief one has its year or day on a second line, and only where that changes.
fn date_ticks(view: &View, most: usize, is_brief: bool) -> Option<Vec<Tick>> {
    let (days, format) = dates(view.range(), most).filter(|_| view.scale == Scale::Date)?;
    let mut before = String::new();
    let tick = |day: f64| {
        let moment = moment(day)?;
        let [brief, context, whole] =
            [format.brief, format.context, format.whole].map(|f| moment.format(f).to_string());
        let is_new = std::mem::replace(&mut before, context.clone()) != context;
        Some((
            day,
            if !is_brief {
                whole
            } else if is_new {
                format!("{brief}\n{context}")
            } else {
                brief
            },
        ))
    };
    days.into_iter().filter(|&day| view.shows(day)).map(tick).collect()
}

/// About `most` round ticks within the view.
pub fn automatic(view: &View, most: usize) -> Vec<Tick> {
    let range = view.range();
    let plain = || linear(range, round_step((range[1] - range[0]) / most as f64));
    let mut ticks = match view.scale {
        Scale::Linear => plain(),
        Scale::Log => logarithmic(range, most),
        Scale::Date => date_ticks(view, most, false).unwrap_or_else(plain),
    };
    ticks.retain(|tick| view.shows(tick.0));
    ticks
}

/// Leaves out names that no axis would have room for, so that they need not be measured.
pub fn at_most_legible(names: Vec<Tick>) -> Vec<Tick> {
    let stride = names.len().div_ceil(400).max(1);
    names.into_iter().step_by(stride).collect()
}

/// The ticks of an axis `length` long, where a label takes up `room`: as many of `names` as fit or, with none, round
/// values about `spacing` apart.
pub fn fitting(
    names: Option<Vec<Tick>>,
    view: &View,
    [length, spacing]: [f64; 2],
    room: &dyn Fn(&str) -> f64,
) -> Vec<Tick> {
    let fit = |ticks: &[Tick], stride: usize| {
        ticks.iter().step_by(stride).zip(ticks.iter().step_by(stride).skip(1)).all(|(one, next)| {
            (view.share(next.0) - view.share(one.0)).abs() * length >= room(&one.1).midpoint(room(&next.1))
        })
    };
    let thinned = |ticks: Vec<Tick>| -> Vec<Tick> {
        let stride = (1..ticks.len()).find(|&stride| fit(&ticks, stride)).unwrap_or(ticks.len().max(1));
        ticks.into_iter().step_by(stride).collect()
    };
    if let Some(names) = names {
        return thinned(at_most_legible(names));
    }
    let wanted = ((length / spacing) as usize).clamp(4, 9) + 1;
    let counts = || (2..=wanted).rev().chain(wanted + 1..=12);
    let whole = || counts().map(|most| automatic(view, most));
    let brief = || counts().filter_map(|most| date_ticks(view, most, true));
    let with = |least: usize| whole().chain(brief()).find(|ticks| ticks.len() >= least && fit(ticks, 1));
    let usual = if view.scale == Scale::Date { with(3).or_else(|| with(2)) } else { with(2) };
    usual.unwrap_or_else(|| thinned(date_ticks(view, 12, true).unwrap_or_else(|| automatic(view, 12))))
}

/// The ticks in view that the user named, or one for each row or column of a small image.
pub fn chosen(axes: &Axes, direction: usize, view: &View) -> Option<Vec<Tick>> {
    let axis = axes.both()[direction];
    let numbered = |names: Vec<String>| names.into_iter().enumerate().map(|(i, name)| (i as f64, name)).collect();
    let cells = axes.layers.iter().find_map(|layer| match layer.shape {
        Shape::Image { cells, corners } if corners[0][direction] == -0.5 => {
            Some(cells[direction]).filter(|&count| count <= 10 && corners[1][direction] == count as f64 - 0.5)
        }
        _ => None,
    });
    let mut ticks: Vec<Tick> = match &axis.ticks {
        Some(ticks) => ticks.clone(),
        None if !axis.categories.is_empty() => numbered(axis.categories.clone()),
        None => numbered((0..cells?).map(|i| i.to_string()).collect()),
    };
    ticks.retain(|tick| view.shows(tick.0));
    ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
    Some(ticks)
}
