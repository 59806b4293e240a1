//! Event-B, from the command line and from an editor.

mod corpus;
mod editor;
mod explore;
mod java;
mod refine;

use crate::support::Project;

const LAST_LEVEL: &str = "BookingSystemRefined2";

const COUNTER: &str = "machine Counter
variables n
invariants @small n ∈ 0‥4
events
  event INITIALISATION then @start n ≔ 0 end
  event up where @room n < 4 then @add n ≔ n + 1 end
  event reset then @clear n ≔ 0 end
end
";

/// The example, with its scenarios carried to the last level in `refined.scenario`.
fn refined_hotel() -> Project {
    let project = Project::example("hotel");
    let run =
        project.run(&["refine", "booking.scenario", "--to", LAST_LEVEL, "-o", "refined.scenario"]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    project
}
