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

const SCENE: &str = r#"
    let t = table(["price", "kind", "wind speed"], [[1, 2, 4], ["u", "v", "u"], [3, 1, 2]]);
    let m = Ridge().fit([0, 1], [0, 1]); let ols = LinearRegression(); let scaler = StandardScaler();
    let d = #{a: "text", t: t, models: [m]}; let items = [1, 2]; let ax = gca(); let cv = KFold();
    fn noisy() { print("ran"); t }
"#;

fn offered(bench: &Bench, code: &str) -> Vec<String> {
    let candidates = bench.interpreter.complete(code, code.len()).candidates;
    assert!(bench.outputs.take().is_empty(), "{code} ran something");
    candidates
}

#[test]
fn a_dot_offers_the_values_own_members() {
    let bench = Bench::new();
    bench.run(SCENE);
    for (code, wanted, unwanted) in [
        ("m.", "coef_ alpha fit predict score", "transform summary linspace push cross_val_score noisy"),
        ("ols.", "summary leverage", "coef_ transform"),
        ("scaler.", "fit_transform", "predict"),
        ("t.", "price kind columns head dropna to_csv mean", "fit push plot"),
        ("t.price.", "mean std shape value_counts", "head fit push"),
        ("t[\"kind\"].", "unique value_counts isin", "mean year"),
        ("t[t.price > 1].", "price head", "push"),
        ("t[t.kind == \"u\"].", "price head", "push"),
        ("t[t.price > 1, \"price\"].", "argmax", "head"),
        ("t.dropna().head(2).price.", "argmax", "head"),
        ("t[0].", "price keys", "head"),
        ("d.", "a models keys get", "push trim"),
        ("print(1 + d[\"a\"].", "trim split", "push keys"),
        ("d?.t.", "price", "keys"),
        ("d.models[-1].", "coef_ predict", "push"),
        ("items.", "push map sum", "keys trim fit"),
        ("ax.", "plot set_title legend", "fit subplots"),
        ("cv.", "split", "fit"),
        ("\"text\".", "to_upper", "push"),
        ("[1, 2].", "push", "trim"),
        ("let fresh = Lasso(0.1).fit(X, y);\nfresh.", "predict", "push"),
        ("let fresh = zeros(3);\nfresh.", "reshape", "push"),
        ("t.price.sqr", "sqrt", ""),
        ("noisy().hea", "head", ""),
    ] {
        let names = offered(&bench, code);
        let has = |name: &str| names.iter().any(|offered| offered == name);
        assert!(wanted.split(' ').all(has) && !unwanted.split(' ').any(has), "{code} {names:?}");
    }
    for code in ["m.lin", "t.win", ".", ").", "].", "let a = a;\na."] {
        assert_eq!(offered(&bench, code), [""; 0], "{code}");
    }
}

#[test]
fn a_string_offers_columns_keys_and_paths() {
    let bench = Bench::new();
    bench.run(SCENE);
    assert_eq!(offered(&bench, "t[\""), ["price", "kind", "wind speed"]);
    assert_eq!(bench.interpreter.complete("t[\"wind s\"]", 9).start, 3);
    for code in
        ["t[\"w", "d.t[[\"kind\", \"w", "t[0:2, \"w", "t.drop([\"w", "sort_values(t, \"w", "t.dropna(subset = [\"w"]
    {
        assert_eq!(offered(&bench, code), ["wind speed"], "{code}");
    }
    assert_eq!(offered(&bench, "d[\"m"), ["models"]);
    assert_eq!(offered(&bench, "t[t.kind == \""), [""; 0]);

    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("more")).unwrap();
    ["my data.csv", ".hidden"].iter().for_each(|name| std::fs::write(folder.path().join(name), "").unwrap());
    let folder = folder.path().display();
    for call in ["read_csv(", "read_csv(sep = \";\", path = ", "load_npy(", "savefig(", "t.to_csv(", "to_csv(t, "] {
        let wanted = [format!("{folder}/more/"), format!("{folder}/my data.csv")];
        assert_eq!(offered(&bench, &format!("{call}\"{folder}/")), wanted, "{call}");
    }
    assert_eq!(offered(&bench, &format!("print(\"{folder}/")), [""; 0]);
}

#[test]
fn any_cursor_in_unfinished_code_is_safe() {
    let bench = Bench::new();
    bench.run(SCENE);
    let code = "). ](\"a\", t[[\"größe\"]].x?.(, = \"b\").[-1].let a = .; a.fit(`${d.a.}`. ?[\"";
    for (start, _) in code.char_indices() {
        for cursor in 0..=code.len() - start {
            assert!(bench.interpreter.complete(&code[start..], cursor).start <= cursor);
        }
    }
}

#[test]
fn help_knows_rhais_functions_and_searches() {
    let bench = Bench::new();
    bench.run(SCENE);
    assert!(bench.run("help(\"push\")").starts_with("list.push(item)"));
    let (all, own) = (bench.run("remove?"), bench.run("d.remove?"));
    assert!(all.contains("list.remove(") && all.contains("text.remove("));
    assert!(own.starts_with("map.remove(key)") && !own.contains("list."));
    assert!(bench.run("help(\"text.split\")").starts_with("text.split("));
    for (words, wanted) in
        [("regression", "KernelRidge"), ("Least squares", "lstsq"), ("missing", "dropna"), ("time", "timestamp")]
    {
        assert!(bench.run(&format!("help({words:?})")).contains(wanted), "{words}");
    }
    assert!(bench.run("t?").contains("dropna"));
    assert!(bench.error("t.iloc?").contains("t[0]"));
    assert!(bench.error("ols.coef_?").contains("not been fitted"));
    assert!(bench.interpreter.inspect("d.remove(", 9).unwrap().text.starts_with("map.remove"));
}
