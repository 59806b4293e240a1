//! A closed pipe, a full disk or a kill leaves users' files whole.

use std::os::unix::fs::{MetadataExt, PermissionsExt};

use super::{assert_says, capped, examples, project_of};

const PRINTING: [&str; 9] = [
    "check boiler",
    "check boiler --format sarif",
    "suggest upload.tfsm",
    "simulate shop/shop.tfsm --sessions 5000",
    "monitor shop/shop.tfsm",
    "render upload.dot",
    "explain race",
    "rules mine bots/users.csv",
    "refine hotel/booking.scenario --to BookingSystemRefined1",
];

#[test]
fn a_reader_that_has_left_is_no_error_and_a_full_disk_is() {
    let project = project_of(&examples());
    for line in PRINTING {
        // Descriptor 4 is a pipe whose only reader has been closed.
        let closed = format!("rm -f p; mkfifo p; exec 3<>p 4>p 3<&-; tacit {line} >&4 2>&4");
        assert_says(&capped(&project, &closed), 0, "");
        assert_says(
            &capped(&project, &format!("tacit {line} >/dev/full")),
            2,
            "cannot write the output",
        );
        assert_says(&capped(&project, &format!("tacit {line} 2>/dev/full")), 0, "");
    }
    assert_says(&capped(&project, "tacit suggest missing.tfsm 2>/dev/full"), 2, "");
    assert_says(&capped(&project, "tacit --help >/dev/full"), 2, "cannot write the output");
}

#[test]
fn a_write_that_fails_or_is_killed_half_way_changes_no_file() {
    let mut files = examples();
    files
        .push(("untidy.tfsm".into(), crate::LAMP.replace(" ->", "  ->") + &"# more\n".repeat(200)));
    files.push(("old.svg".into(), "<svg/>".into()));
    let project = project_of(&files);
    for line in [
        "fmt untidy.tfsm",
        "suggest shop/shop.tfsm --write",
        "learn user shop/shop.tfsm --write",
        "learn user shop/shop.tfsm --update",
        "learn times shop/shop.tfsm --write",
        "render upload.dot -o old.svg",
        "init shop/monday.csv -o new",
        "simulate shop/shop.tfsm -o new",
        "rules mine bots/users.csv -o new",
    ] {
        // Past 512 bytes the system kills a writer or, if that signal is ignored, fails its write.
        assert_says(
            &capped(&project, &format!("trap '' XFSZ; ulimit -f 1; tacit {line}")),
            2,
            "too large",
        );
        assert_says(&capped(&project, "find . -name '*.unfinished' | wc -l | grep -x 0"), 0, "");
        assert!(
            capped(&project, &format!("ulimit -f 1; tacit {line}; echo $? | grep -x 153")).code
                == 0,
            "{line}"
        );
        assert_says(&capped(&project, "find . -name '*.unfinished' -print -delete"), 0, "tacit-");
        files.iter().for_each(|(name, text)| assert_eq!(project.read(name), *text, "{line}"));
        assert!(!project.path("new").exists(), "{line}");
    }
}

#[test]
fn a_rewritten_file_keeps_its_owner_and_mode_and_a_read_only_one_its_text() {
    let project = project_of(&[("a.tfsm".into(), crate::LAMP.into())]);
    let path = &project.path("a.tfsm");
    // Only root can give it away. For others the owner is their own.
    std::os::unix::fs::chown(path, Some(1234), Some(1234)).ok();
    let traits = || path.metadata().map(|it| (it.uid(), it.gid(), it.mode())).unwrap();
    for (mode, code) in [(0o440, 2), (0o750, 0)] {
        std::fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
        let before = traits();
        assert_says(&capped(&project, "tacit suggest a.tfsm --write"), code, "");
        assert_eq!((traits(), project.read("a.tfsm") == crate::LAMP), (before, code == 2));
    }
}
