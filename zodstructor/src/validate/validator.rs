//! Checks on a Rust value, which is led through its shape by a thin derived visitor.

use std::collections::{BTreeSet, HashMap};
use std::fmt::{Display, Write};

use super::{Issue, IssueKind, Leaf, Number, Pointer};
use crate::shape::{ANY, Field, Kind, Link, Place, Presence, Shape, Tagging, Variant};

/// What a visit is for.
#[derive(Default)]
pub(crate) struct Scope {
    /// The reader has run the checks, and the refinements of `#[catch]` fields.
    pub after_reading: bool,
    /// Paths with known issues. A refinement may assume that all inside its value is valid.
    pub invalid: BTreeSet<String>,
    /// By path, how many items or entries the reply had.
    pub sizes: HashMap<String, usize>,
    /// For a `Value` of a run-time schema.
    pub judge: Option<&'static dyn Judge>,
}

/// Has the last word on a value.
pub(crate) trait Judge: Sync {
    fn issues(&self, value: &serde_json::Value) -> Vec<Issue>;
}

/// Leads a value through `shape` and returns its issues.
pub(crate) fn visit(shape: Link<'static>, scope: Scope, lead: &mut dyn FnMut(&mut Validator<'_>)) -> Vec<Issue> {
    let mut run = Run { scope, issues: Vec::new(), trace: None };
    lead(&mut Validator {
        place: Place::new(enter(shape.get())),
        path: Path::ROOT,
        issues_before: 0,
        muted: false,
        run: &mut run,
    });
    run.issues
}

struct Run {
    scope: Scope,
    issues: Vec<Issue>,
    /// While set, values are only written down, to name a key or to compare items.
    trace: Option<Trace>,
}

#[derive(Default)]
struct Trace {
    parts: Vec<String>,
    /// Some part could not be looked into.
    opaque: bool,
}

#[derive(Clone, Copy)]
struct Path<'v> {
    parent: Option<&'v Path<'v>>,
    step: Step<'v>,
}

#[derive(Clone, Copy)]
enum Step<'v> {
    None,
    Key(&'v str),
    Index(usize),
}

impl Path<'_> {
    const ROOT: Self = Self { parent: None, step: Step::None };

    fn pointer(&self) -> Pointer {
        let mut pointer = self.parent.map(Path::pointer).unwrap_or_default();
        match self.step {
            Step::None => {}
            Step::Key(key) => pointer.push_key(key),
            Step::Index(index) => pointer.push_index(index),
        }
        pointer
    }
}

/// Stands at one value while [`Structured::visit`](crate::Structured::visit) shows what is in it.
///
/// It knows the checks that apply there, so `visit` only hands over strings, numbers and parts.
pub struct Validator<'v> {
    run: &'v mut Run,
    place: Place<'static, 'v>,
    path: Path<'v>,
    issues_before: usize,
    muted: bool,
}

/// Follows a generic type's mention of itself.
fn enter(shape: &'static Shape<'static>) -> &'static Shape<'static> {
    match shape.core().kind {
        Kind::Recursion(target) => target().get(),
        _ => shape,
    }
}

