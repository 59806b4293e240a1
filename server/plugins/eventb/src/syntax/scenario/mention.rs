//! The mention of an event, with its fields, as a step.

use std::fmt;

use tacit_engine::{Diagnostic, File, Span, names, wording};

use super::Named;
use crate::analysis::Extent;
use crate::codes;
use crate::model::{Bounds, Effect, Event, Op, Step, System, Term, Type};

#[derive(Clone, Debug)]
pub struct Mention {
    pub name: Named,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub enum Field {
    Chosen(Named),
    Fixed(ValueText),
    Asserted(Named),
}

#[derive(Clone, Debug)]
pub enum ValueText {
    Word(Named),
    Set(Vec<ValueText>, Span),
    Pair(Box<(ValueText, ValueText)>, Span),
}

/// Looks up the names of a scenario file in a machine.
#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub file: File,
    pub system: &'a System,
    pub bounds: &'a Bounds,
}

type Resolved<T> = Result<T, Box<Diagnostic>>;

impl Resolver<'_> {
    pub fn unknown<'a>(
        self,
        name: &Named,
        problem: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Box<Diagnostic> {
        let nearest = names::nearest(&name.text, known);
        tacit_engine::codes::unknown_name(self.file.at(name.span), problem, nearest).into()
    }

    pub fn invalid(self, span: Span, message: String) -> Box<Diagnostic> {
        Diagnostic::new(codes::INVALID_SCENARIO, self.file.at(span), message).into()
    }

    pub fn event<'a>(
        self,
        name: &Named,
        others: impl IntoIterator<Item = &'a str>,
    ) -> Resolved<usize> {
        let events = || self.system.events.iter().map(|event| &event.name[..]);
        events().position(|event| event == name.text).ok_or_else(|| {
            let problem =
                format!("`{}` has no event {}", self.system.name, wording::name(&name.text));
            self.unknown(
                name,
                &problem,
                events().chain(others.into_iter().map(|it| -> &str { it })),
            )
        })
    }

    pub fn variable(self, name: &str) -> Option<usize> {
        self.system.own_variables().iter().position(|variable| variable.name == name)
    }

    /// The step, and for each field the index of the parameter that it stands for.
    pub fn step(self, event: usize, mention: &Mention) -> Resolved<(Step, Vec<Option<usize>>)> {
        let mut step = Step { event, ..Step::default() };
        let event = &self.system.events[event];
        let variables = || self.system.own_variables().iter().map(|it| &it.name[..]);
        let named = |field: &Field| match field {
            Field::Chosen(name) => self.parameter_called(event, &name.text),
            _ => None,
        };
        let mut places: Vec<_> = mention.fields.iter().map(named).collect();
        for (index, field) in mention.fields.iter().enumerate() {
            let free = (0..event.parameters.len()).find(|&it| !places.contains(&Some(it)));
            match field {
                Field::Chosen(name)
                    if places[index].is_some() || self.variable(&name.text).is_some() => {}
                Field::Chosen(name) => {
                    let parameters = event.parameters.iter().map(|it| self.system.name_of(it));
                    let known = || parameters.clone().chain(variables());
                    // A new name is free to choose, but one so like another is a slip.
                    let is_slip =
                        name.text.len() > 3 && names::nearest(&name.text, known()).is_some();
                    places[index] = Some(free.filter(|_| !is_slip).ok_or_else(|| {
                        let problem = format!(
                            "`{}` is neither a variable nor a parameter of `{}`",
                            name.text, event.name
                        );
                        self.unknown(name, &problem, known())
                    })?);
                }
                Field::Fixed(value) => {
                    let parameter = free.ok_or_else(|| {
                        let count = wording::count(event.parameters.len(), "parameter");
                        self.invalid(
                            value.span(),
                            format!(
                                "`{}` has {count}, and none is left for this value",
                                event.name
                            ),
                        )
                    })?;
                    step.fixed
                        .push((parameter, self.value(value, &event.parameters[parameter].ty)?));
                    places[index] = Some(parameter);
                }
                Field::Asserted(name) => {
                    step.asserted.push(self.variable(&name.text).ok_or_else(|| {
                        let problem =
                            format!("`{}` has no variable `{}`", self.system.name, name.text);
                        self.unknown(name, &problem, variables())
                    })?)
                }
            }
        }
        Ok((step, places))
    }

    /// By its own name, or by that of a variable that the event stores it in.
    fn parameter_called(self, event: &Event, name: &str) -> Option<usize> {
        let own = event.parameters.iter().position(|it| self.system.name_of(it) == name);
        own.or_else(|| {
            let variable = self.variable(name)?;
            event.actions.iter().find_map(|action| {
                let Effect::Values(values) = &action.effect else { return None };
                let value = &values[action.targets.iter().position(|&it| it == variable)?];
                event.parameters.iter().position(|parameter| parameter.op == value.op)
            })
        })
    }

    pub fn value(self, value: &ValueText, ty: &Type) -> Resolved<Term> {
        let term = match (value, ty) {
            (ValueText::Word(word), _) => Some(self.word(word)?).filter(|term| term.ty == *ty),
            (ValueText::Set(elements, _), Type::Set(element)) => {
                let elements: Resolved<_> =
                    elements.iter().map(|it| self.value(it, element)).collect();
                Some(Term::empty(ty).with_args(elements?))
            }
            (ValueText::Pair(pair, _), Type::Pair(first, second)) => {
                let first = self.value(&pair.0, first)?;
                Some(first.make(Op::Pair, [&first, &self.value(&pair.1, second)?]))
            }
            _ => None,
        };
        term.ok_or_else(|| {
            self.invalid(value.span(), format!("this must be a member of {}", self.type_name(ty)))
        })
    }

    fn word(self, word: &Named) -> Resolved<Term> {
        let system = self.system;
        let symbols = &system.symbols[..system.constant_count + system.own_variable_count];
        if let Some(slot) = symbols.iter().position(|symbol| symbol.name == word.text) {
            return Ok(system.term(slot));
        }
        if word.text.starts_with(|it: char| it.is_ascii_digit() || it == '-' || it == '−') {
            return self.integer(word).map(Term::integer);
        }
        if let "TRUE" | "FALSE" = &word.text[..] {
            return Ok(Term::truth(word.text == "TRUE"));
        }
        for (index, carrier) in system.carriers.iter().enumerate() {
            let number =
                word.text.strip_prefix(&carrier.name).and_then(|it| it.parse::<usize>().ok());
            let Some(number) = number else { continue };
            let size = Extent::of(system, index, self.bounds).size;
            if !(1..=size).contains(&number) {
                let (name, count) = (&carrier.name, wording::count(size, "element"));
                let message = format!(
                    "`{name}` has {count}, counted from 1\nSet its size with `size {name} = …`."
                );
                return Err(self.invalid(word.span, message));
            }
            return Ok(Term::constant(number as i64 - 1, Type::Given(index)));
        }
        let problem = format!("`{}` has no constant `{}`", system.name, word.text);
        Err(self.unknown(
            word,
            &problem,
            symbols.iter().map(|it| &it.name[..]).chain(["TRUE", "FALSE"]),
        ))
    }

    pub fn integer(self, word: &Named) -> Resolved<i64> {
        let parsed = word.text.replace('−', "-").parse();
        parsed.map_err(|_| {
            self.invalid(word.span, "this must be an integer that fits in 64 bits".into())
        })
    }

    fn type_name(self, ty: &Type) -> String {
        match ty {
            Type::Bool => "BOOL".into(),
            Type::Int => "ℤ".into(),
            Type::Given(carrier) => self.system.carriers[*carrier].name.clone(),
            Type::Set(element) => format!("ℙ({})", self.type_name(element)),
            Type::Pair(a, b) => format!("({} × {})", self.type_name(a), self.type_name(b)),
        }
    }
}

