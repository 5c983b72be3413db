//! The signs that LAPACK gives the singular vectors of a small square matrix. NumPy's `multivariate_normal` draws along
//! those vectors, so a seed gives the same numbers only with the same signs.
//!
//! No rule gives them: they follow from the reflections and from each QR sweep, so this takes the same steps.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};

/// Above this order LAPACK divides and conquers.
const SMALL: usize = 25;
/// An entry beside the diagonal is negligible below this share of its neighbours.
const TOLERANCE: f64 = 49.35 * f64::EPSILON;

/// Turns round those pairs of columns of `u` and `v`, the singular vectors of `a`, that LAPACK has the other way.
pub fn match_lapack(a: ArrayView2<f64>, mut u: ArrayViewMut2<f64>, mut v: ArrayViewMut2<f64>) {
    if !a.is_square() || a.nrows() > SMALL {
        return;
    }
    let theirs = left_vectors(a.to_owned());
    for (mut u, mut v) in u.columns_mut().into_iter().zip(v.columns_mut()) {
        let cosines = theirs.columns().into_iter().map(|column| column.dot(&u));
        if cosines.max_by(|a, b| a.abs().total_cmp(&b.abs())).is_some_and(|cosine| cosine < 0.0) {
            u *= -1.0;
            v *= -1.0;
        }
    }
}

/// The normal, of length √2, of the mirror that takes `x` to its first axis. It is zero if `x` lies there.
fn mirror(x: ArrayView1<f64>) -> Array1<f64> {
    let mut normal = x.to_owned();
    if x.iter().skip(1).all(|&value| value == 0.0) {
        return normal * 0.0;
    }
    normal[0] += x.dot(&x).sqrt().copysign(x[0]);
    &normal * (2.0 / normal.dot(&normal)).sqrt()
}

fn reflect_rows(mut a: ArrayViewMut2<f64>, normal: &Array1<f64>) {
    for mut row in a.rows_mut() {
        let along = row.dot(normal);
        row.scaled_add(-along, normal);
    }
}

fn rotate_columns(u: &mut ArrayViewMut2<f64>, at: usize, (sin, cos): (f64, f64)) {
    for mut row in u.rows_mut() {
        (row[at], row[at + 1]) = (cos * row[at] + sin * row[at + 1], cos * row[at + 1] - sin * row[at]);
    }
}

/// In no order.
fn left_vectors(mut a: Array2<f64>) -> Array2<f64> {
    let n = a.nrows();
    let mut u = Array2::eye(n);
    for at in 1..n {
        let normal = mirror(a.slice(s![at - 1.., at - 1]));
        reflect_rows(a.slice_mut(s![at - 1.., ..]).reversed_axes(), &normal);
        reflect_rows(u.slice_mut(s![.., at - 1..]), &normal);
        let normal = mirror(a.slice(s![at - 1, at..]));
        reflect_rows(a.slice_mut(s![.., at..]), &normal);
    }
    let (mut d, mut e) = (a.diag().to_vec(), Vec::from_iter((1..n).map(|at| a[[at - 1, at]])));
    let floor = TOLERANCE * least_values(&d, &e).fold(f64::INFINITY, f64::min) / (n as f64).sqrt();
    let (mut swept, mut is_upward) = (0..0, false);
    for _ in 0..30 * n {
        // The last block that is not yet diagonal.
        let Some(last) = e.iter().rposition(|e| e.abs() > floor).map(|at| at + 1) else { break };
        let first = e[..last].iter().rposition(|e| e.abs() <= floor).map_or(0, |at| at + 1);
        let (d, e, mut u) = (&mut d[first..=last], &mut e[first..last], u.slice_mut(s![.., first..=last]));
        if let ([f, h], [g]) = (&*d, &*e) {
            let (sin, cos) = ((2.0 * g * h).atan2(f * f + g * g - h * h) / 2.0).sin_cos();
            rotate_columns(&mut u, 0, if h.abs() > f.abs() && sin < 0.0 { (-sin, -cos) } else { (sin, cos) });
            e[0] = 0.0;
            continue;
        }
        if first >= swept.end || last < swept.start {
            is_upward = d[0].abs() < d[last - first].abs();
        }
        // An upward sweep is a downward one of the transpose, read backwards.
        let turn = |values: &mut [f64]| {
            if is_upward {
                values.reverse();
            }
        };
        [&mut *d, &mut *e].into_iter().for_each(turn);
        if is_upward {
            u.invert_axis(Axis(1));
        }
        if sweep(d, e, n, &mut |at, sides| rotate_columns(&mut u, at, sides[usize::from(!is_upward)])) {
            swept = first..last + 1;
        }
        [d, e].into_iter().for_each(turn);
    }
    u
}

/// Demmel and Kahan's estimates of the least singular value of each leading block.
fn least_values<'a>(d: &'a [f64], e: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    d.iter().zip([0.0].iter().chain(e)).scan(1.0, |least, (d, e): (_, &f64)| {
        *least = d.abs() * (*least / (*least + e.abs()));
        Some(*least)
    })
}

/// The sine and cosine that turn `(f, g)` to the first axis, and where it lands.
fn rotation(f: f64, g: f64) -> ((f64, f64), f64) {
    let length = f.hypot(g).copysign(f);
    (if g == 0.0 { (0.0, 1.0) } else { (g / length, f / length) }, length)
}

/// One QR sweep of the bidiagonal matrix `d`, `e`, which tells `rotate` of each rotation on the right and on the left.
/// False if it found a negligible entry instead.
fn sweep(d: &mut [f64], e: &mut [f64], order: usize, rotate: &mut dyn FnMut(usize, [(f64, f64); 2])) -> bool {
    let (last, least) = (e.len(), Vec::from_iter(least_values(d, e)));
    let at_end = (e[last - 1].abs() <= TOLERANCE * d[last].abs()).then_some(last - 1);
    if let Some(at) = at_end.or_else(|| (0..last).find(|&at| e[at].abs() <= TOLERANCE * least[at])) {
        e[at] = 0.0;
        return false;
    }
    let largest = d.iter().chain(&*e).fold(0.0, |most, value| value.abs().max(most));
    let (f, g, h) = (d[last - 1].abs(), e[last - 1], d[last].abs());
    let is_graded = least.iter().any(|least| order as f64 * TOLERANCE * least / largest <= f64::EPSILON / 2.0);
    let shift = if is_graded { 0.0 } else { 2.0 * f * h / ((f + h).hypot(g) + (f - h).hypot(g)) };
    let (mut f, mut g) = (if is_graded { d[0] } else { d[0] - shift * shift / d[0] }, e[0]);
    for at in 0..last {
        let (right @ (sin, cos), length) = rotation(f, g);
        if at > 0 {
            e[at - 1] = length;
        }
        (f, g) = (cos * d[at] + sin * e[at], sin * d[at + 1]);
        (e[at], d[at + 1]) = (cos * e[at] - sin * d[at], cos * d[at + 1]);
        let (left @ (sin, cos), length) = rotation(f, g);
        (d[at], f, d[at + 1]) = (length, cos * e[at] + sin * d[at + 1], cos * d[at + 1] - sin * e[at]);
        if at + 1 < last {
            (g, e[at + 1]) = (sin * e[at + 1], cos * e[at + 1]);
        }
        rotate(at, [right, left]);
    }
    e[last - 1] = f;
    true
}
