//! One function for each thing that a finished install shows.

use indexmap::IndexSet;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::conditions::{CONDITIONS, Condition, condition};
use super::{Check, Status};
use crate::diagnostic::words;
use crate::input::live::{INFRASTRUCTURE, Live};
use crate::input::objects::{items_at, text_at};
use crate::model::names::{MASTER, WORKER};
use crate::plan::Plan;

const STABLE_AFTER: SignedDuration = SignedDuration::from_secs(30);

pub fn check(
    name: &'static str,
    message: impl Into<String>,
    problems: impl IntoIterator<Item = String>,
) -> Check {
    let problems: Vec<String> = problems.into_iter().collect();
    let status = if problems.is_empty() { Status::Passed } else { Status::Failed };
    Check { name, status, message: message.into(), problems }
}

impl Check {
    /// What the saved output lacks is named, and fails nothing: older scripts do not save it.
    pub(super) fn missing(mut self, what: impl IntoIterator<Item = String>) -> Self {
        self.problems.extend(what.into_iter().map(|it| format!("not checked: {it}")));
        if self.status == Status::Passed && !self.problems.is_empty() {
            self.status = Status::Warning;
        }
        self
    }
}

/// How a condition falls short of what is wanted, if it does.
fn mismatch(found: Option<&Condition<'_>>, kind: &str, wanted: bool) -> Option<String> {
    match found.map(|it| it.holds) {
        Some(Some(holds)) => (holds != wanted).then(|| format!("{kind} is {holds}")),
        Some(None) => Some(format!("{kind} is unknown")),
        None => Some(format!("there is no {kind} condition")),
    }
}

pub fn version_is_settled(cluster: &Live) -> Check {
    let wanted = [("Available", true), ("Failing", false), ("Progressing", false)];
    let problems: Vec<String> = match cluster.get("ClusterVersion", "version") {
        Some(version) => wanted
            .into_iter()
            .filter_map(|(kind, wanted)| {
                mismatch(condition(version, CONDITIONS, kind).as_ref(), kind, wanted)
            })
            .collect(),
        None => vec!["no ClusterVersion is named `version`".to_owned()],
    };
    check(
        "cluster-version",
        "the cluster is available, and neither failing nor progressing",
        problems,
    )
}

pub fn operators_are_stable(cluster: &Live, now: Timestamp) -> Check {
    let unstable = |operator: &Value| {
        let progressing = condition(operator, CONDITIONS, "Progressing");
        mismatch(progressing.as_ref(), "Progressing", false).or_else(|| {
            match progressing?.since.parse().map(|since| now.duration_since(since)) {
                Ok(calm) if calm > STABLE_AFTER => None,
                Ok(calm) => {
                    Some(format!("Progressing has been false for only {} s", calm.as_secs()))
                }
                Err(_) => Some("Progressing does not say since when it is false".to_owned()),
            }
        })
    };
    let operators = || cluster.all("ClusterOperator");
    let problems = operators().filter_map(|(name, it)| Some(format!("{name}: {}", unstable(it)?)));
    let message =
        format!("every operator has been stable for over 30 s ({} seen)", operators().count());
    check("operators", message, problems)
}

pub fn fips_is_on(cluster: &Live) -> Check {
    let problem = |name: &str| {
        let Some(pool) = cluster.get("MachineConfigPool", name) else {
            return Some(format!("there is no MachineConfigPool `{name}`"));
        };
        let rendered = text_at(pool, "/status/configuration/name");
        match cluster.get("MachineConfig", rendered).map(|it| it.pointer("/spec/fips")) {
            Some(Some(Value::Bool(true))) => None,
            Some(_) => {
                Some(format!("{name}: the MachineConfig `{rendered}` does not have `spec.fips`"))
            }
            None => {
                Some(format!("{name}: the MachineConfig `{rendered}` is not in the saved output"))
            }
        }
    };
    check("fips", "FIPS mode is on in both pools", [MASTER, WORKER].into_iter().filter_map(problem))
}

pub fn cluster_is_the_planned_one(cluster: &Live, plan: &Plan) -> Check {
    let id = cluster.infrastructure().and(cluster.infra_id());
    let problems = [
        cluster
            .domain()
            .filter(|it| *it != plan.domain)
            .map(|it| format!("its API is that of {it}")),
        id.filter(|it| !plan.infra_id_is_derived && *it != plan.infra_id)
            .map(|it| format!("its infra ID is {it}, and not {}", plan.infra_id)),
    ];
    let unsaved = cluster
        .domain()
        .is_none()
        .then(|| format!("no {INFRASTRUCTURE} was saved: `oc get infrastructure -o json`"));
    check("identity", format!("the cluster is {}", plan.domain), problems.into_iter().flatten())
        .missing(unsaved)
}

pub fn operators_are_healthy(cluster: &Live) -> Check {
    let (mut problems, mut silent) = (Vec::new(), IndexSet::new());
    for (name, operator) in cluster.all("ClusterOperator") {
        for (kind, wanted) in [("Available", true), ("Degraded", false)] {
            match condition(operator, CONDITIONS, kind).and_then(|it| it.holds) {
                Some(holds) => {
                    problems.extend((holds != wanted).then(|| format!("{name}: {kind} is {holds}")))
                }
                None => _ = silent.insert(name),
            }
        }
    }
    let silent = (!silent.is_empty())
        .then(|| format!("Available or Degraded is not told by {}", words::some_of(silent, 5)));
    check("health", "every operator is available, and none is degraded", problems).missing(silent)
}

/// With the console's URL. Its absence is only a warning, as in the installer.
pub fn console_is_admitted(cluster: &Live, plan: &Plan) -> (Check, Option<String>) {
    let is_console = |(name, route): &(&str, &Value)| {
        *name == "console" && text_at(route, "/metadata/namespace") == "openshift-console"
    };
    let route = cluster.all("Route").find(is_console).map(|(_, route)| route);
    let url = route.and_then(|route| {
        let is_admitted = |it: &&Value| {
            condition(it, "/conditions", "Admitted").is_some_and(|it| it.holds == Some(true))
        };
        let ingress = items_at(route, "/status/ingress").iter().find(is_admitted)?;
        let host = [text_at(ingress, "/host"), text_at(route, "/spec/host")]
            .into_iter()
            .find(|it| !it.is_empty())?;
        Some(format!("https://{host}"))
    });
    let problem = match (route, &url) {
        (_, Some(url)) => (!url.ends_with(&format!(".{}", plan.domain)))
            .then(|| format!("its host is not below {}: is this the right cluster?", plan.domain)),
        (Some(_), None) => Some("no router has admitted it".to_owned()),
        (None, None) => {
            Some("it was not saved: `oc get route console -n openshift-console -o json`".to_owned())
        }
    };
    let mut check = check("console", "the console's route", problem);
    if check.status == Status::Failed {
        check.status = Status::Warning;
    }
    (check, url)
}
