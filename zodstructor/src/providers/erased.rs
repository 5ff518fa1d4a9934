//! A [`Provider`] behind a pointer, so that `Client` is not generic.

use std::pin::Pin;
use std::sync::Arc;

use super::{Capabilities, Deltas, Provider, Reply, Request};
use crate::error::Error;

macro_rules! threads {
    ($($send:ident, $sync:ident)?) => {
        /// `Send`, except on wasm.
        pub trait MaybeSend $(: $send)? {}
        impl<T: ?Sized $(+ $send)?> MaybeSend for T {}

        /// `Sync`, except on wasm.
        pub trait MaybeSync $(: $sync)? {}
        impl<T: ?Sized $(+ $sync)?> MaybeSync for T {}

        pub(crate) type Boxed<T> = Pin<Box<dyn Future<Output = T> $(+ $send)?>>;
        /// Takes a value as JSON, and the input.
        pub(crate) type Check = Arc<dyn Fn(&str, &str) -> Boxed<Result<(), String>> $(+ $send + $sync)?>;
        #[cfg(feature = "many")]
        pub(crate) type Callback<T> = Box<dyn FnMut(&T) $(+ $send)?>;
        pub(crate) type OnRetry = Arc<std::sync::Mutex<dyn FnMut(u32, &crate::validate::ValidationError) $(+ $send)?>>;
    };
}

#[cfg(not(target_family = "wasm"))]
threads!(Send, Sync);
#[cfg(target_family = "wasm")]
threads!();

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
