//! Odd uses at the edges of what Rhai and the values allow.

use crate::{Bench, check};

#[test]
fn lists_sort_whatever_kind_of_number_they_hold() {
    check(
        r#"
        let a = [3.5, 1.5, 2.5]; a.sort(|x, y| x - y); a ==> [1.5, 2.5, 3.5]
        [0.2, 0.3, 0.1].order(|x, y| y - x) ==> [0.3, 0.2, 0.1]
        let a = [3, 1, 2]; a.sort(|x, y| x < y); a ==> [1, 2, 3]
        let a = [3, nan, 1.5, 2]; a.sort(); a ==> [1.5, 2, 3, nan]
        [1, 2.5, 2].order_desc() ==> [2.5, 2, 1]
        [2, 1].order(|x, y| "less") !! from the comparison
        [2.0, nan].order(|x, y| x - y) !! not the number nan
        let a = [1, 3, 2, 4, 5]; a.dedup(|x, y| x % 2 == y % 2); a ==> [1, 2, 5]
        let a = [1, 1]; a.dedup(|x, y| nothing(x)); a !! no function called `nothing`
        "#,
    );
}

#[test]
fn counts_do_not_wrap_and_long_text_is_whole() {
    check(
        r#"
        enumerate([1, 2], 9223372036854775807) !! overflows
        len(-9223372036854775807..9223372036854775807) > 0 ==> true
        let a = []; a.pad(50000, 1); [len(`${a}`), len("" + a), len(to_string(a))] ==> [150000, 150000, 150000]
        "#,
    );
}

/// Dropped on the test's own small stack, where even these lengths would overflow a recursion.
#[test]
fn a_long_chain_is_freed_link_by_link() {
    for link in ["let g = f; f = || g;", "let g = [[f]]; f = || g;", r#"f = KernelRidge(kernel = Fn("k").curry(f));"#] {
        let bench = Bench::new();
        let chain = bench.interpreter.evaluate(&format!("let f = || 1; for i in 0..100000 {{ {link} }} take(f)"));
        assert!(chain.is_ok_and(|chain| !chain.is_unit()), "{link}");
    }
    for link in
        ["a = [a];", "a = [take(a)];", "a.push([a.pop()]);", "a = [a]; a[0].push(1);", "a = [object(#{next: a})];"]
    {
        assert_eq!(Bench::new().run(&format!("let a = [[]]; for i in 0..100000 {{ {link} }} len(a)")), "1", "{link}");
    }
    check(
        r#"
        let a = []; for i in 0..30000 { a = [a]; } a == a !! nested more than 20000 deep
        let a = []; for i in 0..30000 { a = [a]; } copy(a) !! nested more than 20000 deep
        let a = [1]; loop { a = zip(a); } !! nested more than 20000 deep
        "#,
    );
}

#[test]
fn a_line_break_can_be_named_in_an_error() {
    check(r"'\n' * 2 !! the text '\n' and");
}
