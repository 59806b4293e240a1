//! What an `observations` block, or the command line, says about data and its rules.

use std::num::NonZeroUsize;

use clap::ValueEnum;

use super::{Cut, Observations, Score, Share};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Layout {
    /// CSV and its kin, JSON Lines, XES or OTLP
    Table,
    /// Items between commas, with no header
    Basket,
    /// Items between spaces, with no header
    Dat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, ValueEnum)]
pub enum Method {
    /// Rules that nearly always hold, weighed against a threshold that keeps false alarms rare
    #[default]
    Calibrated,
    /// Every split of every frequent itemset, tested on rows with just those inputs
    Classic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Vote {
    /// One broken rule makes a row suspicious
    Any,
    /// More than half of the rules that apply must be broken
    Majority,
}

/// How files become observations.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Schema {
    /// With none, each file's name tells.
    pub layout: Option<Layout>,
    pub session: Vec<String>,
    pub cuts: Vec<(String, Cut)>,
    pub keep: Vec<String>,
    pub ignore: Vec<String>,
    pub window: Option<NonZeroUsize>,
    pub roles: Roles,
}

impl Schema {
    /// All the columns and items that it mentions.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        let cuts = self.cuts.iter().map(|(column, _)| column);
        self.roles.names().chain(cuts).chain(&self.keep).chain(&self.ignore).chain(&self.session)
    }
}

/// The columns or items that may stand on each side of a rule. An empty list allows all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Roles {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

/// [`Roles`] for each item.
#[derive(Clone, Debug)]
pub struct Sides {
    pub is_input: Vec<bool>,
    pub is_output: Vec<bool>,
}

impl Roles {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.inputs.iter().chain(&self.outputs)
    }

    pub fn sides(&self, observations: &Observations) -> Sides {
        let [is_input, is_output] = [&self.inputs, &self.outputs].map(|names| {
            let mut is_chosen = vec![names.is_empty(); observations.universe()];
            let chosen = names.iter().flat_map(|name| observations.selected_by(name));
            chosen.for_each(|item| is_chosen[item as usize] = true);
            is_chosen
        });
        Sides { is_input, is_output }
    }

    /// What a classic test takes for a row's input: with no inputs named, all but named outputs.
    pub fn stimuli(&self, observations: &Observations) -> Vec<bool> {
        let Sides { is_input, is_output } = self.sides(observations);
        match self.inputs.is_empty() && !self.outputs.is_empty() {
            true => is_output.iter().map(|is_output| !is_output).collect(),
            false => is_input,
        }
    }
}

/// How rules are found and rows are judged, as far as it has been said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Criteria {
    pub method: Method,
    pub support: Option<Share>,
    pub confidence: Option<Share>,
    pub leverage: Option<Share>,
    pub vote: Option<Vote>,
    pub threshold: Option<Score>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Thresholds {
    pub support: Share,
    pub confidence: Share,
    pub leverage: Share,
}

impl Criteria {
    pub fn thresholds(&self) -> Thresholds {
        let [support, confidence, leverage] = match self.method {
            Method::Calibrated => [1, 99, 0],
            Method::Classic => [5, 50, 10],
        }
        .map(Share::percent);
        Thresholds {
            support: self.support.unwrap_or(support),
            confidence: self.confidence.unwrap_or(confidence),
            leverage: self.leverage.unwrap_or(leverage),
        }
    }
}

impl Thresholds {
    /// In how many rows an itemset must be. One that is in none is never frequent.
    pub fn least_count(&self, rows: usize) -> u32 {
        self.support.of(rows as u64).max(1) as u32
    }

    /// The least size of [`Figures::excess`](super::Figures::excess).
    pub fn least_excess(&self, rows: usize) -> u64 {
        self.leverage.of((rows as u64).pow(2))
    }
}
