//! Groups of rows and moving windows, and their summaries.

use std::rc::Rc;

use lectern_math::array::position;
use lectern_table::{Column, Groups, Summary, Table, Values, Window};

use super::aggregate::{Aggregator, aggregate, describe_groups, sizes, table_of, transform};
use super::column::{cell, single_cell};
use super::parts::{apply, filter};
use super::{is_column, is_table, like_argument, on_sample, table_or_column};
use crate::builtins::arrays::{OneOrMore, is_text_list};
use crate::builtins::{Builtin, Call, Group};
use crate::value::{FromValue, IntoValue, Key, Object, describe, downcast, expected, object};
use crate::{Error, Result, Value, bail, suggest};

macro_rules! summary {
    ($name:literal, $more:literal, $about:literal) => {
        Builtin::new(
            concat!($name, "(groups", $more, ")"),
            $about,
            concat!("table([\"k\", \"x\"], [[\"a\", \"b\", \"a\"], [1, 2, 5]]).groupby(\"k\").", $name, "()"),
            summarise,
        )
        .on(|value| {
            is_grouped(value)
                || downcast::<Rolling>(value).is_some()
                || matches!($name, "min" | "max") && is_dates(value)
        })
    };
}

pub(in crate::builtins) const GROUPING: Group = Group {
    title: "Groups and moving windows",
    builtins: &[
        Builtin::new(
            "groupby(t, by, *, sort = true, dropna = true, as_index = false)",
            "The rows in groups, by a column's name, a list of names, or a column. A summary of them is a table with the keys \
             first, and skips missing values. Choose columns as in `g[\"y\"]`, or walk with `for [key, part] in g`.",
            on_sample!("t.groupby(\"weather\")[\"hires\"].mean()"),
            groupby,
        ),
        Builtin::new(
            "rolling(x, window, min_periods = (), center = false)",
            "The last `window` rows at each row of a vector or table, to be summed up as groups are. A result needs \
             `min_periods` values, or else a full window.",
            "array([1, 2, 4, 8]).rolling(2).mean()",
            |call| {
                if call.given("x").is_some_and(is_grouped) {
                    bail!("groups have no moving windows"; "write `g[\"y\"].transform(|y| y.rolling(3).mean())`");
                }
                let window = Window::new(call.get("window")?, call.get("min_periods")?, call.get("center")?)?;
                let of_table = call.given("x").is_some_and(is_table);
                let table = if of_table { call.take("x")? } else { call.take::<Column>("x")?.to_table() };
                Ok(object(Rolling { table, of_table, window }))
            },
        ),
        summary!("mean", ", *, numeric_only = false", "The mean of each group or window, for each number column."),
        summary!("sum", ", *, numeric_only = false", "The sum of each group or window."),
        summary!("std", ", ddof = 1, *, numeric_only = false", "The sample standard deviation of each group or window."),
        summary!("var", ", ddof = 1, *, numeric_only = false", "The sample variance of each group or window."),
        summary!("median", ", *, numeric_only = false", "The median of each group or window."),
        summary!("quantile", ", q = 0.5, *, numeric_only = false", "A quantile of each group or window."),
        summary!("min", ", *, numeric_only = false", "The least value of each group or window, or the first of some dates."),
        summary!("max", ", *, numeric_only = false", "The greatest value of each group or window, or the last of some dates."),
        summary!("first", "", "The first value of each group that is not missing."),
        summary!("last", "", "The last value of each group that is not missing."),
        summary!("count", "", "How many values are not missing: in each group or window, or in a column."),
        summary!("nunique", "", "How many distinct values there are: in each group, or in a column."),
        summary!("size", "", "How many rows each group has."),
        Builtin::new(
            "agg(groups, func = (), **named)",
            "Several summaries at once: a name such as \"mean\", a function, a list of them, or a map from columns to them. \
             `total = [\"y\", \"sum\"]` names its result. A function gets a group's values without the missing ones.",
            on_sample!("t.groupby(\"weather\").agg(days = [\"hires\", \"count\"], range = [\"hires\", |y| max(y) - min(y)])"),
            aggregate,
        )
        .on(is_grouped),
        Builtin::new(
            "transform(groups, func)",
            "Each row's summary of its own group. A function gets a group's column, and gives one value or one for each row.",
            on_sample!("t[\"excess\"] = t.hires - t.groupby(\"weather\")[\"hires\"].transform(\"mean\");"),
            transform,
        )
        .on(is_grouped),
        Builtin::new(
            "describe(groups)",
            "The count, mean, sample standard deviation, extremes and quartiles of each group.",
            on_sample!("t.groupby(\"weather\")[\"hires\"].describe()"),
            describe_groups,
        )
        .on(is_grouped),
        Builtin::new(
            "apply(groups, func)",
            "The keys, beside what `func` makes of each group's rows: a value, a map of values, a fit's `params`, or a \
             table. A group for which it gives `()` is left out.",
            on_sample!("t.groupby(\"weather\").apply(|days| ols(\"hires ~ temperature\", days).fit().params)"),
            apply,
        )
        .on(is_grouped),
        Builtin::new(
            "filter(groups, func)",
            "The rows of the groups for which `func` is true, in the table's order.",
            on_sample!("t.groupby(\"weather\").filter(|days| len(days) > 50).shape"),
            filter,
        )
        .on(is_grouped),
        Builtin::new(
            "get_group(groups, key)",
            "The rows of one group. For several keys, give a list.",
            on_sample!("t.groupby(\"weather\").get_group(\"rain\").shape"),
            get_group,
        )
        .on(is_grouped),
        Builtin::new(
            "shift(x, periods = 1, *, fill_value = ())",
            "A vector, column or table moved down by some rows, or up if they are negative. Groups are each moved on their own.",
            "array([1, 2, 4]).shift(1)",
            shift,
        )
        .on(|value| value.is::<lectern_math::Array>() || is_column(value) || is_table(value) || is_grouped(value)),
    ],
};

