//! The type checker's findings, in words that say what to do.

use indexmap::{IndexMap, IndexSet};
use rossi_build::sc_model::ScModel;
use rossi_build::{Diagnostic, RuleId, Type};
use rustc_hash::FxHashMap;

use super::component::Component;

/// For each name that is declared but has no type, the components and events that declare it.
pub(super) struct Untyped<'a>(FxHashMap<&'a str, Vec<&'a str>>);

/// Where a name is declared, and the name, if the finding is that it has no type.
fn untyped_name(found: &Diagnostic) -> Option<(&str, &str)> {
    found.origin.rsplit_once('.').filter(|_| found.message.starts_with("could not infer"))
}

impl<'a> Untyped<'a> {
    pub fn among(findings: &'a [Diagnostic]) -> Self {
        let mut scopes = FxHashMap::<_, Vec<_>>::default();
        for (scope, name) in findings.iter().filter_map(untyped_name) {
            scopes.entry(name).or_default().push(scope);
        }
        Self(scopes)
    }

    /// The checker forgets such a name. It then calls each use of it unknown, and drops the guards
    /// that use it, which may be all that types a parameter.
    pub fn causes(&self, found: &Diagnostic, components: &IndexMap<String, Component>) -> bool {
        let is_unknown = found.rule_id == Some(RuleId::UndeclaredIdentifier);
        let name = found.message.split('\'').nth(1).filter(|_| is_unknown);
        let is_parameter = untyped_name(found).is_some() && found.message.contains("guards");
        let scopes = name.and_then(|name| self.0.get(name));
        if scopes.is_none() && !is_parameter {
            return false;
        }
        let mut seen = IndexSet::from([found.component()]);
        let mut index = 0;
        while let Some(component) = seen.get_index(index).and_then(|&it| components.get(it)) {
            seen.extend(component.needs.iter().map(|(name, _)| &name[..]));
            index += 1;
        }
        let Some(scopes) = scopes else {
            return self.0.values().flatten().any(|scope| seen.contains(scope));
        };
        let is_inside =
            |scope| found.origin.strip_prefix(scope).is_some_and(|it| it.starts_with('.'));
        scopes.iter().any(|&scope| seen.contains(scope) || is_inside(scope))
    }
}

/// `quoted` is the text that the finding marks.
pub(super) fn message(found: &Diagnostic, quoted: &str, checked: &ScModel) -> String {
    if let Some((_, name)) = untyped_name(found) {
        let clause = match &found.message {
            message if message.contains("invariants") => "an invariant",
            message if message.contains("guards") => "a guard",
            _ => "an axiom",
        };
        return format!(
            "`{name}` has no type\nGive it one in {clause}, such as `{name} ∈ ℕ` or `{name} ∈ BOOL`."
        );
    }
    if found.message != "action is ill-typed" {
        return found.message.clone();
    }
    let mut message = String::from("the types in this action do not fit");
    let targets = quoted.split(['≔', ':', '(']).next().unwrap_or_default();
    let variables = checked.machines.get(found.component()).map(|it| &it.record.variables);
    for name in targets.split([' ', ',']) {
        let Some(variable) = variables.into_iter().flatten().find(|it| it.name == name) else {
            continue;
        };
        let values = match &variable.ty {
            Type::Bool => "`TRUE`, `FALSE` or `bool(…)`".into(),
            Type::Int => "an integer".into(),
            ty => format!("a member of {}", type_name(ty)),
        };
        message += &format!("\nThe new value of `{name}` must be {values}.");
    }
    message + "\nEach operator needs operands of its own types too."
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Bool => "BOOL".into(),
        Type::Int => "ℤ".into(),
        Type::Given(name) => name.to_string(),
        Type::Pow(element) => format!("ℙ({})", type_name(element)),
        Type::Prod(a, b) => {
            let side = |it: &Type| match it {
                Type::Prod(..) => format!("({})", type_name(it)),
                _ => type_name(it),
            };
            format!("{} × {}", side(a), side(b))
        }
        _ => "its type".into(),
    }
}
