//! The PNG canvas.

use std::collections::HashMap;

use tiny_skia::{FillRule, LineJoin, Mask, Paint, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use super::geometry::{Rect, cells_inside, marker_outline};
use super::{Canvas, Dot, Lettering, Sampler, font, furniture};
use crate::interrupt::until_raised;
use crate::model::color::Color;
use crate::model::layer::{Pen, Point};
use crate::model::style::Marker;
use crate::sheet::Sheet;

/// Markers are placed to this fraction of a pixel.
const PHASES: f64 = 4.0;
/// Of markers wider than this many pixels, only the last stamp is kept.
const MAX_KEPT_STAMP: f64 = 150.0;
/// Filling slows with the square of the edges that cross a row, so a long line is stroked in pieces of this many points.
const PIECE: usize = 200;
/// For the same reason, an area with more points than this is filled plainly.
const MAX_SMOOTH_POINTS: usize = 5000;
/// A line longer than this many pixels is a solid tangle, which a hairline draws alike and much sooner.
const TANGLE: f64 = 400_000.0;

struct Raster {
    pixmap: Pixmap,
    scale: f64,
}

pub fn render(sheet: &Sheet<'_>, scale: f64) -> Vec<u8> {
    let mut raster = Raster::new(sheet.size, scale);
    raster.pixmap.data_mut().fill(255);
    furniture::paint(&mut raster, sheet);
    // The page is opaque, so its premultiplied bytes are plain ones too.
    encode(raster.pixmap.data(), raster.sides())
}

/// A picture of `rect` with only these markers on it.
pub(super) fn render_dots(dots: &[Dot], marker: Marker, edge: Option<Pen>, rect: Rect, scale: f64) -> Vec<u8> {
    let mut raster = Raster::new(rect.size(), scale);
    let moved: Vec<_> = dots.iter().map(|dot| Dot { at: [0, 1].map(|i| dot.at[i] - rect.min[i]), ..*dot }).collect();
    raster.dots(&moved, marker, edge, Rect::new([0.0; 2], rect.size()));
    let sides = raster.sides();
    encode(&raster.pixmap.take_demultiplied(), sides)
}

pub(super) fn encode(rgba: &[u8], [width, height]: [u32; 2]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    // Small pictures are the ones that notebooks hold by the dozen, and cost little to pack well.
    encoder.set_deflate_compression(png::DeflateCompression::Level(if width * height < 650_000 { 4 } else { 1 }));
    encoder.set_filter(png::Filter::Up);
    encoder.write_header().and_then(|mut writer| writer.write_image_data(rgba)).expect("the pixels match the size");
    bytes
}

fn paint(Color([r, g, b, a]): Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(r, g, b, a);
    paint
}

fn path<'a>(lines: impl IntoIterator<Item = &'a [Point]>, place: impl Fn(Point) -> Point) -> Option<Path> {
    let mut path = PathBuilder::new();
    for line in lines {
        for (index, &point) in line.iter().enumerate() {
            let [x, y] = place(point).map(|v| v as f32);
            if index == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        if line.len() > 2 && line.first() == line.last() {
            path.close();
        }
    }
    path.finish()
}

/// Lays `color` over a pixel, two channels at a time and with no branch, so that a row of them vectorises.
fn blend(pixel: &mut [u8; 4], color: Color, coverage: u8) {
    const PAIR: u32 = 0x00ff_00ff;
    let share = (u32::from(color.0[3]) * u32::from(coverage) + 255) >> 8;
    let (share, old, new) = (share + (share >> 7), u32::from_le_bytes(*pixel), u32::from_le_bytes(color.opaque().0));
    let mix = |shift: u32| {
        (((old >> shift & PAIR) * (256 - share) + (new >> shift & PAIR) * share + 0x0080_0080) >> 8) & PAIR
    };
    *pixel = (mix(0) | mix(8) << 8).to_le_bytes();
}

/// Part of a marker drawn once, to be pressed many times.
struct Stamp {
    mask: Mask,
    /// From the marker's pixel to the mask's top left corner.
    offset: [i64; 2],
}

/// The inside and the edge of a marker whose middle lies at `phase` within a pixel.
fn stamps_of(marker: Marker, size: f64, phase: Point, edge: Option<f64>) -> [Option<Stamp>; 2] {
    let mut outline = marker_outline(marker, size);
    outline.push(outline[0]);
    let inside = path([&outline[..]], |point| [0, 1].map(|i| point[i] + phase[i]));
    let stroke = |width: f64| Stroke { width: width as f32, line_join: LineJoin::Round, ..Stroke::default() };
    let rim = edge.and_then(|width| inside.as_ref()?.stroke(&stroke(width), 1.0));
    [inside, rim].map(|path| {
        let bounds = path.as_ref()?.bounds();
        let (left, top) = (bounds.left().floor(), bounds.top().floor());
        let mut mask = Mask::new((bounds.right() - left).ceil() as u32, (bounds.bottom() - top).ceil() as u32)?;
        mask.fill_path(&path?, FillRule::Winding, true, Transform::from_translate(-left, -top));
        Some(Stamp { mask, offset: [left as i64, top as i64] })
    })
}

impl Raster {
    fn new(size: [f64; 2], scale: f64) -> Self {
        let [width, height] = size.map(|side| ((side * scale).round() as u32).max(1));
        Self { pixmap: Pixmap::new(width, height).expect("a figure's size is bounded"), scale }
    }

    fn sides(&self) -> [u32; 2] {
        [self.pixmap.width(), self.pixmap.height()]
    }

    /// The columns and rows of the pixels of `rect`.
    fn pixels(&self, rect: Rect) -> [std::ops::Range<usize>; 2] {
        let snap = |i: usize, v: f64| ((v * self.scale).round() as usize).min(self.sides()[i] as usize);
        [0, 1].map(|i| snap(i, rect.min[i])..snap(i, rect.max[i]))
    }

    fn press(
        &mut self,
        Stamp { mask, offset }: &Stamp,
        at: [i64; 2],
        color: Color,
        clip: &[std::ops::Range<usize>; 2],
    ) {
        let (sides, width) = ([mask.width(), mask.height()].map(i64::from), self.pixmap.width() as usize);
        let corner = [0, 1].map(|i| at[i] + offset[i]);
        let [columns, rows] =
            [0, 1].map(|i| corner[i].max(clip[i].start as i64)..(corner[i] + sides[i]).min(clip[i].end as i64));
        let (pixels, coverage) = (self.pixmap.data_mut().as_chunks_mut().0, mask.data());
        for row in rows.filter(|_| !columns.is_empty()) {
            let coverage = &coverage[((row - corner[1]) * sides[0] + columns.start - corner[0]) as usize..];
            let pixels = &mut pixels[row as usize * width..][columns.start as usize..columns.end as usize];
            pixels.iter_mut().zip(coverage).for_each(|(pixel, &coverage)| blend(pixel, color, coverage));
        }
    }
}

impl Canvas for Raster {
    fn stroke(&mut self, lines: &[Vec<Point>], pen: Pen) {
        let scale = self.scale;
        let length =
            |line: &[Point]| line.windows(2).map(|p| (p[1][0] - p[0][0]).hypot(p[1][1] - p[0][1])).sum::<f64>();
        let is_tangle = lines.iter().map(|line| length(line)).sum::<f64>() > TANGLE;
        let mut paint = paint(pen.color);
        paint.anti_alias = !is_tangle;
        let pattern: Vec<_> =
            pen.dash.pattern().iter().map(|part| (part * pen.width.max(0.5) * scale) as f32).collect();
        for line in lines {
            // Level and upright lines sit on whole pixels, which keeps frames and grids crisp.
            let is_square = line.len() <= 5 && line.windows(2).all(|p| p[0][0] == p[1][0] || p[0][1] == p[1][1]);
            let width = if is_square { (pen.width * scale - 0.01).round().max(1.0) } else { pen.width * scale };
            let half = width % 2.0 / 2.0;
            let place =
                |point: Point| point.map(|v| if is_square { (v * scale - half).round() + half } else { v * scale });
            let mut done = 0.0;
            for start in until_raised((0..line.len().saturating_sub(1)).step_by(PIECE)) {
                let piece = &line[start..line.len().min(start + PIECE + 1)];
                // On a thin line a round join looks no different, and costs more.
                let line_join = if width > 4.0 { LineJoin::Round } else { LineJoin::Bevel };
                let mut stroke = Stroke { width: 0.0, line_join, ..Stroke::default() };
                if !is_tangle {
                    (stroke.width, stroke.dash) = (width as f32, StrokeDash::new(pattern.clone(), done as f32));
                }
                if let Some(path) = path([piece], place) {
                    self.pixmap.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
                }
                done += length(piece) * scale;
            }
        }
    }

    fn fill(&mut self, outlines: &[Vec<Point>], color: Color) {
        if outlines.iter().map(Vec::len).sum::<usize>() > MAX_SMOOTH_POINTS {
            let inside = cells_inside(outlines, [1.0 / self.scale; 2], self.sides().map(|side| side as usize));
            let pixels = self.pixmap.data_mut().as_chunks_mut().0;
            inside.for_each(|index| blend(&mut pixels[index], color, 255));
        } else if let Some(path) = path(outlines.iter().map(Vec::as_slice), |point| point.map(|v| v * self.scale)) {
            // Areas that meet would show a seam if both were smoothed.
            let paint = Paint { anti_alias: color.0[3] < 255, ..paint(color) };
            self.pixmap.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
        }
    }

    fn dots(&mut self, dots: &[Dot], marker: Marker, edge: Option<Pen>, clip: Rect) {
        let (clip, scale) = (self.pixels(clip), self.scale);
        let mut stamps = HashMap::new();
        for dot in until_raised(dots) {
            // Large markers need no fine steps, which bounds the stamps kept.
            let steps = if dot.size * scale < 40.0 { PHASES } else { 1.0 };
            let at = dot.at.map(|v| (v * scale * steps).round() / steps);
            let (size, phase) = ((dot.size * scale * steps).ceil() / steps, at.map(|v| v - v.floor()));
            let key = [size, phase[0], phase[1]].map(|v| (v * PHASES) as u16);
            if dot.size * scale > MAX_KEPT_STAMP && !stamps.contains_key(&key) {
                stamps.clear();
            }
            let masks =
                stamps.entry(key).or_insert_with(|| stamps_of(marker, size, phase, edge.map(|pen| pen.width * scale)));
            for (mask, color) in masks.iter().zip([Some(dot.color), edge.map(|pen| pen.color)]) {
                if let (Some(mask), Some(color)) = (mask, color) {
                    self.press(mask, at.map(|v| v.floor() as i64), color, &clip);
                }
            }
        }
    }

    fn image(&mut self, rect: Rect, sample: Sampler<'_>) {
        let [columns, rows] = self.pixels(rect);
        let [xs, ys] =
            [&columns, &rows].map(|range| range.clone().map(|i| (i as f64 + 0.5) / self.scale).collect::<Vec<_>>());
        let width = self.pixmap.width() as usize;
        for (row, colors) in rows.zip(sample(&xs, &ys).chunks(xs.len().max(1))) {
            let pixels = self.pixmap.data_mut().as_chunks_mut().0[row * width + columns.start..].iter_mut();
            pixels.zip(colors).for_each(|(pixel, &color)| blend(pixel, color, 255));
        }
    }

    fn text(&mut self, text: &str, at: Point, lettering: Lettering) {
        let mut path = PathBuilder::new();
        let size = lettering.size * self.scale;
        for (line, down) in font::baselines(text, lettering) {
            let origin = [-font::line_width(&line, size) * lettering.align[0].share(), down * self.scale];
            font::trace(&mut path, &line, origin.map(f64::round), size);
        }
        let [x, y] = at.map(|v| (v * self.scale).round() as f32);
        let place = Transform::from_rotate(-lettering.angle as f32).post_translate(x, y);
        if let Some(path) = path.finish() {
            self.pixmap.fill_path(&path, &paint(lettering.color), FillRule::Winding, place, None);
        }
    }

    fn bar(&mut self, rect: Rect, color: Color, edge: Option<Pen>) {
        // A bar thinner than a pixel still shows.
        let (least, width) = (1.0 / self.scale, self.pixmap.width() as usize);
        let [columns, rows] = self.pixels(Rect::new(rect.min, rect.size().map(|side| side.max(least))));
        for row in self.pixmap.data_mut().chunks_mut(4 * width).take(rows.end).skip(rows.start) {
            let pixels = &mut row.as_chunks_mut().0[columns.clone()];
            if color.0[3] == 255 {
                pixels.fill(color.0)
            } else {
                pixels.iter_mut().for_each(|pixel| blend(pixel, color, 255))
            }
        }
        edge.into_iter().for_each(|pen| self.stroke(&[rect.outline()], pen));
    }
}
