//! A provider with default settings, and what has been learnt about it.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::prompt::Prepared;
use super::settings::{Settings, setters};
use super::subject::{Id, Subject};
use crate::call::{Capabilities, Route};
use crate::error::Error;
use crate::providers::Provider;
use crate::providers::erased::Erased;
use crate::providers::named::{self, Named};

/// A provider and the default settings for its extractions.
///
/// Clones are cheap. They share connections, schemas, and the memory of which modes were refused.
#[derive(Clone)]
#[must_use = "a setter returns the changed client"]
pub struct Client {
    pub(super) shared: Arc<Shared>,
    pub(super) settings: Settings,
}

type Model = Option<Arc<str>>;

pub(super) struct Shared {
    pub provider: Arc<dyn Erased>,
    pub capabilities: Capabilities,
    /// By the subject and the index of the route.
    prepared: Mutex<HashMap<(Id, usize), Arc<Prepared>>>,
    /// By the model and the subject: the routes that failed.
    ruled_out: Mutex<HashMap<(Model, Id), Vec<Route>>>,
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

    fn named(Named { provider, model }: Named) -> Self {
        let shared = Shared {
            capabilities: provider.capabilities(),
            provider,
            prepared: Mutex::default(),
            ruled_out: Mutex::default(),
        };
        Self { shared: Arc::new(shared), settings: Settings { model: model.map(Into::into), ..Settings::default() } }
    }

    /// The names of the provider's models.
    ///
    /// # Errors
    ///
    /// If the provider cannot be reached or has no such list.
    pub async fn models(&self) -> Result<Vec<String>, Error> {
        Arc::clone(&self.shared.provider).models().await
    }

    fn settings(&mut self) -> &mut Settings {
        &mut self.settings
    }

    setters!();
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A program may make run-time schemas without end, so what is remembered has a limit.
fn with_room<K, V>(mutex: &Mutex<HashMap<K, V>>) -> MutexGuard<'_, HashMap<K, V>> {
    let mut all = lock(mutex);
    if all.len() > 4096 {
        all.clear();
    }
    all
}

impl Shared {
    pub fn prepared(&self, subject: &Subject, route: usize) -> Arc<Prepared> {
        let prepare = || Arc::new(Prepared::new(subject.shape, self.capabilities.routes[route]));
        Arc::clone(with_room(&self.prepared).entry((subject.id, route)).or_insert_with(prepare))
    }

    pub fn ruled_out(&self, model: Option<&Arc<str>>, subject: &Subject) -> Vec<Route> {
        lock(&self.ruled_out).get(&(model.cloned(), subject.id)).cloned().unwrap_or_default()
    }

    pub fn rule_out(&self, model: Option<&Arc<str>>, subject: &Subject, routes: &[Route]) {
        with_room(&self.ruled_out).insert((model.cloned(), subject.id), routes.to_vec());
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { model, mode, max_retries, .. } = &self.settings;
        (f.debug_struct("Client").field("provider", &self.shared.provider.name()))
            .field("model", model)
            .field("mode", mode)
            .field("max_retries", max_retries)
            .finish_non_exhaustive()
    }
}
