//! The drift of VSphereMachines and Cluster API Machines, in a management cluster.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::Drift;
use crate::diff::roster::Class;
use crate::input::machine_spec;
use crate::input::objects::{self, items_at, name_of, pick, text_at};
use crate::model::{Kind, Role, Set, names};
use crate::plan::{Pool, vmx};
use crate::render;

const PLACE: [&str; 7] =
    ["cloneMode", "server", "datacenter", "datastore", "folder", "resourcePool", "template"];

/// `zone` stands for the failure domain, which each API version has on another kind.
fn cut(kind: Kind, object: &Value, zone: Option<&Value>) -> Value {
    let whole = object.get("spec").unwrap_or(&Value::Null);
    let devices =
        items_at(whole, "/network/devices").iter().map(|it| pick(Some(it), &["networkName"]));
    let mut spec = pick(Some(whole), &[&PLACE[..], &machine_spec::SIZE, &["clusterName"]].concat());
    let parts = match kind {
        Kind::VSphereMachine => vec![
            ("customVMXKeys", pick(whole.get("customVMXKeys"), &vmx::KEYS).into()),
            ("dataDisks", machine_spec::data_disks(whole).into()),
            ("network", json!({"devices": Vec::from_iter(devices)})),
        ],
        _ => vec![("bootstrap", pick(whole.get("bootstrap"), &["dataSecretName"]).into())],
    };
    let all = parts.into_iter().chain(zone.map(|it| ("failureDomain", it.clone())));
    spec.extend(all.map(|(key, value)| (key.to_owned(), value)));
    json!({"spec": spec})
}

impl Drift<'_> {
    pub(super) fn cluster_api(&mut self) {
        let (plan, live) = (self.plan, self.live);
        let member = |drift: &Self, object: &Value| {
            drift.sides.new.get(Class::Machine, name_of(object)).map(|it| it.pool.name.clone())
        };
        let present: HashSet<String> =
            live.of(Kind::VSphereMachine).filter_map(|it| member(self, it)).collect();
        let is_expected = |pool: &Pool| {
            pool.cluster_api_set(&plan.sets).is_some() || present.contains(&pool.name)
        };
        let mut count = 0;

        for pending in render::to_compare(plan, &BTreeSet::from([Set::Machines, Set::Workers])) {
            let (kind, planned) = (pending.kind, pending.object());
            let Some(member) = self.sides.new.get(Class::Machine, name_of(&planned)) else {
                continue;
            };
            if !plan.manages(&member.pool.name, name_of(&planned)) {
                continue;
            }
            // Clusters in different namespaces may have chosen the same name.
            let mut namesakes = live.namesakes(kind, name_of(&planned));
            let first = namesakes.clone().next();
            match namesakes
                .find(|it| {
                    it.pointer("/metadata/namespace") == planned.pointer("/metadata/namespace")
                })
                .or(first)
            {
                Some(found) => {
                    let zone = member
                        .zone
                        .host_group
                        .as_ref()
                        .map(|_| Value::from(member.zone.name.as_str()));
                    let ours = zone.filter(|_| kind == Kind::VSphereMachine);
                    let holders =
                        [Some(found), live.named(Kind::ClusterApiMachine, name_of(found))]
                            .into_iter()
                            .flatten();
                    let theirs = holders
                        .filter_map(|it| it.pointer("/spec/failureDomain"))
                        .find(|_| ours.is_some());
                    count += usize::from(kind == Kind::VSphereMachine);
                    self.hold(
                        found,
                        &planned,
                        [cut(kind, found, theirs), cut(kind, &planned, ours.as_ref())],
                    );
                }
                None if member.pool.role != Role::Bootstrap
                    && live.has(kind)
                    && is_expected(member.pool) =>
                {
                    self.lacks(&planned)
                }
                None => {}
            }
        }

        // A management cluster holds the machines of other clusters too.
        let is_ours = |object: &Value| {
            let cluster = objects::label(object, "cluster.x-k8s.io/cluster-name")
                .unwrap_or(text_at(object, "/spec/clusterName"));
            names::infra_id_of_cluster(cluster)
                .map_or(names::after_infra_id(name_of(object), &plan.infra_id).is_some(), |it| {
                    it == plan.infra_id
                })
        };
        for object in live
            .of(Kind::VSphereMachine)
            .chain(live.of(Kind::ClusterApiMachine))
            .filter(|it| is_ours(it))
        {
            if member(self, object).is_none() && plan.manages("", name_of(object)) {
                self.has_unplanned(object);
            }
        }
        self.count(count, Kind::VSphereMachine.name());
        let others = plan.pools().filter(|it| !it.machines.is_empty() && !is_expected(it));
        self.note("In no included set, and without Cluster API objects", others.map(|it| &it.name));
    }
}
