//! The user's messages, and where a `#[verbatim]` value stands in them.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::passage::Passage;
use crate::call::{Message, Role};
use crate::reply::{Grounds, Location};
use crate::validate::Leaf;

/// Values mostly come in the order of the text, so a search starts this far before the last find.
const NEARBY: usize = 4096;

pub(super) struct Input {
    pub messages: Vec<Message>,
    /// Each turn of the user, with its index.
    passages: OnceLock<Vec<(usize, Passage)>>,
    last_found: AtomicUsize,
}

impl Input {
    pub fn new(messages: Vec<Message>) -> Self {
        Self { messages, passages: OnceLock::new(), last_found: AtomicUsize::new(0) }
    }

    fn turns(&self) -> impl Iterator<Item = (usize, &Message)> {
        self.messages.iter().enumerate().filter(|(_, message)| message.role == Role::User)
    }

    /// The text of the user's turns, with a blank line between them.
    pub fn text(&self) -> String {
        self.turns().map(|(_, turn)| turn.text()).collect::<Vec<_>>().join("\n\n")
    }
}

impl Grounds for Input {
    fn locate(&self, leaf: Leaf<'_>, is_number: bool) -> Option<Location> {
        let passages = self
            .passages
            .get_or_init(|| self.turns().map(|(index, turn)| (index, Passage::new(&turn.text()))).collect());
        let wanted = match leaf {
            Leaf::Text(text) => text.to_owned(),
            Leaf::Number(number) => number.to_string(),
            Leaf::Count(_) => return None,
        };
        passages.iter().find_map(|(message, passage)| {
            let find = |from| passage.places(&wanted, is_number, from).next();
            let range = find(self.last_found.load(Relaxed).saturating_sub(NEARBY)).or_else(|| find(0))?;
            if !is_number {
                self.last_found.store(range.start, Relaxed);
            }
            Some(Location { message: *message, range })
        })
    }
}
