//! The words that all findings about a system share.

use serde_json::{Value, json};
use tacit_engine::{Db, Location, line_index, wording};

use crate::model::{Channels, Kind, Message, Side, Site, Step};
use crate::queries::DrawnSystem;

/// How many steps of a run are told.
const MAX_TOLD: usize = 11;

#[derive(Clone, Copy)]
pub(super) struct Teller<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) system: &'a DrawnSystem<'a>,
}

pub(super) fn whole(site: Site) -> Step {
    Step { site, side: None }
}

pub(super) fn arrow_line(Message { from, to, label, kind }: &Message) -> String {
    let arrow = if *kind == Kind::Lone(Side::Send) { "-x" } else { "->" };
    format!("{from} {arrow} {to}{}{label}", if label.is_empty() { "" } else { ": " })
}

impl<'a> Teller<'a> {
    pub(super) fn message(&self, site: Site) -> &'a Message {
        self.system.model.message(site)
    }

    pub(super) fn at(&self, site: Site) -> Location {
        self.system.location(whole(site))
    }

    /// Its label, as a noun.
    pub(super) fn label(&self, site: Site) -> String {
        let label = &self.message(site).label;
        if label.is_empty() { "a message".to_owned() } else { format!("`{label}`") }
    }

    /// The one that acts, and such as "send `x` to `B`".
    pub(super) fn deed(&self, step: Step) -> (&'a str, String) {
        let (Message { from, to, kind, .. }, what) =
            (self.message(step.site), self.label(step.site));
        match step.side == Some(Side::Receive) || *kind == Kind::Lone(Side::Receive) {
            _ if from == to && step.side != Some(Side::Receive) => {
                (from, format!("send itself {what}"))
            }
            true => (to, format!("receive {what} from `{from}`")),
            false => (from, format!("send {what} to `{to}`")),
        }
    }

    pub(super) fn line(&self, step: Step) -> String {
        let message @ Message { from, to, label, .. } = self.message(step.site);
        let label = if label.is_empty() { "a message" } else { label };
        match step.side {
            None => arrow_line(message),
            Some(Side::Send) => format!("{from} sends {label} to {to}"),
            Some(Side::Receive) => format!("{to} receives {label} from {from}"),
        }
    }

    /// What the length of a run counts.
    pub(super) fn unit(&self) -> &'static str {
        if self.system.channels == Channels::Fifo { "event" } else { "message" }
    }

    /// The last steps of a run, indented, one to a line.
    pub(super) fn run(&self, steps: &[Step]) -> String {
        let untold = steps.len().saturating_sub(MAX_TOLD);
        let earlier = (untold > 0).then(|| {
            format!("… {} …", wording::count(untold, &format!("earlier {}", self.unit())))
        });
        let lines = earlier.into_iter().chain(steps[untold..].iter().map(|&step| self.line(step)));
        lines.map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn witness(&self, steps: impl IntoIterator<Item = Step>) -> Value {
        let entry = |Step { site, side }| {
            let Message { from, to, label, .. } = self.message(site);
            let mut entry = json!({ "from": from, "to": to, "label": label });
            if let Some(side) = side {
                entry["event"] = if side == Side::Send { "send" } else { "receive" }.into();
            }
            entry
        };
        json!({ "witness": Value::from_iter(steps.into_iter().map(entry)) })
    }

    /// The branch and the chart that hold a message. `None` if it is in neither.
    pub(super) fn named_place(&self, site: Site) -> Option<String> {
        let (file, _, text) = self.system.source_of(site);
        let branch = text.arrows[site.message].branch.map(|branch| &text.branches[branch]);
        let branch = branch
            .map(|it| format!("{} on line {}", it.description, self.line_of(file.at(it.span))));
        match (branch, self.system.charts[site.chart].name.map(|it| wording::name(it.0))) {
            (Some(branch), Some(name)) => Some(format!("{branch} of {name}")),
            (branch, name) => branch.or(name),
        }
    }

    pub(super) fn place(&self, step: Step) -> String {
        self.named_place(step.site)
            .unwrap_or_else(|| format!("line {}", self.line_of(self.system.location(step))))
    }

    fn line_of(&self, location: Location) -> usize {
        line_index(self.db, location.file).line_of(location.span.start()) + 1
    }
}
