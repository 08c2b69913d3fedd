//! `capvgen.yaml`, which holds a cluster's options.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Deserialize;

use super::agent_config::AgentConfig;
use crate::diagnostic::{Place, Report, SourceId};
use crate::input::file_kind::FileKind;
use crate::input::layers::LayerFile;
use crate::input::schema::{self, Dialect, Shape, Written};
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

pub(in crate::input) static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<Project>);

/// The options of one cluster. Paths are relative to this file, and flags win.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(title = "capvgen.yaml", extend("x-lone-items" = true))]
pub struct Project {
    /// Files of these same keys that this one lies over. A later one lies over an earlier one.
    #[schemars(example = &["../../sites/ams/site.yaml"])]
    pub extends: List<Field<String>>,
    /// Parts of an install-config that lie under the cluster's own, after those of the parents.
    #[schemars(example = &["config.yaml"])]
    pub config_base: List<Field<String>>,
    /// The path of the config; `install-config.yaml` by default.
    pub install_config: Field<String>,
    /// The release whose installer to match, such as `4.20`.
    pub openshift: Field<Written<Release>>,
    /// The release that the cluster runs now, which decides what it allows and does by itself;
    /// `openshift` by default, and never lower.
    #[schemars(example = &"4.22")]
    pub upgraded_to: Field<Written<Release>>,
    /// How the cluster is installed; `ipi` by default. Under `upi` and `agent` the user makes the
    /// VMs, and there is no ControlPlaneMachineSet.
    #[schemars(example = &"upi")]
    pub install: Field<Written<Install>>,
    /// The ControlPlaneMachineSet that the running cluster has; by default `active` under `ipi`, and
    /// otherwise `none`.
    #[schemars(example = &"on-delete")]
    pub control_plane_machine_set: Field<ControlPlaneSet>,
    /// By default derived from the cluster's name and domain.
    #[serde(rename = "infraID")]
    pub infra_id: Field<Written<InfraId>>,
    /// Machine-pool files, which override the config's pools or add to them.
    pub machine_pools: List<Field<String>>,
    /// A spreadsheet, saved as CSV, whose rows are the hosts of the pools: the columns `name` and
    /// `pool`, and any of `cluster`, `zone`, `addresses`, `gateways`, `nameservers` and `macAddresses`.
    #[schemars(example = &"hosts.csv")]
    pub host_table: Field<String>,
    /// The addresses of your load balancer, one for each family: for the DNS records in the place
    /// of the VIPs, and for HAProxy to listen on.
    #[schemars(example = ["192.168.10.4"])]
    pub load_balancer: List<Field<Ip>>,
    /// Whether bootstrap has done its work. It is then in no export, and no address changes.
    #[schemars(example = true)]
    pub bootstrap_complete: Field<bool>,
    /// Top-level keys for `export agent-config` to add.
    pub agent_config: Block<AgentConfig>,
    /// The vCenter context file.
    pub context: Field<String>,
    /// The sets of manifests to write; `machines` by default.
    pub include: List<Field<Written<Include>>>,
    /// Of Cluster API and its vSphere provider.
    pub api_version: Field<Written<ApiVersion>>,
    /// For every Cluster API object, in a management cluster that holds several clusters.
    pub namespace: Field<Written<Namespace>>,
    /// The folder to write into; by default that of this file.
    pub output: Field<String>,
    /// Names of pools, MachineSets and Machines that are kept out of `gitops`, and have no drift.
    /// `ControlPlaneMachineSet` here means `controlPlaneMachineSet: none`.
    pub unmanaged: List<Field<String>>,
    /// Whether warnings count as errors.
    pub strict: Field<bool>,
    /// Codes of warnings to silence.
    pub allow: List<Field<Written<WarningCode>>>,
    /// Effects and hazards on which `diff` exits 5; and `replaces-vm`.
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
    FileKind::Project.read_file(source, &SHAPE, dialect(), report)
}

/// Reads a file that a project extends, as [`read`] does the project's own.
pub fn read_parent(file: &LayerFile, report: &mut Report) -> Option<Block<Project>> {
    let documents = file.documents(FileKind::Project, &SHAPE, report)?;
    let root = FileKind::Project.only(&documents, file.source, &SHAPE, report)?;
    schema::read(root, file.source, &SHAPE, dialect(), report)
}
