//! The statement that sends or receives a message, or creates an instance.

use tacit_engine::Span;
use tacit_engine::syntax::SyntaxError;

use super::RECEIVES;
use crate::model::Side;
use crate::syntax::z120::lexer::{Token, Tokens};

#[derive(Clone, Debug)]
pub(in crate::syntax::z120) struct EventText<'a> {
    pub side: Side,
    pub name: &'a str,
    /// What tells it from other messages of that name.
    pub number: &'a str,
    pub parameters: &'a str,
    /// An instance, or a word such as `env`.
    pub other: &'a str,
    pub is_creation: bool,
    pub span: Span,
    pub label: Option<&'a str>,
    /// The labels of other events, each with whether this one comes before it.
    pub orderings: Vec<(Token<'a>, bool)>,
}

impl<'a> EventText<'a> {
    pub(super) fn read(mut tokens: Tokens<'a>, span: Span) -> Result<Self, SyntaxError> {
        let (is_creation, is_send) =
            (tokens.starts_with(&["create"]), !tokens.starts_with(&RECEIVES));
        tokens.next();
        let name = if tokens.starts_with(&[","]) { "" } else { tokens.name("a name")?.text };
        let number =
            if tokens.eat(",") { tokens.name("a number for the message")?.text } else { "" };
        let parameters = tokens.next_if(|it| it.text.starts_with('(')).map_or("", |it| it.text);
        let skip_gate =
            |tokens: &mut Tokens<'a>| tokens.eat("via").then(|| tokens.name("a gate")).transpose();
        skip_gate(&mut tokens)?;
        let mut other = if is_creation { name } else { "env" };
        if tokens.eat(if is_send { "to" } else { "from" }) && !tokens.starts_with(&["via"]) {
            other = tokens.name("an instance or `env`")?.text;
            if ["lost", "found", "reference", "inline"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(other))
            {
                tokens.next_if(|it| it.is_name() && !it.is_any(&["before", "after", "via"]));
            }
        } else if !tokens.rest.is_empty() && !tokens.starts_with(&["via", "before", "after"]) {
            return Err(tokens.expected(if is_send { "`to`" } else { "`from`" }));
        }
        skip_gate(&mut tokens)?;
        let mut orderings = Vec::new();
        while let Some(word) = tokens.next_if(|it| it.is_any(&["before", "after"])) {
            orderings.extend(
                tokens
                    .names(",", "the label of an event")?
                    .into_iter()
                    .map(|it| (it, word.is("before"))),
            );
            skip_gate(&mut tokens)?;
        }
        tokens.finish()?;
        let (side, name) = (
            if is_send { Side::Send } else { Side::Receive },
            if is_creation { "create" } else { name },
        );
        Ok(Self {
            side,
            name,
            number,
            parameters,
            other,
            is_creation,
            span,
            label: None,
            orderings,
        })
    }
}
