//! The scenarios of a file, carried to a machine that refines theirs, as a new file.

use std::fmt::Write;
use std::path::Path;

use indexmap::IndexSet;
use tacit_engine::jobs::Jobs;
use tacit_engine::syntax::comment_start;
use tacit_engine::wording::count;
use tacit_engine::{Db, Shared, names};

use super::{Target, layout};
use crate::analysis::refine::{Dropped, Refine, Refined};
use crate::analysis::runs::Stage;
use crate::model::{Event, Role, Step, System};
use crate::queries::Bound;
use crate::syntax::SCENARIO;
use crate::syntax::scenario::{Field, Mention, Named, Resolver, spell_event};

pub struct Refinement {
    pub text: String,
    /// What was dropped, and what was not used.
    pub notes: Vec<String>,
    /// Whether every abstract path has a refined one.
    pub is_whole: bool,
}

impl Refinement {
    /// The file's text, as it would be in `folder`. `None` while its job runs.
    pub fn of(
        db: &dyn Db,
        bound: &Bound<'_>,
        target: &Target,
        folder: &Path,
        jobs: &mut Jobs,
    ) -> Option<Self> {
        let mapping = Mapping::new(db, bound, &target.system);
        let refined = jobs.result(db, mapping.job.clone())?;
        let is_relative = bound
            .written
            .model
            .as_ref()
            .is_some_and(|(_, path)| Path::new(&path.text).is_relative());
        let path = pathdiff::diff_paths(target.model.path(db), folder).filter(|_| is_relative);
        let path = path.as_deref().unwrap_or(target.model.path(db)).to_string_lossy();
        let path =
            if path.is_empty() { ".".into() } else { path.replace(std::path::MAIN_SEPARATOR, "/") };
        let mut text = mapping.header(&path);
        let mut notes = mapping.notes.clone();
        for (index, line) in bound.file.text(db).lines().enumerate() {
            let comment = comment_start(line, SCENARIO.comment_markers).map(|at| &line[at..]);
            match comment.and_then(|it| it.split_once("tacit:")).map(|it| it.1.trim()) {
                Some(it) if it.starts_with("allow-file(") => writeln!(text, "# tacit: {it}").ok()?,
                Some(it) if it.starts_with("allow(") => drop(notes.insert(format!(
                    "The `allow` comment on line {} is not carried over, since its line is rewritten.",
                    index + 1
                ))),
                _ => {}
            }
        }
        for (scenario, results) in bound.suite.by_scenario(refined) {
            let name = &scenario.name.text;
            let dropped = results.iter().flat_map(|result| &result.dropped);
            notes.extend(dropped.map(|dropped| mapping.note(name, dropped)));
            match mapping.process(results) {
                Some(process) => write!(text, "\n{name} =\n  {process}\n").ok()?,
                None => drop(
                    notes.insert(format!("`{name}` is left out, since none of its paths can run.")),
                ),
            }
        }
        let used: IndexSet<_> = refined.iter().flat_map(|it| &it.paths).flatten().collect();
        let unused = mapping.job.new_steps.iter().filter(|step| !used.contains(step));
        let unused: Vec<_> =
            unused.map(|&step| format!("`{}`", mapping.mentions[step].name.text)).collect();
        if !unused.is_empty() {
            notes.insert(format!("No scenario uses these new events: {}.", unused.join(", ")));
        }
        let is_whole = refined.iter().all(|result| !result.paths.is_empty());
        Some(Self { text, notes: notes.into_iter().collect(), is_whole })
    }

    /// The text, with the notes as comments at its end.
    pub fn annotated(&self) -> String {
        let comments =
            self.notes.iter().map(|note| format!("# {}\n", note.replace(['\r', '\n'], " ")));
        format!(
            "{}{}{}",
            self.text,
            if self.notes.is_empty() { "" } else { "\n" },
            comments.collect::<String>()
        )
    }
}

/// The steps of the refined machine that stand for the abstract ones.
struct Mapping<'a> {
    bound: &'a Bound<'a>,
    job: Refine,
    /// One for each refined step.
    mentions: Vec<Mention>,
    /// For each, the values that its witnesses must allow, as " with `k` = 2".
    demands: Vec<String>,
    /// Of the scenarios' machine, among the ancestors of the refined one.
    level: usize,
    notes: IndexSet<String>,
}

