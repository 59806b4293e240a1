//! Figures and mined rules, as lenses and actions.

use tacit_engine::jobs::Jobs;
use tacit_engine::wording::count;
use tacit_engine::{Action, Db, File, Lens, Span, Suggestion, Suggestions, TextEdit};

use super::{edits, words};
use crate::analysis::Mined;
use crate::model::{Column, Expectation, Method, Treatment};
use crate::queries::Observed;
use crate::syntax::print;

/// An editor grows slow with more. The rest have their figures on hover.
const MAX_LENSES: usize = 2000;

/// It also writes down the cuts that the rule rests on.
fn insertion(
    db: &dyn Db,
    Observed { file, written, observations }: Observed<'_>,
    mined: &Mined,
) -> Action {
    let rule = observations.name(&mined.expectation.rule);
    let stated = mined.figures.as_stated(rule.is_negative);
    let gain = match mined.gain {
        Some(gain) if gain > 0.0 => {
            format!("+{} of mixed-up {}s caught", words::percent(gain), words::unit(observations))
        }
        Some(_) => words::tally(stated, words::unit(observations)),
        None => format!("leverage {:+.3}", stated.leverage()),
    };
    let title = format!("Insert {} ({gain})", print::rule(&rule));

    let guessed = rule
        .items()
        .filter_map(|item| observations.column(item))
        .filter(|column| column.is_guessed);
    let cut = |column: &Column| match column.treatment {
        Treatment::Cut(cut) => Some(print::cut(&column.name, cut)),
        _ => None,
    };
    let mut cuts = Vec::from_iter(guessed.filter_map(cut));
    cuts.sort();
    cuts.dedup();
    let block = written.block.as_ref().filter(|_| !cuts.is_empty());
    let mut edits =
        Vec::from_iter(block.map(|block| edits::adding_to_block(db, file, block, &cuts)));

    let weight = mined.expectation.weight.filter(|_| written.criteria.threshold.is_some());
    let line = print::expectation(&Expectation { rule, weight });
    let last = TextEdit::append(
        db,
        file,
        written.rules.last().map(|rule| rule.span),
        std::slice::from_ref(&line),
    );
    // Two insertions at one place would be applied in an order that editors do not agree on.
    match edits.first_mut().filter(|edit| edit.span == last.span) {
        Some(edit) => edit.text.push_str(&last.text),
        None => edits.push(last),
    }
    Action::refactor(title, file, edits)
}

pub fn actions(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Action> {
    let Some(Ok(observed)) = Observed::of(db, file, jobs) else { return Vec::new() };
    let mined = observed.suggestions(db, jobs).into_iter().flatten().flatten();
    mined.map(|mined| insertion(db, observed, mined)).collect()
}

/// Coverage is left out, since what a whole file catches is known only once it has a threshold.
pub fn suggestions(db: &dyn Db, file: File, jobs: &mut Jobs) -> Option<Suggestions> {
    let observed = Observed::of(db, file, jobs)?.ok()?;
    let Observed { written, observations, .. } = observed;
    let item = |mined: &Mined| Suggestion {
        statement: print::rule(&observations.name(&mined.expectation.rule)),
        gain: mined.gain.unwrap_or(mined.figures.leverage().abs()),
        insertion: insertion(db, observed, mined),
    };
    Some(Suggestions {
        subject: written.block.as_ref()?.name.text.clone(),
        basis: format!("from {}", count(observations.rows.len(), words::unit(observations))),
        coverage: None,
        items: observed.suggestions(db, jobs)?.iter().flatten().map(item).collect(),
    })
}

pub fn lenses(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
    let Some(Ok(observed)) = Observed::of(db, file, jobs) else { return Vec::new() };
    let Observed { written, observations, .. } = observed;
    let header = written
        .block
        .as_ref()
        .map_or(Span::default(), |block| Span::empty(block.span.start()).cover(block.name.span));
    let (unit, plain) =
        (words::unit(observations), |span, title| Lens { span, title, action: None });
    let size = format!(
        "{}, {}",
        count(observations.rows.len(), unit),
        count(observations.items.len(), "item")
    );
    let mut lenses = vec![plain(header, size)];
    lenses.extend(observed.suggestions(db, jobs).map(|mined| match mined.as_deref() {
        Ok([best, ..]) => {
            let action = insertion(db, observed, best);
            Lens { span: header, title: action.title.clone(), action: Some(action) }
        }
        Ok([]) => plain(header, "No more rules to suggest".to_owned()),
        Err(_) if written.criteria.method == Method::Classic => {
            plain(header, "Too many rules to rank: raise `support`".to_owned())
        }
        Err(_) => plain(header, "Too many items to mine: name the `inputs`".to_owned()),
    }));
    for (rule, figures) in written.rules.iter().zip(observed.figures(db, jobs)).take(MAX_LENSES) {
        lenses.push(plain(
            rule.span,
            words::measures(figures.as_stated(rule.expectation.rule.is_negative), unit),
        ));
    }
    lenses
}
