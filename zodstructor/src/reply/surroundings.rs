//! What the text next to a value says about it.

use crate::json::stands_for_omission;

/// Whether the text around a value shows it to be part of a larger one.
pub(super) fn is_fragment(before: &str, after: &str) -> bool {
    let is_closed_again = after.starts_with(']') || (after.starts_with('}') && !before.ends_with('{'));
    let is_before_key =
        after.strip_prefix(',').and_then(|rest| rest.trim_start().strip_prefix('"')).is_some_and(|rest| {
            rest[..rest.floor_char_boundary(200)]
                .split_once('"')
                .is_some_and(|(_, rest)| rest.trim_start().starts_with(':'))
        });
    let is_after_member = before.strip_suffix("\":").is_some_and(|rest| {
        rest[rest.ceil_char_boundary(rest.len().saturating_sub(200))..]
            .rsplit_once('"')
            .is_some_and(|(rest, _)| rest.trim_end().ends_with([',', '{']))
    });
    is_closed_again || is_before_key || is_after_member
}

/// Whether the text after the lines of a list stands for more of them.
pub(super) fn is_continued(after: &str) -> bool {
    let start = after[..after.floor_char_boundary(200)].lines().next().unwrap_or_default();
    start.starts_with(['.', '…', '/', '#', '(']) && stands_for_omission(start, false)
}
