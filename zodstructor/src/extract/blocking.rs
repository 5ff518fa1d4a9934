//! Waiting for an extraction without async code.

use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use tokio::runtime::{Builder, Runtime};

use super::{Extract, WithReport};
use crate::{Error, ErrorKind, Report, Structured};

/// One runtime for all calls, because a client's connections live on the runtime that opened them.
static RUNTIME: LazyLock<std::io::Result<Runtime>> =
    LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());

fn wait<T>(future: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let runtime = RUNTIME
        .as_ref()
        .map_err(|error| Error::new(ErrorKind::Configuration, format!("no runtime can be started: {error}")))?;
    // tokio's own `block_on` would panic when called from async code.
    let _context = runtime.enter();
    pollster::block_on(tokio::task::unconstrained(future))
}

impl<T: Structured + DeserializeOwned> Extract<T> {
    /// Blocks the thread until there is a value, in place of `.await`.
    ///
    /// # Errors
    ///
    /// As when it is awaited.
    pub fn wait(self) -> Result<T, Error> {
        wait(self)
    }
}

impl<T: Structured + DeserializeOwned> WithReport<T> {
    /// Blocks the thread until there is a value, in place of `.await`.
    ///
    /// # Errors
    ///
    /// As when it is awaited.
    pub fn wait(self) -> Result<(T, Report), Error> {
        wait(self)
    }
}
