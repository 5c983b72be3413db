//! The SVG canvas. Text stays text, so it can be searched and edited.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::geometry::{Rect, marker_outline};
use super::layout::FONT_FAMILY;
use super::{Canvas, Dot, Lettering, Sampler, font, furniture, raster};
use crate::model::color::Color;
use crate::model::layer::{Pen, Point};
use crate::model::style::Marker;
use crate::sheet::Sheet;
use crate::text::escape_html;

/// More markers than this would stall a viewer, so they are embedded as a picture.
const MAX_DOTS: usize = 20_000;
/// Samples to a pixel in an embedded picture.
const SHARPNESS: f64 = 2.0;

struct Svg(String);

/// Writing to a string cannot fail.
macro_rules! put {
    ($text:expr, $($argument:tt)*) => {{
        let _ = write!($text, $($argument)*);
    }};
}

pub fn render(sheet: &Sheet<'_>) -> String {
    let [width, height] = sheet.size.map(f64::round);
    let mut svg = Svg(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" width=\"{width}\" \
         height=\"{height}\" viewBox=\"0 0 {width} {height}\" font-family=\"{FONT_FAMILY}\" stroke-linejoin=\"round\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n"
    ));
    furniture::paint(&mut svg, sheet);
    svg.0 + "</svg>\n"
}

fn colored(part: &str, color: Color) -> String {
    let opacity = if color.0[3] < 255 { format!(" {part}-opacity=\"{:.3}\"", color.opacity()) } else { String::new() };
    format!("{part}=\"{}\"{opacity}", color.opaque())
}

fn stroked(pen: Pen) -> String {
    let parts: Vec<_> = pen.dash.pattern().iter().map(|part| format!("{:.2}", part * pen.width)).collect();
    let dashes = if parts.is_empty() { String::new() } else { format!(" stroke-dasharray=\"{}\"", parts.join(" ")) };
    format!("{} stroke-width=\"{:.2}\"{dashes}", colored("stroke", pen.color), pen.width)
}

fn placed(rect: Rect) -> String {
    let ([x, y], [width, height]) = (rect.min, rect.size());
    format!("x=\"{x:.2}\" y=\"{y:.2}\" width=\"{width:.2}\" height=\"{height:.2}\"")
}

impl Svg {
    fn path(&mut self, lines: &[Vec<Point>], look: &str) {
        if lines.is_empty() {
            return;
        }
        put!(self.0, "<path {look} d=\"");
        for line in lines {
            for (index, [x, y]) in line.iter().enumerate() {
                put!(self.0, "{}{x:.2} {y:.2}", if index == 0 { 'M' } else { 'L' });
            }
        }
        self.0 += "\"/>\n";
    }

    fn picture(&mut self, rect: Rect, png: &[u8]) {
        let data = BASE64_STANDARD.encode(png);
        put!(
            self.0,
            "<image {} preserveAspectRatio=\"none\" xlink:href=\"data:image/png;base64,{data}\"/>\n",
            placed(rect)
        );
    }
}

impl Canvas for Svg {
    fn stroke(&mut self, lines: &[Vec<Point>], pen: Pen) {
        self.path(lines, &format!("fill=\"none\" {}", stroked(pen)));
    }

    fn fill(&mut self, outlines: &[Vec<Point>], color: Color) {
        self.path(outlines, &colored("fill", color));
    }

    fn dots(&mut self, dots: &[Dot], marker: Marker, edge: Option<Pen>, clip: Rect) {
        if dots.len() > MAX_DOTS {
            return self.picture(clip, &raster::render_dots(dots, marker, edge, clip, SHARPNESS));
        }
        // An inner <svg> clips with no id, which could clash with another figure's on the same page.
        let ([x, y], [width, height]) = (clip.min, clip.size());
        let edge = edge.map(stroked).unwrap_or_default();
        put!(self.0, "<svg {} viewBox=\"{x:.2} {y:.2} {width:.2} {height:.2}\" {edge}>\n", placed(clip));
        for &Dot { at: [x, y], size, color } in dots {
            let fill = colored("fill", color);
            if matches!(marker, Marker::Circle | Marker::Point) {
                put!(self.0, "<circle cx=\"{x:.2}\" cy=\"{y:.2}\" r=\"{:.2}\" {fill}/>\n", size / 2.0);
            } else {
                let mut outline: Vec<_> = marker_outline(marker, size).iter().map(|p| [x + p[0], y + p[1]]).collect();
                outline.push(outline[0]);
                self.path(&[outline], &fill);
            }
        }
        self.0 += "</svg>\n";
    }

    fn image(&mut self, rect: Rect, sample: Sampler<'_>) {
        let counts = rect.size().map(|side| ((side * SHARPNESS) as u32).clamp(1, 2000));
        let [xs, ys] = [0, 1].map(|i| {
            (0..counts[i]).map(|k| rect.at([(f64::from(k) + 0.5) / f64::from(counts[i]); 2])[i]).collect::<Vec<_>>()
        });
        let rgba: Vec<_> = sample(&xs, &ys).into_iter().flat_map(|color| color.0).collect();
        self.picture(rect, &raster::encode(&rgba, counts));
    }

    fn text(&mut self, text: &str, [x, y]: Point, lettering: Lettering) {
        let anchor = ["start", "middle", "end"][lettering.align[0] as usize];
        let (size, fill) = (lettering.size, colored("fill", lettering.color));
        let turn = match lettering.angle {
            0.0 => String::new(),
            angle => format!(" transform=\"rotate({} {x:.2} {y:.2})\"", -angle),
        };
        for (line, down) in font::baselines(text, lettering) {
            put!(self.0, "<text x=\"{x:.2}\" y=\"{:.2}\" font-size=\"{size:.1}\" text-anchor=\"{anchor}\" ", y + down);
            put!(self.0, "{fill}{turn}>{}</text>\n", escape_html(&line));
        }
    }
}
