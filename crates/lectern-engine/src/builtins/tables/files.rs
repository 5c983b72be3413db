//! Reading and writing tables and arrays.

use std::path::PathBuf;

use lectern_host::files;
use lectern_math::Operand;
use lectern_table::csv::{self, BadLines, Header, Kind, Kinds, Mark, Options, Separator, Skip};
use lectern_table::{Table, npy};

use crate::builtins::arrays::OneOrMore;
use crate::builtins::{Builtin, Call, Group};
use crate::value::{self, FromValue, IntoValue, Map, Number, expected};
use crate::{Error, Result, Value, bail, suggest};

const SAMPLES: [(&str, &str); 3] = [
    ("bike_hire.csv", include_str!("../../../../../scripts/data/bike_hire.csv")),
    ("trial_fields.csv", include_str!("../../../../../scripts/data/trial_fields.csv")),
    ("trial_plots.csv", include_str!("../../../../../scripts/data/trial_plots.csv")),
];

pub(crate) const FILES: Group = Group {
    title: "Files",
    builtins: &[
        Builtin::new(
            "read_csv(path, sep = (), *, decimal = (), header = \"infer\", names = (), skiprows = (), skipfooter = (), \
             encoding = (), dayfirst = (), na_values = (), keep_default_na = true, on_bad_lines = \"error\", \
             comment = (), dtype = ())",
            "Reads a table of number, text and date columns. It finds the separator, the decimal mark and the header, \
             and where the file is ambiguous, names the option that settles it. `header` is `true`, `false` or a row; \
             `skiprows` is a count or a list of lines, from 0; `on_bad_lines` may be `\"skip\"` or `\"fill\"`. \
             `comment` is the text that starts one. `dtype` is `\"number\"`, `\"text\"`, `\"date\"` or `\"true/false\"`, \
             or a map from names to those.",
            "read_csv(sample_path(\"bike_hire.csv\")).head(3)",
            |call| {
                let options = options(call)?;
                Ok(csv::read(&to_read(call)?, &options)?.into_value())
            },
        ),
        Builtin::new(
            "to_csv(t, path = (), *, sep = \",\", decimal = \".\", index = true, guard = true)",
            "Writes a table so that `read_csv` gives it back exactly, or with no path, returns the text. Text that a \
             spreadsheet would run as a formula gets an apostrophe, unless `guard = false`. `index = false` leaves out any row labels.",
            "table([\"x\", \"note\"], [[1, 2.5], [\"a, b\", \"=1+1\"]]).to_csv()",
            |call| {
                let to_text = if call.get("guard")? { csv::to_text } else { csv::to_unguarded_text };
                let bytes =
                    to_text(&call.take::<Table>("t")?, call.get("sep")?, call.get("decimal")?, call.get("index")?)?;
                match call.get::<Option<String>>("path")? {
                    Some(path) => write(call, &path, &bytes),
                    None => Ok(String::from_utf8_lossy(&bytes).as_ref().into()),
                }
            },
        ),
        Builtin::new(
            "load_npy(path)",
            "Reads an array that NumPy saved: floats, integers or booleans, in up to two dimensions.",
            "save_npy(\"weights.npy\", [1, 2, 3]);\nload_npy(\"weights.npy\")",
            |call| Ok(npy::load(&to_read(call)?)?.into_value()),
        ),
        Builtin::new(
            "save_npy(path, a)",
            "Writes an array for `numpy.load`, to exactly this path.",
            "save_npy(\"identity.npy\", eye(3))",
            |call| {
                let (path, array) = (call.get::<String>("path")?, call.take::<Operand>("a")?);
                write(call, &path, &npy::to_bytes(array)?)
            },
        ),
        Builtin::new(
            "sample_path(name)",
            "The path of a built-in sample file, from any folder: `bike_hire.csv`, `trial_fields.csv` or `trial_plots.csv`. \
             Their figures are made up.",
            "read_csv(sample_path(\"bike_hire.csv\")).shape",
            |call| Ok(sample_path(&call.get::<String>("name")?)?.to_string_lossy().as_ref().into()),
        ),
    ],
};

impl FromValue for Separator {
    fn from_value(value: Value) -> Result<Self> {
        Ok(Self::parse(&String::from_value(value)?)?)
    }
}

