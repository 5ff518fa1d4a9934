//! Many runs at a time, under one budget and one pace. It is not generic, like a run.

use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_core::Stream;
use futures_util::stream::FuturesUnordered;

use super::pace::Pace;
use crate::call::threads::Callback;
use crate::call::{Message, Usage};
use crate::error::{Error, ErrorKind};
use crate::extract::run::{Arrival, Run, Step};
use crate::extract::task::Task;
use crate::reply::decode::Decode;
use crate::report::Report;
use crate::time::Instant;

/// How often in a row one request is refused for the rate before it fails alone, as one that is
/// larger than the limit always will.
const REFUSALS: u32 = 12;
/// A 403, a 404 or a missing ability may be about one input. This many with no reply at all are about the client.
const IN_VAIN: usize = 16;

/// What a batch has done so far.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Totals {
    /// Inputs that gave a value.
    pub succeeded: usize,
    /// Inputs that gave an error.
    pub failed: usize,
    /// Replies of the model.
    pub attempts: usize,
    /// Their tokens, those of failed and unfinished inputs too.
    pub usage: Usage,
    /// From the first poll to the latest result.
    pub elapsed: Duration,
    /// Why no more inputs are taken, if the batch has stopped early.
    pub stopped: Option<Error>,
}

pub(in crate::extract) struct Batch {
    pub task: Task,
    pub concurrency: usize,
    pub token_budget: Option<u64>,
    pub on_progress: Option<Callback<Totals>>,
    pub totals: Totals,
    /// Whether the inputs are parts of one: they share a timeout, and their JSON is kept.
    pub is_one_input: bool,
    open: FuturesUnordered<Flight>,
    /// Jobs whose next call waits for a place.
    waiting: VecDeque<Job>,
    pace: Pace,
    taken: usize,
    is_drained: bool,
    started: Option<Instant>,
}

struct Job {
    index: usize,
    run: Box<Run>,
    round: u64,
    refusals: u32,
}

