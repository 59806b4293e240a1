//! A path is made of units: an input, one internal event or more, and an output.

use crate::model::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Between,
    AfterInput,
    Inside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Breach {
    FirstIsNoInput,
    LastIsNoOutput,
    SecondInput,
    SecondOutput,
    NothingInside,
}

impl Phase {
    pub fn after(self, role: Role) -> Self {
        match (role, self) {
            (Role::Input, _) => Self::AfterInput,
            (Role::Output, _) | (Role::Internal, Self::Between) => Self::Between,
            (Role::Internal, _) => Self::Inside,
        }
    }
}

/// Whether the rules apply: they do not to a machine with neither inputs nor outputs.
pub fn has_units(roles: &[Role]) -> bool {
    roles.iter().any(|&role| role != Role::Internal)
}

/// The rules that a path breaks, each with its position.
pub fn breaches(path: &[Role]) -> Vec<(usize, Breach)> {
    let mut found = Vec::new();
    let (mut phase, mut has_output) = (Phase::Between, false);
    for (position, &role) in path.iter().enumerate() {
        let breach = match (role, phase) {
            (Role::Internal | Role::Output, _) if position == 0 => Some(Breach::FirstIsNoInput),
            (Role::Input, Phase::AfterInput | Phase::Inside) => Some(Breach::SecondInput),
            (Role::Output, Phase::Between) if has_output => Some(Breach::SecondOutput),
            (Role::Output, Phase::AfterInput) => Some(Breach::NothingInside),
            _ => None,
        };
        found.extend(breach.map(|breach| (position, breach)));
        (phase, has_output) = (phase.after(role), has_output || role == Role::Output);
    }
    if path.last().is_some_and(|&role| role != Role::Output) {
        found.push((path.len() - 1, Breach::LastIsNoOutput));
    }
    found
}
