//! The same elements in another shape or order.

use ndarray::{ArcArray2, Array2, ArrayView2, Axis};

use super::broadcast::Sizes;
use super::index::by_rows;
use super::layout::{self, transposed_if};
use super::strided::gather;
use super::{Array, Block, Element, Index, Operand, Slice, concatenate, either, grid_shape};
use crate::{Result, bail, memory};

/// So many neighbours are quicker to copy together than to pick one by one.
const LONG_RUN: usize = 256;

impl Array {
    /// The elements, row by row, in `shape`. One size may be -1, which stands for whatever fits.
    pub fn reshape(&self, shape: &[i64]) -> Result<Self> {
        let unknown = shape.iter().filter(|&&size| size == -1).count();
        if unknown > 1 || shape.iter().any(|&size| size < -1) {
            bail!("{shape:?} is not a shape"; "sizes cannot be negative, except for one -1 that stands for the rest");
        }
        let length = |size: i64| usize::try_from(size.unsigned_abs()).unwrap_or(usize::MAX);
        let known = shape.iter().fold(1usize, |known, &size| known.saturating_mul(length(size)));
        let rest = self.size().checked_div(known).unwrap_or(0);
        let sizes: Sizes = shape.iter().map(|&size| if size < 0 { rest } else { length(size) }).collect();
        let dim = grid_shape(&sizes)?;
        if dim.0.checked_mul(dim.1) != Some(self.size()) || (unknown == 1 && known == 0) {
            bail!("cannot reshape {:?}, which has {} values, to {shape:?}", self.shape(), self.size();
                "the sizes must multiply to {}; write -1 for one of them to have it worked out", self.size());
        }
        if self.is_empty() {
            memory::check(dim.0, dim.1, "an array")?;
        }
        Ok(either!(&self.data, values => Element::array(reshaped(values, dim)?, shape.len() == 1)))
    }

    /// The elements, row by row, as a vector.
    pub fn ravel(&self) -> Result<Self> {
        Ok(either!(&self.data, values => Element::array(reshaped(values, (1, values.len()))?, true)))
    }

    /// The array itself and its stored axis, or with no `axis`, its elements as a vector.
    pub(super) fn along(&self, axis: Option<i64>) -> Result<(Self, Axis)> {
        match axis {
            Some(axis) => Ok((self.clone(), self.stored_axis(axis)?)),
            None => Ok((self.ravel()?, Axis(1))),
        }
    }

    pub(super) fn len_of(&self, axis: Axis) -> usize {
        either!(&self.data, values => values.len_of(axis))
    }

    /// The part from `start` to `stop` along a stored axis.
    pub(super) fn part(&self, axis: Axis, start: Option<i64>, stop: Option<i64>) -> Result<Self> {
        let span = Slice { start, stop, step: None }.resolve(self.len_of(axis))?.to_ndarray();
        Ok(either!(&self.data, values => Element::array(values.clone().slice_axis_move(axis, span), self.is_vector)))
    }

    /// The parts at `positions` along a stored axis.
    pub(super) fn take_along(&self, axis: Axis, positions: Vec<usize>) -> Result<Self> {
        if self.is_vector || axis == Axis(0) {
            return self.take(&positions);
        }
        let columns = Index::Array(Self::from_counts(positions));
        self.get(&[Index::Slice(Slice::default()), columns]).map(Operand::into_array)
    }

    /// Reversed along `axis`, or along both.
    pub fn flip(mut self, axis: Option<i64>) -> Result<Self> {
        let only = axis.map(|axis| self.stored_axis(axis)).transpose()?;
        for axis in [Axis(0), Axis(1)].into_iter().filter(|&axis| only.is_none_or(|only| only == axis)) {
            either!(&mut self.data, values => values.invert_axis(axis));
        }
        Ok(self)
    }

    /// Moved on by `shift` places, with what falls off the end coming back at the start.
    pub fn roll(&self, shift: i64, axis: Option<i64>) -> Result<Self> {
        let (array, along) = self.along(axis)?;
        let cut = Some(-shift.checked_rem_euclid(array.len_of(along) as i64).unwrap_or(0));
        let rolled = concatenate(&[array.part(along, cut, None)?, array.part(along, None, cut)?], axis)?;
        rolled.reshape(&self.shape().iter().map(|&size| size as i64).collect::<Vec<_>>())
    }

