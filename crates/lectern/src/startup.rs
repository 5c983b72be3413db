//! What must happen before any work, so that the process stays within its limits.

use lectern_engine::STACK_SIZE;
use lectern_math::{memory::size_text, ulimit};

use crate::failure::{Failure, Result};

/// The interpreter's stack, then the libraries, OpenBLAS's first buffer, and a lesson's data.
const LEAST_ADDRESS_SPACE: usize = STACK_SIZE + (384 << 20);
/// The threads that do not compute. A kernel has the most: its channels, its output and libzmq's.
const SERVICE_THREADS: usize = 8;

pub fn prepare() -> Result<()> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::prepare();
    if let Some(limit) = ulimit::address_space() {
        if limit < LEAST_ADDRESS_SPACE {
            let [needed, limit] = [LEAST_ADDRESS_SPACE, limit].map(|bytes| size_text(bytes as f64));
            return Err(Failure::new(format!("Lectern needs {needed} of address space, and ulimit allows {limit}"))
                .hint("raise `ulimit -v` and `ulimit -d`; LECTERN_MEMORY bounds the memory that is really used"));
        }
        ulimit::map_blas_buffer()?;
    }
    match ulimit::startable_threads(SERVICE_THREADS) {
        SERVICE_THREADS => Ok(()),
        count => Err(Failure::new(format!("Lectern needs to start {SERVICE_THREADS} threads, and can start {count}"))
            .hint("close other programs or kernels, or raise `ulimit -u` or the cgroup's pids.max")),
    }
}

/// As it loads, before `main`, OpenBLAS starts a thread for each processor that it sees. Shown one, it starts none
/// until a large call asks for them.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::sync::OnceLock;

    use libc::cpu_set_t;

    static PROCESSORS: OnceLock<cpu_set_t> = OnceLock::new();

    /// The loader calls this before any library's initialiser. A variable set this early would be lost.
    #[used]
    #[unsafe(link_section = ".preinit_array")]
    static BEFORE_LIBRARIES: extern "C" fn() = keep_to_one_processor;

    extern "C" fn keep_to_one_processor() {
        // SAFETY: zeros are an empty set, and each call gets a set of the size that it is told.
        unsafe {
            let [mut all, mut one]: [cpu_set_t; 2] = std::mem::zeroed();
            if let Ok(current) = usize::try_from(libc::sched_getcpu())
                && libc::sched_getaffinity(0, size_of::<cpu_set_t>(), &mut all) == 0
            {
                PROCESSORS.get_or_init(|| all);
                libc::CPU_SET(current, &mut one);
                libc::sched_setaffinity(0, size_of::<cpu_set_t>(), &one);
            }
        }
    }

    /// OpenBLAS's idle threads spin for a tenth of a second after each large call, which halves the speed of Lectern's
    /// own. It takes a shorter time only from the environment, as its pool starts, so the empty pool is started again.
    fn shorten_blas_spinning() {
        const POWER_OF_CYCLES: &std::ffi::CStr = c"21";
        // SAFETY: no other thread runs yet. The functions take no arguments, and a build without threads lacks them.
        unsafe {
            libc::setenv(c"OPENBLAS_THREAD_TIMEOUT".as_ptr(), POWER_OF_CYCLES.as_ptr(), 0);
            for name in [c"openblas_read_env", c"blas_thread_shutdown_", c"blas_thread_init"] {
                let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
                if let Some(function) = std::mem::transmute::<*mut libc::c_void, Option<extern "C" fn()>>(address) {
                    function();
                }
            }
        }
    }

    pub fn prepare() {
        shorten_blas_spinning();
        if let Some(all) = PROCESSORS.get() {
            // SAFETY: the set is of the size that the call is told.
            unsafe { libc::sched_setaffinity(0, size_of::<cpu_set_t>(), all) };
        }
        // glibc gives the top of its heap back once 128 KiB of it is free, so each temporary of that size would be
        // fresh pages, at four times the cost. Freeing a block raises the threshold to twice the block's size.
        // SAFETY: the block is freed once, and never used.
        unsafe { libc::free(std::hint::black_box(libc::malloc(3 << 20))) };
        if lectern_math::ulimit::address_space().is_some() {
            // SAFETY: no other thread runs yet. Each would map 64 MiB for a heap of its own.
            unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
        }
    }
}
