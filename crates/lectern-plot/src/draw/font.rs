//! Measures text and gives its outlines, from the one font built in.

use std::sync::LazyLock;

use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::outline::{DrawSettings, OutlineGlyphCollection, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use tiny_skia::PathBuilder;

use super::Lettering;
use crate::text::lines;

/// The distance between baselines, in font sizes.
pub const LEADING: f64 = 1.25;
/// The height of a capital, in font sizes.
const CAPITAL: f64 = 0.73;
const UNITS_PER_EM: f64 = 2048.0;

struct Font {
    characters: Charmap<'static>,
    metrics: GlyphMetrics<'static>,
    outlines: OutlineGlyphCollection<'static>,
}

static FONT: LazyLock<Font> = LazyLock::new(|| {
    let font = FontRef::new(dejavu::sans::regular()).expect("the built-in font is valid");
    let metrics = font.glyph_metrics(Size::unscaled(), LocationRef::default());
    Font { characters: font.charmap(), metrics, outlines: font.outline_glyphs() }
});

/// Each glyph with its advance in font sizes.
fn glyphs(line: &str) -> impl Iterator<Item = (GlyphId, f64)> {
    line.chars().map(|character| {
        let glyph = FONT.characters.map(character).unwrap_or_default();
        (glyph, f64::from(FONT.metrics.advance_width(glyph).unwrap_or(0.0)) / UNITS_PER_EM)
    })
}

pub fn line_width(line: &str, size: f64) -> f64 {
    glyphs(line).map(|glyph| glyph.1).sum::<f64>() * size
}

/// The width and height that a label takes up.
pub fn measure(text: &str, size: f64) -> [f64; 2] {
    let lines = lines(text);
    [lines.iter().map(|line| line_width(line, size)).fold(0.0, f64::max), lines.len() as f64 * size * LEADING]
}

/// A label broken into lines at most `room` wide: at spaces, and inside a word only if it is longer than a line.
pub fn wrapped(text: &str, size: f64, room: f64) -> String {
    // In less room than this, a label would be a column of letters.
    let room = room.max(6.0 * size) + 1e-6;
    let mut rows: Vec<String> = Vec::new();
    for line in lines(text) {
        let (mut row, mut width) = (String::new(), 0.0);
        for character in line.chars() {
            row.push(character);
            width += line_width(character.encode_utf8(&mut [0; 4]), size);
            if width > room && character != ' ' {
                let cut = row.rfind(' ').filter(|&at| at > 0).map_or(row.len() - character.len_utf8(), |at| at + 1);
                let rest = row.split_off(cut);
                rows.push(row.trim_end().into());
                (width, row) = (line_width(&rest, size), rest);
            }
        }
        rows.push(row);
    }
    rows.join("\n")
}

/// A label as it is set.
pub struct Words {
    pub text: String,
    pub size: f64,
}

impl Words {
    /// `text` within `room`: in letters a little smaller than `size`, and then on more lines.
    pub fn fitted(text: &str, size: f64, room: f64) -> Self {
        let size = (size * room / measure(text, size)[0]).min(size).max(size * 0.85);
        Self { text: wrapped(text, size, room), size }
    }
}

/// Each line of a label, with how far its baseline lies below the label's position.
pub(super) fn baselines(text: &str, lettering: Lettering) -> impl Iterator<Item = (String, f64)> {
    let lines = lines(text);
    let first = (LEADING + CAPITAL) / 2.0 - lines.len() as f64 * LEADING * lettering.align[1].share();
    lines.into_iter().enumerate().map(move |(i, line)| (line, (first + i as f64 * LEADING) * lettering.size))
}

/// Adds the outlines of a line of text whose baseline starts at `origin`.
pub fn trace(path: &mut PathBuilder, line: &str, origin: [f64; 2], size: f64) {
    let mut pen = Tracer { path, x: origin[0] as f32, y: origin[1] as f32 };
    for (glyph, advance) in glyphs(line) {
        if let Some(outline) = FONT.outlines.get(glyph) {
            // A glyph that cannot be drawn leaves a space.
            let _ = outline.draw(DrawSettings::unhinted(Size::new(size as f32), LocationRef::default()), &mut pen);
        }
        pen.x += (advance * size) as f32;
    }
}

struct Tracer<'a> {
    path: &'a mut PathBuilder,
    x: f32,
    y: f32,
}

impl OutlinePen for Tracer<'_> {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.x + x, self.y - y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.x + x, self.y - y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.x + x1, self.y - y1, self.x + x, self.y - y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.x + x1, self.y - y1, self.x + x2, self.y - y2, self.x + x, self.y - y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
