//! The one writer of schemas, run at compile time for the constants and at run time for providers.

use super::Dialect;
use super::definitions::Definitions;
use super::dialect::{Nullable, Size};
use super::wire::{self, Form};
use crate::shape::{ANY, Field, Kind, MAX_LAYERS, Place, Shape};
use crate::text::{Text, each};

/// A schema made at run time.
pub(crate) struct Written {
    pub json: String,
    /// Whether it is within the limits of its dialect.
    pub fits: bool,
}

/// Writes the schema of `shape`, which is `scope` or is made of parts of it.
pub(crate) fn write(shape: &Shape<'_>, scope: &Shape<'_>, dialect: &Dialect) -> Written {
    let mut size = Size::ZERO;
    let json = Text::collect(|out| size = write_into(shape, scope, dialect, out));
    Written { json, fits: size.fits(dialect.capacity) }
}

pub(super) const fn write_into<'s>(
    shape: &'s Shape<'s>,
    scope: &'s Shape<'s>,
    dialect: &'s Dialect,
    out: &mut Text<'_>,
) -> Size {
    let mut writer =
        Writer { out, dialect, definitions: Definitions::of(scope, dialect.marks), size: Size::ZERO, depth: 0 };
    writer.document(shape);
    writer.size
}

pub(super) struct Writer<'s, 'w, 'b> {
    pub out: &'w mut Text<'b>,
    pub dialect: &'s Dialect,
    pub definitions: Definitions<'s>,
    pub size: Size,
    pub depth: usize,
}

/// How a value is used where it is written.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Plain,
    /// Has a default, which `null` may stand for.
    Defaulted,
    /// Is written out here even though it is a definition.
    Body,
}

/// What the layers of a shape add up to.
pub(super) struct Head<'s> {
    pub core: &'s Shape<'s>,
    pub nullable: bool,
    pub description: &'s str,
    pub examples: &'s [&'s str],
    /// The definition that stands for the remaining layers.
    pub reference: Option<usize>,
}

impl<'s> Writer<'s, '_, '_> {
    const fn document(&mut self, shape: &'s Shape<'s>) {
        self.out.open(b'{');
        if wire::wraps_root(shape, self.dialect) {
            self.record(&[(wire::ROOT_KEY, Place::new(shape))]);
        } else {
            self.keywords(&Place::new(shape), Role::Body);
        }
        let mut any = false;
        while let Some((index, definition)) = self.definitions.take_wanted() {
            if !any {
                self.out.open_key("$defs", b'{');
            }
            any = true;
            self.out.open_string();
            self.definitions.write_key(index, self.out);
            self.out.close_string();
            self.out.colon();
            self.out.open(b'{');
            self.keywords(&Place::new(definition), Role::Body);
            self.out.close(b'}');
        }
        if any {
            self.out.close(b'}');
        }
        self.out.close(b'}');
    }

