//! Keeps a window up with its files, reading only what they have gained.

use tacit_engine::Stamp;
use tacit_records::{Bookmark, Error};

use super::{Pass, Plan, Progress, Reader, sources};
use crate::model::Observations;

#[derive(Default)]
pub struct Follower(Option<Followed>);

struct Followed {
    reader: Reader,
    stamps: Vec<Stamp>,
    /// Where the last file ended, if it can be read on from there.
    bookmark: Option<Bookmark>,
}

impl Follower {
    /// Gives what reading the files afresh would. It does so if they have done anything but grow at
    /// the end of the last, or be joined by later ones.
    pub fn catch_up(
        &mut self,
        stamps: &[Stamp],
        plan: &Plan,
        progress: Progress<'_>,
    ) -> Result<Observations, Error> {
        let sources = sources(stamps);
        let is_continued = |old: &Followed| {
            let Some((last, earlier)) = old.stamps.split_last() else { return false };
            let has_grown = |now: &Stamp| {
                now.spelling == last.spelling
                    && old.bookmark.as_ref().is_some_and(|it| it.fits(&sources[earlier.len()]))
            };
            old.reader.plan == *plan
                && stamps.starts_with(earlier)
                && stamps.get(earlier.len()).is_some_and(|now| now == last || has_grown(now))
        };
        // Taken out, so that a failure leaves nothing half read.
        let fresh =
            || Followed { reader: Reader::new(plan.clone()), stamps: Vec::new(), bookmark: None };
        let Followed { mut reader, stamps: old, mut bookmark } =
            self.0.take().filter(is_continued).unwrap_or_else(fresh);
        let first = old.len() - usize::from(!stamps.starts_with(&old));
        let mut pass = Pass::over(&sources[first..], progress);
        for (index, source) in sources.iter().enumerate().skip(first) {
            let start = bookmark.take().filter(|_| index < old.len());
            let bytes = reader
                .read(source, start.as_ref(), &mut pass)?
                .filter(|_| index + 1 == sources.len());
            bookmark = bytes.and_then(|bytes| start.unwrap_or_default().advanced(source, bytes));
        }
        reader.slide();
        self.0 = Some(Followed { reader: reader.clone(), stamps: stamps.to_vec(), bookmark });
        reader.finish()
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use fastrand::Rng;
    use proptest::prelude::*;
    use tacit_engine::Listed;
    use tacit_engine::jobs::Fingerprint;
    use tacit_engine::testing::property_config;

    use super::*;
    use crate::model::Schema;

    fn plan(window: usize) -> Plan {
        Plan {
            schema: Schema { window: NonZeroUsize::new(window), ..Schema::default() },
            guesses: true,
            ..Plan::default()
        }
    }

    #[test]
    fn only_what_was_added_is_read() {
        let (folder, mut follower) = (tempfile::tempdir().unwrap(), Follower::default());
        let mut rows_read = |text: &str| {
            std::fs::write(folder.path().join("a.dat"), text).unwrap();
            let mut rows = 0;
            let count = &mut |_, _| {
                rows += crate::reading::REPORT_INTERVAL;
                true
            };
            follower.catch_up(&Listed::of(folder.path(), "*").files, &plan(10), count).unwrap();
            rows
        };
        let text = "apple pear\n".repeat(30_000);
        assert!(rows_read(&text) > 29_000);
        assert!((1000..3000).contains(&rows_read(&(text.clone() + &"fig\n".repeat(2000)))));
        assert!(rows_read(&(text.replacen('a', "b", 1) + &"fig\n".repeat(2001))) > 31_000);
    }

    proptest! {
        #![proptest_config(property_config(10))]

        #[test]
        fn following_equals_reading_afresh(seed: u64) {
            let (mut random, folder) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
            let (kind, ending) = (["csv", "basket", "jsonl"][random.usize(..3)], ["\n", "\r\n"][random.usize(..2)]);
            let (plan, mut follower) = (plan(random.usize(1..3000)), Follower::default());
            let (mut text, mut number) = (String::new(), 0);
            for _ in 0..6 {
                match random.u8(..8) {
                    0 => (text, number) = (String::new(), number + 1),
                    1 => text.clear(),
                    2 => text = text.replacen("pad", "dab", usize::MAX),
                    _ => {}
                }
                let least = if text.is_empty() { 2500 } else { 1 };
                text += &if text.is_empty() && kind == "csv" { format!("a,b{ending}") } else { ending.to_owned() };
                for _ in 0..random.usize(least..least + 1500) {
                    let (a, b) = (random.u8(..40), "pad".repeat(random.usize(35..38)));
                    text += &if kind == "jsonl" { format!("{{\"a\": {a}, \"b\": \"{b}\"}}{ending}") } else { format!("{a},{b}{ending}") };
                }
                text.truncate(text.len() - if random.u8(..5) == 0 { ending.len() } else { 0 });
                std::fs::write(folder.path().join(format!("{number}.{kind}")), &text).unwrap();
                let stamps = Listed::of(folder.path(), "*").files;
                let followed = follower.catch_up(&stamps, &plan, &mut |_, _| true).unwrap();
                let afresh = crate::reading::read(&sources(&stamps), plan.clone(), &mut |_, _| true).unwrap();
                prop_assert_eq!(Fingerprint::of(&followed), Fingerprint::of(&afresh));
            }
        }
    }
}
