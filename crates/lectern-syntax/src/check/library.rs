//! What the checks know of the built-in functions and of Rhai's. A name that is not here may do anything.

use std::collections::HashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// It only gives a value.
    Computes,
    /// That value is a new array.
    Makes,
    /// That value is a changed copy of its argument.
    Copies,
    /// It changes its first argument, and gives nothing.
    Changes,
    /// It is either of the last two, according to its first argument and to how it is called.
    ChangesOrCopies,
    /// It changes its first argument, and gives what it took out.
    Takes,
}

const NAMES: [(Kind, &str); 6] = [
    (
        Kind::Computes,
        "binomial logsumexp multivariate_normal poisson
        all allclose any argmax argmin argsort array_equal average ceiling choice cholesky cond contains copy corr
        corrcoef count_nonzero cov describe det diag div dot eigh eigvalsh ends_with enumerate euclidean_distances
        exponential float format get head histogram hypot index_of int interp inv is_empty is_even is_odd isclose
        isfinite isin isinf isna isnan join keys laplace laplacian_kernel len linear_kernel logical_and logical_not
        logical_or lstsq matrix_rank max mean mean_absolute_error mean_squared_error median min nanmax nanmean nanmedian
        nanargmax nanargmin nanmin nanstd nansum nonzero norm normal notna outer parse_float parse_int percentile pinv
        polyfit polynomial_kernel polyval predict prod ptp qr quantile r2_score rand randint randn range rbf_kernel reduce
        root_mean_squared_error score searchsorted shape solve starts_with std sum svd tail to_chars to_string trace
        type_of uniform value_counts values var where zip
        count crosstab cut duplicated endswith first get_group groupby last lowess nunique qcut rolling size startswith",
    ),
    (Kind::Makes, "arange array eye full full_like linspace logspace ones ones_like zeros zeros_like"),
    (
        Kind::Copies,
        "abs arccos arcsin arctan astype ceil clip column_stack concatenate cos cosh cumprod cumsum delete diff drop
        dropna exp expm1 extract fillna filter flatten flip floor get_dummies hstack inverse_transform ln log log10 log1p
        log2 map maximum minimum order order_by order_desc permutation pow power ravel rename repeat reshape roll round
        sign sin sinh sort_values sorted sqrt square squeeze sub_string tan tanh tile to_datetime to_float to_int
        to_lower to_matrix to_numeric to_upper tolist transform transpose tril triu trunc unique vstack
        concat drop_duplicates expit lower melt merge softmax strip upper",
    ),
    (
        Kind::Changes,
        "chop clear crop dedup extend fill_with insert make_lower make_upper mixin pad push reverse set sort_by
        sort_desc splice truncate",
    ),
    (Kind::ChangesOrCopies, "append replace sort trim"),
    (Kind::Takes, "drain pop remove retain shift split take"),
];

pub(super) fn kind(name: &str) -> Option<Kind> {
    static KINDS: LazyLock<HashMap<&str, Kind>> = LazyLock::new(|| {
        NAMES.iter().flat_map(|&(kind, names)| names.split_whitespace().map(move |name| (name, kind))).collect()
    });
    KINDS.get(name).copied()
}

/// Whether the built-in of this name, or Rhai's function, may do no more than give a changed copy of an argument.
pub fn gives_changed_copy(name: &str) -> bool {
    // `shift` takes from a list, but moves a copy of a column.
    name == "shift" || matches!(kind(name), Some(Kind::Copies | Kind::ChangesOrCopies))
}

/// Whether its arguments after the first may be functions, which it calls.
pub(super) fn calls_back(name: &str) -> bool {
    matches!(name, "map" | "filter" | "reduce" | "sorted" | "order" | "order_by" | "sort" | "sort_by")
        || matches!(name, "drain" | "retain" | "dedup")
}

/// The position of the argument that it gives a changed copy of.
pub(super) fn copied_argument(name: &str) -> usize {
    usize::from(matches!(name, "transform" | "inverse_transform"))
}
