//! The checks straight from their definitions, on every path of up to a few charts and rounds.

use std::collections::BTreeSet;

use crate::model::{Item, Kind, Side, Site, System};

/// The events of one path. `order` has the pairs that are drawn one before the other.
#[derive(Clone, Default)]
pub struct Run {
    /// With the index of its send, for a receive that has one.
    events: Vec<(Site, Side, Option<usize>)>,
    order: BTreeSet<(usize, usize)>,
    is_stopped: bool,
}

impl Run {
    fn beside(&self, other: &Self) -> Self {
        let (mut run, shift) = (self.clone(), self.events.len());
        run.events.extend(
            other.events.iter().map(|&(site, side, send)| (site, side, send.map(|it| it + shift))),
        );
        run.order.extend(other.order.iter().map(|&(a, b)| (a + shift, b + shift)));
        Self { is_stopped: other.is_stopped, ..run }
    }

    fn then(&self, other: &Self) -> Self {
        let (mut run, shift) = (self.beside(other), self.events.len());
        run.order
            .extend((0..shift).flat_map(|a| (0..other.events.len()).map(move |b| (a, b + shift))));
        run
    }

    fn who<'a>(&self, system: &'a System, event: usize) -> &'a str {
        system.message(self.events[event].0).end(self.events[event].1)
    }

    /// The messages that are received with an event right before that nothing makes them wait for.
    pub fn races(&self, system: &System) -> BTreeSet<Site> {
        let all = (0..self.events.len())
            .filter(|&it| system.message(self.events[it].0).kind == Kind::Whole);
        let is_before =
            |a, b| self.order.contains(&(a, b)) && self.who(system, a) == self.who(system, b);
        let channel = |event: usize| {
            self.events[event].2.map(|_| system.message(self.events[event].0).participants())
        };
        let waits = |a, b: usize| {
            self.events[b].2 == Some(a)
                || is_before(a, b) && (self.events[b].1 == Side::Send || channel(a) == channel(b))
        };
        let mut races = BTreeSet::new();
        for first in all.clone() {
            let mut waiting = BTreeSet::from([first]);
            while let Some(next) = all
                .clone()
                .find(|it| !waiting.contains(it) && waiting.iter().any(|&own| waits(own, *it)))
            {
                waiting.insert(next);
            }
            let is_next = |&it: &usize| {
                is_before(first, it)
                    && !all
                        .clone()
                        .any(|between| is_before(first, between) && is_before(between, it))
            };
            let is_own = |it: usize| channel(it).is_some_and(|[from, to]| from == to);
            races.extend(
                all.clone()
                    .filter(is_next)
                    .filter(|&it| !waiting.contains(&it) && !is_own(it))
                    .map(|it| self.events[it].0),
            );
        }
        races
    }

    /// Those with a first event that waits for nobody.
    pub fn starters<'a>(&self, system: &'a System) -> BTreeSet<&'a str> {
        let all = 0..self.events.len();
        let is_first = |&b: &usize| {
            !all.clone()
                .any(|a| self.order.contains(&(a, b)) && self.who(system, a) == self.who(system, b))
        };
        all.clone()
            .filter(is_first)
            .filter(|&it| self.events[it].2.is_none())
            .map(|it| self.who(system, it))
            .collect()
    }

    /// The channels whose receivers send nothing that gets back to their senders.
    pub fn one_way_channels<'a>(&self, system: &'a System) -> BTreeSet<[&'a str; 2]> {
        let channels: BTreeSet<_> =
            self.events.iter().map(|it| system.message(it.0).participants()).collect();
        let gets_back = |&[from, to]: &[&str; 2]| {
            let mut reached = BTreeSet::from([to]);
            while let Some(next) =
                channels.iter().find(|it| reached.contains(it[0]) && !reached.contains(it[1]))
            {
                reached.insert(next[1]);
            }
            reached.contains(from)
        };
        channels.iter().copied().filter(|it| !gets_back(it)).collect()
    }
}

/// Each loop runs up to twice.
pub fn runs(system: &System, chart: usize, block: &[Item]) -> Vec<Run> {
    let join = |firsts: Vec<Run>, seconds: &[Run], join: fn(&Run, &Run) -> Run| {
        let longer = |first: &Run| {
            if first.is_stopped {
                vec![first.clone()]
            } else {
                seconds.iter().map(|it| join(first, it)).collect()
            }
        };
        firsts.iter().flat_map(longer).collect::<Vec<_>>()
    };
    let (nothing, inner) = (vec![Run::default()], |block| runs(system, chart, block));
    block.iter().fold(nothing.clone(), |before, item| {
        let own = match item {
            &Item::Message(message) => {
                let site = Site { chart, message };
                let events = match system.message(site).kind {
                    Kind::Lone(side) => vec![(site, side, None)],
                    _ => vec![(site, Side::Send, None), (site, Side::Receive, Some(0))],
                };
                vec![Run {
                    events,
                    order: [(0, 1)]
                        .into_iter()
                        .filter(|_| system.message(site).kind == Kind::Whole)
                        .collect(),
                    is_stopped: false,
                }]
            }
            Item::Tangle(tangle) => {
                let events = tangle
                    .events
                    .iter()
                    .zip(tangle.sends())
                    .map(|(it, send)| (Site { chart, message: it.message }, it.side, send));
                let all = 0..tangle.events.len();
                let mut order: BTreeSet<_> = all
                    .clone()
                    .flat_map(|a| all.clone().map(move |b| (a, b)))
                    .filter(|&(a, b)| tangle.events[a].stage < tangle.events[b].stage)
                    .collect();
                for &(a, b) in &tangle.orderings {
                    order.extend(
                        [(a, b)].into_iter().chain(
                            tangle.orderings.iter().filter(|it| it.0 == b).map(|it| (a, it.1)),
                        ),
                    );
                }
                vec![Run { events: events.collect(), order, is_stopped: false }]
            }
            Item::Choice(branches) => branches.iter().flat_map(|it| inner(it)).collect(),
            Item::Loop(body) => {
                [nothing.clone(), inner(body), join(inner(body), &inner(body), Run::then)].concat()
            }
            Item::Par(branches) => {
                branches.iter().fold(nothing.clone(), |all, it| join(all, &inner(it), Run::beside))
            }
            Item::Frame(body) => {
                inner(body).into_iter().map(|run| Run { is_stopped: false, ..run }).collect()
            }
            Item::Stop | Item::Unknown => vec![Run { is_stopped: true, ..Run::default() }],
        };
        join(before, &own, Run::then)
    })
}

/// The runs of up to `most` charts from one on, each with its last chart.
pub fn paths(system: &System, first: usize, most: usize) -> Vec<(Run, usize)> {
    let own: Vec<_> = runs(system, first, &system.charts[first].body)
        .into_iter()
        .map(|run| (Run { is_stopped: false, ..run }, first))
        .collect();
    let next = system.exits[first]
        .charts
        .iter()
        .filter(|_| most > 1)
        .flat_map(|&next| paths(system, next, most - 1));
    let longer: Vec<_> = next
        .flat_map(|(later, last)| own.iter().map(move |(run, _)| (run.then(&later), last)))
        .collect();
    [own, longer].concat()
}
