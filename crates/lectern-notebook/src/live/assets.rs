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
        let script = format!("lecternAsset(\"{name}\",\"{}\")", BASE64_STANDARD.encode(gzip));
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
