//! Receives that are drawn after an event of their participant, though nothing makes them wait for it.
//!
//! A participant's own sends do wait, and so do the messages of one queue. Any other message waits
//! for an event only if a chain of messages has told its sender of it. If each receive waits for the
//! events right before it, then it waits for all. Messages with only one end have no part in this.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tacit_engine::jobs::{Budget, Exhausted};

use super::Flaw;
use super::flow::{Event, Flow, Node, Point};
use crate::analysis::group::{Group, Participant};
use crate::model::{Side, Site, Step};

/// An event, its node, and its place there if that is a tangle.
type Origin = (Step, Node, Option<usize>);
/// Who has heard of an event on some way to a node.
type News = (Node, Group, Step);
type Seen = FxHashMap<Node, SmallVec<Group, 1>>;

/// One for each message that is in any as the later event.
pub(super) fn races(
    flow: &Flow<'_>,
    out: &mut Vec<Flaw>,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    let mut kinds = BTreeMap::<_, Vec<Origin>>::new();
    for (node, point) in flow.points.iter().enumerate() {
        let events: Vec<_> = match point {
            &Point::Message(site) => vec![(site, Side::Send, None), (site, Side::Receive, None)],
            Point::Tangle(events) => {
                (0..).zip(events).map(|(at, it)| (it.site, it.side, Some(at))).collect()
            }
            _ => continue,
        };
        for (site, side, place) in events.into_iter().filter(|it| flow.is_whole(it.0)) {
            let kind = match (side, flow.ends(site)) {
                (Side::Send, [from, to]) if from == to && place.is_none() => continue,
                (Side::Send, [from, _]) => (true, from, None),
                (Side::Receive, [from, to]) => (false, to, Some(from)),
            };
            kinds.entry(kind).or_default().push((Step { site, side: Some(side) }, node, place));
        }
    }
    let (mut reported, mut outcome, count) = (FxHashSet::default(), Ok(()), kinds.len() as u64);
    for (done, ((is_send, participant, queue), origins)) in (0..).zip(kinds) {
        let mut spread = Spread {
            flow,
            participant,
            queue,
            origin: origins[0].0,
            suspects: None,
            racing: Vec::new(),
        };
        spread.run(&origins, budget)?;
        // Only a send spreads, so only then can paths differ in who has heard of it.
        let suspects: FxHashSet<_> =
            spread.racing.iter().map(|it| it.0).filter(|it| !reported.contains(it)).collect();
        if is_send && !suspects.is_empty() {
            (spread.suspects, spread.racing) = (Some(suspects), Vec::new());
            outcome =
                outcome.and(budget.with_share(count - done, |budget| spread.run(&origins, budget)));
        }
        let racing = spread.racing.into_iter().filter(|it| reported.insert(it.0));
        out.extend(racing.map(|(later, earlier)| Flaw::Race(later, earlier)));
    }
    outcome
}

/// Follows the news of some events of one participant, each up to its next event.
struct Spread<'a> {
    flow: &'a Flow<'a>,
    participant: Participant,
    /// The sender, if the events are receives.
    queue: Option<Participant>,
    /// The event whose news is being followed.
    origin: Step,
    /// Those still to be confirmed. Without them, paths that meet keep only those informed on all,
    /// which is quick and misses no race.
    suspects: Option<FxHashSet<Site>>,
    racing: Vec<(Site, Step)>,
}