impl<'a> Mapping<'a> {
    fn new(db: &dyn Db, bound: &'a Bound<'a>, system: &Shared<System>) -> Self {
        let suite = &bound.suite;
        let level = system.ancestors.iter().position(|it| *it == suite.system.name).unwrap_or(0);
        let refined_by = |event: &Event| {
            suite.system.events.iter().position(|it| event.refines[level].contains(&it.name))
        };
        let roles = system
            .events
            .iter()
            .map(|it| refined_by(it).map_or(Role::by_name(&it.name), |own| suite.roles[own]));
        let stage =
            Stage { system: system.clone(), steps: Vec::new(), ..suite.stage(db, bound.file) };
        let job = Refine {
            stage,
            roles: roles.collect(),
            refinements: Vec::new(),
            new_steps: Vec::new(),
            paths: suite.paths(),
        };
        let mut mapping = Self {
            bound,
            job,
            level,
            mentions: Vec::new(),
            demands: Vec::new(),
            notes: IndexSet::new(),
        };

        for (step, mention) in suite.steps.iter().zip(&suite.mentions) {
            let events = (0..system.events.len())
                .filter(|&it| system.events[it].refines[level].contains(&mention.name.text));
            let steps = events.map(|event| mapping.add(event, Some((step, mention)))).collect();
            mapping.job.refinements.push(steps);
        }
        for event in
            (0..system.events.len()).filter(|&it| system.events[it].refines[level].is_empty())
        {
            let step = mapping.add(event, None);
            mapping.job.new_steps.push(step);
        }
        mapping
    }

    /// Adds a step for an event, with those fields of an abstract step that still mean something.
    fn add(&mut self, index: usize, origin: Option<(&Step, &Mention)>) -> usize {
        let (suite, system) = (&self.bound.suite, self.job.stage.system.clone());
        let (event, role) = (&system.events[index], self.job.roles[index]);
        let old = Resolver { file: self.bound.file, system: &suite.system, bounds: &suite.bounds };
        let new = Resolver { system: &system, ..old };
        let named = |text: &str| Named { text: text.into(), ..Named::default() };
        let parameters: Vec<_> = event.parameters.iter().map(|it| system.name_of(it)).collect();
        let chosen = |at: usize| Field::Chosen(named(parameters[at]));

        let mut given: Vec<_> = (0..parameters.len())
            .map(|at| (origin.is_none() && role == Role::Input).then(|| chosen(at)))
            .collect();
        let (mut others, mut lost) = (Vec::new(), Vec::new());
        if let Some((step, mention)) = origin {
            let places = old.step(step.event, mention).map_or_default(|(_, places)| places);
            for (field, place) in mention.fields.iter().zip(places) {
                let name = place.map(|at| {
                    suite.system.name_of(&suite.system.events[step.event].parameters[at])
                });
                let is_gone = |it: &&str| old.variable(it).is_some() && new.variable(it).is_none();
                if let Field::Fixed(value) = field
                    && let Some(gone) = value.words().into_iter().find(is_gone)
                {
                    self.notes.insert(format!(
                        "`{}` no longer gets the value {value}: `{}` has no variable `{gone}`.",
                        event.name, system.name
                    ));
                    continue;
                }
                match (field, parameters.iter().position(|it| Some(*it) == name)) {
                    (Field::Chosen(name), Some(at)) if new.variable(&name.text).is_none() => {
                        given[at] = Some(chosen(at))
                    }
                    (_, Some(at)) => given[at] = Some(field.clone()),
                    (Field::Chosen(it) | Field::Asserted(it), None)
                        if new.variable(&it.text).is_some() =>
                    {
                        others.push(field.clone())
                    }
                    (Field::Chosen(_), None) => {}
                    (Field::Asserted(it), None) => drop(self.notes.insert(format!(
                        "`{}` is no longer asserted: `{}` has no such variable.",
                        it.text, system.name
                    ))),
                    (Field::Fixed(value), None) => lost.push((name.unwrap_or_default(), value)),
                }
            }
        }
        // The witnesses say whether the event can stand for the values of parameters that it drops.
        let inherited = event.origins.get(self.level).map_or(&[][..], |it| &it.parameters);
        let values = lost.iter().filter_map(|&(name, value)| {
            let parameter = inherited.iter().find(|it| system.name_of(it) == name)?;
            Some((parameter.clone(), new.value(value, &parameter.ty).ok()?))
        });
        let condition = system.witnessed(event, self.level, &values.collect::<Vec<_>>());
        let is_settled = lost.len() == 1
            && condition
                .as_ref()
                .is_some_and(|it| it.free.iter().all(|&it| it < system.constant_count));
        for (name, value) in lost.iter().filter(|_| !is_settled) {
            self.notes.insert(format!(
                "`{}` has no parameter `{name}`, so the value {value} is dropped.",
                event.name
            ));
        }
        let demands = lost.iter().filter(|_| condition.is_some());
        self.demands
            .push(demands.map(|(name, value)| format!(" with `{name}` = {value}")).collect());

        // A value goes to the first parameter that is free, so those before it must be named.
        let last_fixed =
            given.iter().rposition(|field| matches!(field, Some(Field::Fixed(_)))).unwrap_or(0);
        let fields = given.into_iter().enumerate().filter_map(|(at, field)| match field {
            None | Some(Field::Chosen(_)) if at < last_fixed => Some(chosen(at)),
            field => field,
        });
        let mut mention =
            Mention { name: named(&event.name), fields: fields.chain(others).collect() };
        if role == Role::Output {
            let outputs = event.targets().map(|target| &system.variables()[target].name);
            let is_new = |name: &&String| origin.is_none() || old.variable(name).is_none();
            mention.fields.extend(outputs.filter(is_new).map(|name| Field::Asserted(named(name))));
        }

        let step = new.step(index, &mention).map(|(step, _)| step).unwrap_or_else(|error| {
            let cause = error.message.lines().next().unwrap_or_default();
            self.notes.insert(format!("The fields of `{mention}` are dropped: {cause}."));
            mention.fields.clear();
            Step { event: index, ..Step::default() }
        });
        self.job.stage.steps.push(Step { conditions: condition.into_iter().collect(), ..step });
        self.mentions.push(mention);
        self.mentions.len() - 1
    }

