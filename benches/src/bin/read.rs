//! `from_reply` beside bare serde_json, and on hostile replies of growing size.

use serde::de::DeserializeOwned;
use zodstructor::Structured;
use zodstructor_benches::{Invoice, USER, User, cpu, invoice_json};

fn compare<T: Structured + DeserializeOwned>(name: &str, clean: &str) {
    let batch = (400_000 / clean.len()) as u32;
    let floor = cpu(60, batch, || serde_json::from_str::<T>(clean).unwrap());
    print!("{name:<16} {floor:>10.2}");
    let fenced = format!("Here is the record:\n```json\n{clean}\n```\nAnything else?");
    for reply in [clean, &fenced, &clean.replace('}', ",}")] {
        let time = cpu(60, batch, || T::from_reply(reply).unwrap());
        print!(" {time:>10.2} ({:.2}x)", time / floor);
    }
    println!();
}

fn main() {
    println!("{:<16} {:>10} {:>18} {:>18} {:>18}", "µs", "serde_json", "clean", "fenced", "to mend");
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