impl Spread<'_> {
    fn run(&mut self, origins: &[Origin], budget: &mut Budget) -> Result<(), Exhausted> {
        let (mut todo, mut seen) = (Vec::new(), Seen::default());
        for &(origin, node, place) in origins {
            self.origin = origin;
            let informed = match &self.flow.points[node] {
                Point::Tangle(events) => {
                    self.through_tangle(events, place, Group::NOBODY, budget)?
                }
                _ if self.queue.is_none() => Some(Group::NOBODY.with(self.flow.ends(origin.site))),
                _ => Some(Group::NOBODY),
            };
            todo.extend(
                informed
                    .map(|it| (self.flow.next[node][0], it.with([self.participant; 2]), origin)),
            );
        }
        // An event may be in a branch of a `par`, whose end then leads past the other branches.
        while !todo.is_empty() {
            todo = self.up_to_close(todo.into(), &mut seen, budget)?;
        }
        Ok(())
    }

    /// Returns the news at what follows each end of a `par` branch that it comes to.
    fn up_to_close(
        &mut self,
        mut todo: VecDeque<News>,
        seen: &mut Seen,
        budget: &mut Budget,
    ) -> Result<Vec<News>, Exhausted> {
        let (flow, mut closed) = (self.flow, Vec::new());
        while let Some((node, mut informed, origin)) = todo.pop_front() {
            if self.suspects.as_ref().is_some_and(FxHashSet::is_empty) {
                return Ok(Vec::new());
            }
            let known = seen.entry(node).or_default();
            budget.spend(16 + known.len() + 16 * flow.next[node].len())?;
            if known.iter().any(|known| known.is_subset(informed)) {
                continue;
            }
            if self.suspects.is_none() {
                informed = known.pop().map_or(informed, |known| known.intersection(informed));
            }
            known.push(informed);
            self.origin = origin;
            let informed = match &flow.points[node] {
                &Point::Message(site) if flow.is_whole(site) => {
                    self.through_message(site, informed)
                }
                Point::Tangle(events) => self.through_tangle(events, None, informed, budget)?,
                Point::Open { branches, after } => {
                    let outcomes = self.through_par(branches, informed, budget)?;
                    todo.extend(outcomes.into_iter().map(|informed| (*after, informed, origin)));
                    None
                }
                &Point::Close { after } => {
                    closed.push((after, informed, origin));
                    None
                }
                _ => Some(informed),
            };
            todo.extend(
                informed
                    .into_iter()
                    .flat_map(|it| flow.next[node].iter().map(move |&to| (to, it, origin))),
            );
        }
        Ok(closed)
    }

    fn arrives(&mut self, site: Site, is_sender_informed: bool) {
        if !is_sender_informed
            && self.queue != Some(self.flow.ends(site)[0])
            && self.suspects.as_mut().is_none_or(|suspects| suspects.remove(&site))
        {
            self.racing.push((site, self.origin));
        }
    }

    /// Who is informed after it, unless the participant has a part in it.
    fn through_message(&mut self, site: Site, informed: Group) -> Option<Group> {
        let ends @ [from, to] = self.flow.ends(site);
        if from != self.participant && to == self.participant {
            self.arrives(site, informed.has(from));
        }
        (!ends.contains(&self.participant))
            .then(|| if informed.has(from) { informed.with(ends) } else { informed })
    }

    fn through_par(
        &mut self,
        branches: &[Node],
        informed: Group,
        budget: &mut Budget,
    ) -> Result<Vec<Group>, Exhausted> {
        let mut outcomes = vec![informed];
        for &branch in branches {
            let own = self.up_to_close(
                [(branch, informed, self.origin)].into(),
                &mut Seen::default(),
                budget,
            )?;
            budget.spend(32 * own.len() * outcomes.len())?;
            outcomes =
                outcomes.iter().flat_map(|all| own.iter().map(|own| all.union(own.1))).collect();
            outcomes.sort_unstable();
            outcomes.dedup();
            if self.suspects.is_none() {
                outcomes = outcomes.into_iter().reduce(Group::intersection).into_iter().collect();
            }
        }
        Ok(outcomes)
    }

    /// Starts at the place of the event, or before the tangle if the event is not in it.
    fn through_tangle(
        &mut self,
        events: &[Event],
        origin: Option<usize>,
        before: Group,
        budget: &mut Budget,
    ) -> Result<Option<Group>, Exhausted> {
        let (mut knows, mut informed) = (FxHashSet::from_iter(origin), before);
        // The event, and those after it on its lifeline that have only one end.
        let mut latest = knows.clone();
        // The others after it on its lifeline.
        let mut passed = FxHashSet::default();
        let mut to_come = origin.map_or(usize::MAX, |it| events[it].followers);
        for (place, event) in events.iter().enumerate().skip(origin.map_or(0, |it| it + 1)) {
            if !passed.is_empty() && to_come == 0 {
                break;
            }
            budget.spend(8 + event.earlier.len())?;
            let participant = self.flow.participant(event);
            let is_sender_informed = event.send.is_some_and(|send| knows.contains(&send));
            if is_sender_informed
                || before.has(participant)
                || event.earlier.iter().any(|it| knows.contains(it))
            {
                knows.insert(place);
                informed = informed.with([participant; 2]);
            }
            let follows = event.earlier.iter().filter(|it| latest.contains(it)).count();
            let is_first =
                origin.is_none() && participant == self.participant && event.earlier.is_empty();
            to_come -= follows;
            if event.earlier.iter().any(|it| passed.contains(it)) {
                passed.insert(place);
                continue;
            } else if follows == 0 && !is_first {
                continue;
            } else if !self.flow.is_whole(event.site) {
                latest.insert(place);
                to_come = to_come.saturating_add(event.followers);
                continue;
            }
            passed.insert(place);
            if event.send.is_some() && self.flow.ends(event.site)[0] != self.participant {
                self.arrives(event.site, is_sender_informed);
            }
        }
        Ok(passed.is_empty().then_some(informed))
    }
}
