//! Summaries of groups that a script names or writes itself.

use lectern_host::monitor;
use lectern_table::{Column, Groups, Summary, Table, Values};

use super::column::cells_of;
use super::grouping::{Choice, Grouped, grouped};
use crate::builtins::Call;
use crate::builtins::arrays::OneOrMore;
use crate::value::{FromValue, Function, IntoValue, Map, Number, expected};
use crate::{Error, Result, Value, bail};

#[derive(Clone)]
pub(super) enum Aggregator {
    Known(String, Summary),
    Own(Function),
}

impl FromValue for Aggregator {
    fn from_value(value: Value) -> Result<Self> {
        match () {
            () if value.is_string() => Ok(Self::Known(value.to_string(), Summary::named(&value.to_string())?)),
            () if value.is_fnptr() => Function::from_value(value).map(Self::Own),
            () => Err(expected("a summary's name, such as \"mean\", or a function", &value)),
        }
    }
}

impl Aggregator {
    fn name(&self) -> String {
        match self {
            Self::Known(name, _) => name.clone(),
            Self::Own(function) => function.name().unwrap_or_else(|| "function".to_owned()),
        }
    }

    fn needs_numbers(&self) -> bool {
        if let Self::Known(_, summary) = self { summary.needs_numbers() } else { true }
    }
}

/// A result's name, the column that it is of, and how it is made.
type Wanted = (String, Column, Aggregator);

/// The keys, and then each summary.
pub(super) fn table_of(groups: &Groups, wanted: Vec<Wanted>) -> Result<Table> {
    let known = wanted.iter().filter_map(|(_, column, how)| match how {
        Aggregator::Known(_, summary) => Some((column.clone(), *summary)),
        Aggregator::Own(_) => None,
    });
    let mut known = groups.summarise_each(&known.collect::<Vec<_>>())?.into_iter();
    let column = |(name, column, how): Wanted| {
        let values = match &how {
            Aggregator::Known(..) => known.next().expect("each was worked out"),
            Aggregator::Own(function) => by_function(groups, &column, function)?,
        };
        // A key may itself be counted, as in `g["kind"].count()`.
        Ok(Column::new(if groups.keys().has_column(&name) { format!("{name}_{}", how.name()) } else { name }, values))
    };
    Ok(groups.beside_keys(wanted.into_iter().map(column).collect::<Result<Vec<_>>>()?)?)
}

fn by_function(groups: &Groups, column: &Column, function: &Function) -> Result<Values> {
    let missing = column.values.missing()?.to_vec()?;
    let of_group = |group| {
        monitor::interrupt().check()?;
        let mut rows = groups.rows(group)?;
        let all = rows.clone();
        rows.retain(|&row| missing[row] == 0.0);
        let of = |rows: &[usize]| function.call([column.take(rows)?.into_value()]);
        let result = if rows.is_empty() { Value::UNIT } else { of(&rows)? };
        // pandas hands over the missing values too, and skips them later. Only a count of some kind can tell.
        let amount = |result: &Value| Number::of(result).map(Number::float).or(result.as_bool().ok().map(f64::from));
        if rows.len() < all.len()
            && let Some(without) = amount(&result).or(rows.is_empty().then_some(0.0))
            && let Some(with) = of(&all).ok().as_ref().and_then(amount)
            && (with - without).abs() > 1e-9 * with.abs()
        {
            bail!("this function gives {with} for a group of {:?} with its missing values, and {without} without", column.name;
                "to count them, write `apply` in place of `agg`; to leave them out, use dropna() before groupby");
        }
        if result.is_array() || result.is_variant() || result.is_map() {
            return Err(expected("one value for each group", &result).hint("`transform` takes one for each row"));
        }
        Ok(result)
    };
    Ok(Column::from_value((0..groups.len()).map(of_group).collect::<Result<Vec<_>>>()?.into())?.values)
}

/// The number of rows, which is the same for every column.
pub(super) fn sizes(grouped: &Grouped) -> Wanted {
    ("size".to_owned(), grouped.groups.keys().column_at(0), Aggregator::Known("size".to_owned(), Summary::Size))
}

/// What `func` asks for: one summary, a list of them, or a map from columns to either.
pub(super) fn wanted(grouped: &Grouped, func: Value) -> Result<Vec<Wanted>> {
    if func.is_string() && func.to_string() == "size" {
        return Ok(vec![sizes(grouped)]);
    }
    let mut asked = Vec::new();
    if func.is_map() {
        for (name, func) in Map::from_value(func)? {
            let column = grouped.table.column(&name)?;
            asked.push((column, func.is_array(), OneOrMore::<Aggregator>::from_value(func)?.0));
        }
        // A map keeps no order of its own.
        asked.sort_by_cached_key(|(column, ..)| grouped.table.exact_position(&column.name).ok());
    } else {
        let (is_list, OneOrMore(each)) = (func.is_array(), OneOrMore::<Aggregator>::from_value(func)?);
        let columns = grouped.suited(each.iter().any(Aggregator::needs_numbers));
        asked.extend(columns.map(|column| (column, is_list, each.clone())));
    }
    let has_lists = asked.iter().any(|asked| asked.1);
    let named = |column: &Column, how: &Aggregator| match has_lists {
        true => one_of_several(grouped, column, how.clone()),
        false => (column.name.clone(), column.clone(), how.clone()),
    };
    Ok(asked.iter().flat_map(|(column, _, each)| each.iter().map(move |how| named(column, how))).collect())
}

