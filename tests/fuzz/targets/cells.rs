//! The cells of any text cover it, in order and without a gap.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut end = 0;
    for cell in lectern_syntax::split_cells(text) {
        assert_eq!((cell.header.start, cell.header.end), (end, cell.body.start));
        end += text[cell.header.range()].len() + text[cell.body.range()].len();
        cell.prose(text);
    }
    assert_eq!(end, text.len());
});
