//! The explanations of the codes, which are compiled in as YAML.

use std::sync::LazyLock;

use crate::diagnostic::Code;
use crate::diagnostic::explain::Explanation;
use crate::yaml;

// A test runs every example, so a file that does not parse cannot be released.
static EXPLANATIONS: LazyLock<Vec<Explanation>> = LazyLock::new(|| {
    let root = yaml::quiet_root(include_str!("../diagnostic/explanations.yaml"));
    root.and_then(|it| serde_json::from_value(it.to_json()).ok()).unwrap_or_default()
});

pub fn every() -> &'static [Explanation] {
    &EXPLANATIONS
}

pub fn of(code: Code) -> Option<&'static Explanation> {
    every().iter().find(|explanation| explanation.code == code.name())
}
