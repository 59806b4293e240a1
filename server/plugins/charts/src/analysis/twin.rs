//! Implied scenarios straight from their definition: every trace up to a length, in every order.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::model::{Block, Item, Message, System};

/// What is left of a path: the rest of a chart, and the index of that chart.
type Rest = (Block, usize);

/// How far past the start of a `par` branch the twin looks for a message that need not wait.
const MAX_OVERTAKEN: usize = 8;

fn messages_in(block: &[Item]) -> Vec<usize> {
    let of_item = |item: &Item| match item {
        Item::Message(message) => vec![*message],
        Item::Choice(blocks) | Item::Par(blocks) => messages_in(&blocks.concat()),
        Item::Loop(body) => messages_in(body),
        Item::Stop | Item::Unknown => Vec::new(),
    };
    block.iter().flat_map(of_item).collect()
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
        Item::Stop => vec![(None, Vec::new())],
        Item::Unknown => Vec::new(),
    }
}

/// Any item of a branch can go ahead of those that it shares no participant with.
fn branch_steps(messages: &[Message], branch: &[Item]) -> Vec<(Option<usize>, Block)> {
    let mut steps = Vec::new();
    for skipped in 0..branch.len().min(MAX_OVERTAKEN) {
        let (before, rest) = branch.split_at(skipped);
        let shares = |a: usize, b: usize| {
            messages[a].participants().iter().any(|it| messages[b].participants().contains(it))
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
        let next = system.successors[*chart].iter();
        return next.map(|&next| (None, (system.charts[next].body.clone(), next))).collect();
    }
    let message = |index: usize| &system.charts[*chart].messages[index];
    block_steps(&system.charts[*chart].messages, block)
        .into_iter()
        .map(|(index, left)| (index.map(message), (left, *chart)))
        .collect()
}

/// Whether on one path the part of each of `participants` begins with its part of the trace.
fn is_explained(system: &System, trace: &[&Message], participants: &[&str]) -> bool {
    let part_of =
        |name: &&str| trace.iter().copied().filter(|it| it.participants().contains(name)).collect();
    let parts: Vec<Vec<&Message>> = participants.iter().map(part_of).collect();
    let start = |&chart: &usize| ((system.charts[chart].body.clone(), chart), vec![0; parts.len()]);
    let mut todo: Vec<(Rest, Vec<usize>)> = system.starts.iter().map(start).collect();
    let mut seen = HashSet::new();
    while let Some((rest, progress)) = todo.pop() {
        if progress.iter().zip(&parts).all(|(done, part)| *done == part.len()) {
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
                    _ => {}
                }
            }
            todo.push((rest, progress));
        }
    }
    false
}

fn is_specified(system: &System, trace: &[&Message]) -> bool {
    let participants: BTreeSet<_> =
        trace.iter().flat_map(|message| message.participants()).collect();
    is_explained(system, trace, &Vec::from_iter(participants))
}

pub fn is_executable(system: &System, trace: &[&Message]) -> bool {
    let participants: BTreeSet<_> =
        trace.iter().flat_map(|message| message.participants()).collect();
    participants.into_iter().all(|participant| is_explained(system, trace, &[participant]))
}

pub fn is_implied(system: &System, trace: &[&Message]) -> bool {
    is_executable(system, trace)
        && !is_specified(system, trace)
        && (trace.len() == 1 || is_specified(system, &trace[..trace.len() - 1]))
}

/// The length of the shortest implied scenario that each message ends, up to `most`.
pub fn shortest_lengths(system: &System, most: usize) -> BTreeMap<String, usize> {
    let messages: HashSet<_> = system.charts.iter().flat_map(|chart| &chart.messages).collect();
    let (mut lengths, mut specified) = (BTreeMap::new(), vec![Vec::new()]);
    for length in 1..=most {
        let longer = specified
            .iter()
            .flat_map(|trace| messages.iter().map(move |&last| [trace, &[last][..]].concat()));
        let implied: Vec<Vec<&Message>>;
        (specified, implied) =
            longer.filter(|it| is_executable(system, it)).partition(|it| is_specified(system, it));
        for trace in implied {
            lengths.entry(format!("{:?}", trace[length - 1])).or_insert(length);
        }
    }
    lengths
}
