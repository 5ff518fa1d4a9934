//! Checks as data, each with an assertion that it fits its type.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Type};

use super::Expander;
use crate::model::{Check, Limit, Pattern, Rule, Test};

impl Expander<'_> {
    /// An expression for `checks`, which apply to a value of type `ty`.
    pub(super) fn checks(&mut self, checks: &[&Check], ty: &Type) -> TokenStream {
        let entries = checks.iter().map(|entry| check(entry));
        let mut list = quote!(&[#(#entries),*]);
        let is_generic = checks.iter().any(
            |check| matches!(&check.rule, Rule::Limit(_, Limit::Constant(value)) if self.generics.occur_in(value)),
        );
        if !is_generic {
            let name = format_ident!("__CHECKS_{}", self.check_lists);
            self.check_lists += 1;
            self.items.extend(quote!(const #name: &[__z::Check<'static>] = #list;));
            list = quote!(#name);
        }
        for (index, check) in checks.iter().enumerate() {
            self.assert(check.span, "check_fits", ty, &quote!(, #list, #index), is_generic);
        }
        list
    }
}

fn check(check: &Check) -> TokenStream {
    let rule = match &check.rule {
        Rule::Limit(variant, operand) => {
            let (variant, operand) = (Ident::new(variant, Span::call_site()), limit(operand));
            quote!(#variant(#operand))
        }
        Rule::Flag(variant) => {
            let variant = Ident::new(variant, Span::call_site());
            quote!(#variant)
        }
        Rule::Format(name) => {
            let name = Ident::new(name, Span::call_site());
            quote!(Format(&__z::formats::#name))
        }
        Rule::Pattern(Pattern { source, written, phrase, test }) => {
            let (matches, is_literal) = (matcher(test), matches!(test, Test::Literal(..)));
            quote!(Pattern(__z::Pattern { source: #source, written: #written, is_literal: #is_literal, phrase: #phrase, matches: |__text| #matches }))
        }
    };
    let message = check.message.iter();
    let each = std::iter::repeat_n(quote!(.each()), check.depth);
    quote!(__z::Check::new(__z::Rule::#rule) #(.message(#message))* #(#each)*)
}

fn limit(limit: &Limit) -> TokenStream {
    match limit {
        Limit::Integer(value) => quote!(__z::Limit::Integer(#value)),
        Limit::Decimal(text) => {
            let value = Literal::f64_suffixed(text.parse().unwrap_or_default());
            quote!(__z::Limit::Decimal(#text, #value))
        }
        Limit::Moment(text) => quote!(__z::Limit::Moment(#text)),
        // A bare cast would cut the fraction off a float in silence.
        Limit::Constant(value) => {
            quote_spanned!(value.span()=> __z::Limit::Integer(__z::integer(#value) as ::core::primitive::i128))
        }
    }
}

fn matcher(test: &Test) -> TokenStream {
    match test {
        Test::Literal(method, text) => {
            let method = Ident::new(method, Span::call_site());
            quote!(__text.#method(#text))
        }
        Test::Regex(source) => quote!({
            static __MATCHER: __z::Matcher = __z::Matcher::new(#source);
            __MATCHER.is_match(__text)
        }),
    }
}
