//! A scenario as the analyses see it: the paths through its choices.

use super::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Input,
    Output,
    Internal,
}

impl Role {
    /// The role of an event that the scenario does not list.
    pub fn by_name(event: &str) -> Self {
        let starts_with =
            |word: &str| event.get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word));
        match (starts_with("input"), starts_with("output")) {
            (true, _) => Self::Input,
            (_, true) => Self::Output,
            _ => Self::Internal,
        }
    }
}

/// One mention of an event.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step {
    pub event: usize,
    /// The indices of the parameters that have a value after `.`, and those values.
    pub fixed: Vec<(usize, Term)>,
    /// What must hold besides the guards, for it to stand for the step that it refines.
    pub conditions: Vec<Term>,
    /// The indices of the variables after `!`.
    pub asserted: Vec<usize>,
}

/// Indices of steps.
pub type Path = Vec<usize>;
