//! Asking for only the bad parts of an answer, and splicing them in.

use std::collections::HashSet;

use super::rest::{self, Holders};
use crate::call::{Mode, Route};
use crate::json::{Json, Tree, Type};
use crate::reply::{Patch, Reader, knows};
use crate::shape::{Field, Kind, Presence, Shape, Struct};
use crate::validate::{IssueKind, Pointer, ValidationError};

/// With more bad parts than this, their names and schemas cost more than a new answer.
const MAX_PARTS: usize = 64;

/// An answer that is not valid yet: a reply, and the values that later replies have replaced in it.
pub(super) struct Draft {
    pub text: String,
    pub patches: Vec<Patch>,
    /// As far as it could be read, or empty.
    pub json: String,
    pub error: ValidationError,
}

/// The parts of a draft that are asked for again.
pub(super) struct Parts(pub Vec<Asked>);

pub(super) struct Asked {
    pub path: Pointer,
    /// The key in the reply, and another that is read too.
    pub keys: [String; 2],
    pub has_default: bool,
    /// The item or object that it stands in, unless that is the whole value.
    pub context: Option<(Pointer, String)>,
    /// What a whole answer may write anew: the innermost enum around it, whose variant may be the fault, or itself.
    unit: Pointer,
    shape: &'static Shape<'static>,
}

/// What a reply to a re-ask turns out to be.
pub(super) enum Response {
    Patches(Vec<Patch>),
    Whole,
    Neither,
}

impl Parts {
    /// The smallest parts that hold all issues, if that leaves something good to keep.
    pub fn of(draft: &Draft, reader: Reader<'static, '_>, route: Route) -> Option<Self> {
        let issues = draft.error.issues();
        if draft.json.is_empty() || draft.error.omitted() > 0 || issues.len() > 16 * MAX_PARTS {
            return None;
        }
        let lineage = |path: Option<Pointer>| std::iter::successors(path, Pointer::parent);
        // A bad key is fixed by writing its object again.
        let starts: Vec<_> = issues
            .iter()
            .map(|issue| if issue.kind == IssueKind::Key { issue.path.parent() } else { Some(issue.path.clone()) })
            .collect();
        let known = reader.parts(&draft.text, &draft.patches, starts.iter().cloned().flat_map(lineage).collect());

        let mut paths: Vec<Pointer> = Vec::new();
        for start in starts {
            let path = lineage(start).find(|path| known.contains_key(path))?;
            if !paths.iter().any(|other| other.contains(&path)) {
                paths.retain(|other| !path.contains(other));
                paths.push(path);
            }
        }
        let tree = Tree::of_valid(&draft.json);
        if paths.len() > MAX_PARTS || !has_rest(tree.root(), &paths) {
            return None;
        }

        let asked = paths.into_iter().enumerate().map(|(index, path)| {
            let context = path
                .parent()
                .and_then(|parent| Some((draft.json.get(known.get(&parent)?.span.clone())?.to_owned(), parent)));
            let is_enum = |path: &Pointer| {
                let shape = if path.is_root() { Some(reader.shape) } else { known.get(path).map(|part| part.shape) };
                shape.is_some_and(|shape| matches!(shape.peel().0.kind, Kind::Enum(_)))
            };
            let part = &known[&path];
            Asked {
                keys: keys(&path, index, route),
                has_default: part.has_default,
                unit: lineage(path.parent()).find(is_enum).unwrap_or_else(|| path.clone()),
                shape: part.shape,
                context: context.map(|(json, parent)| (parent, json)),
                path,
            }
        });
        let asked: Vec<_> = asked.collect();
        let has_distinct_keys = asked.iter().map(|part| &part.keys[0]).collect::<HashSet<_>>().len() == asked.len();
        has_distinct_keys.then_some(Self(asked))
    }

    pub fn paths(&self) -> Vec<Pointer> {
        self.0.iter().map(|part| part.path.clone()).collect()
    }

