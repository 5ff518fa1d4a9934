//! Joining the lists of overlapping parts.
//!
//! Equal items are not always duplicates: a receipt may list two coffees. So two items are taken
//! for one only as often as the shared text accounts for them.

use std::collections::HashMap;
use std::ops::Range;

use crate::extract::passage::{Passage, folded};
use crate::json::{Json, Type, fingerprint};

#[derive(Clone, Copy)]
pub(super) struct Item<'t> {
    pub part: usize,
    /// In the list of that part.
    pub index: usize,
    pub json: Json<'t>,
}

/// Takes each part's place in `text`, and its list.
pub(super) fn join<'t>(text: &str, parts: impl Iterator<Item = (Range<usize>, Json<'t>)>) -> Vec<Item<'t>> {
    let mut joined: Vec<Item<'t>> = Vec::new();
    // The part before: its end, its text, and where its items stand in `joined`.
    let (mut end, mut earlier_text, mut earlier) = (0, Text::new(""), Vec::<usize>::new());
    for (part, (range, list)) in parts.enumerate() {
        let own_text = Text::new(&text[range.clone()]);
        let overlap = Text::new(text.get(range.start..end).unwrap_or_default());
        let old: Vec<_> = earlier.iter().map(|place| Side::new(joined[*place].json, &earlier_text, &overlap)).collect();
        let new: Vec<_> = list.items().map(|json| Side::new(json, &own_text, &overlap)).collect();
        let border = Border { old: &old, new: &new, overlap: overlap.1.folded() };

        let place = |(index, twin): (usize, Option<usize>)| {
            let item = Item { part, index, json: new[index].json };
            let Some(twin) = twin else {
                joined.push(item);
                return joined.len() - 1;
            };
            if !border.old_covers(twin, index) {
                joined[earlier[twin]] = item;
            }
            earlier[twin]
        };
        earlier = border.twins().into_iter().enumerate().map(place).collect();
        (end, earlier_text) = (range.end, own_text);
    }
    joined
}

/// A text in which only whole words count.
struct Text<'t>(&'t str, Passage);

impl<'t> Text<'t> {
    fn new(text: &'t str) -> Self {
        Self(text, Passage::new(text))
    }

    fn places(&self, leaf: Json<'_>) -> impl Iterator<Item = Range<usize>> {
        let is_inside_word = |at: usize| {
            let around = self.0.as_bytes().get(at.wrapping_sub(1)..=at);
            around.is_some_and(|pair| pair.iter().all(u8::is_ascii_alphabetic))
        };
        let places = self.1.places(&leaf.text(), leaf.ty() == Type::Number, 0);
        places.filter(move |place| !is_inside_word(place.start) && !is_inside_word(place.end))
    }
}

/// An item on one side of a border.
struct Side<'t> {
    json: Json<'t>,
    /// The longest of its values that stands in its part. `None` if it is all in the model's own words.
    anchor: Option<String>,
    /// How many such items the overlap could hold.
    copies: usize,
}

impl<'t> Side<'t> {
    fn new(json: Json<'t>, part: &Text<'_>, overlap: &Text<'_>) -> Self {
        let mut found = leaves(json);
        found.retain(|leaf| part.places(*leaf).next().is_some());
        found.sort_by_key(|leaf| std::cmp::Reverse(leaf.source().len()));
        // A `1` that the model worked out may stand anywhere by chance.
        let telling = found.iter().enumerate().filter(|(rank, leaf)| *rank == 0 || leaf.source().len() > 1);
        let copies = telling.map(|(_, leaf)| overlap.places(*leaf).count()).min();
        let anchor = found.first().map(|leaf| folded(&leaf.text()));
        Self { json, anchor, copies: copies.unwrap_or(usize::from(!overlap.0.trim().is_empty())) }
    }
}

struct Border<'b> {
    old: &'b [Side<'b>],
    new: &'b [Side<'b>],
    overlap: &'b str,
}

#[derive(Default)]
struct Pairs<'b> {
    /// The old item for each new one.
    twins: HashMap<usize, usize>,
    uses: HashMap<&'b Option<String>, usize>,
}

