//! The names and parts of a rules file.

use tacit_engine::ide::{Look, Mention, NameKind, Section, Standing, Symbols};
use tacit_engine::syntax::code_characters;
use tacit_engine::{Db, File, Span, names};

use crate::model::Names;
use crate::syntax::{RULES, print, rules_file};

static COLUMN: NameKind = NameKind { noun: "a column or an item", look: Look::Property };
/// Each column is a scope of these.
static VALUE: NameKind = NameKind { noun: "a value", look: Look::Constant };

#[salsa::tracked(no_eq)]
pub(super) fn symbols(db: &dyn Db, file: File) -> Symbols {
    let (written, text) = (rules_file(db, file), file.text(db));
    let (mut symbols, mut items) = (Symbols::default(), Vec::new());
    if let Some(block) = &written.block {
        let name = block.name.text.clone();
        symbols.sections.push(Section {
            name,
            look: Look::Namespace,
            span: block.span,
            header: block.name.span,
        });
        symbols
            .links
            .extend(block.paths.iter().map(|path| (path.span, file.folder(db).join(&path.text))));
        items.extend(block.mentions.iter().map(|mention| mention.span));
    }
    for rule in &written.rules {
        let name = print::rule(&rule.expectation.rule);
        symbols.sections.push(Section {
            name,
            look: Look::Function,
            span: rule.span,
            header: rule.span,
        });
        items.extend(rule.items().map(|(_, span)| span));
    }
    items.sort_unstable();

    let mut columns = Names::default();
    for &item in &items {
        let own = &text[item.range()];
        let mark =
            code_characters(own, RULES.comment_markers).find(|(_, character)| *character == '=');
        let (column, value) =
            mark.map_or((own, ""), |(at, _)| (own[..at].trim_end(), own[at + 1..].trim_start()));
        let mention =
            |span, kind, scope| Mention { span, kind, scope, standing: Standing::Introduction };
        symbols.mentions.push(mention(
            Span::new(item.start(), item.start() + column.len()),
            &COLUMN,
            0,
        ));
        if mark.is_some() {
            let scope = columns.number(&names::unquote(column));
            symbols.mentions.push(mention(
                Span::new(item.end() - value.len(), item.end()),
                &VALUE,
                scope,
            ));
        }
    }
    symbols.parts = items;
    symbols
}
