//! Formats, `log` options, order, and what cannot be read.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{counts, report, run};
use crate::support::{Project, TACIT};

fn project(options: &str, rule: &str, log: &str) -> Project {
    Project::new(&[
        ("spec.tfsm", &format!("log L from \"log\" {{ {options} }}\n{rule}")),
        ("log", log),
    ])
}

/// Sessions, steps, and the first rule's checks and violations.
fn figures(report: &Value) -> [u64; 4] {
    let [checked, violated] = counts(report);
    [report["sessions"].as_u64().unwrap(), report["steps"].as_u64().unwrap(), checked, violated]
}

fn monitor(options: &str, rule: &str, log: &str) -> [u64; 4] {
    figures(&report(&project(options, rule, log), "monitor spec.tfsm"))
}

#[test]
fn every_format_gives_the_same_steps() {
    let rule = "invariant i: \"GET /a\"/200, \"PUT /b\" -> {200}/[0, 1.5s]";
    let options = "session id  input http.method, path  output http.status  duration took s  where env = prod";
    let csv = "id,http.method,path,http.status,took,env\n1,GET,/a,200,0.1,prod\n2,GET,/a,200,0.1,prod\n\
               1,PUT,/b,500,1,test\n1,PUT,/b,200,1.5,prod\n2,PUT,/b,200,1.501,prod\n";
    let lines = csv.lines().skip(1).map(|line| {
        let [id, method, path, status, took, env] = line.split(',').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let (http, took) = (
            json!({ "method": method, "status": status.parse::<u16>().unwrap() }),
            took.parse::<f64>().unwrap(),
        );
        format!("{}\n", json!({ "id": id, "http": http, "path": path, "took": took, "env": env }))
    });
    let spreadsheet = "Traffic;;\r\n\r\n".to_owned()
        + &csv
            .replace(',', ";")
            .replace(";1.", ";1,")
            .replace(";0.", ";0,")
            .replace("took", "TOOK");
    for log in [csv.to_owned(), csv.replace(',', "\t"), spreadsheet, lines.collect()] {
        assert_eq!(monitor(options, rule, &log), [2, 4, 2, 1], "{log}");
    }
}

#[test]
fn sessions_span_files_and_without_a_column_each_file_is_one() {
    let spec = "log L from \"logs/*.csv\", \"logs/1.csv\"\ninvariant i: a, b -> {x}";
    let project = Project::new(&[
        ("spec.tfsm", spec),
        ("logs/1.csv", "session,input,output,time\ns,b,x,2024-01-02\n"),
        ("logs/2.csv", "time,output,input,session\n2024-01-01,x,a,s\n"),
        ("bare/1.csv", "input,output\na,x\nb,y\na,x\n"),
        ("bare/2.csv", "input,output\nb,x\n"),
    ]);
    assert_eq!(figures(&report(&project, "monitor spec.tfsm")), [1, 2, 1, 0]);
    assert_eq!(figures(&report(&project, "monitor spec.tfsm bare/*.csv")), [2, 4, 1, 1]);
}

#[test]
fn lifecycle_rows_merge_in_the_order_in_which_they_began() {
    let log = "session,input,stage,time\ns,b,complete,30\ns,a,schedule,0\ns,a,start,10\ns,b,start,20\n\
               s,a,complete,50\ns,c,complete,60\ns,c,start,60\ns,d,complete,70\ns,e,start,80\n";
    assert_eq!(
        monitor("lifecycle stage", "invariant i: ^ a/?/40, b/?/10, c/?/0, d, e -> ?", log),
        [1, 5, 1, 0]
    );
}

#[test]
fn output_next_answers_each_step_with_the_one_after() {
    let log = "session,input,time\ns,a,0\nt,a,1\ns,b,5\nt,b,9\ns,a,10\n";
    assert_eq!(monitor("output next", "invariant i: a -> {b}/[0, 5]", log), [2, 5, 2, 1]);
    assert_eq!(
        monitor("output next  time time s", "deadline d: a leads to b within 8s", log),
        [2, 5, 2, 0]
    );
}

#[test]
fn a_timeout_ends_a_session_and_partial_turns_the_anchor_off() {
    let (rule, log) =
        ("invariant i: ^ a -> {x}", "session,input,output,time\ns,a,x,0\ns,a,y,10\ns,a,y,21\n");
    assert_eq!(monitor("timeout 10ms", rule, log), [2, 3, 2, 1]);
    assert_eq!(monitor("partial", rule, log), [1, 3, 0, 0]);
}

#[test]
fn silence_begins_when_a_step_ends() {
    let (rule, header) = ("invariant i: a, b -> {x}", "session,input,output,duration,time\n");
    let log = |gap: u64| format!("{header}s,a,x,40,0\ns,b,x,1,{gap}\n");
    assert_eq!(monitor("timeout 30", rule, &log(70)), [1, 2, 1, 0]);
    assert_eq!(monitor("timeout 30", rule, &log(71)), [2, 2, 0, 0]);
    let others: String = (1..20_000).map(|time| format!("{time},c,x,1,{time}\n")).collect();
    let log = format!("{header}s,a,x,20s,0\n{others}s,b,x,1,20010\n");
    assert_eq!(monitor("timeout 30", rule, &log), [20_000, 20_001, 1, 0]);
}

