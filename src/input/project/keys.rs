//! `capvgen.yaml`, which holds a cluster's options.

use schemars::JsonSchema;
use serde::Deserialize;

use super::agent_config::AgentConfig;
use crate::diagnostic::{Place, Report, SourceId};
use crate::input::file_kind::FileKind;
use crate::input::layers::LayerFile;
use crate::input::schema::shapes::PROJECT_FILE;
use crate::input::schema::{self, Dialect, Written};
use crate::input::{Block, Field, List};
use crate::model::{
    ApiVersion, ControlPlaneSet, Guard, Include, InfraId, Install, Ip, Namespace, Release,
    WarningCode,
};

pub const FILE_NAME: &str = "capvgen.yaml";

/// The keys that a parent may not have.
pub const KEYS_OF_ONE_CLUSTER: [&str; 3] = ["infraID", "installConfig", "output"];

/// The lists to which each layer adds. Of any other key, the nearest layer's value wins.
pub const KEYS_THAT_ADD_UP: [&str; 6] =
    ["extends", "configBase", "machinePools", "allow", "failOn", "unmanaged"];

/// The options of one cluster. Paths are relative to this file, and flags win.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(title = "capvgen.yaml", extend("x-lone-items" = true))]
pub struct Project {
    /// Parent files, with the same keys, whose settings this file inherits. A later parent overrides
    /// an earlier one, and this file overrides them all.
    #[schemars(example = serde_json::json!(["../../sites/ams/site.yaml"]))]
    pub extends: List<Field<String>>,
    /// Shared parts of an install-config. They are merged in order, after those of the parents, and
    /// the cluster's own config overrides them.
    #[schemars(example = serde_json::json!(["config.yaml"]))]
    pub config_base: List<Field<String>>,
    /// The path of the config; `install-config.yaml` by default.
    #[schemars(example = &"install-config.yaml")]
    pub install_config: Field<String>,
    /// The OpenShift release that installs, or installed, the cluster; 4.22 by default. Leave it
    /// alone after an upgrade, and set `upgradedTo`.
    #[schemars(example = &"4.20")]
    pub openshift: Field<Written<Release>>,
    /// The release that the cluster runs now; by default `openshift`, and never lower. It decides
    /// feature gates, the number of vCenters and the updates of boot images.
    #[schemars(example = &"4.22")]
    pub upgraded_to: Field<Written<Release>>,
    /// How the cluster is installed; `ipi` by default. Under `upi` and `agent` you make the VMs,
    /// unless a pool's `provisionedBy` says otherwise, and there is no ControlPlaneMachineSet.
    #[schemars(example = &"upi")]
    pub install: Field<Written<Install>>,
    /// The state of the cluster's ControlPlaneMachineSet; by default `active` under `ipi`, and
    /// otherwise `none`. With `on-delete` it replaces a machine only once you delete that machine.
    #[schemars(example = &"on-delete")]
    pub control_plane_machine_set: Field<ControlPlaneSet>,
    /// The `infraID` of the installer's `metadata.json`, which starts the name of every machine. By
    /// default it is derived from the cluster's name and domain.
    #[serde(rename = "infraID")]
    #[schemars(example = &"demo-x7k2p")]
    pub infra_id: Field<Written<InfraId>>,
    /// Machine-pool files, which override the config's pools or add to them.
    #[schemars(example = serde_json::json!(["pools.yaml"]))]
    pub machine_pools: List<Field<String>>,
    /// A spreadsheet, saved as CSV, whose rows are the hosts of the pools: the columns `name` and
    /// `pool`, and any of `cluster`, `zone`, `addresses`, `gateways`, `nameservers` and `macAddresses`.
    #[schemars(example = &"hosts.csv")]
    pub host_table: Field<String>,
    /// The addresses of your load balancer, at most one IPv4 and one IPv6. The DNS records point to
    /// them instead of the VIPs, and HAProxy listens on them.
    #[schemars(example = serde_json::json!(["192.168.10.4"]))]
    pub load_balancer: List<Field<Ip>>,
    /// Set this once bootstrap is done, to take it out of every export. No other machine's address
    /// changes.
    #[schemars(example = true)]
    pub bootstrap_complete: Field<bool>,
    /// Top-level keys for `export agent-config` to add.
    #[schemars(example = serde_json::json!({"additionalNTPSources": ["ntp.example.com"]}))]
    pub agent_config: Block<AgentConfig>,
    /// A file that lists what exists in vCenter, to check names against. `capvgen context import`
    /// writes one.
    #[schemars(example = &"context.yaml")]
    pub context: Field<String>,
    /// The sets of manifests to write; `machines` by default. `all` is every set but `credentials`
    /// and `gitops`.
    #[schemars(example = serde_json::json!(["gitops"]))]
    pub include: List<Field<Written<Include>>>,
    /// The API version of Cluster API and its vSphere provider. The installer takes only `v1beta1`,
    /// the default.
    #[schemars(example = &"v1beta2")]
    pub api_version: Field<Written<ApiVersion>>,
    /// The namespace of every Cluster API object, in a management cluster of your own.
    #[schemars(example = &"demo")]
    pub namespace: Field<Written<Namespace>>,
    /// The folder to write into; by default that of this file.
    #[schemars(example = &"manifests")]
    pub output: Field<String>,
    /// Names of pools, MachineSets, Machines, Nodes, failure domains and vCenters to leave out of
    /// `gitops` and of drift. `ControlPlaneMachineSet` here means `controlPlaneMachineSet: none`.
    #[schemars(example = serde_json::json!(["made-by-hand"]))]
    pub unmanaged: List<Field<String>>,
    /// Whether warnings count as errors.
    #[schemars(example = true)]
    pub strict: Field<bool>,
    /// Codes of warnings to silence, and of errors to lift where `capvgen explain` says that they can
    /// be.
    #[schemars(example = serde_json::json!(["undersized"]))]
    pub allow: List<Field<Written<WarningCode>>>,
    /// Effects and hazards that make `diff` exit 5. `replaces-vm` stands for any machine that needs a
    /// new VM or is rolled.
    #[schemars(example = serde_json::json!(["deletes-vm", "risks-quorum"]))]
    pub fail_on: List<Field<Written<Guard>>>,
}

impl Project {
    /// The keys that it has, of those that a parent may not.
    pub fn keys_of_one_cluster(&self) -> impl Iterator<Item = (&'static str, Place)> {
        let places = [
            self.infra_id.given_place(),
            self.install_config.given_place(),
            self.output.given_place(),
        ];
        KEYS_OF_ONE_CLUSTER.into_iter().zip(places).filter_map(|(key, place)| Some((key, place?)))
    }
}

fn dialect() -> Dialect {
    Dialect { lone_items: true, ..Dialect::default() }
}

/// `None` if the file is empty, or has been reported.
pub fn read(source: SourceId, report: &mut Report) -> Option<Block<Project>> {
    FileKind::Project.read_file(source, &PROJECT_FILE, dialect(), report)
}

/// Reads a file that a project extends, as [`read`] does the project's own.
pub fn read_parent(file: &LayerFile, report: &mut Report) -> Option<Block<Project>> {
    let documents = file.documents(FileKind::Project, &PROJECT_FILE, report)?;
    let root = FileKind::Project.only(&documents, file.source, &PROJECT_FILE, report)?;
    schema::read(root, file.source, &PROJECT_FILE, dialect(), report)
}