    /// Shows `with` the shape of an object that has a key for each part.
    pub fn with_shape<R>(&self, with: impl FnOnce(&Shape<'_>) -> R) -> R {
        let aliases: Vec<_> = self.0.iter().map(|part| [part.keys[1].as_str()]).collect();
        let presence = |part: &Asked| if part.has_default { Presence::Default } else { Presence::ByType };
        let fields = self
            .0
            .iter()
            .zip(&aliases)
            .map(|(part, aliases)| Field::of(&part.keys[0], *part.shape).aliases(aliases).presence(presence(part)));
        let fields: Vec<_> = fields.collect();
        with(&Shape::new(Kind::Struct(Struct { fields: &fields, closed: false })))
    }

    /// Sorts a reply. Taking a part for the whole would lose all the rest, so what could be either is neither.
    pub fn sort(&self, text: &str, draft: &Draft, reader: Reader<'static, '_>) -> Response {
        let patches =
            self.with_shape(|shape| Reader { shape, ..reader }.find(text, |json| self.patches(json, reader.shape)));
        match patches {
            Some(patches) => Response::Patches(patches),
            _ if self.is_whole(text, draft, reader) => Response::Whole,
            _ => Response::Neither,
        }
    }

    /// Sorts a reply to a request for the whole. Told that `null` is allowed in one place, a model may write it in all.
    pub fn sort_whole(&self, text: &str, draft: &Draft, reader: Reader<'static, '_>) -> Response {
        let json = canonical(text, reader);
        let is_kept = !json.is_empty() && {
            let (old, new) = (Tree::of_valid(&draft.json), Tree::of_valid(&json));
            rest::is_kept(old.root(), new.root(), self.0.iter().map(|part| &part.unit), Holders::MayGo)
        };
        if is_kept { Response::Whole } else { Response::Neither }
    }

    fn patches(&self, json: Json<'_>, root: &Shape<'_>) -> Option<Vec<Patch>> {
        let mut patches: Vec<Patch> = Vec::new();
        for (key, value) in json.members() {
            let key = key.text();
            match self.0.iter().find(|part| part.keys.iter().any(|known| *known == key)) {
                Some(part) if patches.iter().any(|patch| patch.path == part.path && patch.json != value.source()) => {
                    return None;
                }
                Some(part) => patches.push(Patch { path: part.path.clone(), json: value.source().to_owned() }),
                None if knows(root, &key) => return None,
                None => {}
            }
        }
        (!patches.is_empty()).then_some(patches)
    }

    /// Whether a reply answers more than was asked: it has what the draft had outside the parts.
    fn is_whole(&self, text: &str, draft: &Draft, reader: Reader<'static, '_>) -> bool {
        let json = canonical(text, reader);
        if json.is_empty() {
            return false;
        }
        let (old, new) = (Tree::of_valid(&draft.json), Tree::of_valid(&json));
        // In a recursive type, one node is also a whole tree.
        rest::is_kept(old.root(), new.root(), self.0.iter().map(|part| &part.path), Holders::Stay)
            && (2 * json.len() > draft.json.len() || !crate::schema::is_recursive(reader.shape))
    }
}

/// A reply as far as it can be read, or nothing.
fn canonical(text: &str, reader: Reader<'static, '_>) -> String {
    reader.read(text, &[], &mut |_, _| Ok(Vec::new())).json
}

/// Whether the root has a value that is not asked for in full.
fn has_rest(root: Json<'_>, paths: &[Pointer]) -> bool {
    let is_asked = |key: &str| paths.iter().any(|path| path.keys().eq([key]));
    let has_member = root.members().any(|(key, value)| value.ty() != Type::Null && !is_asked(&key.text()));
    has_member || (root.ty() == Type::Array && (0..root.len()).any(|index| !is_asked(&index.to_string())))
}

/// The key of a part is its path. The parameters of tools must have plainer names.
fn keys(path: &Pointer, index: usize, route: Route) -> [String; 2] {
    let dotted = path.keys().collect::<Vec<_>>().join(".");
    let is_plain = (1..=64).contains(&dotted.len())
        && dotted.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte));
    match route.mode {
        Mode::ToolCall if is_plain => [dotted, path.0.clone()],
        Mode::ToolCall => [format!("part{}", index + 1), path.0.clone()],
        _ => [path.0.clone(), dotted],
    }
}
