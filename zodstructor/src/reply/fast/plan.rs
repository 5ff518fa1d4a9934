//! A shape boiled down to what the scan needs at each value, made once for each type.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::OnceLock;

use crate::json::quoted;
use crate::schema::wire;
use crate::shape::{Field, Kind, Measure, Place, Rule, Shape, Tagging, Variant};

/// Deeper types are left to the walker, so that planning takes little stack.
const MAX_LEVELS: usize = 64;

pub(crate) struct Plan {
    /// The first is the root.
    pub(super) steps: Vec<Step>,
    /// Whether a refinement may have to run on the decoded value.
    pub(super) refined: bool,
    /// Whether some dialect sends the root inside `{"value": ..}`.
    pub(super) may_be_wrapped: bool,
    /// Whether the root is a struct or a list of them, which no scalar in the prose could rival.
    pub(super) is_record: bool,
}

#[derive(Default)]
pub(super) struct Step {
    pub expects: Expects,
    pub nullable: bool,
    pub rules: Vec<&'static Rule<'static>>,
    pub measure: Measure,
}

/// Each `usize` is the index of a step.
#[derive(Default)]
pub(super) enum Expects {
    /// Something that only the walker can judge.
    #[default]
    Walker,
    Any,
    Null,
    Bool,
    /// With the whole parts that pass all rules, whatever the fraction.
    Integer(Range<u64>),
    F32(Range<u64>),
    F64(Range<u64>),
    String,
    List(usize),
    /// A list of plain strings or integers, with no two the same.
    Set(usize),
    Tuple(Vec<usize>),
    Map(usize),
    Struct(Vec<Member>),
    Enum(Vec<Case>),
}

pub(super) struct Member {
    pub key: Literal,
    pub step: usize,
}

/// A variant: how it starts, and the members that may follow in its object.
pub(super) struct Case {
    pub tag: Option<Literal>,
    pub name: Literal,
    /// `None` if the name is all there is.
    pub members: Option<Vec<Member>>,
}

/// A string as JSON, with its start ready to be compared in one go.
pub(super) struct Literal {
    pub json: String,
    head: u128,
    mask: u128,
}

impl Literal {
    pub fn new(text: &str) -> Self {
        let json = quoted(text);
        let pack =
            |byte: fn(u8) -> u8| json.bytes().take(16).rev().fold(0, |word, each| word << 8 | u128::from(byte(each)));
        Self { head: pack(|byte| byte), mask: pack(|_| 0xff), json }
    }

    #[inline]
    pub fn starts(&self, text: &[u8]) -> bool {
        match text.first_chunk() {
            Some(head) if self.json.len() <= 16 => u128::from_le_bytes(*head) & self.mask == self.head,
            _ => text.starts_with(self.json.as_bytes()),
        }
    }
}

impl Plan {
    /// The plan for the shape of a Rust type, which never moves or ends.
    pub fn of_type(shape: &'static Shape<'static>) -> &'static Self {
        struct Entry(usize, Plan, OnceLock<Box<Entry>>);
        // A generic type cannot have a static of its own. Chains of cells are read with no lock.
        static TABLE: [OnceLock<Box<Entry>>; 61] = [const { OnceLock::new() }; 61];

        let address = std::ptr::from_ref(shape).addr();
        let mut cell = &TABLE[address % TABLE.len()];
        loop {
            match &**cell.get_or_init(|| Box::new(Entry(address, Self::new(shape), OnceLock::new()))) {
                Entry(known, plan, _) if *known == address => return plan,
                Entry(.., next) => cell = next,
            }
        }
    }

    pub fn new(shape: &'static Shape<'static>) -> Self {
        let mut planner = Planner::default();
        planner.step(&Place::new(shape));
        let (core, nullable) = shape.peel();
        let record = if let Kind::List(item) = core.kind { item.get() } else { core };
        Self {
            steps: planner.steps,
            refined: planner.refined,
            may_be_wrapped: wire::may_wrap_root(shape),
            is_record: !nullable && matches!(record.peel(), (Shape { kind: Kind::Struct(_), .. }, false)),
        }
    }
}

#[derive(Default)]
struct Planner {
    steps: Vec<Step>,
    /// By the address of the shape, which is what ends recursion.
    known: HashMap<usize, usize>,
    refined: bool,
    levels: usize,
}

impl Planner {
    fn step(&mut self, place: &Place<'static, '_>) -> usize {
        let index = self.steps.len();
        if !place.inherits() {
            let known = *self.known.entry(std::ptr::from_ref(place.shape).addr()).or_insert(index);
            if known != index {
                return known;
            }
        }
        self.steps.push(Step::default());
        let rules: Vec<_> = place.checks().map(|check| &check.rule).collect();
        if self.levels < MAX_LEVELS && self.is_plain(place.shape) {
            self.levels += 1;
            let needs_walker = rules.iter().any(|rule| matches!(rule, Rule::Verbatim));
            let expects = if needs_walker { None } else { self.expects(place) };
            let (nullable, measure) = (place.shape.peel().1, place.measure());
            self.steps[index] = Step { expects: expects.unwrap_or_default(), nullable, rules, measure };
            self.levels -= 1;
        }
        index
    }

