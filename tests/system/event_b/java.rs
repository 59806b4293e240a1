//! The generated Java, under Debian's `javac` and JUnit.

use std::path::Path;
use std::process::Command;

use super::{LAST_LEVEL, refined_hotel};
use crate::support::Project;

const JUNIT_4: &[&str] = &["junit4", "hamcrest"];
const JUNIT_5: &[&str] = &[
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-platform-commons",
    "junit-platform-console",
    "junit-platform-engine",
    "junit-platform-launcher",
    "junit-platform-reporting",
    "opentest4j",
    "apiguardian-api",
    "picocli",
];

fn jar(name: &str) -> String {
    format!("/usr/share/java/{name}.jar")
}

fn has_java() -> bool {
    let has_jars = JUNIT_4.iter().chain(JUNIT_5).all(|name| Path::new(&jar(name)).exists());
    if has_jars && Command::new("javac").arg("-version").output().is_ok() {
        return true;
    }
    let missing = "Debian's default-jdk-headless, junit4 and junit5 are not all installed";
    assert!(std::env::var("CI").as_deref() != Ok("true"), "{missing}");
    eprintln!("skipped: {missing}");
    false
}

/// Compiles the folder `sources`, and gives the numbers of tests that ran and that failed.
fn run_tests(project: &Project, sources: &str, class: &str, version: &str) -> (usize, usize) {
    let jars = if version == "4" { JUNIT_4 } else { JUNIT_5 };
    let path = jars.iter().map(|name| jar(name) + ":").collect::<String>() + "classes";
    let run = |program: &str, arguments: &[&str]| {
        let mut command = Command::new(program);
        let output = command
            .current_dir(project.path(""))
            .args(["-cp", &path])
            .args(arguments)
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
        )
    };
    let files = project.path(sources).read_dir().unwrap().flatten();
    let files: Vec<_> = files.map(|file| file.path().to_str().unwrap().to_owned()).collect();
    let mut arguments = vec![
        "-Xlint:all,-path,-options",
        "-Werror",
        "--release",
        "8",
        "-encoding",
        "ascii",
        "-d",
        "classes",
    ];
    arguments.extend(files.iter().map(String::as_str));
    let (has_compiled, output) = run("javac", &arguments);
    assert!(has_compiled, "{output}");

    let (has_passed, output) = match version {
        "4" => run("java", &["org.junit.runner.JUnitCore", class]),
        _ => run("java", &["org.junit.platform.console.ConsoleLauncher", "--select-class", class]),
    };
    let number = |before: &str, after: &str| {
        let texts = output.split(before).skip(1).filter_map(|rest| rest.split(after).next());
        texts.filter_map(|text| text.trim().parse().ok()).next()
    };
    let ran =
        number("OK (", " test").or(number("Tests run:", ",")).or(number("[", "tests started"));
    let failed = number("Failures:", "\n").or(number("[", "tests failed")).unwrap_or(0);
    assert_eq!(has_passed, failed == 0, "{output}");
    (ran.expect(&output), failed)
}

#[test]
fn the_hotels_tests_pass_and_catch_faults() {
    if !has_java() {
        return;
    }
    let faults = [
        ("4", "ifAnyException = connectionException;", "ifAnyException = false;", 1),
        ("4", "reservationID = roomID;", "reservationID = constants.No_room;", 3),
        ("5", "roomID = searchResult;", "", 4),
        ("5", "bookedRoom = Sets.union(", "bookedRoom = Sets.difference(", 1),
    ];
    for version in ["4", "5"] {
        let (project, file) = (refined_hotel(), format!("java/{LAST_LEVEL}.java"));
        project.run(&["generate", "refined.scenario", "--out", "java", "--junit", version]);
        assert_eq!(run_tests(&project, "java", "RefinedTest", version), (5, 0));
        let template = project.read(&file);
        for (_, right, wrong, failures) in faults.iter().filter(|fault| fault.0 == version) {
            project.write(&file, template.replace(right, wrong));
            assert_eq!(
                run_tests(&project, "java", "RefinedTest", version),
                (5, *failures),
                "{right}"
            );
        }
    }
}

