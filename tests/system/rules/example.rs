//! The bots of `docs/rules.md`. With `UPDATE_EXAMPLES=1`, the test writes them again.

use super::{ROLES, output, personas, run, users};
use crate::support::{Project, repository};

const FAULTY_LINES: [usize; 2] = [5, 14];

#[test]
fn the_example_and_its_page_are_what_the_commands_give() {
    let bots = personas::table("bot", 20, 2, |line| FAULTY_LINES.contains(&line));
    let project = Project::new(&[("users.csv", &users(2000, 1)), ("bots.csv", &bots)]);
    output(&project, &format!("mine users.csv {ROLES} -o users.tacit-rules"));
    for name in ["users.csv", "bots.csv", "users.tacit-rules"] {
        let path = repository().join("docs/examples/bots").join(name);
        if std::env::var_os("UPDATE_EXAMPLES").is_some() {
            std::fs::write(&path, project.read(name)).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == project.read(name), "{name}");
    }
    assert_eq!(project.check("users.tacit-rules").codes(), [""; 0]);

    let tested = run(&project, "test users.tacit-rules bots.csv");
    let flagged = tested
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("bots.csv:")?.split(':').next()?.parse().ok());
    assert_eq!((tested.code, Vec::<usize>::from_iter(flagged)), (1, FAULTY_LINES.to_vec()));

    let page = std::fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    let shown = |fence: &str| page.split(fence).nth(1).unwrap().split("```").next().unwrap();
    for (shown, real) in [
        (shown("```tacit-rules\n"), project.read("users.tacit-rules")),
        (shown("```text\n"), tested.stdout),
    ] {
        shown
            .lines()
            .filter(|line| line.trim() != "…")
            .for_each(|line| assert!(real.contains(line), "{line}"));
    }
}
