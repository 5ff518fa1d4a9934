//! `#[example(..)]`: JSON, written as Rust tokens.

use std::fmt::Write;

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Ident, Lit, LitStr, Token, token};

pub fn examples(input: ParseStream<'_>) -> syn::Result<Punctuated<String, Token![,]>> {
    Punctuated::parse_separated_nonempty_with(input, value)
}

fn value(input: ParseStream<'_>) -> syn::Result<String> {
    let content;
    if input.peek(token::Bracket) {
        syn::bracketed!(content in input);
        return Ok(format!("[{}]", joined(&content, value)?));
    }
    if input.peek(token::Brace) {
        syn::braced!(content in input);
        return Ok(format!("{{{}}}", joined(&content, member)?));
    }
    let error = input.error("expected JSON: a literal, `null`, `[..]` or `{..}`");
    match input.parse::<Lit>() {
        Ok(Lit::Str(text)) => Ok(quote(&text.value())),
        Ok(Lit::Char(c)) => Ok(quote(&c.value().to_string())),
        Ok(Lit::Bool(value)) => Ok(value.value.to_string()),
        Ok(Lit::Int(int)) => Ok(int.base10_digits().to_owned()),
        Ok(Lit::Float(float)) => float
            .base10_parse::<f64>()
            .ok()
            .filter(|value| value.is_finite())
            .map(|value| format!("{value:?}"))
            .ok_or(error),
        Err(_) if input.parse::<Ident>().is_ok_and(|word| word == "null") => Ok("null".to_owned()),
        _ => Err(error),
    }
}

fn member(input: ParseStream<'_>) -> syn::Result<String> {
    let key = if input.peek(Ident) { input.parse::<Ident>()?.to_string() } else { input.parse::<LitStr>()?.value() };
    input.parse::<Token![:]>()?;
    Ok(format!("{}:{}", quote(&key), value(input)?))
}

fn joined(input: ParseStream<'_>, parse: fn(ParseStream<'_>) -> syn::Result<String>) -> syn::Result<String> {
    Ok(Punctuated::<_, Token![,]>::parse_terminated_with(input, parse)?.into_iter().collect::<Vec<_>>().join(","))
}

fn quote(text: &str) -> String {
    let mut json = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' => write!(json, "\\{c}"),
            ..' ' => write!(json, "\\u{:04x}", u32::from(c)),
            _ => json.write_char(c),
        };
    }
    json + "\""
}
