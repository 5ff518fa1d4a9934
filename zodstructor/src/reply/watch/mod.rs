//! Following a reply while it is being written, with the scanner and parser that read whole ones.

mod guide;
mod partial;

use std::ops::Range;

use serde_json::Value;

use super::Reader;
use super::scan::{End, Finds, Scanner, Status};
use crate::json::{Sink, Type};
use partial::Partial;

/// Takes a reply piece by piece, in time linear in its length.
pub(crate) struct Watcher {
    text: String,
    scanner: Scanner,
    state: State,
    max_bytes: usize,
    is_over_limit: bool,
}

struct State {
    partial: Partial,
    /// What stands before the current candidate.
    lead: Lead,
    /// Where the open item of the root list starts.
    item_start: Option<usize>,
    closed_items: Vec<Range<usize>>,
    /// A list has been given out, so a later one is a repetition or a rival.
    has_listed: bool,
    is_hopeless: bool,
}

/// A lone `</think>` can still turn a value into a draft. What leads up to it says how likely that is.
#[derive(Clone, Copy, PartialEq)]
enum Lead {
    /// Nothing, or the end of the reasoning.
    Nothing,
    /// Prose and then a code fence.
    Fence,
    Prose,
}

impl Watcher {
    pub fn new(reader: Reader<'static, '_>) -> Self {
        let partial = Partial::new(reader.shape, reader.dialect);
        let state = State {
            partial,
            lead: Lead::Prose,
            item_start: None,
            closed_items: Vec::new(),
            has_listed: false,
            is_hopeless: false,
        };
        Self {
            text: String::new(),
            scanner: Scanner::new(reader.limits.depth, false),
            state,
            max_bytes: reader.limits.reply_bytes,
            is_over_limit: false,
        }
    }

    pub fn push(&mut self, piece: &str) {
        self.text.push_str(piece);
        let end = self.scanner.advance(&self.text, false, &mut Feed { text: &self.text, state: &mut self.state });
        self.is_over_limit |= end == End::TooDeep || self.text.len() > self.max_bytes;
        if end == End::InsideValue {
            self.state.partial.grow(&self.text[self.scanner.cut_token()..]);
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The value so far.
    pub fn value(&self) -> &Value {
        &self.state.partial.value
    }

    /// The value without its `levels` innermost open parts, if it has that many.
    pub fn settled(&self, levels: usize) -> Option<Value> {
        self.state.partial.settled(levels)
    }

    /// The text of the items of the root list that have closed since the last call.
    pub fn closed_items(&mut self) -> impl Iterator<Item = &str> {
        self.state.closed_items.drain(..).map(|span| &self.text[span])
    }

    pub fn is_over_limit(&self) -> bool {
        self.is_over_limit
    }

    /// Whether no continuation can make the reply valid, nor any part of it worth keeping.
    pub fn is_hopeless(&self) -> bool {
        self.state.is_hopeless
    }
}

struct Feed<'a> {
    text: &'a str,
    state: &'a mut State,
}

impl Feed<'_> {
    fn close_item(&mut self, span: Range<usize>) {
        if self.state.lead != Lead::Prose && !self.state.has_listed && !self.state.partial.is_under_odd_key() {
            self.state.closed_items.push(span);
        }
    }
}

impl Sink for Feed<'_> {
    fn open(&mut self, ty: Type, start: usize) {
        if self.state.partial.is_idle() {
            self.state.lead = lead(&self.text[..start]);
        }
        if self.state.partial.is_in_root_list() {
            self.state.item_start = Some(start);
        }
        self.state.partial.open(ty);
    }

    fn close(&mut self, end: usize) {
        self.state.has_listed |= self.state.partial.is_in_root_list();
        self.state.partial.close();
        if let Some(start) = self.state.item_start.take_if(|_| self.state.partial.is_in_root_list()) {
            self.close_item(start..end);
        }
    }

    fn leaf(&mut self, ty: Type, span: Range<usize>, _: bool) {
        if self.state.partial.is_in_root_list() {
            self.close_item(span.clone());
        }
        self.state.partial.leaf(ty, &self.text[span]);
    }
}

impl Finds for Feed<'_> {
    fn keep(&mut self, _: Range<usize>, status: Status) {
        if let Status::Broken(_) = status {
            self.state.is_hopeless |= self.state.lead == Lead::Nothing && self.state.partial.has_content();
            self.state.has_listed |= self.state.partial.has_content();
        }
        self.state.partial.end();
    }

    fn discard(&mut self) {
        self.state.partial.end();
    }

    fn forget(&mut self) {
        self.state.partial.clear();
        self.state.is_hopeless = false;
    }
}

fn lead(before: &str) -> Lead {
    let is_nothing = |text: &str| {
        let text = text.trim_end_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        text.is_empty() || text.ends_with("</think>")
    };
    let before_label = before.trim_end();
    match before_label.strip_suffix("json").unwrap_or(before_label).strip_suffix("```") {
        Some(rest) if is_nothing(rest) => Lead::Nothing,
        Some(_) => Lead::Fence,
        None if is_nothing(before) => Lead::Nothing,
        None => Lead::Prose,
    }
}
