//! Extraction by a JSON Schema that is known only at run time.

mod arena;
mod convert;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use serde_json::Value;

use crate::call::IntoMessages;
use crate::extract::{Client, Extract, Subject};
use crate::json::{Json, Tree, Type, from_json};
use crate::reply::Plan;
use crate::schema::flatten::{MAX_DEPTH, ORDER};
use crate::schema::{SchemaError, merge_all_of, resolve_refs};
use crate::structured::read;
use crate::validate::{Issue, IssueKind, Judge, Pointer, ValidationError};
use arena::Arena;

/// A JSON Schema, of drafts 4 to 2020-12, that stands in for a derived type.
///
/// It goes through the same dialects, mends, re-asks and streams. The result is judged against the
/// schema as you gave it, with `format` asserted. Clones are cheap.
#[derive(Clone)]
pub struct DynamicSchema(Arc<Compiled>);

struct Compiled {
    schema: Value,
    subject: Subject,
}

impl DynamicSchema {
    /// Compiles a schema. To keep the order of its properties, which a `Value` sorts, use [`str::parse`].
    ///
    /// # Errors
    ///
    /// If it is no schema, has a remote or dangling reference, or is too large.
    pub fn new(schema: &Value) -> Result<Self, SchemaError> {
        Self::compile(schema, schema)
    }

    fn compile(schema: &Value, ordered: &Value) -> Result<Self, SchemaError> {
        let merged = merge_all_of(&resolve_refs(ordered)?)?;
        let validator =
            jsonschema::options().offline().should_validate_formats(true).build(schema).map_err(|error| {
                SchemaError::Invalid(format!(
                    "{} at {:?}",
                    crate::json::excerpt(&error.to_string(), 300),
                    error.instance_path().as_str()
                ))
            })?;
        let mut arena = Arena::default();
        let (shape, judge) = (convert::shape(&merged, &mut arena)?, arena.keep(validator));
        let plan = arena.keep(Plan::new(shape));
        Ok(Self(Arc::new(Compiled {
            schema: schema.clone(),
            subject: Subject::dynamic(shape, plan, judge, Arc::new(arena)),
        })))
    }

    /// The schema as it was given.
    pub fn as_value(&self) -> &Value {
        &self.0.schema
    }

    /// Judges a value that you built.
    ///
    /// # Errors
    ///
    /// Every issue of the value.
    pub fn validate(&self, value: &Value) -> Result<(), ValidationError> {
        let issues: Vec<_> = self.0.subject.judge.iter().flat_map(|judge| judge.issues(value)).collect();
        if issues.is_empty() { Ok(()) } else { Err(ValidationError::new(issues)) }
    }

    /// Like [`Structured::from_reply`](crate::Structured::from_reply). A valid instance comes back unchanged.
    ///
    /// # Errors
    ///
    /// Every issue of the value, or why the text holds none.
    pub fn from_reply(&self, text: impl AsRef<str>) -> Result<Value, ValidationError> {
        read(self.0.subject.reader(), self.0.subject.plan, text.as_ref())
    }

    /// Like [`Structured::extract`](crate::Structured::extract).
    pub fn extract(&self, client: &Client, messages: impl IntoMessages) -> Extract<Value> {
        Extract::of(self.0.subject.clone(), client, messages.into_messages())
    }

    /// Like [`Structured::extract_many`](crate::Structured::extract_many).
    #[cfg(feature = "many")]
    pub fn extract_many<K, I: crate::Inputs<K>>(
        &self,
        client: &Client,
        inputs: I,
    ) -> crate::ExtractMany<Value, I::Stream> {
        crate::ExtractMany::of(self.0.subject.clone(), client, inputs.into_stream())
    }
}

impl FromStr for DynamicSchema {
    type Err = SchemaError;

    /// Compiles the text of a schema, and keeps the order of its properties.
    fn from_str(text: &str) -> Result<Self, SchemaError> {
        let text = text.trim_start_matches('\u{feff}');
        let tree = Tree::parse(text, MAX_DEPTH);
        if let Err(crate::json::Progress::Failed(crate::json::Fault::TooDeep)) = tree {
            return Err(SchemaError::TooDeep);
        }
        let schema: Value = if tree.is_ok() { from_json(text) } else { serde_json::from_str(text) }
            .map_err(|error| SchemaError::Invalid(error.to_string()))?;
        let mut ordered = schema.clone();
        if let Ok(tree) = &tree {
            note_order(tree.root(), &mut ordered);
        }
        Self::compile(&schema, &ordered)
    }
}

#[cfg(feature = "schemars")]
impl TryFrom<schemars::Schema> for DynamicSchema {
    type Error = SchemaError;

    fn try_from(schema: schemars::Schema) -> Result<Self, SchemaError> {
        Self::new(schema.as_value())
    }
}

impl fmt::Debug for DynamicSchema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DynamicSchema").field(&self.0.schema).finish()
    }
}

fn note_order(written: Json<'_>, value: &mut Value) {
    if let (Type::Array, Value::Array(items)) = (written.ty(), &mut *value) {
        return written.items().zip(items).for_each(|(written, item)| note_order(written, item));
    }
    let Value::Object(members) = value else { return };
    for (key, inner) in written.members() {
        members.get_mut(&*key.text()).into_iter().for_each(|value| note_order(inner, value));
        if key.text() == "properties" {
            members.insert(ORDER.to_owned(), inner.members().map(|(name, _)| name.text()).collect());
        }
    }
}

impl Judge for jsonschema::Validator {
    fn issues(&self, value: &Value) -> Vec<Issue> {
        let issue = |error: jsonschema::ValidationError<'_>| {
            let mut path = Pointer(error.instance_path().as_str().to_owned());
            if let ValidationErrorKind::Required { property: Value::String(name) } = error.kind() {
                path.push_key(name);
                return Issue::new(path, IssueKind::Missing, "missing", None);
            }
            Issue::new(
                path,
                IssueKind::Check,
                &error.masked_with("the value").to_string(),
                Some(&error.instance().to_string()),
            )
        };
        if self.is_valid(value) { Vec::new() } else { self.iter_errors(value).map(issue).collect() }
    }
}
