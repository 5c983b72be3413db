//! How much each class counts in a classifier's loss.

use ndarray::{Array1, ArrayView1};

use crate::models::{Classes, Value, setting};
use crate::text::listing;
use crate::{Result, bail};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum ClassWeight {
    #[default]
    Equal,
    /// Each class counts as much in all as any other.
    Balanced,
    /// By the text of a label. A class that is not listed has weight one.
    Given(Vec<(String, f64)>),
}

setting!(ClassWeight, r#""balanced", or a map from labels to weights such as #{"0": 1, "1": 5}"#, {
    Value::None => Self::Equal,
    Value::Text(text) if text == "balanced" => Self::Balanced,
    Value::Map(entries) => {
        let weight = |value: &Value| value.number().filter(|weight| (0.0..f64::INFINITY).contains(weight));
        Self::Given(entries.iter().map(|(label, value)| Some((label.clone(), weight(value)?))).collect::<Option<_>>()?)
    },
}, |weight| match weight {
    Self::Equal => Value::None,
    Self::Balanced => "balanced".into(),
    Self::Given(entries) => Value::Map(entries.iter().map(|(label, weight)| (label.clone(), (*weight).into())).collect()),
});

impl ClassWeight {
    /// Each row's own weight times that of its class. `None` if they are all one.
    pub(crate) fn of_rows(&self, classes: &Classes, own: Option<ArrayView1<f64>>) -> Result<Option<Array1<f64>>> {
        let mut weights = vec![1.0; classes.count()];
        match self {
            Self::Equal => return Ok(own.map(|own| own.to_owned())),
            Self::Balanced => {
                let share = classes.of_rows.len() as f64 / classes.count() as f64;
                weights = classes.members().iter().map(|rows| share / rows.len() as f64).collect();
            }
            Self::Given(entries) => {
                let labels: Vec<String> = (0..classes.count()).map(|class| classes.labels.label(class)).collect();
                for (label, weight) in entries {
                    let Some(class) = labels.iter().position(|known| known == label) else {
                        bail!("class_weight names {label:?}, which is not a class"; "the classes are {}", listing(labels));
                    };
                    weights[class] = *weight;
                }
            }
        }
        let weight = |(row, &class): (usize, &usize)| weights[class] * own.map_or(1.0, |own| own[row]);
        Ok(Some(classes.of_rows.iter().enumerate().map(weight).collect()))
    }
}
