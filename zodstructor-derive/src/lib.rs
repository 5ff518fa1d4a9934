//! The derive macro of [zodstructor](https://docs.rs/zodstructor), which re-exports it.
//!
//! `parse` reads the attributes, `check` joins them with serde's into a `model` that cannot be
//! wrong, and `expand` writes that out as data and thin calls. All logic lives in the library.

mod check;
mod expand;
mod model;
mod parse;
mod pattern;

use proc_macro::TokenStream;

/// Implements `Structured` for a struct or an enum, following its `#[serde(..)]` attributes.
///
/// The manual of zodstructor lists the attributes.
#[proc_macro_derive(
    Structured,
    attributes(
        catch,
        describe,
        each,
        ends_with,
        example,
        format,
        gt,
        includes,
        length,
        lt,
        max,
        min,
        multiple_of,
        pattern,
        refine,
        serde,
        starts_with,
        structured,
        unique,
        verbatim
    )
)]
pub fn derive_structured(input: TokenStream) -> TokenStream {
    let mut input = syn::parse_macro_input!(input as syn::DeriveInput);
    serde_derive_internals::replace_receiver(&mut input);
    parse::spell_out_self(&mut input);
    match check::container(&input) {
        Ok(container) => expand::implementation(&container),
        Err(errors) => expand::stub(&input, errors),
    }
    .into()
}
