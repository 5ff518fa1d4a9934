//! One HTTP request, by reqwest.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::Client;
use reqwest::header::HeaderMap;

use super::Failure;
use super::transport::Outgoing;
use crate::error::ErrorKind;
use crate::sync::IS_BLOCKED;

/// A client for async calls and one for blocking ones, each made at its first request, unless the user brought their own.
#[derive(Clone, Default)]
pub(in crate::providers) struct Connector([OnceLock<Result<Client, String>>; 2]);

impl From<Client> for Connector {
    fn from(client: Client) -> Self {
        Self([client.clone(), client].map(|client| Ok(client).into()))
    }
}

impl Connector {
    pub(super) async fn send(
        &self,
        Outgoing { url, headers, body, timeout }: &Outgoing<'_>,
    ) -> Result<Incoming, Failure> {
        let client = self.0[usize::from(IS_BLOCKED.get())].get_or_init(|| {
            let builder = Client::builder().redirect(reqwest::redirect::Policy::none());
            builder.connect_timeout(Duration::from_secs(10)).build().map_err(|error| failure(error).cause)
        });
        let client = client.as_ref().map_err(|cause| {
            Failure::new(ErrorKind::Configuration, format!("the HTTP client cannot start: {cause}"), false)
        })?;
        // The builder turns a user and password in the URL into a header.
        let request = match body {
            Some(body) => client.post(url.clone()).body(body.clone()),
            None => client.get(url.clone()),
        };
        request.headers(HeaderMap::clone(headers)).timeout(*timeout).send().await.map(Incoming).map_err(failure)
    }
}

pub(super) struct Incoming(reqwest::Response);

impl Incoming {
    pub fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    pub fn headers(&self) -> &HeaderMap {
        self.0.headers()
    }

    pub async fn chunk(&mut self) -> Result<Option<impl std::ops::Deref<Target = [u8]> + use<>>, Failure> {
        self.0.chunk().await.map_err(failure)
    }
}

fn failure(error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    Failure::of_transport(cause, error.is_timeout() && !error.is_connect())
}
