//! The terminal canvas: characters of 2 × 4 Braille dots, blocks and letters.

use unicode_width::UnicodeWidthChar;

use super::geometry::{Rect, cells_inside};
use super::{Canvas, Dot, Lettering, Sampler};
use crate::interrupt::until_raised;
use crate::model::color::Color;
use crate::model::layer::{Pen, Point};
use crate::model::style::{Dash, Marker};
use crate::text::lines;

/// Dots in a character, across and down.
pub const DOTS: [f64; 2] = [2.0, 4.0];
const BRAILLE: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
/// Stands in the cell that a wide character covers.
const COVERED: char = '\0';

#[derive(Clone, Copy, Default)]
struct Cell {
    dots: u8,
    glyph: Option<char>,
    /// Whether a line may replace the glyph.
    is_backdrop: bool,
    ink: Option<u8>,
    paper: Option<u8>,
}

pub struct Cells {
    cells: Vec<Cell>,
    width: usize,
    colour: bool,
}

/// The nearest of a terminal's 256 colours.
fn palette(Color([r, g, b, _]): Color) -> u8 {
    if r.max(g).max(b) - r.min(g).min(b) < 12 {
        return 232 + (g.saturating_sub(3) / 10).min(23);
    }
    let level = |v: u8| if v < 48 { 0 } else { (v.max(75) - 35) / 40 };
    16 + 36 * level(r) + 6 * level(g) + level(b)
}

/// Black and white become the terminal's own text colour, which shows on any background.
fn ink(color: Color) -> Option<u8> {
    let rgb = &color.0[..3];
    (rgb.iter().any(|&v| v > 64) && rgb.iter().any(|&v| v < 240)).then(|| palette(color))
}

pub fn text_width(text: &str) -> usize {
    text.chars().filter_map(UnicodeWidthChar::width).sum()
}

impl Cells {
    pub fn new(width: usize, height: usize, colour: bool) -> Self {
        Self { cells: vec![Cell::default(); width * height], width, colour }
    }

    fn cell(&mut self, column: usize, row: usize) -> Option<&mut Cell> {
        self.cells.get_mut(row * self.width + column).filter(|_| column < self.width)
    }

    pub fn write(&mut self, mut column: usize, row: usize, text: &str, color: Color) {
        for character in text.chars() {
            let width = character.width().unwrap_or(0);
            if column + width > self.width {
                break;
            }
            for glyph in [character, COVERED].into_iter().take(width) {
                if let Some(cell) = self.cell(column, row) {
                    *cell = Cell { glyph: Some(glyph), ink: ink(color), paper: cell.paper, ..Cell::default() };
                }
                column += 1;
            }
        }
    }

    fn dot(&mut self, point: Point, color: Color) {
        let [x, y] = point.map(|v| v as usize);
        if let Some(cell) = self.cell(x / 2, y / 4).filter(|cell| cell.glyph.is_none() || cell.is_backdrop) {
            // A new colour starts afresh, so that a curve shows through a cloud of points.
            let dots = if cell.ink == ink(color) || cell.dots.count_ones() < 4 { cell.dots } else { 0 };
            *cell = Cell { dots: dots | BRAILLE[y % 4][x % 2], ink: ink(color), paper: cell.paper, ..Cell::default() };
        }
    }

    fn backdrop(&mut self, column: usize, row: usize, glyph: char, ink: Option<u8>, paper: Option<u8>) {
        if let Some(cell) = self.cell(column, row) {
            *cell = Cell { dots: 0, glyph: Some(glyph), is_backdrop: true, ink, paper };
        }
    }

    /// The rows as text, each padded to the full width.
    pub fn rows(&self) -> Vec<String> {
        let row = |cells: &[Cell]| {
            let (mut text, mut current) = (String::new(), (None, None));
            for cell in cells.iter().chain([&Cell { glyph: Some(COVERED), ..Cell::default() }]) {
                if self.colour && (cell.ink, cell.paper) != current {
                    current = (cell.ink, cell.paper);
                    let code = |layer, color: Option<u8>| color.map(|c| format!(";{layer};5;{c}")).unwrap_or_default();
                    text += &format!("\x1b[0{}{}m", code(38, cell.ink), code(48, cell.paper));
                }
                let braille = char::from_u32(0x2800 + u32::from(cell.dots)).filter(|_| cell.dots > 0);
                text.extend(Some(cell.glyph.or(braille).unwrap_or(' ')).filter(|&glyph| glyph != COVERED));
            }
            text
        };
        self.cells.chunks(self.width).map(row).collect()
    }
}

/// The cells whose middles lie in `rect`, and at least the one at its own middle.
fn covered(rect: Rect, i: usize) -> std::ops::Range<usize> {
    let [start, end] = [rect.min[i], rect.max[i]].map(|v| (v / DOTS[i]).round() as usize);
    let middle = (rect.at([0.5; 2])[i] / DOTS[i]) as usize;
    if start < end { start..end } else { middle..middle + 1 }
}

