//! Panels of three dimensions, as plotly's scenes.

use serde_json::{Value, json};

use super::{coordinate, merge, traces};
use crate::model::color::Color;
use crate::model::layer::Layer;
use crate::model::surface::{BOX, Camera, Spot};
use crate::sheet::Panel;

const READING: &str = "x: %{x:.6~g}<br>y: %{y:.6~g}<br>z: %{z:.6~g}<extra>%{fullData.name}</extra>";

/// `has_path` lets a path show through it, as it does in a picture.
pub fn surface(layer: &Layer, spots: &[Spot], columns: usize, has_path: bool) -> Value {
    let [x, y, z] = [0, 1, 2]
        .map(|i| spots.chunks(columns).map(|row| row.iter().map(|spot| spot[i]).collect::<Value>()).collect::<Value>());
    let mut trace = json!({
        "type": "surface", "x": x, "y": y, "z": z, "showscale": false, "hovertemplate": READING,
        "opacity": if has_path { layer.alpha.min(0.75) } else { layer.alpha },
        "contours": {"x": {"highlight": false}, "y": {"highlight": false}, "z": {"highlight": false}},
    });
    let plain = layer.colors[0].opaque().to_string();
    let colors = match &layer.mapped {
        Some((_, scale)) => json!({"colorscale": traces::opaque_stops(scale), "cmin": scale.low, "cmax": scale.high}),
        None => json!({"colorscale": [[0, plain], [1, plain]]}),
    };
    merge(&mut trace, colors);
    trace
}

pub fn path(layer: &Layer, spots: &[Spot]) -> Value {
    let [x, y, z] = [0, 1, 2].map(|i| spots.iter().map(|spot| spot[i]).collect::<Value>());
    let mut trace = json!({
        "type": "scatter3d", "x": x, "y": y, "z": z, "hovertemplate": READING,
        "mode": if layer.line.is_some() { "lines+markers" } else { "markers" },
        "marker": {"color": layer.color(0).to_string(), "size": layer.size(0) * 0.7},
    });
    if let Some(pen) = layer.line {
        // WebGL's lines and markers come out thinner and larger than their flat kin.
        trace["line"] = traces::line(crate::model::layer::Pen { width: 2.5 * pen.width, ..pen });
    }
    trace
}

/// Text that a scene shows as it is. There plotly reads tags but no entities, so a space of no width spoils each tag.
/// An empty title would become the axis's letter.
fn lettered(text: &str) -> String {
    if text.is_empty() { " ".into() } else { crate::text::one_line(text, 80).replace('<', "<\u{200b}") }
}

/// The scene of a panel of `size` pixels, which takes up `domain` of the paper.
pub fn scene(panel: &Panel<'_>, camera: Camera, domain: [[f64; 2]; 2], size: [f64; 2]) -> Value {
    // Plotly fits the box to the height alone.
    let distance = 2.2 * (1.2 * size[1] / size[0]).max(1.0);
    let xyz = |[x, y, z]: Spot| json!({"x": x, "y": y, "z": z});
    let eye = Camera { elev: camera.elev.clamp(-89.9, 89.9), ..camera }.directions()[2].map(|part| part * distance);
    let mut scene = json!({
        "domain": {"x": domain[0], "y": domain[1]}, "aspectmode": "manual", "aspectratio": xyz(BOX),
        "camera": {"eye": xyz(eye), "center": xyz([0.0, 0.0, -0.1])},
        "dragmode": "turntable",
        // The reader's turn lasts when the chart is drawn again.
        "uirevision": "kept",
    });
    let (views, mut ticks) = ([panel.views[0], panel.views[1], panel.heights], panel.space_ticks(5));
    // At the floor, a height would be printed over the corner's own number.
    ticks[2].retain(|tick| panel.heights.share(tick.0) > 0.06);
    for (i, name) in ["xaxis", "yaxis", "zaxis"].into_iter().enumerate() {
        let (view, label) = (views[i], panel.space_labels()[i]);
        scene[name] = json!({
            "type": (["linear", "log", "date"][view.scale as usize]), "visible": !panel.axes.bare,
            "range": [coordinate(view.start, view.scale), coordinate(view.end, view.scale)],
            "title": {"text": lettered(label)},
            "gridcolor": Color::GRID.to_string(), "zeroline": false, "showspikes": false, "tickangle": 0,
        });
        scene[name]["tickvals"] = ticks[i].iter().map(|tick| coordinate(tick.0, view.scale)).collect();
        scene[name]["ticktext"] = ticks[i].iter().map(|tick| lettered(&tick.1)).collect();
    }
    scene
}
