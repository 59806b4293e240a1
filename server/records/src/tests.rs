use std::io::Write;

use proptest::collection::vec;
use proptest::prelude::*;
use tacit_engine::testing::property_config;

use super::*;
use crate::window::{MAX_RECORD_BYTES, Window};

/// Each row as its line and the named cells, or the error without the file's name.
fn rows(bytes: impl AsRef<[u8]>, columns: &[&str]) -> Result<Vec<String>, String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    let source = Source::File(file.path().to_owned(), String::new());
    let read = || {
        let (mut table, mut rows) =
            (Table::open(&source, columns, Default::default())?, Vec::new());
        let mut select = |name| table.select(name)?.ok_or_else(|| table.missing_column(name));
        let places = columns.iter().map(|name| select(name)).collect::<Result<Vec<_>, Error>>()?;
        table.read(|row| {
            let cells: Vec<_> =
                places.iter().map(|&at| String::from_utf8_lossy(row.cell(at))).collect();
            rows.push(format!("{} {}", row.line, cells.join("|")));
            Ok(())
        })?;
        Ok(rows)
    };
    read().map_err(|error: Error| error.to_string())
}

#[test]
fn a_table_reads_alike_however_it_was_saved() {
    let clean = "id,step,note\n1,pay,é\n2,\"a,b\",\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all(clean.as_bytes()).unwrap();
    for saved in [
        clean.into(),
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        "ID;Step;NOTE\n1; pay ;é\n2;a,b;".into(),
        "id\tstep\tnote\t\n1\tpay\té\t\n2\ta,b\t\t\n\n\t\t\t\n".into(),
        utf16,
        gzipped.finish().unwrap(),
    ] {
        assert_eq!(rows(saved, &["step", "note"]).unwrap(), ["2 pay|é", "3 a,b|"]);
    }
    let titled =
        "Steps, May 2024;;\n\nid;step;note\n1;pay;\"two\nlines\"\n;;\nid;step;note\n2;go;\n";
    assert_eq!(rows(titled, &["step"]).unwrap(), ["4 pay", "8 go"]);
    assert_eq!(rows(titled, &[]).unwrap(), ["4 ", "8 "]);
}

#[test]
fn a_fault_names_its_line_and_cause() {
    let fault = |text: &str| rows(text, &["a"]).unwrap_err();
    assert_eq!(fault("a,b\n1,2\n3\n"), ":3: this row has 1 field, but the header has 2");
    assert_eq!(fault("a,b\n1,2\n3,4,5\n"), ":3: this row has 3 fields, but the header has 2");
    assert_eq!(fault("a,b\n1,2\n\"3,4\n5,6\n"), ":3: a quote in this row is never closed");
    assert_eq!(fault("x,y\n1,2\n"), ":1: there is no column `a`; the columns are `x`, `y`");
    assert_eq!(fault("a,a\n1,2\n"), ":1: several columns are called `a`");
    assert!(
        fault("{\"a\":1}\n\n{\"a\":2\n{\"a\":3}\n")
            .starts_with(":3: this record is not valid JSON")
    );
    assert_eq!(fault("{\"a\":1}\n7\n"), ":2: expected a JSON object");
    assert!(fault("<log>\n<trace>\n<event>").starts_with(":3: the XML ends too soon"));
    assert!(fault("<html/>").contains("begins with `<log>`"));
    assert!(fault(&format!("<log>{}", "<a>".repeat(300))).contains("200 deep"));
    assert!(fault("{\"resourceSpans\": [\n{\"scopeSpans\": [").contains("cut short"));
    assert!(fault("PK\x03\x04\0\0").contains("not text"));
}

#[test]
fn a_record_may_be_as_long_as_the_limit() {
    let table = |length: usize| format!("a,b\n1,2\n3,{}\n4,5\n", "x".repeat(length - 2));
    assert_eq!(rows(table(MAX_RECORD_BYTES), &["a"]).unwrap(), ["2 1", "3 3", "4 4"]);
    assert!(
        rows(table(MAX_RECORD_BYTES + 1), &["a"])
            .unwrap_err()
            .starts_with(":3: this record is over")
    );
    let long = "x".repeat(MAX_RECORD_BYTES + (1 << 20));
    for text in [format!("{{\"a\":\"{long}\"}}"), format!("<log><a b=\"{long}\"/></log>")] {
        let error = rows(text, &["a"]).unwrap_err();
        assert!(error.contains("16 MiB"), "{error}");
    }
}

