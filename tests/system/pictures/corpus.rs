//! Every picture of real machines and charts, also when they are damaged.

use std::path::Path;

use tacit_engine::testing::corpus;
use tacit_engine::{Buffer, File, Host, Plugin, files_under, picture};

use super::words;
use crate::support::repository;

static PLUGINS: &[&dyn Plugin] =
    &[&tacit_timed::Timed, &tacit_charts::Charts, &tacit_eventb::EventB];

/// The words of each picture of a file. Only one with a finding may have none.
fn pictures(path: &Path) -> Vec<Vec<String>> {
    let mut host = Host::new(PLUGINS);
    let file = host.db().file(path);
    let pictures = draw_all(&mut host, file);
    assert!(!pictures.is_empty() || !host.check(&[file]).is_empty(), "{}", path.display());
    pictures
}

fn draw_all(host: &mut Host, file: File) -> Vec<Vec<String>> {
    let path = &file.path(host.db()).to_owned();
    let ids = |db: &dyn tacit_engine::Db, jobs: &mut _| {
        Vec::from_iter(picture::list(db, file, jobs).into_iter().map(|offer| offer.id))
    };
    let ids = host.settle(ids).unwrap();
    let draw = |id: &String| {
        let picture = host.settle(|db, jobs| picture::picture(db, file, Some(id), None, jobs));
        let picture = picture.unwrap().unwrap_or_else(|| panic!("{}: {id}", path.display()));
        assert_eq!(picture.id, *id);
        assert!(
            picture.targets.iter().all(|it| it.file.text(host.db()).get(it.span.range()).is_some())
        );
        assert!(picture.drawing.text().lines().count() > 1);
        words(&picture.drawing.svg())
    };
    ids.iter().map(draw).collect()
}

#[test]
fn every_machine_is_drawn_with_its_size() {
    let Some(folder) = corpus("machines") else { return };
    for row in std::fs::read_to_string(folder.join("expected.tsv")).unwrap().lines().skip(1) {
        let fields: Vec<_> = row.split('\t').collect();
        let words = pictures(&folder.join(fields[0])).remove(0);
        assert!(
            words.contains(&format!("{} states and {} transitions.", fields[1], fields[2])),
            "{row}"
        );
        let is_partial = words.last().unwrap().starts_with("This shows");
        assert_eq!(is_partial, fields[1].parse::<usize>().unwrap() > 80, "{row}");
    }
}

#[test]
fn every_chart_and_finding_is_drawn() {
    let Some(folder) = corpus("charts") else { return };
    let mut paths = files_under(PLUGINS, &folder);
    let studies = folder.join("ltsa").read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.extend(studies.filter(|path| path.extension().is_some_and(|it| it == "xml")));
    let count: usize = paths.iter().map(|path| pictures(path).len()).sum();
    assert!(count > 2 * paths.len(), "{count} pictures of {} files", paths.len());
    eprintln!("{count} pictures of {} files", paths.len());
}

/// `SEED` chooses the damage.
#[test]
fn whatever_a_damaged_file_offers_can_be_drawn() {
    let mut random =
        fastrand::Rng::with_seed(std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap()));
    let folders = [repository().join("docs/examples")].into_iter().chain(corpus("charts"));
    let paths = folders.flat_map(|folder| files_under(PLUGINS, &folder));
    let mut count = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|it| it != "eventb")) {
        let mut host = Host::new(PLUGINS);
        let file = host.db().file(&path);
        let mut text: Vec<_> = file.text(host.db()).chars().collect();
        for _ in 0..4 {
            let start = random.usize(..=text.len());
            let piece: Vec<_> =
                text.drain(start..text.len().min(start + random.usize(..30))).collect();
            let at = random.usize(..=text.len());
            text.splice(
                at..at,
                piece.into_iter().chain(random.choice(['\n', '"', '😀', '<', ',', ':'])),
            );
            let text = String::from_iter(&text).into();
            host.set_buffer(file, Buffer { text, language_id: String::new(), tree: None });
            count += draw_all(&mut host, file).len();
        }
    }
    assert!(count > 20, "{count}");
}
