use proptest::prelude::*;

use super::*;
use crate::{Cell, Dates, Texts, Values};

fn parsed(text: &str) -> Result<Table> {
    parse(text.as_bytes().to_vec(), &Options::default())
}

fn column(rows: usize) -> impl Strategy<Value = Values> {
    let text = prop_oneof![
        "[a-c ,;|\t\r\n\"'=+@#%:é-]{0,5}",
        "'{0,2}(NA|\\?|Total|true|-5|1,234|1.5|1,5|09.5|-nan|1961-03|2001|2002|00501|2024-01-31|01/02/2024|=1\\+1|sep=;)",
        "[0-9]{1,2}",
        "[a-z]{1,3}",
    ];
    let number = prop_oneof![
        any::<f64>(),
        (-2000..2000).prop_map(|n| f64::from(n) / 8.0),
        (0..3).prop_map(f64::from),
        (2000..2003).prop_map(f64::from),
        Just(f64::INFINITY),
        Just(f64::NAN)
    ];
    let micros =
        prop_oneof![(0..20_000).prop_map(|day| f64::from(day) * 86_400e6), (0..1u64 << 51).prop_map(|at| at as f64)];
    prop_oneof![
        3 => prop::collection::vec(text, rows)
            .prop_filter("a column with no cell has no kind", |texts| texts.iter().any(|text| !text.is_empty()))
            .prop_map(|texts| Texts::collect(texts.iter()).unwrap().into()),
        3 => prop::collection::vec(number, rows).prop_map(Values::from),
        1 => prop::collection::vec(any::<bool>(), rows).prop_map(|truths| Values::Numbers(truths.into())),
        1 => (prop::collection::vec(micros, rows), any::<bool>())
            .prop_map(|(micros, utc)| Values::Dates(Dates { micros: micros.into(), utc })),
    ]
}

fn table() -> impl Strategy<Value = Table> {
    let name = "[a-z]{1,3}|[a-c#%=\"'][a-c ,;\n]{0,3}[a-c:]|202[0-4]|[0-2]|NA|Total|sep=;";
    (1..6usize)
        .prop_flat_map(move |rows| prop::collection::btree_map(name, column(rows), 1..5))
        .prop_map(|columns| Table::new(columns.into_iter().collect()).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_reads_back(
        table in table(),
        (separator, mark) in prop::sample::select(vec![(b',', Mark::Point), (b';', Mark::Comma), (b'\t', Mark::Point)]),
    ) {
        let text = String::from_utf8(to_text(&table, Separator::Byte(separator), mark, true).unwrap()).unwrap();
        let read = parsed(&text);
        prop_assert!(read.as_ref() == Ok(&table), "{text:?} gave {read:?}");
    }

    #[test]
    fn any_text_gives_a_table_or_an_error(
        pieces in prop::collection::vec("[,;\t \n\r\"#%'.-]|0,1|2001,2002|[,\n]|\r\n|[0-9]{1,3}|[a-cé\u{feff}\u{a0}]|NA|sep=|2024-01-31|Total|a:", 0..40),
        header in prop::sample::select(vec![Header::Find, Header::Find, Header::Present, Header::Absent, Header::Row(1)]),
        bad_lines in prop::sample::select(vec![BadLines::Error, BadLines::Fill]),
        skip in prop::sample::select(vec![Skip::Nothing, Skip::Nothing, Skip::First(1), Skip::Lines(vec![1])]),
    ) {
        match parse(pieces.concat().into_bytes(), &Options { header, bad_lines, skip, ..Options::default() }) {
            Ok(table) => prop_assert!(table.to_string().ends_with(']')),
            Err(error) => prop_assert!(error.repair().is_some(), "{error}"),
        }
    }
}

/// Pieces end inside quoted line breaks, one field is longer than a piece, and a column turns to text at the very end.
#[test]
fn a_large_file_is_the_same_wherever_its_pieces_end() {
    let count = 150_000;
    let note =
        |row: usize| if row == 70_000 { "x\r\n".repeat(1 << 20) } else { format!("one\r\n{row},\"two\"\r\nthree") };
    let mut text = "n,note,late,spoilt\r\n".to_owned();
    for row in 0..count {
        let (late, spoilt) =
            (if row > 100_000 { "2024-01-31" } else { "" }, if row + 1 < count { "1.50" } else { "x" });
        text += &format!("{row},\"{}\",{late},{spoilt}\r\n", note(row).replace('"', "\"\""));
    }
    let table = parsed(&text).unwrap();
    assert_eq!(
        table.columns().map(|column| column.values.kind()).collect::<Vec<_>>(),
        ["number", "text", "date", "text"]
    );
    assert_eq!(table.column("n").unwrap().values, (0..count).map(|row| row as f64).collect::<Vec<_>>().into());
    assert_eq!(table.column("note").unwrap().values, Texts::collect((0..count).map(note)).unwrap().into());
    assert_eq!(table.row(0).unwrap()[2..], [("late", Cell::Missing), ("spoilt", Cell::Text("1.50".into()))]);
    let last_line = 2 + 3 * (count - 1) + (1 << 20) - 2;
    let error = table.column("spoilt").unwrap().numbers().unwrap_err();
    assert!(error.message().contains(&format!("\"x\", on line {last_line} ")), "{error}");

    let error = parsed(&(text + "1,\"open,,2\r\n3,x,,4\r\n")).unwrap_err();
    assert!(error.message().starts_with(&format!("line {}, ", last_line + 3)), "{error}");
}

/// A line of spaces after each row keeps a file off the quick way, and must change nothing else.
#[test]
fn the_quick_way_and_the_general_way_agree() {
    let mut random = lectern_math::random::Random::new(2);
    let usual: [&[&str]; 3] =
        [&["1", "-2.50", "0.12345678901234567", "", "NA"], &["a", "\"b,c\"", " é ", "\"\""], &["7"]];
    let odd = ["\"x\"\"y\"", "5\" nail", "\"a\nb\"", " \"p,q\" ", "\"", "\",\"", "1,2", "007", "1e3", "\" 4\""];
    for round in 0..600 {
        let rows: Vec<_> = (0..40)
            .map(|_| {
                let cell = |choices: &[&'static str]| {
                    let choices = if random.below(200) == 0 { &odd } else { choices };
                    choices[random.below(choices.len())]
                };
                usual.map(cell).join(",")
            })
            .collect();
        let end = ["\n", "\r\n"][round % 2];
        let options = Options { separator: Some(Separator::Byte(b',')), header: Header::Row(0), ..Options::default() };
        let [quick, general] = [end.to_owned(), format!("{end} {end}")]
            .map(|between| parse(format!("a,b,c{end}{}{end}", rows.join(&between)).into_bytes(), &options).ok());
        assert_eq!(quick, general, "{rows:?}");
    }
}

#[test]
fn a_file_of_nothing_but_separators_has_no_rows() {
    for text in ["sep=;\n;\n", "sep=,\n,,\n,,\n"] {
        assert_eq!(parsed(text).unwrap_err().message(), "the file has no rows");
    }
}