#[test]
fn json_paths_reach_into_objects() {
    let lines =
        "{\"http\":{\"status\":200},\"Op\":\"a\\u00e9\"}\r\n\n{\"http.status\":null,\"op\":true}";
    assert_eq!(rows(lines, &["op", "http.status"]).unwrap(), ["1 aé|200", "3 true|"]);
    assert_eq!(rows("[\n {\n  \"a\": 1\n },\n {\"a\": 2}\n]", &["a"]).unwrap(), ["2 1", "5 2"]);
}

#[test]
fn xes_events_carry_their_trace() {
    let log = r#"<?xml version="1.0"?><log><global><string key="concept:name" value="no"/></global>
        <trace><event><string key="concept:name" value="a &amp; b"><int key="concept:name" value="7"/></string></event>
        <event/><string key="concept:name" value="t1"/></trace></log>"#;
    assert_eq!(rows(log, &["case:concept:name", "concept:name"]).unwrap(), ["2 t1|a & b", "3 t1|"]);
}

#[test]
fn otlp_gives_server_spans_or_else_roots_in_order() {
    let export = |kind: u8| {
        format!(
            r#"{{"resourceSpans":[{{"resource":{{"attributes":[{{"key":"session.id","value":{{"stringValue":"s"}}}}]}},
            "scopeSpans":[{{"spans":[{{"traceId":"t","name":"root","startTimeUnixNano":9,"endTimeUnixNano":"12","status":{{"code":2}}}},
            {{"traceId":"t","parentSpanId":"1","name":"GET","kind":{kind},"startTimeUnixNano":"7","endTimeUnixNano":"8",
              "attributes":[{{"key":"http.status_code","value":{{"intValue":"404"}}}}]}}]}}]}}]}}
            {{"resourceSpans":[{{"scopeSpans":[{{"spans":[{{"traceId":"u","name":"early","kind":{kind},"startTimeUnixNano":"1"}}]}}]}}]}}"#
        )
    };
    let columns = ["session", "input", "output", "duration"];
    assert_eq!(rows(export(2), &columns).unwrap(), ["5 u|early|UNSET|", "3 s|GET|404|1ns"]);
    assert_eq!(rows(export(1), &columns).unwrap(), ["5 u|early|UNSET|", "2 s|root|ERROR|3ns"]);
}

#[test]
fn durations_are_exact() {
    let read = |text: &str, mark| parse_duration(text.as_bytes(), 1_000_000, mark);
    for text in [
        "1234.5",
        "1234.4999999999998",
        "1234,5",
        "1,234.5",
        "1.234,5",
        "1 234,5",
        "1.2345e3",
        "1.2345 s",
        "0:00:01.2345",
        "+1234.50000000001",
    ] {
        assert_eq!(read(text, None), Ok(1_234_500_000), "{text}");
    }
    assert_eq!(read("1,234", Some(DecimalMark::Comma)), Ok(1_234_000));
    assert_eq!(read("1.234", Some(DecimalMark::Comma)), Ok(1_234_000_000));
    assert_eq!(read("1,234", Some(DecimalMark::Point)), Ok(1_234_000_000));
    assert!(read("1,234", None).unwrap_err().contains("decimal comma"));
    for text in ["1.02:00:05", "26:00:05", "1 day, 2:00:05", "1 days 02:00:05"] {
        assert_eq!(read(text, None), Ok(93_605_000_000_000), "{text}");
    }
    for text in ["-1", "-0:00:05", "-1.00:00:05"] {
        assert_eq!(read(text, None), Err("is negative"), "{text}");
    }
    for text in
        ["", ".", "fast", "1.2.3", "NaN", "1e99", "3 apples", "1.5:00:00", "0:1.5:00", "0:-0:05"]
    {
        assert!(read(text, None).is_err(), "{text}");
    }
}

