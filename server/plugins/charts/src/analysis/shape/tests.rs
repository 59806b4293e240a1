use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use tacit_engine::testing::property_config;

use super::*;
use crate::analysis::samples::{MESSAGES, block, one_chart, parallel_block, system, tangled};
use crate::model::{Block, Item, Side, items_in};

fn found(system: &System, check: Check) -> Vec<Flaw> {
    let flaws = flaws(system, &[check], &mut Budget::new(20_000_000));
    assert_eq!(flaws.unfinished, []);
    flaws.found
}

fn plain_block() -> impl Strategy<Value = Block> {
    vec((0..MESSAGES).prop_map(Item::Message), 0..=3)
}

/// Those on which the twin's paths are all that matter, and few.
fn small_system() -> impl Strategy<Value = System> {
    let is_small = |system: &System| {
        let items = || items_in(&system.charts[0].body);
        items().filter(|it| matches!(it, Item::Loop(_))).count() < 2 && items().count() < 12
    };
    let is_sound = |system: &System| {
        [Check::CausalCycle, Check::Overtaking].iter().all(|&it| found(system, it).is_empty())
    };
    prop_oneof![
        system(plain_block, 3),
        system(block, 1).prop_filter("small", is_small),
        system(parallel_block, 2),
        tangled(3).prop_filter("sound", is_sound),
    ]
}

