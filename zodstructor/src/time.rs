//! Clocks and timers that need no runtime and also work on wasm.

use std::time::Duration;
#[cfg(not(target_family = "wasm"))]
pub(crate) use std::time::Instant;

pub(crate) use futures_timer::Delay;
#[cfg(target_family = "wasm")]
pub(crate) use web_time::Instant;

/// JavaScript fires a timer of over 2^31 ms at once, and a time too far off overflows a clock.
const LONGEST_DELAY: Duration = Duration::from_millis(i32::MAX as u64);

pub(crate) fn delay(duration: Duration) -> Delay {
    Delay::new(duration.min(LONGEST_DELAY))
}
