//! Findings about machines themselves.

use tacit_engine::{Db, Diagnostic, File, Location, Report, codes as shared, wording};

use crate::codes;
use crate::queries::{MachineSource, Scope, ScopedMachine, machine_shape};
use crate::syntax::MachineBody;
use crate::syntax::dot::dot_file;

pub fn check_dot(db: &dyn Db, file: File, report: &mut Report) {
    let dot = dot_file(db, file);
    if !dot.looks_like_machine {
        return;
    }
    report.diagnostics.extend(shared::invalid_encoding(db, file));
    report.diagnostics.extend(dot.problems.iter().map(|problem| problem.diagnostic(file, 0)));
    if let Some(source) = MachineSource::of_dot(db, file) {
        check_shape(db, source, source.state(source.text.model.initial), &mut report.diagnostics);
    }
}

pub(super) fn check_declared(db: &dyn Db, scope: &Scope<'_>, out: &mut Vec<Diagnostic>) {
    for machine in scope.machines.iter().filter(|machine| machine.file == scope.file()) {
        out.extend(dot_problem(db, machine));
        if let Some(source) = machine.source {
            check_shape(db, source, machine.name_location(), out);
        }
    }
}

/// What is wrong with the DOT file that a machine is declared from.
pub(super) fn dot_problem(db: &dyn Db, machine: &ScopedMachine<'_>) -> Option<Diagnostic> {
    let MachineBody::From(path) = &machine.declaration.body else { return None };
    let location = machine.file.at(machine.declaration.place(path.span));
    let target = machine.file.resolve(db, &path.text);
    shared::unusable_import(db, location, target).or_else(|| {
        let cause = dot_file(db, target).problems.first()?.diagnostic(target, 0);
        Some(shared::broken_import(db, location, &cause))
    })
}

/// `subject` is where findings about the machine as a whole go.
fn check_shape(
    db: &dyn Db,
    source: MachineSource<'_>,
    subject: Location,
    out: &mut Vec<Diagnostic>,
) {
    if !source.text.is_whole {
        return;
    }
    let machine = &source.text.model;
    let state = |state| wording::name(&machine.states[state]);
    let input = |input| wording::name(&machine.inputs[input]);
    let others = |count: usize| match count - 1 {
        0 => String::new(),
        more => format!(" (and {} like it)", wording::count(more, "more case")),
    };

    let unreachable = |states: &str, at| {
        let message = format!(
            "{states} cannot be reached from {}\nInvariants are not checked there.",
            state(machine.initial)
        );
        Diagnostic::new(codes::UNREACHABLE_STATE, at, message)
    };
    if source.file() == subject.file {
        out.extend(machine.reachable.zeroes().map(|it| unreachable(&state(it), source.state(it))));
    } else if let Some(first) = machine.reachable.zeroes().next() {
        let states = wording::list(machine.reachable.zeroes().map(state), "and");
        out.push(
            unreachable(&states, subject).with_related(source.state(first), "first named here"),
        );
    }

    let shape = machine_shape(db, machine);
    out.extend(shape.gap.map(|(from, missing, count)| {
        let message = format!(
            "{} has no transition for {}{}\nThat is allowed: such an input is taken never to come there.",
            state(from),
            input(missing),
            others(count)
        );
        Diagnostic::new(codes::INCOMPLETE_MACHINE, subject, message)
    }));
    out.extend(shape.fork.map(|(first, second, count)| {
        let message = format!(
            "{} has several transitions for {}{}\nThat is allowed: an invariant must hold whichever is taken.",
            state(machine.transitions[first].from()),
            input(machine.label_of(first).input),
            others(count)
        );
        Diagnostic::new(codes::NONDETERMINISTIC_MACHINE, subject, message)
            .with_related(source.transition(first), "this one")
            .with_related(source.transition(second), "and this one")
    }));
}
