//! Seconds for a contact on the embedded model, beside plain decoding and llama-server.
//!
//! ```sh
//! .ci/servers cargo bench --bench embedded --features local
//! ```

use std::time::Instant;

use zodstructor::providers::OpenAi;
use zodstructor::{Client, Extract, Message, Mode, Report, Structured};

#[derive(serde::Deserialize, Structured)]
struct Contact {
    /// Full name
    name: String,
    #[max(150)]
    age: u32,
    #[format(email)]
    email: String,
    tags: Vec<String>,
}

const TEXTS: [&str; 4] = [
    "Ada Lovelace is 36 years old, her email is ada@example.com, and her tags are admin and author.",
    "Omar Said, 52, can be reached at omar.said@example.org. Tag him as a supplier.",
    "New member: Jo Park (29), jo.park@example.net, tags: volunteer, driver",
    "Please add Ines Roth, aged 41, ines@example.com, with the tags press and vip.",
];

async fn timed(extraction: Extract<Contact>) -> (f64, Report) {
    let start = Instant::now();
    let result = extraction.max_retries(0).with_report().await;
    (start.elapsed().as_secs_f64(), result.map_or_else(|error| error.report().clone(), |(_, report)| report))
}

#[tokio::main]
async fn main() {
    let [warm, cold] = [(); 2].map(|()| Client::for_model("local/HuggingFaceTB/SmolLM2-360M-Instruct").unwrap());
    let server = std::env::var("TEST_LLAMA_SERVER").expect("run this under .ci/servers");
    let server = Client::new(OpenAi::new("").base_url(server)).temperature(0.0);

    let mut sums = [(0.0, 0); 3];
    for (round, text) in TEXTS.into_iter().cycle().take(2 * TEXTS.len() + 1).enumerate() {
        let ours = timed(Contact::extract(&warm, text)).await;
        // No grammar forces a token, a new first word spoils the kept prefix, and the reply is no longer than ours.
        let plain = Contact::extract(&cold, [Message::system(round.to_string()), Message::user(text)]);
        let plain = timed(plain.mode(Mode::Prompt).max_tokens(ours.1.usage.output_tokens as u32)).await;
        let served = timed(Contact::extract(&server, text)).await;
        // The first round loads the models.
        for (sum, (seconds, report)) in sums.iter_mut().zip([ours, plain, served]).filter(|_| round > 0) {
            *sum = (sum.0 + seconds, sum.1 + report.usage.output_tokens);
        }
    }
    for (name, (seconds, tokens)) in ["embedded", "token by token, cold", "llama-server"].into_iter().zip(sums) {
        let count = 2 * TEXTS.len() as u64;
        println!("{name:<22} {:.2} s, {} tokens out", seconds / count as f64, tokens / count);
    }
}
