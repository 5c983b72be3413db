//! The engine, the editor and the libraries, as scripts that each hand the page one compressed file.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use lectern_plot::{Figure, plotly_js};
use sha2::{Digest, Sha256};

use crate::page::mathjax;

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).expect("memory can be written to")
}

/// Thirteen bits as two of the 91 characters that a script's string can hold as they are. Base64 would make a page
/// 0.6 MB larger.
fn base91(bytes: &[u8]) -> String {
    let digits: Vec<_> = ('!'..='~').filter(|c| !"\"<\\".contains(*c)).collect();
    let (mut text, mut bits, mut count) = (String::new(), 0, 0);
    for &byte in bytes {
        (bits, count) = (bits | usize::from(byte) << count, count + 8);
        if count >= 13 {
            text.extend([digits[bits % 8192 % 91], digits[bits % 8192 / 91]]);
            (bits, count) = (bits >> 13, count - 13);
        }
    }
    // One digit stands for six bits, so the padding never makes a byte.
    text.extend([bits % 91, bits / 91].into_iter().take(usize::div_ceil(count, 6)).map(|digit| digits[digit]));
    text
}

/// A chart with its data compressed, which is most of a saved lesson.
pub(super) fn with_packed_data(chart: String) -> String {
    let packed = || {
        let (start, rest) = chart.split_once("+json\">")?;
        let (data, end) = rest.split_once("</script>")?;
        Some(format!("{start}+gzip\">{}</script>{end}", BASE64_STANDARD.encode(gzipped(data))))
    };
    packed().unwrap_or(chart)
}

/// What `make web` builds.
pub struct Built {
    /// Unpacks and starts the editor.
    pub boot: String,
    pub editor: String,
    /// The engine's glue, and the script that serves it.
    pub worker: String,
    pub gzipped_engine: Vec<u8>,
}

pub struct Asset {
    pub name: &'static str,
    pub script: String,
    /// Changes with the script, so that no cache pairs a page with another's engine.
    pub(super) version: String,
}

impl Asset {
    fn of_gzip(name: &'static str, gzip: &[u8]) -> Self {
        let script = format!("lecternAsset(\"{name}\",\"{}\")", base91(gzip));
        Self { name, script, version: hex::encode(&Sha256::digest(gzip)[..4]) }
    }

    fn of(name: &'static str, text: &str) -> Self {
        Self::of_gzip(name, &gzipped(text))
    }
}

pub struct Assets {
    pub(super) boot: String,
    /// In the order in which a page needs them.
    pub all: Vec<Asset>,
}

impl Assets {
    pub(super) const FORMULAS: &str = "mathjax";

    pub fn pack(built: Built) -> Self {
        let all = vec![
            Asset::of("editor", &built.editor),
            Asset::of("worker", &built.worker),
            Asset::of_gzip("engine", &built.gzipped_engine),
            Asset::of("viewer", &format!("lecternShowCharts = () => {{\n{}\n}};", Figure::viewer_js())),
            Asset::of("plotly", plotly_js()),
            Asset::of(Self::FORMULAS, &mathjax()),
        ];
        Self { boot: built.boot, all }
    }
}
