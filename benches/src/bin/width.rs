//! Every interface on many kinds of value, at three sizes, as multiples of its floor.
//!
//! An argument picks the tables whose title has it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::hint::black_box;

use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use zodstructor::providers::{Deltas, Mock, Reply, Request};
use zodstructor::{Client, DynamicSchema, Error, Mode, Provider, Structured};
use zodstructor_benches::server::{Protocol, drain};
use zodstructor_benches::{Invoice, Line, invoice, invoice_json, race};

const PROTOCOLS: [Protocol; 4] = [Protocol::Chat, Protocol::Responses, Protocol::Messages, Protocol::Gemini];

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Serialize, Deserialize, Structured)] $item)* };
}

types! {
    #[serde(tag = "type")]
    enum Action { Search { query: String, limit: Option<u32> }, Move { x: f32, y: f32 }, Stop }
    enum Mark { Plain, Count(u32), Pair(u8, bool) }
    #[serde(untagged)]
    enum Datum { Number(f64), Text(String), Line(Line) }
    struct Outline { title: String, children: Vec<Outline> }
    struct Code { #[pattern(r"^[A-Z]{2}-\d{4,}$")] code: String, #[format(email)] email: String, #[format(date_time)] at: String }
    struct Note { #[max(200)] text: String }
    struct Extended { id: u32, #[serde(flatten)] line: Line }
    struct Tagged { #[unique] tags: Vec<String> }
    struct Refined { #[refine(is_short)] text: String, count: u32 }
    struct Quote { #[verbatim] description: String, #[verbatim] quantity: u32 }
}

fn is_short(text: &str) -> Result<(), &'static str> {
    if text.len() < 100 { Ok(()) } else { Err("too long") }
}

/// Answers at once with a fixed text, and streams it four characters at a time.
struct Canned(String);

impl Provider for Canned {
    fn name(&self) -> &str {
        "canned"
    }

    async fn complete(&self, _: &Request) -> Result<Reply, Error> {
        Ok(Reply::new(&self.0))
    }

    async fn stream(&self, request: &Request, deltas: &Deltas) -> Result<Reply, Error> {
        Mock::new([&self.0]).stream(request, deltas).await
    }
}

fn kind<T: Structured + DeserializeOwned>(runtime: &Runtime, name: &str, item: fn(u32) -> Value) {
    let schema: DynamicSchema = Vec::<T>::JSON_SCHEMA.parse().unwrap();
    for count in [20, 2_000, 20_000] {
        // The keys of a `Value` are sorted, so they are mostly out of their declared order.
        let text = Value::from_iter((0..count).map(item)).to_string();
        let client = Client::new(Canned(text.clone()));
        let read = || drop(black_box(Vec::<T>::from_reply(&text).unwrap()));
        let value = Vec::<T>::from_reply(&text).unwrap();
        let [floor, times @ ..] = race(
            (100_000 / text.len()).max(1) as u32,
            [
                &mut || drop(black_box(serde_json::from_str::<Vec<T>>(&text).unwrap())),
                &mut { read },
                &mut || value.validate().unwrap(),
                &mut || drop(black_box(Vec::<T>::extract(&client, "x").wait().unwrap())),
                &mut || drop(black_box(schema.from_reply(&text).unwrap())),
                &mut || _ = runtime.block_on(Vec::<T>::extract(&client, "x").stream().map(Result::unwrap).count()),
                &mut || _ = runtime.block_on(T::extract_each(&client, "x").map(Result::unwrap).count()),
            ],
        );
        let ratios = times.map(|time| format!(" {:>8.1}", time / floor)).concat();
        let peak = peak_bytes(read) as f64 / text.len() as f64;
        println!("{name:<10} {:>7} {floor:>8.1}{ratios} {peak:>8.1}", text.len());
    }
}

fn kinds(runtime: &Runtime) {
    println!("kind         bytes serde µs    reply validate     wait  dynamic   stream     each   memory");
    kind::<Action>(runtime, "tagged", |n| match n % 3 {
        0 => json!({"type": "Search", "query": "rust serde", "limit": n}),
        1 => json!({"type": "Move", "x": 1.5, "y": -2}),
        _ => json!({"type": "Stop"}),
    });
    kind::<Mark>(runtime, "external", |n| {
        [json!("Plain"), json!({"Count": n}), json!({"Pair": [1, true]})][n as usize % 3].clone()
    });
    kind::<Datum>(runtime, "untagged", |n| match n % 3 {
        0 => json!(n),
        1 => json!("some text"),
        _ => json!({"description": "Part", "quantity": 1, "unit_price": 2.5}),
    });
    kind::<BTreeMap<String, f64>>(runtime, "maps", |n| json!({format!("alpha {n}"): 1.5, "beta": n, "gamma": 0}));
    kind::<Outline>(runtime, "recursion", |n| {
        (0..n % 5)
            .fold(json!({"title": "leaf", "children": []}), |inner, _| json!({"title": "node", "children": [inner]}))
    });
    kind::<Code>(
        runtime,
        "patterns",
        |n| json!({"code": format!("AB-{n:04}"), "email": "a.b@example.com", "at": "2026-03-14T09:00:00Z"}),
    );
    kind::<Note>(runtime, "non-ASCII", |n| json!({"text": format!("第{n}章：「请求」已处理\n— naïve café 🙂")}));
    kind::<Extended>(runtime, "flatten", |n| json!({"id": n, "description": "Part", "quantity": 1, "unit_price": 2.5}));
    kind::<Tagged>(runtime, "unique", |n| json!({"tags": ["red", "green", format!("n{n}")]}));
    kind::<Refined>(runtime, "refined", |n| json!({"text": "a few words", "count": n}));
    kind::<Value>(runtime, "free JSON", |n| json!({"id": n, "tags": ["a", null], "more": {"on": true}}));
}

fn providers(runtime: &Runtime) {
    println!("protocol     bytes reqwest µs  schema     tool   prompt  dynamic     many   stream");
    let (http, schema) = (reqwest::Client::new(), Invoice::JSON_SCHEMA.parse::<DynamicSchema>().unwrap());
    for (protocol, bytes) in PROTOCOLS.into_iter().flat_map(|protocol| [(protocol, 2_000), (protocol, 200_000)]) {
        let reply = invoice_json(bytes, false);
        let [text, tool, events] =
            [protocol.whole(&reply, false), protocol.whole(&reply, true), protocol.streamed(&reply)];
        let [client, tool_client, stream_client] = [&text, &tool, &events].map(|url| protocol.client(url));
        let call = |client, mode| drop(runtime.block_on(Invoice::extract(client, "x").mode(mode)).unwrap());
        let many = || Invoice::extract_many(&client, ["x"; 8]).map(|outcome| outcome.result.unwrap()).count();
        let [floor, schema, tool, prompt, dynamic, many] = race(
            (100_000 / bytes).max(1) as u32,
            [
                &mut || runtime.block_on(drain(&http, &text)),
                &mut || call(&client, Mode::JsonSchema),
                &mut || call(&tool_client, Mode::ToolCall),
                &mut || call(&client, Mode::Prompt),
                &mut || drop(runtime.block_on(schema.extract(&client, "x")).unwrap()),
                &mut || _ = runtime.block_on(many()),
            ],
        );
        let stream = || Invoice::extract(&stream_client, "x").stream().map(Result::unwrap).count();
        let [drained, stream] =
            race(1, [&mut || runtime.block_on(drain(&http, &events)), &mut || _ = runtime.block_on(stream())]);
        let ratios = [schema, tool, prompt, dynamic, many / 8.0].map(|time| format!(" {:>8.1}", time / floor)).concat();
        println!("{:<10} {bytes:>7} {floor:>8.1}{ratios} {:>8.1}", format!("{protocol:?}"), stream / drained);
    }
}

fn inputs(runtime: &Runtime) {
    println!("lines     plain µs verbatim µs    split µs");
    for count in [20, 2_000, 20_000] {
        let lines = invoice(count).lines;
        let text: String = lines.iter().map(|line| format!("{}: {}\n", line.description, line.quantity)).collect();
        let client = Client::new(Canned(json!(lines).to_string()));
        let reader = || {
            Client::new(Mock::from_fn(|request| {
                let part = request.messages[1].text();
                let rows = part.lines().filter_map(|line| line.split_once(": "));
                let rows = rows
                    .map(|(name, count)| format!(r#"{{"description":"{name}","quantity":{count},"unit_price":1}}"#));
                Ok(Reply::new(format!("[{}]", Vec::from_iter(rows).join(","))))
            }))
        };
        let times = race(
            1,
            [
                &mut || drop(runtime.block_on(Vec::<Line>::extract(&client, &text)).unwrap()),
                &mut || drop(runtime.block_on(Vec::<Quote>::extract(&client, &text)).unwrap()),
                &mut || {
                    let list = runtime.block_on(Vec::<Line>::extract(&reader(), &text).split(8_000)).unwrap();
                    assert_eq!(list.len(), lines.len());
                },
            ],
        );
        println!("{count:<6}{}", times.map(|time| format!(" {time:>11.0}")).concat());
    }
}

fn main() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let wanted = std::env::args().nth(1).unwrap_or_default();
    for (title, table) in [("kinds", kinds as fn(&Runtime)), ("providers", providers), ("inputs", inputs)] {
        if title.contains(&wanted) {
            table(&runtime);
            println!();
        }
    }
}

thread_local! {
    /// The bytes that this thread holds, and their peak.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

fn peak_bytes(work: impl FnOnce()) -> isize {
    HELD.set((0, 0));
    work();
    HELD.get().1
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(bytes: isize) {
    let (held, peak) = HELD.get();
    HELD.set((held + bytes, peak.max(held + bytes)));
}

// SAFETY: every call goes to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(pointer, layout, size) }
    }
}
