//! What an exploration found, in words and as data.

use serde_json::{Map, Value as Json, json};
use tacit_engine::Code;
use tacit_engine::wording::{count, list};

use super::wording::{self, bounds_data, bounds_line};
use crate::analysis::explore::{Exploration, Firing, Limit, Witness};
use crate::analysis::value::Value;
use crate::codes;
use crate::model::{Site, System, Term, Trouble};
use crate::syntax::machines::{MachineText, Place, Project};

/// A message shows this many events from each end of a longer trace.
const TRACE_ENDS: usize = 15;

pub struct Finding {
    pub code: Code,
    pub place: Place,
    pub message: String,
    pub data: Json,
}

#[derive(Clone, Copy)]
pub struct Findings<'a> {
    pub project: &'a Project,
    pub machine: &'a MachineText,
    pub system: &'a System,
    pub found: &'a Exploration,
}

impl<'a> Findings<'a> {
    /// What is wrong, however far the search got.
    pub fn faults(self) -> Vec<Finding> {
        let Self { system, found, .. } = self;
        let mut faults = Vec::new();
        for (index, witness) in &found.violations {
            let invariant = &system.invariants[*index];
            let (clause, when) = (&invariant.clause, when(witness));
            let (code, verb) = match invariant.is_theorem {
                true => (codes::THEOREM_VIOLATED, "the theorem"),
                false => (codes::INVARIANT_VIOLATED, "the invariant"),
            };
            let headline = format!("`{}` breaks {verb} `{}` {when}", system.name, clause.label);
            let mut finding =
                self.witnessed(code, clause.site, headline, witness, Some(&clause.predicate));
            finding.data["invariant"] = json!(clause.label);
            faults.push(finding);
        }
        for (mishap, witness) in &found.mishaps {
            let code = match mishap.trouble {
                Trouble::Guessed => tacit_engine::codes::UNDECIDED,
                trouble if trouble.is_ill_defined() => codes::ILL_DEFINED,
                _ => codes::CANNOT_EVALUATE,
            };
            let headline =
                wording::mishap(mishap, &self.project.quote(self.machine.place_of(mishap.site)));
            faults.push(match witness {
                Some(witness) => self.witnessed(code, mishap.site, headline, witness, None),
                None => self.finding(code, mishap.site, headline),
            });
        }
        if let Some(witness) = &found.deadlock {
            let headline = format!(
                "`{}` can reach a state where no event is enabled, {}",
                system.name,
                when(witness)
            );
            faults.push(self.witnessed(codes::DEADLOCK, system.site, headline, witness, None));
        }
        faults
    }

    /// What only the last search can tell.
    pub fn conclusions(self, advice: &str) -> Vec<Finding> {
        let Self { system, found, .. } = self;
        let undecided = |site, message| self.finding(tacit_engine::codes::UNDECIDED, site, message);
        let (mut conclusions, is_bounded) = (Vec::new(), found.assumptions.unbounded.is_empty());
        let doubt = if is_bounded {
            ""
        } else {
            ", with the integers that were tried\nIf it needs others, add a comment such as `// tacit: integers(-5..20)`."
        };
        if let Some(unsatisfiable) = found.unsatisfiable {
            let axiom = unsatisfiable.axiom.map(|index| &system.axioms[index]);
            let culprit = axiom.map_or("the axioms".into(), |it| {
                format!("`{}` and the axioms before it", it.label)
            });
            let message = format!(
                "no values of the constants satisfy {culprit}, so the machine cannot start{doubt}"
            );
            conclusions.push(self.finding(
                codes::AXIOMS_UNSATISFIED,
                axiom.map_or(system.site, |it| it.site),
                message,
            ));
        }
        for event in found.dead_events.iter().map(|&index| &system.events[index]) {
            let message = format!("`{}` is not enabled in any reachable state{doubt}", event.name);
            let mut finding = self.finding(codes::DEAD_EVENT, event.site, message);
            finding.data["event"] = json!(event.name);
            conclusions.push(finding);
        }
        for clause in found.doubts.iter().map(|&index| &system.invariants[index].clause) {
            let message = format!(
                "`{}` depends on integers that were not tried\nBound its quantified names.",
                clause.label
            );
            conclusions.push(undecided(clause.site, message));
        }
        for clause in found.open_theorems.iter().map(|&index| &system.invariants[index].clause) {
            let message =
                format!("the theorem `{}` ranges over too many values to check", clause.label);
            conclusions.push(undecided(clause.site, message));
        }
        let reason = match found.limit {
            Some(Limit::Work) => "the budget ran out",
            Some(Limit::States) => "the limit on states was reached",
            Some(Limit::Memory) => "the limit on memory was reached",
            Some(Limit::Constants) => "not all the values of its constants could be found",
            None if found.is_cut_short => "it goes on only with integers that were not tried",
            None if found.is_complete() || !found.doubts.is_empty() || found.has_guesses() => {
                return conclusions;
            }
            None => "part of it cannot be evaluated",
        };
        let mut finding = undecided(
            system.site,
            format!(
                "`{}` was not explored to its end: {reason}\nThe search found {} under {} of the constants, and went {} deep.{}",
                system.name,
                count(found.states, "state"),
                count(found.valuations, "valuation"),
                count(found.depth, "event"),
                if found.limit.is_some() { format!("\n{advice}") } else { String::new() },
            ),
        );
        for (key, number) in
            [("states", found.states), ("transitions", found.transitions), ("depth", found.depth)]
        {
            finding.data[key] = json!(number);
        }
        conclusions.push(finding);
        conclusions
    }

