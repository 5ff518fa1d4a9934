//! Lists, sets and tuples.

use std::collections::HashMap;
use std::ops::Range;

use super::{Aligner, Found, Leeway};
use crate::json::{Json, Type, fingerprint_text};
use crate::shape::{Field, Kind, Place, Presence};
use crate::validate::{Issue, IssueKind, Leaf};

impl<'s> Aligner<'s, '_> {
    pub(super) fn list<'t>(&mut self, place: &Place<'s, '_>, items: impl Iterator<Item = Json<'t>>) {
        let Kind::List(item) = place.shape.resolved().kind else { return };
        let item = place.item(item.get());
        let Some(unique) = place.unique() else {
            let count = self.items(&item, items, Leeway::ITEM);
            return self.check(place, Leaf::Count(count));
        };

        let (mut seen, mut duplicate) = (HashMap::new(), None);
        let count = self.items_with(&item, items, Leeway::ITEM, |aligner, index, span| {
            let first = *seen.entry(fingerprint_text(&aligner.out[span])).or_insert(index);
            duplicate = duplicate.or((first != index).then_some((first, index)));
        });
        self.check(place, Leaf::Count(count));
        if let Some((first, second)) = duplicate {
            self.raise(false, |aligner| Issue::duplicate(unique, aligner.path.clone(), first, second));
        } else {
            self.expect_size(count);
        }
    }

    /// Writes an array and returns its length.
    pub(super) fn items<'t>(
        &mut self,
        item: &Place<'s, '_>,
        items: impl Iterator<Item = Json<'t>>,
        leeway: Leeway,
    ) -> usize {
        self.items_with(item, items, leeway, |_, _, _| {})
    }

    /// Like `items`, and shows `each` where every item that could be read was written.
    fn items_with<'t>(
        &mut self,
        item: &Place<'s, '_>,
        items: impl Iterator<Item = Json<'t>>,
        leeway: Leeway,
        mut each: impl FnMut(&Self, usize, Range<usize>),
    ) -> usize {
        let mut count = 0;
        self.out.push('[');
        for json in items {
            self.separate();
            let mark = self.mark();
            self.at_index(count, |aligner| aligner.part(item, Found::Value(json), Presence::ByType, leeway));
            if self.tally.undecodable == mark.tally.undecodable {
                each(self, count, mark.out..self.out.len());
            }
            count += 1;
        }
        self.out.push(']');
        count
    }

    pub(super) fn tuple(&mut self, place: &Place<'s, '_>, fields: &'s [Field<'s>], json: Json<'_>) {
        let required = fields.iter().filter(|field| !field.has_default()).count();
        let is_numbered = self.mending && json.ty() == Type::Object && json.len() == fields.len();
        let values: Option<Vec<_>> = match json.ty() {
            Type::Array if (required..=fields.len()).contains(&json.len()) => Some(json.items().collect()),
            _ if is_numbered => fields.iter().map(|field| json.get(field.name)).collect(),
            _ => None,
        };
        let Some(values) = values else { return self.mismatch(place, json) };

        self.out.push('[');
        // An array can leave only its tail to the defaults.
        let mut first_default = None;
        for (field, value) in fields.iter().zip(values) {
            let start = self.out.len();
            self.separate();
            self.at_key(field.name, |aligner| {
                if !aligner.part(&Place::new(&field.shape), Found::Value(value), field.presence, Leeway::ITEM) {
                    aligner.out.truncate(start);
                    first_default.get_or_insert(aligner.path.clone());
                } else if let Some(path) = first_default.take() {
                    aligner.raise(true, |_| {
                        Issue::new(path, IssueKind::Missing, "expected a value, as a later item has one", Some("null"))
                    });
                }
            });
        }
        self.out.push(']');
    }
}
