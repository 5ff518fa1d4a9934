//! Enums: which variant a value is, and making sure that serde will agree.

use super::{Aligner, Leeway, Mark, Tally};
use crate::json::{Decimal, Json, Tree, Type, quote};
use crate::reply::MendKind;
use crate::reply::spelling::{knows, takes_any_key};
use crate::schema::Dialect;
use crate::schema::wire::{self, Form};
use crate::shape::{Enum, Kind, Place, Shape, Tagging, Variant};
use crate::validate::IssueKind;

/// A way to read a value of an enum that has untagged variants.
#[derive(Clone, Copy)]
pub(super) enum Choice {
    /// As one of its tagged variants.
    Tagged,
    Untagged(usize),
    /// As an untagged variant that travels under its name.
    Named(usize),
}

impl<'s> Aligner<'s, '_> {
    pub(super) fn union(&mut self, place: &Place<'s, '_>, choice: &Enum<'s>, json: Json<'_>) {
        let way = if choice.has_untagged() { self.choose(place, choice, json) } else { Some(Choice::Tagged) };
        let Some(way) = way else { return self.mismatch(place, json) };
        let mark = self.mark();
        self.read_as(place, choice, way, json);
        if let Choice::Untagged(index) | Choice::Named(index) = way {
            let shape = &choice.variants[index].shape;
            let is_open = matches!(shape.resolved().kind, Kind::Struct(object) if !object.closed);
            self.steer(choice, index, mark, is_open.then_some(shape));
        }
    }

    fn read_as(&mut self, place: &Place<'s, '_>, choice: &Enum<'s>, way: Choice, json: Json<'_>) {
        match way {
            Choice::Tagged if json.ty() == Type::Object => self.object(place, json),
            Choice::Tagged => self.literal(place, choice, json),
            Choice::Untagged(index) => self.value(&Place::new(&choice.variants[index].shape), json, Leeway::NONE),
            Choice::Named(index) => {
                if wire::form(place.shape, self.dialect) != Form::Named {
                    self.mend(MendKind::Shape, "the name of the variant");
                }
                self.read_as(
                    place,
                    choice,
                    Choice::Untagged(index),
                    json.only_member().map_or(json, |(_, value)| value),
                );
            }
        }
    }

    fn literal(&mut self, place: &Place<'s, '_>, choice: &Enum<'s>, json: Json<'_>) {
        let is_name = json.ty() == Type::String
            || (self.mending && self.path.is_root() && !json.is_container() && json.ty() != Type::Null);
        let variant = match choice.variants.first().map(|variant| variant.tagging) {
            Some(Tagging::Number(_)) => self.numbered_variant(choice, json),
            _ if is_name || (self.mending && json.ty() == Type::Number) => {
                self.literal_variant(choice, json).filter(|variant| variant.is_literal())
            }
            _ => None,
        };
        match variant {
            Some(Variant { tagging: Tagging::Number(number), .. }) => self.out.push_str(&number.to_string()),
            Some(variant) => {
                self.refined |= variant.shape.refined;
                quote(variant.name, &mut self.out);
            }
            None => self.mismatch(place, json),
        }
    }

    fn numbered_variant(&mut self, choice: &Enum<'s>, json: Json<'_>) -> Option<&'s Variant<'s>> {
        let value = Decimal::parse(&self.spelt_as(Type::Number, json)?)?;
        let has_value = |variant: &&Variant<'_>| matches!(variant.tagging, Tagging::Number(number) if Decimal::parse(&number.to_string()) == Some(value));
        choice.variants.iter().find(has_value)
    }

    /// The way to read `json` that loses least, even if it has issues. `None` if none comes close.
    pub(super) fn choose(&mut self, place: &Place<'s, '_>, choice: &Enum<'s>, json: Json<'_>) -> Option<Choice> {
        let key = (json.id(), choice.variants.as_ptr().addr());
        if let Some(known) = self.choices.get(&key) {
            return *known;
        }
        // A variant that is the enum itself finds this, and ends.
        self.choices.insert(key, None);

        let untagged = choice.variants.iter().enumerate().filter(|(_, variant)| variant.is_untagged());
        let named =
            json.only_member().filter(|_| self.mending && wire::form(place.shape, &Dialect::OPENAI) == Form::Named);
        let named = named.and_then(|(key, _)| untagged.clone().find(|(_, variant)| variant.name == key.text()));
        let ways = (named.map(|(index, _)| Choice::Named(index)).into_iter())
            .chain((!choice.variants[0].is_untagged()).then_some(Choice::Tagged))
            .chain(untagged.map(|(index, _)| Choice::Untagged(index)));

        let mut best: Option<(Choice, Tally)> = None;
        let mut is_tie = false;
        for way in ways {
            let mut tally = self.trial(|aligner| aligner.read_as(place, choice, way, json));
            // A map takes any key, so that it drops none is no sign that one with faults was meant.
            if tally.issues + tally.mends > 0
                && json.ty() == Type::Object
                && matches!(way, Choice::Untagged(index) if takes_any_key(&choice.variants[index].shape))
            {
                tally.dropped_keys = usize::MAX;
            }
            if self.misfit == json.id() && tally.issues > 0 && (self.mending || tally.undecodable > 0) {
                continue;
            }
            match best {
                Some((_, leader)) if self.cost(leader, json) <= self.cost(tally, json) => {
                    is_tie |= tally.issues == 0
                        && tally.dropped_keys == leader.dropped_keys
                        && tally.dropped_ids != leader.dropped_ids;
                }
                _ => (best, is_tie) = (Some((way, tally)), false),
            }
            if self.cost(tally, json) == [0; 4] {
                break;
            }
        }
        self.misfit = 0;
        let way = best.filter(|_| !is_tie).map(|(way, _)| way);
        self.choices.insert(key, way);
        way
    }

    fn cost(&self, tally: Tally, json: Json<'_>) -> [usize; 4] {
        match (self.mending, json.is_container()) {
            // Serde takes the first variant that decodes.
            (false, _) => [tally.undecodable, 0, 0, 0],
            (true, true) if self.keeps_unknown_keys => {
                [tally.issues.min(1), tally.dropped_keys, tally.issues, tally.mends]
            }
            (true, true) => [tally.dropped_keys, tally.issues, tally.undecodable, tally.mends],
            // A number that breaks a bound is not rescued by reading it as a string.
            (true, false) => [tally.mends, tally.issues, tally.undecodable, 0],
        }
    }

    /// Keeps serde from reading the value written since `mark` as a variant before `chosen` that
    /// would drop some of it or skip a check, as an all-optional struct would.
    ///
    /// Serde refuses a struct that has a field twice. So if the value is an object that ignores
    /// unknown keys (`open`), it gets a field of the earlier variant twice.
    pub(super) fn steer(&mut self, choice: &Enum<'s>, chosen: usize, mark: Mark, open: Option<&'s Shape<'s>>) {
        if self.quiet || !self.mending || self.keeps_unknown_keys || self.tally.issues > mark.tally.issues {
            return;
        }
        let written = self.out[mark.out..].to_owned();
        let mut earlier = choice.variants[..chosen]
            .iter()
            .filter(|variant| variant.is_untagged() && may_take(&variant.shape, &written))
            .peekable();
        if earlier.peek().is_none() {
            return;
        }
        let tree = Tree::of_valid(&written);
        let read = |aligner: &mut Self, variant: &'s Variant<'s>| {
            aligner.as_serde(|aligner| {
                aligner.trial(|aligner| aligner.value(&Place::new(&variant.shape), tree.root(), Leeway::NONE))
            })
        };
        for variant in earlier {
            let tally = read(self, variant);
            if tally.undecodable > 0 {
                continue;
            }
            if tally.issues == 0 && tally.dropped_keys <= read(self, &choice.variants[chosen]).dropped_keys {
                return;
            }
            let fields = if let Kind::Struct(object) = variant.shape.resolved().kind { object.fields } else { &[] };
            let Some(field) =
                fields.iter().find(|field| !field.is_flattened() && open.is_some_and(|open| !knows(open, field.name)))
            else {
                let message = format!(
                    "serde reads this as the earlier untagged variant `{}`, which it does not fit; put `{}` first or tag the enum",
                    variant.name, choice.variants[chosen].name,
                );
                return self.raise_here(true, IssueKind::Ambiguous, Some(&written), || message);
            };
            self.out.pop();
            for _ in 0..2 {
                self.separate();
                quote(field.name, &mut self.out);
                self.out.push_str(":null");
            }
            self.out.push('}');
        }
    }
}

/// A quick look at whether serde could read `json` as `shape`.
fn may_take(shape: &Shape<'_>, json: &str) -> bool {
    match shape.resolved().kind {
        Kind::Null | Kind::Bool | Kind::Any => false,
        Kind::Integer(_) | Kind::F32 | Kind::F64 | Kind::String => !json.starts_with(['{', '[']),
        Kind::List(_) | Kind::Tuple(_) => json.starts_with('['),
        Kind::Map(..) => json.starts_with('{'),
        _ => true,
    }
}
