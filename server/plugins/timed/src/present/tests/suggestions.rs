use super::{DOOR, door, found, project, spec};
use crate::present::percent;

fn titles(fixture: &mut tacit_engine::testing::Fixture) -> Vec<String> {
    fixture.lenses().into_iter().map(|lens| lens.title).collect()
}

#[test]
fn inserting_suggestions_raises_coverage_to_the_full() {
    let mut fixture =
        door("user Visitor { initial out  out -> inside: push @ 1  inside -> gone: pull @ 0.5 }");
    assert_eq!(
        titles(&mut fixture),
        ["Coverage 0% for user Visitor", "Insert ^ push -> {creak}/[2, 5] (+67% coverage)"]
    );
    for _ in 0..2 {
        let action = fixture.lenses().pop().unwrap().action.unwrap();
        fixture.apply(&action);
    }
    let inserted = "}\n\ninvariant push_first: ^ push -> {creak}/[2, 5]\n\
                    invariant pull_after_push: push, pull -> {slam}/[10, 1.5s]\n";
    assert!(fixture.text().ends_with(inserted), "{}", fixture.text());
    assert_eq!(titles(&mut fixture), ["Coverage 100% for user Visitor"]);
    assert_eq!(found(&mut fixture), [""; 0]);
}

#[test]
fn an_insertion_fits_the_file() {
    let text = format!(
        "{DOOR}machine M {{ initial A }}\n\tinvariant push_after_push for Door: ^ push -> ?"
    );
    let mut fixture = spec(&text.replace('\n', "\r\n"));
    let actions = fixture.actions_at("machine Door");
    fixture.apply(
        actions.iter().find(|action| action.title.starts_with("Insert push, push")).unwrap(),
    );
    let inserted = "?\r\n\tinvariant push_after_push_2 for Door: push, push -> {nothing}/0\r\n";
    assert!(fixture.text().ends_with(inserted), "{}", fixture.text());
}

#[test]
fn a_user_comes_with_an_import() {
    let mut fixture = project(&format!(
        "//- spec.tfsm\nimport \"door.tfsm\"\ninvariant i: pull -> {{rattle, slam}}\n\
         //- door.tfsm\n{DOOR}user Puller {{ initial a  a -> a: pull @ 0.5 }}"
    ));
    assert_eq!(titles(&mut fixture)[0], "Coverage of `Door` 50% for user Puller");
}

#[test]
fn a_dot_machine_is_offered_a_spec() {
    let mut fixture = project("//- my \"door\".dot\ndigraph { a -> a [label=\"knock / who?\"] }");
    let action = fixture.actions_at("digraph").remove(0);
    fixture.apply(&action);
    let text = fixture.file("my \"door\".tfsm").text(fixture.host.db());
    assert!(text.contains(r#"machine My_door from "my \"door\".dot""#), "{text}");
    assert!(text.ends_with("invariant knock_answers: knock -> {\"who?\"}\n"), "{text}");
    assert!(fixture.actions_at("digraph").is_empty());
}

#[test]
fn a_percentage_never_rounds_to_nothing_or_everything() {
    let shown = [0.0, 0.0001, 0.004, 0.184, 0.9996, 1.0].map(percent);
    assert_eq!(shown, ["0%", "<0.1%", "0.4%", "18%", "99.9%", "100%"]);
}
