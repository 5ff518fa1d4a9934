//! Types for values of which only the start has come.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;

/// Names a type that can hold the start of a `Self`, for [`partial_as`](crate::ExtractStream::partial_as).
///
/// `#[structured(partial)]` on a struct `User` generates `PartialUser`, whose fields are all optional.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no partial type",
    note = "add `#[structured(partial)]` to it, or to this field if it should appear only once it is whole"
)]
pub trait Partial {
    /// The type with any part missing.
    type Partial;
}

macro_rules! partials {
    ($($(#[$attribute:meta])* [$($generics:tt)*] $($ty:ty),* => $partial:ty;)*) => {$(
        partials!(@each {$(#[$attribute])*} [$($generics)*] $partial; $($ty),*);
    )*};
    (@each {$($attribute:tt)*} [$($generics:tt)*] $partial:ty; $ty:ty $(, $rest:ty)*) => {
        $($attribute)*
        impl<$($generics)*> Partial for $ty {
            type Partial = $partial;
        }
        partials!(@each {$($attribute)*} [$($generics)*] $partial; $($rest),*);
    };
    (@each $attributes:tt $generics:tt $partial:ty;) => {};
}

partials! {
    [] (), bool, char, f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize => Self;
    [] String, std::path::PathBuf, std::net::IpAddr, std::net::Ipv4Addr, std::net::Ipv6Addr, serde_json::Value => Self;
    [] std::time::Duration, serde_json::Map<String, serde_json::Value> => Self;
    [] NonZero<u8>, NonZero<u16>, NonZero<u32>, NonZero<u64>, NonZero<usize>, NonZero<i32>, NonZero<i64> => Self;
    [T: ?Sized] std::marker::PhantomData<T> => Self;
    [] str, std::borrow::Cow<'_, str> => String;
    [T: Partial] Option<T> => Option<T::Partial>;
    [T: Partial + ?Sized] Box<T>, Rc<T>, Arc<T> => Box<T::Partial>;
    [T: Partial] [T], Vec<T>, VecDeque<T>, BTreeSet<T> => Vec<T::Partial>;
    [T: Partial, const N: usize] [T; N] => Vec<T::Partial>;
    [T: Partial, S] HashSet<T, S> => Vec<T::Partial>;
    [K, V: Partial] BTreeMap<K, V> => BTreeMap<K, V::Partial>;
    [K, V: Partial, S] HashMap<K, V, S> => HashMap<K, V::Partial, S>;
    [A, B] (A, B) => Self;
    [A, B, C] (A, B, C) => Self;
    [A, B, C, D] (A, B, C, D) => Self;
    #[cfg(feature = "chrono")]
    [] chrono::NaiveDate, chrono::NaiveDateTime, chrono::NaiveTime, chrono::DateTime<chrono::Utc>, chrono::DateTime<chrono::FixedOffset> => Self;
    #[cfg(feature = "indexmap")]
    [K, V: Partial, S] indexmap::IndexMap<K, V, S> => indexmap::IndexMap<K, V::Partial, S>;
    #[cfg(feature = "jiff")]
    [] jiff::Timestamp, jiff::civil::Date, jiff::civil::DateTime, jiff::civil::Time => Self;
    #[cfg(feature = "rust_decimal")]
    [] rust_decimal::Decimal => Self;
    #[cfg(feature = "time")]
    [] time::Date, time::Time, time::PrimitiveDateTime, time::OffsetDateTime => Self;
    #[cfg(feature = "url")]
    [] url::Url => Self;
    #[cfg(feature = "uuid")]
    [] uuid::Uuid => Self;
}
