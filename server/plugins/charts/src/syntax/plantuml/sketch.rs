//! What PlantUML's lines add to the picture of a diagram.

use super::arrow::{EDGES, declared};
use super::preprocess::Line;
use super::statement::{Statement, colon_before_text};
use crate::syntax::canvas::Canvas;
use crate::syntax::lines::first_word;
use crate::syntax::{Beside, Stroke};

pub(super) const KINDS: [&str; 8] =
    ["participant", "actor", "boundary", "control", "entity", "database", "collections", "queue"];

/// To be called before the statement is read. `lines` are all those of its diagram.
pub(super) fn add(
    canvas: &mut Canvas,
    line: &Line<'_>,
    statement: &Statement<'_>,
    lines: &[Line<'_>],
) {
    let text = line.text.trim_start_matches(['&', '/', ' ', '\t']);
    let (word, rest) = first_word(text);
    let (word, rest) = (word.to_ascii_lowercase(), rest.trim());
    let stroke = match statement {
        _ if line.condition.is_some() => None,
        Statement::Message(arrow) => return canvas.style(arrow.is_dotted, arrow.is_two_way),
        Statement::Return(_) => return canvas.style(true, false),
        Statement::Note | Statement::Ref => {
            let later = &lines[lines.element_offset(line).map_or(lines.len(), |at| at + 1)..];
            Some(note(canvas, &word, rest, later))
        }
        Statement::Create(_) => match first_word(rest) {
            (kind, rest) if KINDS.contains(&kind) && !rest.is_empty() => member(rest),
            _ => member(rest),
        },
        Statement::Layout | Statement::Styling if KINDS.contains(&&*word) => member(rest),
        Statement::Layout if ["==", "...", "…"].iter().any(|sign| text.starts_with(sign)) => {
            Some(Stroke::Divider(plain(text.trim_matches(['=', '.', '…']))))
        }
        Statement::Styling if word == "title" && !rest.is_empty() => {
            canvas.sketch.title =
                Some(plain(rest.trim_start_matches(':')).replace('\n', " ").into());
            None
        }
        _ => None,
    };
    stroke.into_iter().for_each(|stroke| canvas.stroke(stroke, line.span));
}

fn plain(text: &str) -> Box<str> {
    without_styling(text.trim()).replace("\\n", "\n").into()
}

/// Without the tags and the pairs of signs that only style what is between them.
pub fn without_styling(text: &str) -> String {
    const TAGS: [&str; 11] =
        ["b", "i", "u", "s", "w", "color", "size", "font", "back", "sub", "sup"];
    let mut parts = text.split('<');
    let first = parts.next().unwrap_or_default().to_owned();
    let text = parts.fold(first, |text, part| {
        let tag = first_word(part.trim_start_matches('/')).0.to_ascii_lowercase();
        // In `List<b>` it may well be a type, but PlantUML takes it for a tag there too.
        match part.split_once('>').filter(|_| TAGS.contains(&&*tag)) {
            Some((_, rest)) => text + rest,
            None => text + "<" + part,
        }
    });
    ["**", "\"\""]
        .into_iter()
        .fold(text, |text, sign| text.replacen(sign, "", text.matches(sign).count() / 2 * 2))
}

/// `Long as L`, `"Long" as L` and `L as "Long"` all show `Long`.
fn member(declaration: &str) -> Option<Stroke> {
    let head = declaration.split(['<', '[']).next().filter(|it| it.matches('"').count() % 2 == 0);
    let (name, quoted) = (declared(declaration)?, head.unwrap_or(declaration).split('"').nth(1));
    let shown = quoted.or_else(|| declared(declaration.split_whitespace().next()?));
    Some(Stroke::Member(name.into(), plain(shown.unwrap_or(name))))
}

/// A note or a `ref`, whose text follows a colon or else fills the next lines.
fn note(canvas: &Canvas, keyword: &str, rest: &str, later: &[Line<'_>]) -> Stroke {
    let is_end = |line: &&Line<'_>| {
        let text = line.text.replace([' ', '\t'], "").to_ascii_lowercase();
        text.strip_prefix("end").is_some_and(|what| match keyword {
            "ref" => ["", "ref"].contains(&what),
            _ => ["note", "hnote", "rnote"].contains(&what),
        })
    };
    let (place, text) = match colon_before_text(rest) {
        Some(colon) => (&rest[..colon], rest[colon + 1..].to_owned()),
        None if rest.starts_with('"') => {
            ("", rest.split('"').nth(1).unwrap_or_default().to_owned())
        }
        None => {
            let body = later.iter().take_while(|line| !is_end(line)).map(|line| &*line.text);
            (rest, body.collect::<Vec<_>>().join("\n"))
        }
    };
    let last = canvas.messages.last().map(|message| match [&*message.from, &*message.to] {
        [edge, own] | [own, edge] if EDGES.contains(&edge) => [own; 2],
        both => both,
    });
    let text = if keyword == "ref" { format!("ref: {}", text.trim()) } else { text };
    Stroke::Note(Beside::read(place, declared, last), plain(&text))
}
