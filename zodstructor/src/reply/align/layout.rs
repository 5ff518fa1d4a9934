//! The keys that one object has, once its variants and flattened parts are known.

use super::expected::{quoted_list, tags};
use super::unions::Choice;
use super::{Aligner, Found};
use crate::json::{Json, Type};
use crate::reply::MendKind;
use crate::reply::spelling::{find, knows, variant_named};
use crate::schema::wire::REST_KEY;
use crate::shape::{ANY_MAP, Enum, Field, Kind, Place, Shape, Tagging, Variant};
use crate::validate::IssueKind;

#[derive(Default)]
pub(super) struct Layout<'s, 't> {
    pub slots: Vec<Slot<'s, 't>>,
    /// The map that takes all other keys, and the key under which it travels as a list.
    pub rest: Option<(&'s Shape<'s>, &'s str)>,
    /// Further flattened maps, each of which serde gives the same keys.
    pub more_rests: Vec<&'s Shape<'s>>,
    pub closed: bool,
    /// Flattened options that are `None`.
    pub absent: Vec<&'s Shape<'s>>,
    /// Flattened untagged enums, with the index of the variant.
    pub untagged: Vec<(Enum<'s>, usize)>,
    depth: usize,
}

pub(super) struct Slot<'s, 't> {
    pub name: &'s str,
    pub aliases: &'s [&'s str],
    pub holds: Holds<'s>,
    pub found: Found<'t>,
    /// The fingerprint of the value, once a second one has come.
    pub print: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Holds<'s> {
    Field(&'s Field<'s>),
    Tag(&'s Variant<'s>),
    Content(&'s Variant<'s>),
}

impl<'s> Layout<'s, '_> {
    fn add(&mut self, name: &'s str, aliases: &'s [&'s str], holds: Holds<'s>) {
        self.slots.push(Slot { name, aliases, holds, found: Found::Absent, print: None });
    }
}

impl<'s> Aligner<'s, '_> {
    /// Adds the keys of a struct or a tagged enum. Fails, with an issue raised, if a variant cannot be told.
    pub(super) fn lay_out_object(
        &mut self,
        core: &'s Shape<'s>,
        json: Json<'_>,
        layout: &mut Layout<'s, '_>,
    ) -> Option<()> {
        match core.kind {
            Kind::Enum(choice) => self.lay_out_tagged(&choice, json, layout),
            _ => self.lay_out(core, REST_KEY, json, layout),
        }
    }

    fn lay_out(
        &mut self,
        shape: &'s Shape<'s>,
        rest_key: &'s str,
        json: Json<'_>,
        layout: &mut Layout<'s, '_>,
    ) -> Option<()> {
        let (core, optional) = shape.peel();
        self.refined |= shape.layers().any(|layer| layer.refined);
        layout.depth += 1;
        match core.kind {
            _ if layout.depth > 32 => {}
            Kind::Map(..) if layout.rest.is_some() => layout.more_rests.push(shape),
            Kind::Map(..) => layout.rest = Some((shape, rest_key)),
            Kind::Any => layout.rest = layout.rest.or(Some((&ANY_MAP, rest_key))),
            _ if optional
                && !json.members().any(|(key, value)| value.ty() != Type::Null && knows(shape, &key.text())) =>
            {
                layout.absent.push(shape)
            }
            Kind::Struct(object) => {
                layout.closed |= object.closed;
                layout.slots.reserve(object.fields.len());
                for field in object.fields {
                    if field.is_flattened() {
                        // A flattened struct's own `deny_unknown_fields` has no effect.
                        let closed = layout.closed;
                        self.lay_out(&field.shape, field.name, json, layout)?;
                        layout.closed = closed;
                    } else {
                        layout.add(field.name, field.aliases, Holds::Field(field));
                    }
                }
            }
            Kind::Enum(choice) if choice.has_untagged() => match self.choose(&Place::new(shape), &choice, json) {
                Some(Choice::Untagged(index)) => {
                    layout.untagged.push((choice, index));
                    self.lay_out(&choice.variants[index].shape, REST_KEY, json, layout)?;
                }
                Some(Choice::Tagged) => self.lay_out_tagged(&choice, json, layout)?,
                _ => {
                    return self
                        .no_variant(json, || format!("expected {}", super::expected::expected(&Place::new(shape))));
                }
            },
            Kind::Enum(choice) => self.lay_out_tagged(&choice, json, layout)?,
            _ => {}
        }
        layout.depth -= 1;
        Some(())
    }

    fn lay_out_tagged(&mut self, choice: &Enum<'s>, json: Json<'_>, layout: &mut Layout<'s, '_>) -> Option<()> {
        match choice.variants.first().map(|variant| variant.tagging) {
            Some(Tagging::Internal(tag)) => {
                let variant = self.tagged_variant(choice, tag, json)?;
                layout.add(tag, &[], Holds::Tag(variant));
                self.lay_out(&variant.shape, REST_KEY, json, layout)
            }
            Some(Tagging::Adjacent(tag, content)) => {
                let variant = self.tagged_variant(choice, tag, json)?;
                layout.add(tag, &[], Holds::Tag(variant));
                layout.add(content, &[], Holds::Content(variant));
                layout.closed = choice.closed;
                Some(())
            }
            _ => {
                let mut named = json.members().filter_map(|(key, _)| variant_named(choice, &key.text(), self.mending));
                let first = named.next().map(|(variant, _)| variant);
                let Some(variant) = first.filter(|first| named.all(|(other, _)| other.name == first.name)) else {
                    let names = || quoted_list(choice.tagged().map(|variant| variant.name));
                    return self.no_variant(json, || format!("expected exactly one of the keys {}", names()));
                };
                layout.add(variant.name, variant.aliases, Holds::Content(variant));
                layout.closed = true;
                Some(())
            }
        }
    }

    fn tagged_variant(&mut self, choice: &Enum<'s>, tag: &'s str, json: Json<'_>) -> Option<&'s Variant<'s>> {
        let is_tag = |key: Json<'_>| find([((), tag, &[][..])].into_iter(), &key.text(), self.mending).is_some();
        let value = json.get(tag).or_else(|| json.members().find(|(key, _)| is_tag(*key)).map(|(_, value)| value));
        self.at_key(tag, |aligner| {
            let variant = value
                .filter(|value| value.ty() == Type::String)
                .and_then(|value| aligner.literal_variant(choice, value));
            if variant.is_none() {
                aligner.misfit = json.id();
                let (kind, words) = if value.is_some() {
                    (IssueKind::Type, "expected")
                } else {
                    (IssueKind::Missing, "missing; expected")
                };
                aligner.raise_here(true, kind, value.map(Json::source), || format!("{words} {}", tags(choice)));
            }
            variant
        })
    }

    /// The variant that a string names.
    pub(super) fn literal_variant(&mut self, choice: &Enum<'s>, name: Json<'_>) -> Option<&'s Variant<'s>> {
        match variant_named(choice, &name.text(), self.mending) {
            Some((variant, respelt)) => {
                if respelt {
                    self.mend(MendKind::Spelling, name.source());
                }
                Some(variant)
            }
            // Any line of prose would do as an unknown name, so it takes quotes.
            None => choice.variants.iter().find(|variant| variant.other && name.ty() == Type::String),
        }
    }

    fn no_variant(&mut self, json: Json<'_>, message: impl FnOnce() -> String) -> Option<()> {
        self.misfit = json.id();
        self.raise_here(true, IssueKind::Type, Some(json.source()), message);
        None
    }
}
