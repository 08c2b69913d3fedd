//! Collects the findings of one run, and puts them in order.

use std::collections::HashSet;
use std::sync::Arc;

use super::finding::Other;
use super::{
    Code, Diagnostic, FieldPath, Finding, Nearby, Origin, Place, Policy, Problem, Related,
    Severity, Sources, words,
};

/// Any further findings are only counted.
const MOST_SHOWN: usize = 1000;

/// No sentence of ours is longer; a value that is quoted in one may be.
const LONGEST_MESSAGE: usize = 1000;

#[derive(Default)]
pub struct Report {
    pub sources: Sources,
    findings: Vec<Finding>,
    /// Errors in files whose text was not kept.
    settled: Vec<Diagnostic>,
}

/// What came of reading a file that several clusters use.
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
        self.findings.push(Finding::new(place, problem));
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

    /// A moment, for [`Self::make_advisory`].
    pub fn mark(&self) -> usize {
        self.findings.len()
    }

    /// Makes each finding since that moment advisory, and gives this code to any that could not be
    /// allowed by its own.
    pub fn make_advisory(&mut self, since: usize, code: Code) {
        for finding in self.findings.iter_mut().skip(since) {
            finding.is_advisory = true;
            finding.meant = None;
            if !finding.problem.code.can_be_allowed() {
                finding.problem.code = code;
            }
        }
    }

    /// The outcome of another attempt at what was done since that moment, unless it has an error.
    /// Its findings are forgotten.
    pub fn trial<T>(
        &mut self,
        since: usize,
        policy: &Policy,
        attempt: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let kept = self.findings.split_off(since);
        let value = Some(attempt(self)).filter(|_| !self.has_errors(policy));
        self.findings.truncate(since);
        self.findings.extend(kept);
        value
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
        !self.settled.is_empty()
            || self.findings.iter().any(|it| policy.judge(it, it.severity) == Some(Severity::Error))
    }

    /// The findings in file order, each once.
    pub fn diagnostics(&self, policy: &Policy) -> Vec<Diagnostic> {
        let mut findings = self.without_echoes();
        findings.sort_by_key(|&(it, _)| {
            (self.sources.position(it.place), it.place, it.problem.code, &it.problem.message)
        });
        // An alias or a shared default brings one line before a rule several times.
        let mut seen = HashSet::new();
        let judged: Vec<(&Finding, Severity)> = findings
            .into_iter()
            .filter(|(it, _)| seen.insert((self.sources.position(it.place), &it.problem.message)))
            .filter_map(|(it, severity)| Some((it, policy.judge(it, severity)?)))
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
        diagnostics.extend(self.settled.iter().take(MOST_SHOWN).cloned());
        diagnostics
    }

    /// The findings that do not defer to an error at one of their premises.
    fn independent(&self) -> impl Iterator<Item = &Finding> {
        let errors =
            || self.findings.iter().filter(|it| it.severity == Severity::Error && !it.is_advisory);
        let faulted: HashSet<Place> = errors().map(|it| it.place).collect();
        // Two findings at one place that each defer to it must not hide one another.
        let firm = errors().filter(|it| !it.premises.contains(&it.place));
        let firm: HashSet<Place> = firm.map(|it| it.place).collect();
        self.findings.iter().filter(move |finding| {
            let against = |place: &Place| if *place == finding.place { &firm } else { &faulted };
            !finding.premises.iter().any(|place| against(place).contains(place))
        })
    }

    /// Also drops each missing field that another finding accounts for; that one is then an error.
    fn without_echoes(&self) -> Vec<(&Finding, Severity)> {
        let meant: HashSet<&FieldPath> =
            self.findings.iter().filter_map(|finding| finding.meant.as_ref()).collect();
        let mut needed: HashSet<&FieldPath> = HashSet::new();
        let mut kept: Vec<&Finding> = Vec::new();
        for finding in self.independent() {
            let may_echo = finding.problem.code == Code::MissingField && finding.meant.is_none();
            let path = (may_echo && !meant.is_empty()).then(|| self.sources.path(finding.place));
            let causes =
                meant.iter().filter(|it| path.as_ref().is_some_and(|path| path.is_within(it)));
            match causes.collect::<Vec<_>>() {
                causes if causes.is_empty() => kept.push(finding),
                causes => needed.extend(causes),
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
            fix: Vec::from_iter(
                finding.problem.fix.as_ref().and_then(|fix| self.sources.edit(finding.place, fix)),
            ),
        }
    }
}
