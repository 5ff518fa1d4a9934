//! Finding a value in a text, up to letter case, spacing and the way a number is written.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::json::Decimal;

/// A text, ready to be searched.
pub(super) struct Passage {
    folded: String,
    /// For each byte of `folded`, the character of the text that it comes from.
    origins: Vec<Range<u32>>,
    /// For every reading of every number, as `Decimal` prints it: where it starts and ends.
    numbers: HashMap<String, BTreeSet<(usize, usize)>>,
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
                numbers.entry(number.to_string()).or_default().insert((range.start, range.end));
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
        let number =
            Decimal::parse(value).filter(|_| is_number).and_then(|number| self.numbers.get(&number.to_string()));
        let wanted = folded(if is_number { "" } else { value });
        let mut from = self.origins.partition_point(|origin| (origin.start as usize) < from);
        let texts = std::iter::from_fn(move || {
            // An empty string occurs everywhere, and so shows nothing.
            let start = from + self.folded[from..].find(&wanted).filter(|_| !wanted.is_empty())?;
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

const WORDS: [&str; 21] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];

/// What each number in a text may mean, as JSON, and where it stands.
fn written_numbers(text: &str) -> Vec<(String, Range<usize>)> {
    let span = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
    let named =
        |word: &str| Some((WORDS.iter().position(|known| known.eq_ignore_ascii_case(word))?.to_string(), span(word)));
    let mut found: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter_map(named).collect();

    // Spaces may group thousands, or part two numbers.
    let is_mark = |c: char| matches!(c, '.' | ',' | '\'' | '’');
    for spaces in [false, true] {
        let is_inside =
            |c: char| c.is_ascii_digit() || is_mark(c) || (spaces && matches!(c, ' ' | '\u{a0}' | '\u{202f}'));
        for token in text
            .split(|c| !is_inside(c))
            .map(|token| token.trim_matches(|c: char| !c.is_ascii_digit()))
            .filter(|token| !token.is_empty())
        {
            let mut readings: Vec<_> = readings(token).map(|reading| (reading, span(token))).collect();
            let Range { start, end } = span(token);
            let is_whole = !readings.is_empty();
            let is_in_row = text[..start].ends_with(',')
                || text[end..].strip_prefix(',').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
            if !spaces && (is_in_row || !is_whole) {
                let columns = token.split(',').filter(|column| column.starts_with(|c: char| c.is_ascii_digit()));
                readings
                    .extend(columns.flat_map(|column| self::readings(column).map(|reading| (reading, span(column)))));
            }
            if !spaces && !is_whole {
                // A date, or a list.
                readings.extend(
                    token.split(is_mark).filter(|part| !part.is_empty()).map(|part| (without_zeros(part), span(part))),
                );
            }
            if text[..start].strip_suffix('.').is_some_and(|before| !before.ends_with(char::is_alphanumeric)) {
                readings.push((format!("0.{token}"), start - 1..end));
            }
            let before = text[..start].trim_end_matches(['$', '€', '£', '¥']);
            let is_signed = before.ends_with(['-', '−', '–', '(']);
            found.extend(
                readings.iter().filter(|_| is_signed).map(|(reading, range)| (format!("-{reading}"), range.clone())),
            );
            found.extend(readings);
        }
    }
    found
}

/// The values of digits with marks between them: without a fraction, and with one after the last mark.
fn readings(token: &str) -> impl Iterator<Item = String> {
    fn whole(digits: &str) -> Option<String> {
        let groups: Vec<_> = digits.split(|c: char| !c.is_ascii_digit()).collect();
        let is_grouped = match groups[..] {
            [first, ref middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && first != "0"
                    && last.len() == 3
                    && middle.iter().all(|group| matches!(group.len(), 2 | 3))
            }
            _ => true,
        };
        is_grouped.then(|| without_zeros(&groups.concat()))
    }
    let marks = |digits: &str| digits.chars().filter(|c| !c.is_ascii_digit()).collect::<std::collections::HashSet<_>>();
    let with_fraction = token.rfind(['.', ',']).and_then(|at| {
        let (before, mark, fraction) = (&token[..at], &token[at..=at], &token[at + 1..]);
        (!before.contains(mark) && fraction.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| Some(format!("{}.{fraction}", whole(before)?)))?
    });
    whole(token).filter(|_| marks(token).len() <= 1).into_iter().chain(with_fraction)
}

fn without_zeros(digits: &str) -> String {
    Some(digits.trim_start_matches('0')).filter(|rest| !rest.is_empty()).unwrap_or("0").to_owned()
}
