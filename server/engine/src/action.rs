//! Changes that a user can ask for, as plain data.

use std::path::PathBuf;

use crate::{Db, File, Span, line_index};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    pub title: String,
    pub kind: ActionKind,
    /// Whether an editor may apply it without offering a choice.
    pub is_preferred: bool,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ActionKind {
    QuickFix,
    Refactor,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// The edits do not overlap, and their spans refer to the text before any of them.
    Edit { file: File, edits: Vec<TextEdit> },
    /// Never overwrites.
    Create { path: PathBuf, text: String },
}

/// Plugins write line breaks as `\n`; the engine turns them into the file's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

/// A line of information above some text, which may run an action when clicked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lens {
    pub span: Span,
    pub title: String,
    pub action: Option<Action>,
}

/// Mined statements about one subject, such as a machine.
#[derive(Clone, Debug)]
pub struct Suggestions {
    pub subject: String,
    /// Whose behaviour the coverage is of, or why there is none.
    pub basis: String,
    /// From 0 to 1.
    pub coverage: Option<f64>,
    /// Best first.
    pub items: Vec<Suggestion>,
}

#[derive(Clone, Debug)]
pub struct Suggestion {
    pub statement: String,
    /// The coverage that it adds to those above it.
    pub gain: f64,
    pub insertion: Action,
}

impl Action {
    pub fn new(kind: ActionKind, title: impl Into<String>, change: Change) -> Self {
        Self { title: title.into(), kind, is_preferred: false, change }
    }

    pub fn fix(title: impl Into<String>, file: File, edits: impl Into<Vec<TextEdit>>) -> Self {
        Self::new(ActionKind::QuickFix, title, Change::Edit { file, edits: edits.into() })
    }

    pub fn refactor(title: impl Into<String>, file: File, edits: impl Into<Vec<TextEdit>>) -> Self {
        Self::new(ActionKind::Refactor, title, Change::Edit { file, edits: edits.into() })
    }

    pub fn preferred(self) -> Self {
        Self { is_preferred: true, ..self }
    }

    pub(crate) fn use_line_breaks_of_file(&mut self, db: &dyn Db) {
        if let Change::Edit { file, edits } = &mut self.change {
            for edit in edits {
                edit.use_line_breaks_of(db, *file);
            }
        }
    }
}

impl TextEdit {
    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::empty(offset), text)
    }

    /// Adds lines at the end of a file: next to one of their `peers` if that is there, else set apart.
    pub fn append(
        db: &dyn Db,
        file: File,
        peers: impl IntoIterator<Item = Span>,
        lines: &[String],
    ) -> Self {
        let (text, index) = (file.text(db), line_index(db, file));
        let last_line = index.line_of(text.trim_end().len());
        let is_block = lines.iter().any(|line| line.contains('\n'));
        let peer =
            peers.into_iter().find(|span| index.line_of(span.end()) == last_line && !is_block);
        let (gap, indent) = match peer {
            _ if text.trim().is_empty() => ("", ""),
            Some(peer) => ("\n", index.indentation_at(peer.start())),
            None => ("\n\n", ""),
        };
        let lines: Vec<_> = lines.iter().map(|line| format!("{indent}{line}")).collect();
        // Before the file's last line break, since Neovim adds a blank line to an edit after it.
        let end = index.line_span(last_line).start()
            + index.line_text(last_line).trim_end_matches(['\r', '\n']).len();
        let ending = if end == text.len() { "\n" } else { "" };
        Self::insert(end, format!("{gap}{}{ending}", lines.join("\n")))
    }

    pub(crate) fn use_line_breaks_of(&mut self, db: &dyn Db, file: File) {
        if self.text.contains('\n') {
            self.text =
                self.text.replace("\r\n", "\n").replace('\n', line_index(db, file).line_break());
        }
    }

    pub fn apply_all(edits: &[Self], text: &str) -> String {
        let mut edits: Vec<_> = edits.iter().collect();
        edits.sort_by_key(|edit| edit.span);
        let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
        for edit in edits {
            edited.extend([&text[done..edit.span.start()], &edit.text]);
            done = edit.span.end();
        }
        edited + &text[done..]
    }
}
