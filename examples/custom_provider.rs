//! A provider of your own: here, any program that reads a prompt and prints a reply.
//!
//! ```sh
//! cargo run --example custom_provider -- ollama run llama3.2
//! ```

use std::process::Command;

use serde::Deserialize;
use zodstructor::providers::{Reply, Request};
use zodstructor::{Client, Error, ErrorKind, Provider, Structured};

/// A command line, which gets the prompt as its last argument.
struct Program(Vec<String>);

impl Provider for Program {
    fn name(&self) -> &str {
        &self.0[0]
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        let turns: Vec<_> =
            request.messages.iter().map(|message| format!("{}: {}", message.role.as_str(), message.text())).collect();
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]).arg(turns.join("\n\n"));
        match tokio::task::spawn_blocking(move || command.output()).await.expect("the task does not panic") {
            Ok(output) if output.status.success() => Ok(Reply::new(String::from_utf8_lossy(&output.stdout))),
            Ok(output) => Err(Error::new(ErrorKind::Status, String::from_utf8_lossy(&output.stderr))),
            Err(error) => Err(Error::new(ErrorKind::Transport, error)),
        }
    }
}

#[derive(Deserialize, Structured)]
struct City {
    name: String,
    country: String,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let command: Vec<_> = std::env::args().skip(1).collect();
    if command.is_empty() {
        return Err("name a program after `--`".into());
    }
    let city = City::extract(&Client::new(Program(command)), "We landed in Lisbon, Portugal.")
        .await
        .map_err(|error| error.to_string())?;
    println!("{}, {}", city.name, city.country);
    Ok(())
}
