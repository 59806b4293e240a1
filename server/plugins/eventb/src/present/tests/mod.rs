mod machines;
mod refinement;
mod scenarios;

use tacit_engine::testing::Fixture;

const HOTEL: &str = include_str!("../../../../../../docs/examples/hotel/booking.eventb");

fn fixture(files: &str) -> Fixture {
    Fixture::new(&[&crate::EventB], files)
}

/// A scenario file on the abstract hotel.
fn hotel(scenarios: &str) -> Fixture {
    let header = "model BookingSystemAbstract from \"booking.eventb\"";
    fixture(&format!("//- a.scenario\n{header}\n{scenarios}\n//- booking.eventb\n{HOTEL}"))
}

#[track_caller]
fn check(mut fixture: Fixture, expected: &str) {
    let found = fixture.render();
    assert_eq!(found.trim(), expected.trim(), "\n{found}");
}
