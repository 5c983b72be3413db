//! Where ticks go and what they say.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime};

use crate::model::axes::{Axes, Scale};
use crate::model::layer::Shape;
use crate::sheet::View;

pub type Tick = (f64, String);

pub const SECONDS_A_DAY: f64 = 86_400.0;

/// The least of 1, 2, 5, 10, 20, … that is at least `rough`. Plotly rounds its steps the same way.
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
    let digits = if value.fract() == 0.0 { 11 } else { 5 };
    let rounded = format!("{value:.digits$e}").parse().unwrap_or(value);
    let plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
    if plain { format!("{rounded}") } else { format!("{rounded:e}") }.replace('-', "−")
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

fn dates(range: [f64; 2], most: usize) -> Option<Vec<Tick>> {
    let (first, last) = (moment(range[0])?, moment(range[1])?);
    let rough = (range[1] - range[0]) / most as f64;
    let tick = |days: f64, format: &str| Some((days, moment(days)?.format(format).to_string()));
    if rough <= 14.0 {
        let seconds =
            [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200].map(|s| f64::from(s) / SECONDS_A_DAY);
        let step = seconds.into_iter().chain([1.0, 2.0, 7.0, 14.0]).find(|&step| step >= rough)?;
        let format = match step * SECONDS_A_DAY {
            ..59.0 => "%H:%M:%S",
            ..SECONDS_A_DAY => "%b %-d %H:%M",
            _ => "%Y-%m-%d",
        };
        return multiples(step, range).map(|days| tick(days, format)).collect();
    }
    let months = [1.0, 2.0, 3.0, 6.0].into_iter().find(|months| months * 30.5 >= rough);
    let step = months.unwrap_or(12.0 * round_step(rough / 365.25).max(1.0));
    let starts = multiples(step, [first, last].map(|end| f64::from(end.year() * 12 + end.month0() as i32)));
    let ticks = starts.map(|month| {
        let date = NaiveDate::from_ymd_opt(month as i32 / 12, month as u32 % 12 + 1, 1)?;
        tick(f64::from(date.to_epoch_days()), if months.is_some() { "%b %Y" } else { "%Y" })
    });
    ticks.collect()
}

/// About `most` round ticks within the view.
pub fn automatic(view: &View, most: usize) -> Vec<Tick> {
    let range = [view.start.min(view.end), view.start.max(view.end)];
    let plain = || linear(range, round_step((range[1] - range[0]) / most as f64));
    let mut ticks = match view.scale {
        Scale::Linear => plain(),
        Scale::Log => logarithmic(range, most),
        Scale::Date => dates(range, most).unwrap_or_else(plain),
    };
    ticks.retain(|tick| view.shows(tick.0));
    ticks
}

/// The ticks of an axis `length` long, about `spacing` apart, where a label takes up `room`.
pub fn fitting(
    axes: &Axes,
    direction: usize,
    view: &View,
    [length, spacing]: [f64; 2],
    room: &dyn Fn(&str) -> f64,
) -> Vec<Tick> {
    let fit = |ticks: &Vec<Tick>| {
        ticks.windows(2).all(|pair| {
            let gap = (view.share(pair[1].0) - view.share(pair[0].0)).abs() * length;
            gap >= room(&pair[0].1).midpoint(room(&pair[1].1))
        })
    };
    if let Some(chosen) = chosen(axes, direction, view) {
        let every = |stride| chosen.iter().step_by(stride).cloned().collect();
        return ((chosen.len() / 200).max(1)..=chosen.len()).map(every).find(fit).unwrap_or_default();
    }
    let wanted = ((length / spacing) as usize).clamp(4, 9) + 1;
    let mut tried = (2..=wanted).rev().chain(wanted + 1..=12).map(|most| automatic(view, most));
    tried
        .find(|ticks| ticks.len() >= 2 && fit(ticks))
        .unwrap_or_else(|| automatic(view, 3).into_iter().take(1).collect())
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
    ticks.iter_mut().for_each(|tick| tick.1 = crate::text::one_line(&tick.1, 40));
    ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
    Some(ticks)
}
