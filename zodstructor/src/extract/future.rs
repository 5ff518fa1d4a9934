//! The thin, typed shell around a run.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use serde::de::DeserializeOwned;

use super::run::{Run, Step};
use super::settings::setters;
use super::task::{Task, guides};
use super::{Client, ExtractStream, Subject};
use crate::call::Message;
use crate::error::Error;
use crate::report::Report;
use crate::structured::{Structured, decode_into};

/// An extraction: a builder, and a future of the value. It owns all that it needs.
#[must_use = "nothing is sent until this is awaited or streamed"]
pub struct Extract<T> {
    pub(super) run: Box<Run>,
    value: PhantomData<fn() -> T>,
}

impl<T: Structured + DeserializeOwned> Extract<T> {
    pub(crate) fn new(client: &Client, messages: Vec<Message>) -> Self {
        Self::of(Subject::of(T::SHAPE.get()), client, messages)
    }

    pub(crate) fn of(subject: Subject, client: &Client, messages: Vec<Message>) -> Self {
        Self { run: Run::new(Task::new(client, subject), messages), value: PhantomData }
    }

    /// Gives the value together with its attempts, mends and usage.
    pub fn with_report(self) -> WithReport<Self> {
        WithReport(self)
    }

    /// Gives the reply as it is written, and then the value.
    pub fn stream(self) -> ExtractStream<T> {
        ExtractStream::new(self.run)
    }
}

impl<T> Extract<T> {
    fn task(&mut self) -> &mut Task {
        &mut self.run.task
    }

    fn client(&mut self) -> &mut Client {
        &mut self.task().client
    }

    setters!();
    guides!();
}

impl<T: Structured + DeserializeOwned> Future for Extract<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        loop {
            let mut value = None;
            let step = ready!(self.run.poll(context, &mut |json, scope| decode_into(&mut value, json, scope)))?;
            if let (Step::Done(_), Some(value)) = (step, value) {
                return Poll::Ready(Ok(value));
            }
        }
    }
}

impl<T> fmt::Debug for Extract<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extract").field("attempts", &self.run.report.attempts.len()).finish_non_exhaustive()
    }
}

/// A future of the value and its [`Report`]. On failure, the report is in the error.
#[derive(Debug)]
#[must_use = "nothing is sent until this is awaited"]
pub struct WithReport<F>(pub(super) F);

impl<T: Structured + DeserializeOwned> Future for WithReport<Extract<T>> {
    type Output = Result<(T, Report), Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.0).poll(context).map_ok(|value| (value, std::mem::take(&mut self.0.run.report)))
    }
}