impl<'b> Border<'b> {
    /// For each new item, the old one that it repeats.
    fn twins(&self) -> Vec<Option<usize>> {
        let (olds, news) = (self.old.len(), self.new.len());
        // Models mostly keep the order of the text, so that one list ends as the next begins.
        let in_order = |count: usize| {
            let mut pairs = Pairs::default();
            (0..count).all(|new| self.pair(olds - count + new, new, true, &mut pairs)).then_some(pairs)
        };
        let mut pairs = (1..=olds.min(news)).rev().find_map(in_order).unwrap_or_default();
        let mut free_olds: Vec<_> = (0..olds - pairs.twins.len()).rev().collect();
        for may_be_cut in [false, true] {
            for new in 0..news {
                if self.new[new].anchor.is_some()
                    && !pairs.twins.contains_key(&new)
                    && let Some(at) = free_olds.iter().position(|old| self.pair(*old, new, may_be_cut, &mut pairs))
                {
                    free_olds.remove(at);
                }
            }
        }
        (0..news).map(|new| pairs.twins.get(&new).copied()).collect()
    }

    /// Takes two unpaired items for one, if the overlap accounts for that.
    fn pair(&self, old: usize, new: usize, may_be_cut: bool, pairs: &mut Pairs<'b>) -> bool {
        let (earlier, later) = (&self.old[old], &self.new[new]);
        if earlier.copies + later.copies == 0 {
            return false;
        }
        let lesser = match (self.old_covers(old, new), self.new_covers(old, new)) {
            (true, true) => later,
            (true, false) if may_be_cut && !is_blank(later.json) => later,
            (false, true) if may_be_cut && !is_blank(earlier.json) => earlier,
            _ => return false,
        };
        let uses = pairs.uses.entry(&lesser.anchor).or_default();
        if *uses >= lesser.copies {
            return false;
        }
        *uses += 1;
        pairs.twins.insert(new, old);
        true
    }

    /// The later part may begin inside a string.
    fn old_covers(&self, old: usize, new: usize) -> bool {
        let is_tail = |whole: &str, piece: &str| whole.ends_with(piece) && self.overlap.starts_with(piece);
        covers(self.old[old].json, self.new[new].json, &is_tail)
    }

    /// The earlier part may end inside a string.
    fn new_covers(&self, old: usize, new: usize) -> bool {
        let is_head = |whole: &str, piece: &str| whole.starts_with(piece) && self.overlap.ends_with(piece);
        covers(self.new[new].json, self.old[old].json, &is_head)
    }
}

/// Whether `whole` says all that `piece` says, up to letter case and spacing.
fn covers(whole: Json<'_>, piece: Json<'_>, is_cut_from: &dyn Fn(&str, &str) -> bool) -> bool {
    match (whole.ty(), piece.ty()) {
        // With no key in common they may be two variants, however blank.
        (Type::Object, Type::Object)
            if piece.len() > 0 && piece.members().all(|(key, _)| whole.get(&key.text()).is_none()) =>
        {
            false
        }
        (Type::Object, Type::Object) => piece.members().all(|(key, piece)| {
            let whole = whole.get(&key.text());
            // An object that says nothing else still has its keys.
            let is_unsaid =
                is_blank(piece) && (piece.ty() != Type::Object || whole.is_none_or(|whole| whole.ty() != Type::Object));
            is_unsaid || whole.is_some_and(|whole| covers(whole, piece, is_cut_from))
        }),
        (Type::Array, Type::Array) => {
            let mut rest = whole.items();
            piece.items().all(|piece| rest.any(|whole| covers(whole, piece, is_cut_from)))
        }
        (Type::String, Type::String) => {
            let (whole, piece) = (folded(&whole.text()), folded(&piece.text()));
            whole == piece || is_cut_from(&whole, &piece)
        }
        _ => fingerprint(whole) == fingerprint(piece),
    }
}

fn is_blank(json: Json<'_>) -> bool {
    match json.ty() {
        Type::Object => json.members().all(|(_, value)| is_blank(value)),
        Type::Array => json.len() == 0,
        ty => ty == Type::Null || json.source() == "\"\"",
    }
}

/// Its strings and numbers.
fn leaves(json: Json<'_>) -> Vec<Json<'_>> {
    match json.ty() {
        Type::Object => json.members().flat_map(|(_, value)| leaves(value)).collect(),
        Type::Array => json.items().flat_map(leaves).collect(),
        Type::String | Type::Number => vec![json],
        _ => Vec::new(),
    }
}
