//! One finding, from the rule that makes it to the policy that judges it.

use super::{Code, FieldPath, Fix, Location, Place, Severity};

/// What becomes of findings.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub strict: bool,
    pub allow: Vec<Code>,
    /// The run is for a verdict alone, and so advisory findings count in full.
    pub is_validating: bool,
}

/// A finding that has yet to be given its place.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(super) code: Code,
    pub(super) message: String,
    pub(super) help: String,
    pub(super) fix: Option<Fix>,
}

#[derive(Clone)]
pub struct Finding {
    pub(super) problem: Problem,
    pub(super) severity: Severity,
    pub(super) is_advisory: bool,
    pub(super) place: Place,
    pub(super) related: Vec<(Other, String)>,
    pub(super) meant: Option<FieldPath>,
    pub(super) premises: Vec<Place>,
}

#[derive(Clone)]
pub(super) enum Other {
    Here(Place),
    /// In the files of another cluster.
    Elsewhere(Box<Location>),
}

/// For a value that has no place in a file, such as a flag's.
impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.help)
    }
}

impl Problem {
    pub fn new(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: help.into(), fix: None }
    }

    pub fn code(&self) -> Code {
        self.code
    }

    /// Gives the one value that can have been meant, if there is one.
    pub fn fixed_by(self, value: Option<impl Into<String>>) -> Self {
        Self { fix: value.map(|it| Fix::Value(it.into())), ..self }
    }

    pub fn with_fix(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }
}

impl Finding {
    pub(super) fn new(place: Place, problem: Problem) -> Self {
        Self {
            severity: problem.code.severity(),
            is_advisory: problem.code.is_advisory(),
            problem,
            place,
            related: Vec::new(),
            meant: None,
            premises: Vec::new(),
        }
    }

    pub fn related(&mut self, place: Place, label: impl Into<String>) -> &mut Self {
        self.related.push((Other::Here(place), label.into()));
        self
    }

    pub fn related_elsewhere(&mut self, location: Location, label: impl Into<String>) {
        self.related.push((Other::Elsewhere(Box::new(location)), label.into()));
    }

    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    /// For a case that the rule of this code let through in an earlier release.
    pub fn advisory_if(&mut self, is_new: bool) -> &mut Self {
        self.is_advisory |= is_new;
        self
    }

    /// For a case of an advisory code that no earlier release generated from.
    pub fn firm_if(&mut self, is_firm: bool) -> &mut Self {
        self.is_advisory &= !is_firm;
        self
    }

    /// Names a field whose absence this finding explains, so that it is not reported as a second
    /// mistake.
    pub fn meant(&mut self, pattern: FieldPath) -> &mut Self {
        self.meant = Some(pattern);
        self
    }

    /// It is not shown if another finding is an error at one of these places, since it would only
    /// repeat that. So no rule needs to know which others have run.
    pub fn unless_faulted(&mut self, premises: impl IntoIterator<Item = Place>) -> &mut Self {
        self.premises.extend(premises);
        self
    }
}

impl Policy {
    /// `None` if it is silenced.
    pub(super) fn judge(&self, finding: &Finding, severity: Severity) -> Option<Severity> {
        let may_allow = severity == Severity::Warning || finding.is_advisory;
        match severity {
            _ if may_allow && self.allow.contains(&finding.problem.code) => None,
            _ if finding.is_advisory && !self.is_validating => Some(Severity::Warning),
            _ if self.strict => Some(Severity::Error),
            _ => Some(severity),
        }
    }
}
