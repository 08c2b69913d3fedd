//! Recognises a secret by the key of the label, taint or annotation that it is kept under.

/// A key that has one of these words holds a secret.
const SECRET_WORDS: &str = "token tokens password passwd pass pwd passphrase secret secrets \
    credential credentials creds auth auths authorization bearer login apikey accesskey privatekey \
    secretkey pullsecret kubeconfig signature sig";

/// A key that ends in one of these words only says where a secret is kept.
const POINTER_WORDS: [&str; 6] = ["name", "ref", "path", "namespace", "type", "mode"];

/// These values switch something on or off, whatever their key.
const SWITCHES: [&str; 10] =
    ["true", "false", "yes", "no", "on", "off", "enabled", "disabled", "required", "none"];

/// A key that ends so holds the secret itself, and never the name of one.
const CERTAIN_ENDINGS: &str =
    "password passwd passphrase auths token apikey accesskey privatekey secretkey clientsecret";

/// Splits `vCenterAPIKey` and `api-key` alike into words, in lower case.
fn words_of(key: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in key.chars() {
        if character.is_ascii_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        follows_lower_case = character.is_ascii_lowercase();
        spaced.push(character.to_ascii_lowercase());
    }
    let words = spaced.split(|character: char| !character.is_ascii_alphabetic());
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether a key may be that of a secret. The domain before a label's or an annotation's slash says nothing of its value.
pub fn is_secret_key(key: &str) -> bool {
    let words = words_of(key.rsplit('/').next().unwrap_or(key));
    let is_listed = |word: &str| SECRET_WORDS.split(' ').any(|listed| listed == word);
    let is_run_together =
        |word: &String| ["token", "password", "secret"].iter().any(|end| word.ends_with(end));
    let has_secret_word = words.iter().any(|word| is_listed(word) || is_run_together(word))
        || words.windows(2).any(|pair| is_listed(&pair.concat()));
    has_secret_word && words.last().is_some_and(|last| !POINTER_WORDS.contains(&last.as_str()))
}

/// Whether a value only switches something on or off, or is empty.
pub fn is_switch(value: &str) -> bool {
    value.is_empty() || SWITCHES.iter().any(|switch| switch.eq_ignore_ascii_case(value))
}

/// Whether a value is kept out of steps and listings. Under a key that is only suspect, a few short
/// words are the name of something, as in `tls-secret: router-certs`.
pub fn is_likely_secret(key: &str, value: &str) -> bool {
    let is_word = |word: &&str| {
        word.len() <= 8 && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
            || word.len() <= 14 && word.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let joined = words_of(key).concat();
    let is_certain =
        key == "pullSecret" || CERTAIN_ENDINGS.split(' ').any(|ending| joined.ends_with(ending));
    let is_a_reference = ["userDataSecret", "credentialsSecret"].contains(&key);
    let words = Vec::from_iter(value.split(['-', '.', '/']));
    let is_plain = words.len() <= 3 && words.iter().all(is_word);
    !is_switch(value) && !is_a_reference && (is_certain || !is_plain && is_secret_key(key))
}

#[cfg(test)]
mod tests {
    use super::is_likely_secret;

    #[test]
    fn a_name_or_a_switch_is_no_secret() {
        for (key, value, is_secret) in [
            ("example.com/api-token", "plain", true),
            ("backup/aws-secret-key", "plain", true),
            ("credentials", "hunter2hunter2", true),
            ("example.com/tls-secret", "router-certs-2", false),
            ("example.com/inject-token", "enabled", false),
            ("webhook-secret", "correct-horse-battery-staple", true),
            ("pull-secret", "qwhxkzjdmvbtrplq", true),
            ("auth", "oauth2", false),
            ("credentials-provider", "Vault", false),
            ("author", "Me2", false),
        ] {
            assert_eq!(is_likely_secret(key, value), is_secret, "{key}");
        }
    }
}
