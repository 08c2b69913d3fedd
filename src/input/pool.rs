//! Machine-pool files, in the shape of an install-config pool or of a Hive `MachinePool`.

use std::sync::LazyLock;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::config::{MachinePlatform, POOL_EXTRAS, PoolPlatform, StaticHost};
use super::kind::{self, Kind};
use super::schema::{self, Dialect, Presence, Shape};
use super::value::{AddressRange, Ip, LabelValue, PoolName};
use super::{Block, Field, List};
use crate::Release;
use crate::diagnostic::{Code, Place, Report, SourceId};

static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<Pool>);
static HIVE_SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<HivePool>);

pub type Labels = Block<IndexMap<String, Field<LabelValue>>>;

/// A pool of either shape.
pub type PoolFile = Block<Pool>;

/// A pool as in an install-config, with optional static addresses.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-required" = ["name"], "x-opaque" = POOL_EXTRAS))]
pub struct Pool {
    /// `master` or `worker` overrides that pool of the install-config; another name adds a pool.
    pub name: Field<PoolName>,
    /// For a new pool: as many as `hosts` lists, or else 3.
    pub replicas: Field<u64>,
    pub platform: Block<PoolPlatform<MachinePlatform>>,
    /// One for each machine, in order. In `master`, one more may come first, for bootstrap.
    pub hosts: List<Block<StaticHost>>,
    /// In the place of `hosts`: one entry for each address of a machine, so two for dual stack.
    pub addresses: List<Block<Addresses>>,
    /// For the machines that take their addresses from `addresses`.
    #[schemars(length(max = 3))]
    pub nameservers: List<Field<Ip>>,
    /// For the nodes.
    pub labels: Labels,
    /// For the Machine API Machines.
    pub machine_labels: Labels,
    /// For the nodes.
    pub taints: List<Block<Taint>>,
    #[serde(skip)]
    pub is_hive: bool,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["ranges", "prefix"]))]
pub struct Addresses {
    /// Such as `192.168.10.40-192.168.10.49`. Machines take the addresses in order.
    pub ranges: List<Field<AddressRange>>,
    /// The prefix length of the subnet.
    #[schemars(range(min = 1, max = 128))]
    pub prefix: Field<u8>,
    pub gateway: Field<Ip>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["key", "effect"], "x-opaque" = ["timeAdded"]))]
pub struct Taint {
    pub key: Field<String>,
    pub value: Field<LabelValue>,
    pub effect: Field<TaintEffect>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub enum TaintEffect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

/// A Hive MachinePool.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-required" = ["apiVersion", "kind", "spec"]))]
#[schemars(extend("x-opaque" = ["kind", "metadata", "status"]))]
pub struct HivePool {
    #[serde(rename = "apiVersion")]
    _api_version: Field<HiveVersion>,
    spec: Block<HiveSpec>,
}

#[derive(Deserialize, JsonSchema)]
enum HiveVersion {
    #[serde(rename = "hive.openshift.io/v1")]
    V1,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-required" = ["name"], "x-opaque" = ["clusterDeploymentRef"]))]
struct HiveSpec {
    name: Field<PoolName>,
    /// For a new pool: `autoscaling.minReplicas`, or else 1.
    replicas: Field<u64>,
    autoscaling: Block<Autoscaling>,
    platform: Block<PoolPlatform<HivePlatform>>,
    labels: Labels,
    machine_labels: Labels,
    taints: List<Block<Taint>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-opaque" = ["maxReplicas"]))]
struct Autoscaling {
    min_replicas: Field<u64>,
}

#[derive(Deserialize, JsonSchema)]
struct HivePlatform {
    #[serde(flatten)]
    machine: MachinePlatform,
    /// Ignored: a machine's resource pool is its failure domain's.
    #[serde(rename = "resourcePool")]
    resource_pool: Field<String>,
    /// Ignored: a machine's tags are its failure domain's.
    #[serde(rename = "tagIDs")]
    tag_ids: List<Field<String>>,
}

/// One document of a machine-pool file.
#[derive(JsonSchema)]
#[schemars(untagged, title = "capvgen machine pool")]
#[expect(dead_code, reason = "only its schema is used")]
pub enum EitherPool {
    Plain(Box<Pool>),
    Hive(Box<HivePool>),
}

pub fn read(source: SourceId, release: Release, report: &mut Report) -> Vec<PoolFile> {
    let documents = Kind::Pool.documents(source, &SHAPE, report).unwrap_or_default();
    let dialect = Dialect { release, ..Dialect::default() };
    // Hive's pools are often kept in one file with the cluster's other objects.
    let has_hive_pool = documents.iter().any(|it| it.root.kind() == Some("MachinePool"));
    let mut pools = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        let root = &document.root;
        match root.kind() {
            Some("MachinePool") => {
                let hive = schema::read(root, source, &HIVE_SHAPE, dialect, report);
                pools.extend(hive.map(|hive: Block<HivePool>| from_hive(hive.inner.spec, report)));
            }
            Some(_) if has_hive_pool => {}
            None if index > 0
                && root.get("name").is_none()
                && Kind::of(root) != Some(Kind::Config) =>
            {
                let place = kind::at_marker(document, source, report);
                let message = "a document without a `name` starts here, so it is not a pool";
                let help = "delete the `---` if this goes on with the pool above, or add a `name`";
                report.add(Code::ExtraDocument, place, message, help);
            }
            _ if Kind::Pool.accepts(root, source, &SHAPE, report) => {
                pools.extend(schema::read(root, source, &SHAPE, dialect, report));
            }
            _ => {}
        }
    }
    pools
}

fn from_hive(spec: Block<HiveSpec>, report: &mut Report) -> PoolFile {
    let vsphere = &spec.platform.vsphere;
    let ignored = [
        (vsphere.resource_pool.place, vsphere.resource_pool.is_given()),
        (vsphere.tag_ids.place, !vsphere.tag_ids.is_empty()),
    ];
    for (place, _) in ignored.into_iter().filter(|(_, given)| *given) {
        let message = "this is ignored: machines take it from their failure domain";
        let help = "set it in a failure domain's `topology`, and name that in this pool's `zones`";
        report.add(Code::IgnoredField, place, message, help);
    }
    let place = spec.place;
    spec.map(|spec| Pool {
        name: spec.name,
        replicas: match spec.replicas.is_absent() {
            true => spec.autoscaling.inner.min_replicas,
            false => spec.replicas,
        },
        is_hive: true,
        platform: spec.platform.map(|platform| PoolPlatform {
            vsphere: platform.vsphere.map(|vsphere| vsphere.machine),
        }),
        hosts: none(place),
        addresses: none(place),
        nameservers: none(place),
        labels: spec.labels,
        machine_labels: spec.machine_labels,
        taints: spec.taints,
    })
}

fn none<T>(place: Place) -> List<T> {
    Block { place, presence: Presence::Absent, inner: Vec::new() }
}

impl Pool {
    pub fn name(&self) -> Option<&str> {
        self.name.get().map(|name| name.0.as_str())
    }
}
