//! The machines, users and logs that a spec can name: its own and those of all that it imports.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use tacit_engine::{Db, File, Location, Span};

use crate::syntax::dot::dot_file;
use crate::syntax::{MachineBody, MachineSyntax, MachineText, Placed, Spec, Subject, spec};

pub struct Scope<'db> {
    /// The spec itself comes first.
    pub specs: Vec<(File, &'db Spec)>,
    /// In the order of `specs`, with any that repeat a name.
    pub machines: Vec<ScopedMachine<'db>>,
    by_name: FxHashMap<&'db str, usize>,
    /// Whether an error elsewhere may hide a machine, so that its absence is no news.
    may_lack_machines: bool,
}

pub struct ScopedMachine<'db> {
    pub file: File,
    pub declaration: &'db Placed<MachineSyntax>,
    /// `None` if it has a mistake that leaves nothing to check against.
    pub source: Option<MachineSource<'db>>,
}

/// A machine and the file that holds its transitions.
#[derive(Clone, Copy)]
pub struct MachineSource<'db> {
    pub text: &'db MachineText,
    file: File,
    origin: usize,
}

/// Which machine a declaration is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// By its index in [`Scope::machines`].
    Machine(usize),
    /// It has no `for`, and there are several.
    Ambiguous,
    /// Its `for` names nothing.
    Unknown,
    /// There is none, which is not an error.
    NoMachine,
    /// There may be one, behind an error that is reported elsewhere.
    Hidden,
}

impl<'db> MachineSource<'db> {
    pub fn of_dot(db: &'db dyn Db, file: File) -> Option<Self> {
        let text =
            dot_file(db, file).machine.as_ref().filter(|_| file.invalid_bytes(db).is_none())?;
        Some(Self { text, file, origin: 0 })
    }

    pub fn file(self) -> File {
        self.file
    }

    fn at(self, span: Span) -> Location {
        self.file.at(span.shifted(self.origin))
    }

    pub fn transition(self, index: usize) -> Location {
        self.at(self.text.transitions[index])
    }

    pub fn state(self, index: usize) -> Location {
        self.at(self.text.states[index])
    }
}

impl<'db> ScopedMachine<'db> {
    fn new(db: &'db dyn Db, file: File, declaration: &'db Placed<MachineSyntax>) -> Self {
        let source = match &declaration.body {
            MachineBody::From(path) => MachineSource::of_dot(db, file.resolve(db, &path.text)),
            MachineBody::Written(text) => {
                text.as_ref().map(|text| MachineSource { text, file, origin: declaration.origin })
            }
        };
        Self { file, declaration, source }
    }

    pub fn name(&self) -> &'db str {
        &self.declaration.name.text
    }

    pub fn name_location(&self) -> Location {
        self.file.at(self.declaration.place(self.declaration.name.span))
    }
}

impl<'db> Scope<'db> {
    /// Follows imports with a worklist, since they may form a cycle.
    pub fn of(db: &'db dyn Db, file: File) -> Self {
        let mut files = IndexSet::from([file]);
        let (mut specs, mut machines, mut may_lack_machines) = (Vec::new(), Vec::new(), false);
        while let Some(&file) = files.get_index(specs.len()) {
            let spec = spec(db, file);
            may_lack_machines |= spec.may_lack_machines || file.read_error(db).is_some();
            machines.extend(spec.machines.iter().map(|it| ScopedMachine::new(db, file, it)));
            for imported in spec.imports.iter().map(|path| file.resolve(db, &path.text)) {
                if crate::is_dot(db, imported) {
                    may_lack_machines = true;
                } else {
                    files.insert(imported);
                }
            }
            specs.push((file, spec));
        }
        let by_name =
            machines.iter().enumerate().rev().map(|(index, it)| (it.name(), index)).collect();
        Self { specs, machines, by_name, may_lack_machines }
    }

    pub fn file(&self) -> File {
        self.specs[0].0
    }

    pub fn spec(&self) -> &'db Spec {
        self.specs[0].1
    }

    /// The first machine with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn resolve(&self, subject: &Subject) -> Resolution {
        let found = match (&subject.machine, self.machines.len()) {
            (Some(name), _) => self.find(&name.text).ok_or(Resolution::Unknown),
            (None, 0) => Err(Resolution::NoMachine),
            (None, 1) => Ok(0),
            (None, _) => return Resolution::Ambiguous,
        };
        match found {
            Ok(index) => Resolution::Machine(index),
            Err(_) if self.may_lack_machines => Resolution::Hidden,
            Err(resolution) => resolution,
        }
    }

    pub fn source(&self, resolution: Resolution) -> Option<MachineSource<'db>> {
        match resolution {
            Resolution::Machine(index) => self.machines[index].source,
            _ => None,
        }
    }

    pub fn has_logs(&self) -> bool {
        self.specs.iter().any(|(_, spec)| !spec.logs.is_empty())
    }
}
