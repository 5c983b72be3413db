//! A kernel laid out as a list of steps, which run forwards for its values and backwards for their gradient.

use ndarray::{Array1, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};

use super::profile::{Profile, update};
use super::{Covariance, Family, Form, Parameter};
use crate::kernels::pairs::{Columns, Points};
use crate::kernels::{Measure, Pairwise, Tile, Tiles};
use crate::simd::vectorize;
use crate::{Result, bail, lapack, memory};

/// How many pairs of points pass through the steps at once.
const RUN: usize = 512;

/// What a single kernel is a function of. Kernels share one where they can.
#[derive(Clone, Copy, PartialEq)]
enum Input<'a> {
    /// One for a point with itself, and zero otherwise.
    Identity,
    Plain(Measure),
    /// The squared distance, once each feature is divided by its length scale.
    Scaled(&'a [f64]),
}

/// Operands are the numbers of earlier steps.
enum Step<'a> {
    Single { profile: Profile, input: usize, parameters: &'a [Parameter], first_theta: usize },
    Sum(usize, usize),
    Product(usize, usize),
    Power(usize, f64),
}

#[derive(Default)]
struct Program<'a> {
    inputs: Vec<Input<'a>>,
    steps: Vec<Step<'a>>,
    thetas: usize,
}

impl<'a> Program<'a> {
    fn new(kernel: &'a Covariance, features: usize) -> Result<Self> {
        let mut program = Self::default();
        program.add(kernel);
        for input in &program.inputs {
            if let Input::Scaled(scales) = input
                && scales.len() != features
            {
                bail!("the kernel has {} length scales, but X has {features} columns", scales.len();
                    "give one length scale, or one for each column");
            }
        }
        Ok(program)
    }

    fn add(&mut self, kernel: &'a Covariance) -> usize {
        let step = match kernel.form() {
            Form::Sum(left, right) => Step::Sum(self.add(left), self.add(right)),
            Form::Product(left, right) => Step::Product(self.add(left), self.add(right)),
            Form::Power(base, exponent) => Step::Power(self.add(base), *exponent),
            Form::Single(family, parameters) => {
                let input = match family {
                    Family::Constant => 0,
                    Family::White => self.input(Input::Identity),
                    Family::DotProduct => self.input(Input::Plain(Measure::InnerProduct)),
                    _ if parameters[0].values.len() > 1 => self.input(Input::Scaled(&parameters[0].values)),
                    _ => self.input(Input::Plain(Measure::SquaredDistance)),
                };
                let first_theta = self.thetas;
                self.thetas += parameters.iter().map(free_count).sum::<usize>();
                Step::Single { profile: Profile::new(*family, parameters), input, parameters, first_theta }
            }
        };
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn input(&mut self, input: Input<'a>) -> usize {
        self.inputs.iter().position(|known| *known == input).unwrap_or_else(|| {
            self.inputs.push(input);
            self.inputs.len() - 1
        })
    }

    /// Works out every step for the `count` pairs from `first` on.
    fn forwards(&self, inputs: &[Vec<f64>], first: usize, count: usize, values: &mut [[f64; RUN]]) {
        for (index, step) in self.steps.iter().enumerate() {
            let (earlier, later) = values.split_at_mut(index);
            let out = &mut later[0][..count];
            match *step {
                Step::Single { ref profile, input, .. } => profile.values(run_of(inputs, input, first, count), out),
                Step::Sum(left, right) => combine(&earlier[left], &earlier[right], out, |a, b| a + b),
                Step::Product(left, right) => combine(&earlier[left], &earlier[right], out, |a, b| a * b),
                Step::Power(base, 2.0) => update!(out, earlier[base], |_, _, base| base * base),
                Step::Power(base, exponent) => update!(out, earlier[base], |_, _, base| base.powf(exponent)),
            }
        }
    }

    /// Writes the kernel of each pair, to rows that are contiguous.
    fn write(&self, inputs: &[Vec<f64>], mut out: ArrayViewMut2<f64>) {
        let (total, mut values) = (out.len(), vec![[0.0; RUN]; self.steps.len()]);
        let mut rows = out.rows_mut().into_iter().map(|row| row.into_slice().expect("contiguous"));
        let mut unwritten: &mut [f64] = &mut [];
        for first in (0..total).step_by(RUN) {
            let count = RUN.min(total - first);
            self.forwards(inputs, first, count, &mut values);
            let mut run = &values[self.steps.len() - 1][..count];
            while !run.is_empty() {
                let row = if unwritten.is_empty() { rows.next().expect("each pair has a place") } else { unwritten };
                let places;
                (places, unwritten) = row.split_at_mut(run.len().min(row.len()));
                places.copy_from_slice(&run[..places.len()]);
                run = &run[places.len()..];
            }
        }
    }
}

#[inline]
fn combine(left: &[f64], right: &[f64], out: &mut [f64], operator: impl Fn(f64, f64) -> f64) {
    vectorize(
        #[inline(always)]
        |_| {
            for ((out, &left), &right) in out.iter_mut().zip(left).zip(right) {
                *out = operator(left, right);
            }
        },
    );
}

fn free_count(parameter: &Parameter) -> usize {
    if parameter.bounds.is_some() { parameter.values.len() } else { 0 }
}

/// A kernel of constants alone has no input.
fn run_of(inputs: &[Vec<f64>], input: usize, first: usize, count: usize) -> &[f64] {
    inputs.get(input).map_or(&[], |values| &values[first..first + count])
}

/// A program, with the points of the columns as each of its inputs needs them.
pub(super) struct Prepared<'a> {
    program: Program<'a>,
    columns: Vec<Option<Columns<'a>>>,
    are_rows_too: bool,
}

