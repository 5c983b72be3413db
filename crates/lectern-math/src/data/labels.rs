//! Columns that hold truth values or text, and the classes of a target.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ndarray::{Array1, ArrayView2};

use super::Data;
use crate::{Array, Result, bail, memory};

/// What the numbers in a column stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coding {
    Numbers,
    /// 0 is false and 1 is true.
    Mask,
    /// Each is a position among these texts, which are sorted and distinct. Some may be unused.
    Text(Arc<[String]>),
}

impl Coding {
    /// The coding of some texts, and their codes. An empty text is missing, and has NaN.
    pub fn of_texts<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> Result<(Self, Vec<f64>)> {
        let (mut seen, mut codes) = (HashMap::new(), memory::with_capacity(texts.len(), "the labels' codes")?);
        codes.extend(texts.map(|text| {
            let next = seen.len() as f64;
            if text.is_empty() { f64::NAN } else { *seen.entry(text).or_insert(next) }
        }));
        let mut sorted: Vec<(&str, f64)> = seen.into_iter().collect();
        sorted.sort_unstable_by_key(|&(text, _)| text);
        let mut ranks = vec![0.0; sorted.len()];
        sorted.iter().enumerate().for_each(|(rank, &(_, code))| ranks[code as usize] = rank as f64);
        codes.iter_mut().filter(|code| !code.is_nan()).for_each(|code| *code = ranks[*code as usize]);
        Ok((Self::Text(sorted.into_iter().map(|(text, _)| text.to_owned()).collect()), codes))
    }
}

impl Data {
    /// Like [`Data::new`], but a mask stays one.
    pub fn of_labels(array: Array) -> Result<Self> {
        let (is_mask, data) = (array.is_mask(), Self::new(array, None)?);
        let codings = is_mask.then(|| vec![Coding::Mask; data.columns()].into());
        Ok(Self { codings, ..data })
    }

    /// A vector of text.
    pub fn of_texts<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> Result<Self> {
        let (coding, codes) = Coding::of_texts(texts)?;
        Ok(Self::from(Array1::from(codes)).with_codings(vec![coding]))
    }

    /// Says what each column stands for. Its numbers must be codes of that coding, or NaN.
    #[must_use]
    pub fn with_codings(self, codings: Vec<Coding>) -> Self {
        assert_eq!(codings.len(), self.columns(), "each column has a coding");
        Self { codings: codings.iter().any(|coding| *coding != Coding::Numbers).then(|| codings.into()), ..self }
    }

    pub fn coding(&self, column: usize) -> &Coding {
        self.codings.as_ref().and_then(|codings| codings.get(column)).unwrap_or(&Coding::Numbers)
    }

    /// The texts that a column's numbers stand for, if it holds text.
    pub fn texts(&self, column: usize) -> Option<&[String]> {
        if let Coding::Text(texts) = self.coding(column) { Some(texts) } else { None }
    }

    pub fn has_text(&self) -> bool {
        self.codings.iter().flat_map(|codings| codings.iter()).any(|coding| matches!(coding, Coding::Text(_)))
    }

    /// The text in each row of a column that holds text. A missing one is empty.
    pub fn column_of_text(&self, column: usize) -> Option<impl ExactSizeIterator<Item = &str> + Clone> {
        let (texts, codes) = (self.texts(column)?, self.view());
        let text = move |code: f64| if code.is_nan() { "" } else { texts[code as usize].as_str() };
        Some((0..self.rows()).map(move |row| text(codes[[row, column]])))
    }

    /// The first value of a row, as a chart or a message names it.
    pub fn label(&self, row: usize) -> String {
        let value = self.view()[[row, 0]];
        match self.coding(0) {
            Coding::Mask => (value != 0.0).to_string(),
            Coding::Text(texts) if !value.is_nan() => texts[value as usize].clone(),
            _ => value.to_string(),
        }
    }

