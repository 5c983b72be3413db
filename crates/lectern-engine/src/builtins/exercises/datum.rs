//! A value as a check sees it. A list of numbers is a vector, a list of those is a matrix, and a table is a map.

use std::collections::BTreeMap;

use lectern_host::{memory, monitor};
use lectern_math::{Array, scalar};
use serde_json::Value as Json;

use crate::value::{self, Number, Value};
use crate::{Result, bail};

/// A recorded value is read back as code, which cannot be nested much deeper.
const MAX_DEPTH: usize = 32;

pub(super) enum Datum {
    Nothing,
    Numbers(Numbers),
    Text(String),
    List(Vec<Datum>),
    Map(BTreeMap<String, Datum>),
}

/// One number or boolean, or an array of them, row by row.
#[derive(Clone)]
pub(super) struct Numbers {
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
    pub is_mask: bool,
    /// A lone integer, which a float may not hold.
    pub integer: Option<i64>,
}

impl Datum {
    pub fn of(value: &Value) -> Result<Self> {
        Self::nested(value, 0)
    }

    fn nested(value: &Value, depth: usize) -> Result<Self> {
        if depth > MAX_DEPTH {
            bail!("a check takes lists and maps that are nested at most {MAX_DEPTH} deep");
        }
        monitor::interrupt().check()?;
        // A list may hold one shared list many times over.
        memory::check_bytes(2 * size_of::<Self>(), "checking this value")?;
        let inner = |item: &Value| Self::nested(item, depth + 1);
        let value = &*value::view(value);
        Ok(if value.is_unit() {
            Self::Nothing
        } else if let Some(number) = Number::of(value) {
            Self::number(number.float(), false, value.as_int().ok())
        } else if let Ok(truth) = value.as_bool() {
            Self::number(truth.into(), true, None)
        } else if value.is_string() || value.is_char() {
            Self::Text(value::whole_text(value)?)
        } else if let Ok(list) = value.as_array_ref() {
            Self::list(list.iter().map(inner).collect::<Result<_>>()?)
        } else if let Ok(map) = value.as_map_ref() {
            Self::Map(map.iter().map(|(key, item)| Ok((key.to_string(), inner(item)?))).collect::<Result<_>>()?)
        } else if let Some(Ok(json)) = value::as_object(value).map(|object| object.json()) {
            Self::from_json(json)
        } else {
            let unsuited = |_| {
                value::expected("numbers, text, lists, maps, arrays or a table", value)
                    .hint("check what it gives, such as `f(1)` or `model.predict(X)`")
            };
            Self::array(&value::to_array(value).map_err(unsuited)?)?
        })
    }

    fn number(value: f64, is_mask: bool, integer: Option<i64>) -> Self {
        Self::Numbers(Numbers { shape: Vec::new(), values: vec![value], is_mask, integer })
    }

    fn array(array: &Array) -> Result<Self> {
        let (shape, values) = (array.shape().to_vec(), array.to_vec()?);
        Ok(Self::Numbers(Numbers { shape, values, is_mask: array.is_mask(), integer: None }))
    }

    fn list(items: Vec<Self>) -> Self {
        let rows: Vec<_> = items.iter().map_while(Self::numbers).collect();
        let (inner, is_mask) = rows.first().map_or((&[][..], false), |row| (&row.shape, row.is_mask));
        if rows.len() < items.len()
            || inner.len() > 1
            || rows.iter().any(|row| row.shape != inner || row.is_mask != is_mask)
        {
            return Self::List(items);
        }
        let values = rows.iter().flat_map(|row| &row.values).copied().collect();
        Self::Numbers(Numbers { shape: [&[rows.len()], inner].concat(), values, is_mask, integer: None })
    }

    fn from_json(json: Json) -> Self {
        match json {
            Json::Bool(truth) => Self::number(truth.into(), true, None),
            Json::Null | Json::Number(_) => Self::number(json.as_f64().unwrap_or(f64::NAN), false, None),
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::list(items.into_iter().map(Self::from_json).collect()),
            Json::Object(map) => Self::Map(map.into_iter().map(|(key, item)| (key, Self::from_json(item))).collect()),
        }
    }

    pub fn numbers(&self) -> Option<&Numbers> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    /// As in "a vector of 3".
    pub fn kind(&self) -> String {
        match self {
            Self::Nothing => "nothing".to_owned(),
            Self::Text(_) => "text".to_owned(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Map(_) => "a map or a table".to_owned(),
            Self::Numbers(numbers) => match numbers.shape[..] {
                [] => if numbers.is_mask { "true or false" } else { "a number" }.to_owned(),
                [length] => format!("a vector of {length}"),
                _ => format!("a matrix of shape {:?}", numbers.shape),
            },
        }
    }

    /// The code that makes it, to so many digits. Lists end in `…` once the text has `room` bytes.
    pub fn code(&self, digits: usize, room: usize) -> String {
        let mut writer = Writer { text: String::new(), digits, room };
        writer.datum(self);
        writer.text
    }
}

pub(super) fn number_code(value: f64, is_mask: bool, digits: usize) -> String {
    match scalar::whole(value) {
        _ if is_mask => (value != 0.0).to_string(),
        Some(whole) if value.abs() < 1e15 => whole.to_string(),
        _ => scalar::float_text(format!("{value:.*e}", digits - 1).parse().unwrap_or(value)),
    }
}

struct Writer {
    text: String,
    digits: usize,
    room: usize,
}

impl Writer {
    fn datum(&mut self, datum: &Datum) {
        match datum {
            Datum::Nothing => self.text += "()",
            Datum::Text(text) => self.quoted(text),
            Datum::List(items) => self.enclose(["[", "]"], items, Self::datum),
            Datum::Map(map) => self.enclose(["#{", "}"], map, |writer, (key, item)| {
                writer.quoted(key);
                writer.text += ": ";
                writer.datum(item);
            }),
            Datum::Numbers(Numbers { integer: Some(integer), .. }) => self.text += &integer.to_string(),
            Datum::Numbers(Numbers { shape, values, is_mask, .. }) => self.numbers(shape, values, *is_mask),
        }
    }

    fn numbers(&mut self, shape: &[usize], values: &[f64], is_mask: bool) {
        match *shape {
            [] => self.text += &number_code(values[0], is_mask, self.digits),
            [0, columns] => self.text += &format!("zeros(0, {columns})"),
            [length, ref inner @ ..] => self.enclose(["[", "]"], 0..length, |writer, at| {
                let size = values.len() / length;
                writer.numbers(inner, &values[at * size..][..size], is_mask);
            }),
        }
    }

    fn quoted(&mut self, text: &str) {
        self.text.push('"');
        for c in text.chars() {
            match c {
                _ if self.text.len() >= self.room => return self.text.push('…'),
                '"' | '\\' | '\n' | '\t' => self.text.extend(c.escape_default()),
                _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => {
                    self.text += &format!("\\u{:04x}", c as u32)
                }
                _ => self.text.push(c),
            }
        }
        self.text.push('"');
    }

    fn enclose<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        self.text += open;
        for (at, item) in items.into_iter().enumerate() {
            self.text += if at == 0 { "" } else { ", " };
            if self.text.len() >= self.room {
                self.text.push('…');
                break;
            }
            write(self, item);
        }
        self.text += close;
    }
}
