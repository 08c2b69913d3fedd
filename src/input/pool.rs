//! Machine-pool files, in the shape of an install-config pool or of a Hive `MachinePool`.

use std::borrow::Cow;
use std::sync::LazyLock;

use indexmap::IndexMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use super::config::{MOST_NAMESERVERS, MachinePlatform, PoolPlatform, StaticHost};
use super::file_kind::{self, FileKind};
use super::schema::{self, Dialect, Presence, Shape};
use super::{Block, Field, List};
use crate::diagnostic::{Code, Place, Report, SourceId};
use crate::model::{AddressRange, Ip, LabelValue, PoolName, Release, TaintEffect};

/// Keys of an install-config's pool that bear on no machine file.
const POOL_EXTRAS: [&str; 5] =
    ["architecture", "diskSetup", "fencing", "hyperthreading", "management"];

static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<Pool>);
static HIVE_SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<HivePool>);

pub type Labels = Block<IndexMap<String, Field<LabelValue>>>;

/// A pool of either shape.
pub type PoolFile = Block<Pool>;

/// A pool as in an install-config, with optional static addresses.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-opaque" = POOL_EXTRAS))]
pub struct Pool {
    /// `master` or `worker` overrides that pool of the install-config; another name adds a pool.
    #[schemars(extend("x-required" = "name the pool, as in `name: infra`"))]
    pub name: Field<PoolName>,
    /// For a new pool: as many as `hosts` lists, or else 3.
    pub replicas: Field<u64>,
    pub platform: Block<PoolPlatform<MachinePlatform>>,
    /// One for each machine, in order. In `master`, one more may come first, for bootstrap.
    pub hosts: List<Block<StaticHost>>,
    /// In the place of `hosts`: one entry for each address of a machine, so two for dual stack.
    pub addresses: List<Block<Addresses>>,
    /// For the machines that take their addresses from `addresses`.
    #[schemars(length(max = MOST_NAMESERVERS))]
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
pub struct Addresses {
    /// Such as `192.168.10.40-192.168.10.49`. Machines take the addresses in order.
    #[schemars(extend("x-required" = "list a range, such as `192.168.10.40-192.168.10.49`"))]
    pub ranges: List<Field<AddressRange>>,
    /// The prefix length of the subnet.
    #[schemars(range(min = 1, max = 128))]
    #[schemars(extend("x-required" = "give the subnet's prefix length, as in `prefix: 24`"))]
    pub prefix: Field<u8>,
    pub gateway: Field<Ip>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = ["timeAdded"]))]
pub struct Taint {
    #[schemars(extend("x-required" = "give the taint a key"))]
    pub key: Field<String>,
    pub value: Field<LabelValue>,
    #[schemars(extend("x-required" = "use `NoSchedule`, `PreferNoSchedule` or `NoExecute`"))]
    pub effect: Field<TaintEffect>,
}

/// A Hive MachinePool.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-opaque" = ["kind", "metadata", "status"]))]
pub struct HivePool {
    #[serde(rename = "apiVersion")]
    #[schemars(extend("x-required" = true))]
    _api_version: Field<HiveVersion>,
    #[schemars(extend("x-required" = true))]
    spec: Block<HiveSpec>,
}

#[derive(Deserialize, JsonSchema)]
enum HiveVersion {
    #[serde(rename = "hive.openshift.io/v1")]
    V1,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-opaque" = ["clusterDeploymentRef"]))]
struct HiveSpec {
    #[schemars(extend("x-required" = "name the pool, as in `name: infra`"))]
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
pub struct EitherPool;

impl JsonSchema for EitherPool {
    fn schema_name() -> Cow<'static, str> {
        "capvgen machine pool".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let shapes = [generator.subschema_for::<Pool>(), generator.subschema_for::<HivePool>()];
        schemars::json_schema!({"description": "One document of a machine-pool file.", "anyOf": shapes})
    }
}

pub fn read(source: SourceId, release: Release, report: &mut Report) -> Vec<PoolFile> {
    let documents = FileKind::Pool.documents(source, &SHAPE, report).unwrap_or_default();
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
                && FileKind::of(root) != Some(FileKind::Config) =>
            {
                let place = file_kind::at_marker(document, source, report);
                let message = "a document without a `name` starts here, so it is not a pool";
                let help = "delete the `---` if this goes on with the pool above, or add a `name`";
                report.add(Code::ExtraDocument, place, message, help);
            }
            _ if FileKind::Pool.accepts(root, source, &SHAPE, report) => {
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
            others: platform.others,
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
        self.name.text()
    }
}
