//! The CPU of flattening each `schema` in a JSON Lines file. `benches/flatten` runs it beside allof-merge.

use serde_json::Value;

fn main() {
    let lines = std::fs::read_to_string(std::env::args().nth(1).expect("name the file")).unwrap();
    let schemas: Vec<_> =
        lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["schema"].take()).collect();
    let time = zodstructor_benches::cpu(20, 1, || {
        schemas.iter().filter_map(|schema| zodstructor::schema::flatten(schema).ok()).count()
    });
    println!("zodstructor {:.1} ms", time / 1e3);
}
