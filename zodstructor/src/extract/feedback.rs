//! The text of a re-ask.

use std::fmt::Write;

use super::parts::Parts;
use crate::json::excerpt;
use crate::validate::{Issue, ValidationError};

/// The most bytes that the issues take, and that the surroundings of parts take.
const BUDGET: usize = 6000;
const CONTEXT_LIMIT: usize = 300;

/// Asks for the whole value. Without `has_reply`, the model does not see what it wrote.
pub(super) fn whole(error: &ValidationError, has_reply: bool, listing: Option<&str>) -> String {
    let mut text = issues(error, has_reply, |_| false);
    text.push_str("Give the whole answer as JSON");
    match listing {
        Some(listing) => text.extend([" of this type:\n", listing]),
        None => text.push_str(", with this put right."),
    }
    text
}

/// Asks for only the parts, whose type `listing` lists.
pub(super) fn parts(error: &ValidationError, parts: &Parts, has_reply: bool, listing: &str) -> String {
    let mut text =
        issues(error, has_reply, |issue| parts.0.iter().any(|part| part.has_default && part.path == issue.path));
    let mut contexts: Vec<_> = parts.0.iter().filter_map(|part| part.context.as_ref()).collect();
    contexts.dedup();
    // Nobody should have to count to item 37.
    for (path, json) in contexts.into_iter().take(BUDGET / CONTEXT_LIMIT) {
        let _ = writeln!(text, "{} is so far {}", excerpt(path.as_str(), CONTEXT_LIMIT), excerpt(json, CONTEXT_LIMIT));
    }
    text.extend(["The rest is kept. Go by the input, and answer with only this JSON:\n", listing]);
    text
}

fn issues(error: &ValidationError, has_reply: bool, has_default: impl Fn(&Issue) -> bool) -> String {
    let mut text =
        String::from(if has_reply { "That answer is not valid:\n" } else { "An earlier answer was not valid:\n" });
    let mut unnamed = error.issues().len() + error.omitted();
    for issue in error.issues() {
        if text.len() > BUDGET {
            break;
        }
        let or_null = if issue.is_nullable() || has_default(issue) {
            " (null is allowed: use it if the input does not say)"
        } else {
            ""
        };
        let _ = writeln!(text, "- {issue}{or_null}");
        unnamed -= 1;
    }
    if unnamed > 0 {
        let _ = writeln!(text, "- and {unnamed} more like these");
    }
    text
}