    /// Each part along `axis` repeated: all by one count, or each by its own.
    pub fn repeat(&self, counts: &[usize], axis: Option<i64>) -> Result<Self> {
        let (array, axis) = self.along(axis)?;
        let len = array.len_of(axis);
        if let &[count] = counts
            && !array.is_empty()
        {
            // Each row, or each value as a row, is tiled, and the copies are then cut apart.
            let (rows, columns) = array.dim();
            let lines = if axis == Axis(0) { array.clone() } else { array.reshape(&[-1, 1])? };
            let (tiles, longer) = (lines.tile(&[count])?, len.saturating_mul(count));
            let dim = if axis == Axis(0) { (longer, columns) } else { (rows, longer) };
            return Ok(either!(&tiles.data, values => Element::array(reshaped(values, dim)?, array.is_vector)));
        }
        if counts.len() != 1 && counts.len() != len {
            bail!("there are {} counts for {len} things to repeat", counts.len(); "give one count, or one for each");
        }
        let counts = counts.iter().cycle().take(len);
        let total = counts.clone().fold(0usize, |total, &count| total.saturating_add(count));
        let mut positions = memory::with_capacity(total, "an array")?;
        counts.enumerate().for_each(|(position, &count)| positions.extend(std::iter::repeat_n(position, count)));
        array.take_along(axis, positions)
    }

    /// Copies of the whole, side by side: `[across]` or `[down, across]`.
    pub fn tile(&self, copies: &[usize]) -> Result<Self> {
        let (is_vector, copies) = (self.is_vector && copies.len() == 1, grid_shape(copies)?);
        Ok(either!(&self.data, values => Element::array(tiled(values.view(), copies)?.into_shared(), is_vector)))
    }

    /// Without the parts along `axis` that `index` selects.
    pub fn delete(&self, index: &Self, axis: Option<i64>) -> Result<Self> {
        let (array, axis) = self.along(axis)?;
        let mut deleted = index.positions(array.len_of(axis), array.axis_name(axis.index()))?;
        if deleted.len() * LONG_RUN <= array.len_of(axis) {
            deleted.sort_unstable();
            let starts = [None].into_iter().chain(deleted.iter().map(|&at| Some(at as i64 + 1)));
            let stops = deleted.iter().map(|&at| Some(at as i64)).chain([None]);
            let runs = starts.zip(stops).map(|(start, stop)| array.part(axis, start, stop));
            return concatenate(&runs.collect::<Result<Vec<_>>>()?, Some(axis.index() as i64 - 2));
        }
        let mut kept = memory::filled(1, array.len_of(axis), true, "a mask")?;
        for position in deleted {
            kept[[0, position]] = false;
        }
        array.take_along(axis, super::index::true_positions(kept.view())?)
    }
}

fn reshaped<T: Element>(values: &ArcArray2<T>, dim: (usize, usize)) -> Result<ArcArray2<T>> {
    if values.dim() == dim || (values.t().dim() == dim && dim.0.min(dim.1) == 1) {
        return Ok(transposed_if(values.dim() != dim, values.clone()));
    }
    let in_order = if values.is_standard_layout() { values.clone() } else { layout::copy(values.view())?.into() };
    Ok(in_order.into_shape_with_order(dim).expect("the sizes agree and the layout is standard"))
}

fn tiled<T: Element>(values: ArrayView2<T>, (down, across): (usize, usize)) -> Result<Array2<T>> {
    let dim = (values.nrows().saturating_mul(down), values.ncols().saturating_mul(across));
    if down == 1 && values.ncols() > 1 && (1..values.nrows()).contains(&across) {
        return super::join::side_by_side(&vec![values; across], dim);
    }
    memory::build(dim, "an array", 1, &|start, block| match values.broadcast(dim) {
        Some(spread) => gather(&spread, start, block),
        None => by_rows(start, block.values(), dim.1, |row, column, part| {
            let row = values.row(row % values.nrows());
            let copies = row.broadcast((across, row.len())).expect("a row fills any number of rows");
            gather(&copies, column, &mut Block::holding(part));
        }),
    })
}
