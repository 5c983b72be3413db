//! Tables: choosing, cleaning, summing up and encoding.

mod aggregate;
mod column;
mod files;
mod grouping;
mod in_place;
mod objects;
mod parts;
mod reshaping;
mod text;

pub(super) use files::FILES;
pub(super) use grouping::GROUPING;
pub(crate) use in_place::ColumnInPlace;
pub(super) use reshaping::RESHAPING;
pub(super) use text::{TEXT, choose_cells, looked_up};

use lectern_math::Array;
use lectern_math::array::Unary;
use lectern_table::{Column, Table, Values};

use column::cells_of;

use super::arrays::{OneOrMore, is_text_list};
use super::{Builtin, Call, Group};
use crate::value::{FromValue, IntoValue, Map, downcast};
use crate::{Result, Value, bail};

/// An example that starts with the sample table in `t`.
macro_rules! on_sample {
    ($code:literal) => {
        concat!("let t = read_csv(sample_path(\"bike_hire.csv\"));\n", $code)
    };
}
use on_sample;

pub(super) const TABLES: Group = Group {
    title: "Tables",
    builtins: &[
        Builtin::new(
            "table(names, columns)",
            "A table from its names and a list of columns (vectors, or lists of numbers or strings), or a matrix.",
            "table([\"name\", \"mark\"], [[\"a\", \"b\"], [7, 9]])",
            table,
        ),
        Builtin::new(
            "head(t, n = 5)",
            "The first `n` rows; if `n` is negative, all but so many at the end.",
            on_sample!("t.head(3)"),
            |call| one_end(call, false),
        ),
        Builtin::new(
            "tail(t, n = 5)",
            "The last `n` rows; if `n` is negative, all but so many at the start.",
            on_sample!("t.tail(3)"),
            |call| one_end(call, true),
        ),
        Builtin::new(
            "describe(t)",
            "The count, mean, sample standard deviation, extremes and quartiles of each number column, without its missing values.",
            on_sample!("t.describe()"),
            |call| Ok(table_or_column(call, "t")?.describe()?.into_value()),
        ),
        Builtin::new(
            "corr(t)",
            "The correlation of each pair of number columns, over the rows that have both.",
            on_sample!("t.corr()"),
            |call| Ok(call.take::<Table>("t")?.correlations()?.into_value()),
        ),
        Builtin::new(
            "value_counts(column, *, normalize = false, dropna = true)",
            "A table of each distinct value and its count, or with `normalize` its share, the commonest first.",
            on_sample!("t[\"weather\"].value_counts()"),
            value_counts,
        ),
        Builtin::new(
            "unique(column)",
            "The distinct values of a text or date column, ascending.",
            on_sample!("unique(t[\"weather\"])"),
            |call| Ok(call.take::<Column>("column")?.unique()?.into_value()),
        )
        .on(is_column),
        Builtin::new(
            "isin(column, values)",
            "Whether each cell of a text or date column, or of a table, is among some values.",
            on_sample!("sum(t[\"weather\"].isin([\"rain\", \"cloud\"]))"),
            isin,
        )
        .on(|value| is_column(value) || is_table(value) || is_text_list(value)),
        Builtin::new(
            "isna(t)",
            "Which cells of a column or table are missing.",
            on_sample!("t.isna().sum()"),
            |call| each_column(call, |values| values.missing().map(Values::Numbers)),
        ),
        Builtin::new(
            "notna(t)",
            "Which cells of a column or table have a value.",
            on_sample!("t[notna(t[\"wind\"])].shape"),
            |call| {
                each_column(call, |values| {
                    Ok(Values::Numbers(Unary::Not.apply(values.missing()?.into())?.into_array()))
                })
            },
        ),
        Builtin::new(
            "dropna(t, *, subset = ())",
            "Without the rows that have a missing cell: in any column, or in those of `subset`.",
            on_sample!("[t.shape, t.dropna().shape]"),
            |call| {
                let (was_table, subset) = (call.given("t").is_some_and(is_table), names(call, "subset")?);
                let complete = table_or_column(call, "t")?.complete_rows(subset.as_deref())?;
                Ok(like_argument(complete, was_table))
            },
        ),
        Builtin::new(
            "fillna(t, value)",
            "With `value` in a column's missing cells: one value, or one for each row. In a table, a number is for the number \
             columns and a string for the text columns; a map or a table has a value for each column that it names.",
            on_sample!("t[\"wind\"] = t[\"wind\"].fillna(nanmedian(t[\"wind\"]));"),
            fillna,
        ),
        Builtin::new(
            "round(t, decimals = 0)",
            "A table with its numbers rounded, and its text and dates as they are.",
            on_sample!("t.groupby(\"weather\").mean().round(1)"),
            |call| {
                let rounding = Unary::Round(call.get("decimals")?);
                each_column(call, |values| match values {
                    Values::Numbers(numbers) if !numbers.is_mask() => {
                        Ok(Values::Numbers(rounding.apply(numbers.clone().into())?.into_array()))
                    }
                    other => Ok(other.clone()),
                })
            },
        )
        .on(is_table),
        Builtin::new(
            "drop(t, columns)",
            "Without a column, or a list of them.",
            on_sample!("t.drop([\"date\", \"hires\"]).columns"),
            |call| Ok(call.take::<Table>("t")?.without(&call.take::<OneOrMore<_>>("columns")?.0)?.into_value()),
        ),
        Builtin::new(
            "rename(t, columns)",
            "With other names for some columns, given as a map from old to new.",
            on_sample!("t.rename(#{hires: \"y\"}).columns"),
            |call| {
                let pairs = call
                    .take::<Map>("columns")?
                    .into_iter()
                    .map(|(old, new)| Ok((old.into(), String::from_value(new)?)));
                Ok(call.take::<Table>("t")?.renamed(&pairs.collect::<Result<Vec<_>>>()?)?.into_value())
            },
        ),
        Builtin::new(
            "sort_values(t, by, *, ascending = true)",
            "Ordered by a column, or by several in turn. Ties keep their order, and missing values go last.",
            on_sample!("t.sort_values(\"hires\", ascending = false).head(3)"),
            |call| {
                let (OneOrMore(names), OneOrMore(ascending)) =
                    (call.take::<OneOrMore<String>>("by")?, call.take("ascending")?);
                if ascending.len() != 1 && ascending.len() != names.len() {
                    bail!("ascending has {} values for {} columns", ascending.len(), names.len());
                }
                let keys: Vec<_> = names.into_iter().zip(ascending.into_iter().cycle()).collect();
                Ok(call.take::<Table>("t")?.sorted(&keys)?.into_value())
            },
        ),
        Builtin::new(
            "get_dummies(t, *, columns = (), drop_first = false)",
            "Replaces each text column, or each of `columns`, by a column of zeros and ones for each of its values. \
             `drop_first` leaves out the first, which the intercept stands for; a missing cell then stays missing.",
            on_sample!("get_dummies(t[[\"wind\", \"weather\"]], drop_first = true).head(3)"),
            |call| {
                let is_lone = !call.given("t").is_some_and(is_table);
                let table = table_or_column(call, "t")?;
                let columns =
                    names(call, "columns")?.or_else(|| is_lone.then(|| table.names().map(str::to_owned).collect()));
                Ok(table.dummies(columns.as_deref(), call.get("drop_first")?)?.into_value())
            },
        ),
        Builtin::new(
            "to_matrix(t)",
            "The columns side by side as a matrix.",
            on_sample!("t[[\"wind\", \"hires\"]].head(2).to_matrix()"),
            |call| Ok(call.take::<Table>("t")?.to_matrix()?.into_value()),
        ),
        Builtin::new(
            "to_numeric(column, errors = \"raise\", *, strip = \"\")",
            "Reads text as numbers, once the characters in `strip` are removed. With `errors = \"coerce\"`, other cells become NaN.",
            "to_numeric([\"$1,200.50\", \"free\"], errors = \"coerce\", strip = \"$\")",
            |call| {
                Ok(call
                    .take::<Column>("column")?
                    .to_numeric(&call.get::<String>("strip")?, coerces(call)?)?
                    .into_value())
            },
        ),
        Builtin::new(
            "to_datetime(column, errors = \"raise\", *, format = ())",
            "Reads text or numbers as dates: year first, or in a format of Python's `strptime`. Times with zones become UTC.",
            "to_datetime([\"31/01/24\", \"01/02/24\"], format = \"%d/%m/%y\").month",
            |call| {
                let format = call.get::<Option<String>>("format")?;
                Ok(call.take::<Column>("column")?.to_dates(format.as_deref(), coerces(call)?)?.into_value())
            },
        ),
    ],
};

