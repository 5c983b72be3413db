//! What a `for` loop, `zip` and destructuring walk through.

use std::cell::Cell;
use std::rc::Rc;

use lectern_math::array::{Index, position};
use lectern_math::{Array, memory, monitor};

use super::{IntoValue, Key, Number, Object, Value, as_object, expected, range_of, text};
use crate::{Result, bail};

type Walk = Box<dyn Iterator<Item = Result<Value>>>;

pub(crate) fn length(value: &Value) -> Option<usize> {
    (value.as_array_ref().ok().map(|list| list.len()))
        .or_else(|| value.read_lock::<Array>().map(|array| array.len()))
        .or_else(|| value.as_immutable_string_ref().ok().map(|text| text.chars().count()))
        .or_else(|| value.as_map_ref().ok().map(|map| map.len()))
        .or_else(|| value.as_blob_ref().ok().map(|blob| blob.len()))
        .or_else(|| range_of(value).map(|(start, stop)| stop.max(start).abs_diff(start).min(i64::MAX as u64) as usize))
        .or_else(|| as_object(value)?.length())
}

/// The items in turn, until Ctrl-C.
pub(crate) fn items(value: Value) -> Result<Walk> {
    let interrupt = monitor::interrupt();
    Ok(Box::new(every_item(value)?.map(move |item| interrupt.check().map_err(Into::into).and(item))))
}

fn every_item(value: Value) -> Result<Walk> {
    let positions = |count: usize| (0..count).map(|position| position as i64);
    Ok(if value.is_array() {
        Box::new(value.cast::<super::List>().into_iter().map(Ok))
    } else if let Some((start, stop)) = range_of(&value) {
        Box::new((start..stop).map(|whole| Ok(whole.into())))
    } else if value.is::<Array>() {
        let array = value.cast::<Array>();
        Box::new(positions(array.len()).map(move |at| Ok(array.item(at)?.into_value())))
    } else if let Ok(text) = value.as_immutable_string_ref() {
        memory::check_bytes(text.len() * size_of::<char>(), "the characters of a string")?;
        Box::new(text.chars().collect::<Vec<_>>().into_iter().map(|c| Ok(c.into())))
    } else if let Some((object, count)) = as_object(&value).zip(length(&value)) {
        Box::new(positions(count).map(move |at| object.index(&[Key::Value(at.into())])))
    } else {
        let hint = match Number::of(&value) {
            Some(_) => Some(format!("write `0..{}` to count", text(&value))),
            None => value.is_map().then(|| "walk through its `.keys()` or `.values()`".to_owned()),
        };
        return Err(expected("a list, a range or an array", &value).maybe_hint(hint));
    })
}

/// A walk in a form that Rhai's `for` can take.
#[derive(Clone)]
pub(crate) struct Items(Rc<Cell<Option<Walk>>>);

impl Items {
    pub fn of(value: Value) -> Result<Value> {
        let is_rhais_own = value.is_array() || value.is_blob() || value.is_variant();
        if is_rhais_own && !value.is::<Array>() && as_object(&value).is_none() {
            return Ok(value);
        }
        Ok(Value::from(Self(Rc::new(Cell::new(Some(every_item(value)?))))))
    }

    pub fn walk(self) -> impl Iterator<Item = Result<Value>> {
        self.0.take().into_iter().flatten()
    }
}

/// A `range` with a step.
pub(crate) struct Steps {
    start: Number,
    stop: Number,
    step: Number,
    count: usize,
}

impl Steps {
    /// Counts in integers, unless a bound has a fraction or all three are floats.
    pub fn new(bounds: [Number; 3]) -> Result<Self> {
        let [start, stop, step] = bounds.map(Number::float);
        if step == 0.0 || ![start, stop, step].iter().all(|bound| bound.is_finite()) {
            bail!("a range needs finite bounds, and a step that is not 0");
        }
        Ok(match bounds.map(Number::whole) {
            [Some(start), Some(stop), Some(step)] if bounds.iter().any(|bound| matches!(bound, Number::Int(_))) => {
                let distance = if (stop > start) == (step > 0) { stop.abs_diff(start) } else { 0 };
                let count = distance.div_ceil(step.unsigned_abs()).min(i64::MAX as u64) as usize;
                Self { start: Number::Int(start), stop: Number::Int(stop), step: Number::Int(step), count }
            }
            _ => {
                let count = (((stop - start) / step).ceil() as i64).max(0) as usize;
                Self { start: Number::Float(start), stop: Number::Float(stop), step: Number::Float(step), count }
            }
        })
    }

    fn at(&self, position: usize) -> Number {
        match (self.start, self.step) {
            (Number::Int(start), Number::Int(step)) => {
                Number::Int(start.wrapping_add(step.wrapping_mul(position as i64)))
            }
            (start, step) => Number::Float(start.float() + position as f64 * step.float()),
        }
    }
}

impl Object for Steps {
    fn kind(&self) -> &'static str {
        "range"
    }

    fn text(&self) -> String {
        format!("range({})", [self.start, self.stop, self.step].map(|bound| text(&bound.into_value())).join(", "))
    }

    fn index(&self, keys: &[Key]) -> Result<Value> {
        match keys.iter().map(Key::to_index).collect::<Result<Vec<_>>>()?[..] {
            [Index::At(index)] => Ok(self.at(position(index, self.count, "steps")?).into_value()),
            ref indices => Ok(self.to_array()?.get(indices)?.into_value()),
        }
    }

    fn length(&self) -> Option<usize> {
        Some(self.count)
    }

    fn to_array(&self) -> Result<Array> {
        memory::check(self.count, 1, "this range as a vector")?;
        Ok((0..self.count).map(|position| self.at(position).float()).collect::<Vec<_>>().into())
    }

    fn json(&self) -> Result<serde_json::Value> {
        super::to_json(&self.to_array()?.into_value())
    }
}
