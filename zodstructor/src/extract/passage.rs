//! Finding a value in a text, up to letter case, spacing and the way a number is written.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use memchr::memmem::Finder;

use super::numbers::written_numbers;
use crate::json::Decimal;

/// A text, ready to be searched.
pub(super) struct Passage {
    folded: String,
    /// For each byte of `folded`, the character of the text that it comes from.
    origins: Vec<Range<u32>>,
    /// For every reading of every number, where it starts and ends.
    numbers: HashMap<Decimal, BTreeSet<(usize, usize)>>,
}

impl Passage {
    pub fn new(text: &str) -> Self {
        let (mut folded, mut origins) = (String::new(), Vec::new());
        for (c, origin) in fold(text) {
            folded.push(c);
            origins.resize(folded.len(), origin);
        }
        let mut numbers: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (reading, range) in written_numbers(text) {
            if let Some(number) = Decimal::parse(&reading) {
                numbers.entry(number).or_default().insert((range.start, range.end));
            }
        }
        Self { folded, origins, numbers }
    }

    #[cfg(feature = "split")]
    pub fn folded(&self) -> &str {
        &self.folded
    }

    /// The bytes of each occurrence of a string, or of a number as JSON writes it.
    /// Strings are looked for from the byte `from` on.
    pub fn places(&self, value: &str, is_number: bool, from: usize) -> impl Iterator<Item = Range<usize>> + use<'_> {
        let number = Decimal::parse(value).filter(|_| is_number).and_then(|number| self.numbers.get(&number));
        let wanted = folded(if is_number { "" } else { value });
        let finder = Finder::new(&wanted).into_owned();
        let mut from = self.origins.partition_point(|origin| (origin.start as usize) < from);
        let texts = std::iter::from_fn(move || {
            // An empty string occurs everywhere, and so shows nothing.
            let start = from + finder.find(&self.folded.as_bytes()[from..]).filter(|_| !wanted.is_empty())?;
            from = start + wanted.len();
            Some(self.origins[start].start as usize..self.origins[from - 1].end as usize)
        });
        number.into_iter().flatten().map(|(start, end)| *start..*end).chain(texts)
    }
}

/// In lower case and without spaces.
pub(super) fn folded(text: &str) -> String {
    fold(text).map(|(c, _)| c).collect()
}

/// Each folded character, and the bytes that it comes from.
fn fold(text: &str) -> impl Iterator<Item = (char, Range<u32>)> {
    let kept = text.char_indices().filter(|(_, c)| !c.is_whitespace());
    kept.flat_map(|(at, c)| {
        let (ascii, other) = (c.is_ascii().then(|| c.to_ascii_lowercase()), (!c.is_ascii()).then(|| c.to_uppercase()));
        let all = ascii.into_iter().chain(other.into_iter().flatten().flat_map(char::to_lowercase));
        all.map(move |folded| (folded, at as u32..(at + c.len_utf8()) as u32))
    })
}
