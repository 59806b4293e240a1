//! Flaws in how charts are drawn and wired up, each with what to do about it.

use rustc_hash::FxHashSet;
use serde_json::json;
use tacit_engine::{Diagnostic, Location, codes as shared, wording};

use super::RAISE_BUDGET;
use super::teller::{Teller, whole};
use crate::analysis::{Check, Flaw};
use crate::codes;
use crate::model::{Message, Side, Site, Step};

/// One for each code and place, though a chart may be used, and a loop written out, many times.
pub(super) fn diagnostics(teller: &Teller<'_>, flaws: &[Flaw]) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let all = flaws.iter().map(|flaw| diagnostic(teller, flaw));
    all.filter(|found| seen.insert((found.code, found.location))).collect()
}

pub(super) fn undecided(teller: &Teller<'_>, checks: &[Check]) -> Option<Diagnostic> {
    let names =
        wording::list(checks.iter().map(|&check| format!("`{}`", codes::of(check).name)), "and");
    let message = format!(
        "undecided: the search for {names} did not finish\nIt ran out of budget: {RAISE_BUDGET}."
    );
    checks.first().map(|_| Diagnostic::new(shared::UNDECIDED, teller.system.subject(), message))
}

pub(super) fn diagnostic(teller: &Teller<'_>, flaw: &Flaw) -> Diagnostic {
    let new = |location: Location, message: String| {
        Diagnostic::new(codes::of(flaw.check()), location, message)
    };
    let node =
        |chart: usize| teller.system.charts[chart].name.unwrap_or(("", teller.system.subject()));
    let names = |charts: &[usize]| charts.iter().map(|&chart| node(chart).0).collect::<Vec<_>>();
    let (send, receive) = (
        |site| Step { site, side: Some(Side::Send) },
        |site| Step { site, side: Some(Side::Receive) },
    );
    match *flaw {
        Flaw::Unreachable(chart) => {
            let (name, location) = node(chart);
            let message = format!(
                "no run comes to {}, so it is in no scenario\nLead to it from another chart, or remove it.",
                wording::name(name)
            );
            new(location, message).with_data(json!({ "charts": [name] }))
        }
        Flaw::Deadlock(ref way) => {
            let (name, location) = node(way[way.len() - 1]);
            let message = format!(
                "a run gets stuck after {}: neither a chart nor an end follows it\nThe shortest way there is {}.\nLead on from it, or mark it as an end.",
                wording::name(name),
                chain(&names(way))
            );
            new(location, message).with_data(json!({ "charts": names(way) }))
        }
        Flaw::Livelock(ref round) => {
            let (name, location) = node(round[0]);
            let message = format!(
                "a run that comes to {} can never end\nIt can go round {} for ever, and no way out of that leads to an end.\nAdd a way out, or allow this if the system is meant to run for ever.",
                wording::name(name),
                chain(&[names(round), vec![name]].concat())
            );
            new(location, message).with_data(json!({ "charts": names(round) }))
        }
        Flaw::CausalCycle(ref cycle) => {
            let message = format!(
                "these events wait for each other, so none of them can happen\nEach must come after the one before it, and the first after the last:\n{}\nMove a send before the receive that it waits for.",
                teller.run(cycle)
            );
            new(teller.system.location(cycle[0]), message)
                .with_data(teller.witness(cycle.iter().copied()))
        }
        Flaw::Overtaking([first, second]) => {
            let (Message { from, to, .. }, [early, late]) =
                (teller.message(first), [first, second].map(|it| teller.label(it)));
            let message = format!(
                "`{to}` receives {early} before {late}, but `{from}` does not send it first\nA queue delivers in the order of sending, so `{to}` can wait for {early} for ever.\nPut both ends in the same order, or let `{to}` take them in any order."
            );
            new(teller.system.location(receive(first)), message)
                .with_related(teller.at(second), "this can be sent first")
                .with_data(teller.witness([
                    send(second),
                    send(first),
                    receive(first),
                    receive(second),
                ]))
        }
        Flaw::Crossing([mut first, mut second]) => {
            // It sits in a branch, and not on what merely follows one.
            if teller.named_place(second).is_none() {
                (first, second) = (second, first);
            }
            let Message { from, to, .. } = teller.message(second);
            let message = format!(
                "`{from}` and `{to}` can send to each other at once, and no chart shows what follows\n`{to}` sends {} to take {}, while `{from}` sends {} to take {}. Each then gets a message that it does not expect there.\nLet one of them decide, or draw what happens when the two messages cross.",
                teller.label(first),
                way(teller, first),
                teller.label(second),
                way(teller, second)
            );
            new(teller.at(second), message)
                .with_related(teller.at(first), "this can be sent at the same time")
                .with_data(teller.witness([send(first), send(second)]))
        }
        Flaw::NonLocalChoice(own, rival) => {
            let starts = |site| {
                let (actor, deed) = teller.deed(whole(site));
                format!("`{actor}` can {deed} in {}", teller.place(whole(site)))
            };
            let other = rival.map_or(
                "another branch has no message, so nobody learns of it".to_owned(),
                |rival| format!("on another branch {}", starts(rival)),
            );
            let message = format!(
                "no one participant makes the choice that leads here\nWithout waiting for anyone, {}, and {other}.\nStart every branch with a message from the same participant, and let the others wait for one.",
                starts(own)
            );
            let diagnostic = new(teller.at(rival.unwrap_or(own)), message)
                .with_data(teller.witness([own].into_iter().chain(rival).map(whole)));
            rival.into_iter().fold(diagnostic, |it, _| {
                it.with_related(teller.at(own), "this starts another branch")
            })
        }
        Flaw::UnboundedChannel(ref round) => {
            let (Message { from, to, .. }, round) =
                (teller.message(round[0]), Vec::from_iter(round.iter().copied().map(whole)));
            let message = format!(
                "messages from `{from}` can pile up at `{to}` without bound\nThis can repeat, and nothing in it makes `{from}` wait for `{to}`:\n{}\nAdd a reply that `{from}` waits for, or allow this if the channel itself holds a sender back.",
                teller.run(&round)
            );
            new(teller.at(round[0].site), message).with_data(teller.witness(round))
        }
        Flaw::Race(later, earlier) => {
            let Message { from, to, .. } = teller.message(later);
            let message = format!(
                "{} can reach `{to}` too early\nThe charts have it after `{to}` gets to {}, but nothing makes `{from}` wait for that.\nAdd a message that tells `{from}` when to send, or let `{to}` take the two in any order.",
                teller.label(later),
                teller.deed(earlier).1
            );
            new(teller.system.location(receive(later)), message)
                .with_related(teller.system.location(earlier), "it can come before this")
                .with_data(teller.witness([receive(later), earlier]))
        }
    }
}

fn way(teller: &Teller<'_>, site: Site) -> String {
    teller
        .named_place(site)
        .unwrap_or_else(|| format!("the way that leads to {}", teller.place(whole(site))))
}

/// The last few of some charts, with arrows between them.
fn chain(names: &[&str]) -> String {
    const MAX_TOLD: usize = 10;
    let untold = names.len().saturating_sub(MAX_TOLD);
    format!("`{}{}`", if untold > 0 { "… -> " } else { "" }, names[untold..].join(" -> "))
}
