//! Probabilistic models of who uses a machine.

use std::hash::{Hash, Hasher};

use tacit_engine::Shared;

/// A model with all else that its block says.
#[derive(Clone, Debug, Hash)]
pub struct UserBlock {
    pub model: Shared<User>,
    pub states: Vec<Box<str>>,
    /// How many sessions it stands for.
    pub weight: Option<u64>,
}

/// What is left of 1 in a state is the chance of stopping there.
#[derive(Debug, Hash)]
pub struct User {
    pub initial: usize,
    /// The moves from each state. Those with the same input have the same chance.
    pub moves: Vec<Vec<UserMove>>,
}

#[derive(Clone, Debug)]
pub struct UserMove {
    pub input: Box<str>,
    /// `None` stands for any output that no other move with this input lists.
    pub output: Option<Box<str>>,
    pub chance: f64,
    pub to: usize,
}

impl Hash for UserMove {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.input, &self.output, self.chance.to_bits(), self.to).hash(hasher);
    }
}
