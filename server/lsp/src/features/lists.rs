//! Completion, hover, and what is worked out for a document as a whole.

use tacit_engine::ide::{self, Look, Outline};
use tacit_engine::jobs::Jobs;
use tacit_engine::{File, Span, line_index};
use tower_lsp_server::ls_types::*;

use super::Subject;
use crate::to_proto::Converter;

pub(super) const TOKEN_TYPES: [(Look, &str); 11] = [
    (Look::Namespace, "namespace"),
    (Look::Type, "type"),
    (Look::Function, "function"),
    (Look::Variable, "variable"),
    (Look::Property, "property"),
    (Look::Constant, "enumMember"),
    (Look::Keyword, "keyword"),
    (Look::Comment, "comment"),
    (Look::Text, "string"),
    (Look::Number, "number"),
    (Look::Operator, "operator"),
];

fn icons(look: Look) -> (SymbolKind, CompletionItemKind) {
    match look {
        Look::Namespace => (SymbolKind::NAMESPACE, CompletionItemKind::MODULE),
        Look::Type => (SymbolKind::CLASS, CompletionItemKind::CLASS),
        Look::Function => (SymbolKind::FUNCTION, CompletionItemKind::FUNCTION),
        Look::Variable => (SymbolKind::VARIABLE, CompletionItemKind::VARIABLE),
        Look::Property => (SymbolKind::PROPERTY, CompletionItemKind::PROPERTY),
        Look::Constant => (SymbolKind::ENUM_MEMBER, CompletionItemKind::ENUM_MEMBER),
        Look::Keyword => (SymbolKind::KEY, CompletionItemKind::KEYWORD),
        Look::Operator => (SymbolKind::OPERATOR, CompletionItemKind::OPERATOR),
        Look::Path => (SymbolKind::FILE, CompletionItemKind::FILE),
        Look::Comment | Look::Text | Look::Number => (SymbolKind::STRING, CompletionItemKind::TEXT),
    }
}

pub(crate) fn completions(subject: Subject<'_>, at: Position) -> Option<CompletionResponse> {
    let (ide::Completions { span, items }, is_whole) =
        ide::completions(subject.converter.db, subject.file, subject.offset(at))?;
    let (range, is_quoted) = (
        subject.range(span),
        subject.file.text(subject.converter.db)[span.range()].starts_with('"'),
    );
    let convert = |(rank, item): (usize, ide::Completion)| {
        let snippet = item.snippet.filter(|_| subject.converter.features.expands_snippets);
        let bare = item.label.trim_matches('"');
        CompletionItem {
            kind: Some(if snippet.is_some() {
                CompletionItemKind::SNIPPET
            } else {
                icons(item.look).1
            }),
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            sort_text: Some(format!("{rank:07}")),
            // A name is found whether or not it needs the quote that has been typed.
            filter_text: Some(if is_quoted { format!("\"{bare}") } else { bare.to_owned() }),
            insert_text_format: snippet.as_ref().map(|_| InsertTextFormat::SNIPPET),
            text_edit: Some(
                TextEdit::new(range, snippet.unwrap_or_else(|| item.label.clone())).into(),
            ),
            label: item.label,
            ..Default::default()
        }
    };
    Some(
        CompletionList {
            is_incomplete: !is_whole,
            items: items.into_iter().enumerate().map(convert).collect(),
        }
        .into(),
    )
}

pub(crate) fn hover(subject: Subject<'_>, at: Position, jobs: &mut Jobs) -> Option<Hover> {
    let ide::Hover { span, text } =
        ide::hover(subject.converter.db, subject.file, subject.offset(at), jobs)?;
    let contents =
        HoverContents::Markup(MarkupContent { kind: MarkupKind::PlainText, value: text });
    Some(Hover { contents, range: Some(subject.range(span)) })
}

