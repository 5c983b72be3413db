//! What a `for` loop, `zip` and destructuring walk through.

use lectern_host::{memory, monitor};
use lectern_math::Array;
use lectern_math::array::{Index, position};

use super::{
    IntoValue, Key, Number, Object, Shared, Value, as_object, downcast, expected, range_of, share, text, view,
};
use crate::{Result, bail};

type Items = Box<dyn Iterator<Item = Result<Value>>>;

pub(crate) fn length(value: &Value) -> Option<usize> {
    let value = &*view(value);
    (value.as_array_ref().ok().map(|list| list.len()))
        .or_else(|| value.read_lock::<Array>().map(|array| array.len()))
        .or_else(|| value.as_immutable_string_ref().ok().map(|text| text.chars().count()))
        .or_else(|| value.as_map_ref().ok().map(|map| map.len()))
        .or_else(|| value.as_blob_ref().ok().map(|blob| blob.len()))
        .or_else(|| range_of(value).map(|(start, stop)| capped(stop.max(start).abs_diff(start))))
        .or_else(|| as_object(value)?.length())
}

/// A count as a length. A browser's lengths have 32 bits, and no list that long can be made.
fn capped(count: u64) -> usize {
    usize::try_from(count.min(i64::MAX as u64)).unwrap_or(usize::MAX)
}

/// The length for a script, which is right for a range of any size.
pub(crate) fn exact_length(value: &Value) -> Option<i64> {
    let length = length(value)?;
    match (length == usize::MAX).then(|| Walk::of(value)).flatten() {
        Some(Ok(Walk::Count { left, .. })) => Some(i64::try_from(left).unwrap_or(i64::MAX)),
        _ => Some(length as i64),
    }
}

/// The items in turn, until Ctrl-C.
pub(crate) fn items(value: Value) -> Result<Items> {
    let interrupt = monitor::interrupt();
    Ok(Box::new(every_item(value)?.map(move |item| interrupt.check().map_err(Into::into).and(item))))
}

fn every_item(value: Value) -> Result<Items> {
    let positions = |count: usize| (0..count).map(|position| position as i64);
    Ok(if value.is_array() {
        Box::new(value.cast::<super::List>().into_iter().map(Ok))
    } else if value.is::<Shared>() && view(&value).is_array() {
        let (count, list) = (length(&value).unwrap_or_default(), value.cast::<Shared>());
        Box::new((0..count).map(move |at| match list.0.try_borrow_mut() {
            Ok(mut list) => share(&mut list.as_array_mut().expect("it is a list")[at]),
            Err(_) => super::copy(&list.0.borrow().as_array_ref().expect("it is a list")[at]),
        }))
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
            None => view(&value).is_map().then(|| "walk through its `.keys()` or `.values()`".to_owned()),
        };
        return Err(expected("a list, a range or an array", &value).maybe_hint(hint));
    })
}

/// What is left of the items of a `for`.
pub(crate) enum Walk {
    Count { next: i64, left: u64, step: i64 },
    Items(Items),
}

impl Walk {
    /// `None` for a value that only Rhai knows how to walk.
    pub fn of(value: &Value) -> Option<Result<Self>> {
        let count = |next, left, step| Some(Ok(Self::Count { next, left, step }));
        if let Some(range) = value.read_lock::<std::ops::RangeInclusive<i64>>().filter(|range| !range.is_empty()) {
            count(*range.start(), range.end().abs_diff(*range.start()).saturating_add(1), 1)
        } else if let Some((start, stop)) = range_of(value) {
            count(start, stop.max(start).abs_diff(start), 1)
        } else if let Some(Steps { start: Number::Int(start), step: Number::Int(step), count: left, .. }) =
            downcast(value).as_deref()
        {
            count(*start, *left, *step)
        } else {
            let is_foreign =
                value.is_blob() || value.is_variant() && length(value).is_none() && as_object(value).is_none();
            (!is_foreign).then(|| every_item(value.clone()).map(Self::Items))
        }
    }
}

impl Iterator for Walk {
    type Item = Result<Value>;

    #[inline]
    fn next(&mut self) -> Option<Result<Value>> {
        match self {
            Self::Count { next, left, step } => {
                *left = left.checked_sub(1)?;
                Some(Ok(std::mem::replace(next, next.wrapping_add(*step)).into()))
            }
            Self::Items(items) => items.next(),
        }
    }
}

/// How many integers a range has. `None` for a step of 0.
#[inline]
pub(crate) fn count(start: i64, stop: i64, step: i64) -> Option<u64> {
    let distance = if (stop > start) == (step > 0) { stop.abs_diff(start) } else { 0 };
    (step != 0).then(|| if step == 1 { distance } else { distance.div_ceil(step.unsigned_abs()) })
}

/// A `range` with a step.
pub(crate) struct Steps {
    start: Number,
    stop: Number,
    step: Number,
    count: u64,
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
                let count = count(start, stop, step).unwrap_or_default().min(i64::MAX as u64);
                Self { start: Number::Int(start), stop: Number::Int(stop), step: Number::Int(step), count }
            }
            _ => {
                let count = (((stop - start) / step).ceil() as i64).max(0) as u64;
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
            [Index::At(index)] => Ok(self.at(position(index, capped(self.count), "steps")?).into_value()),
            ref indices => Ok(self.to_array()?.get(indices)?.into_value()),
        }
    }

    fn length(&self) -> Option<usize> {
        Some(capped(self.count))
    }

    fn to_array(&self) -> Result<Array> {
        memory::check(capped(self.count), 1, "this range as a vector")?;
        Ok((0..capped(self.count)).map(|position| self.at(position).float()).collect::<Vec<_>>().into())
    }

    fn json(&self) -> Result<serde_json::Value> {
        super::to_json(&self.to_array()?.into_value())
    }
}
