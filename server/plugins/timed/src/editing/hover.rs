//! What is known of the rule or the name under the pointer.

use std::collections::BTreeSet;

use tacit_engine::ide::{self, Hover, Mention};
use tacit_engine::jobs::Jobs;
use tacit_engine::{Db, File, Span, names, wording};

use super::kindred::subject;
use super::kinds::{INPUT, MACHINE, OUTPUT, STATE};
use super::table::table_of;
use crate::analysis::verdict::{Part, Tightest, Verdict};
use crate::model::{Interval, Invariant, Label, Machine, Time};
use crate::present::{log_counts, percent, transition_text, user_in_words};
use crate::queries::{Resolution, Scope, Target, checks, coverage_of};

/// How many transitions of a state are listed.
const MAX_LINES: usize = 12;

pub(super) fn hover(db: &dyn Db, file: File, offset: usize, jobs: &mut Jobs) -> Option<Hover> {
    let (scope, symbols) = (Scope::of(db, file), &table_of(db, file).symbols);
    let (mention, here) = (symbols.mention_at(offset), Span::empty(offset));
    let spec = scope.spec();
    let rule = spec
        .invariants
        .iter()
        .map(|it| it.span)
        .chain(spec.deadlines.iter().map(|it| it.span))
        .find(|it| it.touches(here));
    let paragraphs = [
        mention.and_then(|mention| of_name(db, &scope, mention)),
        rule.and_then(|span| of_invariant(db, &scope, span, jobs)),
        rule.and_then(|span| {
            Some(format!("In the logs: {}.", log_counts(db, &scope, span.start(), jobs)?))
        }),
    ];
    let text = paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    (!text.is_empty()).then_some(Hover { span: mention.map(|it| it.span).or(rule)?, text })
}

fn of_name(db: &dyn Db, scope: &Scope<'_>, mention: Mention) -> Option<String> {
    [&MACHINE, &STATE, &INPUT, &OUTPUT].into_iter().find(|kind| mention.is_of(kind))?;
    let subject = subject(db, ide::Scope { file: scope.file(), number: mention.scope });
    let machine = &*scope.source(scope.resolve(&subject))?.text.model;
    let name = names::composed(names::unquote(&scope.file().text(db)[mention.span.range()]));
    let (title, Machine { states, inputs, outputs, .. }) = (names::spell(&name), machine);
    let listed = |all: &crate::model::Names, ids: BTreeSet<usize>| {
        wording::list(ids.iter().map(|&id| names::spell(&all[id])), "or")
    };
    let with = |fits: &dyn Fn(&Label) -> bool| {
        machine.labels.iter().filter(|label| fits(label)).collect::<Vec<_>>()
    };
    let taking = |labels: &[&Label]| {
        let time = labels
            .iter()
            .map(|label| label.durations())
            .reduce(Interval::hull)
            .filter(|it| *it != Interval::ANY);
        time.map_or(String::new(), |time| format!(", in {}", durations(time)))
    };
    Some(if mention.is_of(&MACHINE) {
        let counts = [
            (states.count(), "state"),
            (inputs.count(), "input"),
            (outputs.count(), "output"),
            (machine.transitions.len(), "transition"),
        ];
        format!(
            "Machine {title} has {}.",
            wording::list(counts.map(|(number, noun)| wording::count(number, noun)), "and")
        )
    } else if mention.is_of(&STATE) {
        of_state(machine, states.find(&name)?)
    } else if mention.is_of(&INPUT) {
        let input = inputs.find(&name)?;
        match &with(&|label| label.input == input)[..] {
            [] => format!("No transition takes the input {title}."),
            labels => format!(
                "The input {title} answers {}{}.",
                listed(outputs, labels.iter().map(|it| it.output).collect()),
                taking(labels)
            ),
        }
    } else {
        let output = outputs.find(&name)?;
        match &with(&|label| label.output == output)[..] {
            [] => format!("No transition gives the output {title}."),
            labels => format!(
                "The output {title} answers {}{}.",
                listed(inputs, labels.iter().map(|it| it.input).collect()),
                taking(labels)
            ),
        }
    })
}

