//! What `tacit rules mine` prints.

use core::fmt::NumBuffer;
use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};
use tacit_engine::command::Format;
use tacit_engine::wording::count;
use tacit_engine::{Buffer, canonical_path};

use super::notes;
use super::options::Arguments;
use crate::analysis::calibrated::Trial;
use crate::analysis::classic::Counts;
use crate::analysis::{Numbered, NumberedRule};
use crate::model::{Criteria, Item, Observations, Schema, Score, Treatment};
use crate::present::words;
use crate::syntax::print;

/// More than a rule's line has besides its sides.
const LINE_FRAME: usize = 80;
/// Text is written in pieces of this size, which stay near the processor.
pub(super) const PIECE: usize = 1 << 16;

/// Writes an answer. Whatever could refuse it has been checked before.
pub(super) type Printer<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;
pub(super) type Destination<'a> = &'a mut dyn FnMut(Printer<'_>) -> anyhow::Result<()>;

pub(super) struct Report {
    pub counts: Counts,
    pub criteria: Criteria,
    pub trial: Option<Trial>,
}

#[derive(Serialize)]
struct RuleJson<'a> {
    antecedent: &'a RawValue,
    consequent: &'a RawValue,
    negative: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<f64>,
    applies: u32,
    holds: u32,
    support: f64,
    confidence: f64,
    leverage: f64,
}

impl Report {
    pub(super) fn send(
        &self,
        mined: &impl Numbered,
        arguments: &Arguments,
        schema: &Schema,
        observations: &Observations,
        to: Destination<'_>,
    ) -> anyhow::Result<()> {
        let Counts { itemsets, rules, positive, negative } = self.counts;
        let schema = &settled(schema, observations);
        match (arguments.count, arguments.format) {
            (true, Format::Json) => to(&|out| write_json(out, &self.counts)),
            (true, Format::Text) => {
                let (itemsets, rules) =
                    (count(itemsets as usize, "itemset"), count(rules as usize, "rule"));
                to(&|out| {
                    writeln!(out, "{itemsets}, {rules}: {positive} positive, {negative} negative")
                })
            }
            (false, Format::Json) => to(&|out| self.json(out, mined, schema, observations)),
            (false, Format::Text) => {
                let head = self.head(mined.rules().len(), arguments, schema, observations)?;
                send_file(&head, mined, observations, to)
            }
        }
    }

    fn json(
        &self,
        out: &mut dyn Write,
        mined: &impl Numbered,
        schema: &Schema,
        observations: &Observations,
    ) -> io::Result<()> {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            summary: serde_json::Value,
            rules: Vec<RuleJson<'a>>,
        }
        let summary = json!({
            "method": print::word(self.criteria.method),
            "rows": observations.rows.len(),
            "cuts": serde_json::Map::from_iter(schema.cuts.iter().map(|(column, cut)| (column.clone(), cut.0.into()))),
            "ignored": schema.ignore,
            "threshold": self.criteria.threshold.map(Score::to_f64),
            "held_out": self.trial.map(|trial| json!({
                "rows": trial.rows, "false_alarms": trial.false_alarms, "caught": trial.caught, "better_than_chance": trial.beats_chance,
            })),
        });
        let sides = spelt_sides(mined, observations, |items| {
            let names = Vec::from_iter(items.iter().map(|&item| observations.items.get(item)));
            to_raw_value(&names).expect("texts are always valid")
        });
        let rule = |NumberedRule { sides: [given, then], is_negative, weight, figures }| {
            let stated = figures.as_stated(is_negative);
            RuleJson {
                antecedent: &sides[&given],
                consequent: &sides[&then],
                negative: is_negative,
                weight: weight.map(Score::to_f64),
                applies: stated.given,
                holds: stated.both,
                support: stated.support(),
                confidence: stated.confidence(),
                leverage: stated.leverage(),
            }
        };
        write_json(out, &Whole { summary, rules: mined.rules().map(rule).collect() })
    }

    /// Of a rules file: all that comes before the rules.
    fn head(
        &self,
        rules: usize,
        arguments: &Arguments,
        schema: &Schema,
        observations: &Observations,
    ) -> anyhow::Result<String> {
        let unit = words::unit(observations);
        let mut text =
            format!("# Mined from {}, best first.\n", count(observations.rows.len(), unit));
        text.extend(
            self.trial
                .into_iter()
                .flat_map(|trial| {
                    notes::trial(trial, unit).into_iter().skip(usize::from(rules == 0))
                })
                .map(|line| format!("# {line}\n")),
        );
        let files = arguments.data.iter().filter(|path| *path != Path::new("-"));
        let paths: Vec<_> = files
            .map(|path| seen_from(path, arguments.output.as_deref()))
            .collect::<Result<_, _>>()?;
        text += &print::block(&title(&arguments.data[0]), &paths, schema, &self.criteria);
        text.extend((rules > 0).then_some('\n'));
        Ok(text)
    }
}

fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(PIECE, out);
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

fn send_file(
    head: &str,
    mined: &impl Numbered,
    observations: &Observations,
    to: Destination<'_>,
) -> anyhow::Result<()> {
    let spellings = spellings(observations);
    let sides = spelt_sides(mined, observations, |items| {
        print::side(items.iter().map(|&item| &spellings[item as usize]))
    });
    let for_each_piece = |visit: &mut dyn FnMut(&str) -> io::Result<()>| {
        let mut text = head.to_owned();
        for NumberedRule { sides: [given, then], is_negative, weight, figures } in mined.rules() {
            print::write_expectation(
                &mut text,
                [&sides[&given], &sides[&then]],
                is_negative,
                weight,
            );
            let stated = figures.as_stated(is_negative);
            text.push_str("  # ");
            text.push_str(stated.both.format_into(&mut NumBuffer::new()));
            text.push_str(" of ");
            text.push_str(stated.given.format_into(&mut NumBuffer::new()));
            text.push('\n');
            if text.len() > PIECE {
                visit(&text)?;
                text.clear();
            }
        }
        visit(&text)
    };

    let (rules, mut bytes) = (mined.rules().len(), 0);
    let longest = sides.values().map(String::len).max().unwrap_or_default();
    let mut measure = |piece: &str| {
        bytes += piece.len();
        Buffer::fits(bytes).ok_or(io::ErrorKind::FileTooLarge.into())
    };
    ensure!(
        Buffer::fits(head.len() + rules * (2 * longest + LINE_FRAME))
            || for_each_piece(&mut measure).is_ok(),
        "these {rules} rules would be over the limit of 64 MiB for a rules file; `--top N` keeps the best"
    );
    to(&|out| for_each_piece(&mut |piece| out.write_all(piece.as_bytes())))
}

/// By their numbers, each with its items in alphabetical order.
fn spelt_sides<T>(
    mined: &impl Numbered,
    observations: &Observations,
    spell: impl Fn(&[Item]) -> T,
) -> FxHashMap<usize, T> {
    let (ranks, mut sides) = (alphabetical_ranks(observations), FxHashMap::default());
    for number in mined.rules().flat_map(|rule| rule.sides) {
        sides.entry(number).or_insert_with(|| {
            let mut items = mined.side(number);
            items.sort_unstable_by_key(|&item| ranks[item as usize]);
            spell(&items)
        });
    }
    sides
}

fn alphabetical_ranks(observations: &Observations) -> Vec<u32> {
    let mut items = Vec::from_iter(0..observations.items.len() as Item);
    items.sort_unstable_by_key(|&item| observations.items.get(item));
    let mut ranks = vec![0; items.len()];
    (0..).zip(items).for_each(|(rank, item)| ranks[item as usize] = rank);
    ranks
}

pub(super) fn spellings(observations: &Observations) -> Vec<Cow<'_, str>> {
    observations.items.iter().map(print::item).collect()
}

/// With what was guessed written in, so that later data is read alike.
fn settled(schema: &Schema, observations: &Observations) -> Schema {
    let mut schema = Schema { session: Vec::new(), ..schema.clone() };
    for column in &observations.columns {
        let name = column.name.clone();
        match column.treatment {
            Treatment::Session => schema.session.push(name),
            _ if !column.is_guessed => {}
            Treatment::Cut(cut) => schema.cuts.push((name, cut)),
            Treatment::Ignored => schema.ignore.push(name),
            Treatment::Kept => schema.keep.extend(column.is_numeric.then_some(name)),
        }
    }
    schema
}

/// `bot-runs.csv` gives `BotRuns`.
fn title(path: &Path) -> String {
    let name = path.file_prefix().unwrap_or_default().to_string_lossy();
    let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let title = String::from_iter(words.map(|word| word[..1].to_uppercase() + &word[1..]));
    if title.is_empty() { "Data".to_owned() } else { title }
}

/// A path as a rules file must spell it. One that is printed is taken to go in the current folder.
fn seen_from(path: &Path, rules: Option<&Path>) -> anyhow::Result<String> {
    let moved = rules.filter(|_| path.is_relative()).and_then(|rules| {
        let whole = canonical_path(&Path::new(".").join(path.parent()?)).join(path.file_name()?);
        pathdiff::diff_paths(whole, canonical_path(rules).parent()?)
    });
    let text =
        moved.as_deref().unwrap_or(path).to_str().filter(|text| !text.contains(char::is_control));
    let text = text.with_context(|| format!("a rules file cannot name {path:?}; rename it"))?;
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}
