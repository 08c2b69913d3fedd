//! Turns the parser's complaint into the mistake that a person made.
//!
//! The parser's own words are never shown: they describe its state, and may quote a secret.

use granit_parser::ErrorKind;

use crate::diagnostic::{Code, Problem, Span};

/// Returns `None` for a word that is no known key, and otherwise whether its value may be shown.
pub type KeyLookup<'a> = &'a dyn Fn(&str) -> Option<bool>;

const QUOTE_IT: &str = "quote this value with single quotes, and double any `'` within it";

pub struct Fault {
    pub span: Span,
    pub problem: Box<Problem>,
    /// The span holds a marker that we recognised, and so no secret.
    is_harmless: bool,
}

impl Fault {
    pub fn new(span: Span, problem: Problem) -> Self {
        Self { span, problem: Box::new(problem), is_harmless: false }
    }

    pub fn at(text: &str, offset: usize, problem: Problem) -> Self {
        Self::new(Span::rest_of_line(text, offset), problem)
    }

    fn at_marker(text: &str, offset: usize, marker: &str, problem: Problem) -> Self {
        let mut fault = Self::at(text, offset, problem);
        fault.span.end = offset + marker.len();
        fault.is_harmless = true;
        fault
    }
}

#[derive(Clone, Copy)]
struct Line<'a> {
    start: usize,
    text: &'a str,
}

impl<'a> Line<'a> {
    fn indent(self) -> &'a str {
        let width = self.text.len() - self.text.trim_start().len();
        self.text.get(..width).unwrap_or_default()
    }

    /// What follows the indentation and any list hyphens, and where that starts.
    fn body(self) -> (usize, &'a str) {
        let mut body = self.text.trim_start();
        while let Some(item) = body.strip_prefix("- ") {
            body = item.trim_start();
        }
        (self.start + self.text.len() - body.len(), body.trim_end())
    }

    /// What follows the key, if the line has one.
    fn value(self) -> &'a str {
        let body = self.body().1;
        let value = body.split_once(": ").map(|(_, value)| value.trim_start());
        value.unwrap_or(if body.ends_with(':') { "" } else { body })
    }

    fn fault(self, text: &str, code: Code, message: &str, help: &str) -> Fault {
        Fault::at(text, self.body().0, Problem::new(code, message, help))
    }
}

/// The lines that are neither blank nor a comment.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let with_starts = text.split('\n').scan(0, |next, text| {
        let start = std::mem::replace(next, *next + text.len() + 1);
        Some(Line { start, text })
    });
    with_starts.filter(|line| !line.text.trim().is_empty() && !line.text.trim().starts_with('#'))
}

/// No-break spaces, from a web page or a chat, look like indentation and parse as part of a key.
pub fn no_break_indentation(text: &str) -> Option<Fault> {
    let mut suspects = lines(text).filter(|line| !line.indent().is_ascii());
    let line = suspects.find(|line| line.text.contains(':') || line.text.contains("- "))?;
    Some(line.fault(
        text,
        Code::Indentation,
        "this line is indented with no-break spaces, which YAML does not count",
        "replace them with ordinary spaces, here and in the lines below",
    ))
}

pub fn explain(text: &str, offset: usize, kind: &ErrorKind, keys: KeyLookup<'_>) -> Fault {
    let so_far = || lines(text).take_while(move |line| line.start <= offset);
    let (previous, line) = so_far().fold((None, None), |(_, last), line| (last, Some(line)));
    let Some(line) = line else {
        return Fault::at(text, offset, general(kind));
    };
    so_far()
        .find_map(|line| stray_line(text, line))
        .or_else(|| tab(text, line))
        // A tab ends a plain value on the line above, and that is where the parser points.
        .or_else(|| tab(text, lines(text).find(|next| next.start > line.start)?))
        .or_else(|| template(text, line))
        .or_else(|| open_quote(text, kind, so_far()))
        .or_else(|| {
            [Some(line), previous]
                .into_iter()
                .flatten()
                .find_map(|line| missing_space(text, line, keys))
        })
        .or_else(|| misindented(text, line, previous, kind))
        .unwrap_or_else(|| {
            // A fault at the end of the file is shown on the last line that has something on it.
            let last = line.start + line.text.trim_end().len().saturating_sub(1);
            Fault::at(text, offset.min(last), general(kind))
        })
}

