//! Makes a chart of a Z.120 definition. What it refers to is copied in.

use tacit_engine::{Span, codes as shared};

use super::basic::{Basic, EntryKind};
use super::expression::{Count, Expression, Operator};
use super::outline::{Definitions, Meaning};
use super::threads::Threads;
use crate::model::{Block, Item, items_in};
use crate::syntax::MAX_DEPTH;
use crate::syntax::canvas::Canvas;

/// How many optional rounds of a bounded loop are written out.
const MAX_OPTIONAL_ROUNDS: usize = 32;

pub(super) struct Lowering<'a, 'b> {
    pub(super) definitions: &'a Definitions<'b>,
    pub(super) canvas: Canvas,
    /// How many more items the file may have, with all that is copied.
    pub(super) fuel: &'a mut usize,
    /// The definitions that are being lowered.
    pub(super) open: Vec<usize>,
    pub(super) depth: usize,
    pub(super) is_in_par: bool,
}

impl Lowering<'_, '_> {
    fn spend(&mut self, items: usize, span: Span) -> bool {
        let had_any = *self.fuel > 0;
        *self.fuel = self.fuel.saturating_sub(items);
        if had_any && *self.fuel == 0 {
            let message =
                "with its references and loops written out, this file has over 2,000,000 events";
            self.canvas.report(shared::LIMIT_EXCEEDED, span, message);
        }
        *self.fuel > 0
    }

    fn unsupported(&mut self, span: Span, problem: &str) -> Block {
        vec![self.canvas.unsupported(span, problem)]
    }

    /// `span` is where it is asked for.
    pub(super) fn definition(&mut self, index: usize, span: Span) -> Block {
        if self.open.contains(&index) {
            return self.unsupported(span, "a chart that refers to itself is not analysed");
        }
        self.open.push(index);
        let definition = &self.definitions.all[index];
        let block = match &definition.meaning {
            Meaning::Basic(super::basic::Basic { too_deep: Some(span), .. }) => {
                vec![self.canvas.too_deep(*span)]
            }
            Meaning::Basic(chart) if chart.errors.is_empty() => {
                self.scope(chart, 0, Some(definition.foot), span)
            }
            Meaning::Basic(_) | Meaning::Collection => vec![Item::Unknown],
            Meaning::Hierarchy(expression) => self.expression(expression, None, span),
            Meaning::HighLevel(_) => self.unsupported(
                span,
                "a high-level chart is analysed only as a whole node of another",
            ),
        };
        self.open.pop();
        let has_exit = !self.open.is_empty() && items_in(&block).any(|item| *item == Item::Stop);
        if has_exit { vec![Item::Frame(block)] } else { block }
    }

    /// `chart` is the one that its scopes are of.
    pub(super) fn expression(
        &mut self,
        expression: &Expression,
        chart: Option<&Basic<'_>>,
        span: Span,
    ) -> Block {
        if self.depth > 2 * MAX_DEPTH {
            return vec![self.canvas.too_deep(span)];
        } else if !self.spend(1, span) {
            return vec![Item::Unknown];
        }
        self.depth += 1;
        let block = match expression {
            Expression::Chart(name) => {
                match self.definitions.resolve(name, &mut self.canvas.diagnostics) {
                    Some(index) => self.definition(index, name.span),
                    None => vec![Item::Unknown],
                }
            }
            Expression::Child(index) => self.definition(*index, span),
            Expression::Scope(scope) => {
                chart.map_or(Block::new(), |chart| self.scope(chart, *scope, None, span))
            }
            Expression::Apply(operator, keyword, operands) => {
                self.apply(*operator, *keyword, operands, chart)
            }
            Expression::Unanalysed(span, problem) => self.unsupported(*span, problem),
        };
        self.depth -= 1;
        block
    }

    fn apply(
        &mut self,
        operator: Operator,
        keyword: Span,
        operands: &[(Expression, Span)],
        chart: Option<&Basic<'_>>,
    ) -> Block {
        let (outer_branch, was_in_par) = (self.canvas.branch, self.is_in_par);
        self.is_in_par |= operator == Operator::Par;
        let mut blocks = Vec::new();
        for (operand, span) in operands {
            match operator {
                Operator::Alt => self.canvas.enter_branch("branch", "", *span),
                Operator::Par | Operator::Seq => {}
                _ => self.canvas.enter_branch(&format!("`{}`", operator.keyword()), "", *span),
            }
            blocks.push(self.expression(operand, chart, *span));
        }
        (self.canvas.branch, self.is_in_par) = (outer_branch, was_in_par);
        match operator {
            Operator::Alt if blocks.len() > 1 => vec![Item::Choice(blocks)],
            Operator::Alt | Operator::Opt => vec![Item::optional(blocks.concat())],
            Operator::Par => vec![Item::Par(blocks)],
            Operator::Seq => blocks.concat(),
            Operator::Exc if self.is_in_par => {
                self.unsupported(keyword, "what `exc` does here is not analysed")
            }
            Operator::Exc => vec![Item::optional([blocks.concat(), vec![Item::Stop]].concat())],
            Operator::Loop(least, most) => self.rounds(blocks.concat(), least, most, keyword),
        }
    }

    fn rounds(&mut self, body: Block, least: Count, most: Count, keyword: Span) -> Block {
        let (fixed, rest) =
            match (least, most) {
                (Count::Exactly(least), Count::Infinite) => (least, vec![Item::Loop(body.clone())]),
                // A choice of nothing, since no run gets past it.
                (Count::Infinite, Count::Infinite) => {
                    (1, vec![Item::Loop(body.clone()), Item::Choice(Vec::new())])
                }
                (Count::Exactly(least), Count::Exactly(most)) if least > most => (0, Block::new()),
                (Count::Infinite, Count::Exactly(_)) => (0, Block::new()),
                (Count::Exactly(least), Count::Exactly(most))
                    if most - least <= MAX_OPTIONAL_ROUNDS =>
                {
                    if !self.spend(size(&body) * (most - least), keyword) {
                        return vec![Item::Unknown];
                    }
                    (least, vec![Item::optional(body.clone()); most - least])
                }
                _ => return self.unsupported(
                    keyword,
                    "a loop is analysed only if its bounds are numbers at most 32 apart, or `inf`",
                ),
            };
        if !self.spend(size(&body).saturating_mul(fixed), keyword) {
            return vec![Item::Unknown];
        }
        std::iter::repeat_n(body, fixed).flatten().chain(rest).collect()
    }

    fn scope(&mut self, chart: &Basic<'_>, scope: usize, foot: Option<usize>, span: Span) -> Block {
        let entries = &chart.scopes[scope].entries;
        if !self.spend(entries.len(), span) {
            return vec![Item::Unknown];
        }
        let mut threads = Threads::new(chart, scope);
        for (index, entry) in entries.iter().enumerate() {
            match &entry.kind {
                EntryKind::Opening => {}
                EntryKind::Event(event) => threads.event(index, event, &mut self.canvas),
                &EntryKind::Block(block) => {
                    let (expression, span) = &chart.blocks[block];
                    threads.block(index, block, || self.expression(expression, Some(chart), *span));
                }
            }
        }
        threads.finish(foot, &mut self.canvas)
    }
}

fn size(block: &[Item]) -> usize {
    1 + items_in(block)
        .map(|item| if let Item::Tangle(tangle) = item { tangle.events.len() } else { 1 })
        .sum::<usize>()
}
