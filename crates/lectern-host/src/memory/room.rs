//! How much more memory this process may use.

/// The tightest of the limits on this process, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub limit: usize,
    /// What is left of it for data.
    pub free: usize,
    /// Who set it: "LECTERN_MEMORY", "the cgroup", "ulimit", "this machine" or "the browser".
    pub set_by: &'static str,
    /// What is left of it in all.
    pub(super) unused: usize,
}

impl Room {
    /// A little is held back, so that the interpreter can still report a refusal and carry on.
    pub(super) fn new(limit: usize, used: usize, set_by: &'static str) -> Self {
        let (reserve, unused) = ((limit / 16).min(256 << 20), limit.saturating_sub(used));
        Self { limit, free: unused.saturating_sub(reserve), set_by, unused }
    }
}
