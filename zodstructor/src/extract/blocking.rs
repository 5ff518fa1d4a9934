//! Waiting for an extraction without async code.

use std::future::poll_fn;
use std::ops::Deref;
use std::pin::Pin;
use std::sync::LazyLock;

use futures_core::Stream;
use tokio::runtime::{Builder, Runtime};

#[cfg(feature = "many")]
use super::ExtractMany;
#[cfg(feature = "split")]
use super::ExtractSplit;
use super::{Extract, ExtractEach, ExtractStream, WithReport};
use crate::sync::IS_BLOCKED;

/// One runtime for all calls, because a client's connections live on the runtime that opened them.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("the system lets a thread start")
});

fn wait<F: Future>(future: F) -> F::Output {
    // tokio's own `block_on` would panic when called from async code.
    let _context = RUNTIME.enter();
    let was_blocked = IS_BLOCKED.replace(true);
    let output = pollster::block_on(tokio::task::unconstrained(future));
    IS_BLOCKED.set(was_blocked);
    output
}

/// A stream as an iterator that blocks. It dereferences to the stream, for `partial()` and the like.
#[derive(Debug)]
#[must_use = "nothing is sent until this is iterated"]
pub struct Blocking<S>(S);

impl<S: Stream + Unpin> Iterator for Blocking<S> {
    type Item = S::Item;

    fn next(&mut self) -> Option<S::Item> {
        wait(poll_fn(|context| Pin::new(&mut self.0).poll_next(context)))
    }
}

impl<S> Deref for Blocking<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.0
    }
}

macro_rules! futures {
    ($($ty:ty),*) => {$(
        impl<T> $ty where Self: Future {
            /// Blocks the thread until there is a result, in place of `.await`.
            pub fn wait(self) -> <Self as Future>::Output {
                wait(self)
            }
        }
    )*};
}

macro_rules! streams {
    ($($name:ident<$($parameter:ident),*>),*) => {$(
        impl<$($parameter),*> $name<$($parameter),*> {
            /// Turns the stream into an iterator that blocks the thread.
            pub fn wait(self) -> Blocking<Self> {
                Blocking(self)
            }
        }
    )*};
}

futures!(Extract<T>, WithReport<T>);
#[cfg(feature = "split")]
futures!(ExtractSplit<T>);
streams!(ExtractStream<T>, ExtractEach<T>);
#[cfg(feature = "many")]
streams!(ExtractMany<T, S>);
