//! Joining tables, changing their shape, and sorting numbers into bins.

use lectern_math::{Array, array};
use lectern_table::{Bins, Cell, Column, How, Join, Keep, Shares, Table, Values};

use super::aggregate::{table_of, wanted};
use super::grouping::{Choice, Grouped, keys_in};
use super::{is_column, is_table, like_argument, names, on_sample, table_or_column};
use crate::builtins::arrays::OneOrMore;
use crate::builtins::{Builtin, Call, Group};
use crate::value::{FromValue, IntoValue, Number, summary};
use crate::{Error, Result, Value, bail};

pub(in crate::builtins) const RESHAPING: Group = Group {
    title: "Joins, shapes and bins",
    builtins: &[
        Builtin::new(
            "merge(left, right, how = \"inner\", on = (), *, left_on = (), right_on = (), suffixes = (), validate = (), indicator = false)",
            "Joins the rows that have the same keys: the columns `on`, or else those that both tables have. `how` is \"inner\", \
             \"left\", \"right\", \"outer\" or \"cross\". A missing key matches nothing. `validate = \"many_to_one\"` refuses a repeated key.",
            on_sample!(
                "merge(t, table([\"weather\", \"wet\"], [[\"rain\", \"cloud\"], [1, 0]]), on = \"weather\", how = \"left\").head(3)"
            ),
            merge,
        ),
        Builtin::new(
            "concat(tables, axis = 0, *, ignore_index = false)",
            "Tables or columns one under another, with columns matched by name and missing where a table lacks one. \
             With `axis = 1`, side by side.",
            on_sample!("concat([t.head(2), t.tail(2)])"),
            concat,
        ),
        Builtin::new(
            "crosstab(index, columns, *, normalize = false, margins = false)",
            "How many rows have each pair of values. `normalize` gives shares of \"all\", of each row (\"index\") or of \
             each of the \"columns\", and `margins` adds totals.",
            on_sample!("crosstab(t.weather, t.hires > 300)"),
            crosstab,
        ),
        Builtin::new(
            "pivot_table(t, values = (), index = (), columns = (), aggfunc = \"mean\", fill_value = ())",
            "A summary of `values`, with a row for each key of `index` and a column for each key of `columns`.",
            on_sample!("t.pivot_table(\"hires\", index = t.date.month, columns = \"weather\").head(3)"),
            pivot_table,
        ),
        Builtin::new(
            "melt(t, id_vars = (), value_vars = (), var_name = \"variable\", value_name = \"value\")",
            "Makes a wide table long: a row for each cell of `value_vars`, or of every column but `id_vars`.",
            on_sample!("t.head(2).melt(\"date\", [\"wind\", \"hires\"])"),
            |call| {
                let (ids, measured) = (names(call, "id_vars")?.unwrap_or_default(), names(call, "value_vars")?);
                let names = [call.get("var_name")?, call.get("value_name")?];
                Ok(call.take::<Table>("t")?.melted(&ids, measured.as_deref(), names)?.into_value())
            },
        ),
        Builtin::new(
            "drop_duplicates(t, subset = (), *, keep = \"first\")",
            "Without the rows that repeat another, in every column or in those of `subset`. `keep` is \"first\", \"last\" or false.",
            on_sample!("t.drop_duplicates(\"weather\")"),
            |call| {
                let was_table = call.given("t").is_some_and(is_table);
                let (table, repeats) = duplicates(call)?;
                let rows: Vec<_> = (0..repeats.len()).filter(|&row| !repeats[row]).collect();
                Ok(like_argument(table.take(&rows)?, was_table))
            },
        ),
        Builtin::new(
            "duplicated(t, subset = (), *, keep = \"first\")",
            "Which rows `drop_duplicates` would drop.",
            on_sample!("sum(t.duplicated(\"date\"))"),
            |call| Ok(Array::from(duplicates(call)?.1).into_value()),
        ),
        Builtin::new(
            "cut(x, bins, right = true, labels = (), *, retbins = false, precision = 3, include_lowest = false, duplicates = \"raise\")",
            "The interval that holds each number, given the edges or a number of equal bins. Its names, or your `labels`, \
             sort in the order of the bins; `labels = false` gives their positions.",
            "cut([4, 30, 70], [0, 18, 65, inf], labels = [\"child\", \"adult\", \"senior\"])",
            |call| {
                let (numbers, right) = (call.take::<Column>("x")?.numbers()?, call.get("right")?);
                let edges = match count_of_bins(call, "bins")? {
                    Some(count) => Bins::even_edges(&numbers, count, right)?,
                    None => call.take::<Array>("bins")?.to_vec()?,
                };
                let bins = Bins::new(edges, right, call.get("include_lowest")?, drops_repeats(call)?)?;
                binned(call, &numbers, &bins)
            },
        ),
        Builtin::new(
            "qcut(x, q, labels = (), *, retbins = false, precision = 3, duplicates = \"raise\")",
            "Like `cut`, with `q` bins of equal counts, or with edges at the quantiles `q`.",
            "qcut([1, 2, 3, 50], 2)",
            |call| {
                let numbers = call.take::<Column>("x")?.numbers()?;
                let fractions = match count_of_bins(call, "q")? {
                    Some(count) => fractions_of(count)?,
                    None => call.take::<Array>("q")?.to_vec()?,
                };
                let bins = Bins::new(Bins::quantile_edges(&numbers, fractions)?, true, true, drops_repeats(call)?)?;
                binned(call, &numbers, &bins)
            },
        ),
    ],
};

