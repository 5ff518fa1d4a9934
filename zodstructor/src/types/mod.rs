//! `Structured` for the types of the standard library, of serde_json, and of optional crates.

mod collections;
mod outside;
mod records;
mod scalars;
mod wrappers;

/// Implements `Structured` for a type that serde reads from a string in some format.
macro_rules! formatted {
    ($($ty:ty => $format:expr),* $(,)?) => {$(
        impl $crate::Structured for $ty {
            const SHAPE: $crate::shape::Link<'static> = {
                use $crate::shape::{Check, Kind, Link, Rule, Shape};
                Link::to(&Shape::new(Kind::String).checks(&[Check::new(Rule::Format(&$format))]).confirm(&[$crate::decodes_as::<$ty>]))
            };

            fn visit(&self, validator: &mut $crate::Validator<'_>) {
                // Serde knows the form that is read back; `Display` often differs.
                match serde_json::to_value(self) {
                    Ok(serde_json::Value::String(text)) => validator.string(&text),
                    Ok(serde_json::Value::Number(number)) => validator.string(&number.to_string()),
                    _ => validator.opaque(),
                }
            }
        }
    )*};
}
use formatted;
