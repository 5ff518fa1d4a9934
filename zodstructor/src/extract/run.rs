//! The retry loop, as a state machine that whole replies and streams share.
//!
//! It is not generic, and it never holds the user's value, so that need not be `Send`.

use std::pin::Pin;
use std::sync::{Arc, PoisonError};
use std::task::{Context, Poll, ready};

use futures_timer::Delay;
use web_time::Instant;

use super::client::{Client, Shared};
use super::input::Input;
use super::prompt::Prepared;
use super::repair::Repair;
use super::settings::Settings;
use super::subject::Subject;
use crate::call::{Deltas, Finish, Message, Mode, Reply, Request, Route};
use crate::error::{Error, ErrorKind};
use crate::json::excerpt;
use crate::providers::erased::Call;
use crate::reply::decode::Decode;
use crate::reply::{Mend, Reader};
use crate::report::{Attempt, Report};
use crate::validate::{IssueKind, ValidationError};

pub(super) struct Run {
    pub settings: Settings,
    pub report: Report,
    /// Set to stream.
    pub deltas: Option<Deltas>,
    shared: Arc<Shared>,
    subject: Subject,
    input: Arc<Input>,
    repair: Repair,
    /// The routes that have failed, in this run or, in `Auto`, before it.
    ruled_out: Vec<Route>,
    open: Option<Open>,
    started: Option<Instant>,
    deadline: Option<Delay>,
}

/// A call on its way.
struct Open {
    call: Call<Reply>,
    prepared: Arc<Prepared>,
    started: Instant,
}

/// What came of one reply.
pub(super) enum Step {
    /// The value is decoded. In a stream, this is its canonical JSON.
    Done(String),
    /// The number of the re-ask that follows, and what was wrong.
    Retry(u32, ValidationError),
}

impl Run {
    pub fn new(client: &Client, subject: Subject, messages: Vec<Message>) -> Self {
        Self {
            settings: client.settings.clone(),
            report: Report::default(),
            deltas: None,
            shared: Arc::clone(&client.shared),
            subject,
            input: Arc::new(Input::new(messages)),
            repair: Repair::default(),
            ruled_out: Vec::new(),
            open: None,
            started: None,
            deadline: None,
        }
    }

    pub fn poll(&mut self, context: &mut Context<'_>, decode: Decode<'_>) -> Poll<Result<Step, Error>> {
        let reply = ready!(self.poll_reply(context));
        Poll::Ready(self.settle(reply, decode))
    }

    /// Makes a call if none is open, and steps down until a route is taken.
    pub fn poll_reply(&mut self, context: &mut Context<'_>) -> Poll<Result<Reply, Error>> {
        if self.started.is_none() {
            self.start()?;
        }
        loop {
            let open = match &mut self.open {
                Some(open) => open,
                None => {
                    let open = self.call()?;
                    self.open.insert(open)
                }
            };
            match open.call.as_mut().poll(context) {
                Poll::Ready(Err(error)) if error.0.refuses_route && self.step_down() => self.open = None,
                Poll::Ready(result) => return Poll::Ready(result),
                Poll::Pending => {
                    let Some(deadline) = &mut self.deadline else { return Poll::Pending };
                    return Pin::new(deadline).poll(context).map(|()| Err(self.timed_out()));
                }
            }
        }
    }

    fn start(&mut self) -> Result<(), Error> {
        let now = *self.started.insert(Instant::now());
        // A time too far off to represent never comes.
        self.deadline = self.settings.timeout.filter(|timeout| now.checked_add(*timeout).is_some()).map(Delay::new);
        if self.settings.mode == Mode::Auto {
            self.ruled_out = self.shared.ruled_out(self.settings.model.as_ref(), &self.subject);
        }
        match self.settings.temperature {
            _ if self.input.messages.is_empty() => {
                Err(Error::new(ErrorKind::Configuration, "there are no messages to extract from"))
            }
            Some(temperature) if !temperature.is_finite() => {
                Err(Error::new(ErrorKind::Configuration, "the temperature is not a number"))
            }
            _ => Ok(()),
        }
    }

