//! What `tacit rules test` prints.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::io::{self, Write};

use serde::Serialize;
use tacit_engine::command::Format;
use tacit_engine::wording::count;
use tacit_records::Source;

use crate::analysis::judge::{Decision, Judge, Judgement, Verdict};
use crate::model::{Observations, Place};
use crate::present::names::quoted;
use crate::present::words::{percent, unit};
use crate::syntax::{RulesFile, print};

/// How many of a row's broken rules the text names.
const MAX_LISTED: usize = 5;

#[derive(Default, Serialize)]
pub(super) struct Summary {
    plausible: usize,
    pub suspicious: usize,
    pub untested: usize,
}

#[derive(Serialize)]
struct VerdictJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<&'a str>,
    verdict: Verdict,
    broken: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
}

pub(super) struct Printer<'a> {
    pub written: &'a RulesFile,
    pub observations: &'a Observations,
    pub sources: &'a [Source],
    pub decision: Decision,
    pub place_of: &'a dyn Fn(usize) -> String,
    /// Of the rules that have been broken.
    pub texts: Vec<OnceCell<String>>,
    pub summary: Summary,
}

impl Printer<'_> {
    pub(super) fn print(
        &mut self,
        judge: &Judge<'_>,
        format: Format,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        out.write_all(if format == Format::Json { b"{\"verdicts\":[\n" } else { b"" })?;
        judge.judge(&self.observations.rows, |row, judgement| {
            *match judgement.verdict {
                Verdict::Plausible => &mut self.summary.plausible,
                Verdict::Suspicious => &mut self.summary.suspicious,
                Verdict::Untested => &mut self.summary.untested,
            } += 1;
            match format {
                Format::Json => self.json(row, &judgement, out),
                Format::Text if judgement.verdict == Verdict::Suspicious => {
                    self.text(row, &judgement, out)
                }
                Format::Text => Ok(()),
            }
        })?;
        if format == Format::Json {
            return writeln!(out, "\n],\"summary\":{}}}", serde_json::to_string(&self.summary)?);
        }
        let (Summary { plausible, suspicious, untested }, rows) =
            (&self.summary, self.observations.rows.len());
        let (all, share) =
            (count(rows, unit(self.observations)), percent(*suspicious as f64 / rows as f64));
        writeln!(
            out,
            "{all}: {plausible} plausible, {suspicious} suspicious ({share}), {untested} untested"
        )
    }

    /// The weightiest first.
    fn broken(&self, judgement: &Judgement<'_>) -> Vec<usize> {
        let all = judgement.broken.iter().filter(|_| judgement.verdict == Verdict::Suspicious);
        let mut broken = Vec::from_iter(all.map(|&index| index as usize));
        broken.sort_by_key(|&index| self.written.rules[index].expectation.weight.map(Reverse));
        broken
    }

    fn rule(&self, index: usize) -> &str {
        self.texts[index].get_or_init(|| print::rule(&self.written.rules[index].expectation.rule))
    }

    fn session(&self, row: usize) -> Option<&str> {
        Some(self.observations.sessions.as_ref()?.get(row as u32))
    }

    fn json(&self, row: usize, judgement: &Judgement<'_>, out: &mut dyn Write) -> io::Result<()> {
        let Place { file, line, .. } = self.observations.places[row];
        let verdict = VerdictJson {
            file: (self.sources.len() > 1).then(|| self.sources[file as usize].name()),
            line,
            session: self.session(row),
            verdict: judgement.verdict,
            broken: self.broken(judgement).into_iter().map(|index| self.rule(index)).collect(),
            score: matches!(self.decision, Decision::Above(_)).then(|| judgement.score.to_f64()),
        };
        out.write_all(if row == 0 { b"" } else { b",\n" })?;
        out.write_all(&serde_json::to_vec(&verdict)?)
    }

    fn text(&self, row: usize, judgement: &Judgement<'_>, out: &mut dyn Write) -> io::Result<()> {
        let (Place { file, line, .. }, broken) =
            (self.observations.places[row], self.broken(judgement));
        let session =
            self.session(row).map_or(String::new(), |name| format!(" session {}", quoted(name)));
        let score = match self.decision {
            Decision::Above(threshold) if judgement.score > threshold => {
                format!(", scoring {} against a threshold of {threshold}", judgement.score)
            }
            _ => String::new(),
        };
        let name = self.sources[file as usize].name();
        writeln!(
            out,
            "{name}:{line}: suspicious{session}: breaks {}{score}",
            count(broken.len(), "rule")
        )?;
        for &index in broken.iter().take(MAX_LISTED) {
            writeln!(out, "  {}: {}", (self.place_of)(index), self.rule(index))?;
        }
        match broken.len().saturating_sub(MAX_LISTED) {
            0 => Ok(()),
            rest => writeln!(out, "  and {rest} more"),
        }
    }
}
