//! Joins our attributes with serde's reading of the type, and refuses what cannot be described.

use std::hash::{DefaultHasher, Hash, Hasher};

use darling::Error;
use darling::error::Accumulator;
use proc_macro2::Span;
use quote::ToTokens;
use serde_derive_internals::ast::{self as serde_ast, Style};
use serde_derive_internals::attr::{self as serde_attr, TagType};
use serde_derive_internals::name::Name;
use serde_derive_internals::{Ctxt, Derive};
use syn::ext::IdentExt;
use syn::{DeriveInput, Ident, WherePredicate};

use crate::model::{Annotations, Body, Container, Content, Field, Presence, Tagging, Variant};
use crate::parse::{self, Position};

pub fn container(input: &DeriveInput) -> darling::Result<Container> {
    if let syn::Data::Union(union) = &input.data {
        return Err(Error::custom("a union has no JSON form; use an enum").with_span(&union.union_token));
    }
    let context = Ctxt::new();
    let serde = serde_ast::Container::from_ast(
        &context,
        input,
        Derive::Deserialize,
        &Ident::new("__private", Span::call_site()),
    );
    let mut errors = Error::accumulator();
    errors.extend(context.check().err().into_iter().flatten().map(Error::from));
    let Some(serde) = serde else { return Err(Error::multiple(errors.into_inner())) };

    let parse::Attributes { annotations, options, .. } =
        parse::attributes(&input.attrs, Position::Container, &mut errors);
    let mut checker = Checker { serde: &serde.attrs, bound: options.bound, errors };
    let proxy = options.proxy.or_else(|| serde.attrs.type_from().or(serde.attrs.type_try_from()).cloned());
    if let (Some(span), serde_ast::Data::Struct(..)) = (options.repr, &serde.data) {
        checker.refuse(span, "`repr` is for an enum that is read from integers");
    }
    let spelling = |ty: &syn::Type| ty.to_token_stream().to_string();
    let holds_its_source = matches!(&serde.data, serde_ast::Data::Struct(Style::Newtype, fields) if proxy.as_ref().map(spelling) == Some(spelling(fields[0].ty)));
    let own_fields = if let serde_ast::Data::Struct(_, fields) = &serde.data { &fields[..] } else { &[] };
    let own_field = |field: &serde_ast::Field<'_>| {
        (field.original.ident.as_ref().map(|_| field.attrs.name().serialize_name().value.clone()), field.ty.clone())
    };
    let output =
        serde.attrs.type_from().or(serde.attrs.type_try_from()).map(|_| own_fields.iter().map(own_field).collect());
    let body = match (proxy, &serde.data) {
        (Some(proxy), _) => {
            serde.data.all_fields().for_each(|field| {
                checker.unread_field(field, "the type is read as another one; put this on that type's field")
            });
            Body::Struct(Content::Proxy(Box::new(proxy)))
        }
        (None, serde_ast::Data::Struct(style, fields)) => Body::Struct(checker.content(*style, fields)),
        (None, serde_ast::Data::Enum(variants)) => Body::Enum {
            variants: variants.iter().filter_map(|variant| checker.variant(variant, options.repr.is_some())).collect(),
            closed: serde.attrs.deny_unknown_fields(),
        },
    };
    if !matches!(body, Body::Struct(Content::Newtype { .. } | Content::Proxy(_))) {
        checker.no_checks(
            &annotations,
            "a check goes on a field or on a newtype; use `#[refine(..)]` for the whole value",
        );
    }

    let mut hasher = DefaultHasher::new();
    input.to_token_stream().to_string().hash(&mut hasher);
    checker.errors.finish_with(Container {
        ident: input.ident.clone(),
        generics: input.generics.clone(),
        bound: checker.bound,
        krate: options.krate.unwrap_or_else(|| syn::parse_quote!(::zodstructor)),
        title: options.name.unwrap_or_else(|| input.ident.unraw().to_string()),
        hash: hasher.finish(),
        annotations,
        body,
        visibility: input.vis.clone(),
        has_partial: options.partial,
        holds_its_source,
        output,
        is_packed: serde.attrs.is_packed(),
    })
}

struct Checker<'a> {
    serde: &'a serde_attr::Container,
    bound: Option<Vec<WherePredicate>>,
    errors: Accumulator,
}

