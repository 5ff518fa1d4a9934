//! The type listing: a schema in a TypeScript-like form that costs a model far fewer tokens.
//!
//! It is rendered from the schema, so the two cannot disagree.

use std::fmt::Write;

use super::{Dialect, write};
use crate::json::{Json, Tree, Type, quote};
use crate::shape::Shape;

/// Lists `shape`, which is `scope` or is made of parts of it, in the wire forms of `dialect`.
pub(crate) fn listing(shape: &Shape<'_>, scope: &Shape<'_>, dialect: &Dialect) -> String {
    let schema = write(shape, scope, &dialect.in_words()).json;
    let tree = Tree::of_valid(&schema);
    let mut listing = Listing { out: String::new(), indent: 0 };
    listing.described(tree.root());
    for (name, definition) in tree.root().get("$defs").into_iter().flat_map(Json::members) {
        let _ = write!(listing.out, "\n{} = ", name.text());
        listing.described(definition);
    }
    listing.out
}

struct Listing {
    out: String,
    indent: usize,
}

impl Listing {
    /// Writes a type that ends its line.
    fn described(&mut self, schema: Json<'_>) {
        self.commented(schema, " // ", "");
    }

    /// Writes a type that has no line of its own.
    fn inline(&mut self, schema: Json<'_>) {
        self.commented(schema, " /* ", " */");
    }

    fn commented(&mut self, schema: Json<'_>, open: &str, close: &str) {
        let has_block = schema.get("properties").is_some_and(|properties| properties.len() > 0);
        self.ty(schema, has_block);
        if !has_block {
            self.comment(schema, open, close);
        }
    }

    fn comment(&mut self, schema: Json<'_>, open: &str, close: &str) {
        let Some(description) = schema.get("description") else { return };
        self.out.push_str(open);
        // A description must not end its own comment.
        let text = description.text().replace("*/", "* /");
        for (index, line) in text.lines().map(str::trim).filter(|line| !line.is_empty()).enumerate() {
            if index > 0 {
                self.out.push_str(if self.out.ends_with(['.', ':', ',', ';']) { " " } else { "; " });
            }
            self.out.push_str(line);
        }
        self.out.push_str(close);
    }

    fn ty(&mut self, schema: Json<'_>, has_block: bool) {
        let ty = schema.get("type").map(Json::text).unwrap_or_default();
        if let Some(reference) = schema.get("$ref") {
            self.out.push_str(reference.text().trim_start_matches("#/$defs/"));
        } else if let Some(values) = schema.get("enum") {
            self.join(values, " | ", |listing, value| listing.out.push_str(value.source()));
        } else if let Some(branches) = schema.get("anyOf") {
            self.join(branches, " | ", Self::inline);
        } else if let Some(item) = schema.get("items") {
            self.list(item);
        } else if ty == "array" {
            self.out.push('[');
            if let Some(items) = schema.get("prefixItems") {
                self.join(items, ", ", Self::inline);
            }
            self.out.push(']');
        } else if has_block {
            self.block(schema);
        } else if ty == "boolean" {
            // Shown `boolean`, a small model leans to `false`.
            self.out.push_str("true | false");
        } else if ty == "object" {
            self.out.push('{');
            self.rest(schema);
            self.out.push('}');
        } else {
            self.out.push_str(if ty.is_empty() { "any" } else { &ty });
        }
    }

    fn join(&mut self, items: Json<'_>, separator: &str, mut write: impl FnMut(&mut Self, Json<'_>)) {
        for (index, item) in items.items().enumerate() {
            self.out.push_str(if index == 0 { "" } else { separator });
            write(self, item);
        }
    }

    fn list(&mut self, item: Json<'_>) {
        let is_union = ["anyOf", "enum"].iter().any(|key| item.get(key).is_some_and(|list| list.len() > 1));
        let is_boolean = item.get("type").is_some_and(|ty| ty.text() == "boolean");
        let has_comment = item.get("description").is_some() && item.get("properties").is_none();
        let (open, close) = if is_union || is_boolean || has_comment { ("(", ")[]") } else { ("", "[]") };
        self.out.push_str(open);
        self.inline(item);
        self.out.push_str(close);
    }

    fn block(&mut self, schema: Json<'_>) {
        let required: Vec<_> = schema.get("required").into_iter().flat_map(Json::items).map(Json::text).collect();
        self.out.push('{');
        self.comment(schema, " // ", "");
        self.indent += 1;
        for (key, property) in schema.get("properties").into_iter().flat_map(Json::members) {
            let name = key.text();
            self.new_line();
            if !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_') {
                self.out.push_str(&name);
            } else {
                quote(&name, &mut self.out);
            }
            self.out.push_str(if required.contains(&name) { ": " } else { "?: " });
            self.described(property);
        }
        if rest_values(schema).is_some() {
            self.new_line();
            self.rest(schema);
        }
        self.indent -= 1;
        self.new_line();
        self.out.push('}');
    }

    fn rest(&mut self, schema: Json<'_>) {
        let Some(values) = rest_values(schema) else { return };
        self.out.push_str("[key: ");
        match schema.get("propertyNames") {
            Some(keys) => self.inline(keys),
            None => self.out.push_str("string"),
        }
        self.out.push_str("]: ");
        self.inline(values);
    }

    fn new_line(&mut self) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n("  ", self.indent));
    }
}

fn rest_values(schema: Json<'_>) -> Option<Json<'_>> {
    schema.get("additionalProperties").filter(|values| values.ty() == Type::Object)
}
