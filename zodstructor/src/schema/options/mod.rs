//! A type's schema in the form that some other consumer wants.

mod nodes;
mod references;
mod targets;

use std::fmt;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::flatten::subschemas_mut;
use super::marks::MARKS;
use super::{Dialect, write};
use crate::shape::Link;

type Keywords = Map<String, Value>;
type Decide = dyn Fn(&str, &Value) -> Override + Send + Sync;
type Edit = dyn Fn(&str, &mut Value) + Send + Sync;

/// How [`schema_with`](crate::Structured::schema_with) writes a schema. The default gives `JSON_SCHEMA`.
///
/// A `&str` converts into options with that name. Extraction does not take these options.
#[derive(Clone, Default)]
#[must_use]
pub struct SchemaOptions {
    target: Target,
    name: Option<String>,
    name_as_title: bool,
    references: References,
    base_path: Option<String>,
    definitions_key: Option<String>,
    definitions: Vec<(String, Link<'static>)>,
    hide_effects: bool,
    pipes: Pipes,
    dates: Vec<Dates>,
    maps_as_entries: bool,
    close_all: bool,
    write_open: bool,
    omit_closed: bool,
    strict_unions: bool,
    error_messages: bool,
    keep_literals: bool,
    keep_regex_flags: bool,
    emails: Emails,
    base64: Base64,
    override_node: Option<Arc<Decide>>,
    post_process: Option<Arc<Edit>>,
}

macro_rules! choices {
    ($($(#[$doc:meta])* enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident $(($content:ty))?),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub enum $name {
            #[default]
            $($(#[$variant_doc])* $variant $(($content))?),*
        }
    )*};
}

choices! {
    /// Who the schema is for.
    enum Target {
        /// JSON Schema 2020-12.
        Draft2020,
        /// JSON Schema draft-07.
        Draft07,
        /// The Schema Object of OpenAPI 3.0.
        OpenApi30,
        /// An LLM provider, with its wire forms.
        Provider(&'static Dialect),
    }
    /// When a type is referred to and not written out.
    enum References {
        /// Only for recursion.
        Recursion,
        /// Also for a repeated struct or enum, by an absolute pointer to its first place.
        Root,
        /// The same, by a relative JSON Pointer.
        Relative,
        /// Never. Recursion becomes any value, with a `$comment` that says so.
        None,
        /// Never. Recursion becomes `{}`.
        Seen,
    }
    /// Which side of a `from` or `try_from` conversion is described.
    enum Pipes {
        /// The type that is read.
        Input,
        /// The fields of the type that it becomes.
        Output,
        /// Both, in `allOf`.
        Both,
    }
    /// One way to describe a date.
    enum Dates {
        /// A string in the format `date-time`.
        DateTime,
        /// A string in the format `date`.
        Date,
        /// An integer in the format `unix-time`.
        UnixTime,
    }
    /// How `#[format(email)]` is said.
    enum Emails {
        /// As the format `email`.
        Format,
        /// As the format `idn-email`.
        International,
        /// As a pattern.
        Pattern,
    }
    /// How `#[format(base64)]` is said.
    enum Base64 {
        /// As `contentEncoding`, and a pattern for validators.
        ContentEncoding,
        /// As the format `binary`.
        Binary,
        /// As a pattern.
        Pattern,
    }
    /// What becomes of a node.
    enum Override {
        /// It stays, and the nodes inside it are looked at next.
        Keep,
        /// It is replaced by this.
        Replace(Value),
        /// A property or a branch is left out. Any other node becomes `{}`.
        Remove,
    }
}

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $ty:ty $(=> $convert:expr)?;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $name: $ty) -> Self {
            $(let $name = $convert($name);)?
            self.$name = $name;
            self
        }
    )*};
}

