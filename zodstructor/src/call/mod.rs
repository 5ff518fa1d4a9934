//! The words that the engine and the providers share.

mod capabilities;
mod message;
mod reply;
mod request;
pub(crate) mod threads;

pub use capabilities::{Capabilities, Mode, Route};
pub use message::{IntoMessages, Media, Message, Part, Role, Source};
pub use reply::{Deltas, Finish, Reply, Usage};
pub use request::Request;
