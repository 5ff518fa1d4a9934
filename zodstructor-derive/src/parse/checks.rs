//! `#[min]`, `#[format]`, `#[each]` and the other checks.

use darling::error::Accumulator;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, ExprUnary, Ident, Lit, LitStr, Meta, Token, UnOp};

use super::{message, trailing_message, unknown};
use crate::model::{Check, Limit, Rule};
use crate::pattern;

pub const NAMES: &[&str] = &[
    "each",
    "ends_with",
    "format",
    "gt",
    "includes",
    "length",
    "lt",
    "max",
    "min",
    "multiple_of",
    "pattern",
    "starts_with",
    "unique",
    "verbatim",
];

const FORMATS: &[&str] = &[
    "email",
    "url",
    "uri",
    "uuid",
    "date_time",
    "date",
    "time",
    "duration",
    "ip",
    "ipv4",
    "ipv6",
    "hostname",
    "base64",
    "cuid",
    "cuid2",
    "ulid",
    "nanoid",
    "jwt",
    "emoji",
];

pub fn check(meta: &Meta, depth: usize, checks: &mut Vec<Check>, errors: &mut Accumulator) {
    let name = meta.path().get_ident().map(ToString::to_string).unwrap_or_default();
    let span = meta.path().span();
    let flag = Rule::Flag(if name == "unique" { "Unique" } else { "Verbatim" });
    let parsed = match (name.as_str(), meta) {
        ("each", Meta::List(list)) => {
            let inner = errors
                .handle(list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).map_err(Into::into));
            return inner.iter().flatten().for_each(|meta| check(meta, depth + 1, checks, errors));
        }
        ("unique" | "verbatim", Meta::Path(_)) => Ok((flag, None)),
        ("unique" | "verbatim", Meta::List(list)) => list.parse_args_with(message).map(|message| (flag, message)),
        (name, _) if !NAMES.contains(&name) => Err(unknown("check", name, span, NAMES)),
        (name, Meta::List(list)) if !list.tokens.is_empty() => {
            list.parse_args_with(|input: ParseStream<'_>| Ok((rule(name, input)?, trailing_message(input)?)))
        }
        (name, _) => {
            Err(syn::Error::new_spanned(meta, format!("expected `{name}(..)` with its argument in parentheses")))
        }
    };
    checks.extend(errors.handle(parsed.map_err(Into::into)).map(|(rule, message)| Check {
        rule,
        message,
        depth,
        span,
    }));
}

fn rule(name: &str, input: ParseStream<'_>) -> syn::Result<Rule> {
    let variant = match name {
        "min" => "Min",
        "max" => "Max",
        "gt" => "Gt",
        "lt" => "Lt",
        "length" => "Length",
        "multiple_of" => "MultipleOf",
        "format" => return format(input),
        _ => {
            let text: LitStr = input.parse()?;
            return pattern::parse(name, &text.value())
                .map(Rule::Pattern)
                .map_err(|reason| syn::Error::new(text.span(), reason));
        }
    };
    let operand: Expr = input.parse()?;
    let limit = limit(&operand, false)?;
    let is_positive = match &limit {
        Limit::Integer(value) => *value > 0,
        Limit::Decimal(text) => text.parse::<f64>().is_ok_and(|value| value > 0.0),
        Limit::Moment(_) => false,
        Limit::Constant(_) => true,
    };
    if name == "multiple_of" && !is_positive {
        return Err(syn::Error::new_spanned(operand, "expected a number above 0"));
    }
    Ok(Rule::Limit(variant, limit))
}

fn format(input: ParseStream<'_>) -> syn::Result<Rule> {
    let (name, span) = if input.peek(LitStr) {
        input.parse::<LitStr>().map(|name| (name.value().replace('-', "_"), name.span()))?
    } else {
        input.parse::<Ident>().map(|name| (name.to_string(), name.span()))?
    };
    match name.as_str() {
        "url" => Ok(Rule::Format("URI".to_owned())),
        name if FORMATS.contains(&name) => Ok(Rule::Format(name.to_uppercase())),
        name => Err(unknown("format", name, span, FORMATS)),
    }
}

fn limit(operand: &Expr, negative: bool) -> syn::Result<Limit> {
    let sign = if negative { "-" } else { "" };
    let error = |message| Err(syn::Error::new_spanned(operand, message));
    match operand {
        Expr::Group(group) => limit(&group.expr, negative),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) if matches!(**expr, Expr::Lit(_)) => limit(expr, true),
        Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) => match format!("{sign}{}", int.base10_digits()).parse() {
            Ok(value) => Ok(Limit::Integer(value)),
            Err(_) => error("a bound must fit an `i128`"),
        },
        Expr::Lit(ExprLit { lit: Lit::Float(float), .. }) => {
            match format!("{sign}{}", float.base10_digits()).parse::<f64>() {
                // `{:?}` is the shortest form that reads back, and is always JSON.
                Ok(value) if value.is_finite() => Ok(Limit::Decimal(format!("{value:?}"))),
                _ => error("a bound must be finite"),
            }
        }
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) if !negative => Ok(Limit::Moment(text.value())),
        Expr::Lit(_) | Expr::Assign(_) | Expr::Range(_) => {
            error("expected a number, an integer constant, or a date in quotes")
        }
        _ => Ok(Limit::Constant(Box::new(operand.clone()))),
    }
}
