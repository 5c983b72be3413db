//! What an index selects, and reading it.

use ndarray::{ArcArray2, Array2, ArrayView2, Axis};

use super::broadcast::{Shape, Sizes};
use super::layout::{self, Source};
use super::{Array, Block, Data, Element, Operand, Slice, Span, either, position};
use crate::memory::{self, BLOCK};
use crate::{Result, bail, scalar, simd};

/// A slice is copied if its array is this many times its size, or more.
const MOST_HELD: usize = 8;
/// Unless the array has no more values than this, which is not worth an allocation to be rid of.
const SMALL_BUFFER: usize = 128;

/// One part of `X[…, …]`.
#[derive(Clone, Debug, PartialEq)]
pub enum Index {
    At(i64),
    Slice(Slice),
    NewAxis,
    /// Positions, which must be whole, or a mask.
    Array(Array),
}

/// The elements that an index selects, in the order in which the result holds them.
pub(super) enum Selection {
    View(Span, Span),
    Rows(Vec<usize>, Span),
    Columns(Span, Vec<usize>),
    /// Positions counted row by row.
    Elements(Vec<usize>),
}

/// The selection along one axis.
enum Pick {
    One(usize),
    Span(Span),
    List(Vec<usize>, Shape),
}

impl Array {
    /// One element of a vector, or one row of a matrix.
    #[inline]
    pub fn item(&self, index: i64) -> Result<Operand> {
        self.get(&[Index::At(index)])
    }

    /// `self[indices]`, with NumPy's meaning.
    #[inline]
    pub fn get(&self, indices: &[Index]) -> Result<Operand> {
        match self.element_at(indices)? {
            Some(at) => Ok(either!(&self.data, values => values[at].operand())),
            None => self.get_many(indices),
        }
    }

    /// `self[indices]`, if that is one number.
    #[inline(always)]
    pub fn number_at(&self, indices: &[Index]) -> Option<f64> {
        let Data::Numbers(values) = &self.data else { return None };
        self.element_at(indices).ok()?.map(|at| values[at])
    }

    /// A row, a column or a slice of a vector: what loops ask for most, and what needs none of `select`'s pairing.
    #[inline(always)]
    fn line(&self, indices: &[Index]) -> Result<Option<[Span; 2]>> {
        let (rows, columns) = self.dim();
        let row = |index| position(index, rows, "rows").map(Span::one);
        Ok(Some(match (indices, self.is_vector) {
            ([Index::Slice(slice)], true) => [Span::one(0), slice.resolve(columns)?],
            (&[Index::At(index)], false) => [row(index)?, Span::all(columns)],
            (&[Index::At(index), Index::Slice(slice)], false) => [row(index)?, slice.resolve(columns)?],
            (&[Index::Slice(slice), Index::At(index)], false) => {
                [slice.resolve(rows)?, Span::one(position(index, columns, "columns")?)]
            }
            _ => return Ok(None),
        }))
    }

    fn get_many(&self, indices: &[Index]) -> Result<Operand> {
        if let (Data::Numbers(values), Some([rows, columns])) = (&self.data, self.line(indices)?) {
            return Ok(f64::array(view(values, rows, columns, (1, rows.len * columns.len))?, true).into());
        }
        if let ([Index::Array(index)], true, Data::Numbers(values)) = (indices, self.is_vector, &self.data)
            && let (Some(values), Some(positions)) = (values.as_slice(), index.numbers().and_then(|all| all.to_slice()))
            && are_plain(positions, values.len())
        {
            let taken = memory::build(index.dim(), "a selection", 4, &|start, block| {
                block.write_each(&positions[start..], |&at| values[plain(at)]);
            })?;
            return Ok(f64::array(taken.into_shared(), index.is_vector).into());
        }
        let (selection, shape) = self.select(indices)?;
        Ok(either!(&self.data, values => Element::array(read(values, &selection, shape.dim)?, shape.rank == 1)).into())
    }

    /// The elements of a vector, or the rows of a matrix, at `positions`.
    pub fn take(&self, positions: &[usize]) -> Result<Self> {
        if let Some(&beyond) = positions.iter().find(|&&position| position >= self.len()) {
            position(beyond as i64, self.len(), self.axis_name(0))?;
        }
        Ok(either!(&self.data, values => if self.is_vector {
            Element::array(take_elements(values.view(), positions, (1, positions.len()))?.into_shared(), true)
        } else {
            take_rows(values.view(), positions)?.into()
        }))
    }

