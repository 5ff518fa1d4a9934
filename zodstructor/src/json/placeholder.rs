//! Words and comments that stand for what a model left out.

pub(super) fn starts_with_ellipsis(text: &str) -> bool {
    text.starts_with("..") || text.starts_with('…')
}

/// Whether a comment says that members were left out.
pub(crate) fn stands_for_omission(comment: &str, in_object: bool) -> bool {
    const OMISSIONS: &[&str] = &["for brevity", "and so on", "rest omitted", "omitted here"];
    const LIST_WORDS: &[&str] =
        &["more", "remaining", "rest", "etc", "omitted", "truncated", "others", "continues", "continued"];
    const MEMBERS: &[&str] =
        &["items", "entries", "lines", "rows", "fields", "keys", "elements", "records", "results", "properties"];

    let text = words_of(comment);
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let has = |known: &[&str]| words.iter().any(|word| known.contains(word));
    let has_ellipsis = text.contains("...") || text.contains('…');
    let is_counted =
        words.array_windows().any(|[count, word]| count.parse::<u64>().is_ok() && LIST_WORDS.contains(word));
    let is_terse = words.len() <= 3 && words.last().is_some_and(|last| LIST_WORDS.contains(last));
    let speaks_of_rest = has(LIST_WORDS) || (has(&["other", "additional", "further"]) && has(MEMBERS));
    starts_with_ellipsis(&text)
        || OMISSIONS.iter().any(|phrase| text.contains(phrase))
        || (has_ellipsis && !in_object)
        || (speaks_of_rest
            && !text.starts_with("no ")
            && (has_ellipsis || has(MEMBERS) || is_counted || is_terse || !in_object))
}

pub(super) fn words_of(comment: &str) -> String {
    comment.trim_matches(|c: char| c.is_whitespace() || "/*#()[]".contains(c)).to_lowercase()
}
