//! A list from a long input, part by part.

mod join;
mod parted;

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use serde::de::DeserializeOwned;

use self::parted::Parted;
use super::{Extract, WithReport};
use crate::error::Error;
use crate::report::Report;
use crate::structured::{Structured, decode_into};

impl<T> Extract<Vec<T>> {
    /// Splits the longest text of the user into parts of at most this many characters, extracts a
    /// list from each, and joins them. The other messages go with every part.
    pub fn split(self, characters: usize) -> ExtractSplit<Vec<T>> {
        ExtractSplit { parted: Parted::new(*self.run, characters), value: PhantomData }
    }
}

#[cfg(feature = "dynamic")]
impl Extract<serde_json::Value> {
    /// The same for a [`DynamicSchema`](crate::DynamicSchema) of an array.
    pub fn split(self, characters: usize) -> ExtractSplit<serde_json::Value> {
        ExtractSplit { parted: Parted::new(*self.run, characters), value: PhantomData }
    }
}

/// A builder, and a future of the joined list. If one part fails, so does the whole.
#[must_use = "nothing is sent until this is awaited"]
pub struct ExtractSplit<T> {
    parted: Box<Parted>,
    value: PhantomData<fn() -> T>,
}

impl<T> ExtractSplit<T> {
    /// Sets how many characters two parts may share, so that an item on the border is whole in one
    /// of them. The default is a tenth of a part.
    pub fn overlap(mut self, characters: usize) -> Self {
        self.parted.overlap = characters;
        self
    }

    /// Sets how many parts are worked on at once. The default is 8.
    pub fn concurrency(mut self, parts: usize) -> Self {
        self.parted.batch.concurrency = parts;
        self
    }

    /// Gives the list together with the attempts of all parts, in their order.
    pub fn with_report(self) -> WithReport<Self> {
        WithReport(self)
    }
}

impl<T: Structured + DeserializeOwned> ExtractSplit<T> {
    fn poll_with_report(&mut self, context: &mut Context<'_>) -> Poll<Result<(T, Report), Error>> {
        let mut value = None;
        let report = ready!(self.parted.poll(context, &mut |json, scope| decode_into(&mut value, json, scope)))?;
        Poll::Ready(Ok((value.expect("the joined list is decoded last"), report)))
    }
}

impl<T: Structured + DeserializeOwned> Future for ExtractSplit<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.poll_with_report(context).map_ok(|(value, _)| value)
    }
}

impl<T: Structured + DeserializeOwned> Future for WithReport<ExtractSplit<T>> {
    type Output = Result<(T, Report), Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        self.0.poll_with_report(context)
    }
}

impl<T> fmt::Debug for ExtractSplit<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtractSplit").field("totals", &self.parted.batch.totals).finish_non_exhaustive()
    }
}
