//! Recognises secrets that have strayed from the fields meant for them.

const HINTS: [&str; 9] = ["pass", "pw", "secret", "auth", "token", "cred", "key", "user", "login"];

/// Whether a key that we do not know may be a misspelling of one that holds a secret.
pub fn is_suspect_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    HINTS.iter().any(|hint| key.contains(hint))
}

/// Whether a value has swallowed a neighbouring secret, or is a URL with a login in it.
pub fn is_within(text: &str) -> bool {
    if !text.contains([':', '=']) {
        return false;
    }
    let text = text.to_ascii_lowercase();
    let is_assigned = |key: &&str| {
        let mut after_key = text.split(key).skip(1);
        after_key.any(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with([':', '=']))
    };
    let has_login = !text.starts_with('/')
        && text.rsplit_once('@').is_some_and(|(login, host)| {
            login.contains("://") || login.contains(':') && host.contains('.')
        });
    has_login || ["password", "passwd", "pullsecret", "auths"].iter().any(is_assigned)
}
