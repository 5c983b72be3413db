use ndarray::{Array2, ArrayView2};

use super::{Abilities, AnyEstimator, Data, Estimator, Fit, Fitted, Kind, Model, Sample, Settings, Value};
use crate::{Result, bail};

/// Transformers in a row, and perhaps a model that predicts after them. Fitting it fits each step.
#[derive(Clone, Debug)]
pub struct Pipeline {
    steps: Vec<(String, Model)>,
}

impl Model {
    /// Fails if `parts` hold so many models that copying them could exhaust memory or the stack.
    pub(crate) fn check_nesting(parts: &[Self]) -> Result<()> {
        const MOST: usize = 100;
        fn count(model: &Model) -> usize {
            1 + model.estimator().parts().iter().map(count).sum::<usize>()
        }
        if parts.iter().map(count).sum::<usize>() > MOST {
            bail!("a model can be made of at most {MOST} others");
        }
        Ok(())
    }
}

impl Pipeline {
    /// Names each step after its kind, in lower case, and numbers the kinds that come twice.
    pub fn new(models: Vec<Model>) -> Result<Self> {
        Model::check_nesting(&models)?;
        let Some((_, earlier)) = models.split_last() else {
            bail!("a pipeline needs at least one step"; "for example, make_pipeline(StandardScaler(), Ridge())");
        };
        if let Some(model) = earlier.iter().find(|model| model.kind().predicts()) {
            bail!("{} is a {}, so it can only be the last step of a pipeline", model.label(), model.kind());
        }
        let name = |(index, model): (usize, &Model)| {
            let alike = |models: &[Model]| models.iter().filter(|other| other.label() == model.label()).count();
            let number = if alike(&models) > 1 { format!("-{}", alike(&models[..=index])) } else { String::new() };
            (model.label().to_lowercase() + &number, model.clone())
        };
        Ok(Self { steps: models.iter().enumerate().map(name).collect() })
    }

    /// A pipeline of these very models, which is ready to use if they have all been fitted.
    pub fn of_fitted(models: Vec<Model>) -> Result<Model> {
        let pipeline = Model::new(Self::new(models.clone())?);
        if models.iter().all(Model::is_fitted) {
            pipeline.assume(Box::new(Fit::new(Chain(models.iter().map(Model::snapshot).collect()))), &models[0])?;
        }
        Ok(pipeline)
    }

    pub fn steps(&self) -> &[(String, Model)] {
        &self.steps
    }

    pub fn models(&self) -> impl DoubleEndedIterator<Item = &Model> {
        self.steps.iter().map(|(_, model)| model)
    }
}

impl Settings for Pipeline {
    fn name(&self) -> &'static str {
        "Pipeline"
    }

    fn kind(&self) -> Kind {
        self.steps[self.steps.len() - 1].1.kind()
    }

    fn parts(&self) -> Vec<Model> {
        self.models().cloned().collect()
    }

    fn params(&self) -> Vec<(String, Value)> {
        let inner = |(step, model): &(String, Model)| -> Vec<_> {
            model.params().into_iter().map(|(name, value)| (format!("{step}__{name}"), value)).collect()
        };
        self.steps.iter().flat_map(inner).collect()
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<bool> {
        let Some((step, setting)) = name.split_once("__") else { return Ok(false) };
        let Some((_, model)) = self.steps.iter().find(|(name, _)| name == step) else { return Ok(false) };
        model.set(setting, value).map(|()| true)
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn copy(&self, deep: bool) -> Box<dyn AnyEstimator> {
        let copy =
            |(name, model): &(String, Model)| (name.clone(), if deep { model.unfitted() } else { model.clone() });
        Box::new(Self { steps: self.steps.iter().map(copy).collect() })
    }

    fn describe(&self) -> String {
        format!("make_pipeline({})", self.models().map(Model::to_string).collect::<Vec<_>>().join(", "))
    }
}

impl Estimator for Pipeline {
    type Function = Chain;

    fn stays_on_thread(&self) -> bool {
        self.models().any(Model::stays_on_thread)
    }

    fn abilities(&self) -> Abilities {
        let (first, last) = (self.steps[0].1.abilities(), self.steps[self.steps.len() - 1].1.abilities());
        let Abilities { takes_kernel_matrix, takes_missing, takes_text, .. } = first;
        let holds_kernel_matrix = self.models().any(|step| step.abilities().holds_kernel_matrix);
        Abilities {
            takes_kernel_matrix,
            holds_kernel_matrix,
            takes_missing,
            takes_text,
            takes_zero_weights: true,
            finds_non_finite: true,
            ..last
        }
    }

    /// The pipeline predicts with copies of its steps, so that using a step elsewhere does not change it.
    /// The weights are for the last step.
    fn learn(&self, sample: &Sample) -> Result<Fit<Chain>> {
        let stages: Vec<Model> = self.models().map(Model::unfitted).collect();
        let (last, earlier) = stages.split_last().expect("a pipeline has steps");
        let mut passing = Sample { weights: None, ..sample.clone() };
        for stage in earlier {
            passing.x = stage.fit_transform(&passing)?;
        }
        last.fit_sample(&Sample { weights: sample.weights.clone(), ..passing })?;
        self.models().zip(&stages).for_each(|(step, stage)| step.adopt(stage));
        Ok(Fit::new(Chain(stages)))
    }
}

/// Fitted models, each given what the one before it makes.
pub struct Chain(pub(crate) Vec<Model>);

impl Fitted for Chain {
    fn apply(&self, x: &Data) -> Result<Data> {
        self.0.iter().try_fold(x.clone(), |x, stage| stage.apply(&x))
    }

    fn stages(&self) -> &[Model] {
        &self.0
    }

    fn feature_names(&self, names: &[String]) -> Option<Vec<String>> {
        self.0.iter().try_fold(names.to_vec(), |names, stage| stage.feature_names_out(Some(&names)).ok())
    }

    fn invert(&self, features: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.0.iter().rev().try_fold(features.to_owned(), |features, stage| stage.inverse_transform(features))
    }
}
