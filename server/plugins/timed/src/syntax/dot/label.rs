//! The inputs and outputs in an edge's label.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::parser::Id;

pub(super) type Steps<'a> = SmallVec<(Cow<'a, str>, Cow<'a, str>), 1>;

/// `None` if it is not the label of a Mealy machine.
pub(super) fn steps<'a>(label: &'a Id<'_>) -> Option<Steps<'a>> {
    if label.is_html {
        return html_steps(&label.text);
    }
    if !label.text.contains(['\\', '\n', '\r']) {
        let (input, output) = split(&label.text)?;
        return Some(SmallVec::from([(input.into(), output.into())]));
    }
    let unescaped = label.text.split("\\\\").map(|part| {
        ["\\n", "\\l", "\\r"].iter().fold(part.to_owned(), |text, end| text.replace(end, "\n"))
    });
    let text = unescaped.collect::<Vec<_>>().join("\\");
    let lines: Vec<_> =
        text.split(['\n', '\r']).map(str::trim).filter(|it| !it.is_empty()).collect();
    // Parallel edges are often drawn as one, with a line for each.
    let each_line = lines.iter().map(|line| split(line).map(owned)).collect::<Option<Steps<'_>>>();
    let as_one = || Some(SmallVec::from([owned(split(&lines.join(" "))?)]));
    each_line.filter(|steps| !steps.is_empty()).or_else(as_one)
}

fn split(text: &str) -> Option<(&str, &str)> {
    let (input, output) = text.split_once('/')?;
    (!input.trim().is_empty()).then(|| (input.trim(), output.trim()))
}

fn owned<'a>((input, output): (&str, &str)) -> (Cow<'a, str>, Cow<'a, str>) {
    (input.to_owned().into(), output.to_owned().into())
}

/// Either `a | b<br/>output`, or a table with `input / output` in each row.
fn html_steps<'a>(html: &str) -> Option<Steps<'a>> {
    let (mut lines, mut is_table) = (vec![String::new()], false);
    for part in format!(">{html}").split('<') {
        let (tag, text) = part.split_once('>')?;
        let name = tag.split([' ', '/']).next().unwrap_or_default().to_ascii_lowercase();
        is_table |= name == "tr";
        if name == "tr" || name == "br" {
            lines.push(String::new());
        }
        lines.last_mut()?.push_str(text);
    }
    let plain = |text: &str| {
        let words: Vec<_> = text.split_whitespace().collect();
        html_escape::decode_html_entities(&words.join(" ")).into_owned()
    };
    lines.retain(|line| !line.trim().is_empty());
    let halves: Vec<(String, String)> = match &lines[..] {
        [inputs, output @ ..] if !is_table && !output.is_empty() && !inputs.contains('/') => {
            vec![(inputs.clone(), output.join(" "))]
        }
        rows => {
            let halves =
                rows.iter().map(|row| split(row).map(|(a, b)| (a.to_owned(), b.to_owned())));
            halves.collect::<Option<_>>()?
        }
    };
    let steps = halves.iter().flat_map(|(inputs, output)| {
        inputs.split('|').map(move |input| (plain(input).into(), plain(output).into()))
    });
    Some(steps.collect::<Steps<'_>>()).filter(|steps| !steps.is_empty())
}
