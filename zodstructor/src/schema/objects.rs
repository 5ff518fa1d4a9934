//! Objects: structs, tagged variants, and whatever is flattened into them.
//!
//! An object with enums flattened into it has several *alternatives*, one for each way to pick
//! their variants. They are numbered, and each is a plain list of members.

use super::dialect::Closing;
use super::wire::{self, Form};
use super::writer::{Role, Writer};
use crate::shape::{ANY_MAP, Enum, Field, Kind, Place, Shape, Struct, Tagging, Variant};
use crate::text::each;

/// Flattening ends here, so that a type flattened into itself cannot overflow the stack.
pub(super) const MAX_FLATTENING: usize = 16;

pub(super) const fn alternatives(shape: &Shape<'_>) -> usize {
    count(shape, 0)
}

const fn count(shape: &Shape<'_>, depth: usize) -> usize {
    let (core, optional) = shape.peel();
    let mut total = 1_usize;
    match core.kind {
        _ if depth > MAX_FLATTENING => {}
        Kind::Struct(object) => each!(field in object.fields => {
            if field.is_flattened() {
                total = total.saturating_mul(count(&field.shape, depth + 1));
            }
        }),
        Kind::Enum(choice) => {
            total = 0;
            each!(variant in choice.variants => {
                total = total.saturating_add(count_variant(variant, depth));
            });
        }
        _ => return 1,
    }
    total.saturating_add(optional as usize)
}

pub(super) const fn count_variant(variant: &Variant<'_>, depth: usize) -> usize {
    match variant.tagging {
        Tagging::Internal(_) | Tagging::Untagged => count(&variant.shape, depth + 1),
        _ => 1,
    }
}

/// One run over the members of an alternative.
struct Pass<'s> {
    writes: Writes,
    /// Flattened unions are left to `allOf`.
    defers_unions: bool,
    /// The members belong to a flattened `None`.
    absent: bool,
    depth: usize,
    // What the run found.
    rest: Option<&'s Shape<'s>>,
    closed: bool,
    deferred: bool,
    /// The key of the list being written, until its first item.
    unopened: Option<&'static str>,
}

#[derive(Clone, Copy)]
enum Writes {
    Properties,
    Required,
    Ordering,
    Unions,
}

/// Whether an object describes all keys, or only its share of them inside `allOf`.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Whole,
    Share,
}

impl<'s> Writer<'s, '_, '_> {
    /// A struct, or a tuple with numbered keys.
    pub const fn structure(&mut self, shape: &'s Shape<'s>) {
        if self.dialect.complete || alternatives(shape) == 1 {
            return self.object(shape, 0, Extent::Whole, self.dialect.complete);
        }
        self.union(shape, Extent::Whole);
    }

