use proptest::prelude::*;
use tacit_engine::ide::Symbols;
use tacit_engine::testing::{Fixture, property_config};
use tacit_engine::{Plugin, names};

use super::kinds::{INPUT, OUTPUT};
use super::stretch::Stretches;
use super::table::{Joiner, table_of};
use crate::analysis::twins::models;
use crate::model::{Pattern, Role};
use crate::syntax::spec;

static PLUGINS: &[&dyn Plugin] = &[&crate::Timed];

const DOOR: &str = "\
machine Door {
  initial Shut
  Shut -> Open: push / creak / [2, 5]
  Shut -> Shut: pull / rattle / 1
  Open -> Open: push / nothing / 0
  Open -> Shut: pull / slam / [10, 1.5s]
}
";

const DOT: &str = r#"digraph {
  __start0 -> s0
  s0 [label="s0"]
  s0 -> s1 [label="push / creak"]
  s1 -> s0 [label="pull/slam\npush / creak"]
}
"#;

fn door(text: &str) -> Fixture {
    Fixture::new(PLUGINS, &format!("//- spec.tfsm\n{DOOR}{text}"))
}

#[test]
fn outputs_that_the_machine_can_give_there_come_first() {
    let first = |text: &str| door(&text.replace('$', "")).completions(text)[..2].join(" ");
    assert_eq!(first("invariant a: push, pull -> {$"), "slam creak");
    assert_eq!(first("invariant a: ^ pull -> {$}"), "rattle creak");
    assert_eq!(
        first("invariant a: push,\n  # then\n  push/$\ninvariant b: push -> ?"),
        "nothing creak"
    );
    assert_eq!(
        first("invariant a: push/creak, * except {pull/slam}, pull -> not {ra$"),
        "slam creak"
    );
    assert_eq!(first("invariant a: pull -> {rattle, $"), "slam creak");
    assert_eq!(first("invariant a: push, * except {pull/$"), "rattle slam");
    assert_eq!(first("invariant a: ~\"ll\" -> {$"), "rattle slam");
    assert_eq!(first("deadline a: push leads to pull/$"), "rattle slam");
}

#[test]
fn each_place_gets_its_own_kind_of_name() {
    let at = |text: &str| door(&text.replace('$', "")).completions(text).join(" ");
    assert_eq!(at("invariant a: $"), "push pull");
    assert_eq!(at("invariant a for $"), "Door");
    assert_eq!(at("invariant a $"), "for in");
    assert_eq!(at("invariant a: push, * $"), "except");
    assert_eq!(at("invariant a: push -> {creak} # $"), "");
    assert_eq!(at("user U {\n  initial new\n  new -> o$"), "new");
    assert_eq!(at("user U {\n  initial new\n  new -> old: $"), "push pull");
    assert!(at("log L from \"a.csv\" {\n  $").starts_with("session input"));
    assert!(at("invariant a: push -> {creak}\nmac$").starts_with("invariant machine"));

    let mut fixture = door("");
    fixture.edit("spec.tfsm", "  Open -> Open", "  Open -> \n  Open -> Open");
    assert_eq!(fixture.completions("Open -> $\n"), ["Shut", "Open"]);
    assert_eq!(fixture.completions("push / $creak")[..2], ["rattle", "nothing"]);
}

#[test]
fn a_spec_with_only_logs_completes_from_its_own_rules() {
    let fixture =
        Fixture::new(PLUGINS, "//- a.tfsm\ninvariant a: \"GET /\" -> {200}\ninvariant b: ");
    assert_eq!(fixture.completions("b: $"), ["\"GET /\""]);
}