    fn header(&self, path: &str) -> String {
        let (written, system) = (self.bound.written, &self.job.stage.system);
        let mut lines =
            vec![format!("model {} from {}", spell_event(&system.name), names::quote(path))];
        lines.extend(
            written.sizes.iter().map(|(set, size)| format!("size {} = {}", set.text, size.text)),
        );
        lines.extend(
            written
                .integers
                .iter()
                .map(|(low, high)| format!("integers {}..{}", low.text, high.text)),
        );
        lines.extend(
            written
                .types
                .iter()
                .map(|(set, ty)| format!("type {} = {}", set.text, names::spell(&ty.text))),
        );
        let events = || system.events.iter().map(|event| &event.name).zip(&self.job.roles);
        if events().any(|(name, role)| Role::by_name(name) != *role) {
            for (keyword, role) in [("inputs", Role::Input), ("outputs", Role::Output)] {
                let names: Vec<_> =
                    events().filter(|it| *it.1 == role).map(|it| spell_event(it.0)).collect();
                lines
                    .extend((!names.is_empty()).then(|| format!("{keyword} {}", names.join(", "))));
            }
        }
        lines.join("\n") + "\n"
    }

    fn process(&self, results: &[Refined]) -> Option<String> {
        let texts: Vec<_> = self.mentions.iter().map(Mention::to_string).collect();
        let token = |&step: &usize| {
            (&texts[step][..], self.job.roles[self.job.stage.steps[step].event] == Role::Output)
        };
        let paths = results.iter().flat_map(|result| &result.paths);
        let paths: IndexSet<Vec<_>> = paths.map(|path| path.iter().map(token).collect()).collect();
        (!paths.is_empty())
            .then(|| layout::process(&paths.iter().map(Vec::as_slice).collect::<Vec<_>>(), 2))
    }

    fn note(&self, scenario: &str, dropped: &Dropped) -> String {
        let (path, verdict) = match dropped {
            Dropped::Unrefined(step) => {
                let event = &self.bound.suite.mentions[*step].name.text;
                return format!(
                    "`{scenario}` dropped the branch with `{event}`, which no event refines."
                );
            }
            Dropped::Surplus(number) => {
                return format!(
                    "`{scenario}` dropped {}, over the limit for one path.",
                    count(*number, "further way")
                );
            }
            Dropped::Unopened(path, step) => {
                let [last, new] =
                    [path[path.len() - 1], *step].map(|it| &self.mentions[it].name.text);
                return format!(
                    "`{scenario}` dropped a branch: `{last}` needs the new event `{new}` to come first, \
                     but a path must start with an input. Give `{new}` an input and an output of its own."
                );
            }
            Dropped::Impossible(path) => (path, "cannot run"),
            Dropped::Undecided(path) => {
                (path, "was not seen to run, within the budget and the bounds,")
            }
        };
        let mut names: Vec<_> =
            path.iter().map(|&step| &self.mentions[step].name.text[..]).collect();
        let last = names.pop().unwrap_or_default();
        let before =
            if names.is_empty() { "first".into() } else { format!("after {}", names.join(" -> ")) };
        let demand = path.last().map_or("", |&step| &self.demands[step]);
        format!("`{scenario}` dropped a branch: `{last}`{demand} {verdict} {before}.")
    }
}
