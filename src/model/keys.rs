//! Pull secrets, SSH keys and certificates. No problem here quotes any part of its text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use ssh_key::public::KeyData;
use x509_cert::Certificate;
use x509_cert::der::Decode;

use super::secret::is_stand_in;
use crate::diagnostic::{Code, Problem};

/// Each thing that is wrong with it. A stand-in has none.
pub fn pull_secret(text: &str) -> Vec<Problem> {
    let copy = "copy it again from console.redhat.com, whole, between single quotes";
    let refused =
        |message: &str, help: &str| vec![Problem::new(Code::InvalidPullSecret, message, help)];
    let Ok(secret) = serde_json::from_str::<Value>(text) else {
        return if is_stand_in(text) {
            Vec::new()
        } else {
            refused("the pull secret is not JSON", copy)
        };
    };
    let fields = secret.as_object().into_iter().flatten();
    let auths =
        fields.filter(|(key, _)| key.eq_ignore_ascii_case("auths")).map(|(_, it)| it).next_back();
    match auths.and_then(Value::as_object).filter(|it| !it.is_empty()) {
        Some(auths) => auths.values().filter_map(registry_login).collect(),
        None if is_stand_in(text) => Vec::new(),
        None => refused("the pull secret has no entry under `auths`", copy),
    }
}

fn registry_login(entry: &Value) -> Option<Problem> {
    let help = "give it an `auth`, as `printf 'user:password' | base64 -w0` prints it";
    let is_login = |auth: &str| {
        is_stand_in(auth)
            || STANDARD.decode(auth.replace(['\r', '\n'], "")).is_ok_and(|it| it.contains(&b':'))
    };
    match entry.get("auth") {
        _ if entry.as_str().is_some_and(is_stand_in) => None,
        Some(auth) => (!auth.as_str().is_some_and(is_login)).then(|| {
            let message = "an `auth` of the pull secret is not base64 of `user:password`, so bootstrap cannot pull";
            Problem::new(Code::UnusablePullSecret, message, help)
        }),
        None => entry.get("credsStore").is_none().then(|| {
            let message = "an entry of the pull secret has neither `auth` nor `credsStore`";
            Problem::new(Code::InvalidPullSecret, message, help)
        }),
    }
}

/// The first thing that is wrong with these lines of `authorized_keys`.
pub fn ssh_keys(text: &str, fips: bool) -> Option<Problem> {
    let problem =
        |message: String, help: &str| Some(Problem::new(Code::InvalidSshKey, message, help));
    if text.contains("PRIVATE KEY") {
        let help = "give the `.pub` file instead; if this one has been shared, replace the key";
        return problem("this is a private key".to_owned(), help);
    }
    let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    let mut keys = lines.map(|(line, number): (_, u32)| (authorized_key(line), line, number));
    // The installer holds only the first key to FIPS.
    let first = keys.clone().find_map(|(key, ..)| key);
    if let Some((.., number)) = keys.find(|(key, line, _)| key.is_none() && !is_stand_in(line)) {
        let help =
            "give each key on one line, as in its `.pub` file: the type, the key and any comment";
        return problem(format!("line {number} of this value is not an SSH public key"), help);
    }
    first.filter(|key| fips && !key.is_rsa() && !key.is_ecdsa())?;
    problem(
        "with `fips`, the key must be RSA or ECDSA".to_owned(),
        "make one with `ssh-keygen -t ecdsa -b 521`",
    )
}

/// `[options] type key [comment]`
fn authorized_key(line: &str) -> Option<KeyData> {
    let mut is_quoted = false;
    let mut previous = ' ';
    let mut fields = line
        .split(|c: char| {
            is_quoted ^= c == '"' && previous != '\\';
            previous = c;
            !is_quoted && (c == ' ' || c == '\t')
        })
        .filter(|field| !field.is_empty());
    fields.next().filter(|first| !first.starts_with('#'))?;
    fields.take(2).find_map(|field| {
        let bytes = STANDARD.decode(field).ok()?;
        let key = ssh_key::PublicKey::from_bytes(&bytes).ok()?.key_data().clone();
        (!key.is_other()).then_some(key)
    })
}

/// The first thing that is wrong with these PEM certificates.
pub fn trust_bundle(text: &str) -> Option<Problem> {
    let problem = |message: String, help: &str| {
        (!is_stand_in(text)).then(|| Problem::new(Code::InvalidTrustBundle, message, help))
    };
    let layout =
        "write `additionalTrustBundle: |`, and indent the lines of each PEM certificate below it";
    let (mut block, mut count, mut has_rest) = (None::<String>, 0, true);
    for line in text.lines() {
        has_rest = true;
        if line.starts_with("-----BEGIN ") {
            block = Some(String::new());
        }
        block.iter_mut().for_each(|block| block.extend([line, "\n"]));
        let Some(whole) = block.take_if(|_| line.starts_with("-----END ")) else { continue };
        (count, has_rest) = (count + 1, false);
        if whole.contains("PRIVATE KEY") {
            return problem(
                format!("block {count} is a private key"),
                "remove it; if it has been shared, replace the key",
            );
        } else if !pem::parse(&whole).is_ok_and(|it| Certificate::from_der(it.contents()).is_ok()) {
            return problem(
                format!("certificate {count} is damaged"),
                "copy it again, with every line",
            );
        }
    }
    match (count, has_rest) {
        (0, _) => {
            problem("this holds no PEM certificate, with its lines as they were".to_owned(), layout)
        }
        (_, true) => problem(
            "text or a blank line follows the last certificate".to_owned(),
            "end the value with its line of `END CERTIFICATE`",
        ),
        _ => None,
    }
}
