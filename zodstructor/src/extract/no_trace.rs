//! What stands in for the spans without the `tracing` feature.

use crate::call::{Reply, Request};
use crate::error::{Error, ErrorKind};
use crate::report::Report;
use crate::shape::Shape;

pub(super) struct Span;

impl Span {
    pub fn extraction(_: &Shape<'_>) -> Self {
        Self
    }

    pub fn call(_: Option<&Self>, _: &str, _: &Request, _: bool, _: Option<impl Fn(&mut String)>) -> Self {
        Self
    }

    pub fn within<R>(&self, work: impl FnOnce() -> R) -> R {
        work()
    }

    pub fn end_call(self, _: Result<&Reply, &Error>, _: Option<impl Fn(&mut String)>) {}

    pub fn end_extraction(&mut self, _: &Report, _: Option<ErrorKind>) {}
}
