//! `tacit rules mine`.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{anyhow, ensure};
use tacit_engine::command::{self, Format, Outcome, stream, stream_new};
use tacit_engine::wording::count;
use tacit_records::Source;

use super::options::Arguments;
use super::output::{Destination, Report};
use super::{notes, progress, sources, stamps, unknown_in};
use crate::analysis::Stop;
use crate::analysis::advice::{Advice, advise};
use crate::analysis::calibrated::{Calibrated, DEFAULT_FALSE_ALARMS, MAX_GIVEN};
use crate::analysis::classic::{Classic, Counts, Limits};
use crate::model::{Criteria, Method, Observations, Schema, Sides, folded};
use crate::present::names::unknown_selector;
use crate::reading::{self, Follower, Plan};

/// Of the calibrated method. Those after add next to nothing, and nobody would read them.
const DEFAULT_TOP: usize = 2000;

const POLL_INTERVAL: Duration = Duration::from_millis(250);

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Outcome> {
    let (criteria, plan, sources) =
        (arguments.criteria()?, arguments.plan(), sources(&arguments.data)?);
    for (index, (column, _)) in plan.schema.cuts.iter().enumerate() {
        let is_again =
            plan.schema.cuts[..index].iter().any(|(other, _)| folded(other) == folded(column));
        ensure!(!is_again, "`{column}` can be cut only once");
    }
    if arguments.follow {
        ensure!(
            sources != [Source::StandardInput],
            "`--follow` needs files, and not standard input"
        );
        return follow(arguments, criteria, &plan);
    }
    let observations = &reading::read(&sources, plan.clone(), &mut progress())?;
    let miner =
        Miner { arguments, criteria, schema: &plan.schema, sources: &sources, observations };
    let Some(path) = &arguments.output else {
        miner.mine(&mut |print| stream(io::stdout().lock(), print))?;
        return Ok(Outcome::Done(String::new()));
    };
    miner.mine(&mut |print| stream_new(path, |file| print(file)))?;
    Ok(Outcome::Done(format!("Created {}.\n", path.display())))
}

/// Ends when nobody reads the output any more.
fn follow(arguments: &Arguments, criteria: Criteria, plan: &Plan) -> anyhow::Result<Outcome> {
    let (mut follower, mut mined, mut seen) = (Follower::default(), Vec::new(), Vec::new());
    let are_files = arguments.format == Format::Text && !arguments.count;
    loop {
        let now = stamps(&arguments.data)?;
        if now != mined {
            let sources = &reading::sources(&now);
            match follower.catch_up(&now, plan, &mut progress()) {
                Ok(ref observations) => {
                    let (schema, mut text) = (&plan.schema, Vec::new());
                    Miner { arguments, criteria, schema, sources, observations }
                        .mine(&mut |print| Ok(print(&mut text)?))?;
                    let text = String::from_utf8(text)?;
                    let gap = if are_files && !mined.is_empty() { "\n" } else { "" };
                    if let Err(error) =
                        write!(io::stdout(), "{gap}{}", tacit_engine::wording::inert(&text))
                    {
                        return command::stopped(error).map(|()| Outcome::Done(String::new()));
                    }
                    mined.clone_from(&now);
                }
                Err(error) if mined.is_empty() => return Err(error.into()),
                // A writer may be in the middle of a row, so a fault counts only once it has lasted.
                Err(error) if now == seen => {
                    command::note(format!("warning: waiting, as the data cannot be read: {error}"));
                    mined.clone_from(&now);
                }
                Err(_) => {}
            }
        }
        seen = now;
        std::thread::sleep(POLL_INTERVAL);
    }
}

struct Miner<'a> {
    arguments: &'a Arguments,
    criteria: Criteria,
    schema: &'a Schema,
    sources: &'a [Source],
    observations: &'a Observations,
}

