//! The diagnostics of a rules file.

use rustc_hash::FxHashMap;
use serde_json::json;
use tacit_engine::{
    Action, Code, Db, Diagnostic, File, Location, Report, Span, TextEdit, canonical_path,
    codes as shared,
};
use tacit_records::Error;

use super::names::{
    Unknown, is_side_of, misspelt_item, only_sides, quoted, unknown_heading, unknown_selector,
    unknown_side,
};
use super::{edits, words};
use crate::analysis::figures::shortfall;
use crate::codes;
use crate::model::{Figures, Method, Treatment};
use crate::queries::Observed;
use crate::syntax::{Block, Written, print, rules_file};

pub fn check(db: &dyn Db, file: File, report: &mut Report) {
    let (written, out) = (rules_file(db, file), &mut report.diagnostics);
    out.extend(shared::invalid_encoding(db, file));
    out.extend_from_slice(&written.diagnostics);
    let Some(block) = &written.block else { return };
    for path in block
        .paths
        .iter()
        .filter(|path| db.listing(file.folder(db), &path.text).now(db).files.is_empty())
    {
        let message = "no regular file matches this, so the rules are not checked against it\nA path is relative to this file. `tacit rules test` works without it.";
        out.push(Diagnostic::new(codes::MISSING_OBSERVATIONS, file.at(path.span), message));
    }
    match Observed::of(db, file, &mut report.jobs).filter(|_| block.is_whole) {
        Some(Ok(observed)) => {
            Checker { db, observed, block, out }.check(&observed.figures(db, &mut report.jobs))
        }
        Some(Err(error)) => out.push(unreadable(db, file, block, error)),
        None if block.paths.is_empty() => {
            for (item, span) in written.rules.iter().flat_map(Written::items) {
                let unknown = unknown_side(&written.schema.cuts, item);
                out.extend(unknown.map(|unknown| unknown_name(file, span, &unknown)));
            }
        }
        None => {}
    }
}

fn unknown_name(file: File, span: Span, Unknown { problem, nearest }: &Unknown) -> Diagnostic {
    let at = |message| Diagnostic::new(shared::UNKNOWN_NAME, file.at(span), message);
    let Some(nearest) = nearest else { return at(problem.clone()) };
    let edit = TextEdit::replace(span, print::item(nearest));
    at(format!("{problem}\nDid you mean {}?", quoted(nearest)))
        .with_fix(Action::fix(format!("Change to {}", quoted(nearest)), file, [edit]).preferred())
}

fn unreadable(db: &dyn Db, file: File, block: &Block, error: &Error) -> Diagnostic {
    let span =
        block.paths.iter().map(|path| path.span).reduce(Span::cover).unwrap_or(block.name.span);
    let diagnostic =
        Diagnostic::new(shared::UNREADABLE_FILE, file.at(span), format!("cannot read {error}"));
    let Some(line) = error.line else { return diagnostic };
    let path = canonical_path(&file.folder(db).join(&error.file));
    diagnostic.with_related(Location::data_line(db, &path, line), "this cannot be read")
}

struct Checker<'a> {
    db: &'a dyn Db,
    observed: Observed<'a>,
    block: &'a Block,
    out: &'a mut Vec<Diagnostic>,
}

/// What is wrong with an item of a rule.
enum Mistake {
    Unknown(Unknown),
    /// With the line that the block lacks.
    Undeclared(Code, String, String),
}

