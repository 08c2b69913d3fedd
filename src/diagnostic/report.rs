//! Collects the findings of one run, and puts them in order.

use std::collections::HashSet;

use super::source::Sources;
use super::{Code, Diagnostic, Location, Place, Related, Severity, words};

/// Any further findings are only counted.
const MOST_SHOWN: usize = 1000;

/// No sentence of ours is longer; a value that is quoted in one may be.
const LONGEST_MESSAGE: usize = 1000;

/// What becomes of warnings.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub strict: bool,
    pub allow: Vec<Code>,
}

/// A finding that has yet to be given its place.
#[derive(Debug)]
pub struct Problem {
    code: Code,
    message: String,
    help: String,
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: help.into() }
    }
}

pub struct Finding {
    problem: Problem,
    severity: Severity,
    place: Place,
    related: Vec<(Other, String)>,
    meant: Option<String>,
}

enum Other {
    Here(Place),
    /// In the files of another cluster.
    Elsewhere(Box<Location>),
}

impl Finding {
    pub fn related(&mut self, place: Place, label: impl Into<String>) -> &mut Self {
        self.related.push((Other::Here(place), label.into()));
        self
    }

    pub fn related_elsewhere(&mut self, location: Location, label: impl Into<String>) {
        let other = Other::Elsewhere(Box::new(location));
        self.related.push((other, label.into()));
    }

    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    /// Names the field that a stray key was meant to be, so that its absence is not reported
    /// as a second mistake. `[]` stands for any index.
    pub fn meant(&mut self, path: String) {
        self.meant = Some(path);
    }
}

#[derive(Default)]
pub struct Report {
    pub sources: Sources,
    findings: Vec<Finding>,
}

impl Report {
    pub fn add(
        &mut self,
        code: Code,
        place: Place,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> &mut Finding {
        self.push(place, Problem::new(code, message, help))
    }

    #[expect(clippy::indexing_slicing, reason = "the finding was just pushed")]
    pub fn push(&mut self, place: Place, problem: Problem) -> &mut Finding {
        let index = self.findings.len();
        self.findings.push(Finding {
            severity: problem.code.severity(),
            problem,
            place,
            related: Vec::new(),
            meant: None,
        });
        &mut self.findings[index]
    }

    /// Reports a problem with a file that has no text to point into.
    pub fn push_for_file(&mut self, name: &str, problem: Problem) -> &mut Finding {
        let source = self.sources.add(name, "".into(), super::Origin::File);
        let place = self.sources.whole(source);
        self.push(place, problem)
    }

    pub fn missing(&mut self, place: Place, help: impl Into<String>) -> &mut Finding {
        let message = format!("`{}` is missing", self.sources.path(place));
        self.add(Code::MissingField, place, message, help)
    }

    /// The places that have an error so far, for rules that would only repeat it.
    pub fn faulted(&self) -> HashSet<Place> {
        let errors = self.findings.iter().filter(|it| it.severity == Severity::Error);
        errors.map(|finding| finding.place).collect()
    }

    /// Whether further findings are unlikely to be shown, and so not worth a costly remedy.
    pub fn is_full(&self) -> bool {
        self.findings.len() > MOST_SHOWN
    }

    pub fn has_errors(&self, policy: &Policy) -> bool {
        let mut findings = self.findings.iter();
        findings.any(|it| policy.judge(it.problem.code, it.severity) == Some(Severity::Error))
    }

    /// The findings in file order, each once.
    pub fn diagnostics(&self, policy: &Policy) -> Vec<Diagnostic> {
        let mut findings = self.without_echoes();
        findings.sort_by_key(|(finding, _)| self.sources.position(finding.place));
        // An alias or a shared default brings one line before a rule several times.
        let mut seen = HashSet::new();
        let judged: Vec<(&Finding, Severity)> = findings
            .into_iter()
            .filter(|(it, _)| seen.insert((self.sources.position(it.place), &it.problem.message)))
            .filter_map(|(it, severity)| Some((it, policy.judge(it.problem.code, severity)?)))
            .collect();
        let (shown, rest) = judged.split_at(judged.len().min(MOST_SHOWN));
        let mut diagnostics: Vec<_> =
            shown.iter().map(|(it, severity)| self.resolve(it, *severity)).collect();
        // The first of the rest stands for them all; an error, if there is one.
        let worst = rest.iter().find(|(_, severity)| *severity == Severity::Error).or(rest.first());
        diagnostics.extend(worst.map(|(finding, severity)| {
            let mut last = self.resolve(finding, *severity);
            if rest.len() > 1 {
                last.message +=
                    &format!("; and {} not shown", words::count(rest.len() - 1, "more finding"));
            }
            last
        }));
        diagnostics
    }

    /// Drops each missing field that a stray key accounts for; that key is then an error.
    fn without_echoes(&self) -> Vec<(&Finding, Severity)> {
        let meant: HashSet<&str> =
            self.findings.iter().filter_map(|finding| finding.meant.as_deref()).collect();
        let mut needed: HashSet<String> = HashSet::new();
        let mut kept: Vec<&Finding> = Vec::new();
        for finding in &self.findings {
            let is_missing = finding.problem.code == Code::MissingField;
            let cause = (is_missing && !meant.is_empty())
                .then(|| patterns_over(&self.sources.path(finding.place)))
                .and_then(|patterns| patterns.into_iter().find(|it| meant.contains(it.as_str())));
            match cause {
                Some(pattern) => _ = needed.insert(pattern),
                None => kept.push(finding),
            }
        }
        let severity = |finding: &Finding| match &finding.meant {
            Some(path) if needed.contains(path) => Severity::Error,
            _ => finding.severity,
        };
        kept.into_iter().map(|it| (it, severity(it))).collect()
    }

    fn resolve(&self, finding: &Finding, severity: Severity) -> Diagnostic {
        let safe = |text: &str| self.sources.safe(text).chars().take(LONGEST_MESSAGE).collect();
        let related = finding.related.iter().map(|(other, label)| Related {
            message: safe(label),
            location: match other {
                Other::Here(place) => self.sources.locate(*place),
                Other::Elsewhere(location) => (**location).clone(),
            },
        });
        Diagnostic {
            severity,
            code: finding.problem.code.name(),
            message: safe(&finding.problem.message),
            help: safe(&finding.problem.help),
            location: self.sources.locate(finding.place),
            related: related.collect(),
        }
    }
}

/// The path and those of its ancestors, each also with its last index left open.
fn patterns_over(path: &str) -> Vec<String> {
    let ends = path.match_indices('.').map(|(at, _)| at);
    let ancestors = ends.filter_map(|end| path.get(..end)).chain([path]);
    ancestors
        .flat_map(|it| {
            let open = it
                .rsplit_once('[')
                .and_then(|(list, rest)| Some(format!("{list}[]{}", rest.split_once(']')?.1)));
            [Some(it.to_owned()), open]
        })
        .flatten()
        .collect()
}

impl Policy {
    fn judge(&self, code: Code, severity: Severity) -> Option<Severity> {
        match severity {
            Severity::Warning if self.allow.contains(&code) => None,
            Severity::Warning if !self.strict => Some(Severity::Warning),
            _ => Some(Severity::Error),
        }
    }
}
