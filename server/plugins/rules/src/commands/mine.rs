//! `tacit rules mine`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{anyhow, ensure};
use tacit_engine::command::{Format, Outcome, write_new};
use tacit_engine::wording::count;
use tacit_records::Source;

use super::output::Report;
use super::{notes, output, progress, sources, stamps, unknown_in};
use crate::analysis::Stop;
use crate::analysis::advice::{Advice, advise};
use crate::analysis::calibrated::{Calibrated, DEFAULT_FALSE_ALARMS, MAX_GIVEN};
use crate::analysis::classic::{Classic, Counts, Limits};
use crate::model::{
    Criteria, Cut, Layout, Method, Observations, Roles, Schema, Share, Sides, Vote, folded,
};
use crate::present::names::unknown_selector;
use crate::reading::{self, Follower, Plan};

/// Of the calibrated method. Those after add next to nothing, and nobody would read them.
pub(super) const DEFAULT_TOP: usize = 2000;

const POLL_INTERVAL: Duration = Duration::from_millis(250);

const DATA: &str = "Data";
const RULES: &str = "Rules";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Tables (CSV, JSON Lines), logs, or .basket and .dat files; `-` is standard input
    #[arg(required = true)]
    pub(super) data: Vec<PathBuf>,
    /// Create this file instead of printing the rules; it is never overwritten
    #[arg(short, long, value_name = "RULES", conflicts_with_all = ["count", "itemsets"])]
    pub(super) output: Option<PathBuf>,
    /// Print only how many there are
    #[arg(long)]
    pub(super) count: bool,
    /// Print the frequent itemsets, and no rules
    #[arg(long)]
    itemsets: bool,
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: Format,

    /// The columns or items allowed left of `=>` [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = DATA)]
    inputs: Vec<String>,
    /// The columns or items allowed right of `=>` [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = DATA)]
    outputs: Vec<String>,
    /// Leave these columns out [default: those that hold identifiers or dates]
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = DATA)]
    ignore: Vec<String>,
    /// Use these columns' values as they are: never cut, never left out
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', help_heading = DATA)]
    keep: Vec<String>,
    /// Numbers up to this are `low`, and the others `high` [default: the median]
    #[arg(long, value_name = "COLUMN=NUMBER", value_parser = cut, help_heading = DATA)]
    cut: Vec<(String, Cut)>,
    /// Make one observation of all the rows that agree in these columns
    #[arg(long, value_name = "COLUMN", value_delimiter = ',', help_heading = DATA)]
    session: Vec<String>,
    /// Use only the latest N observations
    #[arg(long, value_name = "N", help_heading = DATA)]
    window: Option<NonZeroUsize>,
    /// Keep running, and print the window's rules again whenever the files grow
    #[arg(long, requires = "window", conflicts_with_all = ["output", "itemsets"], help_heading = DATA)]
    follow: bool,
    /// How to read the files [default: by their names]
    #[arg(long, value_enum, value_name = "FORM", help_heading = DATA)]
    read_as: Option<Layout>,

    #[arg(long, value_enum, default_value_t, help_heading = RULES)]
    method: Method,
    /// The least share of the rows that a rule rests on [default: 0.01; classic: 0.05]
    #[arg(long, value_name = "SHARE", help_heading = RULES)]
    support: Option<Share>,
    /// How often a rule must hold where it applies [default: 0.99; classic: 0.5]
    #[arg(long, value_name = "SHARE", help_heading = RULES)]
    confidence: Option<Share>,
    /// Classic: how far from independent a rule's sides must be [default: 0.1]
    #[arg(long, value_name = "SHARE", help_heading = RULES)]
    leverage: Option<Share>,
    /// Classic: when broken rules make a row suspicious [default: any]
    #[arg(long, value_enum, help_heading = RULES)]
    vote: Option<Vote>,
    /// Calibrated: the share of ordinary rows that may be called suspicious [default: 0.01]
    #[arg(long, value_name = "SHARE", help_heading = RULES)]
    false_alarms: Option<Share>,
    /// Keep only the best N rules [default: 2000; classic: all]
    #[arg(long, value_name = "N", help_heading = RULES)]
    pub(super) top: Option<usize>,
    /// The most items in a rule or an itemset [default: 4; classic: any]
    #[arg(long, value_name = "N", help_heading = RULES)]
    max_items: Option<NonZeroUsize>,
    /// Classic: refuse to find more itemsets than this; a million take about 100 MB
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.itemsets, help_heading = RULES,
          value_parser = clap::value_parser!(u64).range(1..=4_000_000_000))]
    max_itemsets: u64,
    /// Calibrated: chooses the rows that are held out
    #[arg(long, default_value_t = 0, help_heading = RULES)]
    seed: u64,
}

