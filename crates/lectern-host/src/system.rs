//! Safe forms of the C library's calls.

/// The two limits that count what is mapped, touched or not.
#[derive(Clone, Copy)]
pub enum Ulimit {
    /// `ulimit -v`.
    AddressSpace,
    /// `ulimit -d`.
    Data,
}

impl Ulimit {
    /// `None` if there is no limit.
    pub fn bytes(self) -> Option<usize> {
        let resource = match self {
            Self::AddressSpace => libc::RLIMIT_AS,
            Self::Data => libc::RLIMIT_DATA,
        };
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the call only writes `limit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        usize::try_from(limit.rlim_cur).ok().filter(|_| limit.rlim_cur != libc::RLIM_INFINITY)
    }
}

/// The lower of `ulimit -v` and `ulimit -d`, in bytes. They count what is mapped, touched or not.
pub fn address_space() -> Option<usize> {
    [Ulimit::AddressSpace, Ulimit::Data].into_iter().filter_map(Ulimit::bytes).min()
}

pub fn page_size() -> usize {
    setting(libc::_SC_PAGESIZE)
}

pub fn physical_memory() -> usize {
    setting(libc::_SC_PHYS_PAGES).saturating_mul(page_size())
}

fn setting(name: libc::c_int) -> usize {
    // SAFETY: `sysconf` takes no pointer.
    usize::try_from(unsafe { libc::sysconf(name) }).unwrap_or(usize::MAX)
}

/// Asks for huge pages under a large vector. One fault then maps 2 MiB in place of 4 KiB, which is most of the cost of
/// a fresh buffer.
#[inline]
pub fn on_huge_pages<T>(values: Vec<T>) -> Vec<T> {
    #[cfg(target_os = "linux")]
    if values.capacity() * size_of::<T>() >= 2 * crate::memory::HUGE_PAGE {
        let before = values.as_ptr().addr() % page_size();
        let page = values.as_ptr().wrapping_byte_sub(before).cast_mut().cast();
        // SAFETY: the pages are mapped, and this advice never changes their contents.
        unsafe { libc::madvise(page, before + values.capacity() * size_of::<T>(), libc::MADV_HUGEPAGE) };
    }
    values
}

/// Freed memory that the allocator keeps would otherwise count as in use.
pub fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it releases only pages that hold no allocation.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Freed memory that is still mapped, because something in use lies above it. Small allocations take it first.
pub fn reusable_heap() -> usize {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only reads the allocator's counts. They wrap at 4 GiB, which errs on the safe side.
    return unsafe { libc::mallinfo() }.fordblks.cast_unsigned() as usize;
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    0
}

/// Fits glibc's heap to array work. Call it before starting any thread.
pub fn tune_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // glibc gives the top of its heap back once 128 KiB of it is free, so each temporary of that size would be
        // fresh pages, at four times the cost. Freeing a block raises the threshold to twice the block's size.
        // SAFETY: the block is freed once, and never used.
        unsafe { libc::free(std::hint::black_box(libc::malloc(3 << 20))) };
        if crate::ulimit::address_space().is_some() {
            // Each thread would map 64 MiB for a heap of its own.
            // SAFETY: the call takes no pointer, and sets one number under the heap's lock.
            unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
        }
    }
}
