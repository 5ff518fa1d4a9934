//! The inputs, the servers and the clock that the benchmarks share.

pub mod server;

use cpu_time::ThreadTime;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, zodstructor::Structured, rstructor::Instructor)]
pub struct User {
    pub name: String,
    #[max(150)]
    pub age: u32,
    #[format(email)]
    pub email: String,
    pub tags: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, zodstructor::Structured, rstructor::Instructor)]
pub struct Invoice {
    pub number: String,
    #[format(date)]
    pub issued: String,
    #[min(1)]
    pub lines: Vec<Line>,
}

#[derive(Debug, Serialize, Deserialize, zodstructor::Structured, rstructor::Instructor)]
pub struct Line {
    pub description: String,
    #[min(1)]
    pub quantity: u32,
    #[min(0)]
    pub unit_price: f64,
}

pub const USER: &str =
    r#"{"name":"Ada Lovelace","age":36,"email":"ada.lovelace@example.com","tags":["admin","author","maths"]}"#;

pub fn invoice(lines: u32) -> Invoice {
    let line = |n| Line {
        description: format!("Replacement part number {n}"),
        quantity: n % 9 + 1,
        unit_price: f64::from(n % 500) + 0.25,
    };
    Invoice { number: "A-1".into(), issued: "2026-03-14".into(), lines: (0..lines).map(line).collect() }
}

/// An invoice of about this many bytes: many small lines, or one huge string.
pub fn invoice_json(bytes: usize, one_string: bool) -> String {
    let mut invoice = invoice(if one_string { 1 } else { (bytes / 80) as u32 });
    if one_string {
        invoice.number = "lorem ipsum ".repeat(bytes / 12);
    }
    serde_json::to_string(&invoice).unwrap()
}

/// Microseconds of this thread's CPU for one call: the least of `rounds` batches of `batch` calls.
pub fn cpu<R>(rounds: u32, batch: u32, mut call: impl FnMut() -> R) -> f64 {
    let round = |_| {
        let start = ThreadTime::now();
        (0..batch).for_each(|_| drop(std::hint::black_box(call())));
        start.elapsed().as_secs_f64() * 1e6 / f64::from(batch)
    };
    (0..rounds).map(round).fold(f64::MAX, f64::min)
}

/// Like `cpu` for several rivals, which take turns so that a slow moment of the machine hits all of them.
pub fn race<const N: usize>(batch: u32, mut rivals: [&mut dyn FnMut(); N]) -> [f64; N] {
    let (start, mut best) = (std::time::Instant::now(), [f64::MAX; N]);
    for round in 0.. {
        if round >= 3 && start.elapsed().as_secs_f64() > 0.3 * N as f64 {
            break;
        }
        rivals.iter_mut().zip(&mut best).for_each(|(rival, best)| *best = best.min(cpu(1, batch, rival)));
    }
    best
}
