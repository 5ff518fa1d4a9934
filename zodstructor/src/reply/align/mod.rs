//! The walker: holds parsed JSON to a shape, and writes it out in the form that serde reads.
//!
//! It undoes wire forms, mends, runs the checks and collects every issue. Serde alone would be too
//! forgiving: it drops a misspelt optional key, and reads any object as an all-optional struct.

mod any;
mod encode;
mod expected;
mod layout;
mod lists;
mod maps;
mod objects;
mod record;
mod reshape;
mod scalars;
mod unions;

use std::collections::{HashMap, HashSet};

use self::record::{Mark, Tally};
use super::{Citation, Grounds, Limits, Location, Mend, MendKind};
use crate::json::{Json, Type, excerpt, quote};
use crate::schema::Dialect;
use crate::shape::{Kind, Measure, Place, Presence, Rule, Shape};
use crate::validate::{Issue, IssueKind, Leaf, Pointer};

/// What is held to the shape.
pub(crate) enum Answer<'t> {
    One(Json<'t>),
    /// The items of a list, as JSON Lines.
    Lines(Vec<Json<'t>>),
}

/// A place in an answer that could be asked for again.
#[derive(Clone)]
pub(crate) struct Part<'s> {
    pub shape: &'s Shape<'s>,
    pub has_default: bool,
    /// Where its value stands in the canonical JSON.
    pub span: std::ops::Range<usize>,
}

pub(super) struct Aligner<'s, 'a> {
    dialect: &'a Dialect,
    limits: Limits,
    /// The value will be a `Value`, which has room for every key and no variants to get wrong.
    keeps_unknown_keys: bool,
    /// Values that replace those of the reply, by path.
    pub patches: HashMap<&'a str, Json<'a>>,
    pub grounds: Option<&'a dyn Grounds>,
    pub citations: Vec<Citation>,
    /// Paths to note in `parts`.
    pub wanted: HashSet<Pointer>,
    pub parts: HashMap<Pointer, Part<'s>>,

    pub out: String,
    pub issues: Vec<Issue>,
    pub mends: Vec<Mend>,
    pub tally: Tally,
    /// Whether a refinement has to run on the decoded value.
    pub refined: bool,
    /// The sizes of sets and maps in which serde may merge what differs as text.
    pub sizes: HashMap<String, usize>,

    path: Pointer,
    depth: usize,
    /// Off to see a value as serde would.
    mending: bool,
    /// On during a trial, which only counts.
    quiet: bool,
    /// The last value that was of the wrong sort altogether.
    misfit: usize,
    /// The variant that each value of an untagged enum has. Without it, trials would be exponential.
    choices: HashMap<(usize, usize), Option<unions::Choice>>,
    issue_bytes: usize,
    mend_bytes: usize,
}

/// An answer that a trial found valid.
pub(super) struct Valid {
    pub json: String,
    pub dropped_keys: bool,
}

/// The changes of shape that are still allowed for a value. A second one would be a guess.
#[derive(Clone, Copy)]
struct Leeway {
    unwrap: bool,
    enlist: bool,
}

impl Leeway {
    const ALL: Self = Self { unwrap: true, enlist: true };
    const NONE: Self = Self { unwrap: false, enlist: false };
    /// `[1, 2]` for a list of lists could be one inner list or two.
    const ITEM: Self = Self { unwrap: true, enlist: false };
}

