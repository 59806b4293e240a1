//! Java's names for a model's names, types and values.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::analysis::animator::Animator;
use crate::analysis::value::Value;
use crate::model::Type;
use crate::model::java::{KEYWORDS, RESTRICTED};

/// The names that the generated code uses.
const RESERVED: &str = "clone equals finalize getClass hashCode notify notifyAll \
    toString wait java constants choices machine script setOf assertEquals ArrayDeque ArrayList \
    Arrays Boolean Choices Collections Constants Deque Exception Function HashMap \
    IllegalStateException Integer LinkedHashSet List Long Map Math Object Objects Override Pair \
    PreConditionViolatedException Predicate SafeVarargs Script Set Sets String Supplier \
    SuppressWarnings Test";

/// Names that are taken.
#[derive(Clone)]
pub struct Scope(FxHashSet<String>);

impl Default for Scope {
    fn default() -> Self {
        Self(
            [KEYWORDS, RESTRICTED, RESERVED]
                .iter()
                .flat_map(|it| it.split(' '))
                .map(String::from)
                .collect(),
        )
    }
}

impl Scope {
    /// The free identifier that is most like a name.
    pub fn take(&mut self, name: &str) -> String {
        let keep = |it: char| if it.is_ascii_digit() || it.is_alphabetic() { it } else { '_' };
        let mut base: String = name.chars().map(keep).collect();
        if base.starts_with(|it: char| it.is_ascii_digit()) {
            base.insert(0, '_');
        }
        let candidates = [base.clone(), format!("{base}_")].into_iter();
        let mut candidates = candidates.chain((2..).map(|number| format!("{base}{number}")));
        candidates.find(|it| self.0.insert(it.clone())).expect("the candidates never end")
    }

    pub fn release(&mut self, name: &str) {
        self.0.remove(name);
    }
}

/// `InputForFind` gives `inputForFind`, and `ML_out` gives `ml_out`.
pub fn lower_camel(name: &str) -> String {
    let capitals = name.chars().take_while(char::is_ascii_uppercase).count();
    let starts_word = capitals > 1 && name[capitals..].starts_with(|it: char| it.is_lowercase());
    let (first, rest) = name.split_at(capitals - usize::from(starts_word));
    first.to_ascii_lowercase() + rest
}

/// A Java string.
pub fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\"")
    )
}

/// Text that can stand in a comment of either kind.
pub fn commented(text: &str) -> String {
    text.replace(char::is_control, " ").replace('\\', "/").replace("*/", "* /")
}

pub struct CarrierNames {
    pub class: String,
    /// Of the set of all its elements, in `Constants`.
    pub field: String,
    /// The constants of its enum. Empty if it has none.
    pub members: Vec<String>,
}

pub struct Naming {
    pub class: String,
    pub carriers: Vec<CarrierNames>,
    /// For the slots of constants and variables.
    pub fields: Vec<String>,
    /// One for each event.
    pub methods: Vec<String>,
    /// What a local name must avoid.
    pub scope: Scope,
}

impl Naming {
    pub fn new(animator: &Animator, types: &BTreeMap<String, String>) -> Self {
        let system = &animator.system;
        let mut scope = Scope::default();
        scope
            .0
            .extend(types.values().filter_map(|class| class.split('.').next()).map(String::from));
        let class = scope.take(&system.name);
        let carriers = system.carriers.iter().zip(&animator.extents).map(|(carrier, extent)| {
            let field = scope.take(&carrier.name);
            let mut own = Scope::default();
            let members = extent.members.iter().map(|&it| own.take(&system.symbols[it].name));
            match types.get(&carrier.name) {
                Some(class) => CarrierNames { class: class.clone(), field, members: Vec::new() },
                None if extent.members.is_empty() => {
                    CarrierNames { class: "String".into(), field, members: Vec::new() }
                }
                // A field of the enum's own name would hide it.
                None => CarrierNames {
                    field: scope.take(&format!("all{field}")),
                    class: field,
                    members: members.collect(),
                },
            }
        });
        let carriers = carriers.collect();
        let symbols = &system.symbols[..system.constant_count + system.own_variable_count];
        let mut methods = Scope::default();
        let methods = system.events.iter().map(|event| {
            let method = methods.take(&lower_camel(&event.name));
            methods.take(&format!("guard_{method}"));
            method
        });
        Self {
            fields: symbols.iter().map(|it| scope.take(&it.name)).collect(),
            methods: methods.collect(),
            class,
            carriers,
            scope,
        }
    }

