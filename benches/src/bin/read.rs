//! `from_reply` beside bare serde_json, and on hostile replies of growing size.

use std::hint::black_box;

use serde::de::DeserializeOwned;
use zodstructor::Structured;
use zodstructor_benches::{Invoice, USER, User, cpu, invoice_json, race};

fn compare<T: Structured + DeserializeOwned>(name: &str, clean: &str) {
    let fenced = format!("Here is the record:\n```json\n{clean}\n```\nAnything else?");
    let (commas, quotes) = (clean.replace('}', ",}"), clean.replace('"', "'"));
    let read = |reply: &str| drop(black_box(T::from_reply(black_box(reply)).unwrap()));
    let [floor, times @ ..] = race(
        (400_000 / clean.len()) as u32,
        [
            &mut || drop(black_box(serde_json::from_str::<T>(black_box(clean)).unwrap())),
            &mut || read(clean),
            &mut || read(&fenced),
            &mut || read(&commas),
            &mut || read(&quotes),
            // What rstructor does with a reply, in a private function, before any check of the user's.
            &mut || {
                let mut json = serde_json::Deserializer::from_str(black_box(clean));
                drop(black_box((serde_path_to_error::deserialize::<_, T>(&mut json).unwrap(), json.end())));
            },
        ],
    );
    println!("{name:<16} {floor:>10.2}{}", times.map(|time| format!(" {time:>10.2} ({:.2}x)", time / floor)).concat());
}

fn main() {
    let titles = ["clean", "fenced", "trailing commas", "single quotes", "rstructor, clean"];
    println!("{:<16} {:>10}{}", "µs", "serde_json", titles.map(|title| format!(" {title:>18}")).concat());
    compare::<User>("user", USER);
    compare::<Invoice>("invoice 2 KB", &invoice_json(2_000, false));
    compare::<Invoice>("invoice 200 KB", &invoice_json(200_000, false));

    println!("\n{:<16} {:>10} {:>10}", "ms", "1 MB", "10 MB");
    for unit in ["{", "\"", "'\n", "{}", "[1] ", "{\"age\":1} ", "{a ", "['", "</think>", "1\n"] {
        let time = |bytes: usize| {
            let reply = unit.repeat(bytes / unit.len());
            cpu(1, 1, || (User::from_reply(&reply).unwrap_err(), Vec::<User>::from_reply(&reply).unwrap_err())) / 2e3
        };
        println!("{:<16} {:>10.1} {:>10.1}", format!("{unit:?}"), time(1_000_000), time(10_000_000));
    }
}
