//! A provider with no network.

use std::sync::{Arc, Mutex};

use zodstructor::providers::{Capabilities, Deltas, Reply, Request, Route};
use zodstructor::schema::Dialect;
use zodstructor::{Client, Error, Mode, Provider, Usage};

/// Gives its replies in turn, and repeats the last.
#[derive(Clone)]
pub struct Scripted {
    replies: Vec<String>,
    routes: Vec<Route>,
    /// The most characters in a piece of a stream; sizes vary below it.
    piece: usize,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Scripted {
    pub fn new(replies: &[&str]) -> Self {
        Self {
            replies: replies.iter().map(|reply| (*reply).to_owned()).collect(),
            routes: Vec::new(),
            piece: 1,
            requests: Arc::default(),
        }
    }

    pub fn strict(self) -> Self {
        Self { routes: vec![Route::new(Mode::JsonSchema, &Dialect::OPENAI).strict().shown()], ..self }
    }

    pub fn in_pieces_up_to(self, piece: usize) -> Self {
        Self { piece, ..self }
    }

    pub fn client(&self) -> Client {
        Client::new(self.clone())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The text of the last message of the request at `index`.
    pub fn feedback(&self, index: usize) -> String {
        self.requests()[index].messages.last().unwrap().text().into_owned()
    }
}

impl Provider for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new(self.routes.clone())
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        let mut requests = self.requests.lock().unwrap();
        requests.push(request.clone());
        Ok(Reply::new(&self.replies[requests.len().min(self.replies.len()) - 1]).usage(Usage::new(10, 5)))
    }

    async fn stream(&self, request: &Request, deltas: &Deltas) -> Result<Reply, Error> {
        let reply = self.complete(request).await?;
        let (mut rest, mut rng) = (reply.text.as_str(), fastrand::Rng::with_seed(self.piece as u64));
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(rest.ceil_char_boundary(rng.usize(1..=self.piece).min(rest.len())));
            deltas.push(piece);
            rest = after;
            tokio::task::yield_now().await;
        }
        Ok(reply)
    }
}
