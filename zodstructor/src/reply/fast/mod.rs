//! The fast path: most replies are what was asked for, up to slips of syntax, and serde can read them as they are.

mod plan;
mod scan;

use std::ops::Range;

pub(crate) use self::plan::Plan;
use self::scan::{Scan, Stop};
use super::decode::Decode;
use super::{MendKind, Reader};
use crate::json::{opens_string, strict};
use crate::validate::Scope;

impl Reader<'_, '_> {
    /// Decodes a reply whose values need no mend, and returns what else it mended. `None` hands it over.
    pub fn read_fast(
        &self,
        plan: &Plan,
        text: &str,
        decode: Decode<'_>,
    ) -> Option<impl Iterator<Item = MendKind> + use<>> {
        let start = if text.starts_with('{') { 0 } else { memchr::memchr2(b'{', b'[', text.as_bytes())? };
        if text.len() > self.limits.reply_bytes {
            return None;
        }
        let rewritten;
        let (json, end, is_lenient) = match self.scan(plan, text, start) {
            Ok((value, end)) => (&text[value], end, false),
            Err(Stop::Other) => return None,
            Err(Stop::Syntax) => {
                rewritten = strict(text, start, self.limits.depth)?;
                (&rewritten.0[self.scan(plan, &rewritten.0, 0).ok()?.0], rewritten.1, true)
            }
        };

        let (before, after) = (&text[..start], &text[end..]);
        let is_surrounded = !before.trim_ascii().is_empty() || !after.trim_ascii().is_empty();
        if is_surrounded && !(plan.is_record && stands_alone(before, json, after)) {
            return None;
        }
        let scope = (plan.refined || self.judge.is_some()).then(|| Scope {
            after_reading: true,
            judge: self.judge,
            ..Scope::default()
        });
        let mends = [is_surrounded.then_some(MendKind::Surroundings), is_lenient.then_some(MendKind::Syntax)];
        decode(json, scope).ok()?.is_empty().then(|| mends.into_iter().flatten())
    }

    /// Where the value stands and where its wrapper ends.
    fn scan(&self, plan: &Plan, text: &str, start: usize) -> Result<(Range<usize>, usize), Stop> {
        let mut scan = Scan::new(text, start, plan, self.limits.depth, self.dialect.free_json);
        let is_wrapped =
            plan.may_be_wrapped && ["{", "\"value\"", ":"].into_iter().all(|token| scan.eat_str(token).is_some());
        let value = match is_wrapped {
            // A type with such a key of its own is for the walker to tell from the wrapper.
            true if !self.dialect.object_root => return Err(Stop::Other),
            true => scan.wrapped_root(),
            false => {
                scan.at = start;
                scan.root()
            }
        };
        value.map(|value| (value, scan.at)).ok_or_else(|| scan.stop())
    }
}

/// Only a record with something in it is sure to be no part of the prose around it.
fn stands_alone(before: &str, json: &str, after: &str) -> bool {
    json.as_bytes().array_windows().any(|pair| pair == b"\":")
        && before.bytes().next_back().is_none_or(|byte| byte.is_ascii_whitespace())
        && is_idle(before)
        && is_idle(after)
        && !after.trim_end().ends_with("```json")
}

/// Whether prose holds nothing that could bear on the answer.
fn is_idle(prose: &str) -> bool {
    let has = |test: fn(u8) -> bool| prose.bytes().fold(false, |found, byte| found | test(byte));
    let starts_string = |line: &str| {
        line.trim_start_matches(|c: char| !c.is_alphanumeric() && !opens_string(c)).starts_with(opens_string)
    };
    let may_quote = || has(|byte| byte == b'\'' || !byte.is_ascii()) && prose.lines().any(starts_string);
    !(has(|byte| matches!(byte, b'{' | b'}' | b'[' | b']' | b'<' | b'"')) || may_quote())
}
