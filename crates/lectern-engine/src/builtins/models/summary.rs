use lectern_math::models::Summary;

use super::convert::map;
use crate::Result;
use crate::value::{IntoValue, Object, Value, escape_html, html_table, to_json};

fn fields(summary: &Summary) -> [(&'static str, Value); 15] {
    [
        ("names", summary.names.clone().into_value()),
        ("coef", summary.coef.clone().into_value()),
        ("se", summary.se.clone().into_value()),
        ("t", summary.t.clone().into_value()),
        ("p", summary.p.clone().into_value()),
        ("low", summary.low.clone().into_value()),
        ("high", summary.high.clone().into_value()),
        ("r2", summary.r2.into()),
        ("adj_r2", summary.adj_r2.into()),
        ("residual_sd", summary.residual_sd.into()),
        ("f", summary.f.into()),
        ("f_p", summary.f_p.into()),
        ("n", summary.n.into_value()),
        ("df_model", summary.df_model.into_value()),
        ("df_resid", summary.df_resid.into_value()),
    ]
}

impl Object for Summary {
    fn kind(&self) -> &'static str {
        "summary"
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn html(&self) -> Option<String> {
        let rows: Vec<Vec<String>> = self.rows().into_iter().map(Vec::from).collect();
        let title = self.title.iter().map(|title| format!("<p>{}</p>", escape_html(title))).collect::<String>();
        Some(title + &html_table(&self.headings().map(str::to_owned), &rows, &self.notes().join("; ")))
    }

    fn properties(&self) -> Vec<String> {
        fields(self).map(|(name, _)| name.to_owned()).into()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        Ok(fields(self).into_iter().find(|(known, _)| *known == name).map(|(_, value)| value))
    }

    fn json(&self) -> Result<serde_json::Value> {
        to_json(&map(fields(self)))
    }
}
