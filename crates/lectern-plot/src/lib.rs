//! One figure model, drawn by plotly, as PNG or SVG, or in a terminal.