fn cut(text: &str) -> Result<(String, Cut), &'static str> {
    let (column, number) =
        text.rsplit_once('=').ok_or("expected a column and a number, such as age=42")?;
    Ok((reading::printable(column).into_owned(), number.trim().parse()?))
}

impl Arguments {
    fn plan(&self) -> Plan {
        let [inputs, outputs, ignore, keep, session] =
            [&self.inputs, &self.outputs, &self.ignore, &self.keep, &self.session].map(|names| {
                Vec::from_iter(
                    names
                        .iter()
                        .map(|name| reading::printable(name).into_owned())
                        .filter(|name| !name.is_empty()),
                )
            });
        let needed =
            (!inputs.is_empty() && !outputs.is_empty()).then(|| [&*inputs, &outputs].concat());
        let (layout, cuts, window, roles) =
            (self.read_as, self.cut.clone(), self.window, Roles { inputs, outputs });
        Plan {
            schema: Schema { layout, session, cuts, keep, ignore, window, roles },
            needed,
            guesses: true,
        }
    }

    /// With the defaults filled in, so that the file says what it was mined with.
    fn criteria(&self) -> anyhow::Result<Criteria> {
        let Self { method, support, confidence, leverage, vote, .. } = *self;
        let said = Criteria { method, support, confidence, leverage, vote, threshold: None };
        if method == Method::Calibrated {
            ensure!(
                leverage.is_none() && vote.is_none(),
                "`--leverage` and `--vote` are for `--method classic`"
            );
            return Ok(said);
        }
        ensure!(
            self.false_alarms.is_none(),
            "`--false-alarms` is for `--method calibrated`, the default"
        );
        let all = said.thresholds();
        Ok(Criteria {
            support: Some(all.support),
            confidence: Some(all.confidence),
            leverage: Some(all.leverage),
            ..said
        })
    }
}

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
    let text = Miner { arguments, criteria, schema: &plan.schema, sources: &sources, observations }
        .mine()?;
    let Some(path) = &arguments.output else { return Ok(Outcome::Done(text)) };
    write_new(path, &text)?;
    Ok(Outcome::Done(format!("Created {}.\n", path.display())))
}

/// Ends when nobody reads the output any more.
fn follow(arguments: &Arguments, criteria: Criteria, plan: &Plan) -> anyhow::Result<Outcome> {
    let (mut follower, mut mined, mut seen) = (Follower::default(), Vec::new(), Vec::new());
    loop {
        let now = stamps(&arguments.data)?;
        if now != mined {
            let sources = &reading::sources(&now);
            match follower.catch_up(&now, plan, &mut progress()) {
                Ok(observations) => {
                    let text = Miner {
                        arguments,
                        criteria,
                        schema: &plan.schema,
                        sources,
                        observations: &observations,
                    }
                    .mine()?;
                    let gap = if arguments.format == Format::Text
                        && !arguments.count
                        && !mined.is_empty()
                    {
                        "\n"
                    } else {
                        ""
                    };
                    if write!(io::stdout(), "{gap}{text}").is_err() {
                        return Ok(Outcome::Done(String::new()));
                    }
                    mined.clone_from(&now);
                }
                Err(error) if mined.is_empty() => return Err(error.into()),
                // A writer may be in the middle of a row, so a fault counts only once it has lasted.
                Err(error) if now == seen => {
                    eprintln!("warning: waiting, as the data cannot be read: {error}");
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
    fn mine(&self) -> anyhow::Result<String> {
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
            return self.itemsets(&classic);
        }
        if criteria.method == Method::Calibrated {
            return self.calibrated(sides);
        }
        let (counts, tests) =
            classic.mine().map_err(|stop| refusal(stop, &classic, |it| it.mine().is_ok()))?;
        notes::print(notes::on_classic(counts).filter(|_| !arguments.count));
        Report { counts, criteria, trial: None }.text(tests.iter(), arguments, schema, observations)
    }

    fn itemsets(&self, classic: &Classic<'_>) -> anyhow::Result<String> {
        let counted = |classic: &Classic<'_>| classic.with_request(|request| request.count());
        let refuse = |stop| refusal(stop, classic, |it| counted(it).is_ok());
        if !self.arguments.count {
            let itemsets = classic.with_request(|request| request.list()).map_err(refuse)?;
            return output::itemsets(&itemsets, self.observations, self.arguments.format)
                .map(|()| String::new());
        }
        let itemsets = counted(classic).map_err(refuse)?;
        Ok(match self.arguments.format {
            Format::Text => format!("{}\n", count(itemsets as usize, "itemset")),
            Format::Json => format!("{}\n", serde_json::json!({ "itemsets": itemsets })),
        })
    }

    fn calibrated(&self, sides: &Sides) -> anyhow::Result<String> {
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
        Report { counts, criteria, trial: Some(calibration.trial) }.text(
            calibration.rules.into_iter(),
            arguments,
            self.schema,
            observations,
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
