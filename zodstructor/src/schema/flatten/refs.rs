//! Inlining references.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::SchemaError;
use super::drafts::Draft;
use super::index::Index;
use super::merge::merge_under;
use super::walk::{Holds, MAX_DEPTH, check_depth, holds, is_in_place, subschemas};

pub(super) const MAX_VALUES: usize = 1_000_000;

type Result<T> = std::result::Result<T, SchemaError>;

pub(super) fn resolve(root: &Value) -> Result<Value> {
    check_depth(root)?;
    if !root.is_object() && !root.is_boolean() {
        return Err(SchemaError::Invalid("a schema is an object or a boolean".to_owned()));
    }
    let draft = Draft::of(root);
    let mut resolver = Resolver {
        root,
        draft,
        index: Index::new(root, draft),
        open: HashSet::new(),
        sizes: HashMap::new(),
        recursive: HashMap::new(),
        definitions: Vec::new(),
    };
    resolver.measure_target(root, 0)?;
    resolver.recursive.values().try_for_each(|target| resolver.check_content(target))?;

    let mut flat = resolver.expand(root, 0)?;
    let mut definitions = Map::new();
    while let Some((name, target)) = resolver.definitions.get(definitions.len()).cloned() {
        definitions.insert(name, resolver.expand(target, 0)?);
    }
    if !definitions.is_empty() && flat.is_object() {
        flat["$defs"] = definitions.into();
    }
    Ok(flat)
}

struct Resolver<'v> {
    root: &'v Value,
    draft: Draft,
    index: Index<'v>,
    /// The targets being measured.
    open: HashSet<*const Value>,
    /// The number of values that each target expands to.
    sizes: HashMap<*const Value, usize>,
    /// Enough targets to break every cycle.
    recursive: HashMap<*const Value, &'v Value>,
    definitions: Vec<(String, &'v Value)>,
}

