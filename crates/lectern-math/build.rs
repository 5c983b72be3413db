//! Links the system's OpenBLAS, which provides both BLAS and LAPACK.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if let Err(cause) = pkg_config::probe_library("openblas") {
        eprintln!(
            "Lectern needs OpenBLAS and pkg-config. Install them with one of:\n\n    \
             sudo apt-get install libopenblas-dev pkg-config\n    \
             sudo dnf install openblas-devel pkgconf-pkg-config\n    \
             brew install openblas pkgconf && export PKG_CONFIG_PATH=\"$(brew --prefix openblas)/lib/pkgconfig\"\n\n\
             {cause}"
        );
        std::process::exit(1);
    }
}
