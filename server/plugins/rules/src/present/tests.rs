use tacit_engine::Plugin;
use tacit_engine::testing::Fixture;
use tempfile::TempDir;

pub const NAME: &str = "a.tacit-rules";
static PLUGINS: &[&dyn Plugin] = &[&crate::Rules];

/// 200 rows. Free users are young and see adverts, and nine in ten of the others pay.
fn table() -> String {
    let row = |row: usize| match row % 2 {
        0 => format!("u{row},free,{},no,shown\n", 20 + row % 20),
        _ => format!(
            "u{row},gold,{},{},hidden\n",
            50 + row % 20,
            if row % 20 == 1 { "no" } else { "yes" }
        ),
    };
    format!("user,plan,age,pays,adverts\n{}", String::from_iter((0..200).map(row)))
}

/// A rules file beside `a.csv`, with its jobs run.
pub fn fixture(text: &str) -> (Fixture, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.csv"), table()).unwrap();
    let mut fixture =
        Fixture::new(PLUGINS, &format!("//- {}\n{text}", folder.path().join(NAME).display()));
    fixture.diagnostics();
    (fixture, folder)
}

pub fn with_block(lines: &str, rules: &str) -> (Fixture, TempDir) {
    fixture(&format!("observations A from \"a.csv\" {{{lines}}}\n{rules}\n"))
}

/// The code and the first line of each finding.
fn findings(lines: &str, rules: &str) -> Vec<String> {
    let all = with_block(lines, rules).0.diagnostics();
    all.iter().map(|it| format!("{}: {}", it.code, it.message.lines().next().unwrap())).collect()
}

#[test]
fn a_rule_is_stale_once_it_clearly_falls_short() {
    let sound = "expect {plan=free} => {adverts=shown}\nexpect {plan=gold} => {pays=yes}\nexpect {} => not {plan=trial}";
    assert_eq!(findings("", sound), [""; 0]);
    assert_eq!(
        findings(
            "",
            "expect {plan=gold} => {pays=yes} weight 2\nexpect {plan=trial} => {pays=no}\nexpect {pays=no} => not {plan=free}"
        ),
        [
            "rule-stale: this rule holds in 90 of 100 rows (90%), short of a confidence of 99%",
            "rule-stale: no row has {plan=trial}, so this rule is never put to the test",
            "rule-stale: this rule holds in 10 of 110 rows (9.1%), short of a confidence of 90%",
        ]
    );
}

#[test]
fn a_classic_rule_is_held_to_its_thresholds_exactly() {
    let count = |lines: &str| {
        findings(&format!("method classic {lines}"), "expect {plan=gold} => {pays=yes}").len()
    };
    assert_eq!(count("support 0.45 confidence 0.9 leverage 0.225"), 0);
    assert_eq!(["support 0.451", "confidence 0.901", "leverage 0.226"].map(count), [1; 3]);
    assert_eq!(findings("method classic", "expect {plan=gold} => not {pays=yes}").len(), 1);
}

#[test]
fn each_fix_leaves_a_file_without_findings() {
    for (text, code, fixed) in [
        ("\nexpect {plan=free} => {adverts=shonw}", "unknown-name", "{adverts=shown}"),
        ("\nexpect {plan=free} => {advert=shown}", "unknown-name", "{adverts=shown}"),
        (" { inputs pan }", "unknown-name", "inputs plan }"),
        ("\nexpect {plan=free} => {age=low}", "missing-cut", " {\n  cut age at 38\n}\n"),
        (
            " { window 500 }\nexpect {plan=free} => {age=low}",
            "missing-cut",
            "500\n  cut age at 38\n}\n",
        ),
        (
            " {\n\twindow 500 # all\n}\nexpect {age=20} => {plan=free}",
            "unknown-name",
            "# all\n\tkeep age\n}\n",
        ),
        (" {}\nexpect {user=u2} => {plan=free}", "unknown-name", "{\n  keep user\n}"),
        ("\n  expect {plan=free} => {pays=yes}  # old\n# end", "rule-stale", "\"\n# end"),
    ] {
        let mut fixture = fixture(&format!("observations A from \"a.csv\"{text}"));
        let found = fixture.0.diagnostics();
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.code)), [code], "{text}");
        fixture.0.apply(&found[0].fixes[0]);
        assert!(fixture.0.text().contains(fixed), "{}", fixture.0.text());
        assert_eq!(fixture.0.render(), "");
    }
}

#[test]
fn mistakes_in_the_block_are_named() {
    for (lines, finding) in [
        ("window 0", "invalid-rules: expected a number of rows, from 1 up"),
        ("support 5", "invalid-rules: expected a share from 0 to 1, such as 0.05 or 5%"),
        ("method best", "invalid-rules: expected `calibrated` or `classic`"),
        ("cut age at old", "invalid-rules: expected a number, such as 42 or -0.5"),
        ("cut age at 1  cut AGE at 2", "duplicate-name: a rules file can have only one `cut AGE`"),
        ("} observations B {", "duplicate-name: a rules file can have only one `observations`"),
        ("cut age 4", "syntax: expected"),
    ] {
        let all = findings(lines, "");
        assert!(all.len() == 1 && all[0].starts_with(finding), "{all:?}");
    }
}

#[test]
fn a_half_typed_rule_costs_no_other() {
    let all = findings(
        "",
        "expect {plan=free, \nexpect {plan=free} => {pays=yes}\nexpect {plan=gold} =>",
    );
    assert_eq!(
        Vec::from_iter(all.iter().map(|it| it.split(':').next().unwrap())),
        ["syntax", "rule-stale", "syntax"]
    );
}

#[test]
fn editing_a_rule_or_a_comment_reads_no_data_again() {
    let (mut fixture, folder) = with_block("", "expect {plan=free} => {adverts=shown}");
    let name = folder.path().join(NAME).display().to_string();
    fixture.lenses();
    fixture.edit(&name, "expect", "# Why\n\nexpect");
    assert_eq!(fixture.pending_jobs(), []);
    // Only the suggestions are out of date.
    fixture.edit(&name, "shown", "hidden");
    assert_eq!(fixture.pending_jobs().len(), 1);
}

#[test]
fn no_rule_is_offered_twice_and_each_checks() {
    for lines in ["", " threshold 3 ", " method classic "] {
        let (mut fixture, _folder) = with_block(lines, "");
        let mut titles = Vec::new();
        for _ in 0..4 {
            let best = fixture.actions_at("A").remove(0);
            assert_eq!(fixture.lenses()[1].title, best.title);
            fixture.apply(&best);
            assert!(
                !titles.contains(&best.title) && fixture.render().is_empty(),
                "{}",
                fixture.text()
            );
            titles.push(best.title);
        }
        assert_eq!(fixture.text().contains(" weight "), lines.contains("threshold"));
    }
}
