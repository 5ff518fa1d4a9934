//! What each reference in a document points to.

use std::collections::HashMap;
use std::rc::Rc;

use iri_string::percent_encode::decode::decode_whatwg_bytes;
use iri_string::types::{UriAbsoluteStr, UriReferenceStr};
use serde_json::Value;

use super::SchemaError;
use super::drafts::Draft;
use super::walk::subschemas;

/// The base of a document that names none.
const ANONYMOUS: &str = "document:///";

pub(super) struct Index<'v> {
    draft: Draft,
    /// Schemas by their URI, and by their URI with an anchor.
    named: HashMap<String, &'v Value>,
    /// The base URI at each `$ref`.
    bases: HashMap<*const Value, Rc<str>>,
    root_base: Rc<str>,
}

impl<'v> Index<'v> {
    pub fn new(root: &'v Value, draft: Draft) -> Self {
        let root_base: Rc<str> = join(ANONYMOUS, root[draft.id_keyword()].as_str().unwrap_or_default()).0.into();
        let mut index = Self { draft, named: [(root_base.to_string(), root)].into(), bases: HashMap::new(), root_base };
        index.add(root, &ANONYMOUS.into());
        index
    }

    fn add(&mut self, schema: &'v Value, outer_base: &Rc<str>) {
        let Value::Object(keywords) = schema else { return };
        let has_reference = keywords.get("$ref").is_some_and(Value::is_string);
        let is_root = &**outer_base == ANONYMOUS && std::ptr::eq(schema, self.named[&*self.root_base]);
        let id = keywords
            .get(self.draft.id_keyword())
            .and_then(Value::as_str)
            .filter(|_| is_root || !self.draft.ignores("$id", has_reference));
        let mut base = Rc::clone(outer_base);
        if let Some((uri, anchor)) = id.map(|id| join(outer_base, id)) {
            base = uri.as_str().into();
            self.named.entry(if anchor.is_empty() { uri } else { format!("{uri}#{anchor}") }).or_insert(schema);
        }
        for (keyword, value) in keywords {
            match (keyword.as_str(), value) {
                ("$anchor" | "$dynamicAnchor", Value::String(anchor)) => {
                    _ = self.named.insert(format!("{base}#{anchor}"), schema)
                }
                ("$ref", Value::String(_)) => drop(self.bases.insert(schema, Rc::clone(&base))),
                _ => subschemas(keyword, value, |inner| self.add(inner, &base)),
            }
        }
    }

    /// The target of `reference`, which stands in `schema`.
    pub fn target(&self, schema: &Value, reference: &str) -> Result<&'v Value, SchemaError> {
        let (uri, fragment) = join(self.bases.get(&std::ptr::from_ref(schema)).unwrap_or(&self.root_base), reference);
        let document = self.named.get(&uri).ok_or_else(|| SchemaError::RemoteReference(reference.to_owned()))?;
        let bytes = decode_whatwg_bytes(fragment.as_bytes()).into_bytes();
        let fragment = String::from_utf8_lossy(&bytes);
        let target = match fragment.chars().next() {
            None | Some('/') => document.pointer(&fragment),
            Some(_) => self.named.get(&format!("{uri}#{fragment}")).copied(),
        };
        target
            .filter(|target| target.is_object() || target.is_boolean())
            .ok_or_else(|| SchemaError::DanglingReference(reference.to_owned()))
    }
}

/// The absolute URI of a reference, and its fragment.
fn join<'r>(base: &str, reference: &'r str) -> (String, &'r str) {
    let (uri, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    let absolute =
        || Some(UriReferenceStr::new(uri).ok()?.resolve_against(UriAbsoluteStr::new(base).ok()?).to_string());
    (if uri.is_empty() { base.to_owned() } else { absolute().unwrap_or_else(|| uri.to_owned()) }, fragment)
}
