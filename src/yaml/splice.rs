//! Makes edits in a file as it is stored, so that no other byte changes.

use encoding_rs::{UTF_16BE, UTF_16LE};

use super::decode::encoding_of;
use crate::diagnostic::Edit;

/// The new bytes, and how many edits were made. One that does not find its text there, as when
/// two are at one place, is left out.
pub fn splice(bytes: &[u8], edits: &[Edit]) -> (Vec<u8>, usize) {
    let encoding = encoding_of(bytes);
    let mut text = encoding.decode_without_bom_handling(bytes).0.into_owned();
    let is_line_end =
        |(at, end): &(usize, &str)| *end == "\n" || text.as_bytes().get(at + 1) != Some(&b'\n');
    let first = text.len() - text.trim_start_matches('\u{feff}').len();
    let later = text.match_indices(['\n', '\r']).filter(is_line_end).map(|(at, _)| at + 1);
    let starts: Vec<usize> = [first].into_iter().chain(later).collect();
    let locate = |edit: &Edit| {
        let start = *starts.get((edit.line as usize).checked_sub(1)?)?;
        let (within, _) =
            text.get(start..)?.char_indices().nth((edit.column as usize).checked_sub(1)?)?;
        text.get(start + within..)?.starts_with(&edit.replaced).then_some(start + within)
    };
    let mut located: Vec<(usize, &Edit)> =
        edits.iter().filter_map(|it| Some((locate(it)?, it))).collect();
    located.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
    located.dedup_by_key(|(at, _)| *at);
    for (at, edit) in &located {
        text.replace_range(*at..at + edit.replaced.len(), &edit.replacement);
    }
    // The standard that encoding_rs follows has no encoder for UTF-16.
    let spliced = match encoding {
        it if it == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        it if it == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    };
    (spliced, located.len())
}
