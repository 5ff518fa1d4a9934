//! How long to wait before trying again.

use crate::time::Instant;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

/// A longer `Retry-After` is handed to the caller.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Half a second, doubling to eight, less up to a quarter so that clients do not return in step.
pub(crate) fn backoff(failures: u32) -> Duration {
    let longest = 500 << failures.min(4);
    Duration::from_millis(longest - RandomState::new().hash_one(Instant::now()) % (longest / 4))
}
