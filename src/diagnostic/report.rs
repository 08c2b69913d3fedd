//! Collects the findings of one run, and puts them in order.

use std::collections::HashSet;
use std::sync::Arc;

use super::finding::Other;
use super::{
    Code, Diagnostic, FieldPath, Finding, Nearby, Origin, Place, Policy, Problem, Related,
    Severity, Sources, Weight, words,
};

/// Any further findings are only counted.
const MOST_SHOWN: usize = 1000;

/// No sentence of ours is longer; a value that is quoted in one may be.
const LONGEST_MESSAGE: usize = 1000;

/// A remedy may spell out a list for the user to paste.
const LONGEST_HELP: usize = 8000;

#[derive(Default)]
pub struct Report {
    pub sources: Sources,
    findings: Vec<Finding>,
    /// Errors in files whose text was not kept.
    settled: Vec<Diagnostic>,
    /// While a field that decides no output is being read, the code that its errors take.
    installer_only: Option<Code>,
}

/// A finding that is to be shown, with what the run's policy makes of it.
#[derive(Clone, Copy)]
struct Weighed<'a> {
    finding: &'a Finding,
    weight: Weight,
    severity: Severity,
}

/// A finding as it is shown, with its code and place as values.
pub struct Shown {
    pub code: Code,
    pub place: Place,
    pub can_be_allowed: bool,
    pub diagnostic: Diagnostic,
}

/// The findings and places of a file that several clusters use.
pub struct SharedReport {
    sources: Arc<Sources>,
    findings: Vec<Finding>,
}

impl SharedReport {
    pub fn record<T>(read: impl FnOnce(&mut Report) -> T) -> (T, Self) {
        let mut report = Report { sources: Sources::for_sharing(), ..Report::default() };
        let value = read(&mut report);
        (value, Self { sources: Arc::new(report.sources), findings: report.findings })
    }
}

impl Report {
    /// Takes on the findings and places of a shared file, which it knows by this name.
    pub fn adopt(&mut self, shared: &SharedReport, name: &str) {
        self.sources.adopt(Arc::clone(&shared.sources), name);
        self.findings.extend_from_slice(&shared.findings);
    }

