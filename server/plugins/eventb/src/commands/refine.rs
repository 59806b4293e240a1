//! `tacit refine`.

use std::path::PathBuf;

use anyhow::anyhow;
use tacit_engine::command::{Outcome, write_new};
use tacit_engine::{Host, canonical_path, wording};

use super::{settle_with, sound_scenarios};
use crate::present::Refinement;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .scenario file
    scenario: PathBuf,
    /// A machine that refines the scenarios' own, in one step or several
    #[arg(long, value_name = "MACHINE")]
    to: String,
    /// Create this file instead of printing the scenarios; it is never overwritten
    #[arg(short, long, value_name = "SCENARIO")]
    output: Option<PathBuf>,
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let file = match sound_scenarios(host, &arguments.scenario)? {
        Ok(file) => file,
        Err(errors) => return Ok(Outcome::Broken(errors)),
    };
    let output = arguments.output.as_deref().map(canonical_path);
    let refinement = settle_with(host, file, |db, bound, jobs| {
        let targets = Refinement::targets(db, bound, jobs);
        let Some(target) = targets.iter().find(|target| target.system.name == arguments.to) else {
            let (own, wanted) = (&bound.suite.system.name, &arguments.to);
            let others =
                match wording::list(targets.iter().map(|it| format!("`{}`", it.system.name)), "or")
                {
                    none if none.is_empty() => none,
                    some => format!("; choose {some}"),
                };
            return Some(Err(anyhow!(
                "no machine `{wanted}` that is free of errors refines `{own}`{others}"
            )));
        };
        let folder = output.as_deref().and_then(|path| path.parent()).unwrap_or(file.folder(db));
        Refinement::of(db, bound, target, folder, jobs).map(Ok)
    })?;

    let text = match &arguments.output {
        Some(output) => {
            write_new(output, &refinement.annotated())?;
            format!("Created {}.\n", output.display())
        }
        None => refinement.text,
    };
    for note in &refinement.notes {
        eprintln!("note: {note}");
    }
    Ok(if refinement.is_whole { Outcome::Done(text) } else { Outcome::Faults(text) })
}
