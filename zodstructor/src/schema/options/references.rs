//! Names, definitions and pointers. Until `rebase`, they are as the writer has them.

use serde_json::{Value, json};

use super::nodes::{override_node, take_assertions};
use super::{Keywords, MARKS, References, SchemaOptions, Target, children, escape, visit};

pub(super) fn arrange(schema: &mut Value, options: &SchemaOptions) {
    let mut definitions = take_definitions(schema);
    let mut defined = Vec::new();
    for (name, shape) in &options.definitions {
        let mut definition = options.marked(*shape);
        // Its own recursive types join those of the root, under other names where those are taken.
        let own = take_definitions(&mut definition);
        let clashes: Vec<_> = own
            .iter()
            .filter(|(key, body)| definitions.get(*key).is_some_and(|other| other != *body))
            .map(|(key, _)| key.clone())
            .collect();
        let renamed =
            |key: &str| if clashes.iter().any(|clash| clash == key) { format!("{name}-{key}") } else { key.to_owned() };
        let mut all = json!({ "$defs": own.into_iter().map(|(key, body)| (renamed(&key), body)).collect::<Keywords>(), "not": definition });
        for_references(&mut all, &mut |_, reference| {
            *reference = format!("#/$defs/{}", renamed(reference.trim_start_matches("#/$defs/")))
        });
        definitions.extend(take_definitions(&mut all));
        defined.push((format!("#/$defs/{}", escape(name)), identity(&all["not"])));
        definitions.insert(name.clone(), all["not"].take());
    }
    match (&options.name, options.name_as_title) {
        (Some(name), true) => schema["title"] = name.as_str().into(),
        (Some(name), false) => {
            drop(definitions.insert(
                name.clone(),
                std::mem::replace(schema, json!({ "$ref": format!("#/$defs/{}", escape(name)) })),
            ))
        }
        (None, _) => {}
    }

    if matches!(options.references, References::None | References::Seen) {
        let is_named = |key: &String| {
            options.definitions.iter().any(|(name, _)| name == key) || options.name.as_ref() == Some(key)
        };
        definitions.retain(|key, _| is_named(key));
        for body in
            definitions.values_mut().chain((options.name.is_none() || options.name_as_title).then_some(&mut *schema))
        {
            visit(body, &mut String::new(), &mut |_, node| {
                if node.remove("$ref").is_some() && options.references == References::None {
                    node.insert("$comment".to_owned(), "recursive, and so not described".into());
                }
            });
        }
    }
    if !definitions.is_empty() {
        schema["$defs"] = definitions.into();
    }
    if let Some(decide) = &options.override_node {
        override_node(schema, &mut String::new(), &**decide);
    }
    share(
        schema,
        &mut String::new(),
        &mut defined,
        matches!(options.references, References::Root | References::Relative),
        options,
    );
}

fn take_definitions(schema: &mut Value) -> Keywords {
    if let Some(Value::Object(definitions)) = schema.as_object_mut().and_then(|root| root.remove("$defs")) {
        definitions
    } else {
        Keywords::new()
    }
}

/// What is the same for two places that hold the same type with the same checks.
fn identity(schema: &Value) -> Keywords {
    take_assertions(&mut schema.as_object().cloned().unwrap_or_default())
}

/// Replaces each type that stands at one of the `known` pointers. If it `learns`, each first place becomes known.
fn share(
    schema: &mut Value,
    path: &mut String,
    known: &mut Vec<(String, Keywords)>,
    learns: bool,
    options: &SchemaOptions,
) {
    if schema.get(MARKS).and_then(|types| types.get(0)).is_some()
        && schema.get("$ref").is_none()
        && (learns || !known.is_empty())
    {
        let (here, identity) = (format!("#{path}"), identity(schema));
        match (known.iter().find(|(_, other)| *other == identity), &mut *schema) {
            (Some((pointer, _)), Value::Object(node)) if *pointer != here => {
                take_assertions(node);
                node.insert("$ref".to_owned(), pointer.as_str().into());
            }
            (None, _) if learns && super::targets::stays_in_place(path, &options.target) => {
                known.push((here, identity))
            }
            _ => {}
        }
    }
    let Value::Object(node) = schema else { return };
    // Properties go in the order in which they are required, which is that of their declaration.
    let order: Vec<_> = node
        .get("required")
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect();
    for name in &order {
        if let Some(property) = node.get_mut("properties").and_then(|properties| properties.get_mut(name)) {
            share(property, &mut format!("{path}/properties/{}", escape(name)), known, learns, options);
        }
    }
    for (keyword, value) in node.iter_mut() {
        let done = |inner_path: &str| {
            keyword == "properties" && order.iter().any(|name| inner_path.ends_with(&format!("/{}", escape(name))))
        };
        children(keyword, keyword, value, path, |path, inner| {
            if !done(path) {
                share(inner, path, known, learns, options);
            }
        });
    }
}

fn for_references(schema: &mut Value, edit: &mut dyn FnMut(&str, &mut String)) {
    visit(schema, &mut String::new(), &mut |path, node| {
        if let Some(Value::String(reference)) = node.get_mut("$ref") {
            edit(path, reference);
        }
    });
}

/// Moves the definitions to their key, and gives every pointer its final form.
pub(super) fn rebase(schema: &mut Value, options: &SchemaOptions) {
    let key = options.definitions_keyword();
    for_references(schema, &mut |path, reference| {
        let Some(target) = reference.strip_prefix('#') else { return };
        *reference = match target.strip_prefix("/$defs/") {
            None if options.references == References::Relative => relative(path, target),
            name => {
                let pointer = name.map_or_else(|| target.to_owned(), |name| format!("/{}/{name}", escape(key)));
                format!("{}{}", options.base_path.as_deref().unwrap_or("#"), in_fragment(&pointer))
            }
        };
    });
    let Value::Object(root) = schema else { return };
    root.remove("$defs").and_then(|definitions| root.insert(key.to_owned(), definitions));
    if options.target == Target::Draft07 {
        root.insert("$schema".to_owned(), "http://json-schema.org/draft-07/schema#".into());
    }
}

fn relative(from: &str, to: &str) -> String {
    let shared = from.split('/').zip(to.split('/')).take_while(|(a, b)| a == b).count();
    let up = (from.split('/').count() - shared).to_string();
    [up.as_str()].into_iter().chain(to.split('/').skip(shared)).collect::<Vec<_>>().join("/")
}

fn in_fragment(pointer: &str) -> String {
    iri_string::percent_encode::PercentEncodedForUri::from_fragment(pointer).to_string()
}
