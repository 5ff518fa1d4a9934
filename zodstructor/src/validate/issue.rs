//! One thing that is wrong with a value.

use std::fmt;

use super::Pointer;
use crate::json::excerpt;

/// One thing that is wrong with a value or a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issue {
    pub(crate) path: Pointer,
    pub(crate) kind: IssueKind,
    pub(crate) message: String,
    pub(crate) found: Option<String>,
    pub(crate) nullable: bool,
}

/// What sort of thing is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IssueKind {
    /// The reply holds no answer: it is empty, or only prose, reasoning or the schema.
    NoAnswer,
    /// The reply ends inside the value.
    CutOff,
    /// The JSON is broken in a way that has no single reading.
    Syntax,
    /// There are two readings, such as two answers or one key with two values.
    Ambiguous,
    /// The reply is too large or too deep.
    Limit,
    /// A required field is absent.
    Missing,
    /// A key is not allowed.
    Key,
    /// The value is of the wrong type, out of its type's range, or no variant of its enum.
    Type,
    /// The value fails a check such as `#[max]` or `#[format]`.
    Check,
    /// The value fails a `#[refine]`, a `TryFrom` or its own `Deserialize`.
    Custom,
}

/// The most bytes of a value that an issue quotes.
const FOUND_LIMIT: usize = 80;
/// The most bytes of a message, which may hold a model's text or a long list of variants.
const MESSAGE_LIMIT: usize = 600;

impl Issue {
    pub(crate) fn new(path: Pointer, kind: IssueKind, message: &str, found: Option<&str>) -> Self {
        let found = found.map(|found| excerpt(found, FOUND_LIMIT));
        Self { path, kind, message: excerpt(message, MESSAGE_LIMIT), found, nullable: false }
    }

    /// Where it is.
    pub fn path(&self) -> &Pointer {
        &self.path
    }

    /// What sort of issue it is.
    pub fn kind(&self) -> IssueKind {
        self.kind
    }

    /// What was expected, or the `message` of the check.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The start of what came instead.
    pub fn found(&self) -> Option<&str> {
        self.found.as_deref()
    }

    /// Whether `null` would be valid here.
    pub fn is_nullable(&self) -> bool {
        self.nullable
    }
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_root() {
            write!(f, "{}: ", excerpt(self.path.as_str(), MESSAGE_LIMIT))?;
        }
        f.write_str(&self.message)?;
        match &self.found {
            Some(found) => write!(f, ", got {found}"),
            None => Ok(()),
        }
    }
}
