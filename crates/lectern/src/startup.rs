//! What must happen before any work, so that the process stays within its limits.

use std::env;
use std::os::unix::process::CommandExt;
use std::process::Command;

use lectern_engine::STACK_SIZE;
use lectern_host::{memory, ulimit};
use lectern_math::{linalg, map_blas_buffer};

use crate::failure::{Failure, Result};

/// The interpreter's stack, then the libraries, OpenBLAS's first buffer, and a lesson's data.
const LEAST_ADDRESS_SPACE: usize = STACK_SIZE + (384 << 20);
/// The threads that do not compute. A kernel has the most: its channels, its output and libzmq's.
const SERVICE_THREADS: usize = 8;

pub fn prepare() -> Result<()> {
    restart_for_blas();
    memory::tune_heap();
    if let Some(limit) = ulimit::address_space() {
        if limit < LEAST_ADDRESS_SPACE {
            let [needed, limit] = [LEAST_ADDRESS_SPACE, limit].map(|bytes| memory::size_text(bytes as f64));
            return Err(Failure::new(format!("Lectern needs {needed} of address space, and ulimit allows {limit}"))
                .hint("raise `ulimit -v` and `ulimit -d`; LECTERN_MEMORY bounds the memory that is really used"));
        }
        map_blas_buffer()?;
    }
    match ulimit::startable_threads(SERVICE_THREADS) {
        SERVICE_THREADS => Ok(()),
        count => Err(Failure::new(format!("Lectern needs to start {SERVICE_THREADS} threads, and can start {count}"))
            .hint("close other programs or kernels, or raise `ulimit -u` or the cgroup's pids.max")),
    }
}

/// OpenBLAS reads its variables and starts its threads before `main`, so the program replaces itself with a copy that
/// has them set. They only save time and address space, so it carries on without them if that fails.
fn restart_for_blas() {
    let wanted = linalg::blas_environment();
    let is_set = |(name, value): &(&str, &str)| env::var_os(name).is_some_and(|given| given == *value);
    let mut arguments = env::args_os();
    if !wanted.iter().all(is_set)
        && let (Ok(program), Some(name)) = (env::current_exe(), arguments.next())
    {
        drop(Command::new(program).arg0(name).args(arguments).envs(wanted.iter().copied()).exec());
    }
}
