//! Hive's `MachinePool`, read as a pool of ours.

use schemars::JsonSchema;
use serde::Deserialize;

use super::keys::{Autoscaling, Labels, Pool, PoolFile, Taint, Topology};
use crate::diagnostic::{Code, Problem, Report, SourceId, words};
use crate::input::config::{MachinePlatform, PoolPlatform, wrapper};
use crate::input::schema::shapes::HIVE_POOL_FILE;
use crate::input::schema::{self, Block, Dialect, Field, List};
use crate::model::{PoolName, Release, TagId};
use crate::yaml::{Document, Node};

const KIND: &str = "MachinePool";

/// A Hive MachinePool.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = {
    "kind": "The kind of Hive object: `MachinePool`.",
    "metadata": "The object's name and namespace in Hive. The pool's name is `spec.name`.",
    "status": "What Hive last saw of the pool. capvgen does not read it.",
}))]
pub struct HivePool {
    /// Hive's group and version.
    #[serde(rename = "apiVersion")]
    #[schemars(extend("x-required" = true))]
    _api_version: Field<HiveVersion>,
    /// The name, size and labels of the pool.
    #[schemars(extend("x-required" = true))]
    spec: Block<Spec>,
}

#[derive(Deserialize, JsonSchema)]
enum HiveVersion {
    #[serde(rename = "hive.openshift.io/v1")]
    V1,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-opaque" = {
    "clusterDeploymentRef": "Names the ClusterDeployment that the pool belongs to.",
}))]
struct Spec {
    /// `worker` overrides that pool of the install-config; another name adds a pool.
    #[schemars(extend("x-required" = "name the pool, as in `name: infra`"))]
    name: Field<PoolName>,
    /// For a new pool: `autoscaling.minReplicas`, or else 1.
    replicas: Field<u64>,
    /// In the place of `replicas`. Both bounds are spread over the zones as replicas are.
    autoscaling: Block<Autoscaling>,
    /// The size and place of the machines.
    platform: Block<PoolPlatform<Platform>>,
    /// Labels for the pool's nodes.
    labels: Labels,
    /// Labels for the pool's Machine API Machines.
    machine_labels: Labels,
    /// Taints for the pool's nodes, which keep off pods that do not tolerate them.
    taints: List<Block<Taint>>,
}

#[derive(Deserialize, JsonSchema)]
struct Platform {
    #[serde(flatten)]
    machine: MachinePlatform,
    /// In the place of the failure domain's resource pool.
    #[serde(rename = "resourcePool")]
    resource_pool: Field<String>,
    /// In the place of the failure domain's tags.
    #[serde(rename = "tagIDs")]
    #[schemars(length(max = 10))]
    tag_ids: List<Field<TagId>>,
}

pub(super) fn text_at<'a>(node: &'a Node, keys: &[&str]) -> Option<&'a str> {
    keys.iter().try_fold(node, |node, key| node.get(key))?.text()
}

pub(super) fn is_well_spelt(pool: &Node) -> bool {
    pool.kind().is_none_or(|kind| kind == KIND)
}

/// Every pool in the documents, even one whose kind is misspelt.
pub(super) fn pools(documents: &[Document]) -> impl Iterator<Item = &Node> {
    documents.iter().flat_map(|Document { root, .. }| {
        wrapper::objects(root).into_iter().filter(|object| {
            let is_named = text_at(object, &["spec", "name"]).is_some();
            let is_of_a_cluster =
                object.get("spec").is_some_and(|spec| spec.get("clusterDeploymentRef").is_some());
            match object.kind() {
                Some(kind) => {
                    kind == KIND
                        || is_named && (is_of_a_cluster || words::closest(kind, [KIND]).is_some())
                }
                None => is_named && root.kind().is_some(),
            }
        })
    })
}

/// The name of each object that is no pool of Hive's, and yet is named as only a pool is.
pub(super) fn names_of_other_pools(documents: &[Document]) -> impl Iterator<Item = &Node> {
    documents.iter().flat_map(|Document { root, .. }| {
        wrapper::objects(root).into_iter().filter_map(|object| match root.kind() {
            Some(_) => object.get("name"),
            None => object.get("name").or_else(|| object.get("spec")?.get("name")),
        })
    })
}

pub(super) fn read(
    node: &Node,
    source: SourceId,
    release: Release,
    report: &mut Report,
) -> Option<PoolFile> {
    if !is_well_spelt(node)
        && let Some(kind) = node.get("kind")
    {
        report.sources.show(source, kind.span);
        let place = report.sources.at(source, kind.span);
        let message = "this looks like a pool, but Hive knows no such kind";
        let problem = Problem::new(Code::InvalidHivePool, message, format!("write `{KIND}`"));
        report.push(place, problem.fixed_by(Some(KIND)));
    }
    let dialect = Dialect { release, ..Dialect::default() };
    let hive: Block<HivePool> = schema::read(node, source, &HIVE_POOL_FILE, dialect, report)?;
    let place = hive.spec.place;
    Some(hive.inner.spec.map(|spec| {
        let vsphere = &spec.platform.vsphere;
        let topology = Topology {
            resource_pool: vsphere.resource_pool.clone(),
            tag_ids: vsphere.tag_ids.clone(),
            ..Topology::unset(place)
        };
        Pool {
            replicas: spec.replicas,
            autoscaling: spec.autoscaling,
            topology: Block::given(vsphere.place, topology),
            platform: spec.platform.map(|platform| PoolPlatform {
                vsphere: platform.vsphere.map(|vsphere| vsphere.machine),
                others: platform.others,
            }),
            labels: spec.labels,
            machine_labels: spec.machine_labels,
            taints: spec.taints,
            hive_spec: Some(node.get("spec").map(Node::to_json).unwrap_or_default()),
            ..Pool::named(spec.name, place)
        }
    }))
}
