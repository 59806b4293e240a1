//! Rules files in the language server.

use serde_json::json;

use super::users;
use crate::support::{Client, Project};

fn titles(client: &mut Client, uri: &str) -> Vec<String> {
    client.lenses(uri).iter().map(|lens| lens["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn figures_and_staleness_follow_the_window() {
    let (project, mut client) = (Project::new(&[]), Client::new());
    let uri = &project.uri("a.tacit-rules");
    client.open(
        uri,
        "tacit-rules",
        "observations A from \"a.dat\" { window 100 }\nexpect {a} => {b}\n",
    );
    client.expect_codes(uri, &["missing-observations"]);

    let rows = "a b\nc\n".repeat(50_000);
    project.write("a.dat", &rows);
    client.expect_codes(uri, &[]);
    let lenses = titles(&mut client, uri);
    assert_eq!(lenses[0], "100 rows, 3 items");
    assert_eq!(lenses[2], "Support 50%, confidence 100%, leverage +0.250: holds in 50 of 50 rows");

    project.write("a.dat", rows + &"a\n".repeat(60));
    let stale = client.expect_codes(uri, &["rule-stale"]).remove(0);
    assert_eq!([&stale["data"]["holds"], &stale["data"]["applies"]], [20, 80]);
    let fix = client.actions(uri, "expect", Some("quickfix")).remove(0);
    client.apply(&fix["edit"]);
    assert_eq!(client.text(uri), "observations A from \"a.dat\" { window 100 }\n");
}

#[test]
fn mined_rules_are_inserted_best_first_with_their_cuts() {
    let (project, mut client) = (Project::new(&[("a.csv", &users(1000, 1))]), Client::new());
    let uri = &project.uri("a.tacit-rules");
    client.open(
        uri,
        "tacit-rules",
        "observations Users from \"a.csv\" {\r\n\toutputs network\r\n}\r\n",
    );
    let mut gains = Vec::new();
    for _ in 0..2 {
        let action = client.actions(uri, "Users", None).remove(0);
        let title = action["title"].as_str().unwrap();
        gains.push(title.split(['+', '%']).nth(1).expect(title).parse::<f64>().unwrap());
        client.apply(&action["edit"]);
    }
    let text = client.text(uri).to_owned();
    assert!(gains[0] >= gains[1] && gains[1] > 5.0, "{gains:?}");
    assert!(
        text.contains("\r\n\tcut network at ") && text.matches("\r\nexpect {").count() == 2,
        "{text}"
    );
    project.write("a.tacit-rules", &text);
    assert_eq!(project.check("a.tacit-rules").codes(), [""; 0]);

    client.replace(uri, "\r\nexpect {", "\r\nexpect {open=yes} => {net}\r\nexpect {");
    client.expect_codes(uri, &["unknown-name"]);
    let position = client.position(uri, client.text(uri).find("net}").unwrap() + 3);
    let list = client.request(
        "textDocument/completion",
        json!({"textDocument": {"uri": uri}, "position": position}),
    );
    let mut labels = Vec::from_iter(
        list["items"].as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap()),
    );
    labels.sort_unstable();
    assert_eq!(labels, ["network=high", "network=low"]);
}
