//! A program made from any bytes does the same whether or not its loops are compiled.
#![no_main]

#[path = "../../../crates/lectern-engine/tests/engine/programs.rs"]
mod programs;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    programs::compare(bytes);
});