    const fn union(&mut self, shape: &'s Shape<'s>, extent: Extent) {
        let total = alternatives(shape);
        let exclusive = matches!(shape.peel(), (Shape { kind: Kind::Enum(choice), .. }, false)
            if !choice.has_untagged() && choice.variants.len() == total && total > 0);
        self.size.unions += 1;
        self.out.open_key(if exclusive && self.dialect.complete { "oneOf" } else { "anyOf" }, b'[');
        let mut alternative = 0;
        while alternative < total {
            self.out.open(b'{');
            self.object(shape, alternative, extent, false);
            self.out.close(b'}');
            alternative += 1;
        }
        if total == 0 {
            self.out.raw(r#"{"type":"null"}"#);
        }
        self.out.close(b']');
    }

    pub const fn object(&mut self, shape: &'s Shape<'s>, alternative: usize, extent: Extent, defers_unions: bool) {
        let mut pass = Pass {
            writes: Writes::Properties,
            defers_unions,
            absent: false,
            depth: 0,
            rest: None,
            closed: false,
            deferred: false,
            unopened: None,
        };
        self.open_properties();
        self.members(shape, alternative, wire::REST_KEY, &mut pass);
        self.close_properties();

        // Strict modes want `required` even when it is empty.
        self.list_members(Writes::Required, shape, alternative, &mut pass);
        if pass.unopened.is_some() && self.dialect.all_required {
            self.out.raw(r#""required":[]"#);
        }
        if self.dialect.property_ordering {
            self.list_members(Writes::Ordering, shape, alternative, &mut pass);
        }
        if pass.deferred {
            self.list_members(Writes::Unions, shape, alternative, &mut pass);
        }

        let keyword = if pass.deferred { "unevaluatedProperties" } else { "additionalProperties" };
        match (extent, pass.rest) {
            (Extent::Share, _) => {}
            (Extent::Whole, Some(rest)) => {
                if let Kind::Map(_, value) = rest.core().kind {
                    self.out.open_key(keyword, b'{');
                    self.keywords(&Place::new(rest).item(value.get()), Role::Plain);
                    self.out.close(b'}');
                }
            }
            (Extent::Whole, None) => self.closing(keyword, pass.closed),
        }
    }

    /// An object of required members, as wire forms use.
    pub const fn record(&mut self, members: &[(&str, Place<'s, '_>)]) {
        self.open_properties();
        each!((name, place) in members => {
            self.open_property(name);
            self.keywords(place, Role::Plain);
            self.out.close(b'}');
        });
        self.close_properties();
        self.out.open_key("required", b'[');
        each!((name, _) in members => { self.out.string(name) });
        self.out.close(b']');
        self.closing("additionalProperties", true);
    }

    const fn open_properties(&mut self) {
        self.depth += 1;
        if self.depth > self.size.depth {
            self.size.depth = self.depth;
        }
        self.out.raw(r#""type":"object""#);
        self.out.open_key("properties", b'{');
    }

    const fn close_properties(&mut self) {
        self.depth -= 1;
        self.out.close(b'}');
    }

    const fn open_property(&mut self, name: &str) {
        self.size.properties += 1;
        self.size.characters += name.len();
        self.out.open_key(name, b'{');
    }

    const fn closing(&mut self, keyword: &str, declared: bool) {
        if matches!((self.dialect.closing, declared), (Closing::All, _) | (Closing::AsDeclared, true)) {
            self.out.key(keyword);
            self.out.raw("false");
        }
    }

    const fn list_members(&mut self, writes: Writes, shape: &'s Shape<'s>, alternative: usize, pass: &mut Pass<'s>) {
        pass.writes = writes;
        pass.unopened = Some(match writes {
            Writes::Ordering => "propertyOrdering",
            Writes::Unions => "allOf",
            _ => "required",
        });
        self.members(shape, alternative, wire::REST_KEY, pass);
        if pass.unopened.is_none() {
            self.out.close(b']');
        }
    }

    const fn open_list(&mut self, pass: &mut Pass<'s>) {
        if let Some(key) = pass.unopened.take() {
            self.out.open_key(key, b'[');
        }
    }

    /// Handles a member as far as its key goes. If this returns true, the caller writes the
    /// keywords of its value and the closing brace.
    const fn member(&mut self, name: &str, required: bool, pass: &mut Pass<'s>) -> bool {
        match pass.writes {
            Writes::Properties if pass.absent && self.dialect.complete => {
                self.out.key(name);
                self.out.raw(r#"{"type":"null"}"#);
            }
            _ if pass.absent => {}
            Writes::Properties => {
                self.open_property(name);
                return true;
            }
            Writes::Required if !required && !self.dialect.all_required => {}
            Writes::Required | Writes::Ordering => {
                self.open_list(pass);
                self.out.string(name);
            }
            Writes::Unions => {}
        }
        false
    }

    const fn members(&mut self, shape: &'s Shape<'s>, mut alternative: usize, rest_key: &'s str, pass: &mut Pass<'s>) {
        let (core, optional) = shape.peel();
        let (was_absent, depth) = (pass.absent, pass.depth);
        if depth > MAX_FLATTENING {
            return;
        }
        let has_members = matches!(core.kind, Kind::Struct(_) | Kind::Enum(_));
        pass.absent |= optional && has_members && alternative + 1 == count(shape, depth);
        match core.kind {
            Kind::Struct(Struct { fields, .. }) | Kind::Tuple(fields) => {
                pass.closed |= matches!(core.kind, Kind::Struct(Struct { closed: true, .. }));
                each!(field in fields => {
                    if field.is_flattened() {
                        alternative = self.flattened(field, alternative, pass);
                    } else if (self.dialect.complete || field.is_required() || !field.shape.is_never())
                        && self.member(field.name, field.is_required(), pass)
                    {
                        let role = if field.has_default() { Role::Defaulted } else { Role::Plain };
                        self.keywords(&Place::new(&field.shape), role);
                        self.out.close(b'}');
                    }
                });
            }
            Kind::Enum(choice) => self.variant_members(&choice, alternative, pass),
            Kind::Map(..) => self.rest(shape, rest_key, pass),
            Kind::Any => self.rest(&ANY_MAP, rest_key, pass),
            _ => {}
        }
        pass.absent = was_absent;
    }

    /// Returns what is left of `alternative` for the later fields.
    const fn flattened(&mut self, field: &'s Field<'s>, alternative: usize, pass: &mut Pass<'s>) -> usize {
        let total = count(&field.shape, pass.depth + 1);
        let is_union = matches!(
            field.shape.peel(),
            (Shape { kind: Kind::Enum(_), .. }, _) | (Shape { kind: Kind::Struct(_), .. }, true)
        );
        if pass.defers_unions && is_union {
            pass.deferred = true;
            if let Writes::Unions = pass.writes {
                self.open_list(pass);
                self.out.open(b'{');
                self.union(&field.shape, Extent::Share);
                self.out.close(b'}');
            }
        } else if total > 0 {
            // A flattened struct's own `deny_unknown_fields` has no effect.
            let closed = pass.closed;
            pass.depth += 1;
            self.members(&field.shape, alternative % total, field.name, pass);
            (pass.depth, pass.closed) = (pass.depth - 1, closed);
            return alternative / total;
        }
        alternative
    }

    const fn rest(&mut self, map: &'s Shape<'s>, key: &'s str, pass: &mut Pass<'s>) {
        if let Form::Plain = wire::form(map, self.dialect) {
            pass.rest = Some(map);
        } else if self.member(key, true, pass) {
            self.keywords(&Place::new(map), Role::Plain);
            self.out.close(b'}');
        }
    }

    const fn variant_members(&mut self, choice: &Enum<'s>, mut alternative: usize, pass: &mut Pass<'s>) {
        each!(variant in choice.variants => {
            let total = count_variant(variant, pass.depth);
            if alternative >= total && !pass.absent {
                alternative -= total;
                continue;
            }
            if let Tagging::Internal(tag) | Tagging::Adjacent(tag, _) = variant.tagging
                && self.member(tag, true, pass)
            {
                self.tag(choice, variant);
                self.out.close(b'}');
            }
            let content = match variant.tagging {
                Tagging::External => {
                    pass.closed = true;
                    Some((variant.name, true))
                }
                Tagging::Adjacent(_, content) => {
                    pass.closed = choice.closed;
                    if variant.is_unit() { None } else { Some((content, !variant.shape.may_be_missing())) }
                }
                _ if pass.absent => None,
                _ => {
                    pass.depth += 1;
                    self.members(&variant.shape, alternative, wire::REST_KEY, pass);
                    pass.depth -= 1;
                    None
                }
            };
            if let Some((key, required)) = content
                && self.member(key, required, pass)
            {
                self.keywords(&Place::new(&variant.shape), Role::Plain);
                self.out.close(b'}');
            }
            // An absent enum rules out the key of every external variant, or else its one tag.
            if !pass.absent || !matches!(variant.tagging, Tagging::External) {
                return;
            }
        });
    }
}
