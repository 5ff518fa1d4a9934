//! A model that runs inside the program.

mod files;
mod generate;
mod model;
mod prompt;

use std::sync::{OnceLock, mpsc};

use futures_channel::oneshot;

use super::{Capabilities, Deltas, Provider, Reply, Request, Route};
use crate::call::Mode;
use crate::error::Error;
use crate::schema::Dialect;
use model::Model;

/// A Llama-family model that runs on the CPU, with its decoding held to the schema.
///
/// The first call downloads and loads it. Calls run one at a time, on a thread of their own.
#[derive(Debug)]
pub struct Local {
    source: String,
    jobs: OnceLock<mpsc::Sender<Job>>,
}

struct Job {
    request: Request,
    deltas: Option<Deltas>,
    answer: oneshot::Sender<Result<Reply, Error>>,
}

impl Local {
    /// A model by its name on the Hugging Face hub, or the folder that holds its files.
    pub fn new(name_or_folder: impl Into<String>) -> Self {
        Self { source: name_or_folder.into(), jobs: OnceLock::new() }
    }

    async fn run(&self, request: &Request, deltas: Option<&Deltas>) -> Result<Reply, Error> {
        if let Some(other) = request.model.as_ref().filter(|model| **model != self.source) {
            return Err(Error::misconfigured(format!(
                "this client runs `{}`; make another client for `{other}`",
                self.source
            )));
        }
        let jobs = self.jobs.get_or_init(|| {
            let ((sender, jobs), source) = (mpsc::channel(), self.source.clone());
            std::thread::spawn(move || work(&source, &jobs));
            sender
        });
        let (answer, answered) = oneshot::channel();
        // If the thread is gone, the job is dropped, and `answered` says so.
        drop(jobs.send(Job { request: request.clone(), deltas: deltas.cloned(), answer }));
        answered.await.unwrap_or_else(|_| {
            Err(Error::misconfigured(format!("the model `{}` crashed; check that its files are whole", self.source)))
        })
    }
}

/// Serves jobs until the provider is dropped. A load that failed is tried again by the next job.
fn work(source: &str, jobs: &mpsc::Receiver<Job>) {
    let mut loaded = None;
    for Job { request, deltas, answer } in jobs.iter().filter(|job| !job.answer.is_canceled()) {
        let result = loaded
            .take()
            .map_or_else(|| Model::load(source), Ok)
            .and_then(|model| loaded.insert(model).generate(&request, deltas.as_ref(), &|| answer.is_canceled()));
        drop(answer.send(result));
    }
}

impl Provider for Local {
    fn name(&self) -> &str {
        "local"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::new([Route::new(Mode::JsonSchema, &Dialect::CAUTIOUS).strict(), Route::JSON_OBJECT])
    }

    async fn complete(&self, request: &Request) -> Result<Reply, Error> {
        self.run(request, None).await
    }

    async fn stream(&self, request: &Request, deltas: &Deltas) -> Result<Reply, Error> {
        self.run(request, Some(deltas)).await
    }

    async fn models(&self) -> Result<Vec<String>, Error> {
        Ok(vec![self.source.clone()])
    }
}
