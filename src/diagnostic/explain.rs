//! The long form of each code, from which `explain` and the reference page both come.

use std::fmt;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Explanation {
    pub code: String,
    pub summary: String,
    pub why: String,
    /// The file that the examples are part of. Without one, they are commands.
    file: Option<String>,
    /// What shows a mistake in a file, if `capvgen validate` alone does not.
    command: Option<String>,
    wrong: String,
    right: String,
}

// A test runs every example, so a file that does not parse cannot be released.
static EXPLANATIONS: LazyLock<Vec<Explanation>> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("explanations.yaml")).unwrap_or_default());

pub fn every() -> &'static [Explanation] {
    &EXPLANATIONS
}

pub fn find(code: &str) -> Option<&'static Explanation> {
    every().iter().find(|explanation| explanation.code == code)
}

/// Markdown, which reads well enough in a terminal.
impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (language, place) = match &self.file {
            Some(file) => ("yaml", format!(", in `{file}`")),
            None => ("sh", String::new()),
        };
        let command = self.command.as_ref();
        let command = command.map_or_else(String::new, |it| format!(", for `{it}`"));
        writeln!(f, "{}\n\n{}\n", self.summary, self.why.trim_end())?;
        writeln!(f, "Wrong{place}{command}:\n\n```{language}\n{}```\n", self.wrong)?;
        writeln!(f, "Right:\n\n```{language}\n{}```", self.right)
    }
}
