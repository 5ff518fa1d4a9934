//! The `Shape` of the type, as one constant expression.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Type;
use syn::spanned::Spanned;

use super::generics::borrows;
use super::{Expander, member_of, visit};
use crate::model::{Annotations, Body, Check, Content, Field, Presence, Tagging, Variant};

impl Expander<'_> {
    pub(super) fn container_shape(&mut self) -> TokenStream {
        let container = self.container;
        match &container.body {
            Body::Struct(content @ Content::Proxy(proxy)) => {
                let (ident, (_, arguments, _)) = (&container.ident, container.generics.split_for_impl());
                let itself: Type = syn::parse_quote!(#ident #arguments);
                let confirms = [
                    self.judge(proxy, true, &quote!()),
                    if borrows(&itself) { None } else { self.judge(&itself, false, &quote!()) },
                ];
                let confirms = confirms.into_iter().flatten();
                let shape = self.content(content, &container.annotations);
                let output = container.output.iter().map(|fields| self.output(fields));
                quote!(#shape.confirm(&[#(#confirms),*]) #(.output(#output))*)
            }
            Body::Struct(content) => self.content(content, &container.annotations),
            Body::Enum { variants, closed } => {
                let variants: Vec<_> = variants.iter().map(|variant| self.variant(variant)).collect();
                layer(&quote!(Enum(__z::Enum { variants: &[#(#variants),*], closed: #closed })), &container.annotations)
            }
        }
    }

    /// A link to the fields of a converted type. One with no shape of its own is any value.
    fn output(&self, fields: &[(Option<String>, Type)]) -> TokenStream {
        let links: Vec<_> = fields
            .iter()
            .map(|(_, ty)| self.generics.linkable(ty))
            .map(|ty| quote!(__z::Probe::<#ty>::SHAPE))
            .collect();
        let names =
            fields.iter().enumerate().map(|(index, (name, _))| name.clone().unwrap_or_else(|| index.to_string()));
        let list = quote!(&[#(__z::Field::new(#names, #links)),*]);
        match fields {
            [] => quote!(__z::OPAQUE),
            [(None, _)] => quote!(#(#links)*),
            [(None, _), ..] => quote!(__z::Link::to(&__z::Shape::new(__z::Kind::Tuple(#list)))),
            _ => {
                quote!(__z::Link::to(&__z::Shape::new(__z::Kind::Struct(__z::Struct { fields: #list, closed: false }))))
            }
        }
    }

    fn variant(&mut self, variant: &Variant) -> TokenStream {
        let Variant { ident, name, aliases, .. } = variant;
        let tagging = match &variant.tagging {
            Tagging::External => quote!(External),
            Tagging::Internal(tag) => {
                if let (Content::Newtype { .. } | Content::Proxy(_), [ty]) =
                    (&variant.content, &variant.content.types()[..])
                {
                    self.assert(ty.span(), "flattens", ty, &quote!(), false);
                }
                quote!(Internal(#tag))
            }
            Tagging::Adjacent(tag, content) => quote!(Adjacent(#tag, #content)),
            Tagging::Untagged => quote!(Untagged),
            Tagging::Number => {
                let container = &self.container.ident;
                quote!(Number(#container::#ident as ::core::primitive::i128))
            }
        };
        let shape = self.content(&variant.content, &variant.annotations);
        let aliases = (!aliases.is_empty()).then(|| quote!(.aliases(&[#(#aliases),*])));
        let other = variant.other.then(|| quote!(.other()));
        quote!(__z::Variant::new(#name, __z::Tagging::#tagging, #shape) #aliases #other)
    }

    fn content(&mut self, content: &Content, annotations: &Annotations) -> TokenStream {
        let checks: Vec<_> = annotations.checks.iter().collect();
        let mut fields = |fields: &[Field]| fields.iter().map(|field| self.field(field)).collect::<Vec<_>>();
        match content {
            Content::Unit => layer(&quote!(Null), annotations),
            Content::Tuple(all) => {
                let fields = fields(all);
                layer(&quote!(Tuple(&[#(#fields),*])), annotations)
            }
            Content::Named { fields: all, closed } => {
                let fields = fields(all);
                layer(&quote!(Struct(__z::Struct { fields: &[#(#fields),*], closed: #closed })), annotations)
            }
            Content::Proxy(ty) => self.around(ty, "Alias", annotations, &checks),
            Content::Newtype { field, transparent } => {
                // The checks of the type and of its field are one list, so that conflicts show.
                let inner = self.field_layer(field, &checks);
                let kind = if *transparent || matches!(self.container.body, Body::Enum { .. }) {
                    quote!(Alias)
                } else {
                    quote!(Newtype)
                };
                layer(&quote!(#kind(__z::Link::to(&#inner))), annotations)
            }
        }
    }

    fn field(&mut self, field: &Field) -> TokenStream {
        let (Field { name, aliases, annotations, .. }, ty) = (field, field.described_type());
        let presence = match field.presence {
            Presence::ByType => None,
            Presence::Default => Some(quote!(Default)),
            Presence::Catch(span) => {
                span.into_iter().for_each(|span| self.assert(span, "catches", ty, &quote!(), false));
                Some(quote!(Catch))
            }
            Presence::Flatten => {
                self.assert(ty.span(), "flattens", ty, &quote!(), false);
                Some(quote!(Flatten))
            }
        };
        let is_plain =
            annotations.description.is_empty() && annotations.checks.is_empty() && annotations.examples.is_empty();
        let start = if is_plain
            && annotations.refinements.is_empty()
            && field.proxy.is_none()
            && !matches!(field.presence, Presence::Catch(_))
        {
            let link = self.link(ty);
            quote!(__z::Field::new(#name, #link))
        } else {
            let layer = self.field_layer(field, &[]);
            quote!(__z::Field::of(#name, #layer))
        };
        let aliases = (!aliases.is_empty()).then(|| quote!(.aliases(&[#(#aliases),*])));
        let presence = presence.iter();
        quote!(#start #aliases #(.presence(__z::Presence::#presence))*)
    }

    fn field_layer(&mut self, field: &Field, outer_checks: &[&Check]) -> TokenStream {
        let checks: Vec<_> = outer_checks.iter().copied().chain(&field.annotations.checks).collect();
        // Under `with`, serde no longer reads a missing `Option` as `None`.
        let kind = if field.deserialize_with.is_some() { "Newtype" } else { "Alias" };
        let layer = self.around(field.described_type(), kind, &field.annotations, &checks);

        // `catch` must know of a failed refinement before the whole value is decoded.
        let is_caught = matches!(field.presence, Presence::Catch(_));
        let refinements =
            if is_caught { visit::refinements(&field.annotations, &quote!(__value), &quote!(__at)) } else { quote!() };
        let mut confirms: Vec<_> = field.proxy.iter().filter_map(|proxy| self.judge(proxy, true, &quote!())).collect();
        if let Some(with) =
            field.deserialize_with.as_ref().filter(|_| !borrows(&field.ty) && !self.generics.has_parameters())
        {
            let ty = &field.ty;
            confirms.push(quote!(|__json| __z::confirm::<#ty>(__z::Some(#with(&mut __z::deserializer(__json))), __z::OPAQUE, |__value, __at| { #refinements })));
        } else if field.deserialize_with.is_none() && (is_caught || field.proxy.is_some()) {
            confirms.extend(self.judge(&field.ty, field.proxy.is_none(), &refinements));
        }
        if confirms.is_empty() { layer } else { quote!(#layer.confirm(&[#(#confirms),*])) }
    }

    /// A layer around the shape of `ty`.
    fn around(&mut self, ty: &Type, kind: &str, annotations: &Annotations, checks: &[&Check]) -> TokenStream {
        let (kind, link) = (format_ident!("{kind}", span = Span::call_site()), self.link(ty));
        let layer = layer(&quote!(#kind(#link)), annotations);
        if checks.is_empty() {
            return layer;
        }
        let checks = self.checks(checks, ty);
        quote!(#layer.checks(#checks))
    }

    /// A `Confirm` that decodes a `ty`, runs its refinements if it `is_structured`, and then `more`.
    fn judge(&mut self, ty: &Type, is_structured: bool, more: &TokenStream) -> Option<TokenStream> {
        let (ty, decoded) = match (self.generics.occur_in(ty), borrows(ty)) {
            (true, true) => return None,
            // It may borrow from the text, so it is decoded with a lifetime of its own.
            (false, true) => {
                let ty = self.generics.without_lifetimes(ty);
                (quote!(#ty), quote!(__z::Some(__z::from_json::<#ty>(__json))))
            }
            (is_generic, false) => {
                self.generics.decodable.extend(is_generic.then(|| ty.clone()));
                (quote!(#ty), quote!(__z::Probe::<#ty>::NEW.decode(__json)))
            }
        };
        let (link, visit) = (member_of(&ty, "SHAPE"), member_of(&ty, "visit"));
        let (link, visit) =
            if is_structured { (link, quote!(#visit(__value, __at);)) } else { (quote!(__z::OPAQUE), quote!()) };
        Some(quote!(|__json| __z::confirm(#decoded, #link, |__value, __at| { #visit #more })))
    }
}

fn layer(kind: &TokenStream, annotations: &Annotations) -> TokenStream {
    let description = match &annotations.description[..] {
        [] => None,
        [text] => Some(quote!(.describe(#text))),
        pieces => Some(quote!(.describe(::core::concat!(#(#pieces),*)))),
    };
    let examples = &annotations.examples;
    let examples = (!examples.is_empty()).then(|| quote!(.examples(&[#(#examples),*])));
    let refined = (!annotations.refinements.is_empty()).then(|| quote!(.refined()));
    quote!(__z::Shape::new(__z::Kind::#kind) #description #examples #refined)
}
