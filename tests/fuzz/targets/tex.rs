//! Any TeX becomes text of a like size.
#![no_main]

libfuzzer_sys::fuzz_target!(|tex: &str| {
    assert!(lectern_syntax::tex::to_unicode(tex).len() <= 8 * tex.len());
});
