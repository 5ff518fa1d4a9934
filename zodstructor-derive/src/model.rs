//! A type as it will be described, with every mistake already reported.

use proc_macro2::{Span, TokenStream};
use syn::{Expr, ExprPath, Generics, Ident, Member, Path, Type, Visibility, WherePredicate};

pub struct Container {
    pub ident: Ident,
    pub visibility: Visibility,
    pub generics: Generics,
    /// Replaces the inferred bounds.
    pub bound: Option<Vec<WherePredicate>>,
    pub krate: Path,
    pub title: String,
    /// Tells apart two types that one macro call puts on the same line.
    pub hash: u64,
    pub annotations: Annotations,
    pub body: Body,
    /// It is a newtype around the very type that it is converted from, so `validate` can look at that.
    pub holds_its_source: bool,
    /// For `from` and `try_from`: the name and type of each field of its own.
    pub output: Option<Vec<(Option<String>, Type)>>,
    pub is_packed: bool,
    pub has_partial: bool,
}

pub enum Body {
    Struct(Content),
    Enum { variants: Vec<Variant>, closed: bool },
}

/// What a struct or a variant holds.
pub enum Content {
    Unit,
    /// `transparent` if serde hands a missing value through to the field.
    Newtype {
        field: Box<Field>,
        transparent: bool,
    },
    Tuple(Vec<Field>),
    Named {
        fields: Vec<Field>,
        closed: bool,
    },
    /// Read as another type: `from`, `try_from` or `as`.
    Proxy(Box<Type>),
}

pub struct Variant {
    pub ident: Ident,
    pub name: String,
    pub aliases: Vec<String>,
    pub tagging: Tagging,
    pub other: bool,
    pub annotations: Annotations,
    pub content: Content,
}

pub enum Tagging {
    External,
    Internal(String),
    Adjacent(String, String),
    Untagged,
    Number,
}

pub struct Field {
    pub member: Member,
    pub visibility: Visibility,
    /// In the partial type, it has its own type and not the partial one.
    pub is_shown_whole: bool,
    pub name: String,
    pub aliases: Vec<String>,
    pub ty: Type,
    /// The type that describes the field in place of its own.
    pub proxy: Option<Type>,
    pub deserialize_with: Option<ExprPath>,
    pub presence: Presence,
    pub annotations: Annotations,
}

#[derive(Clone, Copy)]
pub enum Presence {
    ByType,
    Default,
    /// The span is that of the attribute, if only an `Option` can supply the default.
    Catch(Option<Span>),
    Flatten,
}

#[derive(Default)]
pub struct Annotations {
    /// String literals, or macro calls that give one.
    pub description: Vec<TokenStream>,
    pub checks: Vec<Check>,
    /// JSON text.
    pub examples: Vec<String>,
    pub refinements: Vec<Refinement>,
}

pub struct Check {
    pub rule: Rule,
    pub message: Option<String>,
    /// How many `each` it stands in.
    pub depth: usize,
    pub span: Span,
}

pub enum Rule {
    /// The name of the library's `Rule` variant, and its operand.
    Limit(&'static str, Limit),
    /// The name of a variant of the library's `Rule` that has no operand.
    Flag(&'static str),
    /// The name of a constant in the library's `formats`.
    Format(String),
    Pattern(Pattern),
}

pub enum Limit {
    Integer(i128),
    /// As JSON text.
    Decimal(String),
    Moment(String),
    Constant(Box<Expr>),
}

pub struct Pattern {
    /// For the schema, in ECMA-262 syntax.
    pub source: String,
    /// The same with no escaping or rewriting.
    pub written: String,
    pub phrase: String,
    pub test: Test,
}

pub enum Test {
    /// In the syntax of the `regex` crate.
    Regex(String),
    /// A method of `str`, and its argument.
    Literal(&'static str, String),
}

pub struct Refinement {
    pub function: Expr,
    pub message: Option<String>,
}

impl Container {
    pub fn contents(&self) -> Vec<&Content> {
        match &self.body {
            Body::Struct(content) => vec![content],
            Body::Enum { variants, .. } => variants.iter().map(|variant| &variant.content).collect(),
        }
    }
}

impl Content {
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Unit | Self::Proxy(_) => &[],
            Self::Newtype { field, .. } => std::slice::from_ref(field),
            Self::Tuple(fields) | Self::Named { fields, .. } => fields,
        }
    }

    /// The types whose shapes it links to.
    pub fn types(&self) -> Vec<&Type> {
        match self {
            Self::Proxy(ty) => vec![ty],
            _ => self.fields().iter().map(Field::described_type).collect(),
        }
    }
}

impl Field {
    pub fn described_type(&self) -> &Type {
        self.proxy.as_ref().unwrap_or(&self.ty)
    }
}
