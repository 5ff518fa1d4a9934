//! The client, and the engine that asks, reads and asks again.

mod backend;
#[cfg(feature = "blocking")]
mod blocking;
mod client;
mod each;
mod feedback;
mod future;
mod input;
#[cfg(feature = "many")]
mod many;
mod numbers;
mod parts;
mod passage;
mod prompt;
mod recording;
mod repair;
mod rest;
mod run;
mod settings;
#[cfg(feature = "split")]
mod split;
mod stream;
mod streamer;
mod subject;
mod tape;
mod task;
#[cfg_attr(not(feature = "tracing"), path = "no_trace.rs")]
mod trace;

#[cfg(feature = "blocking")]
pub use blocking::Blocking;
pub use client::Client;
pub use each::ExtractEach;
pub use future::{Extract, WithReport};
#[cfg(feature = "many")]
pub use many::{ExtractMany, Inputs, Outcome, Totals};
pub use repair::Reask;
#[cfg(feature = "split")]
pub use split::ExtractSplit;
pub use stream::{Event, ExtractStream};
pub(crate) use subject::Subject;
