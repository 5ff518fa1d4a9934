//! A large batch over real sockets. It has a process to itself, to watch its memory.

#[allow(dead_code)]
#[path = "support/server.rs"]
mod server;

use std::sync::Mutex;

use futures_util::StreamExt;
use peak_alloc::PeakAlloc;
use serde_json::json;
use server::{End, Response, Server};
use zodstructor::providers::OpenAi;
use zodstructor::{Client, Structured};

const INPUTS: usize = 100_000;

/// The resident size would also count the allocator's gaps, which take 150,000 inputs to settle.
#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes a minute"]
async fn every_input_has_one_result_and_memory_stays_flat() {
    let rng = Mutex::new(fastrand::Rng::with_seed(8));
    let server = Server::forgetful(move |request, _| {
        let input = request.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
        let reply = |text: &str| {
            Response::json(200, json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}))
        };
        let good = reply(&format!(r#"{{"value": {}}}"#, input.lines().last().unwrap()));
        match rng.lock().unwrap().u8(..100) {
            0 => Response::json(500, "{}"),
            1 => Response::json(429, "{}").header("retry-after-ms", 5),
            2 => Response::json(400, "{}"),
            3 => good.ending(End::Cut),
            4 => reply(""),
            _ => good,
        }
    })
    .await;

    let client = Client::new(OpenAi::new("").base_url(&server.url).gateway());
    let mut batch = usize::extract_many(&client, (0..INPUTS).map(|index| index.to_string())).concurrency(256);
    let (mut results, mut early) = (vec![0_u8; INPUTS], 0);
    while let Some(outcome) = batch.next().await {
        results[outcome.index] += 1;
        assert!(outcome.result.ok().is_none_or(|value| value == outcome.index));
        if outcome.index == INPUTS / 10 {
            early = HEAP.peak_usage() / 1024;
        }
    }
    let (totals, late) = (batch.totals(), HEAP.peak_usage() / 1024);
    println!("{totals:?}; the heap peaked at {early} KiB after a tenth, {late} KiB at the end");
    assert!(results.iter().all(|count| *count == 1));
    // Only the one call in a hundred that gets a 400 is not tried again.
    assert!((800..1400).contains(&totals.failed) && totals.succeeded + totals.failed == INPUTS);
    assert!(late < early + 4096);
}
