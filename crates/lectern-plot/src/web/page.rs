//! A chart in a web page or a notebook.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value};

use crate::Figure;
use crate::draw::raster;
use crate::text::{escape_html, one_line};

/// A notebook shows a larger figure as a picture only: its data would add tens of megabytes to the file.
const MAX_NOTEBOOK_POINTS: usize = 300_000;

/// The plotly crate gives its two libraries only as one piece of HTML.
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

impl Figure {
    /// A few words on what the figure shows.
    pub fn description(&self) -> String {
        let (step, count) = (&self.steps[0], self.steps[0].axes.len());
        let title = if step.title.is_empty() && count == 1 { &step.axes[0].title } else { &step.title };
        let mut words = if count == 1 { "Chart".into() } else { format!("Chart of {count} panels") };
        words.extend(self.slider.iter().map(|name| format!(" with a slider for {name}")));
        words.extend((!title.is_empty()).then(|| format!(": {title}")));
        one_line(&words, 200)
    }

    /// A whole page that works offline.
    pub fn to_html(&self) -> String {
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{}</title>\n<script>{}</script>\n</head>\n<body>\n{}\n</body>\n</html>\n",
            escape_html(&self.description()),
            plotly_js(),
            self.to_html_fragment()
        )
    }

    /// The chart as an element for a page that includes [`plotly_js`].
    pub fn to_html_fragment(&self) -> String {
        // The picture stands in where a browser has no WebGL.
        let png = self.needs_webgl().then(|| BASE64_STANDARD.encode(self.to_png()));
        self.element(png.as_deref(), Some(&self.to_plotly()))
    }

    /// The chart by MIME type, for a notebook. Its HTML is a picture that turns interactive where scripts may run.
    pub fn to_mime_bundle(&self) -> Map<String, Value> {
        // At the size it has on the page, which keeps a notebook small.
        let png = BASE64_STANDARD.encode(raster::render(&self.still(), 1.0));
        let plotly = (self.points() <= MAX_NOTEBOOK_POINTS).then(|| self.to_plotly());
        let mut bundle = Map::new();
        bundle.insert("text/html".into(), self.element(Some(&png), plotly.as_ref()).into());
        bundle.extend(plotly.map(|plotly| ("application/vnd.plotly.v1+json".into(), plotly)));
        bundle.insert("image/png".into(), png.into());
        bundle.insert("text/plain".into(), self.description().into());
        bundle
    }

    fn element(&self, png: Option<&str>, plotly: Option<&Value>) -> String {
        let mut html = String::from("<div class=\"lectern-chart tex2jax_ignore mathjax_ignore\">");
        if let Some(png) = png {
            let (alt, width) = (escape_html(&self.description()), self.still().size[0].round());
            html += &format!(
                "<img alt=\"{alt}\" width=\"{width}\" style=\"max-width:100%\" src=\"data:image/png;base64,{png}\">"
            );
        }
        match plotly {
            // With no `<` in it, nothing in the data can end its element.
            Some(plotly) => format!(
                "{html}<script type=\"application/json\">{}</script></div>\n<script>\n{}</script>",
                plotly.to_string().replace('<', "\\u003c"),
                include_str!("show.js")
            ),
            None => html + "</div>",
        }
    }
}
