//! Checks, formats, and the issues that they raise.

mod error;
pub mod formats;
mod issue;
mod leaf;
mod matcher;
mod pointer;
mod validator;

pub use error::ValidationError;
pub use issue::{Issue, IssueKind};
pub(crate) use leaf::Leaf;
pub use leaf::Number;
pub use matcher::Matcher;
pub use pointer::Pointer;
pub use validator::Validator;
pub(crate) use validator::{Judge, Scope, visit};
