//! The encodings and line ends that editors save files in.

use std::sync::Arc;

use crate::diagnostic::{Code, Origin, Problem, Report, SourceId, Span};
use crate::limits::MIB;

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

/// The error is the text up to the first byte that could not be read.
pub fn to_text(bytes: &[u8]) -> Result<Arc<str>, Arc<str>> {
    let (mut text, mut whole) = match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(bytes, u16::from_be_bytes),
        _ => {
            let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            (valid.to_owned(), valid.len() == bytes.len())
        }
    };
    // The parser would take a NUL for the end of the file, and ignore what follows.
    if let Some(nul) = text.find('\0') {
        text.truncate(nul);
        whole = false;
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    let text = Arc::from(text.trim_start_matches('\u{feff}'));
    if whole { Ok(text) } else { Err(text) }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, bool) {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        match decoded {
            Ok(c) => text.push(c),
            Err(_) => return (text, false),
        }
    }
    (text, odd.is_empty())
}
