//! Writes the `Structured` impl. Nothing here can fail.

mod checks;
mod generics;
mod partial;
mod shape;
mod visit;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{DeriveInput, Ident, Path};

use crate::model::Container;
use crate::parse::{self, Position};
use generics::Generics;

/// What the parts of one impl share.
struct Expander<'a> {
    container: &'a Container,
    generics: Generics<'a>,
    /// Items beside the impl: lists of checks, and assertions on types that are not generic.
    items: TokenStream,
    /// Assertions that must wait for the arguments of a generic type.
    deferred: TokenStream,
    check_lists: usize,
}

pub fn implementation(container: &Container) -> TokenStream {
    let mut expander =
        Expander { container, generics: Generics::of(container), items: quote!(), deferred: quote!(), check_lists: 0 };
    let (shape, visit) = (expander.container_shape(), visit::body(container));
    let Expander { generics, items, deferred, .. } = expander;

    let Container { ident, title, hash, .. } = container;
    let (impl_generics, type_generics, _) = container.generics.split_for_impl();
    let where_clause = generics.where_clause();
    let (types, constants) = generics.arguments();
    let hash = format!("{hash:x}");
    let name = quote! {
        &__z::Name {
            title: #title,
            site: ::core::concat!(::core::module_path!(), #hash, ::core::line!(), ":", ::core::column!()),
            types: &[#(<#types as __Structured>::SHAPE),*],
            constants: &[#(#constants as ::core::primitive::i128),*],
        }
    };

    // A static can be linked to before it is evaluated, which is what lets types be recursive.
    let (link, companion) = if generics.has_parameters() {
        let named = quote! {
            impl #impl_generics __z::Named for #ident #type_generics #where_clause {
                const NAME: &'static __z::Name<'static> = #name;
            }
        };
        (quote!(&#shape.named(<Self as __z::Named>::NAME)), named)
    } else {
        (quote!(&__SHAPE), quote!(static __SHAPE: __z::Shape<'static> = #shape.named(#name);))
    };
    let (checked, use_checked) = if deferred.is_empty() {
        (quote!(), quote!())
    } else {
        (quote!(const __CHECKED: () = { #deferred };), quote!(let () = Self::__CHECKED;))
    };

    let mut tokens = if container.has_partial { partial::items(container, &generics) } else { quote!() };
    tokens.extend(scoped(
        &container.krate,
        &quote! {
            #items
            #companion

            #[automatically_derived]
            #[allow(long_running_const_eval)]
            impl #impl_generics __Structured for #ident #type_generics #where_clause {
                const SHAPE: __z::Link<'static> = __z::Link::to(#link);
                const __GENERIC: __z::Draft = __z::Draft::generic(<Self as __Structured>::SHAPE);
                const __STRICT: __z::Draft = __z::Draft::strict(<Self as __Structured>::SHAPE);
                #checked

                fn visit(&self, __validator: &mut __z::Validator<'_>) {
                    #use_checked
                    #visit
                }
            }
        },
    ));
    tokens
}

/// The errors, and an impl that keeps every use of the type from failing as well.
pub fn stub(input: &DeriveInput, errors: darling::Error) -> TokenStream {
    let mut ignored = darling::Error::accumulator();
    let krate = parse::attributes(&input.attrs, Position::Container, &mut ignored).options.krate;
    drop(ignored.into_inner());

    let ident = &input.ident;
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    let mut tokens = errors.write_errors();
    tokens.extend(scoped(
        &krate.unwrap_or_else(|| syn::parse_quote!(::zodstructor)),
        &quote! {
            #[automatically_derived]
            impl #impl_generics __Structured for #ident #type_generics #where_clause {
                const SHAPE: __z::Link<'static> = __z::Link::to(&__z::Shape::new(__z::Kind::Any));
            }
        },
    ));
    tokens
}

fn scoped(krate: &Path, items: &TokenStream) -> TokenStream {
    quote! {
        // Code that carries the user's spans would otherwise answer to the user's lints.
        #[allow(deprecated, unused_qualifications, clippy::pedantic)]
        const _: () = {
            use #krate::{Structured as __Structured, __private as __z};
            use __z::{Undecodable as _, Unshaped as _};
            #items
        };
    }
}

/// `<ty as Structured>::member`, with a missing impl blamed on the type.
fn member_of(ty: &impl ToTokens, member: &str) -> TokenStream {
    let member = Ident::new(member, Span::call_site());
    quote!(<#ty as __Structured>::#member)
}

impl Expander<'_> {
    /// Has the compiler call `function` on the shape of `ty`, and blame `span` if it panics.
    fn assert(&mut self, span: Span, function: &str, ty: &syn::Type, arguments: &TokenStream, is_generic: bool) {
        let function = Ident::new(function, span);
        let link = self.link(ty);
        let call = quote_spanned!(span=> __z::#function(#link #arguments));
        if is_generic || self.generics.occur_in(ty) {
            self.deferred.extend(quote!(const { #call };));
        } else {
            self.items.extend(quote_spanned!(span=> const _: () = #call;));
        }
    }

    fn link(&self, ty: &syn::Type) -> TokenStream {
        member_of(&self.generics.linkable(ty), "SHAPE")
    }
}
