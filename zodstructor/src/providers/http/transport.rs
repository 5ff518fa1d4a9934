//! Sending a request, reading its response within limits, and trying again.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use reqwest::Url;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde::de::DeserializeOwned;

use super::net::Incoming;
use super::sse::Events;
use super::{Decoder, Failure, Http, Signature};
use crate::call::{Deltas, Finish, Reply, Request};
use crate::error::{Error, ErrorKind};
use crate::json::excerpt;
use crate::providers::backoff::{LONGEST_WAIT, backoff};
use crate::providers::servers::Family;
use crate::time::{Delay, Instant, delay};

const ERROR_BODY_LIMIT: usize = 1 << 20;
/// Room for the envelope around a reply.
const ENVELOPE: usize = 1 << 20;

/// A request, which is a POST if it has a body.
pub(super) struct Outgoing<'h> {
    pub url: Url,
    pub headers: &'h HeaderMap,
    pub body: Option<String>,
    pub timeout: Duration,
}

impl Http {
    /// Posts a body and decodes the answer.
    pub(super) async fn exchange<D: Decoder>(
        &self,
        url: Url,
        body: String,
        &Request { max_reply_bytes: limit, is_paced, .. }: &Request,
        deltas: Option<&Deltas>,
    ) -> Result<(Reply, Option<Signature>), Error> {
        let request = self.request(url, Some(body))?;
        for attempt in 0.. {
            let mut length = 0;
            let mut text = |text: &str| {
                length += text.len();
                if let Some(deltas) = deltas {
                    deltas.push(text);
                }
                length
            };
            let mut failure = match self.send(&request).await {
                Ok(response) => match self.decode::<D>(response, limit, deltas.is_some(), &mut text).await {
                    Ok(decoded) => return Ok(decoded),
                    Err(failure) => failure,
                },
                Err(failure) => failure,
            };
            if let Some(generation) = failure.generation.take() {
                let is_cut = generation.starts_with("max completion tokens reached");
                let finish = if is_cut {
                    Finish::Length
                } else if generation.contains(['{', '[']) {
                    Finish::Stop
                } else {
                    Finish::Faulty(failure.cause)
                };
                return Ok((Reply::new(generation).finish(finish), None));
            }
            // Text that the user has seen cannot be taken back.
            failure.may_retry &= deltas.is_none() || length == 0;
            failure.may_retry &= !(is_paced && failure.kind == ErrorKind::RateLimit);
            self.pause(failure, attempt, self.transport_retries).await?;
        }
        unreachable!("`pause` fails once the retries are spent")
    }

    /// Gets JSON, or posts for it.
    pub(super) async fn ask_json<T: DeserializeOwned>(
        &self,
        url: Url,
        body: Option<String>,
        retries: u32,
    ) -> Result<T, Error> {
        let request = self.request(url, body)?;
        let mut attempt = 0;
        loop {
            let once = async {
                let body = read(self.send(&request).await?, 16 << 20).await?;
                serde_json::from_str(&body).map_err(|error| Failure::unreadable(&error, &body))
            };
            match once.await {
                Ok(value) => return Ok(value),
                Err(failure) => self.pause(failure, attempt, retries).await?,
            }
            attempt += 1;
        }
    }

