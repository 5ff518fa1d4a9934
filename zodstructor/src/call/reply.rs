use std::collections::VecDeque;
use std::ops::{Add, AddAssign};
use std::sync::{Arc, Mutex};
use std::task::Waker;

use crate::sync::lock;

/// What a model answered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// The answer, or the arguments of the tool call.
    pub text: String,
    /// Why it ended.
    pub finish: Finish,
    /// What it cost.
    pub usage: Usage,
    /// Whatever the provider needs to send this turn again, such as call ids and signatures. The
    /// engine hands it back in [`Message::echo`](crate::Message::echo).
    pub echo: Option<Arc<str>>,
}

impl Reply {
    /// A reply that ended normally.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Sets why it ended.
    #[must_use]
    pub fn finish(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }

    /// Sets what it cost.
    #[must_use]
    pub fn usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    /// Sets the echo.
    #[must_use]
    pub fn echo(self, echo: impl Into<Arc<str>>) -> Self {
        Self { echo: Some(echo.into()), ..self }
    }
}

impl<T: Into<String>> From<T> for Reply {
    fn from(text: T) -> Self {
        Self::new(text)
    }
}

/// Why a [`Reply`] ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// The model was done.
    #[default]
    Stop,
    /// It ran out of tokens.
    Length,
    /// It refused, or a filter stepped in, for this reason.
    Refusal(String),
    /// The provider says that the output is unusable, for this reason. The model is asked again.
    Faulty(String),
}

/// Tokens spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Input tokens, cached ones included.
    pub input_tokens: u64,
    /// Output tokens, reasoning included.
    pub output_tokens: u64,
    /// The input tokens that were read from a cache.
    pub cached_tokens: u64,
    /// The output tokens that were reasoning.
    pub reasoning_tokens: u64,
}

impl Usage {
    /// Usage with nothing cached and no reasoning.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }

    /// Input and output together.
    pub fn total_tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            cached_tokens: self.cached_tokens.saturating_add(other.cached_tokens),
            reasoning_tokens: self.reasoning_tokens.saturating_add(other.reasoning_tokens),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Where a streaming provider puts the text of its answer as it comes. Clones share one queue.
#[derive(Clone, Debug, Default)]
pub struct Deltas(Arc<Mutex<Queue>>);

#[derive(Debug, Default)]
struct Queue {
    texts: VecDeque<String>,
    waker: Option<Waker>,
}

impl Deltas {
    /// Adds the next piece of the answer. Reasoning that the provider marks as such does not belong here.
    pub fn push(&self, text: impl Into<String>) {
        let mut queue = lock(&self.0);
        queue.texts.extend(Some(text.into()).filter(|text| !text.is_empty()));
        if let Some(waker) = queue.waker.take() {
            waker.wake();
        }
    }

    /// Moves the queued pieces to `out`. If there are none, the next one wakes `waker`.
    pub(crate) fn drain(&self, out: &mut VecDeque<String>, waker: &Waker) {
        let mut queue = lock(&self.0);
        queue.waker = queue.texts.is_empty().then(|| waker.clone());
        out.append(&mut queue.texts);
    }
}
