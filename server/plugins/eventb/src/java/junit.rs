//! The test class: a method for each path.

use indexmap::IndexSet;

use super::naming::{Dialect, Naming, Scope, commented, lower_camel, quoted};
use super::template::{block, carrier_value, choice_name, imports};
use super::{Generate, Junit};
use crate::analysis::animator::Animator;
use crate::analysis::runs::{Example, Taken};
use crate::analysis::value::Value;
use crate::model::{Effect, Event, Role, Slot};

const SCRIPT: &str = include_str!("Script.java");
const IMPORTS: [&str; 7] =
    ["ArrayDeque", "Deque", "HashMap", "LinkedHashSet", "Map", "Set", "function.Supplier"];

struct Writer<'a> {
    animator: &'a Animator,
    dialect: Dialect<'a>,
    job: &'a Generate,
}

pub fn write(
    class: &str,
    animator: &Animator,
    naming: &Naming,
    job: &Generate,
    examples: &[Example],
) -> String {
    let machine = &naming.class;
    let dialect = Dialect { naming, qualifier: &format!("{machine}."), set_of: (class, "setOf") };
    let writer = Writer { animator, dialect, job };
    let valuations: IndexSet<_> = examples.iter().map(|example| &example.constants).collect();
    let mut methods = Scope::default();
    let factories: Vec<_> =
        (1..=valuations.len()).map(|it| methods.take(&format!("constants{it}"))).collect();

    let mut parts = vec!["private final Script script = new Script();".to_owned()];
    for ((name, path), example) in job.tests.iter().zip(examples) {
        let factory = &factories[valuations.get_index_of(&example.constants).unwrap_or(0)];
        let events =
            path.iter().map(|&step| &animator.system.events[job.stage.steps[step].event].name[..]);
        let comment = commented(&events.collect::<Vec<_>>().join(" -> "));
        let header = format!(
            "/** {comment} */\n@Test\npublic void {}() throws Exception",
            methods.take(&lower_camel(name))
        );
        parts.push(block(&header, writer.test(path, example, factory)));
    }
    parts.extend(
        factories.iter().zip(valuations).map(|(name, constants)| writer.factory(name, constants)),
    );
    parts.push(SCRIPT.trim_end().replace("MACHINE", machine));

    let (assertions, test) = match job.junit {
        Junit::Four => ("org.junit.Assert", "org.junit.Test"),
        Junit::Five => ("org.junit.jupiter.api.Assertions", "org.junit.jupiter.api.Test"),
    };
    let code = block(&format!("public class {class}"), [parts.join("\n\n")]);
    format!(
        "import static {assertions}.assertEquals;\n\n{}import {test};\n\n{code}\n",
        imports(&IMPORTS, &code)
    )
}

impl Writer<'_> {
    fn factory(&self, name: &str, constants: &[(Slot, Value)]) -> String {
        let (naming, ty) = (self.dialect.naming, format!("{}Constants", self.dialect.qualifier));
        let mut lines = vec![format!("{ty} constants = new {ty}();")];
        for (index, carrier) in
            naming.carriers.iter().enumerate().filter(|(_, it)| it.members.is_empty())
        {
            let (value, ty) = carrier_value(self.animator, index);
            lines.push(format!(
                "constants.{} = {};",
                carrier.field,
                self.dialect.value(&value, &ty)
            ));
        }
        for (slot, value) in constants {
            let value = self.dialect.value(value, &self.animator.system.symbols[*slot].ty);
            lines.push(format!("constants.{} = {value};", naming.fields[*slot]));
        }
        lines.push("return constants;".into());
        block(&format!("private static {ty} {name}()"), lines)
    }

    fn test(&self, path: &[usize], example: &Example, factory: &str) -> Vec<String> {
        let (system, class) = (&self.animator.system, &self.dialect.naming.class);
        let mut lines = self.choices(&system.initialisation, Role::Internal, &example.taken[0]);
        lines.push(format!("{class} machine = new {class}({factory}(), script);"));
        let mut asserts_at_end = false;
        for (step, taken) in
            path.iter().map(|&it| &self.job.stage.steps[it]).zip(&example.taken[1..])
        {
            let (event, role) = (&system.events[step.event], self.job.roles[step.event]);
            lines.extend((role == Role::Input).then(String::new));
            lines.extend(self.choices(event, role, taken));
            let arguments =
                if role == Role::Input { self.arguments(event, taken) } else { Vec::new() };
            lines.push(format!(
                "machine.{}({});",
                self.dialect.naming.methods[step.event],
                arguments.join(", ")
            ));
            let asserted = match role {
                Role::Output if step.asserted.is_empty() => event.targets().collect(),
                _ => step.asserted.clone(),
            };
            asserts_at_end = !asserted.is_empty();
            lines.extend(
                asserted.into_iter().map(|variable| self.assertion(variable, &event.name, taken)),
            );
        }
        // Without this, nothing would depend on what the last events did.
        if !asserts_at_end && let Some(last) = example.taken.last() {
            lines.extend(
                (0..system.own_variable_count).map(|it| self.assertion(it, "the last event", last)),
            );
        }
        lines
    }

    fn arguments(&self, event: &Event, taken: &Taken) -> Vec<String> {
        event
            .parameters
            .iter()
            .zip(&taken.arguments)
            .map(|(it, value)| self.dialect.value(value, &it.ty))
            .collect()
    }

    /// Scripts what an event will ask for.
    fn choices(&self, event: &Event, role: Role, taken: &Taken) -> Vec<String> {
        let system = &self.animator.system;
        let names = event.parameters.iter().map(|parameter| system.name_of(parameter));
        let parameters = names.zip(self.arguments(event, taken)).filter(|_| role != Role::Input);
        let open =
            event.actions.iter().filter(|action| matches!(action.effect, Effect::SuchThat(_)));
        let variables = open.flat_map(|action| &action.targets).map(|&target| {
            let variable = &system.variables()[target];
            (&variable.name[..], self.dialect.value(&taken.variables[target], &variable.ty))
        });
        parameters
            .chain(variables)
            .map(|(name, value)| format!("script.put({}, {value});", choice_name(event, name)))
            .collect()
    }

    fn assertion(&self, variable: usize, after: &str, taken: &Taken) -> String {
        let system = &self.animator.system;
        let symbol = &system.variables()[variable];
        let expected = self.dialect.value(&taken.variables[variable], &symbol.ty);
        let actual =
            format!("machine.{}", self.dialect.naming.fields[system.constant_count + variable]);
        let message = quoted(&format!("{} after {after}", symbol.name));
        match self.job.junit {
            Junit::Four => format!("assertEquals({message}, {expected}, {actual});"),
            Junit::Five => format!("assertEquals({expected}, {actual}, {message});"),
        }
    }
}