pub(super) fn is_table(value: &Value) -> bool {
    downcast::<Table>(value).is_some()
}

fn is_column(value: &Value) -> bool {
    downcast::<Column>(value).is_some()
}

fn table(call: &mut Call) -> Result<Value> {
    let names = call.take::<Vec<String>>("names")?;
    let columns: Vec<Column> = match call.given("columns").is_some_and(Value::is_array) {
        true => call.take("columns")?,
        false => {
            let matrix = call.take::<Array>("columns")?;
            let matrix = if matrix.is_vector() { matrix.reshape(&[matrix.len() as i64, 1])? } else { matrix };
            Vec::from_value(matrix.t().into_value())?
        }
    };
    if names.len() != columns.len() {
        bail!("there are {} names for {} columns", names.len(), columns.len();
            "give a list of columns, not of rows; for rows of numbers, write table(names, array(rows))");
    }
    Ok(Table::new(names.into_iter().zip(columns.into_iter().map(|column| column.values)).collect())?.into_value())
}

fn isin(call: &mut Call) -> Result<Value> {
    let wanted = call.take::<Column>("values")?;
    if !call.given("column").is_some_and(is_table) {
        return Ok(call.take::<Column>("column")?.is_in(&wanted)?.into_value());
    }
    let table = call.take::<Table>("column")?;
    let found = table.columns().map(|column| Ok((column.name.clone(), Values::Numbers(column.is_in(&wanted)?))));
    Ok(table.with_columns(found.collect::<Result<_>>()?)?.into_value())
}