impl Canvas for Cells {
    fn stroke(&mut self, lines: &[Vec<Point>], pen: Pen) {
        let (inked, period) = match pen.dash {
            Dash::Dotted => (1.0, 3.0),
            Dash::Dashed | Dash::DashDot => (3.0, 6.0),
            Dash::Solid | Dash::None => (1.0, 1.0),
        };
        for line in lines {
            let mut done = 0.0;
            for pair in until_raised(line.windows(2)) {
                let span = Rect { min: pair[0], max: pair[1] };
                let length = span.size()[0].abs().max(span.size()[1].abs());
                let steps = length.ceil().max(1.0);
                for share in (0..=steps as usize).map(|step| step as f64 / steps) {
                    if (done + share * length) % period < inked {
                        self.dot(span.at([share; 2]), pen.color);
                    }
                }
                done += length;
            }
        }
    }

    fn fill(&mut self, outlines: &[Vec<Point>], color: Color) {
        let glyph = if color.0[3] < 255 { '░' } else { shade(color) };
        for index in cells_inside(outlines, DOTS, [self.width, self.cells.len() / self.width]) {
            self.backdrop(index % self.width, index / self.width, glyph, ink(color), None);
        }
    }

    fn dots(&mut self, dots: &[Dot], marker: Marker, edge: Option<Pen>, clip: Rect) {
        let glyph = ['●', '•', '■', '◆', '▲', '▼', '◀', '▶', '+', '×', '*'][marker as usize];
        // Whole characters are easier to see, until they would run together.
        let is_sparse = dots.len() as f64 <= (clip.size()[0] * clip.size()[1] / 70.0).max(1.0);
        // A hollow marker takes the colour of its edge.
        let filled = |dot: &Dot| {
            Some(Dot { color: (dot.color.0[3] > 0).then_some(dot.color).or(edge.map(|pen| pen.color))?, ..*dot })
        };
        for dot in dots.iter().filter(|dot| clip.contains(dot.at)).filter_map(filled) {
            if is_sparse {
                let [column, row] = [0, 1].map(|i| (dot.at[i] / DOTS[i]) as usize);
                self.write(column, row, glyph.encode_utf8(&mut [0; 4]), dot.color);
            } else {
                self.dot(dot.at, dot.color);
            }
        }
    }

    fn image(&mut self, rect: Rect, sample: Sampler<'_>) {
        let (columns, rows) = (covered(rect, 0), covered(rect, 1));
        let xs: Vec<_> = columns.clone().map(|column| (column as f64 + 0.5) * DOTS[0]).collect();
        let ys: Vec<_> = rows.clone().flat_map(|row| [0.25, 0.75].map(|half| (row as f64 + half) * DOTS[1])).collect();
        for (row, halves) in rows.zip(sample(&xs, &ys).chunks(2 * xs.len())) {
            for (column, (&upper, &lower)) in columns.clone().zip(halves.iter().zip(&halves[xs.len()..])) {
                if upper.0[3] > 0 {
                    let glyph = if self.colour { '▀' } else { shade(upper) };
                    self.backdrop(column, row, glyph, Some(palette(upper)), (lower.0[3] > 0).then(|| palette(lower)));
                }
            }
        }
    }

    fn text(&mut self, text: &str, at: Point, lettering: Lettering) {
        for (down, line) in lines(text).iter().enumerate() {
            let width = text_width(line);
            let column = (at[0] / DOTS[0] - width as f64 * lettering.align[0].share()).round() as usize;
            self.write(
                column.min(self.width.saturating_sub(width)),
                (at[1] / DOTS[1]) as usize + down,
                line,
                lettering.color,
            );
        }
    }

    fn bar(&mut self, rect: Rect, color: Color, _edge: Option<Pen>) {
        for row in (rect.min[1] / DOTS[1]) as usize..=(rect.max[1] / DOTS[1]) as usize {
            let [top, bottom] = [rect.min[1], rect.max[1]].map(|y| (y / DOTS[1] - row as f64).clamp(0.0, 1.0));
            let eighths = ((bottom - top) * 8.0).round() as usize;
            let glyph = match eighths {
                0 => continue,
                _ if bottom > 0.8 => ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][eighths - 1],
                1..=2 => '▔',
                _ if top < 0.2 => '▀',
                _ => '■',
            };
            for column in covered(rect, 0) {
                // Where stacked bars meet, the one with more of the cell gets all of it.
                match self
                    .cell(column, row)
                    .filter(|cell| cell.is_backdrop && cell.ink != ink(color) || cell.glyph == Some('█'))
                    .map(|cell| cell.ink)
                {
                    Some(old) => self.backdrop(column, row, '█', if eighths < 4 { old } else { ink(color) }, None),
                    None => self.backdrop(column, row, glyph, ink(color), None),
                }
            }
        }
    }
}

/// A block that is denser for a brighter colour, so that a colour map can be read without colour.
fn shade(Color([r, g, b, _]): Color) -> char {
    let brightness = (3 * usize::from(r) + 6 * usize::from(g) + usize::from(b)) / 10;
    ['·', '░', '▒', '▓', '█'][(brightness.saturating_sub(20) / 43).min(4)]
}