#[test]
fn a_moment_has_many_spellings() {
    let read = |text: &str| Clock::default().parse(text.as_bytes());
    for text in [
        "2014-10-22T14:15:41Z",
        "2014/10/22 14:15:41.000",
        "2014-10-22T16:15:41+02:00",
        "2014-10-22 09:15:41 -0500",
        "2014-10-22t14:15:41 UTC",
        "22.10.2014 14:15:41",
        "10/22/2014 2:15:41 PM",
        "22/10/14 14:15:41",
        "22/Oct/2014:14:15:41 +0000",
        "Wed, 22 Oct 2014 14:15:41 GMT",
        "Wed Oct 22 14:15:41 2014",
        "October 22nd, 2014 at 2:15:41pm",
        "20141022T141541Z",
        "20141022T161541.000+0200",
        "20141022 14:15:41",
        "20141022141541",
        "20141022141541000",
        "2014-10-22 16:15:41 +0200 CEST",
        "2014-10-22 14:15:41 +0000 UTC m=+0.001",
        "1413987341",
        "1413987341000",
        "1413987341000000000",
    ] {
        assert_eq!(read(text), Ok(1_413_987_341_000_000_000), "{text}");
    }
    assert_eq!(read("250"), Ok(250_000_000));
    assert_eq!(read("01/02/2024"), Err(TimeError::Ambiguous));
    for text in [
        "2014-02-30",
        "14:15:41",
        "soon",
        "2014-10-22 25:00:00",
        "0001-01-01",
        "2014-10-22 14:15 CEST",
    ] {
        std::assert_matches!(read(text), Err(TimeError::Invalid(_)), "{text}");
    }
}

#[test]
fn digits_that_may_be_dates_are_read_rightly_or_refused() {
    // The milliseconds between the last two.
    let gap = |cells: &str| {
        let mut clock = Clock::default();
        let moments = cells.split(' ').map(|cell| clock.parse(cell.as_bytes()));
        let moments = moments.collect::<Result<Vec<_>, _>>().map_err(|it| format!("{it:?}"))?;
        Ok::<_, String>((moments[moments.len() - 1] - moments[moments.len() - 2]) / 1_000_000)
    };
    for (cells, milliseconds) in [
        ("202401151000 202401151030", 1_800_000),
        ("20240131 20240201", 86_400_000),
        ("20240115T1000 20240115T1001", 60_000),
        ("201203151030 201203151031", 60_000),
        ("1705121230 1705121231", 1000),
        ("0 45306 45308", 2),
        ("7 20240115 20240117", 2),
        ("0 500000000 1705312800 1705312801", 1),
        ("0 1705312800000 1705312800001", 1),
        ("15/01/24 16/01/24", 86_400_000),
        ("31-12-23 01-01-24", 86_400_000),
    ] {
        assert_eq!(gap(cells), Ok(milliseconds), "{cells}");
    }
    for (cells, cause) in [
        ("45306 45308", "days"),
        ("45365.4167 45366", "days"),
        ("240115 240116", "may be a date"),
        ("2401151000 2401151200", "a date and time"),
        ("240115100000 240115120000", "a date and time"),
        ("20240115.1000 20240115.1200", "a date and time"),
        ("638409096000000000 638409168000000000", ".NET"),
        ("093000 100000", "a time of day"),
        ("2024011510 2024011511", "may be a date"),
        ("20240115 20240199", "is no date"),
        ("0 1705312800", "another unit"),
        ("1705312800000 1705312800", "another unit"),
        ("24-01-15 24-01-16", "its year"),
        ("23/12/31 24/01/01", "its year"),
    ] {
        assert!(gap(cells).unwrap_err().contains(cause), "{cells}");
    }
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    for text in [
        "a,b,c\n1,2,\"hi\n3,4,x\n5,6,5\" disk\n",
        "a,b,c\n1,2,\"hi\n3,4,x\n5,6,\"y\"\n",
        "a\tb\tc\n1\t2\t\"hi\n3\t4\tx\n5\t6\tdisk 5\"\n",
    ] {
        let error = rows(text, &["a"]).unwrap_err();
        assert!(error.starts_with(":2: a quote") && error.contains("line 4"), "{error}");
    }
    let spaced = "a, b, c\n\"1\" , \"x, \"\"y\"\"\", \"two\nlines\" \n2, 5\" disk,\n";
    assert_eq!(rows(spaced, &["a", "b"]).unwrap(), ["2 1|x, \"y\"", "4 2|5\" disk"]);
}

