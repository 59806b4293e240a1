//! Findings, lenses and actions.

mod edits;
mod findings;
pub mod names;
mod offers;
#[cfg(test)]
pub mod tests;
pub mod words;

pub use findings::check;
pub use offers::{actions, lenses, suggestions};