    /// Where the element is stored, if the index names exactly one.
    #[inline(always)]
    pub(super) fn element_at(&self, indices: &[Index]) -> Result<Option<[usize; 2]>> {
        Ok(match (indices, self.shape()) {
            (&[Index::At(index)], &[len]) => Some([0, position(index, len, "values")?]),
            (&[Index::At(row), Index::At(column)], &[rows, columns]) => {
                Some([position(row, rows, "rows")?, position(column, columns, "columns")?])
            }
            _ => None,
        })
    }

    pub(super) fn axis_name(&self, axis: usize) -> &'static str {
        if self.is_vector { "values" } else { ["rows", "columns"][axis] }
    }

    pub(super) fn select(&self, indices: &[Index]) -> Result<(Selection, Shape)> {
        let own = self.shape();
        if let [Index::Array(index)] = indices
            && let Some(mask) = index.mask().filter(|_| index.shape() == own)
        {
            let positions = true_positions(mask)?;
            let shape = Shape::of(&[positions.len()]);
            return Ok((Selection::Elements(positions), shape));
        }
        let used = indices.iter().filter(|index| !matches!(index, Index::NewAxis)).count();
        if used > own.len() {
            let repair =
                if self.is_vector { "a vector takes one, as in v[i]" } else { "a matrix takes X[row, column]" };
            bail!("{used} indices are too many for shape {own:?}"; "{repair}");
        }

        // Lists and single positions pair up, and their common shape goes where the first of them stands.
        let (mut sizes, mut lists_at) = (Sizes::new(), None);
        let mut picks = [Pick::Span(Span::all(self.dim().0)), Pick::Span(Span::all(self.dim().1))];
        let mut axis = 0;
        for index in indices {
            let Some(pick) = self.pick(index, axis)? else {
                sizes.push(1);
                continue;
            };
            match pick {
                Pick::Span(span) => sizes.push(span.len),
                _ => lists_at = lists_at.or(Some(sizes.len())),
            }
            picks[axis + usize::from(self.is_vector)] = pick;
            axis += 1;
        }
        sizes.extend_from_slice(&own[axis..]);
        let (selection, lists) = pair_up(picks, self.dim())?;
        if let (Some(at), Some(lists)) = (lists_at, lists) {
            sizes.insert_from_slice(at, &lists.sizes());
        }
        if sizes.len() > 2 {
            bail!("this index would give shape {sizes:?}, but an array has two dimensions at most";
                "for distances between all pairs of rows, use euclidean_distances(A, B)");
        }
        Ok((selection, Shape::of(&sizes)))
    }

    fn pick(&self, index: &Index, axis: usize) -> Result<Option<Pick>> {
        let along = || (self.shape()[axis], self.axis_name(axis));
        Ok(Some(match index {
            Index::NewAxis => return Ok(None),
            Index::At(index) => Pick::One(position(*index, along().0, along().1)?),
            Index::Slice(slice) => Pick::Span(slice.resolve(along().0)?),
            Index::Array(index) => {
                let positions = index.positions(along().0, along().1)?;
                let shape = if index.is_mask() { Shape::of(&[positions.len()]) } else { Shape::of(index.shape()) };
                Pick::List(positions, shape)
            }
        }))
    }

    /// The positions among `len` `things` that this array selects as an index: those it lists, or where it is true.
    pub fn positions(&self, len: usize, things: &str) -> Result<Vec<usize>> {
        let values = match &self.data {
            Data::Numbers(values) => values.view(),
            Data::Mask(mask) if self.shape() == [len] => return true_positions(mask.view()),
            Data::Mask(_) => {
                let repair =
                    if self.size() == len { "call ravel() on the mask" } else { "it needs one value for each" };
                bail!("a mask of shape {:?} cannot select among {len} {things}", self.shape(); "{repair}");
            }
        };
        let mut positions = memory::with_capacity(values.len(), "an index")?;
        let (source, mut scratch) = (Source::new(&values, values.dim()), Vec::new());
        for start in (0..values.len()).step_by(BLOCK) {
            let block = source.slice(start, BLOCK.min(values.len() - start), &mut scratch);
            if are_plain(block, len) {
                positions.extend(block.iter().map(|&at| plain(at)));
                continue;
            }
            for &value in block {
                let Some(index) = scalar::whole(value) else {
                    bail!("an index must be a whole number, not {}", scalar::float_text(value);
                        "round it with floor or round, or divide with div(a, b)");
                };
                positions.push(position(index, len, things)?);
            }
        }
        Ok(positions)
    }
}

/// Added to this, a whole number is the low bits of the sum.
const SHIFT: f64 = (1u64 << 52) as f64;

