//! Names that no rule tells apart share a class, so that a log with an id in each input needs no
//! plan for each.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::analysis::observer::{Observed, PerName, Vocabulary};
use crate::model::{Claim, Mention, Names, Pattern, Role, Rule};

/// A value for each pair of an input's class and an output's.
pub(super) struct Classes<T> {
    inputs: Partition,
    outputs: Partition,
    values: FxHashMap<(u32, Option<u32>), T>,
}

#[derive(Default)]
struct Partition {
    names: FxHashSet<Box<str>>,
    texts: Vec<Box<str>>,
    /// By the name itself if a rule has it, else by the texts that it contains.
    classes: IndexMap<(Option<Box<str>>, Vec<bool>), (), FxBuildHasher>,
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

    #[inline]
    fn class(&mut self, id: u32, names: &Names) -> u32 {
        self.of_name.get(id, names, |name| {
            let contained = self.texts.iter().map(|text| name.contains(&**text)).collect();
            self.classes.insert_full((self.names.get(name).cloned(), contained), ()).0 as u32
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
        Self { inputs, outputs, values: FxHashMap::default() }
    }

    /// `work_out` is given the input and the output of the first step of each class.
    #[inline]
    pub(super) fn get(
        &mut self,
        step: &Observed,
        Vocabulary { inputs, outputs }: &Vocabulary,
        work_out: impl FnOnce(&str, Option<&str>) -> T,
    ) -> &T {
        let key = (
            self.inputs.class(step.input, inputs),
            step.output.map(|id| self.outputs.class(id, outputs)),
        );
        self.values.entry(key).or_insert_with(|| {
            work_out(&inputs[step.input as usize], step.output.map(|id| &outputs[id as usize]))
        })
    }
}