    pub fn include(&mut self, errors: Vec<Diagnostic>) {
        self.settled.extend(errors);
    }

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
        let mut finding = Finding::new(place, problem);
        if let Some(code) = self.installer_only {
            if finding.problem.code.weight() == Weight::Error {
                finding.problem.code = code;
            }
            finding.decides_output = false;
        }
        self.findings.push(finding);
        &mut self.findings[index]
    }

    /// Reports a problem with a file that has no text to point into.
    pub fn push_for_file(&mut self, name: &str, problem: Problem) -> &mut Finding {
        let place = self.whole_file(name);
        self.push(place, problem)
    }

    pub fn whole_file(&mut self, name: &str) -> Place {
        let source = self.sources.add(name, "".into(), Origin::File);
        self.sources.whole(source)
    }

    pub fn missing(&mut self, place: Place, help: impl Into<String>) -> &mut Finding {
        let message = format!("`{}` is missing", self.sources.path(place));
        self.add(Code::MissingField, place, message, help)
    }

    /// Takes back the finding that a field is missing, where this input can do without it.
    pub fn excuse_missing(&mut self, place: Place) {
        let path = self.sources.path(place);
        self.findings.retain(|finding| {
            finding.problem.code != Code::MissingField || self.sources.path(finding.place) != path
        });
    }

    /// Marks the findings that follow as being about a field that decides no output. Their errors
    /// take the given code, so that one `allow` covers the field. Returns the mark that it replaces.
    pub fn set_installer_only(&mut self, code: Option<Code>) -> Option<Code> {
        std::mem::replace(&mut self.installer_only, code)
    }

    /// Whether the field that is being read decides an output.
    pub fn field_decides_output(&self) -> bool {
        self.installer_only.is_none()
    }

    /// Whether further findings are unlikely to be shown, and so not worth a costly remedy.
    pub fn is_full(&self) -> bool {
        self.findings.len() > MOST_SHOWN
    }

    /// A remedy that offers the nearest names, if the finding stands to be shown.
    pub fn choose(&self, name: &str, candidates: &Nearby, otherwise: &str) -> String {
        words::choose(
            name,
            if self.is_full() { Vec::new() } else { candidates.to(name) },
            otherwise,
        )
    }

    pub fn has_errors(&self, policy: &Policy) -> bool {
        let stops = |finding: &Finding| {
            policy.severity(finding.problem.code, finding.weight()) == Some(Severity::Error)
        };
        !self.settled.is_empty() || self.findings.iter().any(stops)
    }

    /// The findings in the order of the rules, for a caller that acts on them.
    pub fn shown(&self, policy: &Policy) -> impl Iterator<Item = Shown> {
        self.without_echoes(policy).into_iter().take(MOST_SHOWN).map(|weighed| Shown {
            code: weighed.finding.problem.code,
            place: weighed.finding.place,
            can_be_allowed: weighed.weight.can_be_allowed(),
            diagnostic: self.resolve(&weighed, policy),
        })
    }

    /// The findings in file order, each once.
    pub fn diagnostics(&self, policy: &Policy) -> Vec<Diagnostic> {
        let mut findings = self.without_echoes(policy);
        findings.sort_by_key(|Weighed { finding, .. }| {
            let Finding { place, problem, .. } = finding;
            (self.sources.position(*place), *place, problem.code, &problem.message)
        });
        // An alias or a shared default brings one line before a rule several times.
        let mut seen = HashSet::new();
        findings.retain(|Weighed { finding, .. }| {
            seen.insert((self.sources.position(finding.place), &finding.problem.message))
        });
        let (shown, rest) = findings.split_at(findings.len().min(MOST_SHOWN));
        let mut diagnostics: Vec<_> =
            shown.iter().map(|weighed| self.resolve(weighed, policy)).collect();
        // The first of the rest stands for them all; an error, if there is one.
        let first_error = rest.iter().find(|weighed| weighed.severity == Severity::Error);
        if let Some(worst) = first_error.or(rest.first()) {
            let mut last = self.resolve(worst, policy);
            if rest.len() > 1 {
                last.message +=
                    &format!("; and {} not shown", words::count(rest.len() - 1, "more finding"));
            }
            diagnostics.push(last);
        }
        diagnostics.extend(self.settled.iter().take(MOST_SHOWN).cloned());
        diagnostics
    }

    /// The findings that do not defer to an error at one of their premises. They defer only to an
    /// error that nothing lifts, so that allowing one code hides no other.
    fn independent(&self) -> impl Iterator<Item = &Finding> {
        let errors = || self.findings.iter().filter(|finding| finding.weight() == Weight::Error);
        let faulted: HashSet<Place> = errors().map(|error| error.place).collect();
        // Two findings at one place that each defer to it must not hide one another.
        let certain = errors().filter(|error| !error.premises.contains(&error.place));
        let certain: HashSet<Place> = certain.map(|error| error.place).collect();
        self.findings.iter().filter(move |finding| {
            let against = |place: &Place| if *place == finding.place { &certain } else { &faulted };
            !finding.premises.iter().any(|place| against(place).contains(place))
        })
    }

    /// The findings that are not allowed, less each missing field that another finding accounts
    /// for. That other finding then weighs as much as the missing field would have.
    fn without_echoes(&self, policy: &Policy) -> Vec<Weighed<'_>> {
        let meant: HashSet<&FieldPath> =
            self.findings.iter().filter_map(|finding| finding.meant.as_ref()).collect();
        let mut needed: HashSet<&FieldPath> = HashSet::new();
        let mut kept: Vec<&Finding> = Vec::new();
        for finding in self.independent() {
            let mut causes: Vec<&FieldPath> = Vec::new();
            let is_missing = finding.problem.code == Code::MissingField && finding.meant.is_none();
            if is_missing && !meant.is_empty() {
                let path = self.sources.path(finding.place);
                causes.extend(meant.iter().filter(|pattern| path.is_within(pattern)));
            }
            if causes.is_empty() {
                kept.push(finding);
            }
            needed.extend(causes);
        }
        let weighed = kept.into_iter().filter_map(|finding| {
            let weight = match &finding.meant {
                Some(path) if needed.contains(path) => Code::MissingField.weight(),
                _ => finding.weight(),
            };
            let severity = policy.severity(finding.problem.code, weight)?;
            Some(Weighed { finding, weight, severity })
        });
        weighed.collect()
    }

    fn resolve(&self, weighed: &Weighed<'_>, policy: &Policy) -> Diagnostic {
        let Weighed { finding, weight, severity } = *weighed;
        let Problem { code, message, help, fix } = &finding.problem;
        let safe = |text: &str| self.sources.safe(text).chars().take(LONGEST_MESSAGE).collect();
        let related = finding.related.iter().map(|(other, label)| Related {
            message: safe(label),
            location: match other {
                Other::Here(place) => self.sources.locate(*place),
                Other::Elsewhere(location) => (**location).clone(),
            },
        });
        let mut help: String = self.sources.safe(help).chars().take(LONGEST_HELP).collect();
        if weight == Weight::Liftable {
            help += &format!(" (to go on regardless, allow `{code}`)");
        } else if policy.allow.contains(code) {
            help += " (`allow` does not lift this error)";
        }
        let edit = fix.as_ref().and_then(|fix| self.sources.edit(finding.place, fix));
        Diagnostic {
            severity,
            code: code.name(),
            message: safe(message),
            help,
            location: self.sources.locate(finding.place),
            related: related.collect(),
            fix: Vec::from_iter(edit),
            clusters: None,
        }
    }
}
