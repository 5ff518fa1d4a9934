//! Client CPU for whole calls and for streams, beside rstructor and bare reqwest.
//!
//! The server runs on other threads, whose CPU is not counted.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use futures_util::StreamExt;
use rstructor::{LLMClient, OpenAIClient};
use serde_json::json;
use zodstructor::providers::OpenAi;
use zodstructor::{Client, Structured};
use zodstructor_benches::{Invoice, Line, cpu, invoice_json};

fn serve(response: Vec<u8>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let response = &*response.leak();
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|socket| drop(std::thread::spawn(move || answer(socket, response))))
    });
    url
}

fn answer(socket: TcpStream, response: &[u8]) -> Option<()> {
    socket.set_nodelay(true).ok()?;
    let mut socket = BufReader::new(socket);
    loop {
        let head: Vec<_> = socket.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())?;
        socket.read_exact(&mut vec![0; length]).ok()?;
        socket.get_mut().write_all(response).ok()?;
    }
}

fn whole(reply: &str) -> String {
    let body = json!({"choices": [{"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}], "usage": {"prompt_tokens": 1, "completion_tokens": 1}}).to_string();
    serve(
        format!("HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}", body.len())
            .into(),
    )
}

/// Four bytes of the reply in each event, and each event in an HTTP chunk of its own.
fn streamed(reply: &str) -> String {
    let event = |piece| json!({"id": "c1", "object": "chat.completion.chunk", "model": "m", "choices": [{"index": 0, "delta": {"content": piece}, "finish_reason": null}]});
    let events = reply
        .as_bytes()
        .chunks(4)
        .map(|piece| event(str::from_utf8(piece).unwrap()).to_string())
        .chain(["[DONE]".to_owned()]);
    let chunks: String = events.map(|data| format!("{:x}\r\ndata: {data}\n\n\r\n", data.len() + 8)).collect();
    serve(
        format!(
            "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n{chunks}0\r\n\r\n"
        )
        .into(),
    )
}

fn main() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let http = reqwest::Client::new();
    let drain = |url: &str| {
        runtime.block_on(async {
            let mut response = http.post(url).body("{}").send().await.unwrap();
            while response.chunk().await.unwrap().is_some() {}
        });
    };
    let ours = |url: &str| Client::new(OpenAi::new("key").base_url(url).gateway());
    let theirs = |url: &str| OpenAIClient::new("key").unwrap().base_url(url);

    let url = whole(&invoice_json(2_000, false));
    let (client, peer) = (ours(&url), theirs(&url));
    println!("One call with a 2 KB reply, in µs");
    println!("  reqwest     {:.0}", cpu(20, 100, || drain(&url)));
    println!(
        "  zodstructor {:.0}",
        cpu(20, 100, || runtime.block_on(Invoice::extract(&client, "Extract the record.")).unwrap())
    );
    println!(
        "  rstructor   {:.0}",
        cpu(20, 100, || runtime.block_on(peer.materialize::<Invoice>("Extract the record.")).unwrap())
    );

    println!(
        "\n{:<22} {:>10} {:>12} {:>12} {:>10}",
        "Streams, in ms", "reqwest", "stream", "extract_each", "rstructor"
    );
    for (one_string, bytes) in [false, true]
        .into_iter()
        .flat_map(|kind| [2_000, 20_000, 100_000, 200_000, 2_000_000].map(|bytes| (kind, bytes)))
    {
        let reply = invoice_json(bytes, one_string);
        let (url, list_url) = (streamed(&reply), streamed(&reply[reply.find('[').unwrap()..reply.len() - 1]));
        let (client, list_client, peer) = (ours(&url), ours(&list_url), theirs(&url));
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
            show(Some(cpu(5, 1, || drain(&url)))),
            show(Some(cpu(5, 1, watch))),
            show((!one_string).then(|| cpu(5, 1, each))),
            // Its cost grows with the square of the size.
            show((bytes <= 100_000).then(|| cpu(1, 1, peer))),
        );
    }
}
