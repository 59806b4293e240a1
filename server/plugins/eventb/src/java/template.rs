//! The machine's class: a field for each variable, and two methods for each event.

use super::expression::Expressions;
use super::naming::{Dialect, Naming, commented, quoted};
use super::{Generate, library};
use crate::analysis::animator::Animator;
use crate::analysis::value::Value;
use crate::model::{Action, Effect, Event, Op, Role, Term, Type};

const SUPPORT: &str = include_str!("Support.java");
const IMPORTS: [&str; 7] = [
    "Collections",
    "LinkedHashSet",
    "Objects",
    "Set",
    "function.Function",
    "function.Predicate",
    "function.Supplier",
];

/// A header, and some lines or blocks between braces.
pub fn block(header: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = format!("{header} {{\n");
    for item in lines {
        for line in item.as_ref().split('\n') {
            text += if line.trim().is_empty() { "" } else { "    " };
            text += line.trim_end();
            text += "\n";
        }
    }
    text + "}"
}

/// The imports from `java.util` that some code needs.
pub fn imports(classes: &[&str], code: &str) -> String {
    let is_used = |class: &&&str| {
        code.split(|it: char| !it.is_alphanumeric())
            .any(|word| class.rsplit('.').next() == Some(word))
    };
    classes.iter().filter(is_used).map(|class| format!("import java.util.{class};\n")).collect()
}

/// By which the class asks for a value, and a test supplies it.
pub fn choice_name(event: &Event, name: &str) -> String {
    quoted(&format!("{}.{}", event.name, name.trim_end_matches('\'')))
}

/// The set of all the elements of a carrier set, with its type.
pub fn carrier_value(animator: &Animator, carrier: usize) -> (Value, Type) {
    let ty = Type::Given(carrier);
    let elements =
        (0..animator.extents[carrier].size).map(|index| animator.value(index as i64, &ty));
    (Value::Set(elements.collect()), ty.set())
}

pub fn write(animator: &mut Animator, naming: &Naming, job: &Generate) -> String {
    let (system, class) = (animator.system.clone(), &naming.class);
    let dialect = Dialect { naming, qualifier: "", set_of: ("Sets", "of") };
    let enums = naming.carriers.iter().filter(|carrier| !carrier.members.is_empty());
    let mut parts: Vec<_> = enums
        .map(|it| format!("public enum {} {{ {} }}", it.class, it.members.join(", ")))
        .collect();
    parts.push(constants(animator, dialect));

    let names = &naming.fields[system.constant_count..];
    let fields = system
        .own_variables()
        .iter()
        .zip(names)
        .map(|(it, name)| format!("public {} {name};\n", dialect.unboxed(&it.ty)));
    parts.push(
        fields.collect::<String>()
            + "\npublic final Constants constants;\nprivate final Choices choices;",
    );
    parts.push(block(&format!("public {class}()"), ["this(new Constants(), Choices.FIRST);"]));

    let (scope, integers) = (naming.scope.clone(), job.stage.bounds.integers);
    let mut writer =
        Expressions { animator, dialect, integers, scope, locals: Vec::new(), is_guarded: false };
    let mut body =
        vec!["this.constants = constants;".to_owned(), "this.choices = choices;".to_owned()];
    body.extend(writer.actions(&system.initialisation));
    parts.push(block(&format!("public {class}(Constants constants, Choices choices)"), body));
    for ((event, method), role) in system.events.iter().zip(&naming.methods).zip(&job.roles) {
        writer.forget(0);
        parts.extend(writer.methods(event, method, *role));
    }

    let sets = library::sets_for(&parts.concat());
    parts.extend([SUPPORT.trim_end().to_owned(), sets.trim_end().to_owned()]);
    let code = block(&format!("public class {class}"), [parts.join("\n\n").trim_start()]);
    format!(
        "{}\n/** The Event-B machine {}. */\n{code}\n",
        imports(&IMPORTS, &code),
        commented(&system.name)
    )
}

fn constants(animator: &Animator, dialect: Dialect<'_>) -> String {
    let field = |name: &String, value: &Value, ty: &Type| {
        format!("public {} {name} = {};", dialect.unboxed(ty), dialect.value(value, ty))
    };
    let carriers = dialect.naming.carriers.iter().enumerate().map(|(index, carrier)| {
        let (value, ty) = carrier_value(animator, index);
        field(&carrier.field, &value, &ty)
    });
    let values = animator.constants(0);
    let constants = values.iter().map(|(slot, value)| {
        field(&dialect.naming.fields[*slot], value, &animator.system.symbols[*slot].ty)
    });
    let comment = "/** The carrier sets and constants, with values that satisfy the axioms. */";
    block(&format!("{comment}\npublic static class Constants"), carriers.chain(constants))
}

