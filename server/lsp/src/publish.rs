//! Pushes diagnostics that have changed, and clears those that are gone. A client that pulls them
//! is told when to, and is pushed none, or it would show each twice.

use rustc_hash::{FxHashMap, FxHashSet};
use tacit_engine::jobs::Fingerprint;
use tacit_engine::{Diagnostic, File};
use tower_lsp_server::ls_types::Uri;

use crate::outbox::Outbox;
use crate::to_proto::{Converter, Uris};

#[derive(Default)]
pub(crate) struct Publisher {
    on_screen: FxHashMap<Uri, Shown>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Shown {
    contents: Fingerprint,
    is_pulled: bool,
}

impl Publisher {
    /// `diagnostics` come grouped by file. An edited document is always published, so that a
    /// client can tell that its version has been checked.
    pub(crate) fn publish(
        &mut self,
        converter: Converter<'_>,
        diagnostics: &[&Diagnostic],
        changed: &FxHashSet<File>,
        outbox: &Outbox,
    ) {
        let mut by_file: FxHashMap<File, &[&Diagnostic]> =
            converter.documents.iter().map(|document| (document.file, &[][..])).collect();
        let groups = diagnostics.chunk_by(|a, b| a.location.file == b.location.file);
        by_file.extend(groups.map(|group| (group[0].location.file, group)));

        let (mut before, mut uris) = (std::mem::take(&mut self.on_screen), Uris::default());
        let mut is_pull_stale = false;
        for (file, diagnostics) in by_file {
            let Some(uri) = converter.uri(file) else { continue };
            // The same span may be on another line once its file has changed.
            let mut related = diagnostics.iter().flat_map(|diagnostic| &diagnostic.related);
            let may_have_moved = changed.contains(&file)
                || related.any(|related| changed.contains(&related.location.file));
            let is_pulled = converter.documents.iter().any(|it| it.uri == uri && it.is_pulled);
            let (old, new) =
                (before.remove(&uri), Shown { contents: Fingerprint::of(diagnostics), is_pulled });
            let has_changed = old != Some(new) || may_have_moved;
            if !is_pulled && has_changed {
                let converted =
                    diagnostics.iter().map(|found| converter.diagnostic(found, &mut uris));
                outbox.publish(&uri, converter.version(file), converted.collect());
            } else if is_pulled && old.is_some_and(|old| !old.is_pulled) {
                outbox.publish(&uri, converter.version(file), Vec::new());
            }
            // A client asks again by itself after its own edit.
            is_pull_stale |= is_pulled && has_changed && !changed.contains(&file);
            self.on_screen.insert(uri, new);
        }
        for uri in before.keys() {
            outbox.publish(uri, None, Vec::new());
        }
        if is_pull_stale {
            outbox.refresh_diagnostics();
        }
        if changed.iter().any(|&file| converter.documents.iter().any(|open| open.file != file)) {
            outbox.refresh_hints();
        }
    }
}
