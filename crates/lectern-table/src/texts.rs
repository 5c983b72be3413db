use std::collections::BTreeMap;

use lectern_host::{Result, memory, monitor};

/// Many strings in one buffer. An empty one is a missing value.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    text: String,
    ends: Vec<usize>,
    /// Texts that have replaced those in the buffer, until there are enough to be worth a new one.
    changed: BTreeMap<usize, Box<str>>,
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
        *self = Self::collect(all.into_iter())?;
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
        Ok(Self { text, ends, changed: BTreeMap::new() })
    }
}
