//! Values that came wrapped, encoded as a string, or without their list.

use super::maps::listed_entries;
use super::{Aligner, Leeway};
use crate::json::{Fault, Json, Progress, Tree, Type};
use crate::reply::MendKind;
use crate::reply::resemble::is_encoded;
use crate::reply::spelling::{fold, has_key, is_near, knows, takes_any_key};
use crate::schema::wire::{self, ROOT_KEY};
use crate::shape::{Kind, Place, Shape};
use crate::validate::IssueKind;

/// Folded keys that say nothing about the value under them.
const EMPTY_KEYS: &[&str] = &[
    "value",
    "values",
    "data",
    "result",
    "results",
    "output",
    "answer",
    "response",
    "items",
    "item",
    "properties",
    "arguments",
];
/// Folded keys under which a model declines.
const DECLINING_KEYS: &[&str] = &["error", "errors", "errormessage", "refusal", "reason", "warning", "note"];

impl<'s> Aligner<'s, '_> {
    /// Reads a whole answer, which may travel inside `{"value": ..}`.
    pub(super) fn root(&mut self, place: &Place<'s, '_>, json: Json<'_>) {
        let inner = json.only_member().filter(|(key, _)| key.text() == ROOT_KEY && wire::may_wrap_root(place.shape));
        let Some((_, inner)) = inner else { return self.value(place, json, Leeway::ALL) };

        let mut readings = [(inner, Leeway { unwrap: false, ..Leeway::ALL }), (json, Leeway::ALL)];
        // A type that has such a key itself may have been written either way.
        let item = if let Kind::List(item) = place.shape.resolved().kind { item.get() } else { place.shape };
        let (has_such_key, is_plain) = (knows(item, ROOT_KEY), !self.dialect.object_root);
        let mut is_valid = |(json, leeway)| self.trial(|aligner| aligner.value(place, json, leeway)).issues == 0;
        if is_plain && !(takes_any_key(item) && inner.is_container() && !is_valid(readings[1])) {
            readings.reverse();
        }
        let takes_second = has_such_key && !is_valid(readings[0]) && is_valid(readings[1]);
        let (json, leeway) = readings[usize::from(takes_second)];
        self.value(place, json, leeway);
    }

    /// Reads `json` in another shape if it needs that, and says whether it did.
    #[inline]
    pub(super) fn reshape(&mut self, place: &Place<'s, '_>, json: Json<'_>, leeway: Leeway) -> bool {
        let core = place.shape.core();
        match (core.kind, json.ty()) {
            (Kind::Any, _)
            | (Kind::List(_) | Kind::Tuple(_), Type::Array)
            | (Kind::String, Type::String)
            | (_, Type::Null) => false,
            (_, Type::Object) if leeway.unwrap && self.unwrap(place, json, leeway) => true,
            (_, Type::String) if takes_only_containers(core) && is_encoded(&json.text()) => {
                self.decode_string(place, json, leeway);
                true
            }
            (Kind::List(item), _) => leeway.enlist && self.enlist(place, item.get(), json),
            (_, Type::Array)
                if leeway.enlist
                    && takes_objects(core)
                    && !(matches!(core.kind, Kind::Map(..)) && listed_entries(json).is_some()) =>
            {
                let Some(item) = json.only_item().filter(|item| item.ty() == Type::Object) else { return false };
                self.mend(MendKind::Shape, "a list around the object");
                self.unconfirmed(place, item, Leeway { enlist: false, ..leeway });
                true
            }
            _ => false,
        }
    }

    #[inline]
    fn unwrap(&mut self, place: &Place<'s, '_>, json: Json<'_>, leeway: Leeway) -> bool {
        let Some((key, inner)) =
            json.only_member().filter(|(key, inner)| self.is_wrapper(place, &key.text(), *inner, json))
        else {
            return false;
        };
        self.mend(MendKind::Shape, key.source());
        self.unconfirmed(place, inner, Leeway { unwrap: false, ..leeway });
        true
    }

    fn is_wrapper(&mut self, place: &Place<'s, '_>, key: &str, inner: Json<'_>, json: Json<'_>) -> bool {
        let (core, key) = (place.shape.core(), fold(key));
        let is_root = self.path.is_root();
        let item = if let Kind::List(item) = core.kind { item.get() } else { core };
        let names = [place.shape.title(), item.title(), self.path.as_str().rsplit_once('/').map(|(_, own)| own)];
        let says_nothing =
            EMPTY_KEYS.contains(&key.as_str()) || names.into_iter().flatten().any(|name| fold(name) == key);

        if takes_any_key(item) {
            // A map takes any key, so only failure can show that it is wrapped.
            let is_list = matches!(core.kind, Kind::List(_)) && inner.ty() == Type::Array;
            let mut is_valid = |json| self.trial(|aligner| aligner.value(place, json, Leeway::NONE)).issues == 0;
            return is_root
                && says_nothing
                && inner.is_container()
                && (is_list || (!is_valid(json) && is_valid(inner)));
        }
        let is_meant_as_field =
            |name: &str| name == key || (!says_nothing && is_near(&key, name) && !matches!(core.kind, Kind::List(_)));
        let holds_container = inner.is_container() || (inner.ty() == Type::String && is_encoded(&inner.text()));
        if has_key(item, &|name| is_meant_as_field(&fold(name)))
            || (DECLINING_KEYS.contains(&key.as_str()) && !says_nothing)
        {
            return false;
        }
        match (is_root, core.kind) {
            (true, _) if inner.ty() == Type::Null => says_nothing,
            // `{}` under an unknown key shows nothing of the type, and neither does anything else if it has no fields.
            (_, Kind::Struct(object)) if object.fields.is_empty() => false,
            (_, Kind::Struct(_)) if inner.source() == "{}" => says_nothing,
            (true, _) => holds_container || !takes_only_containers(core) || says_nothing,
            (false, Kind::List(_)) => inner.ty() == Type::Array && (says_nothing || has_key(item, &|_| true)),
            (false, _) => says_nothing && inner.ty() == Type::Object && takes_objects(core),
        }
    }

    #[cold]
    fn decode_string(&mut self, place: &Place<'s, '_>, json: Json<'_>, leeway: Leeway) {
        let text = json.text();
        match Tree::parse(&text, self.limits.depth.saturating_sub(self.depth)) {
            Ok(tree) => {
                self.mend(MendKind::Shape, "JSON inside a string");
                self.on_other_tree(|aligner| aligner.unconfirmed(place, tree.root(), leeway));
            }
            Err(progress) => self.bad_encoding(progress, json),
        }
    }

    pub(super) fn bad_encoding(&mut self, progress: Progress, json: Json<'_>) {
        let limits = self.limits;
        match progress {
            Progress::Failed(Fault::TooDeep) => self.reject(IssueKind::Limit, None, || limits.too_deep()),
            Progress::Incomplete => self.reject(IssueKind::Type, Some(json.source()), || {
                "expected complete JSON; that in the string is cut off".to_owned()
            }),
            _ => self.reject(IssueKind::Type, Some(json.source()), || {
                "expected valid JSON; that in the string is not".to_owned()
            }),
        }
    }

    #[cold]
    fn enlist(&mut self, place: &Place<'s, '_>, item: &'s Shape<'s>, json: Json<'_>) -> bool {
        let is_one_item = if json.ty() == Type::Object {
            json.members().any(|(key, _)| knows(item, &key.text()))
        } else {
            let text = json.text();
            let may_be_several = text.contains([',', ';', '\n', '\r', '，', '、', '；']);
            let may_be_none =
                ["", "null", "none", "n/a", "na", "-", "...", "…"].contains(&text.trim().to_lowercase().as_str());
            let mut trial = || self.trial(|aligner| aligner.value(&Place::new(item), json, Leeway::NONE));
            !may_be_several && !may_be_none && json.ty() != Type::Word && trial().undecodable == 0
        };
        if is_one_item {
            self.mend(MendKind::Shape, "one item with no list");
            self.list(place, std::iter::once(json));
        }
        is_one_item
    }
}

fn takes_objects(core: &Shape<'_>) -> bool {
    match core.kind {
        Kind::Struct(_) | Kind::Map(..) => true,
        Kind::Enum(choice) => {
            let takes_arrays = |shape: &Shape<'_>| {
                !matches!(shape.resolved().kind, Kind::Struct(_) | Kind::String | Kind::Integer(_) | Kind::Null)
            };
            !choice.is_literals()
                && !choice.variants.iter().any(|variant| variant.is_untagged() && takes_arrays(&variant.shape))
        }
        _ => false,
    }
}

fn takes_only_containers(core: &Shape<'_>) -> bool {
    match core.kind {
        Kind::List(_) | Kind::Tuple(_) | Kind::Map(..) | Kind::Struct(_) => true,
        Kind::Enum(choice) => choice.variants.iter().all(|variant| match variant.is_untagged() {
            true => matches!(
                variant.shape.resolved().kind,
                Kind::List(_) | Kind::Tuple(_) | Kind::Map(..) | Kind::Struct(_)
            ),
            false => !variant.is_literal(),
        }),
        _ => false,
    }
}
