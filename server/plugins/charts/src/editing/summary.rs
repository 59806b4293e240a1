//! A few words on a system, a chart, a participant or a message, for lenses, hovers and hints.

use indexmap::IndexSet;
use tacit_engine::ide::{Hover, Mention, Scope, Standing};
use tacit_engine::jobs::{Answer, Jobs};
use tacit_engine::{Db, File, Lens, Span, codes as shared, names, owners, wording};

use super::{messages, messages_around, notation};
use crate::codes;
use crate::model::{Item, Message, items_in};
use crate::queries::{DrawnSystem, pick, standing_alone};
use crate::syntax::table::{CHART, MESSAGE, PARTICIPANT, table};
use crate::syntax::{Body, Content, Diagram, Notation, chart_file};

/// How many messages of a chart are listed.
const MAX_LINES: usize = 12;

fn size<'a>(messages: impl Iterator<Item = &'a Message> + Clone) -> String {
    let participants: IndexSet<_> = messages.clone().flat_map(Message::participants).collect();
    format!(
        "{}, {}",
        wording::count(participants.len(), "participant"),
        wording::count(messages.count(), "message")
    )
}

/// `None` while it is being searched.
fn verdict(db: &dyn Db, file: File, index: usize, jobs: &mut Jobs) -> Option<String> {
    let system = DrawnSystem::new(db, file, index, &mut Vec::new())?;
    let charts = &system.model.charts;
    let size = size(charts.iter().flat_map(|chart| &chart.messages));
    if shared::is_switched_on(db, file, codes::IMPLIED_SCENARIO) == Some(false) {
        return Some(size);
    }
    let Answer::Final(scenarios) = system.scenarios(db).answer(db, jobs) else { return None };
    let is_partial =
        charts.iter().any(|chart| items_in(&chart.body).any(|item| *item == Item::Unknown))
            || matches!(&system.diagram.body, Body::Graph(graph) if graph.is_damaged);
    let outcome = match (scenarios.found.len(), scenarios.undecided_beyond) {
        (0, Some(_)) => "undecided".to_owned(),
        (0, None) if is_partial => {
            "no implied scenario in the part that can be analysed".to_owned()
        }
        (0, None) => "no implied scenario".to_owned(),
        (count, None) => wording::count(count, "implied scenario"),
        (count, Some(_)) => format!("at least {}", wording::count(count, "implied scenario")),
    };
    Some(format!("{size}: {outcome}"))
}

/// Documents and the files of other tools get none.
pub fn lenses(db: &dyn Db, file: File, jobs: &mut Jobs) -> Vec<Lens> {
    let lens = |span, title| Lens { span, title, action: None };
    if !matches!(notation(db, file), Some(Notation::Hmsc | Notation::Mscgen | Notation::Z120)) {
        return Vec::new();
    }
    let mut lenses: Vec<_> = standing_alone(db, file)
        .filter_map(|(index, it)| Some(lens(it.header, verdict(db, file, index, jobs)?)))
        .collect();
    if lenses.is_empty() && !owners(db, file).is_empty() {
        let graphs = wording::list(owners(db, file).iter().map(|graph| graph.name(db)), "and");
        lenses.push(lens(
            chart_file(db, file).diagrams[0].header,
            format!("Checked as part of {graphs}"),
        ));
    }
    lenses
}

/// Each chart that a file can name, by that name.
fn charts(db: &dyn Db, file: File) -> rustc_hash::FxHashMap<&str, &Diagram> {
    let diagrams = &chart_file(db, file).diagrams;
    let Some(Diagram { notation: Notation::Hmsc, body: Body::Graph(graph), .. }) = diagrams.last()
    else {
        return diagrams.iter().rev().filter_map(|it| Some((it.name.as_deref()?, it))).collect();
    };
    let diagram = |name: &str, content: &Content| match content {
        Content::Diagram(index) => Some(&diagrams[*index]),
        Content::File(path) => pick(db, file, name, path)
            .ok()
            .map(|(file, index)| &chart_file(db, file).diagrams[index]),
        _ => None,
    };
    graph
        .nodes
        .iter()
        .rev()
        .filter_map(|node| Some((&*node.name.text, diagram(&node.name.text, &node.content)?)))
        .collect()
}

