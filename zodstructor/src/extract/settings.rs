//! What can be set on a client as a default, and on one extraction.

use std::sync::Arc;
use std::time::Duration;

use super::Reask;
use super::tape::Tape;
use crate::call::Mode;
use crate::call::threads::OnRetry;
use crate::reply::Limits;

/// What each client in a list of fallbacks has for itself.
#[derive(Clone)]
pub(super) struct Settings {
    pub model: Option<Arc<str>>,
    pub mode: Mode,
    pub max_retries: u32,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    pub limits: Limits,
    pub reask: Option<Reask>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: None,
            mode: Mode::Auto,
            max_retries: 3,
            temperature: None,
            max_tokens: None,
            limits: Limits::default(),
            reask: None,
        }
    }
}

/// What holds for a whole extraction, whichever client answers.
#[derive(Clone, Default)]
pub(super) struct Overall {
    pub timeout: Option<Duration>,
    pub token_budget: Option<u64>,
    pub on_retry: Option<OnRetry>,
    pub tape: Option<Arc<dyn Tape>>,
    pub traces_content: bool,
}

impl Overall {
    pub fn or(self, other: Self) -> Self {
        Self {
            timeout: self.timeout.or(other.timeout),
            token_budget: self.token_budget.or(other.token_budget),
            on_retry: self.on_retry.or(other.on_retry),
            tape: self.tape.or(other.tape),
            traces_content: self.traces_content,
        }
    }
}

/// The setters, for a type with a method `client`.
macro_rules! setters {
    () => {
        /// Sets the model. Fallbacks keep their own.
        pub fn model(mut self, model: impl Into<String>) -> Self {
            self.client().first.settings.model = Some(model.into().into());
            self
        }

        /// Sets how the model is held to the type. The default is [`Mode::Auto`](crate::Mode::Auto).
        /// Fallbacks keep their own.
        pub fn mode(mut self, mode: $crate::Mode) -> Self {
            self.client().first.settings.mode = mode;
            self
        }

        /// Sets how often the model is asked again after the first call. The default is 3.
        pub fn max_retries(mut self, retries: u32) -> Self {
            self.client().set(&|settings| settings.max_retries = retries);
            self
        }

        /// Calls `callback` before each re-ask and each fallback, with its number (from 1) and what was wrong.
        pub fn on_retry(
            mut self,
            callback: impl FnMut(u32, &$crate::ValidationError) + $crate::providers::MaybeSend + 'static,
        ) -> Self {
            self.client().overall.on_retry = Some(std::sync::Arc::new(std::sync::Mutex::new(callback)));
            self
        }

        /// Sets the form of the first re-ask. One that fails is followed by another form.
        pub fn reask(mut self, form: $crate::Reask) -> Self {
            self.client().set(&|settings| settings.reask = Some(form));
            self
        }

        /// Sets the sampling temperature. By default local servers get 0, and others none, as many models refuse one.
        pub fn temperature(mut self, temperature: f64) -> Self {
            self.client().set(&|settings| settings.temperature = Some(temperature));
            self
        }

        /// Caps the output tokens of each call, reasoning included.
        pub fn max_tokens(mut self, tokens: u32) -> Self {
            self.client().set(&|settings| settings.max_tokens = Some(tokens));
            self
        }

        /// Limits the time for all attempts of one extraction together.
        pub fn timeout(mut self, timeout: std::time::Duration) -> Self {
            self.client().overall.timeout = Some(timeout);
            self
        }

        /// Makes no further call once one extraction has spent this many tokens, input and output together.
        pub fn token_budget(mut self, tokens: u64) -> Self {
            self.client().overall.token_budget = Some(tokens);
            self
        }

        /// Sets the largest reply that is read.
        pub fn limits(mut self, limits: $crate::Limits) -> Self {
            self.client().set(&|settings| settings.limits = limits);
            self
        }

        /// Sets whether prompts and replies go into `tracing` spans. By default they do not.
        #[cfg(feature = "tracing")]
        pub fn trace_content(mut self, is_on: bool) -> Self {
            self.client().overall.traces_content = is_on;
            self
        }
    };
}
pub(super) use setters;