impl<'v> Resolver<'v> {
    /// The keywords of a schema that go into the result.
    fn keywords(&self, schema: &'v Map<String, Value>) -> impl Iterator<Item = (&'v String, &'v Value)> + use<'v> {
        let (draft, has_reference) = (self.draft, schema.get("$ref").is_some_and(Value::is_string));
        let is_spent = move |keyword: &str| {
            matches!(keyword, "$defs" | "definitions" | "$schema" | "$anchor" | "$dynamicAnchor")
                || keyword == draft.id_keyword()
                || keyword == "$id"
        };
        schema.iter().filter(move |(keyword, _)| !is_spent(keyword) && !draft.ignores(keyword, has_reference))
    }

    /// Finds the cycles and the size of the result, so that a blow-up is refused before any of it is built.
    fn measure_target(&mut self, target: &'v Value, depth: usize) -> Result<usize> {
        let address = std::ptr::from_ref(target);
        if !self.open.insert(address) {
            self.recursive.insert(address, target);
            return Ok(1);
        }
        let size = match self.sizes.get(&address) {
            Some(_) if self.recursive.contains_key(&address) => 1,
            Some(size) => *size,
            None => self.measure(target, depth)?,
        };
        self.open.remove(&address);
        self.sizes.entry(address).or_insert(size);
        Ok(size)
    }

    /// Fails if `start` leads back to itself without entering a property or an item.
    fn check_content(&self, start: &'v Value) -> Result<()> {
        let (mut pending, mut seen) = (vec![start], HashSet::new());
        while let Some(schema) = pending.pop() {
            let keywords = schema.as_object().filter(|_| seen.insert(std::ptr::from_ref(schema)));
            for (keyword, value) in keywords.into_iter().flat_map(|keywords| self.keywords(keywords)) {
                match value.as_str().filter(|_| keyword == "$ref") {
                    Some(reference) => match self.index.target(schema, reference)? {
                        target if std::ptr::eq(target, start) => {
                            return Err(SchemaError::EmptyCycle(reference.to_owned()));
                        }
                        target => pending.push(target),
                    },
                    None if is_in_place(keyword) => subschemas(keyword, value, |inner| pending.push(inner)),
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn measure(&mut self, schema: &'v Value, depth: usize) -> Result<usize> {
        let Value::Object(keywords) = schema else { return Ok(1) };
        if depth > MAX_DEPTH {
            return Err(SchemaError::TooDeep);
        }
        let mut size = Ok(1);
        for (keyword, value) in self.keywords(keywords) {
            match (keyword.as_str(), value) {
                ("$ref", Value::String(reference)) => {
                    size = Ok(size? + self.measure_target(self.index.target(schema, reference)?, depth + 1)?)
                }
                _ if holds(keyword) == Holds::Data => size = Ok(size? + check_depth(value)?),
                _ => subschemas(keyword, value, |inner| {
                    size = size.clone().and_then(|size| Ok(size + self.measure(inner, depth + 1)?));
                }),
            }
        }
        size.and_then(|size| if size > MAX_VALUES { Err(SchemaError::TooLarge) } else { Ok(size) })
    }

    fn expand(&mut self, schema: &'v Value, depth: usize) -> Result<Value> {
        let Value::Object(keywords) = schema else { return Ok(schema.clone()) };
        if depth > MAX_DEPTH {
            return Err(SchemaError::TooDeep);
        }
        let (mut own, mut inlined) = (Map::new(), None);
        for (keyword, value) in self.keywords(keywords) {
            let expanded = match (holds(keyword), value) {
                (_, Value::String(reference)) if keyword == "$ref" => {
                    let target = self.index.target(schema, reference)?;
                    // The root is written out even when it is recursive, so that its type shows.
                    if !self.recursive.contains_key(&std::ptr::from_ref(target))
                        || (depth == 0 && std::ptr::eq(schema, self.root))
                    {
                        inlined = Some(self.expand(target, depth + 1)?);
                        continue;
                    }
                    self.keep(target, reference).into()
                }
                (Holds::Schemas, Value::Array(list)) => {
                    list.iter().map(|one| self.expand(one, depth + 1)).collect::<Result<_>>()?
                }
                (Holds::Schemas, one) => self.expand(one, depth + 1)?,
                (Holds::Named, Value::Object(named)) => Value::Object(
                    named
                        .iter()
                        .map(|(name, one)| Ok((name.clone(), self.expand(one, depth + 1)?)))
                        .collect::<Result<_>>()?,
                ),
                // An unknown keyword has no effect, and a reference in it would be left dangling.
                _ if !matches!(keyword.as_str(), "enum" | "const" | "default" | "examples") && has_reference(value) => {
                    continue;
                }
                _ => value.clone(),
            };
            own.insert(keyword.clone(), expanded);
        }
        self.draft.upgrade(&mut own);
        Ok(match inlined {
            Some(target) => merge_under(vec![target], own),
            None => own.into(),
        })
    }

    /// The reference that stays for a recursive target.
    fn keep(&mut self, target: &'v Value, reference: &str) -> String {
        if std::ptr::eq(target, self.root) {
            return "#".to_owned();
        }
        let position =
            self.definitions.iter().position(|(_, known)| std::ptr::eq(*known, target)).unwrap_or_else(|| {
                let last = reference.rsplit(['/', '#']).next().unwrap_or_default();
                let mut name: String =
                    last.chars().filter(|c| c.is_ascii_alphanumeric() || "_.-".contains(*c)).collect();
                while name.is_empty() || self.definitions.iter().any(|(known, _)| *known == name) {
                    name.push('_');
                }
                self.definitions.push((name, target));
                self.definitions.len() - 1
            });
        format!("#/$defs/{}", self.definitions[position].0)
    }
}

fn has_reference(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_reference),
        Value::Object(members) => {
            members.get("$ref").is_some_and(Value::is_string) || members.values().any(has_reference)
        }
        _ => false,
    }
}