#[test]
fn hover_gives_the_verdict_the_tightest_bounds_and_the_coverage() {
    let mut fixture = door(
        "invariant a: push, pull -> {slam, rattle} |> [0, 2s]\ninvariant b: pull -> {slam}\ninvariant c: ? -> ?\n",
    );
    let text = fixture.hover("invariant $a");
    let expected = "a holds on every run of Door.\nTightest: pull answers slam, in 10ms to 1.5s, and 10ms to 1.505s in total.\nCoverage by itself: ";
    assert!(text.starts_with(expected) && text.ends_with("% for a uniform user."), "{text}");
    assert!(fixture.hover("invariant $b").starts_with("b does not hold: a run of Door gives another output.\nTightest: pull answers rattle or slam"));
    assert!(
        fixture
            .hover("b: $pull")
            .starts_with("The input pull answers rattle or slam, in 1ms to 1.5s.\n\nb does not")
    );
    assert_eq!(
        fixture.hover("$Door"),
        "Machine Door has 2 states, 2 inputs, 4 outputs and 4 transitions."
    );
    assert_eq!(
        fixture.hover("$Shut"),
        "The initial state Shut has 2 transitions.\nShut -> Open: push / creak / [2, 5]\nShut -> Shut: pull / rattle / 1"
    );
}

#[test]
fn hints_tell_what_holds_and_where_users_stop() {
    let mut fixture = door(
        "invariant a: push -> ?/[0, 9]\ninvariant b: pull -> {slam}\nuser U {\n  initial s\n  s -> s: push @ 0.75\n}\n",
    );
    let expected = "invariant a: push -> ?/[0, 9] <holds, in 0ms to 5ms>\ninvariant b: pull -> {slam}\nuser U {\n  initial s\n  s -> s: push @ 0.75 <25% stop in s>\n}\n";
    assert_eq!(fixture.hinted(), format!("{DOOR}{expected}"));
    assert_eq!(fixture.outline(), "Door(Shut Open) a b U(s)");
}

#[test]
fn names_are_followed_through_imports_and_into_dot() {
    let files = format!(
        "//- rules.tfsm\nimport \"m.tfsm\"\ninvariant a for M: push -> {{creak}}\ninvariant broken: pull -> {{\n\
         //- m.tfsm\nimport \"users.tfsm\"\nmachine M from \"m.dot\"\n//- m.dot\n{DOT}\
         //- users.tfsm\nuser U {{ initial push  push -> push: push @ 1 }}\n\
         //- again.tfsm\nmachine M from \"m.dot\"\ninvariant a: push -> ?\n\
         //- other.tfsm\n{DOOR}"
    );
    let mut fixture = Fixture::new(PLUGINS, &files);
    assert_eq!(fixture.definitions("$push"), ["m.dot:4"]);
    assert_eq!(fixture.definitions("$pull"), ["m.dot:5"]);
    assert_eq!(fixture.definitions("for $M"), ["m.tfsm:2"]);

    let mut changed = fixture.rename("$push", "lean on").unwrap();
    changed.sort();
    assert_eq!(changed, ["again.tfsm", "m.dot", "rules.tfsm", "users.tfsm"]);
    assert_eq!(fixture.text_of("m.dot"), DOT.replace("push", "lean on"));
    assert_eq!(
        fixture.text_of("users.tfsm"),
        "user U { initial push  push -> push: \"lean on\" @ 1 }\n"
    );
    assert_eq!(fixture.rename("for $M", "N").unwrap(), ["rules.tfsm", "m.tfsm"]);
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let mut fixture = Fixture::new(
        PLUGINS,
        &format!(
            "//- a.tfsm\nmachine M from \"m.dot\"\nmachine N from \"m.dot\"\ninvariant a for M: push -> {{creak}}\ninvariant b for N: pull -> ?\n//- m.dot\n{DOT}"
        ),
    );
    assert_eq!(
        fixture.rename("$push", "pull").unwrap_err(),
        "There is already an input called `pull`."
    );
    assert_eq!(
        fixture.rename("$M", "N").unwrap_err(),
        "There is already a machine called `N` in what `a.tfsm` sees."
    );
    assert!(fixture.rename("invariant $a", "b").unwrap_err().starts_with("There is already"));
    assert!(
        fixture
            .rename("$push", "a/b")
            .unwrap_err()
            .starts_with("That would change what `m.dot` means")
    );
    fixture.edit("m.dot", "\"push / creak\"", "\"push / cre\" + \"ak\"");
    assert!(fixture.rename("$creak", "squeak").is_err());
}

