//! Runs tasks from standard input as `DynamicSchema`s, and prints a result for each. See `../tasks`.

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use zodstructor::{Client, DynamicSchema};

#[derive(Deserialize)]
struct Task {
    id: String,
    text: String,
    schema: Box<RawValue>,
}

fn main() {
    // The same cap as the peer has. All else is as it comes.
    let client = Client::from_env().unwrap().max_tokens(200);
    for line in std::io::stdin().lines() {
        let Task { id, text, schema } = serde_json::from_str(&line.unwrap()).unwrap();
        let schema: DynamicSchema = schema.get().parse().unwrap();
        let (value, report) = match schema.extract(&client, text).with_report().wait() {
            Ok((value, report)) => (Some(value), report),
            Err(error) => (None, error.report().clone()),
        };
        let (calls, usage) = (report.attempts.len(), report.usage);
        let mut result =
            json!({"id": id, "calls": calls, "input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens});
        value.into_iter().for_each(|value| result["value"] = value);
        println!("{result}");
    }
}
