//! Where models run, and the trait for adding your own.

#[cfg(feature = "anthropic")]
mod anthropic;
#[cfg(feature = "many")]
pub(crate) mod backoff;
pub(crate) mod erased;
#[cfg(feature = "gemini")]
mod gemini;
#[cfg(any(feature = "openai", feature = "anthropic", feature = "gemini"))]
mod http;
#[cfg(feature = "local")]
mod local;
mod mock;
pub(crate) mod named;
#[cfg(feature = "openai")]
mod openai;
#[cfg(feature = "openai")]
mod responses;
mod servers;

#[cfg(feature = "anthropic")]
pub use anthropic::Anthropic;
#[cfg(feature = "gemini")]
pub use gemini::Gemini;
#[cfg(feature = "local")]
pub use local::Local;
pub use mock::Mock;
#[cfg(feature = "openai")]
pub use openai::OpenAi;
#[cfg(feature = "openai")]
pub use responses::OpenAiResponses;

pub use crate::call::threads::{MaybeSend, MaybeSync};
pub use crate::call::{Capabilities, Deltas, Finish, Reply, Request, Route};
use crate::error::{Error, ErrorKind};

/// Something that turns messages into a model's reply. Only `name` and `complete` are required.
///
/// A provider sees messages and schema text, never a user's type.
pub trait Provider: MaybeSend + MaybeSync + 'static {
    /// What errors call it.
    fn name(&self) -> &str;

    /// Calls the model once. Faults of transport are the provider's to retry.
    fn complete(&self, request: &Request) -> impl Future<Output = Result<Reply, Error>> + MaybeSend;

    /// The ways in which it can be asked. By default, only by prompt.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// Like `complete`, and also pushes the text to `deltas` as it comes. By default, in one piece.
    ///
    /// When the future is dropped, the call should stop.
    fn stream(&self, request: &Request, deltas: &Deltas) -> impl Future<Output = Result<Reply, Error>> + MaybeSend {
        async move { self.complete(request).await.inspect(|reply| deltas.push(&reply.text)) }
    }

    /// The names of its models.
    fn models(&self) -> impl Future<Output = Result<Vec<String>, Error>> + MaybeSend {
        async move { Err(Error::new(ErrorKind::Unsupported, format!("{} cannot list its models", self.name()))) }
    }

    /// Removes its key from text that is about to go into an error or a report.
    fn redact(&self, text: &mut String) {
        let _ = text;
    }
}
