//! A log as it is really saved fails as its clean twin does, or is refused with the cause.

use super::{assert_says, run};
use crate::support::{Project, Run};

const UNPAID: &str = "invariant unpaid: ^ * except {login}, pay -> not {receipt}\n";

fn monitored(options: &str, log: &str) -> Run {
    let spec = format!("log L from \"a.csv\" {{ {options} }}\n{UNPAID}");
    run(&Project::new(&[("a.tfsm", &spec), ("a.csv", log)]), "monitor a.tfsm")
}

#[test]
fn a_violation_is_found_however_the_table_is_padded() {
    let clean = monitored("", "session,input,output\na,login,ok\nb,pay,receipt\n");
    assert_says(&clean, 1, "2 sessions");
    for log in [
        "session,input,output\na,login,ok,\nb,pay,receipt,\n",
        "session,input,output,\na,login,ok\nb,pay,receipt\n",
        "session,input,output\na,login,ok\n\u{a0}b,pay\u{a0},\u{a0} receipt\n",
        "session,input,output\na,login,ok\nsession, input, output,\nb,pay,receipt\n",
        "<5 s only\nsession,input,output\na,login,ok\nb,pay,receipt\n",
    ] {
        let padded = monitored("", log);
        assert_says(&padded, 1, "2 sessions");
        assert_eq!(padded.stdout.lines().last(), clean.stdout.lines().last(), "{log}");
    }
}

#[test]
fn a_column_of_durations_called_time_orders_nothing() {
    let log = "session,input,output,time\na,pay,receipt,90\na,login,ok,10\n";
    assert_says(&monitored("duration time", log), 1, "unpaid");
    assert_says(&monitored("duration time timeout 1s", log), 2, "`time` holds durations");
}

#[test]
fn sessions_under_another_name_are_not_taken_for_one() {
    let rows = "input,output\na,login,ok\nb,pay,receipt\n";
    for name in ["session_id", "#session"] {
        assert_says(&monitored("", &format!("{name},{rows}")), 2, "`session COLUMN`");
    }
    let project =
        Project::new(&[("a.csv", &format!("session,{rows}")), ("b.csv", &format!("sid,{rows}"))]);
    run(&project, "init a.csv -o a.tfsm");
    assert_says(&run(&project, "monitor a.tfsm b.csv"), 2, "there is no column `session`");
}

#[test]
fn a_time_that_could_be_misread_is_refused() {
    for ([first, second], cause) in [
        (["2024-10-27 02:10:00 (CEST)", "2024-10-27 02:20:00 (CET)"], "write the offset"),
        (["2024-01-15 10:00:00", "0"], "a mix of dates and small numbers"),
        (["0", "2024-01-15 10:00:00"], "a mix of dates and small numbers"),
        (["01152024", "01162024"], "may be a date"),
        (["1.70531E+12", "1.70531E+12"], "lost its last digits"),
    ] {
        assert_says(
            &monitored("", &format!("input,time\nlogin,{first}\npay,{second}\n")),
            2,
            cause,
        );
    }
    let zoned = "input,output,time\nlogin,ok,2024-10-27T01:20Z[Europe/London]\npay,receipt,2024-10-27 02:10:00 +02:00 (CEST)\n";
    assert_says(&monitored("", zoned), 1, "unpaid");
    assert_says(&monitored("", &zoned.replace("+02:00 (CEST)", "(UTC+2)")), 1, "unpaid");
}

#[test]
fn json_in_another_shape_is_refused() {
    assert_says(
        &monitored("", r#"[["input","output"],["pay","receipt"]]"#),
        2,
        "expected a JSON object",
    );
    let late = r#"{"resourceSpans":[{"scopeSpans":[{"spans":[{"name":"pay","traceId":"1","startTimeUnixNano":"1"}]}],
        "resource":{"attributes":[{"key":"env","value":{"stringValue":"prod"}}]}}]}"#;
    assert_says(&monitored("where env = prod", late), 2, "`env` comes after the spans");
}

#[test]
fn the_names_and_the_values_of_columns_tell_times_from_durations() {
    let row = |n| {
        format!("s{},op{},ok,{},2024-01-15,2024-01-15T10:{n:02}:00Z\n", n / 4, n % 2, n * 17 % 31)
    };
    let rows = String::from_iter((0..40).map(row));
    for (name, option, line) in [
        ("time", "", "duration time "),
        ("time_ms", "", "duration time_ms ms"),
        ("LATENCY_S", "", "duration LATENCY_S s"),
        ("wait_s", " --column duration=wait_s", "duration wait_s s"),
    ] {
        let project =
            Project::new(&[("a.csv", &format!("session,input,output,{name},date,logged\n{rows}"))]);
        let spec = run(&project, &format!("init a.csv{option}"));
        [line, "time logged"].iter().for_each(|line| assert_says(&spec, 0, line));
    }
    let both =
        "timestamp,input,time\n2024-01-15T10:00:00Z,pay,420\n2024-01-15T10:01:00Z,login,35\n";
    assert_says(&monitored("", both), 2, "`time` may hold durations");
    assert_says(&monitored("", &both.replace("420", "1.5E+1")), 0, "2 steps");
}

#[test]
fn a_column_under_another_name_is_no_pass_and_no_drift() {
    let project = Project::new(&[
        ("a.tfsm", crate::LAMP),
        ("a.csv", "session,user,input,output\na,x,press,light\n"),
        ("b.csv", "session,user_id,input,status\nb,x,press,dark\n"),
        ("c.csv", "visit,user,input,output\nc,x,press,light\nd,x,press,light\n"),
    ]);
    assert_says(&run(&project, "monitor a.tfsm a.csv b.csv --strict"), 1, "no `output` for 1 step");
    assert_says(
        &run(&project, "drift a.tfsm --old a.csv --new b.csv"),
        2,
        "only the old logs have a `user`",
    );
    assert_says(
        &run(&project, "drift a.tfsm --old a.csv --new c.csv"),
        2,
        "the new logs have no `session`",
    );
}

#[test]
fn a_row_whose_values_are_names_of_fields_is_no_header() {
    let log = "case_id,role,resource,action\nc1,admin,page,read\nc1,user,session,create\nc2,user,page,read\n";
    assert_says(&run(&Project::new(&[("a.csv", log)]), "init a.csv"), 0, "input action");
}

#[test]
fn a_user_that_was_written_by_hand_outlasts_learning() {
    let project = Project::example("shop");
    let written = project.read("shop.tfsm");
    for option in ["--write", "--update", "--write"] {
        assert_says(&run(&project, &format!("learn user shop.tfsm {option}")), 0, "user Learnt");
    }
    assert!(project.read("shop.tfsm").starts_with(written.trim_end()));
}
