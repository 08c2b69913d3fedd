//! Small helpers for the wording of messages.

use std::borrow::Cow;
use std::fmt::Display;

/// Edit distance is quadratic, and no name is this long.
const LONGEST_COMPARED: usize = 300;

fn similarity(a: &str, b: &str) -> f64 {
    if a.len().max(b.len()) > LONGEST_COMPARED {
        return 0.0;
    }
    strsim::normalized_damerau_levenshtein(&a.to_lowercase(), &b.to_lowercase())
}

/// The candidates, the most similar first; ties keep their order.
fn ranked<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<(f64, &'a str)> {
    let scored = candidates.into_iter().map(|candidate| (similarity(name, candidate), candidate));
    let mut ranked: Vec<(f64, &str)> = scored.collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked
}

/// The candidate that `name` is probably a misspelling of.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let best = ranked(name, candidates).into_iter().next();
    best.filter(|(score, _)| *score >= 0.65).map(|(_, candidate)| candidate)
}

pub fn did_you_mean<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    closest(name, candidates).map(|meant| format!("did you mean `{meant}`?"))
}

/// A remedy that offers up to three of the nearest names, however far off, and another way out.
pub fn choose<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    otherwise: &str,
) -> String {
    let nearest = ranked(name, candidates).into_iter().take(3);
    match quoted_list(nearest.map(|(_, candidate)| candidate), "or") {
        list if list.is_empty() => otherwise.to_owned(),
        list => format!("did you mean {list}? If not, {otherwise}"),
    }
}

/// Joins items as in `a, b and c`.
pub fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => items.concat(),
    }
}

/// Joins the first items and counts the rest, as in `a, b and 3 more`.
pub fn some_of(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let named = Vec::from_iter(items.by_ref().take(most).map(|item| item.to_string()));
    let more = Some(items.count()).filter(|rest| *rest > 0).map(|rest| format!("{rest} more"));
    list(named.into_iter().chain(more), "and")
}

pub fn quoted_list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    list(items.into_iter().map(|item| format!("`{item}`")), conjunction)
}

/// Counts a noun, as in `1 machine`, `2 machines` and `2 addresses`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// Groups the digits, as in `20,000`.
pub fn thousands(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        higher => format!("{},{:03}", thousands(higher), number % 1000),
    }
}

pub fn memory(mebibytes: u64) -> String {
    match mebibytes % 1024 {
        0 => format!("{} GiB", mebibytes / 1024),
        _ => format!("{mebibytes} MiB"),
    }
}

/// Whether a terminal would obey this character, or hide it.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The text with its invisible characters escaped, and so on one line.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_invisible(c) {
            escaped.extend(c.escape_default());
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// Escapes the invisible characters of JSON or YAML that has them only between double quotes. There
/// `\u202e` means the same, and a terminal will not obey it.
pub fn escape_invisible(text: String) -> String {
    let is_hazard = |c: char| c != '\n' && is_invisible(c);
    let escape =
        |c: char| if is_hazard(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    if text.contains(is_hazard) { text.chars().map(escape).collect() } else { text }
}

/// Indented JSON that is safe to print, with its final line end.
pub fn json(value: &impl serde::Serialize) -> String {
    escape_invisible(serde_json::to_string_pretty(value).unwrap_or_default()) + "\n"
}
