//! Turns a sentence into a validated `User`.
//!
//! ```sh
//! cargo run --release --example quickstart --features local -- "Any text of your own"
//! ```

use std::process::ExitCode;

use serde::Deserialize;
use zodstructor::{Client, Error, Structured};

const SENTENCE: &str = "Ada Lovelace is 36 years old, her email is ada@example.com, and her tags are admin and author.";

#[derive(Debug, Deserialize, Structured)]
struct User {
    #[describe("Full name")]
    name: String,
    #[max(150)]
    age: u32,
    #[format(email)]
    email: String,
    tags: Vec<String>,
}

async fn extract(text: &str) -> Result<User, Error> {
    // ZODSTRUCTOR_MODEL, else a provider whose key is set, else the embedded model.
    let client = Client::from_env()?;
    User::extract(&client, text).on_retry(|attempt, error| eprintln!("re-ask {attempt}: {error}")).await
}

#[tokio::main]
async fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let text = if words.is_empty() { SENTENCE.to_owned() } else { words.join(" ") };
    match extract(&text).await {
        Ok(user) => {
            println!("{user:#?}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
