//! The grammar of one value, with the slips of syntax that have only one reading.

use std::fmt;
use std::ops::Range;

use super::lexer::{Lexer, Token, Type, classify};
use super::placeholder::{stands_for_omission, starts_with_ellipsis, words_of};

/// Receives a value in the order in which it is written.
pub(crate) trait Sink {
    fn open(&mut self, ty: Type, start: usize);
    fn close(&mut self, end: usize);
    /// A key, or a value with nothing inside.
    fn leaf(&mut self, ty: Type, span: Range<usize>, verbatim: bool);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Done,
    /// The text ends inside the value.
    Incomplete,
    Failed(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Expected(&'static str),
    /// `...`, or a comment that stands for omitted items.
    Placeholder,
    TooDeep,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Expected(what) => what,
            Self::Placeholder => "every value written out, with no placeholder",
            Self::TooDeep => "less nesting",
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Value,
    /// An item or a key, or the closing bracket.
    Member {
        after_comma: bool,
    },
    Colon,
    Separator,
}

/// The token before, where that bears on the next.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    /// A string value that ends here.
    String(usize),
    /// A comment with a line to itself, after an item of a list.
    Remark,
    Other,
}

/// Parses a text that may still be growing: each call goes on where the last one stopped.
pub(crate) struct Parser {
    lexer: Lexer,
    open: Vec<Type>,
    expect: Expect,
    max_depth: usize,
    last: Last,
    /// Whether enough has been seen to tell this from a bracket in prose.
    pub is_json: bool,
}

impl Parser {
    pub fn new(start: usize, max_depth: usize) -> Self {
        Self {
            lexer: Lexer::at(start),
            open: Vec::new(),
            expect: Expect::Value,
            max_depth,
            last: Last::Other,
            is_json: false,
        }
    }

    /// Starts on another value, and keeps the allocation.
    pub fn restart(&mut self, start: usize) {
        self.open.clear();
        self.last = Last::Other;
        (self.lexer, self.expect, self.is_json) = (Lexer::at(start), Expect::Value, false);
    }

    /// After the value, at the token that failed, or at the token that is cut.
    pub fn position(&self) -> usize {
        self.lexer.position
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn was_lenient(&self) -> bool {
        self.lexer.lenient
    }

    /// `complete` says that the text will not grow.
    pub fn advance(&mut self, text: &str, complete: bool, sink: &mut impl Sink) -> Progress {
        while let Some((token, span)) = self.lexer.next(text, complete) {
            if let Err(fault) = self.accept(token, text, span.clone(), sink) {
                self.lexer.position = span.start;
                return Progress::Failed(fault);
            }
            if self.open.is_empty() && self.expect == Expect::Separator {
                return Progress::Done;
            }
        }
        Progress::Incomplete
    }

    #[inline]
    fn accept(&mut self, token: Token, text: &str, span: Range<usize>, sink: &mut impl Sink) -> Result<(), Fault> {
        let in_object = self.open.last() == Some(&Type::Object);
        let closer = if in_object { b'}' } else { b']' };
        let last = std::mem::replace(&mut self.last, Last::Other);
        match (&token, self.expect) {
            (Token::Comment, _) => return self.comment(text, span, last, in_object),
            // It stands where further items would.
            (Token::Punctuation(b']'), _) if last == Last::Remark => return Err(Fault::Placeholder),
            (Token::Word, _) if starts_with_ellipsis(&text[span.clone()]) => return Err(Fault::Placeholder),
            (Token::Punctuation(b':'), Expect::Colon) => (self.expect, self.is_json) = (Expect::Value, true),
            (_, Expect::Colon) => return Err(Fault::Expected("`:` after the key")),
            (Token::Punctuation(b','), Expect::Separator) => self.expect = Expect::Member { after_comma: true },
            (Token::Punctuation(byte), Expect::Separator | Expect::Member { .. }) if *byte == closer => {
                self.lexer.lenient |= self.expect == Expect::Member { after_comma: true };
                self.open.pop();
                sink.close(span.end);
                self.expect = Expect::Separator;
            }
            (_, Expect::Separator) if !self.lexer.newline => {
                return Err(Fault::Expected(if in_object { "`,` or `}`" } else { "`,` or `]`" }));
            }
            (_, expect) => {
                // Members on separate lines need no comma.
                self.lexer.lenient |= expect == Expect::Separator;
                if in_object && expect != Expect::Value {
                    self.key(&token, text, span, sink)?;
                } else {
                    self.value(&token, text, span, sink)?;
                }
            }
        }
        self.lexer.newline = false;
        Ok(())
    }

    #[cold]
    fn comment(&mut self, text: &str, span: Range<usize>, last: Last, in_object: bool) -> Result<(), Fault> {
        let (before, comment) = (text[..span.start].trim_end_matches([' ', '\t']), &text[span.clone()]);
        // In `"use "#fff" for white"`, the string goes on.
        if let Last::String(end) = last
            && end == before.len()
        {
            let quotes = comment.matches(&before[before.floor_char_boundary(end - 1)..]).count();
            if quotes > 0
                && (end == span.start
                    || quotes % 2 == 1 && before.ends_with('"')
                    || comment.trim_end().ends_with("\","))
            {
                return Err(Fault::Expected("quotes inside a string to be escaped"));
            }
        }
        let says_it_ends = ["no ", "end "].iter().any(|start| words_of(comment).starts_with(start));
        if !in_object
            && !says_it_ends
            && before.ends_with('\n')
            && self.expect != (Expect::Member { after_comma: false })
        {
            self.last = Last::Remark;
        }
        if stands_for_omission(comment, in_object) { Err(Fault::Placeholder) } else { Ok(()) }
    }

    #[inline]
    fn key(&mut self, token: &Token, text: &str, span: Range<usize>, sink: &mut impl Sink) -> Result<(), Fault> {
        match token {
            Token::String { verbatim } => sink.leaf(Type::String, span, *verbatim),
            Token::Word if text[span.clone()].chars().all(|c| c.is_alphanumeric() || "_$-".contains(c)) => {
                self.lexer.lenient = true;
                sink.leaf(Type::Word, span, false);
            }
            _ => return Err(Fault::Expected("a key")),
        }
        self.expect = Expect::Colon;
        Ok(())
    }

    #[inline]
    fn value(&mut self, token: &Token, text: &str, span: Range<usize>, sink: &mut impl Sink) -> Result<(), Fault> {
        match token {
            Token::Punctuation(bracket @ (b'{' | b'[')) => {
                if self.open.len() == self.max_depth {
                    return Err(Fault::TooDeep);
                }
                let ty = if *bracket == b'{' { Type::Object } else { Type::Array };
                self.open.push(ty);
                sink.open(ty, span.start);
                self.expect = Expect::Member { after_comma: false };
                return Ok(());
            }
            Token::String { verbatim } => {
                self.is_json |= text.as_bytes()[span.start] == b'"';
                self.last = Last::String(span.end);
                sink.leaf(Type::String, span, *verbatim);
            }
            Token::Word => {
                let word = &text[span.clone()];
                let ty = classify(word);
                self.is_json |= ty != Type::Word && self.expect == Expect::Member { after_comma: true };
                self.lexer.lenient |= ty != Type::Number && !matches!(word, "true" | "false" | "null");
                sink.leaf(ty, span, false);
            }
            _ => return Err(Fault::Expected("a value")),
        }
        self.expect = Expect::Separator;
        Ok(())
    }
}
