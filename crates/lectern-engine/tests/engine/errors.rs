//! Whole error reports, so that a change of wording or of what is underlined gets reviewed.

use crate::Bench;

#[test]
fn reports() {
    let scripts = [
        "let a = 0;\nlet b = -a**2 + missing_name;",
        "let größe = 1;\nlet s = `é ${größe / 2 + grösse}`;",
        "let X = ones(4, 2);\nlet y = ones(4, 1);\nX @ y",
        "linspace(0, 1, 2.5)",
        "KernelRidge(kernel = \"rbf\", gama = 1)",
        "fn inner(v) { v[5] }\nfn outer(v) {\n    inner(v)\n}\nouter([1, 2])",
        "let w = [1];\nfn f() { w.push(2); }\nf();",
        "let x = (1 +\n  2;",
        "for i in 0..3 {\n    print(i)\n",
        "fn f() {\n    break;\n}",
        "sqrt(\"4\")",
    ];
    let reports = scripts.map(|script| Bench::new().attempt(script).unwrap_err().render(false));
    insta::assert_snapshot!(reports.join("\n\n"));
}
