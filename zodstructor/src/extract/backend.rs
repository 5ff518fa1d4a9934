//! One provider with its settings: which route to ask it by, and what has been learnt about it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use super::prompt::Prepared;
use super::settings::Settings;
use super::subject::{Id, Subject};
use crate::call::{Capabilities, Mode, Route};
use crate::error::{Error, ErrorKind};
use crate::providers::erased::Erased;
use crate::providers::named::Named;
use crate::sync::lock;

#[derive(Clone)]
pub(super) struct Backend {
    pub settings: Settings,
    shared: Arc<Shared>,
}

type Model = Option<Arc<str>>;

struct Shared {
    provider: Arc<dyn Erased>,
    capabilities: Capabilities,
    /// By the subject and the index of the route.
    prepared: Mutex<HashMap<(Id, usize), Arc<Prepared>>>,
    /// By the model and the subject: the routes that failed.
    ruled_out: Mutex<HashMap<(Model, Id), Vec<Route>>>,
}

impl Backend {
    #[cfg_attr(target_family = "wasm", expect(clippy::arc_with_non_send_sync, reason = "wasm has one thread"))]
    pub fn new(Named { provider, model }: Named) -> Self {
        let capabilities = provider.capabilities();
        let shared = Shared { provider, capabilities, prepared: Mutex::default(), ruled_out: Mutex::default() };
        Self { shared: Arc::new(shared), settings: Settings { model: model.map(Into::into), ..Settings::default() } }
    }

    pub fn provider(&self) -> &Arc<dyn Erased> {
        &self.shared.provider
    }

    /// `provider/model`, or only the provider.
    pub fn label(&self) -> String {
        let name = self.provider().name();
        self.settings.model.as_ref().map_or_else(|| name.to_owned(), |model| [name, "/", model].concat())
    }

    /// The best route that is not ruled out and whose limits the schema is within.
    pub fn route(&self, subject: &Subject, ruled_out: &[Route]) -> Result<Arc<Prepared>, Error> {
        let (provider, mode) = (self.provider().name(), self.settings.mode);
        let all = self.shared.capabilities.routes.iter().enumerate();
        let mut allowed = all.filter(|(_, route)| mode == Mode::Auto || mode == route.mode);
        let prepared = |(index, route): (usize, &Route)| {
            let prepare = || Arc::new(Prepared::new(subject.shape, *route));
            Arc::clone(with_room(&self.shared.prepared).entry((subject.id, index)).or_insert_with(prepare))
        };
        let untried = allowed.clone().filter(|(_, route)| !ruled_out.contains(route));
        untried.map(prepared).find(|prepared| prepared.fits).ok_or_else(|| {
            let message = match allowed.next() {
                None => format!("{provider} has no `Mode::{mode:?}`"),
                Some(_) => {
                    format!(
                        "this type is too large, has too many unions or is recursive for `Mode::{mode:?}` on {provider}"
                    )
                }
            };
            Error::new(ErrorKind::Unsupported, message + "; use `Mode::Auto`")
        })
    }

    /// The routes that failed in earlier extractions. Only `Auto` heeds them.
    pub fn recall(&self, subject: &Subject) -> Vec<Route> {
        let known = lock(&self.shared.ruled_out).get(&(self.settings.model.clone(), subject.id)).cloned();
        known.filter(|_| self.settings.mode == Mode::Auto).unwrap_or_default()
    }

    pub fn remember(&self, subject: &Subject, ruled_out: &[Route]) {
        if self.settings.mode == Mode::Auto && !ruled_out.is_empty() {
            with_room(&self.shared.ruled_out).insert((self.settings.model.clone(), subject.id), ruled_out.to_vec());
        }
    }
}

/// A program may make run-time schemas without end, so what is remembered has a limit.
fn with_room<K, V>(mutex: &Mutex<HashMap<K, V>>) -> MutexGuard<'_, HashMap<K, V>> {
    let mut all = lock(mutex);
    if all.len() > 4096 {
        all.clear();
    }
    all
}
