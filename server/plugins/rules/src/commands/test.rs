//! `tacit rules test`.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{bail, ensure};
use rustc_hash::FxHashSet;
use serde::Serialize;
use tacit_engine::command::{Format, Outcome, named_file, stream};
use tacit_engine::wording::count;
use tacit_engine::{Host, codes, line_index};
use tacit_records::Source;

use super::{notes, progress, sources, unknown_in};
use crate::analysis::judge::{Decision, Judge, Judgement, Verdict};
use crate::model::{
    Expectation, Layout, Method, Observations, Place, Schema, Score, Treatment, Vote,
};
use crate::present::names::{is_side_of, quoted, unknown_heading};
use crate::present::words::{percent, unit};
use crate::reading::{self, Plan};
use crate::syntax::{RULES, RulesFile, print, rules_file};

/// How many of a row's broken rules the text names.
const MAX_LISTED: usize = 5;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .tacit-rules file
    rules: PathBuf,
    /// The observations to judge; `-` is standard input
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Which rules apply to a row [default: as in the rules file]
    #[arg(long, value_enum)]
    method: Option<Method>,
    /// Count broken rules instead of weighing them [default: as in the rules file]
    #[arg(long, value_enum)]
    vote: Option<Vote>,
    /// A row that scores more is suspicious [default: as in the rules file]
    #[arg(long, value_name = "SCORE", conflicts_with = "vote")]
    threshold: Option<Score>,
    /// How to read the files [default: as in the rules file, or by their names]
    #[arg(long, value_enum, value_name = "FORM")]
    read_as: Option<Layout>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(host: &Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let (db, path) = (host.db(), arguments.rules.display());
    let is_data = arguments.data.iter().any(|data| RULES.has_extension_of(data));
    ensure!(!is_data, "the rules come first: `tacit rules test RULES DATA`");
    let file = named_file(db, &arguments.rules)?;
    let written = rules_file(db, file);
    let errors = Vec::from_iter(
        codes::invalid_encoding(db, file).into_iter().chain(written.diagnostics.iter().cloned()),
    );
    if !errors.is_empty() {
        return Ok(Outcome::Broken(errors));
    }
    if written.rules.is_empty() {
        ensure!(
            written.block.is_some(),
            "`{path}` is empty; `tacit rules mine` prints a rules file"
        );
        eprintln!("warning: `{path}` has no rules, so nothing is tested");
    }
    let (method, criteria) =
        (arguments.method.unwrap_or(written.criteria.method), written.criteria);
    let decision = match (arguments.threshold, arguments.vote.or(criteria.vote), criteria.threshold)
    {
        (Some(threshold), ..) => Decision::Above(threshold),
        (_, Some(vote), _) => Decision::Vote(vote),
        (.., Some(threshold)) if method == Method::Calibrated => Decision::Above(threshold),
        _ => Decision::Vote(Vote::Any),
    };
    let sources = &sources(&arguments.data)?;
    let observations = &read(written, method, arguments.read_as, sources)?;

    notes::print(notes::on_rows(observations, sources));

    let resolve =
        |it: &Expectation| Expectation { rule: observations.resolve(&it.rule), weight: it.weight };
    let expectations = &Vec::from_iter(written.rules.iter().map(|rule| resolve(&rule.expectation)));
    let stimuli = (method == Method::Classic).then(|| written.schema.roles.stimuli(observations));
    let judge = Judge {
        expectations,
        universe: observations.universe(),
        stimuli: stimuli.as_deref(),
        decision,
    };
    let place_of = |rule: usize| {
        format!("{path}:{}", line_index(db, file).line_of(written.rules[rule].span.start()) + 1)
    };
    let texts = vec![OnceCell::new(); expectations.len()];
    let mut printer = Printer {
        written,
        observations,
        sources,
        decision,
        place_of: &place_of,
        texts,
        summary: Summary::default(),
    };
    stream(BufWriter::new(io::stdout().lock()), |out| {
        printer.print(&judge, arguments.format, out)
    })?;
    if printer.summary.untested == observations.rows.len() && !expectations.is_empty() {
        eprintln!(
            "warning: no rule applies to any {}; see that the data has the items that the rules name",
            unit(observations)
        );
    }
    Ok(if printer.summary.suspicious > 0 {
        Outcome::Faults(String::new())
    } else {
        Outcome::Done(String::new())
    })
}

/// All the rows, read as the rules file says. Data that could not have a rule's items is an error.
fn read(
    written: &RulesFile,
    method: Method,
    layout: Option<Layout>,
    sources: &[Source],
) -> anyhow::Result<Observations> {
    let (own, mut seen) = (&written.schema, FxHashSet::default());
    let items = written.rules.iter().flat_map(|rule| rule.expectation.rule.items());
    let items = Vec::from_iter(items.filter(|item| seen.insert(*item)).cloned());
    let needed = match method {
        Method::Calibrated => Some(items.clone()),
        Method::Classic => {
            (!own.roles.inputs.is_empty()).then(|| [&*items, &own.roles.inputs].concat())
        }
    };
    let schema = Schema { window: None, layout: layout.or(own.layout), ..own.clone() };
    let observations =
        reading::read(sources, Plan { schema, needed, guesses: false }, &mut progress())?;
    // A JSON record may leave out a key, so only the want of all of them is a mistake.
    let needs_all = observations.header_line.is_some()
        || !observations.columns.is_empty()
            && items.iter().all(|item| observations.column(item).is_none());
    for item in items.iter().filter(|item| observations.find(item).is_none()) {
        match observations.column(item) {
            None if needs_all => {
                return Err(unknown_in(
                    &sources[0],
                    observations.header_line,
                    unknown_heading(&observations, item),
                ));
            }
            Some(column)
                if matches!(column.treatment, Treatment::Ignored | Treatment::Session)
                    || column.name.len() == item.len() =>
            {
                bail!("a rule has {}, which no row can have; `tacit check` tells why", quoted(item))
            }
            Some(column)
                if column.treatment == Treatment::Kept
                    && column.is_numeric
                    && is_side_of(item, column) =>
            {
                bail!(
                    "a rule has {}, but nothing says where the numbers turn from low to high\nAdd `cut {} at NUMBER` to the observations block.",
                    quoted(item),
                    print::item(&column.name)
                )
            }
            _ => {}
        }
    }
    Ok(observations)
}

#[derive(Default, Serialize)]
struct Summary {
    plausible: usize,
    suspicious: usize,
    untested: usize,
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

struct Printer<'a> {
    written: &'a RulesFile,
    observations: &'a Observations,
    sources: &'a [Source],
    decision: Decision,
    place_of: &'a dyn Fn(usize) -> String,
    /// Of the rules that have been broken.
    texts: Vec<OnceCell<String>>,
    summary: Summary,
}

impl Printer<'_> {
    fn print(&mut self, judge: &Judge<'_>, format: Format, out: &mut dyn Write) -> io::Result<()> {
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
        let Place { file, line } = self.observations.places[row];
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
        let (Place { file, line }, broken) =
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