/// What `groupby` gives.
#[derive(Clone)]
pub(super) struct Grouped {
    pub table: Table,
    pub groups: Rc<Groups>,
    /// The columns to sum up: those chosen in brackets, or all but the keys.
    pub columns: Table,
    pub choice: Choice,
    /// Whether the keys were given as a list, and so each group's key is one.
    has_key_list: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    All,
    One,
    Several,
}

pub(super) fn is_grouped(value: &Value) -> bool {
    downcast::<Grouped>(value).is_some()
}

fn is_dates(value: &Value) -> bool {
    downcast::<Column>(value).is_some_and(|column| matches!(column.values, Values::Dates(_)))
}

/// The repair for groups that were given in place of a table or a column.
pub(super) const FOR_EACH_GROUP: &str = "call it for each group: `g.apply(|part| part.head(2))` gives a table, \
    `g[\"y\"].transform(cumsum)` a value for each row, and `g[\"y\"].agg(ptp)` one for each group";

/// The argument `groups`.
pub(super) fn grouped(call: &Call) -> Result<Rc<Grouped>> {
    let given = call.get::<Value>("groups")?;
    downcast(&given).ok_or_else(|| {
        let own = suggest::member(&given, call.name()).filter(|_| !is_table(&given) || call.name() == "apply");
        let hint = match call.name() {
            "size" if given.is::<lectern_math::Array>() => {
                "it is a property: write `.size` without brackets".to_owned()
            }
            name => own.filter(|hint| !hint.starts_with("did you")).unwrap_or_else(|| {
                format!("`{name}` is for the groups of a table, as in `t.groupby(\"kind\").{name}(…)`")
            }),
        };
        Error::new(format!("{} has no method `{}`", describe(&given), call.name())).hint(hint)
    })
}

/// The columns that an argument such as `by` means: a name, a column, or a list of either.
pub(super) fn keys_in(table: &Table, by: Value) -> Result<Vec<Column>> {
    let is_list = by
        .as_array_ref()
        .is_ok_and(|list| list.iter().all(|item| item.is_string() || item.is_variant() || item.is_array()));
    let key = |(at, key): (usize, Value)| {
        if key.is_string() {
            return Ok(table.column(&key.to_string())?);
        }
        let is_named = is_column(&key);
        let mut column = Column::from_value(key)?;
        if column.values.len() != table.shape()[0] {
            bail!("there are {} keys for {} rows", column.values.len(), table.shape()[0];
                "give a column's name, or a key for each row");
        }
        // Keys worked out from a column must not take its place among the summaries.
        let is_own = is_named && table.has_column(&column.name) && table.column(&column.name)?.values == column.values;
        if !is_own && (!is_named || table.has_column(&column.name) || at > 0) {
            column.name = if at == 0 { "key".to_owned() } else { format!("key_{at}") };
        }
        Ok(column)
    };
    let keys = if is_list { Vec::from_value(by)? } else { vec![by] };
    keys.into_iter().enumerate().map(key).collect()
}

impl Grouped {
    pub fn new(table: Table, keys: &[Column], sorted: bool, keeps_missing: bool) -> Result<Self> {
        let own: Vec<_> = keys.iter().map(|key| key.name.clone()).filter(|name| table.has_column(name)).collect();
        let groups = Rc::new(Groups::new(keys, sorted, keeps_missing)?);
        Ok(Self { columns: table.without(&own)?, table, groups, choice: Choice::All, has_key_list: keys.len() > 1 })
    }

    pub fn choosing(&self, names: &[String], choice: Choice) -> Result<Self> {
        Ok(Self { columns: self.table.select(names)?, choice, ..self.clone() })
    }

