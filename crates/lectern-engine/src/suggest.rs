//! Repairs for a name that means nothing.

/// The candidate that `name` most likely misspells.
pub(crate) fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    let (lower, length) = (name.to_lowercase(), name.chars().count());
    let allowed = if length < 3 { 0 } else { length.div_ceil(4).min(3) };
    let distances = candidates.into_iter().filter(|candidate| candidate.as_ref() != name).map(|candidate| {
        (strsim::osa_distance(&lower, &candidate.as_ref().to_lowercase()), candidate.as_ref().to_owned())
    });
    distances.min().filter(|(distance, _)| *distance <= allowed).map(|(_, candidate)| candidate)
}

/// "did you mean …?", or else the choices.
pub(crate) fn choices<S: AsRef<str>>(name: &str, candidates: &[S]) -> Option<String> {
    let listed: Vec<_> = candidates.iter().map(|candidate| format!("`{}`", candidate.as_ref())).collect();
    did_you_mean(name, candidates)
        .or_else(|| (!listed.is_empty()).then(|| format!("choose from {}", listed.join(", "))))
}

pub(crate) fn did_you_mean<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    nearest(name, candidates).map(|nearest| format!("did you mean `{nearest}`?"))
}

/// The Rhai spelling of a name from Python or MATLAB.
pub(crate) fn habit(name: &str) -> Option<String> {
    let hint = match name {
        "True" | "False" | "TRUE" | "FALSE" | "Inf" | "NaN" | "Pi" => {
            return Some(format!("write `{}`", name.to_lowercase()));
        }
        "np" | "numpy" | "math" | "scipy" | "linalg" | "random" => {
            "functions need no prefix: write `zeros(3)`, `inv(A)` or `rand(3)`"
        }
        "plt" | "pyplot" => "functions need no prefix: write `plot(x, y)`",
        "pd" | "pandas" => "functions need no prefix: write `read_csv(\"data.csv\")`",
        "sklearn" => "models need no prefix: write `LinearRegression()`",
        "None" | "null" | "nil" => "write `()` for no value, and `newaxis` in an index",
        "end" => "a block ends with `}`, and the last item is `x[-1]`",
        "pass" => "leave the braces empty",
        "self" => "write `this`",
        "e" => "write `exp(1)`",
        "str" | "num2str" => "write `to_string(x)`, or `${x}` between backticks",
        "list" => "write `[1, 2, 3]`, or `x.tolist()`",
        "dict" => "write a map: `#{key: value}`",
        "type" | "isinstance" => "write `type_of(x)`",
        "disp" | "printf" | "fprintf" | "println" | "display" => "write `print(…)`",
        "length" | "numel" => "write `len(x)` or `x.size`",
        "sorted" => "write `sort(x)`",
        "reversed" => "write `x[::-1]`",
        "items" => "write `zip(m.keys(), m.values())`",
        "extend" => "write `a += b` or `a.append(b)`",
        "upper" | "lower" => return Some(format!("write `s.to_{name}()`")),
        "quit" => "write `exit()`",
        _ => return None,
    };
    Some(hint.to_owned())
}
