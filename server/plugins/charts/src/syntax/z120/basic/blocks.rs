//! Inline expressions and references.
//!
//! One is written either once for all its instances, or again on each of them.

use tacit_engine::Span;
use tacit_engine::syntax::SyntaxError;

use super::{Basic, EntryKind, Reader, Scope};
use crate::syntax::MAX_DEPTH;
use crate::syntax::z120::expression::{Expression, Operator};
use crate::syntax::z120::lexer::Tokens;

impl Reader<'_> {
    /// Enters a block on the lifelines that this statement is written for, and returns those.
    pub(super) fn block(
        &mut self,
        expression: Expression,
        written: String,
        mut tokens: Tokens<'_>,
        named: &[usize],
        keyword: Span,
        statement: Span,
    ) -> Result<(usize, bool), SyntaxError> {
        let is_repeated = tokens.eat("shared");
        let mut block = self.chart.blocks.len();
        if is_repeated {
            let others = if tokens.rest.is_empty() {
                Vec::new()
            } else {
                tokens.names(",", "an instance")?
            };
            let mut sharers = [named, &self.instances(&others)?].concat();
            sharers.sort_unstable();
            sharers.dedup();
            let (blocks, counts) =
                self.repeated.entry((self.scope_of(named[0]), sharers, written)).or_default();
            let count = counts.entry(named[0]).or_default();
            blocks.extend((*count == blocks.len()).then_some(block));
            (block, *count) = (blocks[*count], *count + 1);
        }
        tokens.finish()?;
        if named.iter().any(|&it| {
            self.scope_of(it) != self.scope_of(named[0]) || self.lifelines[it].coregion.is_some()
        }) {
            let message =
                "this must be in the same operand on all its instances, and in no coregion"
                    .to_owned();
            return Err(SyntaxError { span: keyword, message });
        }
        self.chart
            .blocks
            .extend((block == self.chart.blocks.len()).then_some((expression, keyword)));
        named.iter().for_each(|&instance| {
            self.add(instance, EntryKind::Block(block), statement, named.len() > 1)
        });
        Ok((block, is_repeated))
    }

    pub(super) fn inline(
        &mut self,
        operator: Operator,
        mut tokens: Tokens<'_>,
        named: &[usize],
        keyword: Span,
        statement: Span,
    ) -> Result<(), SyntaxError> {
        if tokens.eat("begin") {
            if self.lifelines[named[0]].open.len() == MAX_DEPTH {
                self.chart.too_deep = Some(keyword);
                return Ok(());
            }
            let name =
                tokens.next_if(|it| it.is_name() && !it.is("shared")).map_or("", |it| it.text);
            let (expression, written) = (
                Expression::Apply(operator, keyword, Vec::new()),
                format!("{} {name}", operator.keyword()),
            );
            let (block, is_repeated) =
                self.block(expression, written, tokens, named, keyword, statement)?;
            self.written_once.extend((!is_repeated).then(|| (block, named.to_vec())));
            named
                .iter()
                .for_each(|&instance| self.enter(instance, (block, 0), statement, named.len() > 1));
            return Ok(());
        }
        let own = self.lifelines[named[0]].open.last().map(|it| it.0);
        let is_repeated = own.is_some_and(|own| self.written_once.iter().all(|it| it.0 != own));
        let open = if is_repeated {
            own.map(|own| (own, named[..1].to_vec()))
        } else {
            self.written_once.last().cloned()
        };
        let is_of_operator = |block: usize| matches!(self.chart.blocks[block].0, Expression::Apply(own, ..) if own.keyword() == operator.keyword());
        let is_in =
            |block, &it: &usize| self.lifelines[it].open.last().is_some_and(|open| open.0 == block);
        let Some((block, instances)) = open.filter(|(block, all)| {
            is_of_operator(*block) && all.iter().all(|it| is_in(*block, it))
        }) else {
            return Err(SyntaxError {
                span: keyword,
                message: format!("expected `{} begin` before this", operator.keyword()),
            });
        };
        let is_end = tokens.eat("end");
        if !is_end
            && (!tokens.rest.is_empty()
                || !matches!(operator, Operator::Alt | Operator::Par | Operator::Seq))
        {
            return Err(tokens.expected("`begin` or `end`"));
        }
        for &instance in &instances {
            let operand = self.lifelines[instance].open.pop().map_or(0, |(_, operand)| operand);
            match is_end {
                true => self.add(instance, EntryKind::Block(block), statement, !is_repeated),
                false => self.enter(instance, (block, operand + 1), statement, !is_repeated),
            }
        }
        self.written_once.pop_if(|_| is_end && !is_repeated);
        Ok(())
    }

    fn enter(
        &mut self,
        instance: usize,
        (block, operand): (usize, usize),
        statement: Span,
        needs_prefix: bool,
    ) {
        let Basic { blocks, scopes, .. } = &mut self.chart;
        if let Expression::Apply(_, _, operands) = &mut blocks[block].0
            && operands.len() == operand
        {
            operands.push((Expression::Scope(scopes.len()), statement));
            scopes.push(Scope::default());
        }
        self.lifelines[instance].open.push((block, operand));
        self.add(instance, EntryKind::Opening, statement, needs_prefix);
    }
}
