//! `tacit rules test`.

use std::cell::OnceCell;
use std::io::{self, BufWriter};
use std::path::PathBuf;

use anyhow::{bail, ensure};
use rustc_hash::FxHashSet;
use tacit_engine::command::{self, Format, Outcome, named_file, stream};
use tacit_engine::{Host, codes, line_index};
use tacit_records::Source;

use super::verdicts::{Printer, Summary};
use super::{notes, progress, sources, unknown_in};
use crate::analysis::judge::{Decision, Judge};
use crate::model::{Expectation, Layout, Method, Observations, Schema, Score, Treatment, Vote};
use crate::present::names::{is_side_of, quoted, unknown_heading, unknown_side};
use crate::present::words::unit;
use crate::reading::{self, Plan};
use crate::syntax::{RULES, RulesFile, print, rules_file};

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
        command::note(format!("warning: `{path}` has no rules, so nothing is tested"));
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
        command::note(format!(
            "warning: no rule applies to any {}; see that the data has the items that the rules name",
            unit(observations)
        ));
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
    let observations = reading::read(
        sources,
        Plan { schema, needed, items: items.clone(), guesses: false },
        &mut progress(),
    )?;
    // A JSON record may leave out a key, so only the want of all of them is a mistake.
    let needs_all = observations.header_line.is_some()
        || !observations.columns.is_empty()
            && items.iter().all(|item| observations.column(item).is_none());
    for item in items.iter().filter(|item| observations.find(item).is_none()) {
        if let Some(unknown) = unknown_side(&own.cuts, item) {
            bail!("a rule has {}, but {}", quoted(item), unknown.problem);
        }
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
