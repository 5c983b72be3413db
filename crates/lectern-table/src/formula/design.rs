//! The columns that a formula makes of a table.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use lectern_host::{bail, memory, parallel};
use lectern_math::{Array, Operand};
use ndarray::{ArcArray2, Array1, ArrayView1, ArrayViewMut1, Axis, Slice, Zip};

use super::category::{Category, Choices, distinct};
use super::coding::{Coded, code};
use super::evaluate::{Evaluator, Learned, Value};
use super::expression::Kind;
use super::rows::Rows;
use super::terms::{Factor, Formula, Term};
use super::{At, Result, Span, refuse};
use crate::{Cell, Column, Table, Values};

/// Rows whose columns are made together, while their factors are in the cache.
const BLOCK: usize = 4096;

/// A formula, with what it learned from the rows of the fit.
#[derive(Debug)]
pub struct Design {
    pub formula: Formula,
    /// Each term in its final order, with its columns.
    pub terms: Vec<(Term, Range<usize>)>,
    /// Those of the columns, without the intercept.
    pub names: Vec<String>,
    learned: Learned,
    categories: BTreeMap<usize, Category>,
    /// What each column is the product of.
    columns: Vec<Vec<Part>>,
}

#[derive(Clone, Copy, Debug)]
struct Part {
    factor: usize,
    column: usize,
    is_full: bool,
}

/// The design's columns for the rows that have no missing value.
pub struct Matrices {
    pub rows: Rows,
    /// Stored column by column.
    pub x: ArcArray2<f64>,
    pub offset: Option<Array1<f64>>,
}

/// A factor in every row of the table.
enum Evaluated {
    /// With whether the columns are numbered in their names.
    Numbers(Vec<Array>, bool),
    /// The choices are there if the formula says `C`.
    Categories(Column, Option<Choices>),
}

/// A factor in the complete rows.
enum Data {
    Numbers(Vec<Array>),
    Levels(Vec<u32>),
}

fn evaluate(Factor { name, expression }: &Factor, evaluator: &mut Evaluator) -> Result<Evaluated> {
    let span = &expression.span;
    let (inner, choices) = match expression.call_of("C") {
        Some(call) => Choices::read(call, span, evaluator).map(|(inner, choices)| (inner, Some(choices)))?,
        None => (expression, None),
    };
    Ok(match evaluator.value(inner)? {
        Value::Numbers(Operand::Array(array)) if array.is_mask() || choices.is_some() => {
            Evaluated::Categories(Column::new(name, Values::Numbers(array)), choices)
        }
        Value::Numbers(Operand::Array(array)) => Evaluated::Numbers(vec![array], false),
        Value::Column(Column { values: Values::Dates(_), name, .. }) if choices.is_none() => {
            refuse!(span, "the dates in {name:?} could be a trend or categories";
                "for a trend, add the column t[\"days\"] = t[{name:?}].days; for an effect of each date, use C()")
        }
        Value::Column(column) => Evaluated::Categories(column, choices),
        Value::Columns(columns) if choices.is_none() => Evaluated::Numbers(columns, true),
        Value::Columns(_) => refuse!(span, "several columns cannot be one category"),
        Value::Numbers(_) | Value::Text(_) => refuse!(span, "this is the same in every row"; "1 is the intercept"),
    })
}

/// The right-hand side's factors by their positions, and then its offsets.
fn evaluate_terms(formula: &Formula, evaluator: &mut Evaluator) -> Result<(BTreeMap<usize, Evaluated>, Vec<Array>)> {
    let mut factors = BTreeMap::new();
    for &factor in formula.terms.iter().flatten() {
        if let Entry::Vacant(place) = factors.entry(factor) {
            lectern_host::monitor::interrupt().check()?;
            place.insert(evaluate(&formula.factors[factor], evaluator)?);
        }
    }
    let offset = |&factor: &usize| {
        let expression = &formula.factors[factor].expression;
        evaluator.vector(expression.call_of("offset").expect("it is one").bind(["x"], &expression.span)?.0)
    };
    Ok((factors, formula.offsets.iter().map(offset).collect::<Result<_>>()?))
}

/// Numbers with a stray word among them are read as text, and would become a level each.
fn refuse_spoilt_numbers(column: &Column, levels: &[Cell], span: &Span) -> Result<()> {
    let is_number = |level: &&Cell| matches!(level, Cell::Text(text) if text.replace(',', "").parse::<f64>().is_ok());
    let numbers = levels.iter().filter(is_number).count();
    match (numbers >= 10 && 2 * numbers > levels.len()).then(|| column.numbers()) {
        Some(Err(error)) => refuse!(span, "{}", error.message();
            "write C() round it if its values are categories; otherwise {}", error.repair().unwrap_or("correct it")),
        _ => Ok(()),
    }
}