#[test]
fn a_start_row_may_give_the_duration() {
    let log =
        "input,stage,time,duration\na,start,0,50\na,complete,10,\na,start,20,0\na,complete,70,\n";
    assert_eq!(monitor("lifecycle stage", "invariant i: a -> ?/50", log), [1, 2, 2, 0]);
}

#[test]
fn a_filter_that_leaves_out_every_row_is_named() {
    let project = project("where env = prod", "invariant i: a -> {x}", "input,env\na,PROD\n");
    let text = run(&project, "monitor spec.tfsm").stdout;
    assert!(text.contains("`where` left out every row; in the first, `env` is `PROD`"), "{text}");
}

#[test]
fn a_row_for_a_session_that_was_swept_away_is_still_found() {
    let others: String =
        (0..20_000).map(|number| format!("{number},a,x,{}\n", number + 1)).collect();
    let log = format!("session,input,output,time\ns,a,x,0\n{others}s,b,y,5\n");
    assert_eq!(monitor("timeout 10ms", "invariant i: a, b -> {x}", &log), [20_001, 20_002, 1, 1]);
}

#[test]
fn a_late_date_settles_the_order_of_day_and_month() {
    let early = "s,a,01/02/2024\ns,b,02/02/2024\n".to_owned() + &"t,c,03/02/2024\n".repeat(30_000);
    let (rule, log) =
        ("deadline d: a leads to b within 1d", format!("session,input,time\n{early}"));
    assert_eq!(monitor("", rule, &format!("{log}t,c,13/02/2024\n"))[2..], [1, 0]);
    let refused = run(&project("", rule, &log), "monitor spec.tfsm");
    assert!(
        refused
            .stderr
            .contains("log:2: the time `01/02/2024` in column `time` may begin with its day")
    );
}

#[test]
fn ties_are_pointed_out_only_within_a_session_of_a_log_that_runs_backwards() {
    for (rows, is_doubtful) in [
        ("s,c,9 s,b,5 t,a,5 s,a,5", true),
        ("s,c,9 s,b,5 t,a,5 s,a,4", false),
        ("s,c,9 s,b,5 t,a,5 s,a,5 t,a,6", false),
        ("s,b,5 t,a,5 s,a,5", false),
    ] {
        let log = format!("session,input,time\n{}\n", rows.replace(' ', "\n"));
        let project = project("", "deadline d: b leads to c within 1ms", &log);
        for said in [run(&project, "monitor spec.tfsm").stderr, run(&project, "check").stdout] {
            assert_eq!(said.contains("as in line 5"), is_doubtful, "{rows}: {said}");
        }
    }
}

#[test]
fn a_pass_that_may_rest_on_a_misreading_has_a_warning() {
    let rule = "invariant i: pay -> not {500}";
    for (options, log, doubt) in [
        ("", "input,output pay,200 pay,500.0", Some("`\"500.0\"` for `500`")),
        ("", "input,output pay,200 Pay,500", Some("`Pay` for `pay`")),
        ("where env = prod", "input,output,env pay,200,prod a,1,test pay,500,PROD", Some("`PROD`")),
        ("", "case_id,input,output 1,pay,200 2,pay,200", Some("a column `case_id`")),
        ("", "case_id,input,output 1,pay,200 ,pay,200 1,pay,200", None),
        (
            "session case_id  where env = prod",
            "case_id,input,output,env 1,pay,200,prod 1,a,1,test",
            None,
        ),
    ] {
        let project = project(options, rule, &log.replace(' ', "\n"));
        let strict = run(&project, "monitor spec.tfsm --strict");
        assert_eq!(strict.code, i32::from(doubt.is_some()), "{log}");
        assert!(strict.stderr.contains(doubt.unwrap_or_default()), "{}", strict.stderr);
        assert_eq!(run(&project, "monitor spec.tfsm").code, 0);
        assert_eq!(
            project.check("spec.tfsm").codes(),
            Vec::from_iter(doubt.map(|_| "doubtful-log"))
        );
    }
}

