//! `tacit simulate`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{bail, ensure};
use tacit_engine::command::{Outcome, stream, stream_new};
use tacit_engine::{Host, wording};

use super::subject::Choice;
use crate::analysis::simulation::{Simulator, Taken};
use crate::model::{Field, LogFormat, Time};
use crate::reading::escape_name;

/// The first session begins with the year 2020, in UTC.
const START: Time = Time(1_577_836_800_000_000_000);
const PAUSE: Time = Time(1_000_000_000);

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// How many, each of at least one step
    #[arg(long, value_name = "N", default_value_t = 100)]
    sessions: u64,
    /// The user model [default: the machine's first, else one learnt from its logs, else a uniform user]
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Create this file instead of printing the log; it is never overwritten
    #[arg(short, long, value_name = "CSV")]
    output: Option<PathBuf>,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let subject = arguments.choice.open(host)?;
    let target = subject.target(host, arguments.user.as_deref(), &[])?;
    let simulator = Simulator::new(&target.machine, target.user.as_deref());
    ensure!(
        simulator.chance_of_any() > 0.0,
        "the user never takes a step that the machine can make"
    );
    let mut names = target.machine.inputs.iter().chain(target.machine.outputs.iter());
    if let Some(name) = names.find(|name| name.is_empty() || name.trim() != *name) {
        bail!(
            "a log cannot hold the name {}, since its cells are read without outer spaces",
            wording::name(name)
        );
    }
    let format = subject.log_format(host.db())?;
    let write = |out: &mut dyn Write| write_log(&simulator, &format, arguments, out);
    match &arguments.output {
        Some(path) => stream_new(path, write).map(|()| format!("Created {}.\n", path.display())),
        None => stream(io::stdout().lock(), write).map(|()| String::new()),
    }
    .map(Outcome::Done)
}

/// What a column of the log is filled with.
enum Content<'a> {
    /// A field, or one of the words of a field that has several columns: which, and of how many.
    Field(Field, usize, usize),
    Fixed(&'a str),
}

/// The columns that the spec's own `log` block reads, so that it can read this log too.
fn layout(format: &LogFormat) -> Vec<(&str, Content<'_>)> {
    let mut columns = Vec::new();
    for field in Field::ALL {
        let mapped = &format.mapping(field).columns;
        let usual = (mapped.is_empty() && !matches!(field, Field::User | Field::Lifecycle))
            .then(|| field.name());
        let names = mapped.iter().map(|name| &**name).chain(usual).enumerate();
        columns.extend(
            names.map(|(index, name)| (name, Content::Field(field, index, mapped.len().max(1)))),
        );
    }
    columns.extend(format.filters.iter().map(|(name, value)| (&**name, Content::Fixed(value))));
    let mut seen = Vec::new();
    columns.retain(|(name, _)| !seen.contains(name) && (seen.push(*name), true).1);
    columns
}

/// Exact, with a unit of its own if the column's would need endless decimals.
fn in_unit(time: Time, unit: Option<&str>) -> String {
    let scale = unit.and_then(tacit_records::nanoseconds_in).unwrap_or(Time::MILLISECOND.0);
    let places = scale.ilog10() as usize;
    match (time.0 / scale, time.0 % scale) {
        (whole, 0) => whole.to_string(),
        _ if 10_u64.pow(places as u32) != scale => format!("{}ns", time.0),
        (whole, rest) => format!("{whole}.{rest:0places$}").trim_end_matches('0').to_owned(),
    }
}

fn write_log(
    simulator: &Simulator<'_>,
    format: &LogFormat,
    arguments: &Arguments,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (machine, columns) = (simulator.machine, layout(format));
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
    let plain = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    writer.write_record(columns.iter().map(|(name, _)| name)).map_err(plain)?;
    let (mut random, mut clock, mut steps) =
        (fastrand::Rng::with_seed(arguments.seed), START, Vec::new());
    for session in 1..=arguments.sessions {
        simulator.session(None, &mut random, |step| steps.push(step));
        let name = format!("s{session}");
        for Taken { input, output, duration, .. } in steps.drain(..) {
            for (_, content) in &columns {
                let (field, index, count) = match *content {
                    Content::Field(field, index, count) => (field, index, count),
                    Content::Fixed(value) => {
                        writer.write_field(value).map_err(plain)?;
                        continue;
                    }
                };
                let text = match field {
                    Field::Session | Field::User => name.as_str().into(),
                    Field::Input => escape_name(&machine.inputs[input]),
                    Field::Output => escape_name(&machine.outputs[output]),
                    Field::Duration => {
                        in_unit(duration, format.mapping(field).unit.as_deref()).into()
                    }
                    Field::Time => {
                        tacit_records::moment_text(clock.0.try_into().unwrap_or(i64::MAX - 1))
                            .into()
                    }
                    Field::Lifecycle => "complete".into(),
                };
                writer
                    .write_field(text.splitn(count, ' ').nth(index).unwrap_or_default())
                    .map_err(plain)?;
            }
            writer.write_record(None::<&[u8]>).map_err(plain)?;
            clock = clock + duration;
        }
        clock = clock + PAUSE;
    }
    writer.flush()
}
