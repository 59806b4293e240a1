//! Folders and links that change under an open spec.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Client, Project};

/// A way to name a file, the file for which the spec holds, one for which it does not, and what is then found.
const KINDS: [(&str, &str, &str, &str); 2] = [
    (
        "machine M from",
        "digraph { __start0 -> s; s -> s [label=\"a/x\"] }",
        "digraph { __start0 -> s; s -> s [label=\"a/x\"]; s -> s [label=\"b/y\"] }",
        "invariant-violated",
    ),
    ("log L from", "input,output\na,x\n", "input,output\na,x\nb,y\n", "log-violation"),
];

/// `act` is told how to wait until the spec holds, or does not.
fn with_spec_on(
    path: &str,
    prepare: impl Fn(&Project),
    act: impl Fn(&Project, &mut dyn FnMut(bool)),
) {
    for (opening, good, bad, code) in KINDS {
        let project = Project::new(&[("tacit.toml", ""), ("x/good/f/m", good), ("x/bad/f/m", bad)]);
        prepare(&project);
        let (uri, mut client) = (&project.uri("a.tfsm"), Client::new());
        client.open(uri, "tfsm", &format!("{opening} \"{path}\"\ninvariant i: ? -> {{x}}\n"));
        let mut expect =
            |holds: bool| drop(client.expect_codes(uri, &Vec::from_iter((!holds).then_some(code))));
        expect(false);
        act(&project, &mut expect);
    }
}

fn point(project: &Project, link: &str, target: &str) {
    symlink(project.path(target), project.path("new")).unwrap();
    fs::rename(project.path("new"), project.path(link)).unwrap();
}

fn copy(project: &Project, from: &str, to: &str) {
    project.write(to, project.read(from));
}

#[test]
fn a_folder_far_above_a_file_is_replaced() {
    with_spec_on(
        "x/bad/f/m",
        |_| {},
        |project, expect| {
            fs::rename(project.path("x/bad"), project.path("old")).unwrap();
            fs::rename(project.path("x/good"), project.path("x/bad")).unwrap();
            expect(true);
            copy(project, "old/f/m", "x/bad/f/m");
            expect(false);
        },
    );
}

#[test]
fn a_link_to_a_folder_is_pointed_elsewhere_and_its_target_made_anew() {
    with_spec_on(
        "d/f/m",
        |project| point(project, "d", "x/bad"),
        |project, expect| {
            point(project, "d", "x/good");
            expect(true);
            fs::remove_dir_all(project.path("x/good")).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(400));
            copy(project, "x/bad/f/m", "x/good/f/m");
            expect(false);
        },
    );
}

#[test]
fn a_file_becomes_a_link() {
    with_spec_on(
        "m",
        |project| copy(project, "x/bad/f/m", "m"),
        |project, expect| {
            point(project, "m", "x/good/f/m");
            expect(true);
            copy(project, "x/bad/f/m", "x/good/f/m");
            expect(false);
        },
    );
}