    /// The columns that a summary is for. Unless they were chosen, text and dates are left out where it needs numbers.
    pub fn suited(&self, needs_numbers: bool) -> impl Iterator<Item = Column> {
        let takes_all = !needs_numbers || self.choice != Choice::All;
        self.columns.columns().filter(move |column| takes_all || matches!(column.values, Values::Numbers(_)))
    }

    /// Columns with a value for each row, as a script wants them: alone if one was chosen.
    pub fn for_rows(&self, mut columns: Vec<Column>) -> Result<Value> {
        Ok(match self.choice {
            Choice::One => columns.pop().into_value(),
            _ => self.table.with_columns(columns.into_iter().map(|it| (it.name, it.values)).collect())?.into_value(),
        })
    }

    /// The columns that a group's rows have.
    pub fn whole(&self) -> &Table {
        if self.choice == Choice::All { &self.table } else { &self.columns }
    }

    pub fn part(&self, group: usize) -> Result<Value> {
        Ok(like_argument(self.whole().take(&self.groups.rows(group)?)?, self.choice != Choice::One))
    }
}

fn groupby(call: &mut Call) -> Result<Value> {
    if call.get("as_index")? {
        bail!("the keys of groups are always the result's first columns"; "leave out as_index");
    }
    let is_lone = !call.given("t").is_some_and(is_table);
    let (table, by) = (table_or_column(call, "t")?, call.take::<Value>("by")?);
    let has_names = is_text_list(&by);
    let keys = keys_in(&table, by).map_err(|error| call.blame("by", error))?;
    let mut grouped = Grouped::new(table, &keys, call.get("sort")?, !call.get::<bool>("dropna")?)?;
    if is_lone {
        (grouped.columns, grouped.choice) = (grouped.table.clone(), Choice::One);
    }
    Ok(object(Grouped { has_key_list: grouped.has_key_list || has_names, ..grouped }))
}

fn summarise(call: &mut Call) -> Result<Value> {
    let summary = match call.name() {
        "std" => Summary::Deviation { ddof: call.get("ddof")? },
        "var" => Summary::Variance { ddof: call.get("ddof")? },
        "quantile" => match call.get("q")? {
            fraction @ 0.0..=1.0 => Summary::Quantile(fraction),
            other => bail!("a quantile lies between 0 and 1, not at {other}"),
        },
        name => Summary::named(name)?,
    };
    let given = call.get::<Value>("groups")?;
    if let Some(rolling) = downcast::<Rolling>(&given) {
        return rolling.summarise(summary);
    }
    if matches!(summary, Summary::Count | Summary::Distinct)
        && (is_table(&given) || is_column(&given) || given.is::<lectern_math::Array>())
    {
        return count_whole(&table_or_column(call, "groups")?, summary, is_table(&given));
    }
    if matches!(summary, Summary::Min | Summary::Max) && is_dates(&given) {
        let dates = call.take::<Column>("groups")?.unique()?.values;
        let Some(last) = dates.len().checked_sub(1) else { bail!("the column has no dates") };
        return cell(&dates, if summary == Summary::Min { 0 } else { last });
    }
    let grouped = grouped(call)?;
    if summary == Summary::Size {
        return Ok(table_of(&grouped.groups, vec![sizes(&grouped)])?.into_value());
    }
    let numeric_only =
        (summary.needs_numbers() || matches!(summary, Summary::Min | Summary::Max)) && call.get("numeric_only")?;
    let columns = grouped.suited(summary.needs_numbers());
    let wanted = columns
        .filter(|column| !numeric_only || matches!(column.values, Values::Numbers(_)))
        .map(|column| (column.name.clone(), column, Aggregator::Known(call.name().to_owned(), summary)));
    Ok(table_of(&grouped.groups, wanted.collect())?.into_value())
}

fn count_whole(table: &Table, summary: Summary, is_table: bool) -> Result<Value> {
    let count = |column: Column| {
        let counts = lectern_table::Codes::unsorted(&column.values)?.counts()?;
        Ok((column.name, if summary == Summary::Distinct { counts.len() } else { counts.iter().sum() }))
    };
    let counts = table.columns().map(count).collect::<Result<Vec<_>>>()?;
    if !is_table {
        return Ok(counts[0].1.into_value());
    }
    Ok(Table::new(counts.into_iter().map(|(name, count)| (name, vec![count as f64].into())).collect())?.into_value())
}

