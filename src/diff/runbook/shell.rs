//! The words of a shell command. Users' text is never read as code.

use serde_json::Value;
use shell_quote::{Bash, QuoteRefExt};

use crate::diagnostic::words;

pub const OC: &str = "oc -n openshift-machine-api";
pub const MACHINE: &str = "machine.machine.openshift.io";
pub const WAIT: &str = "--timeout=1h";

/// Returns one word that a shell leaves as it is. Printable text stays easy to read, and any other
/// byte is escaped, so that a terminal neither obeys nor hides it.
pub fn quote(text: &str) -> String {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || b"_-./:=@,+".contains(&byte);
    if !text.is_empty() && text.bytes().all(is_bare) {
        text.to_owned()
    } else if text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) {
        format!("'{}'", text.replace('\'', r"'\''"))
    } else {
        text.as_bytes().quoted(Bash)
    }
}

pub fn quote_all(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Vec::from_iter(words.into_iter().map(|word| quote(word.as_ref()))).join(" ")
}

pub fn quote_json(value: &Value) -> String {
    quote(&value.to_string())
}

/// Waits for what `oc wait` cannot, and fails after the same hour.
pub fn poll(condition: &str) -> String {
    format!(
        "tries=360 && until {condition}; do ((--tries)) || break; sleep 10; done && {{ ((tries)) || ! echo 'The wait ran out.' >&2; }}"
    )
}

/// A comment that no text can break out of.
pub fn comment(text: &str) -> String {
    format!("# {}", words::printable(text)).trim_end().to_owned()
}
