//! `#[structured(partial)]`: a copy of a struct in which any field may be missing.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::generics::Generics;
use crate::model::{Body, Container, Content, Field, Presence};

pub fn items(container: &Container, generics: &Generics<'_>) -> TokenStream {
    let Container { ident, krate, visibility, .. } = container;
    let (impl_generics, type_generics, _) = container.generics.split_for_impl();
    let where_clause = generics.where_clause_of(&quote!(#krate::Partial));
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
    let described = generics.described();
    let bound =
        quote!(#(<#described as #krate::Partial>::Partial: #krate::__private::serde::Deserialize<'de>,)*).to_string();
    let names = fields.iter().map(|field| (&field.member, field.member.to_token_stream().to_string()));
    let (members, labels): (Vec<_>, Vec<_>) = names.unzip();
    let debug_where = generics.where_clause_of(&quote!(#krate::Partial<Partial: ::core::fmt::Debug>));
    let (fields, parameters) = (fields.iter().map(|each| field(each, container)), &container.generics);
    let implementation = implement(&quote!(#name #type_generics));
    quote! {
        #[doc = #doc]
        #[derive(#krate::__private::serde::Deserialize)]
        #[serde(crate = #serde, bound = #bound)]
        #[allow(missing_docs, clippy::option_option)]
        #visibility struct #name #parameters #where_clause { #(#fields,)* }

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
    let (Field { member, name, visibility, .. }, ty, krate) = (field, field.described_type(), &container.krate);
    let serde = if let Presence::Flatten = field.presence { quote!(flatten) } else { quote!(rename = #name) };
    let ty = if field.is_shown_whole { quote!(#ty) } else { quote!(<#ty as #krate::Partial>::Partial) };
    quote!(#[serde(#serde)] #visibility #member: ::core::option::Option<#ty>)
}
