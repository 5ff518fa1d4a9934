//! Generated code under strict lints, with the crate renamed and the prelude shadowed.
#![deny(clippy::pedantic, unused_qualifications)]
#![allow(non_camel_case_types)]

use ::zodstructor as renamed;

mod core {}
mod std {}
mod zodstructor {}
struct Option;
struct Result;
struct Some;
struct None;
struct Ok;
struct Err;
struct Vec;
struct i128;
struct Shape;

macro_rules! concat {
    () => {};
}
const _: () = {
    concat!();
};

const LIMIT: usize = 9;

fn short(text: &::std::primitive::str) -> ::std::result::Result<(), u8> {
    (text.len() < LIMIT).ok_or(0)
}

/// Documented.
#[derive(::serde::Deserialize, renamed::Structured)]
#[structured(crate = renamed)]
enum Hostile<T> {
    Unit,
    Fields {
        #[max(LIMIT)]
        #[pattern("^a")]
        #[refine(short)]
        r#type: String,
        #[catch]
        #[gt(0.5)]
        ratio: ::std::option::Option<f32>,
        next: ::std::vec::Vec<Self>,
        value: T,
    },
}

#[test]
fn generated_code_needs_none_of_these_names() {
    use renamed::Structured as _;
    assert!(Hostile::<u8>::JSON_SCHEMA.contains("\"maxLength\":9"));
    assert!(Hostile::<u8>::from_reply(r#"{"Fields": {"type": "a", "next": ["Unit"], "value": 1}}"#).is_ok());
}
