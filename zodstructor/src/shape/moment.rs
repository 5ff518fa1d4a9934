//! RFC 3339 dates and times. The parser is `const`, so that a bad bound fails the build.

use std::cmp::Ordering;

/// A date, a time of day, or both.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    /// Days since a fixed day.
    pub date: Option<i64>,
    /// Seconds since midnight, and nanoseconds.
    pub time: Option<(i64, u32)>,
    /// Seconds ahead of UTC.
    pub offset: Option<i64>,
}

const DAY: i64 = 86_400;

impl Moment {
    /// Reads `date`, `time` or `date` `T` `time`, where the offset may be left out.
    pub const fn parse(text: &str) -> Option<Self> {
        let mut moment = Self { date: None, time: None, offset: None };
        let mut rest = text.as_bytes();
        if let [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2, tail @ ..] = rest {
            let year = pair(*y1, *y2) * 100 + pair(*y3, *y4);
            moment.date = day_number(year, pair(*m1, *m2), pair(*d1, *d2));
            rest = match tail {
                _ if moment.date.is_none() => return None,
                [] => return Some(moment),
                [b'T' | b't', tail @ ..] => tail,
                _ => return None,
            };
        }

        let [h1, h2, b':', m1, m2, b':', s1, s2, tail @ ..] = rest else { return None };
        let (hour @ ..24, minute @ ..60, second @ ..=60) = (pair(*h1, *h2), pair(*m1, *m2), pair(*s1, *s2)) else {
            return None;
        };
        rest = tail;
        let mut nanos = 0;
        if let [b'.', b'0'..=b'9', ..] = rest {
            let mut scale = 100_000_000;
            rest = rest.split_at(1).1;
            while let [digit @ b'0'..=b'9', tail @ ..] = rest {
                nanos += (*digit - b'0') as u32 * scale;
                (rest, scale) = (tail, scale / 10);
            }
        }
        let seconds = hour * 3600 + minute * 60 + second;
        moment.time = Some((seconds, nanos));

        moment.offset = match rest {
            [] => None,
            [b'Z' | b'z'] => Some(0),
            [sign @ (b'+' | b'-'), h1, h2, b':', m1, m2] => match (pair(*h1, *h2), pair(*m1, *m2)) {
                (hours @ ..24, minutes @ ..60) => {
                    Some((hours * 3600 + minutes * 60) * if *sign == b'-' { -1 } else { 1 })
                }
                _ => return None,
            },
            _ => return None,
        };
        // A leap second ends a day in UTC.
        if second == 60 && moment.utc_seconds().rem_euclid(DAY) != 0 {
            return None;
        }
        Some(moment)
    }

    /// Like `parse`, and also reads the `time` crate's `2030-01-31 09:00:00.0 +01:00:00`.
    pub fn parse_loosely(text: &str) -> Option<Self> {
        Self::parse(text).or_else(|| {
            let (date, rest) = text.split_once(' ')?;
            let (time, offset) = rest.split_once(' ').unwrap_or((rest, ""));
            Self::parse(&format!("{date}T{time}{}", offset.get(..6).unwrap_or_default()))
        })
    }

    pub const fn utc_seconds(self) -> i64 {
        let days = if let Some(days) = self.date { days } else { 0 };
        let seconds = if let Some((seconds, _)) = self.time { seconds } else { 0 };
        let offset = if let Some(offset) = self.offset { offset } else { 0 };
        days * DAY + seconds - offset
    }

    /// Compares by the date as written when either side has no time.
    pub fn compare(self, other: Self) -> Ordering {
        match (self.time, other.time) {
            (Some((_, a)), Some((_, b))) => (self.utc_seconds(), a).cmp(&(other.utc_seconds(), b)),
            _ => self.date.cmp(&other.date),
        }
    }
}

/// The value of two digits, or a number too large for any part of a date.
const fn pair(tens: u8, ones: u8) -> i64 {
    match (tens, ones) {
        (b'0'..=b'9', b'0'..=b'9') => (tens - b'0') as i64 * 10 + (ones - b'0') as i64,
        _ => 10_000,
    }
}

const fn day_number(year: i64, month: i64, day: i64) -> Option<i64> {
    let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days_in_month = match month {
        2 => 28 + leap as i64,
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    if year > 9999 || day < 1 || day > days_in_month {
        return None;
    }
    // Years that start in March have their leap day last.
    let (year, month) = if month < 3 { (year + 399, month + 9) } else { (year + 400, month - 3) };
    Some(year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day)
}
