//! Finds functions by the words of their descriptions.

use super::{Entry, all_entries, wrap};

const MOST_FOUND: usize = 40;
/// Words that people search by, and that a function's description has no need of.
const ALSO_KNOWN_AS: [(&str, &str); 11] = [
    ("minimize", "optimize optimise minimise bfgs"),
    ("curve_fit", "nonlinear regression"),
    ("HuberRegressor", "robust"),
    ("expit", "sigmoid"),
    ("lstsq", "least squares regression"),
    ("polyfit", "least squares regression"),
    ("LinearRegression", "ols"),
    ("cross_val_score", "cross-validation"),
    ("std", "standard deviation"),
    ("mean", "average"),
    ("permutation", "shuffle"),
];

/// The functions whose name, group or description has every word of `query`, the best first.
pub(super) fn search(query: &str) -> Option<String> {
    let lower = query.to_lowercase();
    let stems: Vec<_> = words(&lower).map(stem).collect();
    let rank = |entry: &Entry| stems.iter().map(|stem| rank(entry, stem)).sum::<Option<usize>>();
    let mut found: Vec<_> = all_entries().filter_map(|entry| Some((rank(&entry)?, entry))).collect();
    if stems.is_empty() || found.is_empty() {
        return None;
    }
    found.sort_by_key(|(rank, _)| *rank);
    let mut text = format!("No function is called {query:?}. These are about it:\n\n");
    for (_, entry) in found.iter().take(MOST_FOUND) {
        let sentence = entry.about.split_inclusive(". ").next().unwrap_or_default();
        text += &format!("{}\n{}\n", entry.full_name, wrap(sentence.trim_end()));
    }
    if found.len() > MOST_FOUND {
        text += &format!("and {} more: add a word to narrow the search\n", found.len() - MOST_FOUND);
    }
    Some(text + &format!("\nhelp({:?}) explains the first.", found[0].1.full_name))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// What "regression", "regressors" and "regress" share.
fn stem(word: &str) -> &str {
    let stems = ["ions", "ion", "ors", "or", "ing", "ies", "es", "ed", "s", "e", "y"]
        .into_iter()
        .filter_map(|ending| word.strip_suffix(ending));
    stems.into_iter().find(|stem| stem.len() >= 4).unwrap_or(word)
}

/// Lower is better, and `None` is no match.
fn rank(entry: &Entry, stem: &str) -> Option<usize> {
    let has = |text: &str| words(&text.to_lowercase()).any(|word| word.starts_with(stem));
    let in_name = has(entry.full_name) || stem.len() >= 5 && entry.name.to_lowercase().contains(stem);
    let is_known_so = ALSO_KNOWN_AS.iter().any(|(name, words)| *name == entry.name && has(words));
    [in_name, has(entry.group), has(entry.about) || is_known_so, has(entry.signature)].iter().position(|found| *found)
}
