//! Fuzzes the reader that the variable `READER` names, for panics, hangs and leaked secrets.
#![no_main]

#[path = "../../tests/suite/harness/readers.rs"]
mod readers;

use std::sync::LazyLock;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER is set"));

/// Each secret of the seeds, after the key that makes it one.
const SECRETS: [(&str, &str); 7] = [
    ("\n  httpsProxy: http://user:", "proxy-password-9"),
    ("\nsshKey: ", "private-key-9"),
    ("\nadditionalTrustBundle: ", "bundled-key-9"),
    (" password: ", "not-a-real-password"),
    (" \"password\": \"", "not-a-real-password"),
    (" \"Password\": \"", "not-a-real-password"),
    ("\npullSecret: '{\"auths\":{\"registry.example.com\":{\"auth\":\"", "ZXhhbXBsZTpleGFtcGxl"),
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let shown = readers::read(&READER, data);
    let text = String::from_utf8_lossy(data);
    for (_, secret) in SECRETS.iter().filter(|(_, secret)| shown.contains(secret)) {
        // Once the fuzzer has copied it under some other key, it is an ordinary value.
        let keys = SECRETS.iter().filter(|(_, it)| it == secret).map(|(key, _)| key);
        let under_its_key: usize = keys.map(|key| text.matches(&format!("{key}{secret}")).count()).sum();
        assert!(text.matches(secret).count() > under_its_key, "a secret is shown:\n{shown}");
    }
});
