//! Several element-wise steps over large arrays, run a block at a time, so that memory is crossed only once.

use super::broadcast::Shape;
use super::layout::{self, Lane, Source, is_column_major, transposed_if};
use super::operand::Values;
use super::{Arithmetic, Block, Function, Operand};
use crate::Result;
use crate::memory::{self, BLOCK};

/// Bounds the depth of a formula, and the time that one task takes to hear an interrupt.
const MOST_COST: usize = 64;

/// Steps that have been checked but not run. They give the same bits as they would one by one.
pub struct Chain {
    formula: Formula,
    /// In the order that the formula reads them.
    operands: Vec<Values<f64>>,
    shape: Shape,
    cost: usize,
}

enum Formula {
    Operand,
    Function(Function, Box<Formula>),
    Arithmetic(Arithmetic, Box<[Formula; 2]>),
}

impl Chain {
    /// An array of this many values or more repays a chain. A smaller one stays in the cache between steps.
    pub const WORTHWHILE: usize = 32 * BLOCK;

    pub fn new(operand: Operand) -> Result<Self> {
        let shape = Shape::of(operand.shape());
        Ok(Self { formula: Formula::Operand, operands: vec![operand.into_numbers()?], shape, cost: 0 })
    }

    pub fn then(self, function: Function) -> Result<Self> {
        let (formula, cost) = (Formula::Function(function, Box::new(self.formula)), self.cost + function.cost());
        Self { formula, cost, ..self }.kept_small()
    }

    pub fn join(self, operation: Arithmetic, other: Self) -> Result<Self> {
        let shape = Shape::broadcast(&self.shape.sizes(), &other.shape.sizes())?;
        // Steps on a side that is broadcast would be repeated for every copy.
        let [left, right] = [self, other].map(|side| if side.shape.dim == shape.dim { Ok(side) } else { side.run() });
        let (mut left, right) = (left?, right?);
        left.operands.extend(right.operands);
        let formula = Formula::Arithmetic(operation, Box::new([left.formula, right.formula]));
        Self { formula, operands: left.operands, shape, cost: left.cost + right.cost + operation.cost() }.kept_small()
    }

    /// A chain keeps one temporary alive at most, so it needs no more memory than single steps do.
    fn kept_small(self) -> Result<Self> {
        let temporaries = self.operands.iter().filter(|values| match values {
            Values::Many(values) => values.len() >= Self::WORTHWHILE && values.is_unique(),
            Values::One(_) => false,
        });
        if self.cost < MOST_COST && temporaries.count() < 2 { Ok(self) } else { self.run() }
    }

    fn run(self) -> Result<Self> {
        Self::new(self.finish()?)
    }

    /// Runs the steps. An operand that nothing else shares gives its buffer to the result.
    pub fn finish(self) -> Result<Operand> {
        let Self { formula, mut operands, shape, cost } = self;
        if let Formula::Operand = formula {
            return Ok(operands.remove(0).into_operand(shape.rank == 1));
        }
        let reused = operands.iter_mut().position(|values| {
            matches!(values, Values::Many(values) if values.dim() == shape.dim) && values.writable().is_some()
        });
        let mut target = reused.map(|index| std::mem::replace(&mut operands[index], Values::One(0.0)));
        let buffer = target.as_mut().and_then(Values::writable);
        let views: Vec<_> = operands.iter().map(Values::view).collect();
        let by_columns = buffer.as_ref().map_or_else(
            || views.iter().find(|view| view.dim() == shape.dim).is_some_and(is_column_major),
            |&(_, by_columns)| by_columns,
        );
        let dim = shape.stored(by_columns)?;
        let views: Vec<_> = views.into_iter().map(|view| transposed_if(by_columns, view)).collect();
        let sources: Vec<_> = views.iter().map(|view| Source::new(view, dim)).collect();
        let write = |start: usize, out: &mut Block<f64>| {
            // Only the first operand is read before the steps write over it.
            let old = if reused > Some(0) { out.values().to_vec() } else { Vec::new() };
            let own = reused.map(|index| (index, if index == 0 { Lane::Output } else { Lane::Each(&old) }));
            formula.run(&mut Reader { sources: &sources, next: 0, start, own }, out, &mut Vec::new());
        };
        match buffer {
            Some((values, _)) => layout::overwrite(values, cost, &write)?,
            None => {
                let values = memory::build(dim, "an array", cost, &write)?;
                target = Some(Values::Many(transposed_if(by_columns, values).into_shared()));
            }
        }
        Ok(target.expect("it was reused or built").into_operand(shape.rank == 1))
    }
}

/// Hands out one block of each operand in turn.
struct Reader<'a, 'v> {
    sources: &'a [Source<'v, f64>],
    next: usize,
    start: usize,
    /// The operand whose buffer takes the result, and its values.
    own: Option<(usize, Lane<'a, f64>)>,
}

impl Formula {
    /// Gives an operand as it is, or gathered into `scratch`, and leaves anything else in `out`.
    fn run<'a: 's, 's>(
        &self,
        reader: &mut Reader<'a, '_>,
        out: &mut Block<f64>,
        scratch: &'s mut Vec<f64>,
    ) -> Lane<'s, f64> {
        match self {
            Self::Operand => {
                let index = reader.next;
                reader.next += 1;
                return match reader.own {
                    Some((own, values)) if own == index => values,
                    _ => reader.sources[index].lane(reader.start, out.len(), scratch),
                };
            }
            Self::Function(function, argument) => match argument.run(reader, out, scratch) {
                Lane::Output => function.replace(None, out),
                values => function.replace(Some(&values.written_out(out)), out),
            },
            Self::Arithmetic(operation, sides) => {
                let (left, mut buffer) = (sides[0].run(reader, out, scratch), Vec::new());
                let right = if matches!(left, Lane::Output) && !matches!(sides[1], Self::Operand) {
                    Lane::Each(memory::scratch(&mut buffer, out.len(), |spare| {
                        sides[1].run(reader, spare, &mut Vec::new());
                    }))
                } else {
                    sides[1].run(reader, out, &mut buffer)
                };
                operation.run(left, right, out);
            }
        }
        Lane::Output
    }
}
