//! What a figure holds, apart from any way of drawing it.

pub mod axes;
pub mod boxes;
pub mod color;
pub mod color_key;
pub mod contour;
mod contour_labels;
pub mod figure;
pub mod grid;
pub mod layer;
pub mod series;
pub mod style;
pub mod surface;

/// The least and greatest finite value.
pub fn finite_range(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let [low, high] = finite.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], v| [low.min(v), high.max(v)]);
    (low <= high).then_some([low, high])
}
