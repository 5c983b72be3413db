use ndarray::{ArcArray2, ArrayView2};

use super::{Array, Data, Element, layout};
use crate::Result;

/// What array operations take and give.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Number(f64),
    Bool(bool),
    Array(Array),
}

impl<T: Element> From<T> for Operand {
    #[inline]
    fn from(value: T) -> Self {
        value.operand()
    }
}

impl From<Array> for Operand {
    #[inline]
    fn from(array: Array) -> Self {
        Self::Array(array)
    }
}

impl Operand {
    /// Empty for a single value.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        if let Self::Array(array) = self { array.shape() } else { &[] }
    }

    /// Whether this is a boolean or a mask.
    #[inline]
    pub fn is_boolean(&self) -> bool {
        match self {
            Self::Array(array) => array.is_mask(),
            single => matches!(single, Self::Bool(_)),
        }
    }

    /// A single value becomes a vector of one.
    pub fn into_array(self) -> Array {
        match self {
            Self::Number(number) => vec![number].into(),
            Self::Bool(truth) => vec![truth].into(),
            Self::Array(array) => array,
        }
    }

    /// Booleans count as 0 and 1.
    #[inline]
    pub(super) fn into_numbers(self) -> Result<Values<f64>> {
        Ok(match self {
            Self::Number(number) => Values::One(number),
            Self::Bool(truth) => Values::One(truth.number()),
            Self::Array(array) => Values::Many(array.into_grid()?),
        })
    }

    /// Every number but 0 counts as true.
    #[inline]
    pub(super) fn into_truths(self) -> Result<Values<bool>> {
        Ok(match self {
            Self::Number(number) => Values::One(number != 0.0),
            Self::Bool(truth) => Values::One(truth),
            Self::Array(Array { data: Data::Mask(mask), .. }) => Values::Many(mask),
            Self::Array(Array { data: Data::Numbers(numbers), .. }) => {
                Values::Many(layout::map(numbers.view(), 1, &|numbers, truths| {
                    truths.write_each(numbers, |&number| number != 0.0);
                })?)
            }
        })
    }
}

/// An operand whose element type is known.
pub(super) enum Values<T> {
    One(T),
    Many(ArcArray2<T>),
}

impl<T: Element> Values<T> {
    #[inline]
    pub fn view(&self) -> ArrayView2<'_, T> {
        match self {
            Self::One(value) => ndarray::aview2(std::slice::from_ref(std::array::from_ref(value))),
            Self::Many(values) => values.view(),
        }
    }

    /// See [`layout::writable`].
    pub fn writable(&mut self) -> Option<(&mut [T], bool)> {
        if let Self::Many(values) = self { layout::writable(values) } else { None }
    }

    #[inline]
    pub fn into_operand(self, is_vector: bool) -> Operand {
        match self {
            Self::One(value) => value.operand(),
            Self::Many(values) => T::array(values, is_vector).into(),
        }
    }
}