    fn call(&mut self) -> Result<Open, Error> {
        let Settings { token_budget, timeout, .. } = self.settings;
        let spent = self.report.usage.total_tokens();
        if let Some(budget) = token_budget.filter(|budget| spent >= *budget) {
            let error = Error::new(
                ErrorKind::OverLimit,
                format!("the token budget of {budget} is spent ({spent} tokens), and there is no valid value yet"),
            );
            return Err(self.with_issues(error));
        }
        if timeout.zip(self.started).is_some_and(|(timeout, started)| started.elapsed() >= timeout) {
            return Err(self.timed_out());
        }

        let prepared = self.route().ok_or_else(|| self.no_route())?;
        let mut messages = prepared.messages(&self.input.messages);
        let schema =
            self.repair.ask(self.settings.reask, &prepared, self.reader(prepared.route, &self.input), &mut messages);
        let request = Request {
            model: self.settings.model.as_deref().map(str::to_owned),
            messages,
            route: prepared.route,
            name: prepared.name.clone(),
            schema,
            temperature: self.settings.temperature,
            max_tokens: self.settings.max_tokens,
            max_reply_bytes: self.settings.limits.reply_bytes,
        };
        Ok(Open {
            call: Arc::clone(&self.shared.provider).call(request, self.deltas.clone()),
            prepared,
            started: Instant::now(),
        })
    }

    fn routes(&self) -> impl Iterator<Item = (usize, &Route)> {
        self.shared
            .capabilities
            .routes
            .iter()
            .enumerate()
            .filter(|(_, route)| self.settings.mode == Mode::Auto || self.settings.mode == route.mode)
    }

    /// The best route that has not failed and whose limits the schema is within.
    fn route(&self) -> Option<Arc<Prepared>> {
        let untried = self.routes().filter(|(_, route)| !self.ruled_out.contains(route));
        untried.map(|(index, _)| self.shared.prepared(&self.subject, index)).find(|prepared| prepared.fits)
    }

    fn no_route(&self) -> Error {
        let (provider, mode) = (self.shared.provider.name(), self.settings.mode);
        let message = match self.routes().next() {
            None => format!("{provider} has no `Mode::{mode:?}`; use `Mode::Auto`"),
            Some(_) => format!(
                "this type is too large, has too many unions or is recursive for `Mode::{mode:?}` on {provider}; use `Mode::Auto`"
            ),
        };
        Error::new(ErrorKind::Unsupported, message)
    }

    /// Gives up the route of the open call, if there is another.
    fn step_down(&mut self) -> bool {
        let Some(route) = self.open.as_ref().map(|open| open.prepared.route).filter(|route| route.mode != Mode::Prompt)
        else {
            return false;
        };
        self.ruled_out.push(route);
        if self.route().is_none() {
            self.ruled_out.pop();
            return false;
        }
        self.repair.change_route();
        true
    }

    /// The reader for the open call, unless that asks only for parts.
    pub fn whole_reader(&self) -> Option<Reader<'static, '_>> {
        self.open
            .as_ref()
            .filter(|_| !self.repair.asks_for_parts())
            .map(|open| self.reader(open.prepared.route, &self.input))
    }

