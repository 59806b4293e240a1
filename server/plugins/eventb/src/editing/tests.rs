use tacit_engine::testing::Fixture;

const HOTEL: &str = include_str!("../../../../../docs/examples/hotel/booking.eventb");
const FINDING: &str = "Finding = InputForFind?roomType -> Find -> OutputForFind!roomID\n";

fn hotel(scenarios: &str) -> Fixture {
    let header = "model BookingSystemAbstract from \"booking.eventb\"";
    let files = format!(
        "//- a.scenario\n{header}\n{}\n//- booking.eventb\n{HOTEL}",
        scenarios.replace('$', "")
    );
    let mut fixture = Fixture::new(&[&crate::EventB], &files);
    fixture.diagnostics();
    fixture
}

#[test]
fn the_events_that_can_come_next_are_first() {
    let first = |typed: &str| {
        hotel(&format!("{FINDING}{typed}\nOther = Finding")).completions(typed).remove(0)
    };
    assert_eq!(first("A = $"), "InputForFind");
    assert_eq!(first("A = InputForFind -> $"), "Find");
    assert_eq!(first("A = InputForFind -> (Find -> Out$"), "OutputForFind");
    assert_eq!(first("A = Finding ; InputForReserve -> $"), "Reserve");
    assert_eq!(
        first("Late = InputForReserve -> Reserve -> $\nA = Finding ; Late"),
        "OutputForReserve"
    );
    assert_eq!(first("size $"), "ROOMS");
    assert!(hotel("A = InputForReserve.").completions("Reserve.$").contains(&"No_room".to_owned()));
    assert!(hotel(FINDING).completions("!room$ID").contains(&"roomID".to_owned()));
}

#[test]
fn names_lead_into_the_model() {
    let mut fixture = hotel(&format!("{FINDING}Twice = Finding ; Finding\nBroken = ->"));
    let line = |fixture: &Fixture, marker| {
        let number = fixture.definitions(marker)[0]
            .strip_prefix("booking.eventb:")
            .and_then(|it| it.parse::<usize>().ok());
        HOTEL.lines().nth(number.expect(marker) - 1).unwrap_or_default()
    };
    assert!(line(&fixture, "-> $Find").ends_with("event Find"));
    assert!(line(&fixture, "!$roomID").contains("roomID"));
    assert!(line(&fixture, "$BookingSystemAbstract").contains("machine BookingSystemAbstract"));
    assert_eq!(fixture.definitions("; $Finding"), ["a.scenario:2"]);
    assert_eq!(fixture.outline(), "Finding Twice Broken");
    assert!(
        fixture
            .hover("-> $Find")
            .starts_with("Find is an internal event of BookingSystemAbstract.\n")
    );
    assert_eq!(fixture.hover("; $Finding"), FINDING.trim());

    assert!(
        fixture.rename("-> $Find", "Seek").unwrap_err().contains("an event of the Event-B model")
    );
    assert!(
        fixture.rename("$Finding", "Pay").is_err() && fixture.rename("$Finding", "a b").is_err()
    );
    assert!(fixture.rename("$Finding", "SKIP").is_err());
    fixture.rename("$Finding", "Seeking").unwrap();
    assert_eq!(fixture.text().matches("Seeking").count(), 3);
}

#[test]
fn formatting_keeps_comments_and_lines() {
    let messy = "integers  -1 .. 3\nA=a ? ( x,y )->b . { 1|->2 , -3 } # why\n|~|( SKIP;c ! z )";
    let tidy = "integers -1..3\nA = a?(x, y) -> b.{1 |-> 2, -3}  # why\n  |~| (SKIP ; c!z)\n";
    for text in [messy, tidy] {
        assert_eq!(
            Fixture::new(&[&crate::EventB], &format!("//- a.scenario\n{text}")).formatted(),
            tidy
        );
    }
}

#[test]
fn no_half_typed_text_trips_a_feature() {
    hotel("A = (InputForFind.🙂 -> ?(x, ) ) ; \"B\ninputs , = Find!").edit_everywhere();
}