/// What the reply has for a field, an item or an entry.
#[derive(Clone, Copy)]
enum Found<'t> {
    Absent,
    Value(Json<'t>),
    /// Two values that differ.
    Conflict(Json<'t>, Json<'t>),
    /// Nothing, but this unknown key may have been meant.
    Misnamed(Json<'t>),
}

impl<'s, 'a> Aligner<'s, 'a> {
    pub fn new(dialect: &'a Dialect, limits: Limits, keeps_unknown_keys: bool) -> Self {
        Self {
            dialect,
            limits,
            keeps_unknown_keys,
            patches: HashMap::new(),
            grounds: None,
            citations: Vec::new(),
            wanted: HashSet::new(),
            parts: HashMap::new(),
            out: String::new(),
            issues: Vec::new(),
            mends: Vec::new(),
            tally: Tally::default(),
            refined: false,
            sizes: HashMap::new(),
            path: Pointer::default(),
            depth: 0,
            mending: true,
            quiet: false,
            misfit: 0,
            choices: HashMap::new(),
            issue_bytes: 0,
            mend_bytes: 0,
        }
    }

    pub fn answer(&mut self, shape: &'s Shape<'s>, answer: &Answer<'_>) {
        let place = Place::new(shape);
        match answer {
            Answer::One(json) => {
                self.out.reserve(json.source().len());
                self.root(&place, *json);
            }
            Answer::Lines(lines) => {
                let mark = self.mark();
                self.mend(MendKind::Shape, "JSON Lines");
                self.list(&place, lines.iter().copied());
                self.finish(shape, mark);
            }
        }
    }

    pub fn try_answer(&mut self, shape: &'s Shape<'s>, answer: &Answer<'_>) -> Option<Valid> {
        let mut json = None;
        let tally = self.trial(|aligner| {
            aligner.answer(shape, answer);
            json = (aligner.tally.issues == 0).then(|| aligner.out.clone());
        });
        json.map(|json| Valid { json, dropped_keys: tally.dropped_keys > 0 })
    }

    fn value(&mut self, place: &Place<'s, '_>, json: Json<'_>, leeway: Leeway) {
        let mark = self.mark();
        self.unconfirmed(place, json, leeway);
        self.finish(place.shape, mark);
    }

    fn unconfirmed(&mut self, place: &Place<'s, '_>, json: Json<'_>, leeway: Leeway) {
        let (core, nullable) = place.shape.peel();
        match core.kind {
            _ if nullable && json.ty() == Type::Null => self.out.push_str("null"),
            Kind::Recursion(target) => self.value(&place.alias(target().get()), json, leeway),
            _ if self.mending && self.reshape(place, json, leeway) => {}
            Kind::Any => self.any_in_wire_form(json),
            Kind::List(_) if json.ty() == Type::Array => self.list(place, json.items()),
            Kind::Tuple(fields) => self.tuple(place, fields, json),
            Kind::Map(..) => self.map(place, json),
            Kind::Struct(_) => self.object(place, json),
            Kind::Enum(choice) => self.union(place, &choice, json),
            _ => self.scalar(place, core.kind, json),
        }
    }

    /// Has the value written since `mark` confirmed by each layer, from the inside out.
    #[inline]
    fn finish(&mut self, shape: &'s Shape<'s>, mark: Mark) {
        let mut has_judges = false;
        for layer in shape.layers() {
            self.refined |= layer.refined;
            has_judges |= !layer.confirms.is_empty();
        }
        if has_judges {
            self.confirm(shape, mark);
        }
        if self.issues.len() > mark.issues && shape.peel().1 {
            for issue in self.issues[mark.issues..].iter_mut().filter(|issue| issue.path == self.path) {
                issue.nullable = true;
            }
        }
    }

    fn confirm(&mut self, shape: &'s Shape<'s>, mark: Mark) {
        let is_none = &self.out[mark.out..] == "null";
        let layers: Vec<_> =
            shape.layers().take_while(|layer| !(is_none && matches!(layer.kind, Kind::Option(_)))).collect();
        for confirm in layers.iter().rev().flat_map(|layer| layer.confirms) {
            // Only a trial needs to know whether serde would take a value that has issues already.
            let has_issues = self.tally.issues > mark.tally.issues;
            if self.tally.undecodable > mark.tally.undecodable || (has_issues && self.mending) {
                return;
            }
            for refusal in confirm(&self.out[mark.out..]) {
                self.raise(!refusal.decodes, |aligner| {
                    let path = Pointer(format!("{}{}", aligner.path, refusal.within));
                    let found = refusal.within.is_empty().then(|| &aligner.out[mark.out..]);
                    Issue::new(path, IssueKind::Custom, &refusal.reason, found)
                });
            }
        }
    }

    /// Reads one member of an object or a list, at the current path. Returns whether it wrote a value.
    fn part(&mut self, place: &Place<'s, '_>, found: Found<'_>, presence: Presence, leeway: Leeway) -> bool {
        let patch =
            if self.patches.is_empty() || !self.mending { None } else { self.patches.get(self.path.as_str()).copied() };
        let has_default = matches!(presence, Presence::Default | Presence::Catch);
        let mark = self.mark();
        self.depth += 1;
        match patch.map_or(found, Found::Value) {
            // Where `null` cannot be the value, it stands for the default.
            Found::Value(json)
                if has_default && self.mending && json.ty() == Type::Null && !self.takes_null(place.shape) =>
            {
                self.refined |= place.shape.refined
            }
            Found::Value(json) => self.value(place, json, leeway),
            Found::Absent if has_default => self.refined |= place.shape.refined,
            Found::Absent if place.shape.may_be_missing() => {
                self.out.push_str("null");
                self.finish(place.shape, mark);
            }
            Found::Absent => {
                self.reject(IssueKind::Missing, None, || format!("missing; expected {}", expected::expected(place)))
            }
            Found::Conflict(first, second) => {
                let both = format!("both {} and {}", excerpt(first.source(), 30), excerpt(second.source(), 30));
                self.reject(IssueKind::Ambiguous, Some(&both), || "expected this key once".to_owned());
            }
            Found::Misnamed(key) => {
                self.out.push_str("null");
                self.raise_here(
                    false,
                    IssueKind::Ambiguous,
                    Some(key.source()),
                    || "expected this key, spelt exactly so",
                );
            }
        }
        self.depth -= 1;

        if presence == Presence::Catch && self.mending && self.tally.issues > mark.tally.issues {
            let reason = self.issues.get(mark.issues).map(ToString::to_string).unwrap_or_default();
            self.rewind(mark);
            self.mend(MendKind::Caught, &reason);
        }
        if !self.wanted.is_empty() && !self.quiet && self.wanted.contains(&self.path) {
            self.parts
                .insert(self.path.clone(), Part { shape: place.shape, has_default, span: mark.out..self.out.len() });
        }
        self.out.len() > mark.out
    }

    fn takes_null(&self, shape: &Shape<'_>) -> bool {
        match shape.peel() {
            (Shape { kind: Kind::Any, .. }, false) => self.dialect.free_json,
            (Shape { kind: Kind::Enum(choice), .. }, false) if !self.dialect.all_required => {
                choice.variants.iter().any(|variant| {
                    variant.is_untagged()
                        && matches!(variant.shape.peel(), (Shape { kind: Kind::Null, .. }, _) | (_, true))
                })
            }
            (_, nullable) => nullable,
        }
    }

    /// Writes a member of the open object, or nothing if `read` writes no value.
    #[inline]
    fn member(&mut self, key: &str, read: impl FnOnce(&mut Self) -> bool) {
        let start = self.out.len();
        self.separate();
        quote(key, &mut self.out);
        self.out.push(':');
        if !self.at_key(key, read) {
            self.out.truncate(start);
        }
    }

    #[inline]
    fn separate(&mut self) {
        if !self.out.ends_with(['{', '[']) {
            self.out.push(',');
        }
    }

    #[inline]
    fn at_key<R>(&mut self, key: &str, read: impl FnOnce(&mut Self) -> R) -> R {
        let len = self.path.0.len();
        self.path.push_key(key);
        let result = read(self);
        self.path.0.truncate(len);
        result
    }

    #[inline]
    fn at_index<R>(&mut self, index: usize, read: impl FnOnce(&mut Self) -> R) -> R {
        let len = self.path.0.len();
        self.path.push_index(index);
        let result = read(self);
        self.path.0.truncate(len);
        result
    }

    #[inline]
    fn check(&mut self, place: &Place<'s, '_>, leaf: Leaf<'_>) {
        for check in leaf.failures(place) {
            self.raise(check.intrinsic, |aligner| leaf.issue(check, place, aligner.path.clone()));
        }
        let Some((grounds, check)) = self
            .grounds
            .and_then(|grounds| Some((grounds, place.checks().find(|check| matches!(check.rule, Rule::Verbatim))?)))
        else {
            return;
        };
        match grounds.locate(leaf, matches!(place.measure(), Measure::Number | Measure::Decimal)) {
            Some(Location { message, range }) => {
                self.citations.push(Citation { path: self.path.clone(), message, range })
            }
            None => self.raise(false, |aligner| leaf.issue(check, place, aligner.path.clone())),
        }
    }

    fn expect_size(&mut self, size: usize) {
        if size > 1 && !self.quiet && self.mending {
            self.sizes.insert(self.path.0.clone(), size);
            self.refined = true;
        }
    }
}