fn of_state(machine: &Machine, state: usize) -> String {
    let role = match machine.reachable[state] {
        _ if state == machine.initial => "The initial state",
        true => "The state",
        false => "The unreachable state",
    };
    let leaving = machine.leaving(state);
    let heading = format!(
        "{role} {} has {}.",
        names::spell(&machine.states[state]),
        wording::count(leaving.len(), "transition")
    );
    let lines = leaving
        .clone()
        .take(MAX_LINES)
        .map(|index| transition_text(machine, index, machine.label_of(index).time));
    let more = (leaving.len() > MAX_LINES).then(|| "…".to_owned());
    std::iter::once(heading).chain(lines).chain(more).collect::<Vec<_>>().join("\n")
}

fn of_invariant(db: &dyn Db, scope: &Scope<'_>, span: Span, jobs: &mut Jobs) -> Option<String> {
    let index = scope.spec().invariants.iter().position(|it| it.span == span)?;
    let (syntax, check) =
        (&scope.spec().invariants[index], checks(db, scope.file())[index].as_ref()?);
    let resolution @ Resolution::Machine(number) = scope.resolve(&syntax.subject) else {
        return None;
    };
    let (source, name) = (scope.source(resolution)?, names::spell(&syntax.subject.name.text));
    let (machine, on) = (&*source.text.model, names::spell(scope.machines[number].name()));
    let Some(decision) = check.decision(db, jobs) else {
        return check.unknown.is_empty().then(|| format!("{name} is still being checked."));
    };
    let verdict = match &decision.verdict {
        Verdict::Violated(violation, _) => {
            let fault = match violation.part {
                Part::Outputs => "gives another output",
                Part::Last => "answers outside the time allowed",
                Part::Total => "takes a total time outside the bounds",
            };
            format!("does not hold: a run of {on} {fault}")
        }
        _ if !source.text.is_whole => format!("cannot be decided while {on} has an error"),
        Verdict::Holds(_) => format!("holds on every run of {on}"),
        Verdict::LacksTiming(..) => {
            format!("holds for its outputs, but {on} lacks the times to confirm its bounds")
        }
        Verdict::Vacuous(_) => format!("is never checked: no run of {on} fits it"),
        Verdict::Undecided => "is undecided: its search ran out of budget".to_owned(),
    };
    let mut lines = vec![format!("{name} {verdict}.")];
    if let Verdict::Holds(tightest) | Verdict::Violated(_, tightest) = &decision.verdict
        && source.text.is_whole
    {
        let outputs = wording::list(
            tightest.outputs.iter().map(|&id| names::spell(&machine.outputs[id])),
            "or",
        );
        let times = tightest_times(&check.invariant, tightest)
            .map_or(String::new(), |times| format!(", {times}"));
        lines.push(format!("Tightest: {} answers {outputs}{times}.", check.invariant.input));
    }
    if matches!(decision.verdict, Verdict::Holds(_)) && source.text.is_whole {
        let target = Target::with_logs(db, scope, number, jobs).ok();
        let known = target
            .and_then(|it| Some((coverage_of(db, scope.file(), &it, &check.invariant, jobs)?, it)));
        let unknown = jobs.is_pending().then(|| "Coverage: still being measured.".to_owned());
        lines.extend(
            known
                .map(|(share, target)| {
                    format!(
                        "Coverage by itself: {} for {}.",
                        percent(share),
                        user_in_words(&target)
                    )
                })
                .or(unknown),
        );
    }
    Some(lines.join("\n"))
}

/// "in 1s to 3s, and 5s in total". `None` if the machine bounds neither.
pub(super) fn tightest_times(invariant: &Invariant, tightest: &Tightest) -> Option<String> {
    let bounded = |time: Option<Interval>| time.filter(|it| *it != Interval::ANY).map(durations);
    match (
        bounded(tightest.last),
        bounded(tightest.total.filter(|_| invariant.total != Interval::ANY)),
    ) {
        (Some(last), Some(total)) => Some(format!("in {last}, and {total} in total")),
        (Some(last), None) => Some(format!("in {last}")),
        (None, total) => total.map(|total| format!("in {total} in total")),
    }
}

fn durations(Interval { low, high }: Interval) -> String {
    match high {
        Time::INFINITE => format!("{} or more", low.in_words()),
        _ if low == high => low.in_words(),
        _ => format!("{} to {}", low.in_words(), high.in_words()),
    }
}
