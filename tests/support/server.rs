//! A scripted HTTP server on loopback.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

#[derive(Clone, Debug)]
pub struct Received {
    pub path: String,
    /// In lower case.
    pub head: String,
    pub text: String,
    pub body: Value,
}

#[derive(Clone, Default)]
pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// The bytes in each HTTP chunk, or 0 for all in one.
    pub chunk: usize,
    pub end: End,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum End {
    #[default]
    Clean,
    /// The connection drops before the body is complete.
    Cut,
    /// The connection stays open and silent after the body so far.
    Hang,
    /// Nothing is ever sent.
    Silence,
}

impl Response {
    pub fn json(status: u16, body: impl ToString) -> Self {
        Self {
            status,
            headers: vec![("content-type", "application/json".into())],
            body: body.to_string().into(),
            ..Self::default()
        }
    }

    pub fn events(events: impl IntoIterator<Item = impl std::fmt::Display>) -> Self {
        let body: String = events.into_iter().map(|event| format!("data: {event}\n\n")).collect();
        Self { headers: vec![("content-type", "text/event-stream".into())], ..Self::json(200, body) }
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    /// Asks for the next try to come at once.
    pub fn no_wait(self) -> Self {
        self.header("retry-after-ms", 0)
    }

    pub fn ending(self, end: End) -> Self {
        Self { end, ..self }
    }
}

pub struct Server {
    /// Ends with `/v1`.
    pub url: String,
    state: Arc<State>,
}

type Handler = Box<dyn Fn(&Received, usize) -> Response + Send + Sync>;

struct State {
    handler: Handler,
    remembers: bool,
    received: Mutex<Vec<Received>>,
    hung_up: AtomicUsize,
}

impl Server {
    /// Answers calls of the model in turn, and repeats the last answer. It is no Ollama.
    pub async fn script(responses: impl IntoIterator<Item = Response>) -> Self {
        let responses: Vec<_> = responses.into_iter().collect();
        Self::new(move |request, index| match request.path.starts_with("/api/") {
            true => Response::json(404, "{}"),
            false => responses[index.min(responses.len() - 1)].clone(),
        })
        .await
    }

    /// `handler` also gets the number of earlier calls of the model.
    pub async fn new(handler: impl Fn(&Received, usize) -> Response + Send + Sync + 'static) -> Self {
        Self::start(Box::new(handler), true).await
    }

    /// Keeps no requests, so `handler` always gets 0.
    pub async fn forgetful(handler: impl Fn(&Received, usize) -> Response + Send + Sync + 'static) -> Self {
        Self::start(Box::new(handler), false).await
    }

    async fn start(handler: Handler, remembers: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let state = Arc::new(State { handler, remembers, received: Mutex::default(), hung_up: AtomicUsize::new(0) });
        let shared = Arc::clone(&state);
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(serve(socket, Arc::clone(&shared)));
            }
        });
        Self { url, state }
    }

    pub fn requests(&self) -> Vec<Received> {
        self.state.received.lock().unwrap().clone()
    }

    /// The calls of the model.
    pub fn calls(&self) -> Vec<Received> {
        self.requests().into_iter().filter(|request| !request.path.starts_with("/api/")).collect()
    }

    /// Waits until the client has closed a connection that was left hanging.
    pub async fn hung_up(&self) {
        let waiting = async {
            while self.state.hung_up.load(Ordering::Relaxed) == 0 {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(20), waiting).await.expect("the client hangs up");
    }
}

async fn serve(socket: TcpStream, state: Arc<State>) -> std::io::Result<()> {
    socket.set_nodelay(true)?;
    let mut socket = BufReader::new(socket);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if socket.read_line(&mut head).await? == 0 {
                return Ok(());
            }
        }
        let (path, head) = (head.split(' ').nth(1).unwrap().to_owned(), head.to_lowercase());
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "))
            .map_or(0, |length| length.parse().unwrap());
        let mut body = vec![0; length];
        socket.read_exact(&mut body).await?;

        let request = Received {
            path,
            head,
            body: serde_json::from_slice(&body).unwrap_or_default(),
            text: String::from_utf8(body).unwrap(),
        };
        let response = {
            let mut received = state.received.lock().unwrap();
            let response =
                (state.handler)(&request, received.iter().filter(|earlier| !earlier.path.starts_with("/api/")).count());
            received.extend(state.remembers.then_some(request));
            response
        };
        let mut bytes = format!("HTTP/1.1 {} X\r\ntransfer-encoding: chunked\r\n", response.status).into_bytes();
        bytes.extend(
            response
                .headers
                .iter()
                .flat_map(|(name, value)| format!("{name}: {value}\r\n").into_bytes())
                .chain(*b"\r\n"),
        );
        for chunk in response.body.chunks(if response.chunk == 0 { usize::MAX } else { response.chunk }) {
            bytes.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
        }
        bytes.extend(if response.end == End::Clean { &b"0\r\n\r\n"[..] } else { b"" });
        socket.write_all(if response.end == End::Silence { b"" } else { &bytes }).await?;
        match response.end {
            End::Clean => {}
            End::Cut => return Ok(()),
            End::Hang | End::Silence => {
                drop(socket.read(&mut [0]).await);
                state.hung_up.fetch_add(1, Ordering::Relaxed);
                return Ok(());
            }
        }
    }
}
