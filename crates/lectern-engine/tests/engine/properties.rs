//! Random programs: arithmetic against a tree evaluator, and any text at all.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::Bench;

#[derive(Clone, Debug)]
enum Tree {
    Number(f64, bool),
    Negative(Box<Tree>),
    Binary(&'static str, Box<[Tree; 2]>),
}

impl Tree {
    /// Python's: a power binds tighter than a sign on its left, and not than one on its right.
    fn precedence(&self) -> u8 {
        match self {
            Self::Binary("+" | "-", _) => 1,
            Self::Binary("**", _) => 4,
            Self::Binary(..) => 2,
            Self::Negative(_) => 3,
            Self::Number(..) => 5,
        }
    }

    /// With only the brackets that are needed.
    fn text(&self, least: u8) -> String {
        let own = self.precedence();
        let text = match self {
            Self::Number(number, true) => format!("{number:?}").replace("0.5", ".5").replace(".0", "."),
            Self::Number(number, false) => number.to_string(),
            Self::Negative(operand) => format!("-{}", operand.text(3)).replace("--", "- -"),
            Self::Binary("**", sides) => format!("{}**{}", sides[0].text(5), sides[1].text(3)),
            Self::Binary(op, sides) => format!("{} {op} {}", sides[0].text(own), sides[1].text(own + 1)),
        };
        if own < least { format!("({text})") } else { text }
    }

    /// `None` where integers and floats would part ways: at a zero divisor or base, or beyond exact integers.
    fn value(&self) -> Option<f64> {
        let value = match self {
            Self::Number(number, _) => *number,
            Self::Negative(operand) => -operand.value()?,
            Self::Binary(op, sides) => match (*op, sides[0].value()?, sides[1].value()?) {
                ("+", a, b) => a + b,
                ("-", a, b) => a - b,
                ("*", a, b) => a * b,
                ("/", a, b) => a / b,
                ("%", a, b) if b > 0.0 => a.rem_euclid(b),
                ("%", a, b) => -(-a).rem_euclid(b),
                (_, a, b) => a.powf(b),
            },
        };
        (value.abs() < 1e15).then_some(value)
    }
}

fn trees() -> impl Strategy<Value = Tree> {
    let number = (select(vec![0.0, 0.5, 1.0, 2.0, 3.0, 7.0, 2.25]), any::<bool>())
        .prop_map(|(number, float)| Tree::Number(number, float));
    number.prop_recursive(5, 24, 2, |inner| {
        let binary = (select(vec!["+", "-", "*", "/", "%", "**"]), [inner.clone(), inner.clone()]);
        prop_oneof![1 => inner.prop_map(|tree| Tree::Negative(tree.into())), 3 => binary.prop_map(|(op, sides)| Tree::Binary(op, sides.into()))]
    })
}

const PIECES: &str = "let const fn if else switch try catch throw return break for in this as export x y v f m \
    x y v f m 0 1 -1 2.5 1e308 \"s\" 'c' ` ${ } { #{ ( ) ( ) [ ] [ ] , , ; ; ; : :: . .. ..= ?. ?? => = = += **= \
    + - * / % ** @ == < && | || ! ^ // /* \" ' \\ # é \n .T .len() .push( .map( .call( eval( zip( newaxis _ global";

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn arithmetic_means_the_same_everywhere(trees in prop::collection::vec(trees(), 12)) {
        let bench = Bench::new();
        for (text, wanted) in trees.iter().filter_map(|tree| Some((tree.text(0), tree.value()?))) {
            let got = bench.json(&format!(
                "fn f() {{ {text} }} let sum = 0; sum += {text}; [{text}, f(), (|| {text})(), float(`${{{text}}}`), sum, (ones(1) * ({text}))[0]]"
            ));
            for got in got.as_array().unwrap() {
                prop_assert!((got.as_f64().unwrap() - wanted).abs() <= 1e-12 * wanted.abs(), "{text} is {wanted}, not {got}");
            }
        }
    }

    #[test]
    fn any_text_gives_a_result_or_an_error(
        soups in prop::collection::vec(prop::collection::vec(select(PIECES.split(' ').collect::<Vec<_>>()), 0..10), 40),
        noise in "\\PC{0,40}",
    ) {
        let bench = Bench::new();
        bench.run("let x = 2; let y = [1, [2]]; let v = eye(2); let f = |a| a; let m = #{k: 1};");
        for text in soups.iter().flat_map(|soup| [soup.concat(), soup.join(" ")]).chain([noise]) {
            if let Err(error) = bench.attempt(&text) {
                let report = error.render(false);
                prop_assert!(error.location.is_some() || error.message.contains("thrown"), "{text}: {report}");
                prop_assert!(!["internal error", "lectern_", "anon$"].iter().any(|leak| report.contains(leak)), "{report}");
            }
            bench.interpreter.complete(&text, text.len() / 2);
            bench.interpreter.inspect(&text, text.len() / 2);
        }
    }
}
