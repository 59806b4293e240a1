//! What each word of a graph is for, going by the marks around it. That needs no whole declaration,
//! so it also tells what belongs at a cursor.

use std::path::Path;

use tacit_engine::ide::Standing;
use tacit_engine::syntax::{Token, TokenKind, tokens};
use tacit_engine::{Span, names};

use crate::syntax::table::{CHART, FORBID, MESSAGE, PARTICIPANT, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Keyword,
    ChartTitle,
    ForbidTitle,
    Path,
    Source,
    Target,
    Sender,
    Receiver,
    Label,
}

#[derive(Default)]
struct Reader {
    is_in_block: bool,
    is_in_forbid: bool,
    expects: Option<Slot>,
    is_after_title: bool,
}

impl Reader {
    /// `None` for a mark.
    fn take(&mut self, token: Token<'_>, next: Option<Token<'_>>) -> Option<Slot> {
        let (expected, is_after_title) =
            (self.expects.take(), std::mem::take(&mut self.is_after_title));
        let is_before_arrow = next.is_some_and(|it| it.kind == TokenKind::Arrow);
        match token.kind {
            TokenKind::Word | TokenKind::Quoted => {}
            mark => {
                self.is_in_block = mark == TokenKind::Mark('{')
                    || self.is_in_block && mark != TokenKind::Mark('}');
                self.expects = match mark {
                    TokenKind::Arrow if self.is_in_block => Some(Slot::Receiver),
                    TokenKind::Arrow | TokenKind::Mark(',') => Some(Slot::Target),
                    TokenKind::Mark(':') => Some(Slot::Label),
                    _ => None,
                };
                return None;
            }
        }
        let slot = match (expected, token.text) {
            _ if self.is_in_block && is_before_arrow => Slot::Sender,
            (Some(slot), _) => slot,
            (_, "chart" | "forbid") if !is_before_arrow => {
                (self.is_in_block, self.is_in_forbid) = (false, token.text == "forbid");
                self.expects =
                    Some(if self.is_in_forbid { Slot::ForbidTitle } else { Slot::ChartTitle });
                Slot::Keyword
            }
            (_, "from") if is_after_title => {
                self.expects = Some(Slot::Path);
                Slot::Keyword
            }
            (_, "send" | "receive") if self.is_in_block => Slot::Keyword,
            _ if self.is_in_block => Slot::Sender,
            _ => Slot::Source,
        };
        self.is_after_title = slot == Slot::ChartTitle;
        Some(slot)
    }

    fn read<'a>(
        &mut self,
        text: &'a str,
        within: Span,
        mut visit: impl FnMut(Token<'a>, Option<Slot>, &Self),
    ) {
        let mut code = tokens(text, within).filter(|it| it.kind != TokenKind::Comment).peekable();
        while let Some(token) = code.next() {
            let slot = self.take(token, code.peek().copied());
            visit(token, slot, self);
        }
    }
}

/// What a word at an offset would be for, and whether it is in a `forbid`.
pub fn slot_at(text: &str, offset: usize) -> (Slot, bool) {
    let mut reader = Reader::default();
    reader.read(text, Span::new(0, offset), |_, _, _| {});
    let is_same_line = !text[..offset].trim_end_matches([' ', '\t']).ends_with(['\n', '\r']);
    let first = match reader.is_in_block {
        true => Slot::Sender,
        false if reader.is_after_title && is_same_line => Slot::Keyword,
        false => Slot::Source,
    };
    (reader.expects.unwrap_or(first), reader.is_in_forbid)
}

fn add_to_line(
    token: Token<'_>,
    slot: Option<Slot>,
    standing: Standing,
    scope: u32,
    table: &mut Table,
) {
    match slot {
        Some(Slot::Sender | Slot::Receiver) => {
            table.mention(token.span, &PARTICIPANT, scope, standing)
        }
        Some(Slot::Label) => table.mention(token.span, &MESSAGE, scope, standing),
        _ => {}
    }
}

/// Of a `forbid` in a comment.
pub(in crate::syntax) fn list_names_of_line(text: &str, line: Span, scope: u32, table: &mut Table) {
    Reader { is_in_block: true, ..Reader::default() }
        .read(text, line, |token, slot, _| add_to_line(token, slot, Standing::Use, scope, table));
}

pub(in crate::syntax) fn list_names(folder: &Path, text: &str, table: &mut Table) {
    let (mut keyword, mut line) = (Span::default(), Span::default());
    Reader::default().read(
        text,
        Span::new(0, text.len()),
        |token @ Token { span, .. }, slot, reader| {
            add_to_line(
                token,
                slot,
                if reader.is_in_forbid { Standing::Use } else { Standing::Introduction },
                0,
                table,
            );
            match slot {
                Some(Slot::Keyword) => keyword = span,
                Some(title @ (Slot::ChartTitle | Slot::ForbidTitle)) => {
                    let kind = if title == Slot::ChartTitle { &CHART } else { &FORBID };
                    table.mention(span, kind, 0, Standing::Declaration);
                    table.section(&names::unquote(token.text), kind, keyword.cover(span), span);
                }
                Some(Slot::Path) => {
                    let path = names::unquote(token.text);
                    let without_diagram = path.rsplit_once('#').map(|(path, _)| path);
                    table.symbols.links.extend(
                        [&*path]
                            .into_iter()
                            .chain(without_diagram)
                            .map(|path| (span, folder.join(path))),
                    );
                }
                Some(Slot::Source | Slot::Target) if !matches!(token.text, "start" | "end") => {
                    table.mention(span, &CHART, 0, Standing::Use)
                }
                Some(Slot::Sender) => line = span,
                Some(Slot::Label) => table.symbols.parts.push(line.cover(span)),
                _ => {}
            }
            let is_in_declaration =
                reader.is_in_block || slot == Some(Slot::Path) || token.text == "}";
            if let Some(section) = table.symbols.sections.last_mut().filter(|_| is_in_declaration) {
                section.span = section.span.cover(span);
            }
        },
    );
}
