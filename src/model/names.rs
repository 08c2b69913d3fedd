//! The names of objects, labels and namespaces: each as it is written, and as it is read back.

use super::{InfraId, Role};

pub const BOOTSTRAP: &str = "bootstrap";
pub const MASTER: &str = "master";
pub const WORKER: &str = "worker";

/// The vCenter of a cluster that the agent installer was given none for.
pub const STAND_IN_VCENTER: &str = "vcenterplaceholder";

pub const CLUSTER_API_NAMESPACE: &str = "openshift-cluster-api-guests";
pub const MACHINE_API_NAMESPACE: &str = "openshift-machine-api";

/// The key under which a ControlPlaneMachineSet has its template for a Machine.
pub const CONTROL_PLANE_TEMPLATE: &str = "machines_v1beta1_machine_openshift_io";
/// The name of the one ControlPlaneMachineSet.
pub const CONTROL_PLANE_SET: &str = "cluster";
/// The `cloneMode` of every planned machine, and of a Machine that states none.
pub const FULL_CLONE: &str = "fullClone";
/// The Secret with which the Machine API logs in to vCenter.
pub const CLOUD_CREDENTIALS: &str = "vsphere-cloud-credentials";

pub const CONTROL_PLANE_LABEL: &str = "cluster.x-k8s.io/control-plane";
pub const OS_STREAM_LABEL: &str = "machineconfiguration.openshift.io/osstream";
pub const CLUSTER_LABEL: &str = "machine.openshift.io/cluster-api-cluster";
pub const ROLE_LABEL: &str = "machine.openshift.io/cluster-api-machine-role";
pub const TYPE_LABEL: &str = "machine.openshift.io/cluster-api-machine-type";
pub const OS_LABEL: &str = "machine.openshift.io/os-id";
pub const SET_LABEL: &str = "machine.openshift.io/cluster-api-machineset";

pub const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";

const CLAIM_INFIX: &str = "-claim-0-";
const CREDENTIALS_PREFIX: &str = "vsphere-creds-";

fn without_number(name: &str) -> Option<&str> {
    let (stem, number) = name.rsplit_once('-')?;
    number.parse::<u64>().is_ok().then_some(stem)
}

/// Returns the number that ends a machine's name, even a replacement's such as `<id>-master-x2k9f-1`.
pub fn number_of(name: &str) -> Option<u64> {
    name.rsplit_once('-')?.1.parse().ok()
}

impl Role {
    /// Returns the installer's name for the role's pool, its Ignition file and its Secrets.
    pub fn ignition(self) -> &'static str {
        match self {
            Self::Bootstrap => BOOTSTRAP,
            Self::ControlPlane => MASTER,
            Self::Compute => WORKER,
        }
    }
}

/// Names the Secret that a role's machines get their Ignition from.
pub fn user_data(role: Role) -> String {
    format!("{}-user-data", role.ignition())
}

/// Names a pool's machine or MachineSet.
pub fn numbered(infra_id: &InfraId, pool: &str, number: u64) -> String {
    format!("{infra_id}-{pool}-{number}")
}

/// Returns the pool in a name that [`numbered`] made with this infra ID.
pub fn pool_of<'a>(name: &'a str, infra_id: &InfraId) -> Option<&'a str> {
    without_number(after_infra_id(name, infra_id)?)
}

/// Whether the installer gives this name to a worker or to a set of them. Before there were zones,
/// its one set had no number.
pub fn is_of_workers(name: &str, infra_id: &InfraId) -> bool {
    [after_infra_id(name, infra_id), pool_of(name, infra_id)].contains(&Some(WORKER))
}

/// Whether a master's replacement has a name of this form, such as `<id>-master-x2k9f-1`.
pub fn is_of_replacement_master(name: &str, infra_id: &InfraId) -> bool {
    let parts = pool_of(name, infra_id).and_then(|stem| stem.split_once('-'));
    parts.is_some_and(|(pool, random)| pool == MASTER && random.len() == 5)
}

/// Names the Secret that a role's Cluster API Machines get their Ignition from.
pub fn bootstrap_secret(infra_id: &InfraId, role: super::Role) -> String {
    format!("{infra_id}-{}", role.ignition())
}

pub fn after_infra_id<'a>(name: &'a str, infra_id: &InfraId) -> Option<&'a str> {
    name.strip_prefix(infra_id.as_str())?.strip_prefix('-')
}

pub fn bootstrap(infra_id: &InfraId) -> String {
    format!("{infra_id}-{BOOTSTRAP}")
}

/// Returns the infra ID in the name of a machine of one of the installer's own pools.
pub fn infra_id_of_machine(name: &str, pool: &str) -> Option<InfraId> {
    let stem = if pool == BOOTSTRAP { name } else { without_number(name)? };
    stem.strip_suffix(pool)?.strip_suffix('-')?.parse().ok()
}

/// Names the Cluster and the VSphereCluster of a vCenter.
pub fn cluster(infra_id: &InfraId, vcenter: usize) -> String {
    format!("{infra_id}-{vcenter}")
}

pub fn infra_id_of_cluster(name: &str) -> Option<InfraId> {
    without_number(name)?.parse().ok()
}

/// Names the IPAddress and the claim for one address of a machine.
pub fn claim(machine: &str, address: usize) -> String {
    format!("{machine}{CLAIM_INFIX}{address}")
}

pub fn machine_of_claim(name: &str) -> Option<&str> {
    Some(name.rsplit_once(CLAIM_INFIX)?.0)
}

/// Names the Secret with a vCenter's login.
pub fn credentials(vcenter: usize) -> String {
    format!("{CREDENTIALS_PREFIX}{vcenter}")
}

pub fn is_credentials(name: &str) -> bool {
    name.starts_with(CREDENTIALS_PREFIX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_is_read_back() {
        let id: InfraId = "my-worker-x7k2p".parse().unwrap();
        for pool in ["worker", "gpu-worker", "a-1"] {
            assert_eq!(pool_of(&numbered(&id, pool, 12), &id), Some(pool));
        }
        assert_eq!(infra_id_of_machine(&bootstrap(&id), BOOTSTRAP), Some(id.clone()));
        assert_eq!(infra_id_of_machine(&numbered(&id, MASTER, 2), MASTER), Some(id.clone()));
        assert_eq!(infra_id_of_cluster(&cluster(&id, 1)), Some(id));
        assert_eq!(machine_of_claim(&claim("a-claim-0-0", 1)), Some("a-claim-0-0"));
        assert!(is_credentials(&credentials(0)));
    }
}
