//! Finds valid YAML that the installer refuses. Its library, go-yaml, reads a part of YAML 1.1.

use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, StructureStyle, Tag};

use super::Plain;
use super::parse::{self, binary, standard_tag};
use crate::diagnostic::{Code, Problem, Report, SourceId, Span};

/// Something that go-yaml refuses, at a byte offset.
struct Refusal {
    offset: usize,
    what: &'static str,
    help: &'static str,
}

/// Reports the first such thing in a text that has been parsed. The installer stops there too.
pub fn check_go_can_read(source: SourceId, report: &mut Report) {
    let text = report.sources.text(source);
    if let Some(Refusal { offset, what, help }) = first_refusal(&text) {
        let place = report.sources.at(source, Span::rest_of_line(&text, offset));
        let message = format!("the installer cannot read {what}");
        report.push(place, Problem::new(Code::InstallerSyntax, message, help));
    }
}

pub fn go_can_read(text: &str) -> bool {
    first_refusal(text).is_none()
}

fn first_refusal(text: &str) -> Option<Refusal> {
    // Most files have none of these, and so are parsed only once.
    let may_be_refused = text.contains(['%', '\\', '\t', '!'])
        || text.contains(is_unwritable)
        || text.lines().any(|line| line.starts_with("---"));
    if !may_be_refused {
        return None;
    }
    directive(text).or_else(|| in_first_document(text))
}

fn directive(text: &str) -> Option<Refusal> {
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let mut words = line.split_whitespace();
        match words.next() {
            Some("%YAML") if words.next() == Some("1.1") => {}
            Some("%TAG") | None => {}
            Some(word) if word.starts_with('#') => {}
            Some(word) if word.starts_with('%') => {
                return Some(Refusal { offset, what: "this directive", help: "delete the line" });
            }
            Some(_) => break,
        }
        offset += line.len();
    }
    None
}

fn in_first_document(text: &str) -> Option<Refusal> {
    // Each open block collection has its column here. Within brackets there is none.
    let mut indents: Vec<Option<usize>> = Vec::new();
    let mut gap = Gap { bytes: 0..0, plain_indent: None };
    let mut document_start = 0;
    for next in Parser::new_from_str_with_options(text, parse::options()) {
        let (event, span) = next.ok()?;
        let bytes = span.byte_range().unwrap_or(0..0);
        let is_in_brackets = indents.last() == Some(&None);
        let mut plain_indent = None;
        match &event {
            Event::DocumentStart { .. } => {
                document_start = bytes.start;
                continue;
            }
            Event::DocumentEnd { .. } => break,
            Event::Scalar { .. } if indents.is_empty() => {
                let what = "past an empty first document";
                return Some(Refusal { offset: document_start, what, help: "delete this `---`" });
            }
            Event::Scalar { value, style, tag, .. } => {
                let written = text.get(bytes.clone()).unwrap_or_default();
                if let Some(refusal) = in_scalar(written, value, style, tag.as_deref()) {
                    return Some(Refusal { offset: bytes.start + refusal.offset, ..refusal });
                }
                if (style.is_literal() || style.is_folded())
                    && value.trim_start_matches('\n').starts_with('\t')
                    && let Some(refusal) = tab_after_header(text, gap.bytes.start)
                {
                    return Some(refusal);
                }
                if style.is_omitted() {
                    continue;
                } else if style.is_plain() {
                    plain_indent = indents.last().copied().flatten();
                }
            }
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                if *style == StructureStyle::Block && !is_in_brackets {
                    indents.push(Some(span.start.col()));
                    continue;
                }
                indents.push(None);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                indents.pop();
                if !is_in_brackets {
                    continue;
                }
            }
            Event::Alias { .. } => {}
            _ => continue,
        }
        gap.bytes.end = bytes.start;
        if !is_in_brackets && let Some(refusal) = gap.leading_tab(text) {
            return Some(refusal);
        }
        gap = Gap { bytes: bytes.end..bytes.end, plain_indent };
    }
    gap.bytes.end = text.len();
    gap.leading_tab(text)
}

/// The text between two values.
struct Gap {
    bytes: Range<usize>,
    /// The indentation of the collection, if the value before the gap is a plain scalar.
    plain_indent: Option<usize>,
}

