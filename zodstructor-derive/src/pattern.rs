//! Patterns that mean the same to the `regex` crate as in a schema, where they are ECMA-262.

use std::fmt::Write;
use std::ops::Range;

use regex_syntax::ast::{self, AssertionKind, Ast, ClassPerl, ClassPerlKind, ClassSetItem, GroupKind, LiteralKind};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::model::{Pattern, Test};

/// The pattern of `#[attribute(text)]`, or why there is none.
pub fn parse(attribute: &str, text: &str) -> Result<Pattern, String> {
    let (method, words, before, after) = match attribute {
        "starts_with" => ("starts_with", "starting with", "^", ""),
        "ends_with" => ("ends_with", "ending with", "", "$"),
        "includes" => ("contains", "containing", "", ""),
        _ => return regex(text),
    };
    let escaped: String = text.chars().map(|c| escape(c, false)).collect();
    let (source, written) = (format!("{before}{escaped}{after}"), format!("{before}{text}{after}"));
    Ok(Pattern { source, written, phrase: format!("{words} {text:?}"), test: Test::Literal(method, text.to_owned()) })
}

fn regex(text: &str) -> Result<Pattern, String> {
    let ast = ast::parse::Parser::new().parse(text).map_err(|error| format!("invalid pattern: {}", error.kind()))?;
    let Ok(mut review) = ast::visit(&ast, Review::default());
    let mut translated = text.to_owned();
    review.edits.sort_by_key(|(span, _)| span.start);
    for (span, replacement) in review.edits.iter().rev().filter(|(_, new)| !(review.has_flags && *new == DOT)) {
        translated.replace_range(span.clone(), replacement);
    }
    let hir = regex_syntax::parse(&translated).map_err(|error| match error {
        regex_syntax::Error::Translate(error) => format!("invalid pattern: {}", error.kind()),
        error => format!("invalid pattern: {error}"),
    })?;
    regex::Regex::new(&translated).map_err(|error| format!("invalid pattern: {error}"))?;

    let mut source = String::new();
    if review.is_rust_only {
        print(&hir, &mut source)?;
    } else {
        source.push_str(text);
    }
    Ok(Pattern {
        source,
        written: text.to_owned(),
        phrase: format!("matching /{text}/"),
        test: Test::Regex(translated),
    })
}

const DOT: &str = r"[^\n\r\x{2028}\x{2029}]";

/// Finds what the two syntaxes read differently, and what only the `regex` crate reads.
#[derive(Default)]
struct Review {
    edits: Vec<(Range<usize>, &'static str)>,
    is_rust_only: bool,
    has_flags: bool,
}

impl Review {
    fn edit(&mut self, span: &ast::Span, replacement: &'static str) {
        self.edits.push((span.start.offset..span.end.offset, replacement));
    }

    fn perl_class(&mut self, class: &ClassPerl) {
        let replacement = match (&class.kind, class.negated) {
            (ClassPerlKind::Digit, false) => "[0-9]",
            (ClassPerlKind::Digit, true) => "[^0-9]",
            (ClassPerlKind::Word, false) => "[0-9A-Za-z_]",
            (ClassPerlKind::Word, true) => "[^0-9A-Za-z_]",
            (ClassPerlKind::Space, false) => r"[[\s--\x85]\x{feff}]",
            (ClassPerlKind::Space, true) => r"[^[\s--\x85]\x{feff}]",
        };
        self.edit(&class.span, replacement);
    }

    fn literal(&mut self, literal: &ast::Literal, in_class: bool) {
        self.is_rust_only |= match literal.kind {
            LiteralKind::Verbatim => "]{}".contains(literal.c) && (!in_class || literal.c == ']'),
            LiteralKind::Meta | LiteralKind::Superfluous => {
                !escape(literal.c, in_class).starts_with('\\') && literal.c != '/'
            }
            LiteralKind::HexBrace(_) | LiteralKind::HexFixed(ast::HexLiteralKind::UnicodeLong) => true,
            _ => literal.c == '\u{7}',
        };
    }

    fn unicode_class(&mut self, class: &ast::ClassUnicode) {
        // ECMA-262 wants braces, and `Script=` before the name of a script.
        self.is_rust_only |= match &class.kind {
            ast::ClassUnicodeKind::OneLetter(_) => true,
            ast::ClassUnicodeKind::Named(name) => regex_syntax::parse(&format!(r"\p{{Script={name}}}")).is_ok(),
            ast::ClassUnicodeKind::NamedValue { .. } => false,
        };
    }
}

impl ast::Visitor for Review {
    type Output = Self;
    type Err = !;

