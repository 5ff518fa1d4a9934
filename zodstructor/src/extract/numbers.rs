//! The ways in which people write numbers.

use std::collections::HashSet;
use std::ops::Range;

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
pub(super) fn written_numbers(text: &str) -> Vec<(String, Range<usize>)> {
    let span = |part: &str| text.substr_range(part).expect("parts are cut from the text").into();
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
    let marks = |digits: &str| digits.chars().filter(|c| !c.is_ascii_digit()).collect::<HashSet<_>>();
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
