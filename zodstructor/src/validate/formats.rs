//! The formats of `#[format(..)]`, for shapes written by hand.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use email_address::{EmailAddress, Options};

use crate::shape::{Format, Keyword, Measure, Moment};

const fn standard(name: &'static str, noun: &'static str, matches: fn(&str) -> bool) -> Format<'static> {
    Format::new(Keyword::Format(name), noun, matches)
}

/// A format that is exactly a pattern, which must mean the same in ECMA-262 and in `regex`.
macro_rules! patterned {
    ($noun:expr, $source:expr) => {
        $crate::shape::Format::new($crate::shape::Keyword::Pattern($source), $noun, |text| {
            static MATCHER: $crate::validate::Matcher = $crate::validate::Matcher::new($source);
            MATCHER.is_match(text)
        })
    };
}
pub(crate) use patterned;

/// An RFC 5321 mailbox.
pub const EMAIL: Format = standard("email", "an email address", is_email);

/// An RFC 3986 URI, with a scheme.
pub const URI: Format = standard("uri", "an absolute URL", |text| iri_string::types::UriStr::new(text).is_ok());

/// A UUID with hyphens, in either letter case.
pub const UUID: Format = standard("uuid", "a UUID", |text| {
    let fits = |(index, byte): (usize, u8)| {
        if matches!(index, 8 | 13 | 18 | 23) { byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    text.len() == 36 && text.bytes().enumerate().all(fits)
});

/// An RFC 3339 date and time, with an offset.
pub const DATE_TIME: Format = standard("date-time", "a date and time as YYYY-MM-DDThh:mm:ssZ", |text| {
    matches!(Moment::parse(text), Some(Moment { date: Some(_), offset: Some(_), .. }))
})
.measuring(Measure::Moment);

/// An RFC 3339 date.
pub const DATE: Format =
    standard("date", "a date as YYYY-MM-DD", |text| matches!(Moment::parse(text), Some(Moment { time: None, .. })))
        .measuring(Measure::Moment);

/// An RFC 3339 time of day, with an offset.
pub const TIME: Format = standard("time", "a time as hh:mm:ssZ", |text| {
    matches!(Moment::parse(text), Some(Moment { date: None, offset: Some(_), .. }))
});

/// An RFC 3339 duration.
pub const DURATION: Format = standard("duration", "an ISO 8601 duration such as P1DT2H", is_duration);

/// An IPv4 or IPv6 address.
pub const IP: Format =
    Format::new(Keyword::Either("ipv4", "ipv6"), "an IP address", |text| text.parse::<IpAddr>().is_ok());

/// An IPv4 address.
pub const IPV4: Format = standard("ipv4", "an IPv4 address", |text| text.parse::<Ipv4Addr>().is_ok());

/// An IPv6 address.
pub const IPV6: Format = standard("ipv6", "an IPv6 address", |text| text.parse::<Ipv6Addr>().is_ok());

/// An RFC 1123 host name. With the `idna` feature, Punycode labels are checked as well.
pub const HOSTNAME: Format = standard("hostname", "a host name", is_hostname);

pub(crate) const BASE64_PATTERN: &str = "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$";

/// Base64 in the standard alphabet, padded.
pub const BASE64: Format =
    Format { keyword: Keyword::Encoding("base64", BASE64_PATTERN), ..patterned!("base64 text", BASE64_PATTERN) };

/// A CUID.
pub const CUID: Format = patterned!("a CUID", "^[cC][0-9a-zA-Z]{8,}$");

/// A CUID2.
pub const CUID2: Format = patterned!("a CUID2", "^[0-9a-z]+$");

/// A ULID, in either letter case.
pub const ULID: Format = patterned!("a ULID", "^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$");

/// A Nano ID of the default length and alphabet.
pub const NANOID: Format = patterned!("a Nano ID", "^[A-Za-z0-9_-]{21}$");

/// The three parts of a JSON Web Token. The signature is not verified.
pub const JWT: Format = patterned!("a JSON Web Token", r"^e[wy][A-Za-z0-9_-]+\.[A-Za-z0-9_-]+\.[A-Za-z0-9_-]*$");

/// One or more emoji.
pub const EMOJI: Format = patterned!(
    "emoji",
    "^((\\p{Extended_Pictographic}|\\p{Emoji_Presentation}|[0-9#*]\u{fe0f}?\u{20e3})[\u{200d}\u{fe0f}\u{e0020}-\u{e007f}]*)+$"
);

fn is_email(text: &str) -> bool {
    // The crate also takes display names and non-ASCII addresses, which `email` does not.
    is_everyday_email(text.as_bytes())
        || text.is_ascii() && EmailAddress::parse_with_options(text, Options::default().without_display_text()).is_ok()
}

/// Short words joined by single marks and one `@`. The full parser costs more than the rest of a small reply.
fn is_everyday_email(text: &[u8]) -> bool {
    let (mut is_in_domain, mut needs_word) = (false, true);
    for byte in text {
        match byte {
            _ if byte.is_ascii_alphanumeric() => needs_word = false,
            b'.' | b'-' if !needs_word => needs_word = true,
            b'@' | b'_' | b'+' if !needs_word && !is_in_domain => (is_in_domain, needs_word) = (*byte == b'@', true),
            _ => return false,
        }
    }
    is_in_domain && !needs_word && text.len() <= 64
}

fn is_duration(text: &str) -> bool {
    /// Whether the text is numbers with units, and the units are a run from `units`.
    fn is_run(text: &str, units: &str) -> bool {
        let parts = text.split_inclusive(|c: char| !c.is_ascii_digit());
        let found: Option<String> =
            parts.map(|part| part.chars().skip(1).last().filter(|unit| !unit.is_ascii_digit())).collect();
        found.is_some_and(|found| !found.is_empty() && units.contains(&found))
    }
    let Some(rest) = text.strip_prefix('P') else { return false };
    match rest.split_once('T') {
        Some((date, time)) => (date.is_empty() || is_run(date, "YMD")) && is_run(time, "HMS"),
        None => is_run(rest, "YMD") || is_run(rest, "W"),
    }
}

fn is_hostname(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && !label.starts_with('-')
            && !label.ends_with('-')
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let valid = text.len() <= 253 && text.split('.').all(is_label);
    #[cfg(feature = "idna")]
    let valid = valid && text.split('.').all(punycode::is_valid);
    valid
}

#[cfg(feature = "idna")]
mod punycode {
    use idna::uts46::{AsciiDenyList, Hyphens, Uts46};

    pub fn is_valid(label: &str) -> bool {
        if !label.get(..4).is_some_and(|prefix| prefix.eq_ignore_ascii_case("xn--")) {
            return true;
        }
        let (decoded, result) = Uts46::new().to_unicode(label.as_bytes(), AsciiDenyList::STD3, Hyphens::Check);
        let chars: Vec<char> = decoded.chars().collect();
        result.is_ok() && (0..chars.len()).all(|index| fits_context(&chars, index))
    }

    /// The exceptions and contextual rules of RFC 5892, which UTS #46 leaves out.
    fn fits_context(label: &[char], index: usize) -> bool {
        let (before, after) = (label[..index].last(), label.get(index + 1));
        let is_japanese = |c: &char| matches!(c, '\u{3041}'..='\u{30fa}' | '\u{3400}'..='\u{9fff}');
        match label[index] {
            '\u{b7}' => before == Some(&'l') && after == Some(&'l'),
            '\u{375}' => matches!(after, Some('\u{370}'..='\u{3ff}')),
            '\u{5f3}' | '\u{5f4}' => matches!(before, Some('\u{591}'..='\u{5f4}')),
            '\u{30fb}' => label.iter().any(is_japanese),
            '\u{640}' | '\u{7fa}' | '\u{302e}' | '\u{302f}' | '\u{3031}'..='\u{3035}' | '\u{303b}' => false,
            _ => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_for_emails_takes_nothing_that_the_parser_refuses() {
        let mut rng = fastrand::Rng::with_seed(1);
        let texts = (0..200_000)
            .map(|_| (0..rng.usize(..10)).map(|_| char::from(rng.choice(*b"aaZ09.-_+@").unwrap())).collect());
        let taken: Vec<String> = texts.filter(|text: &String| is_everyday_email(text.as_bytes())).collect();
        assert!(taken.len() > 1000 && taken.iter().all(|text| EmailAddress::is_valid(text)));
    }
}
