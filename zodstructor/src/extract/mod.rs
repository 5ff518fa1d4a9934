//! The client, and the engine that asks, reads and asks again.

#[cfg(feature = "blocking")]
mod blocking;
mod client;
mod each;
mod feedback;
mod future;
mod input;
mod parts;
mod prompt;
mod repair;
mod run;
mod settings;
mod stream;
mod streamer;
mod subject;

pub use client::Client;
pub use each::ExtractEach;
pub use future::{Extract, WithReport};
pub use repair::Reask;
pub use stream::{Event, ExtractStream};
pub(crate) use subject::Subject;
