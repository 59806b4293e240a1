//! Edits, each in the notation of the text that it changes.

mod comments;
mod layout;
mod message;

pub use self::comments::{allow, forbid};
pub use self::message::insertion;
