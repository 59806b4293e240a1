//! `.scenario` files as they are written. Every name keeps its span.

mod mention;
mod resolve;

use tacit_engine::syntax::{Fragment, ItemList, comment_start, named_children};
use tacit_engine::{Code, Db, Diagnostic, File, Span, names};
use tree_sitter::{Node, Tree};

pub use mention::{Field, Mention, Resolver, spell_event};
pub use resolve::{Scenario, Suite};

use self::mention::ValueText;
use super::{GRAMMAR, SCENARIO};
use crate::codes;

const MAX_NESTING: usize = 200;

static DECLARATIONS: ItemList = ItemList {
    grammar: &GRAMMAR,
    kinds: &["model", "size", "integers", "inputs", "outputs", "type", "definition"],
    begins_item: begins_declaration,
    context: ("", ""),
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Named {
    pub text: String,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct ScenarioFile {
    /// The machine, and the path of its file.
    pub model: Option<(Named, Named)>,
    /// Carrier sets, each with a number.
    pub sizes: Vec<(Named, Named)>,
    /// Carrier sets, each with a Java type.
    pub types: Vec<(Named, Named)>,
    pub integers: Option<(Named, Named)>,
    pub inputs: Option<Vec<Named>>,
    pub outputs: Option<Vec<Named>>,
    pub definitions: Vec<Definition>,
    pub diagnostics: Vec<Diagnostic>,
    /// The words in text that has a syntax error. Each may define a process, or use one.
    pub lost_words: Vec<String>,
}

#[derive(Debug)]
pub struct Definition {
    pub name: Named,
    pub body: Process,
}

#[derive(Debug)]
pub enum Process {
    Mention(Mention),
    /// Joined by `->`.
    Chain(Vec<Process>),
    /// Joined by `;`. `SKIP` is the empty one.
    Sequence(Vec<Process>),
    Choice(Vec<Process>),
}

#[salsa::tracked(no_eq)]
pub fn scenario_file(db: &dyn Db, file: File) -> ScenarioFile {
    read(file, file.text(db), &GRAMMAR.tree(db, file))
}

/// What a file would hold if it had another text.
pub fn scenario_file_with(file: File, text: &str) -> ScenarioFile {
    read(file, text, &GRAMMAR.parse(text, None))
}

fn read(file: File, text: &str, tree: &Tree) -> ScenarioFile {
    let mut written = ScenarioFile::default();
    for piece in DECLARATIONS.pieces(tree.root_node(), text, Span::new(0, text.len())) {
        let count = written.definitions.len();
        let mut add = |node: Node<'_>, fragment: Fragment<'_>| {
            Reader { file, fragment, written: &mut written }.declaration(node);
        };
        if let Some(error) = DECLARATIONS.lower(piece, text, &mut add) {
            // The lines before the error may be only the start of a definition.
            written.definitions.truncate(count);
            let words =
                text[piece.span().range()].split(|it: char| !it.is_alphanumeric() && it != '_');
            written.lost_words.extend(words.filter(|it| !it.is_empty()).map(String::from));
            written.diagnostics.push(error.diagnostic(file));
        }
    }
    written
}

fn begins_declaration(line: &str) -> bool {
    let code = &line[..comment_start(line, SCENARIO.comment_markers).unwrap_or(line.len())];
    let first = code.split_whitespace().next().unwrap_or_default();
    code.contains('=')
        || ["model", "size", "integers", "inputs", "outputs", "type"].contains(&first)
}

struct Reader<'a> {
    file: File,
    fragment: Fragment<'a>,
    written: &'a mut ScenarioFile,
}

impl Reader<'_> {
    fn named(&self, node: Node<'_>) -> Named {
        let text = names::unquote(self.fragment.text(node)).into_owned();
        Named { text, span: self.fragment.span(node) }
    }

    fn report(&mut self, code: Code, node: Node<'_>, message: String) {
        let location = self.file.at(self.fragment.span(node));
        self.written.diagnostics.push(Diagnostic::new(code, location, message));
    }

    fn declaration(&mut self, node: Node<'_>) {
        let parts: Vec<_> = named_children(node).collect();
        if let ("definition", &[name, body]) = (node.kind(), &parts[..]) {
            match self.process(body, 0) {
                _ if self.fragment.text(name) == "SKIP" => {
                    let message =
                        "`SKIP` is the process that does nothing\nGive this one another name.";
                    self.report(codes::INVALID_SCENARIO, name, message.into());
                }
                Some(body) => {
                    self.written.definitions.push(Definition { name: self.named(name), body })
                }
                None => {
                    let message = format!("this nests over the limit of {MAX_NESTING} levels");
                    self.report(tacit_engine::codes::LIMIT_EXCEEDED, name, message);
                    self.written.lost_words.push(self.named(name).text);
                }
            }
            return;
        }
        let names: Vec<_> = parts.iter().map(|&part| self.named(part)).collect();
        let pair = || (names[0].clone(), names[1].clone());
        let written = &mut *self.written;
        match node.kind() {
            "inputs" => written.inputs.get_or_insert_default().extend(names),
            "outputs" => written.outputs.get_or_insert_default().extend(names),
            "size" => written.sizes.push(pair()),
            "type" => written.types.push(pair()),
            "model" if written.model.is_none() => written.model = Some(pair()),
            "integers" if written.integers.is_none() => written.integers = Some(pair()),
            kind => {
                self.report(codes::INVALID_SCENARIO, node, format!("a file has one `{kind}` line"))
            }
        }
    }

    /// `None` if it nests too deeply.
    fn process(&self, node: Node<'_>, depth: usize) -> Option<Process> {
        let depth = depth + usize::from(node.kind() == "group");
        if depth > MAX_NESTING {
            return None;
        }
        let parts = || {
            let lower = |part| crate::model::with_stack(|| self.process(part, depth));
            named_children(node).map(lower).collect::<Option<_>>()
        };
        Some(match node.kind() {
            "mention" => Process::Mention(self.mention(node)?),
            "chain" => Process::Chain(parts()?),
            "choice" => Process::Choice(parts()?),
            _ => Process::Sequence(parts()?),
        })
    }

    fn mention(&self, node: Node<'_>) -> Option<Mention> {
        let mut parts = named_children(node);
        let name = self.named(parts.next()?);
        let mut fields = Vec::new();
        for part in parts {
            for item in named_children(part) {
                fields.push(match part.kind() {
                    "chosen" => Field::Chosen(self.named(item)),
                    "asserted" => Field::Asserted(self.named(item)),
                    _ => Field::Fixed(self.value(item, 0)?),
                });
            }
        }
        Some(Mention { name, fields })
    }

    fn value(&self, node: Node<'_>, depth: usize) -> Option<ValueText> {
        let (span, count) = (self.fragment.span(node), node.named_child_count());
        let depth = depth + if node.kind() == "maplet" { count } else { 1 };
        let parts = named_children(node).map(|part| self.value(part, depth));
        match node.kind() {
            _ if depth > MAX_NESTING => None,
            "set" => Some(ValueText::Set(parts.collect::<Option<_>>()?, span)),
            "maplet" => parts.reduce(|a, b| Some(ValueText::Pair(Box::new((a?, b?)), span)))?,
            _ => Some(ValueText::Word(self.named(node))),
        }
    }
}
