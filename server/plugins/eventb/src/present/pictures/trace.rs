//! The events that lead to a fault, as a chain that ends in the values of the faulty state.

use rustc_hash::FxHashSet;
use tacit_engine::jobs::Jobs;
use tacit_engine::picture::graph::Shape;
use tacit_engine::picture::{Drawing, Easel, Figure, Graph, Label, Mark, Offer, caption};
use tacit_engine::wording::count;
use tacit_engine::{Code, Db, File};

use crate::analysis::explore::{Exploration, Witness};
use crate::analysis::value::Value;
use crate::codes;
use crate::model::{Site, System, Term};
use crate::present::wording::bounds_phrase;
use crate::queries::Loaded;
use crate::syntax::machines::MachineText;

/// How many events from the start and from the end of a long trace are drawn.
const FIRST_EVENTS: usize = 8;
const LAST_EVENTS: usize = 24;

#[derive(Clone, Copy)]
struct Explored<'db> {
    loaded: Loaded<'db>,
    machine: &'db MachineText,
    system: &'db System,
    found: &'db Exploration,
}

struct Fault<'db> {
    code: Code,
    site: Site,
    /// What it is called in ids, and what its picture is called after "Trace to".
    key: String,
    name: String,
    witness: &'db Witness,
    /// The predicate that is false.
    subject: Option<&'db Term>,
}

pub(super) fn offers<'db>(db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Vec<Offer<'db>> {
    let Ok(Some(loaded)) = Loaded::of(db, file, jobs) else { return Vec::new() };
    let sound =
        loaded.project.machines.iter().filter_map(|it| Some((it, it.system.as_ref().ok()?)));
    let systems: Vec<_> = sound.clone().map(|(_, system)| system).collect();
    // A refinement repeats the faults of its abstraction.
    let (mut offers, mut seen) = (Vec::new(), FxHashSet::default());
    for ((machine, system), result) in sound.zip(loaded.explorations(db, &systems, jobs)) {
        let Some((found, _)) = result else { continue };
        let explored = Explored { loaded, machine, system, found };
        for fault in explored.faults() {
            let (code, place) = (fault.code, machine.place_of(fault.site));
            if seen.insert((code.name, place)) {
                let span = if place.document == 0 { place.span } else { machine.place.span };
                let id = format!("trace:{}:{}", system.name, fault.key);
                let title = format!("Trace to {} in {}", fault.name, system.name);
                let offer = Offer::new(id, title, move |easel| Some(explored.draw(&fault, easel)));
                offers.push(offer.of([span]).showing(code, file.at(span)));
            }
        }
    }
    offers
}

impl<'db> Explored<'db> {
    fn quote(self, site: Site) -> String {
        self.loaded.project.quote(self.machine.place_of(site))
    }

