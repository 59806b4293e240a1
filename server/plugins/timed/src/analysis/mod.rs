//! Pure functions of models. None of them sees a span or the database.

pub mod coverage;
mod matcher;
pub mod mining;
pub mod shape;
pub mod verdict;

#[cfg(test)]
mod twins;
