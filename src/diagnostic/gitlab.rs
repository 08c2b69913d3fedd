//! Findings as GitLab's Code Quality report, which annotates a merge request.

use std::collections::HashMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Diagnostic, Severity};

pub fn report(diagnostics: &[Diagnostic]) -> Value {
    let mut seen: HashMap<_, u32> = HashMap::new();
    let issue = |it: &Diagnostic| {
        // GitLab tells new findings from old by this, so it must outlast a line that is added above.
        let identity =
            format!("{}\n{}\n{}\n{}", it.location.file, it.code, it.location.path, it.message);
        let count = seen.entry(identity.clone()).and_modify(|it| *it += 1).or_default();
        json!({
            "description": format!("{}; help: {}", it.message, it.help),
            "check_name": it.code,
            "fingerprint": hex::encode(Sha256::digest(format!("{identity}\n{count}"))),
            "severity": if it.severity == Severity::Error { "major" } else { "minor" },
            "location": {
                "path": it.location.file,
                "lines": {"begin": it.location.line, "end": it.location.end_line},
            },
        })
    };
    diagnostics.iter().map(issue).collect()
}
