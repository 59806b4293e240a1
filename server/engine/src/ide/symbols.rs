//! The table of a file's names and parts.

use std::path::PathBuf;

use crate::{File, Span};

/// How a name or a token is coloured, and which icon it gets in lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Look {
    Namespace,
    Type,
    Function,
    Variable,
    Property,
    Constant,
    Keyword,
    Comment,
    Text,
    Number,
    Operator,
    Path,
}

/// Names of different kinds never clash. Each kind is a `static`.
#[derive(Debug, PartialEq, Eq)]
pub struct NameKind {
    /// Such as "a chart".
    pub noun: &'static str,
    pub look: Look,
}

/// A part of a file in which a name has one meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub file: File,
    pub number: u32,
}

/// A name, which is the text of its span without any quotes.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub span: Span,
    pub kind: &'static NameKind,
    /// The number of its [`Scope`].
    pub scope: u32,
    pub standing: Standing,
}

impl Mention {
    /// Kinds are statics, so their addresses tell them apart.
    pub fn is_of(self, kind: &NameKind) -> bool {
        std::ptr::eq(self.kind, kind)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standing {
    Use,
    /// The first of these is the definition of a name that is not declared.
    Introduction,
    Declaration,
}

/// An entry of the outline. One inside another is its child.
#[derive(Clone, Debug)]
pub struct Section {
    pub name: String,
    pub look: Look,
    pub span: Span,
    /// What to select when it is chosen.
    pub header: Span,
}

#[derive(Debug, Default)]
pub struct Symbols {
    /// In order.
    pub mentions: Vec<Mention>,
    pub sections: Vec<Section>,
    /// Other parts that can be folded or selected, such as blocks and statements.
    pub parts: Vec<Span>,
    /// Not files of the database, since one may be a log that is too large to read.
    pub links: Vec<(Span, PathBuf)>,
}

impl Symbols {
    /// The one that a cursor is in or right after.
    pub fn mention_at(&self, offset: usize) -> Option<Mention> {
        let after = self.mentions.partition_point(|mention| mention.span.start() <= offset);
        self.mentions[..after].last().copied().filter(|mention| offset <= mention.span.end())
    }
}
