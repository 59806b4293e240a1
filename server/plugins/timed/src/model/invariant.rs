//! Invariants, in terms of names. Each part prints as its source text.

use std::fmt;

use tacit_engine::names::{quote, spell};

use super::Interval;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Any,
    Name(Box<str>),
    Containing(Box<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outputs {
    pub is_negated: bool,
    pub patterns: Vec<Pattern>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub input: Pattern,
    pub outputs: Outputs,
    pub time: Interval,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Step(Step),
    /// Zero or more steps whose durations add up to a value in `time`. With no `except`, none of
    /// them has the input of what follows.
    Star {
        except: Option<Vec<Step>>,
        time: Interval,
    },
}

/// No star stands before another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invariant {
    pub is_anchored: bool,
    pub premise: Vec<Element>,
    pub input: Pattern,
    pub outputs: Outputs,
    pub last: Interval,
    pub total: Interval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
}

/// A pattern where it is used.
#[derive(Clone, Copy, Debug)]
pub struct Mention<'a> {
    pub pattern: &'a Pattern,
    pub role: Role,
    /// Whether it stands in a `not` or `except` set.
    pub is_exclusion: bool,
}

impl Pattern {
    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Name(own) => **own == *name,
            Self::Containing(text) => name.contains(&**text),
        }
    }
}

impl Outputs {
    pub fn of(patterns: impl IntoIterator<Item = Pattern>) -> Self {
        Self { is_negated: false, patterns: patterns.into_iter().collect() }
    }

    pub fn any() -> Self {
        Self::of([Pattern::Any])
    }

    pub fn matches(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| pattern.matches(name)) != self.is_negated
    }

    fn mentions(&self, is_exclusion: bool) -> impl Iterator<Item = Mention<'_>> {
        let is_exclusion = is_exclusion || self.is_negated;
        self.patterns.iter().map(move |pattern| Mention {
            pattern,
            role: Role::Output,
            is_exclusion,
        })
    }
}

impl Step {
    pub fn with_input(input: Pattern) -> Self {
        Self { input, outputs: Outputs::any(), time: Interval::ANY }
    }

    /// The patterns other than `?`, in the order in which they are written.
    pub fn mentions(&self, is_exclusion: bool) -> impl Iterator<Item = Mention<'_>> {
        let input = Mention { pattern: &self.input, role: Role::Input, is_exclusion };
        let all = std::iter::once(input).chain(self.outputs.mentions(is_exclusion));
        all.filter(|mention| *mention.pattern != Pattern::Any)
    }
}

impl Invariant {
    /// With no `last` and no `total`.
    pub fn untimed(&self) -> Self {
        Self { last: Interval::ANY, total: Interval::ANY, ..self.clone() }
    }

    /// The input of what follows an element. `None` if that is a star.
    pub fn input_after(&self, element: usize) -> Option<&Pattern> {
        match self.premise.get(element + 1) {
            Some(Element::Step(step)) => Some(&step.input),
            Some(Element::Star { .. }) => None,
            None => Some(&self.input),
        }
    }

    /// The patterns other than `?`, in the order in which they are written.
    pub fn mentions(&self) -> impl Iterator<Item = Mention<'_>> {
        let premise = self.premise.iter().flat_map(|element| {
            let (steps, is_exclusion) = match element {
                Element::Step(step) => (std::slice::from_ref(step), false),
                Element::Star { except, .. } => (except.as_deref().unwrap_or_default(), true),
            };
            steps.iter().flat_map(move |step| step.mentions(is_exclusion))
        });
        let input = Mention { pattern: &self.input, role: Role::Input, is_exclusion: false };
        let all = premise.chain([input]).chain(self.outputs.mentions(false));
        all.filter(|mention| *mention.pattern != Pattern::Any)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => write!(formatter, "?"),
            Self::Name(name) => write!(formatter, "{}", spell(name)),
            Self::Containing(text) => write!(formatter, "~{}", quote(text)),
        }
    }
}

impl fmt::Display for Outputs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", if self.is_negated { "not " } else { "" }, Set(&self.patterns))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.input)?;
        match (self.outputs.is_negated, &self.outputs.patterns[..]) {
            (false, [Pattern::Any]) if self.time == Interval::ANY => {}
            (false, [only]) => write!(formatter, "/{only}")?,
            _ => write!(formatter, "/{}", self.outputs)?,
        }
        write!(formatter, "{}", Bound("/", self.time))
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(step) => write!(formatter, "{step}"),
            Self::Star { except: None, time } => write!(formatter, "*{}", Bound("/", *time)),
            Self::Star { except: Some(steps), time } => {
                write!(formatter, "* except {}{}", Set(steps), Bound("/", *time))
            }
        }
    }
}

impl fmt::Display for Invariant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.is_anchored { "^ " } else { "" })?;
        for element in &self.premise {
            write!(formatter, "{element}, ")?;
        }
        let (last, total) = (Bound("/", self.last), Bound(" |> ", self.total));
        let outputs: &dyn fmt::Display =
            if self.outputs == Outputs::any() { &Pattern::Any } else { &self.outputs };
        write!(formatter, "{} -> {outputs}{last}{total}", self.input)
    }
}

struct Set<'a, T>(&'a [T]);

impl<T: fmt::Display> fmt::Display for Set<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items: Vec<_> = self.0.iter().map(T::to_string).collect();
        write!(formatter, "{{{}}}", items.join(", "))
    }
}

/// An interval after its operator, or nothing if it bounds nothing.
struct Bound(&'static str, Interval);

impl fmt::Display for Bound {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.1 == Interval::ANY { Ok(()) } else { write!(formatter, "{}{}", self.0, self.1) }
    }
}
