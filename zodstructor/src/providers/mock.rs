//! A provider for tests.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};

use super::{Capabilities, Deltas, Provider, Reply, Request};
use crate::error::Error;
use crate::sync::lock;

/// A provider that answers by a script or a function, and keeps the requests. Clones share both.
///
/// Its replies go through the real reader and retry loop. A call past the end of the script is an error.
#[derive(Clone, Default)]
pub struct Mock {
    state: Arc<Mutex<State>>,
    capabilities: Capabilities,
}

type Answer = Result<Reply, Error>;
type Function = dyn FnMut(&Request) -> Answer + Send;

#[derive(Default)]
struct State {
    script: VecDeque<Answer>,
    function: Option<Box<Function>>,
    requests: Vec<Request>,
}

/// About one token.
const PIECE: usize = 4;

impl Mock {
    /// Gives these texts or [`Reply`]s in turn.
    pub fn new(replies: impl IntoIterator<Item: Into<Reply>>) -> Self {
        replies.into_iter().fold(Self::default(), Self::then)
    }

    /// Answers each request by `function`, for calls that come in no fixed order.
    pub fn from_fn(function: impl FnMut(&Request) -> Result<Reply, Error> + Send + 'static) -> Self {
        let state = State { function: Some(Box::new(function)), ..State::default() };
        Self { state: Arc::new(Mutex::new(state)), ..Self::default() }
    }

    /// Adds a reply to the script.
    #[must_use]
    pub fn then(self, reply: impl Into<Reply>) -> Self {
        lock(&self.state).script.push_back(Ok(reply.into()));
        self
    }

    /// Adds a failed call to the script.
    #[must_use]
    pub fn then_fail(self, error: Error) -> Self {
        lock(&self.state).script.push_back(Err(error));
        self
    }

    /// Claims these routes. By default it is asked only by prompt.
    #[must_use]
    pub fn with_capabilities(self, capabilities: Capabilities) -> Self {
        Self { capabilities, ..self }
    }

    /// The requests so far.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.state).requests.clone()
    }
}

impl Provider for Mock {
    fn name(&self) -> &str {
        "mock"
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities.clone()
    }

    async fn complete(&self, request: &Request) -> Answer {
        let State { script, function, requests } = &mut *lock(&self.state);
        requests.push(request.clone());
        script.pop_front().or_else(|| function.as_mut().map(|function| function(request))).unwrap_or_else(|| {
            let message = format!("the script of the mock has no reply for call {}", requests.len());
            Err(Error::misconfigured(message))
        })
    }

    async fn stream(&self, request: &Request, deltas: &Deltas) -> Answer {
        let reply = self.complete(request).await?;
        let mut rest = reply.text.as_str();
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(rest.ceil_char_boundary(PIECE.min(rest.len())));
            deltas.push(piece);
            rest = after;
        }
        Ok(reply)
    }
}

impl fmt::Debug for Mock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mock").field("calls", &lock(&self.state).requests.len()).finish_non_exhaustive()
    }
}
