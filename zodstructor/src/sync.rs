//! What threads share.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Outlives a panic in a user's callback.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

thread_local! {
    /// Set while the thread is inside `.wait()`. A connection that another runtime opened may then
    /// be stuck, because that runtime may be this very thread.
    pub(crate) static IS_BLOCKED: Cell<bool> = const { Cell::new(false) };
}