impl Design {
    /// The design, its columns for `table`, and the response's.
    pub fn learn(formula: Formula, table: &Table) -> Result<(Self, Matrices, Vec<Array>)> {
        let span_of = |factor: usize| &formula.factors[factor].expression.span;
        let mut evaluator = Evaluator::new(table, Learned::new());
        let response = formula.response.iter().map(|&factor| response(&formula.factors[factor], &mut evaluator));
        let response = response.collect::<Result<Vec<_>>>()?;
        let (evaluated, offsets) = evaluate_terms(&formula, &mut evaluator)?;
        let rows = Rows::complete_in(&evaluator.used, table.shape()[0])?;
        match (rows.count(), rows.total) {
            (_, 0) => bail!("the table has no rows"),
            (0, _) => bail!("every row has a missing value"; "they are in {}", rows.gappy.join(", ")),
            _ => {}
        }
        let response = response.iter().zip(&formula.response).map(|(all, &factor)| rows.numbers(all, span_of(factor)));
        let response = response.collect::<Result<_>>()?;

        let (mut data, mut categories, mut numbered) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for (factor, evaluated) in evaluated {
            let span = span_of(factor);
            let values = match evaluated {
                Evaluated::Numbers(columns, is_numbered) => {
                    numbered.extend(is_numbered.then_some((factor, columns.len())));
                    Data::Numbers(columns.iter().map(|all| rows.numbers(all, span)).collect::<Result<_>>()?)
                }
                Evaluated::Categories(column, choices) => {
                    let found = distinct(&rows.cells(&column.values, span)?)?;
                    if choices.is_none() {
                        refuse_spoilt_numbers(&column, &found.1, span)?;
                    }
                    let category = Category::new(found.1.clone(), choices.unwrap_or_default(), span)?;
                    let levels = category.of_rows(found, |row| rows.position(row), span)?;
                    categories.insert(factor, category);
                    Data::Levels(levels)
                }
            };
            data.insert(factor, values);
        }
        let coded = code(&formula, |factor| categories.contains_key(&factor))?;
        let (terms, names, columns, learned) = (Vec::new(), Vec::new(), Vec::new(), evaluator.learned);
        let mut design = Self { formula, terms, names, learned, categories, columns };
        design.lay_out(coded, &numbered, rows.count())?;
        let matrices = design.matrices(&data, &offsets, rows)?;
        Ok((design, matrices, response))
    }

    /// Lists and names the columns. `numbered` has the width of each factor that is a basis.
    fn lay_out(&mut self, coded: Vec<Coded>, numbered: &BTreeMap<usize, usize>, rows: usize) -> Result<()> {
        let width = |&(factor, is_full): &(usize, bool)| match self.categories.get(&factor) {
            Some(category) => category.width(is_full),
            None => numbered.get(&factor).copied().unwrap_or(1),
        };
        for Coded { term, products } in coded {
            let start = self.columns.len();
            for product in products {
                let count = product.iter().map(width).fold(1, usize::saturating_mul);
                let total = count.saturating_add(self.columns.len() + usize::from(self.formula.has_intercept));
                if total > rows {
                    let widest = product.iter().max_by_key(|part| width(part)).map_or(term[0], |part| part.0);
                    refuse!(self.formula.factors[widest].expression.span,
                        "with this term the model has {total} coefficients, but there are only {rows} rows";
                        "use fewer terms or levels; a column of names or identifiers has a level for each");
                }
                memory::check(rows, total, "the model's columns")?;
                for mut index in 0..count {
                    // The first factor's columns change fastest.
                    let part = |pair @ &(factor, is_full): &(usize, bool)| {
                        let column = index % width(pair);
                        index /= width(pair);
                        Part { factor, column, is_full }
                    };
                    self.columns.push(product.iter().map(part).collect());
                }
            }
            self.terms.push((term, start..self.columns.len()));
        }
        let name = |&Part { factor, column, is_full }: &Part| {
            let suffix = match self.categories.get(&factor) {
                Some(category) => category.suffix(column, is_full),
                None if numbered.contains_key(&factor) => format!("[{column}]"),
                None => String::new(),
            };
            format!("{}{suffix}", self.formula.factors[factor].name)
        };
        self.names = self.columns.iter().map(|parts| parts.iter().map(name).collect::<Vec<_>>().join(":")).collect();
        Ok(())
    }

