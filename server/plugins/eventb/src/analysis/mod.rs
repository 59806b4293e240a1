//! Pure functions of machines and scenarios.

pub mod animator;
mod carriers;
pub mod events;
pub mod explore;
pub mod refine;
pub mod runs;
mod setup;
pub mod solver;
mod states;
pub mod units;
pub mod value;
mod vm;

#[cfg(test)]
mod twin;

pub use carriers::Extent;
pub use setup::Unsatisfiable;
pub use vm::MAX_SET;
