//! Odd uses at the edges of what Rhai and the values allow.

use crate::check;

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
        let a = []; for i in 0..30000 { a = [take(a)]; } let b = a; !! nested more than 20000 deep
        "#,
    );
}

#[test]
fn a_line_break_can_be_named_in_an_error() {
    check(r"'\n' * 2 !! the text '\n' and");
}
