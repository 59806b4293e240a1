//! What a pass over logs found, in the words that the editor and the commands share.

use serde_json::{Value, json};
use tacit_engine::wording::{self, count, name};

use crate::analysis::monitor::{Departure, Example, Fault, Tally};
use crate::analysis::users::{Distance, Pyramids};
use crate::model::{Claim, Element, Interval, Invariant, Machine, Outputs, Rule, Share, Step};
use crate::present::percent;
use crate::present::verdicts::outside;
use crate::studies::Monitored;

pub fn size(sessions: u64, steps: u64) -> String {
    format!("{}, {}", count(sessions as usize, "session"), count(steps as usize, "step"))
}

pub fn counts(rule: &Rule, tally: &Tally) -> String {
    let Tally { checked, violated, late, pending, .. } = *tally;
    let mut text = format!("{checked} checked, {violated} violated");
    if matches!(rule.claim, Claim::Deadline(_)) {
        let (met, missing) = (checked - violated, violated - late);
        text += &format!(" ({met} in time, {late} late, {missing} with none), {pending} pending");
    }
    if rule.share != Share::ALL && checked > 0 {
        // Rounded down, so that a share which falls short never looks sufficient.
        let passed = ((checked - violated) as f64 / checked as f64 * 1e5).floor() / 1e3;
        text += &format!("; {passed}% passed and {} must", rule.share);
    }
    text
}

pub fn fault(rule: &Rule, fault: &Fault) -> String {
    let response = || match &rule.claim {
        Claim::Deadline(deadline) => format!("`{}`", deadline.response),
        Claim::Invariant(_) => String::new(),
    };
    match fault {
        Fault::Output { input, output } => format!("{} answered {}", name(input), name(output)),
        Fault::Last { input, time, bound } => {
            format!("{} took {}", name(input), outside(*time, *bound))
        }
        Fault::Total { time, bound } => format!("the whole match took {}", outside(*time, *bound)),
        Fault::Late(delay) => format!("{} came {} after this", response(), delay.in_words()),
        Fault::Missing => format!("no {} came after this", response()),
    }
}

pub fn departure(machine: &Machine, departure: &Departure) -> String {
    let Departure { states, input, output, duration, transitions, durations } = departure;
    let states = wording::list(states.iter().map(|&state| name(&machine.states[state])), "or");
    let mut outputs: Vec<_> =
        transitions.iter().map(|&it| name(&machine.outputs[machine.label_of(it).output])).collect();
    outputs.sort_unstable();
    outputs.dedup();
    match (duration.filter(|_| !durations.is_empty()), output) {
        (Some(duration), _) => {
            let allowed = wording::list(durations, "or");
            format!(
                "in {states}, {} took {}, but the machine takes {allowed}",
                name(input),
                duration.in_words()
            )
        }
        (None, Some(output)) if !outputs.is_empty() => {
            let allowed = wording::list(outputs, "or");
            format!(
                "in {states}, {} answered {}, but the machine answers {allowed}",
                name(input),
                name(output)
            )
        }
        _ => format!("in {states}, the machine does not accept {}", name(input)),
    }
}

pub fn conformance(monitored: &Monitored) -> String {
    let sessions = count(monitored.sessions as usize, "session");
    match monitored.findings.nonconforming {
        0 => format!("it can make every step of {sessions}"),
        1 => format!("1 of {sessions} has a step that the machine cannot make"),
        many => format!("{many} of {sessions} have a step that the machine cannot make"),
    }
}

pub fn in_session(session: &str, what: &str) -> String {
    format!("session {}: {what}", name(session))
}

pub fn example<T>(monitored: &Monitored, example: &Example<T>, what: &str) -> String {
    format!(
        "{}:{}, {}",
        monitored.source(example.place).name(),
        example.place.line,
        in_session(&example.session, what)
    )
}

pub fn examples_json<T>(
    monitored: &Monitored,
    examples: &[Example<T>],
    describe: impl Fn(&T) -> String,
) -> Value {
    let convert = |Example { place, session, what }: &Example<T>| json!({ "file": monitored.source(*place).name(), "line": place.line, "session": session, "message": describe(what) });
    examples.iter().map(convert).collect()
}

