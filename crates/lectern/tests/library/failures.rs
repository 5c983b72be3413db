use lectern::Lectern;
use lectern::engine::Diagnostic;

#[test]
fn a_failure_keeps_what_came_before_it() {
    let lectern = Lectern::new();
    let failure = lectern.run("print(\"before\"); plot([1, 2]); show();\nnothing; print(\"after\");").unwrap_err();
    assert_eq!(failure.transcript.printed(), "before\n");
    assert_eq!(failure.transcript.figures().count(), 1);
    assert!(failure.to_string().starts_with("script:2: there is no variable called `nothing`"));
    assert!(format!("{failure:?}").starts_with("before\n"));
    assert_eq!(lectern.run("print(1)").unwrap().printed(), "1\n");
}

#[test]
fn a_failure_serves_as_a_diagnostic_or_any_error() {
    let as_diagnostic = || Ok::<_, Diagnostic>(Lectern::new().run("throw \"no\"")?);
    assert_eq!(as_diagnostic().unwrap_err().message, "no");
    let as_any = || Ok::<_, Box<dyn std::error::Error + Send + Sync>>(Lectern::new().run("throw \"no\"")?);
    assert_eq!(as_any().unwrap_err().to_string(), "script:1: no");
}
