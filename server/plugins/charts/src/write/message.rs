//! One more message, beside one that is drawn.

use rustc_hash::FxHashSet;
use tacit_engine::syntax::comment_start;
use tacit_engine::{Db, File, Span, TextEdit, names};

use super::layout::{
    above, before_closer, breaking_at, is_first_on_line, last_before, line_end, line_start,
    margin_at,
};
use crate::analysis::Insertion;
use crate::model::{Chart, Item, Message, Side};
use crate::queries::DrawnSystem;
use crate::syntax::{
    Anchor, Body, Lifelines, Notation, Roster, Timeline, chart_file, chart_file_with,
};

/// `None` unless the edited text reads back as the chart that was rechecked.
pub fn insertion(
    db: &dyn Db,
    system: &DrawnSystem<'_>,
    insertion: &Insertion,
) -> Option<(File, Vec<TextEdit>)> {
    let Insertion { gap, message } = insertion;
    let site = gap.sites[0];
    let (file, index, chart) = system.source_of(site);
    let (text, old) = (file.text(db), chart_file(db, file));
    if chart
        .roster
        .transient
        .iter()
        .any(|name| message.participants().contains(&&*names::composed(&**name)))
    {
        return None;
    }
    let writer =
        Writer { text, notation: old.diagrams[index].notation, message, is_after: gap.is_after };
    let edits = match system.arrow(site).anchor.as_ref()? {
        Anchor::Statement(statement) => writer.statement(*statement, &chart.roster),
        Anchor::Lifelines(lifelines, place) => writer.events(lifelines, *place)?,
        Anchor::Timeline(timeline, times) => writer.elements(timeline, *times),
    };
    let new = chart_file_with(db, file, &TextEdit::apply_all(&edits, text));
    let Body::Chart(written) = &new.diagrams.get(index)?.body else { return None };
    let beside: Vec<_> =
        gap.sites.iter().filter(|it| it.chart == site.chart).map(|it| it.message).collect();
    let is_faithful = means_the_same(&written.model, &insertion.in_chart(&chart.model, &beside));
    (is_faithful && new.diagnostics.len() <= old.diagnostics.len()).then_some((file, edits))
}

struct Writer<'a> {
    text: &'a str,
    notation: Notation,
    message: &'a Message,
    is_after: bool,
}

