//! Rich output in evcxr, by the code that the Lectern kernel uses.

use lectern_engine::value::{self, IntoValue, Value};
use lectern_engine::{Shown, Transcript};
use lectern_math::Array;
use lectern_math::models::{Data, Model, Summary};
use lectern_notebook::{Bundle, bundle, outputs_html};
use lectern_plot::Figure;
use lectern_table::Table;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

/// With this trait in scope, an evcxr notebook shows a cell's last expression as the Lectern kernel would.
///
/// ```
/// use lectern::prelude::*;
///
/// let forms = array![[1.5, 2.0]].mime_bundle();
/// assert_eq!(forms["text/plain"], "[[1.5 2. ]]");
/// assert!(forms["text/html"].as_str().unwrap().contains("<table"));
/// ```
pub trait Show {
    /// The value's forms, by MIME type.
    fn mime_bundle(&self) -> Bundle;

    /// evcxr looks for a method of this name.
    fn evcxr_display(&self) {
        for (mime_type, content) in self.mime_bundle() {
            let text = content.as_str().map_or_else(|| content.to_string(), String::from);
            println!("EVCXR_BEGIN_CONTENT {mime_type}\n{text}\nEVCXR_END_CONTENT");
        }
    }
}

impl Show for Figure {
    fn mime_bundle(&self) -> Bundle {
        self.to_mime_bundle()
    }
}

/// evcxr shows one thing for a cell, so the outputs are joined.
impl Show for Transcript {
    fn mime_bundle(&self) -> Bundle {
        bundle(Shown { text: self.to_string(), html: Some(outputs_html(self.0.iter().cloned())) })
    }
}

macro_rules! show_as_a_script_would {
    ($($type:ty: |$this:ident| $value:expr;)*) => {
        $(impl Show for $type {
            fn mime_bundle(&self) -> Bundle {
                let $this = self;
                bundle(value::show(&$value.into_value(), true))
            }
        })*
    };
}

show_as_a_script_would! {
    Value: |value| value.clone();
    Array: |array| array.clone();
    Array1<f64>: |vector| vector.clone();
    Array2<f64>: |matrix| matrix.clone();
    ArrayView1<'_, f64>: |vector| vector.to_owned();
    ArrayView2<'_, f64>: |matrix| matrix.to_owned();
    Data: |data| data.clone();
    Model: |model| value::object(model.clone());
    Summary: |summary| value::object(summary.clone());
    Table: |table| table.clone();
}
