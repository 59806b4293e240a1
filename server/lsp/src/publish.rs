//! Pushes diagnostics that have changed, and clears those that are gone.

use rustc_hash::{FxHashMap, FxHashSet};
use tacit_engine::{Diagnostic, File};
use tower_lsp_server::ls_types::{PublishDiagnosticsParams, Uri};

use crate::outbox::Outbox;
use crate::to_proto::Converter;

#[derive(Default)]
pub(crate) struct Publisher {
    on_screen: FxHashMap<Uri, Vec<Diagnostic>>,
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

        let mut before = std::mem::take(&mut self.on_screen);
        for (file, diagnostics) in by_file {
            let Some(uri) = converter.uri(file) else { continue };
            // The same span may be on another line once its file has changed.
            let mut related = diagnostics.iter().flat_map(|diagnostic| &diagnostic.related);
            let may_have_moved = changed.contains(&file)
                || related.any(|related| changed.contains(&related.location.file));
            let is_same = |old: &Vec<Diagnostic>| old.iter().eq(diagnostics.iter().copied());
            let kept = before.remove(&uri).filter(|old| !may_have_moved && is_same(old));
            let shown = kept.unwrap_or_else(|| {
                let converted = diagnostics.iter().map(|found| converter.diagnostic(found));
                let version = converter.version(file);
                outbox.publish(PublishDiagnosticsParams::new(
                    uri.clone(),
                    converted.collect(),
                    version,
                ));
                diagnostics.iter().copied().cloned().collect()
            });
            self.on_screen.insert(uri, shown);
        }
        for uri in before.into_keys() {
            outbox.publish(PublishDiagnosticsParams::new(uri, Vec::new(), None));
        }
    }
}
