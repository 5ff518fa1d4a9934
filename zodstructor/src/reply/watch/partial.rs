//! The value so far, grown in place and in the user's own form.

use serde_json::{Map, Value};

use super::guide::{self, Member};
use crate::json::{Type, Unescaper, opens_string, unquote};
use crate::schema::Dialect;
use crate::schema::wire::{self, ENTRY_KEYS, ROOT_KEY};
use crate::shape::{ANY, Kind, Shape};

type Static = &'static Shape<'static>;

pub(super) struct Partial {
    pub value: Value,
    root: Static,
    dialect: &'static Dialect,
    frames: Vec<Frame>,
    /// From the root of `value` to the innermost open container.
    path: Vec<Step>,
    string: Option<OpenString>,
    /// Whether the current candidate has replaced `value`. Until then it may be only prose.
    is_shown: bool,
    has_content: bool,
}

#[derive(Clone)]
enum Step {
    Key(String),
    Index(usize),
}

/// An open array or object of the reply.
struct Frame {
    role: Role,
    shape: Static,
    is_object: bool,
    /// The key whose value comes next.
    key: Option<String>,
    /// The length of `path` outside it.
    outer_path: usize,
}

enum Role {
    Object,
    /// A list or a tuple, with the number of items shown.
    List(usize),
    Entries,
    /// One `{key, value}`, with its key once that has come.
    Entry(Option<String>),
    /// A list around the one object that was asked for.
    Around,
    Skipped,
}

/// Where the next value goes.
struct Target {
    /// `None` is the open container's own place.
    step: Option<Step>,
    shape: Static,
    /// Its entries join those that are there.
    merges: bool,
}

struct OpenString {
    /// `None` if the string is not shown until it ends.
    target: Option<Target>,
    read: usize,
    unescaper: Unescaper,
}

impl Partial {
    pub fn new(root: Static, dialect: &'static Dialect) -> Self {
        Self {
            value: Value::Null,
            root,
            dialect,
            frames: Vec::new(),
            path: Vec::new(),
            string: None,
            is_shown: false,
            has_content: false,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn is_in_root_list(&self) -> bool {
        self.path.is_empty() && matches!(self.frames.last(), Some(Frame { role: Role::List(_), is_object: false, .. }))
    }

    /// Whether the value stands under a key that may turn out to be no wrapper, such as `error`.
    pub fn is_under_odd_key(&self) -> bool {
        self.frames.iter().any(|frame| frame.key.as_ref().is_some_and(|key| key != ROOT_KEY))
    }

    /// Whether the current candidate holds a real value of the type.
    pub fn has_content(&self) -> bool {
        self.has_content
    }

    pub fn end(&mut self) {
        *self = Self { value: self.value.take(), ..Self::new(self.root, self.dialect) };
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.root, self.dialect);
    }

    pub fn open(&mut self, ty: Type) {
        let (is_object, outer_path) = (ty == Type::Object, self.path.len());
        let (role, shape) = match self.frames.last() {
            Some(Frame { role: Role::Entries, shape, .. }) if is_object => (Role::Entry(None), *shape),
            _ => self.target(ty).map_or((Role::Skipped, &ANY), |target| self.enter(target, ty)),
        };
        self.frames.push(Frame { role, shape, is_object, key: None, outer_path });
    }

    fn enter(&mut self, target: Target, ty: Type) -> (Role, Static) {
        let shape = guide::narrow(target.shape, ty, self.dialect).resolved();
        let is_root = target.step.is_none() && self.path.is_empty();
        let (role, empty) = match (shape.kind, ty) {
            (Kind::Map(..), Type::Array) => (Role::Entries, Value::Object(Map::new())),
            (Kind::Tuple(_), Type::Object) if !self.is_idle() => (Role::List(0), Value::Array(Vec::new())),
            (Kind::List(_) | Kind::Tuple(_) | Kind::Any, Type::Array) => (Role::List(0), Value::Array(Vec::new())),
            (_, Type::Array) => return (if self.is_idle() { Role::Around } else { Role::Skipped }, shape),
            (Kind::Struct(_) | Kind::Map(..) | Kind::Enum(_) | Kind::Any, _) => {
                (Role::Object, Value::Object(Map::new()))
            }
            _ => return (if is_root { Role::Object } else { Role::Skipped }, shape),
        };
        // A bracket at the root may be prose or a wrapper, so it shows only with its first member.
        if !target.merges && !(is_root && (self.is_idle() || ty == Type::Object)) {
            *self.put(&target) = empty;
        }
        self.path.extend(target.step);
        (role, shape)
    }

    pub fn close(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.path.truncate(frame.outer_path);
        }
        self.next_member();
    }

    pub fn leaf(&mut self, ty: Type, token: &str) {
        let text = if ty == Type::String { unquote(token).unwrap_or_default() } else { token.into() };
        let shown = self.string.take().and_then(|string| string.target);
        match self.frames.last_mut() {
            Some(Frame { is_object: true, key: key @ None, .. }) => return *key = Some(text.into_owned()),
            Some(Frame { role: Role::Entry(entry), key: Some(key), .. }) if key == ENTRY_KEYS[0] => {
                *entry = Some(text.into_owned())
            }
            _ => {
                if let Some(target) = shown.or_else(|| self.target(ty))
                    && let Some(value) =
                        guide::scalar(guide::narrow(target.shape, ty, self.dialect), ty, &text, self.dialect)
                {
                    self.has_content |= text != "...";
                    *self.put(&target) = value;
                }
            }
        }
        self.next_member();
    }

