//! Flattens the JSON Schema on standard input.
//!
//! ```sh
//! cargo run --example flatten < schema.json
//! ```

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::io::read_to_string(std::io::stdin())?;
    let schema = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    println!("{:#}", zodstructor::schema::flatten(&schema).map_err(|error| error.to_string())?);
    Ok(())
}
