//! Lists the lessons, so that the program can carry them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets it"));
    let root = variable("CARGO_MANIFEST_DIR").join("../../scripts");
    println!("cargo::rerun-if-changed=../../scripts");
    let mut entries = String::new();
    for folder in ["", "what_if"] {
        let mut names = fs::read_dir(root.join(folder))?
            .map(|entry| Ok(Path::new(folder).join(entry?.file_name())))
            .collect::<io::Result<Vec<_>>>()?;
        names.sort();
        for name in names.iter().filter(|name| name.extension().is_some_and(|extension| extension == "rhai")) {
            // Cargo may reuse this list for a checkout in another place, so it holds no full path.
            let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../../scripts/\", {name:?})");
            entries += &format!("({name:?}, include_str!({path})),");
        }
    }
    fs::write(variable("OUT_DIR").join("scripts.rs"), format!("&[{entries}]"))
}