/// Whether all are whole numbers below `end` and have no minus sign, which is the quick case of an index.
pub(super) fn are_plain(values: &[f64], end: usize) -> bool {
    let end = SHIFT.min(end as f64);
    // Only a whole number comes back from the sum with the same bits, and never -0.
    let is_plain = |x: f64| (x < end) & ((x + SHIFT - SHIFT).abs().to_bits() == x.to_bits());
    values.chunks(BLOCK).all(|block| {
        simd::vectorize(
            #[inline(always)]
            |_| simd::count(block.iter().map(|&x| is_plain(x))),
        ) == block.len()
    })
}

/// A number that [`are_plain`] accepts, as an integer.
#[inline(always)]
pub(super) fn plain(x: f64) -> usize {
    ((x + SHIFT).to_bits() ^ SHIFT.to_bits()) as usize
}

/// Also gives the shape that the lists contribute, if there are any.
fn pair_up([rows, columns]: [Pick; 2], (height, width): (usize, usize)) -> Result<(Selection, Option<Shape>)> {
    let span = |pick: &Pick| match *pick {
        Pick::One(position) => Span::one(position),
        Pick::Span(span) => span,
        Pick::List(..) => unreachable!("lists are matched first"),
    };
    Ok(match (rows, columns) {
        (Pick::List(rows, row_shape), Pick::List(columns, column_shape)) => {
            let Some(shape) = row_shape.joined(column_shape) else {
                bail!("{} row positions cannot pair up with {} column positions", rows.len(), columns.len();
                    "for the block where they cross, index twice: X[rows][:, columns]");
            };
            memory::check(shape.dim.0, shape.dim.1, "an index")?;
            let grid = |list, shape: Shape| Array2::from_shape_vec(shape.dim, list).expect("the list has this shape");
            let flat = grid(rows, row_shape) * width + grid(columns, column_shape);
            (Selection::Elements(flat.into_iter().collect()), Some(shape))
        }
        (Pick::List(rows, shape), columns) => (Selection::Rows(rows, span(&columns)), Some(shape)),
        (rows, Pick::List(columns, shape)) if height == 1 && span(&rows).len == 1 => {
            (Selection::Elements(columns), Some(shape))
        }
        (rows, Pick::List(columns, shape)) => (Selection::Columns(span(&rows), columns), Some(shape)),
        (rows, columns) => (Selection::View(span(&rows), span(&columns)), None),
    })
}

/// Where a mask is true, counting row by row.
pub(super) fn true_positions(mask: ArrayView2<bool>) -> Result<Vec<usize>> {
    true_positions_as(mask, |start, offset| start + usize::from(offset))
}

/// Like [`true_positions`], with each position given as `sum(start, offset)`.
pub(super) fn true_positions_as<T: Copy>(mask: ArrayView2<bool>, sum: impl Fn(usize, u8) -> T) -> Result<Vec<T>> {
    /// Multiplying eight bytes of 0 or 1 by this gathers them as the bits of the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let copy = if mask.is_standard_layout() { None } else { Some(layout::copy(mask)?) };
    let mask = copy.as_ref().map_or(mask.as_slice(), |copy| copy.as_slice()).expect("the layout is standard");
    let mut positions = memory::with_capacity(count_true(mask) + 8, "an index")?;
    let (eights, rest) = mask.as_chunks::<8>();
    simd::vectorize(
        #[inline(always)]
        |_| {
            // Adding eight and cutting back has no branch to mispredict.
            for (index, truths) in eights.iter().enumerate() {
                let bits = u64::from_le_bytes(truths.map(u8::from)).wrapping_mul(GATHER) >> 56;
                let (offsets, total) = (&SET_BITS[bits as usize], positions.len() + bits.count_ones() as usize);
                positions.extend_from_slice(&std::array::from_fn::<_, 8, _>(|at| sum(8 * index, offsets[at])));
                positions.truncate(total);
            }
        },
    );
    positions.extend((0..).zip(rest).filter(|(_, truth)| **truth).map(|(offset, _)| sum(8 * eights.len(), offset)));
    Ok(positions)
}

/// For each byte, the places of the bits that are set.
static SET_BITS: [[u8; 8]; 256] = {
    let (mut table, mut entry) = ([[0; 8]; 256], 0usize);
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
        entry += 1;
    }
    table
};

pub(super) fn count_true(mask: &[bool]) -> usize {
    mask.chunks(224).map(|part| usize::from(part.iter().fold(0u8, |count, &truth| count + u8::from(truth)))).sum()
}

