use super::{LAST_LEVEL, refined_hotel};
use crate::support::{Project, repository};

#[test]
fn the_hotels_scenarios_refine_to_its_last_level() {
    let project = refined_hotel();
    let run = project.run(&["check", "--strict", "."]);
    assert_eq!(run.code, 0, "{}", run.stdout);
    let text = project.read("refined.scenario");
    let search = "Search =\n  InputForFind?roomType -> ConnectDB -> (FetchRecords |~| ConnectionFailed) \
        -> Retrieve -> OutputForFind!(roomID, ifAnyException)\n";
    assert!(text.contains(search), "{text}");
    assert!(text.contains("# `Booking` dropped a branch: `InputForReserve` cannot run after"));

    let again =
        project.run(&["refine", "booking.scenario", "--to", LAST_LEVEL, "-o", "refined.scenario"]);
    assert_eq!((again.code, project.read("refined.scenario")), (2, text));
}

#[test]
fn two_steps_give_what_one_does() {
    let project = Project::example("hotel");
    let refine = |from, to| project.run(&["refine", from, "--to", to]).stdout;
    project.write("middle.scenario", refine("booking.scenario", "BookingSystemRefined1"));
    assert_eq!(refine("middle.scenario", LAST_LEVEL), refine("booking.scenario", LAST_LEVEL));
    project.write("last.scenario", refine("middle.scenario", LAST_LEVEL));
    assert_eq!(project.run(&["fmt", "--check"]).stdout, "");
}

#[test]
fn the_refined_machine_may_be_in_a_file_beside() {
    let project = Project::example("hotel");
    let model = project.read("booking.eventb");
    let (first, last) = model.split_at(model.find(&format!("machine {LAST_LEVEL}")).unwrap());
    project.write("booking.eventb", first);
    project.write("database.eventb", last);
    project.write("tests/.keep", "");
    project.run(&["refine", "booking.scenario", "--to", LAST_LEVEL, "-o", "tests/a.scenario"]);
    assert!(project.read("tests/a.scenario").contains("from \"../database.eventb\""));
    assert_eq!(project.check("tests/a.scenario").codes(), [""; 0]);
}

#[test]
fn a_lost_scenario_exits_1_and_a_wrong_request_2() {
    let project = Project::example("hotel");
    let refine = |to| project.run(&["refine", "booking.scenario", "--to", to]);
    assert_eq!(refine("BookingSystemAbstract").code, 2);
    let model = project.read("booking.eventb");
    project.write("booking.eventb", model.replace("db(roomType) ∖ bookedRoom", "∅"));
    let run = refine(LAST_LEVEL);
    assert!(run.code == 1 && run.stderr.contains("`Booking` is left out"), "{}", run.stderr);
    assert!(
        run.stdout.contains("Search =")
            && run.stderr.contains("new events: `InputForCancellation`")
    );
}

#[test]
fn the_manual_shows_what_really_happens() {
    let page = std::fs::read_to_string(repository().join("docs/scenarios.md")).unwrap();
    let samples: Vec<_> =
        page.split("```scenario\n").skip(1).map(|it| it.split("```").next().unwrap()).collect();
    let project = refined_hotel();
    project.write("sample.scenario", samples[0]);
    assert_eq!(project.check("sample.scenario").codes(), [""; 0]);
    assert!(project.read("refined.scenario").starts_with(samples[1]));
}
