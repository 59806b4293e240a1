//! Machines and contexts, in text or in Rodin's XML.
//!
//! `rossi` parses and types them. What it gives cannot leave its thread, so it is lowered at once.

mod abstraction;
pub mod archive;
pub mod bounds;
mod component;
mod event_names;
mod explain;
mod formula;
mod outline;
mod system;

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;
use rossi_build::{ProjectComponent, RuleId, Severity};
use tacit_engine::{Code, Shared, Span};

pub use outline::Heading;

use self::component::Component;
use crate::codes;
use crate::model::{Bounds, Site, System};

/// `rossi` recurses on formulas as deeply as they are long. Only the pages used are ever touched.
const STACK_BYTES: usize = 256 << 20;
/// Each is checked with a copy of all that it builds on, so a chain costs the square of its length.
const MAX_COMPONENTS: usize = 500;

/// The text of a file, or of an entry in an archive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Document {
    pub name: String,
    pub text: Arc<str>,
}

#[derive(Debug, Default, Hash)]
pub struct Sources {
    pub documents: Vec<Document>,
    /// How many of those were asked for. The others supply what they name.
    pub own: usize,
    /// The components that were left out, each with the files that all have one.
    pub ambiguous: Vec<(String, Vec<String>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub document: usize,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub code: Code,
    pub place: Place,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Project {
    pub documents: Vec<Document>,
    pub problems: Vec<Problem>,
    /// Those in the documents that were asked for.
    pub machines: Vec<MachineText>,
    /// As its comments set them.
    pub bounds: Bounds,
}

#[derive(Debug)]
pub struct MachineText {
    pub name: String,
    pub place: Place,
    /// Or the index of an error in the machine, or in what it sees or refines.
    pub system: Result<Shared<System>, usize>,
    /// One for each site. Every name has one, where it is declared.
    places: Vec<Place>,
}

impl Document {
    pub fn new(name: String, text: &str) -> Self {
        // The parser ends a comment only at a line feed.
        Self { name, text: tacit_engine::without_lone_returns(text).into() }
    }
}

impl Problem {
    pub fn is_error(&self) -> bool {
        self.code.default_severity == tacit_engine::Severity::Error
    }
}

impl MachineText {
    pub fn place_of(&self, site: Site) -> Place {
        self.places[site.0]
    }
}

impl Project {
    pub fn load(sources: &Sources) -> Self {
        let mut project = Self { documents: sources.documents.clone(), ..Self::default() };
        stacker::grow(STACK_BYTES, || project.read(sources));
        project
    }

    pub fn machine(&self, name: &str) -> Option<&MachineText> {
        self.machines.iter().find(|machine| machine.name == name)
    }

    /// What is written at a place, on one line.
    pub fn quote(&self, place: Place) -> String {
        const MAX_CHARACTERS: usize = 100;
        let document = &self.documents[place.document];
        let text = document.text.get(place.span.range()).unwrap_or_default();
        let text = match document.is_xml() {
            true => quick_xml::escape::unescape(text).unwrap_or(text.into()),
            false => Cow::from(rossi::comments::mask_comments(text)),
        };
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        line.char_indices()
            .nth(MAX_CHARACTERS)
            .map_or(line.clone(), |(at, _)| format!("{}…", &line[..at]))
    }

    /// Whether two of one name differ. An export to the other notation does so in ways that do not count.
    fn are_rivals(&self, a: &Component, b: &Component) -> bool {
        let [a_is_xml, b_is_xml] = [a, b].map(|it| self.documents[it.place.document].is_xml());
        let [a, b] = [a, b].map(|it| {
            it.tree.as_ref().map(|tree| rossi::comments::mask_comments(&rossi::to_string(tree)))
        });
        let words = |text: &Option<String>| {
            Vec::from_iter(text.iter().flat_map(|it| it.split_whitespace()).map(str::to_owned))
        };
        a_is_xml == b_is_xml && words(&a) != words(&b)
    }

    fn read(&mut self, sources: &Sources) {
        let mut components = IndexMap::<String, Component>::new();
        for index in 0..self.documents.len() {
            for component in Component::all_in(&self.documents[index], index, &mut self.problems) {
                match components.get_mut(&component.name) {
                    None => drop(components.insert(component.name.clone(), component)),
                    Some(first) if first.place.document == index => {
                        let message =
                            format!("there is already a component called `{}`", first.name);
                        let code = tacit_engine::codes::DUPLICATE_NAME;
                        self.problems.push(Problem { code, place: component.place, message });
                    }
                    Some(first) if index < sources.own && self.are_rivals(first, &component) => {
                        let message = format!(
                            "`{}` has another component called `{}`; name one of the files, and not their folder",
                            self.documents[first.place.document].name, first.name
                        );
                        first.error.get_or_insert(self.problems.len());
                        let code = tacit_engine::codes::DUPLICATE_NAME;
                        self.problems.push(Problem { code, place: component.place, message });
                    }
                    // Files often carry their own copies of what they need. The nearest counts.
                    Some(_) => {}
                }
            }
        }
        self.find_missing(&mut components, sources);
        self.refuse_excess(&mut components);

        spread_errors(&mut components);
        let checked = self.check_types(&mut components);
        spread_errors(&mut components);

        for component in
            components.values().filter(|it| it.is_machine && it.place.document < sources.own)
        {
            let mut places = Vec::new();
            let system = component.error.map_or(Ok(()), Err).and_then(|()| {
                system::lower(&component.name, &components, &checked, &mut places).map_err(
                    |mut problem| {
                        self.trim(&mut problem.place);
                        // A refinement inherits the mistakes of the events that it extends.
                        let is_same = |it: &Problem| {
                            it.place == problem.place && it.message == problem.message
                        };
                        self.problems.iter().position(is_same).unwrap_or_else(|| {
                            self.problems.push(problem);
                            self.problems.len() - 1
                        })
                    },
                )
            });
            places.iter_mut().for_each(|place| self.trim(place));
            let (name, place) = (component.name.clone(), component.place);
            self.machines.push(MachineText {
                name,
                place,
                system: system.map(Shared::new),
                places,
            });
        }
        let is_set = |name: &str| {
            components.values().any(|component| match &component.tree {
                Some(rossi::Component::Context(it)) => it.sets.iter().any(|set| set.name == name),
                tree => tree.is_none(),
            })
        };
        if let Some(document) = self.documents.first() {
            self.bounds = bounds::from_comments(document, is_set, &mut self.problems);
        }
    }

    /// The parser's spans run on to the next token, and leave out the outer brackets of their
    /// first and last operands.
    fn trim(&self, place: &mut Place) {
        let whole = &self.documents[place.document].text;
        let text = whole.get(place.span.range()).unwrap_or_default();
        let code = match text.contains("//") || text.contains("/*") {
            true => Cow::from(rossi::comments::mask_comments(text)),
            false => Cow::from(text),
        };
        let (mut unopened, mut unclosed) = (0, 0);
        for byte in code.bytes() {
            match byte {
                b'(' => unclosed += 1,
                b')' if unclosed > 0 => unclosed -= 1,
                b')' => unopened += 1,
                _ => {}
            }
        }
        let (mut start, mut end) = (place.span.start(), place.span.start() + code.trim_end().len());
        for _ in 0..unopened {
            start = whole[..start].trim_end().strip_suffix('(').map_or(start, str::len);
        }
        for _ in 0..unclosed {
            let rest = whole.get(end..).and_then(|rest| rest.trim_start().strip_prefix(')'));
            end = rest.map_or(end, |rest| whole.len() - rest.len());
        }
        place.span = Span::new(start, end);
    }

    fn find_missing(&mut self, components: &mut IndexMap<String, Component>, sources: &Sources) {
        for index in 0..components.len() {
            for (name, place) in components[index].needs.clone() {
                if components.contains_key(&name) || components[index].error.is_some() {
                    continue;
                }
                let nearest =
                    tacit_engine::names::nearest(&name, components.keys().map(|it| &it[..]));
                let advice = nearest.map_or(String::new(), |it| format!("\nDid you mean `{it}`?"));
                let message = match sources.ambiguous.iter().find(|(own, _)| *own == name) {
                    None => format!("there is no `{name}` in this file or beside it{advice}"),
                    Some((_, files)) => format!(
                        "`{name}` could be the one in {}\nName the file that you mean `{name}.eventb`.",
                        tacit_engine::wording::list(files.iter().map(|it| format!("`{it}`")), "or")
                    ),
                };
                components[index].error = Some(self.problems.len());
                self.problems.push(Problem {
                    code: tacit_engine::codes::UNKNOWN_NAME,
                    place,
                    message,
                });
            }
        }
    }

    fn refuse_excess(&mut self, components: &mut IndexMap<String, Component>) {
        let Some((_, excess)) = components.get_index(MAX_COMPONENTS) else { return };
        let (place, problem) = (excess.place, self.problems.len());
        let message = "a model may have at most 500 machines and contexts".to_owned();
        self.problems.push(Problem { code: tacit_engine::codes::LIMIT_EXCEEDED, place, message });
        components.values_mut().for_each(|component| component.error = Some(problem));
    }

    fn check_types(
        &mut self,
        components: &mut IndexMap<String, Component>,
    ) -> rossi_build::sc_model::ScModel {
        let sound = components.values().filter(|it| it.error.is_none()).filter_map(|it| {
            Some(ProjectComponent::from_parsed(
                format!("{}.eventb", it.name),
                it.tree.clone()?,
                None,
            ))
        });
        let (result, checked) =
            rossi_build::check_with_model(&rossi_build::Project::new("model", sound.collect()));
        let untyped = explain::Untyped::among(&result.diagnostics);
        for found in &result.diagnostics {
            if untyped.causes(found, components) {
                continue;
            }
            let code = match (found.severity, found.rule_id) {
                (Severity::Info, _) => continue,
                (Severity::Warning, _) => codes::INCOMPLETE_MODEL,
                (_, Some(RuleId::UndeclaredIdentifier | RuleId::CrossReferenceNotFound)) => {
                    tacit_engine::codes::UNKNOWN_NAME
                }
                (_, Some(RuleId::DuplicateIdentifier | RuleId::DuplicateLabel)) => {
                    tacit_engine::codes::DUPLICATE_NAME
                }
                _ => codes::INVALID_MODEL,
            };
            // A cycle belongs to no component, and stops the checking of all.
            let named = |it: &Component| found.message.contains(&it.name);
            let blamed = components
                .get_index_of(found.component())
                .or_else(|| components.values().position(named));
            let Some((_, component)) = components.get_index_mut(blamed.unwrap_or(0)) else {
                continue;
            };
            if found.severity == Severity::Error {
                component.error.get_or_insert(self.problems.len());
            }
            let mut place = component.place_of_finding(found);
            self.trim(&mut place);
            let message = explain::message(found, &self.quote(place), &checked);
            self.problems.push(Problem { code, place, message });
        }
        spread_errors(components);
        for component in components.values().filter(|it| it.error.is_none()) {
            let Some(machine) = checked.machines.get(&component.name) else { continue };
            let events = machine.record.events.iter();
            // The checker makes up an action for them, which has no text.
            let made_up = events
                .flat_map(|it| it.own_actions())
                .filter_map(|it| it.typed.as_ref())
                .filter(|it| it.span().is_none());
            let names = made_up
                .flat_map(|it| it.assigned_identifiers())
                .flat_map(|it| it.free_identifiers());
            let names = tacit_engine::wording::list(names.map(|name| format!("`{name}`")), "or");
            if !names.is_empty() {
                let message =
                    format!("INITIALISATION does not assign {names}, so every value is tried");
                self.problems.push(Problem {
                    code: codes::INCOMPLETE_MODEL,
                    place: component.place,
                    message,
                });
            }
        }
        let first_error = self.problems.iter().rposition(Problem::is_error);
        for component in components.values_mut().filter(|it| it.is_machine) {
            if !checked.machines.contains_key(&component.name) {
                component.error = component.error.or(first_error);
            }
        }
        checked
    }
}

/// Gives each component the error of one that it needs.
fn spread_errors(components: &mut IndexMap<String, Component>) {
    let mut has_spread = true;
    while std::mem::take(&mut has_spread) {
        for index in 0..components.len() {
            let mut needs = components[index].needs.iter();
            let error = needs.find_map(|(name, _)| components.get(name)?.error);
            if components[index].error.is_none() && error.is_some() {
                (components[index].error, has_spread) = (error, true);
            }
        }
    }
}
