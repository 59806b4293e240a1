//! `tacit learn` and `tacit drift`.

use super::{DOOR, output, report, run};
use crate::support::Project;

/// Each session is a line of inputs, and is repeated so often.
fn log(sessions: &[(usize, &str)]) -> String {
    let all =
        sessions.iter().flat_map(|&(count, inputs)| std::iter::repeat_n(inputs, count)).enumerate();
    let rows = all.flat_map(|(number, inputs)| {
        inputs.split(' ').map(move |input| format!("{number},{input}\n"))
    });
    "session,input\n".to_owned() + &rows.collect::<String>()
}

fn door() -> Project {
    Project::new(&[
        ("door.tfsm", DOOR),
        ("old.csv", &log(&[(300, "push"), (100, "push push")])),
        ("new.csv", &log(&[(400, "push pull")])),
    ])
}

#[test]
fn a_user_is_learnt_on_the_states_of_the_machine_from_inputs_alone() {
    let project = door();
    let block = "user Learnt for Door {\n  initial Shut\n  weight 400\n  Shut -> Open: push @ 1\n  Open -> Open: push @ 0.2\n}\n";
    assert_eq!(
        output(&project, "learn user door.tfsm old.csv"),
        format!("# Learnt from 400 sessions.\n{block}")
    );
    for _ in 0..2 {
        output(&project, "learn user door.tfsm old.csv --write");
        assert_eq!(project.read("door.tfsm"), format!("{DOOR}\n{block}"));
    }
}

#[test]
fn an_input_that_the_machine_lacks_is_a_stop_to_a_model_and_a_choice_to_drift() {
    let project = door();
    project.write("new.csv", log(&[(300, "push kick"), (100, "push push kick")]));
    output(&project, "learn user door.tfsm new.csv --write");
    let learnt = project.read("door.tfsm");
    assert!(learnt.contains("Open -> Open: push @ 0.2\n"), "{learnt}");
    let drift = output(&project, "drift door.tfsm --old old.csv --new new.csv");
    assert!(drift.contains("`kick` went from 0% to 80%") && drift.contains("stale"), "{drift}");

    project.write("new.csv", log(&[(400, "kick")]));
    assert_eq!(report(&project, "drift door.tfsm --old old.csv --new new.csv")["distance"], 1.0);
    for option in ["--write", "--update"] {
        let refused = run(&project, &format!("learn user door.tfsm new.csv {option}"));
        assert!(refused.code == 2 && refused.stderr.contains("does not accept `kick`"));
        assert_eq!(project.read("door.tfsm"), learnt);
    }
}

#[test]
fn with_no_machine_states_are_merged() {
    let project = Project::new(&[("a.csv", &log(&[(60, "open read close"), (40, "open close")]))]);
    let block = output(&project, "learn user a.csv");
    assert!(
        block.contains("after_open -> after_read: read @ 0.6\n")
            && block.contains("after_read -> after_close: close @ 1\n"),
        "{block}"
    );
    project.write("spec.tfsm", format!("log L from \"a.csv\"\n{block}"));
    assert_eq!(project.check("spec.tfsm").codes(), [""; 0]);
}

#[test]
fn an_update_adds_new_paths_and_drops_faded_ones() {
    let project = door();
    output(&project, "learn user door.tfsm old.csv --write");
    project.write(
        "door.tfsm",
        project.read("door.tfsm").replace("@ 0.2", "@ 0.2  # twice").replace('\n', "\r\n"),
    );
    output(&project, "learn user door.tfsm new.csv --update --half-life 400");
    let spec = project.read("door.tfsm");
    for line in
        ["# twice", "weight 600", "Open -> Open: push @ 0.0769", "Open -> Shut: pull @ 0.6154"]
    {
        assert!(spec.contains(&format!("  {line}\r\n")), "{spec}");
    }
    output(&project, "learn user door.tfsm new.csv --update --half-life 20");
    assert!(!project.read("door.tfsm").contains("Open -> Open: push @"));
}

#[test]
fn a_command_that_fails_leaves_the_spec_as_it_was() {
    let project = door();
    output(&project, "learn user door.tfsm old.csv --write");
    let before = (project.read("door.tfsm"), project.path("").read_dir().unwrap().count());
    project.write("new.csv", project.read("new.csv") + "9,push,more\n");
    for command in [
        "learn user door.tfsm new.csv --update",
        "learn user door.tfsm new.csv --write",
        "suggest door.tfsm new.csv --write",
    ] {
        assert_eq!(run(&project, command).code, 2);
        assert_eq!(
            (project.read("door.tfsm"), project.path("").read_dir().unwrap().count()),
            before
        );
    }
}

#[test]
fn times_are_learnt_for_a_dot_machine_and_for_a_written_one() {
    let log = "session,input,output,duration\n1,press,light,2\n1,press,dark,7\n2,press,light,4.5\n";
    let written = crate::LAMP.replace("/ 2", "/ 2 # exact");
    let project =
        Project::new(&[("lamp.dot", crate::LAMP_DOT), ("a.csv", log), ("written.tfsm", &written)]);
    let machine = "machine Lamp {\n  initial Off\n  Off -> On: press / light / [2, 4.5]\n  On -> Off: press / dark / 7\n}\n";
    assert!(output(&project, "learn times lamp.dot a.csv").ends_with(machine));
    project.write("from.tfsm", "machine Lamp from \"lamp.dot\"\n");
    for (spec, expected) in
        [("from.tfsm", machine.to_owned()), ("written.tfsm", machine.replace("/ 7", "/ 7 # exact"))]
    {
        output(&project, &format!("learn times {spec} a.csv --write"));
        assert_eq!(project.read(spec), expected);
        output(&project, &format!("monitor {spec} a.csv"));
    }
}

#[test]
fn drift_sees_new_habits_that_head_counts_miss() {
    let project = door();
    let same = report(&project, "drift door.tfsm --old old.csv --new old.csv");
    assert!(same["distance"] == 0.0 && same["stale"] == false, "{same}");
    let changed = report(&project, "drift door.tfsm --old old.csv --new new.csv");
    assert!(
        changed["correlation"] == 0.0 && changed["conforms"] == true && changed["stale"] == true,
        "{changed}"
    );
    assert!(
        output(&project, "drift door.tfsm --old old.csv --new new.csv")
            .contains("user-model-stale")
    );
    assert_eq!(run(&project, "drift door.tfsm --old old.csv --new new.csv --strict").code, 1);
}

#[test]
fn head_counts_alone_can_make_a_model_stale() {
    let visits = |users: std::ops::Range<u64>| {
        users.map(|user| format!("{user},push,u{user},{user}\n")).collect::<String>()
    };
    let (old, project) = ("session,input,user,time\n".to_owned() + &visits(0..70), door());
    project.write("old.csv", &old);
    project.write("new.csv", old + &visits(70..700));
    let drift = report(&project, "drift door.tfsm --old old.csv --new new.csv");
    let expected = 630.0_f64.powi(2) / (70.0_f64.powi(2) + 700.0_f64.powi(2));
    assert!(
        (drift["correlation"].as_f64().unwrap() - expected).abs() < 1e-6
            && drift["conforms"] == false
    );

    output(&project, "learn user door.tfsm old.csv --write");
    project.write("door.tfsm", project.read("door.tfsm") + "log L from \"new.csv\"\n");
    assert_eq!(project.check("door.tfsm").codes(), ["user-model-stale"]);
}
