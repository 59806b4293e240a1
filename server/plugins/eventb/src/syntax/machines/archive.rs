//! Rodin projects in zip files.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};
use encoding_rs_io::DecodeReaderBytes;

use super::Document;
use crate::syntax::{EVENT_B, RODIN};

/// Of all the models in an archive, unpacked.
const MAX_BYTES: u64 = 64 << 20;

pub fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

pub fn is_model(path: &Path) -> bool {
    EVENT_B.has_extension_of(path) || RODIN.has_extension_of(path)
}

pub fn documents(path: &Path) -> anyhow::Result<Vec<Document>> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(path)?)?;
    // macOS adds a hidden twin of each file.
    let is_wanted = |name: &String| is_model(Path::new(name)) && !name.starts_with("__MACOSX/");
    let names = archive.file_names().map(|name| name.map(String::from));
    let mut names = names.collect::<Result<Vec<_>, _>>()?;
    names.retain(is_wanted);
    names.sort();
    let mut left = MAX_BYTES;
    let mut documents = Vec::new();
    let mut stems = rustc_hash::FxHashMap::default();
    for name in names {
        let mut text = String::new();
        let read = DecodeReaderBytes::new(archive.by_name(&name)?)
            .take(left + 1)
            .read_to_string(&mut text);
        let count = read.with_context(|| format!("`{name}` cannot be unpacked"))? as u64;
        ensure!(count <= left, "it unpacks to over the limit of {} MiB", MAX_BYTES >> 20);
        left -= count;
        // Some tools for Windows write its separator.
        if let Some(other) =
            stems.insert(name.rsplit(['/', '\\']).next().map(str::to_owned), name.clone())
        {
            anyhow::bail!(
                "it holds both `{other}` and `{name}`; unpack it and name one project's folder"
            );
        }
        documents.push(Document::new(name, text.trim_start_matches('\u{feff}')));
    }
    Ok(documents)
}
