//! Schemas as `const &str`.
//!
//! The length of an array cannot depend on a type parameter. So a schema is first written into one
//! large draft, which never reaches the binary, and then copied into the smallest tier that holds it.

use super::Dialect;
use super::writer::write_into;
use crate::shape::Link;
use crate::text::Text;

const CAPACITY: usize = 1 << 19;

/// A schema in a buffer of the largest size.
pub struct Draft {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Draft {
    /// The draft of `JSON_SCHEMA`.
    pub const fn generic(shape: Link<'_>) -> Self {
        Self::write(shape, &Dialect::GENERIC)
    }

    /// The draft of `STRICT_JSON_SCHEMA`.
    pub const fn strict(shape: Link<'_>) -> Self {
        Self::write(shape, &Dialect::OPENAI)
    }

    const fn write(shape: Link<'_>, dialect: &Dialect) -> Self {
        let mut draft = Self { bytes: [0; CAPACITY], len: 0 };
        let mut out = Text::new(&mut draft.bytes);
        write_into(shape.get(), shape.get(), dialect, &mut out);
        draft.len = out.len();
        assert!(draft.len <= CAPACITY, "a schema constant holds at most 512 KiB");
        draft
    }

    pub(crate) const fn len(&self) -> usize {
        self.len
    }

    pub(crate) const fn tier<const N: usize>(&self) -> [u8; N] {
        let mut tier = [0; N];
        tier.split_at_mut(self.len).0.copy_from_slice(self.bytes.split_at(self.len).0);
        tier
    }
}

/// The text of a draft constant, for use as the value of another constant.
macro_rules! finish {
    ($draft:expr) => {{
        // Only the arm that is taken allocates its tier.
        let tier: &'static [u8] = const {
            match $draft.len() {
                ..=256 => &$draft.tier::<256>() as &[u8],
                ..=1024 => &$draft.tier::<1024>(),
                ..=4096 => &$draft.tier::<4096>(),
                ..=16384 => &$draft.tier::<16384>(),
                ..=65536 => &$draft.tier::<65536>(),
                _ => &$draft.tier::<{ 1 << 19 }>(),
            }
        };
        match str::from_utf8(tier.split_at($draft.len()).0) {
            Ok(text) => text,
            Err(_) => panic!("only whole characters are written"),
        }
    }};
}
pub(crate) use finish;