impl Expressions<'_> {
    fn methods(&mut self, event: &Event, method: &str, role: Role) -> [String; 2] {
        let names: Vec<_> = event.parameters.iter().map(|it| self.declare(it)).collect();
        let declared = event
            .parameters
            .iter()
            .zip(&names)
            .map(|(it, name)| format!("{} {name}", self.dialect.unboxed(&it.ty)));
        let declared = declared.collect::<Vec<_>>().join(", ");

        let guards = event
            .guards
            .iter()
            .map(|it| (self.translate_operand(&it.predicate), commented(&it.label)));
        // What the types say needs no test.
        let guards: Vec<_> = guards.filter(|(test, _)| test != "true").collect();
        let tests = guards.iter().enumerate().map(|(index, (test, label))| {
            let (start, end) = (
                if index == 0 { "return" } else { "        &&" },
                if index + 1 == guards.len() { ";" } else { "" },
            );
            format!("{start} {test}{end} // {label}")
        });
        let tests: Vec<_> = tests.chain(guards.is_empty().then(|| "return true;".into())).collect();
        let guard = block(&format!("public boolean guard_{method}({declared})"), tests);

        let refusal = format!(
            "throw new PreConditionViolatedException({});",
            quoted(&format!("For {method}"))
        );
        let mut body = Vec::new();
        if role != Role::Input {
            self.forget(0);
            body = self.choose(event, &event.parameters, &Term::all(event.guard_terms()), &refusal);
        }
        body.push(block(&format!("if (!guard_{method}({}))", names.join(", ")), [refusal]));
        body.extend(self.actions(event));
        let declared = if role == Role::Input { &declared } else { "" };
        [
            guard,
            block(
                &format!("public void {method}({declared}) throws PreConditionViolatedException"),
                body,
            ),
        ]
    }

    /// Declares each of some unknowns in turn, with a value from `choices`.
    fn choose(
        &mut self,
        event: &Event,
        unknowns: &[Term],
        condition: &Term,
        refusal: &str,
    ) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, unknown) in unknowns.iter().enumerate() {
            let (ty, key) = (
                self.dialect.boxed(&unknown.ty),
                choice_name(event, self.animator.system.name_of(unknown)),
            );
            let name = self.declare(unknown);
            let options = Term::comprehension(
                &unknowns[index..],
                condition.clone(),
                unknown.clone(),
                unknown.site,
            );
            let options = self.translate(&options.make(Op::Sample, [&options]));
            lines.push(format!(
                "{ty} {name} = choices.<{ty}>choose({key},\n        () -> {options});"
            ));
            lines.push(block(&format!("if ({name} == null)"), [refusal]));
        }
        lines
    }

    fn actions(&mut self, event: &Event) -> Vec<String> {
        let system = self.animator.system.clone();
        let fields = &self.dialect.naming.fields[system.constant_count..];
        // Actions happen at once, so a variable that any of them reads is assigned last.
        let terms: Vec<_> = event.actions.iter().flat_map(Action::terms).collect();
        let is_read_by_others = |target, own: &Term| {
            terms.iter().any(|it| {
                it.address() != own.address() && system.variables_in(it).any(|it| it == target)
            })
        };
        let (mut lines, mut last) = (Vec::new(), Vec::new());
        for action in &event.actions {
            let (label, kept) = (commented(&action.label), self.locals.len());
            let next: Vec<_> = action.targets.iter().map(|&target| system.next(target)).collect();
            match &action.effect {
                Effect::Values(values) => {
                    for ((&target, value), next) in action.targets.iter().zip(values).zip(&next) {
                        let (field, text) = (&fields[target], self.translate(value));
                        if !is_read_by_others(target, value) {
                            lines.push(format!("{field} = {text}; // {label}"));
                            continue;
                        }
                        let local = self.declare(next);
                        lines.push(format!(
                            "{} {local} = {text}; // {label}",
                            self.dialect.unboxed(&value.ty)
                        ));
                        last.push(format!("{field} = {local};"));
                    }
                }
                Effect::SuchThat(predicate) => {
                    let message =
                        quoted(&format!("No valid choice for {} in {}", action.label, event.name));
                    let refusal = format!("throw new IllegalStateException({message});");
                    lines.extend(self.choose(event, &next, predicate, &refusal));
                    lines.push(block(&format!("if (!({}))", self.translate(predicate)), [refusal]));
                    let chosen = action.targets.iter().zip(&self.locals[kept..]);
                    last.extend(chosen.map(|(&target, (_, local))| {
                        format!("{} = {local}; // {label}", fields[target])
                    }));
                }
            }
        }
        lines.extend(last);
        lines
    }
}
