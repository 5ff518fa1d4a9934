//! Names that are the same but for spelling, and names that are merely close.

use crate::shape::{Enum, Kind, Shape, Tagging, Variant};

/// A name without its letter case, spaces, underscores and hyphens.
///
/// A separator that carries meaning stays: `A-` is not `A`, and `1-2` is not `12`.
pub(crate) fn fold(name: &str) -> String {
    let name = name.trim_matches(|c: char| c.is_whitespace() || c == '_');
    let core = name.trim_matches('-');
    let mut folded = String::with_capacity(name.len());
    folded.extend(name.starts_with('-').then_some('-'));
    let mut after_separator = false;
    for c in core.chars() {
        if c.is_whitespace() || c == '_' || c == '-' {
            after_separator = true;
            continue;
        }
        if after_separator && c.is_ascii_digit() && folded.ends_with(|last: char| last.is_ascii_digit()) {
            folded.push('-');
        }
        after_separator = false;
        folded.extend(c.to_lowercase());
    }
    folded.extend(name.ends_with('-').then_some('-'));
    folded
}

/// The one option that has `name` among its spellings, and whether it had to be respelt.
pub(crate) fn find<'n, T: Copy>(
    options: impl Iterator<Item = (T, &'n str, &'n [&'n str])> + Clone,
    name: &str,
    may_respell: bool,
) -> Option<(T, bool)> {
    if let Some((option, ..)) = options.clone().find(|(_, own, aliases)| *own == name || aliases.contains(&name)) {
        return Some((option, false));
    }
    let folded = may_respell.then(|| fold(name))?;
    let mut matches =
        options.filter(|(_, own, aliases)| [own].into_iter().chain(*aliases).any(|known| fold(known) == folded));
    matches.next().filter(|_| matches.next().is_none()).map(|(option, ..)| (option, true))
}

/// Whether the folded `key` may be a slip for the folded `name`.
pub(super) fn is_near(key: &str, name: &str) -> bool {
    let (short, long) = if key.len() < name.len() { (key, name) } else { (name, key) };
    let shared_start = key.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
    let allowed_edits = match short.len() {
        ..2 => 0,
        2..=4 => 1,
        _ => 2,
    };
    (short.len() >= 4 && (long.starts_with(short) || long.ends_with(short)))
        || shared_start >= 6
        || (long.len() - short.len() <= allowed_edits && strsim::osa_distance(key, name) <= allowed_edits)
}

/// Whether an object of this shape takes any key, or one whose name passes `test`.
pub(crate) fn has_key(shape: &Shape<'_>, test: &dyn Fn(&str) -> bool) -> bool {
    has_key_within(shape, test, 0)
}

fn has_key_within(shape: &Shape<'_>, test: &dyn Fn(&str) -> bool, depth: usize) -> bool {
    let named = |name: &str, aliases: &[&str]| [&name].into_iter().chain(aliases).any(|name| test(name));
    let inside = |shape| depth < 8 && has_key_within(shape, test, depth + 1);
    match shape.resolved().kind {
        Kind::Any | Kind::Map(..) => true,
        Kind::Struct(object) => object
            .fields
            .iter()
            .any(|field| if field.is_flattened() { inside(&field.shape) } else { named(field.name, field.aliases) }),
        Kind::Tuple(fields) => fields.iter().any(|field| test(field.name)),
        Kind::Enum(choice) => choice.variants.iter().any(|variant| match variant.tagging {
            Tagging::External => named(variant.name, variant.aliases),
            Tagging::Internal(tag) => named(tag, &[]) || inside(&variant.shape),
            Tagging::Adjacent(tag, content) => named(tag, &[content]),
            Tagging::Untagged => inside(&variant.shape),
            Tagging::Number(_) => false,
        }),
        _ => false,
    }
}

/// Whether an object of this shape takes `key`, in any spelling.
pub(crate) fn knows(shape: &Shape<'_>, key: &str) -> bool {
    has_key(shape, &|name| name == key) || {
        let key = fold(key);
        has_key(shape, &|name| fold(name) == key)
    }
}

pub(crate) fn variant_named<'s>(choice: &Enum<'s>, name: &str, may_respell: bool) -> Option<(&'s Variant<'s>, bool)> {
    find(choice.tagged().map(|variant| (variant, variant.name, variant.aliases)), name, may_respell)
}

/// Whether an object of this shape takes every key, as a map does.
pub(crate) fn takes_any_key(shape: &Shape<'_>) -> bool {
    has_key(shape, &|_| false)
}
