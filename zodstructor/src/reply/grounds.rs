//! Holding `#[verbatim]` values to the input.

use std::ops::Range;

use crate::validate::{Leaf, Pointer};

/// The input, as far as the reader needs it.
pub(crate) trait Grounds {
    fn locate(&self, leaf: Leaf<'_>, is_number: bool) -> Option<Location>;
}

pub(crate) struct Location {
    pub message: usize,
    pub range: Range<usize>,
}

/// Where a `#[verbatim]` value stands in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Citation {
    /// The value.
    pub path: Pointer,
    /// The index of the message.
    pub message: usize,
    /// The bytes in the [`text`](crate::Message::text) of that message.
    pub range: Range<usize>,
}
