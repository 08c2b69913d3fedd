//! Checks one value against its shape.

use serde_json::Value as Json;

use super::Shape;
use crate::diagnostic::{Code, Fix, Problem, masking, words};
use crate::model::placeholder;
use crate::yaml::{Node, Plain, Style, Value};

/// Refuses text that holds a secret, in a field that reaches a manifest.
pub fn stray_secret(text: &str) -> Option<Problem> {
    masking::holds_secret(text).then(|| {
        Problem::new(
            Code::StraySecret,
            "this value has a password or pull secret in it",
            "take the secret out; if it is from the next line, check the quotes and indentation",
        )
    })
}

pub fn is_refused_as_secret(text: &str, shape: &Shape) -> bool {
    let Shape::Text(Some(format)) = shape else { return false };
    text.contains('@') && format(text).is_err_and(|problem| problem.code() == Code::StraySecret)
}

pub fn unfilled(text: &str) -> Option<Problem> {
    placeholder::find(text).map(|found| {
        Problem::new(
            Code::Placeholder,
            format!("`{found}` is a placeholder that was never filled in"),
            "write the real value, or render the template first",
        )
    })
}

/// `""` is read as a value that is left out. The installer does that only for text.
pub fn empty_text(node: &Node, shape: &Shape) -> Option<Problem> {
    let takes_text =
        matches!(shape, Shape::Opaque | Shape::Secret | Shape::Text(_) | Shape::Choice(_));
    (node.text() == Some("") && !takes_text).then(|| {
        let message = format!("expected {}, found empty text", expected(shape));
        Problem::new(Code::InvalidOption, message, "fill it in, or remove the quotes")
    })
}

pub fn convert(text: &str, style: Style, shape: &Shape) -> Result<Json, Problem> {
    let meaning = Plain::of(text);
    match (shape, meaning) {
        // No shell or vCenter could pass a NUL on.
        _ if text.contains('\0') => {
            Err(Problem::new(Code::InvalidValue, "this value holds a NUL character", "remove it"))
        }
        (Shape::Text(Some(format)), _) => format(text).map(|()| text.into()),
        (Shape::Choice(choices), _) if !choices.contains(&text) => {
            Err(unknown_choice(text, choices))
        }
        (Shape::Integer { .. }, Plain::Integer(_)) | (Shape::Boolean, Plain::Bool(_))
            if style != Style::Plain =>
        {
            let message = format!("expected {}, found text in quotes", expected(shape));
            // Without its quotes, `010` would be eight.
            if matches!(meaning, Plain::Integer(_)) && Plain::alters(text) {
                let help = "write it in decimal digits, without quotes or a leading zero";
                return Err(Problem::new(Code::WrongType, message, help));
            }
            Err(Problem::new(Code::WrongType, message, "remove the quotes")
                .with_fix(Fix::Verbatim(text.to_owned())))
        }
        (Shape::Integer { min, max }, Plain::Integer(value)) => within(value, *min, *max),
        // JSON, through which the installer passes its input, writes 3.0 as 3.
        (Shape::Integer { min, max }, Plain::Float(value))
            if style == Style::Plain && value.fract() == 0.0 =>
        {
            within(value as i128, *min, *max)
        }
        (Shape::Boolean, Plain::Bool(value)) => Ok(value.into()),
        (Shape::Integer { .. } | Shape::Boolean, _) => {
            let message = format!("expected {}, found `{text}`", expected(shape));
            let netmask = text.parse().ok().and_then(|mask| ipnet::ip_mask_to_prefix(mask).ok());
            let Some(length) = netmask else {
                return Err(Problem::new(Code::WrongType, message, example(shape)));
            };
            let is_prefix_length = matches!(shape, Shape::Integer { max: 128, .. });
            let help = format!("for that netmask, write {length}");
            let problem = Problem::new(Code::WrongType, message, help);
            Err(match is_prefix_length && length > 0 {
                true => problem.with_fix(Fix::Verbatim(length.to_string())),
                false => problem,
            })
        }
        _ => Ok(text.into()),
    }
}

fn within(value: i128, min: u64, max: u64) -> Result<Json, Problem> {
    let (message, help) = match u64::try_from(value) {
        Ok(value) if (min..=max).contains(&value) => return Ok(value.into()),
        _ if value > i128::from(max) => ("too large", format!("use at most {max}")),
        _ if value < 0 => ("negative", format!("use {min} or more")),
        _ => ("too small", format!("use {min} or more")),
    };
    Err(Problem::new(Code::OutOfRange, format!("{value} is {message}"), help))
}

