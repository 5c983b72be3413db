//! Which build of OpenBLAS is loaded. One program meets any of them, since a system can swap them after it is built.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::{LazyLock, Mutex};

use crate::lapack::BlasInfo;

unsafe extern "C" {
    safe fn openblas_get_config() -> *const c_char;
    safe fn openblas_get_corename() -> *const c_char;
    safe fn openblas_get_parallel() -> c_int;
}

/// How a build treats threads.
#[derive(Clone, Copy)]
pub(super) enum Threading {
    /// It starts none. Unless it `locks`, two threads that call it at once can be given the same buffer.
    Serial { locks: bool },
    /// It has a pool, and one count of threads for the whole process.
    Pool,
    /// It follows OpenMP's count, which each calling thread sets for itself through this `omp_set_num_threads`.
    OpenMp(extern "C" fn(c_int)),
}

pub(super) static THREADING: LazyLock<Threading> = LazyLock::new(|| match openblas_get_parallel() {
    0 => Threading::Serial { locks: blas_info().config.contains("USE_LOCKING") },
    1 => Threading::Pool,
    _ => openmp_setter().map_or(Threading::Serial { locks: false }, Threading::OpenMp),
});

/// OpenMP's standard function. It is not linked, because only such a build brings a runtime, and chooses which.
fn openmp_setter() -> Option<extern "C" fn(c_int)> {
    // SAFETY: the standard gives the function this signature, and a null address is `None`.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, c"omp_set_num_threads".as_ptr());
        std::mem::transmute::<*mut c_void, Option<extern "C" fn(c_int)>>(address)
    }
}

/// The variables that a process does best to start with. The loaded OpenBLAS reads them only before `main`.
///
/// It then has no threads or buffers until a large call asks for them, and its idle threads sleep after about a
/// millisecond. By default they spin for 0.1 s or more, which halves the speed of Lectern's own.
pub fn blas_environment() -> &'static [(&'static str, &'static str)] {
    match *THREADING {
        Threading::Serial { .. } => &[],
        Threading::Pool => &[("OPENBLAS_NUM_THREADS", "1"), ("OPENBLAS_THREAD_TIMEOUT", "21")],
        Threading::OpenMp(_) => &[("OMP_NUM_THREADS", "1"), ("KMP_BLOCKTIME", "1")],
    }
}

pub fn blas_info() -> BlasInfo {
    static BUFFER: Mutex<()> = Mutex::new(());
    let _only_reader = BUFFER.lock();
    // SAFETY: both return a terminated string in static memory, which only these calls rewrite.
    let text = |pointer| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned();
    BlasInfo { config: text(openblas_get_config()), core: text(openblas_get_corename()) }
}
