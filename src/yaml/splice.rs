//! Makes edits in a file as it is stored, so that no other byte changes.

use std::collections::BTreeMap;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::diagnostic::Edit;

/// Returns the new bytes, and how many edits were made. An edit is left out if the text that it
/// replaces is not at its place, or if another edit wants something else there.
pub fn splice(bytes: &[u8], edits: &[Edit]) -> (Vec<u8>, usize) {
    let (text, encoding, _) = UTF_8.decode(bytes);
    let mut text = text.into_owned();
    let line_starts = line_starts(&text);
    let mut by_offset: BTreeMap<usize, Vec<&Edit>> = BTreeMap::new();
    for edit in edits {
        if let Some(offset) = offset_of(edit, &text, &line_starts) {
            by_offset.entry(offset).or_default().push(edit);
        }
    }

    let mut made = 0;
    for (offset, mut edits) in by_offset.into_iter().rev() {
        edits.dedup();
        // An edit further on may overlap this one, and have changed its text.
        if let [edit] = edits[..]
            && text.get(offset..).is_some_and(|rest| rest.starts_with(&edit.replaced))
        {
            text.replace_range(offset..offset + edit.replaced.len(), &edit.replacement);
            made += 1;
        }
    }
    if Encoding::for_bom(bytes).is_some() {
        text.insert(0, '\u{feff}');
    }
    (encode(text, encoding), made)
}

/// A line ends in `\n`, `\r\n` or `\r`.
fn line_starts(text: &str) -> Vec<usize> {
    let first = text.len() - text.trim_start_matches('\u{feff}').len();
    let ends_line =
        |(at, end): &(usize, &str)| *end == "\n" || text.as_bytes().get(at + 1) != Some(&b'\n');
    let later = text.match_indices(['\n', '\r']).filter(ends_line).map(|(at, _)| at + 1);
    [first].into_iter().chain(later).collect()
}

fn offset_of(edit: &Edit, text: &str, line_starts: &[usize]) -> Option<usize> {
    let start = *line_starts.get((edit.line as usize).checked_sub(1)?)?;
    let (within, _) =
        text.get(start..)?.char_indices().nth((edit.column as usize).checked_sub(1)?)?;
    text.get(start + within..)?.starts_with(&edit.replaced).then_some(start + within)
}

/// The standard that encoding_rs follows has no encoder for UTF-16.
fn encode(text: String, encoding: &Encoding) -> Vec<u8> {
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.into_bytes()
    }
}
