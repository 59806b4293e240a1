//! The share of seeded faults that the top 20 suggestions catch, on learnt models of real protocols.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::support::Project;

const MACHINES: [(&str, &str); 6] = [
    ("OpenSSL", "tls_OpenSSL_1.0.2_server_regular.dot"),
    ("mosquitto", "mqtt_mosquitto__two_client_will_retain.dot"),
    ("Ubuntu TCP", "tcp_tcp_server_ubuntu_trans.dot"),
    ("OpenSSH", "ssh_OpenSSH-8.8p1_server.dot"),
    ("MbedTLS server", "dtls_MbedTLS-2.26.0_server_all_cert_req.dot"),
    ("CYW43455", "ble_CYW43455.dot"),
];
const USERS: usize = 3;
const STOP_CHANCE: f64 = 0.1;

fn output(project: &Project, line: &str) -> String {
    let run = project.run(&line.split(' ').collect::<Vec<_>>());
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.stdout
}

/// In each state the inputs come in a random order, and the nth has a chance that goes as 1/n².
/// `machine` is as `learn times` writes one.
fn skewed_user(machine: &str, random: &mut Rng) -> String {
    let routes: Vec<_> = machine
        .lines()
        .filter(|line| line.contains(" -> "))
        .filter_map(|it| it.split(" / ").next())
        .collect();
    let mut text = format!(
        "user Skewed {{\n{}\n",
        machine.lines().find(|line| line.starts_with("  initial ")).unwrap()
    );
    for state in BTreeSet::from_iter(routes.iter().map(|route| route.split(" -> ").next())) {
        let mut own: Vec<_> =
            routes.iter().filter(|route| route.split(" -> ").next() == state).collect();
        random.shuffle(&mut own);
        let weights = Vec::from_iter((1..=own.len()).map(|rank| (rank as f64).powi(-2)));
        let scale = (1.0 - STOP_CHANCE) / weights.iter().sum::<f64>();
        text.extend(
            own.iter()
                .zip(&weights)
                .map(|(route, weight)| format!("{route} @ {:.6}\n", weight * scale)),
        );
    }
    text + "}\n"
}

pub fn faults(seed: u64) {
    let Some(machines) = tacit_engine::testing::corpus("machines") else { return };
    let (project, random) = (Project::new(&[]), &mut Rng::with_seed(seed));
    println!(
        "| Machine | Wrong outputs | Wrong next states | The same, spread evenly | By `--strategy frequent` |\n|---|---|---|---|---|"
    );
    let print = |name: &str, [a, b, c, d, e, f]: [f64; 6]| {
        println!("| {name} | {a:.0}% | {b:.0}% | {c:.0}%, {d:.0}% | {e:.0}%, {f:.0}% |");
    };
    let mut mean = [0.0; 6];
    for (name, file) in MACHINES {
        let header = format!("machine M from {:?}\n", machines.join(file));
        project.write("spec.tfsm", &header);
        project.write("any.csv", output(&project, "simulate spec.tfsm --sessions 1"));
        let machine = output(&project, "learn times spec.tfsm any.csv");
        let mut shares = [0.0; 6];
        for _ in 0..USERS {
            let spec = header.clone() + &skewed_user(&machine, random);
            project.write("spec.tfsm", &spec);
            project
                .write("users.csv", output(&project, &format!("simulate spec.tfsm --seed {seed}")));
            let caught = |strategy: &str, spread: &str| {
                project.write("spec.tfsm", &spec);
                output(
                    &project,
                    &format!("suggest spec.tfsm --top 20 --write --strategy {strategy}"),
                );
                let report = output(
                    &project,
                    &format!("score spec.tfsm --format json --seed {seed}{spread}"),
                );
                let report: serde_json::Value = serde_json::from_str(&report).unwrap();
                ["output", "next_state"].map(|kind| 100.0 * report[kind]["share"].as_f64().unwrap())
            };
            let all = [
                caught("gain", ""),
                caught("gain", " --even"),
                caught("frequent --relevance 1 users.csv", ""),
            ];
            shares
                .iter_mut()
                .zip(all.as_flattened())
                .for_each(|(sum, share)| *sum += share / USERS as f64);
        }
        mean.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share / MACHINES.len() as f64);
        print(name, shares);
    }
    print("Mean", mean);
}
