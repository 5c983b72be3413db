use super::*;
use crate::{Interpreter, Settings};

/// The variables that repairs speak of.
const SCENE: &str = r#"
    let n = 5; let x = array([1, 2, 4, 7]); let y = 2 * x + [0, 1, 0, 1]; let a = x; let b = y;
    let X = column_stack([x, x ** 2]); let A = eye(4); let model = Ridge().fit(X, y);
    let t = table(["price", "kind"], [x, ["u", "v", "u", "v"]]); let g = t.groupby("kind");
    let items = [1, 2, 3]; let m = #{a: 1}; let s = "a b";
"#;

/// Runs the code between a repair's backticks, piece after piece, and gives the error if there is one.
fn fault(repair: &str) -> Option<String> {
    let (folder, interpreter) = (tempfile::tempdir().unwrap(), Interpreter::new(Settings::default(), |_| {}));
    std::fs::write(folder.path().join("data.csv"), "a,b\n1,2\n").unwrap();
    interpreter.evaluate(SCENE).map(drop).unwrap();
    repair.split('`').skip(1).step_by(2).find_map(|code| {
        let mut code = if code.contains("${") { format!("`{code}`") } else { code.to_owned() };
        for file in ["data.csv", "out.csv", "out.npy", "chart.png"] {
            code = code.replace(file, folder.path().join(file).to_str().unwrap());
        }
        interpreter.evaluate(&code).err().map(|error| format!("{code}: {error}"))
    })
}

fn value(code: &str) -> Value {
    Interpreter::new(Settings::default(), |_| {}).evaluate(&format!("{SCENE} {code}")).unwrap()
}

#[track_caller]
fn assert_repairs(repair: &str, wanted: &str) {
    assert!(repair.contains(wanted), "{repair}");
    assert_eq!(fault(repair), None);
}

#[test]
fn every_repair_runs() {
    let habits =
        OF_NAMES.into_iter().chain(OF_MEMBERS.map(|(_, habits)| habits)).chain([arguments::ARGUMENTS]).flatten();
    assert_eq!(habits.filter_map(|(_, repair)| fault(repair)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn both_readings_of_a_method_run() {
    assert_eq!(readings::ALL.map(|(_, repair)| fault(repair)), [const { None }; 6]);
}

#[test]
fn a_member_gets_the_repair_for_its_kind_of_value() {
    for (owner, name, wanted) in [
        ("t", "iloc", "t[0]"),
        ("t", "isnull", "t.isna()"),
        ("t", "to_numpy", "to_matrix()"),
        ("t.price", "to_numpy", "a vector already"),
        ("t.price", "values", "a vector already"),
        ("items", "index", "index_of"),
        ("m", "items", "m.keys()"),
    ] {
        assert_repairs(&member(&value(owner), name).unwrap(), wanted);
    }
    assert_eq!(member(&value("t"), "prise").unwrap(), "did you mean `price`?");
    assert_eq!(member(&value("model"), "predcit").unwrap(), "did you mean `predict`?");
    assert_eq!(habit("index"), None);
}

#[test]
fn repetition_gets_its_spelling() {
    for (left, right, wanted) in [
        ("[0]", "5", "full(5, 0)"),
        ("5", "[0.5]", "full(5, 0.5)"),
        ("items", "2", "tile(items, 2)"),
        ("[[]]", "3", "pad(3"),
        ("[s, s]", "3", "range(3)"),
        (r#""-=""#, "4", r#"pad(8, "-=")"#),
    ] {
        assert_repairs(&operands("*", &value(left), &value(right)).unwrap(), wanted);
    }
    assert_eq!(operands("-", &value("[0]"), &value("5")), None);
}

#[test]
fn a_wrong_call_of_rhais_shows_a_right_one() {
    for (name, arguments, wanted) in [
        ("pop", "[m, s]", "m.remove"),
        ("remove", "[items, s]", "index_of"),
        ("get", "[m, s, 0]", "?? 0"),
        ("map", "[sqrt, items]", "items.map"),
        ("set", "[items]", "unique"),
        ("push", "[x, 1]", "fixed size"),
        ("trim", "[t.kind]", "tolist"),
        ("reverse", "[x]", "tolist"),
        ("insert", "[items]", "list.insert(position, item)"),
        ("pad", "[s]", "called as text.pad(length, filler);"),
        ("timestamp", "[1]", "timestamp()"),
    ] {
        let arguments = value(arguments).into_array().unwrap();
        assert_repairs(&usage(name, &arguments.iter().collect::<Vec<_>>()), wanted);
    }
}
