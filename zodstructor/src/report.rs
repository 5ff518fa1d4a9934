//! The record of an extraction.

use std::time::Duration;

use crate::call::{Mode, Usage};
use crate::error::Error;
use crate::reply::{Citation, Mend};
use crate::validate::{Issue, Pointer};

/// What an extraction took, call by call.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Each reply of the model, in order.
    pub attempts: Vec<Attempt>,
    /// Why each client was given up for its [fallback](crate::Client::fallback), in order.
    pub abandoned: Vec<Error>,
    /// Where each `#[verbatim]` value of the result stands in the input.
    pub citations: Vec<Citation>,
    /// The sum over all attempts.
    pub usage: Usage,
    /// From the first poll to the end.
    pub elapsed: Duration,
}

impl Report {
    /// The mends behind the last answer.
    pub fn mends(&self) -> &[Mend] {
        self.attempts.last().map_or(&[], |attempt| &attempt.mends)
    }
}

/// One reply of the model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// Who answered: 0 for the client itself, 1 for its first fallback, and so on.
    pub client: usize,
    /// The mode in which it was asked for.
    pub mode: Mode,
    /// The parts that were asked for again. Empty if it was the whole value.
    pub asked_paths: Vec<Pointer>,
    /// The raw text.
    pub reply: String,
    /// What was still wrong after it.
    pub issues: Vec<Issue>,
    /// What was put right without another call.
    pub mends: Vec<Mend>,
    /// What it cost.
    pub usage: Usage,
    /// How long the call took.
    pub elapsed: Duration,
}