/// The meaning of a parameter that is one of a few words, or `true` or `false`.
fn one_of<T: Copy>(call: &Call, parameter: &str, meanings: &[(&str, T)]) -> Result<T> {
    let given = call.get::<Value>(parameter)?;
    let word = (given.is_string() || given.is_bool()).then(|| given.to_string());
    meanings.iter().find(|meaning| word.as_deref() == Some(meaning.0)).map(|meaning| meaning.1).ok_or_else(|| {
        let spelt = |word: &str| if word.parse::<bool>().is_ok() { word.to_owned() } else { format!("{word:?}") };
        let words: Vec<_> = meanings.iter().map(|meaning| spelt(meaning.0)).collect();
        let error = Error::new(format!("`{parameter}` cannot be {}", summary(&given)));
        call.blame(parameter, error.hint(format!("choose among {}", words.join(", "))))
    })
}

fn merge(call: &mut Call) -> Result<Value> {
    let (left, right) = (call.take::<Table>("left")?, call.take::<Table>("right")?);
    let ways = [
        ("inner", How::Inner),
        ("left", How::Left),
        ("right", How::Right),
        ("outer", How::Outer),
        ("cross", How::Cross),
    ];
    let how = one_of(call, "how", &ways).map_err(|error| match call.get::<String>("how") {
        Ok(name) if left.has_column(&name) => error.hint(format!("to join on that column, write on = {name:?}")),
        _ => error,
    })?;
    let [own, other] = match (names(call, "on")?, names(call, "left_on")?, names(call, "right_on")?) {
        (None, None, None) if how == How::Cross => Default::default(),
        _ if how == How::Cross => bail!("a cross join pairs every row with every row, so it takes no keys"),
        (Some(on), None, None) => [on.clone(), on],
        (None, Some(own), Some(other)) if own.len() == other.len() => [own, other],
        (None, None, None) => {
            let common: Vec<_> = left.names().filter(|name| right.has_column(name)).map(str::to_owned).collect();
            if common.is_empty() {
                bail!("the tables have no column in common"; "name the keys with left_on and right_on");
            }
            [common.clone(), common]
        }
        _ => bail!("give either `on`, or as many names in `left_on` as in `right_on`"),
    };
    let suffixes = call.take::<Option<Vec<Option<String>>>>("suffixes")?;
    let suffixes = suffixes.unwrap_or_else(|| vec![Some("_x".to_owned()), Some("_y".to_owned())]);
    let Ok(suffixes) = <[_; 2]>::try_from(suffixes) else {
        bail!("`suffixes` needs two texts, as in [\"_a\", \"_b\"]")
    };
    let checks = [
        ("one_to_one", [true, true]),
        ("one_to_many", [true, false]),
        ("many_to_one", [false, true]),
        ("many_to_many", [false, false]),
        ("1:1", [true, true]),
        ("1:m", [true, false]),
        ("m:1", [false, true]),
        ("m:m", [false, false]),
    ];
    let join = Join {
        how,
        keys: own.into_iter().zip(other).map(Into::into).collect(),
        suffixes: suffixes.map(Option::unwrap_or_default),
        unique: if call.get::<Value>("validate")?.is_unit() { [false; 2] } else { one_of(call, "validate", &checks)? },
        indicator: call.get("indicator")?,
    };
    Ok(join.of([&left, &right])?.into_value())
}

