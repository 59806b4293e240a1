//! Which findings have pictures, and what each picture marks.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use tacit_engine::jobs::{Answer, Jobs};
use tacit_engine::picture::{Drawing, Easel, Mark, Offer};
use tacit_engine::{Code, Db, File, Location, codes as shared, owners};

use super::graph::{self, Way, name_of};
use super::run::Run;
use crate::analysis::{Ending, Flaw, Scenario, Search};
use crate::codes;
use crate::model::{Message, Side, Site, Step};
use crate::present::teller::{Teller, arrow_line, whole};
use crate::present::{flaws, scenario};
use crate::queries::{DrawnSystem, standing_alone};

/// Those in the file, and those of the systems that it wires up.
pub(super) fn offers<'db>(db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Vec<Offer<'db>> {
    let mut offers = Vec::new();
    for &owner in [file].iter().chain(owners(db, file)) {
        for (index, _) in standing_alone(db, owner) {
            if let Some(system) = DrawnSystem::new(db, owner, index, &mut Vec::new()) {
                Gallery { db, file, system: Rc::new(system), offers: &mut offers }.fill(jobs);
            }
        }
    }
    offers
}

struct Gallery<'db, 'a> {
    db: &'db dyn Db,
    file: File,
    system: Rc<DrawnSystem<'db>>,
    offers: &'a mut Vec<Offer<'db>>,
}

fn send(site: Site) -> Step {
    Step { site, side: Some(Side::Send) }
}

fn receive(site: Site) -> Step {
    Step { site, side: Some(Side::Receive) }
}

impl<'db> Gallery<'db, '_> {
    fn fill(&mut self, jobs: &mut Jobs) {
        let (db, system) = (self.db, self.system.clone());
        let teller = Teller { db, system: &system };
        let is_on = |code| shared::is_switched_on(db, system.file, code) != Some(false);
        for &(file, forbid) in &system.forbids {
            if let Answer::Final(Search::Found(run)) =
                system.forbidden(db, &forbid.pattern).answer(db, jobs)
            {
                let (name, location) = (&*forbid.name.text, file.at(forbid.name.span));
                self.add(
                    codes::FORBIDDEN_SCENARIO,
                    location,
                    [name.to_owned(), name.to_owned()],
                    |teller, easel| {
                        Run::new(run.clone())
                            .marking_last("this completes the forbidden run")
                            .draw(teller, easel)
                    },
                );
                let block =
                    forbid.spans.iter().fold(forbid.name.span, |all, span| all.cover(*span));
                self.offers
                    .last_mut()
                    .filter(|_| file == self.file)
                    .into_iter()
                    .for_each(|it| it.spans.push(block));
            }
        }
        if is_on(codes::IMPLIED_SCENARIO)
            && let Answer::Final(scenarios) = system.scenarios(db).answer(db, jobs)
        {
            for found in &scenarios.found {
                let site = found.last().site;
                let draw = |teller: &Teller<'_>, easel: &mut Easel<'_>| {
                    implied(teller, found).draw(teller, easel)
                };
                self.add(codes::IMPLIED_SCENARIO, teller.at(site), self.named(site), draw);
            }
        }
        let (Answer::SoFar(found) | Answer::Final(found)) = system.flaws(db).answer(db, jobs);
        let mut seen = FxHashSet::default();
        for flaw in &found.found {
            let (code, location) =
                (codes::of(flaw.check()), flaws::diagnostic(&teller, flaw).location);
            if seen.insert((code.name, location)) {
                self.add(code, location, self.subject(flaw), |teller, easel| {
                    draw_flaw(teller, flaw, easel)
                });
            }
        }
        if is_on(codes::IMPLIED_ENDING)
            && let Answer::Final(Search::Found(found)) = system.ending(db).answer(db, jobs)
        {
            let site = found.left_out.or(found.trace.last().map(|step| step.site));
            let location = site.map_or(system.subject(), |site| teller.at(site));
            let draw =
                |teller: &Teller<'_>, easel: &mut Easel<'_>| ending(found).draw(teller, easel);
            self.add(
                codes::IMPLIED_ENDING,
                location,
                site.map_or_default(|it| self.named(it)),
                draw,
            );
        }
    }

    /// A message, for an id and for a title.
    fn named(&self, site: Site) -> [String; 2] {
        let message @ Message { from, to, label, .. } = self.system.model.message(site);
        [format!("{from}:{to}:{label}"), arrow_line(message).replacen(" -> ", " → ", 1)]
    }

    fn subject(&self, flaw: &Flaw) -> [String; 2] {
        let chart = |chart: usize| [(); 2].map(|()| name_of(&self.system, chart).0.to_owned());
        match flaw {
            Flaw::Unreachable(own) => chart(*own),
            Flaw::Deadlock(way) => chart(way[way.len() - 1]),
            Flaw::Livelock(round) => chart(round[0]),
            Flaw::CausalCycle(cycle) => self.named(cycle[0].site),
            Flaw::UnboundedChannel(round) => self.named(round[0]),
            Flaw::Overtaking([site, _])
            | Flaw::Crossing([_, site])
            | Flaw::Race(site, _)
            | Flaw::NonLocalChoice(_, Some(site))
            | Flaw::NonLocalChoice(site, None) => self.named(*site),
        }
    }

    fn add(
        &mut self,
        code: Code,
        location: Location,
        [key, subject]: [String; 2],
        draw: impl FnOnce(&Teller<'_>, &mut Easel<'_>) -> Drawing + 'db,
    ) {
        let (db, system, words) = (self.db, self.system.clone(), code.name.replace('-', " "));
        let kind = words[..1].to_uppercase() + &words[1..].replace("on local", "on-local");
        let (id, title) = match subject.is_empty() {
            true => (code.name.to_owned(), kind),
            false => (format!("{}:{key}", code.name), format!("{kind}: {subject}")),
        };
        let offer =
            Offer::new(id, title, move |easel| Some(draw(&Teller { db, system: &system }, easel)));
        let span = (location.file == self.file).then_some(location.span);
        self.offers.push(offer.of(span).showing(code, location));
    }
}

