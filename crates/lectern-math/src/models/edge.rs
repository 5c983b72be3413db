use crate::monitor;
use crate::text::brief;

/// Warns if the chosen value is at an end of those tried, there is more beyond it, and the error is still falling there.
/// `tried` pairs values with their errors.
pub(crate) fn warn_of_edge(name: &str, tried: &[(f64, f64)], chosen: f64) {
    let mut values: Vec<f64> = tried.iter().map(|&(value, _)| value).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    let own = name.rsplit("__").next().unwrap_or(name);
    let is_count = own == "k" || own.starts_with("n_") || own.ends_with("degree") || own.ends_with("depth");
    let (neighbour, side) = match values[..] {
        [first, second, _, ..] if chosen == first && first != 0.0 && !(is_count && first == 1.0) => (second, "smaller"),
        [.., _, second, last] if chosen == last && !(name.ends_with("l1_ratio") && last == 1.0) => (second, "larger"),
        _ => return,
    };
    let error_at = |at: f64| {
        tried.iter().filter(|(value, _)| *value == at).fold(f64::INFINITY, |least, (_, error)| error.min(least))
    };
    // Towards zero a slight gain only levels off, but upwards it can grow without end.
    let slight = if side == "smaller" { 1e-2 } else { 1e-9 };
    if error_at(neighbour) - error_at(chosen) > slight * error_at(chosen).abs() {
        monitor::warn(format!("the best {name}, {}, is at the edge of its grid: try {side} values too", brief(chosen)));
    }
}
