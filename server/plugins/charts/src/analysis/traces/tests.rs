use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use tacit_engine::Shared;
use tacit_engine::jobs::Budget;
use tacit_engine::testing::property_config;

use super::lowering::{lower, site_of};
use super::*;
use crate::analysis::samples::{
    MESSAGES, block, fan_out, one_chart, parallel_block, system, tangled,
};
use crate::model::{
    Block, Channels, Chart, Exits, Expected, Item, Kind, Message, Side, Step, System, items_in,
};

/// The length up to which the twin tries every trace.
const DEPTH: usize = 5;
const BUDGET: u64 = 20_000_000;

fn scenarios(system: &System) -> Scenarios {
    implied_scenarios(system, Channels::Handshake, &mut Budget::new(BUDGET))
}

/// A system as the twin takes it.
struct Lowered<'a>(&'a System, System);

impl<'a> Lowered<'a> {
    fn new(system: &'a System, channels: Channels) -> Self {
        Self(system, lower(system, channels, &mut Budget::new(u64::MAX)).unwrap())
    }

    fn trace(&self, steps: impl IntoIterator<Item = Step>) -> Vec<&Message> {
        steps.into_iter().map(|step| self.1.message(site_of(self.0, step))).collect()
    }
}

fn assert_scenarios_agree(system: &System, channels: Channels, budget: u64) {
    let (lowered, scenarios) = (
        Lowered::new(system, channels),
        implied_scenarios(system, channels, &mut Budget::new(budget)),
    );
    let mut lengths = BTreeMap::new();
    for scenario in &scenarios.found {
        let witness = lowered.trace(scenario.witness());
        assert!(twin::is_implied(&lowered.1, &witness), "{witness:?}");
        assert_eq!(lengths.insert(twin::name_of(witness.last().unwrap()), witness.len()), None);
    }
    let depth = scenarios.undecided_beyond.map_or(DEPTH, |depth| depth.min(DEPTH));
    let expected = twin::shortest_lengths(&lowered.1, depth);
    assert!(
        expected.keys().all(|message| lengths.contains_key(message)),
        "{expected:?} {lengths:?}"
    );
    if !scenarios.ran_out {
        lengths.retain(|_, length| *length <= depth);
        assert_eq!(lengths, expected);
    }
}

/// `shortest` is the length of the twin's shortest find, if it has one.
fn assert_search_agrees(search: &Search<usize>, shortest: Option<usize>, most: usize) {
    match *search {
        Search::Found(length) => assert_eq!(Some(length).filter(|&it| it <= most), shortest),
        Search::Absent => assert_eq!(shortest, None),
        Search::Undecided { depth, .. } => assert!(shortest.is_none_or(|it| it >= depth)),
    }
}

fn length_of<T>(search: Search<T>, length: impl FnOnce(T) -> usize) -> Search<usize> {
    match search {
        Search::Found(found) => Search::Found(length(found)),
        Search::Absent => Search::Absent,
        Search::Undecided { depth, ran_out } => Search::Undecided { depth, ran_out },
    }
}

fn assert_ending_agrees(system: &System, channels: Channels) {
    let lowered = Lowered::new(system, channels);
    let search = length_of(implied_ending(system, channels, &mut Budget::new(BUDGET)), |ending| {
        assert!(
            twin::is_implied_ending(&lowered.1, &lowered.trace(ending.trace.clone())),
            "{ending:?}"
        );
        ending.trace.len()
    });
    let traces = twin::specified_traces(&lowered.1, DEPTH - 1);
    let shortest = traces.iter().find(|trace| twin::is_implied_ending(&lowered.1, trace));
    assert_search_agrees(&search, shortest.map(Vec::len), DEPTH - 1);
}

/// With twice the steps to interleave, the twin can take minutes on a large `par`.
fn modest(system: impl Strategy<Value = System>) -> impl Strategy<Value = System> {
    let is_modest = |item: &Item| {
        let inside = || items_in(std::slice::from_ref(item));
        !matches!(item, Item::Par(_))
            || inside().count() <= 8 && !inside().any(|it| matches!(it, Item::Loop(_)))
    };
    system.prop_filter("modest", move |it| {
        it.charts.iter().all(|chart| items_in(&chart.body).all(is_modest))
    })
}