    /// The columns for new rows, with the levels and knots of the fit.
    pub fn apply(&self, table: &Table) -> Result<Matrices> {
        let mut evaluator = Evaluator::new(table, self.learned.clone());
        let (evaluated, offsets) = evaluate_terms(&self.formula, &mut evaluator)?;
        let rows = Rows::complete_in(&evaluator.used, table.shape()[0])?;
        let mut data = BTreeMap::new();
        for (factor, evaluated) in evaluated {
            let span = &self.formula.factors[factor].expression.span;
            let columns = match (evaluated, self.categories.get(&factor)) {
                (Evaluated::Numbers(columns, _), None) => columns,
                (Evaluated::Categories(column, _), None) => {
                    vec![column.numbers().and_then(Array::into_numbers).at(span)?]
                }
                (evaluated, Some(category)) => {
                    let values = match evaluated {
                        Evaluated::Categories(column, _) => column.values,
                        Evaluated::Numbers(mut columns, _) => Values::Numbers(columns.remove(0)),
                    };
                    let found = distinct(&rows.cells(&values, span)?)?;
                    data.insert(factor, Data::Levels(category.of_rows(found, |row| rows.position(row), span)?));
                    continue;
                }
            };
            let columns = columns.iter().map(|all| rows.numbers(all, span)).collect::<Result<_>>()?;
            data.insert(factor, Data::Numbers(columns));
        }
        self.matrices(&data, &offsets, rows)
    }

    fn matrices(&self, data: &BTreeMap<usize, Data>, offsets: &[Array], rows: Rows) -> Result<Matrices> {
        let source = |&Part { factor, column, is_full }: &Part| {
            Ok(match &data[&factor] {
                Data::Numbers(columns) => Source::Numbers(columns[column].as_vector()?),
                Data::Levels(levels) => {
                    Source::Levels(levels.into(), self.categories[&factor].contrast(column, is_full))
                }
            })
        };
        let mut x = lectern_math::memory::zeros(self.columns.len(), rows.count(), "the model's columns")?;
        let sources = self.columns.iter().map(|parts| parts.iter().map(source).collect());
        let sources: Vec<Vec<Source>> = sources.collect::<Result<_>>()?;
        let work = 4 * x.len();
        parallel::try_for_each(work, x.axis_chunks_iter_mut(Axis(1), BLOCK).enumerate(), |(index, mut block)| {
            for (mut column, sources) in block.rows_mut().into_iter().zip(&sources) {
                sources[0].combine(index * BLOCK, column.view_mut(), |_, new| new);
                sources[1..].iter().for_each(|next| next.combine(index * BLOCK, column.view_mut(), |a, b| a * b));
            }
        })?;
        let mut offset = None;
        for (all, &factor) in offsets.iter().zip(&self.formula.offsets) {
            let values = rows.numbers(all, &self.formula.factors[factor].expression.span)?;
            *offset.get_or_insert_with(|| Array1::zeros(rows.count())) += &values.as_vector()?;
        }
        Ok(Matrices { rows, x: x.reversed_axes().into_shared(), offset })
    }

    pub fn term_name(&self, term: &Term) -> String {
        term.iter().map(|&factor| self.formula.factors[factor].name.as_str()).collect::<Vec<_>>().join(":")
    }
}

fn response(Factor { expression, .. }: &Factor, evaluator: &mut Evaluator) -> Result<Array> {
    if let Kind::Name(_) = expression.kind
        && let Value::Column(column @ Column { values: Values::Text(_), .. }) = evaluator.value(expression)?
    {
        let is = |level: &Cell| format!("I({} == '{}')", column.name, level.plain_text());
        match &distinct(&column.values)?.1[..] {
            [first, second] => {
                refuse!(expression.span, "either of this column's two levels could be the one to predict";
                "write {} or {}", is(second), is(first))
            }
            all @ [first, _, ..]
                if all.iter().all(|level| !level.plain_text().contains(|c: char| c.is_ascii_digit())) =>
            {
                refuse!(expression.span, "the response has {} categories, but a formula predicts numbers", all.len();
                    "predict one of them with {}, or all with LogisticRegression", is(first))
            }
            _ => {}
        }
    }
    evaluator.vector(expression)
}

/// One factor of a column.
enum Source<'a> {
    Numbers(ArrayView1<'a, f64>),
    /// Each row's level, and each level's value.
    Levels(ArrayView1<'a, u32>, Vec<f64>),
}

impl Source<'_> {
    /// Sets each of `out`, which starts at the row `first`, to `join(itself, this factor)`.
    fn combine(&self, first: usize, out: ArrayViewMut1<f64>, join: impl Fn(f64, f64) -> f64) {
        let rows = Slice::from(first..first + out.len());
        match self {
            Self::Numbers(values) => {
                Zip::from(out).and(values.slice_axis(Axis(0), rows)).for_each(|out, &x| *out = join(*out, x))
            }
            Self::Levels(levels, values) => Zip::from(out)
                .and(levels.slice_axis(Axis(0), rows))
                .for_each(|out, &level| *out = join(*out, values[level as usize])),
        }
    }
}
