//! What PlantUML does before it reads a diagram: comments, continued lines and `!include`.
//!
//! Conditions, and macros other than constants, are not evaluated. Their lines are marked, for the reader to judge.

use std::borrow::Cow;

use tacit_engine::{Db, File, Span};

use super::constants::Constants;
use crate::syntax::MAX_DEPTH;
use crate::syntax::lines::{Slice, first_word, lines};

/// How much the includes of one diagram may bring in.
const MAX_INCLUDED_LINES: usize = 200_000;
const MAX_INCLUDED_BYTES: usize = 64 << 20;

pub(super) struct Line<'a> {
    pub(super) text: Cow<'a, str>,
    /// That of the `!include`, if it is from another file.
    pub(super) span: Span,
    pub(super) is_included: bool,
    /// The outermost `!if` or the like that it is in.
    pub(super) condition: Option<Span>,
}

#[derive(Default)]
pub(super) struct Preprocessed<'a> {
    pub(super) lines: Vec<Line<'a>>,
    /// Whether anything may have defined a macro.
    pub(super) has_macros: bool,
    /// Each `!include` that was left out, and why.
    pub(super) left_out: Vec<(Span, String)>,
}

/// Without comments, and with continued lines joined.
pub(super) fn own_lines(text: &str, span: Span) -> impl Iterator<Item = (Cow<'_, str>, Span)> {
    let mut lines = lines(text, span);
    std::iter::from_fn(move || {
        loop {
            let mut line = lines.next()?;
            while line.text.starts_with("/'") {
                let last = std::iter::once(line.from(2))
                    .chain(&mut lines)
                    .find(|it| it.text.contains("'/"))?;
                line = last.from(last.text.find("'/")? + 2).trim();
            }
            if let Some(comment) = line.text.strip_suffix("'/").and_then(|it| it.rfind("/'")) {
                line = line.to(comment).trim();
            }
            if line.text.is_empty() || line.text.starts_with('\'') {
                continue;
            }
            let (mut joined, mut span) = (Cow::from(line.text), line.span());
            while joined.ends_with('\\')
                && !joined.ends_with("\\\\")
                && let Some(next @ Slice { text, .. }) = lines.next()
            {
                joined.to_mut().pop();
                joined.to_mut().extend([" ", text]);
                span = span.cover(next.span());
            }
            return Some((joined, span));
        }
    })
}

/// `db` and the file are needed only to follow includes.
pub(super) fn preprocess<'a>(
    files: Option<(&'a dyn Db, File)>,
    text: &'a str,
    span: Span,
) -> Preprocessed<'a> {
    let mut preprocessor = Preprocessor {
        db: files.map(|(db, _)| db),
        open_files: files.into_iter().map(|(_, file)| file).collect(),
        conditions: Vec::new(),
        constants: Constants::default(),
        included_lines: 0,
        included_bytes: 0,
        out: Preprocessed::default(),
    };
    preprocessor.add(own_lines(text, span), None);
    preprocessor.out
}

struct Preprocessor<'a> {
    db: Option<&'a dyn Db>,
    open_files: Vec<File>,
    conditions: Vec<Span>,
    constants: Constants,
    included_lines: usize,
    included_bytes: usize,
    out: Preprocessed<'a>,
}

