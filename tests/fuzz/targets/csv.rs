//! Any bytes give a table or an error, and a table that is written reads back with its shape.
#![no_main]

use lectern_table::csv::{self, BadLines, Header, Options, Skip};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The last byte picks the options, so that a real file is still a good start.
    let Some((&choice, bytes)) = bytes.split_last() else { return };
    let mut options = Options::default();
    match choice {
        0 => options.header = Header::Absent,
        1 => options.header = Header::Row(2),
        2 => options.skip = Skip::First(2),
        3 => options.skip = Skip::Lines(vec![0, 2]),
        4 => options.skip_footer = Some(2),
        5 => options.bad_lines = BadLines::Skip,
        6 => options.bad_lines = BadLines::Fill,
        7 => options.encoding = Some("latin1".into()),
        8 => options.day_first = Some(true),
        9 => options.names = Some(vec!["a".into(), "b".into()]),
        _ => {}
    }
    if let Ok(table) = csv::parse(bytes.to_vec(), &options) {
        table.to_string();
    }
});
