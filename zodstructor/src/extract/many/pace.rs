//! How fast a batch may go while a provider limits the rate.

use std::pin::Pin;
use std::task::Context;
use std::time::Duration;

use crate::providers::backoff::{LONGEST_WAIT, backoff};
use crate::time::{Delay, Instant, delay};

/// Pauses in a row with no reply between them. With no `Retry-After`, they outlast a limit per minute.
const PATIENCE: u32 = 16;
/// The replies that win back one place.
const RECOVERY: usize = 10;

#[derive(Default)]
pub(super) struct Pace {
    /// By how many calls the concurrency is cut, in units of `1 / RECOVERY`.
    cut: usize,
    pause: Option<(Instant, Delay)>,
    fruitless_pauses: u32,
    /// Calls that were sent before the last pause say nothing new when they are refused too.
    pub round: u64,
}

impl Pace {
    /// How many calls may be open. It is 0 during a pause, whose end wakes the task.
    pub fn poll_width(&mut self, context: &mut Context<'_>, concurrency: usize) -> usize {
        self.pause.take_if(|(_, timer)| Pin::new(timer).poll(context).is_ready());
        if self.pause.is_some() { 0 } else { concurrency.saturating_sub(self.cut.div_ceil(RECOVERY)).max(1) }
    }

    pub fn answered(&mut self) {
        (self.cut, self.fruitless_pauses) = (self.cut.saturating_sub(1), 0);
    }

    /// Slows down for a call of this round that was refused.
    /// Returns whether the limit is worth waiting out.
    pub fn refused(&mut self, round: u64, wait: Option<Duration>, concurrency: usize) -> bool {
        let is_news = round == self.round;
        if wait > Some(LONGEST_WAIT) || (is_news && self.fruitless_pauses >= PATIENCE) {
            return false;
        }
        // What is left when all refusals are in is what the provider took.
        self.cut = self.cut.saturating_add(RECOVERY).min(concurrency.saturating_mul(RECOVERY));
        // A server that keeps naming a tiny wait must not use up the patience in a moment.
        let least = Duration::from_millis(1 << self.fruitless_pauses.min(13));
        if let Some(wait) = wait.map(|wait| wait.max(least)).or(is_news.then(|| backoff(self.fruitless_pauses))) {
            let until = Instant::now() + wait;
            if self.pause.as_ref().is_none_or(|(end, _)| *end < until) {
                self.pause = Some((until, delay(wait)));
            }
        }
        self.round += u64::from(is_news);
        self.fruitless_pauses += u32::from(is_news);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_pauses_with_no_reply_between_them_use_up_the_patience() {
        let mut pace = Pace::default();
        let pauses = |pace: &mut Pace| (0..100).take_while(|_| pace.refused(pace.round, None, 8)).count();
        assert_eq!(pauses(&mut pace), PATIENCE as usize);
        assert!(pace.refused(0, None, 8), "a call from an earlier round is no news");
        pace.answered();
        assert_eq!(pauses(&mut pace), PATIENCE as usize);
    }
}
