//! A scenario file and its machine, to the paths of each scenario.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tacit_engine::{Diagnostic, File, Shared, wording};

use super::{Mention, Named, Process, Resolver, ScenarioFile};
use crate::model::java::is_java_type;
use crate::model::{Bounds, Path, Role, Step, System, with_stack};

/// Of one process.
const MAX_PATHS: usize = 10_000;
/// In all the paths of all the processes of a file.
const MAX_STEPS: usize = 4_000_000;

#[derive(Debug)]
pub struct Suite {
    pub system: Shared<System>,
    pub bounds: Bounds,
    /// One for each event.
    pub roles: Vec<Role>,
    /// Java types, by the name of the carrier set.
    pub types: BTreeMap<String, String>,
    pub steps: Vec<Step>,
    /// One for each step.
    pub mentions: Vec<Mention>,
    /// Those without errors.
    pub scenarios: Vec<Scenario>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Scenario {
    pub name: Named,
    pub paths: Vec<Path>,
}

impl Suite {
    /// `bounds` are the model's own, which the file may change.
    pub fn new(
        file: File,
        written: &ScenarioFile,
        system: &Shared<System>,
        bounds: &Bounds,
    ) -> Self {
        let mut suite = Self {
            system: system.clone(),
            bounds: bounds.clone(),
            roles: Vec::new(),
            types: BTreeMap::new(),
            steps: Vec::new(),
            mentions: Vec::new(),
            scenarios: Vec::new(),
            diagnostics: Vec::new(),
        };
        suite.read_settings(written, Resolver { file, system, bounds });
        let bounds = suite.bounds.clone();
        let resolver = Resolver { file, system, bounds: &bounds };
        suite.read_roles(written, resolver);
        Expansion::new(written, resolver, &mut suite).run();
        suite
    }

    fn keep<T>(&mut self, result: Result<T, Box<Diagnostic>>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(*error)).ok()
    }

    fn read_settings(&mut self, written: &ScenarioFile, resolver: Resolver<'_>) {
        let sets = || resolver.system.carriers.iter().map(|carrier| &carrier.name[..]);
        let set = |name: &Named| {
            let problem = format!("`{}` sees no set `{}`", resolver.system.name, name.text);
            let found = sets().find(|set| *set == name.text).map(String::from);
            found.ok_or_else(|| resolver.unknown(name, &problem, sets()))
        };
        for (name, size) in &written.sizes {
            let number = size.text.parse().ok().filter(|it| (1..=Bounds::MAX_SIZE).contains(it));
            let problem = || format!("a size is a number from 1 to {}", Bounds::MAX_SIZE);
            let number = number.ok_or_else(|| resolver.invalid(size.span, problem()));
            let size = self.keep(set(name)).zip(self.keep(number));
            self.bounds.sizes.extend(size);
        }
        for (name, ty) in &written.types {
            let problem = "this must be the name of a Java class, such as `Integer`";
            let class = is_java_type(&ty.text).then(|| ty.text.clone());
            let class = class.ok_or_else(|| resolver.invalid(ty.span, problem.into()));
            let mapping = self.keep(set(name)).zip(self.keep(class));
            self.types.extend(mapping);
        }
        if let Some((low, high)) = &written.integers {
            match self.keep(resolver.integer(low)).zip(self.keep(resolver.integer(high))) {
                Some((min, max)) if min > max => {
                    let problem = "this range is empty".into();
                    self.diagnostics.push(*resolver.invalid(low.span.cover(high.span), problem));
                }
                range => self.bounds.integers = range.unwrap_or(self.bounds.integers),
            }
        }
    }

    fn read_roles(&mut self, written: &ScenarioFile, resolver: Resolver<'_>) {
        let lists = [(Role::Input, &written.inputs), (Role::Output, &written.outputs)];
        let is_listed = |role| lists.iter().any(|(own, list)| *own == role && list.is_some());
        let defaults = resolver.system.events.iter().map(|event| Role::by_name(&event.name));
        self.roles =
            defaults.map(|role| if is_listed(role) { Role::Internal } else { role }).collect();
        let mut listed = FxHashMap::default();
        for (role, list) in lists {
            for name in list.iter().flatten() {
                let Some(event) = self.keep(resolver.event(name, [])) else { continue };
                if listed.insert(event, role).is_some_and(|earlier| earlier != role) {
                    let problem = format!(
                        "{} cannot be both an input and an output",
                        wording::name(&name.text)
                    );
                    self.diagnostics.push(*resolver.invalid(name.span, problem));
                }
                self.roles[event] = role;
            }
        }
    }
}

/// `None` after an error.
type Paths = Option<Rc<Vec<Path>>>;

#[derive(Clone)]
enum Progress {
    Waiting,
    Begun,
    Done(Paths),
}

struct Expansion<'a> {
    written: &'a ScenarioFile,
    resolver: Resolver<'a>,
    suite: &'a mut Suite,
    by_name: FxHashMap<&'a str, usize>,
    progress: Vec<Progress>,
    is_used: Vec<bool>,
    steps_left: usize,
}