    /// For each row of `scores`, the row of these labels whose column has the largest score, or the first such.
    pub fn of_largest(&self, scores: ArrayView2<f64>) -> Result<Self> {
        let winners = scores.rows().into_iter().map(|scores| {
            (1..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
        });
        self.take_rows(&winners.collect::<Vec<_>>())
    }

    pub(crate) fn refuse_text(&self, what: &str, repair: &str) -> Result<()> {
        let columns = self.codings.as_ref().map_or(0, |codings| codings.len());
        let Some(column) = (0..columns).find(|&column| self.texts(column).is_some()) else { return Ok(()) };
        let place = self.names().map_or(String::new(), |names| format!(" in the column {:?}", names[column]));
        bail!("{what} has text{place}, where numbers are needed"; "{repair}")
    }

    /// Vectors of labels in one coding, so that equal labels are equal numbers. Each comes with its name.
    pub(crate) fn in_one_coding<const N: usize>(named: [(&Self, &str); N]) -> Result<[Self; N]> {
        let all = named.map(|(labels, _)| labels);
        if all.iter().all(|labels| labels.coding(0) == all[0].coding(0)) {
            return Ok(all.map(Self::clone));
        }
        let find = |is_text| named.iter().find(|(labels, _)| labels.texts(0).is_some() == is_text);
        match (find(true), find(false)) {
            (Some((_, text)), Some((_, other))) => {
                bail!("{text} is text, and {other} is not"; "give the labels in the same form, as predict does")
            }
            (None, _) => return Ok(all.map(|labels| Self { codings: None, ..labels.clone() })),
            _ => {}
        }
        let union: BTreeSet<&String> = all.iter().filter_map(|labels| labels.texts(0)).flatten().collect();
        let union: Arc<[String]> = union.into_iter().cloned().collect();
        Ok(all.map(|labels| {
            let position = |text: &String| union.partition_point(|other| other < text) as f64;
            let positions: Vec<f64> = labels.texts(0).into_iter().flatten().map(position).collect();
            let codes =
                labels.view().column(0).mapv(|code| if code.is_nan() { code } else { positions[code as usize] });
            Self::from(codes).with_codings(vec![Coding::Text(union.clone())])
        }))
    }

    /// Fails unless this is one column of labels, with none missing.
    pub(crate) fn check_labels(&self, what: &str) -> Result<()> {
        if self.columns() != 1 {
            bail!("{what} has {} columns, but each row has one class", self.columns();
                "give a vector of labels; argmax({what}, axis = 1) makes one from a column for each class");
        }
        self.check_finite(what)?;
        if let Some(value) = self.view().column(0).iter().find(|&&value| value != value as i64 as f64) {
            bail!("{what} is continuous, not a set of classes: it has the value {value:?}";
                "classes are whole numbers, true and false, or text; compare with a threshold, as in `{what} > 0.5`, \
                 or treat it as regression");
        }
        Ok(())
    }
}

/// Rows sorted into classes.
#[derive(Clone, Debug)]
pub struct Classes {
    /// A vector of the distinct labels, ascending.
    pub labels: Data,
    /// Each row's position among the labels.
    pub of_rows: Vec<usize>,
}

impl Classes {
    /// `what` names `y` in errors.
    pub fn of(y: &Data, what: &str) -> Result<Self> {
        y.check_labels(what)?;
        let (view, mut of_rows) = (y.view(), memory::with_capacity(y.rows(), "the rows' classes")?);
        let distinct = distinct(view.column(0).iter().copied());
        of_rows.extend(view.column(0).iter().map(|value| distinct.partition_point(|label| label < value)));
        Ok(Self { labels: Data::from(Array1::from(distinct)).with_codings(vec![y.coding(0).clone()]), of_rows })
    }

    pub fn count(&self) -> usize {
        self.labels.rows()
    }

    /// The rows of each class, ascending.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.count()];
        self.of_rows.iter().enumerate().for_each(|(row, &class)| members[class].push(row));
        members
    }
}

/// The distinct values among whole numbers, ascending.
pub(crate) fn distinct(labels: impl Iterator<Item = f64>) -> Vec<f64> {
    // Labels are mostly small, and a bit for each of those is far quicker than a set.
    let (mut small, mut all) = (0_u64, BTreeSet::new());
    for label in labels.map(|label| label as i64) {
        if (0..64).contains(&label) {
            small |= 1 << label;
        } else {
            all.insert(label);
        }
    }
    all.extend((0..64).filter(|label| small >> label & 1 == 1));
    all.into_iter().map(|label| label as f64).collect()
}
