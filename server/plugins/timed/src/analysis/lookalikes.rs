//! Names in a log that a rule was likely meant to match, and does not.

use rustc_hash::{FxHashMap, FxHashSet};

use super::observer::Vocabulary;
use crate::model::{Claim, Machine, Pattern, Role, Rule};

/// A name in the log, and the one in a rule that it is like.
pub type Lookalike = [String; 2];

/// Without its letter case, and without the `.0` that a data frame gives to whole numbers.
pub fn loosely(name: &str) -> String {
    let is_whole = |digits: &&str| digits.parse::<i64>().is_ok();
    name.strip_suffix(".0").filter(is_whole).unwrap_or(name).to_lowercase()
}

/// A name that the spec has too, in that very spelling, is none.
pub fn lookalikes(rules: &[Rule], machine: Option<&Machine>, log: &Vocabulary) -> Vec<Lookalike> {
    let mut mentions = Vec::new();
    for rule in rules {
        match &rule.claim {
            Claim::Invariant(invariant) => mentions.extend(invariant.mentions()),
            Claim::Deadline(deadline) => mentions.extend(deadline.mentions()),
        }
    }
    let mut found = Vec::new();
    for (role, logged, known) in [
        (Role::Input, &log.inputs, machine.map(|it| &it.inputs)),
        (Role::Output, &log.outputs, machine.map(|it| &it.outputs)),
    ] {
        let named = mentions.iter().filter_map(|mention| match mention.pattern {
            Pattern::Name(name) if mention.role == role => Some(&**name),
            _ => None,
        });
        let alike = FxHashMap::from_iter(named.clone().map(|name| (loosely(name), name)));
        let exact = FxHashSet::from_iter(named.chain(known.into_iter().flat_map(|it| it.iter())));
        found.extend(
            logged
                .iter()
                .filter(|name| !exact.contains(name))
                .filter_map(|name| Some([name, alike.get(&loosely(name))?].map(str::to_owned))),
        );
    }
    found
}