    fn faults(self) -> Vec<Fault<'db>> {
        let Self { system, found, .. } = self;
        let mut faults = Vec::new();
        for (index, witness) in &found.violations {
            let (invariant, clause) =
                (&system.invariants[*index], &system.invariants[*index].clause);
            let code = if invariant.is_theorem {
                codes::THEOREM_VIOLATED
            } else {
                codes::INVARIANT_VIOLATED
            };
            let (key, name) = (clause.label.clone(), format!("a violation of {}", clause.label));
            faults.push(Fault {
                code,
                site: clause.site,
                key,
                name,
                witness,
                subject: Some(&clause.predicate),
            });
        }
        for (mishap, witness) in
            found.mishaps.iter().filter_map(|(it, witness)| Some((it, witness.as_ref()?)))
        {
            let (code, name) = match mishap.trouble.is_ill_defined() {
                true => (codes::ILL_DEFINED, "an ill-defined term"),
                false => (codes::CANNOT_EVALUATE, "a term that cannot be evaluated"),
            };
            let (key, name) = (self.quote(mishap.site), name.to_owned());
            faults.push(Fault { code, site: mishap.site, key, name, witness, subject: None });
        }
        faults.extend(found.deadlock.iter().map(|witness| {
            let (key, name) = ("deadlock".to_owned(), "a deadlock".to_owned());
            Fault { code: codes::DEADLOCK, site: system.site, key, name, witness, subject: None }
        }));
        faults
    }

    /// Text in an archive has nowhere to go to.
    fn label(self, text: impl Into<String>, site: Site, easel: &mut Easel<'_>) -> Label {
        match self.loaded.location(self.machine.place_of(site)) {
            Some(location) => easel.label(text, location),
            None => Label::new(text),
        }
    }

    fn value(self, slot: usize, value: &Value, easel: &mut Easel<'_>) -> Label {
        let symbol = &self.system.symbols[slot];
        let kind = if slot < self.system.constant_count { "constant " } else { "" };
        let label = self.label(format!("{kind}{} = {value:.12}", symbol.name), symbol.site, easel);
        let detail = format!("{kind}{} = {value:.200}", symbol.name);
        Label { detail: (detail != label.text).then_some(detail), ..label }
    }

    /// Each with its rows: the initialisation, the events, and the faulty state.
    fn cards(self, fault: &Fault<'_>, easel: &mut Easel<'_>) -> Vec<(Label, Vec<Label>)> {
        let (system, Witness { constants, omitted, firings, variables }) =
            (self.system, fault.witness);
        let is_read = |slot: &usize| fault.subject.is_some_and(|term| term.free.contains(slot));
        let mut cards = Vec::new();
        if !variables.is_empty() || !firings.is_empty() {
            let event = &system.initialisation;
            let matters =
                constants.iter().filter(|(slot, _)| self.found.valuations > 1 && !is_read(slot));
            let rows = matters.map(|(slot, value)| self.value(*slot, value, easel)).collect();
            cards.push((self.label(&event.name, event.site, easel), rows));
        }
        let first = if *omitted > 0 { 0 } else { FIRST_EVENTS.min(firings.len()) };
        let last = firings.len().saturating_sub(LAST_EVENTS).max(first);
        for (index, firing) in
            firings.iter().enumerate().filter(|(it, _)| !(first..last).contains(it))
        {
            if index == last && omitted + last > first {
                let gap =
                    Label::new(format!("… {} …", count(omitted + last - first, "more event")));
                cards.push((gap.marked(Mark::Faint), Vec::new()));
            }
            let event = &system.events[firing.event];
            let arguments = event.parameters.iter().zip(&firing.arguments);
            let rows = arguments
                .filter_map(|(name, value)| Some(self.value(name.slot()?, value, easel)))
                .collect();
            let label = self.label(&event.name, event.site, easel);
            cards.push((label.numbered(omitted + index + 1).marked(Mark::Trace), rows));
        }

        let mut values: Vec<_> = system.variable_slots().zip(variables).collect();
        values.extend(
            constants.iter().filter(|(slot, _)| is_read(slot)).map(|(slot, value)| (*slot, value)),
        );
        values.sort_by_key(|(slot, _)| !is_read(slot));
        let row = |(slot, value)| {
            let is_context = fault.subject.is_some() && !is_read(&slot);
            self.value(slot, value, easel).marked(if is_context {
                Mark::Faint
            } else {
                Mark::Plain
            })
        };
        let rows = values.into_iter().map(row).collect();
        let name = if fault.code == codes::DEADLOCK {
            "No event is enabled".to_owned()
        } else {
            self.quote(fault.site)
        };
        cards.push((self.label(name, fault.site, easel).marked(Mark::Fault), rows));
        cards
    }

    fn draw(self, fault: &Fault<'_>, easel: &mut Easel<'_>) -> Drawing {
        let (mut graph, mut steps) = (Graph::default(), Vec::new());
        graph.add(Shape::Start, Label::new("start"));
        for (label, rows) in self.cards(fault, easel) {
            let lines = [&label].into_iter().chain(&rows).map(|line| &line.text[..]);
            steps.push(Label { text: lines.collect::<Vec<_>>().join("\n"), ..label.clone() });
            let is_fault = label.mark == Mark::Fault;
            let node = graph.add(Shape::Card, if is_fault { label.numbered("!") } else { label });
            graph.nodes[node].rows = rows;
            graph.join(node - 1, node, Label::default());
        }
        let mut drawing =
            Drawing { steps, figure_tells_steps: true, ..Drawing::of(Figure::Graph(graph)) };
        drawing.captions.extend(
            bounds_phrase(&self.found.assumptions).map(|it| caption(&format!("with {it}"))),
        );
        drawing
    }
}
