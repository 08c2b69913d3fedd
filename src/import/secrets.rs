//! Recognises a login or a token in saved output, which must reach no file that is meant for git.
//!
//! A value that is wrongly taken for one is named to the user, so the rules lean towards suspicion.

use serde_json::{Map, Value};

use crate::diagnostic::secret_keys::{is_secret_key, is_switch};
use crate::diagnostic::{FieldPath, Step, masking};

/// The tokens of OpenShift, GitHub, GitLab, Slack, Vault and AWS, and a JSON Web Token, start so.
const TOKEN_STARTS: [&str; 12] = [
    "sha256~",
    "ghp_",
    "gho_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "hvs.",
    "AKIA",
    "eyJ",
    "LS0tLS1CRUdJTi",
];
const SHORTEST_TOKEN: usize = 12;

/// Whether one word is a URL with a login, or has the form `user:password@host`.
fn has_login(word: &str) -> bool {
    if let Some((_, after_scheme)) = word.split_once("://") {
        let authority = after_scheme.split('/').next().unwrap_or_default();
        return authority.contains('@') || masking::password_in(word).is_some();
    }
    !word.contains("@sha256:")
        && !word.starts_with("mailto:")
        && masking::password_in(word).is_some()
}

/// Whether the text gives a value to a secret's key, as a query, a command line or JSON does.
fn assigns_secret(text: &str) -> bool {
    let is_in_key = |character: char| character.is_ascii_alphanumeric() || "-_".contains(character);
    let mut parts = text.split(['=', ':']);
    parts.next_back();
    parts.any(|before| {
        let before = before.trim_end_matches(['"', '\'', '\\', ' ']);
        let start = before.trim_end_matches(is_in_key);
        // After a slash it is a host or a folder, such as `/dc/vm/Password: reset portal`.
        !start.ends_with('/') && before.strip_prefix(start).is_some_and(is_secret_key)
    })
}

/// Whether a text is a secret, or has one in it, under whatever key.
pub fn is_secret(text: &str) -> bool {
    let is_token = |word: &str| {
        word.len() >= SHORTEST_TOKEN && TOKEN_STARTS.iter().any(|start| word.starts_with(start))
    };
    let ends_word = |character: char| character.is_whitespace() || "\"',".contains(character);
    text.contains("PRIVATE KEY-----")
        || text.starts_with("Bearer ")
        || text.split(ends_word).any(has_login)
        || text.split(|character| ends_word(character) || "=:/".contains(character)).any(is_token)
        || assigns_secret(text)
}

/// Whether the value of this key is a secret, by the look of either.
pub fn is_secret_entry(key: &str, text: &str) -> bool {
    is_secret(text) || is_secret(key) || !is_switch(text) && is_secret_key(key)
}

fn is_secret_taint(object: &Map<String, Value>) -> bool {
    let text = |key: &str| object.get(key).and_then(Value::as_str);
    text("key").zip(text("value")).is_some_and(|(key, value)| is_secret_entry(key, value))
}

/// Returns the path of the first secret in an object. The path itself holds none.
pub fn find(json: &Value) -> Option<FieldPath> {
    fn steps_upwards(key: &str, json: &Value) -> Option<Vec<Step>> {
        let with = |mut steps: Vec<Step>, step: Step| {
            steps.push(step);
            steps
        };
        match json {
            Value::String(text) => is_secret_entry(key, text).then(Vec::new),
            Value::Array(items) => items.iter().enumerate().find_map(|(index, item)| {
                Some(with(steps_upwards(key, item)?, Step::Index(index)))
            }),
            Value::Object(map) if is_secret_taint(map) => Some(vec![Step::Key("value".into())]),
            Value::Object(map) => map.iter().find_map(|(key, value)| {
                if is_secret(key) {
                    return Some(Vec::new());
                }
                Some(with(steps_upwards(key, value)?, Step::Key(key.clone().into())))
            }),
            _ => None,
        }
    }
    Some(steps_upwards("", json)?.into_iter().rev().collect())
}

/// Returns the host alone of a vCenter's `server` that has a login or a token in it.
pub fn server_alone(server: &str) -> &str {
    if !server.contains(['@', '?', '#']) && !is_secret(server) {
        return server;
    }
    let after_login = server.rsplit('@').next().unwrap_or_default();
    let after_scheme = after_login.rsplit("://").next().unwrap_or_default();
    after_scheme.split(['/', ':', '?', '#', ' ']).next().unwrap_or_default()
}

/// Returns a name or a path for a message, or a mask in its place.
pub fn masked(text: &str) -> &str {
    if is_secret(text) { masking::MASK } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_by_its_key_or_by_its_form() {
        for (key, text) in [
            ("example.com/api-token", "abc"),
            ("vCenterPassword", "abc"),
            ("example.com/APIKey", "abc"),
            ("private_key", "abc"),
            ("note", "see https://me:pw@git.example.com/repo"),
            ("note", "https://a1b2c3@git.example.com"),
            ("note", "me:pw@vc"),
            ("note", "https://hooks.example.com/x?access_token=abc"),
            ("note", r#"{"password": "abc"}"#),
            ("note", "oc login --server x sha256~0123456789abcdef"),
        ] {
            assert!(is_secret_entry(key, text), "{key}: {text}");
        }
        for (key, text) in [
            ("example.com/author", "Contact: me@example.com"),
            ("auth.example.com/team", "a"),
            ("example.com/secret-name", "vault"),
            ("example.com/auth", "enabled"),
            ("key", "dedicated"),
            ("image", "quay.io/a/b:1@sha256:0123"),
            ("folder", "/dc/vm/Password: reset portal"),
            ("link", "https://auth:8443/login"),
            ("tracking-id", "app:machine.openshift.io/MachineSet:openshift-machine-api/a"),
        ] {
            assert!(!is_secret_entry(key, text), "{key}: {text}");
        }
    }

    #[test]
    fn a_server_loses_its_login_and_nothing_else_changes() {
        for server in
            ["a@b:p/w@vc.example.com", "https://a:b@vc.example.com/sdk", "vc.example.com?t=1"]
        {
            assert_eq!(server_alone(server), "vc.example.com");
        }
        assert_eq!(server_alone("fd00::1"), "fd00::1");
    }
}
