//! What a person's commands check before a machine comes or goes.

use std::net::IpAddr;

use super::shell::{WAIT, quote};
use crate::diff::steps::Target;

/// Fails in any other cluster.
pub fn check_cluster(infra_id: &str) -> String {
    format!(
        "oc wait infrastructure/cluster --for=jsonpath='{{.status.infrastructureName}}'={} --timeout=5s",
        quote(infra_id)
    )
}

/// Selects every Node but that of this machine, if its name is known.
fn other_nodes(except: Option<&Target>) -> Option<String> {
    let (Target::Machine(name) | Target::Node(name)) = except? else { return None };
    Some(quote(&format!("--field-selector=metadata.name!={name}")))
}

/// Fails if another Node has one of these addresses.
pub fn check_free(addresses: &[IpAddr], except: Option<&Target>) -> Vec<String> {
    if addresses.is_empty() {
        return Vec::new();
    }
    let nodes = other_nodes(except).map(|others| format!(" {others}")).unwrap_or_default();
    let list = format!(
        "taken=$(oc get nodes{nodes} -o jsonpath='{{.items[*].status.addresses[*].address}}')"
    );
    let checks = addresses.iter().map(|address| {
        format!(
            r#"if [[ " $taken " == *" {address} "* ]]; then echo 'A Node has {address} already.' >&2; false; fi"#
        )
    });
    [list].into_iter().chain(checks).collect()
}

pub fn await_health(except: Option<&Target>, of_etcd: bool) -> Vec<String> {
    let nodes = other_nodes(except).unwrap_or_else(|| "--all".to_owned());
    let mut commands = vec![format!("oc wait nodes {nodes} --for=condition=Ready {WAIT}")];
    if of_etcd {
        commands.extend(["Available", "Degraded=False"].map(|condition| {
            format!("oc wait clusteroperator/etcd --for=condition={condition} {WAIT}")
        }));
    }
    commands
}
