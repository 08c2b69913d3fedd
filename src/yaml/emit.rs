//! Drives libyaml, from which Go's emitter descends, with Go's key order and quoting.

use std::fmt::Write;

use libyaml_safer::{Emitter, Encoding, Event, MappingStyle, ScalarStyle, SequenceStyle};
use serde_json::Value;

use super::{order, plain, simple};
use crate::diagnostic::words;

/// The width of `\U0001F600`.
const ESCAPE_WIDTH: usize = 10;

/// How one kind of document is written.
struct Format<'a> {
    key: fn(&str) -> Event,
    value: &'a dyn Fn(&str) -> Event,
    /// Keys that come before the others, in this order.
    leading: &'a [&'a str],
    /// The column at which lines fold. They never do if it is negative.
    width: i32,
}

const GO: Format<'static> = Format { key: string, value: &string, leading: &[], width: 80 };

/// One YAML document, as `sigs.k8s.io/yaml` would write it.
pub fn to_string(object: &Value) -> String {
    simple::document(object, GO.width.unsigned_abs() as usize)
        .unwrap_or_else(|| document(object, &GO))
}

/// One YAML document for people: no line is folded, and nothing invisible is left unescaped.
pub fn to_readable_string(object: &Value, leading: &[&str]) -> String {
    let format = Format { key: visible, value: &visible, leading, width: -1 };
    words::escape_invisible(document(object, &format))
}

/// One YAML document for a reader of any dialect: each string is quoted, and tagged if need be.
pub fn to_quoted_string(object: &Value, tag: fn(&str) -> Option<&'static str>) -> String {
    let quoted = |text: &str| {
        let (tag, style) = (tag(text), ScalarStyle::DoubleQuoted);
        Event::scalar(None, tag, &widen_astral(text), tag.is_none(), tag.is_none(), style)
    };
    words::escape_invisible(document(object, &Format { key: visible, value: &quoted, ..GO }))
}

#[expect(clippy::expect_used, reason = "the events are balanced and the output is memory")]
fn document(value: &Value, format: &Format<'_>) -> String {
    let mut bytes = Vec::new();
    emit_document(value, format, &mut bytes).expect("a well-formed document");
    let text = String::from_utf8(bytes).expect("UTF-8, as requested");
    if text.is_ascii() { text } else { escape_astral(&text) }
}

fn emit_document(
    value: &Value,
    format: &Format<'_>,
    bytes: &mut Vec<u8>,
) -> libyaml_safer::Result<()> {
    let mut emitter = Emitter::new();
    emitter.set_output_string(bytes);
    emitter.set_width(format.width);
    emitter.set_unicode(true);
    emitter.emit(Event::stream_start(Encoding::Utf8))?;
    emitter.emit(Event::document_start(None, &[], true))?;
    emit_value(value, format, &mut emitter)?;
    // This flushes. Ending the stream too could add a `...` that Go does not write.
    emitter.emit(Event::document_end(true))
}

fn emit_value(
    value: &Value,
    format: &Format<'_>,
    emitter: &mut Emitter<'_>,
) -> libyaml_safer::Result<()> {
    match value {
        Value::String(text) => emitter.emit((format.value)(text)),
        Value::Array(items) => {
            emitter.emit(Event::sequence_start(None, None, true, SequenceStyle::Block))?;
            for item in items {
                emit_value(item, format, emitter)?;
            }
            emitter.emit(Event::sequence_end())
        }
        Value::Object(map) => {
            let mut entries: Vec<(&String, &Value)> = map.iter().collect();
            let rank = |key: &str| {
                format.leading.iter().position(|first| *first == key).unwrap_or(usize::MAX)
            };
            entries
                .sort_by(|a, b| rank(a.0).cmp(&rank(b.0)).then_with(|| order::natural(a.0, b.0)));
            emitter.emit(Event::mapping_start(None, None, true, MappingStyle::Block))?;
            for (key, value) in entries {
                emitter.emit((format.key)(key))?;
                emit_value(value, format, emitter)?;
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

/// Puts text that holds anything invisible between double quotes, where it can be escaped.
fn visible(text: &str) -> Event {
    if text.contains(|c| c != '\n' && words::is_invisible(c)) {
        scalar(&widen_astral(text), ScalarStyle::DoubleQuoted)
    } else {
        string(text)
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn text() -> impl Strategy<Value = String> {
        prop_oneof![
            20 => "[a-bnyN0-1/][a-b0-1/._-]{0,6}",
            4 => "[ab0/._: -]{0,4}",
            2 => "a{60,80} b{1,4}",
            1 => "a{126,130}",
            1 => "[ -~]{0,3}",
        ]
    }

    fn value() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            6 => text().prop_map(Value::from),
            1 => any::<i64>().prop_map(Value::from),
            1 => any::<Option<bool>>().prop_map(Value::from),
        ];
        leaf.prop_recursive(4, 12, 3, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec((text(), inner), 0..3).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(4096))]

        #[test]
        fn a_simple_document_has_the_bytes_that_libyaml_writes(key in text(), value in value()) {
            let object = json!({ key: value });
            prop_assert_eq!(to_string(&object), document(&object, &GO));
        }
    }
}
