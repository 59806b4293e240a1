//! What `tacit rules mine --itemsets` prints.

use core::fmt::NumBuffer;
use std::io::{self, Write};

use serde_json::json;
use tacit_engine::command::Format;

use super::output::{PIECE, spellings};
use crate::analysis::itemsets::Itemsets;
use crate::model::Observations;

/// Each with its count.
pub(super) fn print(
    out: &mut dyn Write,
    itemsets: &Itemsets,
    observations: &Observations,
    format: Format,
) -> io::Result<()> {
    let spellings = match format {
        Format::Text => spellings(observations),
        Format::Json => {
            observations.items.iter().map(|item| json!(item).to_string().into()).collect()
        }
    };
    let [start, opening, comma, middle, closing, between, end] = match format {
        Format::Text => ["", "{", ", ", "} ", "\n", "", ""],
        Format::Json => ["{\"itemsets\":[", "{\"items\":[", ",", "],\"count\":", "}", ",", "]}\n"],
    };
    // An itemset is an earlier one with one item more, and so is its text. Often its count is the same.
    let later = Vec::from_iter(spellings.iter().map(|spelling| format!("{comma}{spelling}")));
    let mut line = format!("{between}{opening}").into_bytes();
    let (mut lengths, mut ending, mut ending_count) = (vec![line.len()], Vec::new(), 0);
    let (mut text, mut skipped) = (start.as_bytes().to_vec(), between.len());
    itemsets.try_for_each(|items, count| {
        lengths.truncate(items.len());
        line.truncate(lengths[items.len() - 1]);
        let last = later[items[items.len() - 1] as usize].as_bytes();
        line.extend_from_slice(&last[if items.len() == 1 { comma.len() } else { 0 }..]);
        lengths.push(line.len());
        if std::mem::replace(&mut ending_count, count) != count {
            ending.clear();
            [middle, count.format_into(&mut NumBuffer::new()), closing]
                .iter()
                .for_each(|part| ending.extend(part.as_bytes()));
        }
        text.extend_from_slice(&line[std::mem::take(&mut skipped)..]);
        text.extend_from_slice(&ending);
        if text.len() > PIECE {
            out.write_all(&text)?;
            text.clear();
        }
        io::Result::Ok(())
    })?;
    out.write_all(&[&text, end.as_bytes()].concat())
}
