//! A factor's levels, and the columns that stand for them.

use std::collections::HashMap;

use lectern_math::scalar::float_text;

use super::evaluate::{Evaluator, items};
use super::expression::{Call, Expression, Kind};
use super::{Result, Span, refuse};
use crate::column::brief;
use crate::{Cell, Codes, Values};

#[derive(Clone, Debug)]
pub struct Category {
    levels: Vec<Cell<'static>>,
    /// As they stand in the columns' names.
    labels: Vec<String>,
    /// The level that has no column of its own.
    omitted: usize,
    /// Whether effects are measured from the levels' mean, and not from the omitted level.
    sums_to_zero: bool,
}

/// What `C(x, contrast, levels)` asks for.
#[derive(Default)]
pub struct Choices {
    levels: Option<(Vec<Cell<'static>>, Span)>,
    omitted: Option<(Cell<'static>, Span)>,
    sums_to_zero: bool,
}

impl Choices {
    /// The expression that is to be a category, and how.
    pub fn read<'e>(call: &'e Call, span: &Span, evaluator: &mut Evaluator) -> Result<(&'e Expression, Self)> {
        let (x, [_, contrast, levels]) = call.bind(["x", "contrast", "levels"], span)?;
        let mut choices = Self::default();
        if let Some(list) = levels {
            let levels = items(list).iter().map(|level| evaluator.literal(level)).collect::<Result<_>>()?;
            choices.levels = Some((levels, list.span.clone()));
        }
        let Some(Expression { kind, span }) = contrast else { return Ok((x, choices)) };
        let (name, call) = match kind {
            Kind::Name(name) => (name.as_str(), None),
            Kind::Call(call) => (call.function.as_str(), Some(call).filter(|call| !call.arguments.is_empty())),
            _ => ("", None),
        };
        if name != "Treatment" && name != "Sum" {
            refuse!(span, "expected Treatment or Sum"; "to choose the baseline, write C(x, Treatment('level'))");
        }
        choices.sums_to_zero = name == "Sum";
        if let Some(call) = call {
            let level = call.bind([if choices.sums_to_zero { "omit" } else { "reference" }], span)?.0;
            choices.omitted = Some((evaluator.literal(level)?, level.span.clone()));
        }
        Ok((x, choices))
    }
}

/// A level as a message shows it. Levels are the same if this is.
fn written(level: &Cell) -> String {
    match level {
        Cell::Text(text) => format!("{text:?}"),
        Cell::Number(number) => float_text(number + 0.0).trim_end_matches(".0").to_owned(),
        Cell::Bool(truth) => truth.to_string(),
        Cell::Missing => "a missing value".to_owned(),
    }
}

fn listed(levels: &[Cell]) -> String {
    let shown: Vec<_> = levels.iter().take(12).map(|level| brief(&written(level)).into_owned()).collect();
    shown.join(", ") + if levels.len() > shown.len() { " and more" } else { "" }
}

/// Each row's code, and the value that each code stands for.
pub fn distinct(values: &Values) -> Result<(Codes, Vec<Cell<'static>>)> {
    let codes = Codes::of(values)?;
    lectern_host::memory::check(codes.first.len(), 24, "a category's levels")?;
    let cells = codes.first.iter().map(|&row| values.cell(row)).collect::<Result<_, _>>()?;
    Ok((codes, cells))
}

impl Category {
    /// `found` are the levels of the rows that are fitted, in order.
    pub fn new(found: Vec<Cell<'static>>, choices: Choices, span: &Span) -> Result<Self> {
        let mut levels = found.clone();
        if let Some((chosen, span)) = choices.levels {
            let [mut sorted, mut all] = [&chosen, &found].map(|cells| cells.iter().map(written).collect::<Vec<_>>());
            sorted.sort_unstable();
            all.sort_unstable();
            if sorted != all {
                refuse!(span, "`levels` must name each level once"; "the levels are {}", listed(&found));
            }
            levels = chosen;
        }
        if let [only] = &levels[..] {
            refuse!(span, "this is {} in every row that is fitted, so it has no effect to find", brief(&written(only));
                "leave it out of the formula");
        }
        let omitted = match choices.omitted {
            Some((level, span)) => match levels.iter().position(|known| *known == level) {
                Some(position) => position,
                // patsy also takes a position, which among numbers would have two readings.
                None if let (Cell::Number(at), Cell::Text(_)) = (&level, &levels[0])
                    && let Some(at) = (0..levels.len()).find(|&position| position as f64 == *at) =>
                {
                    at
                }
                None => refuse!(span, "there is no level {}", written(&level); "the levels are {}", listed(&levels)),
            },
            None if choices.sums_to_zero => levels.len() - 1,
            None => 0,
        };
        // pandas would have read these as floats, which Python writes with a point.
        let has_fractions = levels.iter().any(|level| matches!(level, Cell::Number(number) if number.fract() != 0.0));
        let label = |level: &Cell| match level {
            Cell::Text(text) => text.replace(char::is_control, " "),
            Cell::Bool(truth) => (if *truth { "True" } else { "False" }).to_owned(),
            Cell::Number(number) if has_fractions => float_text(*number),
            other => written(other),
        };
        Ok(Self { labels: levels.iter().map(label).collect(), levels, omitted, sums_to_zero: choices.sums_to_zero })
    }