fn get_group(call: &mut Call) -> Result<Value> {
    let (grouped, key) = (grouped(call)?, call.take::<Value>("key")?);
    let (keys, OneOrMore(wanted)) = (grouped.groups.keys(), OneOrMore::<Value>::from_value(key.clone())?);
    if wanted.len() != keys.shape()[1] {
        return Err(expected(&format!("a list of {} keys", keys.shape()[1]), &key));
    }
    let mut found: Vec<_> = (0..grouped.groups.len()).collect();
    for (column, wanted) in keys.columns().zip(wanted) {
        let matches = column.is_in(&single_cell(wanted)?)?.to_vec()?;
        found.retain(|&group| matches[group] != 0.0);
    }
    match found.first() {
        Some(&group) => grouped.part(group),
        None => bail!("no group has the key {}", crate::value::summary(&key); "`size()` lists the groups"),
    }
}

fn shift(call: &mut Call) -> Result<Value> {
    let (periods, filler) = (call.get("periods")?, call.take::<Option<Value>>("fill_value")?);
    if let Some(grouped) = call.given("x").and_then(downcast::<Grouped>) {
        if filler.is_some() {
            bail!("groups are shifted without a fill_value"; "use fillna on the result");
        }
        let moved = |column: Column| Ok(Column::new(column.name, grouped.groups.shifted(&column.values, periods)?));
        return grouped.for_rows(grouped.suited(false).map(moved).collect::<Result<_>>()?);
    }
    let (was_table, filler) = (call.given("x").is_some_and(is_table), filler.map(single_cell).transpose()?);
    let moved =
        table_or_column(call, "x")?.map(|values| values.shifted(periods, filler.as_ref().map(|it| &it.values)))?;
    Ok(like_argument(moved, was_table))
}

impl Object for Grouped {
    fn kind(&self) -> &'static str {
        "groupby"
    }

    fn text(&self) -> String {
        let keys: Vec<_> = self.groups.keys().names().collect();
        format!("{} groups by {}: sum them up with mean(), size() or agg(…)", self.groups.len(), keys.join(", "))
    }

    fn properties(&self) -> Vec<String> {
        ["ngroups"].into_iter().chain(self.table.names()).map(str::to_owned).collect()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            _ if self.table.has_column(name) => Some(object(self.choosing(&[name.to_owned()], Choice::One)?)),
            "ngroups" => Some(self.groups.len().into_value()),
            _ => None,
        })
    }

    /// Names choose columns. A position gives a group's key and rows, which is what `for` asks for.
    fn index(&self, keys: &[Key]) -> Result<Value> {
        match keys {
            [Key::Value(names)] if names.is_string() || is_text_list(names) => {
                let choice = if names.is_string() { Choice::One } else { Choice::Several };
                Ok(object(self.choosing(&OneOrMore::from_value(names.clone())?.0, choice)?))
            }
            [Key::Value(at)] if at.is_int() => {
                let group = position(i64::from_value(at.clone())?, self.groups.len(), "groups")?;
                let cells = self.groups.keys().columns().map(|column| cell(&column.values, group));
                let mut key = cells.collect::<Result<Vec<_>>>()?;
                Ok((if self.has_key_list { key.into() } else { key.remove(0) }, self.part(group)?).into_value())
            }
            _ => {
                bail!("groups take the names of columns in brackets"; "write `g[\"y\"]`, or `g.get_group(key)` for one group")
            }
        }
    }

    fn length(&self) -> Option<usize> {
        Some(self.groups.len())
    }

    fn to_array(&self) -> Result<lectern_math::Array> {
        bail!("expected numbers, not groups"; "{FOR_EACH_GROUP}")
    }
}

/// What `rolling` gives.
struct Rolling {
    table: Table,
    of_table: bool,
    window: Window,
}

impl Rolling {
    /// A table's text and dates stay as they are, and so still name the rows.
    fn summarise(&self, summary: Summary) -> Result<Value> {
        let moving = |column: Column| match column.values {
            Values::Text(_) | Values::Dates(_) if self.of_table => Ok((column.name, column.values)),
            _ => Ok((column.name.clone(), Values::Numbers(self.window.summarise(&column.numbers()?, summary)?))),
        };
        let moved = self.table.with_columns(self.table.without_keys().columns().map(moving).collect::<Result<_>>()?)?;
        Ok(like_argument(moved.after_keys(self.table.keys()?)?, self.of_table))
    }
}

impl Object for Rolling {
    fn kind(&self) -> &'static str {
        "moving window"
    }

    fn text(&self) -> String {
        format!("windows of {} rows: sum them up with mean(), std() or max()", self.window.size())
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        (self.of_table && self.table.has_column(name)).then(|| self.index(&[Key::Value(name.into())])).transpose()
    }

    fn index(&self, keys: &[Key]) -> Result<Value> {
        let [Key::Value(names)] = keys else { bail!("moving windows take the names of columns in brackets") };
        let table = self.table.select(&OneOrMore::from_value(names.clone())?.0)?;
        Ok(object(Self { table, of_table: !names.is_string(), window: self.window }))
    }
}
