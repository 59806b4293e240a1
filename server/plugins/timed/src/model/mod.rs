//! What a spec means. Nothing here holds a span, so moving text changes no model.

mod invariant;
mod log;
mod machine;
mod time;
mod user;

pub use invariant::{Element, Invariant, Mention, Outputs, Pattern, Role, Step};
pub use log::{Claim, Deadline, Field, LogFormat, Mapping, Rule, Share};
pub use machine::{InputId, Label, Machine, MachineBuilder, Names, OutputId, StateId};
pub use time::{Interval, Time};
pub use user::{User, UserBlock, UserMove};