impl Gap {
    /// go-yaml takes a tab only where no key could start. The one exception is the blank space after
    /// a plain scalar, as far as that scalar could go on in it.
    fn leading_tab(&self, text: &str) -> Option<Refusal> {
        let mut offset = self.bytes.start;
        let mut plain_indent = self.plain_indent;
        for line in text.get(self.bytes.clone())?.split_inclusive('\n') {
            let starts_line = offset == 0 || text.as_bytes().get(offset - 1) == Some(&b'\n');
            let leading = line.len() - line.trim_start_matches([' ', '-']).len();
            let (before, rest) = line.split_at(leading);
            let is_tolerated =
                !before.contains('-') && plain_indent.is_some_and(|indent| leading > indent);
            if starts_line && rest.starts_with('\t') && !is_tolerated {
                let help = "delete it, or use spaces";
                return Some(Refusal { offset: offset + leading, what: "a tab here", help });
            }
            if !line.trim().is_empty() {
                plain_indent = None;
            }
            offset += line.len();
        }
        None
    }
}

/// A block scalar's text can start with a tab only if its header, such as `|2`, gives the indentation.
fn tab_after_header(text: &str, key_end: usize) -> Option<Refusal> {
    let header_start = key_end + text.get(key_end..)?.find(['|', '>'])?;
    let rest = text.get(header_start..)?;
    if rest.split_whitespace().next()?.contains(|character: char| character.is_ascii_digit()) {
        return None;
    }
    let offset = header_start + rest.find('\t')?;
    Some(Refusal { offset, what: "a tab here", help: "delete it, or use spaces" })
}

/// The offset of the result counts from the start of `written`.
fn in_scalar(
    written: &str,
    value: &str,
    style: &ScalarStyle,
    tag: Option<&Tag>,
) -> Option<Refusal> {
    if value.contains(is_unwritable) {
        let what = "the control character in this value";
        return Some(Refusal { offset: 0, what, help: "delete it" });
    }
    if tag.and_then(standard_tag).is_some_and(|tag| !suits_tag(value, &tag)) {
        let what = "this value as the type that its tag names";
        return Some(Refusal { offset: 0, what, help: "delete the tag" });
    }
    if style.is_double_quoted() { unknown_escape(written) } else { None }
}

/// The installer turns its objects into JSON, which leaves these unescaped, and reads that as YAML,
/// which forbids them.
fn is_unwritable(character: char) -> bool {
    matches!(character, '\u{7f}'..='\u{84}' | '\u{86}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')
}

fn suits_tag(value: &str, tag: &str) -> bool {
    match (tag, Plain::of(value)) {
        ("null", Plain::Null) | ("bool", Plain::Bool(_)) => true,
        ("int" | "float", Plain::Integer(_)) | ("float", Plain::Float(_)) => true,
        ("null" | "bool" | "int" | "float" | "map" | "seq", _) => false,
        ("binary", _) => binary(value).is_some(),
        _ => true,
    }
}

/// Programs that write JSON use both of these escapes.
fn unknown_escape(written: &str) -> Option<Refusal> {
    let mut characters = written.char_indices();
    while let Some((offset, _)) = characters.find(|(_, character)| *character == '\\') {
        let code = written.get(offset + 2..offset + 6).map(|hex| u32::from_str_radix(hex, 16));
        match (characters.next()?.1, code) {
            ('/', _) => {
                return Some(Refusal { offset, what: "the escape `\\/`", help: "write `/` alone" });
            }
            ('u', Some(Ok(0xd800..=0xdfff))) => {
                let help = "write the character itself";
                return Some(Refusal { offset, what: "an escaped surrogate pair", help });
            }
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::first_refusal;

    /// go-yaml's scanner is a translation of libyaml's.
    fn libyaml_reads(text: &str) -> bool {
        let (mut parser, mut bytes) = (libyaml_safer::Parser::new(), text.as_bytes());
        parser.set_input_string(&mut bytes);
        parser.all(|event| event.is_ok())
    }

    #[test]
    fn a_tab_is_refused_wherever_libyaml_refuses_it() {
        let text = "# c\na: b\n\nc:\n  d: 'e'\n\n  f: g # h\n  # i\n  j:\n  - k\n  \n  - [l,\n    m]\n  \
                    - n: |\n      o\n\n    p: q\n     \n    r:\n\ns: \"t\n  u\"\n";
        let (mut accepted, mut refused) = (0, 0);
        for offset in 0..=text.len() {
            let edited = format!("{}\t{}", &text[..offset], &text[offset..]);
            if crate::yaml::quiet_root(&edited).is_some() {
                let is_read = libyaml_reads(&edited);
                assert_eq!(first_refusal(&edited).is_none(), is_read, "{edited:?}");
                *if is_read { &mut accepted } else { &mut refused } += 1;
            }
        }
        assert!(accepted > 20 && refused > 5, "{accepted} {refused}");
    }
}
