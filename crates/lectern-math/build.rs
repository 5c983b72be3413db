//! Links OpenBLAS, which provides both BLAS and LAPACK: the system's, or the file that `LECTERN_OPENBLAS` names.
//! With the feature `faer`, and for a browser, it chooses the other back end and links nothing.

use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(faer)");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=LECTERN_OPENBLAS");
    if cfg!(feature = "faer") || std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|target| target == "wasm32") {
        println!("cargo::rustc-cfg=faer");
    } else if let Some(file) = std::env::var_os("LECTERN_OPENBLAS") {
        let file = Path::new(&file);
        let (folder, name) = file.parent().zip(file.file_name()).expect("LECTERN_OPENBLAS names a shared library");
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-link-lib=dylib:+verbatim={}", name.display());
    } else if let Err(cause) = pkg_config::probe_library("openblas") {
        // Fedora has no openblas.pc. Its build with threads is `openblasp`, and `openblas` is the one without.
        if let Some(name) = ["openblasp", "openblas"].into_iter().find(|name| linker_finds(name)) {
            return println!("cargo::rustc-link-lib=dylib={name}");
        }
        // The advice comes last, where the eye lands when a build stops.
        eprintln!(
            "{cause}\n\nLectern needs OpenBLAS and pkg-config. Install them with one of:\n\n    \
             sudo apt-get install libopenblas-dev pkg-config\n    \
             sudo dnf install openblas-devel pkgconf-pkg-config\n    \
             brew install openblas pkgconf && export PKG_CONFIG_PATH=\"$(brew --prefix openblas)/lib/pkgconfig\"\n\n\
             Or build with `--features faer`, which needs neither.\n"
        );
        std::process::exit(1);
    }
}

/// The compiler prints a library's whole path if it finds one, and otherwise only the name.
fn linker_finds(name: &str) -> bool {
    let answer = Command::new("cc").arg(format!("-print-file-name=lib{name}.so")).output();
    answer.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
}
