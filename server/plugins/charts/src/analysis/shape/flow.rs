//! A system as one graph of its items. The branches of a `par` are not interleaved: they follow
//! one another, between marks that let a search treat them as side by side.

use indexmap::IndexSet;
use petgraph::algo::toposort;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::analysis::group::Participant;
use crate::model::{Exits, Item, Kind, Side, Site, System, Tangle};

pub(super) type Node = usize;

pub(super) enum Point {
    /// Nothing happens here, and there is no choice.
    Pass,
    /// A choice within a chart.
    Choice,
    /// A choice of the next chart.
    Junction,
    Message(Site),
    Tangle(Vec<Event>),
    Open {
        branches: Vec<Node>,
        after: Node,
    },
    /// The end of a branch of a `par`.
    Close {
        after: Node,
    },
    /// Leads nowhere.
    Unknown,
}

/// An event of a tangle. Each comes after all that it waits for, and refers to them by their places.
pub(super) struct Event {
    pub(super) site: Site,
    pub(super) side: Side,
    /// Those right before it on its lifeline.
    pub(super) earlier: SmallVec<usize, 1>,
    /// For how many it is one of those.
    pub(super) followers: usize,
    pub(super) send: Option<usize>,
}

pub(super) struct Flow<'a> {
    system: &'a System,
    pub(super) points: Vec<Point>,
    pub(super) next: Vec<SmallVec<Node, 2>>,
    /// The participants of each message of each chart.
    ends: Vec<Vec<[Participant; 2]>>,
}

impl<'a> Flow<'a> {
    pub(super) fn new(system: &'a System) -> Self {
        let mut names = IndexSet::<_, FxBuildHasher>::default();
        let mut number = |name| names.insert_full(name).0 as Participant;
        let ends = (system.charts.iter())
            .map(|chart| {
                chart.messages.iter().map(|it| it.participants().map(&mut number)).collect()
            })
            .collect();
        // The first nodes are the charts' entries, so that edges can lead to charts not yet built.
        let mut flow = Self { system, points: Vec::new(), next: Vec::new(), ends };
        system.charts.iter().for_each(|_| _ = flow.add(Point::Pass, SmallVec::new()));
        for (index, chart) in system.charts.iter().enumerate() {
            let exit = flow.junction(&system.exits[index]);
            let entry = flow.block(index, &chart.body, exit, exit);
            flow.next[index].push(entry);
        }
        flow.junction(&system.start);
        flow
    }

    /// The sender and the receiver, or twice the one that acts alone.
    pub(super) fn ends(&self, site: Site) -> [Participant; 2] {
        self.ends[site.chart][site.message]
    }

    pub(super) fn participant(&self, event: &Event) -> Participant {
        self.ends(event.site)[usize::from(event.side == Side::Receive)]
    }

    pub(super) fn is_entry(&self, node: Node) -> bool {
        node < self.system.charts.len()
    }

    pub(super) fn is_whole(&self, site: Site) -> bool {
        self.system.message(site).kind == Kind::Whole
    }

    /// The whole messages at a node.
    pub(super) fn messages(&self, node: Node) -> impl Iterator<Item = Site> {
        let (only, events) = match &self.points[node] {
            Point::Message(site) => (Some(*site), &[][..]),
            Point::Tangle(events) => (None, &events[..]),
            _ => (None, &[][..]),
        };
        let sends = events.iter().filter(|event| event.side == Side::Send).map(|event| event.site);
        only.into_iter().chain(sends).filter(|&site| self.is_whole(site))
    }

    fn add(&mut self, point: Point, next: SmallVec<Node, 2>) -> Node {
        self.points.push(point);
        self.next.push(next);
        self.points.len() - 1
    }

    fn junction(&mut self, exits: &Exits) -> Node {
        let point = if exits.charts.len() > 1 { Point::Junction } else { Point::Pass };
        self.add(point, exits.charts.iter().copied().collect())
    }

    /// Builds backwards from the node that follows. `exit` is where a [`Item::Stop`] leads.
    fn block(&mut self, chart: usize, block: &[Item], next: Node, exit: Node) -> Node {
        block.iter().rev().fold(next, |next, item| match item {
            &Item::Message(message) => {
                self.add(Point::Message(Site { chart, message }), SmallVec::from([next]))
            }
            Item::Tangle(tangle) => match self.events(chart, tangle) {
                Some(events) => self.add(Point::Tangle(events), SmallVec::from([next])),
                None => self.add(Point::Unknown, SmallVec::new()),
            },
            Item::Choice(branches) => {
                let entries = branches.iter().map(|it| self.block(chart, it, next, exit)).collect();
                self.add(Point::Choice, entries)
            }
            Item::Loop(body) => {
                let head = self.add(Point::Choice, SmallVec::from([next]));
                let entry = self.block(chart, body, head, exit);
                self.next[head].insert(0, entry);
                head
            }
            Item::Par(blocks) => {
                let mut branches = Vec::new();
                let first = blocks.iter().rev().fold(next, |following, block| {
                    let close = self.add(Point::Close { after: next }, SmallVec::from([following]));
                    branches.push(self.block(chart, block, close, exit));
                    branches[branches.len() - 1]
                });
                branches.reverse();
                self.add(Point::Open { branches, after: next }, SmallVec::from([first]))
            }
            Item::Frame(body) => self.block(chart, body, next, next),
            Item::Stop => exit,
            Item::Unknown => self.add(Point::Unknown, SmallVec::new()),
        })
    }

    /// `None` if they wait for each other.
    fn events(&self, chart: usize, tangle: &Tangle) -> Option<Vec<Event>> {
        let messages = &self.system.charts[chart].messages;
        let sorted = toposort(&tangle.event_graph(messages), None).ok()?;
        let mut places = vec![0; sorted.len()];
        sorted.iter().enumerate().for_each(|(place, node)| places[node.index()] = place);
        let (predecessors, sends) = (tangle.predecessors(messages), tangle.sends());
        let mut events = Vec::<Event>::new();
        for index in sorted.into_iter().map(|node| node.index()) {
            let earlier: SmallVec<_, _> =
                predecessors[index].iter().map(|&it| places[it]).collect();
            earlier.iter().for_each(|&it: &usize| events[it].followers += 1);
            events.push(Event {
                site: Site { chart, message: tangle.events[index].message },
                side: tangle.events[index].side,
                earlier,
                followers: 0,
                send: sends[index].map(|it| places[it]),
            });
        }
        Some(events)
    }
}
