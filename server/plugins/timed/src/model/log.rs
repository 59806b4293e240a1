//! How to read a log, and what may be asked of one.

use std::fmt;

use tacit_engine::Shared;

use super::{Invariant, Mention, Step, Time};

/// What a column can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Field {
    Session,
    Input,
    Output,
    Duration,
    Time,
    User,
    Lifecycle,
}

impl Field {
    pub const ALL: [Self; 7] = [
        Self::Session,
        Self::Input,
        Self::Output,
        Self::Duration,
        Self::Time,
        Self::User,
        Self::Lifecycle,
    ];

    /// The option that maps it, and the column that needs no mapping.
    pub fn name(self) -> &'static str {
        ["session", "input", "output", "duration", "time", "user", "lifecycle"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|field| field.name() == name)
    }
}

#[derive(Clone, Debug, Default, Hash)]
pub struct Mapping {
    /// Joined with a space. With none, the field's usual column.
    pub columns: Vec<Box<str>>,
    /// As it is written. Only durations and times have one.
    pub unit: Option<Box<str>>,
}

/// The options of a `log` block.
#[derive(Clone, Debug, Default, Hash)]
pub struct LogFormat {
    /// In the order of [`Field::ALL`].
    pub mappings: [Mapping; Field::ALL.len()],
    pub output_is_next: bool,
    /// A column and its value.
    pub filters: Vec<(Box<str>, Box<str>)>,
    pub timeout: Option<Time>,
    pub is_partial: bool,
}

impl LogFormat {
    pub fn mapping(&self, field: Field) -> &Mapping {
        &self.mappings[field as usize]
    }

    pub fn mapping_mut(&mut self, field: Field) -> &mut Mapping {
        &mut self.mappings[field as usize]
    }
}

/// The `in N%` of a rule, in billionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Share(u32);

impl Share {
    pub const ALL: Self = Self(1_000_000_000);

    pub fn of_percent(percent: f64) -> Self {
        Self((percent * 1e7).round() as u32)
    }

    pub fn fraction(self) -> f64 {
        f64::from(self.0) / 1e9
    }

    pub fn tolerates(self, violated: u64, checked: u64) -> bool {
        u128::from(violated) * u128::from(Self::ALL.0)
            <= u128::from(checked) * u128::from(Self::ALL.0 - self.0)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}%", f64::from(self.0) / 1e7)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Deadline {
    pub trigger: Step,
    pub response: Step,
    pub within: Time,
}

impl Deadline {
    /// The patterns other than `?`, in the order in which they are written.
    pub fn mentions(&self) -> impl Iterator<Item = Mention<'_>> {
        self.trigger.mentions(false).chain(self.response.mentions(false))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    Invariant(Shared<Invariant>),
    Deadline(Shared<Deadline>),
}

/// An invariant or a deadline, as a log is held to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub claim: Claim,
    pub share: Share,
}

impl Rule {
    pub fn exact(invariant: Invariant) -> Self {
        Self { claim: Claim::Invariant(Shared::new(invariant)), share: Share::ALL }
    }
}

impl Claim {
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Invariant(_) => "invariant",
            Self::Deadline(_) => "deadline",
        }
    }
}

/// As source text, from after the colon.
impl fmt::Display for Claim {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invariant(invariant) => invariant.fmt(formatter),
            Self::Deadline(deadline) => {
                let Deadline { trigger, response, within } = &**deadline;
                write!(formatter, "{trigger} leads to {response} within {}", within.in_words())
            }
        }
    }
}
