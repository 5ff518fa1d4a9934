//! A run that shows its text as it comes. It is not generic, like the run itself.

use std::collections::VecDeque;
use std::task::{Context, Poll};

use super::run::{Arrival, Run, Step};
use crate::call::{Deltas, Reply};
use crate::error::Error;
use crate::reply::Watcher;
use crate::reply::decode::Decode;
use crate::validate::ValidationError;

pub(super) struct Streamer {
    pub run: Box<Run>,
    /// Follows the open call, once text has come and if the whole value was asked for.
    pub watcher: Option<Watcher>,
    pieces: VecDeque<String>,
    /// What the call gave, held back until all its text has been shown.
    outcome: Option<Result<Arrival, Error>>,
    is_finished: bool,
}

pub(super) enum Tick {
    Text(String),
    Retry(u32, ValidationError),
    /// The canonical JSON of the value.
    Done(String),
}

impl Streamer {
    pub fn new(mut run: Box<Run>) -> Self {
        (run.deltas, run.keeps_json) = (Some(Deltas::default()), true);
        Self { run, watcher: None, pieces: VecDeque::new(), outcome: None, is_finished: false }
    }

    pub fn poll(&mut self, context: &mut Context<'_>, decode: Decode<'_>) -> Poll<Option<Result<Tick, Error>>> {
        if self.is_finished {
            return Poll::Ready(None);
        }
        if self.pieces.is_empty() && self.outcome.is_none() {
            if let Poll::Ready(outcome) = self.run.poll_arrival(context) {
                self.outcome = Some(outcome);
            }
            if let Some(deltas) = &self.run.deltas {
                deltas.drain(&mut self.pieces, context.waker());
            }
        }
        if let Some(piece) = self.pieces.pop_front() {
            self.watch(&piece);
            return Poll::Ready(Some(Ok(Tick::Text(piece))));
        }
        let Some(outcome) = self.outcome.take() else { return Poll::Pending };
        let tick = match self.run.settle(outcome, decode) {
            Ok(Step::Checking | Step::Limited(_)) => return self.poll(context, decode),
            Ok(Step::Retry(attempt, error)) => {
                // A call that was hung up on may still push to the old queue.
                (self.watcher, self.run.deltas) = (None, Some(Deltas::default()));
                Ok(Tick::Retry(attempt, error))
            }
            Ok(Step::Done(json)) => Ok(Tick::Done(json)),
            Err(error) => Err(error),
        };
        self.is_finished = !matches!(tick, Ok(Tick::Retry(..)));
        Poll::Ready(Some(tick))
    }

    fn watch(&mut self, piece: &str) {
        if self.watcher.is_none() {
            self.watcher = self.run.whole_reader().map(Watcher::new);
        }
        let Some(watcher) = &mut self.watcher else { return };
        watcher.push(piece);
        // With no re-ask left to gain time for, a late `</think>` gets its chance.
        if (watcher.is_over_limit() || (watcher.is_hopeless() && self.run.may_reask())) && self.outcome.is_none() {
            self.outcome = Some(Ok(Arrival::Reply(Reply::new(watcher.text()))));
            self.pieces.clear();
        }
    }
}
