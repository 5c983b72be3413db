//! A hash table that numbers keys. It looks for a batch of them at once and without branches, so that its waits for
//! memory overlap and no guess goes wrong, which a general map cannot arrange.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use lectern_host::{Result, memory};

use crate::codes::{Codes, filled};

pub(crate) const BATCH: usize = 256;
/// A table of fewer slots stays in the processor's cache.
const CACHED: usize = 1 << 16;

/// The default stands for a missing key.
pub(crate) trait Key: Hash + Ord + Copy + Default + Sync {}
impl<K: Hash + Ord + Copy + Default + Sync> Key for K {}

pub(crate) struct Distinct<K> {
    /// Places in `keys`, and 0 where free. At most a third are taken, and far fewer while they are few.
    slots: Vec<u32>,
    hasher: RandomState,
    /// The missing key, and then the others by their codes.
    pub keys: Vec<K>,
    /// The row where each code first occurs.
    pub first: Vec<usize>,
}

impl<K: Key> Distinct<K> {
    pub fn new() -> Self {
        Self { slots: vec![0], hasher: RandomState::default(), keys: vec![K::default()], first: Vec::new() }
    }

    #[inline]
    fn home(&self, key: K) -> usize {
        // The product spreads keys that count upwards, which a quick hash may leave in runs.
        (self.hasher.hash_one(key).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & (self.slots.len() - 1)
    }

    /// Gives each of a batch of keys its code, or [`Codes::MISSING`]. Also gives the slot where each search ended.
    pub fn find(&self, keys: &[K], codes: &mut [u32]) -> [usize; BATCH] {
        let (mut places, mut pending, mut count) = ([0; BATCH], [0; BATCH], 0);
        places.iter_mut().zip(keys).for_each(|(place, &key)| *place = self.home(key));
        let is_other = |slot: u32, key: K| usize::from((slot != 0) & (self.keys[slot as usize] != key));
        codes.iter_mut().zip(&places).for_each(|(code, &place)| *code = self.slots[place]);
        for (at, (code, &key)) in codes.iter_mut().zip(keys).enumerate() {
            pending[count % BATCH] = at;
            count += is_other(*code, key);
            *code = code.wrapping_sub(1);
        }
        while count > 0 {
            for turn in 0..std::mem::take(&mut count) {
                let at = pending[turn];
                places[at] = (places[at] + 1) & (self.slots.len() - 1);
                let slot = self.slots[places[at]];
                (pending[count], codes[at]) = (at, slot.wrapping_sub(1));
                count += is_other(slot, keys[at]);
            }
        }
        places
    }

    /// Like [`Self::find`], but numbers the keys that are new. The batch starts at `row`.
    pub fn add(&mut self, keys: &[K], codes: &mut [u32], row: usize) -> Result<()> {
        self.make_room(keys.len())?;
        let (places, mut new, mut count) = (self.find(keys, codes), [0; BATCH], 0);
        for (at, &code) in codes.iter().enumerate() {
            new[count % BATCH] = at;
            count += usize::from(code == Codes::MISSING);
        }
        for &at in new[..count].iter().filter(|&&at| keys[at] != K::default()) {
            // An earlier key of the batch may have taken the slot.
            let mut place = places[at];
            while self.slots[place] != 0 && self.keys[self.slots[place] as usize] != keys[at] {
                place = (place + 1) & (self.slots.len() - 1);
            }
            if self.slots[place] == 0 {
                self.slots[place] = self.keys.len() as u32;
                self.keys.push(keys[at]);
                self.first.push(row + at);
            }
            codes[at] = self.slots[place] - 1;
        }
        Ok(())
    }

    /// Makes room at once for the keys that `more` rows will bring, going by how seldom the `seen` ones repeated.
    pub fn expect(&mut self, seen: usize, more: usize) -> Result<()> {
        let (found, rows) = (self.first.len() as f64, (seen + more) as f64);
        // Among n draws from a large pool, about n² / (2 pool) repeat.
        let pool = found * found / (2.0 * (seen as f64 - found) + 1.0);
        self.make_room(((-pool * (-rows / pool).exp_m1() - found) as usize).min(more))
    }

    /// For so many more keys.
    fn make_room(&mut self, more: usize) -> Result<()> {
        let needed = self.keys.len() + more;
        let slots = needed.saturating_mul(16).min(CACHED).max(3 * needed).next_power_of_two();
        if slots <= self.slots.len() {
            return Ok(());
        }
        let spare = slots / 3 - self.first.len();
        memory::reserve(&mut self.keys, spare, "the distinct keys")?;
        memory::reserve(&mut self.first, spare, "the distinct keys")?;
        self.slots = filled(slots, 0)?;
        for (at, &key) in self.keys.iter().enumerate().skip(1) {
            let mut place = self.home(key);
            while self.slots[place] != 0 {
                place = (place + 1) & (slots - 1);
            }
            self.slots[place] = at as u32;
        }
        Ok(())
    }
}
