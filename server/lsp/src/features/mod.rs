//! The editing features, each from the engine's plain data.

mod lists;
mod navigation;
mod offers;
pub(crate) mod picture;
mod pull;
mod suggestions;

pub(crate) use lists::{
    completions, folds, formatting, hints, hover, links, outline, search, selections, tokens,
};
pub(crate) use navigation::{definitions, highlights, references, renamable, rename};
pub(crate) use offers::{registrations, with_static_offers};
pub(crate) use pull::diagnostics;
pub(crate) use suggestions::{insertion, suggestions};
use tacit_engine::{File, Span};
use tower_lsp_server::ls_types::{Position, Range};

use crate::to_proto::Converter;

/// The document that a request is about.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) converter: Converter<'a>,
    pub(crate) file: File,
}

impl Subject<'_> {
    fn offset(self, position: Position) -> usize {
        self.converter.span(self.file, Range::new(position, position)).start()
    }

    fn range(self, span: Span) -> Range {
        self.converter.range(self.file, span)
    }
}