/// Whether a claim asks about outputs, and about durations.
fn needs(claim: &Claim) -> (bool, bool) {
    let (mut steps, mut times) = (Vec::<&Step>::new(), Vec::new());
    let mut names_outputs = false;
    match claim {
        Claim::Deadline(deadline) => steps.extend([&deadline.trigger, &deadline.response]),
        Claim::Invariant(invariant) => {
            let Invariant { premise, outputs, last, total, .. } = &**invariant;
            names_outputs = *outputs != Outputs::any();
            times.extend([last, total]);
            for element in premise {
                match element {
                    Element::Step(step) => steps.push(step),
                    Element::Star { except, time } => {
                        steps.extend(except.iter().flatten());
                        times.push(time);
                    }
                }
            }
        }
    }
    times.extend(steps.iter().map(|step| &step.time));
    (
        names_outputs || steps.iter().any(|it| it.outputs != Outputs::any()),
        times.iter().any(|it| **it != Interval::ANY),
    )
}

/// Why a rule has neither passed nor failed. It follows the rule's name.
pub fn doubt(rule: &Rule, tally: &Tally, monitored: &Monitored) -> String {
    let (gaps, (needs_outputs, needs_durations)) = (monitored.findings.gaps, needs(&rule.claim));
    let lacking = [
        ("time", matches!(rule.claim, Claim::Deadline(_)), gaps.times),
        ("output", needs_outputs, gaps.outputs),
        ("duration", needs_durations, gaps.durations),
    ];
    let mut lacking = lacking.into_iter().filter(|(_, is_needed, steps)| *is_needed && *steps > 0);
    let is_anchored = matches!(&rule.claim, Claim::Invariant(invariant) if invariant.is_anchored);
    match (lacking.next(), tally.unjudged) {
        (Some((field, _, steps)), unjudged) if unjudged > 0 || 2 * steps >= monitored.steps => {
            let extent = if tally.checked == 0 {
                "cannot be checked".to_owned()
            } else {
                format!("cannot be checked at {}", count(unjudged as usize, "step"))
            };
            let advice =
                format!("If a column holds it, name that in a `log` block: `{field} COLUMN`.");
            format!(
                "{extent}, because the logs give no `{field}` for {}\n{advice}",
                count(steps as usize, "step")
            )
        }
        (_, 1..) => "cannot be checked where a session has lasted for centuries".to_owned(),
        _ if tally.pending > 0 => {
            "was never checked: the logs end before its time is up".to_owned()
        }
        _ if is_anchored && gaps.has_partial_sessions => {
            "was never checked: `^` does not match in a `partial` log".to_owned()
        }
        _ if monitored.steps == 0 => format!("was never checked: {}", no_steps(monitored)),
        _ => "was never checked: no step in the logs matches it".to_owned(),
    }
}

pub fn no_steps(monitored: &Monitored) -> &str {
    monitored.remarks.all_left_out.as_deref().unwrap_or("the logs have no steps")
}

/// Each way in which the logs may have been misread.
pub fn misreadings(monitored: &Monitored) -> Vec<String> {
    let pairs = monitored
        .lookalikes
        .iter()
        .map(|[logged, named]| format!("{} for {}", name(logged), name(named)));
    let lookalikes = (!monitored.lookalikes.is_empty()).then(|| {
        format!(
            "the logs have {}, and names must match exactly\nIf they mean the same, spell them alike, or give the rules both.",
            wording::list(pairs, "and")
        )
    });
    monitored.remarks.doubts.iter().cloned().chain(lookalikes).collect()
}

pub fn distance(distance: &Distance) -> String {
    let example = distance.largest.as_ref().map_or(String::new(), |shift| {
        let choice = shift.input.as_deref().map_or("stopping".to_owned(), name);
        format!(
            " In {}, {choice} went from {} to {}.",
            name(&shift.state),
            percent(shift.old),
            percent(shift.new)
        )
    });
    format!("The distance between old and new choices is {:.3}.{example}", distance.mean)
}

pub fn pyramids(pyramids: &Pyramids) -> String {
    let [old, new] = [pyramids.old, pyramids.new].map(|counts| wording::list(counts, "and"));
    format!(
        "The correlation is {:.3}: experts, regulars and novices went from {old} to {new}.",
        pyramids.correlation()
    )
}