    pub const fn head(&self, shape: &'s Shape<'s>, role: Role) -> Head<'s> {
        let mut head = Head {
            core: shape.core(),
            nullable: matches!(role, Role::Defaulted) && self.dialect.all_required,
            description: "",
            examples: &[],
            reference: None,
        };
        let (mut next, mut layers) = (Some(shape), 0);
        while let (Some(layer), ..MAX_LAYERS) = (next, layers) {
            if !matches!(role, Role::Body) || matches!(layer.kind, Kind::Recursion(_)) {
                head.reference = self.definitions.find(layer);
                if head.reference.is_some() {
                    break;
                }
            }
            if head.description.is_empty() {
                head.description = layer.description;
            }
            if head.examples.is_empty() {
                head.examples = layer.examples;
            }
            head.nullable |= matches!(layer.kind, Kind::Option(_));
            (next, layers) = (layer.inner(), layers + 1);
        }
        head
    }

    /// Writes the members of the schema of one value. The caller writes the braces, which saves a
    /// frame on each level: a constant may nest only 128 calls.
    pub const fn keywords(&mut self, place: &Place<'s, '_>, role: Role) {
        let head = self.head(place.shape, role);
        let form = wire::form(head.core, self.dialect);
        let admits_null = matches!((head.core.kind, form), (Kind::Null, _) | (Kind::Any, Form::Plain));
        let or_null = head.nullable && !admits_null && !head.core.is_never();
        let listed = or_null && matches!(self.dialect.nullable, Nullable::TypeList) && self.is_bare(place, &head);
        let null_branch = or_null && !listed && !matches!(self.dialect.nullable, Nullable::Keyword);
        // Strict modes take nothing beside `$ref`.
        let shielded = head.reference.is_some() && !self.dialect.complete && self.has_description(place, &head, form);

        self.size.unions += or_null as usize;
        if null_branch || shielded {
            self.out.open_key("anyOf", b'[');
            self.out.open(b'{');
        }
        match (head.reference, head.core.kind) {
            (Some(index), _) => self.reference(index),
            (_, Kind::Any) if matches!(form, Form::Plain) => {}
            (_, Kind::List(item)) => self.list(&place.item(item.get())),
            (_, Kind::Tuple(fields)) if matches!(form, Form::Plain) => self.tuple(fields),
            (_, Kind::Map(key, value)) => self.map(key.get(), &place.item(value.get()), form),
            (_, Kind::Struct(_) | Kind::Tuple(_)) => self.structure(head.core),
            (_, Kind::Enum(choice)) if choice.variants.is_empty() => self.never(head.nullable),
            (_, Kind::Enum(_)) => self.variants(head.core, form),
            (_, kind) => self.primitive(kind, listed),
        }
        if head.reference.is_none() {
            self.constraints(place, form);
            if self.dialect.marks {
                self.marks(place);
            }
        }
        if null_branch || shielded {
            self.out.close(b'}');
            if null_branch {
                self.out.raw(r#"{"type":"null"}"#);
            }
            self.out.close(b']');
        } else if or_null && !listed {
            self.out.raw(r#""nullable":true"#);
        }
        self.annotations(place, &head, form);
    }

    /// Whether the value is a primitive with no checks of its own.
    pub const fn is_bare(&self, place: &Place<'s, '_>, head: &Head<'s>) -> bool {
        head.reference.is_none() && primitive_name(head.core.kind).is_some() && place.checks().next().is_none()
    }

    const fn primitive(&mut self, kind: Kind<'s>, or_null: bool) {
        // Free JSON gets here only as text.
        let name = if let Some(name) = primitive_name(kind) { name } else { "string" };
        self.out.key("type");
        if or_null {
            self.out.open(b'[');
            self.out.string(name);
            self.out.string("null");
            self.out.close(b']');
        } else if matches!((kind, self.dialect.nullable), (Kind::Null, Nullable::Keyword)) {
            self.out.raw(r#""string","nullable":true,"enum":[null]"#);
        } else {
            self.out.string(name);
        }
    }

    const fn never(&mut self, or_null: bool) {
        if self.dialect.complete && !or_null {
            self.out.raw(r#""not":{}"#);
        } else {
            self.primitive(Kind::Null, false);
        }
    }

    const fn reference(&mut self, index: usize) {
        self.size.references += 1;
        self.definitions.want(index);
        self.out.key("$ref");
        self.out.open_string();
        self.out.push("#/$defs/");
        self.definitions.write_key(index, self.out);
        self.out.close_string();
    }

    const fn list(&mut self, item: &Place<'s, '_>) {
        self.out.raw(r#""type":"array""#);
        self.out.open_key("items", b'{');
        self.keywords(item, Role::Plain);
        self.out.close(b'}');
        if matches!(item.shape.peel(), (core, false) if core.is_never())
            && self.dialect.item_counts
            && !self.dialect.complete
        {
            self.out.raw(r#""maxItems":0"#);
        }
    }

    const fn tuple(&mut self, fields: &'s [Field<'s>]) {
        let mut required = 0;
        self.out.raw(r#""type":"array""#);
        if !fields.is_empty() {
            self.out.open_key("prefixItems", b'[');
            each!(field in fields => {
                required += !field.has_default() as u128;
                self.out.open(b'{');
                self.keywords(&Place::new(&field.shape), Role::Plain);
                self.out.close(b'}');
            });
            self.out.close(b']');
        }
        self.out.key("minItems");
        self.out.next();
        self.out.unsigned(required);
        self.out.key("maxItems");
        self.out.next();
        self.out.unsigned(fields.len() as u128);
    }

    const fn map(&mut self, key: &'s Shape<'s>, value: &Place<'s, '_>, form: Form) {
        if let Form::Entries = form {
            self.out.raw(r#""type":"array""#);
            self.out.open_key("items", b'{');
            self.record(&[(wire::ENTRY_KEYS[0], Place::new(key)), (wire::ENTRY_KEYS[1], *value)]);
            return self.out.close(b'}');
        }
        self.out.raw(r#""type":"object""#);
        self.out.open_key("additionalProperties", b'{');
        self.keywords(value, Role::Plain);
        self.out.close(b'}');
        if !wire::is_free_text(key) {
            self.out.open_key("propertyNames", b'{');
            self.key_names(key);
            self.out.close(b'}');
        }
    }

    const fn key_names(&mut self, key: &'s Shape<'s>) {
        match key.core().kind {
            Kind::Bool => self.out.raw(r#""enum":["true","false"]"#),
            // Keys are strings, so a range of integers can only be told.
            Kind::Integer(_) | Kind::F32 | Kind::F64 if !self.dialect.complete => {
                self.keywords(&Place::new(key), Role::Plain)
            }
            Kind::Integer(integer) if integer.signed => self.out.raw(r#""pattern":"^(0|-?[1-9][0-9]*)$""#),
            Kind::Integer(_) => self.out.raw(r#""pattern":"^(0|[1-9][0-9]*)$""#),
            Kind::String | Kind::Enum(_) => self.keywords(&Place::new(key), Role::Plain),
            _ => self.keywords(&Place::new(&ANY), Role::Plain),
        }
    }
}

pub(super) const fn primitive_name(kind: Kind<'_>) -> Option<&'static str> {
    match kind {
        Kind::Null => Some("null"),
        Kind::Bool => Some("boolean"),
        Kind::Integer(_) => Some("integer"),
        Kind::F32 | Kind::F64 => Some("number"),
        Kind::String => Some("string"),
        _ => None,
    }
}