proptest! {
    #![proptest_config(property_config(300))]

    #[test]
    fn races_agree_with_the_causal_order_of_each_path(system in small_system()) {
        let paths = (0..system.charts.len()).flat_map(|first| twin::paths(&system, first, system.charts.len() + 1));
        let expected: BTreeSet<_> = paths.flat_map(|(run, _)| run.races(&system)).collect();
        let racing = found(&system, Check::Race).into_iter().filter_map(|flaw| if let Flaw::Race(site, _) = flaw { Some(site) } else { None });
        prop_assert_eq!(racing.collect::<BTreeSet<_>>(), expected);
    }

    #[test]
    fn unbounded_channels_agree_with_trying_each_cycle(system in prop_oneof![system(plain_block, 4), system(parallel_block, 2)]) {
        let cycles = (0..system.charts.len()).flat_map(|first| {
            let paths = twin::paths(&system, first, system.charts.len()).into_iter();
            paths.filter(|(_, last)| system.exits[*last].charts.contains(&first)).collect::<Vec<_>>()
        });
        let expected: BTreeSet<_> = cycles.flat_map(|(run, _)| run.one_way_channels(&system)).collect();
        let channel = |flaw| if let Flaw::UnboundedChannel(round) = flaw { Some(system.message(round[0]).participants()) } else { None };
        prop_assert_eq!(found(&system, Check::UnboundedChannel).into_iter().filter_map(channel).collect::<BTreeSet<_>>(), expected);
    }

    #[test]
    fn non_local_choices_agree_with_the_starters_of_each_path(system in prop_oneof![system(plain_block, 4), system(parallel_block, 2)]) {
        let starters = |&chart: &usize| -> BTreeSet<_> {
            twin::paths(&system, chart, system.charts.len()).iter().flat_map(|(run, _)| run.starters(&system)).collect()
        };
        let is_local = |charts: &[usize]| {
            let all: BTreeSet<_> = charts.iter().map(starters).collect();
            charts.len() < 2 || all.len() == 1 && all.iter().all(|it| it.len() <= 1)
        };
        prop_assert_eq!(found(&system, Check::NonLocalChoice).is_empty(), system.all_exits().all(|it| is_local(&it.charts)));
    }

    #[test]
    fn graph_checks_agree_with_reachability(system in system(plain_block, 4)) {
        let all = 0..system.charts.len();
        let reach = |from: &[usize]| all.clone().fold(BTreeSet::from_iter(from.iter().copied()), |reached, _| {
            reached.iter().flat_map(|&it| system.exits[it].charts.iter().copied()).chain(reached.iter().copied()).collect()
        });
        let (reached, after) = (reach(&system.start.charts), |chart: usize| reach(&system.exits[chart].charts));
        let is_trapped = |&chart: &usize| after(chart).contains(&chart) && after(chart).iter().all(|&it| !system.exits[it].may_end);
        let is_stuck = |&&chart: &&usize| after(chart).is_empty() && !system.exits[chart].may_end;
        prop_assert_eq!(found(&system, Check::Unreachable).len(), all.len() - reached.len());
        prop_assert_eq!(found(&system, Check::Deadlock).len(), reached.iter().filter(is_stuck).count());
        prop_assert_eq!(found(&system, Check::Livelock).is_empty(), !reached.iter().any(is_trapped));
    }

    #[test]
    fn tangles_agree_with_comparing_all_their_events(system in tangled(4)) {
        let (chart, tangle) = (&system.charts[0], system.charts[0].tangles().next().unwrap());
        let (all, sends) = (0..tangle.events.len(), tangle.sends());
        let pairs = || all.clone().flat_map(|a| all.clone().map(move |b| (a, b)));
        let who = |event: usize| chart.messages[tangle.events[event].message].end(tangle.events[event].side);
        let closure = |order: BTreeSet<(usize, usize)>| all.clone().fold(order, |order, via| {
            pairs().filter(|&(a, b)| order.contains(&(a, b)) || order.contains(&(a, via)) && order.contains(&(via, b))).collect()
        });
        let is_drawn_before = |&(a, b): &(usize, usize)| who(a) == who(b) && tangle.events[a].stage < tangle.events[b].stage;
        let drawn = closure(pairs().filter(is_drawn_before).chain(tangle.orderings.iter().copied()).collect());
        let causal = closure(pairs().filter(|&(a, b)| sends[b] == Some(a)).chain(drawn.iter().copied()).collect());
        prop_assert_eq!(found(&system, Check::CausalCycle).is_empty(), causal.iter().all(|(a, b)| a != b));
        let overtakes = |&(a, b): &(usize, usize)| sends[a].zip(sends[b]).is_some_and(|(x, y)| who(x) == who(y) && !drawn.contains(&(x, y)));
        prop_assert_eq!(found(&system, Check::Overtaking).is_empty(), !drawn.iter().any(overtakes));
    }

    #[test]
    fn crossing_messages_agree_with_comparing_all_branches(system in system(|| plain_block().prop_filter("drawn", |it| !it.is_empty()), 4)) {
        let openers = |&chart: &usize| -> BTreeSet<_> {
            let message = |item: &Item| if let Item::Message(it) = item { Some(&system.charts[chart].messages[*it]) } else { None };
            let drawn: Vec<_> = system.charts[chart].body.iter().filter_map(message).map(|it| it.participants()).collect();
            let is_free = |&at: &usize| drawn[..at].iter().flatten().all(|it| !drawn[at].contains(it));
            (0..drawn.len()).filter(is_free).map(|at| drawn[at]).filter(|[from, to]| from != to).collect()
        };
        let crosses = |charts: &[usize]| {
            let all: BTreeSet<_> = charts.iter().flat_map(openers).collect();
            all.iter().any(|&[from, to]| all.contains(&[to, from]))
        };
        prop_assert_eq!(found(&system, Check::Crossing).is_empty(), !system.all_exits().any(|it| crosses(&it.charts)));
    }
}

#[test]
fn a_race_needs_one_path_on_which_nobody_tells_the_sender() {
    // Each branch leaves out B or C, but both of them tell D.
    let system = one_chart(|send| {
        let choice = Item::Choice(vec![vec![send("X", "B", "b")], vec![send("X", "C", "c")]]);
        vec![
            send("A", "X", "go"),
            choice,
            send("B", "D", "d"),
            send("C", "D", "e"),
            send("D", "A", "done"),
        ]
    });
    let is_at_a = |flaw: &Flaw| matches!(flaw, Flaw::Race(_, Step { site, side: Some(Side::Send) }) if &*system.message(*site).from == "A");
    assert!(!found(&system, Check::Race).iter().any(is_at_a));
}
