//! Numbers exactly as written, for questions that floats get wrong.

use std::cmp::Ordering;

use super::is_number;

/// `digits` times ten to the `exponent`, with no trailing zero in `digits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Decimal {
    pub negative: bool,
    digits: u128,
    exponent: i64,
}

impl Decimal {
    /// Reads a JSON number of up to 38 significant digits.
    pub fn parse(text: &str) -> Option<Self> {
        if !is_number(text) {
            return None;
        }
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) =
            mantissa.trim_start_matches('-').split_once('.').unwrap_or((mantissa.trim_start_matches('-'), ""));
        let (mut digits, mut zeros) = (0_u128, 0_u32);
        for digit in whole.bytes().chain(fraction.bytes()).map(|byte| u128::from(byte - b'0')) {
            if digit == 0 {
                zeros += u32::from(digits > 0);
            } else {
                digits = digits.checked_mul(10_u128.checked_pow(zeros + 1)?)?.checked_add(digit)?;
                zeros = 0;
            }
        }
        if digits == 0 {
            return Some(Self { negative: false, digits, exponent: 0 });
        }
        let exponent =
            i64::from(exponent.parse::<i32>().ok()?) + i64::from(zeros) - i64::try_from(fraction.len()).ok()?;
        Some(Self { negative: text.starts_with('-'), digits, exponent })
    }

    /// The magnitude, if it is whole and fits.
    pub fn whole(self) -> Option<u128> {
        self.digits.checked_mul(10_u128.checked_pow(self.exponent.try_into().ok()?)?)
    }

    pub fn is_multiple_of(self, step: Self) -> bool {
        // Beyond 128 factors of ten, more cannot supply a missing factor of two or five.
        let Ok(shift) = u32::try_from((self.exponent - step.exponent).min(128)) else {
            return self.digits == 0;
        };
        let mut divisor = step.digits;
        for factor in [2, 5] {
            for _ in 0..shift {
                divisor /= if divisor.is_multiple_of(factor) { factor } else { 1 };
            }
        }
        self.digits.is_multiple_of(divisor)
    }

    pub fn compare(self, other: Self) -> Ordering {
        let key = |number: Self| {
            let digits = number.digits.to_string();
            (number.digits > 0, number.exponent + digits.len() as i64, digits)
        };
        match (self.negative, other.negative) {
            (false, false) => key(self).cmp(&key(other)),
            (true, true) => key(other).cmp(&key(self)),
            _ => other.negative.cmp(&self.negative),
        }
    }
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}e{}", if self.negative { "-" } else { "" }, self.digits, self.exponent)
    }
}
