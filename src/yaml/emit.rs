//! Drives libyaml, from which Go's emitter descends, with Go's key order and quoting.

use std::fmt::Write;

use libyaml_safer::{Emitter, Encoding, Event, MappingStyle, ScalarStyle, SequenceStyle};
use serde_json::Value;

use super::{order, plain};
use crate::diagnostic::words;

/// The width of `\U0001F600`.
const ESCAPE_WIDTH: usize = 10;

/// How one kind of document is written.
struct Manner<'a> {
    key: fn(&str) -> Event,
    value: &'a dyn Fn(&str) -> Event,
    /// Keys that come before the others, in this order.
    leading: &'a [&'a str],
    /// Where lines fold; never, if it is negative.
    width: i32,
}

const GO: Manner<'static> = Manner { key: string, value: &string, leading: &[], width: 80 };

/// One YAML document, as `sigs.k8s.io/yaml` would write it.
pub fn to_string(object: &Value) -> String {
    document(object, &GO)
}

/// One YAML document for people: no line is folded, and nothing invisible is left unescaped.
pub fn to_readable_string(object: &Value, leading: &[&str]) -> String {
    let manner = Manner { key: visible, value: &visible, leading, width: -1 };
    words::escape_invisible(document(object, &manner))
}

/// One YAML document for a reader of any dialect: each string is quoted, and tagged if need be.
pub fn to_quoted_string(object: &Value, tag: fn(&str) -> Option<&'static str>) -> String {
    let quoted = |text: &str| {
        let (tag, style) = (tag(text), ScalarStyle::DoubleQuoted);
        Event::scalar(None, tag, &widen_astral(text), tag.is_none(), tag.is_none(), style)
    };
    words::escape_invisible(document(object, &Manner { key: visible, value: &quoted, ..GO }))
}

#[expect(clippy::expect_used, reason = "the events are balanced and the output is memory")]
fn document(value: &Value, manner: &Manner<'_>) -> String {
    let mut bytes = Vec::new();
    emit_document(value, manner, &mut bytes).expect("a well-formed document");
    let text = String::from_utf8(bytes).expect("UTF-8, as requested");
    if text.is_ascii() { text } else { escape_astral(&text) }
}

fn emit_document(
    value: &Value,
    manner: &Manner<'_>,
    bytes: &mut Vec<u8>,
) -> libyaml_safer::Result<()> {
    let mut emitter = Emitter::new();
    emitter.set_output_string(bytes);
    emitter.set_width(manner.width);
    emitter.set_unicode(true);
    emitter.emit(Event::stream_start(Encoding::Utf8))?;
    emitter.emit(Event::document_start(None, &[], true))?;
    emit_value(value, manner, &mut emitter)?;
    // This flushes. Ending the stream too could add a `...` that Go does not write.
    emitter.emit(Event::document_end(true))
}

fn emit_value(
    value: &Value,
    manner: &Manner<'_>,
    emitter: &mut Emitter<'_>,
) -> libyaml_safer::Result<()> {
    match value {
        Value::String(text) => emitter.emit((manner.value)(text)),
        Value::Array(items) => {
            emitter.emit(Event::sequence_start(None, None, true, SequenceStyle::Block))?;
            for item in items {
                emit_value(item, manner, emitter)?;
            }
            emitter.emit(Event::sequence_end())
        }
        Value::Object(map) => {
            let mut entries: Vec<(&String, &Value)> = map.iter().collect();
            let rank =
                |key: &str| manner.leading.iter().position(|it| *it == key).unwrap_or(usize::MAX);
            entries
                .sort_by(|a, b| rank(a.0).cmp(&rank(b.0)).then_with(|| order::natural(a.0, b.0)));
            emitter.emit(Event::mapping_start(None, None, true, MappingStyle::Block))?;
            for (key, value) in entries {
                emitter.emit((manner.key)(key))?;
                emit_value(value, manner, emitter)?;
            }
            emitter.emit(Event::mapping_end())
        }
        other => emitter.emit(scalar(&other.to_string(), ScalarStyle::Plain)),
    }
}

fn scalar(text: &str, style: ScalarStyle) -> Event {
    Event::scalar(None, None, text, true, true, style)
}

/// Asks for the style that Go asks for; libyaml falls back to quotes where it must.
fn string(text: &str) -> Event {
    // YAML 1.1 and 1.2 disagree on whether the two separators break a line; escapes are safe.
    let needs_escape = |c: char| is_astral(c) || c == '\u{2028}' || c == '\u{2029}';
    if !text.is_ascii() && text.contains(needs_escape) {
        scalar(&widen_astral(text), ScalarStyle::DoubleQuoted)
    } else if text.contains('\n') {
        scalar(text, ScalarStyle::Literal)
    } else if plain::needs_quotes(text) {
        scalar(text, ScalarStyle::DoubleQuoted)
    } else {
        scalar(text, ScalarStyle::Plain)
    }
}

/// Between double quotes, where it can be escaped, if it holds anything invisible.
fn visible(text: &str) -> Event {
    match text.contains(|c| c != '\n' && words::is_invisible(c)) {
        true => scalar(&widen_astral(text), ScalarStyle::DoubleQuoted),
        false => string(text),
    }
}

fn is_astral(c: char) -> bool {
    c > '\u{ffff}'
}

/// Go escapes characters beyond U+FFFF, such as emoji, and libyaml does not. Each is repeated to
/// the width of its escape, so that lines fold where Go folds them, and replaced afterwards.
fn widen_astral(text: &str) -> String {
    text.chars()
        .flat_map(|c| std::iter::repeat_n(c, if is_astral(c) { ESCAPE_WIDTH } else { 1 }))
        .collect()
}

fn escape_astral(widened: &str) -> String {
    let mut text = String::with_capacity(widened.len());
    let mut chars = widened.chars();
    while let Some(c) = chars.next() {
        if is_astral(c) {
            let _ = write!(text, "\\U{:08X}", u32::from(c));
            chars.nth(ESCAPE_WIDTH - 2);
        } else {
            text.push(c);
        }
    }
    text
}