fn size_of_chart(diagram: &Diagram) -> String {
    match &diagram.body {
        Body::Chart(chart) => size(chart.model.messages.iter()),
        Body::Graph(graph) => format!("a graph of {}", wording::count(graph.nodes.len(), "node")),
    }
}

/// The size of each chart that is written out of sight.
pub(super) fn hints(db: &dyn Db, file: File, span: Span) -> Vec<(usize, String)> {
    let (symbols, charts) = (&table(db, file).symbols, charts(db, file));
    let hint = |name: Span, at: Span| {
        Some((at.end(), size_of_chart(charts.get(&*names::unquote(&file.text(db)[name.range()]))?)))
    };
    let places: Vec<_> = match notation(db, file) {
        Some(Notation::Hmsc) => {
            let is_imported = |end: usize| {
                symbols.links.binary_search_by_key(&end, |(path, _)| path.end()).is_ok()
            };
            symbols
                .sections
                .iter()
                .filter(|it| is_imported(it.span.end()))
                .map(|it| (it.header, it.span))
                .collect()
        }
        _ => symbols
            .mentions
            .iter()
            .filter(|it| it.is_of(&CHART) && it.standing == Standing::Use)
            .map(|it| (it.span, it.span))
            .collect(),
    };
    places
        .into_iter()
        .filter(|(_, at)| at.touches(span))
        .filter_map(|(name, at)| hint(name, at))
        .collect()
}

pub(super) fn hover(db: &dyn Db, file: File, offset: usize, jobs: &mut Jobs) -> Option<Hover> {
    let mention = table(db, file).symbols.mention_at(offset);
    let system = standing_alone(db, file).find(|(_, it)| it.header.touches(Span::empty(offset)));
    let paragraphs = [
        mention.and_then(|mention| of_name(db, file, mention)),
        system.and_then(|(index, _)| {
            Some(format!("The whole system has {}.", verdict(db, file, index, jobs)?))
        }),
    ];
    let text = paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    (!text.is_empty()).then_some(Hover {
        span: mention.map(|it| it.span).or(system.map(|(_, it)| it.header))?,
        text,
    })
}

fn of_name(db: &dyn Db, file: File, mention: Mention) -> Option<String> {
    let name = &*names::unquote(&file.text(db)[mention.span.range()]);
    let distinct = |describe: &dyn Fn(&Message) -> Option<String>| {
        let all: IndexSet<_> = messages_around(db, Scope { file, number: mention.scope })
            .filter_map(describe)
            .collect();
        if all.is_empty() { "nothing".to_owned() } else { wording::list(all, "and") }
    };
    if mention.is_of(&PARTICIPANT) {
        let sends = distinct(&|it| {
            (*it.from == *name).then(|| format!("{} to {}", names::spell(&it.label), it.to))
        });
        let receives = distinct(&|it| {
            (*it.to == *name).then(|| format!("{} from {}", names::spell(&it.label), it.from))
        });
        Some(format!("{name} sends {sends}.\nIt receives {receives}."))
    } else if mention.is_of(&MESSAGE) {
        let is_it = |it: &Message| {
            it.label.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('('))
        };
        let routes = distinct(&|it| is_it(it).then(|| format!("from {} to {}", it.from, it.to)));
        Some(if routes == "nothing" {
            format!("No chart draws {name}.")
        } else {
            format!("{name} goes {routes}.")
        })
    } else {
        let diagram = *charts(db, file).get(name).filter(|_| mention.is_of(&CHART))?;
        let lines = messages(diagram)
            .iter()
            .take(MAX_LINES)
            .map(|it| format!("\n{} -> {}: {}", it.from, it.to, it.label));
        let more = if messages(diagram).len() > MAX_LINES { "\n…" } else { "" };
        Some(format!("{name}: {}{}{more}", size_of_chart(diagram), lines.collect::<String>()))
    }
}
