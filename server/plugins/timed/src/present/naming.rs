//! Readable, unique names for mined invariants, and their declarations.

use rustc_hash::{FxHashMap, FxHashSet};
use tacit_engine::names::spell;

use crate::model::{Claim, Element, Invariant, Outputs, Pattern, Rule, Share, Step};
use crate::queries::{Scope, System};

/// The most characters that one input or output lends to a name.
const MAX_WORD: usize = 24;

#[derive(Default)]
pub struct Namer<'a> {
    in_spec: FxHashSet<&'a str>,
    /// For each name that was given, the last number that was tried after it.
    given: FxHashMap<String, usize>,
    /// What goes after a name: ` for Machine`, where that must be said.
    subject: String,
}

impl<'a> Namer<'a> {
    pub fn in_scope(scope: &Scope<'a>, system: System) -> Self {
        let spec = scope.spec();
        let subjects = || {
            let deadlines = spec.deadlines.iter().map(|deadline| &deadline.subject);
            spec.invariants.iter().map(|invariant| &invariant.subject).chain(deadlines)
        };
        let says_machine = scope.machines.len() > 1 || subjects().any(|it| it.machine.is_some());
        let machine = system.filter(|_| says_machine).map(|index| scope.machines[index].name());
        Self {
            in_spec: subjects().map(|subject| &*subject.name.text).collect(),
            given: FxHashMap::default(),
            subject: machine.map_or(String::new(), |name| format!(" for {}", spell(name))),
        }
    }

    /// The invariant as a declaration, under a name that is not yet taken.
    pub fn declare(&mut self, invariant: &Invariant) -> String {
        format!("invariant {}{}: {invariant}", self.unique(stem(invariant)), self.subject)
    }

    pub fn declare_rule(&mut self, Rule { claim, share }: &Rule) -> String {
        let name = self.unique(match claim {
            Claim::Invariant(it) if it.outputs != Outputs::any() => stem(it),
            Claim::Invariant(it) => stem(it).trim_end_matches("_answers").to_owned() + "_time",
            Claim::Deadline(it) => {
                format!("{}_leads_to_{}", step_word(&it.trigger), step_word(&it.response))
            }
        });
        let share = if *share == Share::ALL { String::new() } else { format!(" in {share}") };
        format!("{} {name}{}{share}: {claim}", claim.keyword(), self.subject)
    }

    fn unique(&mut self, stem: String) -> String {
        let mut name = stem.clone();
        while self.in_spec.contains(&*name) || self.given.contains_key(&name) {
            let number = self.given.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.given.insert(name.clone(), 1);
        name
    }
}

fn stem(invariant: &Invariant) -> String {
    let input = word(&invariant.input).unwrap_or_else(|| "any".to_owned());
    let context = match &invariant.premise[..] {
        [] if invariant.is_anchored => "first".to_owned(),
        [] => "answers".to_owned(),
        [Element::Star { except: Some(steps), .. }] if !steps.is_empty() => {
            format!("before_{}", step_word(&steps[0]))
        }
        [.., Element::Step(step)] => format!("after_{}", step_word(step)),
        [.., Element::Step(step), Element::Star { .. }] => format!("since_{}", step_word(step)),
        _ => "first_time".to_owned(),
    };
    format!("{input}_{context}")
}

fn step_word(step: &Step) -> String {
    word(&step.input)
        .or_else(|| word(step.outputs.patterns.first()?))
        .unwrap_or_else(|| "any".to_owned())
}

fn word(pattern: &Pattern) -> Option<String> {
    let (Pattern::Name(text) | Pattern::Containing(text)) = pattern else { return None };
    identifier(text.split('(').next()?).or_else(|| identifier(text))
}

/// The letters and digits of a text, with `_` for whatever stands between them.
pub(super) fn identifier(text: &str) -> Option<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut joined = words.collect::<Vec<_>>().join("_");
    if joined.len() > MAX_WORD {
        joined.truncate(joined[..=MAX_WORD].rfind('_').unwrap_or(MAX_WORD));
    }
    Some(joined).filter(|joined| !joined.is_empty())
}
