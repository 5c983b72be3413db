use lectern_host::monitor;
use lectern_math::models::*;

use super::convert::setting_value;
use super::own::{self, Role};
use crate::Result;
use crate::builtins::{Builtin, Call, Group};
use crate::error::Blame;
use crate::value::{self, object};

pub(crate) const REGRESSORS: Group = Group {
    title: "Regressors",
    builtins: &[
        Builtin::new(
            "LinearRegression(*, fit_intercept = true)",
            "Ordinary least squares: minimises ‖y − Xw − b‖², exact to rounding. It learns `coef_`, `intercept_` and \
             `rank_`, and has `summary`, `predict_interval` and `leverage`.",
            "let model = LinearRegression().fit([0, 1, 2], [1, 3, 5]);\n[model.coef_, model.intercept_]",
            construct::<LinearRegression>,
        ),
        Builtin::new(
            "Ridge(alpha = 1.0, *, fit_intercept = true)",
            "Minimises ‖y − Xw − b‖² + alpha ‖w‖². It learns `coef_` and `intercept_`.",
            "Ridge(alpha = 2).fit([0, 1, 2], [1, 3, 5]).coef_",
            construct::<Ridge>,
        ),
        Builtin::new(
            "Lasso(alpha = 1.0, *, fit_intercept = true, max_iter = 10000, tol = 1e-10, positive = false)",
            "Minimises ‖y − Xw − b‖² / (2n) + alpha ‖w‖₁, which sets some coefficients to exactly zero. It learns \
             `coef_`, `intercept_` and `n_iter_`.",
            "Lasso(alpha = 0.5).fit([[0, 1], [1, 0], [2, 1]], [1, 3, 5]).coef_",
            construct::<Lasso>,
        ),
        Builtin::new(
            "ElasticNet(alpha = 1.0, *, l1_ratio = 0.5, fit_intercept = true, max_iter = 10000, tol = 1e-10, positive = false)",
            "Minimises ‖y − Xw − b‖² / (2n) + alpha · l1_ratio · ‖w‖₁ + alpha (1 − l1_ratio) ‖w‖² / 2. It learns what \
             `Lasso` does.",
            "ElasticNet(alpha = 0.5).fit([[0, 1], [1, 0], [2, 1]], [1, 3, 5]).coef_",
            construct::<ElasticNet>,
        ),
        Builtin::new(
            "RidgeCV(alphas = (), *, fit_intercept = true, scoring = (), cv = ())",
            "`Ridge` with the best of `alphas` (by default 0.1, 1 and 10): by leave-one-out squared error, or by R² on \
             the folds of `cv`. It also learns `alpha_` and `best_score_`.",
            "seed(0);\nlet X = randn(30, 10);\nRidgeCV(logspace(-2, 3, 6)).fit(X, X[:, 0] + randn(30)).alpha_",
            construct::<RidgeCV>,
        ),
        Builtin::new(
            "LassoCV(*, eps = 0.001, alphas = 100, fit_intercept = true, max_iter = 10000, tol = 1e-10, cv = 5, positive = false)",
            "`Lasso` with the alpha that has the least squared error on the folds of `cv`. `alphas` is a list, or a \
             count as in `lasso_path`. It also learns `alpha_`, `alphas_` and `mse_path_`.",
            "seed(0);\nlet X = randn(30, 10);\nLassoCV().fit(X, X[:, 0] + randn(30)).alpha_",
            construct::<LassoCV>,
        ),
        Builtin::new(
            "BayesianRidge(*, max_iter = 300, tol = 0.001, alpha_1 = 1e-6, alpha_2 = 1e-6, lambda_1 = 1e-6, lambda_2 = 1e-6, \
             alpha_init = (), lambda_init = (), fit_intercept = true)",
            "Ridge regression whose penalty, `lambda_ / alpha_`, maximises the evidence. `alpha_` is the precision of the \
             noise, `lambda_` that of the coefficients, and `sigma_` their covariance. `predict` takes `return_std`.",
            "BayesianRidge().fit([0, 1, 2, 3], [1, 3.2, 4.9, 7]).predict([4], return_std = true)",
            construct::<BayesianRidge>,
        ),
        Builtin::new(
            "KernelRidge(alpha = 1.0, *, kernel = \"linear\", gamma = (), degree = 3, coef0 = 1, fit_intercept = false)",
            "Solves (K + alpha I) a = y for `dual_coef_`. `kernel` is \"linear\", \"poly\", \"rbf\", \"laplacian\", \
             \"precomputed\", or a function from two matrices to their kernel matrix. `gamma` is by default 1 over the \
             number of features.",
            "KernelRidge(kernel = \"rbf\", alpha = 0.01).fit([0, 1, 2], [0, 1, 0]).predict([0.5, 1])",
            construct::<KernelRidge>,
        ),
        Builtin::new(
            "GaussianProcessRegressor(kernel = \"rbf\", *, gamma = (), alpha = 1e-10, degree = 3, coef0 = 1, normalize_y = false)",
            "A Gaussian process with a fixed kernel, given as for `KernelRidge`, and noise of variance `alpha`. `predict` \
             takes `return_std` or `return_cov`. It learns `dual_coef_` and `log_marginal_likelihood_value_`.",
            "GaussianProcessRegressor(alpha = 0.01).fit([0, 1, 2], [0, 1, 0]).predict([1, 5], return_std = true)",
            construct::<GaussianProcessRegressor>,
        ),
    ],
};

