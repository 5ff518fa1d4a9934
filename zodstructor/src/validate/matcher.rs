//! Regular expressions, compiled on first use.

use std::sync::OnceLock;

use regex::Regex;

/// A regular expression in a `static`.
pub struct Matcher {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Matcher {
    /// `source` is in the syntax of the `regex` crate, and the derive has compiled it once.
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    /// Whether it matches anywhere in `text`.
    pub fn is_match(&self, text: &str) -> bool {
        self.compiled
            .get_or_init(|| Regex::new(self.source).expect("the pattern was checked at compile time"))
            .is_match(text)
    }
}
