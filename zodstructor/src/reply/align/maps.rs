//! Maps, as objects or as lists of entries. Their keys are never respelt.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::{Aligner, Found, Leeway};
use crate::json::{Json, Tree, Type, classify, fingerprint, quoted};
use crate::reply::MendKind;
use crate::schema::wire::{self, ENTRY_KEYS, Form};
use crate::shape::{Kind, Place, Presence, Shape, Tagging};
use crate::validate::{IssueKind, Leaf};

/// The keys and values of a list of `{key, value}`.
pub(super) fn listed_entries(json: Json<'_>) -> Option<Vec<(Json<'_>, Json<'_>)>> {
    let entry = |item| {
        Json::get(item, ENTRY_KEYS[0])
            .zip(item.get(ENTRY_KEYS[1]))
            .filter(|(key, _)| item.len() == 2 && !key.is_container() && key.ty() != Type::Null)
    };
    (json.ty() == Type::Array).then(|| json.items().map(entry).collect())?
}

/// A key as the JSON of its own type, in which a number has no quotes.
pub(super) fn key_as_value(shape: &Shape<'_>, key: &str) -> String {
    let is_bare = match shape.core().kind {
        Kind::Enum(choice) => choice.variants.iter().any(|variant| matches!(variant.tagging, Tagging::Number(_))),
        kind => !matches!(kind, Kind::String),
    };
    if is_bare && matches!(classify(key), Type::Number | Type::Bool) { key.to_owned() } else { quoted(key) }
}

impl<'s> Aligner<'s, '_> {
    pub(super) fn map(&mut self, place: &Place<'s, '_>, json: Json<'_>) {
        let entries = match listed_entries(json).filter(|_| self.mending) {
            Some(entries) => {
                if wire::form(place.shape, self.dialect) != Form::Entries {
                    self.mend(MendKind::Shape, "a list of entries");
                }
                entries
            }
            None if json.ty() == Type::Object => json.members().collect(),
            None => return self.mismatch(place, json),
        };
        self.out.push('{');
        self.entries(place, &entries);
        self.out.push('}');
    }

    /// Writes entries into the open object.
    pub(super) fn entries(&mut self, place: &Place<'s, '_>, entries: &[(Json<'_>, Json<'_>)]) {
        let Kind::Map(key_shape, value) = place.shape.core().kind else { return };
        let value = place.item(value.get());
        let mut distinct: Vec<(Cow<'_, str>, Found<'_>)> = Vec::with_capacity(entries.len());
        let mut positions = HashMap::with_capacity(entries.len());
        for &(key, json) in entries {
            let Some(key) = self.key(key_shape.get(), key) else { continue };
            match positions.entry(key) {
                Entry::Vacant(vacant) => {
                    distinct.push((vacant.key().clone(), Found::Value(json)));
                    vacant.insert((distinct.len() - 1, None));
                }
                Entry::Occupied(mut seen) => {
                    let (position, print) = seen.get_mut();
                    let (key, found) = &mut distinct[*position];
                    self.at_key(key, |aligner| aligner.repeat(found, print, json));
                }
            }
        }
        for (key, found) in &distinct {
            self.member(key, |aligner| aligner.part(&value, *found, Presence::ByType, Leeway::ALL));
        }
        self.check(place, Leaf::Count(distinct.len()));
        if !key_shape.get().is_plain_string() {
            self.expect_size(distinct.len());
        }
    }

    /// Takes a second value for a key. `print` keeps the fingerprint of the first.
    pub(super) fn repeat<'t>(&mut self, found: &mut Found<'t>, print: &mut Option<String>, again: Json<'t>) {
        let Found::Value(first) = *found else { return };
        if self.mending && *print.get_or_insert_with(|| fingerprint(first)) == fingerprint(again) {
            self.mend(MendKind::RepeatedKey, again.source());
        } else {
            *found = Found::Conflict(first, again);
        }
    }

    /// The key as serde will read it, if it is valid.
    fn key<'t>(&mut self, shape: &'s Shape<'s>, key: Json<'t>) -> Option<Cow<'t, str>> {
        let text = match key.try_text() {
            // serde_json reads these as markers of its own.
            Ok(text) if !text.starts_with("$serde_json::private::") => text,
            result => {
                let message = format!("expected {} as a key", result.err().unwrap_or("another name"));
                self.raise_here(true, IssueKind::Key, Some(key.source()), || message);
                return None;
            }
        };
        if matches!(shape.kind, Kind::String) && shape.checks.is_empty() && shape.confirms.is_empty() {
            return Some(text);
        }

        let token = key_as_value(shape, &text);
        let mark = self.mark();
        let tree = Tree::of_valid(&token);
        self.at_key(&text, |aligner| {
            aligner.as_serde(|aligner| aligner.value(&Place::new(shape), tree.root(), Leeway::NONE))
        });
        let canonical = self.out.split_off(mark.out);
        for issue in &mut self.issues[mark.issues..] {
            (issue.kind, issue.message) = (IssueKind::Key, format!("as a key, {}", issue.message));
        }
        (self.tally.undecodable == mark.tally.undecodable)
            .then(|| Tree::of_valid(&canonical).root().text().into_owned().into())
    }
}