    /// Notes refinements, and says whether no code of the user has to confirm the value.
    fn is_plain(&mut self, shape: &'static Shape<'static>) -> bool {
        self.refined |= shape.layers().any(|layer| layer.refined);
        shape.layers().all(|layer| layer.confirms.is_empty())
    }

    fn expects(&mut self, place: &Place<'static, '_>) -> Option<Expects> {
        Some(match place.shape.core().kind {
            Kind::Any => Expects::Any,
            Kind::Null => Expects::Null,
            Kind::Bool => Expects::Bool,
            Kind::Integer(_) => Expects::Integer(surely_passing(place)),
            Kind::F32 => Expects::F32(surely_passing(place)),
            Kind::F64 => Expects::F64(surely_passing(place)),
            Kind::String => Expects::String,
            Kind::List(item) if place.unique().is_none() => Expects::List(self.step(&place.item(item.get()))),
            Kind::List(item) if item.get().is_plain_string() || matches!(item.get().kind, Kind::Integer(_)) => {
                Expects::Set(self.step(&place.item(item.get())))
            }
            Kind::Map(key, value) if key.get().is_plain_string() => Expects::Map(self.step(&place.item(value.get()))),
            Kind::Tuple(fields) => Expects::Tuple(self.members(fields)?.iter().map(|member| member.step).collect()),
            Kind::Struct(object) => Expects::Struct(self.members(object.fields)?),
            Kind::Enum(choice) if !choice.has_untagged() => {
                Expects::Enum(choice.variants.iter().filter_map(|variant| self.case(variant)).collect())
            }
            _ => return None,
        })
    }

    /// A field that is absent is confirmed too, so one that is not plain rules out the whole struct.
    fn members(&mut self, fields: &'static [Field<'static>]) -> Option<Vec<Member>> {
        let mut members: Vec<Member> = Vec::new();
        for field in fields {
            match field.shape.peel() {
                _ if !self.is_plain(&field.shape) => return None,
                _ if !field.is_flattened() => members.push(self.member(field.name, &field.shape)),
                (Shape { kind: Kind::Struct(inner), .. }, false) if !inner.fields.iter().any(Field::is_flattened) => {
                    members.extend(self.members(inner.fields)?);
                }
                _ => return None,
            }
        }
        let names: HashSet<_> = members.iter().map(|member| &member.key.json).collect();
        (names.len() == members.len()).then_some(members)
    }

    fn member(&mut self, key: &str, shape: &'static Shape<'static>) -> Member {
        Member { key: Literal::new(key), step: self.step(&Place::new(shape)) }
    }

    fn case(&mut self, variant: &'static Variant<'static>) -> Option<Case> {
        let (tag, members) = match (variant.tagging, variant.shape.kind) {
            _ if !self.is_plain(&variant.shape) => return None,
            (Tagging::External, Kind::Null) => (None, None),
            (Tagging::External, _) => (None, Some(vec![self.member(variant.name, &variant.shape)])),
            (Tagging::Internal(tag) | Tagging::Adjacent(tag, _), Kind::Null) => (Some(tag), Some(Vec::new())),
            (Tagging::Internal(tag), Kind::Struct(object)) => (Some(tag), Some(self.members(object.fields)?)),
            (Tagging::Adjacent(tag, content), _) => (Some(tag), Some(vec![self.member(content, &variant.shape)])),
            _ => return None,
        };
        Some(Case { tag: tag.map(Literal::new), name: Literal::new(variant.name), members })
    }
}

/// The whole parts that lie so far within the bounds that the number need not be parsed.
fn surely_passing(place: &Place<'_, '_>) -> Range<u64> {
    // Up to here, even an `f32` keeps whole numbers apart.
    const EXACT: f64 = 1e6;
    if place.checks().next().is_none() {
        return 0..u64::MAX;
    }
    if place.checks().any(|check| !matches!(check.rule, Rule::Min(_) | Rule::Max(_) | Rule::Gt(_) | Rule::Lt(_))) {
        return 0..0;
    }
    let (lower, upper) = place.range();
    let start = lower.map_or(0.0, |bound| bound.limit.approximate().ceil() + f64::from(u8::from(bound.exclusive)));
    let end = upper.map_or(EXACT, |bound| bound.limit.approximate().min(EXACT) - 1.0);
    start as u64..end as u64
}
