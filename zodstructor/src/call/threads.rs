//! Bounds and boxes that are `Send`, except on wasm.

use std::pin::Pin;
use std::sync::Arc;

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

cfg_select! {
    target_family = "wasm" => { threads!(); }
    _ => { threads!(Send, Sync); }
}