fn channels() -> impl Strategy<Value = Channels> {
    prop_oneof![Just(Channels::Handshake), Just(Channels::Fifo)]
}

/// Every order of the first chart's events that keeps to its lifelines and queues, and their starts.
fn orders_as_drawn(system: &System, channels: Channels) -> BTreeSet<String> {
    let chart = &system.charts[0];
    let tangle = chart.tangles().next().unwrap();
    let place = |event: usize| {
        (
            chart.messages[tangle.events[event].message].end(tangle.events[event].side),
            tangle.events[event].stage,
        )
    };
    let is_one_step = |a: usize, b: usize| {
        a == b
            || channels == Channels::Handshake
                && tangle.events[a].message == tangle.events[b].message
    };
    let waits_for = |later: usize, earlier: usize| {
        let is_its_send = tangle.sends()[later] == Some(earlier);
        is_its_send
            || tangle.orderings.contains(&(earlier, later))
            || place(earlier).0 == place(later).0 && place(earlier).1 < place(later).1
    };
    let (all, mut orders, mut todo) =
        (0..tangle.events.len(), BTreeSet::new(), vec![Vec::<usize>::new()]);
    while let Some(order) = todo.pop() {
        let is_done = |event| order.iter().any(|&done| is_one_step(done, event));
        for next in all.clone().filter(|&it| !is_done(it)) {
            let mut own = all.clone().filter(|&it| is_one_step(it, next));
            if own.all(|own| {
                all.clone().all(|it| is_done(it) || is_one_step(it, next) || !waits_for(own, it))
            }) {
                todo.push([&order[..], &[next]].concat());
            }
        }
        let step = |&event: &usize| {
            let (message, side) =
                (&chart.messages[tangle.events[event].message], tangle.events[event].side);
            let is_queued = channels == Channels::Fifo && message.kind == Kind::Whole;
            if is_queued { message.clone().with_kind(Kind::Queued(side)) } else { message.clone() }
        };
        let trace: Vec<_> = order.iter().map(step).collect();
        orders.extend(twin::in_flight(&Vec::from_iter(&trace)).map(|_| format!("{trace:?}")));
    }
    orders
}

proptest! {
    #![proptest_config(property_config(200))]

    #[test]
    fn scenarios_agree_with_trying_every_trace(system in system(block, 3)) {
        assert_scenarios_agree(&system, Channels::Handshake, BUDGET);
    }

    #[test]
    fn nested_pars_agree_too(fixed in system(parallel_block, 1), branching in system(parallel_block, 2)) {
        assert_scenarios_agree(&fixed, Channels::Handshake, BUDGET);
        assert_scenarios_agree(&branching, Channels::Handshake, BUDGET);
    }

    #[test]
    fn fan_outs_agree_too(system in fan_out()) {
        assert_scenarios_agree(&system, Channels::Handshake, BUDGET);
    }

    #[test]
    fn a_small_budget_claims_no_more_than_it_has_shown(system in modest(system(block, 3)), channels in channels(), budget in 0..100_000_u64) {
        assert_scenarios_agree(&system, channels, budget);
    }

    #[test]
    fn a_tangle_allows_just_the_orders_drawn(mut system in tangled(3), channels in channels()) {
        let chart = &system.charts[0];
        let can_happen = petgraph::algo::toposort(&chart.tangles().next().unwrap().event_graph(&chart.messages), None).is_ok();
        let channels = if system.has_crossing() { Channels::Fifo } else { channels };
        system = System::of_one(Chart { messages: chart.messages.clone(), body: chart.body[1..2].to_vec() });
        let lowered = Lowered::new(&system, channels).1;
        let traces: BTreeSet<_> = twin::specified_traces(&lowered, 6).iter().map(|it| format!("{it:?}")).collect();
        prop_assert_eq!(traces, if can_happen { orders_as_drawn(&system, channels) } else { ["[]".to_owned()].into() });
    }
}

