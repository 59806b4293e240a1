//! An implied scenario, told as who believes what.

use indexmap::{IndexMap, IndexSet};
use tacit_engine::{Diagnostic, Severity, codes as shared, wording};

use super::RAISE_BUDGET;
use super::teller::{Teller, arrow_line};
use crate::analysis::{Belief, Scenario, Scenarios};
use crate::model::{Channels, Step};
use crate::{codes, write};

pub(super) fn diagnostic(teller: &Teller<'_>, scenario: &Scenario) -> Diagnostic {
    let (system, witness, last) =
        (teller.system, Vec::from_iter(scenario.witness()), scenario.last());
    let (actor, deed) = teller.deed(last);
    let names = [actor, teller.message(last.site).participants()[1]];
    let mut lines = vec![
        format!("`{actor}` can {deed} in a run that the charts do not allow"),
        "Each participant follows the charts, and yet together they can do this:".to_owned(),
        teller.run(&witness),
    ];
    lines.extend(
        names.iter().zip(&scenario.beliefs).map(|(name, belief)| tell(teller, name, belief)),
    );
    lines.extend(
        system
            .is_forced_to_queue
            .then(|| "Messages go through queues here, since some are drawn crossing.".to_owned()),
    );
    lines.extend(scenario.rests_on_asides.then(|| {
        "It rests on steps that a participant takes by itself, which nobody else can see."
            .to_owned()
    }));
    lines.push(
        "If that must not happen, add a message that tells them. If it may, draw it.".to_owned(),
    );

    let mut diagnostic =
        Diagnostic::new(codes::IMPLIED_SCENARIO, teller.at(last.site), lines.join("\n"))
            .with_data(teller.witness(scenario.witness()));
    if scenario.rests_on_asides {
        diagnostic.severity = Severity::Hint;
    }
    diagnostic.fixes.extend(write::forbid(teller.db, system, &witness));
    // The causes: what each took for granted first, and the last thing that each missed.
    let mut causes = IndexMap::<_, Vec<_>>::new();
    for (name, belief) in names.iter().zip(&scenario.beliefs) {
        let own = [(belief.assumed.first(), "wait for"), (belief.unseen.last(), "hear of")];
        for (&step, verb) in own.into_iter().filter_map(|(step, verb)| Some((step?, verb))) {
            causes.entry((step, verb)).or_default().push(format!("`{name}`"));
        }
    }
    causes.into_iter().fold(diagnostic, |diagnostic, ((step, verb), names)| {
        let does = if names.len() == 1 { "does" } else { "do" };
        diagnostic.with_related(
            system.location(step),
            format!("{} {does} not {verb} this", names.join(" and ")),
        )
    })
}

pub(super) fn undecided(teller: &Teller<'_>, scenarios: &Scenarios) -> Option<Diagnostic> {
    let (depth, other) =
        (scenarios.undecided_beyond?, if scenarios.found.is_empty() { "" } else { "other " });
    let advice = match scenarios.ran_out {
        true => format!("The search ran out of budget: simplify any `par` that is wide or holds a loop, or {RAISE_BUDGET}."),
        false => "Participants can drift so far apart here that longer runs could not be told from one another.".to_owned(),
    };
    let length = wording::count(depth, teller.unit());
    let message = format!(
        "undecided: there is no {other}implied scenario of up to {length}, but there may be a longer one\n{advice}"
    );
    Some(
        Diagnostic::new(shared::UNDECIDED, teller.system.subject(), message)
            .with_data(serde_json::json!({ "depth": depth })),
    )
}

pub(super) fn tell(
    teller: &Teller<'_>,
    name: &str,
    Belief { step, assumed, unseen }: &Belief,
) -> String {
    let own = teller.place(*step);
    // Where a message has no named place but `own`, only the latest is worth naming itself.
    let places = |steps: &[Step]| {
        let place = |step: &Step| teller.named_place(step.site).filter(|place| *place != own);
        let mut places: IndexSet<_> = steps.iter().filter_map(place).collect();
        let latest = steps.last().filter(|step| place(step).is_none());
        places.extend(latest.map(|step| format!("`{}`", arrow_line(teller.message(step.site)))));
        (!places.is_empty()).then(|| wording::list(places, "and"))
    };
    let missed =
        places(unseen).map(|it| format!("Nothing has told it that the run went through {it}."));
    let granted =
        places(assumed).map(|it| format!("It cannot see whether the run has been through {it}."));
    let mut reasons: Vec<_> = missed.into_iter().chain(granted).collect();
    if reasons.is_empty() {
        let is_queued = teller.system.channels == Channels::Fifo;
        reasons.push(format!(
            "Its own {} so far fit that.",
            if is_queued { "events" } else { "messages" }
        ));
    }
    format!("`{name}` believes the run has reached {own}. {}", reasons.join(" "))
}
