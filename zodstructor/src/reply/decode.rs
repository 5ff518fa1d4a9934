//! The last step, and the only one that knows the user's type: serde decodes canonical JSON.

use crate::json::{Json, Tree, Type};
use crate::shape::Refusal;
use crate::validate::{Issue, IssueKind, Pointer, Scope};

/// Decodes canonical JSON and keeps the value. If a scope is given, it also runs the refinements
/// and returns their issues.
pub(crate) type Decode<'d> = &'d mut dyn FnMut(&str, Option<Scope>) -> Result<Vec<Issue>, serde_json::Error>;

/// Serde's words, without their position in a text that the user never sees.
fn reason(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    text.strip_suffix(&position).unwrap_or(&text).to_owned()
}

impl Refusal {
    pub(crate) fn by_serde(error: &serde_json::Error) -> Self {
        Self { within: String::new(), reason: reason(error), decodes: false }
    }

    pub(crate) fn by_refinement(issue: Issue) -> Self {
        Self { within: issue.path.0, reason: issue.message, decodes: true }
    }
}

/// The issue for a value that fits its shape and that serde still refuses.
pub(crate) fn issue(json: &str, error: &serde_json::Error) -> Issue {
    let tree = Tree::of_valid(json);
    let (mut path, mut value) = (Pointer::default(), tree.root());
    // Canonical JSON is one line, and serde stops at the end of the value that it refuses, or at the comma after it.
    let end = error.column() - usize::from(json.as_bytes().get(error.column().wrapping_sub(1)) == Some(&b','));
    let reaches = |value: &Json<'_>| value.span().start < end && end <= value.span().end;
    while !(value.is_container() && value.span().end == end) {
        if let Some((key, inner)) = value.members().find(|(_, inner)| reaches(inner)) {
            path.push_key(&key.text());
            value = inner;
        } else if let Some((index, inner)) =
            value.items().enumerate().find(|(_, inner)| value.ty() == Type::Array && reaches(inner))
        {
            path.push_index(index);
            value = inner;
        } else {
            break;
        }
    }
    Issue::new(path, IssueKind::Custom, &reason(error), Some(value.source()))
}
