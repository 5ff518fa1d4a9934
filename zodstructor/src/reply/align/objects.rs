//! Structs and tagged variants: which key of the reply goes where.

use std::collections::HashMap;

use super::expected::{expected, quoted_list};
use super::layout::{Holds, Layout, Slot};
use super::maps::listed_entries;
use super::{Aligner, Found, Leeway};
use crate::json::{Json, Type, quote};
use crate::reply::MendKind;
use crate::reply::spelling::{find, fold, is_near, knows};
use crate::schema::wire::{self, Form};
use crate::shape::{ANY_MAP, Kind, Place, Presence, Shape};
use crate::validate::IssueKind;

type Member<'t> = (Json<'t>, Json<'t>);

impl<'s> Aligner<'s, '_> {
    pub(super) fn object(&mut self, place: &Place<'s, '_>, json: Json<'_>) {
        let core = place.shape.core();
        match (json.ty(), core.kind) {
            (Type::Object, _) => {}
            (Type::Array, Kind::Struct(object)) if !self.mending && core.name.is_some() => {
                // Serde would read an array as the fields in order.
                self.raise_here(false, IssueKind::Type, None, || "expected an object");
                return self.tuple(place, object.fields, json);
            }
            _ => return self.mismatch(place, json),
        }
        let mut layout = Layout::default();
        if self.lay_out_object(core, json, &mut layout).is_none() {
            return self.out.push_str("null");
        }

        let mark = self.mark();
        let mut others = self.assign(json, &mut layout);
        let is_unrelated =
            !others.is_empty() && layout.rest.is_none() && !layout.slots.is_empty() && others.len() == json.len();
        if layout.rest.is_none() && self.mending && !others.is_empty() {
            find_misnamed(&mut layout.slots, &others);
        }

        self.out.push('{');
        for slot in &layout.slots {
            self.slot(slot);
        }
        if let Some((map, key)) = layout.rest {
            self.unlist_rest(map, key, &layout, &mut others);
            let start = self.out.len();
            for map in layout.more_rests.iter().chain([&map]) {
                self.out.truncate(start);
                self.entries(&Place::new(map), &others);
            }
        } else if self.keeps_unknown_keys && !layout.closed {
            self.tally.dropped_keys += others.len();
            self.plainly(|aligner| aligner.entries(&Place::new(&ANY_MAP), &others));
        } else if !others.is_empty() {
            self.drop_unknown(&layout, &others);
        }
        self.out.push('}');

        if is_unrelated {
            self.misfit = json.id();
            if self.tally.issues == mark.tally.issues {
                self.raise_here(false, IssueKind::Type, Some(json.source()), || {
                    format!("expected {}", expected(place))
                });
            }
        }
        for (choice, index) in &layout.untagged {
            let takes_extra_keys = layout.rest.is_none() && !layout.closed;
            self.steer(choice, *index, mark, takes_extra_keys.then_some(core));
        }
    }

    /// Puts each member into its slot, and returns those that have none.
    #[inline]
    fn assign<'t>(&mut self, json: Json<'t>, layout: &mut Layout<'s, 't>) -> Vec<Member<'t>> {
        let mut others = Vec::new();
        let mut next = 0;
        for (key, value) in json.members() {
            let name = key.text();
            // Keys mostly come in declaration order.
            let in_order = layout.slots.get(next).is_some_and(|slot| slot.name == name).then_some(next);
            match in_order.or_else(|| position(&layout.slots, &name, false)) {
                Some(index) => {
                    self.fill(&mut layout.slots[index], value);
                    next = index + 1;
                }
                None if value.ty() == Type::Null && layout.absent.iter().any(|shape| knows(shape, &name)) => {}
                None => others.push((key, value)),
            }
        }
        if self.mending {
            others.retain(|&(key, value)| {
                let slot = position(&layout.slots, &key.text(), true).map(|index| &mut layout.slots[index]);
                // Beside a map, another spelling is a key of its own, unless the field cannot do without it.
                let is_needed = |slot: &&mut Slot<'_, '_>| {
                    matches!(slot.found, Found::Absent)
                        && !matches!(slot.holds, Holds::Field(field) if !field.is_required())
                };
                let Some(slot) = slot.filter(|slot| layout.rest.is_none() || is_needed(slot)) else { return true };
                self.at_key(slot.name, |aligner| aligner.mend(MendKind::Spelling, key.source()));
                self.fill(slot, value);
                false
            });
        }
        others
    }

    #[inline]
    fn fill<'t>(&mut self, slot: &mut Slot<'s, 't>, value: Json<'t>) {
        match slot.found {
            Found::Absent => slot.found = Found::Value(value),
            _ => self.at_key(slot.name, |aligner| aligner.repeat(&mut slot.found, &mut slot.print, value)),
        }
    }

    #[inline]
    fn slot(&mut self, slot: &Slot<'s, '_>) {
        self.member(slot.name, |aligner| match (slot.holds, slot.found) {
            (Holds::Field(field), found) => aligner.part(&Place::new(&field.shape), found, field.presence, Leeway::ALL),
            (Holds::Tag(variant), Found::Value(_)) => {
                quote(variant.name, &mut aligner.out);
                true
            }
            (Holds::Content(variant), Found::Absent) if variant.is_unit() => false,
            (Holds::Content(variant), Found::Value(json))
                if variant.is_unit() && aligner.mending && json.source() == "{}" =>
            {
                aligner.mend(MendKind::Shape, "{}");
                aligner.out.push_str("null");
                true
            }
            (Holds::Tag(variant) | Holds::Content(variant), found) => {
                aligner.part(&Place::new(&variant.shape), found, Presence::ByType, Leeway::ALL)
            }
        });
    }

    /// Replaces the list in which a flattened map travels by its entries.
    fn unlist_rest<'t>(
        &mut self,
        map: &'s Shape<'s>,
        key: &str,
        layout: &Layout<'s, 't>,
        others: &mut Vec<Member<'t>>,
    ) {
        let takes_lists = matches!(map.core().kind, Kind::Map(_, value) if matches!(value.get().resolved().kind, Kind::List(_) | Kind::Any));
        if !self.mending || (takes_lists && wire::form(map, self.dialect) != Form::Entries) {
            return;
        }
        let Some(index) = others.iter().position(|(name, _)| name.text() == key) else { return };
        let list = others[index].1;
        let Some(entries) = listed_entries(list).or((list.ty() == Type::Null && map.peel().1).then(Vec::new)) else {
            return;
        };
        others.remove(index);
        for (key, value) in entries {
            if position(&layout.slots, &key.text(), false).is_none() {
                others.push((key, value));
            } else {
                self.raise_here(
                    true,
                    IssueKind::Key,
                    Some(key.source()),
                    || "expected entries whose keys are not the names of fields",
                );
            }
        }
    }

    #[cold]
    fn drop_unknown(&mut self, layout: &Layout<'s, '_>, others: &[Member<'_>]) {
        let mut seen = HashMap::new();
        for &(key, value) in others {
            self.at_key(&key.text(), |aligner| {
                if layout.closed {
                    let message = || {
                        format!("unknown key; expected only {}", quoted_list(layout.slots.iter().map(|slot| slot.name)))
                    };
                    return aligner.raise_here(true, IssueKind::Key, None, message);
                }
                if value.ty() != Type::Null {
                    aligner.tally.dropped_keys += 1;
                    aligner.tally.dropped_ids = aligner.tally.dropped_ids.wrapping_add(value.id());
                }
                let (found, print) = seen.entry(key.text()).or_insert((Found::Absent, None));
                if let Found::Absent = found {
                    *found = Found::Value(value);
                    return aligner.mend(MendKind::UnknownKey, value.source());
                }
                aligner.repeat(found, print, value);
                if aligner.mending && matches!(found, Found::Conflict(..)) {
                    aligner.raise_here(false, IssueKind::Key, Some("two values"), || "expected this key once");
                }
            });
        }
    }
}

