//! The conditions that a saved object reports.

use serde_json::Value;

use crate::input::objects::{items_at, text_at};

pub const CONDITIONS: &str = "/status/conditions";

pub struct Condition<'a> {
    /// `None` if it is `Unknown`.
    pub holds: Option<bool>,
    pub since: &'a str,
}

/// `pointer` leads to a list of conditions.
pub fn condition<'a>(object: &'a Value, pointer: &str, kind: &str) -> Option<Condition<'a>> {
    let found = items_at(object, pointer).iter().find(|it| text_at(it, "/type") == kind)?;
    let holds = match found.get("status")? {
        Value::String(status) if status == "True" => Some(true),
        Value::String(status) if status == "False" => Some(false),
        // YAML that has lost its quotes.
        status => status.as_bool(),
    };
    Some(Condition { holds, since: text_at(found, "/lastTransitionTime") })
}