#[test]
fn a_rename_does_not_change_what_a_pattern_matches() {
    let mut fixture = door("invariant a: push -> not {~\"slam\"}");
    assert!(
        fixture
            .rename("$creak", "slam_open")
            .unwrap_err()
            .starts_with("`~\"slam\"` in `spec.tfsm`")
    );
    assert!(
        fixture.rename("$slam", "bang").is_err() && fixture.rename("$slam", "slam_shut").is_ok()
    );
}

#[test]
fn a_rename_leaves_no_other_file_broken() {
    let refusal =
        |files: &str, marker, name| Fixture::new(PLUGINS, files).rename(marker, name).unwrap_err();
    let importer = format!(
        "//- a.tfsm\n{DOOR}//- b.tfsm\nimport \"a.tfsm\"\n{}",
        DOOR.replace("Door", "Gate")
    );
    assert!(refusal(&importer, "$Door", "Gate").contains("`b.tfsm`"));
    let unnamed =
        format!("//- a.tfsm\nmachine M from \"m.txt\"\ninvariant a: push -> ?\n//- m.txt\n{DOT}");
    assert!(refusal(&unnamed, "$push", "shove").starts_with("`m.txt` is edited only if"));
}

#[test]
fn a_rule_with_no_colon_yet_is_renamed_in() {
    let mut fixture = door("invariant a for Door push -> {creak}");
    fixture.rename("$push", "shove").unwrap();
    fixture.rename("$creak", "groan").unwrap();
    assert!(fixture.text().ends_with("for Door shove -> {groan}"));
}

#[test]
fn two_machines_keep_their_names_apart() {
    let mut fixture =
        door(&format!("{}invariant a for Gate: push -> {{creak}}\n", DOOR.replace("Door", "Gate")));
    fixture.rename("Gate: $push", "inputs").unwrap();
    assert!(fixture.text().starts_with(DOOR));
    assert_eq!(fixture.text().matches("\"inputs\"").count(), 3);
    assert_eq!(fixture.definitions("initial $Shut"), ["spec.tfsm:3"]);
}

#[test]
fn formatting_keeps_comments_and_lines() {
    let messy = "\n\n# top\nmachine   M{ # opens\n\n\tinitial A\ninputs a ,\nb\n\n\n\n   A->A :a/x/[ 1,2 ]\n # last\n\n}\n\
                 invariant  i in 95 % :^a / x ,* except{ b } ,\na->not{ ~ \"y\" }/ 1|>[0,inf]   # why  \nlog L from\"a\"{time a . b ms}";
    let tidy = "# top\nmachine M {  # opens\n\n  initial A\n  inputs a,\n    b\n\n  A -> A: a / x / [1, 2]\n  # last\n}\n\
                invariant i in 95%: ^ a/x, * except {b},\n  a -> not {~\"y\"}/1 |> [0, inf]  # why\nlog L from \"a\" { time a.b ms }\n";
    for (text, expected) in [(messy, tidy), (tidy, tidy), ("invariant  a: ->", "invariant  a: ->")]
    {
        assert_eq!(Fixture::new(PLUGINS, &format!("//- a.tfsm\n{text}")).formatted(), expected);
    }
    let example = include_str!("../../../../../docs/examples/cash-machine.tfsm");
    assert_eq!(Fixture::new(PLUGINS, &format!("//- a.tfsm\n{example}")).formatted(), example);
}

const PIECES: [&str; 30] = [
    "machine ",
    "invariant ",
    "deadline ",
    "user ",
    "log ",
    "import ",
    "for ",
    "from ",
    "initial ",
    "to ",
    "not ",
    "push",
    "Shut ",
    "\"🙂",
    "\"",
    ":",
    ",",
    "/",
    "->",
    "{",
    "}",
    "[",
    "]",
    "*",
    "~",
    "?",
    "^",
    "#",
    "\n",
    "\r\n",
];

