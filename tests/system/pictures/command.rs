//! `tacit render`: its arguments, and the files that it writes.

use super::{ids, render, words};
use crate::support::{Project, repository};
use crate::{LAMP, LAMP_DOT, WRONG};

fn lamp() -> Project {
    Project::new(&[("lamp.tfsm", &format!("{LAMP}{WRONG}"))])
}

#[track_caller]
fn refuses(project: &Project, arguments: &[&str], cause: &str) {
    let run = project.run(&[&["render"], arguments].concat());
    assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains(cause), "{}", run.stderr);
}

#[test]
fn a_picture_is_chosen_by_id_or_line_and_else_is_the_first() {
    let project = lamp();
    let list = render(&project, &["lamp.tfsm", "--list"]);
    assert_eq!(ids(&list), ["machine:Lamp", "coverage:Lamp", "counterexample:wrong"]);
    assert!(list.ends_with("Counterexample to wrong (line 6)\n"), "{list}");
    let title = |arguments: &[&str]| {
        words(&render(&project, &[&["lamp.tfsm"], arguments].concat())).remove(0)
    };
    assert_eq!(title(&[]), "Machine Lamp");
    assert_eq!(title(&["--line", "3"]), "Machine Lamp");
    assert_eq!(title(&["--line", "6"]), "Counterexample to wrong");
    assert_eq!(title(&["--id", "coverage:Lamp", "--line", "6"]), "Coverage of Lamp");
}

#[test]
fn the_output_is_replaced_and_its_name_gives_the_format() {
    let project = lamp();
    project.write("a.svg", "old");
    for name in ["a.svg", "a.TXT"] {
        assert_eq!(render(&project, &["lamp.tfsm", "-o", name]), "");
    }
    assert_eq!(project.read("a.svg"), render(&project, &["lamp.tfsm", "-o", "-"]));
    assert_eq!(project.read("a.TXT"), render(&project, &["lamp.tfsm", "--format", "text"]));
    assert_eq!(project.path("").read_dir().unwrap().count(), 3);
}

#[test]
fn no_input_is_overwritten() {
    let spec = "machine Lamp from \"lamp.dot\"\n";
    let project = Project::new(&[("lamp.tfsm", spec), ("lamp.dot", LAMP_DOT)]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("lamp.tfsm", project.path("link.svg")).unwrap();
    for output in [
        "lamp.tfsm",
        "./lamp.dot",
        #[cfg(unix)]
        "link.svg",
    ] {
        refuses(&project, &["lamp.tfsm", "--format", "svg", "-o", output], "made from that file");
    }
    assert_eq!([project.read("lamp.tfsm"), project.read("lamp.dot")], [spec, LAMP_DOT]);
}

#[test]
fn a_failure_names_its_cause_and_leaves_the_old_picture() {
    let project = lamp();
    for (name, text) in
        [("old.svg", "old"), ("notes.md", "# Notes"), ("bad.tfsm", "machine {"), ("d/x", "")]
    {
        project.write(name, text);
    }
    for (arguments, cause) in [
        (&["missing.tfsm"][..], "there is no such file"),
        (&["notes.md"], "`notes.md` has nothing to draw"),
        (&["bad.tfsm"], "expected a name"),
        (&["lamp.tfsm", "--id", "machine:Lump"], "did you mean `machine:Lamp`?"),
        (&["lamp.tfsm", "--line", "7"], "the file has 6 lines"),
    ] {
        refuses(&project, &[arguments, &["-o", "old.svg"]].concat(), cause);
    }
    assert_eq!(project.read("old.svg"), "old");
    refuses(&project, &["notes.md", "--list"], "nothing to draw");
    refuses(&project, &["lamp.tfsm", "-o", "a.png"], "not as `.png`");
    refuses(&project, &["lamp.tfsm", "-o", "d"], "not a regular file");
    refuses(&project, &["lamp.tfsm", "-o", "nowhere/a.svg"], "cannot write `nowhere/a.svg`");
}

/// `UPDATE=1` writes the pictures anew.
#[test]
fn the_manual_shows_what_its_commands_give() {
    let (docs, mut count) = (repository().join("docs"), 0);
    let page = std::fs::read_to_string(docs.join("pictures.md")).unwrap();
    for sample in page.split("\n$ tacit render ").skip(1) {
        let (command, output) = sample.split("```").next().unwrap().split_once('\n').unwrap();
        let (command, image) = command.split_once(" -o ").unwrap_or((command, ""));
        let input = repository().join(command.split(' ').next().unwrap());
        let arguments: Vec<_> =
            [input.to_str().unwrap()].into_iter().chain(command.split(' ').skip(1)).collect();
        let drawn = render(&Project::new(&[]), &arguments);
        if image.is_empty() {
            assert_eq!(drawn, output, "\n{drawn}");
        } else {
            if std::env::var_os("UPDATE").is_some() {
                std::fs::write(repository().join(image), &drawn).unwrap();
            }
            assert!(
                std::fs::read_to_string(repository().join(image)).unwrap() == drawn,
                "{image} is stale"
            );
            count += 1;
        }
    }
    assert_eq!(count, page.matches("](images/").count());
}