    /// Scenario files for one machine each get a class of their own.
    pub fn test_class(&self, suite_name: &str) -> String {
        let capitalised = |word: &str| {
            word.chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(word.chars().skip(1))
                .collect::<String>()
        };
        let words: String =
            suite_name.split(|it: char| !it.is_alphanumeric()).map(capitalised).collect();
        self.scope.clone().take(&format!("{words}Test"))
    }
}

/// Writes types and values, inside the machine's class or outside it.
#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    pub naming: &'a Naming,
    /// What comes before the name of a nested class.
    pub qualifier: &'a str,
    /// The method that makes a set of its arguments: its class, and its name.
    pub set_of: (&'a str, &'a str),
}

impl Dialect<'_> {
    pub fn boxed(self, ty: &Type) -> String {
        let qualifier = self.qualifier;
        match ty {
            Type::Bool => "Boolean".into(),
            Type::Int => "Long".into(),
            Type::Given(carrier) => match &self.naming.carriers[*carrier] {
                CarrierNames { class, members, .. } if members.is_empty() => class.clone(),
                CarrierNames { class, .. } => format!("{qualifier}{class}"),
            },
            Type::Set(element) => format!("Set<{}>", self.boxed(element)),
            Type::Pair(a, b) => format!("{qualifier}Pair<{}, {}>", self.boxed(a), self.boxed(b)),
        }
    }

    pub fn unboxed(self, ty: &Type) -> String {
        match ty {
            Type::Bool => "boolean".into(),
            Type::Int => "long".into(),
            _ => self.boxed(ty),
        }
    }

    /// The type is spelt out where `javac` cannot infer it, or would take long to.
    pub fn set(self, element: &Type, elements: impl Iterator<Item = String>) -> String {
        let ((class, method), elements) = (self.set_of, elements.collect::<Vec<_>>().join(", "));
        match element {
            Type::Bool | Type::Int | Type::Given(_)
                if !elements.is_empty() && self.qualifier.is_empty() =>
            {
                format!("{class}.{method}({elements})")
            }
            Type::Bool | Type::Int | Type::Given(_) if !elements.is_empty() => {
                format!("{method}({elements})")
            }
            _ => format!("{class}.<{}>{method}({elements})", self.boxed(element)),
        }
    }

    pub fn pair(self, ty: &Type, first: &str, second: &str) -> String {
        format!("new {}({first}, {second})", self.boxed(ty))
    }

    pub fn value(self, value: &Value, ty: &Type) -> String {
        match (value, ty) {
            (Value::Bool(value), _) => value.to_string(),
            (Value::Int(value), _) => format!("{value}L"),
            (Value::Set(elements), _) => {
                self.set(ty.element(), elements.iter().map(|it| self.value(it, ty.element())))
            }
            (Value::Pair(pair), _) => self.pair(
                ty,
                &self.value(&pair.0, ty.sides().0),
                &self.value(&pair.1, ty.sides().1),
            ),
            (Value::Element { index, name }, _) => {
                let class = self.boxed(ty);
                let member = if let Type::Given(it) = ty {
                    self.naming.carriers[*it].members.get(*index)
                } else {
                    None
                };
                match (member, class.trim_prefix("java.lang.")) {
                    (Some(member), _) => format!("{class}.{member}"),
                    (_, "String") => quoted(name),
                    (_, "Integer" | "Long" | "java.math.BigInteger") => {
                        format!("{class}.valueOf({})", index + 1)
                    }
                    _ => format!("{class}.valueOf({})", quoted(name)),
                }
            }
        }
    }
}
