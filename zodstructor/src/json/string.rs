//! The contents of strings, in both directions.

use std::borrow::Cow;
use std::fmt::Write;

use super::lexer::closing_quote;

/// The position of the first `quote`, backslash or control character.
///
/// It looks at eight bytes at a time. Most strings are too short for a call of `memchr` to pay.
#[inline(always)]
pub(crate) fn special_byte(bytes: &[u8], quote: u8) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xff;
    // The lowest bit that is set marks the first byte under `limit`.
    let under = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
    let mut at = 0;
    while let Some(chunk) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(*chunk);
        let equal = |byte: u8| under(word ^ (ONES * u64::from(byte)), 1);
        match equal(quote) | equal(b'\\') | under(word, b' ') {
            0 => at += 8,
            found => return Some(at + found.trailing_zeros() as usize / 8),
        }
    }
    bytes[at..].iter().position(|&byte| byte == quote || byte == b'\\' || byte < b' ').map(|offset| at + offset)
}

/// Appends `text` as a JSON string.
pub(crate) fn quote(text: &str, out: &mut String) {
    out.push('"');
    let mut rest = text;
    while let Some(at) = special_byte(rest.as_bytes(), b'"') {
        out.push_str(&rest[..at]);
        let _ = match rest.as_bytes()[at] {
            b'\n' => out.write_str("\\n"),
            control @ ..b' ' => write!(out, "\\u{control:04x}"),
            byte => write!(out, "\\{}", char::from(byte)),
        };
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    out.push('"');
}

/// At most `limit` bytes of a text, on one line, so that it cannot pose as part of a log or prompt.
pub(crate) fn excerpt(text: &str, limit: usize) -> String {
    let kept = &text[..text.floor_char_boundary(limit)];
    let mut out = String::with_capacity(kept.len());
    for c in kept.chars() {
        match c {
            c if !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}') => out.push(c),
            c if c.is_whitespace() => out.push(' '),
            c => out.extend(c.escape_default()),
        }
    }
    if kept.len() < text.len() {
        out.push('…');
    }
    out
}

/// The value of a string token, or what was expected in its place.
pub(crate) fn unquote(token: &str) -> Result<Cow<'_, str>, &'static str> {
    let quote = token.chars().next().unwrap_or('"');
    let inside = &token[quote.len_utf8()..token.len() - closing_quote(quote).len_utf8()];
    if quote == '“' && inside.contains('“') {
        return Err("a string in straight double quotes");
    }
    if !inside.contains(['\\', '\r']) {
        return Ok(Cow::Borrowed(inside));
    }
    let mut unescaper = Unescaper::default();
    let mut out = String::with_capacity(inside.len());
    unescaper.push(inside, true, &mut out);
    if unescaper.lone_surrogate {
        Err("a string with no lone surrogate")
    } else if unescaper.kept_backslash && unescaper.saw_control {
        // In `C:\data\new`, the `\n` may be a line break or not.
        Err("a string with each backslash written as `\\\\`")
    } else {
        Ok(Cow::Owned(out))
    }
}

#[derive(Default)]
pub(crate) struct Unescaper {
    kept_backslash: bool,
    saw_control: bool,
    lone_surrogate: bool,
}

impl Unescaper {
    /// Appends the value of `text` and returns the bytes used. Unless the text is `complete`, an
    /// escape that may still grow is left for the next call.
    pub fn push(&mut self, text: &str, complete: bool, out: &mut String) -> usize {
        let mut rest = text;
        while let Some(at) = memchr::memchr2(b'\\', b'\r', rest.as_bytes()) {
            out.push_str(&rest[..at]);
            rest = &rest[at..];
            if !complete && may_grow(rest) {
                return text.len() - rest.len();
            }
            let (c, used) = self.escape(rest);
            out.push(c);
            rest = &rest[used..];
        }
        out.push_str(rest);
        text.len()
    }

    fn escape(&mut self, text: &str) -> (char, usize) {
        let control = match text.as_bytes() {
            // A raw line break means the same from Windows as from anywhere.
            [b'\r', b'\n', ..] => return ('\n', 2),
            [b'\r', ..] => return ('\r', 1),
            [_, plain @ (b'"' | b'\\' | b'/' | b'\''), ..] => return (char::from(*plain), 2),
            [_, b'n', ..] => '\n',
            [_, b't', ..] => '\t',
            [_, b'r', ..] => '\r',
            [_, b'b', ..] => '\u{8}',
            [_, b'f', ..] => '\u{c}',
            _ => return self.unicode(text),
        };
        self.saw_control = true;
        (control, 2)
    }

    fn unicode(&mut self, text: &str) -> (char, usize) {
        let Some(first) = code_unit(text) else {
            self.kept_backslash = true;
            return ('\\', 1);
        };
        let decoded = char::decode_utf16([first].into_iter().chain(code_unit(&text[6..]))).next();
        if let Some(Ok(c)) = decoded {
            return (c, 6 * c.len_utf16());
        }
        self.lone_surrogate = true;
        (char::REPLACEMENT_CHARACTER, 6)
    }
}

fn code_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("\\u")?.get(..4).filter(|digits| !digits.starts_with('+'))?;
    u16::from_str_radix(digits, 16).ok()
}

fn may_grow(escape: &str) -> bool {
    let needed = match code_unit(escape) {
        Some(0xD800..0xDC00) => 12,
        _ if escape.starts_with("\\u") => 6,
        _ => 2,
    };
    escape.len() < needed
}

/// A text as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    let mut out = String::new();
    quote(text, &mut out);
    out
}
