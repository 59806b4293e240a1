//! Cells and files that are read rightly only in the light of the rest of their log.

use serde_json::json;

use super::{counts, output, report, run};
use crate::support::Project;

const QUICK: &str = "invariant i: pay -> {200}/[0, 100]";
const DEADLINE: &str = "deadline d: a leads to b within 1min";

/// The first rule's checks and violations on files that are read in this order, or the error.
fn monitor(spec: &str, logs: &[&str]) -> Result<[u64; 2], String> {
    let project = Project::new(&[("spec.tfsm", spec)]);
    for (number, log) in (9..).zip(logs) {
        project.write(&format!("part{number}.log"), log);
    }
    let run = run(&project, "monitor spec.tfsm part*.log --format json");
    if run.code == 2 { Err(run.stderr) } else { Ok(counts(&run.json())) }
}

#[track_caller]
fn assert_refused(found: Result<[u64; 2], String>, cause: &str) {
    assert!(found.as_ref().is_err_and(|error| error.contains(cause)), "{found:?}");
}

#[test]
fn a_pattern_gives_its_files_in_natural_order() {
    let logs = ["session,input,output\ns,a,x\n", "session,input,output\ns,b,x\n"];
    assert_eq!(monitor("invariant i: a, b -> {x}", &logs), Ok([1, 0]));
}

#[test]
fn the_whole_log_tells_the_decimal_mark() {
    let file = |delimiter: &str, durations: &[&str]| {
        let rows = durations.iter().map(|it| format!("pay;200;\"{it}\"\n"));
        format!("input;output;duration\n{}", String::from_iter(rows)).replace(';', delimiter)
    };
    let (grouped, comma, filler) = (file(";", &["1.234"]), file(";", &["12,5"]), ["12"; 30_000]);
    assert_eq!(monitor(QUICK, &[&grouped, &comma]), Ok([2, 1]));
    assert_eq!(monitor(QUICK, &[&comma, &grouped]), Ok([2, 1]));
    assert_eq!(monitor(QUICK, &[&grouped]), Ok([1, 0]));
    assert_eq!(monitor(QUICK, &[&file(",", &["1.234"]), &comma]), Ok([2, 0]));
    for parts in [[&["1.234"][..], &filler, &["12,5"]], [&filler, &["1.234"], &["12,5"]]] {
        assert_eq!(monitor(QUICK, &[&file(";", &parts.concat())]), Ok([30_002, 1]));
        assert_refused(monitor(QUICK, &[&file("\t", &parts.concat())]), "has a decimal comma");
    }
    let (grouped, point) = (file(",", &["1,234"]), file(",", &["12.5"]));
    assert_eq!(monitor(QUICK, &[&point, &grouped]), Ok([2, 1]));
    assert_eq!(monitor(QUICK, &[&grouped, &point]), Ok([2, 1]));
    assert_refused(monitor(QUICK, &[&grouped]), "may have a decimal comma");
}

#[test]
fn the_whole_log_tells_dates_from_counts() {
    let file = |input: &str, time: &str| format!("session,input,time\ns,{input},{time}\n");
    let pair = |a: &str, b: &str| [file("a", a), file("b", b)];
    let ([a, b], other) = (pair("45306", "45308"), file("c", "12"));
    assert_refused(monitor(DEADLINE, &[&a, &b]), "as spreadsheets do, days");
    assert_refused(monitor(DEADLINE, &[&file("c", "1705312800"), &a, &b]), "days");
    assert_eq!(monitor(DEADLINE, &[&a, &b, &other]), Ok([1, 0]));
    let [a, b] = pair("45000", "120000");
    assert_eq!(monitor(DEADLINE, &[&a, &b]), Ok([1, 1]));
    let [a, b] = pair("095959", "100000");
    assert_refused(monitor(DEADLINE, &[&a, &b]), "may be a time of day");
    let [a, b] = pair("095959", "095961");
    assert_eq!(monitor(DEADLINE, &[&a, &b]), Ok([1, 0]));
    let [a, b] = pair("20240115", "20240117");
    assert_eq!(monitor(DEADLINE, &[&a, &b]), Ok([1, 1]));
    let [a, b] = pair("24-01-15 23:59:58", "24-01-16 00:00:01");
    assert_refused(monitor(DEADLINE, &[&a, &b]), "may begin or end with its year");
    assert_refused(monitor(DEADLINE, &[&file("a", "2024-01-15 10:00 CET")]), "time zone");
}

