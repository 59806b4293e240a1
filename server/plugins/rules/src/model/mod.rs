//! Observations, rules and the settings that join them. Nothing here holds a span.

mod names;
mod numbers;
mod observations;
mod rows;
mod rule;
mod settings;

pub use names::Names;
pub use numbers::{Cut, Score, Share};
pub use observations::{
    Column, Item, Observations, Place, Treatment, column_of, folded, is_selected_by, is_version,
};
pub use rows::Rows;
pub use rule::{Expectation, Figures, Rule};
pub use settings::{Criteria, Layout, Method, Roles, Schema, Sides, Thresholds, Vote};
