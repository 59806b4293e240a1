//! The names that a scenario takes from its model: where each is declared, and what it is.

use tacit_engine::ide::{Hover, Mention};
use tacit_engine::jobs::Jobs;
use tacit_engine::syntax::{TokenKind, tokens};
use tacit_engine::{Db, File, Location, Span, names, wording};

use super::table::{EVENT, FIELD, MACHINE, PROCESS, SET, table_of};
use crate::model::{Event, Role, Site, System};
use crate::queries::{Loaded, bind};
use crate::syntax::machines::MachineText;
use crate::syntax::scenario::{Field, Resolver, scenario_file};

/// `None` also while the model is being read. The check of the file sees to that.
pub(super) fn model(db: &dyn Db, file: File) -> Option<Loaded<'_>> {
    // Its line may be half typed.
    let mut code =
        tokens(file.text(db), Span::new(0, file.text(db).len())).skip_while(|it| it.text != "from");
    let path = names::unquote(code.find(|it| it.kind == TokenKind::Quoted)?.text);
    Loaded::of(db, file.resolve(db, &path), &mut Jobs::default()).ok()?
}

pub(super) fn machine(db: &dyn Db, file: File) -> Option<(Loaded<'_>, &MachineText, &System)> {
    let (loaded, (name, _)) = (model(db, file)?, scenario_file(db, file).model.as_ref()?);
    let machine = loaded.project.machine(&name.text)?;
    Some((loaded, machine, machine.system.as_ref().ok()?))
}

pub(super) fn event<'a>(system: &'a System, written: &str) -> Option<&'a Event> {
    system.events.iter().find(|event| event.name == names::unquote(written))
}

pub(super) fn role_in_words(role: Role) -> &'static str {
    match role {
        Role::Input => "input event",
        Role::Output => "output event",
        Role::Internal => "internal event",
    }
}

/// The mention at an offset, where it is declared, and what it is.
fn look_up(
    db: &dyn Db,
    file: File,
    system: &System,
    offset: usize,
) -> Option<(Mention, Site, String)> {
    let (symbols, text) = (table_of(db, file), file.text(db));
    let mention = symbols.mention_at(offset)?;
    let name = names::unquote(&text[mention.span.range()]);
    let (site, what) = if mention.is_of(&MACHINE) {
        (system.site, format!("a machine with {}", wording::count(system.events.len(), "event")))
    } else if mention.is_of(&SET) {
        (system.carriers.iter().find(|it| it.name == name)?.site, "a carrier set".to_owned())
    } else if mention.is_of(&EVENT) {
        let index = system.events.iter().position(|it| it.name == name)?;
        let role = bind(db, file, &mut Jobs::default()).ok()??.suite.roles[index];
        (system.events[index].site, format!("an {} of {}", role_in_words(role), system.name))
    } else {
        let owner = symbols
            .mentions
            .iter()
            .rfind(|it| it.span < mention.span && it.is_of(&EVENT))
            .filter(|_| mention.is_of(&FIELD))?;
        let owner = event(system, &text[owner.span.range()]).filter(|_| {
            !text[owner.span.end()..mention.span.start()]
                .rsplit('?')
                .next()
                .is_some_and(|it| it.contains('!'))
        });
        let slots = owner.iter().flat_map(|event| &event.parameters).filter_map(|term| term.slot());
        let parameter =
            slots.map(|slot| &system.symbols[slot]).find(|it| it.name == name).zip(owner);
        let variable = || {
            Some((
                system.own_variables().iter().find(|it| it.name == name)?.site,
                format!("a variable of {}", system.name),
            ))
        };
        parameter
            .map(|(it, event)| (it.site, format!("a parameter of {}", event.name)))
            .or_else(variable)
            .or_else(|| {
                Some((
                    system.symbols[..system.constant_count].iter().find(|it| it.name == name)?.site,
                    "a constant".to_owned(),
                ))
            })?
    };
    Some((mention, site, format!("{name} is {what}.")))
}

pub(super) fn definition(db: &dyn Db, file: File, offset: usize) -> Option<Location> {
    let (loaded, machine, system) = machine(db, file)?;
    loaded.location(machine.place_of(look_up(db, file, system, offset)?.1))
}

pub(super) fn hover(db: &dyn Db, file: File, offset: usize) -> Option<Hover> {
    let (symbols, text) = (table_of(db, file), file.text(db));
    if let Some(Mention { span, .. }) = symbols.mention_at(offset).filter(|it| it.is_of(&PROCESS)) {
        let section =
            symbols.sections.iter().find(|it| it.name == names::unquote(&text[span.range()]))?;
        return Some(Hover { span, text: text[section.span.range()].to_owned() });
    }
    let (loaded, machine, system) = machine(db, file)?;
    let (mention, _, mut text_shown) = look_up(db, file, system, offset)?;
    if let Some(event) =
        event(system, &text[mention.span.range()]).filter(|_| mention.is_of(&EVENT))
    {
        let quote = |site| loaded.project.quote(machine.place_of(site));
        let clauses = [
            (
                "any",
                Vec::from_iter(event.parameters.iter().map(|it| system.name_of(it).to_owned())),
            ),
            ("where", Vec::from_iter(event.guards.iter().map(|it| quote(it.site)))),
            ("then", Vec::from_iter(event.actions.iter().map(|it| quote(it.site)))),
        ];
        for (keyword, lines) in clauses.iter().filter(|(_, lines)| !lines.is_empty()) {
            text_shown += &format!("\n{keyword}\n  {}", lines.join("\n  "));
        }
    }
    Some(Hover { span: mention.span, text: text_shown })
}

/// The parameter that each value is for.
pub(super) fn hints(db: &dyn Db, file: File, span: Span, jobs: &mut Jobs) -> Vec<(usize, String)> {
    let Ok(Some(bound)) = bind(db, file, jobs) else { return Vec::new() };
    let (suite, mut hints) = (&bound.suite, Vec::new());
    let resolver = Resolver { file, system: &suite.system, bounds: &suite.bounds };
    for (step, mention) in
        suite.steps.iter().zip(&suite.mentions).filter(|(_, it)| it.name.span.touches(span))
    {
        let places = resolver.step(step.event, mention).map_or_default(|(_, places)| places);
        for pair in mention.fields.iter().zip(places) {
            if let (Field::Fixed(value), Some(place)) = pair {
                hints.push((
                    value.span().end(),
                    format!(
                        "as {}",
                        suite.system.name_of(&suite.system.events[step.event].parameters[place])
                    ),
                ));
            }
        }
    }
    hints
}