pub(crate) const TRANSFORMERS: Group = Group {
    title: "Transformers",
    builtins: &[
        Builtin::new(
            "PolynomialFeatures(degree = 2, *, interaction_only = false, include_bias = true)",
            "Every product of the features up to `degree`, after a column of ones.",
            "PolynomialFeatures(2).fit_transform([[2, 3]])",
            construct::<PolynomialFeatures>,
        ),
        Builtin::new(
            "StandardScaler(*, with_mean = true, with_std = true)",
            "Gives each column mean 0 and standard deviation 1. It learns `mean_`, `var_` and `scale_`.",
            "StandardScaler().fit_transform([[1, 10], [3, 30]])",
            construct::<StandardScaler>,
        ),
        Builtin::new(
            "PCA(n_components = (), *, whiten = false)",
            "Principal components. `n_components` is a count, or a fraction of the variance to keep. It learns \
             `components_`, `explained_variance_`, `explained_variance_ratio_`, `singular_values_` and `mean_`.",
            "PCA(1).fit([[0, 0], [3, 4], [6, 8]]).components_",
            |call| {
                if call.given("n_components").is_some_and(|count| count.as_float() == Ok(1.0)) {
                    let error = crate::Error::new("n_components = 1.0 could mean one component or all the variance")
                        .hint("write PCA(1) for one component, or PCA() for all of them");
                    return Err(call.blame("n_components", error));
                }
                construct::<PCA>(call)
            },
        ),
        Builtin::new(
            "KernelPCA(n_components = (), *, kernel = \"linear\", gamma = (), degree = 3, coef0 = 1)",
            "Principal components in the feature space of a kernel, given as for `KernelRidge`. It learns `eigenvalues_` \
             and `eigenvectors_`.",
            "KernelPCA(1, kernel = \"rbf\").fit_transform([0, 0.1, 3, 3.2])",
            construct::<KernelPCA>,
        ),
        Builtin::new(
            "Nystroem(kernel = \"rbf\", *, gamma = (), degree = 3, coef0 = 1, n_components = 100, random_state = ())",
            "Features whose inner products approximate a kernel, from its values at `n_components` of the rows. With \
             `Ridge` after it, it is kernel regression for data too large for a kernel matrix.",
            "let x = linspace(0, 6, 1000);\n\
             make_pipeline(Nystroem(n_components = 20, random_state = 0), Ridge(1e-6)).fit(x, sin(x)).predict([pi / 2])",
            construct::<Nystroem>,
        ),
        Builtin::new(
            "make_pipeline(*steps)",
            "One model that passes its data through each step in turn. `pipeline[-1]` is the last step, and a step's \
             setting is named as in `ridge__alpha`. An object's step is named after the `fn` that makes it, in lower case.",
            "make_pipeline(PolynomialFeatures(2), LinearRegression()).fit([0, 1, 2], [0, 1, 4]).predict([3])",
            make_pipeline,
        ),
    ],
};

fn make_pipeline(call: &mut Call) -> Result<value::Value> {
    let steps: Vec<value::Value> = call.rest()?;
    let model = |(at, step)| {
        let role = if at + 1 < steps.len() { Role::Transformer } else { Role::Regressor };
        own::model_to_copy(step, role).map_err(|error| error.context("make_pipeline").blame(Blame::Position(at)))
    };
    Ok(object(Model::new(Pipeline::new(steps.iter().enumerate().map(model).collect::<Result<_>>()?)?)))
}

/// A model whose settings are the call's arguments of the same names.
fn construct<T: Estimator + Default>(call: &mut Call) -> Result<value::Value> {
    configure(call, Model::new(T::default()))
}

fn configure(call: &Call, model: Model) -> Result<value::Value> {
    for (name, _) in model.params() {
        let given: value::Value = call.get(&name)?;
        if !given.is_unit() || name == "random_state" {
            model.set(&name, &setting_value(&name, given)?).map_err(|error| call.blame(&name, error))?;
        }
    }
    if model.get("kernel").is_ok() && call.given("kernel").is_none() && call.get::<String>("kernel")? == "linear" {
        let meant = [("degree", "poly"), ("gamma", "rbf")].into_iter().find(|(name, _)| call.given(name).is_some());
        if let Some((name, kernel)) = meant {
            monitor::warn(format!(
                "{name} does nothing, because the default kernel is \"linear\". Add kernel = \"{kernel}\""
            ));
        }
    }
    Ok(object(model))
}
