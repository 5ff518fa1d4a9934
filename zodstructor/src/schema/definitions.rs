//! Which types go under `$defs`: enough of them to break every cycle.

use super::objects::MAX_FLATTENING;
use crate::shape::{Kind, Name, Shape, Struct, Tagging};
use crate::text::{Text, each, same};

const CAPACITY: usize = 512;

pub(super) struct Definitions<'s> {
    entries: [Option<Definition<'s>>; CAPACITY],
    len: usize,
    /// Whether the output sides of conversions will be written too.
    with_outputs: bool,
}

#[derive(Clone, Copy)]
struct Definition<'s> {
    name: &'s Name<'s>,
    shape: &'s Shape<'s>,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Unused,
    Wanted,
    Written,
}

struct Ancestor<'s, 'p> {
    name: &'s Name<'s>,
    shape: &'s Shape<'s>,
    parent: Option<&'p Ancestor<'s, 'p>>,
}

impl<'s> Definitions<'s> {
    pub const fn of(root: &'s Shape<'s>, with_outputs: bool) -> Self {
        let mut definitions = Self { entries: [None; CAPACITY], len: 0, with_outputs };
        definitions.search(root, None, 0);
        definitions
    }

    /// `flattened` counts the merges that `shape` is part of. Its members are then written out, so
    /// a reference to it would break no cycle.
    const fn search(&mut self, mut shape: &'s Shape<'s>, parent: Option<&Ancestor<'s, '_>>, flattened: usize) {
        // Unnamed layers take no frame: a constant may nest only 128 calls.
        while let (None, Some(inner)) = (shape.name, shape.inner()) {
            shape = inner;
        }
        let this;
        let mut path = parent;
        if let Some(name) = shape.name {
            if flattened > MAX_FLATTENING || (flattened == 0 && self.find(shape).is_some()) {
                return;
            }
            while let (Some(ancestor), 0) = (path, flattened) {
                if ancestor.name.is(name) {
                    return self.add(ancestor.name, ancestor.shape);
                }
                path = ancestor.parent;
            }
            this = Ancestor { name, shape, parent };
            path = Some(&this);
        }
        if let (Some(output), true) = (shape.output, self.with_outputs) {
            self.search(output.get(), path, 0);
        }
        match shape.kind {
            Kind::Option(link) | Kind::Alias(link) | Kind::Newtype(link) => self.search(link.get(), path, flattened),
            Kind::List(link) | Kind::Map(_, link) => self.search(link.get(), path, 0),
            Kind::Struct(Struct { fields, .. }) | Kind::Tuple(fields) => each!(field in fields => {
                self.search(&field.shape, path, if field.is_flattened() { flattened + 1 } else { 0 });
            }),
            Kind::Enum(choice) => each!(variant in choice.variants => {
                let is_merged = matches!(variant.tagging, Tagging::Internal(_)) || (variant.is_untagged() && flattened > 0);
                self.search(&variant.shape, path, if is_merged { flattened + 1 } else { 0 });
            }),
            _ => {}
        }
    }

    const fn add(&mut self, name: &'s Name<'s>, shape: &'s Shape<'s>) {
        assert!(self.len < CAPACITY, "a schema holds at most 512 recursive types");
        self.entries[self.len] = Some(Definition { name, shape, state: State::Unused });
        self.len += 1;
    }

    pub const fn find(&self, shape: &Shape<'_>) -> Option<usize> {
        let Some(name) = shape.name else { return None };
        let mut index = 0;
        while index < self.len {
            if matches!(self.entries[index], Some(entry) if entry.name.is(name)) {
                return Some(index);
            }
            index += 1;
        }
        None
    }

    pub const fn want(&mut self, index: usize) {
        if let Some(entry @ Definition { state: State::Unused, .. }) = &mut self.entries[index] {
            entry.state = State::Wanted;
        }
    }

    /// The next definition that is referred to and not yet written.
    pub const fn take_wanted(&mut self) -> Option<(usize, &'s Shape<'s>)> {
        let mut index = 0;
        while index < self.len {
            if let Some(entry @ Definition { state: State::Wanted, .. }) = &mut self.entries[index] {
                entry.state = State::Written;
                return Some((index, entry.shape));
            }
            index += 1;
        }
        None
    }

    /// Writes a key that is unique and needs no escaping in a URI fragment.
    pub const fn write_key(&self, index: usize, out: &mut Text<'_>) {
        let title = self.plain_title(index);
        out.push(title);
        let mut earlier = 0;
        while earlier < index {
            if same(self.plain_title(earlier), title) {
                out.push("-");
                return out.unsigned(index as u128 + 1);
            }
            earlier += 1;
        }
    }

    const fn plain_title(&self, index: usize) -> &'s str {
        let title = if let Some(entry) = self.entries[index] { entry.name.title } else { "" };
        let mut plain = !title.is_empty();
        each!(byte in title.as_bytes() => {
            plain &= byte.is_ascii_alphanumeric() || *byte == b'_';
        });
        if plain { title } else { "Type" }
    }
}

/// Whether any type within `shape` contains itself.
pub(crate) fn is_recursive(shape: &Shape<'_>) -> bool {
    Definitions::of(shape, false).len > 0
}
