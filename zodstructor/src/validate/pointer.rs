//! Paths into a value.

use std::fmt::{self, Write};

/// A JSON Pointer (RFC 6901) such as `/lines/3/quantity`, in the names that serde reads.
///
/// The whole value has the empty pointer.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pointer(pub(crate) String);

impl Pointer {
    /// The pointer as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it points at the whole value.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(crate) fn push_key(&mut self, key: &str) {
        self.0.push('/');
        if key.bytes().any(|byte| byte == b'~' || byte == b'/') {
            self.0.push_str(&key.replace('~', "~0").replace('/', "~1"));
        } else {
            self.0.push_str(key);
        }
    }

    #[inline]
    pub(crate) fn push_index(&mut self, index: usize) {
        let _ = write!(self.0, "/{index}");
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = String> {
        self.0.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"))
    }

    pub(crate) fn parent(&self) -> Option<Self> {
        self.0.rsplit_once('/').map(|(parent, _)| Self(parent.to_owned()))
    }

    /// Whether `other` is this place or lies inside it.
    pub(crate) fn contains(&self, other: &Self) -> bool {
        other.0.strip_prefix(&self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl PartialEq<str> for Pointer {
    fn eq(&self, other: &str) -> bool {
        self.0 == other
    }
}

impl PartialEq<&str> for Pointer {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}
