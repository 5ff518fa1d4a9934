//! One HTTP request on wasm, by the host's `fetch`.
//!
//! reqwest cannot keep `fetch` from following a redirect, which would carry the key to another host.

use std::pin::{Pin, pin};
use std::task::Poll;

use js_sys::{Promise, Reflect, Uint8Array};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, Headers, ReadableStreamDefaultReader, RequestInit, RequestRedirect, Response};

use super::Failure;
use super::transport::Outgoing;
use crate::time::{Delay, delay};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch)]
    fn fetch(url: &str, init: &RequestInit) -> Result<Promise, JsValue>;
}

#[derive(Clone, Default)]
pub(in crate::providers) struct Connector(());

impl Connector {
    pub(super) async fn send(
        &self,
        Outgoing { url, headers, body, timeout }: &Outgoing<'_>,
    ) -> Result<Incoming, Failure> {
        let mut guard = Guard { abort: AbortController::new()?, deadline: delay(*timeout) };
        let (init, sent) = (RequestInit::new(), Headers::new()?);
        for (name, value) in *headers {
            sent.set(name.as_str(), &String::from_utf8_lossy(value.as_bytes()))?;
        }
        init.set_headers(&sent);
        init.set_redirect(RequestRedirect::Manual);
        init.set_signal(Some(&guard.abort.signal()));
        if let Some(body) = body {
            init.set_method("POST");
            init.set_body(&body.into());
        }

        let response: Response = guard.wait(fetch(url.as_str(), &init)?).await?.unchecked_into();
        let header = |entry: Result<JsValue, _>| {
            let entry: js_sys::Array = entry.ok()?.unchecked_into();
            let (name, value) = (entry.get(0).as_string()?, entry.get(1).as_string()?);
            HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok())
        };
        Ok(Incoming {
            // Browsers hide the status of a redirect.
            status: if response.status() == 0 { 302 } else { response.status() },
            headers: response.headers().entries().into_iter().filter_map(header).collect(),
            body: response.body().map(|body| body.get_reader().unchecked_into()),
            guard,
        })
    }
}

pub(super) struct Incoming {
    status: u16,
    headers: HeaderMap,
    body: Option<ReadableStreamDefaultReader>,
    guard: Guard,
}

impl Incoming {
    pub fn status(&self) -> u16 {
        self.status
    }

    pub fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    pub async fn chunk(&mut self) -> Result<Option<Vec<u8>>, Failure> {
        let Some(body) = &self.body else { return Ok(None) };
        let bytes = Reflect::get(&self.guard.wait(body.read()).await?, &"value".into())?;
        Ok((!bytes.is_undefined()).then(|| Uint8Array::new(&bytes).to_vec()))
    }
}

/// Ends the request when its time is up, or when nobody waits for it any more.
struct Guard {
    abort: AbortController,
    deadline: Delay,
}

impl Guard {
    async fn wait(&mut self, promise: Promise) -> Result<JsValue, Failure> {
        let mut promise = pin!(JsFuture::from(promise));
        std::future::poll_fn(|context| match promise.as_mut().poll(context) {
            Poll::Ready(result) => Poll::Ready(result.map_err(Failure::from)),
            Poll::Pending => Pin::new(&mut self.deadline)
                .poll(context)
                .map(|()| Err(Failure::of_transport("no answer in time", true))),
        })
        .await
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.abort.abort();
    }
}

impl From<JsValue> for Failure {
    /// Node keeps the reason, such as a refused connection, in the `cause` of its error.
    fn from(error: JsValue) -> Self {
        let field = |value: &JsValue, name: &str| Reflect::get(value, &name.into()).ok().filter(JsValue::is_truthy);
        let message =
            field(&field(&error, "cause").unwrap_or(error), "message").and_then(|message| message.as_string());
        Self::of_transport(message.as_deref().unwrap_or("fetch failed"), false)
    }
}
