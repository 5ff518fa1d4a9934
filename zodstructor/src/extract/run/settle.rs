//! Deciding what follows a reply or an error: the value, a re-ask, the next client, or the end.

use std::sync::Arc;

use super::{Arrival, Open, Run, Step, Turn};
use crate::call::{Finish, Mode, Reply, Route};
use crate::error::{Error, ErrorKind};
use crate::extract::repair::Accepted;
use crate::json::excerpt;
use crate::reply::Mend;
use crate::reply::decode::{self, Decode};
use crate::report::Attempt;
use crate::sync::lock;
use crate::validate::{Issue, IssueKind, ValidationError};

impl Run {
    pub fn settle(&mut self, arrival: Result<Arrival, Error>, decode: Decode<'_>) -> Result<Step, Error> {
        let step = match arrival {
            Ok(Arrival::Reply(reply)) => {
                self.hang_up(Ok(&reply));
                self.record(Ok(&reply))?;
                self.read(reply, decode)
            }
            Ok(Arrival::Verdict(issues)) => self.heed(issues, decode),
            Err(error) => {
                self.hang_up(Err(&error));
                self.report.usage += error.usage();
                let is_limited = self.is_paced() && error.kind() == ErrorKind::RateLimit;
                return if is_limited { Ok(Step::Limited(error)) } else { self.give_up(error) };
            }
        };
        self.open = None;
        if let Ok(Step::Done(_)) = step {
            self.end(None);
        }
        step.or_else(|error| self.give_up(error))
    }

    /// Ends the turn of this client, and starts that of the next if it may do better.
    pub fn give_up(&mut self, mut error: Error) -> Result<Step, Error> {
        self.record(Err(&error))?;
        (self.open, self.checking) = (None, None);
        // A refusal is an answer, not a fault.
        let is_last =
            self.task.client.fallbacks.is_empty() || matches!(error.kind(), ErrorKind::Refused | ErrorKind::OverLimit);
        if !is_last || !self.report.abandoned.is_empty() {
            error.0.message = format!("{}: {}", self.backend().label(), error.0.message);
        }
        if is_last {
            return Err(self.fail(error));
        }
        self.redact(&mut error.0.message);
        let cause = error.0.validation.clone();
        let cause = cause.unwrap_or_else(|| ValidationError::whole(IssueKind::NoAnswer, &error.0.message, None));
        self.report.abandoned.push(error);
        let next = self.task.client.fallbacks.remove(0);
        self.given_up.push(std::mem::replace(&mut self.task.client.first, next));
        self.turn = Turn { ruled_out: self.backend().recall(&self.task.subject), ..Turn::default() };
        Ok(self.announce(cause))
    }

    /// Ends the run with this error.
    pub fn fail(&mut self, mut error: Error) -> Error {
        self.redact(&mut error.0.message);
        self.end(Some(error.kind()));
        error.0.report = std::mem::take(&mut self.report);
        error
    }

    fn end(&mut self, failure: Option<ErrorKind>) {
        self.report.elapsed = self.started.map(|started| started.elapsed()).unwrap_or_default();
        if let Some(span) = &mut self.span {
            span.end_extraction(&self.report, failure);
        }
    }

    /// Drops the call, which may still be running, and keeps its request.
    pub(super) fn hang_up(&mut self, outcome: Result<&Reply, &Error>) {
        if let Some((_, span)) = self.open.as_mut().and_then(|open| open.call.take()) {
            span.end_call(outcome, self.content_filter());
        }
    }

    fn record(&mut self, outcome: Result<&Reply, &Error>) -> Result<(), Error> {
        let (Some(tape), Some(open)) = (&self.task.client.overall.tape, &self.open) else { return Ok(()) };
        let written = tape.record(&self.cue(), open.prepared.route, outcome, &|text| self.redact(text));
        written.map_err(|error| self.fail(error))
    }