impl Checker<'_> {
    fn check(&mut self, figures: &[Figures]) {
        let Observed { written, observations, .. } = self.observed;
        for name in &self.block.mentions {
            if let Some(unknown) = unknown_selector(observations, &name.text) {
                self.report(name.span, &Mistake::Unknown(unknown));
            }
        }
        let mut mistakes = FxHashMap::default();
        for (index, rule) in written.rules.iter().enumerate() {
            let is_mined =
                rule.expectation.weight.is_some() || written.criteria.method == Method::Classic;
            let count = self.out.len();
            for (item, span) in rule.items() {
                if let Some(mistake) =
                    mistakes.entry((item, is_mined)).or_insert_with(|| self.mistake(item, is_mined))
                {
                    self.report(span, mistake);
                }
            }
            if let Some(&figures) = figures.get(index).filter(|_| self.out.len() == count) {
                self.out.extend(self.staleness(rule, figures));
            }
        }
    }

    /// A mined rule has no slips, so an item that it misses has gone from the data.
    fn mistake(&self, item: &str, is_mined: bool) -> Option<Mistake> {
        let observations = &**self.observed.observations;
        let column = observations.column(item);
        let name = column.map_or(String::new(), |column| quoted(&column.name));
        let keep = |problem: &str| {
            let line = format!("keep {}", print::item(&column?.name));
            Some(Mistake::Undeclared(
                shared::UNKNOWN_NAME,
                format!("{problem}\nTo use its values as they are, add `{line}` to the block."),
                line,
            ))
        };
        let unknown = |problem: String| Some(Mistake::Unknown(Unknown { problem, nearest: None }));
        match column.map(|column| (column, column.treatment, column.is_guessed)) {
            Some((column, ..)) if column.name.len() == item.len() => {
                let example = observations
                    .selected_by(item)
                    .next()
                    .map_or("VALUE".into(), |it| print::item(observations.items.get(it)));
                unknown(format!(
                    "{name} is a column, and a rule needs one of its values, such as `{example}`"
                ))
            }
            Some((column, Treatment::Cut(cut), true)) if is_side_of(item, column) => {
                let line = print::cut(&column.name, cut);
                let message = format!(
                    "nothing says where {name} turns from low to high\nAdd `{line}`, its median, to the block, so that all data is cut alike."
                );
                Some(Mistake::Undeclared(codes::MISSING_CUT, message, line))
            }
            Some((_, Treatment::Cut(_), true)) => {
                keep(&format!("{name} has many numbers, so its values are `low` and `high`"))
            }
            Some((column, Treatment::Cut(cut), false))
                if !is_side_of(item, column) && observations.find(item).is_none() =>
            {
                unknown(only_sides(&column.name, cut))
            }
            Some((_, Treatment::Ignored, true)) => {
                keep(&format!("{name} is left out, since it seems to hold identifiers or dates"))
            }
            Some((_, Treatment::Ignored, false)) => {
                unknown(format!("the block says to ignore {name}"))
            }
            Some((_, Treatment::Session, _)) => {
                unknown(format!("{name} names the sessions, so it is not among their items"))
            }
            _ if observations.find(item).is_some() => None,
            Some((column, Treatment::Kept, _)) if column.is_numeric && is_side_of(item, column) => {
                let message = format!(
                    "nothing says where {name} turns from low to high\nAdd `cut {} at NUMBER` to the block.",
                    print::item(&column.name)
                );
                Some(Mistake::Undeclared(codes::MISSING_CUT, message, String::new()))
            }
            None if observations.header_line.is_some() => {
                Some(Mistake::Unknown(unknown_heading(observations, item)))
            }
            _ if is_mined => None,
            None if !observations.columns.is_empty() => {
                Some(Mistake::Unknown(unknown_heading(observations, item)))
            }
            _ => {
                let nearest = Some(misspelt_item(observations, item)?.to_owned());
                Some(Mistake::Unknown(Unknown {
                    problem: format!("no row has {}", quoted(item)),
                    nearest,
                }))
            }
        }
    }

    fn report(&mut self, span: Span, mistake: &Mistake) {
        let file = self.observed.file;
        self.out.push(match mistake {
            Mistake::Unknown(unknown) => unknown_name(file, span, unknown),
            Mistake::Undeclared(code, message, line) => {
                let edit =
                    edits::adding_to_block(self.db, file, self.block, std::slice::from_ref(line));
                let mut diagnostic = Diagnostic::new(*code, file.at(span), message.clone());
                let fix = || Action::fix(format!("Add `{line}`"), file, [edit]).preferred();
                diagnostic.fixes.extend((!line.is_empty()).then(fix));
                diagnostic
            }
        });
    }

    fn staleness(&self, rule: &Written, figures: Figures) -> Option<Diagnostic> {
        let (Observed { file, written, observations }, expectation) =
            (self.observed, &rule.expectation);
        let shortfall = shortfall(expectation, figures, &written.criteria)?;
        let stated = figures.as_stated(expectation.rule.is_negative);
        let message =
            words::staleness(&expectation.rule, stated, shortfall, words::unit(observations));
        let data = json!({
            "rows": stated.rows, "applies": stated.given, "holds": stated.both,
            "support": stated.support(), "confidence": stated.confidence(), "leverage": stated.leverage(),
        });
        let fix =
            Action::fix("Remove this rule", file, [edits::removing(self.db, file, rule.span)]);
        Some(
            Diagnostic::new(codes::RULE_STALE, file.at(rule.span), message)
                .with_data(data)
                .with_fix(fix),
        )
    }
}
