//! JSON as models write it, read without loss.
//!
//! `serde_json::Value` cannot serve here: it sorts keys, collapses duplicates, and forgets how a
//! number was written.

mod canonical;
mod decimal;
mod fingerprint;
mod lexer;
mod parser;
mod placeholder;
mod strict;
mod string;
mod tree;

pub use canonical::{deserializer, from_json};
pub(crate) use decimal::Decimal;
pub(crate) use fingerprint::{fingerprint, fingerprint_text};
pub(crate) use lexer::{Type, classify, is_number, opens_string};
pub(crate) use parser::{Fault, Parser, Progress, Sink};
pub(crate) use placeholder::stands_for_omission;
pub(crate) use strict::strict;
pub(crate) use string::{Unescaper, excerpt, quote, quoted, special_byte, unquote};
pub(crate) use tree::{Json, Tree};
