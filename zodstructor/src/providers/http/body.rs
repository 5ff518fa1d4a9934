//! Request bodies. `serde_json::Value` would sort the keys of a schema and copy every message.

use std::borrow::Cow;

use ::base64::Engine;
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::call::Message;

pub(in crate::providers) enum Node<'a> {
    /// Leaves its key out.
    Absent,
    Text(Cow<'a, str>),
    Raw(&'a RawValue),
    Value(Value),
    List(Vec<Node<'a>>),
    Object(Vec<(&'a str, Node<'a>)>),
}

macro_rules! object {
    ($($key:tt: $value:expr),* $(,)?) => {
        $crate::providers::http::Node::Object(vec![$(($key, $value.into())),*])
    };
}
pub(in crate::providers) use object;

impl<'a> Node<'a> {
    /// Applies one member of a JSON Merge Patch (RFC 7396).
    pub(super) fn merge(&mut self, key: &'a str, value: &'a Value) {
        let Self::Object(members) = self else {
            *self = Self::Object(Vec::new());
            return self.merge(key, value);
        };
        let position = members.iter().position(|(name, _)| *name == key).unwrap_or_else(|| {
            members.push((key, Self::Absent));
            members.len() - 1
        });
        match (&mut members[position].1, value) {
            (Self::Object(_), Value::Object(inner)) if inner.is_empty() => {}
            (node, Value::Object(inner)) if !inner.is_empty() => {
                inner.iter().for_each(|(key, value)| node.merge(key, value));
            }
            (node, Value::Null) => *node = Self::Absent,
            (node, value) => *node = Self::Value(value.clone()),
        }
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent => serializer.serialize_none(),
            Self::Text(text) => text.serialize(serializer),
            Self::Raw(raw) => raw.serialize(serializer),
            Self::Value(value) => value.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Object(members) => serializer.collect_map(
                members.iter().filter(|(_, node)| !matches!(node, Self::Absent)).map(|(key, node)| (key, node)),
            ),
        }
    }
}

macro_rules! conversions {
    ($($variant:ident: $($ty:ty),*;)*) => {$($(
        impl<'a> From<$ty> for Node<'a> {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*)*};
}

conversions! {
    Text: &'a str, &'a String, String, Cow<'a, str>;
    Raw: &'a RawValue;
    Value: bool, u32, f64, Value;
    List: Vec<Node<'a>>;
}

impl<'a, T: Into<Node<'a>>> From<Option<T>> for Node<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}

pub(in crate::providers) fn base64(bytes: &[u8]) -> String {
    ::base64::engine::general_purpose::STANDARD.encode(bytes)
}

#[cfg(feature = "openai")]
pub(in crate::providers) fn data_url(media: &crate::Media) -> Cow<'_, str> {
    use crate::Source;
    match &media.source {
        Source::Bytes(bytes) => format!("data:{};base64,{}", media.media_type, base64(bytes)).into(),
        Source::Url(url) => url.into(),
    }
}

/// Pairs every open tool call with a result. The first carries the feedback, and the rest point to it.
pub(in crate::providers) fn tool_results<C>(
    calls: Vec<C>,
    feedback: &Message,
) -> impl Iterator<Item = (C, Cow<'_, str>)> {
    calls.into_iter().zip([feedback.text()].into_iter().chain(std::iter::repeat("See the first result.".into())))
}

/// All system messages as one text, for protocols that keep them apart.
#[cfg(any(feature = "anthropic", feature = "gemini"))]
pub(in crate::providers) fn system_text(messages: &[Message]) -> Option<String> {
    let texts: Vec<_> = messages
        .iter()
        .filter(|message| message.role == crate::Role::System)
        .map(Message::text)
        .filter(|text| !text.is_empty())
        .collect();
    (!texts.is_empty()).then(|| texts.join("\n\n"))
}