fn concat(call: &mut Call) -> Result<Value> {
    if !call.given("tables").is_some_and(Value::is_array) {
        bail!("`concat` takes one list"; "write `concat([a, b])`");
    }
    let parts = call.take::<Vec<Value>>("tables")?;
    let tables = parts.iter().filter(|part| is_table(part)).count();
    let as_table = |part: &Value| match is_table(part) {
        true => Table::from_value(part.clone()),
        false => Ok(Column::from_value(part.clone())?.to_table()),
    };
    let each = parts.iter().map(as_table).collect::<Result<Vec<_>>>()?;
    let whole = match (call.get::<i64>("axis")?, each.first()) {
        (_, None) => bail!("`concat` needs at least one table"),
        (0, _) if tables == 0 => {
            let columns: Vec<_> = each.iter().map(|table| table.column_at(0)).collect();
            let parts: Vec<_> = columns.iter().map(|column| (Some(&column.values), column.values.len())).collect();
            return Ok(Column::new(&columns[0].name, Values::chained_with_gaps(&columns[0].name, &parts)?).into_value());
        }
        (0, _) if tables == parts.len() => Table::concatenated(&each)?,
        (0, _) => bail!("a column cannot go under a table"; "put it beside with `t[\"name\"] = column;`"),
        (1, Some(first)) => {
            first.with_columns(each.iter().flat_map(Table::columns).map(|it| (it.name, it.values)).collect())?
        }
        (axis, _) => bail!("a table has no axis {axis}"; "axis = 0 adds rows, and axis = 1 adds columns"),
    };
    Ok(if call.get("ignore_index")? { Table::of(whole.columns())? } else { whole }.into_value())
}

fn crosstab(call: &mut Call) -> Result<Value> {
    let index = call.take::<Value>("index")?;
    let is_list =
        index.as_array_ref().is_ok_and(|list| list.first().is_some_and(|first| first.is_variant() || first.is_array()));
    let key = |(at, key): (usize, Value)| {
        let is_named = is_column(&key);
        let column = Column::from_value(key)
            .map_err(|error| call.blame("index", error.hint("give columns, as in crosstab(t.a, t.b)")))?;
        Ok(if is_named { column } else { Column::new(format!("row_{at}"), column.values) })
    };
    let down = if is_list { Vec::from_value(index)? } else { vec![index] };
    let down = down.into_iter().enumerate().map(key).collect::<Result<Vec<_>>>()?;
    let across = call.take::<Column>("columns")?;
    if let Some(other) = down.iter().find(|key| key.values.len() != across.values.len()) {
        bail!("cannot pair columns of {} and {} rows", other.values.len(), across.values.len());
    }
    let (all, row, column) = (Some(Shares::OfAll), Some(Shares::OfRow), Some(Shares::OfColumn));
    let shares = one_of(
        call,
        "normalize",
        &[("false", None), ("true", all), ("all", all), ("index", row), ("columns", column)],
    )?;
    Ok(Table::crosstab(&down, &across, shares, call.get("margins")?)?.into_value())
}

