//! Arrays put side by side.

use ndarray::{Array2, ArrayView2, Axis};

use super::strided::{self, gather};
use super::{Array, Block, Element};
use crate::memory::{self, BLOCK};
use crate::{Result, bail};

/// Joins vectors end to end, or matrices along `axis`. With no axis, each part is flattened first.
pub fn concatenate(parts: &[Array], axis: Option<i64>) -> Result<Array> {
    let Some(axis) = axis else { return join(&each(parts, Array::ravel)?, Axis(1), true) };
    let Some(first) = parts.first() else { return join(parts, Axis(0), false) };
    if let Some(other) = parts.iter().find(|part| part.is_vector != first.is_vector) {
        bail!("cannot join shapes {:?} and {:?}: one is a vector and one a matrix", first.shape(), other.shape();
            "column_stack takes a vector as a column, and vstack takes it as a row");
    }
    join(parts, first.stored_axis(axis)?, first.is_vector)
}

/// One below another, with a vector as a row.
pub fn vstack(parts: &[Array]) -> Result<Array> {
    join(parts, Axis(0), false)
}

/// Matrices side by side, or vectors end to end.
pub fn hstack(parts: &[Array]) -> Result<Array> {
    concatenate(parts, Some(-1))
}

/// Side by side, with a vector as a column.
pub fn column_stack(parts: &[Array]) -> Result<Array> {
    let upright = |part: &Array| if part.is_vector { part.reshape(&[part.len() as i64, 1]) } else { Ok(part.clone()) };
    join(&each(parts, upright)?, Axis(1), false)
}

fn each(parts: &[Array], change: impl Fn(&Array) -> Result<Array>) -> Result<Vec<Array>> {
    parts.iter().map(change).collect()
}

fn join(parts: &[Array], axis: Axis, is_vector: bool) -> Result<Array> {
    let Some(first) = parts.first() else { bail!("there are no arrays to join") };
    let (across, lines) = if axis == Axis(0) { (Axis(1), "columns") } else { (Axis(0), "rows") };
    if let Some(other) = parts.iter().find(|part| part.len_of(across) != first.len_of(across)) {
        let repair = if other.len_of(axis) == first.len_of(axis) && !other.is_vector && !first.is_vector {
            "they fit along the other axis: vstack joins downwards, hstack sideways"
        } else {
            "make the sizes equal, or transpose one with .T"
        };
        bail!("cannot join shapes {:?} and {:?}: one has {} {lines} and the other has {}",
            first.shape(), other.shape(), first.len_of(across), other.len_of(across); "{repair}");
    }
    if let Some(masks) = parts.iter().map(Array::mask).collect::<Option<Vec<_>>>() {
        return Ok(bool::array(joined(&masks, axis)?.into(), is_vector));
    }
    let parts = each(parts, |part| part.clone().into_numbers())?;
    Ok(f64::array(joined(&parts.iter().filter_map(Array::numbers).collect::<Vec<_>>(), axis)?.into(), is_vector))
}

fn joined<T: Element>(parts: &[ArrayView2<T>], axis: Axis) -> Result<Array2<T>> {
    let total = parts.iter().map(|part| part.len_of(axis)).sum();
    let dim = if axis == Axis(0) { (total, parts[0].ncols()) } else { (parts[0].nrows(), total) };
    if axis == Axis(0) || dim.0 == 1 { end_to_end(parts, dim) } else { side_by_side(parts, dim) }
}

fn end_to_end<T: Element>(parts: &[ArrayView2<T>], dim: (usize, usize)) -> Result<Array2<T>> {
    let starts: Vec<_> = parts.iter().scan(0, |end, part| Some(std::mem::replace(end, *end + part.len()))).collect();
    memory::build(dim, "an array", 1, &|start, block| {
        let first = starts.partition_point(|&begins| begins <= start) - 1;
        let mut skipped = start - starts[first];
        if skipped + block.len() <= parts[first].len() {
            return gather(&parts[first], skipped, block);
        }
        let mut block = block.values();
        for part in &parts[first..] {
            if block.is_empty() {
                break;
            }
            let out = block.split_off_mut(..block.len().min(part.len() - skipped)).expect("it is within the block");
            gather(part, std::mem::take(&mut skipped), &mut Block::holding(out));
        }
    })
}

/// Fills a band of rows at a time, so that the band stays in cache while every part writes to it.
pub(super) fn side_by_side<T: Element>(parts: &[ArrayView2<T>], dim: (usize, usize)) -> Result<Array2<T>> {
    let band = (BLOCK / dim.1.max(1)).max(16);
    memory::build_in_blocks(dim, "an array", 2, band.saturating_mul(dim.1), &|start, block| {
        strided::interleave(parts, start / dim.1..(start + block.len()) / dim.1, block);
    })
}
