//! Telling the model the shape, once.

use std::sync::Arc;

use serde_json::value::RawValue;

use crate::call::{Message, Part, Role, Route};
use crate::schema::{self, Written, listing};
use crate::shape::{Kind, Shape};

/// All that a request says about a type on one route.
pub(super) struct Prepared {
    pub route: Route,
    pub name: String,
    pub schema: Arc<RawValue>,
    /// Whether the schema is within the provider's limits.
    pub fits: bool,
    pub listing: String,
    /// What to add to the system message.
    instruction: String,
}

impl Prepared {
    pub fn new(shape: &Shape<'_>, route: Route) -> Self {
        let Written { json, fits } = schema::write(shape, shape, route.dialect);
        let listing = listing(shape, shape, route.dialect);
        let mut instruction =
            if route.shows_schema { String::new() } else { format!("Answer with JSON of this type:\n{listing}") };
        if shape.peel().1 {
            instruction.push_str(if instruction.is_empty() { "" } else { "\n" });
            instruction.push_str("If the input holds no such thing, the value is null. Do not make one up.");
        }
        Self { route, name: name(shape), schema: raw(json), fits, listing, instruction }
    }

    /// The user's messages, with the instruction and the examples after their own system text.
    pub fn messages(&self, examples: Vec<Message>, own: &[Message]) -> Vec<Message> {
        let (system, turns) = own.split_at(own.iter().take_while(|message| message.role == Role::System).count());
        let mut messages = Vec::with_capacity(own.len() + examples.len() + 3);
        messages.extend_from_slice(system);
        if !self.instruction.is_empty() {
            match messages.last_mut() {
                Some(system) => append(system, &self.instruction),
                None => messages.push(Message::system(&self.instruction)),
            }
        }
        messages.extend(examples.into_iter().chain(turns.iter().cloned()));
        messages
    }
}

fn append(message: &mut Message, paragraph: &str) {
    match message.parts.last_mut() {
        Some(Part::Text(text)) => text.extend(["\n\n", paragraph]),
        _ => message.parts.push(Part::Text(paragraph.to_owned())),
    }
}

/// Starts a message with a paragraph. Some chat templates refuse two turns of one role in a row.
pub(super) fn prepend(message: &mut Message, paragraph: &str) {
    match message.parts.first_mut() {
        Some(Part::Text(text)) => *text = format!("{paragraph}\n\n{text}"),
        _ => message.parts.insert(0, Part::Text(paragraph.to_owned())),
    }
}

pub(super) fn raw(schema: String) -> Arc<RawValue> {
    RawValue::from_string(schema).expect("the examples of a shape are JSON").into()
}

/// A name that every provider takes for a schema or a tool.
pub(super) fn name(shape: &Shape<'_>) -> String {
    let title = match (shape.title(), shape.core().kind) {
        (Some(title), _) => title.to_owned(),
        (None, Kind::List(item)) => format!("{}List", item.get().title().unwrap_or_default()),
        (None, _) => String::new(),
    };
    let name: String =
        title.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).take(64).collect();
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { "answer".to_owned() }
}
