//! The answers straight from their definitions: every trace up to a length, in every order.
//!
//! It takes a lowered system.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use super::explanation::Extent;
use crate::model::{Block, Expected, Item, Kind, Message, Side, System, items_in};

/// What is left of a path: the rest of a chart, and the index of that chart.
type Rest = (Block, usize);

/// How far past the start of a `par` branch the twin looks for a message that need not wait.
const MAX_OVERTAKEN: usize = 8;

fn messages_in(block: &[Item]) -> Vec<usize> {
    items_in(block)
        .filter_map(|item| if let Item::Message(it) = item { Some(*it) } else { None })
        .collect()
}

/// The ways in which a block's first item can take one step, with the message if that is not silent.
fn block_steps(messages: &[Message], block: &[Item]) -> Vec<(Option<usize>, Block)> {
    let Some((first, rest)) = block.split_first() else { return Vec::new() };
    let then = |items: &[Item]| [items, rest].concat();
    match first {
        Item::Message(message) => vec![(Some(*message), then(&[]))],
        Item::Choice(branches) => branches.iter().map(|branch| (None, then(branch))).collect(),
        Item::Loop(body) => vec![(None, then(&[])), (None, [body, block].concat())],
        Item::Par(branches) if branches.iter().all(Vec::is_empty) => vec![(None, then(&[]))],
        Item::Par(branches) => (0..branches.len())
            .flat_map(|index| {
                branch_steps(messages, &branches[index]).into_iter().map(move |step| (index, step))
            })
            .map(|(index, (message, left))| {
                let mut branches = branches.clone();
                branches[index] = left;
                (message, then(&[Item::Par(branches)]))
            })
            .collect(),
        Item::Frame(body) if body.is_empty() => vec![(None, then(&[]))],
        Item::Frame(body) => (block_steps(messages, body).into_iter())
            .map(|(message, left)| (message, then(&[Item::Frame(left)])))
            .collect(),
        Item::Stop => vec![(None, Vec::new())],
        Item::Unknown | Item::Tangle(_) => Vec::new(),
    }
}

/// Any item of a branch can go ahead of those that it shares no participant with, but for its own send.
fn branch_steps(messages: &[Message], branch: &[Item]) -> Vec<(Option<usize>, Block)> {
    let mut steps = Vec::new();
    for skipped in 0..branch.len().min(MAX_OVERTAKEN) {
        let (before, rest) = branch.split_at(skipped);
        let shares = |a: usize, b: usize| {
            messages[a].participants().iter().any(|it| messages[b].participants().contains(it))
                || a + 1 == b && messages[b].kind == Kind::Queued(Side::Receive)
        };
        let is_free =
            |message| !messages_in(before).into_iter().any(|earlier| shares(earlier, message));
        if skipped == 0 || messages_in(rest).into_iter().any(is_free) {
            let possible = block_steps(messages, rest)
                .into_iter()
                .filter(|(message, _)| message.is_none_or(is_free));
            steps.extend(possible.map(|(message, left)| (message, [before, &left].concat())));
        }
    }
    steps
}

fn steps<'a>(system: &'a System, (block, chart): &Rest) -> Vec<(Option<&'a Message>, Rest)> {
    if block.is_empty() {
        let next = system.exits[*chart].charts.iter();
        return next.map(|&next| (None, (system.charts[next].body.clone(), next))).collect();
    }
    let message = |index: usize| &system.charts[*chart].messages[index];
    block_steps(&system.charts[*chart].messages, block)
        .into_iter()
        .map(|(index, left)| (index.map(message), (left, *chart)))
        .collect()
}

/// Whether on one path the part of each of `participants` begins with its part of the trace.
fn is_explained(
    system: &System,
    trace: &[&Message],
    participants: &[&str],
    extent: Extent,
) -> bool {
    let has_no_part =
        || trace.iter().all(|it| it.participants().iter().all(|it| !participants.contains(it)));
    if (extent == Extent::Prefix || system.start.may_end) && has_no_part() {
        return true;
    }
    let part_of =
        |name: &&str| trace.iter().copied().filter(|it| it.participants().contains(name)).collect();
    let parts: Vec<Vec<&Message>> = participants.iter().map(part_of).collect();
    let start = |&chart: &usize| ((system.charts[chart].body.clone(), chart), vec![0; parts.len()]);
    let mut todo: Vec<(Rest, Vec<usize>)> = system.start.charts.iter().map(start).collect();
    let mut seen = HashSet::new();
    while let Some((rest, progress)) = todo.pop() {
        let may_end = extent == Extent::Prefix || rest.0.is_empty() && system.exits[rest.1].may_end;
        if may_end && progress.iter().zip(&parts).all(|(done, part)| *done == part.len()) {
            return true;
        }
        if !seen.insert((rest.clone(), progress.clone())) {
            continue;
        }
        'steps: for (message, rest) in steps(system, &rest) {
            let mut progress = progress.clone();
            for ((done, part), name) in progress.iter_mut().zip(&parts).zip(participants) {
                match (message.filter(|it| it.participants().contains(name)), part.get(*done)) {
                    (Some(message), Some(&expected)) if message == expected => *done += 1,
                    (Some(_), Some(_)) => continue 'steps,
                    (Some(_), None) if extent == Extent::Whole => continue 'steps,
                    _ => {}
                }
            }
            todo.push((rest, progress));
        }
    }
    false
}

