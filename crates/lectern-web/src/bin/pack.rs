//! `pack MODULE FOLDER` turns the compiler's module into the `engine.js` and `engine.wasm.gz` that a page carries.

use std::error::Error;
use std::num::NonZero;
use std::path::PathBuf;
use std::{env, fs};

use wasm_bindgen_cli_support::Bindgen;
use wasmparser::{Validator, WasmFeatures};
use zopfli::{Format, Options};

/// What Safari 16.4 has, which is the oldest that can unpack a page. It leaves out relaxed SIMD.
const EVERY_BROWSER: WasmFeatures = WasmFeatures::WASM2;

fn main() -> Result<(), Box<dyn Error>> {
    let [module, folder] = &Vec::from_iter(env::args_os().skip(1).map(PathBuf::from))[..] else {
        return Err("write: pack MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    let mut output = bindgen.input_path(module).no_modules(true)?.remove_name_section(true).generate_output()?;
    let engine = output.wasm_mut().emit_wasm();
    let mut validator = Validator::new_with_features(EVERY_BROWSER);
    validator.validate_all(&engine).map_err(|error| format!("some browsers would refuse the engine: {error}"))?;

    // Every page carries it, so a smaller gzip is worth zopfli's time. More rounds gain almost nothing.
    let (options, mut packed) = (Options { iteration_count: NonZero::<u64>::MIN, ..Options::default() }, Vec::new());
    zopfli::compress(options, Format::Gzip, &engine[..], &mut packed)?;
    fs::create_dir_all(folder)?;
    fs::write(folder.join("engine.wasm.gz"), packed)?;
    Ok(fs::write(folder.join("engine.js"), output.js())?)
}
