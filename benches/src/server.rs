//! Loopback servers that give one fixed answer, on threads whose CPU is not counted.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;
use zodstructor::Client;
use zodstructor::providers::{Anthropic, Gemini, OpenAi, OpenAiResponses};

#[derive(Clone, Copy, Debug)]
pub enum Protocol {
    Chat,
    Responses,
    Messages,
    Gemini,
}

impl Protocol {
    pub fn client(self, url: &str) -> Client {
        match self {
            Self::Chat => Client::new(OpenAi::new("key").base_url(url).gateway()),
            Self::Responses => Client::new(OpenAiResponses::new("key").base_url(url).gateway()),
            Self::Messages => Client::new(Anthropic::new("key").base_url(url).gateway()),
            Self::Gemini => Client::new(Gemini::new("key").base_url(url).gateway()),
        }
    }

    /// The URL of a server that answers with `reply`, as text or as the arguments of a tool call.
    pub fn whole(self, reply: &str, is_tool: bool) -> String {
        let text = json!(reply);
        let answer = match (self, is_tool) {
            (Self::Chat, false) => format!(r#""content":{text}"#),
            (Self::Chat, true) => {
                format!(r#""tool_calls":[{{"id":"c","function":{{"name":"f","arguments":{text}}}}}]"#)
            }
            (Self::Responses, false) => {
                format!(r#""type":"message","content":[{{"type":"output_text","text":{text}}}]"#)
            }
            (Self::Responses, true) => format!(r#""type":"function_call","call_id":"c","name":"f","arguments":{text}"#),
            (Self::Messages, false) => format!(r#""type":"text","text":{text}"#),
            (Self::Messages, true) => format!(r#""type":"tool_use","id":"c","name":"f","input":{reply}"#),
            (Self::Gemini, false) => format!(r#""text":{text}"#),
            (Self::Gemini, true) => format!(r#""functionCall":{{"name":"f","args":{reply}}}"#),
        };
        let envelope = match self {
            Self::Chat => {
                r#"{"choices":[{"message":{"role":"assistant",@},"finish_reason":"stop"}],"usage":{"prompt_tokens":1,"completion_tokens":1}}"#
            }
            Self::Responses => r#"{"status":"completed","output":[{@}],"usage":{"input_tokens":1,"output_tokens":1}}"#,
            Self::Messages => {
                r#"{"type":"message","content":[{@}],"stop_reason":"end_turn","usage":{"input_tokens":1,"output_tokens":1}}"#
            }
            Self::Gemini => {
                r#"{"candidates":[{"content":{"parts":[{@}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":1}}"#
            }
        };
        let body = envelope.replace('@', &answer);
        serve(format!("content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}", body.len()))
    }

    /// The same as a stream, with four characters in each event and each event in an HTTP chunk of its own.
    pub fn streamed(self, reply: &str) -> String {
        let (first, event, last) = match self {
            Self::Chat => (
                None,
                r#"{"id":"c1","object":"chat.completion.chunk","model":"m","choices":[{"index":0,"delta":{"content":@},"finish_reason":null}]}"#,
                &["[DONE]"][..],
            ),
            Self::Responses => (
                None,
                r#"{"type":"response.output_text.delta","item_id":"m1","output_index":0,"content_index":0,"delta":@}"#,
                &[
                    r#"{"type":"response.completed","response":{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":@}]}]}}"#,
                ][..],
            ),
            Self::Messages => (
                Some(r#"{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}"#),
                r#"{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":@}}"#,
                &[r#"{"type":"message_delta","delta":{"stop_reason":"end_turn"}}"#, r#"{"type":"message_stop"}"#][..],
            ),
            Self::Gemini => (
                None,
                r#"{"candidates":[{"content":{"parts":[{"text":@}],"role":"model"},"index":0}],"modelVersion":"m"}"#,
                &[r#"{"candidates":[{"finishReason":"STOP"}]}"#][..],
            ),
        };
        let fill = |template: &str, text: &str| template.replace('@', &json!(text).to_string());
        let characters: Vec<_> = reply.chars().collect();
        let events = (first.into_iter().map(str::to_owned))
            .chain(characters.chunks(4).map(|piece| fill(event, &String::from_iter(piece))))
            .chain(last.iter().map(|event| fill(event, reply)));
        let chunks: String = events.map(|data| format!("{:x}\r\ndata: {data}\n\n\r\n", data.len() + 8)).collect();
        serve(format!("content-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n{chunks}0\r\n\r\n"))
    }
}

/// The floor: a request with a fixed body, whose response is not looked at.
pub async fn drain(http: &reqwest::Client, url: &str) {
    let mut response = http.post(url).body("{}").send().await.unwrap();
    while response.chunk().await.unwrap().is_some() {}
}

fn serve(response: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let response = format!("HTTP/1.1 200 OK\r\n{response}").leak().as_bytes();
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
