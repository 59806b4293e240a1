//! Models as text that reads back to them.

use std::borrow::Cow;
use std::fmt::Write;

use clap::ValueEnum;
use tacit_engine::names::quote;

use crate::model::{Criteria, Cut, Expectation, Rule, Schema};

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
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// `spell` gives the text of an item, as [`item`] does.
fn write_items<'a, I, T: AsRef<str>>(out: &mut String, items: &'a [I], spell: impl Fn(&'a I) -> T) {
    out.push('{');
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        out.push_str(spell(item).as_ref());
    }
    out.push('}');
}

fn write_rule<'a, I, T: AsRef<str>>(
    out: &mut String,
    rule: &'a Rule<I>,
    spell: impl Fn(&'a I) -> T,
) {
    write_items(out, &rule.given, &spell);
    out.push_str(if rule.is_negative { " => not " } else { " => " });
    write_items(out, &rule.then, &spell);
}

pub fn write_expectation<'a, I, T: AsRef<str>>(
    out: &mut String,
    expectation: &'a Expectation<I>,
    spell: impl Fn(&'a I) -> T,
) {
    out.push_str("expect ");
    write_rule(out, &expectation.rule, spell);
    if let Some(weight) = expectation.weight {
        _ = write!(out, " weight {weight}");
    }
}

fn written(write: impl FnOnce(&mut String)) -> String {
    let mut text = String::new();
    write(&mut text);
    text
}

pub fn items(items: &[String]) -> String {
    written(|out| write_items(out, items, |text| item(text)))
}

pub fn rule(rule: &Rule) -> String {
    written(|out| write_rule(out, rule, |text| item(text)))
}

pub fn expectation(expectation: &Expectation) -> String {
    written(|out| write_expectation(out, expectation, |text| item(text)))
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
