//! `#[structured(partial)]`: a copy of a struct in which any field may be missing.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::generics::Generics;
use crate::model::{Body, Container, Content, Field, Presence};

pub fn items(container: &Container, generics: &Generics<'_>) -> TokenStream {
    let Container { ident, krate, visibility, .. } = container;
    let (impl_generics, type_generics, _) = container.generics.split_for_impl();
    let open: Vec<_> = container
        .contents()
        .into_iter()
        .flat_map(Content::fields)
        .filter(|field| generics.is_open(field.described_type()))
        .collect();
    let nested = open.iter().filter(|field| !field.is_shown_whole).map(|field| field.described_type());
    let partials = quote!(#(#nested: #krate::Partial,)*);
    let where_clause = generics.where_clause_with(&partials);
    let implement = |partial: &TokenStream| {
        quote! {
            #[automatically_derived]
            impl #impl_generics #krate::Partial for #ident #type_generics #where_clause {
                type Partial = #partial;
            }
        }
    };
    // Anything but a struct with named fields appears once it is whole.
    let Body::Struct(Content::Named { fields, .. }) = &container.body else { return implement(&quote!(Self)) };

    let name = format_ident!("Partial{ident}");
    let (doc, serde) =
        (format!("A [`{ident}`] of which any field may be missing."), quote!(#krate::__private::serde).to_string());
    let open: Vec<_> = open.iter().map(|field| field_type(field, container)).collect();
    let bound = quote!(#(#open: #krate::__private::serde::Deserialize<'de>,)*).to_string();
    let names = fields.iter().map(|field| (&field.member, field.member.to_token_stream().to_string()));
    let (members, labels): (Vec<_>, Vec<_>) = names.unzip();
    let debug_where = generics.where_clause_with(&quote!(#partials #(#open: ::core::fmt::Debug,)*));
    // A parameter may be used only by a field that serde skips.
    let marker = (!container.generics.params.is_empty())
        .then(|| quote!(#[serde(skip)] _complete: ::core::marker::PhantomData<fn() -> #ident #type_generics>));
    let (fields, parameters) = (fields.iter().map(|each| field(each, container)), &container.generics);
    let implementation = implement(&quote!(#name #type_generics));
    quote! {
        #[doc = #doc]
        #[derive(#krate::__private::serde::Deserialize)]
        #[serde(crate = #serde, bound = #bound)]
        #[allow(missing_docs, non_snake_case, clippy::option_option)]
        #visibility struct #name #parameters #where_clause { #(#fields,)* #marker }

        #[automatically_derived]
        impl #impl_generics ::core::fmt::Debug for #name #type_generics #debug_where {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                formatter.debug_struct(::core::stringify!(#name)) #(.field(#labels, &self.#members))* .finish()
            }
        }

        #implementation
    }
}

fn field(field: &Field, container: &Container) -> TokenStream {
    let (Field { member, name, visibility, .. }, ty) = (field, field_type(field, container));
    let serde = if let Presence::Flatten = field.presence { quote!(flatten) } else { quote!(rename = #name) };
    quote!(#[serde(#serde)] #visibility #member: ::core::option::Option<#ty>)
}

fn field_type(field: &Field, container: &Container) -> TokenStream {
    let (ty, krate) = (field.described_type(), &container.krate);
    if field.is_shown_whole { quote!(#ty) } else { quote!(<#ty as #krate::Partial>::Partial) }
}
