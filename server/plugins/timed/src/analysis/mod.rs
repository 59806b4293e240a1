//! Pure functions of models. None of them sees a span or the database.

pub mod coverage;
pub mod excerpt;
mod follower;
pub mod lookalikes;
mod matcher;
pub mod mining;
pub mod monitor;
pub mod observer;
pub mod paper;
pub mod score;
pub mod shape;
pub mod simulation;
pub mod times;
pub mod users;
pub mod verdict;

#[cfg(test)]
pub mod twins;
