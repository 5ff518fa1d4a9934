//! All integration tests, as one binary.
//!
//! The ignored ones need the shared test data, a model or a server; `.ci/run` provides them.
#![allow(dead_code, reason = "most fields of test types are only decoded and printed")]

mod agreement;
mod attributes;
mod replies;
mod reply_properties;
mod schemas;
mod suite;
mod support;
