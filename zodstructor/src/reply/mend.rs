//! The record of what the reader changed.

use std::fmt;

use crate::json::excerpt;
use crate::validate::Pointer;

/// One slip that was put right without another call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mend {
    pub(crate) path: Pointer,
    pub(crate) kind: MendKind,
    pub(crate) detail: String,
}

/// What sort of slip was mended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MendKind {
    /// Prose, a fence or reasoning stood around the value.
    Surroundings,
    /// Commas, comments, quotes or escapes were not those of JSON.
    Syntax,
    /// A scalar came as another type, such as `"42"` for a number.
    Scalar,
    /// A key or a variant differed in letter case or separators.
    Spelling,
    /// The value was wrapped, encoded as a string, or given without its list.
    Shape,
    /// A key that is no field was dropped.
    UnknownKey,
    /// A key came twice with the same value.
    RepeatedKey,
    /// A `#[catch]` field was invalid and took its default.
    Caught,
}

impl Mend {
    pub(crate) fn of_whole(kind: MendKind) -> Self {
        Self { path: Pointer::default(), kind, detail: String::new() }
    }

    /// Where it was.
    pub fn path(&self) -> &Pointer {
        &self.path
    }

    /// What sort of slip it was.
    pub fn kind(&self) -> MendKind {
        self.kind
    }

    /// The start of what the model wrote there, or the issue that was caught. It may be empty.
    pub fn detail(&self) -> &str {
        &self.detail
    }
}

impl fmt::Display for Mend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_root() {
            write!(f, "{}: ", excerpt(self.path.as_str(), 200))?;
        }
        f.write_str(match self.kind {
            MendKind::Surroundings => "skipped the text around the value",
            MendKind::Syntax => "mended the syntax",
            MendKind::Scalar => "converted",
            MendKind::Spelling => "respelt",
            MendKind::Shape => "reshaped",
            MendKind::UnknownKey => "dropped an unknown key with",
            MendKind::RepeatedKey => "dropped a repeated key with",
            MendKind::Caught => "took the default:",
        })?;
        if self.detail.is_empty() { Ok(()) } else { write!(f, " {}", self.detail) }
    }
}
