//! What `tacit rules mine` says beside its result: what it guessed, and how good the rules are.

use tacit_engine::command;
use tacit_engine::wording::{count, list};
use tacit_records::Source;

use crate::analysis::calibrated::{Calibrated, Calibration, LEAST_ROWS, Trial};
use crate::analysis::classic::Counts;
use crate::model::{Column, Observations, Place, Treatment};
use crate::present::names::quoted;
use crate::present::words::{percent, unit};

pub(super) fn print(notes: impl IntoIterator<Item = String>) {
    notes.into_iter().for_each(command::note);
}

pub(super) fn on_rows(observations: &Observations, sources: &[Source]) -> Vec<String> {
    let note = |(Place { file, line, .. }, warning): &(Place, String)| {
        format!("warning: {}:{line}: {warning}", sources[*file as usize].name())
    };
    observations.doubts.iter().map(note).collect()
}

pub(super) fn on_columns(observations: &Observations) -> Vec<String> {
    let named = |is_it: &dyn Fn(&Column) -> bool| {
        let names = observations
            .columns
            .iter()
            .filter(|column| is_it(column))
            .map(|column| quoted(&column.name));
        Some(list(names, "and")).filter(|names| !names.is_empty())
    };
    let ignored = named(&|column| column.is_guessed && column.treatment == Treatment::Ignored);
    let cut = named(&|column| column.is_guessed && matches!(column.treatment, Treatment::Cut(_)));
    let session = named(&|column| {
        observations.sessions.is_none()
            && column.treatment == Treatment::Kept
            && ["session", "case", "trace"]
                .iter()
                .any(|word| column.name.to_lowercase().starts_with(word))
    });
    let notes = [
        ignored.map(|names| format!("note: left out {names}, which would not repeat in new data; `--keep COLUMN` keeps one")),
        cut.map(|names| format!("note: cut {names} into low and high at the median; `--cut COLUMN=NUMBER`, `--keep COLUMN` or `--ignore COLUMN` changes that")),
        session.map(|names| format!("note: each row is an observation; if this is a log, `--session` with {names} makes one of each session")),
    ];
    notes.into_iter().flatten().collect()
}

pub(super) fn on_classic(counts: Counts) -> Option<String> {
    (counts.positive + counts.negative == 0).then(|| {
        let found = count(counts.itemsets as usize, "frequent itemset");
        format!("warning: no rule came of the {found}; lower `--leverage`, `--confidence` or `--support`")
    })
}

/// In sentences that suit a comment too.
pub(super) fn trial(trial: Trial, unit: &str) -> Vec<String> {
    let (alarms, caught) = (percent(trial.false_alarms), percent(trial.caught));
    let figures = format!(
        "Of {} held out, {alarms} were false alarms. With their outputs swapped, {caught} were caught.",
        count(trial.rows, unit)
    );
    let verdict = (!trial.beats_chance).then(|| "These rules do no better than chance.".to_owned());
    std::iter::once(figures).chain(verdict).collect()
}

pub(super) fn on_calibration(
    asked: &Calibrated<'_>,
    calibration: &Calibration,
    has_top: bool,
) -> Vec<String> {
    let Calibration { rules, found, max_given, trial: tried, .. } = calibration;
    let (unit, rows) = (unit(asked.observations), asked.observations.rows.len());
    let mut notes = Vec::new();
    if *max_given < asked.max_given {
        let items = count(*max_given, "item");
        notes.push(format!("note: with so many columns, a rule's left side has at most {items}; name the `--inputs` and `--outputs` for longer ones"));
    }
    if !has_top && rules.len() == asked.top && *found > asked.top {
        notes.push(format!(
            "note: these are the best {} of {found} rules; `--top N` keeps more or fewer",
            asked.top
        ));
    }
    if rules.is_empty() {
        let advice = match rows < 4 * LEAST_ROWS as usize {
            true => format!(
                "A rule needs {LEAST_ROWS} {unit}s to rest on, and there are only {rows} in all. Gather more, or try `--method classic`."
            ),
            false => format!(
                "Nothing holds {} of the time. Try other `--inputs` and `--outputs`, or a lower `--confidence`.",
                percent(asked.criteria.thresholds().confidence.to_f64())
            ),
        };
        notes.push(format!(
            "warning: no rule was found, so a test would do no better than chance.\n{advice}"
        ));
        return notes;
    }
    if asked.false_alarms.to_f64() * ((tried.rows + 1) as f64) < 1.0 {
        let rate = percent(1.0 / (tried.rows + 1) as f64);
        notes.push(format!(
            "warning: with so few {unit}s, up to {rate} of new ones may be false alarms"
        ));
    }
    let lines = trial(*tried, unit);
    notes.push(format!("note: {}. {}", count(rules.len(), "rule"), lines[0]));
    if !tried.beats_chance {
        notes.push("warning: these rules do no better than chance, so a suspicious row would mean little.\nTry other `--inputs` and `--outputs`, or more data.".to_owned());
    }
    notes
}
