use proptest::collection::vec;
use proptest::prelude::*;
use tacit_engine::Shared;
use tacit_engine::testing::property_config;

use super::*;
use crate::model::{Block, Chart, Item, Message};

/// The length up to which the twin tries every trace.
const DEPTH: usize = 5;
const MESSAGES: usize = 5;

fn witness<'a>(system: &'a System, scenario: &Scenario) -> Vec<&'a Message> {
    let sites = scenario.specified.iter().chain([&scenario.beliefs[0].site]);
    sites.map(|&site| system.message(site)).collect()
}

fn scenarios(system: &System) -> Scenarios {
    implied_scenarios(system, &mut Budget::new(20_000_000))
}

fn has_stop(block: &[Item]) -> bool {
    block.iter().any(|item| match item {
        Item::Choice(blocks) | Item::Par(blocks) => blocks.iter().any(|block| has_stop(block)),
        Item::Loop(body) => has_stop(body),
        other => *other == Item::Stop,
    })
}

fn block() -> impl Strategy<Value = Block> {
    let message = || (0..MESSAGES).prop_map(Item::Message);
    vec(message(), 0..=3).prop_recursive(2, 6, 2, move |block| {
        let par = |blocks: Vec<Block>| Item::Par(blocks.into_iter().filter(|it| !has_stop(it)).collect());
        let item = prop_oneof![
            6 => message(),
            2 => vec(block.clone(), 2).prop_map(Item::Choice),
            1 => block.clone().prop_map(Item::Loop),
            2 => vec(block.clone(), 2).prop_map(par),
            1 => block.prop_map(|taken| Item::Choice(vec![[taken, vec![Item::Stop]].concat(), Vec::new()])),
        ];
        vec(item, 1..=3)
    })
}

/// Nothing but messages and `par`, for the shortcuts that those get.
fn parallel_block() -> impl Strategy<Value = Block> {
    let messages = || vec((0..MESSAGES).prop_map(Item::Message), 0..=1);
    messages().prop_recursive(3, 6, 2, move |block| {
        (messages(), vec(block, 2))
            .prop_map(|(first, branches)| [first, vec![Item::Par(branches)]].concat())
    })
}

fn system<B: Strategy<Value = Block>>(
    block: fn() -> B,
    most: usize,
) -> impl Strategy<Value = System> {
    let message = (0..4_u8, 0..4_u8, 0..2_u8, prop::bool::weighted(0.05)).prop_map(
        |(from, to, label, is_lost)| Message {
            is_lost,
            ..Message::new(&format!("P{from}"), &format!("P{to}"), &format!("m{label}"))
        },
    );
    (vec(message, MESSAGES), 1..=most).prop_flat_map(move |(messages, count)| {
        let charts = vec((block(), vec(0..count, 0..most)), count);
        (charts, vec(0..count, 1..=most.min(2))).prop_map(move |(charts, starts)| {
            let chart = |body| Shared::new(Chart { messages: messages.clone(), body });
            let (charts, successors) =
                charts.into_iter().map(|(body, next)| (chart(body), next)).unzip();
            System { charts, starts, successors }
        })
    })
}

/// A `par` around P0, among other charts. Most labels are unique, so that it often gets lanes.
fn fan_out() -> impl Strategy<Value = System> {
    let drawn = vec((0..5_u8, 0..5_u8, any::<bool>(), prop::bool::weighted(0.9)), 10);
    (drawn, any::<[bool; 3]>(), vec(vec(0..3_usize, 0..=2), 3), 0..3_usize).prop_map(
        |(drawn, shape, successors, start)| {
            let message =
                |(index, &(peer, other, is_sent, is_unique)): (usize, &(u8, u8, bool, bool))| {
                    let [peer, other] =
                        [peer, if [0, 1, 3, 4].contains(&index) { 0 } else { other }]
                            .map(|it| format!("P{it}"));
                    let label = if is_unique { index.to_string() } else { String::new() };
                    if is_sent {
                        Message::new(&other, &peer, &label)
                    } else {
                        Message::new(&peer, &other, &label)
                    }
                };
            let messages: Vec<_> = drawn.iter().enumerate().map(message).collect();
            let items =
                |indices: &[usize]| Block::from_iter(indices.iter().copied().map(Item::Message));
            let second = if shape[0] {
                vec![Item::Choice(vec![items(&[3]), items(&[4, 5])])]
            } else {
                items(&[3, 5])
            };
            let par = vec![Item::Par(vec![items(&[1, 2]), second])];
            let main =
                [items(&[0][..usize::from(shape[1])]), par, items(&[6][..usize::from(shape[2])])]
                    .concat();
            let chart = |body| Shared::new(Chart { messages: messages.clone(), body });
            System {
                charts: [main, items(&[7]), items(&[8, 9])].map(chart).into(),
                starts: vec![start],
                successors,
            }
        },
    )
}

fn assert_agrees_with_twin(system: &System, scenarios: &Scenarios) {
    let mut lengths = BTreeMap::new();
    for scenario in &scenarios.found {
        let witness = witness(system, scenario);
        assert!(twin::is_implied(system, &witness), "{witness:?}");
        assert_eq!(lengths.insert(format!("{:?}", witness.last().unwrap()), witness.len()), None);
    }
    let depth = scenarios.undecided_beyond.map_or(DEPTH, |depth| depth.min(DEPTH));
    let expected = twin::shortest_lengths(system, depth);
    assert!(
        expected.keys().all(|message| lengths.contains_key(message)),
        "{expected:?} {lengths:?}"
    );
    if !scenarios.ran_out {
        lengths.retain(|_, length| *length <= depth);
        assert_eq!(lengths, expected);
    }
}

proptest! {
    #![proptest_config(property_config(200))]

    #[test]
    fn scenarios_agree_with_trying_every_trace(system in system(block, 3)) {
        assert_agrees_with_twin(&system, &scenarios(&system));
    }

    #[test]
    fn nested_pars_agree_too(fixed in system(parallel_block, 1), branching in system(parallel_block, 2)) {
        assert_agrees_with_twin(&fixed, &scenarios(&fixed));
        assert_agrees_with_twin(&branching, &scenarios(&branching));
    }

    #[test]
    fn fan_outs_agree_too(system in fan_out()) {
        assert_agrees_with_twin(&system, &scenarios(&system));
    }

    #[test]
    fn a_small_budget_claims_no_more_than_it_has_shown(system in system(block, 3), budget in 0..100_000_u64) {
        assert_agrees_with_twin(&system, &implied_scenarios(&system, &mut Budget::new(budget)));
    }
}

/// Builds one chart, numbering its messages as they are asked for.
fn one_chart(body: impl FnOnce(&mut dyn FnMut(&str, &str, &str) -> Item) -> Block) -> System {
    let mut messages = Vec::new();
    let body = body(&mut |from, to, label| {
        messages.push(Message::new(from, to, label));
        Item::Message(messages.len() - 1)
    });
    System::of_one(Shared::new(Chart { messages, body }))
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
    let lengths: Vec<_> =
        scenarios(&system).found.iter().map(|it| witness(&system, it).len()).collect();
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
    let successors = (0..300).map(|number| vec![(number + 1) % 300, number * 13 % 300]).collect();
    let system = System { charts: (0..300).map(chart).collect(), starts: vec![0], successors };
    assert_eq!(implied_scenarios(&system, &mut Budget::new(400_000_000)), Scenarios::default());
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
        assert_eq!(
            Vec::from_iter(scenarios.found.iter().map(|it| witness(&system, it).len())),
            expected
        );
        assert_eq!(scenarios.undecided_beyond, None);
    }
}
