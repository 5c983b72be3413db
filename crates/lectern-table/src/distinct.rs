//! A hash table that numbers keys as they come. It takes them in batches, so that its waits for memory overlap, which
//! a general map cannot arrange.

use std::hash::{BuildHasher, Hash};
use std::hint::black_box;

use foldhash::fast::RandomState;
use lectern_host::{Result, memory, monitor};

use crate::codes::{Codes, filled};

const BATCH: usize = 256;
/// A table of fewer slots stays in the processor's cache.
const CACHED: usize = 1 << 15;

#[derive(Clone, Copy)]
struct Slot {
    /// The top of the key's hash, whose own top bits say where it belongs.
    tag: u32,
    code: u32,
}

const FREE: Slot = Slot { tag: 0, code: Codes::MISSING };

pub(crate) struct Distinct<K> {
    /// At most half are taken, and far fewer while they are few.
    slots: Vec<Slot>,
    hasher: RandomState,
    /// By their codes.
    pub keys: Vec<K>,
    pub codes: Codes,
}

impl<K: Hash + Eq + Copy> Distinct<K> {
    pub fn new(rows: usize) -> Result<Self> {
        let codes = Codes { of_row: memory::with_capacity(rows, "the keys of these rows")?, first: Vec::new() };
        Ok(Self { slots: Vec::new(), hasher: RandomState::default(), keys: Vec::new(), codes })
    }

    #[inline]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn tag(&self, key: K) -> u32 {
        // The product spreads keys that count upwards, which a quick hash may leave in runs.
        (self.hasher.hash_one(key).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    }

    /// Numbers the next rows.
    pub fn extend(&mut self, mut keys: impl Iterator<Item = Option<K>>) -> Result<()> {
        let (mut codes, mut waiting, interrupt) = ([0; BATCH], Vec::new(), monitor::interrupt());
        loop {
            interrupt.check()?;
            self.make_room(BATCH)?;
            let (row, mut count) = (self.codes.of_row.len(), 0);
            if self.slots.len() <= CACHED {
                for (code, key) in codes.iter_mut().zip(&mut keys) {
                    *code = key.map_or(Codes::MISSING, |key| self.code(key, self.tag(key), row + count));
                    count += 1;
                }
            } else {
                waiting.clear();
                waiting.extend(keys.by_ref().take(BATCH).map(|key| (key, key.map_or(0, |key| self.tag(key)))));
                codes.iter_mut().zip(&waiting).for_each(|(code, &(_, tag))| *code = self.slots[self.home(tag)].code);
                codes.iter().for_each(|&code| _ = black_box(self.keys[(code as usize).min(self.keys.len() - 1)]));
                for (code, &(key, tag)) in codes.iter_mut().zip(&waiting) {
                    *code = key.map_or(Codes::MISSING, |key| self.code(key, tag, row + count));
                    count += 1;
                }
            }
            self.codes.of_row.extend_from_slice(&codes[..count]);
            if count < BATCH {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn code(&mut self, key: K, tag: u32, row: usize) -> u32 {
        let code = self.slots[self.home(tag)].code;
        if self.keys.get(code as usize) == Some(&key) { code } else { self.search(key, tag, row) }
    }

    fn search(&mut self, key: K, tag: u32, row: usize) -> u32 {
        let mut at = self.home(tag);
        loop {
            let slot = self.slots[at];
            if slot.tag == tag && self.keys.get(slot.code as usize) == Some(&key) {
                return slot.code;
            }
            if slot.code == FREE.code {
                self.slots[at] = Slot { tag, code: self.keys.len() as u32 };
                self.keys.push(key);
                self.codes.first.push(row);
                return self.slots[at].code;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    fn make_room(&mut self, more: usize) -> Result<()> {
        let needed = self.keys.len() + more;
        let slots = (16 * needed).min(CACHED).max(2 * needed).next_power_of_two();
        if slots <= self.slots.len() {
            return Ok(());
        }
        let spare = slots / 2 - self.keys.len();
        memory::reserve(&mut self.keys, spare, "the distinct keys")?;
        memory::reserve(&mut self.codes.first, spare, "the distinct keys")?;
        for slot in std::mem::replace(&mut self.slots, filled(slots, FREE)?) {
            if slot.code != FREE.code {
                let mut at = self.home(slot.tag);
                while self.slots[at].code != FREE.code {
                    at = (at + 1) & (slots - 1);
                }
                self.slots[at] = slot;
            }
        }
        Ok(())
    }
}
