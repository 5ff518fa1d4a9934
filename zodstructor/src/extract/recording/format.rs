//! The lines of a recording. What is written here must stay readable, so it has types of its own.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::call::{Finish, Media, Message, Mode, Part, Reply, Route, Source, Usage};
use crate::error::{Error, ErrorKind};
use crate::extract::tape::{Cue, Replayed};
use crate::schema::Dialect;
use crate::shape::{Kind, Shape, UNTITLED};

pub(super) const FORMAT: &str = "zodstructor-recording";
pub(super) const VERSION: u64 = 1;

/// The first line.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub format: String,
    pub version: u64,
}

/// Each further line.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    call: Call,
    mode: String,
    dialect: String,
    outcome: Outcome,
    /// Input, output, cached and reasoning.
    tokens: [u64; 4],
}

#[derive(Serialize, Deserialize)]
pub(super) struct Call {
    #[serde(rename = "type")]
    pub name: String,
    /// Each role, and its text.
    pub input: Vec<(String, String)>,
    pub client: u8,
    pub attempt: u32,
}

/// A call with a hash for each text, which is all that is kept of one that holds a key.
pub(super) type Key = (String, Vec<(String, String)>, u8, u32);

const WITHHELD: &str = "[withheld, as it holds a key] ";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Reply(String),
    Truncated(String),
    Refused { text: String, reason: String },
    Faulty { text: String, reason: String },
    Error { kind: String, message: String, status: Option<u16>, retry_after_ms: Option<u64> },
}

const MODES: [(&str, Mode); 4] = [
    ("json_schema", Mode::JsonSchema),
    ("json_object", Mode::JsonObject),
    ("tool_call", Mode::ToolCall),
    ("prompt", Mode::Prompt),
];

const DIALECTS: [(&str, &Dialect); 8] = [
    ("generic", &Dialect::GENERIC),
    ("object", &Dialect::OBJECT),
    ("cautious", &Dialect::CAUTIOUS),
    ("cautious_anthropic", &Dialect::CAUTIOUS_ANTHROPIC),
    ("openai", &Dialect::OPENAI),
    ("anthropic", &Dialect::ANTHROPIC),
    ("gemini", &Dialect::GEMINI),
    ("gemini_openapi", &Dialect::GEMINI_OPENAPI),
];

impl Call {
    pub fn new(cue: &Cue<'_>, redact: &dyn Fn(&mut String)) -> Self {
        let turn = |message: &Message| {
            let part = |part: &Part| match part {
                Part::Text(text) => text.clone(),
                Part::Media(media) => stand_in(media),
            };
            // A checkout on another system may change the line ends of the inputs.
            let text = message.parts.iter().map(part).collect::<Vec<_>>().join("\n\n").replace("\r\n", "\n");
            let mut clean = text.clone();
            redact(&mut clean);
            (
                message.role.as_str().to_owned(),
                if clean == text { text } else { WITHHELD.to_owned() + &hash(text.as_bytes()) },
            )
        };
        let (input, client) = (cue.input.iter().map(turn).collect(), cue.client.try_into().unwrap_or(u8::MAX));
        Self { name: type_name(cue.shape), input, client, attempt: cue.attempt }
    }

    pub fn key(&self) -> Key {
        let hashed = |(role, text): &(String, String)| {
            (role.clone(), text.strip_prefix(WITHHELD).map_or_else(|| hash(text.as_bytes()), str::to_owned))
        };
        (self.name.clone(), self.input.iter().map(hashed).collect(), self.client, self.attempt)
    }
}

