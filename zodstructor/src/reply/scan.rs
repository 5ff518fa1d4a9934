//! Finds what may be the answer among prose, fences and reasoning, in one pass.

use std::ops::Range;

use crate::json::{Fault, Parser, Progress, Sink, Type, classify, opens_string};

/// Receives the values of a reply. Each is first written to it as a [`Sink`].
pub(crate) trait Finds: Sink {
    /// What was just written is a candidate.
    fn keep(&mut self, span: Range<usize>, status: Status);
    /// What was just written was only prose.
    fn discard(&mut self);
    /// Everything so far was reasoning.
    fn forget(&mut self);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Complete {
        lenient: bool,
    },
    /// The span ends where the fault is.
    Broken(Fault),
}

/// How the text ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    Prose,
    InsideValue,
    InsideReasoning,
    TooDeep,
}

#[derive(Clone, Copy)]
enum State {
    Prose {
        line_start: bool,
    },
    Value {
        start: usize,
    },
    /// The remains of a broken value, in which nothing is an answer.
    Wreck {
        depth: usize,
        in_string: bool,
    },
    Reasoning,
}

/// Scans a text that may still be growing: each call goes on where the last one stopped.
pub(crate) struct Scanner {
    position: usize,
    state: State,
    parser: Parser,
    /// Whether a line of bare words is a candidate, as it is for an enum.
    bare_words: bool,
    /// Bytes read in vain. Bounding them keeps the scan linear.
    wasted: usize,
}

const REASONING_TAGS: [&str; 4] = ["think", "thinking", "reasoning", "thought"];
const LONGEST_TAG: usize = "</reasoning>".len();

impl Scanner {
    pub fn new(max_depth: usize, bare_words: bool) -> Self {
        Self {
            position: 0,
            state: State::Prose { line_start: true },
            parser: Parser::new(0, max_depth),
            bare_words,
            wasted: 0,
        }
    }

    /// `complete` says that the text will not grow. Only then are scalars on their own line found.
    pub fn advance(&mut self, text: &str, complete: bool, finds: &mut impl Finds) -> End {
        loop {
            let end = match self.state {
                State::Prose { line_start: true } if complete => self.line(text, finds),
                State::Prose { .. } => self.prose(text, complete, finds),
                State::Value { start } => self.value(text, start, complete, finds),
                State::Wreck { depth, in_string } => self.wreck(text, depth, in_string, complete, finds),
                State::Reasoning => self.reasoning(text, complete),
            };
            if let Some(end) = end {
                return end;
            }
        }
    }

    /// Where the token starts that the text ends in, if it ends inside a value.
    pub fn cut_token(&self) -> usize {
        self.parser.position()
    }

    fn resume(&mut self, position: usize, line_start: bool) -> Option<End> {
        (self.position, self.state) = (position, State::Prose { line_start });
        None
    }

    fn prose(&mut self, text: &str, complete: bool, finds: &mut impl Finds) -> Option<End> {
        let bytes = text.as_bytes();
        let Some(offset) = bytes[self.position..].iter().position(|byte| matches!(byte, b'{' | b'[' | b'<' | b'\n'))
        else {
            self.resume(text.len(), false);
            return Some(End::Prose);
        };
        let at = self.position + offset;
        self.resume(at, false);
        match bytes[at] {
            b'\n' => self.resume(at + 1, true),
            b'<' => match tag(&bytes[at..], complete) {
                Tag::Undecided => Some(End::Prose),
                Tag::Opens(len) => {
                    (self.position, self.state) = (at + len, State::Reasoning);
                    None
                }
                Tag::Closes(len) => self.after_reasoning(at + len, finds),
                Tag::Other(len) => self.resume(at + len, len > 1),
            },
            // An index, as in `cart[0]`.
            b'[' if is_index(&bytes[..at]) => self.resume(at + 1, false),
            _ => {
                self.parser.restart(at);
                self.state = State::Value { start: at };
                None
            }
        }
    }

    fn value(&mut self, text: &str, start: usize, complete: bool, finds: &mut impl Finds) -> Option<End> {
        let progress = self.parser.advance(text, complete, finds);
        let stop = self.parser.position();
        match progress {
            Progress::Incomplete => Some(End::InsideValue),
            Progress::Failed(Fault::TooDeep) => Some(End::TooDeep),
            Progress::Done => {
                finds.keep(start..stop, Status::Complete { lenient: self.parser.was_lenient() });
                self.resume(stop, false)
            }
            Progress::Failed(fault) => {
                self.wasted += stop - start;
                if !self.parser.is_json && fault != Fault::Placeholder && self.may_waste(stop) {
                    finds.discard();
                    return self.resume(start + 1, false);
                }
                finds.keep(start..stop, Status::Broken(fault));
                // A stray quote in a draft may have swallowed the end of the reasoning.
                let swallowed = memchr::memchr_iter(b'<', &text.as_bytes()[start..stop]).map(|offset| start + offset);
                for at in swallowed {
                    if let Tag::Closes(len) = tag(&text.as_bytes()[at..], true) {
                        return self.after_reasoning(at + len, finds);
                    }
                }
                (self.position, self.state) = (stop, State::Wreck { depth: self.parser.depth(), in_string: false });
                None
            }
        }
    }

