//! Keeps keys out of text that people see.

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
        let others = [self.key.as_str()].into_iter().chain(url.and_then(|url| url.password())).chain(in_headers);
        in_query.chain(others.map(Into::into)).for_each(|secret| remove(&secret, text));
    }
}

fn remove(secret: &str, text: &mut String) {
    let start = &secret[..secret.ceil_char_boundary(TELLING_LEN.min(secret.len()))];
    if start.len() < SHORTEST || PLACEHOLDERS.contains(&secret) || !text.contains(start) {
        return;
    }
    let (mut clean, mut rest) = (String::with_capacity(text.len()), text.as_str());
    while let Some(at) = rest.find(start) {
        let shared: usize =
            rest[at..].chars().zip(secret.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
        clean.push_str(&rest[..at]);
        clean.push_str("[redacted]");
        rest = &rest[at + shared..];
    }
    *text = clean + rest;
}
