//! Any file gives a notebook or an error, and its script comes back from a notebook byte for byte.
#![no_main]

use lectern_notebook::Notebook;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let script = Notebook::from_ipynb(text).map_or_else(|_| text.to_owned(), |notebook| notebook.to_script());
    let file = Notebook::from_script(&script).to_ipynb();
    assert_eq!(Notebook::from_ipynb(&file).expect("our own notebook").to_script(), script);
});