    fn may_waste(&self, position: usize) -> bool {
        self.wasted <= 4 * position + 4096
    }

    fn wreck(
        &mut self,
        text: &str,
        mut depth: usize,
        mut in_string: bool,
        complete: bool,
        finds: &mut impl Finds,
    ) -> Option<End> {
        let bytes = text.as_bytes();
        while depth > 0 {
            let mut step = 1;
            match (&bytes[self.position..], in_string) {
                ([], _) => break,
                ([b'\\'] | [b'\n'] | [b'\n', b'`'], _) if !complete => break,
                (rest @ [b'<', ..], _) => match tag(rest, complete) {
                    Tag::Undecided => break,
                    Tag::Closes(len) => return self.after_reasoning(self.position + len, finds),
                    _ => {}
                },
                ([b'\n', b'`', b'`', ..], false) => depth = 0,
                ([b'\\', b'"' | b'\\', ..], _) => step = 2,
                ([b'"', ..], _) => in_string = !in_string,
                ([b'{' | b'[', ..], false) => depth += 1,
                ([b'}' | b']', ..], false) => depth -= 1,
                _ => {}
            }
            self.position += step;
        }
        if depth == 0 {
            return self.resume(self.position, false);
        }
        self.state = State::Wreck { depth, in_string };
        Some(End::Prose)
    }

    fn reasoning(&mut self, text: &str, complete: bool) -> Option<End> {
        while let Some(offset) = memchr::memchr(b'<', &text.as_bytes()[self.position..]) {
            self.position += offset;
            match tag(&text.as_bytes()[self.position..], complete) {
                Tag::Undecided => return Some(End::InsideReasoning),
                Tag::Closes(len) => return self.resume(self.position + len, true),
                _ => self.position += 1,
            }
        }
        self.position = text.len();
        Some(End::InsideReasoning)
    }

    /// A closing tag with no opening one: the server put that into the prompt.
    fn after_reasoning(&mut self, position: usize, finds: &mut impl Finds) -> Option<End> {
        finds.forget();
        self.resume(position, true)
    }

    /// Looks for a scalar that has the line to itself.
    fn line(&mut self, text: &str, finds: &mut impl Finds) -> Option<End> {
        let line_start = self.position;
        let is_margin = |c: char| c != '\n' && (c.is_whitespace() || matches!(c, '\u{feff}' | '`' | '*'));
        let rest = text[line_start..].trim_start_matches(is_margin);
        let start = text.len() - rest.len();
        let has_line_to_itself = |end: usize| {
            let after = text[end..].trim_start_matches(|c| is_margin(c) || c == '.');
            after.is_empty() || after.starts_with('\n') || after.starts_with("</")
        };
        self.resume(start, false);

        if rest.starts_with(opens_string) && self.may_waste(start) {
            self.parser.restart(start);
            let progress = self.parser.advance(text, true, finds);
            let end = if progress == Progress::Done { self.parser.position() } else { text.len() };
            if progress == Progress::Done && has_line_to_itself(end) {
                finds.keep(start..end, Status::Complete { lenient: self.parser.was_lenient() });
                return self.resume(end, false);
            }
            self.wasted += end - start;
            finds.discard();
            return (progress == Progress::Incomplete && rest.starts_with('"')).then_some(End::InsideValue);
        }

        let line = &rest[..rest.find(['\n', '{', '[', '<']).unwrap_or(rest.len())];
        let word = line.trim_end_matches(is_margin);
        let is_fence_label = text[line_start..start].contains("```") && !line.contains('`');
        let ty = classify(word);
        if !word.is_empty()
            && !is_fence_label
            && (ty != Type::Word || self.bare_words)
            && has_line_to_itself(start + word.len())
        {
            let word = if ty == Type::Word { word.trim_end_matches(|c| is_margin(c) || c == '.') } else { word };
            finds.leaf(ty, start..start + word.len(), false);
            finds.keep(start..start + word.len(), Status::Complete { lenient: ty == Type::Word });
        }
        None
    }
}

/// Whether a `[` after this text indexes something.
fn is_index(before: &[u8]) -> bool {
    let name_len =
        before.iter().rev().take(32).take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    name_len > 0 && !before[..before.len() - name_len].ends_with(b"```")
}

enum Tag {
    Opens(usize),
    Closes(usize),
    /// Some other tag, such as `<answer>`, or a lone `<`.
    Other(usize),
    Undecided,
}

fn tag(text: &[u8], complete: bool) -> Tag {
    let window = &text[..text.len().min(LONGEST_TAG)];
    let Some(end) = window.iter().position(|byte| *byte == b'>') else {
        return if complete || window.len() == LONGEST_TAG { Tag::Other(1) } else { Tag::Undecided };
    };
    let (closes, name) = window[1..end].strip_prefix(b"/").map_or((false, &window[1..end]), |name| (true, name));
    match (REASONING_TAGS.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(name)), closes) {
        (true, false) => Tag::Opens(end + 1),
        (true, true) => Tag::Closes(end + 1),
        (false, _) if name.iter().all(u8::is_ascii_alphabetic) => Tag::Other(end + 1),
        (false, _) => Tag::Other(1),
    }
}
