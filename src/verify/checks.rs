//! One function for each thing that a finished install shows.

use std::collections::HashSet;
use std::net::IpAddr;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::cluster::{Cluster, Condition, condition};
use super::{Check, Status};
use crate::diagnostic::words;
use crate::input::objects::{items_at, text_at};
use crate::model::Role;
use crate::model::names::{MASTER, WORKER};
use crate::plan::Plan;

const CONDITIONS: &str = "/status/conditions";
const STABLE_AFTER: SignedDuration = SignedDuration::from_secs(30);

fn check(
    name: &'static str,
    message: impl Into<String>,
    problems: impl IntoIterator<Item = String>,
) -> Check {
    let problems: Vec<String> = problems.into_iter().collect();
    let status = if problems.is_empty() { Status::Passed } else { Status::Failed };
    Check { name, status, message: message.into(), problems }
}

/// How a condition falls short of what is wanted, if it does.
fn mismatch(found: Option<&Condition<'_>>, kind: &str, wanted: bool) -> Option<String> {
    match found.map(|it| it.holds) {
        Some(Some(holds)) => (holds != wanted).then(|| format!("{kind} is {holds}")),
        Some(None) => Some(format!("{kind} is unknown")),
        None => Some(format!("there is no {kind} condition")),
    }
}

pub fn version_is_settled(cluster: &Cluster<'_>) -> Check {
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

pub fn operators_are_stable(cluster: &Cluster<'_>, now: Timestamp) -> Check {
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

pub fn fips_is_on(cluster: &Cluster<'_>) -> Check {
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

fn ready_nodes<'a>(cluster: &Cluster<'a>) -> impl Iterator<Item = &'a Value> {
    let is_ready = |node: &&Value| {
        condition(node, CONDITIONS, "Ready").is_some_and(|it| it.holds == Some(true))
    };
    cluster.all("Node").map(|(_, node)| node).filter(is_ready)
}

pub fn nodes_are_ready(cluster: &Cluster<'_>, plan: &Plan) -> Check {
    let is_master =
        |node: &Value| node.pointer("/metadata/labels/node-role.kubernetes.io~1master").is_some();
    let tally = [Role::ControlPlane, Role::Compute].map(|role| {
        let planned = plan.machines().filter(|(pool, _)| pool.role == role).count();
        let ready =
            ready_nodes(cluster).filter(|it| is_master(it) == (role == Role::ControlPlane)).count();
        (words::count(planned, &format!("{} node", role.name())), planned, ready)
    });
    let message =
        format!("at least {} are Ready", words::list(tally.iter().map(|it| &it.0), "and"));
    let short = tally.iter().filter(|(_, planned, ready)| ready < planned);
    check("nodes", message, short.map(|(wanted, _, ready)| format!("Ready: {ready} of {wanted}")))
}

/// `None` if no address is planned.
pub fn addresses_are_in_use(cluster: &Cluster<'_>, plan: &Plan) -> Option<Check> {
    let reported = ready_nodes(cluster).flat_map(|node| items_at(node, "/status/addresses"));
    let in_use: HashSet<IpAddr> =
        reported.filter_map(|it| text_at(it, "/address").parse().ok()).collect();
    let lasting = plan.machines().filter(|(pool, _)| pool.role != Role::Bootstrap);
    let planned: Vec<(&str, IpAddr)> = lasting
        .flat_map(|(_, machine)| {
            machine.addresses().iter().map(|it| (machine.name.as_str(), it.host.net.addr()))
        })
        .collect();
    let missing = planned.iter().filter(|(_, addr)| !in_use.contains(addr));
    let problems =
        missing.map(|(name, addr)| format!("no Ready node has {addr}, planned for {name}"));
    let message = format!("each planned address is on a Ready node ({} planned)", planned.len());
    (!planned.is_empty()).then(|| check("addresses", message, problems))
}

/// With the console's URL. Its absence is only a warning, as in the installer.
pub fn console_is_admitted(cluster: &Cluster<'_>, plan: &Plan) -> (Check, Option<String>) {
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