impl Writer<'_> {
    fn statement(&self, beside: Span, roster: &Roster) -> Vec<TextEdit> {
        let (text, Message { from, to, label, .. }) = (self.text, self.message);
        let (sender, receiver) = (self.notation.spell(from), self.notation.spell(to));
        let (statement, separator) = match self.notation {
            Notation::Mscgen => (format!("{sender} -> {receiver} [label=\"{label}\"];"), " "),
            Notation::Mermaid => (format!("{sender}->>{receiver}: {label}"), "; "),
            _ => (format!("{sender} -> {receiver}: {label}"), " "),
        };
        let is_comment = |line: &str| {
            comment_start(line.trim(), self.notation.language().comment_markers) == Some(0)
        };
        let (margin, end) = (margin_at(text, beside.start()), line_end(text, beside.end()));
        let rest = text[beside.end()..end].trim_start_matches([';', ' ', '\t']);
        // Comments stay with the message that they are about.
        let edit = if self.is_after && (rest.is_empty() || is_comment(rest)) {
            breaking_at(end, margin, &statement)
        } else if self.is_after {
            TextEdit::insert(beside.end(), format!("{separator}{statement}"))
        } else if is_first_on_line(text, beside.start()) {
            let mut top = line_start(text, beside.start());
            while let previous = last_before(text, top)
                && let start = line_start(text, previous)
                && start < top
                && is_comment(
                    &text[start + margin_at(text, start).len().min(previous - start)..previous],
                )
            {
                top = start;
            }
            above(text, top, margin, &statement)
        } else {
            TextEdit::insert(beside.start(), format!("{statement}{separator}"))
        };
        let declarations = roster.declared.iter().filter_map(|(declared, end)| {
            let missing = [from, to]
                .into_iter()
                .filter(|name| declared.iter().all(|it| names::composed(&**it) != ***name));
            let names: String =
                missing.map(|name| format!(", {}", self.notation.spell(name))).collect();
            (!names.is_empty()).then(|| TextEdit::insert(*end, names))
        });
        declarations.chain([edit]).collect()
    }

    fn events(&self, lifelines: &Lifelines, place: usize) -> Option<Vec<TextEdit>> {
        let (text, Message { from, to, label, .. }) = (self.text, self.message);
        let (mut edits, mut instances, mut declarations) =
            (Vec::new(), String::new(), String::new());
        for (name, event) in
            [(from, format!("out {label} to {to};")), (to, format!("in {label} from {from};"))]
        {
            let mut slots = lifelines.slots.iter().filter(|slot| slot.instance == *name);
            match slots
                .rfind(|slot| slot.after.is_none_or(|it| it < place + usize::from(self.is_after)))
            {
                Some(slot) => {
                    let prefix =
                        if slot.needs_prefix { format!("{name}: ") } else { String::new() };
                    let end = line_end(text, slot.offset);
                    let rest = text[slot.offset..end].trim();
                    let is_comment =
                        rest.starts_with("/*") && rest.find("*/") == Some(rest.len() - 2);
                    edits.push(match rest.is_empty() || is_comment {
                        true => breaking_at(end, margin_at(text, slot.offset), &(prefix + &event)),
                        false => TextEdit::insert(slot.offset, format!(" {prefix}{event}")),
                    });
                }
                None if lifelines.has_old_heads => {
                    instances += &format!("instance {name};\n{event}\nendinstance;\n")
                }
                None => {
                    instances += &format!("{name}: instance;\n{event}\nendinstance;\n");
                    declarations += &format!("inst {name};\n");
                }
            }
        }
        if !instances.is_empty() {
            edits.push(before_closer(text, lifelines.foot?, &instances));
            edits.extend(
                lifelines
                    .declarations_end
                    .map(|end| breaking_at(end, margin_at(text, end), &declarations)),
            );
        }
        Some(merged(edits))
    }

    fn elements(&self, timeline: &Timeline, [sent, received]: [i64; 2]) -> Vec<TextEdit> {
        let (text, Message { from, to, label, .. }) = (self.text, self.message);
        let time = if self.is_after { received.saturating_add(1) } else { sent };
        let is_taken = timeline.times.iter().any(|(own, _)| *own == time);
        let later = timeline.times.iter().filter(|(own, _)| is_taken && *own >= time);
        let mut edits: Vec<_> = later
            .map(|(own, span)| TextEdit::replace(*span, own.saturating_add(1).to_string()))
            .collect();
        let name = if timeline.has_long_names {
            format!("{},{},{label}", from.to_lowercase(), to.to_lowercase())
        } else {
            label.to_string()
        };
        for (own, tag, end, other) in [(from, "output", "to", to), (to, "input", "from", from)] {
            let (name, other) = (self.notation.spell(&name), self.notation.spell(other));
            let event = format!(
                "  <{tag} timeindex=\"{time}\">\n    <name>{name}</name>\n    <{end}>{other}</{end}>\n  </{tag}>"
            );
            let instance =
                format!("<instance name=\"{}\">\n{event}\n</instance>", self.notation.spell(own));
            edits.push(match timeline.instances.iter().find(|(name, ..)| **name == **own) {
                Some(&(_, start_tag, Some(end_tag))) => breaking_at(
                    last_before(text, end_tag.start()),
                    margin_at(text, start_tag.start()),
                    &event,
                ),
                Some(&(_, tag, None)) => {
                    let margin = margin_at(text, tag.start());
                    let slash = text[..tag.end() - 2].trim_end().len();
                    let lines = breaking_at(slash, margin, &format!("{event}\n</instance>")).text;
                    TextEdit::replace(Span::new(slash, tag.end()), format!(">{lines}"))
                }
                None => before_closer(text, timeline.foot, &instance),
            });
        }
        merged(edits)
    }
}

/// Makes one edit of those at the same place.
fn merged(mut edits: Vec<TextEdit>) -> Vec<TextEdit> {
    edits.sort_by_key(|edit| edit.span);
    edits.dedup_by(|later, earlier| {
        let is_same_place = later.span == earlier.span;
        earlier.text.extend(is_same_place.then_some(&*later.text));
        is_same_place
    });
    edits
}

/// What one participant sees of an item.
#[derive(PartialEq)]
enum Seen<'a> {
    Event(&'a Message, Option<Side>),
    Block(std::mem::Discriminant<Item>, Vec<Vec<Self>>),
}

/// A reader may put messages that share nobody in another order, so charts are compared by lifeline.
fn means_the_same(first: &Chart, second: &Chart) -> bool {
    let messages = first.messages.iter().chain(&second.messages);
    let participants: FxHashSet<_> = messages.flat_map(Message::participants).collect();
    participants
        .into_iter()
        .all(|name| seen(name, first, &first.body) == seen(name, second, &second.body))
}

fn seen<'a>(name: &str, chart: &'a Chart, block: &[Item]) -> Vec<Seen<'a>> {
    let mut all = Vec::new();
    for item in block {
        match item {
            Item::Message(message) => {
                let message = &chart.messages[*message];
                all.extend(
                    message.participants().contains(&name).then_some(Seen::Event(message, None)),
                );
            }
            Item::Tangle(tangle) => {
                let events =
                    tangle.events.iter().map(|event| (&chart.messages[event.message], event.side));
                all.extend(
                    events
                        .filter(|(it, side)| it.end(*side) == name)
                        .map(|(it, side)| Seen::Event(it, Some(side))),
                );
            }
            _ => {
                let blocks: Vec<_> =
                    item.blocks().iter().map(|block| seen(name, chart, block)).collect();
                let is_seen = blocks.is_empty() || blocks.iter().any(|block| !block.is_empty());
                all.extend(is_seen.then_some(Seen::Block(std::mem::discriminant(item), blocks)));
            }
        }
    }
    all
}