impl<'a> Prepared<'a> {
    pub fn new(kernel: &'a Covariance, points: &Points<'a>, are_rows_too: bool) -> Result<Self> {
        let program = Program::new(kernel, points.ncols())?;
        let columns = program.inputs.iter().map(|input| match *input {
            Input::Identity => Ok(None),
            Input::Plain(measure) => Columns::new(points.clone(), measure).map(Some),
            Input::Scaled(scales) => {
                // Each feature is contiguous, as the gradient needs it.
                let mut scaled = memory::zeros(points.ncols(), points.nrows(), "a working copy")?.reversed_axes();
                scaled.assign(points);
                scaled /= &ArrayView1::from(scales);
                Columns::new(scaled.into(), Measure::SquaredDistance).map(Some)
            }
        });
        Ok(Self { columns: columns.collect::<Result<_>>()?, program, are_rows_too })
    }

    fn measure(&self, tile: &Tile) -> Result<Vec<Vec<f64>>> {
        let Tile { points, top, columns: range } = tile;
        let each = self.program.inputs.iter().zip(&self.columns).map(|(input, columns)| {
            let mut out = memory::zeros(points.nrows(), range.len(), "a working copy")?;
            match (input, columns) {
                (Input::Scaled(scales), Some(columns)) => {
                    columns.measure((points / &ArrayView1::from(*scales)).view(), range.clone(), out.view_mut())?;
                }
                (_, Some(columns)) => columns.measure(*points, range.clone(), out.view_mut())?,
                (_, None) => {
                    for own in (*top..top + points.nrows()).filter(|own| self.are_rows_too && range.contains(own)) {
                        out[[own - top, own - range.start]] = 1.0;
                    }
                }
            }
            Ok(out.into_raw_vec_and_offset().0)
        });
        each.collect()
    }