/// The index of an input, and its canonical JSON with the report.
pub(in crate::extract) type Ended = (usize, Result<(String, Report), Error>);
type Source<'s> = &'s mut dyn FnMut(&mut Context<'_>) -> Poll<Option<Vec<Message>>>;

impl Batch {
    pub fn new(task: Task) -> Box<Self> {
        Box::new(Self {
            task,
            concurrency: 8,
            token_budget: None,
            on_progress: None,
            totals: Totals::default(),
            is_one_input: false,
            open: FuturesUnordered::new(),
            waiting: VecDeque::new(),
            pace: Pace::default(),
            taken: 0,
            is_drained: false,
            started: None,
        })
    }

    /// The next input that ends. If it has a value, that is what `decode` decoded last.
    pub fn poll(&mut self, context: &mut Context<'_>, inputs: Source<'_>, decode: Decode<'_>) -> Poll<Option<Ended>> {
        self.started.get_or_insert_with(Instant::now);
        loop {
            while let Some(mut job) = self.admit(context, inputs) {
                let spent = self.totals.usage.total_tokens();
                let overspent = self.token_budget.and_then(|budget| Error::within_budget(budget, spent).err());
                self.totals.stopped = self.totals.stopped.take().or(overspent);
                if let Some(error) = self.totals.stopped.clone() {
                    return Poll::Ready(Some(self.end(job.index, Err(job.run.fail(error)))));
                }
                self.open.push(Flight(Some(Job { round: self.pace.round, ..job })));
            }
            if let Some(ended) = self.expire(context) {
                return Poll::Ready(Some(ended));
            }
            let Some((job, arrival)) = ready!(Pin::new(&mut self.open).poll_next(context)) else {
                let is_over = self.waiting.is_empty() && (self.is_drained || self.totals.stopped.is_some());
                return if is_over { Poll::Ready(None) } else { Poll::Pending };
            };
            if let Some(ended) = self.settle(job, arrival, decode) {
                return Poll::Ready(Some(ended));
            }
        }
    }

    /// The next job for which there is a place. New inputs come last, so that few are held at once.
    fn admit(&mut self, context: &mut Context<'_>, inputs: Source<'_>) -> Option<Job> {
        if self.totals.stopped.is_some() {
            return self.waiting.pop_front();
        }
        if self.open.len() >= self.pace.poll_width(context, self.concurrency) {
            return None;
        }
        if self.is_drained || !self.waiting.is_empty() {
            return self.waiting.pop_front();
        }
        let Poll::Ready(messages) = inputs(context) else { return None };
        self.is_drained = messages.is_none();
        let mut run = Run::new(self.task.clone(), messages?);
        (run.is_in_batch, run.keeps_json) = (true, self.is_one_input);
        run.started = self.started.filter(|_| self.is_one_input);
        self.taken += 1;
        Some(Job { index: self.taken - 1, run, round: 0, refusals: 0 })
    }

    /// Ends a job whose time has run out while it waits for a place.
    fn expire(&mut self, context: &mut Context<'_>) -> Option<Ended> {
        let (place, error) =
            self.waiting.iter_mut().enumerate().find_map(|(place, job)| match job.run.poll_deadline(context) {
                Poll::Ready(error) => Some((place, error)),
                Poll::Pending => None,
            })?;
        let mut job = self.waiting.remove(place)?;
        Some(self.end(job.index, Err(job.run.fail(error))))
    }

    fn settle(&mut self, mut job: Job, arrival: Result<Arrival, Error>, decode: Decode<'_>) -> Option<Ended> {
        match &arrival {
            Ok(Arrival::Reply(reply)) => {
                self.totals.attempts += 1;
                self.totals.usage += reply.usage;
                self.pace.answered();
            }
            Ok(Arrival::Verdict(_)) => {}
            Err(error) => self.totals.usage += error.usage(),
        }
        let (mut step, mut is_lasting) = (job.run.settle(arrival, decode), false);
        if let Ok(Step::Limited(error)) = step {
            is_lasting = !self.pace.refused(job.round, error.retry_after(), self.concurrency);
            job.refusals += 1;
            if !is_lasting && job.refusals < REFUSALS {
                self.waiting.push_back(job);
                return None;
            }
            step = job.run.give_up(error);
        }
        match step {
            Ok(Step::Done(json)) => return Some(self.end(job.index, Ok((json, job.run.report)))),
            Ok(Step::Checking) => self.open.push(Flight(Some(job))),
            Ok(Step::Retry(..) | Step::Limited(_)) => self.waiting.push_back(Job { refusals: 0, ..job }),
            Err(error) => {
                let others_are_doomed = error.report().abandoned.iter().all(|error| self.dooms_all(error));
                if (is_lasting || self.dooms_all(&error)) && others_are_doomed && !job.run.input.messages.is_empty() {
                    self.totals.stopped.get_or_insert_with(|| error.without_report());
                }
                return Some(self.end(job.index, Err(error)));
            }
        }
        None
    }

    fn dooms_all(&self, error: &Error) -> bool {
        match (error.kind(), error.status()) {
            (ErrorKind::Authentication, Some(403)) | (ErrorKind::Status, Some(404)) | (ErrorKind::Unsupported, _) => {
                self.totals.attempts == 0 && self.totals.failed + 1 >= IN_VAIN
            }
            (kind, _) => matches!(kind, ErrorKind::Authentication | ErrorKind::OutOfCredit | ErrorKind::Configuration),
        }
    }

    fn end(&mut self, index: usize, result: Result<(String, Report), Error>) -> Ended {
        match result {
            Ok(_) => self.totals.succeeded += 1,
            Err(_) => self.totals.failed += 1,
        }
        self.totals.elapsed = self.started.map(|started| started.elapsed()).unwrap_or_default();
        if let Some(callback) = &mut self.on_progress {
            callback(&self.totals);
        }
        (index, result)
    }
}

/// A job that waits for one arrival.
struct Flight(Option<Job>);

impl Future for Flight {
    type Output = (Job, Result<Arrival, Error>);

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let arrival = ready!(self.0.as_mut().expect("a flight is polled until it lands").run.poll_arrival(context));
        self.0.take().map_or(Poll::Pending, |job| Poll::Ready((job, arrival)))
    }
}
