//! The folder by which Jupyter finds the kernel.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use lectern_host::files;
use lectern_math::linalg::blas_environment;
use lectern_notebook::identity::{DISPLAY_NAME, LANGUAGE, NAME};
use lectern_plot::{Figure, Style, plotly_js};
use serde_json::json;

use crate::{Error, Result};

pub(crate) const PROTOCOL_VERSION: &str = "5.4";

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn within(data: &Path) -> PathBuf {
    data.join("kernels").join(NAME)
}

/// Where the kernelspec goes for the Python environment at `prefix`.
pub fn prefix_folder(prefix: &Path) -> PathBuf {
    within(&prefix.join("share/jupyter"))
}

/// Where the kernelspec goes for the active virtual or conda environment.
pub fn environment_folder() -> Result<PathBuf> {
    let prefix = variable("VIRTUAL_ENV").or_else(|| variable("CONDA_PREFIX"));
    let missing = || Error::new("no Python environment is active").hint("activate one, or name it with --prefix DIR");
    Ok(prefix_folder(&prefix.ok_or_else(missing)?))
}

/// Where the kernelspec goes for every Jupyter of this user.
pub fn user_folder() -> Result<PathBuf> {
    let usual = || match cfg!(target_os = "macos") {
        true => Some(env::home_dir()?.join("Library/Jupyter")),
        false => {
            Some(variable("XDG_DATA_HOME").or_else(|| Some(env::home_dir()?.join(".local/share")))?.join("jupyter"))
        }
    };
    let missing = || Error::new("this user has no home folder").hint("name a folder with --prefix DIR");
    Ok(within(&variable("JUPYTER_DATA_DIR").or_else(usual).ok_or_else(missing)?))
}

/// The folders that hold a Lectern kernelspec, of those where Jupyter looks.
pub fn installed() -> Vec<PathBuf> {
    let listed = env::var_os("JUPYTER_PATH").unwrap_or_default();
    let beside_program = env::current_exe().ok().and_then(|program| Some(prefix_folder(program.parent()?.parent()?)));
    let mut folders: Vec<_> = env::split_paths(&listed).map(|data| within(&data)).collect();
    folders.extend(environment_folder().into_iter().chain(beside_program).chain(user_folder()));
    folders.extend(["/usr/local", "/usr"].map(|prefix| prefix_folder(Path::new(prefix))));
    folders.retain(|folder| folder.join("kernel.json").is_file());
    folders.dedup();
    folders
}

/// Points about a fitted curve.
fn logo() -> lectern_host::Result<Figure> {
    let mut figure = Figure::default();
    figure.set_size(1.0, 1.0)?;
    let axes = figure.axes(0);
    axes.bare = true;
    let x: Vec<_> = (-20..=20).map(|i| f64::from(i) / 10.0).collect();
    let y: Vec<_> = x.iter().map(|x| (1.3 * x).tanh()).collect();
    axes.plot(&x, &y, &Style { linewidth: Some(5.0), ..Style::parse("C1")? })?;
    axes.scatter(
        &[-1.5, -0.9, 0.9, 1.5, 0.5],
        &[-0.55, 0.1, 0.25, 0.5, -0.6],
        &Style { sizes: vec![9.0], ..Style::default() },
    )?;
    Ok(figure)
}

/// Writes the kernelspec, the logo and plotly.js to `folder`. Jupyter will start the kernel by running `program`.
pub fn install(folder: &Path, program: &str) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| files::cannot_write(folder, cause))?;
    files::write(&folder.join("plotly.min.js"), plotly_js().as_bytes())?;
    for (name, dpi) in [("logo-32x32.png", 32.0), ("logo-64x64.png", 64.0), ("logo-svg.svg", 100.0)] {
        logo().and_then(|logo| logo.save_at(&folder.join(name), dpi))?;
    }
    // Without these the program restarts itself, and may listen too late: a client then waits 0.1 to 0.2 s to try again.
    let variables: BTreeMap<_, _> = blas_environment().iter().copied().collect();
    let spec = json!({
        "argv": [program, "kernel", "start", "{connection_file}"],
        "display_name": DISPLAY_NAME,
        "env": variables,
        "language": LANGUAGE,
        "interrupt_mode": "message",
        "kernel_protocol_version": PROTOCOL_VERSION,
    });
    // Last, so that Jupyter never lists a kernel whose other files are missing.
    files::write(&folder.join("kernel.json"), format!("{spec:#}\n").as_bytes())
}
