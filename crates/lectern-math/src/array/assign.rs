//! Writing through an index.

use ndarray::{ArcArray2, ArrayView2, ArrayViewMut2, Axis};

use super::broadcast::Shape;
use super::index::Selection;
use super::layout::{self, Source, transposed_if};
use super::operand::Values;
use super::strided::{self, gather};
use super::{Array, Data, Element, Index, Operand, either};
use crate::memory::BLOCK;
use crate::{Result, bail};

impl Array {
    /// `self[indices] = value`, with NumPy's meaning. After an error nothing has changed.
    #[inline]
    pub fn assign(&mut self, indices: &[Index], value: Operand) -> Result<()> {
        if let (Some(at), Data::Numbers(values), &Operand::Number(number)) =
            (self.element_at(indices)?, &mut self.data, &value)
            && values.is_unique()
        {
            values[at] = number;
            return Ok(());
        }
        self.assign_many(indices, value)
    }

    fn assign_many(&mut self, indices: &[Index], mut value: Operand) -> Result<()> {
        let (selection, shape) = self.select(indices)?;
        let given = Shape::of(value.shape());
        if shape.joined(given).is_none_or(|joined| joined.dim != shape.dim) {
            let repair = match (&shape.sizes()[..], value.shape()) {
                ([n], [rows, 1]) if n == rows => "call ravel() on the column",
                ([rows, _], [n]) if n == rows => "make the vector a column: v[:, newaxis]",
                _ => "give one number, or an array of the selection's shape",
            };
            bail!("cannot put shape {:?} into a selection of shape {:?}", value.shape(), shape.sizes(); "{repair}");
        }
        // In `A[i] = A[k]` the value may be all that shares the buffer, and it is the cheaper one to copy.
        if let Operand::Array(array) = &mut value
            && array.size() < self.size()
            && !either!(&self.data, values => values.is_unique())
        {
            *array = array.copy()?;
        }
        match &mut self.data {
            Data::Numbers(values) => write(values, &selection, shape, &value.into_numbers()?),
            Data::Mask(mask) => {
                let numbers = if value.is_boolean() { Values::One(0.0) } else { value.clone().into_numbers()? };
                if let Some(number) = numbers.view().iter().find(|&&number| number != 0.0 && number != 1.0) {
                    bail!("a mask holds true and false, and cannot take {number}";
                        "multiply the mask by 1 first to get numbers");
                }
                write(mask, &selection, shape, &value.into_truths()?)
            }
        }
    }
}

fn write<T: Element>(target: &mut ArcArray2<T>, selection: &Selection, shape: Shape, value: &Values<T>) -> Result<()> {
    if !target.is_unique() {
        *target = layout::copy(target.view())?.into_shared();
    }
    let value = value.view();
    let value = value.broadcast(shape.dim).expect("the shapes were checked");
    match selection {
        Selection::View(rows, columns) => {
            let mut part = target.slice_axis_mut(Axis(0), rows.to_ndarray());
            part.slice_axis_inplace(Axis(1), columns.to_ndarray());
            let mut part = transposed_if(part.dim() != shape.dim, part);
            match part.as_slice_mut() {
                Some(part) => layout::update(part, 1, &|start, block| gather(&value, start, block)),
                None => strided::assign(part, value),
            }
        }
        Selection::Rows(rows, columns) => write_rows(target.slice_axis_mut(Axis(1), columns.to_ndarray()), rows, value),
        Selection::Columns(rows, columns) => {
            let value = transposed_if(value.dim() == (rows.len, columns.len()), value);
            write_rows(target.slice_axis_mut(Axis(0), rows.to_ndarray()).reversed_axes(), columns, value);
        }
        Selection::Elements(positions) => {
            let (width, source, mut scratch) = (target.ncols(), Source::new(&value, shape.dim), Vec::new());
            let mut target = target.view_mut();
            for (block, positions) in positions.chunks(BLOCK).enumerate() {
                let pairs = positions.iter().zip(source.slice(block * BLOCK, positions.len(), &mut scratch));
                match target.as_slice_mut() {
                    Some(flat) => pairs.for_each(|(&at, &x)| flat[at] = x),
                    None => pairs.for_each(|(&at, &x)| target[[at / width, at % width]] = x),
                }
            }
        }
    }
    Ok(())
}

/// `value` has one row for each of `rows`, unless the index gave those rows another shape.
fn write_rows<T: Element>(mut target: ArrayViewMut2<T>, rows: &[usize], value: ArrayView2<T>) {
    if value.dim() != (rows.len(), target.ncols()) {
        // Then there is one value for each row, and a list's own shape is row-major.
        return rows.iter().zip(value).for_each(|(&row, &x)| target[[row, 0]] = x);
    }
    for (index, &row) in rows.iter().enumerate() {
        (0..value.ncols()).for_each(|column| target[[row, column]] = value[[index, column]]);
    }
}