impl<'a> Preprocessor<'a> {
    fn add(
        &mut self,
        mut lines: impl Iterator<Item = (Cow<'a, str>, Span)>,
        include: Option<Span>,
    ) {
        while let Some((text, own_span)) = lines.next() {
            let span = include.unwrap_or(own_span);
            // AsciiDoc's own, of a whole file.
            if let Some(target) = text.strip_circumfix("include::", "[]") {
                self.include(target, span);
                continue;
            }
            let Some((word, rest)) = text.strip_prefix('!').map(|it| first_word(it.trim_start()))
            else {
                let (is_included, condition) =
                    (include.is_some(), self.conditions.first().copied());
                let text = self.constants.expanded(text);
                self.out.lines.push(Line { text, span, is_included, condition });
                continue;
            };
            self.constants.note(text[1..].trim_start(), !self.conditions.is_empty());
            let word = word.to_ascii_lowercase();
            match &*word {
                "if" | "ifdef" | "ifndef" | "while" | "foreach" => self.conditions.push(span),
                "endif" | "endwhile" | "endfor" => _ = self.conditions.pop(),
                "procedure" | "function" | "unquoted" | "final" | "definelong"
                    if !rest.contains("!return") =>
                {
                    self.out.has_macros = true;
                    lines.find(|(line, _)| {
                        let line = line.replace(' ', "").to_ascii_lowercase();
                        ["!endprocedure", "!endfunction", "!enddefinelong"].contains(&&*line)
                    });
                }
                // The data of a variable may go on over several lines.
                "" if rest.ends_with(['{', '[']) => {
                    let nesting = |line: &str| {
                        line.matches(['{', '[']).count() as isize
                            - line.matches(['}', ']']).count() as isize
                    };
                    let mut depth = nesting(rest);
                    while depth > 0
                        && let Some((line, _)) = lines.next()
                    {
                        depth += nesting(&line);
                    }
                }
                _ if word.starts_with("include") => self.include(rest.trim(), span),
                "pragma" | "startsub" | "endsub" => {}
                _ => self.out.has_macros = true,
            }
        }
    }

    fn include(&mut self, target: &str, span: Span) {
        self.out.has_macros = true;
        // The standard library holds styles and macros, and no messages.
        let (Some(db), Some(from), false) =
            (self.db, self.open_files.last(), target.starts_with('<'))
        else {
            return;
        };
        let mut leave_out = |cause: &str| {
            self.out.left_out.push((span, format!("`{target}` is left out: {cause}")))
        };
        if target.contains("://") {
            return leave_out("Tacit reads only local files");
        }
        let (path, part) = target.trim_matches('"').split_once('!').unzip();
        let file = from.resolve(db, path.unwrap_or(target.trim_matches('"')));
        if let Some(error) = file.read_error(db) {
            return leave_out(&error.to_string());
        } else if self.open_files.contains(&file) {
            return leave_out("it includes itself");
        } else if file.invalid_bytes(db).is_some() {
            return leave_out("it is not saved as UTF-8");
        }
        let text = file.text(db);
        self.included_bytes += text.len();
        if self.open_files.len() > MAX_DEPTH
            || self.included_lines > MAX_INCLUDED_LINES
            || self.included_bytes > MAX_INCLUDED_BYTES
        {
            return leave_out(
                "includes may be nested 200 deep, and bring in 200,000 lines or 64 MiB",
            );
        }

        let all: Vec<_> = own_lines(text, Span::new(0, text.len())).collect();
        self.included_lines += 1 + all.len();
        let Some(lines) = part_of(all, part) else { return leave_out("it has no such part") };
        self.open_files.push(file);
        self.add(lines.into_iter(), Some(span));
        self.open_files.pop();
    }
}

/// A diagram by its number or id, a `!startsub` by its name, or else the first diagram or all.
fn part_of<'a>(
    lines: Vec<(Cow<'a, str>, Span)>,
    part: Option<&str>,
) -> Option<Vec<(Cow<'a, str>, Span)>> {
    let mut starts = (0..lines.len()).filter(|&at| lines[at].0.starts_with("@startuml"));
    let (start, closer) = match part.map(|part| (part, part.parse())) {
        None => (starts.next().map_or(0, |at| at + 1), "@enduml"),
        Some((_, Ok(number))) => (starts.nth(number)? + 1, "@enduml"),
        Some((name, _)) => match starts.find(|&at| lines[at].0.contains(&format!("(id={name})"))) {
            Some(at) => (at + 1, "@enduml"),
            None => (
                lines.iter().position(|it| it.0.split_whitespace().eq(["!startsub", name]))? + 1,
                "!endsub",
            ),
        },
    };
    Some(lines.into_iter().skip(start).take_while(|(line, _)| !line.starts_with(closer)).collect())
}
