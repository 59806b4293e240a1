//! Pictures of machines: plain, with a counterexample, or shaded by coverage.

mod counterexample;
mod coverage;
mod machine;

use tacit_engine::jobs::Jobs;
use tacit_engine::picture::{Easel, Offer};
use tacit_engine::{Db, File, Span};

use self::machine::Portrait;
use crate::analysis::verdict::Verdict;
use crate::codes;
use crate::queries::{MachineSource, Resolution, Scope, checks, targets};

pub fn pictures<'db>(db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Vec<Offer<'db>> {
    if crate::is_dot(db, file) {
        let (title, all) =
            (format!("Machine {}", file.name(db)), Span::new(0, file.text(db).len()));
        let offer = |source| plain("machine".to_owned(), title, source).of([all]);
        return MachineSource::of_dot(db, file).map(offer).into_iter().collect();
    }
    let scope = Scope::of(db, file);
    // An invariant that holds shows its machine.
    let (mut invariants, mut violations) = (vec![Vec::new(); scope.machines.len()], Vec::new());
    for (syntax, check) in scope.spec().invariants.iter().zip(checks(db, file)) {
        let resolution = scope.resolve(&syntax.subject);
        let (Resolution::Machine(machine), Some(source)) = (resolution, scope.source(resolution))
        else {
            continue;
        };
        invariants[machine].push(syntax.span);
        let (name, mut own_jobs) = (&syntax.subject.name.text, Jobs::default());
        let id = || format!("counterexample:{name}");
        match check
            .as_ref()
            .and_then(|check| check.decision(db, &mut own_jobs))
            .map(|it| &it.verdict)
        {
            Some(Verdict::Violated(violation, _)) => {
                let title = format!("Counterexample to {name}");
                let offer = Offer::new(id(), title, move |easel| {
                    Some(counterexample::draw(source, violation, easel))
                });
                violations.push(
                    offer
                        .of([syntax.span])
                        .showing(codes::INVARIANT_VIOLATED, file.at(syntax.span)),
                );
            }
            None if own_jobs.is_pending() => {
                violations.push(Offer::awaited(id()).of([syntax.span]))
            }
            _ => {}
        }
        jobs.extend(&own_jobs);
    }

    let mut offers = Vec::new();
    for index in targets(&scope) {
        let machine = &scope.machines[index];
        let (Some(source), name) = (machine.source, machine.name()) else { continue };
        let own = (machine.file == file).then_some(machine.declaration.span);
        let offer = plain(format!("machine:{name}"), format!("Machine {name}"), source);
        offers.push(offer.of(own).of(std::mem::take(&mut invariants[index])));
        let users = scope.users(db, Some(index)).into_iter().filter(|(own, _)| *own == file);
        let draw = move |easel: &mut Easel<'_>| coverage::draw(db, file, index, easel);
        let offer = Offer::new(format!("coverage:{name}"), format!("Coverage of {name}"), draw);
        offers.push(offer.of(users.map(|(_, user)| user.span).take(1)));
    }
    offers.extend(violations);
    offers
}

fn plain(id: String, title: String, source: MachineSource<'_>) -> Offer<'_> {
    Offer::new(id, title, move |easel| {
        let mut drawing = Portrait::around_focus(source, easel).draw(easel, |_| Default::default());
        drawing.captions.push(machine::size(&source.text.model));
        Some(drawing)
    })
}