impl Checker<'_> {
    fn refuse(&mut self, span: Span, message: &str) {
        self.errors.push(syn::Error::new(span, message).into());
    }

    fn attributes(&mut self, attributes: &[syn::Attribute], position: Position) -> parse::Attributes {
        let mut parsed = parse::attributes(attributes, position, &mut self.errors);
        if let Some(bound) = parsed.options.bound.take() {
            self.bound.get_or_insert_default().extend(bound);
        }
        parsed
    }

    fn no_checks(&mut self, annotations: &Annotations, message: &str) {
        annotations.checks.iter().for_each(|check| self.refuse(check.span, message));
    }

    /// A check that would never run must not look as if it did.
    fn unread_field(&mut self, field: &serde_ast::Field<'_>, message: &str) {
        let annotations = self.attributes(&field.original.attrs, Position::Field).annotations;
        self.no_checks(&annotations, message);
        for refinement in annotations.refinements {
            self.errors.push(Error::custom(message).with_span(&refinement.function));
        }
    }

    fn needs_proxy(&mut self, with: Option<&syn::ExprPath>, has_proxy: bool) {
        if let Some(with) = with.filter(|_| !has_proxy) {
            let message = "what this function reads is unknown; name a type with the same JSON form in `#[structured(as = Type)]`";
            self.errors.push(Error::custom(message).with_span(&with.path.segments[0]));
        }
    }

    fn variant(&mut self, variant: &serde_ast::Variant<'_>, repr: bool) -> Option<Variant> {
        let parse::Attributes { annotations, options, .. } =
            self.attributes(&variant.original.attrs, Position::Variant);
        if variant.attrs.skip_deserializing() {
            return None;
        }
        self.needs_proxy(variant.attrs.deserialize_with(), options.proxy.is_some());
        let content = options
            .proxy
            .map_or_else(|| self.content(variant.style, &variant.fields), |proxy| Content::Proxy(Box::new(proxy)));
        if !matches!(content, Content::Newtype { .. } | Content::Proxy(_)) {
            self.no_checks(&annotations, "a check goes on a field or on a variant with one value");
        }
        for refinement in &annotations.refinements {
            self.errors.push(Error::custom("`refine` goes on the enum or on a field").with_span(&refinement.function));
        }
        if repr && !matches!(variant.style, Style::Unit) {
            self.refuse(variant.ident.span(), "with `repr`, every variant is a unit variant");
        }

        let is_catch_all =
            !matches!(self.serde.identifier(), serde_attr::Identifier::No) && matches!(variant.style, Style::Newtype);
        let tagging = match self.serde.tag() {
            _ if repr => Tagging::Number,
            _ if variant.attrs.untagged() || is_catch_all => Tagging::Untagged,
            TagType::None => Tagging::Untagged,
            TagType::External => Tagging::External,
            TagType::Internal { tag } => Tagging::Internal(tag.clone()),
            TagType::Adjacent { tag, content } => Tagging::Adjacent(tag.clone(), content.clone()),
        };
        let name = variant.attrs.name().deserialize_name();
        let aliases = aliases(name, variant.attrs.aliases());
        Some(Variant {
            ident: variant.ident.clone(),
            name: name.value.clone(),
            aliases,
            tagging,
            other: variant.attrs.other(),
            annotations,
            content,
        })
    }

    fn content(&mut self, style: Style, all: &[serde_ast::Field<'_>]) -> Content {
        let transparent = self.serde.transparent();
        let mut fields = Vec::new();
        for field in all {
            if field.attrs.skip_deserializing() || (transparent && !field.attrs.transparent()) {
                self.unread_field(field, "serde skips this field, so there is nothing to check");
            } else {
                fields.push(self.field(field, style, fields.len()));
            }
        }
        match style {
            _ if transparent || matches!(style, Style::Newtype) => match fields.pop() {
                Some(field) => Content::Newtype { field: Box::new(field), transparent },
                None => Content::Unit,
            },
            Style::Struct => Content::Named { fields, closed: self.serde.deny_unknown_fields() },
            Style::Tuple => Content::Tuple(fields),
            _ => Content::Unit,
        }
    }

    fn field(&mut self, field: &serde_ast::Field<'_>, style: Style, position: usize) -> Field {
        let parse::Attributes { annotations, options, catch } = self.attributes(&field.original.attrs, Position::Field);
        let with = field.attrs.deserialize_with();
        self.needs_proxy(with, options.proxy.is_some());

        let has_key = matches!(style, Style::Struct) && !self.serde.transparent() && !field.attrs.flatten();
        let has_default = !field.attrs.default().is_none() || !self.serde.default().is_none();
        match catch {
            Some(span) if !has_key => self.refuse(span, "`catch` goes on a field that has a key of its own"),
            Some(span) if with.is_some() && !has_default => {
                self.refuse(span, "`catch` needs `#[serde(default)]` beside `with`")
            }
            _ => {}
        }
        let presence = match catch {
            _ if field.attrs.flatten() => Presence::Flatten,
            Some(span) => Presence::Catch((!has_default).then_some(span)),
            None if has_default => Presence::Default,
            None => Presence::ByType,
        };
        let name = field.attrs.name().deserialize_name();
        Field {
            member: field.member.clone(),
            visibility: field.original.vis.clone(),
            is_shown_whole: options.partial,
            name: if matches!(style, Style::Struct) { name.value.clone() } else { position.to_string() },
            aliases: if has_key { aliases(name, field.attrs.aliases()) } else { Vec::new() },
            ty: field.ty.clone(),
            proxy: options.proxy,
            deserialize_with: with.cloned(),
            presence,
            annotations,
        }
    }
}

fn aliases<'n>(name: &Name, all: impl IntoIterator<Item = &'n Name>) -> Vec<String> {
    all.into_iter().filter(|alias| alias.value != name.value).map(|alias| alias.value.clone()).collect()
}
