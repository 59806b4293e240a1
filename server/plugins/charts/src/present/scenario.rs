//! An implied scenario, told as who believes what.

use indexmap::IndexSet;
use serde_json::{Value, json};
use tacit_engine::{Db, Diagnostic, Location, line_index, wording};

use crate::analysis::{Belief, Scenario};
use crate::codes;
use crate::model::{Message, Site};
use crate::queries::DrawnSystem;

/// How many messages before the last are told.
const MAX_TOLD: usize = 10;

pub(super) fn diagnostic(db: &dyn Db, system: &DrawnSystem<'_>, scenario: &Scenario) -> Diagnostic {
    let teller = Teller { db, system };
    let Scenario { specified, beliefs } = scenario;
    let last = system.model.message(beliefs[0].site);
    let witness = || specified.iter().map(|&site| system.model.message(site)).chain([last]);

    let what = if last.label.is_empty() { "this".to_owned() } else { format!("`{}`", last.label) };
    let mut lines = vec![
        format!(
            "`{}` can send {what} to `{}` in a run that the charts do not allow",
            last.from, last.to
        ),
        "Each participant follows the charts, and yet together they can do this:".to_owned(),
    ];
    let untold = specified.len().saturating_sub(MAX_TOLD);
    lines.extend(
        (untold > 0).then(|| format!("  … {} …", wording::count(untold, "earlier message"))),
    );
    lines.extend(witness().skip(untold).map(|message| format!("  {}", as_line(message))));
    let participants = last.participants().into_iter().zip(beliefs);
    lines.extend(participants.map(|(name, belief)| teller.belief(name, belief)));
    lines.push(
        "If that must not happen, add a message that tells them. If it may, draw it.".to_owned(),
    );

    let steps = witness().map(|it| json!({ "from": it.from, "to": it.to, "label": it.label }));
    let mut diagnostic = Diagnostic::new(
        codes::IMPLIED_SCENARIO,
        teller.location(beliefs[0].site),
        lines.join("\n"),
    )
    .with_data(json!({ "witness": Value::from_iter(steps) }));
    // The causes: what each took for granted first, and the last thing that each missed.
    for (name, belief) in last.participants().into_iter().zip(beliefs) {
        if let Some(&site) = belief.assumed.first() {
            diagnostic = diagnostic
                .with_related(teller.location(site), format!("`{name}` does not wait for this"));
        }
        if let Some(&site) = belief.unseen.last() {
            diagnostic = diagnostic
                .with_related(teller.location(site), format!("`{name}` does not hear of this"));
        }
    }
    diagnostic
}

fn as_line(Message { from, to, label, is_lost }: &Message) -> String {
    let arrow = if *is_lost { "-x" } else { "->" };
    format!("{from} {arrow} {to}{}{label}", if label.is_empty() { "" } else { ": " })
}

struct Teller<'a> {
    db: &'a dyn Db,
    system: &'a DrawnSystem<'a>,
}

impl Teller<'_> {
    fn location(&self, site: Site) -> Location {
        let chart = self.system.chart_of(site);
        chart.file.at(chart.text.arrows[site.message].span)
    }

    /// The branch and the chart that hold a message, or else its line.
    fn place(&self, site: Site) -> String {
        let chart = self.system.chart_of(site);
        let arrow = chart.text.arrows[site.message];
        let line = |offset| line_index(self.db, chart.file).line_of(offset) + 1;
        let branch = arrow.branch.map(|branch| &chart.text.branches[branch]);
        let branch = branch
            .map(|branch| format!("{} on line {}", branch.description, line(branch.span.start())));
        match (branch, chart.name.map(wording::name)) {
            (Some(branch), Some(name)) => format!("{branch} of {name}"),
            (Some(place), None) | (None, Some(place)) => place,
            (None, None) => format!("line {}", line(arrow.span.start())),
        }
    }

    fn is_outside_all(&self, site: Site) -> bool {
        let chart = self.system.chart_of(site);
        chart.name.is_none() && chart.text.arrows[site.message].branch.is_none()
    }

    /// Names a message itself where it has no named place, or that would not tell it from `own`.
    fn places(&self, sites: &[Site], own: &str) -> String {
        let describe = |&site: &Site| match self.place(site) {
            place if place == own || self.is_outside_all(site) => {
                format!("`{}`", as_line(self.system.model.message(site)))
            }
            place => place,
        };
        wording::list(sites.iter().map(describe).collect::<IndexSet<_>>(), "and")
    }

    fn belief(&self, name: &str, Belief { site, assumed, unseen }: &Belief) -> String {
        let place = self.place(*site);
        let missed = (!unseen.is_empty()).then(|| {
            format!(
                "Nothing has told it that the run went through {}.",
                self.places(unseen, &place)
            )
        });
        let granted = (!assumed.is_empty()).then(|| {
            format!(
                "It cannot see whether the run has been through {}.",
                self.places(assumed, &place)
            )
        });
        let reasons: Vec<_> = missed.into_iter().chain(granted).collect();
        let reasons = if reasons.is_empty() {
            "Its own messages so far fit that.".to_owned()
        } else {
            reasons.join(" ")
        };
        format!("`{name}` believes the run has reached {place}. {reasons}")
    }
}
