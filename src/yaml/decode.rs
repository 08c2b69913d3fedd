//! The encodings and line ends that editors save files in.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::limits::MIB;
use crate::diagnostic::{Code, Origin, Problem, Report, SourceId, Span};

/// Adds a file to the report's sources, as UTF-8 with `\n` for line ends.
pub fn decode(name: &str, bytes: &[u8], limit: usize, report: &mut Report) -> Option<SourceId> {
    if bytes.len() > limit {
        report.push_for_file(name, too_large(limit));
        return None;
    }
    match to_text(bytes) {
        Ok(text) => Some(report.sources.add(name, text, Origin::File)),
        Err(readable) => {
            let span = Span::rest_of_line(&readable, readable.len());
            let source = report.sources.add(name, readable, Origin::File);
            let place = report.sources.at(source, span);
            let message = "this line is not text in UTF-8 or UTF-16";
            report.add(Code::Encoding, place, message, "save the file as UTF-8");
            None
        }
    }
}

pub fn too_large(limit: usize) -> Problem {
    let message = format!("the file is larger than the limit of {} MiB", limit / MIB);
    Problem::new(Code::LimitExceeded, message, "check that this is the file that you meant to give")
}

/// By the byte-order mark. Without one, UTF-16 shows in the NUL beside its first letter.
pub(super) fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((marked, _)), _) => marked,
        (None, [1..=127, 0, ..]) => UTF_16LE,
        (None, [0, 1..=127, ..]) => UTF_16BE,
        (None, _) => UTF_8,
    }
}

/// The error is the text up to the first byte that could not be read.
pub fn to_text(bytes: &[u8]) -> Result<Arc<str>, Arc<str>> {
    let (text, is_malformed) = encoding_of(bytes).decode_without_bom_handling(bytes);
    // The parser would take a NUL for the end of the file, and ignore what follows.
    let fault = text.find(|c| c == '\0' || is_malformed && c == char::REPLACEMENT_CHARACTER);
    let (whole, text) = (fault.is_none(), fault.and_then(|at| text.get(..at)).unwrap_or(&text));
    let text = text.trim_start_matches('\u{feff}');
    let text = match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => Arc::from(text),
    };
    if whole { Ok(text) } else { Err(text) }
}
