//! What a script cannot see: who shares a buffer, and what an error or an interrupt leaves behind.

use std::rc::Rc;

use ndarray::{Array2, s};
use proptest::prelude::*;

use super::*;
use crate::monitor::{Interrupt, Monitor, with_monitor};

const SUBTRACT: Binary = Binary::Arithmetic(Arithmetic::Subtract);

fn numbered(rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, columns), |(row, column)| (row * columns + column) as f64)
}

fn address(array: &Array) -> *const f64 {
    array.numbers().unwrap().as_ptr()
}

#[test]
fn a_temporary_gives_its_buffer_and_a_shared_array_keeps_its_values() {
    let (temporary, kept) = (Array::from(numbered(3, 2)), Array::from(numbered(3, 2)));
    let buffer = address(&temporary);
    let difference = SUBTRACT.apply(kept.clone().into(), temporary.into()).unwrap();
    let result = Unary::Function(Function::Exp).apply(difference).unwrap().into_array();
    assert_eq!((address(&result), result.to_vec().unwrap()), (buffer, vec![1.0; 6]));
    assert_eq!(kept, numbered(3, 2).into());
    assert_eq!(address(&kept.clone().t()), address(&kept));
}

#[test]
fn an_update_is_in_place_and_a_failed_one_changes_nothing() {
    let mut w = Array::from(vec![5.0, 7.0]);
    let buffer = address(&w);
    assert_eq!(SUBTRACT.update(&mut w, 1.0.into()), Ok(None));
    assert!(SUBTRACT.update(&mut w, Array::from(vec![1.0; 3]).into()).is_err());
    assert!(w.assign(&[Index::Array(vec![0.0, 2.0].into())], 0.0.into()).is_err());
    assert_eq!((address(&w), w.to_vec().unwrap()), (buffer, vec![4.0, 6.0]));
}

#[test]
fn holding_a_row_does_not_make_each_assignment_copy_the_matrix() {
    let mut matrix = Array::from(numbered(100, 100));
    let buffer = address(&matrix);
    let row = matrix.item(3).unwrap();
    matrix.assign(&[Index::At(3), Index::At(0)], (-1.0).into()).unwrap();
    let half = |start, stop| [Index::Slice(Slice { start, stop, step: None })];
    let top = matrix.get(&half(None, Some(50))).unwrap();
    matrix.assign(&half(Some(50), None), top).unwrap();
    assert_eq!(address(&matrix), buffer);
    assert_eq!(row.into_array().item(0), Ok(300.0.into()));
    assert_eq!(matrix.get(&[Index::At(53), Index::At(0)]), Ok((-1.0).into()));
}

#[test]
fn an_interrupt_stops_large_work_but_never_half_way_through_a_variable() {
    struct Impatient;
    impl Monitor for Impatient {
        fn warn(&self, _: &str) {}
        fn progress(&self, _: &str, _: usize, _: usize) {}
        fn interrupt(&self) -> Interrupt {
            let interrupt = Interrupt::default();
            interrupt.raise();
            interrupt
        }
    }
    let mut large = Array::full(&[1 << 20], 3.0).unwrap();
    let descending = arange(1e6, 0.0, -1.0).unwrap();
    with_monitor(Rc::new(Impatient), || {
        assert!(SUBTRACT.apply(large.clone().into(), 1.0.into()).is_err());
        assert!(descending.sort(None).is_err());
        assert_eq!(SUBTRACT.update(&mut large, 1.0.into()), Ok(None));
    });
    assert_eq!(large, Array::full(&[1 << 20], 2.0).unwrap());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_layout_broadcasts_as_ndarray_does(
        rows in 1..90usize,
        columns in 1..90usize,
        layouts in [0..7u8, 0..7u8],
    ) {
        let [a, b] = layouts.map(|layout| match layout {
            0 => numbered(rows, columns),
            1 => numbered(columns, rows).reversed_axes(),
            2 => numbered(rows, 2 * columns).slice_move(s![..;-1, ..;2]),
            3 => numbered(rows, columns + 1).slice_move(s![.., 1..]),
            4 => numbered(1, columns),
            5 => numbered(rows, 3).slice_move(s![.., 1..2]),
            _ => numbered(1, 1),
        });
        let expected = Operand::from(Array::from(&a - &b));
        let [a, b] = [a, b].map(|values| Operand::from(Array::from(values)));
        prop_assert_eq!(&SUBTRACT.apply(a.clone(), b.clone()).unwrap(), &expected);
        prop_assert_eq!(&SUBTRACT.apply(a, b).unwrap(), &expected);
    }
}
