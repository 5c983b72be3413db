use lectern_math::{Result, memory};

/// Many strings in one buffer. An empty one is a missing value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    text: String,
    ends: Vec<usize>,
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
        Self { text: String::with_capacity(bytes), ends: Vec::with_capacity(count) }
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

    /// The texts, if they fit in memory.
    pub fn collect<T: AsRef<str>>(texts: impl Iterator<Item = T> + Clone) -> Result<Self> {
        let (count, bytes) =
            texts.clone().fold((0, 0), |(count, bytes), text| (count + 1, bytes + text.as_ref().len()));
        memory::check_bytes(bytes, "a text column")?;
        let mut all = Self { text: String::with_capacity(bytes), ends: memory::with_capacity(count, "a text column")? };
        texts.for_each(|text| all.push(text.as_ref()));
        Ok(all)
    }
}