/// Tells apart the types that one program may extract from one text.
fn type_name(shape: &Shape<'_>) -> String {
    let (core, nullable) = shape.peel();
    let name = match (shape.title().filter(|title| *title != UNTITLED), core.kind) {
        (Some(title), _) => title.to_owned(),
        (_, Kind::List(item)) => {
            format!("[{}]", item.get().title().map_or_else(|| type_name(item.get()), str::to_owned))
        }
        (_, Kind::Struct(object)) => {
            format!("{{{}}}", Vec::from_iter(object.fields.iter().map(|field| field.name)).join(","))
        }
        (_, Kind::Bool) => "boolean".to_owned(),
        (_, Kind::Integer(_) | Kind::F32 | Kind::F64) => "number".to_owned(),
        (_, Kind::String) => "string".to_owned(),
        (_, Kind::Map(..)) => "map".to_owned(),
        _ => "value".to_owned(),
    };
    name + if nullable { "?" } else { "" }
}

impl Entry {
    pub fn new(cue: &Cue<'_>, route: Route, outcome: Result<&Reply, &Error>, redact: &dyn Fn(&mut String)) -> Self {
        let clean = |text: &str| {
            let mut text = text.to_owned();
            redact(&mut text);
            text
        };
        let usage = outcome.map_or_else(Error::usage, |reply| reply.usage);
        let outcome = match outcome.map(|reply| (clean(&reply.text), &reply.finish)) {
            Ok((text, Finish::Stop)) => Outcome::Reply(text),
            Ok((text, Finish::Length)) => Outcome::Truncated(text),
            Ok((text, Finish::Refusal(reason))) => Outcome::Refused { text, reason: clean(reason) },
            Ok((text, Finish::Faulty(reason))) => Outcome::Faulty { text, reason: clean(reason) },
            Err(error) => Outcome::Error {
                kind: name_of(&ErrorKind::NAMES, error.kind()),
                message: clean(&error.0.message),
                status: error.status(),
                retry_after_ms: error.retry_after().and_then(|wait| wait.as_millis().try_into().ok()),
            },
        };
        Self {
            call: Call::new(cue, redact),
            mode: name_of(&MODES, route.mode),
            dialect: name_of(&DIALECTS, route.dialect),
            outcome,
            tokens: [usage.input_tokens, usage.output_tokens, usage.cached_tokens, usage.reasoning_tokens],
        }
    }

    pub fn into_parts(self) -> Result<(Key, Replayed), String> {
        let [input_tokens, output_tokens, cached_tokens, reasoning_tokens] = self.tokens;
        let usage = Usage { input_tokens, output_tokens, cached_tokens, reasoning_tokens };
        let reply = |text, finish| Ok(Reply { text, finish, usage, echo: None });
        let outcome = match self.outcome {
            Outcome::Reply(text) => reply(text, Finish::Stop),
            Outcome::Truncated(text) => reply(text, Finish::Length),
            Outcome::Refused { text, reason } => reply(text, Finish::Refusal(reason)),
            Outcome::Faulty { text, reason } => reply(text, Finish::Faulty(reason)),
            Outcome::Error { kind, message, status, retry_after_ms } => {
                let mut error = Error::new(named(&ErrorKind::NAMES, &kind)?, message).with_usage(usage);
                (error.0.status, error.0.retry_after) = (status, retry_after_ms.map(Duration::from_millis));
                Err(error)
            }
        };
        Ok((self.call.key(), (Route::new(named(&MODES, &self.mode)?, named(&DIALECTS, &self.dialect)?), outcome)))
    }
}

fn name_of<T: PartialEq>(table: &[(&str, T)], value: T) -> String {
    table.iter().find(|(_, known)| *known == value).map_or("", |(name, _)| name).to_owned()
}

fn named<T: Copy>(table: &[(&str, T)], name: &str) -> Result<T, String> {
    table.iter().find(|(known, _)| *known == name).map(|(_, value)| *value).ok_or(format!("{name:?} is not known"))
}

/// A URL may hold a token, so it is hashed as a file is.
fn stand_in(media: &Media) -> String {
    let bytes = match &media.source {
        Source::Bytes(bytes) => bytes,
        Source::Url(url) => url.as_bytes(),
    };
    format!("[{} {}]", media.media_type, hash(bytes))
}

/// FNV-1a, because the standard library's hashes may change.
fn hash(bytes: &[u8]) -> String {
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, mix))
}
