//! Finds the browser engine, which is built apart from the program.

use std::path::PathBuf;
use std::{env, fs};

use lectern_notebook::live::{Assets, Built};

use crate::failure::{Failure, Result};

fn folder() -> Result<PathBuf> {
    if let Some(folder) = env::var_os("LECTERN_WEB") {
        return Ok(folder.into());
    }
    let program = env::current_exe()?.canonicalize()?;
    Ok(program.ancestors().nth(2).unwrap_or(&program).join("share/lectern/web"))
}

pub fn load() -> Result<Assets> {
    let folder = folder()?;
    let bytes = |name: &str| {
        let path = folder.join(name);
        fs::read(&path).map_err(|cause| {
            Failure::new(format!("a live page needs the browser engine, and {} cannot be read: {cause}", path.display()))
                .hint("run `make web` in Lectern's source, or install the wheel, which has it; LECTERN_WEB can name its folder")
        })
    };
    let text = |name| bytes(name).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Assets::pack(Built {
        gzipped_engine: bytes("engine.wasm.gz")?,
        boot: text("boot.js")?,
        editor: text("page.js")?,
        worker: text("engine.js")? + ";\n" + &text("worker.js")?,
    }))
}
