//! Extracts by a schema that is known only at run time.
//!
//! ```sh
//! cargo run --release --example dynamic --features dynamic,local
//! ```

use zodstructor::{Client, DynamicSchema};

const SCHEMA: &str = r#"{
    "type": "object",
    "properties": {"city": {"type": "string"}, "days": {"type": "integer", "minimum": 1}},
    "required": ["city", "days"]
}"#;

#[tokio::main]
async fn main() -> Result<(), String> {
    let schema = SCHEMA.parse::<DynamicSchema>().map_err(|error| error.to_string())?;
    let client = Client::from_env().map_err(|error| error.to_string())?;
    let trip =
        schema.extract(&client, "We will stay in Lisbon for 5 days.").await.map_err(|error| error.to_string())?;
    println!("{trip}");
    Ok(())
}
