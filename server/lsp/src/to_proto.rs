//! Conversion between the engine's plain data and the protocol's types.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};
use serde_json::json;
use tacit_engine as engine;
use tacit_engine::{ActionKind, Change, Db, File, LineColumn, Severity, Span, line_index};
use tower_lsp_server::ls_types::*;

use crate::capabilities::{ClientFeatures, RUN_LENS};
use crate::documents::Document;

/// The protocol's `Diagnostic`, but borrowed: a thousand of them may go out on each keystroke.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WireDiagnostic<'a> {
    range: Range,
    severity: DiagnosticSeverity,
    code: &'a str,
    code_description: WireLink<'a>,
    source: &'a str,
    message: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_information: Vec<WireRelated<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<&'a engine::Data>,
}

/// To the page of a code, which the editor packages get from `tacit explain`.
struct WireLink<'a>(&'a str);

impl Serialize for WireLink<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("href", format_args!("tacit://explain/{}.md", self.0))])
    }
}

#[derive(Serialize)]
struct WireRelated<'a> {
    location: WireLocation,
    message: &'a str,
}

#[derive(Serialize)]
struct WireLocation {
    uri: Rc<Uri>,
    range: Range,
}

/// The URIs that have been worked out so far.
pub(crate) type Uris = FxHashMap<File, Option<Rc<Uri>>>;

#[derive(Clone, Copy)]
pub(crate) struct Converter<'a> {
    pub(crate) db: &'a dyn Db,
    pub(crate) documents: &'a [Document],
    pub(crate) features: ClientFeatures,
}

impl<'a> Converter<'a> {
    pub(crate) fn new(db: &'a dyn Db, documents: &'a [Document], features: ClientFeatures) -> Self {
        Self { db, documents, features }
    }

    fn document(self, file: File) -> Option<&'a Document> {
        self.documents.iter().rfind(|document| document.file == file)
    }

    /// An open document keeps the client's own spelling.
    pub(crate) fn uri(self, file: File) -> Option<Uri> {
        let open = self.document(file).map(|document| document.uri.clone());
        open.or_else(|| Uri::from_file_path(file.path(self.db)))
    }

    pub(crate) fn version(self, file: File) -> Option<i32> {
        self.document(file).map(|document| document.version)
    }

    pub(crate) fn span(self, file: File, range: Range) -> Span {
        let offset = |Position { line, character }| {
            let position = LineColumn { line: line as usize, column: character as usize };
            line_index(self.db, file).offset(position, self.features.unit)
        };
        Span::empty(offset(range.start)).cover(Span::empty(offset(range.end)))
    }

    pub(crate) fn range(self, file: File, span: Span) -> Range {
        let index = line_index(self.db, file);
        let position = |offset| {
            let LineColumn { line, column } = index.position(offset, self.features.unit);
            Position::new(line as u32, column as u32)
        };
        Range::new(position(span.start()), position(span.end()))
    }

    pub(crate) fn diagnostic<'b>(
        self,
        diagnostic: &'b engine::Diagnostic,
        uris: &mut Uris,
    ) -> WireDiagnostic<'b> {
        let related = diagnostic.related.iter().filter_map(|related| {
            let engine::Location { file, span } = related.location;
            let uri = uris.entry(file).or_insert_with(|| self.uri(file).map(Rc::new)).clone()?;
            let range = match related.location.as_data_line(self.db) {
                Some(line) => {
                    let start = Position::new(line.saturating_sub(1) as u32, 0);
                    Range::new(start, start)
                }
                None => self.range(file, span),
            };
            let location = WireLocation { uri, range };
            Some(WireRelated { location, message: &related.message })
        });
        WireDiagnostic {
            range: self.range(diagnostic.location.file, diagnostic.location.span),
            severity: match diagnostic.severity {
                Severity::Hint => DiagnosticSeverity::HINT,
                Severity::Info => DiagnosticSeverity::INFORMATION,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Error => DiagnosticSeverity::ERROR,
            },
            code: diagnostic.code,
            code_description: WireLink(diagnostic.code),
            source: "tacit",
            message: &diagnostic.message,
            related_information: related.collect(),
            data: diagnostic.data.as_ref(),
        }
    }

    /// `None` if the client could not apply it.
    pub(crate) fn action(
        self,
        action: &engine::Action,
        fixes: Option<&engine::Diagnostic>,
    ) -> Option<CodeAction> {
        let fixed = fixes.map(|diagnostic| self.diagnostic(diagnostic, &mut Uris::default()));
        Some(CodeAction {
            title: action.title.clone(),
            kind: Some(match action.kind {
                ActionKind::QuickFix => CodeActionKind::QUICKFIX,
                ActionKind::Refactor => CodeActionKind::REFACTOR,
            }),
            diagnostics: fixed.and_then(|fixed| serde_json::from_value(json!([fixed])).ok()),
            edit: Some(self.edit(&action.change)?),
            is_preferred: action.is_preferred.then_some(true),
            ..Default::default()
        })
    }

    pub(crate) fn edit(self, change: &Change) -> Option<WorkspaceEdit> {
        let (path, text) = match change {
            Change::Edit { file, edits } => return self.edits([(*file, &edits[..])]),
            Change::Create { path, text } => (path, text),
        };
        let uri = Uri::from_file_path(path).filter(|_| self.features.creates_files)?;
        let create = CreateFile { uri: uri.clone(), options: None, annotation_id: None };
        let fill = TextEdit::new(Range::default(), text.clone());
        let changes = DocumentChanges::Operations(vec![
            DocumentChangeOperation::Op(ResourceOp::Create(create)),
            DocumentChangeOperation::Edit(document_edit(uri, None, vec![fill])),
        ]);
        Some(WorkspaceEdit { document_changes: Some(changes), ..Default::default() })
    }

    pub(crate) fn edits<'b>(
        self,
        all: impl IntoIterator<Item = (File, &'b [engine::TextEdit])>,
    ) -> Option<WorkspaceEdit> {
        let convert = |(file, edits): (File, &[engine::TextEdit])| {
            let edits = edits
                .iter()
                .map(|edit| TextEdit::new(self.range(file, edit.span), edit.text.clone()));
            Some((self.uri(file)?, self.version(file), edits.collect()))
        };
        let all = all.into_iter().map(convert).collect::<Option<Vec<_>>>()?.into_iter();
        if !self.features.has_versioned_edits {
            return Some(WorkspaceEdit::new(all.map(|(uri, _, edits)| (uri, edits)).collect()));
        }
        let changes = all.map(|(uri, version, edits)| document_edit(uri, version, edits)).collect();
        Some(WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(changes)),
            ..Default::default()
        })
    }

    /// A lens names its action instead of carrying the edit, since it stays on screen while the
    /// text changes.
    pub(crate) fn lens(self, document: &Document, lens: &engine::Lens) -> CodeLens {
        let (command, arguments) = match &lens.action {
            Some(action) => {
                (RUN_LENS, Some(vec![document.uri.as_str().into(), action.title.as_str().into()]))
            }
            None => ("", None),
        };
        CodeLens {
            range: self.range(document.file, lens.span),
            command: Some(Command::new(lens.title.clone(), command.to_owned(), arguments)),
            data: None,
        }
    }
}

fn document_edit(uri: Uri, version: Option<i32>, edits: Vec<TextEdit>) -> TextDocumentEdit {
    TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    }
}
