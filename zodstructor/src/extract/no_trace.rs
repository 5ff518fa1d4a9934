//! What stands in for the spans without the `tracing` feature.

use crate::call::{Reply, Request};
use crate::error::{Error, ErrorKind};
use crate::providers::erased::Erased;
use crate::report::Report;
use crate::shape::Shape;

pub(super) struct Span;

impl Span {
    pub fn extraction(_: &Shape<'_>) -> Self {
        Self
    }

    pub fn call(_: Option<&Self>, _: &dyn Erased, _: &Request, _: bool, _: bool) -> Self {
        Self
    }

    pub fn within<R>(&self, work: impl FnOnce() -> R) -> R {
        work()
    }

    pub fn end_call(self, _: &dyn Erased, _: Result<&Reply, &Error>, _: bool) {}

    pub fn end_extraction(&mut self, _: &Report, _: Option<ErrorKind>) {}
}
