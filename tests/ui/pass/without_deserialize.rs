#![deny(warnings)]

use zodstructor::Structured;

#[derive(Structured)]
#[serde(rename_all = "camelCase")]
struct Record<T> {
    #[format(email)]
    email_address: T,
}

const SCHEMA: &str = Record::<String>::JSON_SCHEMA;

fn main() {
    assert!(SCHEMA.contains("emailAddress"));
    assert!(Record { email_address: "nope".to_owned() }.validate().is_err());
}
