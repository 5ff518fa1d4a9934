//! Cutting the input, running its parts as a batch, and making one report of theirs.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use text_splitter::{ChunkConfig, TextSplitter};

use super::join::join;
use crate::call::{Message, Role};
use crate::error::{Error, ErrorKind};
use crate::extract::input::Input;
use crate::extract::many::Batch;
use crate::extract::run::Run;
use crate::json::Tree;
use crate::reply::decode::Decode;
use crate::reply::{Citation, Limits, Reader};
use crate::report::Report;
use crate::shape::{Kind, Shape};
use crate::validate::Pointer;

pub(super) struct Parted {
    pub batch: Box<Batch>,
    pub overlap: usize,
    size: usize,
    input: Arc<Input>,
    /// Made at the first poll.
    cuts: Option<Cuts>,
    sent: usize,
    /// The canonical JSON and the report of each part that is done.
    lists: BTreeMap<usize, (String, Report)>,
}

/// The text that is cut, and where.
struct Cuts {
    /// The messages, with an empty text in its place.
    frame: Vec<Message>,
    message: usize,
    text: String,
    ranges: Vec<Range<usize>>,
}

impl Parted {
    pub fn new(Run { task, input, .. }: Run, size: usize) -> Box<Self> {
        let mut batch = Batch::new(task);
        (batch.is_one_input, batch.token_budget) = (true, batch.task.client.overall.token_budget);
        Box::new(Self { batch, overlap: size / 10, size, input, cuts: None, sent: 0, lists: BTreeMap::new() })
    }

    pub fn poll(&mut self, context: &mut Context<'_>, decode: Decode<'_>) -> Poll<Result<Report, Error>> {
        let cuts = match &self.cuts {
            Some(cuts) => cuts,
            None => &*self.cuts.insert(self.cut()?),
        };
        let mut next = |_: &mut Context<'_>| {
            self.sent += 1;
            Poll::Ready(cuts.messages(self.sent - 1))
        };
        let mut failure = None;
        while failure.is_none()
            && let Some((index, result)) = ready!(self.batch.poll(context, &mut next, decode))
        {
            let list = result
                .unwrap_or_else(|error| (String::new(), failure.insert(cuts.blame(index, error)).report().clone()));
            self.lists.insert(index, list);
        }

        let joined = failure.map_or_else(|| self.join(decode), Err);
        let mut report =
            Report { usage: self.batch.totals.usage, elapsed: self.batch.totals.elapsed, ..Report::default() };
        for (_, part) in std::mem::take(&mut self.lists).into_values() {
            report.attempts.extend(part.attempts);
            report.abandoned.extend(part.abandoned);
        }
        Poll::Ready(match joined {
            Ok(citations) => Ok(Report { citations, ..report }),
            Err(mut error) => {
                error.0.report = report;
                Err(error)
            }
        })
    }

    fn cut(&self) -> Result<Cuts, Error> {
        if !matches!(self.batch.task.subject.shape.peel(), (Shape { kind: Kind::List(_), .. }, false)) {
            return Err(Error::misconfigured("`split` joins lists, so it needs the schema of an array"));
        }
        let config = ChunkConfig::new(self.size).with_trim(false).with_overlap(self.overlap);
        let config =
            config.map_err(|_| Error::misconfigured("`split` needs parts that are longer than their overlap"))?;

        let mut frame = self.input.messages.clone();
        if frame.iter().any(Message::has_media) {
            return Err(Error::misconfigured(
                "`split` takes only text: every part would repeat the items of an image or a PDF",
            ));
        }
        let turns = frame.iter_mut().enumerate().filter(|(_, turn)| turn.role == Role::User);
        let longest = turns.max_by_key(|(_, turn)| turn.text().len());
        let (message, turn) = longest.ok_or_else(|| Error::misconfigured("there is no text of the user to split"))?;
        let text = std::mem::replace(turn, Message::user("")).text().into_owned();

        let splitter = TextSplitter::new(config);
        let parts = splitter.chunk_indices(&text).filter(|(_, part)| !part.trim().is_empty());
        let ranges = parts.map(|(start, part)| start..start + part.len()).collect();
        Ok(Cuts { frame, message, text, ranges })
    }

    /// Decodes the joined list, and returns its citations.
    fn join(&self, decode: Decode<'_>) -> Result<Vec<Citation>, Error> {
        let Some(cuts) = &self.cuts else { unreachable!("the input is cut at the first poll") };
        let trees: Vec<_> = self.lists.values().map(|(json, _)| Tree::of_valid(json)).collect();
        let items = join(&cuts.text, cuts.ranges.iter().cloned().zip(trees.iter().map(Tree::root)));

        let json = format!("[{}]", items.iter().map(|item| item.json.source()).collect::<Vec<_>>().join(","));
        let limits = Limits { reply_bytes: 1 << 31, depth: usize::MAX };
        if let Some(error) = (Reader { limits, ..self.batch.task.subject.reader() }).read(&json, &[], decode).error {
            return Err(Error::new(ErrorKind::Invalid, "the joined list is not valid").with_issues(error));
        }

        let places: BTreeMap<_, _> =
            items.iter().enumerate().map(|(place, item)| ((item.part, item.index), place)).collect();
        let moved = |(part, citation): (usize, &Citation)| {
            let index = citation.path.keys().next()?;
            let place = places.get(&(part, index.parse().ok()?))?;
            let path = Pointer(format!("/{place}{}", &citation.path.0[index.len() + 1..]));
            Some(Citation { path, message: citation.message, range: cuts.in_whole(part, citation) })
        };
        let all = self.lists.iter().flat_map(|(part, (_, report))| report.citations.iter().map(|each| (*part, each)));
        Ok(all.filter_map(moved).collect())
    }
}

impl Cuts {
    fn messages(&self, index: usize) -> Option<Vec<Message>> {
        let (text, mut messages) = (&self.text[self.ranges.get(index)?.clone()], self.frame.clone());
        messages[self.message] = Message::user(text);
        Some(messages)
    }

    fn blame(&self, index: usize, mut error: Error) -> Error {
        let (count, range) = (self.ranges.len(), &self.ranges[index]);
        error.0.message = format!("in part {} of {count} (bytes {range:?}), {}", index + 1, error.0.message);
        error
    }

    /// Where a place in the messages of one part lies in the messages as they were given.
    fn in_whole(&self, index: usize, Citation { message, range, .. }: &Citation) -> Range<usize> {
        let shift = if *message == self.message { self.ranges[index].start } else { 0 };
        range.start + shift..range.end + shift
    }
}
