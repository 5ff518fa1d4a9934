//! A provider with default settings, and those to fall back on.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::backend::Backend;
use super::recording::{Player, Recorder};
use super::settings::{Overall, Settings, setters};
use crate::error::Error;
use crate::providers::named::{self, Named};
use crate::providers::{Mock, Provider};

/// A provider and the default settings for its extractions.
///
/// Clones are cheap. They share connections, schemas, and the memory of which modes were refused.
#[derive(Clone)]
#[must_use = "a setter returns the changed client"]
pub struct Client {
    pub(super) first: Backend,
    pub(super) fallbacks: Vec<Backend>,
    pub(super) overall: Overall,
}

impl Client {
    /// A client for this provider.
    pub fn new(provider: impl Provider) -> Self {
        Self::named(Named { provider: Arc::new(provider), model: None })
    }

    /// A client for `provider/model`, such as `openai/gpt-5.4-mini`, with the key from the
    /// provider's usual variable. After `local/` comes a hub name or a folder.
    ///
    /// # Errors
    ///
    /// If the provider is unknown, its key is not set, or its cargo feature is off.
    pub fn for_model(name: impl AsRef<str>) -> Result<Self, Error> {
        named::for_model(name.as_ref()).map(Self::named)
    }

    /// A client for the model in `ZODSTRUCTOR_MODEL`, else for the first provider whose key is
    /// set, else, with the `local` feature, for a small embedded model.
    ///
    /// # Errors
    ///
    /// If there is none of these.
    pub fn from_env() -> Result<Self, Error> {
        named::from_env().map(Self::named)
    }

    fn named(named: Named) -> Self {
        Self { first: Backend::new(named), fallbacks: Vec::new(), overall: Overall::default() }
    }

    /// Tries `next` when this client has a fault or runs out of retries. Call it again for a longer list.
    ///
    /// Each client keeps its settings, and what you set afterwards goes for all of them.
    /// `timeout` and `token_budget` always cover the whole list.
    pub fn fallback(mut self, next: Self) -> Self {
        self.fallbacks.extend([next.first].into_iter().chain(next.fallbacks));
        Self { overall: self.overall.or(next.overall), ..self }
    }

    /// Writes each input and what the model answered to a file, for [`replay`](Self::replay). It holds no key.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or holds anything but an earlier recording.
    pub fn record(mut self, path: impl AsRef<Path>) -> Result<Self, Error> {
        self.overall.tape = Some(Arc::new(Recorder::create(path.as_ref())?));
        Ok(self)
    }

    /// A client that answers from a file that [`record`](Self::record) wrote, with no key and no network.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is no recording.
    pub fn replay(path: impl AsRef<Path>) -> Result<Self, Error> {
        let player = Player::open(path.as_ref())?;
        let mut client = Self::new(Mock::default());
        client.fallbacks = vec![client.first.clone(); player.fallbacks];
        client.overall.tape = Some(Arc::new(player));
        Ok(client)
    }

    /// The names of the provider's models.
    ///
    /// # Errors
    ///
    /// If the provider cannot be reached or has no such list.
    pub async fn models(&self) -> Result<Vec<String>, Error> {
        Arc::clone(self.first.provider()).models().await
    }

    pub(super) fn set(&mut self, change: &dyn Fn(&mut Settings)) {
        change(&mut self.first.settings);
        self.fallbacks.iter_mut().for_each(|backend| change(&mut backend.settings));
    }

    fn client(&mut self) -> &mut Self {
        self
    }

    setters!();
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { model, mode, max_retries, .. } = &self.first.settings;
        (f.debug_struct("Client").field("provider", &self.first.provider().name()))
            .field("model", model)
            .field("mode", mode)
            .field("max_retries", max_retries)
            .field("fallbacks", &self.fallbacks.iter().map(Backend::label).collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
