//! One pass over strict JSON that says only "valid" or "hand over".
//!
//! It guards against what serde would let pass. What serde refuses, such as a missing field or a
//! bad escape, is handed over by the failed decode.

use std::ops::Range;

use super::plan::{Case, Expects, Literal, Member, Plan, Step};
use crate::json::{special_byte, unquote};
use crate::validate::{Leaf, Number};

/// More digits may not fit an `i64`.
const MAX_DIGITS: usize = 18;

pub(super) struct Scan<'t> {
    pub at: usize,
    text: &'t str,
    plan: &'t Plan,
    /// How many more arrays and objects may be opened.
    levels: usize,
    /// Whether free JSON travels as itself.
    takes_any: bool,
    /// The keys of the open maps, and the items of an open set.
    keys: Vec<&'t str>,
}

/// Why a scan has stopped.
pub(super) enum Stop {
    /// Perhaps at a slip that a rewrite mends.
    Syntax,
    Other,
}

impl<'t> Scan<'t> {
    pub fn new(text: &'t str, at: usize, plan: &'t Plan, levels: usize, takes_any: bool) -> Self {
        Self { at, text, plan, levels, takes_any, keys: Vec::new() }
    }

    /// Reads the root, and returns where it stands.
    pub fn root(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        self.value(&self.plan.steps[0]).map(|()| start..self.at)
    }

    /// Reads the root inside its wrapper, whose key has been taken.
    pub fn wrapped_root(&mut self) -> Option<Range<usize>> {
        self.nested(|scan| scan.root().filter(|_| scan.eat(b'}').is_some()))
    }