fn participants_of<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Vec<&'a str> {
    Vec::from_iter(messages.into_iter().flat_map(Message::participants).collect::<BTreeSet<_>>())
}

/// How many messages are still on their way, unless one was taken that was not next in its queue.
pub fn in_flight(trace: &[&Message]) -> Option<usize> {
    let mut queues = BTreeMap::<_, VecDeque<_>>::new();
    for Message { from, to, label, kind } in trace {
        let queue = queues.entry((from, to)).or_default();
        match kind {
            Kind::Queued(Side::Send) => queue.push_back(label),
            Kind::Queued(Side::Receive) if queue.pop_front() != Some(label) => return None,
            _ => {}
        }
    }
    Some(queues.values().map(VecDeque::len).sum())
}

fn is_specified(system: &System, trace: &[&Message]) -> bool {
    is_explained(system, trace, &participants_of(trace.iter().copied()), Extent::Prefix)
}

pub fn is_executable(system: &System, trace: &[&Message]) -> bool {
    let fits = |name: &&str| is_explained(system, trace, &[name], Extent::Prefix);
    in_flight(trace).is_some() && participants_of(trace.iter().copied()).iter().all(fits)
}

pub fn is_implied(system: &System, trace: &[&Message]) -> bool {
    is_executable(system, trace)
        && !is_specified(system, trace)
        && is_specified(system, &trace[..trace.len() - 1])
}

pub fn is_implied_ending(system: &System, trace: &[&Message]) -> bool {
    let everyone = participants_of(system.charts.iter().flat_map(|chart| &chart.messages));
    in_flight(trace) == Some(0)
        && is_specified(system, trace)
        && everyone.iter().all(|name| is_explained(system, trace, &[name], Extent::Whole))
        && !is_explained(system, trace, &everyone, Extent::Whole)
}

/// The executable traces of up to `most` steps, shortest first. Only those that `goes_on` grow.
fn traces(
    system: &System,
    most: usize,
    goes_on: impl Fn(&[&Message]) -> bool,
) -> Vec<Vec<&Message>> {
    let messages: HashSet<_> = system.charts.iter().flat_map(|chart| &chart.messages).collect();
    let mut traces = vec![Vec::new()];
    for index in 0.. {
        let Some(trace) = traces.get(index).filter(|it| it.len() < most).cloned() else { break };
        if goes_on(&trace) {
            let longer = messages.iter().map(|&last| [&trace, &[last][..]].concat());
            traces.extend(longer.filter(|it| is_executable(system, it)));
        }
    }
    traces
}

pub fn specified_traces(system: &System, most: usize) -> Vec<Vec<&Message>> {
    let mut traces = traces(system, most, |trace| is_specified(system, trace));
    traces.retain(|trace| is_specified(system, trace));
    traces
}

/// The same for both ends of a message.
pub fn name_of(message: &Message) -> String {
    let kind = if let Kind::Queued(_) = message.kind { Kind::Whole } else { message.kind };
    format!("{:?}", message.clone().with_kind(kind))
}

/// The length of the shortest implied scenario that each message ends, up to `most`.
pub fn shortest_lengths(system: &System, most: usize) -> BTreeMap<String, usize> {
    let mut lengths = BTreeMap::new();
    for trace in traces(system, most, |trace| is_specified(system, trace)) {
        if !is_specified(system, &trace) {
            lengths.entry(name_of(trace[trace.len() - 1])).or_insert(trace.len());
        }
    }
    lengths
}

/// `skips_receives` holds if no line of the whole pattern has a side.
pub fn matches(pattern: &[Expected], trace: &[&Message], skips_receives: bool) -> bool {
    let rest = |pattern| !trace.is_empty() && matches(pattern, &trace[1..], skips_receives);
    let is_receive = trace.first().is_some_and(|it| it.kind == Kind::Queued(Side::Receive));
    match pattern.split_first() {
        None => trace.is_empty(),
        Some((Expected::Gap, later)) => matches(later, trace, skips_receives) || rest(pattern),
        Some(_) if is_receive && skips_receives => rest(pattern),
        Some((Expected::Message(expected, side), later)) => {
            let is_next = |it: &&Message| (*it).clone().with_kind(Kind::Whole) == *expected;
            trace.first().is_some_and(is_next)
                && is_receive == (*side == Some(Side::Receive))
                && rest(later)
        }
    }
}

pub fn shortest_match(
    system: &System,
    pattern: &[Expected],
    skips_receives: bool,
    most: usize,
) -> Option<usize> {
    traces(system, most, |_| true)
        .iter()
        .find(|trace| matches(pattern, trace, skips_receives))
        .map(Vec::len)
}
