//! Reads any bytes as a file of some kind, and panics if Tacit does or points outside the text.

#[path = "../../server/lsp/src/framing.rs"]
#[expect(dead_code, reason = "only the way in is fuzzed")]
mod framing;
mod messages;
#[path = "../../server/lsp/src/repair.rs"]
mod repair;

use std::path::Path;
use std::sync::LazyLock;

use tacit_engine::jobs::Jobs;
use tacit_engine::{Buffer, Host, Plugin, Span, codes, findings, ide};

static PLUGINS: &[&dyn Plugin] =
    &[&tacit_timed::Timed, &tacit_charts::Charts, &tacit_eventb::EventB, &tacit_rules::Rules];

/// It holds the model that the example scenarios name. Nothing is written there.
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/examples/hotel");

pub fn read(extension: &str, bytes: &[u8]) {
    match extension {
        "csv" | "jsonl" | "json" | "xes" => {
            run(&tacit_timed::Timed, "learn user", extension, bytes)
        }
        "lsp" => drop(messages::passed_on(bytes)),
        "basket" | "dat" => {
            run(&tacit_rules::Rules, "rules mine --count --max-items 2", extension, bytes)
        }
        _ => edit(extension, &String::from_utf8_lossy(bytes)),
    }
}

/// A command that reads every row. It may refuse the file.
fn run(plugin: &dyn Plugin, line: &str, extension: &str, bytes: &[u8]) {
    static COMMAND: LazyLock<clap::Command> = LazyLock::new(|| {
        clap::Command::new("tacit").subcommands(PLUGINS.iter().flat_map(|it| it.commands()))
    });
    let file = tempfile::NamedTempFile::with_suffix(format!(".{extension}")).expect("a new file");
    std::fs::write(&file, bytes).expect("room on the disk");
    let words = ["tacit"].into_iter().chain(line.split(' ')).map(Path::new).chain([file.path()]);
    let matches = COMMAND.clone().get_matches_from(words);
    let (name, arguments) = matches.subcommand().expect("the line names one");
    plugin.run(&mut Host::new(PLUGINS), name, arguments).ok();
}

/// What an editor asks at a keystroke. No job is run.
fn edit(extension: &str, text: &str) {
    // A path that leaves the folder could have the whole disk searched for logs.
    if text.contains("\"/") || text.contains("../") {
        return;
    }
    let mut host = Host::new(PLUGINS);
    let file = host.db().file(&Path::new(FOLDER).join("made-up").with_extension(extension));
    host.set_buffer(file, Buffer { text: text.into(), language_id: String::new(), tree: None });
    let db = host.db();
    let assert_inside = |span: Span| assert!(text.get(span.range()).is_some(), "{span:?}");
    for found in findings(db, &[file]).diagnostics {
        assert_ne!(found.code, codes::INTERNAL_ERROR.name, "{}", found.message);
        assert!(
            found.location.file.text(db).get(found.location.span.range()).is_some(),
            "{found:?}"
        );
    }
    ide::colours(db, file).into_iter().flatten().for_each(|(span, ..)| assert_inside(span));
    ide::outline(db, file).iter().for_each(|entry| assert_inside(entry.section.span));
    ide::formatting(db, file).into_iter().flatten().for_each(|edit| assert_inside(edit.span));
    let offset = text.floor_char_boundary(text.len() / 2);
    ide::completions(db, file, offset).inspect(|(all, _)| assert_inside(all.span));
    ide::hover(db, file, offset, &mut Jobs::default()).inspect(|hover| assert_inside(hover.span));
    ide::rename(db, file, offset, "renamed").ok();
}

#[test]
fn what_the_fuzzer_has_found_is_read() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("findings");
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        println!("{}", path.display());
        // The kind is in the stem, so that no tool takes the file for one of that kind.
        let extension = path.file_name().unwrap().to_str().unwrap().split('_').next().unwrap();
        read(extension, &std::fs::read(&path).unwrap());
    }
}
