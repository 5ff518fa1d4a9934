//! `Self` in our attributes, which end up in items where it has no meaning.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{DeriveInput, MetaList};

pub fn spell_out_self(input: &mut DeriveInput) {
    let (ident, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    let has_parameters = input.generics.params.len() > input.generics.lifetimes().count();
    let arguments = has_parameters.then(|| arguments.as_turbofish());
    Speller(quote!(#ident #arguments)).visit_derive_input_mut(input);
}

struct Speller(TokenStream);

impl Speller {
    fn spell(&self, tokens: TokenStream) -> TokenStream {
        let spell = |token| match token {
            TokenTree::Ident(ident) if ident == "Self" => self.0.clone(),
            TokenTree::Group(group) => {
                let mut spelt = Group::new(group.delimiter(), self.spell(group.stream()));
                spelt.set_span(group.span());
                spelt.into_token_stream()
            }
            token => token.into(),
        };
        tokens.into_iter().flat_map(spell).collect()
    }
}

impl VisitMut for Speller {
    fn visit_meta_list_mut(&mut self, list: &mut MetaList) {
        list.tokens = self.spell(std::mem::take(&mut list.tokens));
    }
}