    fn read(&mut self, reply: Reply, decode: Decode<'_>) -> Result<Step, Error> {
        let Some(Open { prepared, started, .. }) = &self.open else { unreachable!("a reply comes from an open call") };
        let (route, elapsed, asked_paths) = (prepared.route, started.elapsed(), self.turn.repair.asked_paths());
        let (mut mends, accepted) = match &reply.finish {
            Finish::Stop => self.read_finished(&reply, route, decode),
            Finish::Faulty(reason) => {
                let error = ValidationError::whole(IssueKind::NoAnswer, "expected a usable answer", Some(reason));
                self.turn.repair.discard(error);
                (Vec::new(), None)
            }
            Finish::Length | Finish::Refusal(_) => (Vec::new(), None),
        };
        let Reply { mut text, finish, usage, .. } = reply;
        let error = if accepted.is_none() { self.issues() } else { None };
        let issues = error.as_ref().map(|error| error.issues.clone()).unwrap_or_default();
        let details = mends.iter_mut().flat_map(|mend| [&mut mend.detail, &mut mend.path.0]);
        details.chain([&mut text]).for_each(|text| self.redact(text));

        if finish == Finish::Stop && ignores_schema(route, &text, &issues) && self.backend().settings.mode == Mode::Auto
        {
            self.step_down();
        }
        // Only a route that answers shows that the ones before it were at fault.
        self.backend().remember(&self.task.subject, &self.turn.ruled_out);
        self.turn.replies += 1;
        self.report.usage += usage;
        let (client, mode) = (self.report.abandoned.len(), route.mode);
        self.report.attempts.push(Attempt { client, mode, asked_paths, reply: text, issues, mends, usage, elapsed });

        match (finish, accepted, error) {
            (_, Some(accepted), _) if self.task.checks.is_empty() => Ok(self.accept(accepted)),
            (_, Some(accepted), _) => {
                self.checking = Some((self.task.objections(&accepted.json, &self.input.text()), accepted));
                Ok(Step::Checking)
            }
            (Finish::Refusal(reason), ..) => {
                let message = format!("the model refused, or a content filter stopped it: {}", excerpt(&reason, 500));
                Err(Error::new(ErrorKind::Refused, message))
            }
            (Finish::Length, ..) | (_, _, None) => {
                let message = format!(
                    "the reply was truncated at the token limit, after {} output tokens; raise `max_tokens` or ask for less",
                    usage.output_tokens
                );
                Err(Error::new(ErrorKind::Truncated, message))
            }
            (_, _, Some(error)) => self.retry(error),
        }
    }

    fn read_finished(&mut self, reply: &Reply, route: Route, decode: Decode<'_>) -> (Vec<Mend>, Option<Accepted>) {
        let input = Arc::clone(&self.input);
        let reader = self.reader(route, &input);
        let may_hurry = !self.keeps_json && self.task.checks.is_empty() && !self.turn.repair.has_rest();
        match may_hurry.then(|| reader.read_fast(self.task.subject.plan, &reply.text, decode)).flatten() {
            Some(mends) => (mends.map(Mend::of_whole).collect(), Some(Accepted::default())),
            None => self.turn.repair.read(reply, reader, decode),
        }
    }

    fn heed(&mut self, mut issues: Vec<Issue>, decode: Decode<'_>) -> Result<Step, Error> {
        let Some((_, accepted)) = self.checking.take() else { unreachable!("a verdict comes from the checks") };
        if issues.is_empty() {
            match decode(&accepted.json, None) {
                Ok(_) => return Ok(self.accept(accepted)),
                Err(error) => issues.push(decode::issue(&accepted.json, &error)),
            }
        }
        self.turn.repair.overrule(accepted, ValidationError::new(issues));
        let error = self.issues().expect("an overruled value is a draft");
        if let Some(attempt) = self.report.attempts.last_mut() {
            attempt.issues.clone_from(&error.issues);
        }
        self.retry(error)
    }

    fn accept(&mut self, accepted: Accepted) -> Step {
        self.report.citations = accepted.citations;
        Step::Done(accepted.json)
    }

    fn retry(&mut self, error: ValidationError) -> Result<Step, Error> {
        if error.issues().iter().any(|issue| issue.kind == IssueKind::Limit) {
            return Err(Error::new(ErrorKind::OverLimit, "the reply is over a limit").with_issues(error));
        }
        let attempts = self.turn.replies;
        if attempts > self.backend().settings.max_retries {
            let plural = if attempts == 1 { "" } else { "s" };
            let advice = "try a larger model, more `max_retries`, or `Option` for what the input may lack";
            let message = format!("the value is still invalid after {attempts} attempt{plural} ({advice})");
            return Err(Error::new(ErrorKind::Invalid, message).with_issues(error));
        }
        Ok(self.announce(error))
    }

    fn announce(&mut self, error: ValidationError) -> Step {
        self.retries += 1;
        let overall = &self.task.client.overall;
        let is_affordable = overall.token_budget.is_none_or(|budget| self.report.usage.total_tokens() < budget);
        if let Some(on_retry) = overall.on_retry.as_ref().filter(|_| is_affordable) {
            lock(on_retry)(self.retries, &error);
        }
        Step::Retry(self.retries, error)
    }
}

/// A server that enforced the schema could not have written prose.
fn ignores_schema(route: Route, reply: &str, issues: &[Issue]) -> bool {
    matches!(issues, [issue] if issue.kind == IssueKind::NoAnswer)
        && route.mode != Mode::Prompt
        && !route.shows_schema
        && !reply.trim().is_empty()
        && !reply.contains(['{', '['])
}
