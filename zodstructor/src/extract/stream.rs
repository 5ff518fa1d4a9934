//! An extraction as a stream of events.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::run::Run;
use super::streamer::{Streamer, Tick};
use crate::error::Error;
use crate::json::from_json;
use crate::reply::Watcher;
use crate::report::Report;
use crate::structured::{Structured, decode_into};
use crate::validate::ValidationError;

/// What happens in an [`ExtractStream`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<T> {
    /// The next piece of the raw reply.
    Text(String),
    /// The model is asked again, or a fallback is. The partial value starts afresh.
    #[non_exhaustive]
    Retry {
        /// The number of the re-ask, from 1.
        attempt: u32,
        /// What was wrong.
        error: ValidationError,
    },
    /// The validated value. It is the last event.
    Done(T),
}

/// A stream of [`Event`]s that ends with the value or an error. Dropping it cancels the call.
#[must_use = "nothing is sent until this is polled"]
pub struct ExtractStream<T> {
    streamer: Streamer,
    /// The finished value, where the last reply alone does not give it.
    whole: Option<Value>,
    value: PhantomData<fn() -> T>,
}

impl<T> ExtractStream<T> {
    pub(super) fn new(run: Box<Run>) -> Self {
        Self { streamer: Streamer::new(run), whole: None, value: PhantomData }
    }

    /// The value so far, not validated, and `null` before it starts. Looking costs nothing.
    ///
    /// Free text grows as it comes. Numbers, variants and formatted strings appear when they are whole.
    pub fn partial(&self) -> &Value {
        static NOTHING: Value = Value::Null;
        self.whole.as_ref().or(self.streamer.watcher.as_ref().map(Watcher::value)).unwrap_or(&NOTHING)
    }

    /// The value so far as a type of your choice, leaving out as much of its unfinished end as
    /// `P` needs. It costs time in the size of the value, so call it when you draw.
    pub fn partial_as<P: DeserializeOwned>(&self) -> Option<P> {
        let mut settled = (1..).map_while(|levels| self.streamer.watcher.as_ref()?.settled(levels));
        P::deserialize(self.partial()).ok().or_else(|| settled.find_map(|value| P::deserialize(&value).ok()))
    }

    /// The attempts so far. After an error, they are in the error.
    pub fn report(&self) -> &Report {
        &self.streamer.run.report
    }
}

impl<T: Structured + DeserializeOwned> Stream for ExtractStream<T> {
    type Item = Result<Event<T>, Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut value = None;
        let tick = ready!(self.streamer.poll(context, &mut |json, scope| decode_into(&mut value, json, scope)));
        Poll::Ready(tick.map(|tick| {
            Ok(match tick? {
                Tick::Text(text) => Event::Text(text),
                Tick::Retry(attempt, error) => Event::Retry { attempt, error },
                Tick::Done(json) => {
                    if self.partial().is_null() || !self.report().mends().is_empty() {
                        self.whole = from_json(&json).ok();
                    }
                    Event::Done(value.expect("a run is done when it has decoded a value"))
                }
            })
        }))
    }
}

impl<T> fmt::Debug for ExtractStream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtractStream").field("attempts", &self.report().attempts.len()).finish_non_exhaustive()
    }
}
