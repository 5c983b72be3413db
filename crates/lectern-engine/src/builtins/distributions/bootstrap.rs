//! `stats::bootstrap`, which calls the script's statistic on rows of its data.

use lectern_math::random::Random;
use lectern_math::stats::{Bootstrap, BootstrapMethod};
use lectern_math::{Array, Operand};
use lectern_table::Table;
use ndarray::Array1;

use super::choice;
use super::hypothesis::alternative;
use super::record::{Record, interval};
use crate::builtins::Call;
use crate::value::{FromValue, Function, IntoValue, downcast, object};
use crate::{Error, Result, Value, bail};

enum Sample {
    Numbers(Array),
    Table(Table),
}

impl FromValue for Sample {
    fn from_value(value: Value) -> Result<Self> {
        match downcast::<Table>(&value) {
            Some(_) => Table::from_value(value).map(Self::Table),
            None => Array::from_value(value).map(Self::Numbers),
        }
    }
}

impl Sample {
    fn rows(&self) -> usize {
        match self {
            Self::Numbers(array) => array.len(),
            Self::Table(table) => table.shape()[0],
        }
    }

    fn take(&self, rows: &[usize]) -> Result<Value> {
        Ok(match self {
            Self::Numbers(array) => array.take(rows)?.into_value(),
            Self::Table(table) => table.take(rows)?.into_value(),
        })
    }
}

pub(super) fn run(call: &mut Call) -> Result<Value> {
    let data = call.get::<Value>("data")?;
    let is_several =
        data.as_array_ref().is_ok_and(|list| list.first().is_some_and(|one| one.is_array() || one.is_variant()));
    let samples: Vec<Sample> = if is_several { call.get("data")? } else { vec![call.get("data")?] };
    let mut sizes: Vec<usize> = samples.iter().map(Sample::rows).collect();
    if call.get("paired")? {
        if sizes.iter().any(|&size| size != sizes[0]) {
            bail!("paired samples must be of one length, not {sizes:?}");
        }
        sizes.truncate(1);
    }
    let methods =
        [("BCa", BootstrapMethod::Bca), ("percentile", BootstrapMethod::Percentile), ("basic", BootstrapMethod::Basic)];
    let bootstrap = Bootstrap {
        resamples: call.get("n_resamples")?,
        level: call.get("confidence_level")?,
        method: choice(call, "method", &methods)?,
        alternative: alternative(call)?,
    };
    let (function, mut is_single) = (call.get::<Function>("statistic")?, false);
    let mut statistic = |rows: &[Vec<usize>]| -> Result<Vec<f64>> {
        let drawn = samples.iter().zip(rows.iter().cycle()).map(|(sample, rows)| sample.take(rows));
        let result = Operand::from_value(function.call(drawn.collect::<Result<Vec<_>>>()?)?)
            .map_err(|error| error.context("the statistic's result"))?;
        is_single = result.shape().is_empty();
        Ok(result.into_array().to_vec()?)
    };
    let mut own = call.get::<Option<u32>>("random_state")?.map(Random::new);
    let lend = |draw: &mut dyn FnMut(&mut Random)| match &mut own {
        Some(random) => draw(random),
        None => draw(&mut call.session.random.borrow_mut()),
    };
    let found = bootstrap.run(&sizes, lend, &mut |rows| statistic(rows).map_err(Error::into_host))?;
    let shaped = |values: Array1<f64>| if is_single { values[0].into() } else { values.into_value() };
    let all = Array::from(found.distribution);
    let fields = vec![
        ("confidence_interval", interval(shaped(found.low), shaped(found.high))),
        ("standard_error", shaped(found.standard_error)),
        ("bootstrap_distribution", if is_single { all.ravel()? } else { all }.into_value()),
    ];
    Ok(object(Record { kind: "BootstrapResult", fields, ends: None }))
}
