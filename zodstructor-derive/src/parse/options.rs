//! `#[structured(..)]`.

use darling::error::Accumulator;
use proc_macro2::{Span, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, LitStr, Path, Token, Type, WherePredicate};

use super::{Position, unknown};

#[derive(Default)]
pub struct Options {
    pub name: Option<String>,
    pub krate: Option<Path>,
    pub proxy: Option<Type>,
    pub bound: Option<Vec<WherePredicate>>,
    pub repr: Option<Span>,
    pub partial: bool,
}

impl Options {
    pub(super) fn parse(
        &mut self,
        attribute: &Attribute,
        position: Position,
        errors: &mut Accumulator,
    ) -> syn::Result<()> {
        attribute.parse_args_with(|input: ParseStream<'_>| {
            while !input.is_empty() {
                if errors.handle(self.option(input, position).map_err(Into::into)).is_none() {
                    while !input.is_empty() && !input.peek(Token![,]) {
                        input.parse::<TokenTree>()?;
                    }
                }
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(())
        })
    }

    fn option(&mut self, input: ParseStream<'_>, position: Position) -> syn::Result<()> {
        let key = Ident::parse_any(input)?;
        let name = key.to_string();
        let was_set = match name.as_str() {
            "as" => self.proxy.replace(value(input)?).is_some(),
            "name" | "crate" | "repr" if position != Position::Container => {
                return Err(syn::Error::new(
                    key.span(),
                    format!("`{name}` goes on the type; to rename a field or a variant, use `#[serde(rename = ..)]`"),
                ));
            }
            "name" => self.name.replace(string(input)?.value()).is_some(),
            "crate" => self.krate.replace(value(input)?).is_some(),
            "repr" => self.repr.replace(key.span()).is_some(),
            "partial" => std::mem::replace(&mut self.partial, true),
            "bound" => {
                let predicates =
                    string(input)?.parse_with(Punctuated::<WherePredicate, Token![,]>::parse_terminated)?;
                self.bound.replace(predicates.into_iter().collect()).is_some()
            }
            _ => {
                return Err(unknown("option", &name, key.span(), &["as", "bound", "crate", "name", "partial", "repr"]));
            }
        };
        if was_set { Err(syn::Error::new(key.span(), format!("`{name}` is set twice"))) } else { Ok(()) }
    }
}

fn string(input: ParseStream<'_>) -> syn::Result<LitStr> {
    input.parse::<Token![=]>()?;
    input.parse()
}

/// A type or a path, bare or in quotes as serde has them.
fn value<T: Parse>(input: ParseStream<'_>) -> syn::Result<T> {
    input.parse::<Token![=]>()?;
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() }
}
