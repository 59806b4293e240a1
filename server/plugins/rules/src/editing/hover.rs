//! What a rule, an item or a keyword means, with its figures.

use tacit_engine::ide::Hover;
use tacit_engine::jobs::Jobs;
use tacit_engine::syntax::tokens;
use tacit_engine::wording::count;
use tacit_engine::{Db, File, Span};

use super::SETTINGS;
use crate::model::{Cut, Figures, Observations, Vote};
use crate::present::words::{percent, unit};
use crate::queries::Observed;
use crate::syntax::{RulesFile, Written, print, rules_file};

/// For the `low` or `high` of a column that is cut, the numbers that it stands for.
fn range_of(written: &RulesFile, item: &str) -> Option<String> {
    let (column, value) = item.rsplit_once('=')?;
    let side = Cut::SIDES.iter().position(|side| value.eq_ignore_ascii_case(side))?;
    let (_, cut) =
        written.schema.cuts.iter().find(|(name, _)| name.eq_ignore_ascii_case(column))?;
    Some(format!("{} {cut}", ["≤", ">"][side]))
}

pub(super) fn hints(db: &dyn Db, file: File, within: Span) -> Vec<(usize, String)> {
    let written = rules_file(db, file);
    let items =
        written.rules.iter().filter(|rule| rule.span.touches(within)).flat_map(Written::items);
    items.filter_map(|(item, span)| Some((span.end(), range_of(written, item)?))).collect()
}

pub(super) fn hover(db: &dyn Db, file: File, offset: usize, jobs: &mut Jobs) -> Option<Hover> {
    let (written, here) = (rules_file(db, file), Span::empty(offset));
    let observed = Observed::of(db, file, jobs).and_then(Result::ok);
    if let Some(block) = written.block.as_ref().filter(|block| block.span.touches(here)) {
        if let Some(name) = block.mentions.iter().find(|name| name.span.touches(here)) {
            return Some(Hover {
                span: name.span,
                text: frequencies(observed?.observations, &name.text)?,
            });
        }
        let token = tokens(file.text(db), block.body?)
            .find(|token| token.is_name() && token.span.touches(here))?;
        let (_, purpose) = SETTINGS.iter().find(|(keyword, _)| *keyword == token.text)?;
        return Some(Hover { span: token.span, text: format!("{purpose}.") });
    }
    let index = written.rules.iter().position(|rule| rule.span.touches(here))?;
    let rule = &written.rules[index];
    if let Some((item, span)) = rule.items().find(|(_, span)| span.touches(here)) {
        let range = range_of(written, item).map(|range| format!("A number {range}."));
        let frequency = observed.and_then(|observed| frequencies(observed.observations, item));
        let lines = Vec::from_iter(range.into_iter().chain(frequency));
        return (!lines.is_empty()).then(|| Hover { span, text: lines.join("\n") });
    }
    let figures = observed.and_then(|observed| {
        Some(explained(rule, *observed.figures(db, jobs).get(index)?, unit(observed.observations)))
    });
    let consequence =
        match (rule.expectation.weight, written.criteria.threshold, written.criteria.vote) {
            (Some(weight), Some(threshold), None) => format!(
                "Breaking it adds {weight} to a score, and a score above {threshold} is suspicious."
            ),
            (.., Some(Vote::Majority)) => "Breaking it is one vote for suspicious.".to_owned(),
            _ => "Breaking it is enough to be suspicious.".to_owned(),
        };
    Some(Hover { span: rule.span, text: figures.unwrap_or_default() + &consequence })
}

/// How common an item is, or the commonest items of a column.
fn frequencies(observations: &Observations, name: &str) -> Option<String> {
    const MAX_LISTED: usize = 10;
    let (counts, rows) =
        (observations.rows.counts(observations.universe()), observations.rows.len());
    let mut items = Vec::from_iter(observations.selected_by(name));
    items.sort_by_key(|&item| std::cmp::Reverse(counts[item as usize]));
    let line = |&item: &u32| {
        let (name, own) = (print::item(observations.items.get(item)), counts[item as usize]);
        format!(
            "{name} is in {own} of {} ({}).",
            count(rows, unit(observations)),
            percent(f64::from(own) / rows as f64)
        )
    };
    let rest =
        (items.len() > MAX_LISTED).then(|| format!("There are {} more.", items.len() - MAX_LISTED));
    Some(Vec::from_iter(items.iter().take(MAX_LISTED).map(line).chain(rest)).join("\n"))
        .filter(|text| !text.is_empty())
}

fn explained(rule: &Written, figures: Figures, unit: &str) -> String {
    let stated = figures.as_stated(rule.expectation.rule.is_negative);
    if stated.given == 0 {
        return format!("No {unit} has its left side.\n");
    }
    let (confidence, support) = (percent(stated.confidence()), percent(stated.support()));
    let anyway = percent(f64::from(stated.then) / f64::from(stated.rows));
    format!(
        "Confidence {confidence}: it holds in {} of the {} with its left side.\n\
         Support {support}: that share of all {unit}s bears it out.\n\
         Leverage {:+.3}: the support, less what chance would give, as its right side holds in {anyway} of all {unit}s.\n",
        stated.both,
        count(stated.given as usize, unit),
        stated.leverage(),
    )
}