    fn reader<'i>(&self, route: Route, input: &'i Input) -> Reader<'static, 'i> {
        let Subject { shape, judge, .. } = self.subject;
        Reader { grounds: Some(input), shape, judge, dialect: route.dialect, limits: self.settings.limits }
    }

    /// Reads what the open call gave, and ends the run or prepares a re-ask.
    pub fn settle(&mut self, reply: Result<Reply, Error>, decode: Decode<'_>) -> Result<Step, Error> {
        let step = match reply {
            Ok(reply) => self.read(reply, decode),
            Err(error) => {
                self.report.usage += error.usage();
                Err(error)
            }
        };
        self.open = None;
        self.report.elapsed = self.started.map(|started| started.elapsed()).unwrap_or_default();
        step.map_err(|error| self.fail(error))
    }

    /// Ends the run with this error.
    pub fn fail(&mut self, mut error: Error) -> Error {
        self.shared.provider.redact(&mut error.0.message);
        error.0.report = std::mem::take(&mut self.report);
        error
    }

    fn read(&mut self, reply: Reply, decode: Decode<'_>) -> Result<Step, Error> {
        let Some(Open { prepared, started, .. }) = &self.open else { unreachable!("a reply comes from an open call") };
        let (route, elapsed, asked_paths) = (prepared.route, started.elapsed(), self.repair.asked_paths());
        let (mends, json) = match &reply.finish {
            Finish::Stop => self.read_finished(&reply, self.reader(route, &Arc::clone(&self.input)), decode),
            Finish::Faulty(reason) => {
                self.repair.discard(ValidationError::whole(
                    IssueKind::NoAnswer,
                    "expected a usable answer",
                    Some(reason),
                ));
                (Vec::new(), None)
            }
            Finish::Length | Finish::Refusal(_) => (Vec::new(), None),
        };
        let error = self.issues().filter(|_| json.is_none());
        let issues = error.iter().flat_map(|error| error.issues.clone()).collect();
        let mut attempt =
            Attempt { mode: route.mode, asked_paths, reply: reply.text, issues, mends, usage: reply.usage, elapsed };
        self.shared.provider.redact(&mut attempt.reply);
        attempt
            .mends
            .iter_mut()
            .flat_map(|mend| [&mut mend.detail, &mut mend.path.0])
            .for_each(|text| self.shared.provider.redact(text));
        // A server that enforced the schema could not have written prose.
        let is_ignored = route.mode != Mode::Prompt
            && !route.shows_schema
            && reply.finish == Finish::Stop
            && !attempt.reply.trim().is_empty()
            && !attempt.reply.contains(['{', '['])
            && matches!(&attempt.issues[..], [issue] if issue.kind == IssueKind::NoAnswer);
        self.report.citations = std::mem::take(&mut self.repair.citations);
        self.report.usage += attempt.usage;
        self.report.attempts.push(attempt);

        if is_ignored && self.settings.mode == Mode::Auto {
            self.step_down();
        }
        // Only a route that answers shows that the ones before it were at fault.
        if self.settings.mode == Mode::Auto && !self.ruled_out.is_empty() {
            self.shared.rule_out(self.settings.model.as_ref(), &self.subject, &self.ruled_out);
        }
        match (reply.finish, json, error) {
            (_, Some(json), _) => Ok(Step::Done(json)),
            (Finish::Refusal(reason), ..) => Err(Error::new(
                ErrorKind::Refused,
                format!("the model refused, or a content filter stopped it: {}", excerpt(&reason, 500)),
            )),
            (Finish::Length, ..) | (_, _, None) => Err(Error::new(
                ErrorKind::Truncated,
                format!(
                    "the reply was truncated at the token limit, after {} output tokens; raise `max_tokens` or ask for less",
                    reply.usage.output_tokens
                ),
            )),
            (_, _, Some(error)) => self.retry(error),
        }
    }

    fn read_finished(
        &mut self,
        reply: &Reply,
        reader: Reader<'static, '_>,
        decode: Decode<'_>,
    ) -> (Vec<Mend>, Option<String>) {
        // Streams go on to use the canonical JSON, which the fast path does not make.
        let may_hurry = self.deltas.is_none() && !self.repair.asks_for_parts();
        match may_hurry.then(|| reader.read_clean(&reply.text, decode)).flatten() {
            Some(is_surrounded) => (is_surrounded.then(Mend::surroundings).into_iter().collect(), Some(String::new())),
            None => self.repair.read(reply, reader, decode),
        }
    }

    fn retry(&self, error: ValidationError) -> Result<Step, Error> {
        let attempts = u32::try_from(self.report.attempts.len()).unwrap_or(u32::MAX);
        if error.issues().iter().any(|issue| issue.kind == IssueKind::Limit) {
            return Err(Error::new(ErrorKind::OverLimit, "the reply is over a limit").with_issues(error));
        }
        if attempts > self.settings.max_retries {
            let plural = if attempts == 1 { "" } else { "s" };
            let advice = "try a larger model, more `max_retries`, or `Option` for what the input may lack";
            return Err(Error::new(
                ErrorKind::Invalid,
                format!("the value is still invalid after {attempts} attempt{plural} ({advice})"),
            )
            .with_issues(error));
        }
        let is_affordable = self.settings.token_budget.is_none_or(|budget| self.report.usage.total_tokens() < budget);
        if let Some(on_retry) = self.settings.on_retry.as_ref().filter(|_| is_affordable) {
            on_retry.lock().unwrap_or_else(PoisonError::into_inner)(attempts, &error);
        }
        Ok(Step::Retry(attempts, error))
    }

    /// What is wrong with the draft, fit to be shown.
    pub fn issues(&self) -> Option<ValidationError> {
        let mut error = self.repair.error()?.clone();
        let texts = error
            .issues
            .iter_mut()
            .flat_map(|issue| [&mut issue.message, &mut issue.path.0].into_iter().chain(&mut issue.found));
        texts.for_each(|text| self.shared.provider.redact(text));
        Some(error)
    }

    fn with_issues(&self, error: Error) -> Error {
        self.issues().into_iter().fold(error, Error::with_issues)
    }

    fn timed_out(&self) -> Error {
        let timeout = self.settings.timeout.unwrap_or_default();
        self.with_issues(Error::new(
            ErrorKind::Timeout,
            format!("timed out: there is no valid value after {timeout:?}, the `timeout` for all attempts"),
        ))
    }
}
