//! Whole kernel matrices, and their products, from a kernel that writes one tile at a time.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};

use super::allocate;
use super::pairs::{PANEL, Points};
use crate::linalg::blocks::RowBlocks;
use crate::linalg::checks;
use crate::linalg::products::mirror_upper;
use crate::{Result, bail, lapack, memory};

/// The columns of one tile, which is measured and then finished while it is in cache.
pub const TILE_WIDTH: usize = 32 * PANEL;

/// A part of a kernel matrix.
pub struct Tile<'a> {
    /// Those of its rows.
    pub points: ArrayView2<'a, f64>,
    /// The number of its first row.
    pub top: usize,
    /// They start on a panel.
    pub columns: Range<usize>,
}

/// A kernel, with the points of its matrix's columns.
pub trait Tiles: Sync {
    /// Whether a tile is a matrix product, which is best done many rows at a time.
    fn uses_products(&self) -> bool;
    fn write(&self, tile: &Tile, out: ArrayViewMut2<f64>) -> Result<()>;
}

/// A kernel that is a formula, so that any thread can work out any part of its matrix.
pub trait Pairwise: Sync {
    /// If `are_rows_too`, the matrix is of these points with themselves, and so has any noise on its diagonal.
    fn against<'a>(&'a self, points: Points<'a>, are_rows_too: bool) -> Result<Box<dyn Tiles + 'a>>;

    /// The kernel of each point with itself.
    fn diagonal(&self, x: ArrayView2<f64>) -> Result<Array1<f64>>;

    /// The kernel of every row of `x` with every row of `y`, or with every row of `x`.
    fn pairs(&self, x: ArrayView2<f64>, y: Option<ArrayView2<f64>>) -> Result<Array2<f64>> {
        checks::finite(x, "X")?;
        if let Some(y) = y {
            checks::finite(y, "Y")?;
            if x.ncols() != y.ncols() {
                bail!("X has {} columns but Y has {}", x.ncols(), y.ncols();
                    "each row is one point, so both need the same columns; transpose them if the points are columns");
            }
        }
        let columns = y.map_or(x.view(), ArrayView2::reborrow);
        let tiles = self.against(columns.into(), y.is_none())?;
        let by_halves = y.is_none() && (tiles.uses_products() || x.ncols() > 100);
        let mut out = fill(x, &*tiles, columns.nrows(), by_halves)?;
        if by_halves {
            mirror_upper(out.view_mut());
        }
        Ok(out)
    }

    /// The kernel matrix of `x` with itself, of which only the upper triangle counts.
    fn upper_triangle(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        fill(x, &*self.against(x.view().into(), true)?, x.nrows(), true)
    }

    /// The kernel matrix of `x` and `y`, times `coef`, without ever storing that matrix.
    fn times(&self, x: ArrayView2<f64>, y: ArrayView2<f64>, coef: ArrayView2<f64>) -> Result<Array2<f64>> {
        let tiles = self.against(y.view().into(), false)?;
        let mut out = memory::zeros(x.nrows(), coef.ncols(), "the result")?;
        blocks(x, &*tiles, y.nrows(), coef.ncols()).fill(out.view_mut(), |rows, mut out| {
            out.fill(0.0);
            let mut values = Array2::zeros((rows.len(), TILE_WIDTH.min(y.nrows())));
            for (index, coef) in coef.axis_chunks_iter(Axis(0), TILE_WIDTH).enumerate() {
                let (first, mut values) = (index * TILE_WIDTH, values.slice_mut(s![.., ..coef.nrows()]));
                tiles.write(&Tile::new(x, rows.clone(), first..first + coef.nrows()), values.view_mut())?;
                lapack::gemm(1.0, values.view(), coef, 1.0, out.view_mut())?;
            }
            Ok(())
        })?;
        Ok(out)
    }
}

impl<'a> Tile<'a> {
    pub fn new(x: ArrayView2<'a, f64>, rows: Range<usize>, columns: Range<usize>) -> Self {
        Self { top: rows.start, points: x.slice_move(s![rows, ..]), columns }
    }
}

fn blocks(x: ArrayView2<f64>, tiles: &dyn Tiles, columns: usize, outputs: usize) -> RowBlocks {
    let height = if tiles.uses_products() || outputs > 16 { 8 * PANEL } else { PANEL };
    RowBlocks::new(x.nrows(), height, columns.saturating_mul(32 + 2 * (x.ncols() + outputs)))
}

pub fn fill(x: ArrayView2<f64>, tiles: &dyn Tiles, columns: usize, upper_only: bool) -> Result<Array2<f64>> {
    let mut out = allocate(x.nrows(), columns)?;
    refill(x, tiles, upper_only, out.view_mut())?;
    Ok(out)
}

pub fn refill(x: ArrayView2<f64>, tiles: &dyn Tiles, upper_only: bool, out: ArrayViewMut2<f64>) -> Result<()> {
    let width = out.ncols();
    blocks(x, tiles, width, 0).fill(out, |rows, mut out| {
        for first in (if upper_only { rows.start } else { 0 }..width).step_by(TILE_WIDTH) {
            let columns = first..width.min(first + TILE_WIDTH);
            tiles.write(&Tile::new(x, rows.clone(), columns.clone()), out.slice_mut(s![.., columns]))?;
        }
        Ok(())
    })
}
