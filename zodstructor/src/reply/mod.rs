//! From the text of a reply to a valid value, mending only what has exactly one reading.
//!
//! `scan` finds the JSON in the text, `choose` picks the answer among it, `align` holds that to the
//! shape and writes it as canonical JSON, and serde decodes the result. `fast` is a
//! shortcut past all three for a reply whose values need no mend.

mod align;
mod choose;
pub(crate) mod decode;
mod fast;
mod grounds;
mod limits;
mod mend;
mod reader;
mod resemble;
mod scan;
mod spelling;
mod surroundings;
mod watch;

pub(crate) use fast::Plan;
pub use grounds::Citation;
pub(crate) use grounds::{Grounds, Location};
pub use limits::Limits;
pub use mend::{Mend, MendKind};
pub(crate) use reader::{Patch, Reader, Reading};
pub(crate) use spelling::knows;
pub(crate) use watch::Watcher;
