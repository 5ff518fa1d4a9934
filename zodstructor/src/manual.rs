//! The manual.
/// x
pub mod types {}
