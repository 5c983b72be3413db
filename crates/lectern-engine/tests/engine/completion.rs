use crate::Bench;

/// The code with its cursor, `§`, taken out.
fn at_cursor(marked: &str) -> (String, usize) {
    (marked.replace('§', ""), marked.find('§').unwrap())
}

fn prepared() -> Bench {
    let bench = Bench::new();
    bench.run("let größe = eye(2); let m = Ridge().fit([0, 1], [0, 1]); fn blend(first, weight) { }");
    bench
}

#[test]
fn offers_names_options_and_properties() {
    let bench = prepared();
    let cases = [
        ("linsp§", "linspace"),
        ("1 + grö§ + 2", "größe"),
        ("let fresh = 1; fre§", "fresh"),
        ("KernelRidge(kernel = f(1), gam§", "gamma = "),
        ("blend(1, wei§", "weight = "),
        ("m.coe§", "coef_"),
        ("m.predic§", "predict"),
        ("größe.sha§", "shape"),
        ("`${newa§", "newaxis"),
        ("whi§", "while"),
    ];
    for (marked, wanted) in cases {
        let (code, cursor) = at_cursor(marked);
        let completion = bench.interpreter.complete(&code, cursor);
        assert_eq!(completion.candidates.first().map(String::as_str), Some(wanted), "{marked}");
        assert!(wanted.starts_with(&code[completion.start..cursor]) && completion.start < cursor);
    }
    assert!(bench.interpreter.complete("\"lin", 4).candidates.is_empty());
    assert!(bench.interpreter.complete("// lin", 6).candidates.is_empty());
}

#[test]
fn inspects_functions_and_variables() {
    let bench = prepared();
    let cases = [
        ("lins§pace", "linspace(start"),
        ("linspace(0, §", "linspace(start"),
        ("größe§", "[2, 2]"),
        ("blend§(", "fn blend(first"),
    ];
    for (marked, wanted) in cases {
        let (code, cursor) = at_cursor(marked);
        assert!(bench.interpreter.inspect(&code, cursor).unwrap().text.contains(wanted), "{marked}");
    }
    assert_eq!(bench.interpreter.inspect("unknown", 3), None);
}

#[test]
fn help_takes_a_name_a_function_or_a_model() {
    let bench = prepared();
    for code in ["help(\"Ridge\")", "help(Ridge)", "help(m)"] {
        assert!(bench.run(code).starts_with("Ridge(alpha"), "{code}");
    }
    assert!(bench.run("help()").contains("linspace"));
    assert!(bench.error("help(\"linspce\")").contains("linspace"));
}

#[test]
fn a_question_mark_asks_for_help() {
    let bench = prepared();
    for code in ["linspace?", "?linspace", "linspace??", "??linspace", "linspace ?", "np.linspace?", "linspace?;"] {
        assert!(bench.run(code).starts_with("linspace(start"), "{code}");
    }
    for code in ["m.fit?", "?m.fit", "help(m.fit)", "Ridge().fit? // how?"] {
        assert!(bench.run(code).starts_with("fit(model, X"), "{code}");
    }
    assert!(bench.run("größe?").starts_with("größe: a matrix of shape [2, 2]"));
    assert!(bench.run("m.coef_?").starts_with("m.coef_: a vector of shape [1]"));
    assert!(bench.run("let t = table([\"a\"], [[\"x\"]]);\nt.a.unique?").starts_with("unique(column)"));
    let several = bench.run("zip?\n?len\n[1, 2]");
    assert!(several.starts_with("zip(") && several.contains("len(value)") && several.ends_with("[1, 2]"));
    assert_eq!(bench.run("let a = (); a??\n3"), "3");
    assert!(bench.error("let a = true ? 1 : 2;").contains("if condition"));
    assert!(bench.error("linspce?").contains("`linspace`"));
}