    /// Each row's level, from what [`distinct`] gave. `row_of` finds a row in the whole table.
    pub fn of_rows(
        &self,
        (codes, found): (Codes, Vec<Cell>),
        row_of: impl Fn(usize) -> usize,
        span: &Span,
    ) -> Result<Vec<u32>> {
        let Codes { mut of_row, first } = codes;
        if found == self.levels {
            return Ok(of_row);
        }
        let known: HashMap<String, u32> = self.levels.iter().map(written).zip(0..).collect();
        let levels: Vec<_> = found.iter().map(|cell| known.get(&written(cell)).copied()).collect();
        if let Some(code) = (0..found.len()).filter(|&code| levels[code].is_none()).min_by_key(|&code| first[code]) {
            refuse!(span, "row {} has the level {}, which the fit never saw", row_of(first[code]), brief(&written(&found[code]));
                "the fit's levels are {}", listed(&self.levels));
        }
        of_row.iter_mut().for_each(|code| *code = levels[*code as usize].expect("each was found"));
        Ok(of_row)
    }

    /// A full coding spans the constant too.
    pub fn width(&self, is_full: bool) -> usize {
        self.levels.len() - usize::from(!is_full)
    }

    /// The level that a column stands for, unless it is the mean of them all.
    fn level_of(&self, column: usize, is_full: bool) -> Option<usize> {
        let reduced = match (is_full, self.sums_to_zero) {
            (true, false) => return Some(column),
            (true, true) => column.checked_sub(1)?,
            (false, _) => column,
        };
        Some(reduced + usize::from(reduced >= self.omitted))
    }

    /// What follows the factor's name in the column's.
    pub fn suffix(&self, column: usize, is_full: bool) -> String {
        match self.level_of(column, is_full).map(|level| &self.labels[level]) {
            None => "[mean]".to_owned(),
            Some(label) if self.sums_to_zero => format!("[S.{label}]"),
            Some(label) if is_full => format!("[{label}]"),
            Some(label) => format!("[T.{label}]"),
        }
    }

    /// The column's value at each level.
    pub fn contrast(&self, column: usize, is_full: bool) -> Vec<f64> {
        let Some(level) = self.level_of(column, is_full) else { return vec![1.0; self.levels.len()] };
        let mut values = vec![0.0; self.levels.len()];
        values[self.omitted] = if self.sums_to_zero { -1.0 } else { 0.0 };
        values[level] = 1.0;
        values
    }
}
