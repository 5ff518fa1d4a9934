pub mod generate;
pub mod protocols;
pub mod scripted;
pub mod server;
pub mod strict;
pub mod types;

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde_json::Value;
use zodstructor::Structured;

/// Reads a file of the shared test data, which lies beside the checkout.
pub fn shared(path: &str) -> String {
    let path = shared_path(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn shared_path(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{error}: {json}"))
}

/// The paths of the issues of a reply that must be rejected.
#[track_caller]
pub fn paths<T: Structured + DeserializeOwned + std::fmt::Debug>(reply: &str) -> Vec<String> {
    T::from_reply(reply).unwrap_err().issues().iter().map(|issue| issue.path().to_string()).collect()
}

pub fn validator(schema: &Value) -> jsonschema::Validator {
    jsonschema::draft202012::options()
        .should_validate_formats(true)
        .build(schema)
        .unwrap_or_else(|error| panic!("{error}: {schema}"))
}
