use super::{check, fixture};

const LIFT: &str = "//- lift.eventb
context Building constants top axioms @top top ∈ 1‥2 end
machine Lift sees Building
variables floor
invariants
  @range floor ∈ 0‥top // a comment
events
  event INITIALISATION then @start floor ≔ 0 end
  event up where @below floor < top then @rise floor ≔ floor + 1 end
  event down any by where @by by ∈ 1‥floor then @fall floor ≔ floor − by end
end
";

fn lift(old: &str, new: &str) -> tacit_engine::testing::Fixture {
    assert!(LIFT.contains(old));
    fixture(&LIFT.replace(old, new))
}

#[test]
fn a_sound_machine_gets_only_a_lens() {
    let mut fixture = fixture(LIFT);
    assert_eq!(fixture.render(), "");
    assert_eq!(fixture.lenses()[0].title, "5 states, 9 transitions: invariants hold, no deadlock");
}

#[test]
fn a_violation_has_the_shortest_trace_and_the_values() {
    check(
        lift("floor − by", "floor − by − 1"),
        "\
lift.eventb:5: error[invariant-violated]: `Lift` breaks the invariant `range` after 2 events
Trace: INITIALISATION → up → down(by = 1)
Values: floor = -1
Constants: top = 1
|   @range floor ∈ 0‥top // a comment
|   ^^^^^^^^^^^^^^^^^^^^",
    );
}

#[test]
fn deadlocks_dead_events_and_false_theorems_are_warnings() {
    check(
        lift("1‥floor", "5‥floor"),
        "\
lift.eventb:2: warning[deadlock]: `Lift` can reach a state where no event is enabled, after 1 event
Trace: INITIALISATION → up
Values: floor = 1
Constants: top = 1
| machine Lift sees Building
|         ^^^^
lift.eventb:9: warning[dead-event]: `down` is not enabled in any reachable state
|   event down any by where @by by ∈ 5‥floor then @fall floor ≔ floor − by end
|         ^^^^",
    );
    assert_eq!(lift("// a comment", "theorem @low floor < 2").codes(), ["theorem-violated"]);
}

#[test]
fn a_theorem_that_is_too_hard_leaves_the_search_complete() {
    for theorem in ["∀f·f ∈ ℕ → ℕ ⇒ f(floor) ≥ 0", "∀s·s ⊆ 1‥50 ⇒ card(s) + floor ≥ 0"]
    {
        let mut fixture = lift("// a comment", &format!("theorem @hard {theorem}"));
        assert_eq!(fixture.codes(), ["undecided"]);
        assert!(fixture.lenses()[0].title.ends_with("invariants hold, no deadlock"));
    }
}

#[test]
fn a_variable_that_starts_anywhere_is_pointed_out() {
    let text = "//- a.eventb\nmachine M variables a b invariants @t a ∈ BOOL ∧ b ∈ BOOL
        events event INITIALISATION then @a a ≔ TRUE end event idle end end";
    assert!(
        fixture(text).render().contains("[incomplete-model]: INITIALISATION does not assign `b`")
    );
}

