//! One declaration gives a model its struct, defaults, rules, access by name, typed `fit`, and a script's signature
//! and help.

use super::{Kind, Model, Settings, Value};

/// What scripts and the conformance suite need to know of a model.
pub struct Declaration {
    pub name: &'static str,
    pub kind: Kind,
    /// Its doc comment.
    pub about: &'static str,
    /// A script that runs on its own.
    pub example: &'static str,
    /// The model with its defaults.
    pub make: fn() -> Model,
    pub(crate) positional: &'static [&'static str],
    #[cfg(test)]
    pub(crate) make_for_tests: fn() -> Model,
}

impl Declaration {
    /// The settings that its constructor takes, with their defaults.
    pub fn defaults(&self) -> Vec<(String, Value)> {
        own_params(&*(self.make)().estimator())
    }

    /// As in Python. A default that is not a number, text or truth value is written as `()`.
    pub fn signature(&self) -> String {
        let mut defaults = self.defaults();
        defaults.sort_by_key(|(name, _)| self.positional.iter().position(|first| first == name).unwrap_or(usize::MAX));
        let parameter = |(name, default): &(String, Value)| match default {
            Value::Bool(_) | Value::Integer(_) | Value::Number(_) | Value::Text(_) => format!("{name} = {default}"),
            _ => format!("{name} = ()"),
        };
        let mut parameters: Vec<String> = defaults.iter().map(parameter).collect();
        if parameters.len() > self.positional.len() {
            parameters.insert(self.positional.len(), "*".to_owned());
        }
        format!("{}({})", self.name, parameters.join(", "))
    }
}

fn own_params(settings: &dyn Settings) -> Vec<(String, Value)> {
    settings.params().into_iter().filter(|(name, _)| !name.contains("__")).collect()
}

/// The call that makes these settings.
pub(crate) fn describe(settings: &dyn Settings, defaults: &dyn Settings) -> String {
    let pairs = own_params(settings).into_iter().zip(own_params(defaults));
    let changed = pairs.filter(|(own, usual)| own.1.to_string() != usual.1.to_string());
    let arguments: Vec<String> = changed.map(|((name, value), _)| format!("{name} = {value}")).collect();
    format!("{}({})", settings.name(), arguments.join(", "))
}

/// Declares a model: its help, its kind and name, the settings that may go without a name, and each setting's type,
/// default and [rule](crate::rules). `tested with` changes settings for the conformance suite.
macro_rules! model {
    (
        $(#[doc = $about:literal])+
        $role:ident $name:ident($($positional:ident),*) {
            $($(#[$doc:meta])* $field:ident: $kind:ty = $default:expr $(=> $rule:ident)?,)*
        }
        example $example:literal
        $(tested with { $($tested:ident: $value:expr),* $(,)? })?
    ) => {
        $(#[doc = $about])+
        #[derive(Clone, Debug)]
        #[allow(non_snake_case, reason = "settings have scikit-learn's names")]
        pub struct $name {
            $($(#[$doc])* pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            #[allow(clippy::needless_update, reason = "a test may change every setting")]
            pub(crate) const DECLARATION: $crate::models::Declaration = $crate::models::Declaration {
                name: stringify!($name),
                kind: $crate::models::model!(@kind $role),
                about: concat!($($about),+).trim_ascii(),
                example: $example,
                make: || $crate::models::Model::new(Self::default()),
                positional: &[$(stringify!($positional)),*],
                #[cfg(test)]
                make_for_tests: || $crate::models::Model::new(Self { $($($tested: $value,)*)? ..Self::default() }),
            };

            $crate::models::model!(@fit $role);
        }

        impl $crate::models::Settings for $name {
            fn name(&self) -> &'static str {
                Self::DECLARATION.name
            }

            fn kind(&self) -> $crate::models::Kind {
                Self::DECLARATION.kind
            }

            fn params(&self) -> Vec<(String, $crate::models::Value)> {
                let mut params = Vec::new();
                $(
                    params.push((stringify!($field).to_owned(), $crate::models::Setting::to_value(&self.$field)));
                    for (part, value) in $crate::models::Setting::parts(&self.$field) {
                        params.push((format!("{}__{part}", stringify!($field)), value));
                    }
                )*
                params
            }

            fn set(&mut self, name: &str, value: &$crate::models::Value) -> $crate::Result<bool> {
                match name.split_once("__").map_or((name, None), |(name, part)| (name, Some(part))) {
                    $(
                        (stringify!($field), None) => self.$field = $crate::models::Setting::parse(name, value)?,
                        (stringify!($field), Some(part)) => {
                            return $crate::models::Setting::set_part(&mut self.$field, part, value);
                        }
                    )*
                    _ => return Ok(false),
                }
                Ok(true)
            }

            fn check(&self) -> $crate::Result<()> {
                use $crate::rules::*;
                $($crate::models::model!(@rule $($rule)? FINITE)
                    .check(stringify!($field), &$crate::models::Setting::to_value(&self.$field))?;)*
                Ok(())
            }

            fn copy(&self, _: bool) -> Box<dyn $crate::models::AnyEstimator> {
                Box::new(self.clone())
            }

            fn describe(&self) -> String {
                $crate::models::describe(self, &Self::default())
            }
        }
    };
    (@rule $rule:ident $($unused:ident)?) => { $rule };
    (@kind regressor) => { $crate::models::Kind::Regressor };
    (@kind classifier) => { $crate::models::Kind::Classifier };
    (@kind transformer) => { $crate::models::Kind::Transformer };
    (@fit regressor) => {
        /// Learns from the rows of `x`. `y` is a vector, or has a column for each target.
        pub fn fit<Y: $crate::models::Targets>(
            &self,
            x: impl Into<$crate::data::Data>,
            y: Y,
        ) -> $crate::Result<$crate::models::Regression<<Self as $crate::models::Estimator>::Function, Y::Dim>> {
            $crate::models::Regression::new(self, x, y, None)
        }
    };
    (@fit classifier) => {
        /// Learns from the rows of `x`, and a label for each.
        pub fn fit<'a, L: $crate::models::Label + 'a>(
            &self,
            x: impl Into<$crate::data::Data>,
            y: impl IntoIterator<Item = &'a L>,
        ) -> $crate::Result<$crate::models::Classification<<Self as $crate::models::Estimator>::Function, L>> {
            $crate::models::Classification::new(self, x, y, None)
        }
    };
    (@fit transformer) => {
        /// Learns from the rows of `x`.
        pub fn fit(
            &self,
            x: impl Into<$crate::data::Data>,
        ) -> $crate::Result<$crate::models::Transformation<<Self as $crate::models::Estimator>::Function>> {
            $crate::models::Transformation::new(self, x)
        }
    };
}
pub(crate) use model;

/// Exports the models of a folder, and registers them for scripts and for the conformance suite.
macro_rules! family {
    ($($file:ident::$name:ident),* $(,)?) => {
        $(pub use $file::$name;)*
        pub(super) const MODELS: &[$crate::models::Declaration] = &[$($name::DECLARATION),*];
    };
}
pub(crate) use family;