#[test]
fn a_log_names_its_sessions_everywhere_or_nowhere() {
    let (with, without) = ("session,input\ns,a\n", "sess,input\nt,a\n");
    for logs in [[with, without], [without, with]] {
        assert_refused(monitor(QUICK, &logs), "there is no column `session`");
    }
    assert_eq!(monitor(QUICK, &[with, "", "input\n"]), Ok([0, 0]));
    let late = "{\"input\":\"health\"}\n".repeat(20_000)
        + "{\"session\":1,\"input\":\"pay\",\"output\":500}\n";
    assert_refused(monitor(QUICK, &[&late]), "log:20001: this row has a `session`");
    let spec = format!("log L from \"*.log\" {{ session session  where input = pay }}\n{QUICK}");
    assert_eq!(monitor(&spec, &[&late]), Ok([1, 1]));
}

#[test]
fn otlp_reads_alike_in_one_file_or_several() {
    let export = |kind: u8, status: u16| {
        let status = json!({ "key": "http.status_code", "value": { "intValue": status } });
        let span = json!({
            "traceId": "t", "name": "pay", "kind": kind, "attributes": [status],
            "startTimeUnixNano": "1", "endTimeUnixNano": "2",
        });
        format!("{}\n", json!({ "resourceSpans": [{ "scopeSpans": [{ "spans": [span] }] }] }))
    };
    let (server, client) = (export(2, 200), export(3, 0));
    let joined = "{\"resourceMetrics\":[]}\n".repeat(20_000) + &client + &server;
    for logs in [&[&*server, &client][..], &[&client, &server], &[&joined]] {
        assert_eq!(monitor(QUICK, logs), Ok([1, 0]));
    }
    assert_eq!(monitor(QUICK, &[&client, &client]), Ok([2, 2]));
}

/// A log of 60 rows with this header, whose last row is as given.
fn init(header: &str, row: impl Fn(u32) -> String, last: &str) -> Project {
    let rows = (0..59).map(|number| row(number) + "\n");
    Project::new(&[("a.csv", &format!("{header}\n{}{last}\n", String::from_iter(rows)))])
}

#[test]
fn one_bad_cell_does_not_hide_a_column_with_a_telling_name() {
    for (last, cause) in [
        (",pay,5,2024-01-15 10:59", "this row has no session"),
        ("s,,5,2024-01-15 10:59", "this row has no input"),
        ("s,pay,NA,2024-01-15 10:59", "the duration `NA`"),
        ("s,pay,5,n/a", "the time `n/a`"),
    ] {
        let row = |number| format!("s{},pay,5,2024-01-15 10:{number:02}", number / 3);
        let refused = run(&init("session_id,action,latency,ts", row, last), "init a.csv");
        assert!(refused.stderr.contains(&format!("a.csv:61: {cause}")), "{}", refused.stderr);
    }
}

#[test]
fn a_date_and_a_time_of_day_are_paired() {
    for (clock, date) in [("time", "2024-01-15"), ("clock", "15.01.2024"), ("time", "20240115")] {
        let row = |number| format!("s{},pay,{date},10:{number:02}:00", number / 3);
        let project = init(&format!("session_id,action,date,{clock}"), row, "");
        output(&project, "init a.csv -o spec.tfsm");
        let spec = project.read("spec.tfsm");
        assert!(spec.contains(&format!("time date, {clock} ")), "{spec}");
        assert_eq!(report(&project, "monitor spec.tfsm")["steps"], 59);
    }
}

#[test]
fn sessions_that_a_spreadsheet_has_rounded_are_refused() {
    let log = |session: &str| format!("session,input,time\n{session},a,1\n{session},b,2\n");
    assert_refused(monitor(DEADLINE, &[&log("1.23457E+15")]), "lost its last digits");
    assert_eq!(monitor(DEADLINE, &[&log("LINE+15")]), Ok([1, 0]));
}

#[test]
fn a_unit_in_the_name_of_a_column_must_be_confirmed() {
    let log = "session,input,output,Duration (hrs),time_s\ns,pay,200,5,7\n";
    let with = |line: &str| monitor(&format!("log L from \"x\" {{ {line} }}\n{QUICK}"), &[log]);
    assert_refused(with("duration \"Duration (hrs)\""), "seems to be in `h`");
    assert_refused(with("time time_s"), "seems to be in `s`");
    assert_eq!(with("duration \"Duration (hrs)\" h  time time_s s"), Ok([1, 1]));
    assert_eq!(with("duration \"Duration (hrs)\" ms"), Ok([1, 0]));
    let spec = format!("log L from \"x\" {{ duration latency_s }}\n{QUICK}");
    assert_eq!(
        monitor(&spec, &["input,output,latency_s\npay,200,1.5s\npay,200,30ms\n"]),
        Ok([2, 1])
    );
}
