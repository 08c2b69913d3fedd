//! Recognises secrets that have strayed from the fields meant for them.

pub const MASK: &str = "***";

const HINTS: [&str; 9] = ["pass", "pw", "secret", "auth", "token", "cred", "key", "user", "login"];
const SECRET_KEYS: [&str; 4] = ["password", "passwd", "pullsecret", "auths"];

/// Whether a key that we do not know may be a misspelling of one that holds a secret.
pub fn is_suspect_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    HINTS.iter().any(|hint| key.contains(hint))
}

/// The start of a key that has swallowed its value, as `password hunter2:` has for want of a colon.
pub fn key_before_value(key: &str) -> Option<&str> {
    let lower = key.to_ascii_lowercase();
    let glued = SECRET_KEYS
        .iter()
        .find(|secret_key| lower.starts_with(*secret_key) && key.len() > secret_key.len() + 2);
    let spaced = key.split_once(char::is_whitespace).map(|(first, _)| first);
    glued.and_then(|secret_key| key.get(..secret_key.len())).or(spaced)
}

/// The password in text of the form `user:password@host`, with or without a scheme.
pub fn password_in(text: &str) -> Option<&str> {
    if text.starts_with('/') {
        return None;
    }
    let (login, _) = text.rsplit_once('@')?;
    let (before, after) = login.split_once(':')?;
    let has_scheme = !before.contains('@') && after.starts_with("//");
    let password = if has_scheme { after.split_once(':')?.1 } else { after };
    (!password.is_empty()).then_some(password)
}

/// Whether a value has swallowed a neighbouring secret, or is a URL with a login in it.
pub fn holds_secret(text: &str) -> bool {
    if !text.contains([':', '=']) {
        return false;
    }
    let text = text.to_ascii_lowercase();
    // After a slash it is the name of a folder, such as `/dc/vm/Password: reset portal`.
    let is_assigned = |key: &&str| {
        text.match_indices(key).filter_map(|(at, _)| text.split_at_checked(at)).any(
            |(before, rest)| {
                let after = rest.get(key.len()..).unwrap_or_default();
                !before.ends_with('/')
                    && after.trim_start_matches(['"', '\'', ' ']).starts_with([':', '='])
            },
        )
    };
    let has_login = !text.starts_with('/')
        && text.rsplit_once('@').is_some_and(|(login, host)| {
            login.contains("://") || login.contains(':') && host.contains('.')
        });
    has_login || SECRET_KEYS.iter().any(is_assigned)
}
