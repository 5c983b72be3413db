//! `lectern kernel`.

use std::path::PathBuf;

use lectern_jupyter::{kernel, kernelspec};

use crate::failure::Result;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Register the kernel with Jupyter, for this user unless a Python environment is named
    Install {
        /// Install in the Python environment at DIR
        #[arg(long, value_name = "DIR")]
        prefix: Option<PathBuf>,
        /// Install in the active virtual or conda environment
        #[arg(long, conflicts_with = "prefix")]
        sys_prefix: bool,
        /// The program that Jupyter starts, if not this one. It may begin with {resource_dir}
        #[arg(long, value_name = "PATH")]
        program: Option<String>,
    },
    /// Serve a connection. Jupyter runs this itself
    Start { connection_file: PathBuf },
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Start { connection_file } => Ok(kernel::serve(&connection_file)?),
        Command::Install { prefix, sys_prefix, program } => {
            let folder = match prefix {
                Some(prefix) => kernelspec::prefix_folder(&prefix),
                None if sys_prefix => kernelspec::environment_folder()?,
                None => kernelspec::user_folder()?,
            };
            let own = std::env::current_exe()?.display().to_string();
            kernelspec::install(&folder, &program.unwrap_or(own))?;
            terminal::print(&format!("Installed the Lectern kernel in {}\n", folder.display()));
            Ok(())
        }
    }
}
