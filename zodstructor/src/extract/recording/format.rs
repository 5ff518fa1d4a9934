//! The lines of a recording. What is written here must stay readable, so it has types of its own.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::call::{Finish, Media, Message, Mode, Part, Reply, Route, Source, Usage};
use crate::error::{Error, ErrorKind};
use crate::extract::prompt;
use crate::extract::tape::{Cue, Replayed};
use crate::schema::Dialect;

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
    call: Key,
    mode: String,
    dialect: String,
    outcome: Outcome,
    /// Input, output, cached and reasoning.
    tokens: [u64; 4],
}

#[derive(Serialize, Deserialize, PartialEq, Eq, Hash)]
pub(super) struct Key {
    #[serde(rename = "type")]
    pub name: String,
    /// Each role, and its text.
    pub input: Vec<(String, String)>,
    pub client: u8,
    pub attempt: u32,
}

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

impl Key {
    pub fn new(cue: &Cue<'_>, redact: &dyn Fn(&mut String)) -> Self {
        let turn = |message: &Message| {
            let part = |part: &Part| match part {
                Part::Text(text) => text.clone(),
                Part::Media(media) => stand_in(media),
            };
            let mut text = message.parts.iter().map(part).collect::<Vec<_>>().join("\n\n");
            redact(&mut text);
            // A checkout on another system may change the line ends of the inputs.
            (message.role.as_str().to_owned(), text.replace("\r\n", "\n"))
        };
        let input = cue.input.iter().map(turn).collect();
        Self {
            name: prompt::name(cue.shape),
            input,
            client: cue.client.try_into().unwrap_or(u8::MAX),
            attempt: cue.attempt,
        }
    }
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
            call: Key::new(cue, redact),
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
        Ok((self.call, (Route::new(named(&MODES, &self.mode)?, named(&DIALECTS, &self.dialect)?), outcome)))
    }
}

fn name_of<T: PartialEq>(table: &[(&str, T)], value: T) -> String {
    table.iter().find(|(_, known)| *known == value).map_or("", |(name, _)| name).to_owned()
}

fn named<T: Copy>(table: &[(&str, T)], name: &str) -> Result<T, String> {
    table.iter().find(|(known, _)| *known == name).map(|(_, value)| *value).ok_or(format!("{name:?} is not known"))
}

/// Names a file by its FNV-1a hash, which will never change. A URL may hold a token, so it is hashed too.
fn stand_in(media: &Media) -> String {
    let bytes = match &media.source {
        Source::Bytes(bytes) => bytes,
        Source::Url(url) => url.as_bytes(),
    };
    let hash = bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3));
    format!("[{} {hash:016x}]", media.media_type)
}
