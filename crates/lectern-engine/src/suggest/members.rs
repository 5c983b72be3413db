//! Methods and properties of Python's values.

use super::Habit;

pub(super) const OF_TABLES: &[Habit] = &[
    ("iloc iat", "index the table itself: `t[0]` is a row, `t[0:2]` is a table of rows, and `t[0, 1]` is a cell"),
    (
        "loc at query",
        "index the table itself: `t[t.price > 1]` for rows, `t[\"price\"]` for a column, or `t[t.price > 1, \
         \"price\"]`",
    ),
    ("isnull", "write `t.isna()`"),
    ("notnull", "write `t.notna()`"),
    ("to_numpy as_matrix", "write `t[[\"price\"]].to_matrix()`; a column of numbers, `t.price`, is a vector already"),
    ("info", "write `t.describe()`, `t.dtypes` or `t.shape`"),
    ("iterrows itertuples", "write `for row in t { print(row.price); }`"),
    ("pivot unstack", "write `t.pivot_table(\"price\", index = t.price > 1, columns = \"kind\")`"),
    ("stack", "write `t.melt(\"kind\")`"),
    ("assign insert", "write `t[\"double\"] = 2 * t.price;`"),
    ("apply applymap", "arithmetic works on whole columns: `t[\"double\"] = 2 * t.price;`"),
    ("sample", "write `t[permutation(len(t))[:2]]`"),
    ("nlargest nsmallest", "write `t.sort_values(\"price\", ascending = false).head(2)`"),
    ("reset_index set_index sort_index", "delete it: rows are always counted from 0"),
    ("select_dtypes", "name the columns: `t[[\"price\"]]`, or `t.drop([\"kind\"])`"),
    ("resample", "group by parts of the dates, as in t.groupby([t.date.year, t.date.month]).mean()"),
    ("empty", "write `len(t) == 0`"),
    ("keys", "write `t.columns`"),
    ("to_excel", "write `t.to_csv(\"out.csv\")`"),
];

pub(super) const OF_GROUPS: &[Habit] = &[
    ("aggregate", "write `g.agg(\"mean\")`"),
    ("groups indices", "`g.size()` lists the groups, and `g.get_group(\"u\")` gives the rows of one"),
    ("nth", "write `g.apply(|part| part[1:2])`"),
    ("sample", "write `g.apply(|part| part[permutation(len(part))[:2]])`"),
    ("idxmax idxmin nlargest nsmallest", "for the rows, write `g.apply(|part| part.sort_values(\"price\").head(1))`"),
    ("cumcount", "write `g.price.transform(|y| arange(len(y)))`"),
    ("rank", "write `g.price.transform(|y| argsort(argsort(y)) + 1)`, which ranks ties in their order"),
    ("sem", "write `g.price.agg(|y| std(y, ddof = 1) / sqrt(len(y)))`"),
];

/// Arrays, and the columns of a table.
pub(super) const OF_ARRAYS: &[Habit] = &[
    ("values to_numpy", "a column of numbers is a vector already: write `t.price`. Text has `t.kind.tolist()`"),
    ("iloc loc iat", "index it directly: `x[0]`, `x[1:3]` or `x[x > 1]`"),
    ("isnull", "write `isna(x)`"),
    ("notnull", "write `notna(x)`"),
    ("to_list", "write `x.tolist()`"),
    ("idxmax idxmin", "write `nanargmax(x)` or `nanargmin(x)`"),
    ("rank", "write `argsort(argsort(x)) + 1`, which ranks ties in their order"),
    ("pct_change", "write `x / x.shift(1) - 1`"),
    ("expanding", "for the mean so far, write `cumsum(x) / arange(1, len(x) + 1)`"),
    ("ewm", "write `x.rolling(3).mean()`, or a loop: `for i in range(1, len(x)) { x[i] += 0.5 * (x[i - 1] - x[i]); }`"),
    ("sample", "write `choice(x, 2, replace = false)`"),
    ("mode", "the commonest is first in `t.kind.value_counts()`"),
    ("between", "write `(x >= 1) & (x <= 2)`"),
    ("apply", "write `array(x.tolist().map(|v| v * v))`, or simply `x * x`"),
    ("str", "a text column has the methods itself: write `t.kind.upper()` or `t.kind.contains(\"u\")`"),
    ("dt", "a date column has the parts itself: `to_datetime([\"2024-03-01\"]).year`"),
    ("dtype", "an array holds 64-bit floats or booleans: `type_of(x > 1)` tells a mask"),
    ("item", "write `x[0]`, or `float(x[:1])`"),
    ("fill", "write `x[:] = 0;`"),
    ("todense toarray", "delete it: every array is dense"),
    ("I", "write `inv(A)`"),
    ("flat", "write `A.ravel()`"),
];

pub(super) const OF_LISTS: &[Habit] = &[
    ("index", "write `items.index_of(2)`"),
    ("add", "write `items.push(2);`"),
    ("length", "write `len(items)`"),
    ("flat", "delete it: `subplots(2, 2)` gives a flat list, and an array has `A.ravel()`"),
];

pub(super) const OF_MAPS: &[Habit] = &[
    ("items iteritems", "write `for [key, value] in zip(m.keys(), m.values()) { print(key, value); }`"),
    ("update", "write `m += #{b: 2};`"),
    ("setdefault", "write `m[\"b\"] = m.get(\"b\") ?? 0;`"),
    ("has_key", "write `\"a\" in m`"),
    ("pop", "write `m.remove(\"a\")`"),
];

pub(super) const OF_TEXT: &[Habit] = &[
    ("casefold", "write `s.to_lower()`"),
    ("lstrip rstrip", "write `s.trim()` for spaces, and `s.replace(\".\", \"\")` to drop another character"),
    ("isalpha", "of one character, ask `s[0].to_lower() != s[0].to_upper()`"),
    ("isdigit isnumeric", "of one character, ask `s[0] in \"0123456789\"`"),
    ("isspace", "write `s.trim() == \"\"`"),
    ("find index", "write `s.index_of(\"a\")`"),
    ("splitlines", "write `s.split(\"\\n\")`"),
    ("rsplit", "write `s.split_rev(\" \")`, whose pieces run from last to first"),
    ("ljust rjust", "write `format(s, \"<10\")` or `format(s, \">10\")`"),
    ("zfill", "write `format(n, \"03d\")`"),
    ("capitalize", "write `s[:1].to_upper() + s[1:].to_lower()`"),
];

pub(super) const OF_MODELS: &[Habit] = &[
    ("partial_fit", "fit all the rows at once, or write `sgd(X, y)`"),
    ("predict_log_proba", "take the logarithm: `log(LogisticRegression().fit(X, y > 5).predict_proba(X))`"),
    ("fit_predict", "write `model.fit(X, y).predict(X)`"),
];
