//! A [`Provider`] behind a pointer, so that `Client` is not generic.

use std::sync::Arc;

use super::{Capabilities, Deltas, Provider, Reply, Request};
use crate::call::threads::{Boxed, MaybeSend, MaybeSync};
use crate::error::Error;

pub(crate) type Call<T> = Boxed<Result<T, Error>>;

pub(crate) trait Erased: MaybeSend + MaybeSync {
    fn name(&self) -> &str;
    fn capabilities(&self) -> Capabilities;
    fn redact(&self, text: &mut String);
    fn call(self: Arc<Self>, request: Arc<Request>, deltas: Option<Deltas>) -> Call<Reply>;
    fn models(self: Arc<Self>) -> Call<Vec<String>>;
}

impl<P: Provider> Erased for P {
    fn name(&self) -> &str {
        Provider::name(self)
    }

    fn capabilities(&self) -> Capabilities {
        Provider::capabilities(self)
    }

    fn redact(&self, text: &mut String) {
        Provider::redact(self, text);
    }

    fn call(self: Arc<Self>, request: Arc<Request>, deltas: Option<Deltas>) -> Call<Reply> {
        match deltas {
            Some(deltas) => Box::pin(async move { self.stream(&request, &deltas).await }),
            None => Box::pin(async move { self.complete(&request).await }),
        }
    }

    fn models(self: Arc<Self>) -> Call<Vec<String>> {
        Box::pin(async move { Provider::models(&*self).await })
    }
}
