//! Our own attributes. Every mistake is reported, each on its own token.

mod checks;
mod example;
mod options;
mod receiver;

use darling::error::Accumulator;
use proc_macro2::Span;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, ExprLit, Lit, LitStr, Meta};

use crate::model::{Annotations, Refinement};
pub use options::Options;
pub use receiver::spell_out_self;

/// Where an attribute stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Container,
    Variant,
    Field,
}

#[derive(Default)]
pub struct Attributes {
    pub annotations: Annotations,
    pub options: Options,
    pub catch: Option<Span>,
}

pub fn attributes(attributes: &[Attribute], position: Position, errors: &mut Accumulator) -> Attributes {
    let mut parsed = Attributes::default();
    let (mut docs, mut described) = (Vec::new(), None);
    for attribute in attributes {
        let Some(name) = attribute.path().get_ident().map(ToString::to_string) else { continue };
        let annotations = &mut parsed.annotations;
        let result = match (name.as_str(), &attribute.meta) {
            ("doc", Meta::NameValue(doc)) => {
                docs.push(&doc.value);
                Ok(())
            }
            ("describe", _) if described.is_some() => {
                Err(syn::Error::new_spanned(attribute, "there is a `describe` already"))
            }
            ("describe", _) => description(attribute).map(|text| described = Some(text)),
            ("structured", _) => parsed.options.parse(attribute, position, errors),
            ("example", _) => {
                attribute.parse_args_with(example::examples).map(|examples| annotations.examples.extend(examples))
            }
            ("refine", _) => {
                attribute.parse_args_with(refinement).map(|refinement| annotations.refinements.push(refinement))
            }
            ("catch", _) if position != Position::Field => {
                Err(syn::Error::new_spanned(attribute, "`catch` goes on a field"))
            }
            ("catch", meta) => meta.require_path_only().map(|path| parsed.catch = Some(path.span())),
            (name, meta) if checks::NAMES.contains(&name) => {
                checks::check(meta, 0, &mut annotations.checks, errors);
                Ok(())
            }
            _ => Ok(()),
        };
        errors.handle(result.map_err(Into::into));
    }
    parsed.annotations.description = described.map_or_else(|| doc_comment(&docs), |text| vec![text.to_token_stream()]);
    parsed
}

/// Looks into the invisible group that a `macro_rules!` fragment arrives in.
fn ungroup(expr: Expr) -> Expr {
    if let Expr::Group(group) = expr { ungroup(*group.expr) } else { expr }
}

fn description(attribute: &Attribute) -> syn::Result<Expr> {
    let text = match &attribute.meta {
        Meta::List(list) => list.parse_args().ok().map(ungroup),
        _ => None,
    };
    match text {
        Some(text @ (Expr::Lit(ExprLit { lit: Lit::Str(_), .. }) | Expr::Macro(_) | Expr::Path(_))) => Ok(text),
        Some(other) => Err(syn::Error::new_spanned(other, "expected a string")),
        None => Err(syn::Error::new_spanned(attribute, r#"expected `#[describe("...")]`"#)),
    }
}

/// The lines of a doc comment without their indentation, ready for `concat!`.
fn doc_comment(docs: &[&Expr]) -> Vec<proc_macro2::TokenStream> {
    let (mut pieces, mut text) = (Vec::new(), String::new());
    for doc in docs {
        if let Expr::Lit(ExprLit { lit: Lit::Str(literal), .. }) = doc {
            for line in literal.value().split('\n') {
                let line = line.trim();
                text.push_str(if literal.value().contains('\n') {
                    line.strip_prefix("* ").unwrap_or(line)
                } else {
                    line
                });
                text.push('\n');
            }
        } else {
            pieces.extend([std::mem::take(&mut text).trim_start().to_token_stream(), doc.to_token_stream()]);
            text.push('\n');
        }
    }
    let text = if pieces.is_empty() { text.trim() } else { text.trim_end() };
    pieces.extend((!text.is_empty()).then(|| text.to_token_stream()));
    pieces
}

fn refinement(input: ParseStream<'_>) -> syn::Result<Refinement> {
    let function = ungroup(input.parse()?);
    if !matches!(function, Expr::Path(_)) {
        return Err(syn::Error::new_spanned(function, "expected the path of a `fn(&T) -> Result<(), impl Display>`"));
    }
    Ok(Refinement { function, message: trailing_message(input)? })
}

/// `, message = ".."` at the end of the arguments.
fn trailing_message(input: ParseStream<'_>) -> syn::Result<Option<String>> {
    if !input.is_empty() {
        input.parse::<syn::Token![,]>()?;
    }
    message(input)
}

fn message(input: ParseStream<'_>) -> syn::Result<Option<String>> {
    if input.is_empty() {
        return Ok(None);
    }
    let key: syn::Ident =
        input.parse().map_err(|error| syn::Error::new(error.span(), r#"expected `message = ".."`"#))?;
    if key != "message" {
        return Err(syn::Error::new(key.span(), format!(r#"unknown option `{key}`; expected `message = ".."`"#)));
    }
    input.parse::<syn::Token![=]>()?;
    let text: LitStr = input.parse()?;
    input.parse::<Option<syn::Token![,]>>()?;
    Ok(Some(text.value()))
}

/// An error for a name that is not among `known`, with the closest one or else all of them.
fn unknown(what: &str, name: &str, span: Span, known: &[&str]) -> syn::Error {
    let suggestion = darling::Error::unknown_value_with_alts(name, known).to_string();
    let help = match suggestion.split_once("Did you mean ") {
        Some((_, closest)) => format!("did you mean {closest}"),
        None => format!("expected one of `{}`", known.join("`, `")),
    };
    syn::Error::new(span, format!("unknown {what} `{name}`; {help}"))
}
