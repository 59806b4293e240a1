//! The notations, and which of them a file holds.

use tacit_engine::syntax::Grammar;
use tacit_engine::{Language, Source, Span, names};
use tree_sitter_language::LanguageFn;

use super::{hosts, ltsa, mermaid, mscgen, plantuml, z120};

const MSCGEN_WORDS: &str = "msc box rbox abox note label url id idurl width hscale arcgradient wordwraparcs arcskip \
    linecolor linecolour textcolor textcolour textbgcolor textbgcolour arclinecolor arclinecolour arctextcolor \
    arctextcolour arctextbgcolor arctextbgcolour";
/// Those that PlantUML takes for themselves at the start of any line.
const PLANTUML_WORDS: &str = "title caption header footer legend mainframe newpage";

fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word.eq_ignore_ascii_case(name))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Notation {
    Hmsc,
    Mscgen,
    Z120,
    Mermaid,
    PlantUml,
    Ltsa,
}

impl Notation {
    pub fn language(self) -> &'static Language {
        match self {
            Self::Hmsc => &HMSC,
            Self::Mscgen => &MSCGEN,
            Self::Z120 => &Z120,
            Self::Mermaid => &MERMAID,
            Self::PlantUml => &PLANTUML,
            Self::Ltsa => &LTSA,
        }
    }

    /// The name of a participant, as it must be written.
    pub fn spell(self, name: &str) -> String {
        let is_word = name.starts_with(|it: char| it.is_ascii_alphabetic());
        match self {
            Self::Mscgen if !is_word || is_among(MSCGEN_WORDS, name) => names::quote(name),
            Self::Hmsc | Self::Mscgen => names::spell(name).into_owned(),
            Self::PlantUml
                if is_among(PLANTUML_WORDS, name)
                    || !name.chars().all(|it| it.is_alphanumeric() || "_.".contains(it)) =>
            {
                format!("\"{name}\"")
            }
            Self::Ltsa => html_escape::encode_double_quoted_attribute(name).into_owned(),
            _ => name.to_owned(),
        }
    }
}

/// The text of a file that is in one notation.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub notation: Notation,
    pub span: Span,
}

/// Those that hold a sequence chart, in order.
pub fn passages(source: Source<'_>) -> Vec<Passage> {
    let (text, all) = (source.text, Span::new(0, source.text.len()));
    let whole = |notation| vec![Passage { notation, span: all }];
    // mscgen and Z.120 share `.msc`.
    let is_msc = source.is_named_as(&MSCGEN) || source.is_named_as(&Z120);
    let is_xml = source.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("xml"));
    let mut passages = match host_of(source) {
        Some(host) if *host == MARKDOWN => hosts::in_markdown(text),
        Some(_) => hosts::in_asciidoc(text),
        None if source.is_named_as(&HMSC) => whole(Notation::Hmsc),
        None if is_msc && mscgen::opens_chart(text) => whole(Notation::Mscgen),
        None if is_msc && z120::opens_chart(text) => whole(Notation::Z120),
        None if Z120.has_extension_of(source.path) && z120::is_only_comments(text) => {
            whole(Notation::Z120)
        }
        // Its first words are damaged, but its last leave no doubt.
        None if is_msc && ["endmsc", "ENDMSC"].iter().any(|word| text.contains(word)) => {
            whole(Notation::Z120)
        }
        None if source.is_named_as(&MERMAID) => whole(Notation::Mermaid),
        None if source.is_named_as(&PLANTUML) && text.contains("@startuml") => {
            whole(Notation::PlantUml)
        }
        None if is_xml && ltsa::opens_specification(text) => whole(Notation::Ltsa),
        None => Vec::new(),
    };
    passages.retain(|passage| match passage.notation {
        Notation::Mermaid => mermaid::opens_sequence_diagram(text, passage.span),
        Notation::PlantUml => plantuml::may_hold_sequence_diagram(text, passage.span),
        _ => true,
    });
    passages
}

/// The language of a document that charts can be embedded in.
pub fn host_of(source: Source<'_>) -> Option<&'static Language> {
    let is_mdx = source.language_id == Some("mdx");
    [&MARKDOWN, &ASCIIDOC].into_iter().find(|host| is_mdx || source.is_named_as(host))
}

pub static LANGUAGES: [&Language; 8] =
    [&HMSC, &MSCGEN, &Z120, &MERMAID, &PLANTUML, &LTSA, &MARKDOWN, &ASCIIDOC];

const fn language(
    id: &'static str,
    extensions: &'static [&'static str],
    comment_markers: &'static [&'static str],
) -> Language {
    Language { id, extensions, comment_markers, grammar: None, wires_files: false }
}

static HMSC: Language = Language {
    grammar: Some(&HMSC_GRAMMAR),
    wires_files: true,
    ..language("hmsc", &["hmsc"], &["#"])
};
static MSCGEN: Language = Language {
    grammar: Some(&MSCGEN_GRAMMAR),
    ..language("mscgen", &["msc", "mscin", "xu", "mscgen"], &["#", "//", "/*"])
};
static Z120: Language = language("z120", &["mpr"], &["/*", "//"]);
static MERMAID: Language = language("mermaid", &["mmd", "mermaid"], &["%%"]);
static PLANTUML: Language = language("plantuml", &["puml", "plantuml", "pu", "wsd"], &["'", "/'"]);
/// It has no extension here, so that folders are not searched for XML.
static LTSA: Language = language("ltsa", &[], &["<!--"]);
static MARKDOWN: Language = language("markdown", &["md", "markdown", "mdx"], &["<!--", "{/*"]);
static ASCIIDOC: Language = language("asciidoc", &["adoc", "asciidoc"], &["//"]);

#[expect(unsafe_code, reason = "the generated parsers are C")]
const PARSERS: (LanguageFn, LanguageFn) = {
    unsafe extern "C" {
        fn tree_sitter_hmsc() -> *const ();
        fn tree_sitter_mscgen() -> *const ();
    }
    // SAFETY: the functions are those that tree-sitter generated for this purpose.
    unsafe { (LanguageFn::from_raw(tree_sitter_hmsc), LanguageFn::from_raw(tree_sitter_mscgen)) }
};

pub static HMSC_GRAMMAR: Grammar = Grammar {
    language: PARSERS.0,
    descriptions: &[
        ("`->`", &["->", "↦"]),
        ("`...`", &["...", "…"]),
        ("a name", &["word"]),
        ("quoted text", &["string"]),
    ],
};

pub static MSCGEN_GRAMMAR: Grammar = Grammar {
    language: PARSERS.1,
    descriptions: &[
        ("`msc`", &["header"]),
        ("`*`", &["everyone"]),
        ("an arrow", &["arrow"]),
        ("a name", &["word"]),
        ("quoted text", &["string"]),
    ],
};