    /// Adds the gradient by theta of the sum of a tile's values, each times its weight. The points of the rows must be
    /// those of the columns.
    pub fn add_gradient(&self, tile: &Tile, weights: &[f64], gradient: &mut [f64]) -> Result<()> {
        let (inputs, steps) = (self.measure(tile)?, &self.program.steps);
        let (mut values, mut shares) = (vec![[0.0; RUN]; steps.len()], vec![[0.0; RUN]; steps.len()]);
        let (mut slopes, mut room) = (vec![Vec::new(); steps.len()], [0.0; RUN]);
        // Each step's share of the weights. The operands of a sum have its own, and the last step has the weights.
        let mut holder: Vec<usize> = (0..steps.len() - 1).chain([steps.len()]).collect();
        for (first, weights) in (0..).step_by(RUN).zip(weights.chunks(RUN)) {
            let (count, room) = (weights.len(), &mut room[..weights.len()]);
            self.program.forwards(&inputs, first, count, &mut values);
            for (index, step) in steps.iter().enumerate().rev() {
                let (earlier, later) = shares.split_at_mut(index);
                let (share, own) = (
                    later.get(holder[index] - index).map_or(weights, |share| &share[..count]),
                    &values[index][..count],
                );
                match *step {
                    Step::Sum(left, right) => (holder[left], holder[right]) = (holder[index], holder[index]),
                    Step::Product(left, right) => {
                        for (operand, other) in [(left, right), (right, left)] {
                            combine(share, &values[other], &mut earlier[operand], |a, b| a * b);
                        }
                    }
                    Step::Power(base, exponent) => {
                        earlier[base][..count].copy_from_slice(share);
                        update!(earlier[base], values[base][..count], |_, share, base| {
                            if base == 0.0 { 0.0 } else { share * exponent * base.powf(exponent - 1.0) }
                        });
                    }
                    Step::Single { ref profile, input, parameters, first_theta } => {
                        let measures = run_of(&inputs, input, first, count);
                        match profile {
                            Profile::Radial { shape, .. } if free_count(&parameters[0]) > 1 => {
                                shape.slopes(1.0, measures, own, room);
                                update!(room, share, |_, slope, share| slope * share);
                                slopes[index].extend_from_slice(room);
                            }
                            _ => {
                                let free = (0..parameters.len()).filter(|&at| parameters[at].bounds.is_some());
                                for (theta, parameter) in (first_theta..).zip(free) {
                                    gradient[theta] +=
                                        lapack::dot(profile.derivatives(parameter, measures, own, room), share)?;
                                }
                            }
                        }
                    }
                }
            }
        }
        for (step, slopes) in steps.iter().zip(&slopes).filter(|(_, slopes)| !slopes.is_empty()) {
            if let Step::Single { input, first_theta, .. } = *step
                && let Some(columns) = &self.columns[input]
            {
                add_by_feature(columns.points(), tile, slopes, &mut gradient[first_theta..]);
            }
        }
        Ok(())
    }
}

/// Adds, for each feature, the sum over a tile of each slope times that feature's squared difference.
fn add_by_feature(scaled: ArrayView2<f64>, tile: &Tile, slopes: &[f64], gradient: &mut [f64]) {
    let mut sums = vec![0.0; tile.columns.len()];
    for (feature, total) in scaled.columns().into_iter().zip(gradient) {
        let others = feature.slice(s![tile.columns.clone()]).to_slice().expect("contiguous");
        sums.fill(0.0);
        vectorize(
            #[inline(always)]
            |math| {
                for (row, slopes) in slopes.chunks(others.len()).enumerate() {
                    let own = feature[tile.top + row];
                    for ((sum, slope), other) in sums.iter_mut().zip(slopes).zip(others) {
                        *sum = math.mul_add(slope * (own - other), own - other, *sum);
                    }
                }
            },
        );
        *total += ArrayView1::from(&sums).sum();
    }
}

impl Tiles for Prepared<'_> {
    fn uses_products(&self) -> bool {
        self.columns.iter().flatten().any(Columns::uses_products)
    }

    fn write(&self, tile: &Tile, out: ArrayViewMut2<f64>) -> Result<()> {
        self.program.write(&self.measure(tile)?, out);
        Ok(())
    }
}

impl Pairwise for Covariance {
    fn against<'a>(&'a self, points: Points<'a>, are_rows_too: bool) -> Result<Box<dyn Tiles + 'a>> {
        Ok(Box::new(Prepared::new(self, &points, are_rows_too)?))
    }

    fn diagonal(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        let program = Program::new(self, x.ncols())?;
        memory::check(x.nrows(), program.inputs.len() + 1, "a kernel's diagonal")?;
        let inputs = program.inputs.iter().map(|input| match input {
            Input::Identity => vec![1.0; x.nrows()],
            Input::Plain(measure) => measure.with_itself(x),
            Input::Scaled(_) => vec![0.0; x.nrows()],
        });
        let mut diagonal = Array1::zeros(x.nrows());
        program.write(&inputs.collect::<Vec<_>>(), diagonal.view_mut().insert_axis(Axis(0)));
        Ok(diagonal)
    }
}
