//! What a `reference` stands for: charts, joined by the operators of inline expressions.

use tacit_engine::Span;
use tacit_engine::syntax::SyntaxError;

use super::lexer::{Token, Tokens, inside};
use crate::syntax::{MAX_DEPTH, Named};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Alt,
    Par,
    Seq,
    Opt,
    Exc,
    Loop(Count, Count),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Count {
    Exactly(usize),
    Infinite,
    /// It depends on data.
    Unknown,
}

impl Operator {
    /// Reads one, with the bounds of a loop.
    pub(super) fn read(tokens: &mut Tokens<'_>) -> Option<Self> {
        let simple = [Self::Alt, Self::Par, Self::Seq, Self::Opt, Self::Exc];
        if !tokens.eat("loop") {
            return simple.into_iter().find(|operator| tokens.eat(operator.keyword()));
        } else if !tokens.eat("<") {
            return Some(Self::Loop(Count::Exactly(1), Count::Infinite));
        }
        let bounds: Vec<_> =
            std::iter::from_fn(|| tokens.next().filter(|it| !it.is(">"))).collect();
        let mut counts = bounds.split(|it| it.is(",")).map(|bound| match bound {
            [only] if only.is("inf") => Count::Infinite,
            [only] => only.text.parse().map_or(Count::Unknown, Count::Exactly),
            _ => Count::Unknown,
        });
        let least = counts.next()?;
        Some(Self::Loop(least, counts.next().unwrap_or(least)))
    }

    pub(super) fn keyword(self) -> &'static str {
        match self {
            Self::Alt => "alt",
            Self::Par => "par",
            Self::Seq => "seq",
            Self::Opt => "opt",
            Self::Exc => "exc",
            Self::Loop(..) => "loop",
        }
    }
}

#[derive(Debug)]
pub(super) enum Expression {
    Chart(Named),
    /// By its index among the file's definitions.
    Child(usize),
    /// An operand that is written out, by its index among the scopes of its chart.
    Scope(usize),
    /// Each operand has the place that tells it from the others.
    Apply(Operator, Span, Vec<(Expression, Span)>),
    /// With what is not analysed.
    Unanalysed(Span, &'static str),
}

pub(super) fn named(token: Token<'_>) -> Named {
    Named { text: token.text.into(), span: token.span }
}

/// What follows the word `reference`.
pub(super) fn reference(text: &str, tokens: &mut Tokens<'_>) -> Result<Expression, SyntaxError> {
    tokens.prefix();
    joined(text, tokens, &[Operator::Alt, Operator::Par, Operator::Seq], 0)
}

/// `operators` go from the one that binds least.
fn joined(
    text: &str,
    tokens: &mut Tokens<'_>,
    operators: &[Operator],
    depth: usize,
) -> Result<Expression, SyntaxError> {
    let Some((&operator, tighter)) = operators.split_first() else {
        return term(text, tokens, depth);
    };
    let mut operands = Vec::new();
    while operands.is_empty() || tokens.eat(operator.keyword()) {
        let span = tokens.rest.first().map_or(tokens.end, |token| token.span);
        operands.push((joined(text, tokens, tighter, depth)?, span));
    }
    Ok(if operands.len() == 1 {
        operands.remove(0).0
    } else {
        Expression::Apply(operator, operands[0].1, operands)
    })
}

pub(super) fn term(
    text: &str,
    tokens: &mut Tokens<'_>,
    depth: usize,
) -> Result<Expression, SyntaxError> {
    let span = tokens.rest.first().map_or(tokens.end, |token| token.span);
    if depth > MAX_DEPTH {
        return Err(SyntaxError {
            span,
            message: format!("references may be nested at most {MAX_DEPTH} deep"),
        });
    }
    if tokens.starts_with(&["loop", "opt", "exc"])
        && tokens.rest.len() > 1
        && let Some(operator) = Operator::read(tokens)
    {
        return Ok(Expression::Apply(operator, span, vec![(term(text, tokens, depth + 1)?, span)]));
    } else if let Some(brackets) = tokens.next_if(|token| token.text.starts_with('(')) {
        let inner = inside(text, brackets);
        let mut inner = Tokens { rest: &inner, end: Span::new(span.end() - 1, span.end()) };
        let expression =
            joined(text, &mut inner, &[Operator::Alt, Operator::Par, Operator::Seq], depth + 1)?;
        return inner.finish().map(|()| expression);
    } else if tokens.eat("empty") {
        return Ok(Expression::Apply(Operator::Seq, span, Vec::new()));
    }
    let name = tokens.name("the name of a chart")?;
    let parameters = tokens.next_if(|token| token.text.starts_with('('));
    let renames = parameters
        .is_some_and(|it| inside(text, it).iter().any(|word| word.is_any(&["inst", "msg"])));
    if renames || tokens.starts_with(&["subst"]) {
        tokens.rest = &tokens.rest
            [tokens.rest.iter().take_while(|it| !it.is_any(&["shared", "connect"])).count()..];
        return Ok(Expression::Unanalysed(
            span,
            "a reference that renames instances or messages is not analysed",
        ));
    }
    Ok(Expression::Chart(named(name)))
}
