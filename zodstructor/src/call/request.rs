use std::sync::Arc;

use serde_json::value::RawValue;

use super::{Message, Route};

/// One call of a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The model, if the user named one.
    pub model: Option<String>,
    /// The whole conversation. Where the route needs it, the system message lists the type.
    pub messages: Vec<Message>,
    /// One of the routes in the provider's [`Capabilities`](super::Capabilities).
    pub route: Route,
    /// A name for the schema or the tool: 1 to 64 of `A-Z a-z 0-9 _ -`, starting with a letter or `_`.
    pub name: String,
    /// The schema in the route's dialect, as text because the order of its keys matters.
    pub schema: Arc<RawValue>,
    /// The sampling temperature, if the user set one.
    pub temperature: Option<f64>,
    /// The cap on output tokens, if the user set one.
    pub max_tokens: Option<u32>,
    /// The longest reply that will be read.
    pub max_reply_bytes: usize,
    /// Whether a rate limit should come back at once as an error, because a batch waits it out for all its calls.
    pub is_paced: bool,
}