proptest! {
    #![proptest_config(property_config(200))]

    /// The grammar is the slow twin of the reader of slots, and formatting must not fool either.
    #[test]
    fn the_table_and_the_formatter_agree_with_the_grammar(invariant in models::invariant(), gaps in prop::collection::vec(0..4_usize, 16)) {
        let mut gaps = gaps.iter().cycle().map(|&it| [" ", "  ", "\n  ", " # a -> {b}\n "][it]);
        let written: String = invariant.to_string().split(' ').flat_map(|word| [word, gaps.next().unwrap_or(" ")]).collect();
        let mut fixture = Fixture::new(PLUGINS, &format!("//- a.tfsm\ninvariant it: {written}"));
        let (file, tidy) = (fixture.file("a.tfsm"), fixture.formatted());
        let model = |fixture: &Fixture| spec(fixture.host.db(), file).invariants[0].model.clone();
        let before = model(&fixture);

        let db = fixture.host.db();
        let found = table_of(db, file).symbols.mentions[1..].iter().map(|it| (names::unquote(&file.text(db)[it.span.range()]).into_owned(), it.kind));
        let expected = invariant.mentions().filter_map(|it| match it.pattern {
            Pattern::Name(name) => Some((name.to_string(), if it.role == Role::Input { &INPUT } else { &OUTPUT })),
            _ => None,
        });
        prop_assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));

        prop_assert_eq!(tidy.matches('#').count(), written.matches('#').count());
        fixture.write("a.tfsm", &tidy);
        prop_assert_eq!(model(&fixture), before);
        prop_assert_eq!(fixture.formatted(), tidy);
    }

    #[test]
    fn stretches_old_and_new_give_what_one_reading_of_the_whole_does(edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12_usize, prop::sample::select(&PIECES[..])), 0..6)) {
        let mut text = format!("{DOOR}invariant a for Door: push,\n  pull -> {{slam}} # why\nuser U {{\n  initial a\n  a -> b: push @ 0.5\n  a -> a: pull @ 0.5\n}}\nimport \"b\"\n{DOOR}");
        let (mut fixture, mut stretches) = (door(""), Stretches::default());
        for (place, removed, inserted) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + removed), inserted);
            fixture.write("spec.tfsm", &text);
            let starts = &spec(fixture.host.db(), fixture.file("spec.tfsm")).starts;
            let read = |stretches: &mut Stretches, usual_lines| {
                let (mut joiner, mut colours) = (Joiner::new(&text, "".as_ref()), Vec::new());
                stretches.for_each((&text, starts), usual_lines, |start, stretch| {
                    joiner.append(start, stretch);
                    colours.extend(stretch.colours.iter().map(|&(span, look)| (span.shifted(start), look)));
                });
                let Symbols { mentions, sections, links, parts } = &joiner.table.symbols;
                // A part that a syntax error leaves open may end at a cut.
                let parts = spec(fixture.host.db(), fixture.file("spec.tfsm")).problems.is_empty().then_some(parts);
                format!("{mentions:?}\n{sections:?}\n{links:?}\n{parts:?}\n{colours:?}")
            };
            prop_assert_eq!(read(&mut stretches, 1), read(&mut Stretches::default(), u64::MAX), "{}", text);
        }
    }

    #[test]
    fn no_half_typed_text_trips_a_feature(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..16)) {
        door(&pieces.concat()).edit_everywhere();
    }
}

#[test]
fn a_rename_in_dot_is_escaped_for_its_label_and_waits_for_sound_syntax() {
    let dot = |edges: &str| {
        Fixture::new(PLUGINS, &format!("//- m.dot\ndigraph {{\n__start0 -> a\n{edges}\n}}"))
    };
    let mut fixture = dot("a -> b [label=<go<br/>y>]\nb -> a [label=\"go/y\"]");
    fixture.rename("<$go", "p&\"q").unwrap();
    assert!(
        fixture.text().contains("<p&amp;\"q<br/>y>]\nb -> a [label=\"p&\\\"q/y\"]"),
        "{}",
        fixture.text()
    );
    let mut fixture = dot("a -> b [label=\"go/y\"]\nb -> ; b -> a [label=\"go/y\"]");
    assert!(fixture.rename("a -> $b", "c").unwrap_err().contains("has a syntax error"));
}