fn position(slots: &[Slot<'_, '_>], key: &str, may_respell: bool) -> Option<usize> {
    find(slots.iter().enumerate().map(|(index, slot)| (index, slot.name, slot.aliases)), key, may_respell)
        .map(|(index, _)| index)
}

/// Marks each empty optional field whose value an unknown key may hold: under a name that is close,
/// or inside a wrapper.
fn find_misnamed<'t>(slots: &mut [Slot<'_, 't>], others: &[Member<'t>]) {
    let is_empty = |slot: &&mut Slot<'_, '_>| match (slot.holds, slot.found) {
        (Holds::Field(field), Found::Absent) => !field.is_required(),
        (Holds::Field(field), Found::Value(json)) => !field.is_required() && json.ty() == Type::Null,
        _ => false,
    };
    let mut empty: Vec<_> = slots.iter_mut().filter(is_empty).map(|slot| (fold(slot.name), slot)).collect();
    for &(key, value) in others.iter().filter(|(_, value)| value.ty() != Type::Null) {
        if empty.is_empty() {
            return;
        }
        let name = fold(&key.text());
        let inner: Vec<_> =
            value.members().filter(|(_, value)| value.ty() != Type::Null).map(|(key, _)| fold(&key.text())).collect();
        empty.retain_mut(|(field, slot)| {
            let is_meant = is_near(&name, field) || inner.contains(field);
            if is_meant {
                slot.found = Found::Misnamed(key);
            }
            !is_meant
        });
    }
}
