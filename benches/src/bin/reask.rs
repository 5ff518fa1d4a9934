//! How well each form of re-ask repairs a record on a real model. Run it under `.ci/servers`.
//!
//! The first reply is planted: a right record with one invalid field. The texts and their labels
//! are model-written.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use zodstructor::providers::{Capabilities, OpenAi, Reply, Request};
use zodstructor::{Client, Error, Provider, Reask, Structured, Usage};
use zodstructor_benches::{Invoice, invoice};

#[derive(Debug, Serialize, Deserialize, Structured)]
struct Booking {
    guest: String,
    #[pattern(r"^BK-\d{4}$")]
    reference: String,
    #[min(1)]
    #[max(30)]
    nights: u32,
    #[format(date)]
    arrival: String,
    #[format(email)]
    email: Option<String>,
    #[gt(0)]
    deposit: Option<f64>,
}

/// Gives `first` in place of the model's first reply.
struct Planted {
    first: String,
    calls: std::sync::atomic::AtomicUsize,
    model: OpenAi,
}

impl Provider for Planted {
    fn name(&self) -> &str {
        "planted"
    }

    fn capabilities(&self) -> Capabilities {
        self.model.capabilities()
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        match self.calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) {
            0 => Ok(Reply::new(&self.first)),
            _ => self.model.complete(request).await,
        }
    }
}

fn client(first: &Value) -> Client {
    let model = OpenAi::new("").base_url(std::env::var("TEST_LLAMA_SERVER").expect("run this under .ci/servers"));
    Client::new(Planted { first: first.to_string(), calls: 0.into(), model }).temperature(0.0).max_retries(1)
}

fn bookings() -> [(&'static str, Value); 4] {
    let booking = |guest, reference, nights, arrival, email: Option<&str>, deposit: Option<f64>| json!({"guest": guest, "reference": reference, "nights": nights, "arrival": arrival, "email": email, "deposit": deposit});
    [
        (
            "Mara Lind (mara@example.com) arrives on 2027-05-14 for 3 nights. Reference BK-7720, deposit 120.50 paid.",
            booking("Mara Lind", "BK-7720", 3, "2027-05-14", Some("mara@example.com"), Some(120.5)),
        ),
        (
            "Booking BK-0193 is for Omar Said, room 214, twelve nights from 2 March 2027. We have no way to reach him yet.",
            booking("Omar Said", "BK-0193", 12, "2027-03-02", None, None),
        ),
        (
            "hi, its Jo Park again about BK-4481. still coming 2027-11-30, 2 nights. write to jo.park@example.org please",
            booking("Jo Park", "BK-4481", 2, "2027-11-30", Some("jo.park@example.org"), None),
        ),
        (
            "Guest: Ines Roth\nRef: BK-9056\nCheck-in: July 9, 2027\nStay: 7 nights\nDeposit: 80 EUR",
            booking("Ines Roth", "BK-9056", 7, "2027-07-09", None, Some(80.0)),
        ),
    ]
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    println!("{:<12} {:>6} {:>6} {:>9} {:>10}", "of 20", "valid", "right", "tokens in", "tokens out");
    for form in [Reask::Parts, Reask::PartsAfresh, Reask::Whole, Reask::WholeAfresh] {
        let (mut valid, mut right, mut usage) = (0, 0, Usage::default());
        for (text, expected) in bookings() {
            let digits = &expected["reference"].as_str().unwrap()[3..];
            for (field, bad) in [
                ("reference", json!(digits)),
                ("nights", json!(214)),
                ("arrival", json!("14/05/27")),
                ("email", json!("unknown")),
                ("deposit", json!(0)),
            ] {
                let mut first = expected.clone();
                first[field] = bad;
                match Booking::extract(&client(&first), text).reask(form).max_tokens(200).with_report().await {
                    Ok((booking, report)) => {
                        (valid, right, usage) =
                            (valid + 1, right + u32::from(json!(booking) == expected), usage + report.usage)
                    }
                    Err(error) => usage += error.usage(),
                }
            }
        }
        println!(
            "{:<12} {valid:>6} {right:>6} {:>9} {:>10}",
            format!("{form:?}"),
            usage.input_tokens,
            usage.output_tokens
        );
    }

    let good = invoice(50);
    let text: String = good
        .lines
        .iter()
        .map(|line| format!("{}: {} at {}\n", line.description, line.quantity, line.unit_price))
        .collect();
    let mut first = json!(good);
    first["lines"][37]["quantity"] = json!(0);
    let (fixed, report) = Invoice::extract(&client(&first), text).with_report().await.unwrap();

    let url = std::env::var("TEST_LLAMA_SERVER").unwrap().replace("/v1", "/tokenize");
    let tokens = reqwest::Client::new()
        .post(url)
        .body(json!({"content": json!(good).to_string()}).to_string())
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    println!(
        "\nOne line of 50: {} output tokens (quantity {} for {}); the whole invoice is {}",
        report.usage.output_tokens,
        fixed.lines[37].quantity,
        good.lines[37].quantity,
        serde_json::from_str::<Value>(&tokens).unwrap()["tokens"].as_array().unwrap().len(),
    );
}
