//! Models as text that reads back to them.

use std::borrow::Cow;
use std::fmt::Write;

use clap::ValueEnum;
use tacit_engine::names::quote;

use crate::model::{Criteria, Cut, Expectation, Rule, Schema, Score};

pub fn name(text: &str) -> Cow<'_, str> {
    let is_word = !text.is_empty()
        && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.%+-".contains(&it));
    if is_word { text.into() } else { quote(text).into() }
}

/// An item or a column.
pub fn item(text: &str) -> Cow<'_, str> {
    match text.split_once('=').map(|(column, value)| (name(column), name(value))) {
        Some((Cow::Borrowed(_), Cow::Borrowed(_))) => text.into(),
        Some((column, value)) => format!("{column}={value}").into(),
        None => name(text),
    }
}

fn list(items: &[String]) -> String {
    Vec::from_iter(items.iter().map(|text| item(text))).join(", ")
}

/// As it is written in a block and on the command line.
pub fn word(value: impl ValueEnum) -> String {
    value.to_possible_value().map_or_default(|value| value.get_name().to_owned())
}

/// Of items that are spelt already.
pub fn side(spellings: impl Iterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::from("{");
    for (index, spelling) in spellings.enumerate() {
        text.extend([if index > 0 { ", " } else { "" }, spelling.as_ref()]);
    }
    text + "}"
}

pub fn items(items: &[String]) -> String {
    side(items.iter().map(|text| item(text)))
}

fn arrow(is_negative: bool) -> &'static str {
    if is_negative { " => not " } else { " => " }
}

pub fn rule(rule: &Rule) -> String {
    items(&rule.given) + arrow(rule.is_negative) + &items(&rule.then)
}

#[inline]
pub fn write_expectation(
    out: &mut String,
    [given, then]: [&str; 2],
    is_negative: bool,
    weight: Option<Score>,
) {
    out.push_str("expect ");
    out.push_str(given);
    out.push_str(arrow(is_negative));
    out.push_str(then);
    if let Some(weight) = weight {
        _ = write!(out, " weight {weight}");
    }
}

pub fn expectation(Expectation { rule, weight }: &Expectation) -> String {
    let mut text = String::new();
    write_expectation(
        &mut text,
        [&items(&rule.given), &items(&rule.then)],
        rule.is_negative,
        *weight,
    );
    text
}

pub fn cut(column: &str, cut: Cut) -> String {
    format!("cut {} at {cut}", item(column))
}

pub fn block(title: &str, paths: &[String], schema: &Schema, criteria: &Criteria) -> String {
    let Schema { layout, session, cuts, keep, ignore, window, roles } = schema;
    let Criteria { method, support, confidence, leverage, vote, threshold } = criteria;
    let mut lines = Vec::from_iter(layout.map(|layout| format!("format {}", word(layout))));
    let lists = [
        ("session", session),
        ("inputs", &roles.inputs),
        ("outputs", &roles.outputs),
        ("ignore", ignore),
        ("keep", keep),
    ];
    lines.extend(
        lists
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(keyword, names)| format!("{keyword} {}", list(names))),
    );
    lines.extend(cuts.iter().map(|(column, at)| cut(column, *at)));
    lines.extend(window.map(|window| format!("window {window}")));
    lines.extend((*method != Default::default()).then(|| format!("method {}", word(*method))));
    let shares = [("support", support), ("confidence", confidence), ("leverage", leverage)];
    lines.extend(
        shares.iter().filter_map(|(keyword, share)| Some(format!("{keyword} {}", (**share)?))),
    );
    lines.extend(vote.map(|vote| format!("vote {}", word(vote))));
    lines.extend(threshold.map(|threshold| format!("threshold {threshold}")));

    let paths = Vec::from_iter(paths.iter().map(|path| quote(path))).join(", ");
    let from = if paths.is_empty() { "" } else { " from " };
    let body = String::from_iter(lines.iter().map(|line| format!("  {line}\n")));
    format!("observations {}{from}{paths} {{\n{body}}}\n", name(title))
}
