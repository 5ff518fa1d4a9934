//! The fast path: most replies are exactly what was asked for, and serde can read them as they are.
//!
//! The scan says only "valid" or "hand over". It guards against what serde would let pass. What
//! serde refuses, such as a bad escape, is handed over by the failed decode.

use std::collections::HashSet;

use super::Reader;
use super::decode::Decode;
use crate::json::opens_string;
use crate::schema::Dialect;
use crate::schema::wire::{self, ROOT_KEY};
use crate::shape::{Enum, Field, Kind, MAX_LAYERS, Place, Rule, Shape, Tagging};
use crate::validate::{Leaf, Number, Scope};

impl Reader<'_, '_> {
    /// Decodes a reply that needs no mend inside its value. Says whether text stood around that.
    pub fn read_clean(&self, text: &str, decode: Decode<'_>) -> Option<bool> {
        let (core, nullable) = self.shape.peel();
        let start = memchr::memchr2(b'{', b'[', text.as_bytes())?;
        if self.judge.is_some() || text.len() > self.limits.reply_bytes {
            return None;
        }
        let mut scan = Scan { text, at: start, levels: self.limits.depth, refined: false };
        // A type with such a key of its own is for the walker to tell from the wrapper.
        let is_wrapped =
            scan.eat(b'{').is_some() && scan.key(ROOT_KEY).is_some() && wire::wraps_root(self.shape, &Dialect::OPENAI);
        if is_wrapped {
            scan.levels = scan.levels.checked_sub(1).filter(|_| self.dialect.object_root)?;
        } else {
            scan.at = start;
        }
        let value_start = scan.at;
        scan.value(&Place::new(self.shape))?;
        let json = &text[value_start..scan.at];
        if is_wrapped {
            scan.eat(b'}')?;
        }

        let (before, after) = (&text[..start], &text[scan.at..]);
        let is_surrounded = !before.trim_ascii().is_empty() || !after.trim_ascii().is_empty();
        // Only a record with something in it is sure to be no part of the prose.
        let is_record = || !nullable && matches!(core.kind, Kind::Struct(_) | Kind::List(_)) && json.contains("\":");
        if is_surrounded
            && !(is_record()
                && before.bytes().next_back().is_none_or(|byte| byte.is_ascii_whitespace())
                && is_idle(before)
                && is_idle(after)
                && !after.trim_end().ends_with("```json"))
        {
            return None;
        }
        let scope = scan.refined.then(|| Scope { after_reading: true, ..Scope::default() });
        decode(json, scope).ok()?.is_empty().then_some(is_surrounded)
    }
}

/// Whether prose holds nothing that could bear on the answer.
fn is_idle(prose: &str) -> bool {
    let starts_string = |line: &str| {
        line.trim_start_matches(|c: char| !c.is_alphanumeric() && !opens_string(c)).starts_with(opens_string)
    };
    !prose.bytes().any(|byte| matches!(byte, b'{' | b'}' | b'[' | b']' | b'<' | b'"'))
        && (prose.is_ascii() && !prose.contains('\'') || !prose.lines().any(starts_string))
}

struct Scan<'t> {
    text: &'t str,
    at: usize,
    /// How many more arrays and objects may be opened.
    levels: usize,
    refined: bool,
}

impl<'t> Scan<'t> {
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    /// Takes `"name":`, if that is next.
    #[inline]
    fn key(&mut self, name: &str) -> Option<()> {
        self.peek()?;
        let rest = self.text.as_bytes()[self.at..].strip_prefix(b"\"")?.strip_prefix(name.as_bytes())?;
        (rest.first() == Some(&b'"')).then(|| self.at += name.len() + 2)?;
        self.eat(b':')
    }

    /// The inside of a string, and whether it has escapes.
    #[inline]
    fn string(&mut self) -> Option<(&'t str, bool)> {
        self.eat(b'"')?;
        let (bytes, start, mut escaped) = (self.text.as_bytes(), self.at, false);
        loop {
            self.at += memchr::memchr2(b'"', b'\\', bytes.get(self.at..)?)? + 1;
            if bytes[self.at - 1] == b'"' {
                return Some((&self.text[start..self.at - 1], escaped));
            }
            (self.at, escaped) = (self.at + 1, true);
        }
    }

    #[inline]
    fn word(&mut self) -> Option<&'t str> {
        self.peek()?;
        let (bytes, start) = (self.text.as_bytes(), self.at);
        while bytes.get(self.at).is_some_and(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+'))
        {
            self.at += 1;
        }
        (self.at > start).then(|| &self.text[start..self.at])
    }