#[test]
fn a_doubt_is_in_each_report_unless_it_is_allowed() {
    let (rule, log) = ("invariant i: pay -> not {500}", "input,output\npay,200\nPay,500\n");
    let project = project("", rule, log);
    assert!(
        report(&project, "monitor spec.tfsm")["warnings"][0].as_str().unwrap().contains("`Pay`")
    );
    assert!(
        run(&project, "monitor spec.tfsm --strict --format junit")
            .stdout
            .contains("failures=\"1\"")
    );
    project.write("spec.tfsm", format!("log L from \"log\"  # tacit: allow(doubtful-log)\n{rule}"));
    project.write("logs.tfsm", "log L from \"log\"");
    project
        .write("other.tfsm", format!("import \"logs.tfsm\"  # tacit: allow(doubtful-log)\n{rule}"));
    for spec in ["spec.tfsm", "other.tfsm"] {
        let allowed = run(&project, &format!("monitor {spec} --strict"));
        assert_eq!((allowed.code, &*allowed.stderr), (0, ""), "{spec}");
        assert!(project.check(spec).codes().is_empty(), "{spec}");
    }
}

#[test]
fn standard_input_is_read_if_its_sessions_are_in_order() {
    let project = project("", "invariant i: a, b -> {x}", "");
    let pipe = |log: &str| {
        let mut command = Command::new(TACIT);
        command.args(["monitor", "spec.tfsm", "-"]).current_dir(project.path(""));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(format!("session,input,output,time\n{log}").as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    let (code, text) = pipe("s,a,x,5\nt,a,x,1\ns,b,y,6\n");
    assert!(code == 1 && text.contains("standard input:4"), "{text}");
    let (code, text) = pipe("s,b,x,5\ns,a,x,1\n");
    assert!(
        code == 2 && text.contains("standard input:3: this row is out of time order"),
        "{text}"
    );
}

#[test]
fn what_cannot_be_read_names_its_file_line_and_cause() {
    for (options, log, message) in [
        (
            "",
            "input,duration\na,1\n\nb,fast\n",
            "log:4: the duration `fast` in column `duration` is not a number",
        ),
        ("", "input,duration\na,-1\n", "log:2: the duration `-1` in column `duration` is negative"),
        (
            "",
            "input,time\na,yesterday\n",
            "log:2: the time `yesterday` in column `time` is not a date",
        ),
        ("", "session,input\n,a\n", "log:2: this row has no session"),
        ("", "input,output\na,x\nb\n", "log:3: this row has 1 field, but the header has 2"),
        ("", "{\"input\":\"a\"}\n{\"note\":1}\n", "log:2: this row has no input"),
        (
            "",
            "op,Status\na,x\n",
            "log:1: there is no column `input`; the columns are `op`, `Status`",
        ),
        (
            "session id",
            "input,sid\na,1\n",
            "there is no column `id`; the columns are `input`, `sid`",
        ),
        (
            "output a.c",
            "{\"input\":1,\"a\":{\"b\":2}}\n",
            "there is no column `a.c`; the columns are `input`, `a.b`",
        ),
        ("timeout 1h", "input,output\na,x\n", "there is no column `time`"),
        (
            "lifecycle l",
            "input,l\na,soon\n",
            "log:2: the lifecycle `soon` in column `l` is neither",
        ),
    ] {
        let project = project(options, "", log);
        let (monitored, checked) =
            (run(&project, "monitor spec.tfsm"), run(&project, "check spec.tfsm"));
        assert_eq!((monitored.code, checked.code), (2, 2), "{log}");
        assert!(
            monitored.stderr.contains(message) && checked.stdout.contains(message),
            "{}",
            monitored.stderr
        );
    }
    let unmatched = run(&project("", "", ""), "monitor spec.tfsm *.csv");
    assert!(
        unmatched.code == 2
            && unmatched.stderr.contains("cannot read `*.csv`: there is no such file")
    );
}

/// Enough sessions for silent ones to be swept, and a twin that counts each session by itself.
#[test]
fn the_order_of_rows_changes_no_count() {
    const TIMEOUT: u64 = 40;
    let mut random =
        fastrand::Rng::with_seed(std::env::var("SEED").map_or(1, |it| it.parse().unwrap()));
    let row =
        |time: u64| (time / 4 + random.u64(..20), time, if random.bool() { "a" } else { "b" });
    let mut rows: Vec<_> = (0..40_000).map(row).collect();
    let in_time_order = rows.clone();
    rows.sort_unstable();
    let sessions = || rows.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= TIMEOUT);
    let pairs =
        || sessions().flat_map(|session| session.windows(2)).filter(|pair| pair[0].2 == "a");
    let is_wrong = |pair: &&[(u64, u64, &str)]| pair[1].2 != "b" || pair[1].1 - pair[0].1 > 30;
    let expected =
        [sessions().count(), rows.len(), pairs().count(), pairs().filter(is_wrong).count()];

    let mut shuffled = rows.clone();
    random.shuffle(&mut shuffled);
    for rows in [in_time_order, rows, shuffled] {
        let lines = rows.iter().map(|(session, time, input)| format!("{session},{input},{time}\n"));
        let log = "session,input,time\n".to_owned() + &lines.collect::<String>();
        let found = monitor(
            &format!("output next  timeout {TIMEOUT}"),
            "invariant i: a -> {b}/[0, 30]",
            &log,
        );
        assert_eq!(found, expected.map(|count| count as u64));
    }
}
