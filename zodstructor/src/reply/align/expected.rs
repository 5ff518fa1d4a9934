//! What a shape expects, in a few words.

use crate::json::quote;
use crate::shape::{Enum, Kind, Place, Shape, Tagging};

/// Words that complete "expected ...".
pub(super) fn expected(place: &Place<'_, '_>) -> String {
    match place.format() {
        Some(format) => format.noun.to_owned(),
        None => noun(place.shape, 0),
    }
}

fn noun(shape: &Shape<'_>, depth: usize) -> String {
    match shape.resolved().kind {
        Kind::Null => "null".to_owned(),
        Kind::Bool => "true or false".to_owned(),
        Kind::Integer(_) => "an integer".to_owned(),
        Kind::F32 | Kind::F64 => "a number".to_owned(),
        Kind::String => "a string".to_owned(),
        Kind::List(_) => "a list".to_owned(),
        Kind::Tuple(fields) => format!("a list of {} items", fields.len()),
        Kind::Map(..) => "an object".to_owned(),
        Kind::Struct(object) => {
            match quoted_list(object.fields.iter().filter(|field| !field.is_flattened()).map(|field| field.name)) {
                keys if keys.is_empty() => "an object".to_owned(),
                keys => format!("an object with {keys}"),
            }
        }
        Kind::Enum(choice) if depth < 2 => variants(&choice, depth),
        _ => "a JSON value".to_owned(),
    }
}

fn variants(choice: &Enum<'_>, depth: usize) -> String {
    let mut options = Vec::new();
    match choice.tagged().next().map(|variant| variant.tagging) {
        Some(Tagging::Number(_)) => {
            let numbers = choice.tagged().filter_map(|variant| {
                if let Tagging::Number(number) = variant.tagging { Some(number.to_string()) } else { None }
            });
            options.push(format!("one of {}", numbers.collect::<Vec<_>>().join(", ")));
        }
        Some(Tagging::Internal(tag) | Tagging::Adjacent(tag, _)) => {
            options.push(format!("an object whose {} is {}", quoted_list([tag]), tags(choice)))
        }
        Some(_) => {
            for (literal, words) in [(true, "one of"), (false, "an object with one of the keys")] {
                let names = quoted_list(
                    choice.tagged().filter(|variant| variant.is_literal() == literal).map(|variant| variant.name),
                );
                options.extend((!names.is_empty()).then(|| format!("{words} {names}")));
            }
        }
        None => {}
    }
    options.extend(
        choice.variants.iter().filter(|variant| variant.is_untagged()).map(|variant| noun(&variant.shape, depth + 1)),
    );
    if options.is_empty() { "no value".to_owned() } else { options.join(", or ") }
}

pub(super) fn tags(choice: &Enum<'_>) -> String {
    format!("one of {}", quoted_list(choice.tagged().map(|variant| variant.name)))
}

pub(super) fn quoted_list<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let mut out = String::new();
    for name in names {
        out.push_str(if out.is_empty() { "" } else { ", " });
        quote(name, &mut out);
    }
    out
}
