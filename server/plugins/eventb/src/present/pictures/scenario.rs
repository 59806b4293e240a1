//! A process as a sequence diagram between a test and its machine.

use rustc_hash::{FxHashMap, FxHashSet};
use tacit_engine::jobs::Jobs;
use tacit_engine::picture::sequence::{MAX_ROWS, Message, Place, Row, Style};
use tacit_engine::picture::{Drawing, Easel, Figure, Label, Mark, Offer, Sequence, caption};
use tacit_engine::wording::count;
use tacit_engine::{Db, File, Span};

use crate::analysis::runs::{Cause, Stuck, Verdict};
use crate::model::{Role, with_stack};
use crate::present::wording::{self, bounds_phrase};
use crate::queries::{Bound, bind};
use crate::syntax::scenario::{Definition, Mention, Process, ScenarioFile, scenario_file};

const TEST: usize = 0;
const MACHINE: usize = 1;
/// How many of the places where a scenario is stuck are marked.
const MAX_MARKED: usize = 20;

/// The scenarios come first, and then the processes that they use.
pub(super) fn offers<'db>(db: &'db dyn Db, file: File) -> Vec<Offer<'db>> {
    let definitions = &scenario_file(db, file).definitions;
    let mut used = FxHashSet::default();
    let mut spans: Vec<_> = definitions.iter().map(|definition| definition.name.span).collect();
    for (definition, span) in definitions.iter().zip(&mut spans) {
        for mention in mentions(&definition.body) {
            *span = span.cover(mention.name.span);
            used.extend(Some(&mention.name.text).filter(|name| **name != definition.name.text));
        }
    }
    let offer = |(definition, span): (&'db Definition, Span)| {
        let (name, is_used) = (&definition.name.text, used.contains(&definition.name.text));
        let title = format!("{} {name}", if is_used { "Process" } else { "Scenario" });
        let offer = Offer::new(format!("scenario:{name}"), title, move |easel| {
            draw(db, file, definition, easel)
        });
        (is_used, offer.of([span]))
    };
    let mut offers: Vec<_> = definitions.iter().zip(spans).map(offer).collect();
    offers.sort_by_key(|(is_used, _)| *is_used);
    offers.into_iter().map(|(_, offer)| offer).collect()
}

fn mentions(process: &Process) -> impl Iterator<Item = &Mention> {
    let mut todo = vec![process];
    std::iter::from_fn(move || {
        loop {
            match todo.pop()? {
                Process::Mention(mention) => return Some(mention),
                Process::Chain(parts) | Process::Sequence(parts) | Process::Choice(parts) => {
                    todo.extend(parts)
                }
            }
        }
    })
}

fn draw(
    db: &dyn Db,
    file: File,
    definition: &Definition,
    easel: &mut Easel<'_>,
) -> Option<Drawing> {
    let (written, mut jobs) = (scenario_file(db, file), Jobs::default());
    let bound = bind(db, file, &mut jobs).ok().flatten();
    let outcome = bound.as_ref().and_then(|bound| Outcome::of(db, bound, definition, &mut jobs));
    easel.jobs.extend(&jobs);
    if jobs.is_pending() {
        return None;
    }
    let machine = match &written.model {
        Some((name, _)) => easel.label(&name.text, file.at(name.span)),
        None => Label::new("Machine"),
    };
    let participants = vec![easel.label("Test", file.at(definition.name.span)), machine];
    let Outcome { summary, dead_ends } = outcome.unwrap_or_default();
    let mut writer = Writer::new(file, written, bound.as_ref(), dead_ends, easel);
    writer.open.push(&definition.name.text);
    writer.process(&definition.body, Vec::from_iter((0..writer.dead_ends.len()).map(|it| (it, 0))));

    let is_cut = writer.rows.len() >= MAX_ROWS;
    let mut drawing = Drawing::of(Figure::Sequence(Sequence { participants, rows: writer.rows }));
    drawing.captions.extend(summary);
    drawing.footnotes.extend(is_cut.then(|| format!("This shows only the first {MAX_ROWS} rows.")));
    let note = "The machine could not be read, so inputs and outputs are told by their names.";
    drawing.footnotes.extend(bound.is_none().then(|| note.to_owned()));
    Some(drawing)
}

/// The events of a path up to one that cannot run, by where they are named, and why it cannot.
type DeadEnd = (Vec<Span>, String);

/// What is known of whether a scenario can run.
#[derive(Default)]
struct Outcome {
    summary: Vec<String>,
    dead_ends: Vec<DeadEnd>,
}

impl Outcome {
    /// `None` for a process that is no scenario.
    fn of(
        db: &dyn Db,
        bound: &Bound<'_>,
        definition: &Definition,
        jobs: &mut Jobs,
    ) -> Option<Self> {
        let suite = &bound.suite;
        suite.scenarios.iter().find(|scenario| scenario.name == definition.name)?;
        let found = bound.verdicts(db, jobs)?;
        let (scenario, verdicts) =
            suite.by_scenario(&found.verdicts).find(|it| it.0.name == definition.name)?;
        let running = verdicts.iter().filter(|verdict| matches!(verdict, Verdict::Runs)).count();
        let bounds =
            bounds_phrase(&found.assumptions).map_or(String::new(), |it| format!(", with {it}"));
        let summary =
            format!("{running} of {} found to run{bounds}", count(verdicts.len(), "path"));
        let (mut outcome, mut seen) =
            (Self { summary: vec![caption(&summary)], ..Self::default() }, FxHashSet::default());
        for (path, verdict) in scenario.paths.iter().zip(verdicts) {
            let Verdict::Stuck(stuck) = verdict else { continue };
            let steps = stuck.position.map_or(&[][..], |position| &path[..=position]);
            if seen.len() < MAX_MARKED && seen.insert(steps) {
                let spans = steps.iter().map(|&step| suite.mentions[step].name.span).collect();
                match steps.last() {
                    Some(&step) => outcome.dead_ends.push((spans, cause(bound, step, stuck))),
                    None => outcome.summary.push("The machine cannot be initialised.".to_owned()),
                }
            }
        }
        Some(outcome)
    }
}