/// Finds a line that a shell, git, Markdown or a template engine was meant to consume.
fn stray_line(text: &str, line: Line<'_>) -> Option<Fault> {
    let content = line.text.trim();
    let starts = |markers: &[&'static str]| {
        markers.iter().copied().find(|marker| content.starts_with(marker))
    };
    let (marker, code, message, help) = if ["EOF", "EOT", "EOL", "END"].contains(&content) {
        let message = format!("a stray `{content}`, the end of a shell here-document");
        (content, Code::StrayText, message, "delete this line")
    } else if let Some(marker) = starts(&["cat <<", "cat >", "$ cat ", "```"]) {
        let message = "a shell command or Markdown fence was copied with the YAML".to_owned();
        (marker, Code::StrayText, message, "delete this line")
    } else if let Some(marker) = starts(&["<<<<<<<", ">>>>>>>"]) {
        let message = "a merge-conflict marker".to_owned();
        (marker, Code::StrayText, message, "resolve the conflict and delete its markers")
    } else if line.indent().is_empty() && is_variable(content) {
        let message = format!("`{content}` is a shell variable that was never expanded");
        (content, Code::Placeholder, message, "render the template first, or delete this line")
    } else {
        let message = "this file is a template that has not been rendered".to_owned();
        let help = "render it first, and give capvgen the result";
        (starts(&["{%", "{{", "{#", "%{", "<%"])?, Code::Placeholder, message, help)
    };
    let offset = line.start + line.indent().len();
    Some(Fault::at_marker(text, offset, marker, Problem::new(code, message, help)))
}

/// Whether the text is `$NAME` or `${NAME}`.
fn is_variable(text: &str) -> bool {
    let name =
        text.strip_prefix('$').map(|rest| rest.trim_start_matches('{').trim_end_matches('}'));
    name.is_some_and(|name| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_')
    })
}

fn tab(text: &str, line: Line<'_>) -> Option<Fault> {
    let before_body = line.text.get(..line.body().0 - line.start)?;
    let at = before_body.find('\t')?;
    let message = "a tab is used for indentation, which YAML does not allow";
    let problem = Problem::new(Code::Tab, message, "indent with spaces");
    let mut fault = Fault::at(text, line.start + at, problem);
    fault.span.end = fault.span.start + 1;
    Some(fault)
}

fn template(text: &str, line: Line<'_>) -> Option<Fault> {
    (line.value().contains("{{") && line.value().contains("}}")).then(|| {
        let message = "this line holds a template expression that has not been rendered";
        let help = "render the template first, and give capvgen the result";
        line.fault(text, Code::Placeholder, message, help)
    })
}

/// The parser notices a missing quote lines later, where the next one closes it.
fn open_quote<'a>(
    text: &str,
    kind: &ErrorKind,
    lines: impl Iterator<Item = Line<'a>>,
) -> Option<Fault> {
    use ErrorKind as K;
    let (K::UnclosedQuotedScalar
    | K::InvalidQuotedScalarIndent
    | K::DocumentIndicatorInQuotedScalar
    | K::InvalidTrailingSingleQuotedScalar
    | K::InvalidTrailingDoubleQuotedScalar) = kind
    else {
        return None;
    };
    let opens = |line: &Line<'_>, quote: char| {
        line.value().strip_prefix(quote).is_some_and(|rest| !rest.contains(quote))
    };
    let line = lines.filter(|line| opens(line, '\'') || opens(line, '"')).last()?;
    let message = "the quote that opens this value is never closed";
    Some(line.fault(text, Code::Syntax, message, "add the closing quote"))
}

fn missing_space(text: &str, line: Line<'_>, keys: KeyLookup<'_>) -> Option<Fault> {
    let (key, rest) = line.body().1.split_once(':')?;
    (keys(key).is_some() && rest.starts_with(|c: char| c != ' ' && c != '\t')).then(|| {
        let found = if rest.starts_with(char::is_whitespace) { "a no-break" } else { "no" };
        let message = format!("there is {found} space after the colon of `{key}`");
        line.fault(text, Code::Syntax, &message, "put an ordinary space after the colon")
    })
}

