//! The integration tests, but for those of the embedded model.
//!
//! The ignored ones need the shared test data, a model or a server; `.ci/run` provides them.
#![allow(dead_code, reason = "most fields of test types are only decoded and printed")]

mod agreement;
mod attributes;
#[cfg(feature = "blocking")]
mod blocking;
#[cfg(feature = "dynamic")]
mod dynamic;
mod environment;
mod fallback;
mod faults;
mod flatten;
mod guidance;
mod hygiene;
mod listing;
mod many;
mod options;
mod providers;
mod real_servers;
mod reasks;
mod recordings;
mod replay;
mod replies;
mod reply_properties;
mod schemas;
#[cfg(feature = "split")]
mod split;
mod streaming;
mod suite;
mod support;
mod tracing;
mod verbatim;
