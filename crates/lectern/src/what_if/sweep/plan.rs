//! Which combinations a sweep has, and which of them this process runs.

use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use lectern_engine::value::FromValue;
use lectern_engine::{Interpreter, Settings, Source};
use lectern_math::{Array, scalar};
use lectern_syntax::ast::ExprKind;

use super::Options;
use crate::failure::{Failure, Result};
use crate::what_if::parameters::{Parameter, Parameters};
use crate::what_if::setting::{Setting, expression};

/// The runs of one process. Shards may add up to more.
const MAX_RUNS: usize = 1_000_000;
const GENERATORS: [&str; 4] = ["linspace", "logspace", "arange", "range"];

#[derive(Clone, Copy)]
pub struct Shard {
    number: u32,
    of: u32,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let shard = text
            .split_once('/')
            .and_then(|(number, of)| Some(Self { number: number.parse().ok()?, of: of.parse().ok()? }));
        shard.filter(|shard| (1..=shard.of).contains(&shard.number)).ok_or("write I/N with I from 1 to N, as in 2/8")
    }
}

pub(super) struct Axis<'a> {
    pub parameter: &'a Parameter,
    pub values: Vec<Setting>,
}

pub(super) struct Plan<'a> {
    parameters: &'a Parameters,
    pub axes: Vec<Axis<'a>>,
    pub total: usize,
    /// Consecutive, so that the shards' files in order are the whole file.
    pub share: Range<usize>,
}

impl<'a> Plan<'a> {
    pub fn new(parameters: &'a Parameters, options: &Options) -> Result<Self> {
        let mut axes = Vec::new();
        for (parameter, assignment) in parameters.choose(&options.set)?.into_iter().zip(&options.set) {
            let values =
                items(&assignment.value).map(|item| values(parameter, item)).collect::<Result<Vec<_>>>()?.concat();
            if values.is_empty() {
                return Err(Failure::usage(format!("`{}` is given no values", assignment.name)));
            }
            axes.push(Axis { parameter, values });
        }
        let total = axes.iter().fold(1usize, |total, axis| total.saturating_mul(axis.values.len()));
        let edge = |shard: u32| (total as u128 * u128::from(shard)).div_ceil(options.shard.of.into()) as usize;
        let share = edge(options.shard.number - 1)..edge(options.shard.number);
        let runs = share.len().saturating_mul(options.repeat as usize);
        if runs > MAX_RUNS {
            return Err(Failure::usage(format!("this sweep has {runs} runs, and the limit is {MAX_RUNS}"))
                .hint("use fewer values, or share it out with --shard I/N"));
        }
        Ok(Self { parameters, axes, total, share })
    }

    /// The position along each axis. The last changes fastest.
    pub fn positions(&self, mut combination: usize) -> Vec<usize> {
        let mut positions = vec![0; self.axes.len()];
        for (position, axis) in positions.iter_mut().zip(&self.axes).rev() {
            (combination, *position) = (combination / axis.values.len(), combination % axis.values.len());
        }
        positions
    }

    pub fn values(&self, combination: usize) -> impl Iterator<Item = &Setting> {
        self.axes.iter().zip(self.positions(combination)).map(|(axis, position)| &axis.values[position])
    }

    pub fn script(&self, combination: usize) -> Arc<Source> {
        self.parameters.replace(self.axes.iter().map(|axis| axis.parameter).zip(self.values(combination)))
    }
}

/// Splits at the commas that are outside brackets and quotes.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    let separates = move |c| {
        match c {
            _ if is_escaped => {}
            '"' => is_quoted = !is_quoted,
            '(' | '[' if !is_quoted => depth += 1,
            ')' | ']' if !is_quoted => depth -= 1,
            _ => {}
        }
        is_escaped = is_quoted && c == '\\' && !is_escaped;
        c == ',' && depth == 0 && !is_quoted
    };
    list.split(separates).map(str::trim).filter(|item| !item.is_empty())
}

/// The one value that `item` is, or the many that it generates.
fn values(parameter: &Parameter, item: &str) -> Result<Vec<Setting>> {
    let call = expression(item).filter(|expr| expr.called_name().is_some_and(|name| GENERATORS.contains(&name)));
    let Some(ExprKind::Call { arguments, .. }) = call.map(|call| call.kind) else {
        return Ok(vec![parameter.read(item)?]);
    };
    if !arguments.iter().all(|argument| Setting::of(&argument.value).is_some()) {
        return Err(Failure::usage(format!("`{item}` may hold only numbers"))
            .hint("write them out, as in linspace(0, 6.28, 5)"));
    }
    let generated = Interpreter::new(Settings::default(), drop)
        .evaluate(item)
        .map_err(|error| Failure::from(error).into_usage())?;
    let array = Array::from_value(generated).map_err(Failure::usage)?;
    if array.size() > MAX_RUNS {
        return Err(Failure::usage(format!("`{item}` has {} values, and the limit is {MAX_RUNS}", array.size())));
    }
    let wants_integers = matches!(parameter.written, Some(Setting::Int(_)));
    let setting =
        |number| scalar::whole(number).filter(|_| wants_integers).map_or(Setting::Float(number), Setting::Int);
    Ok(array.to_vec()?.into_iter().map(setting).collect())
}