/// How many values lie between the first and the last of a view, gaps included.
fn extent<T>(values: ArrayView2<T>) -> usize {
    let along = |axis| values.len_of(axis).saturating_sub(1) * values.stride_of(axis).unsigned_abs();
    along(Axis(0)) + along(Axis(1)) + 1
}

/// The part that two spans select, turned to have the shape `dim`.
#[inline(always)]
fn view<T: Element>(values: &ArcArray2<T>, rows: Span, columns: Span, dim: (usize, usize)) -> Result<ArcArray2<T>> {
    let mut part = values.clone();
    for (axis, span) in [(Axis(0), rows), (Axis(1), columns)] {
        if span.len == 1 {
            part.collapse_axis(axis, span.start);
        } else if span != Span::all(part.len_of(axis)) {
            part.slice_axis_inplace(axis, span.to_ndarray());
        }
    }
    if part.dim() != dim {
        part.swap_axes(0, 1);
    }
    // A view keeps the whole buffer alive, and makes the next change to the array copy all of it.
    let whole = extent(values.view());
    if whole <= SMALL_BUFFER || part.len() > whole / MOST_HELD { Ok(part) } else { detached(part.view()) }
}

#[inline(never)]
fn detached<T: Element>(part: ArrayView2<T>) -> Result<ArcArray2<T>> {
    let by_columns = layout::is_column_major(&part);
    Ok(layout::transposed_if(by_columns, layout::copy(layout::transposed_if(by_columns, part))?).into_shared())
}

fn read<T: Element>(values: &ArcArray2<T>, selection: &Selection, dim: (usize, usize)) -> Result<ArcArray2<T>> {
    let taken = match selection {
        Selection::View(rows, columns) => return view(values, *rows, *columns, dim),
        Selection::Rows(rows, columns) => take_rows(values.slice_axis(Axis(1), columns.to_ndarray()), rows)?,
        Selection::Columns(rows, columns) => take_columns(values.slice_axis(Axis(0), rows.to_ndarray()), columns)?,
        Selection::Elements(positions) => take_elements(values.view(), positions, dim)?,
    };
    Ok(taken.into_shape_with_order(dim).expect("the selection has this many elements").into_shared())
}

/// Calls `write(row, column, part)` for each row's part of a block that starts `start` values into a matrix.
#[inline]
pub(super) fn by_rows<T>(
    start: usize,
    mut block: &mut [T],
    width: usize,
    mut write: impl FnMut(usize, usize, &mut [T]),
) {
    let (mut row, mut column) = (start / width, start % width);
    while let Some(part) = block.split_off_mut(..block.len().min(width - column)).filter(|part| !part.is_empty()) {
        write(row, column, part);
        (row, column) = (row + 1, 0);
    }
}

fn take_rows<T: Element>(values: ArrayView2<T>, rows: &[usize]) -> Result<Array2<T>> {
    let width = values.ncols();
    let contiguous = values.as_slice().filter(|_| width > 4);
    memory::build((rows.len(), width), "a selection", 2, &|start, block| {
        by_rows(start, block.values(), width, |row, column, part| match contiguous {
            Some(values) => part.copy_from_slice(&values[rows[row] * width + column..][..part.len()]),
            None if width > 16 => {
                let line = values.row(rows[row]).insert_axis(Axis(0));
                super::strided::gather(&line, column, &mut Block::holding(part));
            }
            None => part.iter_mut().zip(column..).for_each(|(out, column)| *out = values[[rows[row], column]]),
        });
    })
}

fn take_columns<T: Element>(values: ArrayView2<T>, columns: &[usize]) -> Result<Array2<T>> {
    if values.nrows() > 32.max(columns.len()) {
        let parts: Vec<_> = columns.iter().map(|&at| values.slice_axis(Axis(1), (at..=at).into())).collect();
        return super::join::side_by_side(&parts, (values.nrows(), columns.len()));
    }
    memory::build((values.nrows(), columns.len()), "a selection", 2, &|start, block| {
        by_rows(start, block.values(), columns.len(), |row, first, part| {
            part.iter_mut().zip(&columns[first..]).for_each(|(out, &column)| *out = values[[row, column]]);
        });
    })
}

fn take_elements<T: Element>(values: ArrayView2<T>, positions: &[usize], dim: (usize, usize)) -> Result<Array2<T>> {
    memory::build(dim, "a selection", 4, &|start, block| {
        let positions = &positions[start..];
        match (values.as_slice(), values.dim()) {
            (Some(values), _) => block.write_each(positions, |&at| values[at]),
            (_, (1, _)) => block.write_each(positions, |&at| values[[0, at]]),
            (_, (_, width)) => block.write_each(positions, |&at| values[[at / width, at % width]]),
        }
    })
}
