//! Models as a script sees them.

use lectern_math::array::{Index, position};
use lectern_math::models::{self, Model, Pipeline};

use super::convert::{map, setting_value};
use crate::value::{IntoValue, Key, Object, Value, escape_html, html_table, object};
use crate::{Result, bail, builtins, suggest};

impl Object for Model {
    fn kind(&self) -> &'static str {
        self.name()
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn html(&self) -> Option<String> {
        const MOST_ROWS: usize = 20;
        let mut rows = learned_rows(self);
        let hidden = rows.drain(rows.len().min(MOST_ROWS)..).count();
        let note = match (self.is_fitted(), hidden) {
            (false, _) => "not fitted yet".to_owned(),
            (true, 0) => String::new(),
            (true, _) => format!("and {hidden} more"),
        };
        Some(format!("<p><code>{}</code></p>{}", escape_html(&self.text()), html_table(&[], &rows, &note)))
    }

    fn properties(&self) -> Vec<String> {
        let learned = self.attributes().into_iter().map(|(name, _)| name.to_owned());
        let steps = self.settings::<Pipeline>().map(|_| "named_steps".to_owned());
        learned.chain(steps).chain(self.params().into_iter().map(|(name, _)| name)).collect()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        if let Some(pipeline) = self.settings::<Pipeline>().filter(|_| name == "named_steps") {
            return Ok(Some(map(pipeline.steps().iter().map(|(name, step)| (name, step.clone().into_value())))));
        }
        match self.get(name) {
            Ok(value) => Ok(Some(value.into_value())),
            Err(_) if !builtins::named(name).is_empty() => Ok(None),
            Err(error) => {
                let nearest =
                    suggest::did_you_mean(name, self.properties()).filter(|_| self.is_fitted() || !name.ends_with('_'));
                let learned = (!self.is_fitted() && !name.ends_with('_'))
                    .then(|| "call fit first: what it learns ends in `_`, as in `coef_`".to_owned());
                Err(crate::Error::from(error).maybe_hint(nearest.or(learned)))
            }
        }
    }

    fn set_property(&self, name: &str, new: Value) -> Result<()> {
        if name.ends_with('_') {
            bail!("`{name}` is learned by fit, so it cannot be changed"; "change a copy: `let w = model.{name};`");
        }
        Ok(self.set(name, &setting_value(name, new)?)?)
    }

    fn index(&self, keys: &[Key]) -> Result<Value> {
        let Some(pipeline) = self.settings::<Pipeline>() else {
            bail!("only a pipeline can be indexed, not this {}", self.name())
        };
        let steps = pipeline.steps();
        if let [Key::Value(key)] = keys
            && key.is_string()
        {
            let names: Vec<String> = steps.iter().map(|(name, _)| name.clone()).collect();
            let Some(found) = names.iter().position(|name| *name == key.to_string()) else {
                bail!("the pipeline has no step called {:?}", key.to_string(); "its steps are {}", names.join(", "));
            };
            return Ok(steps[found].1.clone().into_value());
        }
        match keys.iter().map(Key::to_index).collect::<Result<Vec<_>>>()?[..] {
            [Index::At(index)] => Ok(steps[position(index, steps.len(), "steps")?].1.clone().into_value()),
            [Index::Slice(slice)] => {
                let chosen = slice.resolve(steps.len())?.positions().map(|index| steps[index].1.clone());
                Ok(object(Pipeline::of_fitted(chosen.collect())?))
            }
            _ => bail!("a pipeline takes a position, a slice or a step's name between its brackets"),
        }
    }

    fn length(&self) -> Option<usize> {
        Some(self.settings::<Pipeline>()?.steps().len())
    }
}

/// A label and a short text for each thing that a model has learned, with a row for each coefficient at the end.
fn learned_rows(model: &Model) -> Vec<Vec<String>> {
    if let Some(pipeline) = model.settings::<Pipeline>() {
        return pipeline.models().last().map(learned_rows).unwrap_or_default();
    }
    let (mut rows, mut coefficients, names) = (Vec::new(), Vec::new(), model.feature_names_in());
    for (name, value) in model.attributes() {
        match value {
            models::Value::Array(coef) if name == "coef_" && coef.is_vector() => {
                let label =
                    |column: usize| names.as_ref().map_or(column.to_string(), |names| format!("{:?}", names[column]));
                let values = coef.to_vec().unwrap_or_default().into_iter().enumerate();
                coefficients = values
                    .map(|(column, value)| {
                        vec![format!("coef_[{}]", label(column)), format!("{:.6}", models::Value::Number(value))]
                    })
                    .collect();
            }
            _ if ["cv_results_", "feature_names_in_", "X_fit_"].contains(&name) => {}
            value => rows.push(vec![name.to_owned(), format!("{value:.6}")]),
        }
    }
    rows.extend(coefficients);
    rows
}
