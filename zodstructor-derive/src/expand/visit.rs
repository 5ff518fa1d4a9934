//! The body of `visit`, which only hands each part of the value to the validator.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::member_of;
use crate::model::{Annotations, Body, Container, Content, Field, Refinement};

pub fn body(container: &Container) -> TokenStream {
    let at = quote!(__validator);
    let parts = match &container.body {
        Body::Struct(Content::Proxy(source)) if container.holds_its_source => {
            let visit = member_of(source, "visit");
            quote!(#visit(&self.0, #at);)
        }
        Body::Struct(inner) => content(inner, &at, |_, Field { member, .. }| match container.is_packed {
            true => quote!(&{ self.#member }),
            false => quote!(&self.#member),
        }),
        Body::Enum { variants, .. } => {
            let arms = variants.iter().enumerate().map(|(index, variant)| {
                let (ident, fields) = (&variant.ident, variant.content.fields());
                let members = fields.iter().map(|field| &field.member);
                let bindings = (0..fields.len()).map(|index| format_ident!("__field{index}"));
                let content = content(&variant.content, &quote!(__variant), |index, _| {
                    format_ident!("__field{index}").into_token_stream()
                });
                quote!(Self::#ident { #(#members: ref #bindings,)* .. } => {
                    let __variant = &mut __validator.variant(#index);
                    #content
                })
            });
            quote! {
                #[allow(unreachable_patterns)]
                match *self { #(#arms)* _ => __validator.opaque() }
            }
        }
    };
    let refinements = refinements(&container.annotations, &quote!(self), &at);
    quote!(#parts #refinements)
}

fn content(content: &Content, at: &TokenStream, value: impl Fn(usize, &Field) -> TokenStream) -> TokenStream {
    let fields = content.fields().iter().enumerate();
    match content {
        Content::Proxy(_) => quote!(#at.opaque();),
        Content::Newtype { field: only, .. } => field(only, &value(0, only), at),
        _ => fields
            .map(|(index, each)| match each.annotations.refinements[..] {
                [] => field(each, &value(index, each), &quote!((&mut #at.field(#index)))),
                _ => {
                    let steps = field(each, &value(index, each), &quote!(__at));
                    quote!({ let __at = &mut #at.field(#index); #steps })
                }
            })
            .collect(),
    }
}

fn field(field: &Field, value: &TokenStream, at: &TokenStream) -> TokenStream {
    let refinements = refinements(&field.annotations, value, at);
    if field
        .proxy
        .as_ref()
        .is_some_and(|proxy| proxy.to_token_stream().to_string() != field.ty.to_token_stream().to_string())
    {
        return quote!(#at.opaque(); #refinements);
    }
    let visit = member_of(&field.ty, "visit");
    quote!(#visit(#value, #at); #refinements)
}

pub fn refinements(annotations: &Annotations, value: &TokenStream, at: &TokenStream) -> TokenStream {
    let call = |Refinement { function, message }: &Refinement| {
        let message = message.as_deref().unwrap_or_default();
        quote_spanned!(function.span()=> __z::Validator::refine(#at, #message, || #function(#value));)
    };
    annotations.refinements.iter().map(call).collect()
}