    fn finish(self) -> Result<Self, Self::Err> {
        Ok(self)
    }

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), Self::Err> {
        match ast {
            Ast::Dot(span) => self.edit(span, DOT),
            Ast::Literal(literal) => self.literal(literal, false),
            Ast::ClassPerl(class) => self.perl_class(class),
            Ast::ClassUnicode(class) => self.unicode_class(class),
            Ast::Flags(_) => (self.has_flags, self.is_rust_only) = (true, true),
            Ast::Group(group) => match &group.kind {
                GroupKind::NonCapturing(flags) if !flags.items.is_empty() => {
                    (self.has_flags, self.is_rust_only) = (true, true)
                }
                GroupKind::CaptureName { .. } => self.is_rust_only = true,
                _ => {}
            },
            Ast::Assertion(assertion) => match assertion.kind {
                AssertionKind::WordBoundary => self.edit(&assertion.span, r"(?-u:\b)"),
                AssertionKind::NotWordBoundary => self.edit(&assertion.span, r"(?-u:\B)"),
                AssertionKind::StartLine | AssertionKind::EndLine => {}
                _ => self.is_rust_only = true,
            },
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Self::Err> {
        match item {
            ClassSetItem::Perl(class) => self.perl_class(class),
            ClassSetItem::Unicode(class) => self.unicode_class(class),
            ClassSetItem::Literal(literal) => self.literal(literal, true),
            ClassSetItem::Range(range) => {
                [&range.start, &range.end].into_iter().for_each(|end| self.literal(end, true))
            }
            ClassSetItem::Ascii(_) | ClassSetItem::Bracketed(_) => self.is_rust_only = true,
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_binary_op_pre(&mut self, _: &ast::ClassSetBinaryOp) -> Result<(), Self::Err> {
        self.is_rust_only = true;
        Ok(())
    }
}

/// ECMA-262 forbids escaping what needs none.
fn escape(c: char, in_class: bool) -> String {
    match c {
        _ if r"^$\.*+?()[]{}|".contains(c) || (in_class && c == '-') => format!("\\{c}"),
        ..' ' | '\u{7f}'..='\u{9f}' => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    }
}

/// Writes a parsed pattern in ECMA-262 syntax, with its flags worked in.
fn print(hir: &Hir, out: &mut String) -> Result<(), String> {
    let group = |hir, out: &mut String| {
        out.push('(');
        print(hir, out).map(|()| out.push(')'))
    };
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(literal) => out.extend(String::from_utf8_lossy(&literal.0).chars().map(|c| escape(c, false))),
        HirKind::Class(Class::Unicode(class)) => {
            print_class(class.iter().map(|range| (range.start(), range.end())), out)
        }
        HirKind::Class(Class::Bytes(class)) => {
            print_class(class.iter().map(|range| (range.start().into(), range.end().into())), out)
        }
        HirKind::Look(look) => out.push_str(match look {
            Look::Start => "^",
            Look::End => "$",
            Look::StartLF => r"(?<![^\n])",
            Look::EndLF => r"(?![^\n])",
            Look::WordAscii => r"\b",
            Look::WordAsciiNegate => r"\B",
            _ => return Err("invalid pattern: JSON Schema has no such assertion".to_owned()),
        }),
        HirKind::Repetition(repetition) => {
            if matches!(repetition.sub.kind(), HirKind::Class(_)) {
                print(&repetition.sub, out)?
            } else {
                group(&repetition.sub, out)?
            }
            let _ =
                write!(out, "{{{},{}}}", repetition.min, repetition.max.map(|max| max.to_string()).unwrap_or_default());
        }
        HirKind::Capture(capture) => print(&capture.sub, out)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| print(part, out))?,
        HirKind::Alternation(options) => {
            for (index, option) in options.iter().enumerate() {
                out.push(if index == 0 { '(' } else { '|' });
                print(option, out)?;
            }
            out.push(')');
        }
    }
    Ok(())
}

fn print_class(ranges: impl Iterator<Item = (char, char)>, out: &mut String) {
    out.push('[');
    for (start, end) in ranges {
        out.push_str(&escape(start, true));
        if end > start {
            let _ = write!(out, "-{}", escape(end, true));
        }
    }
    out.push(']');
}
