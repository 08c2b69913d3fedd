//! A file that is parsed once, however many clusters have it among their layers.

use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Origin, Report, SourceId};
use crate::input::file_kind::FileKind;
use crate::input::schema::Shape;
use crate::yaml::{self, Document, Parsed, limits};

pub struct SharedText {
    text: Arc<str>,
    /// This is `None` if the text does not parse.
    parsed: OnceLock<Option<Parsed>>,
    suits_go: OnceLock<bool>,
}

/// A shared text, as one cluster's report knows it.
#[derive(Clone)]
pub struct LayerFile {
    pub source: SourceId,
    shared: Arc<SharedText>,
}

impl SharedText {
    pub fn new(text: Arc<str>) -> Self {
        Self { text, parsed: OnceLock::new(), suits_go: OnceLock::new() }
    }
}

impl LayerFile {
    pub fn add(name: &str, shared: &Arc<SharedText>, report: &mut Report) -> Self {
        let source = report.sources.add(name, Arc::clone(&shared.text), Origin::File);
        Self { source, shared: Arc::clone(shared) }
    }

    /// A file that the report has already, and that no other cluster shares.
    pub(in crate::input) fn of(source: SourceId, report: &Report) -> Self {
        Self { source, shared: Arc::new(SharedText::new(report.sources.text(source))) }
    }

    /// Its documents, in which every span names this file.
    pub(in crate::input) fn documents(
        &self,
        kind: FileKind,
        shape: &Shape,
        report: &mut Report,
    ) -> Option<Vec<Document>> {
        let SharedText { text, parsed, .. } = &*self.shared;
        match parsed.get_or_init(|| Parsed::of(text, limits::CONFIG_BYTES)) {
            Some(parsed) if !parsed.is_empty() => Some(parsed.documents(self.source, report)),
            // The usual reader says what is wrong with it.
            _ => kind.documents(self.source, shape, report),
        }
    }

    pub(in crate::input) fn check_go_can_read(&self, report: &mut Report) {
        if !self.shared.suits_go.get_or_init(|| yaml::go_can_read(&self.shared.text)) {
            yaml::check_go_can_read(self.source, report);
        }
    }
}