    /// Shows more of a string that has not ended. `token` is the cut token from its start.
    pub fn grow(&mut self, token: &str) {
        let is_value = self.frames.last().is_some_and(|frame| !frame.is_object || frame.key.is_some());
        let Some(quote) = token.chars().next().filter(|quote| opens_string(*quote) && is_value) else { return };
        let mut string = self.string.take().unwrap_or_else(|| {
            let target = self.target(Type::String).filter(|target| {
                guide::is_prose(guide::narrow(target.shape, Type::String, self.dialect), self.dialect)
            });
            if let Some(target) = &target {
                *self.put(target) = Value::String(String::new());
            }
            OpenString { target, read: quote.len_utf8(), unescaper: Unescaper::default() }
        });
        if let Some(Value::String(shown)) = string.target.as_ref().map(|target| self.put(target)) {
            string.read += string.unescaper.push(&token[string.read..], false, shown);
        }
        self.string = Some(string);
    }

    pub fn settled(&self, levels: usize) -> Option<Value> {
        let string = self.string.as_ref().and_then(|string| string.target.as_ref()?.step.as_ref());
        let open: Vec<_> = self.path.iter().chain(string).collect();
        let (last, outer) = open[..open.len().checked_sub(levels.checked_sub(1)?)?].split_last()?;
        let mut value = self.value.clone();
        match (outer.iter().fold(&mut value, |value, step| step.enter(value)), last) {
            (Value::Object(members), Step::Key(key)) => drop(members.remove(key)),
            (Value::Array(items), _) => drop(items.pop()),
            _ => {}
        }
        Some(value)
    }

    fn next_member(&mut self) {
        let shown = self
            .frames
            .last()
            .filter(|frame| matches!(frame.role, Role::List(_)) && self.is_shown)
            .and_then(|_| self.container()?.as_array().map(Vec::len));
        if let Some(frame) = self.frames.last_mut() {
            frame.key = None;
            if let (Role::List(count), Some(shown)) = (&mut frame.role, shown) {
                *count = shown;
            }
        }
    }

    fn container(&self) -> Option<&Value> {
        self.path.iter().try_fold(&self.value, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        })
    }

    fn target(&self, ty: Type) -> Option<Target> {
        let at = |step, shape| Some(Target { step, shape, merges: false });
        let Some(frame) = self.frames.last() else { return at(None, self.root) };
        let key = frame.key.as_deref().unwrap_or_default();
        match (&frame.role, frame.shape.kind) {
            (Role::Around, _) => at(None, self.root),
            (Role::List(count), Kind::List(item)) => at(Some(Step::Index(*count)), item.get()),
            (Role::List(count), Kind::Tuple(fields)) => {
                let field = fields.get(*count).filter(|field| !frame.is_object || field.name == key)?;
                at(Some(Step::Index(*count)), &field.shape)
            }
            (Role::List(count), _) => at(Some(Step::Index(*count)), &ANY),
            (Role::Entry(Some(entry)), Kind::Map(_, value)) if key == ENTRY_KEYS[1] => {
                at(Some(Step::Key(entry.clone())), value.get())
            }
            (Role::Object, _) => {
                let is_outermost = self.frames.len() == 1 && !self.is_shown;
                if is_outermost && key == ROOT_KEY && wire::wraps_root(self.root, self.dialect) {
                    return at(None, self.root);
                }
                match guide::member(frame.shape, key, self.dialect) {
                    Some(Member::Named(name, shape)) => {
                        let content = self.container().and_then(|object| guide::content(frame.shape, object, &name));
                        at(Some(Step::Key(name)), content.unwrap_or(shape))
                    }
                    Some(Member::Itself(shape)) => at(None, shape),
                    Some(Member::Rest(shape)) => Some(Target { step: None, shape, merges: true }),
                    None if is_outermost && (key == ROOT_KEY || matches!(ty, Type::Object | Type::Array)) => {
                        at(None, self.root)
                    }
                    None => None,
                }
            }
            _ => None,
        }
    }

    fn put(&mut self, target: &Target) -> &mut Value {
        if !std::mem::replace(&mut self.is_shown, true) {
            self.value = Value::Null;
        }
        self.path.iter().chain(&target.step).fold(&mut self.value, |value, step| step.enter(value))
    }
}

impl Step {
    /// The place that this step leads to, made if it is not there.
    fn enter<'v>(&self, value: &'v mut Value) -> &'v mut Value {
        match (self, &*value) {
            (Self::Key(_), Value::Object(_)) | (Self::Index(_), Value::Array(_)) => {}
            (Self::Key(_), _) => *value = Value::Object(Map::new()),
            (Self::Index(_), _) => *value = Value::Array(Vec::new()),
        }
        match (self, value) {
            (Self::Key(key), Value::Object(members)) => {
                if !members.contains_key(key) {
                    members.insert(key.clone(), Value::Null);
                }
                &mut members[key]
            }
            (Self::Index(index), Value::Array(items)) => {
                if items.len() <= *index {
                    items.resize(index + 1, Value::Null);
                }
                &mut items[*index]
            }
            (_, value) => value,
        }
    }
}
