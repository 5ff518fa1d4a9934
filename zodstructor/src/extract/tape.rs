//! Where a run notes its calls, or takes their answers from.
//!
//! It is a trait so that only programs that record or replay link the code for it.

use crate::call::{Message, Reply, Route};
use crate::error::Error;
use crate::shape::Shape;

/// What a call is known by. The wording of the prompt is no part of it, so recordings outlive a change of that.
pub(super) struct Cue<'c> {
    pub shape: &'c Shape<'c>,
    pub input: &'c [Message],
    pub client: usize,
    pub attempt: u32,
}

/// How a call was made, and what came of it.
pub(super) type Replayed = (Route, Result<Reply, Error>);

pub(super) trait Tape: Send + Sync {
    /// `None` if the call is to be made for real.
    fn replay(&self, _: &Cue<'_>) -> Option<Result<Replayed, Error>> {
        None
    }

    fn record(
        &self,
        _: &Cue<'_>,
        _: Route,
        _: Result<&Reply, &Error>,
        _redact: &dyn Fn(&mut String),
    ) -> Result<(), Error> {
        Ok(())
    }
}