#[test]
fn a_repeated_header_is_no_row() {
    for repeat in ["\u{feff}id,op", "ID,Op", "\u{feff}\"id\",\"op\""] {
        let text = format!("\u{feff}id,op\n1,a\n{repeat}\nop,op\n");
        assert_eq!(rows(text, &["id", "op"]).unwrap(), ["2 1|a", "4 op|op"]);
    }
    let error = rows("id,op\n1,a\nop,id\nb,2\n", &["id", "op"]).unwrap_err();
    assert!(error.starts_with(":3: this header has its columns in another order"), "{error}");
}

#[test]
fn a_file_that_is_cut_short_is_called_so() {
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all(b"a,b\n1,2\n3,4\n").unwrap();
    let gzipped = gzipped.finish().unwrap();
    for bytes in [
        &gzipped[..gzipped.len() - 12],
        &gzipped[..gzipped.len() - 2],
        b"{\"a\":1}\n{\"a\":\"x",
        b"{\"a\":1}\n{\"a\":tr",
        b"{\"a\":\"x\n{\"a\":1}\n",
    ] {
        let error = rows(bytes, &["a"]).unwrap_err();
        assert!(error.contains("cut short"), "{error}");
    }
}

proptest! {
    #![proptest_config(property_config(500))]

    #[test]
    fn rows_are_split_as_the_csv_crate_splits_them(text in "[ab,,\"\n\r]{0,200}\n", padding in 0..2_usize) {
        // The padding moves the end of the first block into the text.
        let text = "\n".repeat(padding * ((256 << 10) - 100)) + &text;
        let (mut window, mut ours) = (Window::new(Box::new(std::io::Cursor::new(text.clone()))), Vec::new());
        let ending = delimited::split(&mut window, b',', |row| {
            ours.push((row.line, row.cells().map(<[u8]>::to_vec).collect::<Vec<_>>()));
            Ok(())
        });
        let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
        let mut theirs = Vec::new();
        for record in reader.byte_records().map(Result::unwrap) {
            let rest = text[record.position().unwrap().byte() as usize..].trim_start_matches(['\r', '\n']);
            let line = 1 + text[..text.len() - rest.len()].replace("\r\n", "\n").matches(['\r', '\n']).count();
            theirs.push((line as u64, record.iter().map(|cell| cell.trim_ascii().to_vec()).collect::<Vec<_>>()));
        }
        // That crate takes the end of the file for a closing quote, and reads on after a stray one.
        match ending {
            Err(Halt::Fault(Some(line), _)) => {
                theirs.truncate(theirs.partition_point(|(start, _)| *start <= line) - 1);
            }
            ending => prop_assert!(ending.is_ok()),
        }
        theirs.retain(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()));
        prop_assert_eq!(ours, theirs);
    }

    #[test]
    fn sorting_on_disk_is_stable(keys in vec(-5..5_i64, 0..200), run_bytes in 1..2000_usize) {
        let mut expected: Vec<_> = keys.into_iter().zip(0_u8..).map(|(key, n)| (key, vec![n; n as usize % 3])).collect();
        let (mut sorter, mut sorted) = (Sorter::with_runs_of(run_bytes), Vec::new());
        expected.iter().for_each(|(key, record)| sorter.push(*key, record).unwrap());
        let visit = |key, record: &[u8]| {
            sorted.push((key, record.to_vec()));
            Ok::<_, ()>(())
        };
        sorter.drain(visit).unwrap().unwrap();
        expected.sort_by_key(|(key, _)| *key);
        prop_assert_eq!(sorted, expected);
    }

    #[test]
    fn no_cell_makes_a_reader_panic(cell in "[0-9:/.,eTZé +-]{0,30}") {
        let (moment, duration) = (Clock::default().parse(cell.as_bytes()), parse_duration(cell.as_bytes(), 1000, None));
        prop_assert!(cell.contains(|it: char| it.is_ascii_digit()) || moment.is_err() && duration.is_err());
    }
}
