use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use lectern_host::{Result, memory, monitor};

use crate::column::Row;

/// Many strings in one buffer. An empty one is a missing value.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    text: String,
    ends: Vec<usize>,
    /// Texts that have replaced those in the buffer, until there are enough to be worth a new one.
    changed: BTreeMap<usize, Box<str>>,
    /// The place of each text, where they do not sort as the alphabet does: the names of bins.
    levels: Option<Arc<HashMap<String, usize>>>,
}

impl PartialEq for Texts {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Texts {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    #[inline]
    pub fn get(&self, row: usize) -> &str {
        if !self.changed.is_empty()
            && let Some(text) = self.changed.get(&row)
        {
            return text;
        }
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|row| self.get(row))
    }

    /// These texts sort in the order in which they now stand, and so does whatever is taken from them.
    pub fn in_own_order(self) -> Self {
        let levels = (0..self.len()).rev().map(|row| (self.get(row).to_owned(), row)).collect();
        Self { levels: Some(Arc::new(levels)), ..self }
    }

    pub(crate) fn ordered_like(self, model: &Self) -> Self {
        Self { levels: model.levels.clone(), ..self }
    }

    /// Whether they sort in an order of their own.
    pub fn has_levels(&self) -> bool {
        self.levels.is_some()
    }

    /// The place of a text in an order of this column's own.
    #[inline]
    pub(crate) fn level(&self, text: &str) -> Option<usize> {
        self.levels.as_ref()?.get(text).copied()
    }

    pub(crate) fn mean_length(&self) -> usize {
        self.text.len().div_ceil(self.len().max(1))
    }

    /// No text has more bytes than this.
    pub(crate) fn longest(&self) -> usize {
        let later = self.ends.iter().zip(self.ends.iter().skip(1)).map(|(start, end)| end - start);
        let changed = self.changed.values().map(|text| text.len());
        later.chain(self.ends.first().copied()).chain(changed).max().unwrap_or(0)
    }

    /// A text's length, and the bytes from its start on. To copy a fixed number of them is quicker than to copy it alone.
    #[inline]
    fn onwards(&self, row: usize) -> (usize, &[u8]) {
        if !self.changed.is_empty()
            && let Some(text) = self.changed.get(&row)
        {
            return (text.len(), text.as_bytes());
        }
        let Some(end) = self.ends.get(row) else { return (0, &[]) };
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before]);
        (end - start, &self.text.as_bytes()[start..])
    }

    /// A text of under 16 bytes as an integer in the same order: the bytes from the top, and the length at the bottom.
    #[inline]
    pub(crate) fn packed(&self, row: usize) -> u128 {
        const KEPT: [u128; 16] = {
            let (mut masks, mut length) = ([0; 16], 0);
            while length < 16 {
                masks[length] = !(u128::MAX >> (8 * length));
                length += 1;
            }
            masks
        };
        let (length, bytes) = self.onwards(row);
        let padded = || std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0));
        u128::from_be_bytes(bytes.first_chunk().copied().unwrap_or_else(padded)) & KEPT[length % 16] | length as u128
    }

    /// The texts at `rows`. A row that does not exist is missing.
    pub(crate) fn take(&self, rows: &[impl Row]) -> Result<Self> {
        const STRIDE: usize = 16;
        let (mut ends, mut total) = (memory::with_capacity(rows.len(), "a text column")?, 0usize);
        ends.extend(rows.iter().map(|&row| {
            total = total.saturating_add(self.onwards(row.at()).0);
            total
        }));
        let mut bytes = memory::with_capacity(total.saturating_add(STRIDE), "a text column")?;
        for block in rows.chunks(1 << 16) {
            monitor::interrupt().check()?;
            for &row in block {
                let ((length, source), start) = (self.onwards(row.at()), bytes.len());
                match source.first_chunk::<STRIDE>() {
                    Some(stride) if length <= STRIDE => bytes.extend_from_slice(stride),
                    _ => bytes.extend_from_slice(&source[..length]),
                }
                bytes.truncate(start + length);
            }
        }
        let text = String::from_utf8(bytes).expect("whole texts were copied");
        Ok(Self { text, ends, ..Self::default() }.ordered_like(self))
    }

    /// The rows that are not missing, with their text.
    pub(crate) fn present(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.iter().enumerate().filter(|(_, text)| !text.is_empty())
    }

    #[inline]
    pub(crate) fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    pub(crate) fn with_capacity(count: usize, bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ends: Vec::with_capacity(count), ..Self::default() }
    }

    /// `expected` is about how many texts there will be in the end.
    pub(crate) fn append(&mut self, more: &Self, expected: usize) -> Result<()> {
        if self.is_empty() {
            let bytes = memory::with_capacity(expected * more.text.len().div_ceil(more.len().max(1)), "a text column")?;
            self.text = String::from_utf8(bytes).expect("it is empty");
            self.ends = memory::with_capacity(expected, "a text column")?;
        }
        let before = self.text.len();
        memory::reserve(&mut self.ends, more.len(), "a text column")?;
        if self.text.capacity() - before < more.text.len() {
            let extra = more.text.len().max(before / 4);
            memory::check_bytes(extra, "a text column")?;
            self.text.reserve_exact(extra);
        }
        self.text.push_str(&more.text);
        self.ends.extend(more.ends.iter().map(|end| before + end));
        Ok(())
    }

    /// Replaces the texts in some rows, which must exist.
    pub(crate) fn set<'a>(&mut self, cells: impl Iterator<Item = (usize, &'a str)> + Clone) -> Result<()> {
        let (count, bytes) = cells.clone().fold((0, 0), |(count, bytes), (_, text)| (count + 1, bytes + text.len()));
        if self.changed.len() + count <= self.len() / 8 {
            memory::check_bytes(bytes + 64 * count, "a text column")?;
            self.changed.extend(cells.map(|(row, text)| (row, text.into())));
            return Ok(());
        }
        memory::check(self.len(), 2, "a text column")?;
        let mut all: Vec<_> = self.iter().collect();
        cells.for_each(|(row, text)| all[row] = text);
        *self = Self::collect(all.into_iter())?.ordered_like(self);
        Ok(())
    }

    /// The texts, if they fit in memory.
    pub fn collect<T: AsRef<str>>(texts: impl Iterator<Item = T> + Clone) -> Result<Self> {
        Self::from_pieces(texts.map(|text| [text]))
    }

    /// Like [`Self::collect`], with each text in pieces.
    pub(crate) fn from_pieces<T: AsRef<str>, const N: usize>(
        texts: impl Iterator<Item = [T; N]> + Clone,
    ) -> Result<Self> {
        let (mut count, mut bytes, interrupt) = (0, 0, monitor::interrupt());
        for pieces in texts.clone() {
            interrupt.check()?;
            count += 1;
            bytes += pieces.iter().map(|piece| piece.as_ref().len()).sum::<usize>();
        }
        memory::check_bytes(bytes, "a text column")?;
        let (mut text, mut ends) = (String::with_capacity(bytes), memory::with_capacity(count, "a text column")?);
        for pieces in texts {
            interrupt.check()?;
            pieces.iter().for_each(|piece| text.push_str(piece.as_ref()));
            ends.push(text.len());
        }
        Ok(Self { text, ends, ..Self::default() })
    }
}
