//! Client CPU for whole calls and for streams, beside rstructor and bare reqwest.

use futures_util::StreamExt;
use rstructor::{LLMClient, OpenAIClient};
use zodstructor::Structured;
use zodstructor_benches::server::Protocol::Chat;
use zodstructor_benches::server::drain;
use zodstructor_benches::{Invoice, Line, cpu, invoice_json, race};

const PROMPT: &str = "Extract the record.";

fn main() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let http = reqwest::Client::new();
    let theirs = |url: &str| OpenAIClient::new("key").unwrap().base_url(url);

    let url = Chat.whole(&invoice_json(2_000, false), false);
    let (client, peer) = (Chat.client(&url), theirs(&url));
    let [floor, ours, peer] = race(
        100,
        [
            &mut || runtime.block_on(drain(&http, &url)),
            &mut || drop(runtime.block_on(Invoice::extract(&client, PROMPT)).unwrap()),
            &mut || drop(runtime.block_on(peer.materialize::<Invoice>(PROMPT)).unwrap()),
        ],
    );
    println!("One call with a 2 KB reply, in µs: reqwest {floor:.1}, zodstructor {ours:.1}, rstructor {peer:.1}");
    if std::env::args().any(|argument| argument == "--no-streams") {
        return;
    }

    println!(
        "\n{:<22} {:>10} {:>12} {:>12} {:>10}",
        "Streams, in ms", "reqwest", "stream", "extract_each", "rstructor"
    );
    for (one_string, bytes) in [false, true]
        .into_iter()
        .flat_map(|kind| [2_000, 20_000, 100_000, 200_000, 2_000_000].map(|bytes| (kind, bytes)))
    {
        let reply = invoice_json(bytes, one_string);
        let (url, list_url) = (Chat.streamed(&reply), Chat.streamed(&reply[reply.find('[').unwrap()..reply.len() - 1]));
        let (client, list_client, peer) = (Chat.client(&url), Chat.client(&list_url), theirs(&url));
        let watch = || {
            runtime.block_on(async {
                let mut stream = Invoice::extract(&client, "x").stream();
                while let Some(event) = stream.next().await {
                    std::hint::black_box((event.unwrap(), stream.partial()));
                }
            });
        };
        let each = || runtime.block_on(Line::extract_each(&list_client, "x").map(Result::unwrap).count());
        let peer = || runtime.block_on(peer.materialize_stream::<Invoice>("x").map(Result::unwrap).count());
        let show = |time: Option<f64>| time.map_or_else(String::new, |time| format!("{:.1}", time / 1e3));
        println!(
            "{:<22} {:>10} {:>12} {:>12} {:>10}",
            format!("{} KB, {}", bytes / 1000, if one_string { "one string" } else { "many items" }),
            show(Some(cpu(5, 1, || runtime.block_on(drain(&http, &url))))),
            show(Some(cpu(5, 1, watch))),
            show((!one_string).then(|| cpu(5, 1, each))),
            // Its cost grows with the square of the size.
            show((bytes <= 100_000).then(|| cpu(1, 1, peer))),
        );
    }
}
