//! Prints the schema of a type as part of an OpenAPI 3.0 document.

use zodstructor::schema::Target;
use zodstructor::{SchemaOptions, Structured};

#[derive(Structured)]
struct Address {
    city: String,
}

#[derive(Structured)]
struct Order {
    #[gt(0)]
    total: f64,
    billing: Address,
    note: Option<String>,
}

fn main() {
    let options = SchemaOptions::from("Order")
        .target(Target::OpenApi30)
        .define::<Address>("Address")
        .base_path("#/components")
        .definitions_key("schemas");
    println!("{:#}", Order::schema_with(&options));
}
