//! Which form the next re-ask takes.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::feedback;
use super::parts::{Draft, Parts, Response};
use super::prompt::{self, Prepared};
use crate::call::{Message, Reply, Role};
use crate::reply::decode::Decode;
use crate::reply::{Citation, Mend, Reader, Reading};
use crate::schema;
use crate::validate::{Pointer, ValidationError};

/// The form of a re-ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reask {
    /// Asks for the bad parts only, and does not show the model its reply, which it would copy.
    PartsAfresh,
    /// Asks for the bad parts only, after the model's reply.
    Parts,
    /// Asks for the whole value, after the model's reply.
    Whole,
    /// Asks for the whole value, lists its type again, and does not show the reply.
    WholeAfresh,
}

impl Reask {
    fn is_for_parts(self) -> bool {
        matches!(self, Self::PartsAfresh | Self::Parts)
    }
}

/// In the order in which they are tried.
const FORMS: [Reask; 4] = [Reask::PartsAfresh, Reask::Parts, Reask::Whole, Reask::WholeAfresh];
/// A longer reply is not shown again: the issues and their surroundings say enough.
const LONGEST_SHOWN: usize = 64 << 10;
/// A longer turn is not worth its tokens before a cheaper form has been tried.
const LONGEST_CONTINUED: usize = 2 << 10;

/// What is known after the replies so far.
#[derive(Default)]
pub(super) struct Repair {
    draft: Option<Draft>,
    /// The draft as a turn of the model, if it can be shown.
    turn: Option<Message>,
    /// The bad parts of the draft while a request is open, if there is a good rest beside them.
    bad: Option<Parts>,
    /// Each form that was sent, and the paths that were bad then.
    sent: Vec<(Reask, Vec<Pointer>)>,
}

/// A value that fits its type. The user's checks may still overrule it.
#[derive(Default)]
pub(super) struct Accepted {
    pub json: String,
    pub citations: Vec<Citation>,
    turn: Option<Message>,
}

impl Repair {
    pub fn error(&self) -> Option<&ValidationError> {
        self.draft.as_ref().map(|draft| &draft.error)
    }

    pub fn asks_for_parts(&self) -> bool {
        self.asked().is_some()
    }

    /// Whether the reply to the open request must be held against the draft.
    pub fn has_rest(&self) -> bool {
        self.bad.is_some()
    }

    fn asked(&self) -> Option<&Parts> {
        self.bad.as_ref().filter(|_| self.sent.last().is_some_and(|(form, _)| form.is_for_parts()))
    }

    pub fn asked_paths(&self) -> Vec<Pointer> {
        self.asked().map(Parts::paths).unwrap_or_default()
    }

    /// Reads a reply, as parts of the draft or as a new one. Returns the mends, and the value if it is valid.
    pub fn read(
        &mut self,
        reply: &Reply,
        reader: Reader<'static, '_>,
        decode: Decode<'_>,
    ) -> (Vec<Mend>, Option<Accepted>) {
        let sort = if self.asks_for_parts() { Parts::sort } else { Parts::sort_whole };
        let response =
            self.bad.take().zip(self.draft.as_ref()).map(|(parts, draft)| sort(&parts, &reply.text, draft, reader));
        let (text, patches) = match (response, self.draft.take()) {
            (Some(Response::Neither), draft) => {
                self.draft = draft;
                return (Vec::new(), None);
            }
            (Some(Response::Patches(new)), Some(Draft { text, mut patches, .. })) => {
                patches.retain(|old| !new.iter().any(|new| new.path.contains(&old.path)));
                patches.extend(new);
                (Some(text), patches)
            }
            _ => (None, Vec::new()),
        };
        let Reading { error, mends, citations, json } =
            reader.read(text.as_ref().unwrap_or(&reply.text), &patches, decode);
        // A signature covers the messages before it, and earlier re-asks are not sent again.
        let echo = reply.echo.clone().filter(|_| self.sent.is_empty());
        let shown = if text.is_some() { &json } else { &reply.text };
        // No provider takes an empty turn.
        let turn = (!shown.trim().is_empty() && shown.len() <= LONGEST_SHOWN)
            .then(|| Message { echo, ..Message::assistant(shown) });
        let Some(error) = error else { return (mends, Some(Accepted { json, citations, turn })) };
        self.turn = turn;
        self.draft = Some(Draft { text: text.unwrap_or_else(|| reply.text.clone()), patches, json, error });
        (mends, None)
    }