pub(crate) fn hints(subject: Subject<'_>, range: Range, jobs: &mut Jobs) -> Option<Vec<InlayHint>> {
    let (db, span) = (subject.converter.db, subject.converter.span(subject.file, range));
    let convert = |(offset, text): (usize, String)| InlayHint {
        position: subject.range(Span::empty(offset)).start,
        label: text.into(),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    Some(ide::hints(db, subject.file, span, jobs).into_iter().map(convert).collect())
}

pub(crate) fn search(converter: Converter<'_>, query: &str) -> Option<WorkspaceSymbolResponse> {
    #[expect(deprecated, reason = "the field has no default")]
    let convert = |(file, section): (File, &ide::Section)| {
        Some(SymbolInformation {
            name: section.name.clone(),
            kind: icons(section.look).0,
            tags: None,
            deprecated: None,
            location: Location::new(converter.uri(file)?, converter.range(file, section.header)),
            container_name: None,
        })
    };
    Some(WorkspaceSymbolResponse::Flat(
        ide::search(converter.db, query).into_iter().filter_map(convert).collect(),
    ))
}

pub(crate) fn outline(subject: Subject<'_>) -> Option<DocumentSymbolResponse> {
    fn convert(subject: Subject<'_>, entries: Vec<Outline<'_>>) -> Vec<DocumentSymbol> {
        #[expect(deprecated, reason = "the field has no default")]
        let symbol = |Outline { section, children }| DocumentSymbol {
            // VS Code refuses a blank name.
            name: if section.name.trim().is_empty() {
                format!("\"{}\"", section.name)
            } else {
                section.name.clone()
            },
            detail: None,
            kind: icons(section.look).0,
            tags: None,
            deprecated: None,
            range: subject.range(section.span.cover(section.header)),
            selection_range: subject.range(section.header),
            children: Some(convert(subject, children)),
        };
        entries.into_iter().map(symbol).collect()
    }
    let symbols = convert(subject, ide::outline(subject.converter.db, subject.file));
    (!symbols.is_empty()).then(|| symbols.into())
}

pub(crate) fn links(subject: Subject<'_>) -> Option<Vec<DocumentLink>> {
    let link = |(span, tacit_engine::Location { file, .. })| DocumentLink {
        range: subject.range(span),
        target: subject.converter.uri(file),
        tooltip: None,
        data: None,
    };
    Some(ide::links(subject.converter.db, subject.file).map(link).collect())
}

pub(crate) fn folds(subject: Subject<'_>) -> Option<Vec<FoldingRange>> {
    let fold = |[first, last]: [usize; 2]| FoldingRange {
        start_line: first as u32,
        end_line: last as u32,
        ..Default::default()
    };
    Some(Vec::from_iter(ide::folds(subject.converter.db, subject.file).into_iter().map(fold)))
        .filter(|all| !all.is_empty())
}

pub(crate) fn selections(
    subject: Subject<'_>,
    positions: &[Position],
) -> Option<Vec<SelectionRange>> {
    let around = |&at: &Position| {
        let spans =
            ide::selections(subject.converter.db, subject.file, subject.offset(at)).into_iter();
        spans.rfold(None, |parent: Option<_>, span| {
            Some(SelectionRange { range: subject.range(span), parent: parent.map(Box::new) })
        })
    };
    positions.iter().map(around).collect()
}

pub(crate) fn tokens(subject: Subject<'_>) -> Option<SemanticTokensResult> {
    let Converter { db, features, .. } = subject.converter;
    let mut position = line_index(db, subject.file).walk(features.unit);
    let mut previous = position(0);
    let convert = |(span, look, is_definition): (Span, _, _)| {
        let token_type = TOKEN_TYPES.iter().position(|(own, _)| *own == look)? as u32;
        let (start, end) = (position(span.start()), position(span.end()));
        let previous = std::mem::replace(&mut previous, start);
        let origin = if start.line == previous.line { previous.column } else { 0 };
        Some(SemanticToken {
            delta_line: (start.line - previous.line) as u32,
            delta_start: (start.column - origin) as u32,
            length: (end.column - start.column) as u32,
            token_type,
            token_modifiers_bitset: u32::from(is_definition),
        })
    };
    let data = ide::colours(db, subject.file)?.into_iter().filter_map(convert).collect();
    Some(SemanticTokens { result_id: None, data }.into())
}

pub(crate) fn formatting(subject: Subject<'_>) -> Option<Vec<TextEdit>> {
    let edit = ide::formatting(subject.converter.db, subject.file)?;
    Some(Vec::from_iter(edit.map(|edit| TextEdit::new(subject.range(edit.span), edit.text))))
}
