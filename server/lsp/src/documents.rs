//! The open documents: each one's rope, and its incrementally parsed tree.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ropey::Rope;
use tacit_engine::{Buffer, File, Host, Source, Unit, file_path};
use tower_lsp_server::ls_types::{Position, TextDocumentContentChangeEvent, TextDocumentItem, Uri};
use tree_sitter::{InputEdit, Point, Tree};

pub(crate) struct Document {
    pub(crate) uri: Uri,
    pub(crate) file: File,
    pub(crate) version: i32,
    /// The titles of the lenses on screen. `None` until the client first asks for them.
    pub(crate) shown_lenses: Option<Vec<String>>,
    /// Whether the client has ever asked for lenses or refactorings.
    pub(crate) is_assisted: bool,
    /// Whether the client asks for its diagnostics.
    pub(crate) is_pulled: bool,
    language_id: String,
    rope: Rope,
    tree: Option<Tree>,
    is_ahead_of_engine: bool,
}

impl Document {
    pub(crate) fn new(item: TextDocumentItem, file: File) -> Self {
        Self {
            uri: item.uri,
            file,
            version: item.version,
            shown_lenses: None,
            is_assisted: false,
            is_pulled: false,
            language_id: item.language_id,
            rope: Rope::from_str(&item.text),
            tree: None,
            is_ahead_of_engine: true,
        }
    }

    pub(crate) fn apply(&mut self, change: &TextDocumentContentChangeEvent, unit: Unit) {
        self.is_ahead_of_engine = true;
        let Some(range) = change.range else {
            self.rope = Rope::from_str(&change.text);
            self.tree = None;
            return;
        };
        let (from, to) = (self.offset(range.start, unit), self.offset(range.end, unit));
        let (start_byte, old_end_byte) = (from.min(to), from.max(to));
        let (start_position, old_end_position) = (self.point(start_byte), self.point(old_end_byte));

        let start = self.rope.byte_to_char(start_byte);
        self.rope.remove(start..self.rope.byte_to_char(old_end_byte));
        self.rope.insert(start, &change.text);

        let new_end_byte = start_byte + change.text.len();
        let new_end_position = self.point(new_end_byte);
        if let Some(tree) = &mut self.tree {
            tree.edit(&InputEdit {
                start_byte,
                old_end_byte,
                new_end_byte,
                start_position,
                old_end_position,
                new_end_position,
            });
        }
    }

    /// Parses what has changed and hands it to the engine. Returns whether anything had.
    pub(crate) fn hand_to(&mut self, host: &mut Host) -> bool {
        if !std::mem::take(&mut self.is_ahead_of_engine) {
            return false;
        }
        let text: Arc<str> = String::from(&self.rope).into();
        let path = self.file.path(host.db());
        let source = Source { path, language_id: Some(&self.language_id), text: &text };
        let grammar = host.grammar_for(source).filter(|_| Buffer::fits(text.len()));
        self.tree = grammar.map(|grammar| grammar.parse(&text, self.tree.as_ref()));
        let (language_id, tree) = (self.language_id.clone(), self.tree.clone());
        host.set_buffer(self.file, Buffer { text, language_id, tree });
        true
    }

    fn offset(&self, position: Position, unit: Unit) -> usize {
        let line = position.line as usize;
        self.rope.get_line(line).map_or(self.rope.len_bytes(), |text| {
            let column = unit.offset_in_line(text.chars(), position.character as usize);
            self.rope.line_to_byte(line) + column
        })
    }

    fn point(&self, offset: usize) -> Point {
        let row = self.rope.byte_to_line(offset);
        Point::new(row, offset - self.rope.line_to_byte(row))
    }
}

/// The path of a `file:` URI.
pub(crate) fn path_of(uri: &Uri) -> Option<PathBuf> {
    let is_file = uri.scheme().as_str().eq_ignore_ascii_case("file");
    uri.to_file_path().filter(|_| is_file).map(|path| file_path(&path))
}

/// A buffer that is not a file counts as one in `folder`, so that paths in it have a meaning.
pub(crate) fn document_path(uri: &Uri, folder: &Path) -> PathBuf {
    path_of(uri).unwrap_or_else(|| folder.join(uri.as_str().replace(['/', ':'], "_")))
}
