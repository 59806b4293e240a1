//! How well the default method tells real mushrooms from made-up ones.

use fastrand::Rng;

use crate::support::Project;

const INPUTS: &str = "CapShape,CapSurf,CapColor,Bruises,GillSize";
const OUTPUTS: &str = "Class,Odor,Spore,Population,Habitat";

/// Mines three quarters of the rows into `a.tacit-rules`. Gives the share of the others that is
/// suspicious as they are, and with the outputs of another.
pub fn trial(baskets: &str, random: &mut Rng) -> (Project, [f64; 2]) {
    let mut rows = Vec::from_iter(baskets.lines());
    random.shuffle(&mut rows);
    let (unseen, seen) = rows.split_at(rows.len() / 4);
    let part = |row: &str, is_output: bool| {
        let is_in_part = |item: &&str| {
            OUTPUTS.split(',').any(|it| item.split('=').next() == Some(it)) == is_output
        };
        Vec::from_iter(row.split(',').filter(is_in_part)).join(",")
    };
    let swapped =
        unseen.windows(2).map(|pair| format!("{},{}\n", part(pair[0], false), part(pair[1], true)));
    let project = Project::new(&[
        ("seen.basket", &seen.join("\n")),
        ("unseen.basket", &unseen.join("\n")),
        ("swapped.basket", &String::from_iter(swapped)),
    ]);
    project.run(&[
        "rules",
        "mine",
        "seen.basket",
        "--inputs",
        INPUTS,
        "--outputs",
        OUTPUTS,
        "-o",
        "a.tacit-rules",
    ]);
    let shares = ["unseen.basket", "swapped.basket"].map(|name| {
        let report =
            project.run(&["rules", "test", "a.tacit-rules", name, "--format", "json"]).json();
        report["summary"]["suspicious"].as_f64().unwrap()
            / report["verdicts"].as_array().unwrap().len() as f64
    });
    (project, shares)
}