impl Miner<'_> {
    fn mine(&self, to: Destination<'_>) -> anyhow::Result<()> {
        let Self { arguments, criteria, schema, observations, .. } = *self;
        if let Some(unknown) = schema.names().find_map(|name| unknown_selector(observations, name))
        {
            return Err(unknown_in(&self.sources[0], observations.header_line, unknown));
        }
        notes::print(notes::on_rows(observations, self.sources));
        notes::print(notes::on_columns(observations));
        let sides = &schema.roles.sides(observations);
        let classic = Classic {
            rows: &observations.rows,
            sides,
            thresholds: criteria.thresholds(),
            max_size: arguments.max_items.map(usize::from),
            top: if arguments.count { Some(0) } else { arguments.top },
            limits: Limits { itemsets: arguments.max_itemsets, ..Limits::DEFAULT },
            is_wanted: &|| true,
        };
        if arguments.itemsets {
            return self.itemsets(&classic, to);
        }
        if criteria.method == Method::Calibrated {
            return self.calibrated(sides, to);
        }
        let (counts, tests) =
            classic.mine().map_err(|stop| refusal(stop, &classic, |it| it.mine().is_ok()))?;
        notes::print(notes::on_classic(counts).filter(|_| !arguments.count));
        Report { counts, criteria, trial: None }.send(&tests, arguments, schema, observations, to)
    }

    fn itemsets(&self, classic: &Classic<'_>, to: Destination<'_>) -> anyhow::Result<()> {
        let counted = |classic: &Classic<'_>| classic.with_request(|request| request.count());
        let refuse = |stop| refusal(stop, classic, |it| counted(it).is_ok());
        if !self.arguments.count {
            let itemsets = classic.with_request(|request| request.list()).map_err(refuse)?;
            return to(&|out| {
                super::itemsets::print(out, &itemsets, self.observations, self.arguments.format)
            });
        }
        let itemsets = counted(classic).map_err(refuse)?;
        to(&|out| match self.arguments.format {
            Format::Text => writeln!(out, "{}", count(itemsets as usize, "itemset")),
            Format::Json => writeln!(out, "{}", serde_json::json!({ "itemsets": itemsets })),
        })
    }

    fn calibrated(&self, sides: &Sides, to: Destination<'_>) -> anyhow::Result<()> {
        let Self { arguments, criteria, observations, .. } = *self;
        let calibrated = Calibrated {
            observations,
            sides,
            criteria,
            false_alarms: arguments.false_alarms.unwrap_or(DEFAULT_FALSE_ALARMS),
            max_given: arguments.max_items.map_or(MAX_GIVEN, |items| items.get() - 1),
            top: arguments.top.unwrap_or(DEFAULT_TOP),
            known: &[],
            seed: arguments.seed,
            is_wanted: &|| true,
        };
        ensure!(
            (1..=8).contains(&calibrated.max_given),
            "`--max-items` must be from 2 to 9 for the calibrated method"
        );
        let calibration = calibrated.mine().map_err(|_| anyhow!("there are too many common items to try them all; name the `--inputs` and `--outputs`"))?;
        notes::print(notes::on_calibration(&calibrated, &calibration, arguments.top.is_some()));
        let rules = calibration.rules.len() as u64;
        let negative =
            calibration.rules.iter().filter(|mined| mined.expectation.rule.is_negative).count()
                as u64;
        let counts = Counts {
            itemsets: calibration.left_sides as u64,
            rules,
            positive: rules - negative,
            negative,
        };
        let criteria =
            Criteria { threshold: (rules > 0).then_some(calibration.threshold), ..criteria };
        Report { counts, criteria, trial: Some(calibration.trial) }.send(
            &calibration.rules,
            arguments,
            self.schema,
            observations,
            to,
        )
    }
}

fn refusal(
    stop: Stop,
    classic: &Classic<'_>,
    works: impl Fn(&Classic<'_>) -> bool,
) -> anyhow::Error {
    let problem = match stop {
        Stop::TooManyItemsets(most) => format!(
            "a support of {} gives more than {most} itemsets, which is the limit (`--max-itemsets`)",
            classic.thresholds.support
        ),
        Stop::TooManyRules(most) if most == classic.limits.rules => {
            format!(
                "these thresholds give more than {most} rules, which is the limit; `--top N` keeps the best, and `--count` counts them"
            )
        }
        Stop::TooManyRules(most) => {
            format!("these thresholds give more than {most} rules to weigh, which is the limit")
        }
        Stop::Cancelled => "mining was stopped".to_owned(),
    };
    let advice = match advise(classic, works) {
        Some(Advice::Support(support)) => {
            format!("Try `--support {support}`, or name fewer `--inputs` and `--outputs`.")
        }
        Some(Advice::MaxSize(size)) => format!(
            "So many items are in nearly every row that no support helps. Try `--max-items {size}`."
        ),
        None => "Name fewer `--inputs` and `--outputs`.".to_owned(),
    };
    anyhow!("{problem}\n{advice}")
}