fn unknown_choice(text: &str, choices: &[&str]) -> Problem {
    let meant = match text {
        "master" => "control-plane",
        "worker" => "compute",
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    let letters = |name: &str| {
        name.to_ascii_lowercase().replace(['-', '_'], "").trim_start_matches('v').to_owned()
    };
    let certain = choices.iter().copied().find(|choice| letters(choice) == letters(meant));
    let help = words::did_you_mean(certain.unwrap_or(meant), choices.iter().copied())
        .unwrap_or_else(|| format!("use {}", words::quoted_list(choices, "or")));
    Problem::new(Code::InvalidValue, format!("`{text}` is not a value of this field"), help)
        .fixed_by(certain)
}

/// Finds a value that the installer, reading YAML 1.1, would not see as it was typed.
pub fn misread(text: &str, style: Style, shape: &Shape) -> Option<Problem> {
    if style != Style::Plain || !Plain::alters(text) {
        return None;
    }
    let (message, help) = match (shape, Plain::of(text)) {
        (Shape::Integer { .. }, Plain::Integer(value))
            if text.parse().is_ok_and(|decimal: i128| decimal != value) =>
        {
            let message = format!("`{text}` is octal, and so means {value}");
            return Some(Problem::new(Code::OctalNumber, message, "remove the leading zero"));
        }
        (Shape::Secret, _) => (
            "without quotes the installer reads this as a number or boolean, and changes it".into(),
            "quote this value",
        ),
        (Shape::Text(_), meaning) => {
            let read = if let Plain::Bool(_) = meaning { "boolean" } else { "number" };
            (
                format!("without quotes the installer reads `{text}` as a {read}, and changes it"),
                "quote this value; capvgen keeps it as typed",
            )
        }
        _ => return None,
    };
    let problem = Problem::new(Code::UnquotedValue, message, help);
    Some(match shape {
        Shape::Text(_) => problem.with_fix(Fix::Verbatim(format!("\"{text}\""))),
        _ => problem,
    })
}

/// A node of one kind where the shape wants another. Its text is not quoted: it may be a secret.
pub fn mismatch(node: &Node, shape: &Shape) -> Problem {
    let keys = words::quoted_list(
        shape.keys().iter().filter(|key| !key.deprecated).take(5).map(|key| key.name),
        "and",
    );
    let as_fields = format!("write it as `key: value` lines, with keys such as {keys}");
    let (found, help) = match (&node.value, shape) {
        (Value::List(_), Shape::Secret) => ("a list", "quote this value"),
        (Value::List(items), _) if items.is_empty() => ("an empty list", "remove the `[]`"),
        (Value::List(items), _) if items.len() == 1 => ("a list", "remove the hyphen or brackets"),
        (Value::List(_), _) => ("a list", "keep one item, and remove the hyphen"),
        (Value::Map(_), Shape::List { .. }) => ("a mapping", "start each item with a hyphen"),
        (Value::Map(_), Shape::Secret | Shape::Text(_)) => ("a mapping", "quote this value"),
        (Value::Map(_), _) => ("a mapping", example(shape)),
        (Value::Scalar(text, _), _)
            if text.split_once(':').is_some_and(|(key, _)| shape.lookup(key).is_some()) =>
        {
            ("text", "put a space after the colon of each key")
        }
        (_, Shape::Object(_)) => ("a single value", as_fields.as_str()),
        _ => ("a single value", example(shape)),
    };
    let message = format!("expected {}, found {found}", expected(shape));
    Problem::new(Code::WrongType, message, help)
}

fn expected(shape: &Shape) -> &'static str {
    match shape {
        Shape::Integer { .. } => "a whole number",
        Shape::Boolean => "`true` or `false`",
        Shape::List { .. } | Shape::ListOrMap(..) => "a list",
        Shape::Object(_) | Shape::Map(_) | Shape::Patch => "a mapping",
        _ => "text",
    }
}

fn example(shape: &Shape) -> &'static str {
    match shape {
        Shape::Integer { .. } => {
            "write it in digits alone, converted to the unit that the key names, as 16384 for 16 GiB in MB"
        }
        Shape::Boolean => "write `true` or `false`",
        Shape::List { .. } | Shape::ListOrMap(..) => {
            "put each item on a line of its own, after a hyphen and a space"
        }
        Shape::Object(_) | Shape::Map(_) | Shape::Patch => {
            "write its fields as `key: value`, one on each line"
        }
        _ => "write a single value",
    }
}
