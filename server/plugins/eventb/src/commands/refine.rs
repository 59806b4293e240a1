//! `tacit refine`.

use std::path::PathBuf;

use anyhow::anyhow;
use tacit_engine::command::{self, Outcome, write_new};
use tacit_engine::{Host, canonical_path, wording};

use super::{settle_with, sound_scenarios};
use crate::present::{Obstacle, Refinement, Target};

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
        let targets = Target::all(db, bound, jobs);
        let target = match targets.get(&arguments.to) {
            Some(Ok(target)) => target,
            Some(Err(Obstacle::Error(error))) => return Some(Ok(Err(error.clone()))),
            Some(Err(Obstacle::Other(cause))) => return Some(Err(anyhow!("{cause}"))),
            None => {
                let (own, wanted) = (&bound.suite.system.name, &arguments.to);
                let sound = targets.values().flatten().map(|it| format!("`{}`", it.system.name));
                let others = match wording::list(sound, "or") {
                    none if none.is_empty() => none,
                    some => format!("; choose {some}"),
                };
                return Some(Err(anyhow!("no machine `{wanted}` refines `{own}`{others}")));
            }
        };
        let folder = output.as_deref().and_then(|path| path.parent()).unwrap_or(file.folder(db));
        Refinement::of(db, bound, target, folder, jobs).map(|it| Ok(Ok(it)))
    })?;
    let refinement = match refinement {
        Ok(refinement) => refinement,
        Err(error) => return Ok(Outcome::Broken(vec![*error])),
    };

    let text = match &arguments.output {
        Some(output) => {
            write_new(output, &refinement.annotated())?;
            format!("Created {}.\n", output.display())
        }
        None => refinement.text,
    };
    for note in &refinement.notes {
        command::note(format!("note: {note}"));
    }
    Ok(if refinement.is_whole { Outcome::Done(text) } else { Outcome::Faults(text) })
}
