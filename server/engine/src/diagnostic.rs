//! Findings, as plain data.

use std::hash::{Hash, Hasher};

use serde::Serialize;
use serde_json::value::RawValue;

use crate::{Action, Location, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Hint,
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A kind of finding, by the name that settings and `allow` comments use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    pub name: &'static str,
    pub default_severity: Severity,
}

impl Code {
    pub const fn error(name: &'static str) -> Self {
        Self { name, default_severity: Severity::Error }
    }

    pub const fn warning(name: &'static str) -> Self {
        Self { name, default_severity: Severity::Warning }
    }

    pub const fn hint(name: &'static str) -> Self {
        Self { name, default_severity: Severity::Hint }
    }
}

#[derive(Clone, Debug, Hash)]
pub struct Diagnostic {
    pub code: &'static str,
    pub severity: Severity,
    pub location: Location,
    /// The first line says what is wrong. Further lines explain, and say what to do.
    pub message: String,
    pub related: Vec<Related>,
    pub data: Option<Data>,
    pub fixes: Vec<Action>,
    /// The declaration that holds the finding. An `allow` comment on its first line counts too.
    pub declaration: Option<Span>,
}

/// Details for programs. They are kept as JSON text, since all that happens to them is being sent.
#[derive(Clone, Debug, Serialize)]
pub struct Data(Box<RawValue>);

impl Data {
    pub fn to_value(&self) -> serde_json::Value {
        serde_json::to_value(self).unwrap_or_default()
    }
}

impl Hash for Data {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.get().hash(hasher);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

impl Diagnostic {
    pub fn new(code: Code, location: Location, message: impl Into<String>) -> Self {
        Self {
            code: code.name,
            severity: code.default_severity,
            location,
            message: message.into(),
            related: Vec::new(),
            data: None,
            fixes: Vec::new(),
            declaration: None,
        }
    }

    pub fn with_related(mut self, location: Location, message: impl Into<String>) -> Self {
        self.related.push(Related { location, message: message.into() });
        self
    }

    pub fn with_data(self, data: impl Serialize) -> Self {
        Self { data: serde_json::value::to_raw_value(&data).ok().map(Data), ..self }
    }

    pub fn with_fix(mut self, fix: Action) -> Self {
        self.fixes.push(fix);
        self
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn in_declaration(self, declaration: Span) -> Self {
        Self { declaration: Some(declaration), ..self }
    }
}
