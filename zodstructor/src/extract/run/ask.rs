//! Making the next call, and waiting for it.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use super::{Arrival, Open, Run};
use crate::call::{Mode, Request};
use crate::error::{Error, ErrorKind};
use crate::extract::prompt::Prepared;
use crate::extract::trace::Span;
use crate::providers::erased::Call;
use crate::time::{Instant, delay};

impl Run {
    /// Waits for the checks, or else for a reply, within the timeout.
    pub fn poll_arrival(&mut self, context: &mut Context<'_>) -> Poll<Result<Arrival, Error>> {
        if self.span.is_none() {
            self.start()?;
        }
        let arrival = match &mut self.checking {
            Some((verdict, _)) => verdict.as_mut().poll(context).map(|issues| Ok(Arrival::Verdict(issues))),
            None => self.poll_reply(context),
        };
        if arrival.is_ready() { arrival } else { self.poll_deadline(context).map(Err) }
    }

    pub fn poll_deadline(&mut self, context: &mut Context<'_>) -> Poll<Error> {
        let Some(deadline) = &mut self.deadline else { return Poll::Pending };
        Pin::new(deadline).poll(context).map(|()| self.timed_out())
    }

    fn start(&mut self) -> Result<(), Error> {
        self.span = Some(Span::extraction(self.task.subject.shape));
        self.turn.ruled_out = self.backend().recall(&self.task.subject);
        let started = *self.started.get_or_insert_with(Instant::now);
        let timeout = self.task.client.overall.timeout;
        self.deadline = timeout.map(|timeout| delay(timeout.saturating_sub(started.elapsed())));
        if self.input.messages.is_empty() {
            return Err(self.last_word(Error::misconfigured("there are no messages to extract from")));
        }
        Ok(())
    }

    /// Makes a call if none is open, and steps down until a route is taken.
    fn poll_reply(&mut self, context: &mut Context<'_>) -> Poll<Result<Arrival, Error>> {
        loop {
            let Some(Open { call: Some((call, span)), .. }) = &mut self.open else {
                self.send()?;
                continue;
            };
            match span.within(|| call.as_mut().poll(context)) {
                Poll::Ready(Err(error)) if error.0.refuses_route && self.step_down() => {
                    self.hang_up(Err(&error));
                    self.open = None;
                }
                poll => return poll.map_ok(Arrival::Reply),
            }
        }
    }

    fn send(&mut self) -> Result<(), Error> {
        let overall = &self.task.client.overall;
        if let Some(budget) = overall.token_budget {
            let spent = self.report.usage.total_tokens();
            Error::within_budget(budget, spent).map_err(|error| self.with_issues(error))?;
        }
        if overall.timeout.zip(self.started).is_some_and(|(timeout, started)| started.elapsed() >= timeout) {
            return Err(self.timed_out());
        }

        let replayed = overall.tape.as_ref().and_then(|tape| tape.replay(&self.cue())).transpose()?;
        let (request, prepared) = match self.open.take() {
            Some(Open { request, prepared, .. }) => (request, prepared),
            None => {
                let prepared = match &replayed {
                    Some((route, _)) => Arc::new(Prepared::new(self.task.subject.shape, *route)),
                    None => self.backend().route(&self.task.subject, &self.turn.ruled_out)?,
                };
                (Arc::new(self.request(&prepared)?), prepared)
            }
        };
        let (provider, deltas) = (self.backend().provider(), self.deltas.clone());
        let call: Call<_> = match replayed {
            Some((_, outcome)) => {
                deltas.iter().zip(&outcome).for_each(|(deltas, reply)| deltas.push(&reply.text));
                Box::pin(std::future::ready(outcome))
            }
            None => Arc::clone(provider).call(Arc::clone(&request), deltas),
        };
        let is_stream = self.deltas.is_some();
        let span = Span::call(self.span.as_ref(), provider.name(), &request, is_stream, self.content_filter());
        self.open = Some(Open { request, prepared, call: Some((call, span)), started: Instant::now() });
        Ok(())
    }

    fn request(&mut self, prepared: &Prepared) -> Result<Request, Error> {
        let examples = self.task.example_turns(prepared.route).map_err(|error| self.last_word(error))?;
        let settings = &self.task.client.first.settings;
        if settings.temperature.is_some_and(|temperature| !temperature.is_finite()) {
            return Err(Error::misconfigured("the temperature is not a number"));
        }
        let mut messages = prepared.messages(examples, &self.input.messages);
        let reader = self.reader(prepared.route, &self.input);
        Ok(Request {
            model: settings.model.as_deref().map(str::to_owned),
            schema: self.turn.repair.ask(settings.reask, prepared, reader, &mut messages),
            messages,
            route: prepared.route,
            name: prepared.name.clone(),
            temperature: settings.temperature,
            max_tokens: settings.max_tokens,
            max_reply_bytes: settings.limits.reply_bytes,
            is_paced: self.is_paced(),
        })
    }

    /// Gives up the route of the open call, if there is another.
    pub(super) fn step_down(&mut self) -> bool {
        let route = self.open.as_ref().map(|open| open.prepared.route);
        let Some(route) = route.filter(|route| route.mode != Mode::Prompt) else { return false };
        self.turn.ruled_out.push(route);
        if self.backend().route(&self.task.subject, &self.turn.ruled_out).is_err() {
            self.turn.ruled_out.pop();
            return false;
        }
        self.turn.repair.change_route();
        true
    }

    fn timed_out(&mut self) -> Error {
        let timeout = self.task.client.overall.timeout.unwrap_or_default();
        let message = format!("timed out: there is no valid value after {timeout:?}, the `timeout` for all attempts");
        self.last_word(self.with_issues(Error::new(ErrorKind::Timeout, message)))
    }

    /// Marks an error that no other client could help.
    fn last_word(&mut self, error: Error) -> Error {
        self.task.client.fallbacks.clear();
        error
    }
}
