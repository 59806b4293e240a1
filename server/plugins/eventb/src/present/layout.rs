//! Writes a set of paths as one process, with what they share said once.

use indexmap::{IndexMap, IndexSet};

use crate::model::with_stack;

/// An event as it is written, and whether it ends a unit.
pub type Token<'a> = (&'a str, bool);

/// Each unit starts a line, and so does each branch of a choice. `paths` are distinct.
pub fn process(paths: &[&[Token<'_>]], indent: usize) -> String {
    let (first, others) = paths.split_first().expect("a process has a path");
    let shortest = paths.iter().map(|path| path.len()).min().unwrap_or(0);
    let head = (0..shortest).take_while(|&at| others.iter().all(|it| it[at] == first[at])).count();
    let ends_alike =
        |&back: &usize| others.iter().all(|it| it[it.len() - back] == first[first.len() - back]);
    let tail = (1..=shortest - head).take_while(ends_alike).count();

    let token = |&(text, ends_unit): &Token<'_>| (text.to_owned(), ends_unit);
    let mut items: Vec<_> = first[..head].iter().map(token).collect();
    if !others.is_empty() {
        let middles: Vec<_> = paths.iter().map(|path| &path[head..path.len() - tail]).collect();
        let ends_unit = middles.iter().all(|middle| middle.last().is_some_and(|last| last.1));
        items.push((with_stack(|| choice(&middles, indent)), ends_unit));
    }
    items.extend(first[first.len() - tail..].iter().map(token));

    let mut text = String::new();
    for (index, (item, _)) in items.iter().enumerate() {
        text += &match index.checked_sub(1).map(|before| &items[before]) {
            None => String::new(),
            Some((_, true)) => format!(" ;\n{:indent$}", ""),
            Some(_) => " -> ".into(),
        };
        text += item;
    }
    if text.is_empty() { "SKIP".into() } else { text }
}

fn choice(paths: &[&[Token<'_>]], indent: usize) -> String {
    // Where every first unit goes with every rest, a tree would repeat the rests.
    let cuts =
        paths.iter().map(|path| Some(path.split_at(path.iter().position(|token| token.1)? + 1)));
    if let Some(cuts) = cuts.collect::<Option<Vec<_>>>() {
        let (firsts, rests): (IndexSet<_>, IndexSet<_>) = cuts.into_iter().unzip();
        if rests.len() > 1 && firsts.len() * rests.len() == paths.len() {
            let [firsts, rests] = [firsts, rests].map(|it| process(&Vec::from_iter(it), indent));
            return format!("{firsts} ;\n{:indent$}{rests}", "");
        }
    }
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for &path in paths {
        groups.entry(path.first()).or_default().push(path);
    }
    let inner = indent + 4;
    let branches: Vec<_> = groups.values().map(|group| process(group, inner)).collect();
    let line = format!("({})", branches.join(" |~| "));
    if line.len() <= 60 && !line.contains('\n') {
        return line;
    }
    let separator = format!("\n{:indent$}|~| ", "");
    format!("(\n{:inner$}{}\n{:indent$})", "", branches.join(&separator), "")
}
