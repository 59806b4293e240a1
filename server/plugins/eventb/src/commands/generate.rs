//! `tacit generate`.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use tacit_engine::command::{Outcome, write_edit, write_new};
use tacit_engine::{Db, Host, Span, TextEdit};

use super::{settle_with, sound_scenarios};
use crate::java::{Generate, Junit, Source, Standing};
use crate::model::java::{is_java_package, is_java_type};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .scenario file
    scenario: PathBuf,
    /// The folder for the Java files; one that has been edited is never overwritten
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The version of JUnit
    #[arg(long, value_enum, default_value = "5")]
    junit: Junit,
    /// The Java class for a carrier set [default: String, or an enum if the set is enumerated]
    #[arg(long = "type", value_name = "SET=CLASS", value_parser = parse_type)]
    types: Vec<(String, String)>,
    /// The Java package, whose folders are made under DIR
    #[arg(long, value_parser = parse_package)]
    package: Option<String>,
}

fn parse_package(text: &str) -> Result<String, &'static str> {
    let package = is_java_package(text).then(|| text.into());
    package.ok_or("expected names joined by dots, none of them a Java keyword")
}

fn parse_type(text: &str) -> Result<(String, String), &'static str> {
    let (set, class) =
        text.split_once('=').ok_or("expected a set and a class, as in `ROOMS=Integer`")?;
    let mapping = is_java_type(class.trim()).then(|| (set.trim().into(), class.trim().into()));
    mapping.ok_or("expected a Java class with no keyword in its name, such as `Integer`")
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let file = match sound_scenarios(host, &arguments.scenario)? {
        Ok(file) => file,
        Err(errors) => return Ok(Outcome::Broken(errors)),
    };
    let sources = settle_with(host, file, |db, bound, jobs| {
        let system = &bound.suite.system;
        if let Some((set, _)) =
            arguments.types.iter().find(|it| system.carriers.iter().all(|set| set.name != it.0))
        {
            return Some(Err(anyhow!("`{}` sees no set `{set}`", system.name)));
        }
        let mut job = Generate::new(db, bound, arguments.junit);
        job.types.extend(arguments.types.iter().cloned());
        job.package.clone_from(&arguments.package);
        Some(jobs.result(db, job)?.clone().map_err(|cause| anyhow!(cause)))
    })?;

    let mut folder = arguments.out.clone();
    folder.extend(arguments.package.iter().flat_map(|package| package.split('.')));
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot create `{}`", folder.display()))?;
    let lines = [&sources.template, &sources.tests].map(|source| save(host.db(), source, &folder));
    Ok(Outcome::Done(lines.into_iter().collect::<anyhow::Result<_>>()?))
}

/// Says what it did.
fn save(db: &dyn Db, source: &Source, folder: &Path) -> anyhow::Result<String> {
    let path = folder.join(&source.name);
    let shown = path.display();
    if path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return write_new(&path, &source.text).map(|()| format!("Created {shown}.\n"));
    }
    let file = tacit_engine::command::named_file(db, &path)?;
    Ok(match source.standing_of(file.text(db)) {
        Standing::Current => format!("{shown} is up to date.\n"),
        Standing::Edited => {
            format!("Kept {shown}, which has been edited. Move it away to have it written again.\n")
        }
        Standing::Outdated => {
            write_edit(
                db,
                file,
                TextEdit::replace(Span::new(0, file.text(db).len()), &source.text),
            )?;
            format!("Updated {shown}.\n")
        }
    })
}
