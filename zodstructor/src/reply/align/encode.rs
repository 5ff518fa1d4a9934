//! The way back: from canonical JSON to the wire forms of a dialect, for examples.

use super::Aligner;
use super::layout::{Holds, Layout};
use super::maps::key_as_value;
use super::unions::Choice;
use crate::json::{Json, Type, quoted};
use crate::schema::Dialect;
use crate::schema::wire::{self, ENTRY_KEYS, Form, ROOT_KEY};
use crate::shape::{Kind, Place, Shape};

/// A key, and the JSON of its value.
type Member = (String, String);

impl<'s> Aligner<'s, '_> {
    pub fn encode_root(&mut self, shape: &'s Shape<'s>, json: Json<'_>, dialect: &Dialect) -> String {
        let value = self.encode(shape, json, dialect);
        if wire::wraps_root(shape, dialect) { object([(ROOT_KEY, value)]) } else { value }
    }

    fn encode(&mut self, shape: &'s Shape<'s>, json: Json<'_>, dialect: &Dialect) -> String {
        let (core, nullable) = shape.peel();
        match (core.kind, wire::form(shape, dialect)) {
            _ if nullable && json.ty() == Type::Null => "null".to_owned(),
            (Kind::Recursion(target), _) => self.encode(target().get(), json, dialect),
            (Kind::Any, Form::JsonText) => quoted(json.source()),
            (Kind::List(item), _) => array(json.items().map(|json| self.encode(item.get(), json, dialect))),
            (Kind::Tuple(fields), form) => {
                let items =
                    fields.iter().zip(json.items()).map(|(field, json)| self.encode(&field.shape, json, dialect));
                match form {
                    Form::Numbered => {
                        let padded = items.chain(std::iter::repeat("null".to_owned()));
                        object(fields.iter().map(|field| field.name).zip(padded))
                    }
                    _ => array(items),
                }
            }
            (Kind::Map(..), Form::Entries) => listed(shape, self.encode_entries(shape, json.members(), dialect)),
            (Kind::Map(..), _) => object(self.encode_entries(shape, json.members(), dialect)),
            (Kind::Enum(choice), form) if choice.has_untagged() => match self.choose(&Place::new(shape), &choice, json)
            {
                Some(Choice::Untagged(index) | Choice::Named(index)) => {
                    let variant = &choice.variants[index];
                    let value = self.encode(&variant.shape, json, dialect);
                    if form == Form::Named { object([(variant.name, value)]) } else { value }
                }
                _ => self.encode_object(core, json, dialect),
            },
            (Kind::Struct(_) | Kind::Enum(_), _) => self.encode_object(core, json, dialect),
            _ => json.source().to_owned(),
        }
    }

    fn encode_object(&mut self, core: &'s Shape<'s>, json: Json<'_>, dialect: &Dialect) -> String {
        let mut layout = Layout::default();
        if json.ty() != Type::Object || self.lay_out_object(core, json, &mut layout).is_none() {
            return json.source().to_owned();
        }
        let mut members = Vec::new();
        for slot in &layout.slots {
            let value = match (slot.holds, json.get(slot.name)) {
                (Holds::Field(field), _) if field.shape.is_never() => continue,
                (Holds::Field(field), Some(json)) => self.encode(&field.shape, json, dialect),
                (Holds::Field(_), None) if dialect.all_required => "null".to_owned(),
                (Holds::Tag(_), Some(json)) => json.source().to_owned(),
                (Holds::Content(variant), Some(json)) => self.encode(&variant.shape, json, dialect),
                (_, None) => continue,
            };
            members.push((slot.name.to_owned(), value));
        }
        if let Some((map, key)) = layout.rest {
            let others = json.members().filter(|(key, _)| layout.slots.iter().all(|slot| slot.name != key.text()));
            let entries = self.encode_entries(map, others, dialect);
            match wire::form(map, dialect) {
                Form::Entries => members.push((key.to_owned(), listed(map, entries))),
                _ => members.extend(entries),
            }
        }
        object(members)
    }

    fn encode_entries<'t>(
        &mut self,
        map: &'s Shape<'s>,
        entries: impl Iterator<Item = (Json<'t>, Json<'t>)>,
        dialect: &Dialect,
    ) -> Vec<Member> {
        let Kind::Map(_, value) = map.core().kind else { return Vec::new() };
        entries.map(|(key, json)| (key.text().into_owned(), self.encode(value.get(), json, dialect))).collect()
    }
}

fn listed(map: &Shape<'_>, entries: Vec<Member>) -> String {
    let Kind::Map(keys, _) = map.core().kind else { return array([]) };
    let entry = |(key, value): Member| object(ENTRY_KEYS.into_iter().zip([key_as_value(keys.get(), &key), value]));
    array(entries.into_iter().map(entry))
}

fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

fn object(members: impl IntoIterator<Item = (impl AsRef<str>, String)>) -> String {
    let members = members.into_iter().map(|(key, value)| format!("{}: {value}", quoted(key.as_ref())));
    format!("{{{}}}", Vec::from_iter(members).join(", "))
}