fn cause(bound: &Bound<'_>, step: usize, stuck: &Stuck) -> String {
    let (system, quote) =
        (&bound.suite.system, |site| bound.loaded.project.quote(bound.machine.place_of(site)));
    match &stuck.cause {
        Cause::Guard { guard, .. } => {
            let guard = &system.events[bound.suite.steps[step].event].guards[*guard];
            format!("This guard is false:\n{}", quote(guard.site))
        }
        Cause::Mishap(mishap) => {
            caption(wording::mishap(mishap, &quote(mishap.site)).trim_end_matches('.'))
        }
        Cause::Unknown => "No values let it run.".to_owned(),
    }
}

/// The dead ends whose paths lead here, each with how many of its events have come.
type Progress = Vec<(usize, usize)>;

struct Writer<'a, 'b> {
    file: File,
    definitions: FxHashMap<&'a str, &'a Definition>,
    /// Of the mentions that are known to be events, by their spans.
    roles: FxHashMap<Span, Role>,
    dead_ends: Vec<DeadEnd>,
    /// The processes that are being written out.
    open: Vec<&'a str>,
    rows: Vec<Row>,
    easel: &'a mut Easel<'b>,
}

impl<'a, 'b> Writer<'a, 'b> {
    fn new(
        file: File,
        written: &'a ScenarioFile,
        bound: Option<&Bound<'_>>,
        dead_ends: Vec<DeadEnd>,
        easel: &'a mut Easel<'b>,
    ) -> Self {
        let definitions =
            written.definitions.iter().rev().map(|it| (&it.name.text[..], it)).collect();
        let roles = bound.into_iter().flat_map(|Bound { suite, .. }| {
            suite
                .mentions
                .iter()
                .zip(&suite.steps)
                .map(|(it, step)| (it.name.span, suite.roles[step.event]))
        });
        Self {
            file,
            definitions,
            roles: roles.collect(),
            dead_ends,
            open: Vec::new(),
            rows: Vec::new(),
            easel,
        }
    }

    fn process(&mut self, process: &'a Process, progress: Progress) -> Progress {
        with_stack(|| match process {
            _ if self.rows.len() >= MAX_ROWS => progress,
            Process::Mention(mention) => self.mention(mention, progress),
            Process::Chain(parts) | Process::Sequence(parts) => {
                parts.iter().fold(progress, |progress, part| self.process(part, progress))
            }
            Process::Choice(parts) => {
                let mut after = Progress::new();
                self.rows.push(Row::Open("alt".to_owned(), Label::default()));
                for (index, part) in parts.iter().enumerate() {
                    self.rows.extend(
                        (index > 0 && self.rows.len() < MAX_ROWS)
                            .then(|| Row::Section(Label::default())),
                    );
                    after.extend(self.process(part, progress.clone()));
                }
                self.rows.push(Row::Close);
                after.sort_unstable();
                after.dedup();
                after
            }
        })
    }

    fn mention(&mut self, mention: &'a Mention, mut progress: Progress) -> Progress {
        let (name, span) = (&mention.name.text[..], mention.name.span);
        let role = self.roles.get(&span).copied();
        let may_be_process =
            role.is_none() && mention.fields.is_empty() && !self.open.contains(&name);
        if let Some(&definition) = self.definitions.get(name).filter(|_| may_be_process) {
            let label = self.easel.label("", self.file.at(definition.name.span));
            self.rows.push(Row::Open(name.to_owned(), label));
            self.open.push(name);
            progress = self.process(&definition.body, progress);
            self.open.pop();
            self.rows.push(Row::Close);
            return progress;
        }

        progress.retain_mut(|(dead_end, taken)| {
            *taken += 1;
            self.dead_ends[*dead_end].0.get(*taken - 1) == Some(&span)
        });
        let stuck =
            progress.iter().find(|(dead_end, taken)| self.dead_ends[*dead_end].0.len() == *taken);
        let cause = stuck.map(|(dead_end, _)| &self.dead_ends[*dead_end].1);
        let mut label = self.easel.label(mention.to_string(), self.file.at(span));
        label.mark = if cause.is_some() { Mark::Fault } else { Mark::Plain };
        let (from, to, is_dashed) = match role.unwrap_or(Role::by_name(name)) {
            Role::Input => (TEST, MACHINE, false),
            Role::Output => (MACHINE, TEST, true),
            Role::Internal => (MACHINE, MACHINE, false),
        };
        let style = Style { is_dashed, ..Style::default() };
        self.rows.push(Row::Message(Message { style, ..Message::new(from, to, label) }));
        let note =
            cause.map(|cause| self.easel.label(cause, self.file.at(span)).marked(Mark::Fault));
        self.rows.extend(note.map(|note| Row::Note(Place::Over(TEST, MACHINE), note)));
        progress
    }
}
