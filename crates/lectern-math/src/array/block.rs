//! Room for part of a result, which is written without being cleared first.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::Element;

/// Places for values that may hold nothing yet. They are written all at once, or else zeroed before anything sees them.
pub(crate) struct Block<'a, T> {
    /// All are initialised if `is_written`, and nothing uninitialised is ever put in them.
    places: &'a mut [MaybeUninit<T>],
    is_written: bool,
}

impl<'a, T: Element> Block<'a, T> {
    /// A block over values that a loop may read and replace.
    #[inline]
    pub fn holding(values: &'a mut [T]) -> Self {
        // SAFETY: the two types have one layout, and a block never makes a place uninitialised.
        Self { places: unsafe { &mut *(std::ptr::from_mut(values) as *mut [MaybeUninit<T>]) }, is_written: true }
    }

    /// Leaves every one of `places` initialised: by `write`, or else with zeros.
    #[inline]
    pub fn initialise(places: &mut [MaybeUninit<T>], write: impl FnOnce(&mut Block<T>)) -> &mut [T] {
        let given = std::ptr::from_ref(places);
        let mut block = Block { places, is_written: false };
        write(&mut block);
        assert!(std::ptr::eq(block.places, given), "the block was replaced by another");
        block.values();
        // SAFETY: `values` has written any that were not.
        unsafe { block.places.assume_init_mut() }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// The values that it holds, which are zeros if none were written.
    #[inline(always)]
    pub fn values(&mut self) -> &mut [T] {
        if !self.is_written {
            self.fill(T::default());
        }
        // SAFETY: it is written.
        unsafe { self.places.assume_init_mut() }
    }

    #[inline(always)]
    pub fn fill(&mut self, value: T) {
        self.places.fill(MaybeUninit::new(value));
        self.is_written = true;
    }

    #[inline(always)]
    pub fn copy_from(&mut self, values: &[T]) {
        self.places.write_copy_of_slice(values);
        self.is_written = true;
    }

    /// Writes `value` of each input in turn. There must be an input for every place.
    #[inline(always)]
    pub fn write_each<I>(&mut self, inputs: impl IntoIterator<Item = I>, mut value: impl FnMut(I) -> T) {
        let mut written = 0;
        for (place, input) in self.places.iter_mut().zip(inputs) {
            place.write(value(input));
            written += 1;
        }
        assert!(written == self.len(), "there are too few inputs for a block");
        self.is_written = true;
    }

    /// # Safety
    /// `write` must put a value in every place, given a pointer to the first.
    #[inline]
    pub unsafe fn write_through(&mut self, write: impl FnOnce(*mut T)) {
        write(self.places.as_mut_ptr().cast());
        self.is_written = true;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_written_is_zero() {
        let mut places = [MaybeUninit::new(7.0); 3];
        assert_eq!(Block::initialise(&mut places, |block| block.values()[1] = 2.0), [0.0, 2.0, 0.0]);
        assert_eq!(Block::initialise(&mut places, |_| {}), [0.0; 3]);
        assert_eq!(Block::initialise(&mut places, |block| block.write_each(1..9, f64::from)), [1.0, 2.0, 3.0]);
    }

    #[test]
    #[should_panic = "too few inputs"]
    fn a_block_cannot_be_written_in_part() {
        Block::initialise(&mut [MaybeUninit::uninit(); 3], |block| block.write_each(0..2, f64::from));
    }
}
