//! What a test or the bootstrap gives: a few named values.

use lectern_math::array::{Index, position};

use crate::builtins::Call;
use crate::value::{self, IntoValue, Key, Map, Object, downcast, expected, object};
use crate::{Result, Value, bail};

type Ends = Box<dyn Fn(f64) -> lectern_host::Result<[f64; 2]>>;

/// Its first two values are also its items, so that `let [t, p] = …` takes it apart.
pub(super) struct Record {
    pub kind: &'static str,
    pub fields: Vec<(&'static str, Value)>,
    /// The confidence interval at a level.
    pub ends: Option<Ends>,
}

pub(super) fn interval(low: impl IntoValue, high: impl IntoValue) -> Value {
    let fields = vec![("low", low.into_value()), ("high", high.into_value())];
    object(Record { kind: "ConfidenceInterval", fields, ends: None })
}

pub(super) fn is_record(value: &Value) -> bool {
    downcast::<Record>(value).is_some_and(|record| record.ends.is_some())
}

pub(super) fn confidence_interval(call: &mut Call) -> Result<Value> {
    let result = call.get("result")?;
    let record = downcast::<Record>(&result);
    let Some(ends) = record.as_ref().and_then(|record| record.ends.as_ref()) else {
        let hint = record.map(|_| "the bootstrap's is a property: write `.confidence_interval`".to_owned());
        return Err(call.blame("result", expected("the result of a test", &result).maybe_hint(hint)));
    };
    let [low, high] = ends(call.get("confidence_level")?).map_err(|error| call.blame("confidence_level", error))?;
    Ok(interval(low, high))
}

impl Object for Record {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn text(&self) -> String {
        let shown = self.fields.iter().filter(|field| field.0 != "bootstrap_distribution");
        let fields: Vec<_> = shown.map(|(name, value)| format!("{name} = {}", value::text(value))).collect();
        format!("{}({})", self.kind, fields.join(", "))
    }

    fn properties(&self) -> Vec<String> {
        self.fields.iter().map(|field| field.0.to_owned()).collect()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.fields.iter().find(|field| field.0 == name).map(|field| field.1.clone()))
    }

    fn index(&self, keys: &[Key]) -> Result<Value> {
        match keys.iter().map(Key::to_index).collect::<Result<Vec<_>>>().as_deref() {
            Ok(&[Index::At(at)]) => Ok(self.fields[position(at, 2, "items")?].1.clone()),
            _ => bail!("this {} takes 0 or 1 between its brackets", self.kind; "write `.{}`", self.fields[0].0),
        }
    }

    fn length(&self) -> Option<usize> {
        Some(2)
    }

    fn to_array(&self) -> Result<lectern_math::Array> {
        if self.fields[0].0 != "low" {
            bail!("expected numbers, not this {}", self.kind; "choose one of {}", self.properties().join(", "));
        }
        value::to_array(&(self.fields[0].1.clone(), self.fields[1].1.clone()).into_value())
    }

    fn json(&self) -> Result<serde_json::Value> {
        value::to_json(&self.fields.iter().map(|(name, value)| ((*name).into(), value.clone())).collect::<Map>().into())
    }
}
