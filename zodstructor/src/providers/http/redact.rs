//! Keeps keys out of text that people see.

use std::ops::Range;

use super::Http;

/// A key is known by this many of its bytes, because servers and excerpts cut it short.
const TELLING_LEN: usize = 8;

/// Anything shorter is a placeholder such as `test`, and removing it would garble ordinary words.
const SHORTEST: usize = 6;

/// What the guides of local servers give as a key.
const PLACEHOLDERS: [&str; 4] = ["ollama", "lm-studio", "not-needed", "no-key"];

/// How the names of headers end that hold no secret, and whose values may well occur in a reply.
const PUBLIC_HEADERS: [&str; 8] =
    ["-version", "-beta", "referer", "origin", "-title", "user-agent", "accept", "content-type"];

impl Http {
    pub fn redact(&self, text: &mut String) {
        let url = self.base_url.as_ref().ok();
        let in_query = url
            .into_iter()
            .flat_map(|url| url.query_pairs())
            .filter(|(name, _)| name != "api-version")
            .map(|(_, value)| value);
        let is_public = |name: &str| PUBLIC_HEADERS.iter().any(|end| name.to_ascii_lowercase().ends_with(end));
        let in_headers = self.headers.iter().filter(|(name, _)| !is_public(name));
        let in_headers = in_headers.map(|(_, value)| value.trim_start_matches("Bearer "));
        let keys = [self.key.as_str()].into_iter().chain(url.and_then(|url| url.password()));

        // All are found before any is replaced, because two secrets may begin alike.
        let mut found: Vec<_> = keys.flat_map(|key| places(key, text)).collect();
        for value in in_query.chain(in_headers.map(Into::into)) {
            // `customer` is no part of a secret just because a header says `customer-42`.
            let is_secret = |place: &Range<usize>| place.len() == value.len() || !is_word(&text[place.clone()]);
            found.extend(places(&value, text).filter(is_secret));
        }
        if !found.is_empty() {
            *text = without(text, found);
        }
    }
}

/// Where `text` has the secret, or the start of it.
fn places(secret: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
    let start = &secret[..secret.ceil_char_boundary(TELLING_LEN.min(secret.len()))];
    let is_present = start.len() >= SHORTEST && !PLACEHOLDERS.contains(&secret) && text.contains(start);
    is_present.then(|| text.match_indices(start)).into_iter().flatten().map(|(at, _)| {
        let shared = text[at..].chars().zip(secret.chars()).take_while(|(a, b)| a == b);
        at..at + shared.map(|(c, _)| c.len_utf8()).sum::<usize>()
    })
}

fn is_word(text: &str) -> bool {
    text.trim_end_matches([' ', '-', '_']).chars().skip(1).all(char::is_lowercase)
}

fn without(text: &str, mut places: Vec<Range<usize>>) -> String {
    places.sort_by_key(|place| place.start);
    let (mut clean, mut end) = (String::with_capacity(text.len()), 0);
    for place in places {
        if place.start >= end {
            clean.extend([&text[end..place.start], "[redacted]"]);
        }
        end = end.max(place.end);
    }
    clean + &text[end..]
}
