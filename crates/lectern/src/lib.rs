//! Lectern from Rust: its linear algebra, models and charts on `ndarray`, and its scripts.
//!
//! ```
//! use lectern::prelude::*;
//!
//! let (x, y) = (array![0.0, 1.0, 2.0], array![1.0, 3.0, 5.0]);
//! let fit = LinearRegression::default().fit(x.view(), y.view())?;
//! assert!((fit.predict(array![3.0])?[0] - 7.0).abs() < 1e-12);
//!
//! let lectern = Lectern::new();
//! lectern.set("y", y);
//! assert_eq!(lectern.eval::<f64>("mean(y ** 2)")?, 35.0 / 3.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod library;

pub use lectern_engine as engine;
pub use lectern_engine::{LecternPackage, Transcript, rhai};
pub use lectern_host::{self as host, Error, ErrorKind};
pub use lectern_math::{Array, datasets, kernels, linalg, models, optimize, random, scores, selection, solvers};
pub use lectern_plot as plot;
pub use lectern_table as table;
pub use library::{Failure, Lectern, Show};
pub use ndarray;

/// What most programs and notebooks need.
pub mod prelude {
    pub use ndarray::prelude::{Array1, Array2, Axis, array, s};

    pub use crate::kernels::Kernel;
    pub use crate::linalg::{inv, pinv, solve};
    pub use crate::models::{
        BayesianRidge, ElasticNet, GaussianProcessRegressor, KernelFunction, KernelRidge, Lasso, LinearRegression,
        LogisticRegression, Model, PCA, PoissonRegressor, PolynomialFeatures, Ridge, StandardScaler,
    };
    pub use crate::plot::{Figure, Style};
    pub use crate::{Lectern, Show};
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