fn implied(teller: &Teller<'_>, found: &Scenario) -> Run {
    let (last, message) = (found.last(), teller.message(found.last().site));
    let mut run = Run::new(found.witness().collect()).marking_last("no chart allows this here");
    let names = [teller.deed(last).0, message.participants()[1]];
    for (name, belief) in names.into_iter().zip(&found.beliefs) {
        let missed =
            belief.unseen.last().and_then(|step| found.specified.iter().rposition(|it| it == step));
        if let Some(index) = missed {
            run = run.marking(index, Mark::Cause, &format!("{name} does not hear of this"));
        }
        run.explanations.push(scenario::tell(teller, name, belief));
    }
    run
}

fn ending(Ending { trace, left_out }: &Ending) -> Run {
    let mut run = Run::new(trace.iter().copied().chain(left_out.map(whole)).collect());
    run.stop = Some((trace.len(), "everyone may stop here"));
    if left_out.is_some() { run.marking_last("the charts go on with this") } else { run }
}

fn draw_flaw(teller: &Teller<'_>, flaw: &Flaw, easel: &mut Easel<'_>) -> Drawing {
    let mut traced = |charts: Vec<usize>, is_from_start, fault, meanings: [&str; 2]| {
        let has_steps = charts.len() + usize::from(is_from_start) > 1;
        let mut drawing =
            graph::traced(teller.system, &Way { charts, is_from_start, fault }, easel);
        drawing.legend.extend(has_steps.then(|| (Mark::Trace, meanings[0].to_owned())));
        drawing.legend.push((Mark::Fault, meanings[1].to_owned()));
        drawing
    };
    let run = match *flaw {
        Flaw::Unreachable(chart) => {
            return traced(Vec::new(), false, chart, ["", "no run comes here"]);
        }
        Flaw::Livelock(ref round) => {
            let charts = [round, &round[..1]].concat();
            return traced(
                charts,
                false,
                round[0],
                ["a round that can repeat", "no end can be reached from here"],
            );
        }
        Flaw::Deadlock(ref way) => {
            return traced(
                way.clone(),
                true,
                way[way.len() - 1],
                ["the shortest way there", "nothing follows this"],
            );
        }
        Flaw::CausalCycle(ref cycle) => {
            // From a receive on, so that its arrow has to point up.
            let start = cycle.iter().position(|step| step.side == Some(Side::Receive)).unwrap_or(0);
            Run::new([&cycle[start..], &cycle[..start]].concat()).marking(
                0,
                Mark::Fault,
                "this arrives before it can be sent",
            )
        }
        Flaw::Overtaking([first, second]) => {
            Run::new(vec![send(second), send(first), receive(first), receive(second)])
                .marking(0, Mark::Cause, "this can be sent first")
                .marking(2, Mark::Fault, "this overtakes it")
        }
        Flaw::Crossing([first, second]) => {
            Run::new(vec![send(first), send(second), receive(first), receive(second)])
                .marking(2, Mark::Fault, "not expected here")
                .marking(3, Mark::Fault, "not expected here")
        }
        Flaw::NonLocalChoice(own, rival) => {
            let run = Run::new([own].into_iter().chain(rival).map(whole).collect());
            let run = run.framed("alt", "nobody decides alone");
            match rival {
                Some(_) => run
                    .marking(0, Mark::Cause, "this starts one branch")
                    .marking_last("this starts another"),
                None => run.marking_last("the other branch has no message"),
            }
        }
        Flaw::UnboundedChannel(ref round) => {
            let run = Run::new(round.iter().copied().map(whole).collect());
            run.framed("loop", "the sender never waits").marking(
                0,
                Mark::Fault,
                "these can pile up",
            )
        }
        Flaw::Race(later, earlier) => Run::new(vec![receive(later), earlier])
            .marking(0, Mark::Fault, "this arrives too early")
            .marking(1, Mark::Cause, "the charts have this first"),
    };
    run.draw(teller, easel)
}