    #[inline]
    fn value(&mut self, place: &Place<'_, '_>) -> Option<()> {
        let (mut shape, mut nullable, mut has_checks) = (place.shape, false, place.inherits());
        for _ in 0..MAX_LAYERS {
            shape.confirms.is_empty().then_some(())?;
            self.refined |= shape.refined;
            has_checks |= !shape.checks.is_empty();
            nullable |= matches!(shape.kind, Kind::Option(_));
            let Some(inner) = shape.inner() else { break };
            shape = inner;
        }
        if nullable && self.peek()? == b'n' {
            return self.word().map(drop);
        }
        let leaf = match shape.kind {
            Kind::String => match self.string()? {
                _ if !has_checks => return Some(()),
                (text, false) => Leaf::Text(text),
                (_, true) => return None,
            },
            Kind::Bool | Kind::Null => return self.word().map(drop),
            Kind::Integer(_) | Kind::F64 if !has_checks => return self.word().map(drop),
            Kind::Integer(_) => Leaf::Number(Number::Signed(self.word()?.parse::<i64>().ok()?.into())),
            Kind::F64 => Leaf::Number(Number::F64(self.word()?.parse().ok()?)),
            Kind::F32 => {
                Leaf::Number(Some(Number::F32(self.word()?.parse().ok()?)).filter(|number| number.is_finite())?)
            }
            _ => return self.nested(place, shape, has_checks),
        };
        passes(place, leaf)
    }

    fn nested(&mut self, place: &Place<'_, '_>, core: &Shape<'_>, has_checks: bool) -> Option<()> {
        if let (Kind::Enum(choice), b'"') = (core.kind, self.peek()?) {
            let (name, _) = self.string().filter(|(_, escaped)| !escaped)?;
            return choice.variants.iter().any(|variant| variant.is_literal() && variant.name == name).then_some(());
        }
        self.levels = self.levels.checked_sub(1)?;
        let count = match core.kind {
            Kind::Struct(object) => {
                self.eat(b'{')?;
                self.fields(object.fields, true)?
            }
            Kind::Enum(choice) => self.variant(&choice)?,
            Kind::List(_) | Kind::Map(..) => self.collection(place)?,
            _ => return None,
        };
        self.levels += 1;
        if has_checks { passes(place, Leaf::Count(count)) } else { Some(()) }
    }

    /// The rest of an object, with its keys in declaration order. Serde misses no required one.
    fn fields(&mut self, fields: &[Field<'_>], mut is_first: bool) -> Option<usize> {
        let mut fields = fields.iter();
        while self.eat(b'}').is_none() {
            if !std::mem::take(&mut is_first) {
                self.eat(b',')?;
            }
            let field = loop {
                let field = fields.next().filter(|field| !field.is_flattened())?;
                if self.key(field.name).is_some() {
                    break field;
                }
                self.absent(field)?;
            };
            self.value(&Place::new(&field.shape))?;
        }
        fields.try_for_each(|field| self.absent(field)).map(|()| 0)
    }

    fn absent(&mut self, field: &Field<'_>) -> Option<()> {
        self.refined |= field.shape.layers().any(|layer| layer.refined);
        (!field.is_flattened() && field.shape.layers().all(|layer| layer.confirms.is_empty())).then_some(())
    }

    fn variant(&mut self, choice: &Enum<'_>) -> Option<usize> {
        let Tagging::Internal(tag) = choice.variants.first().filter(|_| !choice.has_untagged())?.tagging else {
            return None;
        };
        self.eat(b'{')?;
        self.key(tag)?;
        let (name, _) = self.string().filter(|(_, escaped)| !escaped)?;
        match choice.variants.iter().find(|variant| variant.name == name)?.shape.kind {
            Kind::Struct(object) => self.fields(object.fields, false),
            Kind::Null => self.fields(&[], false),
            _ => None,
        }
    }

    fn collection(&mut self, place: &Place<'_, '_>) -> Option<usize> {
        let (brackets, item) = match place.shape.core().kind {
            Kind::List(item) => (b"[]", item),
            Kind::Map(key, value) if wire::is_free_text(key.get()) && key.get().title().is_none() => (b"{}", value),
            _ => return None,
        };
        let (item, mut keys, mut count) = (place.item(item.get()), None, 0);
        self.eat(brackets[0])?;
        while self.eat(brackets[1]).is_none() {
            if count > 0 {
                self.eat(b',')?;
            }
            if brackets == b"{}" {
                let (key, _) = self.string().filter(|(key, escaped)| !escaped && !key.starts_with('$'))?;
                keys.get_or_insert_with(HashSet::new).insert(key).then(|| self.eat(b':'))??;
            }
            self.value(&item)?;
            count += 1;
        }
        Some(count)
    }
}

#[inline]
fn passes(place: &Place<'_, '_>, leaf: Leaf<'_>) -> Option<()> {
    place
        .checks()
        .all(|check| !matches!(check.rule, Rule::Unique | Rule::Verbatim) && leaf.passes(&check.rule, place))
        .then_some(())
}