/// `head`, or `tail`.
fn one_end(call: &mut Call, is_last: bool) -> Result<Value> {
    let (was_table, n) = (call.given("t").is_some_and(is_table), call.get::<i64>("n")?);
    let table = table_or_column(call, "t")?;
    let (rows, count) = (table.shape()[0], usize::try_from(n.unsigned_abs()).unwrap_or(usize::MAX));
    let kept = if n < 0 { rows.saturating_sub(count) } else { rows.min(count) };
    let positions: Vec<_> = if is_last { rows - kept..rows } else { 0..kept }.collect();
    Ok(like_argument(table.take(&positions)?, was_table))
}

fn value_counts(call: &mut Call) -> Result<Value> {
    if call.given("column").and_then(downcast::<Table>).is_some_and(|table| table.shape()[1] > 1) {
        bail!("`value_counts` is for one column"; "count each combination with t.groupby([\"a\", \"b\"]).size()");
    }
    let column = table_or_column(call, "column")?.columns().next().map_or_else(|| call.take("column"), Ok)?;
    Ok(column.value_counts(!call.get::<bool>("dropna")?, call.get("normalize")?)?.into_value())
}

fn fillna(call: &mut Call) -> Result<Value> {
    let (was_table, value) = (call.given("t").is_some_and(is_table), call.take::<Value>("value")?);
    let mut table = table_or_column(call, "t")?;
    let fillers = match downcast::<Table>(&value) {
        Some(fillers) if was_table => fillers.columns().collect(),
        _ if was_table && value.is_map() => {
            let named = |(name, value): (&str, Value)| Ok(Column::new(name, cells_of(value)?.values));
            Map::from_value(value)?.into_iter().map(|(name, value)| named((&name, value))).collect::<Result<_>>()?
        }
        _ => {
            let is_several = value.is_array() || value.is_variant();
            if was_table && is_several {
                bail!("several values can fill only one column"; "write t.x.fillna(values), or t.fillna(#{{x: values}})");
            }
            // In a table, a value is for the columns of its own kind.
            let filler = cells_of(value)?.values;
            let is_text = |values: &Values| matches!(values, Values::Text(_));
            let suits = |column: &Column| {
                !was_table || is_text(&column.values) == is_text(&filler) && column.values.kind() != "date"
            };
            table.columns().filter(suits).map(|column| Column::new(column.name, filler.clone())).collect::<Vec<_>>()
        }
    };
    for filler in fillers {
        let position = table.exact_position(&filler.name)?;
        let filled = table.column_at(position).values.filled_from(&filler);
        *table.values_mut(position) = filled.map_err(|error| call.blame("value", error))?;
    }
    Ok(like_argument(table, was_table))
}

fn names(call: &mut Call, parameter: &str) -> Result<Option<Vec<String>>> {
    Ok(call.take::<Option<OneOrMore<String>>>(parameter)?.map(|names| names.0))
}

/// An argument where a column serves as a table of one.
fn table_or_column(call: &mut Call, name: &str) -> Result<Table> {
    if call.given(name).is_some_and(is_table) { call.take(name) } else { Ok(call.take::<Column>(name)?.to_table()) }
}

/// The table, or its only column if it was made of one.
fn like_argument(table: Table, was_table: bool) -> Value {
    if was_table { table.into_value() } else { table.columns().next().into_value() }
}

fn each_column(call: &mut Call, change: impl Fn(&Values) -> lectern_host::Result<Values>) -> Result<Value> {
    let was_table = call.given("t").is_some_and(is_table);
    let changed = table_or_column(call, "t")?.map(change)?;
    Ok(like_argument(changed, was_table))
}

fn coerces(call: &Call) -> Result<bool> {
    match call.get::<String>("errors")?.as_str() {
        "raise" => Ok(false),
        "coerce" => Ok(true),
        other => bail!("errors is \"raise\" or \"coerce\", not {other:?}"),
    }
}
