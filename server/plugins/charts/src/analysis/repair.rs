//! Looks for one more message that rules out an implied scenario and brings no new finding.

use std::convert::Infallible;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tacit_engine::Shared;
use tacit_engine::jobs::{Budget, Exhausted};

use super::shape::{Check, Flaw, flaws};
use super::traces::{Scenario, ends_none, is_executable, without_asides};
use crate::model::{Channels, Chart, Item, Message, Site, Step, System, replace_leaves};

/// Some notations cannot write every repair, so a few are kept.
const MAX_REPAIRS: usize = 3;
/// One recheck may spend this fraction of what is left of the budget.
const SHARE: u64 = 4;

/// A place right before or after a drawn message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gap {
    /// All those of the system that are this one piece of text.
    pub sites: Vec<Site>,
    pub is_after: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Insertion {
    pub gap: Gap,
    pub message: Message,
}

impl Insertion {
    /// The new message comes last in the chart's list, so that all sites stay as they are.
    pub fn in_chart(&self, chart: &Chart, beside: &[usize]) -> Chart {
        let Ok(body) = replace_leaves::<Infallible>(&chart.body, &mut |item, block| {
            block.push(item.clone());
            if matches!(item, Item::Message(message) if beside.contains(message)) {
                let place = block.len() - usize::from(!self.gap.is_after);
                block.insert(place, Item::Message(chart.messages.len()));
            }
            Ok(())
        });
        Chart {
            messages: [&chart.messages[..], std::slice::from_ref(&self.message)].concat(),
            body,
        }
    }

    fn in_system(&self, system: &System) -> System {
        let mut system = system.clone();
        for sites in self.gap.sites.chunk_by(|a, b| a.chart == b.chart) {
            let (chart, beside) =
                (sites[0].chart, Vec::from_iter(sites.iter().map(|it| it.message)));
            system.charts[chart] = Shared::new(self.in_chart(&system.charts[chart], &beside));
        }
        system
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RepairTask {
    pub system: Shared<System>,
    pub channels: Channels,
    pub checks: Vec<Check>,
    pub scenario: Scenario,
    /// The other implied scenarios, which may stay.
    pub others: Vec<Scenario>,
    /// The sites beside which a message can be written, in order, by the text that they are.
    pub arrows: Vec<Vec<Site>>,
}

impl RepairTask {
    /// The likeliest first. Each has been rechecked in full.
    pub fn repairs(&self, budget: &mut Budget) -> Vec<Insertion> {
        let (mut repairs, mut old_flaws) = (Vec::<Insertion>::new(), None);
        for insertion in self.candidates() {
            if budget.spend(1).is_err() || repairs.len() == MAX_REPAIRS {
                break;
            }
            if budget.with_share(SHARE, |budget| self.works(&insertion, &mut old_flaws, budget))
                == Ok(true)
            {
                repairs.push(insertion);
            }
        }
        repairs
    }

    fn works(
        &self,
        insertion: &Insertion,
        old_flaws: &mut Option<Vec<Flaw>>,
        budget: &mut Budget,
    ) -> Result<bool, Exhausted> {
        let size: usize = self.system.charts.iter().map(|chart| 1 + chart.messages.len()).sum();
        budget.spend(256 * size)?;
        let system = insertion.in_system(&self.system);
        let witness: Vec<_> = self.scenario.witness().collect();
        if is_executable(&system, self.channels, &witness, budget)? {
            return Ok(false);
        }
        let last = |other: &Scenario| self.system.message(other.last().site);
        let known: Vec<_> = self.others.iter().map(last).collect();
        let likely = [system.message(self.scenario.last().site), &insertion.message];
        if !ends_none(&system, self.channels, &known, &likely, budget)? {
            return Ok(false);
        }
        // Nor may a hint turn into a warning.
        let warned: Vec<_> =
            self.others.iter().filter(|it| !it.rests_on_asides).map(last).collect();
        if warned.len() < known.len()
            && !ends_none(
                &without_asides(&system).unwrap_or(system.clone()),
                self.channels,
                &warned,
                &[],
                budget,
            )?
        {
            return Ok(false);
        }
        let old = old_flaws.get_or_insert_with(|| flaws(&self.system, &self.checks, budget).found);
        let new = flaws(&system, &self.checks, budget);
        Ok(new.unfinished.is_empty() && new.found.iter().all(|flaw| old.contains(flaw)))
    }

    /// Gaps near what the participants disagree on come first, and pairs that have one of them.
    fn candidates(&self) -> impl Iterator<Item = Insertion> {
        let Self { system, scenario, .. } = self;
        let beliefs = || scenario.beliefs.iter();
        let causes = beliefs().flat_map(|it| it.assumed.iter().chain(it.unseen.iter().rev()));
        let near = [scenario.last()]
            .into_iter()
            .chain(causes.chain(scenario.specified.iter().rev()).copied());
        let near: IndexSet<_, FxBuildHasher> = near.map(|Step { site, .. }| site).collect();
        let near_charts: FxHashSet<_> = near.iter().map(|site| site.chart).collect();
        let mut arrows: Vec<_> = self.arrows.iter().collect();
        arrows.sort_by_cached_key(|sites| {
            let rank = sites.iter().filter_map(|site| near.get_index_of(site)).min();
            (
                rank.unwrap_or(usize::MAX),
                !sites.iter().any(|site| near_charts.contains(&site.chart)),
            )
        });

        let names = near.iter().flat_map(|&site| system.message(site).participants());
        let names: IndexSet<_, FxBuildHasher> = names.collect();
        let label = self.fresh_label();
        arrows.into_iter().flat_map(move |sites| {
            let own = system.message(sites[0]).participants();
            let mut names = names.clone();
            names.extend(own);
            let pairs = names.iter().flat_map(|&from| names.iter().map(move |&to| [from, to]));
            let mut pairs: Vec<_> = pairs.filter(|[from, to]| from != to).collect();
            // Whoever is in the message beside the gap knows best that the run is there.
            pairs.sort_by_key(|&[from, _]| {
                own.iter().position(|&it| it == from).unwrap_or(own.len())
            });
            let label = label.clone();
            pairs.into_iter().flat_map(move |[from, to]| {
                let message = Message::new(from, to, &label);
                [false, true].map(|is_after| Insertion {
                    gap: Gap { sites: sites.clone(), is_after },
                    message: message.clone(),
                })
            })
        })
    }

    fn fresh_label(&self) -> String {
        let messages = self.system.charts.iter().flat_map(|chart| &chart.messages);
        let used: FxHashSet<_> = messages.map(|message| &*message.label).collect();
        let numbered = (2..).map(|number| format!("sync{number}"));
        let mut labels = std::iter::once("sync".to_owned()).chain(numbered);
        labels.find(|label| !used.contains(label.as_str())).unwrap_or_default()
    }
}