    fn finding(self, code: Code, site: Site, message: String) -> Finding {
        Finding {
            code,
            place: self.machine.place_of(site),
            message: message + &bounds_line(&self.found.assumptions),
            data: json!({ "machine": self.system.name, "bounds": bounds_data(&self.found.assumptions) }),
        }
    }

    /// The message shows the values that a `subject` reads, or else all the variables.
    fn witnessed(
        self,
        code: Code,
        site: Site,
        mut message: String,
        witness: &Witness,
        subject: Option<&Term>,
    ) -> Finding {
        let system = self.system;
        let variables = || system.variable_slots().zip(&witness.variables);
        let constants = || witness.constants.iter().map(|(slot, value)| (*slot, value));
        let named = |(slot, value): (usize, _)| (&system.symbols[slot].name[..], value);
        let is_read = |(slot, _): &(usize, _)| subject.is_some_and(|term| term.free.contains(slot));
        let shown_variables = variables().filter(|it| subject.is_none() || is_read(it));
        let shown_constants = constants().filter(|it| self.found.valuations > 1 || is_read(it));
        for (title, line) in [
            (
                "Trace",
                if witness.variables.is_empty() && witness.firings.is_empty() {
                    String::new()
                } else {
                    self.trace(witness)
                },
            ),
            ("Values", wording::values(shown_variables.map(named))),
            ("Constants", wording::values(shown_constants.map(named))),
        ] {
            if !line.is_empty() {
                message += &format!("\n{title}: {line}");
            }
        }
        let step = |firing| json!({ "event": system.events[(firing as &Firing).event].name, "parameters": object(self.arguments(firing)) });
        let mut finding = self.finding(code, site, message);
        finding.data["trace"] = witness.firings.iter().map(step).collect();
        finding.data["length"] = json!(witness.omitted + witness.firings.len());
        finding.data["variables"] = object(variables().map(named));
        finding.data["constants"] = object(constants().map(named));
        finding
    }

    fn arguments(self, firing: &'a Firing) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let parameters = self.system.events[firing.event].parameters.iter();
        parameters.map(|parameter| self.system.name_of(parameter)).zip(&firing.arguments)
    }

    fn trace(self, witness: &'a Witness) -> String {
        let firings = &witness.firings;
        let show = |firing: &'a Firing| match (
            &self.system.events[firing.event].name,
            &firing.arguments[..],
        ) {
            (name, []) => name.clone(),
            (name, _) => format!("{name}({})", wording::values(self.arguments(firing))),
        };
        let tail = firings.len().saturating_sub(TRACE_ENDS);
        let head = if witness.omitted > 0 { 0 } else { tail.min(TRACE_ENDS) };
        let hidden = witness.omitted + tail - head;
        let mut steps = vec![self.system.initialisation.name.clone()];
        steps.extend(firings[..head].iter().map(show));
        steps.extend((hidden > 0).then(|| format!("({hidden} more)")));
        steps.extend(firings[tail..].iter().map(show));
        steps.join(" → ")
    }

    /// "no faults" or "1 broken invariant and a deadlock".
    pub fn tally(self) -> String {
        let found = self.found;
        if found.cannot_start() {
            return "the machine cannot start".into();
        }
        let counts = [
            (self.violated().len(), "broken invariant"),
            (
                found.mishaps.iter().filter(|it| it.0.trouble.is_ill_defined()).count(),
                "ill-defined term",
            ),
            (usize::from(self.has_deadlock()), "deadlock"),
        ];
        let parts =
            counts.into_iter().filter(|it| it.0 > 0).map(|(number, noun)| count(number, noun));
        match list(parts, "and") {
            none if none.is_empty() && found.is_complete() => "invariants hold, no deadlock".into(),
            none if none.is_empty() => "no fault so far".into(),
            some => some,
        }
    }

    /// A machine that cannot start is stuck too.
    pub fn has_deadlock(self) -> bool {
        self.found.deadlock.is_some() || self.found.cannot_start()
    }

    /// The labels of the broken invariants, without the theorems.
    pub fn violated(self) -> Vec<&'a str> {
        let invariants =
            self.found.violations.iter().map(|(index, _)| &self.system.invariants[*index]);
        invariants.filter(|it| !it.is_theorem).map(|it| &it.clause.label[..]).collect()
    }
}

fn when(witness: &Witness) -> String {
    match witness.omitted + witness.firings.len() {
        0 => "straight after its initialisation".into(),
        length => format!("after {}", count(length, "event")),
    }
}

fn object<'a>(named: impl Iterator<Item = (&'a str, &'a Value)>) -> Json {
    named
        .map(|(name, value)| (name.to_owned(), json!(format!("{value:.1000}"))))
        .collect::<Map<_, _>>()
        .into()
}