impl Validator<'_> {
    pub(crate) fn json(&mut self, value: &serde_json::Value) {
        self.literal(value);
        self.run.issues.extend(self.run.scope.judge.iter().flat_map(|judge| judge.issues(value)));
    }

    /// The value is this string.
    pub fn string(&mut self, text: &str) {
        self.note(text);
        self.leaf(Leaf::Text(text));
    }

    /// The value is this number.
    pub fn number(&mut self, number: Number) {
        self.note(number);
        if number.is_finite() {
            self.leaf(Leaf::Number(number));
        } else if self.checks() {
            self.raise(Issue::new(
                self.path.pointer(),
                IssueKind::Type,
                "expected a finite number",
                Some(&number.to_string()),
            ));
        }
    }

    /// The value is one that no check applies to, such as a boolean. It may still be compared.
    pub fn literal(&mut self, value: impl Display) {
        self.note(value);
    }

    /// The value cannot be looked into.
    pub fn opaque(&mut self) {
        if let Some(trace) = &mut self.run.trace {
            trace.opaque = true;
        }
    }

    /// Moves to the field at this index of the shape.
    pub fn field(&mut self, index: usize) -> Validator<'_> {
        let (field, is_tuple) = match self.place.shape.core().kind {
            Kind::Struct(object) => (object.fields.get(index), false),
            Kind::Tuple(fields) => (fields.get(index), true),
            _ => (None, false),
        };
        let Some(Field { name, shape, presence, .. }) = field else { return self.child(&ANY, Step::None, false) };
        let step = match presence {
            Presence::Flatten => Step::None,
            _ if is_tuple => Step::Index(index),
            _ => Step::Key(name),
        };
        let caught = self.run.scope.after_reading && *presence == Presence::Catch && !shape.confirms.is_empty();
        let mut child = self.child(shape, step, false);
        child.muted |= caught;
        child
    }

    /// Moves to the content of the variant at this index of the shape.
    pub fn variant(&mut self, index: usize) -> Validator<'_> {
        let variant =
            if let Kind::Enum(choice) = self.place.shape.core().kind { choice.variants.get(index) } else { None };
        let Some(Variant { name, shape, tagging, .. }) = variant else { return self.child(&ANY, Step::None, false) };
        self.note(name);
        let step = match tagging {
            Tagging::External if !matches!(shape.kind, Kind::Null) => Step::Key(name),
            Tagging::Adjacent(_, content) => Step::Key(content),
            _ => Step::None,
        };
        self.child(shape, step, false)
    }

    /// Runs a refinement, unless the value already has issues. An empty `message` keeps its own text.
    pub fn refine<E: Display>(&mut self, message: &str, refinement: impl FnOnce() -> Result<(), E>) {
        if self.is_refinable()
            && let Err(error) = refinement()
        {
            self.refuse(message, &error);
        }
    }

    fn is_refinable(&self) -> bool {
        let Run { scope, issues, trace } = &*self.run;
        let own_issues = &issues[self.issues_before..];
        if self.muted || trace.is_some() {
            return false;
        }
        if own_issues.is_empty() && scope.invalid.is_empty() {
            return true;
        }
        let path = self.path.pointer();
        let inside = format!("{path}/");
        // Several refinements of one value all run.
        own_issues.iter().all(|issue| issue.kind == IssueKind::Custom && issue.path == path)
            && !scope.invalid.contains(path.as_str())
            && !scope.invalid.range(inside.clone()..).next().is_some_and(|next| next.starts_with(&inside))
    }

    fn refuse(&mut self, message: &str, error: &dyn Display) {
        let message = if message.is_empty() { &error.to_string() } else { message };
        self.raise(Issue::new(self.path.pointer(), IssueKind::Custom, message, None));
    }

    /// A set has no order that a path could name, so its issues are put on the set itself.
    pub(crate) fn list<'i, T: 'i>(
        &mut self,
        items: impl Iterator<Item = &'i T> + Clone,
        ordered: bool,
        show: fn(&T, &mut Validator<'_>),
    ) {
        let Kind::List(item) = self.place.shape.core().kind else { return };
        if self.run.trace.is_some() {
            let parts = items.map(|value| self.traced(item.get(), &mut |at| show(value, at)));
            let parts = parts.collect();
            return self.note_all(parts, ordered);
        }
        self.size(items.clone().count());
        for (index, value) in items.clone().enumerate() {
            show(value, &mut self.child(item.get(), if ordered { Step::Index(index) } else { Step::None }, true));
        }
        if let Some(check) = self.place.unique().filter(|_| ordered && self.checks()) {
            let mut seen = HashMap::new();
            for (index, value) in items.enumerate() {
                let trace = self.traced(item.get(), &mut |at| show(value, at));
                if let Some(first) = seen.insert(trace.parts, index).filter(|_| !trace.opaque) {
                    return self.raise(Issue::duplicate(check, self.path.pointer(), first, index));
                }
            }
        }
    }

    pub(crate) fn map<'i, K: 'i, V: 'i>(
        &mut self,
        entries: impl Iterator<Item = (&'i K, &'i V)>,
        show_key: fn(&K, &mut Validator<'_>),
        show_value: fn(&V, &mut Validator<'_>),
    ) {
        let Kind::Map(key_shape, value_shape) = self.place.shape.core().kind else { return };
        let (mut count, mut traces) = (0, Vec::new());
        for (key, value) in entries {
            let mut trace = self.traced(key_shape.get(), &mut |at| show_key(key, at));
            if self.run.trace.is_some() {
                let of_value = self.traced(value_shape.get(), &mut |at| show_value(value, at));
                trace.parts.extend(of_value.parts);
                traces.push(Trace { opaque: trace.opaque || of_value.opaque, ..trace });
                continue;
            }
            let step = trace.parts.last().map_or(Step::None, |name| Step::Key(name));
            show_key(key, &mut self.child(key_shape.get(), step, false));
            show_value(value, &mut self.child(value_shape.get(), step, true));
            count += 1;
        }
        self.note_all(traces, false);
        self.size(count);
    }

    fn child<'c>(&'c mut self, shape: &'static Shape<'static>, step: Step<'c>, is_item: bool) -> Validator<'c> {
        let shape = enter(shape);
        Validator {
            place: if is_item { self.place.item(shape) } else { Place::new(shape) },
            path: Path { parent: Some(&self.path), step },
            issues_before: self.run.issues.len(),
            muted: self.muted,
            run: self.run,
        }
    }

    fn traced(&mut self, shape: &'static Shape<'static>, show: &mut dyn FnMut(&mut Validator<'_>)) -> Trace {
        let outer = self.run.trace.replace(Trace::default());
        show(&mut self.child(shape, Step::None, false));
        std::mem::replace(&mut self.run.trace, outer).unwrap_or_default()
    }

    fn note(&mut self, value: impl Display) {
        if let Some(trace) = &mut self.run.trace {
            trace.parts.push(value.to_string());
        }
    }

    fn note_all(&mut self, mut items: Vec<Trace>, ordered: bool) {
        let Some(trace) = &mut self.run.trace else { return };
        if !ordered {
            items.sort_by(|a, b| a.parts.cmp(&b.parts));
        }
        let mut text = String::new();
        for item in items {
            trace.opaque |= item.opaque;
            let _ = write!(text, "{:?}", item.parts);
        }
        trace.parts.push(text);
    }

    fn size(&mut self, size: usize) {
        self.leaf(Leaf::Count(size));
        if self.run.scope.sizes.is_empty() || self.muted || self.run.trace.is_some() {
            return;
        }
        let path = self.path.pointer();
        if self.run.scope.sizes.remove(path.as_str()).is_some_and(|written| written > size) {
            self.raise(Issue::new(
                path,
                IssueKind::Ambiguous,
                "expected no duplicates",
                Some("two that are written differently and mean the same"),
            ));
        }
    }

    fn checks(&self) -> bool {
        !self.run.scope.after_reading && self.run.trace.is_none()
    }

    fn leaf(&mut self, leaf: Leaf<'_>) {
        if self.checks() {
            let place = self.place;
            for check in leaf.failures(&place) {
                self.raise(leaf.issue(check, &place, self.path.pointer()));
            }
        }
    }

    fn raise(&mut self, issue: Issue) {
        self.run.issues.push(Issue { nullable: self.place.shape.peel().1, ..issue });
    }
}
