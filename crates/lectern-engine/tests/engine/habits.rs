//! What a Python user types, and the repair that it gets.

use crate::{Bench, check};

#[test]
fn floor_division_is_refused_with_both_operands() {
    check(
        r#"
        fn half(n) {⏎  n // 2⏎} !! `div(n, 2)`
        fn half(n) { n // 2 } !! `div(n, 2)`
        fn part(n, k) {⏎  n // k⏎} !! `div(n, k)`
        fn part(n) {⏎  n // k⏎}⏎let k = 2; !! `div(n, k)`
        let f = |n, k| n // k !! `div(n, k)`
        for [a, b] in [[7, 2]] {⏎  a // b⏎} !! `div(a, b)`
        let n = 7;⏎n // 2 !! `div(n, 2)`
        let n = 7;⏎n // 2  # half !! `div(n, 2)`
        let n = 7;⏎n // 2 // half !! `div(n, 2)`
        let a = [1]; let mid = len(a) // 2; !! `div(len(a), 2)`
        let a = [1]; sum(a) // len(a) !! `div(sum(a), len(a))`
        let X = eye(2); X.shape[0] // X.shape[1] + 1 !! `div(X.shape[0], X.shape[1])`
        let n = 7; 1 + n * (n - 1) // 2 !! `div(n * (n - 1), 2)`
        let n = 7; 1 - -n ** 2 // -2.5 !! `div(-n ** 2, -2.5)`
        let n = 7; (n + 1) // (n - 1) * 2 !! `div(n + 1, n - 1)`
        let n = 7; (n + 1) * (n) // 2 ** n !! `div((n + 1) * (n), 2 ** n)`
        let a = [1]; a[len(a) // 2] !! `div(len(a), 2)`
        let a = [1]; a[len(a) // 2:] !! `div(len(a), 2)`
        let n = 7; [n // 2,⏎] !! `div(n, 2)`
        let n = 7; [n // 2, 3,⏎4] !! `div(n, 2)`
        let n = 7; if n // 2 == 3 {⏎1 } !! `div(n, 2)`
        let n = 7; print(`${n // 2}`); !! `div(n, 2)`
        fn f(n) { return n // 2;⏎} !! `div(n, 2)`
        let n = 7; while n > 0 {⏎  n //= 2;⏎} !! `n = div(n, 2)`
        sqrt(81) // 9 !! `div(sqrt(81), 9)` to divide and round down, or `/* 9 */`
        "#,
    );
}

#[test]
fn a_remark_after_a_value_is_a_comment() {
    check(
        r#"
        [1, // 2⏎3 // the last⏎] ==> [1, 3]
        let x = 1; x // the mean ==> 1
        let x = 1; x // x is the mean ==> 1
        let x = 1; x // mean ==> 1
        let x = 1; [2, // two⏎x // x⏎] ==> [2, 1]
        let x = 1; x // 2 items ==> 1
        let x = 1; x // 50% ==> 1
        let x = 1; x // = 1 ==> 1
        let x = 1; x // x = 1 ==> 1
        let x = 1; 2 // x-axis ==> 2
        let n = 1; 2 // O(n) ==> 2
        let n = 1; 2 // shape (n) ==> 2
        let n = 1; 2 // (n, 2) ==> 2
        let n = 1; 2 // [n] ==> 2
        let n = 1; 2 // n, the count ==> 2
        let n = 1; 2 // n: the count (see above) ==> 2
        let n = 1; 2 // 1) the first ==> 2
        fn f(k) { k } 2 // k ==> 2
        { let k = 1; } 2 // k ==> 2
        let f = |k| k; 2 // k ==> 2
        let x = 1; x; // 2⏎x ==> 1
        sqrt(81) /* 9 */ ==> 9.0
        "#,
    );
}

#[test]
fn notebook_habits_get_their_repairs() {
    check(
        r#"
        let [fig, ax] = subplots(); !! `let ax = subplots();`
        let [fig, axes] = subplots(1, 2, figsize = [8, max(3, 4)]); !! `let axes = subplots(1, 2, figsize = [8, max(3, 4)]);`
        let [fig, [a, b]] = subplots(1, 2); !! `let [a, b] = subplots(1, 2);`
        fig, (a, b) = plt.subplots(1, 2) !! `let [a, b] = subplots(1, 2);`
        let [_, ax] = subplots(1, 2); !! `let ax = subplots(1, 2);`
        let [left, right] = subplots(1, 2); 1 ==> 1
        let [fig1, fig2] = subplots(1, 2); 1 ==> 1
        %matplotlib inline !! delete this line
        %timeit sum([1]) !! timestamp()
        %%time⏎sum([1]) !! `%%time`
        %pip install numpy !! built in
        !pip install numpy !! built in
        !wget data.csv !! terminal
        !ls !! terminal
        let done = true; !done⏎let a = 1; !! `;`
        let done = true; !done and true !! `&&`
        time() !! timestamp()
        time.time() !! timestamp()
        table(["a"], [[1]]).isnull() !! isna()
        table(["a"], [[1]]).to_numpy() !! to_matrix()
        with open("a") as f: !! read_csv
        print(*[1, 2]) !! spread
        @cache⏎fn f() { } !! decorators
        "#,
    );
}

#[test]
fn the_repair_for_a_class_is_a_model() {
    let bench = Bench::new();
    let error = bench.error("class Mean:\n    pass");
    let repair = error.split('`').nth(3).unwrap();
    assert_eq!(bench.json(&format!("{repair} Mean().fit([0, 1], [1, 3]).predict([5])")), serde_json::json!([2.0]));
}

#[test]
fn a_method_that_python_reads_otherwise_is_refused() {
    check(
        r#"
        array([3, 1]).div(2) !! `x / 2` for the exact quotient, or `div(x, 2)`
        table(["a"], [[3, 1]]).div(2) !! two readings
        let x = array([3, 1]); x.where(x > 1, 0) !! `where(x > 1, x, 0)`
        let x = array([3, 1]); (x > 0).where(x > 1, false) !! two readings
        let t = table(["a"], [[3, 1]]); t.where(t > 1, 0) !! two readings
        let t = table(["a", "s"], [[3, 1], ["u", "v"]]); t.s.where(t.a > 1, "w") !! two readings
        let t = table(["a"], [[3, 1]]); t["a"].diff() !! `x - x.shift(1)` for pandas', or `diff(x)`
        let x = array([3, 1]); x.cov(x) !! `cov(x, y)[0, 1]`
        "ridge regression".title() !! `title(s);` for a chart
        "k=v=w".split("=", 1) !! to cut once
        let n = 7; n.div(2) ==> 3
        div(array([3, 1]), 2) ==> [1. 0.]
        (array([3, 1]) > 1).where(5, 6) ==> [5. 6.]
        table(["a"], [[3, 1]]).diff().a ==> [nan -2.]
        "k=v=w".split("=", 2) ==> ["k", "v=w"]
        fn div(n) { this / n } array([3, 1]).div(2) ==> [1.5 0.5]
        "#,
    );
}

#[test]
fn the_position_of_an_extreme_is_never_that_of_a_nan() {
    check(
        r#"
        argmin([0.5, nan, 0.2]) !! position 1 is NaN
        array([[1, 2], [3, nan]]).argmax(axis = 0) !! `nanargmax(a)`
        argmax(table(["a"], [[1, nan]])) !! pandas would skip
        [nanargmin([0.5, nan, 0.2]), argmax(isnan([0.5, nan, 0.2]))] ==> [2, 1]
        nanargmax([nan, -inf]) ==> 1
        nanargmax([[1, nan], [2, nan]], axis = 0) !! no value but NaN
        "#,
    );
}

#[test]
fn brackets_after_a_sum_call_a_kernel_and_do_not_multiply() {
    check(
        r#"
        (2 * RBF(1) + WhiteKernel(3))([[0]]) ==> [[5.]]
        (1 + 2)(3 + 4) !! write a product with `*`
        (1 + 2)⏎(3 + 4) !! `;`
        "#,
    );
}
