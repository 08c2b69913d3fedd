//! A running cluster's saved objects, by kind and name.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;

use serde_json::Value;

use super::objects::{self, items_at, text_at};
use crate::diagnostic::{Code, Problem, words};
use crate::model;
use crate::model::{InfraId, Kind, names};

/// An object that was saved twice counts once.
#[derive(Default)]
pub struct Live(HashMap<Class, BTreeMap<(String, String), Value>>);

/// The name of a kind; and whether it is Cluster API's, since both APIs have Machines and sets.
type Class = (String, bool);

pub const INFRASTRUCTURE: &str = "Infrastructure";

/// What `oc get` takes for each kind that import and drift look at.
pub const MACHINES: &str =
    "machines.machine.openshift.io,machinesets.machine.openshift.io,machineautoscalers";
pub const ADDRESSES: &str =
    "ipaddresses.ipam.cluster.x-k8s.io,ipaddressclaims.ipam.cluster.x-k8s.io";

pub fn missing(what: impl IntoIterator<Item = impl std::fmt::Display>, resources: &str) -> Problem {
    let message = format!("the saved output has no {}", words::list(what, "or"));
    Problem::new(
        Code::MissingClusterData,
        message,
        format!("run `oc get {resources} -o json > more.json`, and give that file too"),
    )
}

impl Extend<Value> for Live {
    fn extend<T: IntoIterator<Item = Value>>(&mut self, objects: T) {
        for object in objects {
            let [group, kind, namespace, name] =
                ["/apiVersion", "/kind", "/metadata/namespace", "/metadata/name"]
                    .map(|at| text_at(&object, at).to_owned());
            self.0
                .entry((kind, group.starts_with("cluster.x-k8s.io/")))
                .or_default()
                .insert((name, namespace), object);
        }
    }
}

impl Live {
    fn class(
        &self,
        kind: &str,
        is_of_cluster_api: bool,
    ) -> Option<&BTreeMap<(String, String), Value>> {
        self.0.get(&(kind.to_owned(), is_of_cluster_api))
    }

    /// Each object of a kind that capvgen does not write, with its name.
    pub fn all(&self, kind: &str) -> impl Iterator<Item = (&str, &Value)> + use<'_> {
        self.class(kind, false)
            .into_iter()
            .flatten()
            .map(|((name, _), object)| (name.as_str(), object))
    }

    pub fn get(&self, kind: &str, name: &str) -> Option<&Value> {
        Some(self.all(kind).find(|(it, _)| *it == name)?.1)
    }

    pub fn of(&self, kind: Kind) -> impl Iterator<Item = &Value> + use<'_> {
        self.class(kind.name(), kind == Kind::ClusterApiMachine)
            .into_iter()
            .flat_map(BTreeMap::values)
    }

    /// Those of this name, in whichever namespace.
    pub fn namesakes<'a>(
        &'a self,
        kind: Kind,
        name: &str,
    ) -> impl Iterator<Item = &'a Value> + Clone + use<'a> {
        let all = self.class(kind.name(), kind == Kind::ClusterApiMachine);
        let range = (name.to_owned(), String::new())..(format!("{name}\0"), String::new());
        all.map(|it| it.range(range)).into_iter().flatten().map(|(_, object)| object)
    }

    pub fn named(&self, kind: Kind, name: &str) -> Option<&Value> {
        self.namesakes(kind, name).next()
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.of(kind).next().is_some()
    }

    pub fn infrastructure(&self) -> Option<&Value> {
        Some(self.all(INFRASTRUCTURE).next()?.1)
    }

    pub fn infra_id(&self) -> Option<InfraId> {
        let stated = self
            .infrastructure()
            .and_then(|it| text_at(it, "/status/infrastructureName").parse().ok());
        stated.or_else(|| {
            self.of(Kind::Machine).chain(self.of(Kind::MachineSet)).find_map(objects::infra_id_of)
        })
    }

    /// `<name>.<baseDomain>`
    pub fn domain(&self) -> Option<&str> {
        let host = model::host_in(text_at(self.infrastructure()?, "/status/apiServerURL"));
        Some(host.strip_prefix("api.")?.trim_end_matches('.'))
    }

    /// Those of the API, and those of the ingress.
    pub fn vips(&self) -> [Vec<IpAddr>; 2] {
        ["apiServerInternalIP", "ingressIP"].map(|key| {
            let Some(status) =
                self.infrastructure().and_then(|it| it.pointer("/status/platformStatus/vsphere"))
            else {
                return Vec::new();
            };
            let listed = items_at(status, &format!("/{key}s"));
            let all = listed.iter().chain(status.get(key).filter(|_| listed.is_empty()));
            all.filter_map(|it| it.as_str()?.parse().ok()).collect()
        })
    }

    /// By the name of the MachineSet that each scales.
    pub fn autoscalers(&self) -> HashMap<&str, &Value> {
        self.of(Kind::MachineAutoscaler)
            .map(|it| (text_at(it, "/spec/scaleTargetRef/name"), it))
            .collect()
    }

    /// The IPAddresses that a Machine's first device claims.
    pub fn claimed_by(&self, machine: &Value) -> Result<Vec<&Value>, Problem> {
        let pools =
            items_at(machine, "/spec/providerSpec/value/network/devices/0/addressesFromPools");
        let address = |index: usize| {
            let claim = names::claim(objects::name_of(machine), index);
            let bound = self
                .named(Kind::IpAddressClaim, &claim)
                .map(|it| text_at(it, "/status/addressRef/name"));
            self.named(Kind::IpAddress, bound.filter(|it| !it.is_empty()).unwrap_or(&claim))
                .or_else(|| {
                    self.of(Kind::IpAddress).find(|it| text_at(it, "/spec/claimRef/name") == claim)
                })
                .ok_or_else(|| {
                    missing(
                        [format!("IPAddress for the claim `{claim}`")],
                        &format!("{ADDRESSES} -A"),
                    )
                })
        };
        (0..pools.len()).map(address).collect()
    }
}

/// The MachineSet that made a Machine.
pub fn set_of(machine: &Value) -> Option<&str> {
    let owner = items_at(machine, "/metadata/ownerReferences")
        .iter()
        .find(|it| text_at(it, "/kind") == Kind::MachineSet.name());
    owner.map(|it| text_at(it, "/name")).or(objects::label(machine, names::SET_LABEL))
}

pub fn is_control_plane(machine: &Value) -> bool {
    matches!(objects::label(machine, names::ROLE_LABEL), Some(names::MASTER | "control-plane"))
}

pub fn is_control_plane_node(node: &Value) -> bool {
    ["master", "control-plane"]
        .iter()
        .any(|role| objects::label(node, &format!("node-role.kubernetes.io/{role}")).is_some())
}

/// A node's CPUs, and its memory in MiB.
pub fn capacity(node: &Value) -> Option<(u64, u64)> {
    let quantity = |key: &str| {
        let value = node.get("status")?.get("capacity")?.get(key)?;
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let power = ["", "K", "M", "G", "T"]
            .iter()
            .position(|it| it.eq_ignore_ascii_case(unit.trim_end_matches('i')))?;
        let base: f64 = if unit.ends_with('i') { 1024.0 } else { 1000.0 };
        Some(
            number.parse::<f64>().ok()? * if unit == "m" { 0.001 } else { base.powi(power as i32) },
        )
    };
    Some((quantity("cpu")? as u64, (quantity("memory")? / f64::from(1 << 20)) as u64))
}