fn pivot_table(call: &mut Call) -> Result<Value> {
    let table = call.take::<Table>("t")?;
    let (Some(index), columns) = (call.take::<Option<Value>>("index")?, call.take::<Option<Value>>("columns")?) else {
        bail!("`pivot_table` needs an `index`"; "name the column whose values become the rows, as in index = \"kind\"");
    };
    let mut keys = keys_in(&table, index).map_err(|error| call.blame("index", error))?;
    let down = keys.len();
    for mut key in
        columns.map_or(Ok(Vec::new()), |by| keys_in(&table, by)).map_err(|error| call.blame("columns", error))?
    {
        if keys.iter().any(|earlier| earlier.name == key.name) {
            key.name += " across";
        }
        keys.push(key);
    }
    let mut grouped = Grouped::new(table, &keys, true, false)?;
    if let Some(values) = call.take::<Option<Value>>("values")? {
        let choice = if values.is_string() { Choice::One } else { Choice::Several };
        grouped = grouped.choosing(&OneOrMore::from_value(values)?.0, choice)?;
    }
    let wanted = wanted(&grouped, call.take("aggfunc")?).map_err(|error| call.blame("aggfunc", error))?;
    if wanted.is_empty() {
        bail!("there is no column to sum up"; "name one in `values`, or count rows with crosstab");
    }
    let wide = table_of(&grouped.groups, wanted)?.widened(down, keys.len() - down)?;
    Ok(match call.get::<Option<f64>>("fill_value")? {
        Some(filler) => wide.map(|values| values.filled(&Cell::Number(filler)))?,
        None => wide,
    }
    .into_value())
}

fn duplicates(call: &mut Call) -> Result<(Table, Vec<bool>)> {
    let keep = one_of(call, "keep", &[("first", Keep::First), ("last", Keep::Last), ("false", Keep::None)])?;
    let (table, subset) = (table_or_column(call, "t")?, names(call, "subset")?);
    let repeats = table.duplicated(subset.as_deref(), keep)?;
    Ok((table, repeats))
}

/// The parameter, if it is one number.
fn count_of_bins(call: &Call, parameter: &str) -> Result<Option<usize>> {
    match call.given(parameter).and_then(Number::of).map(|_| call.get(parameter)).transpose()? {
        Some(0) => bail!("at least one bin is needed"),
        count => Ok(count),
    }
}

/// Fractions that rounding has not put below their true values, so that a value on an edge stays in the lower bin.
fn fractions_of(count: usize) -> Result<Vec<f64>> {
    let mut fractions = array::linspace(0.0, 1.0, count.saturating_add(1), true)?.to_vec()?;
    for (at, fraction) in fractions.iter_mut().enumerate() {
        if count as f64 * *fraction != at as f64 {
            *fraction = fraction.next_up();
        }
    }
    Ok(fractions)
}

fn drops_repeats(call: &Call) -> Result<bool> {
    one_of(call, "duplicates", &[("raise", false), ("drop", true)])
}

fn binned(call: &mut Call, numbers: &Array, bins: &Bins) -> Result<Value> {
    let labels = match call.take::<Option<Value>>("labels")? {
        None => bins.names(call.get::<u32>("precision")?.into())?,
        Some(labels) if labels.as_bool() == Ok(false) => {
            Values::Numbers(Array::from_counts((0..bins.edges().len() - 1).collect()))
        }
        Some(labels) => Column::from_value(labels).map_err(|error| call.blame("labels", error))?.values,
    };
    let column = Column::new("bin", bins.labelled(numbers, &labels)?);
    Ok(if call.get("retbins")? {
        (column, Array::from(bins.edges().to_vec())).into_value()
    } else {
        column.into_value()
    })
}
