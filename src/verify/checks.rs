//! One function for each thing that a finished install reports of itself.

use indexmap::IndexSet;
use jiff::{SignedDuration, Timestamp};

use super::verdict::{self, Check};
use crate::cluster::RunningCluster;
use crate::cluster::status::{Conditions, Status};
use crate::diagnostic::words;
use crate::model::names::{MASTER, WORKER};
use crate::plan::Plan;

const STABLE_AFTER: SignedDuration = SignedDuration::from_secs(30);

/// Says how a condition falls short of what is wanted, if it does.
fn mismatch(conditions: &Conditions, name: &str, wanted: bool) -> Option<String> {
    match conditions.status_of(name) {
        Some(status) => (status != wanted).then(|| format!("{name} is {status}")),
        None if conditions.get(name).is_some() => Some(format!("{name} is unknown")),
        None => Some(format!("there is no {name} condition")),
    }
}

pub fn version_is_settled(status: &Status) -> Check {
    let wanted = [("Available", true), ("Failing", false), ("Progressing", false)];
    let problems = match status.versions.get("version") {
        Some(version) => {
            wanted.map(|(name, wanted)| mismatch(&version.conditions, name, wanted)).into()
        }
        None => vec![Some("no ClusterVersion is named `version`".to_owned())],
    };
    let message = "the cluster is available, and neither failing nor progressing";
    Check::new("cluster-version", message, problems.into_iter().flatten())
}

pub fn operators_are_stable(status: &Status, now: Timestamp) -> Check {
    let too_recent = |operator: &Conditions| {
        let since = operator.get("Progressing")?.last_transition_time.parse();
        match since.map(|since| now.duration_since(since)) {
            Ok(calm) if calm > STABLE_AFTER => None,
            Ok(calm) => Some(format!("Progressing has been false for only {} s", calm.as_secs())),
            Err(_) => Some("Progressing does not say since when it is false".to_owned()),
        }
    };
    let problems = status.operators.iter().filter_map(|(name, operator)| {
        let problem = mismatch(operator, "Progressing", false).or_else(|| too_recent(operator))?;
        Some(format!("{name}: {problem}"))
    });
    let count = status.operators.len();
    Check::new(
        "operators",
        format!("every operator has been stable for over 30 s ({count} seen)"),
        problems,
    )
}

pub fn fips_is_on(status: &Status) -> Check {
    let problem = |pool: &str| {
        let Some(config) = status.rendered_configs.get(pool) else {
            return Some(format!("there is no MachineConfigPool `{pool}`"));
        };
        let problem = match status.fips.get(config) {
            Some(true) => return None,
            Some(false) => "does not have `spec.fips`",
            None => "is not in the saved output",
        };
        Some(format!("{pool}: the MachineConfig `{config}` {problem}"))
    };
    Check::new(
        "fips",
        "FIPS mode is on in both pools",
        [MASTER, WORKER].into_iter().filter_map(problem),
    )
}

pub fn cluster_is_the_planned_one(cluster: &RunningCluster, plan: &Plan) -> Check {
    let infrastructure = cluster.infrastructure.as_ref();
    let domain = infrastructure.and_then(|infrastructure| infrastructure.domain());
    let mut problems = Vec::new();
    if let Some(domain) = domain.filter(|domain| *domain != plan.domain) {
        problems.push(format!("its API is that of {domain}"));
    }
    if let Some(id) = infrastructure.and(cluster.infra_id())
        && !plan.infra_id_is_derived
        && id != plan.infra_id
    {
        problems.push(format!("its infra ID is {id}, and not {}", plan.infra_id));
    }
    let lacking = "no Infrastructure was saved: `oc get infrastructure -o json`";
    Check::new("identity", format!("the cluster is {}", plan.domain), problems)
        .with_unchecked(domain.is_none().then(|| lacking.to_owned()))
}

pub fn operators_are_healthy(status: &Status) -> Check {
    let (mut problems, mut silent) = (Vec::new(), IndexSet::new());
    for (operator, conditions) in &status.operators {
        for (name, wanted) in [("Available", true), ("Degraded", false)] {
            if conditions.get(name).is_none() {
                silent.insert(operator);
            } else if let Some(problem) = mismatch(conditions, name, wanted) {
                problems.push(format!("{operator}: {problem}"));
            }
        }
    }
    let lacking = format!("Available or Degraded is not told by {}", words::some_of(&silent, 5));
    Check::new("health", "every operator is available, and none is degraded", problems)
        .with_unchecked((!silent.is_empty()).then_some(lacking))
}

/// Also returns the console's URL. Its absence is only a warning, as in the installer.
pub fn console_is_admitted(status: &Status, plan: &Plan) -> (Check, Option<String>) {
    let host = status.console.as_ref().and_then(|console| console.admitted_host());
    let problem = match (&status.console, host) {
        (_, Some(host)) if host.ends_with(&format!(".{}", plan.domain)) => None,
        (_, Some(_)) => {
            Some(format!("its host is not below {}: is this the right cluster?", plan.domain))
        }
        (Some(_), None) => Some("no router has admitted it".to_owned()),
        (None, None) => {
            Some("it was not saved: `oc get route console -n openshift-console -o json`".to_owned())
        }
    };
    let mut check = Check::new("console", "the console's route", problem);
    if check.status == verdict::Status::Failed {
        check.status = verdict::Status::Warning;
    }
    (check, host.map(|host| format!("https://{host}")))
}
