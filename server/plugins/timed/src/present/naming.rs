//! Readable, unique names for mined invariants, and their declarations.

use rustc_hash::FxHashSet;
use tacit_engine::names::spell;

use crate::model::{Element, Invariant, Pattern, Step};
use crate::queries::Scope;

/// The most characters that one input or output lends to a name.
const MAX_WORD: usize = 24;

#[derive(Default)]
pub struct Namer<'a> {
    in_spec: FxHashSet<&'a str>,
    given: FxHashSet<String>,
    /// What goes after a name: ` for Machine`, where that must be said.
    subject: String,
}

impl<'a> Namer<'a> {
    /// For invariants of one of [`Scope::machines`].
    pub fn in_scope(scope: &Scope<'a>, machine: usize) -> Self {
        let spec = scope.spec();
        let subjects = || {
            let deadlines = spec.deadlines.iter().map(|deadline| &deadline.subject);
            spec.invariants.iter().map(|invariant| &invariant.subject).chain(deadlines)
        };
        let says_machine = scope.machines.len() > 1 || subjects().any(|it| it.machine.is_some());
        let subject = format!(" for {}", spell(scope.machines[machine].name()));
        Self {
            in_spec: subjects().map(|subject| &*subject.name.text).collect(),
            given: FxHashSet::default(),
            subject: if says_machine { subject } else { String::new() },
        }
    }

    /// The invariant as a declaration, under a name that is not yet taken.
    pub fn declare(&mut self, invariant: &Invariant) -> String {
        let stem = stem(invariant);
        let mut name = stem.clone();
        for number in 2.. {
            if !self.in_spec.contains(&*name) && self.given.insert(name.clone()) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        format!("invariant {name}{}: {invariant}", self.subject)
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
