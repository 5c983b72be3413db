//! A chart in a web page or a notebook.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value};

use super::chart::Chart;
use crate::Figure;
use crate::draw::raster;
use crate::text::escape_html;

/// A notebook shows a larger figure as a picture only: its data would add tens of megabytes to the file.
const MAX_NOTEBOOK_POINTS: usize = 300_000;

/// A live page has the libraries already, and puts them in the place of these marks when a chart is downloaded.
#[cfg(target_arch = "wasm32")]
fn bundled_script(index: usize) -> &'static str {
    ["/* plotly */", "/* mathjax */"][index]
}

/// The plotly crate gives its two libraries only as one piece of HTML.
#[cfg(not(target_arch = "wasm32"))]
fn bundled_script(index: usize) -> &'static str {
    static SOURCES: LazyLock<String> = LazyLock::new(plotly::Plot::offline_js_sources);
    let element = SOURCES.split("</script>").nth(index).and_then(|element| element.split_once('>'));
    element.expect("the plotly crate bundles plotly.js and MathJax").1
}

/// The source of plotly.js. A page needs it once, in a `<script>` before its first chart.
pub fn plotly_js() -> &'static str {
    bundled_script(0)
}

/// The source of MathJax, which typesets TeX as SVG with no other files.
pub fn mathjax_js() -> &'static str {
    bundled_script(1)
}

/// The script that shows charts. Every chart carries it, so it goes without its comments and indentation.
static VIEWER: LazyLock<String> = LazyLock::new(|| {
    let files = [
        include_str!("viewer/theme.js"),
        include_str!("viewer/controls.js"),
        include_str!("viewer/zoom.js"),
        include_str!("viewer/chart.js"),
        include_str!("viewer/start.js"),
    ];
    let lines = files.into_iter().flat_map(str::lines).map(str::trim);
    let code: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with(['/', '*'])).collect();
    format!("(() => {{\n{}\nstart({});\n}})();", code.join("\n"), Value::from(include_str!("viewer/chart.css")))
});

/// A whole page that works offline, fits a phone and follows the reader's dark or light setting. `head` and `body` are
/// HTML, and [`Figure::to_html_fragment`] may stand in the body.
pub fn html_page(title: &str, head: &str, body: &str) -> String {
    let plotly = if body.contains(&*VIEWER) { plotly_js() } else { "" };
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{}</title>\n\
         <style>\n{}</style>\n<script>{plotly}</script>\n{head}</head>\n<body>\n{body}\n</body>\n</html>\n",
        escape_html(title),
        include_str!("page.css")
    )
}

impl Figure {
    /// The script that turns each [`Figure::to_bare_html`] of a page into an interactive chart. It needs [`plotly_js`].
    pub fn viewer_js() -> &'static str {
        &VIEWER
    }

    /// A whole page that works offline.
    pub fn to_html(&self) -> String {
        html_page(&self.description(), "", &self.to_html_fragment())
    }

    /// The chart as an element for a page that includes [`plotly_js`].
    pub fn to_html_fragment(&self) -> String {
        // The picture stands in where a browser has no WebGL.
        let png = self.needs_webgl().then(|| BASE64_STANDARD.encode(self.to_png()));
        with_viewer(self.element(png.as_deref(), Some(&Chart::of(self))))
    }

    /// The chart as an element that waits for [`Figure::viewer_js`]. With a picture, it also shows where no script runs.
    pub fn to_bare_html(&self, has_picture: bool) -> String {
        let png = (has_picture || self.needs_webgl()).then(|| self.small_picture());
        self.element(png.as_deref(), self.chart_if_light().as_ref())
    }

    /// The chart by MIME type, for a notebook. Its HTML is a picture that turns interactive where scripts may run.
    pub fn to_mime_bundle(&self) -> Map<String, Value> {
        let (png, chart) = (self.small_picture(), self.chart_if_light());
        let html = self.element(Some(&png), chart.as_ref());
        let mut bundle = Map::new();
        bundle.insert("text/html".into(), if chart.is_some() { with_viewer(html) } else { html }.into());
        bundle.extend(chart.map(|chart| ("application/vnd.plotly.v1+json".into(), chart.into_plotly())));
        bundle.insert("image/png".into(), png.into());
        bundle.insert("text/plain".into(), self.description().into());
        bundle
    }

    /// A PNG in base64, at the size it has on the page, which keeps a notebook small.
    fn small_picture(&self) -> String {
        BASE64_STANDARD.encode(raster::render(&self.still(), 1.0))
    }

    fn chart_if_light(&self) -> Option<Chart<'_>> {
        (self.points() <= MAX_NOTEBOOK_POINTS).then(|| Chart::of(self))
    }

    fn element(&self, png: Option<&str>, chart: Option<&Chart<'_>>) -> String {
        let mut html = String::from("<div class=\"lectern-chart tex2jax_ignore mathjax_ignore\">");
        if let Some(png) = png {
            let still = self.still();
            let (alt, width) = (escape_html(&self.alternative(&still)), still.size[0].round());
            html += &format!(
                "<img alt=\"{alt}\" width=\"{width}\" style=\"max-width:100%\" src=\"data:image/png;base64,{png}\">"
            );
        }
        if let Some(chart) = chart {
            // With no `<` in it, nothing in the data can end its element.
            let data = chart.for_viewer().replace('<', "\\u003c");
            html += &format!("<script type=\"application/vnd.lectern.chart+json\">{data}</script>");
        }
        html + "</div>"
    }
}

fn with_viewer(element: String) -> String {
    format!("{element}\n<script>\n{}</script>", *VIEWER)
}
