//! How much reply is read.

/// The largest reply that is read. Past a limit, the error comes quickly and names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub(crate) reply_bytes: usize,
    pub(crate) depth: usize,
}

impl Default for Limits {
    /// 16 MiB, and 128 levels.
    fn default() -> Self {
        Self { reply_bytes: 16 << 20, depth: 128 }
    }
}

impl Limits {
    pub(super) fn too_deep(self) -> String {
        format!("expected nesting within the depth limit of {} (`Limits::depth`)", self.depth)
    }

    /// Sets the most bytes of one reply, up to 2 GiB.
    #[must_use]
    pub fn reply_bytes(self, bytes: usize) -> Self {
        Self { reply_bytes: bytes.min(1 << 31), ..self }
    }

    /// Sets the most levels of arrays and objects.
    ///
    /// Decoding takes stack for each level, so far more than the default needs a thread with a larger stack.
    #[must_use]
    pub fn depth(self, levels: usize) -> Self {
        Self { depth: levels, ..self }
    }
}
