//! The rows of a log, grouped into sessions.

use tacit_engine::wording;
use tacit_records::{Error, ROUNDED, is_rounded};

use super::Reader;
use super::guess::TRACE_NAME;
use crate::model::{Names, Place, Rows, folded};

/// The name and the rows of each session. With a window, the rows of all but those that were active
/// last are dropped first.
pub(super) fn sessions(reader: &mut Reader) -> Result<(Names, Rows), Error> {
    let find = |name: &String| {
        reader.columns.iter().find(|cells| cells.key == folded(name)).ok_or_else(|| {
            let columns = wording::list(
                reader.columns.iter().map(|cells| format!("`{}`", cells.name)),
                "and",
            );
            reader
                .fault_in_header(format!("there is no column `{name}`; the columns are {columns}"))
        })
    };
    let keys: Vec<_> = reader.session.iter().map(find).collect::<Result<_, _>>()?;
    let (mut names, mut known, mut of_row) = (Names::default(), Names::default(), Vec::new());
    let follows_traces = reader.session == [TRACE_NAME];
    for row in 0..reader.places.len() {
        // A cell has no control character, so no two sessions can come to one name.
        let name = Vec::from_iter(keys.iter().map(|cells| cells.text(row))).join("\t");
        if name.trim().is_empty() {
            return Err(
                reader.fault_at(row, format!("this row has no session in `{}`", keys[0].name))
            );
        }
        if let Some(cells) = keys.iter().find(|cells| is_rounded(cells.text(row).as_bytes())) {
            return Err(
                reader.fault_at(row, format!("the session `{}` {ROUNDED}", cells.text(row)))
            );
        }
        // Two traces of XES may have one name.
        let session = match reader.places[row] {
            Place { file, trace: trace @ 1.., .. } if follows_traces => {
                known.number(&format!("\n{file} {trace}"))
            }
            _ => known.number(&name),
        } as usize;
        if session == names.len() {
            names.append(&name);
        }
        of_row.push(session);
    }
    if let Some(window) =
        reader.plan.schema.window.map(usize::from).filter(|&window| window < names.len())
    {
        let (mut is_latest, mut count) = (vec![false; names.len()], 0);
        for &session in of_row.iter().rev() {
            if count < window && !std::mem::replace(&mut is_latest[session], true) {
                count += 1;
            }
        }
        reader.retain(|row| is_latest[of_row[row]]);
        return sessions(reader);
    }
    let mut order = Vec::from_iter(0..of_row.len() as u32);
    order.sort_by_key(|&row| of_row[row as usize]);
    Ok((names, order.chunk_by(|&a, &b| of_row[a as usize] == of_row[b as usize]).collect()))
}