    /// Takes note of what the user's checks have against a value as a whole.
    pub fn overrule(&mut self, accepted: Accepted, error: ValidationError) {
        self.discard(error);
        self.turn = accepted.turn;
    }

    /// Takes note of a reply that could not be used at all.
    pub fn discard(&mut self, error: ValidationError) {
        if self.bad.take().is_none() {
            (self.draft, self.turn) =
                (Some(Draft { text: String::new(), patches: Vec::new(), json: String::new(), error }), None);
        }
    }

    /// The route has changed, so the draft is in other wire forms and its turn may not be sent back.
    pub fn change_route(&mut self) {
        self.bad = None;
        if let Some(Draft { error, .. }) = self.draft.take() {
            self.discard(error);
        }
    }

    /// Adds the re-ask to `messages`, if there is a draft, and returns the schema to ask for.
    pub fn ask(
        &mut self,
        first: Option<Reask>,
        prepared: &Prepared,
        reader: Reader<'static, '_>,
        messages: &mut Vec<Message>,
    ) -> Arc<RawValue> {
        let mut schema = Arc::clone(&prepared.schema);
        let Some(draft) = &self.draft else { return schema };
        let dialect = prepared.route.dialect;
        self.bad = Parts::of(draft, reader, prepared.route);
        let parts = self
            .bad
            .as_ref()
            .map(|parts| (parts.with_shape(|shape| schema::write(shape, reader.shape, dialect)), parts));
        let parts = parts.filter(|(written, _)| written.fits);

        let applies = |form: &Reask| match form {
            Reask::Parts => parts.is_some() && self.turn.is_some(),
            Reask::PartsAfresh => parts.is_some(),
            Reask::Whole => self.turn.is_some(),
            Reask::WholeAfresh => true,
        };
        let paths: Vec<_> = draft.error.issues().iter().map(|issue| issue.path.clone()).collect();
        let uses = |form: &Reask| self.sent.iter().filter(|sent| sent.0 == *form && sent.1 == paths).count();
        // Providers want a turn with tool calls or signed reasoning continued, not dropped.
        let has_echo =
            self.turn.as_ref().is_some_and(|turn| turn.echo.is_some()) && draft.text.len() <= LONGEST_CONTINUED;
        let forms = first.or(has_echo.then_some(Reask::Parts)).into_iter().chain(FORMS);
        let form = forms.filter(applies).min_by_key(uses).unwrap_or(Reask::WholeAfresh);

        let has_reply = matches!(form, Reask::Parts | Reask::Whole);
        let mut text = match parts.filter(|_| form.is_for_parts()) {
            Some((written, parts)) => {
                schema = prompt::raw(written.json);
                let listing = parts.with_shape(|shape| schema::listing(shape, reader.shape, dialect));
                feedback::parts(&draft.error, parts, has_reply, &listing)
            }
            None => feedback::whole(&draft.error, has_reply, (form == Reask::WholeAfresh).then_some(&prepared.listing)),
        };
        // With every form used up, at least the words must differ.
        if self.sent.iter().any(|sent| sent.0 == form && sent.1 == paths) {
            text = format!("{} answers so far were not valid. {text}", self.sent.len() + 1);
        }
        self.sent.push((form, paths));

        // A model goes by what it has read last, so the input comes after the issues.
        match (messages.last_mut().filter(|last| last.role == Role::User), self.turn.clone().filter(|_| has_reply)) {
            (Some(input), None) => prompt::prepend(input, &text),
            (_, turn) => messages.extend(turn.into_iter().chain([Message::user(text)])),
        }
        schema
    }
}
