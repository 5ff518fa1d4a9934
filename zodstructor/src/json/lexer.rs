//! Tokens. A token may be cut by the end of the text, and is then resumed, not read again.

use std::ops::Range;

use super::special_byte;

/// What a value is, going by its syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Null,
    Bool,
    Number,
    String,
    /// Unquoted text that is no JSON literal, such as `NaN`, `40-45` or `02139`.
    Word,
    Array,
    Object,
}

pub(super) enum Token {
    /// One of `{}[]:,`.
    Punctuation(u8),
    /// `verbatim` if what stands between its double quotes is its value.
    String {
        verbatim: bool,
    },
    Word,
    Comment,
}

#[derive(Default)]
pub(super) struct Lexer {
    /// The start of the next token.
    pub position: usize,
    /// How far a cut token has been scanned.
    scanned: usize,
    escaped: bool,
    /// Whether a line has ended since this was last cleared.
    pub newline: bool,
    /// Whether anything so far was not JSON.
    pub lenient: bool,
}

impl Lexer {
    pub fn at(position: usize) -> Self {
        Self { position, ..Self::default() }
    }

    /// The next token, or `None` if the text ends before it does.
    #[inline]
    pub fn next(&mut self, text: &str, complete: bool) -> Option<(Token, Range<usize>)> {
        let bytes = text.as_bytes();
        let (token, end) = loop {
            let start = self.position;
            match *bytes.get(start)? {
                b' ' | b'\t' | b'\r' => self.position += 1,
                b'\n' => (self.position, self.newline) = (start + 1, true),
                byte @ (b'{' | b'}' | b'[' | b']' | b':' | b',') => break (Token::Punctuation(byte), start + 1),
                b'"' => break self.string(text, '"')?,
                b'-' | b'0'..=b'9' | b'a'..=b'z' => break (Token::Word, self.word(text, complete)?),
                _ => match &bytes[start..] {
                    [b'/'] | [b'#'] if !complete => return None,
                    [b'/', b'*', ..] => break self.comment(text, 2, "*/")?,
                    [b'#', b'0'..=b'9', ..] => break (Token::Word, self.word(text, complete)?),
                    [b'/', b'/', ..] | [b'#', ..] => break self.comment(text, 1, "\n")?,
                    _ => match text[start..].chars().next()? {
                        space if space.is_whitespace() || space == '\u{feff}' => {
                            (self.position, self.lenient) = (start + space.len_utf8(), true);
                        }
                        quote if opens_string(quote) => break self.string(text, quote)?,
                        _ => break (Token::Word, self.word(text, complete)?),
                    },
                },
            }
        };
        let span = self.position..end;
        (self.position, self.scanned, self.escaped) = (end, 0, false);
        Some((token, span))
    }

    #[inline]
    fn string(&mut self, text: &str, quote: char) -> Option<(Token, usize)> {
        let bytes = text.as_bytes();
        let mut buffer = [0; 4];
        let closer = closing_quote(quote).encode_utf8(&mut buffer).as_bytes();
        let mut at = self.scanned.max(self.position + quote.len_utf8());
        loop {
            at = special_byte(&bytes[at..], closer[0]).map_or(bytes.len(), |offset| at + offset);
            match &bytes[at..] {
                [] | [b'\\'] => {
                    self.scanned = at;
                    return None;
                }
                [b'\\', escaped, ..] => {
                    self.lenient |= !b"\"\\/bfnrtu".contains(escaped);
                    (at, self.escaped) = (at + 2, true);
                }
                [..b' ', ..] => (at, self.escaped, self.lenient) = (at + 1, true, true),
                rest if closer.len() == 1 || rest.starts_with(closer) => {
                    self.lenient |= quote != '"';
                    return Some((Token::String { verbatim: quote == '"' && !self.escaped }, at + closer.len()));
                }
                _ => at += 1,
            }
        }
    }

    fn word(&mut self, text: &str, complete: bool) -> Option<usize> {
        let bytes = text.as_bytes();
        let mut at = self.scanned.max(self.position + 1);
        loop {
            match &bytes[at..] {
                [] | [b'/'] if !complete => {
                    self.scanned = at;
                    return None;
                }
                [] | [b' ' | b'\t' | b'\r' | b'\n' | b',' | b':' | b'{' | b'}' | b'[' | b']' | b'"', ..] => {
                    return Some(at);
                }
                [b'/', b'/' | b'*', ..] => return Some(at),
                _ => at += 1,
            }
        }
    }

    fn comment(&mut self, text: &str, opener: usize, closer: &str) -> Option<(Token, usize)> {
        let from = self.scanned.max(self.position + opener);
        let Some(offset) = memchr::memmem::find(&text.as_bytes()[from..], closer.as_bytes()) else {
            self.scanned = text.len() - 1;
            return None;
        };
        self.lenient = true;
        self.newline |= text.as_bytes()[self.position..from + offset + 1].contains(&b'\n');
        Some((Token::Comment, from + offset + closer.len()))
    }
}

pub(crate) fn opens_string(c: char) -> bool {
    matches!(c, '"' | '\'' | '“' | '”' | '‘')
}

pub(super) fn closing_quote(opening: char) -> char {
    match opening {
        '“' => '”',
        '‘' => '’',
        straight => straight,
    }
}

/// The type of unquoted text. Python's spellings count.
pub(crate) fn classify(word: &str) -> Type {
    let is = |literal: &str| word.eq_ignore_ascii_case(literal);
    if is_number(word) {
        Type::Number
    } else if is("true") || is("false") {
        Type::Bool
    } else if is("null") || word == "None" {
        Type::Null
    } else {
        Type::Word
    }
}

/// Whether the text is a number by the grammar of JSON.
pub(crate) fn is_number(text: &str) -> bool {
    fn digits(bytes: &[u8]) -> Option<&[u8]> {
        let count = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &bytes[count..])
    }
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let after_whole = if let [b'0', rest @ ..] = unsigned { Some(rest) } else { digits(unsigned) };
    let after_fraction = if let Some([b'.', rest @ ..]) = after_whole { digits(rest) } else { after_whole };
    match after_fraction {
        Some([b'e' | b'E', b'+' | b'-', rest @ ..] | [b'e' | b'E', rest @ ..]) => digits(rest) == Some(&[]),
        rest => rest == Some(&[]),
    }
}
