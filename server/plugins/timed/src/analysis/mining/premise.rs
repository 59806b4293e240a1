//! The premises that mining tries, in terms of one machine's numbers.

use crate::model::{
    Element, InputId, Interval, Invariant, Label, Machine, Names, OutputId, Outputs, Pattern, Step,
};

/// A step. `None` is `?`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Guard {
    pub(super) input: Option<InputId>,
    pub(super) output: Option<OutputId>,
}

impl Guard {
    pub(super) const ANY: Self = Self { input: None, output: None };

    /// The guards that match a label and name something, simplest first.
    pub(super) fn all_for(label: &Label) -> [Self; 3] {
        let (input, output) = (Some(label.input), Some(label.output));
        [Self { input, output: None }, Self { input: None, output }, Self { input, output }]
    }

    pub(super) fn matches(self, label: &Label) -> bool {
        self.input.is_none_or(|input| input == label.input)
            && self.output.is_none_or(|output| output == label.output)
    }

    fn size(self) -> usize {
        2 + usize::from(self.output.is_some())
    }

    /// The guards that name one thing less.
    fn looser(self) -> impl Iterator<Item = Self> {
        let both = [Self { output: None, ..self }, Self { input: None, ..self }];
        both.into_iter().filter(move |_| self.input.is_some() && self.output.is_some())
    }

    pub(super) fn to_step(self, machine: &Machine) -> Step {
        let outputs = Outputs::of([pattern(&machine.outputs, self.output)]);
        Step { outputs, ..Step::with_input(pattern(&machine.inputs, self.input)) }
    }
}

fn pattern(names: &Names, id: Option<usize>) -> Pattern {
    id.map_or(Pattern::Any, |id| Pattern::Name(names[id].into()))
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Step(Guard),
    /// A star that passes over all but these, of which there is at least one.
    Except(Vec<Guard>),
}

impl Part {
    pub(super) fn is_star(&self) -> bool {
        matches!(self, Self::Except(_))
    }

    fn size(&self) -> usize {
        match self {
            Self::Step(guard) => guard.size(),
            Self::Except(guards) => 1 + guards.iter().map(|guard| guard.size()).sum::<usize>(),
        }
    }

    fn simpler(&self) -> Vec<Self> {
        match self {
            Self::Step(guard) => guard.looser().map(Self::Step).collect(),
            Self::Except(guards) if guards.len() == 1 => Vec::new(),
            Self::Except(guards) => (0..guards.len())
                .map(|index| Self::Except([&guards[..index], &guards[index + 1..]].concat()))
                .collect(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Premise {
    pub(super) is_anchored: bool,
    pub(super) parts: Vec<Part>,
}

impl Premise {
    pub(super) fn followed_by(&self, part: Part) -> Self {
        Self { parts: self.parts.iter().cloned().chain([part]).collect(), ..*self }
    }

    /// Roughly how much there is to read.
    pub(super) fn size(&self) -> usize {
        usize::from(self.is_anchored) + self.parts.iter().map(Part::size).sum::<usize>()
    }

    /// The premises that say one thing less.
    pub(super) fn simpler(&self) -> Vec<Self> {
        let mut simpler = Vec::new();
        let with = |index: usize, part: Option<Part>| {
            let mut parts = self.parts.clone();
            parts.splice(index..=index, part);
            Self { parts, ..*self }
        };
        for (index, part) in self.parts.iter().enumerate() {
            simpler.push(with(index, None));
            simpler.extend(part.simpler().into_iter().map(|part| with(index, Some(part))));
        }
        // Taking away the start of a premise may only show once its anchor has gone too.
        let tails = (0..=self.parts.len()).skip(usize::from(!self.is_anchored));
        simpler.extend(
            tails.map(|from| Self { is_anchored: false, parts: self.parts[from..].to_vec() }),
        );
        simpler.retain(|it| !it.parts.windows(2).any(|pair| pair.iter().all(Part::is_star)));
        simpler.sort_by_key(Self::size);
        simpler
    }

    /// An invariant that checks `input` after this premise, and admits everything.
    pub(super) fn to_draft(&self, machine: &Machine, input: Option<InputId>) -> Invariant {
        let element = |(index, part): (usize, &Part)| {
            let following = match self.parts.get(index + 1) {
                Some(Part::Step(guard)) => guard.input,
                _ => input,
            };
            let is_plain = |guards: &[Guard]| {
                following.is_some() && guards == [Guard { input: following, output: None }]
            };
            match part {
                Part::Step(guard) => Element::Step(guard.to_step(machine)),
                Part::Except(guards) => {
                    let steps = guards.iter().map(|guard| guard.to_step(machine));
                    Element::Star {
                        except: (!is_plain(guards)).then(|| steps.collect()),
                        time: Interval::ANY,
                    }
                }
            }
        };
        Invariant {
            is_anchored: self.is_anchored,
            premise: self.parts.iter().enumerate().map(element).collect(),
            input: pattern(&machine.inputs, input),
            outputs: Outputs::any(),
            last: Interval::ANY,
            total: Interval::ANY,
        }
    }
}
