//! Writing a leniently parsed value as strict JSON, in the same pass.

use std::ops::Range;

use super::{Parser, Progress, Sink, Type, quote, unquote};

/// The value that starts at `start`, and where it ends, if its only faults are slips of syntax.
pub(crate) fn strict(text: &str, start: usize, max_depth: usize) -> Option<(String, usize)> {
    let out = String::with_capacity(text.len() - start + 16);
    let mut writer = Writer { text, out, objects: 0, is_faulty: false };
    let mut parser = Parser::new(start, max_depth.min(u128::BITS as usize));
    let is_done = parser.advance(text, true, &mut writer) == Progress::Done;
    (is_done && parser.was_lenient() && !writer.is_faulty).then(|| (writer.out, parser.position()))
}

struct Writer<'t> {
    text: &'t str,
    out: String,
    /// A bit for each open container, set for an object. The innermost is the lowest.
    objects: u128,
    is_faulty: bool,
}

impl Writer<'_> {
    /// Writes the comma that is due, and says whether a key comes next.
    #[inline]
    fn separate(&mut self) -> bool {
        match self.out.as_bytes().last() {
            None | Some(b':' | b'[') => return false,
            Some(b'{') => {}
            Some(_) => self.out.push(','),
        }
        self.objects & 1 == 1
    }
}

impl Sink for Writer<'_> {
    #[inline]
    fn open(&mut self, ty: Type, _: usize) {
        self.separate();
        self.objects = self.objects << 1 | u128::from(ty == Type::Object);
        self.out.push(if ty == Type::Object { '{' } else { '[' });
    }

    #[inline]
    fn close(&mut self, _: usize) {
        self.out.push(if self.objects & 1 == 1 { '}' } else { ']' });
        self.objects >>= 1;
    }

    #[inline]
    fn leaf(&mut self, ty: Type, span: Range<usize>, verbatim: bool) {
        let (is_key, source) = (self.separate(), &self.text[span]);
        match ty {
            _ if verbatim || ty == Type::Number => self.out.push_str(source),
            Type::String => match unquote(source) {
                Ok(text) => quote(&text, &mut self.out),
                Err(_) => self.is_faulty = true,
            },
            Type::Bool => self.out.push_str(if source.len() == 4 { "true" } else { "false" }),
            Type::Null => self.out.push_str("null"),
            _ if is_key => quote(source, &mut self.out),
            _ => self.is_faulty = true,
        }
        if is_key {
            self.out.push(':');
        }
    }
}
