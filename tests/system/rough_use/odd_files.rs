//! Pipes, devices, links and cycles where a file is expected, and files that expand without bound.

use std::io::Write;
use std::os::unix::fs::symlink;

use super::{assert_says, capped, run};
use crate::support::{Client, Project};
use crate::{LAMP, WRONG};

#[test]
fn only_regular_files_are_read() {
    let (project, mut client) = (Project::new(&[("folder/a", "")]), Client::new());
    assert!(
        std::process::Command::new("mkfifo").arg(project.path("pipe")).status().unwrap().success()
    );
    std::os::unix::fs::symlink("loop", project.path("loop")).unwrap();
    let uri = &project.uri("spec.tfsm");
    client.open(
        uri,
        "tfsm",
        "import \"pipe\"\nimport \"folder\"\nimport \"loop\"\nimport \"\"\nmachine M from \"pipe\"",
    );
    client.expect_codes(uri, &["broken-import"; 5]);
}

#[test]
fn no_command_opens_a_pipe_or_a_device() {
    let project = Project::new(&[("lamp.tfsm", LAMP)]);
    for (line, extension) in [
        ("check @", "tfsm"),
        ("check @", "txt"),
        ("fmt @", "hmsc"),
        ("render @", "puml"),
        ("suggest @", "dot"),
        ("init @", "csv"),
        ("monitor lamp.tfsm @", "csv"),
        ("explore @", "eventb"),
        ("explore @", "zip"),
        ("refine @ --to m", "scenario"),
        ("rules mine @", "basket"),
    ] {
        for make in ["mkfifo", "ln -s /dev/zero"] {
            let script = format!("rm -f @; {make} @; tacit {line}")
                .replace('@', &format!("odd.{extension}"));
            assert_says(&capped(&project, &script), 2, "regular file");
        }
    }
}

#[test]
fn a_search_of_folders_opens_no_pipe_and_follows_no_loop() {
    let project =
        Project::new(&[("a/.git/info/keep", ""), ("a/lamp.tfsm", &format!("{LAMP}{WRONG}"))]);
    let odd = "mkfifo .gitignore a/p.tfsm; ln -s /dev/zero a/.ignore; ln -s /dev/zero a/.git/info/exclude; ln -s .. a/up; ln -s b.md b.md";
    assert_says(&capped(&project, &format!("{odd}; tacit check")), 1, "Checked 1 file: 1 error");
}

#[test]
fn ignore_files_count_up_to_the_root_of_their_repository() {
    let project = Project::new(&[
        (".gitignore", "kept.tfsm"),
        ("r/.git/info/exclude", "a.tfsm"),
        ("r/.gitignore", "b*.tfsm\r\n/s/out/\r\n"),
        ("r/s/.gitignore", "!b2.tfsm"),
    ]);
    for name in ["kept", "a", "b1", "b2", ".hidden", "out/c"] {
        project.write(&format!("r/s/{name}.tfsm"), LAMP);
    }
    for line in ["check r", "check r/s"] {
        assert_says(&run(&project, line), 0, "Checked 2 files");
    }
}

#[test]
fn a_link_is_read_by_its_own_name_and_written_through() {
    let project = Project::new(&[("store/abc", &format!("{LAMP}{}", WRONG.replace(": ", ":  ")))]);
    symlink("store/abc", project.path("lamp.tfsm")).unwrap();
    assert_eq!(project.check(".").json()["diagnostics"][0]["file"], "lamp.tfsm");
    assert_says(&run(&project, "fmt lamp.tfsm"), 0, "Formatted");
    assert!(project.path("lamp.tfsm").is_symlink() && project.read("store/abc").ends_with(WRONG));
}

#[test]
fn links_that_fan_out_are_followed_once() {
    let project =
        Project::new(&[("lamp.tfsm", LAMP), ("40/log.csv", "input,output\npress,light\n")]);
    let links = "for n in $(seq 0 39); do mkdir $n; ln -s ../$((n + 1)) $n/a; ln -s ../$((n + 1)) $n/b; done";
    assert_says(
        &capped(&project, &format!("{links}; tacit monitor lamp.tfsm '10/**/*.csv'")),
        0,
        "1 step",
    );
}

#[test]
fn cycles_of_imports_end() {
    let project = Project::new(&[
        ("a.tfsm", &format!("import \"b.tfsm\"\n{WRONG}")),
        ("b.tfsm", &format!("import \"a.tfsm\"\n{LAMP}")),
        ("a.puml", "@startuml\n!include a.puml\nA -> B: x\n@enduml\n"),
        ("a.hmsc", "chart A from \"a.hmsc\"\nstart -> A\nA -> end\n"),
        ("a.eventb", "context a extends b\nend\ncontext b extends a\nend\n"),
    ]);
    for (name, code, words) in [
        ("a.tfsm", 1, "invariant-violated"),
        ("a.puml", 0, "it includes itself"),
        ("a.hmsc", 0, "no sequence chart that a graph can use"),
        ("a.eventb", 1, "invalid-model"),
    ] {
        assert_says(&capped(&project, &format!("tacit check {name}")), code, words);
    }
}

#[test]
fn what_expands_without_bound_is_refused() {
    let entities: String = (1..30)
        .map(|n| format!("<!ENTITY e{n} \"{}\">", format!("&e{};", n - 1).repeat(10)))
        .collect();
    let prologue = format!("<?xml version=\"1.0\"?><!DOCTYPE x [<!ENTITY e0 \"ha\">{entities}]>");
    let project = Project::new(&[
        ("lamp.tfsm", LAMP),
        (
            "a.xes",
            &format!(
                "{prologue}<log><trace><event><string key=\"concept:name\" value=\"&e29;\"/></event></trace></log>"
            ),
        ),
        (
            "a.bum",
            &format!(
                "{prologue}<org.eventb.core.machineFile version=\"5\"><org.eventb.core.variable org.eventb.core.identifier=\"&e29;\"/></org.eventb.core.machineFile>"
            ),
        ),
        ("wide.iuml", &format!("title {}\n", "x".repeat(1 << 20))),
        (
            "a.puml",
            &format!("@startuml\nA -> B: x\n{}@enduml\n", "!include wide.iuml\n".repeat(20_000)),
        ),
    ]);
    let mut zip = zip::ZipWriter::new(std::fs::File::create(project.path("a.zip")).unwrap());
    zip.start_file("a.bum", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&vec![b' '; (64 << 20) + 1]).unwrap();
    zip.finish().unwrap();
    // Members of a gzip file may follow each other, so this is one line of 64 GiB.
    let gzip = "head -c 16777216 /dev/zero | tr '\\0' x | gzip >a.gz; for n in $(seq 12); do cat a.gz a.gz >b; mv b a.gz; done";
    for (script, code, words) in [
        (
            &*format!(
                "{gzip}; (echo input | gzip; cat a.gz) >a.csv.gz; tacit monitor lamp.tfsm a.csv.gz"
            ),
            2,
            "limit of 16 MiB",
        ),
        ("tacit explore a.zip", 2, "limit of 64 MiB"),
        ("tacit monitor lamp.tfsm a.xes", 2, "a.xes"),
        ("tacit explore a.bum", 2, "a.bum"),
        ("tacit check a.puml --format json", 0, "or 64 MiB"),
    ] {
        assert_says(&capped(&project, script), code, words);
    }
}
