//! Links OpenBLAS, which provides both BLAS and LAPACK: the system's, or the file that `LECTERN_OPENBLAS` names.

use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=LECTERN_OPENBLAS");
    if let Some(file) = std::env::var_os("LECTERN_OPENBLAS") {
        let file = Path::new(&file);
        let (folder, name) = file.parent().zip(file.file_name()).expect("LECTERN_OPENBLAS names a shared library");
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-link-lib=dylib:+verbatim={}", name.display());
    } else if let Err(cause) = pkg_config::probe_library("openblas") {
        // The advice comes last, where the eye lands when a build stops.
        eprintln!(
            "{cause}\n\nLectern needs OpenBLAS and pkg-config. Install them with one of:\n\n    \
             sudo apt-get install libopenblas-dev pkg-config\n    \
             sudo dnf install openblas-devel pkgconf-pkg-config\n    \
             brew install openblas pkgconf && export PKG_CONFIG_PATH=\"$(brew --prefix openblas)/lib/pkgconfig\"\n"
        );
        std::process::exit(1);
    }
}