#[test]
fn a_term_with_no_value_is_marked() {
    check(lift("floor < top", "{0 ↦ 0}(floor) < top"), "\
lift.eventb:8: error[ill-defined]: `{0 ↦ 0}(floor)` is ill defined: 1 is outside the function's domain
Trace: INITIALISATION → up
Values: floor = 1
Constants: top = 1
|   event up where @below {0 ↦ 0}(floor) < top then @rise floor ≔ floor + 1 end
|                         ^^^^^^^^^^^^^^");
    assert_eq!(lift("≔ floor + 1", ":∈ 1‥floor").codes(), ["ill-defined"]);
    assert_eq!(lift("floor + 1", "floor + 2 ^ 70").codes(), ["cannot-evaluate", "undecided"]);
}

#[test]
fn an_infinite_machine_is_undecided_and_its_faults_still_show() {
    let files =
        LIFT.replace("floor < top", "floor ≥ 0") + "//- tacit.toml\n[budgets]\nanimation = 100000";
    let mut fixture = fixture(&files);
    assert_eq!(fixture.codes(), ["invariant-violated", "undecided"]);
    assert!(fixture.render().contains("the budget ran out\nThe search found "));
}

#[test]
fn comments_set_the_bounds() {
    let open = LIFT.replace("top ∈ 1‥2", "top > 0");
    assert!(fixture(&open).lenses()[0].title.ends_with("(with the integers -1..3 for top)"));
    assert!(
        fixture(&format!("{open}// tacit: integers(0..1)")).lenses()[0]
            .title
            .starts_with("2 states")
    );
    assert_eq!(fixture(&format!("{open}// tacit: size(FLOORS = 3)")).codes(), ["invalid-setting"]);
}

#[test]
fn a_mistake_in_one_machine_costs_no_other() {
    let broken =
        "machine Other variables x invariants @t x ∈ ∈ ℕ end\nmachine Child refines Other end\n";
    let mut fixture = fixture(&(LIFT.replace("floor < top", "floor ≤ top") + broken));
    assert_eq!(fixture.codes(), ["invariant-violated", "syntax"]);
    check(
        lift("floor < top", "flor < top"),
        "\
lift.eventb:8: error[unknown-name]: unknown identifier 'flor' in guard predicate
|   event up where @below flor < top then @rise floor ≔ floor + 1 end
|                         ^^^^",
    );
    check(
        lift("sees Building", "sees Bilding"),
        "\
lift.eventb:2: error[unknown-name]: there is no `Bilding` in this file or beside it
Did you mean `Building`?
| machine Lift sees Bilding
|                   ^^^^^^^",
    );
    check(
        lift("floor < top", "floor < < top"),
        "\
lift.eventb:8: error[syntax]: expected an expression
|   event up where @below floor < < top then @rise floor ≔ floor + 1 end
|                                 ^",
    );
    assert_eq!(lift("floor < top", "floor < TRUE").codes(), ["invalid-model"]);
    assert_eq!(lift("sees Building", "refines Lift sees Building").codes(), ["invalid-model"]);
}

#[test]
fn a_context_may_be_in_a_file_of_its_name() {
    let (context, machine) = LIFT.split_once('\n').unwrap().1.split_once('\n').unwrap();
    let mut fixture = fixture(&format!("//- lift.eventb\n{machine}//- Building.bucx\n{context}"));
    assert_eq!(fixture.render(), "");
    fixture.edit("Building.bucx", "1‥2", "0‥2");
    assert_eq!(fixture.codes(), ["deadlock"]);
    fixture.edit("Building.bucx", "0‥2", "0‥");
    assert_eq!(fixture.codes(), ["broken-import"]);
}

#[test]
fn a_finding_in_xml_is_on_its_formula() {
    let xml = r#"//- Count.bum
<org.eventb.core.machineFile version="5">
<org.eventb.core.variable name="a" org.eventb.core.identifier="n"/>
<org.eventb.core.invariant name="b" org.eventb.core.label="small" org.eventb.core.predicate="n &lt; 1"/>
<org.eventb.core.event name="c" org.eventb.core.label="INITIALISATION">
<org.eventb.core.action name="d" org.eventb.core.label="act1" org.eventb.core.assignment="n ≔ 1"/>
</org.eventb.core.event>
<org.eventb.core.event name="e" org.eventb.core.label="idle"/>
</org.eventb.core.machineFile>"#;
    for (xml, code, marked) in [
        (xml.to_owned(), "invariant-violated", "n &lt; 1"),
        (xml.replace("n ≔ 1", "n ≔ 2 + 1 ÷ 0"), "ill-defined", "1 ÷ 0"),
        (xml.replace("n ≔ 1", "n ≔ m"), "unknown-name", "n ≔ m"),
        (xml.replace("n ≔ 1", "n ≔ ≔"), "syntax", "n ≔ ≔"),
    ] {
        let mut fixture = fixture(&xml);
        let found = fixture.diagnostics().into_iter().find(|it| it.code == code).expect(code);
        assert_eq!(&fixture.text()[found.location.span.range()], marked);
    }
}

#[test]
fn a_prob_export_is_named_as_one() {
    assert_eq!(
        fixture("//- a.eventb\npackage(load_event_b_project([])).").codes(),
        ["prob-export"]
    );
    assert_eq!(fixture("//- a.eventb\n// Nothing yet.\n").render(), "");
}

#[test]
fn moving_text_explores_nothing_again() {
    let mut fixture = fixture(LIFT);
    fixture.diagnostics();
    fixture.edit("lift.eventb", "machine Lift", "// It goes up.\n\n   machine Lift");
    assert_eq!(fixture.pending_jobs(), []);
    fixture.edit("lift.eventb", "floor + 1", "floor + 2");
    assert_eq!(fixture.pending_jobs().len(), 1);
}

/// The first line of the only finding, and what it marks.
#[track_caller]
fn only_finding(mut fixture: tacit_engine::testing::Fixture) -> (&'static str, String, String) {
    let found = fixture.diagnostics();
    let [only] = &found[..] else { panic!("{}", fixture.render()) };
    let headline = only.message.lines().next().unwrap().to_owned();
    (only.code, headline, fixture.text()[only.location.span.range()].to_owned())
}

#[test]
fn an_action_assigns_variables_once_each() {
    let constant = "`top` belongs to a context, and only a variable can be assigned";
    let twice = "`down` assigns `floor` twice";
    for (earlier, action, message) in [
        ("", "top ≔ 7", constant),
        ("", "top, floor ≔ 7, 0", constant),
        ("", "top :∣ top' = 7", constant),
        ("", "top :∈ {7}", constant),
        ("", "by ≔ 7", "`by` is a parameter, and only a variable can be assigned"),
        ("", "floor, floor ≔ 0, 1", twice),
        ("floor ≔ 0 @again ", "floor :∈ {1}", twice),
    ] {
        let found = only_finding(lift("floor ≔ floor − by", &format!("{earlier}{action}")));
        assert_eq!(found, ("invalid-model", message.into(), action.into()));
    }
    let child = "machine Child refines Lift sees Building variables floor events
        event INITIALISATION extends INITIALISATION end event up extends up end event down extends down end end";
    let inherited = LIFT.replace("floor ≔ floor − by", "top ≔ 7") + child;
    assert_eq!(only_finding(fixture(&inherited)).1, constant);
}

#[test]
fn an_initialisation_reads_no_variable() {
    for action in ["floor ≔ floor", "floor :∈ {floor}", "floor :∣ floor' > floor"] {
        let message = "INITIALISATION reads `floor`, which has no value yet";
        let found = only_finding(lift("floor ≔ 0", action));
        assert_eq!(found, ("invalid-model", message.into(), action.into()));
    }
}

#[test]
fn a_term_keeps_the_brackets_of_its_operands() {
    for term in ["(floor + 1) ÷ (floor ∗ 2)", "( (floor + 1) ∗ 2 ) ÷ floor", "1 ÷ (0 + (floor ) )"]
    {
        let found = only_finding(lift("floor + 1", &format!("({term}) + 1")));
        let message = format!("`{term}` is ill defined: it divides by zero");
        assert_eq!(found, ("ill-defined", message, term.into()));
    }
}

#[test]
fn a_name_with_no_type_is_one_mistake() {
    for (old, new, name) in [
        ("floor ∈ 0‥top", "top > 0", "floor"),
        ("by ∈ 1‥floor", "floor > 0", "by"),
        ("top ∈ 1‥2", "1 < 2", "top"),
    ] {
        let text = LIFT.replace(old, new).replace("floor ∈ 0‥top", "floor ∈ ℕ");
        let expected = ("invalid-model", format!("`{name}` has no type"), name.into());
        assert_eq!(only_finding(fixture(&text)), expected);
    }
    let found = lift("floor ≔ 0", "floor ≔ TRUE").render();
    assert!(found.contains("The new value of `floor` must be an integer."), "{found}");
}

#[test]
fn a_guess_is_marked_where_it_is_made() {
    let (code, message, marked) = only_finding(lift(
        "floor < top",
        "floor < top ∨ (∀k·k ∗ k ≠ 100)
        @low floor < 5",
    ));
    assert_eq!((code, &marked[..]), ("undecided", "∀k·k ∗ k ≠ 100"));
    assert!(message.ends_with("depends on integers that were not tried"));
}