impl FromValue for Mark {
    fn from_value(value: Value) -> Result<Self> {
        match value::text(&value).as_str() {
            "." => Ok(Self::Point),
            "," => Ok(Self::Comma),
            _ => Err(expected("\".\" or \",\"", &value)),
        }
    }
}

impl FromValue for Kind {
    fn from_value(value: Value) -> Result<Self> {
        let pointed = value.is_fnptr().then(|| value::text(&value));
        let name = pointed.map_or_else(|| String::from_value(value), Ok)?;
        // pandas' users write `float` without quotes.
        Ok(Self::parse(name.strip_prefix("Fn(").and_then(|name| name.strip_suffix(')')).unwrap_or(&name))?)
    }
}

impl FromValue for Kinds {
    fn from_value(value: Value) -> Result<Self> {
        if !value.is_map() {
            return Ok(Option::from_value(value)?.map_or(Self::Find, Self::All));
        }
        let named = Map::from_value(value)?.into_iter().map(|(name, kind)| Ok((name.into(), Kind::from_value(kind)?)));
        named.collect::<Result<_>>().map(Self::Named)
    }
}

/// One of `na_values`: its spelling, and its value if it is a number.
struct Marker(String, Option<f64>);

impl FromValue for Marker {
    fn from_value(value: Value) -> Result<Self> {
        match Number::of(&value) {
            None if !value.is_string() && !value.is_char() => Err(expected("text or a number", &value)
                .hint("list the markers for the whole file; for one column, write t[t[\"x\"] == -999, \"x\"] = nan")),
            number => Ok(Self(value::text(&value), number.map(Number::float))),
        }
    }
}

fn options(call: &mut Call) -> Result<Options> {
    let names = call.take::<Option<Vec<String>>>("names")?;
    let header = match call.given("header") {
        None => Header::Find,
        Some(header) if value::text(header) == "infer" => Header::Find,
        // pandas says `header=None` for a file without one.
        Some(header) if header.is_unit() || header.as_bool() == Ok(false) => Header::Absent,
        Some(header) if header.is_bool() => Header::Present,
        Some(_) => Header::Row(call.get("header")?),
    };
    let skip = match call.given("skiprows") {
        Some(lines) if lines.is_array() || lines.is_variant() => Skip::Lines(call.take("skiprows")?),
        _ => call.get::<Option<_>>("skiprows")?.map_or(Skip::Nothing, Skip::First),
    };
    let bad_lines = match call.get::<String>("on_bad_lines")?.as_str() {
        "error" => BadLines::Error,
        "skip" | "warn" => BadLines::Skip,
        "fill" => BadLines::Fill,
        other => bail!("on_bad_lines is \"error\", \"skip\" or \"fill\", not {other:?}"),
    };
    let missing = call.take::<Option<OneOrMore<Marker>>>("na_values")?.map(|listed| listed.0).unwrap_or_default();
    Ok(Options {
        separator: call.get("sep")?,
        decimal: call.get("decimal")?,
        header,
        names,
        skip,
        skip_footer: call.get("skipfooter")?,
        encoding: call.get("encoding")?,
        day_first: call.get("dayfirst")?,
        missing_numbers: missing.iter().filter_map(|marker| marker.1).collect(),
        missing: missing.into_iter().map(|marker| marker.0).collect(),
        only_listed_missing: !call.get::<bool>("keep_default_na")?,
        bad_lines,
        comment: call.get("comment")?,
        kinds: call.take("dtype")?,
    })
}

fn to_read(call: &Call) -> Result<PathBuf> {
    Ok(call.session.input_path(call.get::<String>("path")?))
}

fn write(call: &Call, path: &str, bytes: &[u8]) -> Result<Value> {
    let path = call.session.output_path(path);
    files::write(&path, bytes).map(|()| Value::UNIT).map_err(|error| call.blame("path", error))
}

fn sample_path(name: &str) -> Result<PathBuf> {
    let Some((name, contents)) = SAMPLES.into_iter().find(|sample| sample.0 == name) else {
        let names = SAMPLES.map(|sample| sample.0.to_owned());
        return Err(
            Error::new(format!("there is no sample called {name:?}")).maybe_hint(suggest::choices(name, &names))
        );
    };
    Ok(files::sample(name, contents)?)
}