    fn request(&self, url: Url, body: Option<String>) -> Result<Outgoing<'_>, Error> {
        let headers = self.sent_headers.get_or_init(|| self.make_headers()).as_ref().map_err(Error::clone)?;
        Ok(Outgoing { url, headers, body, timeout: self.call_timeout })
    }

    fn make_headers(&self) -> Result<HeaderMap, Error> {
        if self.key.is_empty()
            && self.headers.is_empty()
            && self.server.is_some_and(|server| server.base_url == self.address() && !server.is_local())
        {
            return Err(Error::misconfigured(format!("the key for {} is empty", self.name())));
        }

        let mut headers = HeaderMap::with_capacity(4);
        let mut set = |name: &str, value: &str| {
            let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
            let (name, mut value) = parsed.ok_or_else(|| {
                Error::misconfigured(format!(
                    "the header `{}` has a character that HTTP does not allow; check the key",
                    excerpt(name, 60)
                ))
            })?;
            value.set_sensitive(name != CONTENT_TYPE);
            headers.insert(name, value);
            Ok::<_, Error>(())
        };
        set("content-type", "application/json")?;
        if self.home.family == Family::Anthropic {
            // Later versions refuse `temperature`.
            set("anthropic-version", "2023-06-01")?;
        }
        match self.home.family {
            _ if self.key.is_empty() => {}
            Family::Anthropic => set("x-api-key", &self.key)?,
            Family::Gemini => set("x-goog-api-key", &self.key)?,
            Family::OpenAi if self.name() == "azure" => set("api-key", &self.key)?,
            Family::OpenAi => set("authorization", &format!("Bearer {}", self.key))?,
        }
        self.headers.iter().try_for_each(|(name, value)| set(name, value))?;
        Ok(headers)
    }

    async fn send(&self, request: &Outgoing<'_>) -> Result<Incoming, Failure> {
        let response = self.connector.send(request).await?;
        let status = response.status();
        if (200..300).contains(&status) {
            return Ok(response);
        }
        let headers = response.headers().clone();
        let mut failure =
            Failure::of_response(status, &headers, &read(response, ERROR_BODY_LIMIT).await.unwrap_or_default());
        failure.may_retry &= !(status == 409 && self.home.family == Family::Gemini);
        Err(failure)
    }

    /// `text` takes each piece of the answer and returns the length so far.
    async fn decode<D: Decoder>(
        &self,
        mut response: Incoming,
        limit: usize,
        wants_stream: bool,
        text: &mut impl FnMut(&str) -> usize,
    ) -> Result<(Reply, Option<Signature>), Failure> {
        let mut decoder = D::default();
        let body_limit = limit.saturating_mul(2).saturating_add(ENVELOPE);
        let content_type = response
            .headers()
            .get(CONTENT_TYPE)
            .and_then(|ty| ty.to_str().ok())
            .unwrap_or_default()
            .to_ascii_lowercase();
        // Some servers answer a request for a stream with a whole body, and some proxies mislabel a stream.
        let streamed = content_type.starts_with("text/event-stream")
            || (wants_stream && (content_type.is_empty() || content_type.starts_with("text/plain")));
        if streamed {
            let (mut events, mut length) = (Events::default(), 0);
            let mut stall = None;
            while !decoder.is_done() {
                let chunk =
                    unless_stalled(response.chunk(), &mut stall, (length > 0).then_some(self.stall_timeout)).await?;
                // Some servers end the last event with the connection.
                events.feed(chunk.as_deref().unwrap_or(b"\n\n"), |data| {
                    let result = decoder.absorb(utf8(data)?, &mut |piece| length = text(piece));
                    // Half an event is no error of its own: the stream was cut.
                    result.or_else(|failure| {
                        if chunk.is_none() && failure.kind == ErrorKind::Transport { Ok(()) } else { Err(failure) }
                    })
                })?;
                if length > limit || events.pending() > body_limit {
                    return Err(over_limit(limit));
                }
                if chunk.is_none() {
                    break;
                }
            }
        } else {
            let body = read(response, body_limit)
                .await
                .map_err(|failure| if failure.kind == ErrorKind::OverLimit { over_limit(limit) } else { failure })?;
            decoder.absorb(body.trim_start_matches('\u{feff}'), &mut |piece| _ = text(piece))?;
        }
        let signature = decoder.signature();
        let cause =
            if streamed { "the stream was cut before its end" } else { "the response holds no finished answer" };
        Ok((decoder.finish(streamed).ok_or_else(|| Failure::new(ErrorKind::Transport, cause, true))?, signature))
    }

    /// Waits before the next try, or gives up.
    async fn pause(&self, failure: Failure, attempt: u32, retries: u32) -> Result<(), Error> {
        let wait = failure.wait.unwrap_or_else(|| backoff(attempt));
        if failure.may_retry && attempt < retries && wait <= LONGEST_WAIT {
            delay(wait).await;
            return Ok(());
        }

        let mut cause = failure.cause.clone();
        self.redact(&mut cause);
        let details = [
            failure.status.map(|status| format!("HTTP {status}")),
            (attempt > 0).then(|| format!("{} tries", attempt + 1)),
            failure.wait.map(|wait| format!("retry after {} s", wait.as_secs())),
            failure.request_id.as_ref().map(|id| format!("request {}", excerpt(id, 80))),
        ];
        let details: Vec<_> = [self.address()].into_iter().chain(details.into_iter().flatten()).collect();
        let cause = excerpt(cause.trim().trim_end_matches('.'), 500);
        let mut error = Error::new(failure.kind, format!("{}: {cause} ({})", failure.advice(), details.join(", ")));
        self.redact(&mut error.0.message);
        (error.0.status, error.0.retry_after, error.0.refuses_route) =
            (failure.status, failure.wait, failure.refuses_route);
        Err(error)
    }
}

/// Waits for a chunk, unless `patience` runs out first. `timer` is kept because a new one is costly.
async fn unless_stalled<B>(
    chunk: impl Future<Output = Result<B, Failure>>,
    timer: &mut Option<Delay>,
    patience: Option<Duration>,
) -> Result<B, Failure> {
    let mut chunk = pin!(chunk);
    let mut silent_since = None;
    poll_fn(|context| {
        if let Poll::Ready(chunk) = chunk.as_mut().poll(context) {
            return Poll::Ready(chunk);
        }
        let Some(patience) = patience else { return Poll::Pending };
        let silent_since = *silent_since.get_or_insert_with(Instant::now);
        let timer = timer.get_or_insert_with(|| delay(patience));
        while Pin::new(&mut *timer).poll(context).is_ready() {
            match patience.checked_sub(silent_since.elapsed()) {
                Some(left) => *timer = delay(left),
                None => return Poll::Ready(Err(Failure::new(ErrorKind::Timeout, "the stream stalled", false))),
            }
        }
        Poll::Pending
    })
    .await
}

async fn read(mut response: Incoming, limit: usize) -> Result<String, Failure> {
    let length = response.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if length.is_some_and(|length| length > limit as u64) {
        return Err(over_limit(limit));
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(over_limit(limit));
        }
        body.extend_from_slice(&chunk);
    }
    String::from_utf8(body).map_err(|_| not_text())
}

fn utf8(bytes: &[u8]) -> Result<&str, Failure> {
    str::from_utf8(bytes).map_err(|_| not_text())
}

fn not_text() -> Failure {
    Failure::new(ErrorKind::Transport, "the response is not UTF-8", false)
}

fn over_limit(limit: usize) -> Failure {
    Failure::new(ErrorKind::OverLimit, format!("the reply is over the size limit of {limit} bytes"), false)
}