proptest! {
    #![proptest_config(property_config(150))]

    #[test]
    fn scenarios_with_queues_agree(system in prop_oneof![3 => modest(system(block, 3)), 1 => modest(system(parallel_block, 2)), 1 => fan_out(), 1 => tangled(3)]) {
        assert_scenarios_agree(&system, Channels::Fifo, BUDGET);
    }

    #[test]
    fn endings_agree(system in prop_oneof![3 => modest(system(block, 3)), 1 => fan_out()], channels in channels()) {
        assert_ending_agrees(&system, channels);
    }

    #[test]
    fn forbidden_runs_agree(
        system in modest(system(block, 3)),
        channels in channels(),
        lines in vec(prop::option::weighted(0.7, (0..MESSAGES, any::<bool>())), 1..=4),
        has_sides in any::<bool>(),
    ) {
        let line = |(index, is_send): (usize, bool)| {
            let message = &system.charts[0].messages[index];
            let side = if is_send || message.kind != Kind::Whole { Side::Send } else { Side::Receive };
            Expected::Message(message.clone().with_kind(Kind::Whole), (has_sides && channels == Channels::Fifo).then_some(side))
        };
        let pattern: Vec<_> = lines.into_iter().map(|it| it.map_or(Expected::Gap, line)).collect();
        let skips_receives = !pattern.iter().any(|it| matches!(it, Expected::Message(_, Some(_))));
        let lowered = Lowered::new(&system, channels);
        let search = length_of(forbidden_run(&system, channels, &pattern, &mut Budget::new(BUDGET)), |run| {
            let trace = lowered.trace(run);
            assert!(twin::is_executable(&lowered.1, &trace) && twin::matches(&pattern, &trace, skips_receives), "{trace:?}");
            trace.len()
        });
        assert_search_agrees(&search, twin::shortest_match(&lowered.1, &pattern, skips_receives, DEPTH - 1), DEPTH - 1);
    }
}

#[test]
fn pairs_that_drift_apart_without_bound_are_proven_safe() {
    let system = one_chart(|send| {
        vec![Item::Loop(
            (0..40).map(|pair| send(&format!("A{pair}"), &format!("B{pair}"), "tick")).collect(),
        )]
    });
    assert_eq!(scenarios(&system), Scenarios::default());
}

#[test]
fn independent_loops_do_not_multiply() {
    let system = one_chart(|send| {
        let mut conversation = |pair| {
            let (client, server) = (format!("C{pair}"), format!("S{pair}"));
            vec![
                Item::Loop(vec![send(&client, &server, "ask"), send(&server, &client, "answer")]),
                send(&client, &server, "bye"),
            ]
        };
        vec![Item::Par((0..20).map(&mut conversation).collect())]
    });
    assert_eq!(scenarios(&system), Scenarios::default());
}

#[test]
fn a_wide_fan_out_is_not_expanded() {
    let system = one_chart(|send| {
        let call = |worker| {
            vec![
                send("Hub", &format!("W{worker}"), "do"),
                send(&format!("W{worker}"), "Hub", "done"),
            ]
        };
        vec![Item::Par((0..100).map(call).collect())]
    });
    assert_eq!(scenarios(&system), Scenarios::default());
}

#[test]
fn a_witness_leaves_out_conversations_that_do_not_matter() {
    let system = one_chart(|send| {
        let mut body: Block =
            (0..30).map(|pair| send(&format!("X{pair}"), &format!("Y{pair}"), "chat")).collect();
        body.push(Item::Choice(vec![vec![send("A", "B", "left")], vec![send("C", "D", "right")]]));
        body
    });
    let lengths: Vec<_> = scenarios(&system).found.iter().map(|it| it.witness().count()).collect();
    assert_eq!(lengths, [2, 2]);
}

