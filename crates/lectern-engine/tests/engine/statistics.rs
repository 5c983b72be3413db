//! The names in `stats::`, and a fit's members, at a prompt.

use super::Bench;

fn offered(bench: &Bench, code: &str) -> Vec<String> {
    bench.interpreter.complete(code, code.len()).candidates
}

#[test]
fn a_name_in_stats_has_help_and_completion() {
    let bench = Bench::new();
    assert_eq!(offered(&bench, "stats::tt"), ["ttest_1samp", "ttest_ind", "ttest_rel"]);
    assert_eq!(offered(&bench, "stats::norm("), ["loc = ", "scale = "]);
    assert!(bench.run("stats::norm?").starts_with("stats::norm(loc"));
    assert!(bench.interpreter.inspect("stats::norm(", 12).unwrap().text.starts_with("stats::norm(loc"));
    assert!(bench.interpreter.inspect("norm(", 5).unwrap().text.starts_with("norm("));
    bench.run("let t = stats::t(3);");
    assert_eq!(offered(&bench, "t.pp"), ["ppf"]);
}

#[test]
fn a_fit_offers_its_results_and_terms() {
    let bench = Bench::new();
    bench.run(r#"let m = ols("y ~ dose", #{dose: [1, 2, 3], y: [1, 3, 4]}).fit();"#);
    assert_eq!(offered(&bench, "m.p"), ["params", "plot_diagnostics", "predict", "predict_interval", "pvalues"]);
    assert_eq!(offered(&bench, "m.params.d"), ["dose"]);
    assert_eq!(bench.run("round(exp(m.params), 2)"), "Intercept  0.72\ndose       4.48");
}
