//! Names that no rule tells apart share a class, so that a log with an id in each input needs no
//! plan for each.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::analysis::observer::{Observed, PerName, Vocabulary};
use crate::model::{Claim, Mention, Names, Pattern, Role, Rule};

/// A value for each pair of an input's class and an output's.
pub(super) struct Classes<T> {
    inputs: Partition,
    outputs: Partition,
    /// For each class of inputs, first for an output that is not known and then for each class.
    places: Vec<Vec<Option<u32>>>,
    values: Vec<T>,
}

/// The name itself if a rule has it, and which of the texts it contains.
type Class = (Option<Box<str>>, Vec<bool>);

#[derive(Default)]
struct Partition {
    names: FxHashSet<Box<str>>,
    texts: Vec<Box<str>>,
    classes: IndexSet<Class, FxBuildHasher>,
    of_name: PerName<u32>,
}

impl Partition {
    fn note(&mut self, pattern: &Pattern) {
        match pattern {
            Pattern::Name(name) => _ = self.names.insert(name.clone()),
            Pattern::Containing(text) if !self.texts.contains(text) => {
                self.texts.push(text.clone())
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn class(&mut self, id: u32, names: &Names) -> u32 {
        self.of_name.get(id, names, |name| {
            let contained = self.texts.iter().map(|text| name.contains(&**text)).collect();
            self.classes.insert_full((self.names.get(name).cloned(), contained)).0 as u32
        })
    }
}

impl<T> Classes<T> {
    pub(super) fn new(rules: &[Rule]) -> Self {
        let (mut inputs, mut outputs) = (Partition::default(), Partition::default());
        let mut note = |mention: Mention<'_>| {
            if mention.role == Role::Input { &mut inputs } else { &mut outputs }
                .note(mention.pattern);
        };
        for rule in rules {
            match &rule.claim {
                Claim::Invariant(invariant) => invariant.mentions().for_each(&mut note),
                Claim::Deadline(deadline) => deadline.mentions().for_each(&mut note),
            }
        }
        Self { inputs, outputs, places: Vec::new(), values: Vec::new() }
    }

    /// `work_out` is given the input and the output of the first step of each class.
    #[inline(always)]
    pub(super) fn get(
        &mut self,
        step: &Observed,
        Vocabulary { inputs, outputs }: &Vocabulary,
        work_out: impl FnOnce(&str, Option<&str>) -> T,
    ) -> &T {
        let input = self.inputs.class(step.input, inputs) as usize;
        let output = step.output.map_or(0, |id| 1 + self.outputs.class(id, outputs) as usize);
        let known = self.places.get(input).and_then(|places| *places.get(output)?);
        let place = known.unwrap_or_else(|| {
            let names = (&inputs[step.input as usize], step.output.map(|id| &outputs[id as usize]));
            self.add(input, output, work_out(names.0, names.1))
        });
        &self.values[place as usize]
    }

    #[cold]
    fn add(&mut self, input: usize, output: usize, value: T) -> u32 {
        self.places.resize(self.places.len().max(input + 1), Vec::new());
        let places = &mut self.places[input];
        places.resize(places.len().max(output + 1), None);
        self.values.push(value);
        *places[output].insert(self.values.len() as u32 - 1)
    }
}
