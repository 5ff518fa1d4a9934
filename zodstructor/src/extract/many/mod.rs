//! One extraction for each of many inputs.

mod batch;
mod pace;

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use futures_util::stream::{self, Iter};
use serde::de::DeserializeOwned;

pub(super) use self::batch::Batch;
pub use self::batch::Totals;
use super::settings::setters;
use super::task::{Task, guides};
use super::{Client, Subject};
use crate::call::IntoMessages;
use crate::error::Error;
use crate::providers::MaybeSend;
use crate::report::Report;
use crate::structured::{Structured, decode_into};

/// An iterator or a stream of what [`extract`](Structured::extract) takes. `Kind` is inferred.
#[diagnostic::on_unimplemented(note = "give an iterator or a stream whose items are strings or messages")]
pub trait Inputs<Kind> {
    /// The inputs as a stream.
    type Stream: Stream<Item: IntoMessages>;

    /// Makes that stream.
    fn into_stream(self) -> Self::Stream;
}

pub enum Iterated {}
pub enum Streamed {}

impl<I: IntoIterator<Item: IntoMessages>> Inputs<Iterated> for I {
    type Stream = Iter<I::IntoIter>;

    fn into_stream(self) -> Self::Stream {
        stream::iter(self)
    }
}

impl<S: Stream<Item: IntoMessages>> Inputs<Streamed> for S {
    type Stream = Self;

    fn into_stream(self) -> Self {
        self
    }
}

/// What came of one input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<T> {
    /// The position of the input, from 0.
    pub index: usize,
    /// Its value, or why there is none.
    pub result: Result<T, Error>,
    /// What it took.
    pub report: Report,
}

/// A builder, and a stream of one [`Outcome`] for each input that it takes, in the order in which they end.
///
/// A bad key, no credit, a bad setting, a lasting rate limit or a spent budget stops it: it takes no
/// more inputs, and [`Totals::stopped`] says why. Dropping it cancels the open calls.
#[must_use = "nothing is sent until this is polled"]
pub struct ExtractMany<T, S> {
    batch: Box<Batch>,
    inputs: Pin<Box<S>>,
    value: PhantomData<fn() -> T>,
}

impl<T, S> ExtractMany<T, S> {
    pub(crate) fn of(subject: Subject, client: &Client, inputs: S) -> Self {
        Self { batch: Batch::new(Task::new(client, subject)), inputs: Box::pin(inputs), value: PhantomData }
    }

    /// Sets how many inputs are worked on at once, at least 1. The default is 8.
    pub fn concurrency(mut self, inputs: usize) -> Self {
        self.batch.concurrency = inputs;
        self
    }

    /// Makes no further call once all inputs together have spent this many tokens. Open calls finish.
    pub fn total_token_budget(mut self, tokens: u64) -> Self {
        self.batch.token_budget = Some(tokens);
        self
    }

    /// Calls `callback` with the totals each time an input ends.
    pub fn on_progress(mut self, callback: impl FnMut(&Totals) + MaybeSend + 'static) -> Self {
        self.batch.on_progress = Some(Box::new(callback));
        self
    }

    /// What has been done so far.
    pub fn totals(&self) -> &Totals {
        &self.batch.totals
    }

    fn task(&mut self) -> &mut Task {
        &mut self.batch.task
    }

    fn client(&mut self) -> &mut Client {
        &mut self.task().client
    }

    setters!();
    guides!();
}

impl<T: Structured + DeserializeOwned, S: Stream<Item: IntoMessages>> Stream for ExtractMany<T, S> {
    type Item = Outcome<T>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let (Self { batch, inputs, .. }, mut value) = (self.get_mut(), None);
        let ended = ready!(batch.poll(
            context,
            &mut |context| inputs.as_mut().poll_next(context).map(|input| input.map(IntoMessages::into_messages)),
            &mut |json, scope| decode_into(&mut value, json, scope),
        ));
        Poll::Ready(ended.map(|(index, result)| match result {
            Ok((_, report)) => {
                Outcome { index, result: Ok(value.expect("a run is done when it has decoded a value")), report }
            }
            Err(error) => Outcome { index, report: error.report().clone(), result: Err(error) },
        }))
    }
}

impl<T, S> fmt::Debug for ExtractMany<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtractMany").field("totals", self.totals()).finish_non_exhaustive()
    }
}
