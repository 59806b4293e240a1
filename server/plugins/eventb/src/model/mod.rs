//! Machines and scenarios as the analyses see them. Nothing here holds a span.

pub mod java;
mod operator;
mod scenario;
mod system;
mod term;

pub use operator::{Arrow, Op, Trouble};
pub use scenario::{Path, Role, Step};
pub use system::{
    Abstraction, Action, Bounds, Carrier, Clause, Effect, Event, Invariant, Origin, Symbol, System,
};
pub use term::{Site, Slot, Term, Type, with_stack};