    pub fn stop(&mut self) -> Stop {
        let is_sound = matches!(self.peek(), Some(b'"' | b',' | b'{' | b'[' | b'0'..=b'9') | None);
        if is_sound || self.rest().starts_with(b"null") { Stop::Other } else { Stop::Syntax }
    }

    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                byte @ b'!'.. => return Some(byte),
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                _ => return None,
            }
        }
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    pub fn eat_str(&mut self, word: &str) -> Option<()> {
        self.peek()?;
        self.rest().starts_with(word.as_bytes()).then(|| self.at += word.len())
    }

    #[inline(always)]
    fn literal(&mut self, literal: &Literal) -> Option<()> {
        self.peek()?;
        literal.starts(self.rest()).then(|| self.at += literal.json.len())
    }

    #[inline(always)]
    fn rest(&self) -> &'t [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    fn value(&mut self, step: &Step) -> Option<()> {
        if self.peek()? == b'n' && step.nullable {
            return self.eat_str("null");
        }
        match &step.expects {
            Expects::String if step.rules.is_empty() => self.string().map(drop),
            Expects::Integer(sure) => self.number(step, sure, |text| text.parse().ok().map(Number::Signed)),
            Expects::F64(sure) => self.number(step, sure, |text| text.parse().ok().map(Number::F64)),
            _ => self.rarer_value(step),
        }
    }

    fn rarer_value(&mut self, step: &Step) -> Option<()> {
        let steps = &self.plan.steps;
        match &step.expects {
            Expects::Struct(members) => self.nested(|scan| scan.eat(b'{').and_then(|()| scan.members(members, true))),
            Expects::String => {
                let start = self.at;
                let (text, is_escaped) = self.string()?;
                let unescaped = if is_escaped { unquote(&self.text[start..self.at]).ok()? } else { text.into() };
                passes(step, Leaf::Text(&unescaped))
            }
            Expects::List(item) => passes(step, Leaf::Count(self.list(|scan, _| scan.value(&steps[*item]))?)),
            Expects::Set(item) => {
                let read = |scan: &mut Self| {
                    let start = scan.peek().map(|_| scan.at)?;
                    scan.value(&steps[*item]).map(|()| &scan.text[start..scan.at])
                };
                passes(step, Leaf::Count(self.distinct(*b"[]", read)?))
            }
            Expects::Tuple(items) => self.list(|scan, index| scan.value(&steps[*items.get(index)?])).map(drop),
            Expects::Map(value) => passes(step, Leaf::Count(self.map(|scan| scan.value(&steps[*value]))?)),
            Expects::Enum(cases) => self.variant(cases),
            Expects::F32(sure) => self.number(step, sure, |text| text.parse().ok().map(Number::F32)),
            Expects::Bool => self.eat_str("true").or_else(|| self.eat_str("false")),
            Expects::Null => self.eat_str("null"),
            Expects::Any if self.takes_any => self.any(),
            _ => None,
        }
    }

    fn any(&mut self) -> Option<()> {
        match self.peek()? {
            b'"' => self.string().map(drop),
            b'[' => self.list(|scan, _| scan.any()).map(drop),
            b'{' => self.map(Self::any).map(drop),
            b'a'.. => ["true", "false", "null"].into_iter().find_map(|word| self.eat_str(word)),
            _ => self.number(&Step::default(), &(0..u64::MAX), |text| text.parse().ok().map(Number::F64)),
        }
    }

    /// The inside of a string, and whether it has escapes.
    #[inline(always)]
    fn string(&mut self) -> Option<(&'t str, bool)> {
        self.eat(b'"')?;
        let (start, mut is_escaped) = (self.at, false);
        loop {
            let rest = self.rest();
            let offset = special_byte(rest, b'"')?;
            self.at += offset + 1;
            match rest[offset] {
                b'"' => return Some((self.text.get(start..self.at - 1)?, is_escaped)),
                b'\\' => (self.at, is_escaped) = (self.at + 1, true),
                _ => return None,
            }
        }
    }

    #[inline(always)]
    fn number(&mut self, step: &Step, sure: &Range<u64>, parse: fn(&str) -> Option<Number>) -> Option<()> {
        let (rest, start) = (self.rest(), self.at);
        let (mut length, mut whole) = (0, 0_u64);
        while let Some(digit @ b'0'..=b'9') = rest.get(length) {
            (length, whole) = (length + 1, whole.wrapping_mul(10).wrapping_add(u64::from(digit - b'0')));
        }
        let is_sure = (1..=MAX_DIGITS).contains(&length) && sure.contains(&whole);
        if rest.get(length) == Some(&b'.') && !matches!(step.expects, Expects::Integer(_)) {
            length += 1 + rest[length + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        }
        self.at += length;
        if is_sure && !matches!(rest.get(length), Some(b'e' | b'E')) {
            Some(())
        } else {
            self.parse_number(step, start, parse)
        }
    }

    fn parse_number(&mut self, step: &Step, start: usize, parse: fn(&str) -> Option<Number>) -> Option<()> {
        self.at += self
            .rest()
            .iter()
            .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E'))
            .count();
        let text = &self.text[start..self.at];
        // A `Value` would round a huge integer, and make a float of `-0`.
        let may_change = (text.len() > MAX_DIGITS && !text.contains(['.', 'e', 'E'])) || text == "-0";
        passes(step, Leaf::Number(parse(text).filter(|number| number.is_finite() && !may_change)?))
    }

    #[inline(always)]
    fn nested<R>(&mut self, read: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        self.levels = self.levels.checked_sub(1)?;
        read(self).inspect(|_| self.levels += 1)
    }

    /// Reads up to the closing bracket, and returns the count.
    #[inline(always)]
    fn sequence(&mut self, brackets: [u8; 2], mut read: impl FnMut(&mut Self, usize) -> Option<()>) -> Option<usize> {
        self.eat(brackets[0])?;
        self.nested(|scan| {
            let mut count = 0;
            while scan.eat(brackets[1]).is_none() {
                if count > 0 {
                    scan.eat(b',')?;
                }
                read(scan, count)?;
                count += 1;
            }
            Some(count)
        })
    }

    #[inline(always)]
    fn list(&mut self, read: impl FnMut(&mut Self, usize) -> Option<()>) -> Option<usize> {
        self.sequence(*b"[]", read)
    }

    /// Serde would take a key with `$` for a marker of its own.
    fn map(&mut self, mut read: impl FnMut(&mut Self) -> Option<()>) -> Option<usize> {
        self.distinct(*b"{}", |scan| {
            let (key, _) = scan.string().filter(|(key, _)| !key.starts_with('$'))?;
            scan.eat(b':').and_then(|()| read(scan)).map(|()| key)
        })
    }

    /// A sequence in which `read` gives no text twice, as serde would keep only one of the two.
    fn distinct(&mut self, brackets: [u8; 2], mut read: impl FnMut(&mut Self) -> Option<&'t str>) -> Option<usize> {
        let outer = self.keys.len();
        let count = self.sequence(brackets, |scan, _| {
            read(scan).filter(|key| !key.contains('\\')).map(|key| scan.keys.push(key))
        })?;
        self.keys[outer..].sort_unstable();
        let is_distinct = self.keys[outer..].array_windows().all(|[a, b]| a != b);
        self.keys.truncate(outer);
        is_distinct.then_some(count)
    }

    /// The rest of an object, each of whose keys must be known and come once.
    #[inline(always)]
    fn members(&mut self, members: &[Member], mut is_first: bool) -> Option<()> {
        // Keys mostly come in declaration order, in which none can repeat.
        let (mut next, mut seen) = (0, 0_u64);
        while self.eat(b'}').is_none() {
            if !std::mem::take(&mut is_first) {
                self.eat(b',')?;
            }
            let index = match members.get(next).and_then(|member| self.literal(&member.key)) {
                Some(()) => next,
                None => members.iter().position(|member| self.literal(&member.key).is_some())?,
            };
            let bit = 1 << (index % 64);
            if index < next && seen & bit != 0 {
                return None;
            }
            (next, seen) = (next.max(index + 1), seen | bit);
            self.eat(b':')?;
            self.value(&self.plan.steps[members[index].step])?;
        }
        Some(())
    }

    fn variant(&mut self, cases: &[Case]) -> Option<()> {
        if self.eat(b'{').is_none() {
            return cases.iter().filter(|case| case.members.is_none()).find_map(|case| self.literal(&case.name));
        }
        let tag = &cases.first()?.tag;
        if let Some(tag) = tag {
            self.literal(tag).and_then(|()| self.eat(b':'))?;
        }
        // With no tag, the name is the key of the only member.
        self.peek()?;
        let case = cases.iter().find(|case| case.name.starts(self.rest()))?;
        self.at += if tag.is_some() { case.name.json.len() } else { 0 };
        self.nested(|scan| scan.members(case.members.as_ref()?, tag.is_none()))
    }
}

#[inline]
fn passes(step: &Step, leaf: Leaf<'_>) -> Option<()> {
    step.rules.iter().all(|rule| leaf.passes(rule, || step.measure)).then_some(())
}
