//! The items of a list, one by one.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::run::Run;
use super::settings::setters;
use super::streamer::{Streamer, Tick};
use super::task::Task;
use super::{Client, Subject};
use crate::call::{IntoMessages, Message};
use crate::error::{Error, ErrorKind};
use crate::json::{Json, Tree, Type, fingerprint, fingerprint_text};
use crate::report::Report;
use crate::structured::{Structured, decode_into};

/// A builder, and a stream of the items of a list, each validated and yielded as soon as it closes.
///
/// An item that has been yielded is final. An invalid one is asked for again and comes after the
/// others. The list is whole only if the stream ends without an error.
#[must_use = "nothing is sent until this is polled"]
pub struct ExtractEach<T> {
    streamer: Streamer,
    ledger: Ledger,
    ready: VecDeque<T>,
}

impl<T> Unpin for ExtractEach<T> {}

impl<T: Structured + DeserializeOwned> ExtractEach<T> {
    pub(crate) fn new(client: &Client, messages: Vec<Message>) -> Self {
        let run = Run::new(Task::new(client, Subject::of(Vec::<T>::SHAPE.get())), messages);
        Self { streamer: Streamer::new(run), ledger: Ledger::default(), ready: VecDeque::new() }
    }

    fn take_closed_items(&mut self) {
        let (Some(reader), Some(watcher)) = (self.streamer.run.whole_reader(), &mut self.streamer.watcher) else {
            return;
        };
        for text in watcher.closed_items().filter(|_| !self.ledger.is_closed) {
            let mut items: Option<Vec<T>> = None;
            let reading =
                reader.read(&format!("[{text}]"), &[], &mut |json, scope| decode_into(&mut items, json, scope));
            let is_valid = reading.error.is_none();
            self.ledger.seen.push(is_valid.then(|| reading.json[1..reading.json.len() - 1].to_owned()));
            self.ready.extend(items.filter(|_| is_valid).into_iter().flatten());
        }
    }
}

impl<T> ExtractEach<T> {
    /// The attempts so far. After an error, they are in the error.
    pub fn report(&self) -> &Report {
        &self.streamer.run.report
    }

    /// Shows the model an input and its right items, as turns before the real input.
    pub fn example(mut self, input: impl IntoMessages, items: &[T]) -> Self
    where
        T: Serialize,
    {
        self.streamer.run.task.add_example(input.into_messages(), items);
        self
    }

    fn client(&mut self) -> &mut Client {
        &mut self.streamer.run.task.client
    }

    setters!();
}

impl<T: Structured + DeserializeOwned> Stream for ExtractEach<T> {
    type Item = Result<T, Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        while self.ready.is_empty() {
            let mut items: Option<Vec<T>> = None;
            let Some(tick) =
                ready!(self.streamer.poll(context, &mut |json, scope| decode_into(&mut items, json, scope)))
            else {
                break;
            };
            match tick? {
                Tick::Text(_) => self.take_closed_items(),
                Tick::Retry(..) => self.ledger.retry(),
                Tick::Done(json) => {
                    let is_new = self
                        .ledger
                        .settle(Tree::of_valid(&json).root())
                        .map_err(|error| self.streamer.run.fail(error))?;
                    self.ready.extend(
                        items.into_iter().flatten().zip(is_new).filter_map(|(item, is_new)| is_new.then_some(item)),
                    );
                }
            }
        }
        Poll::Ready(self.ready.pop_front().map(Ok))
    }
}

impl<T> fmt::Debug for ExtractEach<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExtractEach").field("attempts", &self.report().attempts.len()).finish_non_exhaustive()
    }
}

/// Which items have been yielded.
#[derive(Default)]
struct Ledger {
    /// For each item that closed, its canonical JSON if it was yielded.
    seen: Vec<Option<String>>,
    /// A later reply may repeat what was yielded, so its items wait for its end.
    is_closed: bool,
}

impl Ledger {
    fn retry(&mut self) {
        self.is_closed = self.seen.iter().any(Option::is_some);
        if !self.is_closed {
            self.seen.clear();
        }
    }

    /// For each item of the valid list, whether it is yet to be yielded.
    fn settle(&self, list: Json<'_>) -> Result<Vec<bool>, Error> {
        if self.seen.iter().map(Option::as_deref).eq(list.items().map(|item| Some(item.source()))) {
            return Ok(vec![false; self.seen.len()]);
        }
        let mut unmatched: HashMap<_, VecDeque<_>> = HashMap::new();
        for (index, json) in self.seen.iter().enumerate() {
            if let Some(json) = &json {
                unmatched.entry(fingerprint_text(json)).or_default().push_back((index, json));
            }
        }
        let items: Vec<_> = list.items().collect();
        let mut is_new: Vec<_> = items
            .iter()
            .map(|item| unmatched.get_mut(&fingerprint(*item)).and_then(VecDeque::pop_front).is_none())
            .collect();

        // A list that is written again may reword an item in its place. Any other change leaves it open which items are new.
        let is_rewritten = self.is_closed && is_new.len() == self.seen.len();
        for (index, json) in unmatched.into_values().flatten() {
            if !(is_rewritten
                && is_mostly_the_same(Tree::of_valid(json).root(), items[index])
                && std::mem::take(&mut is_new[index]))
            {
                return Err(Error::new(
                    ErrorKind::Invalid,
                    format!("the model's final list no longer holds item {index}, which was yielded already"),
                ));
            }
        }
        Ok(is_new)
    }
}

fn is_mostly_the_same(old: Json<'_>, new: Json<'_>) -> bool {
    let is_kept =
        |(key, value): &(Json<'_>, Json<'_>)| new.get(&key.text()).map(fingerprint) == Some(fingerprint(*value));
    let filled = old.members().filter(|(_, value)| value.ty() != Type::Null);
    2 * filled.clone().filter(is_kept).count() > filled.count()
}
