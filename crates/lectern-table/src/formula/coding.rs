//! Orders the terms, and gives each just the columns that those before it do not span. The rules are patsy's.

use std::collections::{HashMap, HashSet};

use super::terms::{Formula, Term, as_set};
use super::{Result, refuse};

/// Each more doubles the parts of an interaction.
const MOST_CATEGORIES: usize = 8;

/// Factors whose columns are multiplied, each with whether it is coded in full.
pub type Product = Vec<(usize, bool)>;

#[derive(Clone, Debug)]
pub struct Coded {
    pub term: Term,
    pub products: Vec<Product>,
}

/// Terms of categories alone come first. The rest are grouped by their number factors, and short ones lead.
pub fn code(formula: &Formula, is_category: impl Fn(usize) -> bool) -> Result<Vec<Coded>> {
    let numbers = |term: &Term| as_set(term).into_iter().filter(|&factor| !is_category(factor)).collect::<Term>();
    let mut groups = HashMap::from([(Term::new(), 0)]);
    let mut terms: Vec<(usize, &Term)> = Vec::new();
    for term in &formula.terms {
        let next = groups.len();
        terms.push((*groups.entry(numbers(term)).or_insert(next), term));
    }
    terms.sort_by_key(|&(group, term)| (group, term.len()));

    let mut spanned: HashSet<(usize, Term)> = formula.has_intercept.then_some((0, Term::new())).into_iter().collect();
    let coded = |(group, term): (usize, &Term)| {
        lectern_host::monitor::interrupt().check()?;
        let categories: Term = term.iter().copied().filter(|&factor| is_category(factor)).collect();
        if let Some(&extra) = categories.get(MOST_CATEGORIES) {
            refuse!(formula.factors[extra].expression.span, "an interaction has {MOST_CATEGORIES} categories at most");
        }
        let new = subsets(&categories).into_iter().filter(|subset| spanned.insert((group, as_set(subset))));
        let mut products: Vec<Product> =
            new.map(|set| set.into_iter().map(|factor| (factor, false)).collect()).collect();
        while merge_two(&mut products) {}
        let with_numbers = |product: &Product| {
            let part = |&factor: &usize| match is_category(factor) {
                true => product.iter().copied().find(|part| part.0 == factor),
                false => Some((factor, true)),
            };
            term.iter().filter_map(part).collect()
        };
        Ok(Coded { term: term.clone(), products: products.iter().map(with_numbers).collect() })
    };
    terms.into_iter().map(coded).collect()
}

/// The short ones first, and then in the order of `factors`.
fn subsets(factors: &[usize]) -> Vec<Term> {
    let positions = |bits: usize| (0..factors.len()).filter(|at| bits >> at & 1 == 1).collect::<Vec<_>>();
    let mut all: Vec<_> = (0..1 << factors.len()).map(positions).collect();
    all.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    all.into_iter().map(|set| set.into_iter().map(|at| factors[at]).collect()).collect()
}

/// A product, and the same with one more reduced factor, together span what the second does with that factor in full.
fn merge_two(products: &mut Vec<Product>) -> bool {
    let mut pairs = (0..products.len()).flat_map(|short| (short + 1..products.len()).map(move |long| (short, long)));
    let extends = |&(short, long): &(usize, usize)| {
        products[long].len() == products[short].len() + 1
            && products[short].iter().all(|part| products[long].contains(part))
    };
    let Some((short, long)) = pairs.find(extends) else { return false };
    let short = products.remove(short);
    products[long - 1].iter_mut().filter(|part| !short.contains(part)).for_each(|part| part.1 = true);
    true
}
