//! Bounds, and what must change in a type before its shape can be linked to.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Ident, Lifetime, Type, TypePath};

use crate::model::Container;

pub struct Generics<'a> {
    container: &'a Container,
    /// The type parameters, and their associated types, whose shapes are needed.
    described: Vec<TypePath>,
    /// The generic types that are decoded by themselves, as for `catch` and `try_from`.
    pub decodable: Vec<Type>,
}

impl<'a> Generics<'a> {
    pub fn of(container: &'a Container) -> Self {
        let mut generics = Self { container, described: Vec::new(), decodable: Vec::new() };
        if generics.has_parameters() {
            for ty in container.contents().into_iter().flat_map(|content| content.types()) {
                Collector(&mut generics).visit_type_mut(&mut ty.clone());
            }
        }
        generics
    }

    /// Whether the shape depends on arguments. Lifetimes do not count.
    pub fn has_parameters(&self) -> bool {
        self.parameters().next().is_some()
    }

    fn parameters(&self) -> impl Iterator<Item = &Ident> {
        let generics = &self.container.generics;
        generics.type_params().map(|param| &param.ident).chain(generics.const_params().map(|param| &param.ident))
    }

    pub fn occur_in(&self, tokens: &impl ToTokens) -> bool {
        self.has_parameters()
            && any_token(
                tokens.to_token_stream(),
                &|token| matches!(token, TokenTree::Ident(ident) if self.parameters().any(|param| param == ident)),
            )
    }

    /// Whether `ty` depends on the arguments, and not by mentioning the type itself.
    pub fn is_open(&self, ty: &Type) -> bool {
        self.occur_in(ty)
            && !any_token(
                ty.to_token_stream(),
                &|token| matches!(token, TokenTree::Ident(ident) if *ident == self.container.ident),
            )
    }

    pub fn without_lifetimes(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        Rewriter { generics: self, marks_itself: false }.visit_type_mut(&mut ty);
        ty
    }

    pub fn where_clause(&self) -> TokenStream {
        let (described, decodable) = (&self.described, &self.decodable);
        let structured = self
            .container
            .bound
            .as_ref()
            .map_or_else(|| quote!(#(#described: __Structured,)*), |bound| quote!(#(#bound,)*));
        self.where_clause_with(&quote!(#structured #(#decodable: __z::serde::de::DeserializeOwned,)*))
    }

    /// The type's own `where` clause, and more.
    pub fn where_clause_with(&self, predicates: &TokenStream) -> TokenStream {
        let own = self.container.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        quote!(where #(#own,)* #predicates)
    }

    /// What tells one instance of the type from another: types, and constants.
    pub fn arguments(&self) -> (Vec<Type>, Vec<&Ident>) {
        let types = match self.container.bound {
            // Only the types of the fields are known to have shapes.
            Some(_) => (self.container.contents().into_iter().flat_map(|content| content.types()))
                .filter(|ty| self.is_open(ty))
                .map(|ty| self.linkable(ty))
                .collect(),
            None => self.described.iter().cloned().map(Type::Path).collect(),
        };
        (types, self.container.generics.const_params().map(|param| &param.ident).collect())
    }

    /// `ty` with a marker for each mention of a generic type itself, and without lifetimes where a
    /// static cannot name them.
    pub fn linkable(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        if !self.container.generics.params.is_empty() {
            Rewriter { generics: self, marks_itself: self.has_parameters() }.visit_type_mut(&mut ty);
        }
        ty
    }

    fn is_itself(&self, ty: &TypePath) -> bool {
        let (ident, (_, arguments, _)) = (&self.container.ident, self.container.generics.split_for_impl());
        // `Self` has been replaced by a path with a turbofish.
        let plain = |tokens: TokenStream| tokens.to_string().replace([' ', ':'], "");
        let is_nearby = ty.path.segments.len() == 1
            || (ty.path.segments.len() == 2
                && ["self", "crate"].iter().any(|start| ty.path.segments[0].ident == start));
        is_nearby
            && ty.qself.is_none()
            && ty
                .path
                .segments
                .last()
                .is_some_and(|last| plain(last.to_token_stream()) == plain(quote!(#ident #arguments)))
    }
}

pub fn borrows(ty: &Type) -> bool {
    any_token(
        ty.to_token_stream(),
        &|token| matches!(token, TokenTree::Punct(punct) if matches!(punct.as_char(), '&' | '\'')),
    )
}

fn any_token(tokens: TokenStream, test: &dyn Fn(&TokenTree) -> bool) -> bool {
    tokens
        .into_iter()
        .any(|token| test(&token) || matches!(token, TokenTree::Group(group) if any_token(group.stream(), test)))
}

struct Collector<'g, 'a>(&'g mut Generics<'a>);

impl VisitMut for Collector<'_, '_> {
    fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
        let is_parameter = |ident: &Ident| self.0.container.generics.type_params().any(|param| param.ident == *ident);
        let is_projection = ty.qself.as_ref().is_some_and(|qself| self.0.occur_in(&qself.ty));
        if is_projection || (ty.path.leading_colon.is_none() && is_parameter(&ty.path.segments[0].ident)) {
            let text = ty.to_token_stream().to_string();
            if self.0.described.iter().all(|known| known.to_token_stream().to_string() != text) {
                self.0.described.push(ty.clone());
            }
        } else if !self.0.is_itself(ty) && ty.path.segments.last().is_none_or(|last| last.ident != "PhantomData") {
            visit_mut::visit_type_path_mut(self, ty);
        }
    }
}

struct Rewriter<'g, 'a> {
    generics: &'g Generics<'a>,
    marks_itself: bool,
}

impl VisitMut for Rewriter<'_, '_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(path) if self.marks_itself && self.generics.is_itself(path) => {
                *ty = syn::parse_quote!(__z::Recursion<#path>)
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        lifetime.ident = Ident::new("_", lifetime.ident.span());
    }
}
