#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod call;
#[cfg(feature = "dynamic")]
mod dynamic;
mod error;
mod extract;
mod json;
#[cfg(doctest)]
mod manual;
mod partial;
pub mod providers;
mod reply;
mod report;
pub mod schema;
pub mod shape;
mod structured;
mod sync;
mod text;
mod time;
mod types;
mod validate;

pub use call::{IntoMessages, Media, Message, Mode, Part, Role, Source, Usage};
#[cfg(feature = "dynamic")]
pub use dynamic::DynamicSchema;
pub use error::{Error, ErrorKind};
#[cfg(feature = "blocking")]
pub use extract::Blocking;
#[cfg(feature = "split")]
pub use extract::ExtractSplit;
pub use extract::{Client, Event, Extract, ExtractEach, ExtractStream, Reask, WithReport};
#[cfg(feature = "many")]
pub use extract::{ExtractMany, Inputs, Outcome, Totals};
pub use partial::Partial;
pub use providers::Provider;
pub use reply::{Citation, Limits, Mend, MendKind};
pub use report::{Attempt, Report};
pub use schema::SchemaOptions;
pub use structured::{Structured, decodes_as};
pub use validate::{Issue, IssueKind, Number, Pointer, ValidationError, Validator, formats};
#[cfg(feature = "derive")]
pub use zodstructor_derive::Structured;