impl<'a> Expansion<'a> {
    fn new(written: &'a ScenarioFile, resolver: Resolver<'a>, suite: &'a mut Suite) -> Self {
        let mut by_name = FxHashMap::default();
        for (index, definition) in written.definitions.iter().enumerate() {
            let first = *by_name.entry(&definition.name.text[..]).or_insert(index);
            if first != index {
                let [again, first] =
                    [index, first].map(|it| resolver.file.at(written.definitions[it].name.span));
                let name = &definition.name.text;
                suite.diagnostics.push(tacit_engine::codes::duplicate_name(
                    "a process",
                    name,
                    again,
                    first,
                ));
            }
        }
        let is_used =
            written.definitions.iter().map(|it| written.lost_words.contains(&it.name.text));
        let progress = vec![Progress::Waiting; written.definitions.len()];
        Self {
            written,
            resolver,
            suite,
            by_name,
            progress,
            is_used: is_used.collect(),
            steps_left: MAX_STEPS,
        }
    }

    fn run(mut self) {
        let all: Vec<_> = (0..self.progress.len()).map(|index| self.definition(index)).collect();
        for (index, paths) in all.into_iter().enumerate().filter(|(it, _)| !self.is_used[*it]) {
            let name = &self.written.definitions[index].name;
            self.suite
                .scenarios
                .extend(paths.map(|it| Scenario { name: name.clone(), paths: it.to_vec() }));
        }
    }

    fn definition(&mut self, index: usize) -> Paths {
        if let Progress::Done(paths) = &self.progress[index] {
            return paths.clone();
        }
        self.progress[index] = Progress::Begun;
        let paths = self.process(&self.written.definitions[index].body, index, false);
        self.progress[index] = Progress::Done(paths.clone());
        paths
    }

    fn process(&mut self, process: &Process, owner: usize, is_in_chain: bool) -> Paths {
        let (parts, is_in_chain) = match process {
            Process::Mention(mention) => return self.mention(mention, owner, is_in_chain),
            Process::Chain(parts) => (parts, true),
            Process::Sequence(parts) | Process::Choice(parts) => (parts, is_in_chain),
        };
        // All are expanded, so that each gets its errors.
        let parts: Vec<_> =
            parts.iter().map(|it| with_stack(|| self.process(it, owner, is_in_chain))).collect();
        let is_choice = matches!(process, Process::Choice(_));
        let mut paths = if is_choice { Vec::new() } else { vec![Path::new()] };
        let steps = |paths: &[Path]| paths.iter().map(Vec::len).sum::<usize>();
        for part in parts.into_iter().collect::<Option<Vec<_>>>()? {
            let (count, cost) = match (is_choice, &part[..]) {
                (true, _) => (paths.len() + part.len(), steps(&part)),
                (_, [only]) => (paths.len(), paths.len() * only.len()),
                _ => (
                    paths.len() * part.len(),
                    steps(&paths) * part.len() + steps(&part) * paths.len(),
                ),
            };
            if count > MAX_PATHS || cost > self.steps_left {
                let location = self.resolver.file.at(self.written.definitions[owner].name.span);
                let message = format!(
                    "this is over the limit of {MAX_PATHS} paths, or of {MAX_STEPS} steps in a file\nSplit it into several scenarios."
                );
                self.suite.diagnostics.push(Diagnostic::new(
                    tacit_engine::codes::LIMIT_EXCEEDED,
                    location,
                    message,
                ));
                return None;
            }
            self.steps_left -= cost;
            match (is_choice, &part[..]) {
                (true, _) => paths.extend_from_slice(&part),
                (_, [only]) => paths.iter_mut().for_each(|path| path.extend(only)),
                _ => {
                    paths = paths
                        .iter()
                        .flat_map(|a| part.iter().map(move |b| [&a[..], b].concat()))
                        .collect()
                }
            }
        }
        Some(paths.into())
    }

    fn mention(&mut self, mention: &Mention, owner: usize, is_in_chain: bool) -> Paths {
        let name = &mention.name;
        let is_event = self.resolver.system.events.iter().any(|event| event.name == name.text);
        // A process may be named after its main event, which is what arrows lead to.
        let is_process = |&index: &usize| {
            !is_event || !is_in_chain && mention.fields.is_empty() && index != owner
        };
        if let Some(index) = self.by_name.get(&name.text[..]).copied().filter(is_process) {
            self.is_used[index] = true;
            let problem = match self.progress[index] {
                _ if !mention.fields.is_empty() => "only an event takes `?`, `.` and `!`".into(),
                Progress::Begun => format!(
                    "`{}` uses itself, but a test must end\nWrite out the rounds that you want.",
                    name.text
                ),
                _ => return with_stack(|| self.definition(index)),
            };
            return self.suite.keep(Err(self.resolver.invalid(name.span, problem)));
        }
        if !is_event && self.written.lost_words.contains(&name.text) {
            return None;
        }
        let processes = self.written.definitions.iter().map(|it| &it.name.text[..]);
        let event = self.suite.keep(self.resolver.event(name, processes))?;
        let (step, _) = self.suite.keep(self.resolver.step(event, mention))?;
        self.suite.steps.push(step);
        self.suite.mentions.push(mention.clone());
        Some(vec![vec![self.suite.steps.len() - 1]].into())
    }
}