impl SchemaOptions {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Sets who the schema is for.
        target: Target;
        /// Makes the root a `$ref` to a definition of this name.
        name: &str => |name: &str| Some(name.to_owned());
        /// Writes the name as the root's `title` instead.
        name_as_title: bool;
        /// Sets when references are used.
        references: References;
        /// Sets the start of every pointer, such as `#/components`, for a schema inside a larger document.
        base_path: &str => |path: &str| Some(path.trim_end_matches('/').to_owned());
        /// Sets the key that holds the definitions.
        definitions_key: &str => |key: &str| Some(key.to_owned());
        /// Describes refined and converted types as `{}`, not as their input.
        hide_effects: bool;
        /// Sets which side of a conversion is described.
        pipes: Pipes;
        /// Describes dates in these ways, as `anyOf` if there are several. With none, they keep their serde form.
        dates: &[Dates] => <[Dates]>::to_vec;
        /// Describes a map as an array of `[key, value]` pairs.
        maps_as_entries: bool;
        /// Closes all structs, not only those with `deny_unknown_fields`.
        close_all: bool;
        /// Writes `additionalProperties: true` on open structs.
        write_open: bool;
        /// Leaves `additionalProperties: false` out on closed structs.
        omit_closed: bool;
        /// Drops the `{}` branches of unions.
        strict_unions: bool;
        /// Writes each check's `message` into `errorMessage`.
        error_messages: bool;
        /// Does not escape the literals of `starts_with`, `ends_with` and `includes`.
        keep_literals: bool;
        /// Leaves patterns as they were written, with inline flags that JSON Schema lacks.
        keep_regex_flags: bool;
        /// Sets how email addresses are described.
        emails: Emails;
        /// Sets how base64 is described.
        base64: Base64;
    }

    /// Adds `T` as a definition, which is referred to wherever `T` stands without checks of its own.
    pub fn define<T: crate::Structured>(mut self, name: &str) -> Self {
        self.definitions.push((name.to_owned(), T::SHAPE));
        self
    }

    /// Decides on each node, from the outside in, given its JSON Pointer within the schema.
    pub fn override_node(mut self, decide: impl Fn(&str, &Value) -> Override + Send + Sync + 'static) -> Self {
        self.override_node = Some(Arc::new(decide));
        self
    }

    /// Edits each finished node, from the inside out. See [`json_description`].
    pub fn post_process(mut self, edit: impl Fn(&str, &mut Value) + Send + Sync + 'static) -> Self {
        self.post_process = Some(Arc::new(edit));
        self
    }

    pub(crate) fn schema(&self, shape: Link<'_>) -> Value {
        let mut schema = self.marked(shape);
        references::arrange(&mut schema, self);
        visit(&mut schema, &mut String::new(), &mut |_, node| {
            node.remove(MARKS);
            targets::convert(node, &self.target);
        });
        references::rebase(&mut schema, self);
        if let Some(edit) = &self.post_process {
            post_process(&mut schema, &mut String::new(), self.definitions_keyword(), &**edit);
        }
        schema
    }

    /// The writer's schema with its marks, and with the options for single nodes applied.
    fn marked(&self, shape: Link<'_>) -> Value {
        let dialect = Dialect {
            marks: true,
            ..if let Target::Provider(dialect) = self.target { *dialect } else { Dialect::GENERIC }
        };
        let mut schema =
            crate::json::from_json(&write(shape.get(), shape.get(), &dialect).json).expect("the writer writes JSON");
        visit(&mut schema, &mut String::new(), &mut |_, node| nodes::apply(node, self));
        schema
    }

    fn definitions_keyword(&self) -> &str {
        self.definitions_key.as_deref().unwrap_or(if matches!(self.target, Target::Draft07 | Target::OpenApi30) {
            "definitions"
        } else {
            "$defs"
        })
    }
}

impl From<&str> for SchemaOptions {
    fn from(name: &str) -> Self {
        Self::new().name(name)
    }
}

impl fmt::Debug for SchemaOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SchemaOptions").field("target", &self.target).field("name", &self.name).finish_non_exhaustive()
    }
}

/// For [`SchemaOptions::post_process`]: merges a description that is a JSON object into its node.
pub fn json_description(_path: &str, node: &mut Value) {
    if let (Some(Ok(Value::Object(extra))), Value::Object(node)) =
        (node["description"].as_str().map(serde_json::from_str), node)
    {
        node.remove("description");
        node.extend(extra);
    }
}

fn escape(segment: &str) -> String {
    segment.replace('~', "~0").replace('/', "~1")
}

/// Shows `each` the schemas under one keyword, with `path` extended to them.
fn children(
    keyword: &str,
    holds_as: &str,
    value: &mut Value,
    path: &mut String,
    mut each: impl FnMut(&mut String, &mut Value),
) {
    let len = path.len();
    subschemas_mut(holds_as, value, |key, inner| {
        path.extend(
            [Some(keyword.to_owned()), key.map(ToString::to_string)]
                .into_iter()
                .flatten()
                .map(|segment| format!("/{}", escape(&segment))),
        );
        each(path, inner);
        path.truncate(len);
    });
}

/// Visits every node, from the inside out.
fn visit(schema: &mut Value, path: &mut String, each: &mut dyn FnMut(&str, &mut Keywords)) {
    let Value::Object(node) = schema else { return };
    for (keyword, value) in node.iter_mut() {
        children(keyword, keyword, value, path, |path, inner| visit(inner, path, each));
    }
    each(path, node);
}

fn post_process(schema: &mut Value, path: &mut String, definitions: &str, edit: &dyn Fn(&str, &mut Value)) {
    let Value::Object(node) = schema else { return };
    for (keyword, value) in node.iter_mut() {
        let holds_as = if keyword == definitions { "$defs" } else { keyword };
        children(keyword, holds_as, value, path, |path, inner| post_process(inner, path, definitions, edit));
    }
    edit(path, schema);
}