fn misindented(
    text: &str,
    line: Line<'_>,
    previous: Option<Line<'_>>,
    kind: &ErrorKind,
) -> Option<Fault> {
    use ErrorKind as K;
    let column = |line: Line<'_>| line.body().0 - line.start;
    let under_a_value =
        previous.is_some_and(|above| column(line) > column(above) && !above.value().is_empty());
    let message = match kind {
        K::MappingValueNotAllowed | K::InvalidSimpleKey if under_a_value => {
            "this line is indented under a key that already has a value"
        }
        K::ExpectedBlockMappingKey
        | K::ExpectedBlockSequenceEntry
        | K::InvalidIndentation
        | K::InvalidBlockScalarIndent => "the indentation of this line matches no level above it",
        _ => return None,
    };
    let help =
        "line it up with the keys or items that it belongs among; if it is, check the line above";
    Some(line.fault(text, Code::Indentation, message, help))
}

fn general(kind: &ErrorKind) -> Problem {
    use ErrorKind as K;
    let (message, help) = match kind {
        K::MappingValueNotAllowed | K::InvalidColonPlacement => {
            ("this value holds a colon and a space, so YAML takes it for a key", QUOTE_IT)
        }
        K::UnknownAnchor | K::MissingAnchorOrAliasName => (
            "a value that starts with `*` is an alias, and no anchor above has this name",
            "define the anchor first; or, if this is text, quote this value",
        ),
        K::UnknownQuotedScalarEscape | K::InvalidQuotedScalarHexEscape => {
            ("between double quotes a backslash starts an escape, and this is none", QUOTE_IT)
        }
        K::InvalidTrailingSingleQuotedScalar | K::InvalidTrailingDoubleQuotedScalar => {
            ("text follows the closing quote of this value", QUOTE_IT)
        }
        K::SimpleKeyExpected | K::InvalidSimpleKey => (
            "this line is neither `key: value` nor a list item",
            "give a key its colon and an item a plain `- `; indent a line that continues a value",
        ),
        K::BlockSequenceEntryNotAllowed => (
            "a list item cannot start here",
            "start it on a line of its own; or, if this is text, quote this value",
        ),
        K::UnclosedFlowCollection { .. }
        | K::MismatchedFlowCollectionEnd { .. }
        | K::MisplacedFlowCollectionEnd
        | K::UnexpectedEofFlowMapping
        | K::UnexpectedEofFlowSequence
        | K::ExpectedFlowMappingSeparator
        | K::ExpectedFlowSequenceSeparator => (
            "a bracket or brace is not closed, or a comma is missing",
            "match each `[` and `{` on or above this line, and separate their items with commas",
        ),
        K::TabNotAllowed | K::TabInBlockIndentation | K::TabInIndentation | K::TabInPlainScalar => {
            return Problem::new(Code::Tab, "YAML does not allow a tab here", "use spaces");
        }
        _ => (
            "this is not valid YAML",
            "check the indentation, and quote this value if it starts with punctuation",
        ),
    };
    Problem::new(Code::Syntax, message, help)
}

/// The parts of the faulty line that may be shown, when there is no tree to say what it holds.
pub fn harmless_parts(text: &str, fault: &Fault, keys: KeyLookup<'_>) -> Vec<Span> {
    let part = |start: usize, length: usize| Span { start, end: start + length, ..fault.span };
    if fault.is_harmless {
        return vec![fault.span];
    }
    let line = lines(text).take_while(|line| line.start <= fault.span.start).last();
    let Some((start, body)) = line.map(Line::body) else {
        return Vec::new();
    };
    let Some((key, rest)) = body.split_once(':') else {
        return Vec::new();
    };
    let value = rest.trim_start();
    let is_simple = value.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
    match keys(key) {
        Some(true) if is_simple => {
            vec![part(start, key.len()), part(start + body.len() - value.len(), value.len())]
        }
        Some(_) => vec![part(start, key.len())],
        None => Vec::new(),
    }
}
