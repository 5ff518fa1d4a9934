//! Whether a new answer still has what was good in the one before.

use std::collections::{HashMap, HashSet};

use crate::json::{Json, Type};
use crate::validate::Pointer;

/// What may become of an item or object that a bad part stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holders {
    Stay,
    /// It may be left out or `null`, as when the input has no such thing.
    MayGo,
}

/// Whether `new` still has what `old` had beside the `bad` paths, on every level down to them.
pub(super) fn is_kept<'p>(
    old: Json<'_>,
    new: Json<'_>,
    bad: impl Iterator<Item = &'p Pointer>,
    holders: Holders,
) -> bool {
    let paths: Vec<Vec<_>> = bad.map(|path| path.keys().collect()).collect();
    keeps(old, Some(new), &paths.iter().map(Vec::as_slice).collect::<Vec<_>>(), holders)
}

fn keeps(old: Json<'_>, new: Option<Json<'_>>, bad: &[&[String]], holders: Holders) -> bool {
    if bad.is_empty() {
        return substance(old) <= new.map_or(Substance::None, substance);
    }
    if bad.iter().any(|path| path.is_empty()) {
        return true;
    }
    let Some(new) = new.filter(|new| new.ty() != Type::Null) else { return holders == Holders::MayGo };
    let below = |key: &str| bad.iter().filter(|path| path[0] == key).map(|path| &path[1..]).collect::<Vec<_>>();
    match (old.ty(), new.ty()) {
        (Type::Object, Type::Object) => {
            let members: HashMap<_, _> = new.members().map(|(key, value)| (key.text(), value)).collect();
            old.members().all(|(key, old)| keeps(old, members.get(&key.text()).copied(), &below(&key.text()), holders))
        }
        (Type::Array, Type::Array) if new.len() >= old.len() => {
            let mut pairs = old.items().zip(new.items()).enumerate();
            pairs.all(|(index, (old, new))| keeps(old, Some(new), &below(&index.to_string()), holders))
        }
        // The items have moved, so each good one is looked for after the one before it.
        (Type::Array, Type::Array) if holders == Holders::MayGo => {
            let bad: HashSet<_> = bad.iter().map(|path| &path[0]).collect();
            let mut good = old.items().enumerate().filter(|(index, _)| !bad.contains(&index.to_string()));
            let mut left = new.items();
            good.all(|(_, old)| left.any(|new| new.source() == old.source()))
        }
        _ => false,
    }
}

/// How much a value says. A model that was asked for one part may fill the others with blanks.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Substance {
    None,
    Blank,
    Some,
}

fn substance(json: Json<'_>) -> Substance {
    let most = match json.ty() {
        Type::Object => json.members().map(|(_, value)| substance(value)).max(),
        Type::Array => json.items().map(substance).max(),
        Type::Null => None,
        _ if matches!(json.source(), "\"\"" | "0" | "0.0" | "false") => Some(Substance::Blank),
        _ => Some(Substance::Some),
    };
    most.map_or(Substance::None, |most| most.max(Substance::Blank))
}
