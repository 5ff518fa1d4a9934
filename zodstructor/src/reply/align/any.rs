//! Free JSON, as `serde_json::Value` takes it.

use super::{Aligner, Leeway};
use crate::json::{Json, Tree, Type, is_number};
use crate::reply::resemble::is_encoded;
use crate::schema::Dialect;
use crate::schema::wire::{self, Form};
use crate::shape::{ANY, ANY_MAP, Kind, Place, STRING};
use crate::validate::IssueKind;

impl Aligner<'_, '_> {
    pub(super) fn any_in_wire_form(&mut self, json: Json<'_>) {
        let is_text = json.ty() == Type::String && wire::form(&ANY, self.dialect) == Form::JsonText;
        self.plainly(|aligner| if is_text { aligner.json_text(json) } else { aligner.any(json) });
    }

    /// Reads with no wire forms, as inside free JSON.
    pub(super) fn plainly(&mut self, read: impl FnOnce(&mut Self)) {
        let dialect = std::mem::replace(&mut self.dialect, &Dialect::GENERIC);
        read(self);
        self.dialect = dialect;
    }

    fn json_text(&mut self, json: Json<'_>) {
        let text = json.text();
        let trimmed = text.trim();
        let is_json = is_encoded(trimmed)
            || trimmed.starts_with('"')
            || is_number(trimmed)
            || matches!(trimmed, "true" | "false" | "null");
        if !is_json {
            // Plain words have one reading: the string itself.
            return self.any(json);
        }
        match Tree::parse(&text, self.limits.depth.saturating_sub(self.depth)) {
            Ok(tree) => self.on_other_tree(|aligner| aligner.any(tree.root())),
            Err(progress) => self.bad_encoding(progress, json),
        }
    }

    fn any(&mut self, json: Json<'_>) {
        match json.ty() {
            Type::Null => self.out.push_str("null"),
            Type::Bool => self.scalar(&Place::new(&ANY), Kind::Bool, json),
            Type::String => self.string(&Place::new(&STRING), json),
            Type::Number if survives(json.source()) => self.out.push_str(json.source()),
            Type::Number => self.reject(IssueKind::Type, Some(json.source()), || {
                "expected a number within 64 bits, or a string".to_owned()
            }),
            Type::Word => self.mismatch(&Place::new(&ANY), json),
            Type::Object => self.map(&Place::new(&ANY_MAP), json),
            Type::Array => {
                self.items(&Place::new(&ANY), json.items(), Leeway::NONE);
            }
        }
    }
}

/// Whether `serde_json::Value` keeps a number, where it would round a huge integer to a float.
fn survives(number: &str) -> bool {
    let is_integer = !number.contains(['.', 'e', 'E']);
    (is_integer && number.len() < 19)
        || number.parse::<serde_json::Number>().is_ok_and(|parsed| !is_integer || parsed.to_string() == number)
}