#[test]
fn every_operator_and_awkward_name_is_translated() {
    if !has_java() {
        return;
    }
    let scenario = "model String from \"a.eventb\"\ntype Set = Integer
        Everything = input_final -> wait -> relations -> output_all!(Sets, choices, r, n, m, flag, all, nested, pair)";
    let project =
        Project::new(&[("a.eventb", include_str!("operators.eventb")), ("1 a.scenario", scenario)]);
    for (folder, more) in
        [("plain", &[][..]), ("mapped", &["--type", "class=String", "--type", "Set=Long"])]
    {
        let run = project.run(
            &[&["generate", "1 a.scenario", "--out", folder, "--package", "a.b"], more].concat(),
        );
        assert_eq!(run.code, 0, "{}", run.stderr);
        assert_eq!(run_tests(&project, &format!("{folder}/a/b"), "a.b._1ATest", "5"), (1, 0));
    }
    assert!(project.read("plain/a/b/String_.java").contains("public Set<Integer> Sets_;"));
    assert!(project.read("mapped/a/b/String_.java").contains("public String choices_;"));
}

#[test]
fn finding_a_room_gives_one_test_that_connects_and_one_that_cannot() {
    let project = refined_hotel();
    project.run(&["generate", "refined.scenario", "--out", "."]);
    let tests = project.read("RefinedTest.java");
    let calls = |test: &str| -> Vec<&str> {
        let body = tests.split(test).nth(1).unwrap().split("\n    }").next().unwrap();
        body.lines()
            .filter_map(|line| line.trim().strip_prefix("machine.")?.split('(').next())
            .collect()
    };
    assert_eq!(
        calls("search_T0"),
        ["inputForFind", "connectDB", "fetchRecords", "retrieve", "outputForFind"]
    );
    assert_eq!(
        calls("search_T1"),
        ["inputForFind", "connectDB", "connectionFailed", "retrieve", "outputForFind"]
    );
    assert!(!tests.contains("search_T2"));
}

#[test]
fn only_files_that_are_unedited_are_written_again() {
    let (project, file) = (Project::example("hotel"), "java/BookingSystemAbstract.java");
    let generate = || project.run(&["generate", "booking.scenario", "--out", "java"]).stdout;
    let resize = |old, new| {
        project.write("booking.scenario", project.read("booking.scenario").replace(old, new))
    };
    assert_eq!(generate().matches("Created").count(), 2);
    project.write(file, project.read(file).replace('\n', "\r\n"));
    assert_eq!(generate().matches("up to date").count(), 2);
    resize("ROOMS = 3", "ROOMS = 4");
    assert_eq!(generate().matches("Updated").count(), 2);

    let edited = project.read(file) + "// Mine now.";
    project.write(file, &edited);
    resize("ROOMS = 4", "ROOMS = 5");
    assert!(generate().starts_with("Kept "));
    assert_eq!(project.read(file), edited);
    assert!(project.read("java/BookingTest.java").contains("ROOMS5"));
}

#[test]
fn a_keyword_is_no_package_or_class() {
    let project = Project::example("hotel");
    for (option, value) in [("--package", "a.class"), ("--type", "ROOMS=a.new.Room")] {
        let run = project.run(&["generate", "booking.scenario", "--out", "java", option, value]);
        assert!(run.code == 2 && run.stderr.contains("keyword"), "{}", run.stderr);
    }
}

#[test]
fn a_quantifier_that_needs_untried_integers_throws() {
    let model = "machine Sq variables x sq invariants @i x ∈ 0‥20 @j sq ∈ BOOL events \
        event INITIALISATION then @a x ≔ 0 @b sq ≔ FALSE end \
        event set any p where @g p ∈ 0‥20 then @a x ≔ p end \
        event test then @a sq ≔ bool(∃n·n ∈ ℕ ∧ n ∗ n = x) end end";
    let project = Project::new(&[
        ("m.eventb", model),
        ("m.scenario", "model Sq from \"m.eventb\"\nT = set.4 -> test!sq"),
    ]);
    assert_eq!(project.run(&["generate", "m.scenario", "--out", "java", "--junit", "4"]).code, 0);
    project.write(
        "java/Far.java",
        "public class Far { @org.junit.Test(expected = IllegalStateException.class) \
         public void sixteen() throws Exception { Sq m = new Sq(); m.x = 4; m.test(); \
         org.junit.Assert.assertTrue(m.sq); m.x = 16; m.test(); } }",
    );
    if has_java() {
        assert_eq!(run_tests(&project, "java", "Far", "4"), (1, 0));
    }
}
