use std::io::Write;

use tacit_engine::Host;
use tacit_engine::command::Outcome;

const CONTEXT: &str = r#"<org.eventb.core.contextFile version="3">
<org.eventb.core.carrierSet name="a" org.eventb.core.identifier="SEATS"/>
</org.eventb.core.contextFile>"#;

const MACHINE: &str = "machine Sales sees Hall variables sold invariants @t sold ⊂ SEATS
events event INITIALISATION then @a sold :∈ ℙ(SEATS) end event idle end end";

fn explore_archive(entries: &[(&str, &str)]) -> String {
    let file = tempfile::Builder::new().suffix(".zip").tempfile().unwrap();
    let mut archive = zip::ZipWriter::new(file.as_file());
    for (name, text) in entries {
        let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
        archive.start_file(*name, options).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    let command = super::all().remove(0);
    let arguments = command.get_matches_from(["explore", file.path().to_str().unwrap()]);
    match super::run(&mut Host::new(&[&crate::EventB]), "explore", &arguments) {
        Ok(Outcome::Done(text) | Outcome::Faults(text)) => text,
        Ok(Outcome::Broken(errors)) => panic!("an archive has no lines to show: {errors:?}"),
        Err(error) => error.to_string(),
    }
}

#[test]
fn findings_in_an_archive_name_its_entries() {
    let with = |machine| {
        explore_archive(&[
            ("hall/Hall.buc", CONTEXT),
            ("hall/Sales.bumx", machine),
            ("__MACOSX/hall/._Hall.buc", "?"),
        ])
    };
    let (found, broken) = (with(MACHINE), MACHINE.replace("sold ⊂", "sould ⊂"));
    assert!(found.contains("--> hall/Sales.bumx:1:51") && found.contains("4 states"), "{found}");
    assert!(with(&broken).starts_with("hall/Sales.bumx:1:"));
}

#[test]
fn a_vast_or_ambiguous_archive_is_refused() {
    let half = " ".repeat((32 << 20) + 1);
    assert!(
        explore_archive(&[("A.bum", &half), ("B.bum", &half)]).contains("over the limit of 64 MiB")
    );
    assert!(
        explore_archive(&[("a/Hall.buc", CONTEXT), ("b/Hall.buc", CONTEXT)]).contains("holds both")
    );
}
