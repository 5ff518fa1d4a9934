//! Decoding JSON that has been read or written here.

use serde::Deserialize;
use serde_json::de::StrRead;

/// A deserializer of canonical JSON, whose depth the reader has limited already.
pub fn deserializer(json: &str) -> serde_json::Deserializer<StrRead<'_>> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    deserializer.disable_recursion_limit();
    deserializer
}

/// Decodes canonical JSON.
pub fn from_json<'de, T: Deserialize<'de>>(json: &'de str) -> Result<T, serde_json::Error> {
    T::deserialize(&mut deserializer(json))
}