impl ValueText {
    pub fn words(&self) -> Vec<&str> {
        match self {
            Self::Word(word) => vec![&word.text],
            Self::Set(elements, _) => elements.iter().flat_map(Self::words).collect(),
            Self::Pair(pair, _) => [pair.0.words(), pair.1.words()].concat(),
        }
    }

    pub fn span(&self) -> Span {
        let (Self::Word(Named { span, .. }) | Self::Set(_, span) | Self::Pair(_, span)) = self;
        *span
    }
}

impl fmt::Display for ValueText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => formatter.write_str(&word.text),
            Self::Set(elements, _) => {
                let elements: Vec<_> = elements.iter().map(Self::to_string).collect();
                write!(formatter, "{{{}}}", elements.join(", "))
            }
            Self::Pair(pair, _) => write!(formatter, "({} ↦ {})", pair.0, pair.1),
        }
    }
}

/// An event's name as it must be written.
pub fn spell_event(name: &str) -> String {
    let is_keyword = name == "SKIP" || super::DECLARATIONS.kinds.contains(&name);
    if is_keyword { names::quote(name) } else { names::spell(name).into_owned() }
}

impl fmt::Display for Mention {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&spell_event(&self.name.text))?;
        let mut asserted = Vec::new();
        for field in &self.fields {
            match field {
                Field::Chosen(name) => write!(formatter, "?{}", name.text)?,
                Field::Fixed(value) => write!(formatter, ".{value}")?,
                Field::Asserted(name) => asserted.push(&name.text[..]),
            }
        }
        match asserted[..] {
            [] => Ok(()),
            [only] => write!(formatter, "!{only}"),
            _ => write!(formatter, "!({})", asserted.join(", ")),
        }
    }
}
