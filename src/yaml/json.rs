//! JSON that a program wrote, which may be large and need not remember its places.

use serde::Deserialize;
use serde_json::Value;

use super::limits::NESTING;
use super::parse::too_deep;
use crate::diagnostic::{Code, Problem, Report, SourceId, Span};

pub struct Refusal {
    span: Span,
    problem: Box<Problem>,
    pub is_past_limit: bool,
}

impl Refusal {
    pub fn report(self, source: SourceId, report: &mut Report) {
        let place = report.sources.at(source, self.span);
        report.push(place, *self.problem);
    }
}

/// Reads each of the values that follow one another in the text. `noun` says what the text should
/// be, for a message.
pub fn values<'a, T: Deserialize<'a>>(text: &'a str, noun: &str) -> Result<Vec<T>, Refusal> {
    if let Some(offset) = past_nesting_limit(text) {
        let span = Span::rest_of_line(text, offset);
        return Err(Refusal { span, problem: too_deep().into(), is_past_limit: true });
    }
    let parsed: Result<_, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    // Only the position of the parser's error is used: its words may quote a secret.
    parsed.map_err(|error| {
        let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let message = if error.is_eof() {
            format!("the file ends in the middle of {noun}")
        } else {
            format!("this is not the JSON of {noun}")
        };
        Refusal {
            span: Span::rest_of_line(text, offset.min(text.trim_end().len().saturating_sub(1))),
            problem: Box::new(Problem::new(
                Code::Syntax,
                message,
                "use the file just as the program wrote it",
            )),
            is_past_limit: false,
        }
    })
}

/// The value of a key in any letter case, as Go reads JSON.
pub fn field<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    Some(object.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?.1)
}

fn past_nesting_limit(text: &str) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0usize, false, false);
    text.bytes().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > NESTING
    })
}
