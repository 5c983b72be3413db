//! The objects that travel through the models library as [`Opaque`](models::Opaque) values.

use std::sync::Arc;

use lectern_math::kernels::Covariance;
use lectern_math::models;

use super::own::Opaque;
use crate::value::{Instance, Value, downcast, object};

pub(super) fn to_setting(value: &Value) -> Option<models::Value> {
    let kernel = downcast::<Covariance>(value).map(|kernel| (*kernel).clone().into());
    kernel.or_else(|| downcast::<Instance>(value).map(|_| Opaque::setting(value.clone())))
}

pub(super) fn from_setting(setting: Arc<dyn models::Opaque>) -> Value {
    let setting = models::Value::Other(setting);
    let kernel = setting.other::<Covariance>().cloned().map(object);
    kernel.or_else(|| setting.other::<Opaque>().map(Opaque::value)).unwrap_or_default()
}
