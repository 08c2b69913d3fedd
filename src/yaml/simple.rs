//! Writes a document that needs no escape and no folding, as nearly every manifest is.
//!
//! libyaml weighs each character several times, which was the largest cost of a run. Its output is
//! the rule: whatever is in doubt here is left to it, and a test holds the two to the same bytes.

use serde_json::{Map, Value};

use super::{order, plain};

/// libyaml writes a longer key after a `?`.
const LONGEST_KEY: usize = 128;

/// What Go writes if it folds lines at `width`, or `None` if the document is not simple.
pub fn document(value: &Value, width: usize) -> Option<String> {
    let mut writer = Writer { text: String::with_capacity(1024), width };
    writer.mapping(value.as_object().filter(|map| !map.is_empty())?, 0)?;
    writer.text.push('\n');
    writer.text.shrink_to_fit();
    Some(writer.text)
}

/// Each method starts where the text ends, and leaves its last line open.
struct Writer {
    text: String,
    width: usize,
}

impl Writer {
    fn mapping(&mut self, map: &Map<String, Value>, indent: usize) -> Option<()> {
        let mut entries: Vec<(&String, &Value)> = map.iter().collect();
        entries.sort_by(|a, b| order::natural(a.0, b.0));
        for (index, (key, value)) in entries.into_iter().enumerate() {
            if key.is_empty() || key.len() > LONGEST_KEY {
                return None;
            }
            if index > 0 {
                self.new_line(indent);
            }
            self.string(key)?;
            self.text.push(':');
            let inner = if value.is_array() { indent } else { indent + 2 };
            match value {
                Value::Object(map) if !map.is_empty() => self.new_line(inner),
                Value::Array(items) if !items.is_empty() => self.new_line(inner),
                _ => self.text.push(' '),
            }
            self.value(value, inner)?;
        }
        Some(())
    }

    fn value(&mut self, value: &Value, indent: usize) -> Option<()> {
        match value {
            Value::String(text) => self.string(text)?,
            Value::Object(map) if !map.is_empty() => self.mapping(map, indent)?,
            Value::Array(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.new_line(indent);
                    }
                    self.text.push_str("- ");
                    self.value(item, indent + 2)?;
                }
            }
            other => self.text.push_str(&other.to_string()),
        }
        Some(())
    }

    fn string(&mut self, text: &str) -> Option<()> {
        if !has_no_indicator(text) {
            return None;
        }
        let quote = if plain::needs_quotes(text) { "\"" } else { "" };
        self.text.extend([quote, text, quote]);
        // A line folds only at a space.
        let line = || self.text.rsplit('\n').next().unwrap_or_default();
        (!text.contains(' ') || line().len() <= self.width).then_some(())
    }

    fn new_line(&mut self, indent: usize) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n(' ', indent));
    }
}

/// Whether no character of the text can be read as YAML's syntax.
fn has_no_indicator(text: &str) -> bool {
    let is_safe = |byte: &u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'.' | b'-' | b'_' | b':' | b' ');
    let bytes = text.as_bytes();
    bytes.iter().all(is_safe)
        && !matches!(bytes, [b'.' | b'-' | b':' | b' ', ..] | [.., b':' | b' '])
        && !(bytes.contains(&b' ') && text.contains(": "))
}
