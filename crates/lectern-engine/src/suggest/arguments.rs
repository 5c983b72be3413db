//! Arguments of scikit-learn's and SciPy's that have no place here.

use super::Habit;

/// Each name is an argument, after the function that it is for unless it is for any.
pub(super) const ARGUMENTS: &[Habit] = &[
    ("n_jobs", "delete it: work runs on every core"),
    ("verbose", "delete it: long work shows its progress"),
    (
        "solver dual algorithm leaf_size cache_size shrinking curve_fit.method",
        "delete it: a method that suits is chosen",
    ),
    ("LogisticRegression.random_state", "delete it: the fit makes no random choices"),
    ("LogisticRegression.multi_class", "delete it: many classes share one softmax"),
    ("GridSearchCV.refit", "delete it: the best settings are always fitted on all the rows"),
    (
        "cross_val_predict.method",
        "loop over the folds: `for [train, test] in KFold(2).split(X) { print(model.fit(X[train], y[train]).predict(X[test])); }`",
    ),
    ("minimize.hess", "delete it: the steps so far give the curvature"),
    ("minimize.constraints", "give bounds, or add a penalty: `minimize(|w| w @ w + 1e8 * (sum(w) - 1) ** 2, [0, 0])`"),
];
