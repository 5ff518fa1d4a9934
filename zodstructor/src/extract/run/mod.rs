//! The retry loop, as a state machine that whole replies, streams and batches share.
//!
//! It takes turns at waiting (`ask`) and at deciding (`settle`). It is not generic, and it never
//! holds the user's value, so that need not be `Send`.

mod ask;
mod settle;

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use super::backend::Backend;
use super::input::Input;
use super::prompt::Prepared;
use super::repair::{Accepted, Repair};
use super::tape::Cue;
use super::task::Task;
use super::trace::Span;
use crate::call::threads::Boxed;
use crate::call::{Deltas, Message, Reply, Request, Route};
use crate::error::Error;
use crate::providers::erased::Call;
use crate::reply::Reader;
use crate::reply::decode::Decode;
use crate::report::Report;
use crate::time::{Delay, Instant};
use crate::validate::{Issue, ValidationError};

pub(super) struct Run {
    /// The first of its clients is the one whose turn it is.
    pub task: Task,
    pub input: Arc<Input>,
    pub report: Report,
    /// Set to stream.
    pub deltas: Option<Deltas>,
    /// Whether [`Step::Done`] must hold the canonical JSON, which the fast path does not make.
    pub keeps_json: bool,
    /// Whether a batch takes [`Step::Limited`].
    pub is_in_batch: bool,
    /// From when the timeout counts.
    pub started: Option<Instant>,
    /// Re-asks and fallbacks so far.
    retries: u32,
    /// The clients that have had their turn.
    given_up: Vec<Backend>,
    turn: Turn,
    open: Option<Open>,
    checking: Option<(Boxed<Vec<Issue>>, Accepted)>,
    deadline: Option<Delay>,
    /// Set at the first poll.
    span: Option<Span>,
}

/// What starts afresh with each client.
#[derive(Default)]
struct Turn {
    replies: u32,
    repair: Repair,
    /// The routes that have failed, in this run or, in `Auto`, before it.
    ruled_out: Vec<Route>,
}

/// A request that has no answer yet.
struct Open {
    request: Arc<Request>,
    prepared: Arc<Prepared>,
    /// `None` until it is sent, and while a rate limit holds it back.
    call: Option<(Call<Reply>, Span)>,
    started: Instant,
}

/// What a run has waited for.
pub(super) enum Arrival {
    Reply(Reply),
    /// What the user's checks have against the value.
    Verdict(Vec<Issue>),
}

/// What came of an arrival.
pub(super) enum Step {
    /// The value is decoded. With `keeps_json`, this is its canonical JSON.
    Done(String),
    /// The number of the re-ask or fallback that follows, and what was wrong.
    Retry(u32, ValidationError),
    /// The user's checks are running.
    Checking,
    /// The provider limits the rate. The next poll sends the same request again.
    Limited(#[cfg_attr(not(feature = "many"), expect(dead_code))] Error),
}

impl Run {
    pub fn new(task: Task, messages: Vec<Message>) -> Box<Self> {
        Box::new(Self {
            task,
            input: Arc::new(Input::new(messages)),
            report: Report::default(),
            deltas: None,
            keeps_json: false,
            is_in_batch: false,
            started: None,
            retries: 0,
            given_up: Vec::new(),
            turn: Turn::default(),
            open: None,
            checking: None,
            deadline: None,
            span: None,
        })
    }

    pub fn poll(&mut self, context: &mut Context<'_>, decode: Decode<'_>) -> Poll<Result<Step, Error>> {
        let arrival = ready!(self.poll_arrival(context));
        Poll::Ready(self.settle(arrival, decode))
    }

    /// The reader for the open call, unless that asks only for parts.
    pub fn whole_reader(&self) -> Option<Reader<'static, '_>> {
        let open = self.open.as_ref().filter(|_| !self.turn.repair.asks_for_parts())?;
        Some(self.reader(open.prepared.route, &self.input))
    }

    /// Whether the model would be asked again if the open call failed to give a value.
    pub fn may_reask(&self) -> bool {
        self.turn.replies < self.backend().settings.max_retries
    }

    /// A limit that a fallback can get round is no reason to slow the batch.
    fn is_paced(&self) -> bool {
        self.is_in_batch && self.task.client.fallbacks.is_empty()
    }

    fn backend(&self) -> &Backend {
        &self.task.client.first
    }

    fn reader<'i>(&self, route: Route, input: &'i Input) -> Reader<'static, 'i> {
        let limits = self.backend().settings.limits;
        Reader { grounds: Some(input), dialect: route.dialect, limits, ..self.task.subject.reader() }
    }

    /// Removes the keys of all clients, whichever has its turn.
    fn redact(&self, text: &mut String) {
        let all = self.given_up.iter().chain([self.backend()]).chain(&self.task.client.fallbacks);
        all.for_each(|backend| backend.provider().redact(text));
    }

    /// What makes prompts and replies fit for a span, if they are to be in one.
    fn content_filter(&self) -> Option<impl Fn(&mut String)> {
        self.task.client.overall.traces_content.then_some(|text: &mut String| self.redact(text))
    }

    fn cue(&self) -> Cue<'_> {
        let (shape, input) = (self.task.subject.shape, &self.input.messages);
        Cue { shape, input, client: self.report.abandoned.len(), attempt: self.turn.replies }
    }

    /// What is wrong with the draft, fit to be shown.
    fn issues(&self) -> Option<ValidationError> {
        let mut error = self.turn.repair.error()?.clone();
        for issue in &mut error.issues {
            [&mut issue.message, &mut issue.path.0]
                .into_iter()
                .chain(&mut issue.found)
                .for_each(|text| self.redact(text));
        }
        Some(error)
    }

    fn with_issues(&self, error: Error) -> Error {
        match self.issues() {
            Some(issues) => error.with_issues(issues),
            None => error,
        }
    }
}