#[test]
fn a_large_system_whose_choices_are_all_passed_on_is_proven_safe() {
    let chart = |number: usize| {
        let relay = [0, 1 + number % 29, 1 + (number * 7 + 3) % 29, 1 + (number * 11 + 5) % 29, 0];
        let hop = |pair: &[usize]| {
            Message::new(&pair[0].to_string(), &pair[1].to_string(), &format!("m{number}"))
        };
        Shared::new(Chart {
            messages: relay.windows(2).map(hop).collect(),
            body: (0..4).map(Item::Message).collect(),
        })
    };
    let exits = |number: usize| Exits {
        charts: vec![(number + 1) % 300, number * 13 % 300],
        may_end: number.is_multiple_of(7),
    };
    let exits = (0..300).map(exits).collect();
    let system = System { charts: (0..300).map(chart).collect(), start: Exits::to([0]), exits };
    for channels in [Channels::Handshake, Channels::Fifo] {
        assert_eq!(
            implied_scenarios(&system, channels, &mut Budget::new(250_000_000)),
            Scenarios::default()
        );
        assert_eq!(implied_ending(&system, channels, &mut Budget::new(50_000_000)), Search::Absent);
    }
}

#[test]
fn a_branch_does_not_order_messages_that_share_nobody() {
    let system = one_chart(|send| {
        let par = Item::Par(vec![
            vec![send("A", "C", "x")],
            vec![send("A", "B", "y"), send("C", "D", "z")],
        ]);
        vec![Item::Choice(vec![vec![par], Vec::new()])]
    });
    assert_eq!(scenarios(&system), Scenarios::default());
}

#[test]
fn an_outer_branch_can_come_between_two_inner_ones() {
    let system = one_chart(|send| {
        let inner = Item::Par(vec![vec![send("C", "A", "x")], vec![send("B", "B", "y")]]);
        let outer = Item::Par(vec![vec![send("B", "A", "z")], vec![inner]]);
        vec![Item::Choice(vec![vec![outer], Vec::new()])]
    });
    assert_eq!(scenarios(&system), Scenarios::default());
}

#[test]
fn a_wide_fan_out_among_choices_is_decided() {
    for (last_sender, expected) in [("Hub", &[][..]), ("Other", &[83, 83])] {
        let system = one_chart(|send| {
            let request = send("Client", "Hub", "request");
            let call = |worker: String| {
                let answers = ["done", "failed"].map(|label| vec![send(&worker, "Hub", label)]);
                vec![send("Hub", &worker, "do"), Item::Choice(answers.into())]
            };
            let par = Item::Par((0..40).map(|worker| format!("W{worker}")).map(call).collect());
            let replies =
                vec![vec![send("Hub", "Client", "yes")], vec![send(last_sender, "Log", "no")]];
            vec![request, par, Item::Choice(replies)]
        });
        let scenarios = scenarios(&system);
        assert_eq!(Vec::from_iter(scenarios.found.iter().map(|it| it.witness().count())), expected);
        assert_eq!(scenarios.undecided_beyond, None);
    }
}

#[test]
fn a_stream_that_nobody_acknowledges_is_decided_with_queues() {
    let system = one_chart(|send| {
        vec![
            Item::Loop(vec![send("A", "B", "data"), send("B", "C", "data")]),
            send("A", "B", "end"),
        ]
    });
    assert_eq!(
        implied_scenarios(&system, Channels::Fifo, &mut Budget::new(BUDGET)),
        Scenarios::default()
    );
    let pattern = |labels: [&str; 2]| {
        labels
            .iter()
            .flat_map(|label| {
                [
                    Expected::Gap,
                    Expected::Message(Message::new("A", "B", label), Some(Side::Receive)),
                ]
            })
            .collect::<Vec<_>>()
    };
    let search = |labels| {
        length_of(
            forbidden_run(&system, Channels::Fifo, &pattern(labels), &mut Budget::new(BUDGET)),
            |it| it.len(),
        )
    };
    assert_eq!(
        [search(["data", "end"]), search(["end", "data"])],
        [Search::Found(5), Search::Absent]
    );
}
