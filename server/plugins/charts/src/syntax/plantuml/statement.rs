//! Sorts the lines of a PlantUML diagram by what they do, and tells sequence diagrams from the rest.

use tacit_engine::syntax::comment_start;

use super::arrow::{self, ArrowLine};
use super::preprocess::{Line, Preprocessed};
use crate::syntax::canvas::Construct;
use crate::syntax::lines::first_word;

pub(super) enum Statement<'a> {
    Message(ArrowLine<'a>),
    Return(&'a str),
    Activate,
    Deactivate,
    Autoactivate(bool),
    Create(&'a str),
    Destroy(&'a str),
    /// It goes with the message before it.
    Note,
    Open(Construct, &'static str, &'a str),
    Else(&'a str),
    End,
    Ref,
    /// Something that only a sequence diagram has, with no behaviour.
    Layout,
    /// Something that any diagram may have.
    Styling,
    /// A note or the like that goes on to the end of the diagram. It has the words that would end it.
    Unclosed(String),
    Unreadable,
}

const BLOCKS: [(&str, Construct); 9] = [
    ("alt", Construct::Alt),
    ("opt", Construct::Alt),
    ("loop", Construct::Loop),
    ("par", Construct::Par),
    ("par2", Construct::Par),
    ("break", Construct::LoopBreak),
    ("critical", Construct::Plain),
    ("group", Construct::Plain),
    ("partition", Construct::Plain),
];

/// What lines of class, state, activity, use case, component and timing diagrams start with.
const FOREIGN_WORDS: &str = "abstract agent allowmixing allow_mixing annotation archimate artifact binary card circle class \
    clock cloud component concise detach diamond enum exception file folder fork frame hexagon if interface json label left map \
    metaclass namespace node nwdiag object package person port portin portout protocol rectangle repeat robust salt set split \
    stack start state stereotype stop storage struct switch together top usecase while";

pub(super) fn statements<'a>(
    preprocessed: &'a Preprocessed<'_>,
) -> Vec<(&'a Line<'a>, Statement<'a>)> {
    let (mut lines, mut statements) = (preprocessed.lines.iter(), Vec::new());
    while let Some(line) = lines.next() {
        let (statement, closer) = classify(&line.text);
        let is_closed = closer.is_none_or(|closer| skip_past(closer, &mut lines));
        let closer = closer.filter(|_| !is_closed).map(|it| {
            if it.starts_with(char::is_alphabetic) { format!("end {it}") } else { it.to_owned() }
        });
        statements.push((line, closer.map_or(statement, Statement::Unclosed)));
    }
    statements
}

/// Whether a closing line comes: `end` and a word, or else a bracket or a tag.
fn skip_past<'a>(closer: &str, lines: &mut impl Iterator<Item = &'a Line<'a>>) -> bool {
    let mut depth = 1;
    lines.any(|line| {
        let text = line.text.replace([' ', '\t'], "").to_ascii_lowercase();
        match closer {
            "}" => {
                depth += text.matches('{').count() as isize - text.matches('}').count() as isize;
                depth <= 0
            }
            "]" => text == closer,
            "note" => ["endnote", "endhnote", "endrnote"].contains(&&*text),
            "ref" => ["end", "endref"].contains(&&*text),
            _ if closer.starts_with('<') => text.ends_with(closer),
            _ => text.strip_prefix("end") == Some(closer),
        }
    })
}

/// With what closes it, if it goes on over further lines.
fn classify(line: &str) -> (Statement<'_>, Option<&'static str>) {
    if let Some(arrow) = arrow::parse(line) {
        return (Statement::Message(arrow), None);
    }
    let line = line.trim_start_matches(['&', '/', ' ', '\t']);
    let (word, rest) = first_word(line);
    let (word, rest) = (word.to_ascii_lowercase(), rest.trim());
    let second = first_word(rest).0.to_ascii_lowercase();
    let has_text = || colon_before_text(rest).is_some();
    let captions = ["title", "caption", "header", "footer", "legend"];
    let caption = |word: &str| captions.into_iter().find(|&it| it == word);
    let statement = match &*word {
        _ if let Some(&(keyword, construct)) = BLOCKS.iter().find(|it| it.0 == word) => {
            Statement::Open(construct, keyword, past_colours(rest))
        }
        "else" | "also" => Statement::Else(past_colours(rest)),
        "end" if second == "box" => Statement::Layout,
        "end" => Statement::End,
        "return" => Statement::Return(past_colours(rest)),
        "activate" => Statement::Activate,
        "deactivate" => Statement::Deactivate,
        "autoactivate" => Statement::Autoactivate(second != "off"),
        "create" => {
            let has_kind = first_word(rest).1.starts_with([' ', '\t'])
                && matches!(classify(rest).0, Statement::Layout | Statement::Styling);
            Statement::Create(
                arrow::declared(if has_kind { first_word(rest).1 } else { rest })
                    .unwrap_or_default(),
            )
        }
        "destroy" => Statement::Destroy(arrow::declared(rest).unwrap_or_default()),
        "note" | "hnote" | "rnote" => {
            return (Statement::Note, (!has_text() && !rest.starts_with('"')).then_some("note"));
        }
        "ref" => return (Statement::Ref, (!has_text()).then_some("ref")),
        "participant" if !rest.is_empty() => {
            return (Statement::Layout, rest.ends_with('[').then_some("]"));
        }
        "actor" | "boundary" | "control" | "entity" | "database" | "collections" | "queue"
            if !rest.is_empty() && !rest.ends_with('{') =>
        {
            return (Statement::Styling, rest.ends_with('[').then_some("]"));
        }
        "autonumber" | "box" | "endbox" | "footbox" => Statement::Layout,
        "legend" if ["", "top", "bottom", "left", "right", "center"].contains(&&*second) => {
            return (Statement::Styling, Some("legend"));
        }
        _ if caption(&word).is_some() => {
            return (Statement::Styling, caption(&word).filter(|_| rest.is_empty()));
        }
        "left" | "right" | "center" if caption(&second).is_some() => {
            return (Statement::Styling, caption(&second).filter(|_| rest.len() == second.len()));
        }
        "skinparam" | "skinparamlocked" | "sprite" if rest.ends_with('{') => {
            return (Statement::Styling, Some("}"));
        }
        "sprite" if rest.contains("<svg") && !rest.ends_with("</svg>") => {
            return (Statement::Styling, Some("</svg>"));
        }
        "skinparam" | "skinparamlocked" | "sprite" | "skin" | "hide" | "show" | "remove"
        | "restore" | "scale" | "rotate" | "minwidth" | "page" | "newpage" | "ignore"
        | "mainframe" | "url" => Statement::Styling,
        "set" if second == "separator" || second == "namespaceseparator" => Statement::Styling,
        "" if line.starts_with("<style>") => {
            return (Statement::Styling, (!line.ends_with("</style>")).then_some("</style>"));
        }
        "" if line == "{" => return (Statement::Styling, Some("}")),
        // Dividers, delays, gaps, and the time between two messages.
        "" if ["==", "...", "…", "||"].iter().any(|it| line.starts_with(it))
            || line.starts_with('{') && line.contains("<->") =>
        {
            Statement::Layout
        }
        _ if rest.starts_with("++") => Statement::Activate,
        _ if rest == "--" => Statement::Deactivate,
        _ => Statement::Unreadable,
    };
    (statement, None)
}

/// In a note or a `ref`. Those in a `[[link]]` or a style such as `#fff;line:red` do not count.
pub(super) fn colon_before_text(head: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + comment_start(&head[from..], &[":"])?;
        let (before, word) =
            head[..at].split_at(head[..at].trim_end_matches(char::is_alphabetic).len());
        let is_style = before.ends_with([';', '#'])
            && ["line", "back", "text", "header", "shadowing"].contains(&word);
        if !is_style && before.rfind("[[") <= before.rfind("]]") {
            return Some(at);
        }
        from = at + 1;
    }
}

fn past_colours(mut text: &str) -> &str {
    while let Some(colour) = text.strip_prefix('#') {
        text = first_word(colour).1.trim_start();
    }
    text
}

/// Whether a line that no sequence diagram can have looks like part of another kind of diagram.
fn is_foreign(line: &str) -> bool {
    let (word, rest) = first_word(line);
    let head = &line[..comment_start(line, &[":"]).unwrap_or(line.len())];
    let links =
        ["|>", "<|", "..", ".>", "<.", "*-", "-*", "o-", "-o", "-(", ")-", "||", "--{", "}-"];
    let is_direction = |part: &str| !part.is_empty() && part.chars().all(char::is_alphabetic);
    FOREIGN_WORDS.split_whitespace().any(|it| it.eq_ignore_ascii_case(word))
        || line.starts_with([':', '(', '[', '|', '*', '}', '@'])
        || line.ends_with(['{', ';'])
        || rest.trim_start().starts_with(':')
        || links.iter().any(|link| head.contains(link))
        || head.contains('-')
            && (head.contains(['[', '(', '"'])
                || !head.contains(['<', '>'])
                || head.split(['-', '>']).skip(1).any(is_direction))
}

fn has_members(line: &str) -> bool {
    let kinds =
        "abstract annotation class entity enum exception interface json map object protocol struct";
    kinds.split(' ').any(|kind| kind.eq_ignore_ascii_case(first_word(line).0))
}

/// PlantUML takes a text for a sequence diagram if it can read every line so. One that is only
/// half typed must be told by what else it holds.
pub(super) fn is_sequence_diagram(statements: &[(&Line<'_>, Statement<'_>)]) -> bool {
    let (mut has_own_words, mut has_message, mut has_foreign_line) = (false, false, false);
    // The members of a class and the lines of an activity may begin with any word.
    let mut closer = None;
    for (line, statement) in statements {
        if let Some(mark) = closer {
            closer = (!line.text.ends_with(mark)).then_some(mark);
            continue;
        }
        // A state or a class may be called by a keyword.
        let rest = first_word(&line.text).1.trim_start();
        let is_name = rest.starts_with(':')
            || comment_start(rest, &["--", ".."]).is_some()
                && line.text.to_lowercase().starts_with("participant");
        match statement {
            Statement::Message(_) => has_message = true,
            Statement::Unreadable if line.text.ends_with('{') && has_members(&line.text) => {
                (closer, has_foreign_line) = (Some('}'), true)
            }
            Statement::Unreadable
                if line.text.starts_with(':') && !line.text[1..].contains([':', ';']) =>
            {
                (closer, has_foreign_line) = (Some(';'), true)
            }
            Statement::Open(..)
            | Statement::Layout
            | Statement::Activate
            | Statement::Deactivate
            | Statement::Ref
                if is_name => {}
            Statement::Open(_, "alt" | "opt" | "loop" | "par" | "par2" | "critical", _)
            | Statement::Activate
            | Statement::Deactivate
            | Statement::Ref => has_own_words = true,
            Statement::Layout => has_own_words |= line.text.starts_with(char::is_alphabetic),
            Statement::Unreadable => has_foreign_line |= is_foreign(&line.text),
            _ => {}
        }
    }
    has_own_words || has_message && !has_foreign_line
}