/// Named by the summary, and by the column too unless that alone was chosen.
fn one_of_several(grouped: &Grouped, column: &Column, how: Aggregator) -> Wanted {
    let name = if grouped.choice == Choice::One { how.name() } else { format!("{}_{}", column.name, how.name()) };
    (name, column.clone(), how)
}

pub(super) fn describe_groups(call: &mut Call) -> Result<Value> {
    const OF_NUMBERS: [(&str, Summary); 8] = [
        ("count", Summary::Count),
        ("mean", Summary::Mean),
        ("std", Summary::Deviation { ddof: 1.0 }),
        ("min", Summary::Min),
        ("25%", Summary::Quantile(0.25)),
        ("50%", Summary::Quantile(0.5)),
        ("75%", Summary::Quantile(0.75)),
        ("max", Summary::Max),
    ];
    let (grouped, mut all) = (grouped(call)?, Vec::new());
    // As for a table, text, dates and masks are described only where there are no numbers.
    let is_number = |column: &Column| column.values.kind() == "number";
    let has_numbers = grouped.columns.columns().any(|column| is_number(&column));
    let summaries: &[_] =
        if has_numbers { &OF_NUMBERS } else { &[("count", Summary::Count), ("unique", Summary::Distinct)] };
    for column in grouped.columns.columns().filter(|column| is_number(column) == has_numbers) {
        let each = summaries.iter().map(|&(name, summary)| Aggregator::Known(name.to_owned(), summary));
        all.extend(each.map(|how| one_of_several(&grouped, &column, how)));
    }
    Ok(table_of(&grouped.groups, all)?.into_value())
}

pub(super) fn aggregate(call: &mut Call) -> Result<Value> {
    let grouped = grouped(call)?;
    let mut all = match call.take::<Option<Value>>("func")? {
        Some(func) => wanted(&grouped, func).map_err(|error| call.blame("func", error))?,
        None if call.options().is_empty() => {
            bail!("`agg` needs a summary"; "write agg(\"mean\"), or agg(total = [\"y\", \"sum\"])")
        }
        None => Vec::new(),
    };
    for (name, given) in call.options() {
        let read = || match (&OneOrMore::<Value>::from_value(given)?.0[..], grouped.choice) {
            ([column, how], _) => {
                Ok((grouped.table.column(&String::from_value(column.clone())?)?, Aggregator::from_value(how.clone())?))
            }
            ([how], Choice::One) => Ok((grouped.columns.column_at(0), Aggregator::from_value(how.clone())?)),
            _ => Err(Error::new(format!("`{name}` needs a column and a summary"))
                .hint(format!("write {name} = [\"y\", \"mean\"]"))),
        };
        let (column, how) = read().map_err(|error: Error| call.blame(name, error))?;
        all.push((name.to_owned(), column, how));
    }
    Ok(table_of(&grouped.groups, all)?.into_value())
}

pub(super) fn transform(call: &mut Call) -> Result<Value> {
    let (grouped, how) = (grouped(call)?, call.take::<Aggregator>("func")?);
    let groups = &grouped.groups;
    let column = |column: Column| {
        let values = match &how {
            Aggregator::Known(_, summary) => groups.spread_over_rows(&groups.summarise(&column, *summary)?)?,
            Aggregator::Own(function) => row_by_row(groups, &column, function)?,
        };
        Ok(Column::new(column.name, values))
    };
    grouped.for_rows(grouped.suited(how.needs_numbers()).map(column).collect::<Result<_>>()?)
}

fn row_by_row(groups: &Groups, column: &Column, function: &Function) -> Result<Values> {
    let (mut parts, mut sources, mut start) = (Vec::new(), vec![usize::MAX; column.values.len()], 0);
    for group in 0..groups.len() {
        monitor::interrupt().check()?;
        let rows = groups.rows(group)?;
        let part = cells_of(function.call([column.take(&rows)?.into_value()])?)?.values;
        if part.len() != 1 && part.len() != rows.len() {
            bail!("the function gave {} values for a group of {} rows", part.len(), rows.len(); "give one value, or one for each row");
        }
        rows.iter().enumerate().for_each(|(at, &row)| sources[row] = start + at % part.len());
        start += part.len();
        parts.push(part);
    }
    let parts: Vec<_> = parts.iter().map(|part| (Some(part), part.len())).collect();
    let all = if parts.is_empty() { column.values.clone() } else { Values::chained_with_gaps(&column.name, &parts)? };
    Ok(all.take_with_gaps(&sources)?)
}
