//! The arguments of `tacit rules mine`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::ensure;
use tacit_engine::command::Format;

use crate::analysis::classic::Limits;
use crate::model::{Criteria, Cut, Layout, Method, Roles, Schema, Share, Vote};
use crate::reading::{self, Plan};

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
    pub(super) itemsets: bool,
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
    pub(super) follow: bool,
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
    pub(super) false_alarms: Option<Share>,
    /// Keep only the best N rules [default: 2000; classic: all]
    #[arg(long, value_name = "N", help_heading = RULES,
          value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    pub(super) top: Option<usize>,
    /// The most items in a rule or an itemset [default: 4; classic: any]
    #[arg(long, value_name = "N", help_heading = RULES)]
    pub(super) max_items: Option<NonZeroUsize>,
    /// Classic: refuse to find more itemsets than this; a million take about 100 MB
    #[arg(long, value_name = "N", default_value_t = Limits::DEFAULT.itemsets, help_heading = RULES,
          value_parser = clap::value_parser!(u64).range(1..=4_000_000_000))]
    pub(super) max_itemsets: u64,
    /// Calibrated: chooses the rows that are held out
    #[arg(long, default_value_t = 0, help_heading = RULES)]
    pub(super) seed: u64,
}

fn cut(text: &str) -> Result<(String, Cut), &'static str> {
    let (column, number) =
        text.rsplit_once('=').ok_or("expected a column and a number, such as age=42")?;
    Ok((reading::printable(column).into_owned(), number.trim().parse()?))
}

impl Arguments {
    pub(super) fn plan(&self) -> Plan {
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
            items: Vec::new(),
            guesses: true,
        }
    }

    /// With the defaults filled in, so that the file says what it was mined with.
    pub(super) fn criteria(&self) -> anyhow::Result<Criteria> {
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
